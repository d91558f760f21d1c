// The table that turns the host's handles into instances (a slot map with generations).
//
// A handle is the index of a slot and a generation. A slot's generation goes up each time that it is reused, so a stale
// handle finds nothing. A new instance always takes the lowest free slot; the next handle thus follows from the slots
// in use, and a snapshot needs no free list.
//
// Each slot in use and its instance point at each other, through MoteInstanceState.handle. world/validate.c checks
// that.
#ifndef MOTE_RUNTIME_WORLD_HANDLES_H
#define MOTE_RUNTIME_WORLD_HANDLES_H

#include "mote/world.h"
#include "runtime/storage/batch.h"

// What a budget knows of an instance (see world/budgeting.h). World snapshots store this struct as it is.
typedef struct MoteInstanceBudget {
    uint64_t work; // The work of its last step, or 0 if work is not counted.
    int32_t priority;
    float reduction; // The part of its spawn scale that the last step of the world took away, from 0 to 1.
} MoteInstanceBudget;

typedef struct MoteHandleSlot {
    MoteBatch *batch;    // NULL while the slot is free.
    uint32_t instance;   // The instance index in that batch.
    uint32_t generation; // The generation of the instance that has the slot, or had it last. It is never 0.

    // The instance's notices, in the order in which they are polled (see world/notices.h).
    MoteFifo record_sets;   // The items are in MoteWorld.record_sets.
    bool keeps_ending;      // The next two come from mote_instance_advance, so they outlast the next step.
    uint64_t finished_step; // 0 if there is no such notice.
    uint64_t faulted_step;  // 0 if there is no such notice.

    MoteInstanceBudget budget;
} MoteHandleSlot;

typedef struct MoteHandleTable {
    MoteHandleSlot *slots;
    uint32_t count;      // The number of slots, free or not.
    uint32_t first_free; // No slot before this one is free.
    uint64_t *in_use;    // A bit for each slot that has an instance.
    uint64_t *flagged;   // A bit for each slot that may have notices.
} MoteHandleTable;

// Sets a bit of a bit set, and returns whether it was set before.
static inline bool mote_bit_set(uint64_t *bits, uint32_t index) {
    bool was_set = bits[index / 64] >> index % 64 & 1U;
    bits[index / 64] |= (uint64_t)1 << index % 64;
    return was_set;
}

// Returns NULL if the handle is stale.
static inline MoteHandleSlot *mote_handles_find(const MoteHandleTable *handles, MoteInstance instance) {
    MoteHandleSlot *handle = instance.index < handles->count ? &handles->slots[instance.index] : NULL;
    return handle && handle->batch && handle->generation == instance.generation ? handle : NULL;
}

// Like mote_handles_find, but a stale handle is an error.
MoteHandleSlot *mote_handles_require(const MoteHandleTable *handles, MoteInstance instance, MoteError *error);

// Returns the store for a table index that the host passed, or NULL with an error unless `accepts` holds for it. `what`
// names the accepted kinds. A NULL `handle`, from a look-up that failed, gives NULL and keeps that look-up's error.
MoteStore *mote_require_store(const MoteHandleSlot *handle, uint32_t table, bool (*accepts)(const MoteStore *),
                              const char *what, MoteError *error);

// Returns the lowest free slot, which is `count` if all are in use.
uint32_t mote_handles_first_free(MoteHandleTable *handles);
bool mote_handles_reserve(MoteHandleTable *handles, MoteHeap *heap, uint32_t count, MoteError *error);
// Marks all slots as free, and sets their number to `count`, which must be reserved. The caller fills in each slot.
void mote_handles_reset(MoteHandleTable *handles, uint32_t count);

// Makes a free slot and an instance point at each other, and leaves the generation as it is.
void mote_handles_bind(MoteHandleTable *handles, uint32_t index, MoteBatch *batch, uint32_t instance);
// Binds the slot that mote_handles_first_free returned, under a new generation. The slot must be reserved.
MoteHandleSlot *mote_handles_acquire(MoteHandleTable *handles, uint32_t index, MoteBatch *batch, uint32_t instance);
// Frees a slot and discards its notices.
void mote_handles_release(MoteHandleTable *handles, uint32_t index);

static inline void mote_discard_notices(MoteHandleSlot *handle) {
    *handle = (MoteHandleSlot){.batch = handle->batch,
                               .instance = handle->instance,
                               .generation = handle->generation,
                               .budget = handle->budget};
}

// Leaves only what the host has set, once the instance's state is replaced.
static inline void mote_discard_past(MoteHandleSlot *handle) {
    mote_discard_notices(handle);
    handle->budget = (MoteInstanceBudget){.priority = handle->budget.priority};
}

#endif
