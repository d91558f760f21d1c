// Keeps a world's list of batches and its indices in agreement.
#include "runtime/world/batch_list.h"

// By effect and by code

MoteBatch *mote_batch_list_find(const MoteBatchList *list, const MoteEffect *effect) {
    MoteHashLink *item = mote_hash_table_find(&list->by_effect, (uintptr_t)effect, NULL);
    return item ? MOTE_CONTAINER(item, MoteBatch, links.by_effect) : NULL;
}

// Returns the number of entries in `by_code` that come before this code hash and serial.
static uint32_t count_before(const MoteBatchList *list, uint64_t code_hash, uint64_t serial) {
    uint32_t low = 0;
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const MoteBatchByCode *entry = &list->by_code[middle];
        if (entry->code_hash < code_hash || (entry->code_hash == code_hash && entry->serial < serial)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

MoteEffectKey mote_batch_list_key(const MoteBatchList *list, const MoteBatch *batch) {
    uint64_t hash = batch->effect->code_hash;
    return (MoteEffectKey){hash, count_before(list, hash, batch->links.serial) - count_before(list, hash, 0)};
}

MoteBatch *mote_batch_list_find_key(const MoteBatchList *list, MoteEffectKey key) {
    uint32_t first = count_before(list, key.code_hash, 0);
    if (key.ordinal < list->count - first && list->by_code[first + key.ordinal].code_hash == key.code_hash) {
        return list->by_code[first + key.ordinal].batch;
    }
    uint32_t end = count_before(list, key.code_hash, UINT64_MAX);
    return end > first ? list->by_code[end - 1].batch : NULL;
}

static void add_to_indices(MoteBatchList *list, MoteBatch *batch) {
    uint32_t at = count_before(list, batch->effect->code_hash, batch->links.serial);
    memmove(list->by_code + at + 1, list->by_code + at, (list->count++ - at) * sizeof *list->by_code);
    list->by_code[at] = (MoteBatchByCode){batch->effect->code_hash, batch->links.serial, batch};
    mote_hash_table_insert(&list->by_effect, &batch->links.by_effect, (uintptr_t)batch->effect);
}

static void remove_from_indices(MoteBatchList *list, MoteBatch *batch) {
    uint32_t at = count_before(list, batch->effect->code_hash, batch->links.serial);
    memmove(list->by_code + at, list->by_code + at + 1, (--list->count - at) * sizeof *list->by_code);
    mote_hash_table_remove(&list->by_effect, &batch->links.by_effect);
    mote_link_remove(&batch->links.in_untrimmed);
}

void mote_batch_list_touch(MoteBatchList *list, MoteBatch *batch) {
    if (!batch->links.in_untrimmed.back) {
        mote_link_prepend(&list->untrimmed, &batch->links.in_untrimmed);
    }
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
    mote_batch_list_touch(list, batch);
    if (!batch->links.is_occupied) {
        mote_batch_update_profile(batch);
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
    size_t count = (size_t)list->count + 1;
    return (mote_hash_table_reserve(&list->by_effect, &list->allocator) &&
            mote_reserve(&list->allocator, &list->by_code, count, sizeof *list->by_code) &&
            mote_reserve(&list->allocator, &list->occupied, count, sizeof(MoteBatch *))) ||
           mote_fail_memory(error);
}

// Makes two batches neighbours. NULL stands for an end of the list.
static void join(MoteBatchList *list, MoteBatch *previous, MoteBatch *next) {
    *(previous ? &previous->links.next : &list->first) = next;
    *(next ? &next->links.previous : &list->last) = previous;
}

void mote_batch_list_append(MoteBatchList *list, MoteBatch *batch) {
    batch->links = (MoteBatchLinks){.serial = list->last ? list->last->links.serial + 1 : 0};
    join(list, list->last, batch);
    join(list, batch, NULL);
    add_to_indices(list, batch);
}

void mote_batch_list_remove(MoteBatchList *list, MoteBatch *batch) {
    if (batch->links.is_occupied) {
        uint32_t at = find_occupied(list, batch);
        memmove(list->occupied + at, list->occupied + at + 1, (--list->occupied_count - at) * sizeof(MoteBatch *));
    }
    remove_from_indices(list, batch);
    join(list, batch->links.previous, batch->links.next);
}

void mote_batch_list_replace(MoteBatchList *list, MoteBatch *batch, MoteBatch *replacement) {
    if (batch->links.is_occupied) {
        list->occupied[find_occupied(list, batch)] = replacement;
    }
    remove_from_indices(list, batch);
    replacement->links = batch->links;
    join(list, batch->links.previous, replacement);
    join(list, replacement, batch->links.next);
    add_to_indices(list, replacement);
    mote_batch_list_touch(list, replacement);
}

void mote_batch_list_release(MoteBatchList *list) {
    while (list->first) {
        MoteBatch *batch = list->first;
        list->first = batch->links.next;
        mote_batch_destroy(batch);
    }
    MOTE_RELEASE_ALL(&list->allocator, list->by_effect.buckets, list->by_code, list->occupied);
}
