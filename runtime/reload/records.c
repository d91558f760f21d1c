// Restates unpolled records in the terms of the new effect: its index for their event, and its layout.
//
// The records also stay as they were sent, with a copy of the old event's name and layout, so nothing is lost if the
// new effect lacks the event or some of its fields.
#include "runtime/reload/records.h"

// How an event of the old effect changes. It is all zeros until records of that event are found.
typedef struct EventChange {
    MoteSentRecords sent;  // Its `records` is not set.
    const uint32_t *slots; // For each slot of the new event, the old slot or MOTE_NONE. NULL if no field moves.
} EventChange;

typedef struct Migration {
    MoteReload *reload;
    MoteWorld *world;
    EventChange *changes; // One for each old table.
} Migration;

// The memory is not counted, so that whether the host has polled does not show in mote_world_memory. It must still fit
// under the limit.
static void *allocate_kept(const Migration *migration, size_t count, size_t size) {
    const MoteHeap *heap = &migration->world->context.heap;
    MoteArena *arena = &migration->world->reloaded_records;
    if (arena->total + (uint64_t)count * size > heap->limit - heap->used) {
        mote_heap_fail_limit(heap, migration->reload->error);
        return NULL;
    }
    void *memory = mote_arena_allocate(arena, count, size);
    return memory ? memory : mote_fail_memory_null(migration->reload->error);
}

static bool copy_event(const MoteTable *event, MoteSentRecords *to, MoteArena *arena) {
    to->event = mote_arena_copy_string(arena, event->name);
    return to->event && mote_layout_copy(&to->layout, &event->layout, arena);
}

static bool describe_change(const Migration *migration, uint32_t table, EventChange *change) {
    MoteReload *reload = migration->reload;
    const MoteTable *old = &reload->old->effect->tables[table];
    if (!copy_event(old, &change->sent, &migration->world->reloaded_records)) {
        return mote_fail_memory(reload->error);
    }
    if (reload->new_tables[table] == MOTE_NONE) {
        return true;
    }
    const MoteLayout *layout = &reload->new->effect->tables[reload->new_tables[table]].layout;
    const uint32_t *slots = mote_reload_match_slots(reload, layout, &old->layout);
    bool moves = layout->slot_count != old->layout.slot_count;
    for (uint32_t slot = 0; slots && slot < layout->slot_count; slot++) {
        moves |= slots[slot] != slot;
    }
    change->slots = moves ? slots : NULL;
    return slots != NULL;
}

static bool convert(const Migration *migration, MoteRecordSet *set, const EventChange *change) {
    size_t width = migration->reload->new->effect->tables[set->table].layout.slot_count;
    const uint32_t *old = set->reloaded;
    uint32_t *words = allocate_kept(migration, set->count, width * sizeof *words);
    for (size_t record = 0; words && record < set->count; record++, old += change->sent.layout.slot_count) {
        for (size_t slot = 0; slot < width; slot++) {
            words[record * width + slot] = change->slots[slot] == MOTE_NONE ? 0 : old[change->slots[slot]];
        }
    }
    set->reloaded = words;
    return words != NULL;
}

static bool migrate_set(const Migration *migration, MoteRecordSet *set) {
    if (set->table == MOTE_NONE) {
        return true;
    }
    EventChange *change = &migration->changes[set->table];
    if (!change->sent.event && !describe_change(migration, set->table, change)) {
        return false;
    }
    if (!set->sent) {
        // The world's own array of records moves when it grows.
        size_t record_size = change->sent.layout.slot_count * sizeof(uint32_t);
        MoteSentRecords *sent = allocate_kept(migration, 1, sizeof *sent);
        uint32_t *words = sent ? allocate_kept(migration, set->count, record_size) : NULL;
        if (!words) {
            return false;
        }
        *sent = change->sent;
        if (record_size > 0) {
            memcpy(words, migration->world->records + set->first_word, set->count * record_size);
        }
        sent->records = set->reloaded = words;
        set->sent = sent;
    }
    set->table = migration->reload->new_tables[set->table];
    return !change->slots || convert(migration, set, change);
}

// Copies the record sets of the batch's instances to `sets`, or with `back` from there. Returns their number. With NULL
// for `sets`, it only counts.
static size_t copy_sets(const MoteWorld *world, const MoteBatch *batch, MoteRecordSet *sets, bool back) {
    size_t count = 0;
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        for (MoteFifo rest = world->handles.slots[batch->states[instance].handle].record_sets; rest.count > 0;
             count++) {
            void *item = mote_fifo_next(&world->record_sets, &rest);
            if (sets) {
                memcpy(back ? item : &sets[count], back ? &sets[count] : item, sizeof *sets);
            }
        }
    }
    return count;
}

bool mote_reload_records(MoteReload *reload, MoteWorld *world) {
    size_t count = copy_sets(world, reload->old, NULL, false);
    MoteRecordSet *sets = mote_arena_allocate(&reload->arena, count, sizeof *sets);
    EventChange *changes = mote_arena_allocate(&reload->arena, reload->old->effect->table_count, sizeof *changes);
    if (!sets || !changes) {
        return mote_fail_memory(reload->error);
    }
    copy_sets(world, reload->old, sets, false);
    for (size_t i = 0; i < count; i++) {
        if (!migrate_set(&(Migration){reload, world, changes}, &sets[i])) {
            return false;
        }
    }
    copy_sets(world, reload->old, sets, true);
    return true;
}
