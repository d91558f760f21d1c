// The settings of the C library's allocator.
#include <stdlib.h>

#include "cli/support/memory.h"

#ifdef __GLIBC__
#include <malloc.h>

// Left alone, glibc raises both thresholds to the size of each large block that is freed. It then keeps the buffers
// that have decoded an image, while those of the next phase are added to them.
void return_large_blocks(void) {
    enum { LARGE_BYTES = 4 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, LARGE_BYTES);
}
#else
void return_large_blocks(void) {}
#endif
