// The state of one call that packs a renderer.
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
} MoteRenderProgram;

typedef struct MotePackRequest {
    MoteWorld *world;
    const MotePackDesc *desc;
    const MoteStage *stage;
    MoteBatch *batch; // These two are NULL if the effect is not in the world.
    MoteRendererCache *renderer;
    bool is_expanded;
    MotePackOptions options;

    const MotePackPlan *plan;  // It is NULL if there is no batch.
    MoteRenderProgram program; // See render_program.h.
    MotePacking packing;
    uint64_t particle_count;
    uint32_t range_count;
    uint32_t max_triangles; // The largest number of triangles in any instance's mesh.
} MotePackRequest;

#endif
