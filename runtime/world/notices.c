// Keeps the notices of the last step until the host polls them, and queues the records that the host sends.
#include "runtime/world/notices.h"

MoteHandleSlot *mote_notices_flag(MoteWorld *world, const MoteBatch *batch, uint32_t instance) {
    uint32_t index = batch->states[instance].handle;
    __atomic_fetch_or(&world->handles.flagged[index / 64], (uint64_t)1 << index % 64, __ATOMIC_RELAXED);
    if (index < world->first_flagged) {
        world->first_flagged = index;
    }
    return &world->handles.slots[index];
}

bool mote_notices_add_records(MoteWorld *world, const MoteBatch *batch, uint32_t instance, uint32_t table,
                              MoteError *error) {
    const MoteStore *store = &batch->stores[table];
    const MoteLayout *layout = &store->table->layout;
    MoteFifo rest = store->states[instance].outgoing;
    MoteRecordSet set = {batch->states[instance].clock.step, world->record_words, table, rest.count, NULL, NULL};
    // Even records with no fields take a word, so that `first_word` tells which call sent them.
    size_t end = world->record_words + (layout->slot_count > 0 ? (size_t)rest.count * layout->slot_count : 1);
    if (!mote_heap_reserve_ahead(&world->context.heap, &world->records, end, sizeof *world->records, error) ||
        !mote_fifo_reserve(&world->record_sets, &world->context.heap, 1, error)) {
        return false;
    }
    while (rest.count > 0) {
        const uint32_t *record = mote_fifo_next(&store->fifos, &rest);
        for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
            world->records[world->record_words++] = mote_word_to_host(record[slot], layout->scalars[slot]);
        }
    }
    world->record_words = end;
    memcpy(mote_fifo_push(&world->record_sets, &mote_notices_flag(world, batch, instance)->record_sets), &set,
           sizeof set);
    return true;
}

// Returns the first handle slot that has a notice, or NULL, and leaves its index in `first_flagged`.
static MoteHandleSlot *first_with_notices(MoteWorld *world) {
    while (world->first_flagged < world->handles.count) {
        uint32_t word = world->first_flagged / 64;
        if (world->handles.flagged[word] == 0) {
            world->first_flagged = (word + 1) * 64;
            continue;
        }
        world->first_flagged = word * 64 + (uint32_t)__builtin_ctzll(world->handles.flagged[word]);
        MoteHandleSlot *handle = &world->handles.slots[world->first_flagged];
        if (handle->record_sets.count > 0 || handle->finished_step > 0 || handle->faulted_step > 0) {
            return handle;
        }
        world->handles.flagged[word] &= world->handles.flagged[word] - 1;
    }
    return NULL;
}

void mote_notices_free_polled(MoteWorld *world) {
    if (!first_with_notices(world)) {
        mote_fifo_set_reset(&world->record_sets);
        world->record_words = world->step_record_words = 0;
        mote_arena_release(&world->reloaded_records);
    }
}

void mote_notices_clear(MoteWorld *world) {
    for (MoteHandleSlot *handle = first_with_notices(world); handle; handle = first_with_notices(world)) {
        mote_discard_notices(handle);
    }
    mote_notices_free_polled(world);
}

static void expire_slot(MoteWorld *world, MoteHandleSlot *handle) {
    for (MoteFifo rest = handle->record_sets; rest.count > 0;) {
        void *item = mote_fifo_next(&world->record_sets, &rest);
        MoteRecordSet set;
        memcpy(&set, item, sizeof set);
        if (set.first_word < world->step_record_words) {
            mote_fifo_pop(&world->record_sets, &handle->record_sets);
        } else {
            set.first_word -= world->step_record_words;
            memcpy(item, &set, sizeof set);
        }
    }
    if (!handle->keeps_ending) {
        handle->finished_step = handle->faulted_step = 0;
    }
    handle->keeps_ending = false;
}

void mote_notices_expire(MoteWorld *world) {
    for (uint32_t word = world->first_flagged / 64; word < (world->handles.count + 63) / 64; word++) {
        for (uint64_t left = world->handles.flagged[word]; left != 0; left &= left - 1) {
            expire_slot(world, &world->handles.slots[word * 64 + (uint32_t)__builtin_ctzll(left)]);
        }
    }
    world->record_words -= world->step_record_words;
    if (world->record_words > 0) {
        memmove(world->records, world->records + world->step_record_words,
                world->record_words * sizeof *world->records);
    }
    world->step_record_words = 0;
    mote_notices_free_polled(world);
}

bool mote_world_poll(MoteWorld *world, MoteNotice *notice) {
    MoteHandleSlot *handle = first_with_notices(world);
    if (!handle) {
        return false;
    }
    *notice = (MoteNotice){.instance = {world->first_flagged, handle->generation}, .table = MOTE_NONE};
    if (handle->record_sets.count > 0) {
        MoteRecordSet set;
        memcpy(&set, mote_fifo_next(&world->record_sets, &handle->record_sets), sizeof set);
        notice->kind = set.table == MOTE_NONE ? MOTE_NOTICE_ORPHANED_RECORDS : MOTE_NOTICE_RECORDS;
        notice->step = set.step;
        notice->table = set.table;
        notice->record_count = set.count;
        notice->records = set.table == MOTE_NONE ? NULL : set.sent ? set.reloaded : world->records + set.first_word;
        notice->sent = set.sent;
    } else {
        uint64_t *step = handle->finished_step > 0 ? &handle->finished_step : &handle->faulted_step;
        notice->kind = handle->finished_step > 0 ? MOTE_NOTICE_FINISHED : MOTE_NOTICE_FAULTED;
        notice->step = *step;
        *step = 0;
        handle->keeps_ending &= handle->faulted_step > 0;
    }
    return true;
}

bool mote_instance_send(MoteWorld *world, MoteInstance instance, uint32_t table, const void *records, size_t count,
                        MoteError *error) {
    MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    MoteStore *store = mote_require_store(handle, table, mote_store_is_event, "an event", error);
    if (!store) {
        return false;
    }
    const MoteLayout *layout = &store->table->layout;
    MoteTableState *state = &store->states[handle->instance];
    MoteInstanceState *owner = &handle->batch->states[handle->instance];
    if (!records && count > 0 && layout->slot_count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the records for '%s' are NULL", store->table->name);
    }
    size_t kept = owner->faulted ? 0 : (size_t)mote_min64(count, store->table->capacity - state->pending.count);
    if (!mote_fifo_reserve(&store->fifos, &world->context.heap, kept, error)) {
        return false;
    }
    for (size_t i = 0; i < kept; i++) {
        uint32_t *record = mote_fifo_push(&store->fifos, &state->pending);
        for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
            record[slot] = mote_word_from_host(records, i * layout->slot_count + slot, layout->scalars[slot]);
        }
    }
    state->dropped += count - kept;
    if (kept > 0 && store->has_listeners && !mote_batch_column(handle->batch, MOTE_ENGINE_STOPPED)[handle->instance]) {
        owner->clock.finished_step = handle->finished_step = 0;
        handle->keeps_ending = false;
    }
    return true;
}
