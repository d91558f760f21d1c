// A cache of built programs on disk. A failure here only means that a program is built again, so none is reported.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_CACHE_H
#define MOTE_BACKENDS_OPENCL_DEVICE_CACHE_H

#include "mote/opencl.h"

enum { MOTE_CL_MAX_CACHE_ENTRIES = 1024 }; // Past this many, the least recently used entry is removed.

typedef struct MoteClCache {
    char folder[1024]; // Empty if there is no cache.
} MoteClCache;

// A hash of a program's source, its build options, the device and the driver.
typedef struct MoteClCacheKey {
    uint64_t high;
    uint64_t low;
} MoteClCacheKey;

// Chooses the folder from `desc` and the environment, without touching any file.
void mote_cl_cache_locate(MoteClCache *cache, const MoteOpenclDesc *desc);

// Returns an entry's binary, which the caller releases. Returns NULL if the entry is missing or damaged, or if another
// user could have written it.
unsigned char *mote_cl_cache_load(const MoteClCache *cache, MoteClCacheKey key, const MoteAllocator *allocator,
                                  size_t *size);
// Creates the folder if it is missing. Returns false if entries cannot be stored in it.
bool mote_cl_cache_is_writable(const MoteClCache *cache);
// Stores an entry atomically: other processes see all of it or none of it.
void mote_cl_cache_store(const MoteClCache *cache, MoteClCacheKey key, const unsigned char *binary, size_t size);

#endif
