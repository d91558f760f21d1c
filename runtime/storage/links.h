// Intrusive doubly linked lists, and a hash table that chains its items in them. An item embeds its link, so inserting
// it cannot fail.
#ifndef MOTE_RUNTIME_STORAGE_LINKS_H
#define MOTE_RUNTIME_STORAGE_LINKS_H

#include "vm/memory.h"

// A list is a pointer to its first link. A link that is all zeros is in no list.
typedef struct MoteLink {
    struct MoteLink *next;
    struct MoteLink **back; // The pointer that points at this link.
} MoteLink;

// Returns the struct that has `link` as its `member`.
#define MOTE_CONTAINER(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

static inline void mote_link_prepend(MoteLink **list, MoteLink *link) {
    *link = (MoteLink){*list, list};
    if (link->next) {
        link->next->back = &link->next;
    }
    *list = link;
}

// It does nothing to a link that is in no list.
static inline void mote_link_remove(MoteLink *link) {
    if (link->back) {
        *link->back = link->next;
    }
    if (link->next) {
        link->next->back = link->back;
    }
    *link = (MoteLink){0};
}

typedef struct MoteHashLink {
    MoteLink link;
    uint64_t key;
} MoteHashLink;

// All zeros is an empty table. Its owner releases `buckets`.
typedef struct MoteHashTable {
    MoteLink **buckets;
    uint32_t count;
    uint32_t capacity; // The number of buckets: 0, or a power of two that is at least `count`.
} MoteHashTable;

// Makes sure that one more item can be inserted. Returns false if there is no memory.
bool mote_hash_table_reserve(MoteHashTable *table, const MoteAllocator *allocator);
void mote_hash_table_insert(MoteHashTable *table, MoteHashLink *item, uint64_t key);
void mote_hash_table_remove(MoteHashTable *table, MoteHashLink *item);
// Returns the first item with the key, or the next one after `previous`, or else NULL.
MoteHashLink *mote_hash_table_find(const MoteHashTable *table, uint64_t key, const MoteHashLink *previous);

#endif
