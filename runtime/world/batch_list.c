// Keeps a world's list of batches, its hash table and its array of occupied batches in agreement.
#include "runtime/world/batch_list.h"

// The hash table, with separate chaining

static MoteBatch **find_link(const MoteBatchList *list, const MoteEffect *effect) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    MoteBatch **link = &list->buckets[(uintptr_t)effect * golden_ratio >> 32U & (list->capacity - 1)];
    while (*link && (*link)->effect != effect) {
        link = &(*link)->links.next_in_bucket;
    }
    return link;
}

MoteBatch *mote_batch_list_find(const MoteBatchList *list, const MoteEffect *effect) {
    return list->count > 0 ? *find_link(list, effect) : NULL;
}

static void add_to_table(const MoteBatchList *list, MoteBatch *batch) {
    batch->links.next_in_bucket = NULL;
    *find_link(list, batch->effect) = batch;
}

static void remove_from_table(const MoteBatchList *list, const MoteBatch *batch) {
    *find_link(list, batch->effect) = batch->links.next_in_bucket;
}

// The occupied batches

// Returns the position that the batch has in `occupied`, or would have.
static uint32_t find_occupied(const MoteBatchList *list, const MoteBatch *batch) {
    uint32_t low = 0;
    for (uint32_t high = list->occupied_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (list->occupied[middle]->links.serial < batch->links.serial) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void mote_batch_list_occupy(MoteBatchList *list, MoteBatch *batch) {
    if (!batch->links.is_occupied) {
        uint32_t at = find_occupied(list, batch);
        memmove(list->occupied + at + 1, list->occupied + at, (list->occupied_count++ - at) * sizeof(MoteBatch *));
        list->occupied[at] = batch;
        batch->links.is_occupied = true;
    }
}

void mote_batch_list_drop_vacant(MoteBatchList *list) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->occupied_count; i++) {
        MoteBatch *batch = list->occupied[kept] = list->occupied[i];
        batch->links.is_occupied = batch->count > 0;
        kept += batch->links.is_occupied;
    }
    list->occupied_count = kept;
}

// The list

bool mote_batch_list_reserve(MoteBatchList *list, MoteError *error) {
    enum { FIRST_CAPACITY = 8 };
    if (list->count < list->capacity) {
        return true;
    }
    uint32_t capacity = mote_max(2 * list->capacity, FIRST_CAPACITY);
    if (!mote_reserve(&list->allocator, &list->occupied, capacity, sizeof(MoteBatch *)) ||
        !mote_reserve(&list->allocator, &list->buckets, capacity, sizeof(MoteBatch *))) {
        return mote_fail_memory(error);
    }
    list->capacity = capacity;
    memset(list->buckets, 0, capacity * sizeof(MoteBatch *));
    for (MoteBatch *batch = list->first; batch; batch = batch->links.next) {
        add_to_table(list, batch);
    }
    return true;
}

// Makes two batches neighbours. NULL stands for an end of the list.
static void join(MoteBatchList *list, MoteBatch *previous, MoteBatch *next) {
    *(previous ? &previous->links.next : &list->first) = next;
    *(next ? &next->links.previous : &list->last) = previous;
}

void mote_batch_list_append(MoteBatchList *list, MoteBatch *batch) {
    assert(list->count < list->capacity);
    batch->links = (MoteBatchLinks){.serial = list->last ? list->last->links.serial + 1 : 0};
    join(list, list->last, batch);
    join(list, batch, NULL);
    add_to_table(list, batch);
    list->count++;
}

void mote_batch_list_remove(MoteBatchList *list, MoteBatch *batch) {
    if (batch->links.is_occupied) {
        uint32_t at = find_occupied(list, batch);
        memmove(list->occupied + at, list->occupied + at + 1, (--list->occupied_count - at) * sizeof(MoteBatch *));
    }
    remove_from_table(list, batch);
    join(list, batch->links.previous, batch->links.next);
    list->count--;
}

void mote_batch_list_replace(MoteBatchList *list, MoteBatch *batch, MoteBatch *replacement) {
    if (batch->links.is_occupied) {
        list->occupied[find_occupied(list, batch)] = replacement;
    }
    remove_from_table(list, batch);
    replacement->links = batch->links;
    join(list, batch->links.previous, replacement);
    join(list, replacement, batch->links.next);
    add_to_table(list, replacement);
}

void mote_batch_list_release(MoteBatchList *list) {
    while (list->first) {
        MoteBatch *batch = list->first;
        list->first = batch->links.next;
        mote_batch_destroy(batch);
    }
    MOTE_RELEASE_ALL(&list->allocator, list->buckets, list->occupied);
}
