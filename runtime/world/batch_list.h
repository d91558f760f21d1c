// The batches of a world: a doubly linked list in the order in which their effects were added, a hash table by effect,
// an array sorted by code, an array of those that have instances, and a list of those that may have memory to spare.
//
// A game loads thousands of effects and plays dozens. So the first list is walked only to destroy or validate a world,
// and to start or stop counting work for a budget. The first trim after effects are added visits those too. Adding and
// removing an effect move part of an array, which costs little beside preparing its programs.
#ifndef MOTE_RUNTIME_WORLD_BATCH_LIST_H
#define MOTE_RUNTIME_WORLD_BATCH_LIST_H

#include "runtime/storage/batch_lifetime.h"

typedef struct MoteBatchByCode {
    uint64_t code_hash;
    uint64_t serial;
    MoteBatch *batch;
} MoteBatchByCode;

// Initialise it as {.allocator = ...}, and do not move it.
typedef struct MoteBatchList {
    MoteAllocator allocator;
    MoteBatch *first;
    MoteBatch *last;
    uint32_t count;
    MoteHashTable by_effect;
    MoteBatchByCode *by_code; // Sorted by code hash, and then by serial.
    MoteLink *untrimmed;      // The batches that have been used since mote_world_trim last found them empty.
    // Every batch that has instances, and perhaps some that no longer have any, in the order of the list.
    MoteBatch **occupied;
    uint32_t occupied_count;
} MoteBatchList;

// Returns NULL if the effect has no batch.
MoteBatch *mote_batch_list_find(const MoteBatchList *list, const MoteEffect *effect);

MoteEffectKey mote_batch_list_key(const MoteBatchList *list, const MoteBatch *batch);
// Returns the batch with this key. If only the code hash matches, it returns the last such batch, and otherwise NULL.
MoteBatch *mote_batch_list_find_key(const MoteBatchList *list, MoteEffectKey key);

// Makes sure that one more batch can be appended.
bool mote_batch_list_reserve(MoteBatchList *list, MoteError *error);
void mote_batch_list_append(MoteBatchList *list, MoteBatch *batch);
void mote_batch_list_remove(MoteBatchList *list, MoteBatch *batch);
// Gives `replacement` the place of `batch`.
void mote_batch_list_replace(MoteBatchList *list, MoteBatch *batch, MoteBatch *replacement);
// Destroys the batches too.
void mote_batch_list_release(MoteBatchList *list);

// Whoever may give a batch memory must call this, or the next function.
void mote_batch_list_touch(MoteBatchList *list, MoteBatch *batch);
// Whoever gives a batch instances must call this.
void mote_batch_list_occupy(MoteBatchList *list, MoteBatch *batch);
// Takes the batches that have no instances out of `occupied`.
void mote_batch_list_drop_vacant(MoteBatchList *list);

#endif
