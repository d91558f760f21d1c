// The slices of render stages (see vm/slice.h) that a batch has prepared on its back end.
//
// Each renderer keeps the few that were used last. Like all scratch of packing, they do not count toward the memory
// limit.
#ifndef MOTE_RUNTIME_STORAGE_SLICE_CACHE_H
#define MOTE_RUNTIME_STORAGE_SLICE_CACHE_H

#include "runtime/storage/context.h"
#include "vm/slice.h"

typedef struct MoteCachedSlice {
    MoteSlice *slice; // NULL in an unused entry.
    MotePrepared *prepared;
    bool *wanted; // The key: what was passed to mote_slice_create.
} MoteCachedSlice;

enum { MOTE_SLICES_PER_RENDERER = 8 };

// All zeros is an empty cache.
typedef struct MoteSliceCache {
    MoteCachedSlice (*renderers)[MOTE_SLICES_PER_RENDERER]; // The entries of a renderer are in the order of last use.
} MoteSliceCache;

// Finds or makes the slice. The result is valid until the next call.
const MoteCachedSlice *mote_slice_cache_get(MoteSliceCache *cache, const MoteContext *context, const MoteEffect *effect,
                                            const MoteStage *stage, const bool *wanted, MoteError *error);
void mote_slice_cache_release(MoteSliceCache *cache, const MoteContext *context, const MoteEffect *effect);

#endif
