// The first half of packing: it checks a host's call, chooses the particles, and measures the output.
#ifndef MOTE_RUNTIME_STREAMS_PACK_REQUEST_H
#define MOTE_RUNTIME_STREAMS_PACK_REQUEST_H

#include "runtime/streams/pack_plan.h"
#include "runtime/world/world.h"

enum { MOTE_PACK_PIECE_WORDS = 1 << 22 }; // A packing that needs more scratch than this is split, if it can be.

// The render stage that a packing runs: the effect's own, or a slice of it.
typedef struct MoteRenderProgram {
    const MoteEffect *effect;
    const MoteStage *stage;
    MotePrepared *prepared;
    uint32_t columns; // The scratch columns from PACK_STREAMS on.
    bool uses_u;      // It may read a ribbon's U, or pass it on.
} MoteRenderProgram;

typedef struct MotePackRequest {
    MoteWorld *world;
    const MotePackDesc *desc;
    const MoteStage *stage;
    MoteBatch *batch;      // NULL if the effect is not in the world.
    const MoteStore *mesh; // NULL unless the renderer draws a mesh of the effect.
    bool is_expanded;
    bool is_for_bounds;
    bool reads_owners; // The ranges get their owners' poses.
    MotePackOwners owners;

    MotePackPlan plan;
    MoteRenderProgram program; // See render_program.h.
    MotePacking packing;
    uint64_t particle_count;
    uint32_t first_row; // The first row of the pool that any range covers.
    // The row after the end of the last span that is packed.
    uint32_t end_row;
    uint32_t max_triangles; // The largest number of triangles in any instance's mesh.
} MotePackRequest;

// Checks `desc`, builds the plan, and lists the ranges in the world's pack scratch. Of `packing`, it fills in only the
// rules, without the view and the mesh.
bool mote_pack_request_measure(MotePackRequest *request, MoteWorld *world, const MotePackDesc *desc, bool is_for_bounds,
                               MotePacked *packed, MoteError *error);

#endif
