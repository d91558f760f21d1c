// Builds a pack plan from a renderer and a host's record layout.
#ifndef MOTE_RUNTIME_STREAMS_PACK_PLAN_H
#define MOTE_RUNTIME_STREAMS_PACK_PLAN_H

#include "runtime/streams/pack_sources.h"

// `stage` is a render stage. `plan->parts` must be NULL or a block from `allocator`.
bool mote_pack_plan_build(MotePackPlan *plan, const MoteEffect *effect, const MoteStage *stage,
                          const MoteRecordLayout *layout, const MotePackOptions *options,
                          const MoteAllocator *allocator, MoteError *error);

#endif
