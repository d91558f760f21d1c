// The hash table, with separate chaining and Fibonacci hashing.
#include "runtime/storage/links.h"

#include <assert.h>

static MoteLink **bucket_of(const MoteHashTable *table, uint64_t key) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return &table->buckets[key * golden_ratio >> 32U & (table->capacity - 1)];
}

bool mote_hash_table_reserve(MoteHashTable *table, const MoteAllocator *allocator) {
    enum { FIRST_CAPACITY = 8 };
    if (table->count < table->capacity) {
        return true;
    }
    MoteHashTable grown = {.capacity = table->capacity > 0 ? 2 * table->capacity : FIRST_CAPACITY};
    grown.buckets = mote_allocate(allocator, grown.capacity, sizeof(MoteLink *));
    if (!grown.buckets) {
        return false;
    }
    for (uint32_t i = 0; i < table->capacity; i++) {
        while (table->buckets[i]) {
            MoteHashLink *item = MOTE_CONTAINER(table->buckets[i], MoteHashLink, link);
            mote_hash_table_remove(table, item);
            mote_hash_table_insert(&grown, item, item->key);
        }
    }
    mote_release(allocator, table->buckets);
    *table = grown;
    return true;
}

void mote_hash_table_insert(MoteHashTable *table, MoteHashLink *item, uint64_t key) {
    assert(table->count < table->capacity);
    item->key = key;
    mote_link_prepend(bucket_of(table, key), &item->link);
    table->count++;
}

void mote_hash_table_remove(MoteHashTable *table, MoteHashLink *item) {
    mote_link_remove(&item->link);
    table->count--;
}

MoteHashLink *mote_hash_table_find(const MoteHashTable *table, uint64_t key, const MoteHashLink *previous) {
    MoteLink *link = previous ? previous->link.next : table->count > 0 ? *bucket_of(table, key) : NULL;
    while (link && MOTE_CONTAINER(link, MoteHashLink, link)->key != key) {
        link = link->next;
    }
    return link ? MOTE_CONTAINER(link, MoteHashLink, link) : NULL;
}
