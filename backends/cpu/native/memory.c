// Divides the reserved pages into data and code.
#include "backends/cpu/native/memory.h"

#include <assert.h>
#include <string.h>
#include <xxhash.h>

#include "backends/cpu/native/pages.h"
#include "vm/poison_platform.h"

enum { DATA_UNIT = 256, WRITABLE_PAGES_AT_ONCE = 64, MIN_PAGES = 8 };

// Heaps of units

static size_t units_for(const MoteUnitHeap *heap, size_t size) {
    return (size + heap->unit_size - 1) / heap->unit_size;
}

// Returns the first unit from `unit` on whose bit is `used`, but at most `end`.
static size_t find_unit(const MoteUnitHeap *heap, size_t unit, size_t end, bool used) {
    for (; unit < end; unit = (unit | 63U) + 1) {
        uint64_t rest = (used ? heap->bits[unit / 64] : ~heap->bits[unit / 64]) >> unit % 64;
        if (rest != 0) {
            unit += (size_t)__builtin_ctzll(rest);
            break;
        }
    }
    return unit < end ? unit : end;
}

static void flip_units(MoteUnitHeap *heap, size_t unit, size_t count) {
    for (size_t end = unit + count; unit < end; unit = (unit | 63U) + 1) {
        heap->bits[unit / 64] ^= (end - unit < 64 ? ((uint64_t)1 << (end - unit)) - 1 : UINT64_MAX) << unit % 64;
    }
}

static unsigned char *take_units(MoteUnitHeap *heap, size_t size) {
    size_t count = units_for(heap, size);
    for (size_t unit = 0; count <= heap->unit_count - (unit = find_unit(heap, unit, heap->unit_count, false));) {
        size_t end = find_unit(heap, unit, unit + count, true);
        if (end == unit + count) {
            flip_units(heap, unit, count);
            heap->used += count * heap->unit_size;
            return heap->start + unit * heap->unit_size;
        }
        unit = end;
    }
    return NULL;
}

static void return_units(MoteUnitHeap *heap, const unsigned char *bytes, size_t size) {
    flip_units(heap, (size_t)(bytes - heap->start) / heap->unit_size, units_for(heap, size));
    heap->used -= units_for(heap, size) * heap->unit_size;
}

// Data

static bool make_writable(MoteNativeMemory *memory, size_t end) {
    size_t step = WRITABLE_PAGES_AT_ONCE * memory->code.unit_size;
    size_t wanted = (end + step - 1) / step * step;
    wanted = wanted < memory->size / 2 ? wanted : memory->size / 2;
    if (end > memory->writable &&
        mote_pages_protect(memory->pages + memory->writable, wanted - memory->writable, MOTE_PAGES_WRITABLE)) {
        memory->writable = wanted;
    }
    return end <= memory->writable;
}

static void *allocate_data(void *context, size_t size, size_t alignment) {
    MoteNativeMemory *memory = context;
    assert(DATA_UNIT % alignment == 0);
    (void)alignment;
    unsigned char *bytes = take_units(&memory->data, size);
    if (bytes && !make_writable(memory, (size_t)(bytes - memory->pages) + size)) {
        return_units(&memory->data, bytes, size);
        return NULL;
    }
    if (bytes) {
        mote_unpoison(bytes, size);
    }
    return bytes;
}

static void release_data(void *context, void *bytes, size_t size) {
    mote_poison(bytes, size);
    return_units(&((MoteNativeMemory *)context)->data, bytes, size);
}

// The bits of both heaps are at the start of the data.
bool mote_native_memory_reserve(MoteNativeMemory *memory, size_t size) {
    size_t page = mote_page_size();
    size_t half = size / 2 / page * page;
    size_t data_words = half / DATA_UNIT / 64 + 1;
    size_t bit_units = (data_words + half / page / 64 + 1) * sizeof(uint64_t) / DATA_UNIT + 1;
    unsigned char *pages = half >= MIN_PAGES * page ? mote_pages_reserve(2 * half) : NULL;
    if (!pages) {
        return false;
    }
    uint64_t *bits = (uint64_t *)(void *)pages;
    *memory = (MoteNativeMemory){
        pages, 2 * half,
        .data = {pages + bit_units * DATA_UNIT, bits, DATA_UNIT, .unit_count = half / DATA_UNIT - bit_units},
        .code = {pages + half, bits + data_words, page, .unit_count = half / page},
        .allocator = {allocate_data, release_data, memory}};
    if (!make_writable(memory, bit_units * DATA_UNIT)) {
        mote_native_memory_release(memory);
    }
    return memory->pages != NULL;
}

void mote_native_memory_release(MoteNativeMemory *memory) {
    if (memory->pages) {
        mote_unpoison(memory->pages, memory->writable);
        mote_pages_release(memory->pages, memory->size);
    }
    *memory = (MoteNativeMemory){0};
}

// Code

static void discard_code(MoteNativeMemory *memory, const unsigned char *pages, size_t size) {
    mote_pages_discard((void *)pages, units_for(&memory->code, size) * memory->code.unit_size);
    return_units(&memory->code, pages, size);
}

static const unsigned char *copy_code(MoteNativeMemory *memory, const unsigned char *bytes, size_t size) {
    size_t page_bytes = units_for(&memory->code, size) * memory->code.unit_size;
    unsigned char *pages = take_units(&memory->code, size);
    if (pages && mote_pages_protect(pages, page_bytes, MOTE_PAGES_WRITABLE)) {
        memcpy(pages, bytes, size);
        if (mote_pages_protect(pages, page_bytes, MOTE_PAGES_EXECUTABLE)) {
            return pages;
        }
        memory->is_refused = true;
    }
    if (pages) {
        discard_code(memory, pages, size);
    }
    return NULL;
}

MoteCodeBlock *mote_code_install(MoteNativeMemory *memory, const unsigned char *bytes, size_t size) {
    uint64_t hash = XXH3_64bits(bytes, size);
    for (MoteCodeBlock *block = memory->blocks; block; block = block->next) {
        if (block->hash == hash && block->size == size && memcmp(block->bytes, bytes, size) == 0) {
            block->references++;
            return block;
        }
    }
    MoteCodeBlock *block = mote_allocate(&memory->allocator, 1, sizeof *block);
    const unsigned char *copy = block ? copy_code(memory, bytes, size) : NULL;
    if (!copy) {
        mote_release(&memory->allocator, block);
        return NULL;
    }
    *block = (MoteCodeBlock){memory->blocks, copy, size, hash, 1};
    return memory->blocks = block;
}

void mote_code_release(MoteNativeMemory *memory, MoteCodeBlock *block) {
    if (!block || --block->references > 0) {
        return;
    }
    MoteCodeBlock **link = &memory->blocks;
    while (*link != block) {
        link = &(*link)->next;
    }
    *link = block->next;
    discard_code(memory, block->bytes, block->size);
    mote_release(&memory->allocator, block);
}
