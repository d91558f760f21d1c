// The first half of packing: it checks a host's call, chooses the particles, and measures the output.
#ifndef MOTE_RUNTIME_STREAMS_PACK_REQUEST_H
#define MOTE_RUNTIME_STREAMS_PACK_REQUEST_H

#include "runtime/streams/pack_plan.h"
#include "runtime/world/world.h"

typedef struct MotePackRequest {
    MoteWorld *world;
    const MotePackDesc *desc;
    const MoteStage *stage;
    MoteBatch *batch;      // NULL if the effect is not in the world.
    const MoteStore *mesh; // NULL unless the renderer draws a mesh of the effect.
    bool is_expanded;
    bool reads_owners; // The ranges get their owners' poses.
    MotePackOwners owners;

    MotePackPlan plan;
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
