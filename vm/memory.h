// Memory from the host's allocator: single blocks, blocks that grow, and arenas that are released at once.
#ifndef MOTE_VM_MEMORY_H
#define MOTE_VM_MEMORY_H

#include "mote/base.h"

enum { MOTE_ALIGNMENT = 64 }; // Of every block: a cache line, and the widest vector.

// `allocator` itself, or the C library's where it is NULL or zeroed.
MoteAllocator mote_allocator_or_default(const MoteAllocator *allocator);

// `count` items of `size` bytes, zeroed. NULL if the product overflows or the allocator fails, but not for 0 items.
void *mote_allocate(const MoteAllocator *allocator, size_t count, size_t size);
// The same, not zeroed, so that pages that are never used are never touched.
void *mote_allocate_raw(const MoteAllocator *allocator, size_t count, size_t size);
// Makes a block hold `count` items without a second one beside it, which only the C library's allocator can do. Returns
// where it now is; or NULL, and then it is as it was. What is new holds anything.
void *mote_enlarge(const MoteAllocator *allocator, void *block, size_t count, size_t size);
// `block` may be NULL.
void mote_release(const MoteAllocator *allocator, void *block);
// The bytes that `block` has room for; 0 for NULL.
size_t mote_block_size(const void *block);

// Makes the block that `pointer` points to (a `T **`, whose `T *` may be NULL) hold at least `count` items. It keeps
// its contents, grows by at least half, and what is new is zeroed. On failure it is left as it was.
bool mote_reserve(const MoteAllocator *allocator, void *pointer, size_t count, size_t size);
// The same for scratch whose need goes up and down by chance. When it must grow, it takes enough for later peaks too.
bool mote_reserve_ahead(const MoteAllocator *allocator, void *pointer, size_t count, size_t size);

typedef struct MoteArenaChunk MoteArenaChunk;

// Starts as {.allocator = ...}.
typedef struct MoteArena {
    MoteAllocator allocator;
    MoteArenaChunk *chunks;
    char *next;
    size_t left;
    size_t total; // Bytes taken from the allocator.
} MoteArena;

// Zeroed, and aligned for any scalar. NULL on failure.
void *mote_arena_allocate(MoteArena *arena, size_t count, size_t size);
// Releases everything, and leaves the arena ready for use.
void mote_arena_release(MoteArena *arena);

#endif
