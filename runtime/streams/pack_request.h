// What a host's call asks to have packed: which particles, and how many bytes.
#ifndef MOTE_RUNTIME_STREAMS_PACK_REQUEST_H
#define MOTE_RUNTIME_STREAMS_PACK_REQUEST_H

#include "runtime/streams/pack_plan.h"
#include "runtime/world/world.h"

typedef struct MotePackRequest {
    MoteWorld *world;
    const MotePackDesc *desc;
    const MoteStage *stage;
    MoteBatch *batch;      // NULL if the effect is not in the world.
    const MoteStore *mesh; // NULL unless the renderer draws one of the effect's.
    bool is_expanded;

    MotePackPlan plan;
    MotePacking packing;
    uint64_t particle_count;
    uint32_t first_row; // The rows that the ranges lie in.
    uint32_t end_row;
    uint32_t max_triangles; // Of any instance's mesh.
} MotePackRequest;

// Checks `desc`, and leaves its recipe and its ranges in the world's packer. Of `packing` it fills in only the rules,
// without the view and the mesh.
bool mote_pack_request_measure(MotePackRequest *request, MoteWorld *world, const MotePackDesc *desc, MotePacked *packed,
                               MoteError *error);

#endif
