// Counts allocations from the C library against a quota.
#include "cli/support/quota.h"

#include <stdlib.h>

static void *allocate_counted(void *context, size_t size, size_t alignment) {
    Quota *quota = context;
    if (size > quota->bytes_left) {
        quota->has_refused = true;
        return NULL;
    }
    void *memory = aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
    quota->bytes_left -= memory ? size : 0;
    return memory;
}

static void release_counted(void *context, void *memory, size_t size) {
    Quota *quota = context;
    quota->bytes_left += size;
    free(memory);
}

MoteAllocator quota_allocator(Quota *quota) { return (MoteAllocator){allocate_counted, release_counted, quota}; }
