// Keeps the pack plans that each renderer of a batch has used last, so that a layout is resolved by name only once.
//
// A plan is found by the contents of its layout and not by its address, since a host may change a layout in place.
#ifndef MOTE_RUNTIME_STREAMS_PLAN_CACHE_H
#define MOTE_RUNTIME_STREAMS_PLAN_CACHE_H

#include "runtime/storage/pack_cache.h"
#include "runtime/streams/pack_sources.h"

// Begins to load the stage, the spans and the plan that was used last, so that their cache misses overlap.
void mote_renderer_prefetch(const MoteRendererCache *cache);

// Both results are valid until the next call of either function.

// Returns NULL if the cache has no such plan. The layout need not be valid.
const MotePackPlan *mote_plan_cache_find(MoteRendererCache *cache, const MoteRecordLayout *layout,
                                         const MotePackOptions *options);
// Copies the plan and its layout into the cache, in place of the least recently used. Returns NULL if there is no
// memory.
const MotePackPlan *mote_plan_cache_add(MoteRendererCache *cache, const MoteAllocator *allocator,
                                        const MoteRecordLayout *layout, const MotePackOptions *options,
                                        const MotePackPlan *plan);

#endif
