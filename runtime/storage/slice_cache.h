// The slices of render stages (see vm/slice.h) that a batch has used.
//
// Each renderer keeps the few that were used last. Like all scratch of packing, they do not count toward the memory
// limit.
#ifndef MOTE_RUNTIME_STORAGE_SLICE_CACHE_H
#define MOTE_RUNTIME_STORAGE_SLICE_CACHE_H

#include "runtime/storage/context.h"
#include "runtime/storage/preparations.h"
#include "vm/slice.h"

typedef struct MoteCachedSlice {
    MoteSlice *slice; // NULL in an unused entry.
    MotePreparations preparations;
    bool *wanted; // The key: what was passed to mote_slice_create.
} MoteCachedSlice;

enum { MOTE_SLICES_PER_RENDERER = 8, MOTE_MANY_OUTPUTS = 64 };

// All zeros is an empty cache.
typedef struct MoteSliceCache {
    MoteCachedSlice (*renderers)[MOTE_SLICES_PER_RENDERER]; // The entries of a renderer are in the order of last use.
} MoteSliceCache;

// Whether the stage costs so much that a slice of it is worth preparing, however few the particles.
static inline bool mote_render_stage_is_heavy(const MoteStage *stage) {
    enum { LONG_PROGRAM = 128 }; // In units of work.
    return stage->output_count >= MOTE_MANY_OUTPUTS || stage->body.work >= LONG_PROGRAM ||
           mote_usage_is_metered(&stage->usage);
}

// Finds or makes the slice, which the caller prepares. The result is valid until the next call.
MoteCachedSlice *mote_slice_cache_get(MoteSliceCache *cache, const MoteContext *context, const MoteEffect *effect,
                                      const MoteStage *stage, const bool *wanted, MoteError *error);
// Calls mote_preparations_poll for every slice.
bool mote_slice_cache_poll(MoteSliceCache *cache, MoteBackend *device, const MoteEffect *effect, bool *is_ready,
                           MoteError *error);
void mote_slice_cache_release(MoteSliceCache *cache, const MoteContext *context, const MoteEffect *effect);

#endif
