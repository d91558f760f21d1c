// The batches of a world: a doubly linked list in the order in which their effects were added, a hash table by effect,
// and an array of those that have instances.
//
// A game loads thousands of effects and plays dozens. So a call that comes in every frame must not walk the list.
#ifndef MOTE_RUNTIME_WORLD_BATCH_LIST_H
#define MOTE_RUNTIME_WORLD_BATCH_LIST_H

#include "runtime/storage/batch.h"

// Initialise it as {.allocator = ...}.
typedef struct MoteBatchList {
    MoteAllocator allocator;
    MoteBatch *first;
    MoteBatch *last;
    uint32_t count;
    uint32_t capacity; // The length of both arrays: 0, or a power of two that is at least `count`.
    MoteBatch **buckets;
    // Every batch that has instances, and perhaps some that no longer have any, in the order of the list.
    MoteBatch **occupied;
    uint32_t occupied_count;
} MoteBatchList;

// Returns NULL if the effect has no batch.
MoteBatch *mote_batch_list_find(const MoteBatchList *list, const MoteEffect *effect);

// Makes sure that one more batch can be appended.
bool mote_batch_list_reserve(MoteBatchList *list, MoteError *error);
void mote_batch_list_append(MoteBatchList *list, MoteBatch *batch);
void mote_batch_list_remove(MoteBatchList *list, MoteBatch *batch);
// Gives `replacement` the place of `batch`.
void mote_batch_list_replace(MoteBatchList *list, MoteBatch *batch, MoteBatch *replacement);
// Destroys the batches too.
void mote_batch_list_release(MoteBatchList *list);

// Whoever gives a batch instances must call this.
void mote_batch_list_occupy(MoteBatchList *list, MoteBatch *batch);
// Takes the batches that have no instances out of `occupied`.
void mote_batch_list_drop_vacant(MoteBatchList *list);

#endif
