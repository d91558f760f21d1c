// The compiler's memory, and the containers that live in it.
//
// A Heap is an arena, so nothing is released individually. Callers never check an allocation: when memory runs out,
// longjmp ends the whole compilation.
#ifndef MOTE_COMPILER_BASE_HEAP_H
#define MOTE_COMPILER_BASE_HEAP_H

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "mote/effect.h"
#include "vm/error.h"
#include "vm/memory.h"

enum { ESCAPE_MEMORY = 1, ESCAPE_REPORTED }; // The values that longjmp passes.

typedef struct Heap {
    MoteArena arena;
    jmp_buf *escape; // Where to jump when memory runs out.
} Heap;

// These return zeroed memory.
void *mote_new_array(Heap *heap, size_t count, size_t size);
static inline void *mote_new(Heap *heap, size_t size) { return mote_new_array(heap, 1, size); }
// Returns a copy that is followed by a zero byte.
void *mote_copy(Heap *heap, const void *bytes, size_t size);
// Returns `items`, or a larger copy, with capacity for `count` + 1 items. The array must have started as NULL and grown
// only through this function, one item at a time.
void *mote_grow(Heap *heap, void *items, uint32_t count, size_t size);

// Text

MOTE_PRINTF(2) char *mote_format(Heap *heap, const char *format, ...);
MOTE_PRINTF_LIST(2) char *mote_format_list(Heap *heap, const char *format, va_list arguments);

static inline bool mote_streq(const char *a, const char *b) { return strcmp(a, b) == 0; }

// Returns whether the `size` bytes at `text` spell `lower` in any case. `lower` must be in lower case.
bool mote_equals_lower(const char *text, size_t size, const char *lower);
// Returns the index of `word` in a list that ends with NULL, or MOTE_NONE.
uint32_t mote_word_index(const char *const *words, const char *word);
// Returns what follows `word` and a dot in a dotted name, or NULL if the name does not begin with them.
const char *mote_strip_prefix(const char *name, const char *word);
// Returns `a.b`, or just one of them if the other is empty.
const char *mote_join(Heap *heap, const char *a, const char *b);

// Containers. A zeroed List or Map is empty.

typedef struct List {
    void **items;
    uint32_t count;
} List;

void mote_push(Heap *heap, List *list, void *item);

typedef struct MapEntry MapEntry;

typedef struct Map {
    MapEntry *entries;
    uint32_t count;
    uint32_t capacity;
} Map;

// Returns the key's value, or NULL.
void *mote_map_find(const Map *map, const void *key, size_t size);
// Returns the address of the key's value, which is valid until the next call. A new key is copied, and has NULL.
void **mote_map_entry(Heap *heap, Map *map, const void *key, size_t size);

static inline void *mote_find_name(const Map *map, const char *name) { return mote_map_find(map, name, strlen(name)); }
static inline void **mote_name_entry(Heap *heap, Map *map, const char *name) {
    return mote_map_entry(heap, map, name, strlen(name));
}

#endif
