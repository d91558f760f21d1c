// Memory from the host's allocator: single blocks, blocks that grow, and arenas that are released at once.
#ifndef MOTE_VM_MEMORY_H
#define MOTE_VM_MEMORY_H

#include "mote/base.h"

enum { MOTE_ALIGNMENT = 64 }; // The alignment of every block: a cache line, and the widest vector.

// Returns `allocator`, or the C library's if it is NULL or zeroed.
MoteAllocator mote_allocator_or_default(const MoteAllocator *allocator);

// Allocates `count` zeroed items of `size` bytes. Returns NULL if the product overflows or the allocator fails; a count
// of 0 gives a valid block.
void *mote_allocate(const MoteAllocator *allocator, size_t count, size_t size);
// Allocates like mote_allocate but does not zero, so that pages that are never used are never touched.
void *mote_allocate_raw(const MoteAllocator *allocator, size_t count, size_t size);
// Grows a block to `count` items without allocating a second one beside it, which only the C library's allocator can
// do. Returns the block's new address, with the new part uninitialised. On failure it returns NULL and leaves the block
// unchanged.
void *mote_enlarge(const MoteAllocator *allocator, void *block, size_t count, size_t size);
// `block` may be NULL.
void mote_release(const MoteAllocator *allocator, void *block);
// Releases each block of a list. Any of them may be NULL, and none may hold `allocator`.
void mote_release_all(const MoteAllocator *allocator, void *const *blocks, size_t count);
#define MOTE_RELEASE_ALL(allocator, ...)                                                                               \
    mote_release_all(allocator, (void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *))
// Returns the capacity of `block` in bytes, or 0 for NULL.
size_t mote_block_size(const void *block);

// Makes a growable array hold at least `count` items. `pointer` is a `T **`, whose `T *` may be NULL. The array keeps
// its contents and grows by at least half, and the new part is zeroed. On failure it is unchanged.
bool mote_reserve(const MoteAllocator *allocator, void *pointer, size_t count, size_t size);
// Reserves like mote_reserve, for scratch memory whose size varies at random from step to step. When it must grow, it
// adds a margin for later peaks.
bool mote_reserve_ahead(const MoteAllocator *allocator, void *pointer, size_t count, size_t size);

typedef struct MoteArenaChunk MoteArenaChunk;

// A bump allocator whose memory is all released at once. Initialise it as {.allocator = ...}.
typedef struct MoteArena {
    MoteAllocator allocator;
    MoteArenaChunk *chunks;
    char *next;   // The free part of the current chunk.
    size_t left;  // The bytes at `next`.
    size_t total; // Bytes taken from the allocator.
} MoteArena;

// Returns zeroed memory that is aligned for any scalar, or NULL on failure.
void *mote_arena_allocate(MoteArena *arena, size_t count, size_t size);
// Returns a copy of `text` in the arena, or NULL on failure.
char *mote_arena_copy_string(MoteArena *arena, const char *text);
// Releases everything, and leaves the arena ready for use.
void mote_arena_release(MoteArena *arena);

// Prefetches the cache line `bytes_ahead` past `here`. It is for loops that do so much with each item that the
// processor does not run ahead by itself. The address need not be valid.
static inline void mote_prefetch(const void *here, size_t bytes_ahead) {
    __builtin_prefetch((const void *)((uintptr_t)here + bytes_ahead)); // NOLINT(performance-no-int-to-ptr)
}

#endif
