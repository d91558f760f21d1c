// Built programs on disk. Whatever goes wrong here costs only the time to build again, so nothing is reported.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_CACHE_H
#define MOTE_BACKENDS_OPENCL_DEVICE_CACHE_H

#include "mote/opencl.h"

enum { MOTE_CACHE_ENTRIES = 1024 }; // Past this many, those that were used longest ago are removed.

typedef struct MoteCache {
    char folder[1024]; // Empty if there is no cache.
} MoteCache;

typedef struct MoteCacheKey {
    uint64_t high;
    uint64_t low;
} MoteCacheKey;

// Touches no file.
void mote_cache_locate(MoteCache *cache, const MoteOpenclDesc *desc);

// NULL unless the entry is whole, and nobody but the user can have written it. The caller releases it.
unsigned char *mote_cache_load(const MoteCache *cache, MoteCacheKey key, const MoteAllocator *allocator, size_t *size);
// Makes the folder if need be. False if entries cannot be stored in it.
bool mote_cache_is_writable(const MoteCache *cache);
// Others see the entry whole or not at all.
void mote_cache_store(const MoteCache *cache, MoteCacheKey key, const unsigned char *binary, size_t size);

#endif
