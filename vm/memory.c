// Memory from the host's allocator.
//
// Each block follows a header of MOTE_ALIGNMENT bytes that holds its size, so callers need not keep sizes for the
// allocator's `release`. An arena is a list of such blocks, called chunks, which grow with the arena's total size.
#include "vm/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "vm/poison_platform.h"

struct MoteArenaChunk {
    _Alignas(max_align_t) MoteArenaChunk *previous;
};

// A game holds many arenas for as long as it runs, so a new chunk adds only an eighth.
enum { MIN_CHUNK_BYTES = 4096, MAX_CHUNK_BYTES = 1 << 20, GROWTH_DIVISOR = 8 };

// Not every C library has aligned_alloc, so the default allocator aligns by hand. It stores the distance from malloc's
// address in the byte before the aligned one.
static size_t distance_to_aligned(uintptr_t address, size_t alignment) { return alignment - address % alignment; }

static void *default_allocate(void *context, size_t size, size_t alignment) {
    (void)context;
    assert(alignment > 0 && alignment <= MOTE_ALIGNMENT);
    unsigned char *memory = malloc(size + alignment);
    if (!memory) {
        return NULL;
    }
    size_t distance = distance_to_aligned((uintptr_t)memory, alignment);
    memory[distance - 1] = (unsigned char)distance;
    return memory + distance;
}

static void default_release(void *context, void *memory, size_t size) {
    (void)context;
    (void)size;
    unsigned char *aligned = memory;
    free(aligned - aligned[-1]);
}

MoteAllocator mote_allocator_or_default(const MoteAllocator *allocator) {
    return allocator && allocator->allocate ? *allocator : (MoteAllocator){default_allocate, default_release, NULL};
}

// The limit leaves enough headroom that rounding up and growing by half cannot overflow.
static bool fits(size_t count, size_t size) { return size == 0 || count <= SIZE_MAX / 4 / size; }
static size_t round_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

void *mote_allocate_raw(const MoteAllocator *allocator, size_t count, size_t size) {
    if (!fits(count, size)) {
        return NULL;
    }
    size_t bytes = round_up(count * size, MOTE_ALIGNMENT);
    char *header = allocator->allocate(allocator->context, MOTE_ALIGNMENT + bytes, MOTE_ALIGNMENT);
    if (!header) {
        return NULL;
    }
    memcpy(header, &bytes, sizeof bytes);
    return header + MOTE_ALIGNMENT;
}

void *mote_allocate(const MoteAllocator *allocator, size_t count, size_t size) {
    void *block = mote_allocate_raw(allocator, count, size);
    return block ? memset(block, 0, mote_block_size(block)) : NULL;
}

void *mote_enlarge(const MoteAllocator *allocator, void *block, size_t count, size_t size) {
    if (allocator->allocate != default_allocate || !fits(count, size)) {
        return NULL;
    }
    size_t old_bytes = mote_block_size(block);
    size_t bytes = round_up(count * size, MOTE_ALIGNMENT);
    assert(block && bytes >= old_bytes);
    unsigned char *header = (unsigned char *)block - MOTE_ALIGNMENT;
    size_t old_distance = header[-1];
    unsigned char *memory = realloc(header - old_distance, MOTE_ALIGNMENT + bytes + MOTE_ALIGNMENT);
    if (!memory) {
        return NULL;
    }
    size_t distance = distance_to_aligned((uintptr_t)memory, MOTE_ALIGNMENT);
    if (distance != old_distance) {
        memmove(memory + distance, memory + old_distance, MOTE_ALIGNMENT + old_bytes);
    }
    memory[distance - 1] = (unsigned char)distance;
    memcpy(memory + distance, &bytes, sizeof bytes);
    return memory + distance + MOTE_ALIGNMENT;
}

size_t mote_block_size(const void *block) {
    size_t bytes = 0;
    if (block) {
        memcpy(&bytes, (const char *)block - MOTE_ALIGNMENT, sizeof bytes);
    }
    return bytes;
}

void mote_release(const MoteAllocator *allocator, void *block) {
    if (block) {
        allocator->release(allocator->context, (char *)block - MOTE_ALIGNMENT, MOTE_ALIGNMENT + mote_block_size(block));
    }
}

void mote_release_all(const MoteAllocator *allocator, void *const *blocks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        mote_release(allocator, blocks[i]);
    }
}

bool mote_reserve(const MoteAllocator *allocator, void *pointer, size_t count, size_t size) {
    void *block = NULL;
    memcpy(&block, pointer, sizeof block);
    size_t old_bytes = mote_block_size(block);
    if (!fits(count, size)) {
        return false;
    }
    if (block && count * size <= old_bytes) {
        return true;
    }
    size_t grown = old_bytes + old_bytes / 2;
    void *larger = mote_allocate(allocator, count * size > grown ? count * size : grown, 1);
    if (!larger) {
        return false;
    }
    if (block) {
        memcpy(larger, block, old_bytes);
        mote_release(allocator, block);
    }
    memcpy(pointer, &larger, sizeof larger);
    return true;
}

bool mote_reserve_ahead(const MoteAllocator *allocator, void *pointer, size_t count, size_t size) {
    enum { SPARE_BYTES = 4096 };
    void *block = NULL;
    memcpy(&block, pointer, sizeof block);
    size_t bytes = count * size;
    return fits(count, size) && ((block && bytes <= mote_block_size(block)) ||
                                 mote_reserve(allocator, pointer, bytes + bytes / 4 + SPARE_BYTES, 1));
}

void mote_bytes_release(MoteBytes *bytes) {
    mote_release(&bytes->allocator, bytes->data);
    bytes->data = NULL;
    bytes->size = 0;
}

static char *add_chunk(MoteArena *arena, size_t bytes) {
    MoteArenaChunk *chunk = mote_allocate(&arena->allocator, sizeof *chunk + bytes, 1);
    if (!chunk) {
        return NULL;
    }
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->total += mote_block_size(chunk);
    mote_poison(chunk + 1, mote_block_size(chunk) - sizeof *chunk);
    return (char *)(chunk + 1);
}

// A large request gets a chunk of its own, so that the rest of the current chunk is not wasted.
static void *bump(MoteArena *arena, size_t bytes) {
    if (!arena->next || bytes > arena->left) {
        size_t growth = arena->total / GROWTH_DIVISOR;
        size_t chunk_bytes = growth < MAX_CHUNK_BYTES ? growth + MIN_CHUNK_BYTES : MAX_CHUNK_BYTES;
        if (bytes > chunk_bytes / 4) {
            return add_chunk(arena, bytes);
        }
        char *chunk = add_chunk(arena, chunk_bytes);
        if (!chunk) {
            return NULL;
        }
        arena->next = chunk;
        arena->left = chunk_bytes;
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void *mote_arena_allocate(MoteArena *arena, size_t count, size_t size) {
    if (!fits(count, size)) {
        return NULL;
    }
    void *memory = bump(arena, round_up(count * size + MOTE_POISONED_GAP, _Alignof(max_align_t)));
    if (memory) {
        mote_unpoison(memory, count * size);
    }
    return memory;
}

char *mote_arena_copy_string(MoteArena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = mote_arena_allocate(arena, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void mote_arena_release(MoteArena *arena) {
    // The arena may itself lie in one of its chunks.
    MoteArena old = *arena;
    *arena = (MoteArena){.allocator = old.allocator};
    while (old.chunks) {
        MoteArenaChunk *previous = old.chunks->previous;
        mote_unpoison(old.chunks, mote_block_size(old.chunks));
        mote_release(&old.allocator, old.chunks);
        old.chunks = previous;
    }
}
