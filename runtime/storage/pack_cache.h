// What packing keeps for a batch from one call to the next. Like all scratch of packing, it does not count toward the
// memory limit.
#ifndef MOTE_RUNTIME_STORAGE_PACK_CACHE_H
#define MOTE_RUNTIME_STORAGE_PACK_CACHE_H

#include "runtime/storage/store.h"

enum { MOTE_PLANS_PER_RENDERER = 8 };

// A game packs each renderer once in a frame, and so finds nothing of it in the processor's cache. This spares a call
// the chain of look-ups from the effect to its pool.
typedef struct MoteRendererCache {
    const MoteStage *stage; // NULL until the renderer is first packed.
    const MotePool *pool;
    const MoteStore *mesh;          // NULL unless the renderer draws a mesh of the effect.
    const MoteOperand *slot_values; // The emitter's entry in the batch's cache.
    bool is_local;
    // The plans (see streams/plan_cache.h) in the order of last use. Each is one block, or NULL.
    struct MoteCachedPlan *plans[MOTE_PLANS_PER_RENDERER];
} MoteRendererCache;

// All zeros is an empty cache.
typedef struct MotePackCache {
    MoteRendererCache *renderers;
    MoteOperand **slot_values; // For each emitter, what streams/constant_slots.h finds, or NULL until it is needed.
    // A restore or a reload has given the batch particles, whose values its programs might never have written.
    bool has_foreign_rows;
    // The handle slots that the instances had when they were last listed, in rising order.
    uint64_t *handles;
    uint32_t handle_count;
} MotePackCache;

static inline void mote_pack_cache_release(MotePackCache *cache, const MoteAllocator *allocator,
                                           const MoteEffect *effect) {
    for (uint32_t renderer = 0; cache->renderers && renderer < effect->renderer_count; renderer++) {
        for (size_t i = 0; i < MOTE_PLANS_PER_RENDERER; i++) {
            mote_release(allocator, cache->renderers[renderer].plans[i]);
        }
    }
    for (uint32_t emitter = 0; cache->slot_values && emitter < effect->emitter_count; emitter++) {
        mote_release(allocator, cache->slot_values[emitter]);
    }
    MOTE_RELEASE_ALL(allocator, cache->renderers, cache->slot_values, cache->handles);
    *cache = (MotePackCache){0};
}

#endif
