// Keeps the notices of the last step until the host polls them, and takes the host's records.
#include "runtime/world/notices.h"

// The records that one instance sent of one event in one step.
typedef struct Batch {
    uint64_t step;
    uint64_t first_word;
    uint32_t table;
    uint32_t count;
} Batch;

static MoteSeat *notice(MoteGroup *group, uint32_t lane) {
    MoteWorld *world = group->world;
    uint32_t index = group->lanes[lane].index;
    world->noticed[index / 64] |= (uint64_t)1 << index % 64;
    world->first_notice = mote_min(world->first_notice, index);
    return &world->seats[index];
}

void mote_notice_finished(MoteGroup *group, uint32_t lane) {
    notice(group, lane)->finished_step = group->lanes[lane].step;
}
void mote_notice_faulted(MoteGroup *group, uint32_t lane) {
    notice(group, lane)->faulted_step = group->lanes[lane].step;
}

bool mote_notice_records(MoteGroup *group, uint32_t lane, uint32_t table, MoteError *error) {
    MoteWorld *world = group->world;
    const MoteStore *store = &group->stores[table];
    const MoteLayout *layout = &store->table->layout;
    MoteChain rest = store->parts[lane].passing;
    Batch batch = {group->lanes[lane].step, world->record_words, table, rest.count};
    size_t end = world->record_words + (size_t)rest.count * layout->slot_count;
    world->batches.width = sizeof batch / sizeof(uint32_t);
    if (!mote_heap_reserve_ahead(&world->heap, &world->records, end, sizeof *world->records, error) ||
        !mote_queue_reserve(&world->batches, &world->heap, 1, error)) {
        return false;
    }
    while (rest.count > 0) {
        const uint32_t *record = mote_queue_next(&store->queue, &rest);
        for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
            world->records[world->record_words++] = mote_word_to_host(record[slot], layout->scalars[slot]);
        }
    }
    memcpy(mote_queue_push(&world->batches, &notice(group, lane)->batches), &batch, sizeof batch);
    return true;
}

void mote_seat_forget_notices(MoteSeat *seat) {
    seat->batches = (MoteChain){0};
    seat->finished_step = 0;
    seat->faulted_step = 0;
}

// The first seat that has a notice, or NULL.
static MoteSeat *first_noticed(MoteWorld *world) {
    while (world->first_notice < world->seat_count) {
        uint32_t word = world->first_notice / 64;
        if (world->noticed[word] == 0) {
            world->first_notice = (word + 1) * 64;
            continue;
        }
        world->first_notice = word * 64 + (uint32_t)__builtin_ctzll(world->noticed[word]);
        MoteSeat *seat = &world->seats[world->first_notice];
        if (seat->batches.count > 0 || seat->finished_step > 0 || seat->faulted_step > 0) {
            return seat;
        }
        world->noticed[word] &= world->noticed[word] - 1;
    }
    return NULL;
}

void mote_world_forget_notices(MoteWorld *world) {
    for (MoteSeat *seat = first_noticed(world); seat; seat = first_noticed(world)) {
        mote_seat_forget_notices(seat);
    }
    mote_queue_clear(&world->batches);
    world->record_words = 0;
}

bool mote_world_poll(MoteWorld *world, MoteNotice *notice) {
    MoteSeat *seat = first_noticed(world);
    if (!seat) {
        return false;
    }
    const MoteLane *lane = &seat->group->lanes[seat->lane];
    *notice = (MoteNotice){.instance = {lane->index, seat->generation}, .table = MOTE_NONE};
    if (seat->batches.count > 0) {
        Batch batch;
        memcpy(&batch, mote_queue_next(&world->batches, &seat->batches), sizeof batch);
        notice->kind = MOTE_NOTICE_RECORDS;
        notice->step = batch.step;
        notice->table = batch.table;
        notice->record_count = batch.count;
        notice->records = world->records + batch.first_word;
    } else {
        uint64_t *step = seat->finished_step > 0 ? &seat->finished_step : &seat->faulted_step;
        notice->kind = seat->finished_step > 0 ? MOTE_NOTICE_FINISHED : MOTE_NOTICE_FAULTED;
        notice->step = *step;
        *step = 0;
    }
    return true;
}

bool mote_instance_send(MoteWorld *world, MoteInstance instance, uint32_t table, const void *records, size_t count,
                        MoteError *error) {
    MoteSeat *seat = mote_world_need_seat(world, instance, error);
    MoteStore *store = seat ? mote_seat_need_store(seat, table, 1U << MOTE_TABLE_EVENT, "an event", error) : NULL;
    if (!store) {
        return false;
    }
    const MoteLayout *layout = &store->table->layout;
    MotePart *part = &store->parts[seat->lane];
    MoteLane *lane = &seat->group->lanes[seat->lane];
    if (!records && count > 0 && layout->slot_count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the records for '%s' are NULL", store->table->name);
    }
    size_t kept = lane->faulted ? 0 : (size_t)mote_min64(count, store->table->capacity - part->waiting.count);
    if (!mote_queue_reserve(&store->queue, &world->heap, kept, error)) {
        return false;
    }
    for (size_t i = 0; i < kept; i++) {
        uint32_t *record = mote_queue_push(&store->queue, &part->waiting);
        for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
            record[slot] = mote_word_from_host(records, i * layout->slot_count + slot, layout->scalars[slot]);
        }
    }
    part->dropped += count - kept;
    if (kept > 0 && store->is_heard && !mote_words(seat->group, MOTE_ENGINE_STOPPED)[seat->lane]) {
        lane->finished_step = seat->finished_step = 0;
    }
    return true;
}
