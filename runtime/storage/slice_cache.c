// A small cache for each renderer, which drops the least recently used slice.
#include "runtime/storage/slice_cache.h"

#include <string.h>

#include "vm/error.h"

static void release_entry(MoteCachedSlice *entry, MoteBackend *backend) {
    mote_preparations_release(&entry->preparations, backend);
    if (entry->slice) {
        mote_slice_destroy(entry->slice);
    }
    *entry = (MoteCachedSlice){0};
}

static bool fill_entry(MoteCachedSlice *entry, const MoteContext *context, const MoteEffect *effect,
                       const MoteStage *stage, const bool *wanted, MoteError *error) {
    entry->slice = mote_slice_create(effect, stage, wanted, &context->heap.uncounted);
    entry->wanted =
        entry->slice ? mote_arena_allocate(&entry->slice->effect.arena, stage->output_count, sizeof *wanted) : NULL;
    if (!entry->wanted) {
        return mote_fail_memory(error);
    }
    memcpy(entry->wanted, wanted, stage->output_count * sizeof *wanted);
    return true;
}

static bool is_entry_for(const MoteCachedSlice *entry, const MoteStage *stage, const bool *wanted) {
    return entry->slice && memcmp(entry->wanted, wanted, stage->output_count * sizeof *wanted) == 0;
}

MoteCachedSlice *mote_slice_cache_get(MoteSliceCache *cache, const MoteContext *context, const MoteEffect *effect,
                                      const MoteStage *stage, const bool *wanted, MoteError *error) {
    if (!mote_reserve(&context->heap.uncounted, &cache->renderers, effect->renderer_count, sizeof *cache->renderers)) {
        return mote_fail_memory_null(error);
    }
    MoteCachedSlice *entries = cache->renderers[stage->renderer];
    size_t at = 0;
    while (at < MOTE_SLICES_PER_RENDERER - 1 && !is_entry_for(&entries[at], stage, wanted)) {
        at++;
    }
    if (!is_entry_for(&entries[at], stage, wanted)) {
        release_entry(&entries[at], context->backend);
        if (!fill_entry(&entries[at], context, effect, stage, wanted, error)) {
            release_entry(&entries[at], context->backend);
            return NULL;
        }
    }
    MoteCachedSlice found = entries[at];
    memmove(entries + 1, entries, at * sizeof *entries);
    entries[0] = found;
    return entries;
}

bool mote_slice_cache_poll(MoteSliceCache *cache, MoteBackend *device, const MoteEffect *effect, bool *is_ready,
                           MoteError *error) {
    bool polled = true;
    for (uint32_t renderer = 0; cache->renderers && renderer < effect->renderer_count; renderer++) {
        for (size_t i = 0; polled && i < MOTE_SLICES_PER_RENDERER; i++) {
            MoteCachedSlice *entry = &cache->renderers[renderer][i];
            polled = !entry->slice ||
                     mote_preparations_poll(&entry->preparations, device, &entry->slice->effect, is_ready, error);
        }
    }
    return polled;
}

void mote_slice_cache_release(MoteSliceCache *cache, const MoteContext *context, const MoteEffect *effect) {
    for (uint32_t renderer = 0; cache->renderers && renderer < effect->renderer_count; renderer++) {
        for (size_t i = 0; i < MOTE_SLICES_PER_RENDERER; i++) {
            release_entry(&cache->renderers[renderer][i], context->backend);
        }
    }
    mote_release(&context->heap.uncounted, cache->renderers);
    cache->renderers = NULL;
}
