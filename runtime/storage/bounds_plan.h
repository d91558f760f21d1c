// What is decided once for the bounds of an effect's instances, and the scratch memory of the calls that compute them.
//
// An emitter that declares a box is never measured. Any other has a shape for each renderer, or a single one if it has
// no renderer. A shape says where each particle's centre, size and visibility come from: a constant, an attribute, or
// an output of the render program. The program runs only if some value is an output.
//
// Like all scratch of drawing, none of this counts toward the memory limit.
#ifndef MOTE_RUNTIME_STORAGE_BOUNDS_PLAN_H
#define MOTE_RUNTIME_STORAGE_BOUNDS_PLAN_H

#include "runtime/storage/staging.h"

// The values of a particle. The sizes that its kind does not have are 0.
enum { MOTE_SHAPE_CENTRE = 0, MOTE_SHAPE_SIZE = 3, MOTE_SHAPE_VISIBLE = 6, MOTE_SHAPE_VALUES };

typedef enum MoteShapeSource { MOTE_FROM_ELEMENT, MOTE_FROM_OUTPUT, MOTE_FROM_CONSTANT } MoteShapeSource;
enum { MOTE_COLUMN_SOURCES = MOTE_FROM_CONSTANT };

// The values that come from one source.
typedef struct MoteShapeValues {
    uint32_t count;
    uint8_t values[MOTE_SHAPE_VALUES];
    uint32_t words[MOTE_SHAPE_VALUES]; // For each of `values`, its column, or the bits of the constant.
} MoteShapeValues;

typedef struct MoteShape {
    uint32_t table;
    uint32_t mesh; // The table of the mesh that it draws, or MOTE_NONE.
    MoteRendererKind kind;
    const MoteStage *stage; // NULL for an emitter with no renderer.
    // With no renderer, the centres are in the owner's space, or else every centre may be the owner's position.
    bool is_local;
    bool is_at_owner;
    MoteShapeValues from[MOTE_FROM_CONSTANT + 1];

    // The slice computes the outputs, and is NULL until the program first runs. Its work is what is charged, even if
    // the whole stage runs instead.
    MoteSlice *slice;
    bool runs_slice;
    MotePreparations preparations; // Those of the slice.
} MoteShape;

// An instance's part in the current call.
typedef struct MoteBoundsQuery {
    struct MoteBounds *box; // NULL if the call does not ask for this instance, and between calls.
    uint32_t next;          // The next instance index that the call asks for, or MOTE_NONE.
    bool has_failed;
} MoteBoundsQuery;

typedef struct MoteBoundsPlan {
    MoteBoundsQuery *queries; // By instance index.
    uint32_t first_query;     // MOTE_NONE between calls.
    MoteBatch *next_batch;    // The next batch with queries in the current call.

    bool has_declared;
    MoteBox declared; // The union of the emitters' declared boxes, in the owner's space.
    uint32_t shape_count;
    MoteShape shapes[];
} MoteBoundsPlan;

// Makes the batch's plan if it has none, and a query for each instance.
bool mote_bounds_plan_require(MoteBatch *batch, MoteError *error);
// Makes the shape's slice, and renumbers the outputs if it is the slice that `runs`.
bool mote_shape_slice(MoteShape *shape, const MoteBatch *batch, bool runs, MoteError *error);
void mote_bounds_plan_release(MoteBatch *batch);

// A world's scratch memory for bounds. All zeros is empty.
typedef struct MoteBoundsScratch {
    MoteSharedBuffers outputs;
    MoteStaging staging[MOTE_COLUMN_SOURCES];
    struct PackRange *ribbons; // The ranges of ribbons whose U is needed.
} MoteBoundsScratch;

void mote_bounds_scratch_release(MoteBoundsScratch *scratch, const MoteContext *context);

#endif
