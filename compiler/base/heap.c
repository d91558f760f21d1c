// Implements the compiler's heap, growable arrays, and a hash map with open addressing and linear probing.
#include "compiler/base/heap.h"

#include <assert.h>
#include <stdio.h>
#include <xxhash.h>

#include "common/edit_distance.h"

struct MapEntry {
    const void *key; // It is NULL in a free entry.
    void *value;
    uint32_t size;
    uint32_t hash;
};

enum { FIRST_CAPACITY = 4 };

void *mote_new_array(Heap *heap, size_t count, size_t size) {
    void *memory = mote_arena_allocate(&heap->arena, count, size);
    if (!memory) {
        longjmp(*heap->escape, ESCAPE_MEMORY);
    }
    return memory;
}

void *mote_copy(Heap *heap, const void *bytes, size_t size) {
    void *copy = mote_new(heap, size + 1);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

// The capacity is not stored. An array is full when `count` is a power of two and at least FIRST_CAPACITY.
void *mote_grow(Heap *heap, void *items, uint32_t count, size_t size) {
    assert(items || count == 0);
    if (!items) {
        return mote_new_array(heap, FIRST_CAPACITY, size);
    }
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0) {
        return items;
    }
    return memcpy(mote_new_array(heap, 2 * (size_t)count, size), items, count * size);
}

char *mote_format_list(Heap *heap, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, copy) + 1;
    va_end(copy);
    char *text = mote_new(heap, size);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *mote_format(Heap *heap, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = mote_format_list(heap, format, arguments);
    va_end(arguments);
    return text;
}

bool mote_equals_lower(const char *text, size_t size, const char *lower) {
    size_t i = 0;
    while (i < size && lower[i] && mote_ascii_lower(text[i]) == lower[i]) {
        i++;
    }
    return i == size && !lower[i];
}

uint32_t mote_word_index(const char *const *words, const char *word) {
    for (uint32_t i = 0; words[i]; i++) {
        if (words[i][0] == word[0] && mote_streq(words[i], word)) {
            return i;
        }
    }
    return MOTE_NONE;
}

const char *mote_strip_prefix(const char *name, const char *word) {
    size_t size = strlen(word);
    return strncmp(name, word, size) == 0 && name[size] == '.' ? name + size + 1 : NULL;
}

const char *mote_join(Heap *heap, const char *a, const char *b) {
    size_t a_size = strlen(a);
    size_t b_size = strlen(b);
    char *joined = memcpy(mote_new(heap, a_size + b_size + 2), a, a_size + 1);
    joined[a_size] = '.';
    memcpy(joined + a_size + (a_size > 0 && b_size > 0), b, b_size + 1);
    return joined;
}

void mote_push(Heap *heap, List *list, void *item) {
    list->items = mote_grow(heap, list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

// Returns the key's entry, or the free entry where it belongs.
static MapEntry *probe(const Map *map, const void *key, size_t size, uint32_t hash) {
    assert(map->count < map->capacity && (map->capacity & (map->capacity - 1)) == 0);
    for (uint32_t at = hash;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0)) {
            return entry;
        }
    }
}

void *mote_map_find(const Map *map, const void *key, size_t size) {
    return map->count > 0 ? probe(map, key, size, (uint32_t)XXH3_64bits(key, size))->value : NULL;
}

static void rehash(Heap *heap, Map *map) {
    Map old = *map;
    map->capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = mote_new_array(heap, map->capacity, sizeof *map->entries);
    for (uint32_t i = 0; i < old.capacity; i++) {
        MapEntry entry = old.entries[i];
        if (entry.key) {
            *probe(map, entry.key, entry.size, entry.hash) = entry;
        }
    }
}

void **mote_map_entry(Heap *heap, Map *map, const void *key, size_t size) {
    if (map->count >= map->capacity / 4 * 3) {
        rehash(heap, map);
    }
    uint32_t hash = (uint32_t)XXH3_64bits(key, size);
    MapEntry *entry = probe(map, key, size, hash);
    if (!entry->key) {
        *entry = (MapEntry){mote_copy(heap, key, size), NULL, (uint32_t)size, hash};
        map->count++;
    }
    return &entry->value;
}
