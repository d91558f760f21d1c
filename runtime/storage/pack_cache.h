// What packing keeps for a batch from one call to the next. Like all scratch of packing, it does not count toward the
// memory limit.
#ifndef MOTE_RUNTIME_STORAGE_PACK_CACHE_H
#define MOTE_RUNTIME_STORAGE_PACK_CACHE_H

#include "vm/effect.h"

enum { MOTE_PLANS_PER_RENDERER = 8 };

// All zeros is an empty cache.
typedef struct MotePackCache {
    // Each renderer's plans (see streams/plan_cache.h) in the order of last use. Each is one block, or NULL.
    struct MoteCachedPlan *(*plans)[MOTE_PLANS_PER_RENDERER];
    // The handle slots that the instances had when they were last listed, in rising order.
    uint64_t *handles;
    uint32_t handle_count;
} MotePackCache;

static inline void mote_pack_cache_release(MotePackCache *cache, const MoteAllocator *allocator,
                                           const MoteEffect *effect) {
    for (uint32_t renderer = 0; cache->plans && renderer < effect->renderer_count; renderer++) {
        for (size_t i = 0; i < MOTE_PLANS_PER_RENDERER; i++) {
            mote_release(allocator, cache->plans[renderer][i]);
        }
    }
    MOTE_RELEASE_ALL(allocator, cache->plans, cache->handles);
    *cache = (MotePackCache){0};
}

#endif
