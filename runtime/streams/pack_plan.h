// A pack plan says where each component of a record comes from and how it is stored.
#ifndef MOTE_RUNTIME_STREAMS_PACK_PLAN_H
#define MOTE_RUNTIME_STREAMS_PACK_PLAN_H

#include "backends/packing/packing.h"
#include "mote/streams.h"

// What the owners of the instances do to a local-space emitter. A plan leaves out the work that none of them needs.
typedef struct MotePackOwners {
    bool any_turned;
    bool any_stretched; // Some owner has an uneven or negative scale.
} MotePackOwners;

// A plan depends only on a renderer, a layout and MotePackOwners.
typedef struct MotePackPlan {
    PackRules rules;    // The plan leaves out the view, `first_vertex`, and what depends on the instances.
    PackPart *parts;    // A growable array, which the caller lends and takes back, also after a failure.
    bool runs_stage;    // Some part needs an output that the render program computes.
    bool needs_arrange; // Some part needs what the back end's `arrange` computes.
} MotePackPlan;

// `stage` is a render stage. `plan->parts` must be NULL or a block from `allocator`.
bool mote_pack_plan_build(MotePackPlan *plan, const MoteEffect *effect, const MoteStage *stage,
                          const MoteRecordLayout *layout, MotePackOwners owners, const MoteAllocator *allocator,
                          MoteError *error);

#endif
