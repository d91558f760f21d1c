// Turns a host's layout into the parts that a back end packs.
#ifndef MOTE_RUNTIME_STREAMS_PACK_PLAN_H
#define MOTE_RUNTIME_STREAMS_PACK_PLAN_H

#include "backends/packing/packing.h"
#include "mote/streams.h"

// What follows from a renderer and a layout alone.
typedef struct MotePackPlan {
    PackRules rules;    // All but the view, what follows from the instances, and `first_vertex`.
    PackPart *parts;    // A block that the recipe keeps from one use to the next.
    bool runs_stage;    // Something is needed that the render program works out.
    bool needs_arrange; // Or that only `arrange` does.
} MotePackPlan;

// `stage` is a render stage.
bool mote_pack_plan_build(MotePackPlan *plan, const MoteEffect *effect, const MoteStage *stage,
                          const MoteRecordLayout *layout, const MoteAllocator *allocator, MoteError *error);

#endif
