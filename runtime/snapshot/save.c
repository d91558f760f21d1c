// Walks the state of instances: to measure it, to hash it, or to save it.
#include "runtime/snapshot/loops.h"
#include "runtime/snapshot/format.h"

// Bytes are hashed in pieces of about this size, while they are still in the nearest cache.
enum { PIECE = 8192 };

typedef enum Purpose { HASH, SAVE } Purpose;

typedef struct Writer {
    XXH3_state_t hash;
    const MoteBulk *bulk;
    Purpose purpose;
    char *unhashed;        // The bytes from here
    char *next;            // to here.
    char piece[2 * PIECE]; // Where bytes pass that are only hashed.
} Writer;

static void start(Writer *writer, Purpose purpose, char *bytes) {
    XXH3_64bits_reset(&writer->hash);
    writer->bulk = mote_bulk();
    writer->purpose = purpose;
    writer->unhashed = writer->next = bytes ? bytes : writer->piece;
}

static void flush(Writer *writer) {
    writer->bulk->hash(&writer->hash, writer->unhashed, (size_t)(writer->next - writer->unhashed));
    writer->unhashed = writer->next = writer->purpose == SAVE ? writer->next : writer->piece;
}

static uint64_t digest(Writer *writer) {
    flush(writer);
    return XXH3_64bits_digest(&writer->hash);
}

// Room for at most a PIECE.
static char *take(Writer *writer, size_t size) {
    if (writer->next - writer->unhashed >= PIECE) {
        flush(writer);
    }
    writer->next += size;
    return writer->next - size;
}

static void put(Writer *writer, const void *bytes, size_t size) { memcpy(take(writer, size), bytes, size); }

static void put_word(Writer *writer, uint32_t word, MoteScalar scalar) {
    word = scalar == MOTE_FLOAT ? mote_canonical_float(word) : word;
    put(writer, &word, sizeof word);
}

static void put_state_slots(Writer *writer, const MoteGroup *group, uint32_t lane) {
    const MoteStateLayout state = *group->state;
    const uint32_t *words = group->words + lane;
    size_t stride = group->lane_capacity;
    for (uint32_t i = 0; i < state.slot_count;) {
        uint32_t end = mote_min(state.slot_count, i + PIECE / sizeof *words);
        for (char *next = take(writer, (end - i) * sizeof *words); i < end; i++, next += sizeof *words) {
            uint32_t word = words[state.slots[i] * stride];
            mote_prefetch(&words[state.slots[i] * stride], MOTE_ALIGNMENT);
            word = state.scalars[i] == MOTE_FLOAT ? mote_canonical_float(word) : word;
            memcpy(next, &word, sizeof word);
        }
    }
}

static void put_block(Writer *writer, MoteBlock block) {
    size_t size = (size_t)block.row_count * block.column_count * sizeof(uint32_t);
    if (size <= PIECE) {
        writer->bulk->to_bytes(take(writer, size), &block);
        return;
    }
    for (uint32_t c = 0; c < block.column_count; c++) {
        for (uint32_t row = 0; row < block.row_count; row += PIECE / sizeof(uint32_t)) {
            uint32_t rows = mote_min(block.row_count - row, PIECE / sizeof(uint32_t));
            put_block(writer, (MoteBlock){block.words + c * block.stride + row, 0, rows, 1, block.scalars + c});
        }
    }
}

// One instance

static uint32_t saved_rows(const MoteStore *store, uint32_t lane) {
    bool is_shared = mote_table_is_asset(store->table) && !mote_asset_is_replaced(store, lane);
    return is_shared || !mote_store_has_pool(store) ? 0 : store->pool.rows[lane];
}

static size_t measure_lane(const MoteGroup *group, uint32_t lane) {
    size_t size =
        sizeof(MoteSavedLane) + group->state->slot_count * sizeof(uint32_t) + group->rate_count * sizeof(double);
    for (const MoteStore *store = group->stores; store < group->stores + group->effect->table_count; store++) {
        size_t words = (size_t)saved_rows(store, lane) * store->table->layout.slot_count +
                       (size_t)store->parts[lane].waiting.count * store->queue.width;
        size += !mote_table_is(store->table, MOTE_TRAIT_SAVED) ? 0 : sizeof(MoteSavedPart) + words * sizeof(uint32_t);
    }
    return size;
}

static void put_part(Writer *writer, const MoteGroup *group, uint32_t table, uint32_t lane) {
    const MoteStore *store = &group->stores[table];
    const MotePart *part = &store->parts[lane];
    uint32_t rows = saved_rows(store, lane);
    MoteSavedPart saved = {.flags = (part->finished ? MOTE_SAVED_FINISHED : 0U) | (part->fresh ? MOTE_SAVED_FRESH : 0U),
                           .size = {rows, 1, 1},
                           .waiting = part->waiting.count,
                           .waiting_births = part->waiting_births,
                           .born = part->born,
                           .dropped = part->dropped};
    if (mote_table_is_asset(store->table) && mote_asset_is_replaced(store, lane)) {
        saved.flags |= MOTE_SAVED_REPLACED;
        for (uint32_t axis = 0; axis < 3; axis++) {
            saved.size[axis] = mote_words(group, mote_info_slot(group->effect, table, MOTE_INFO_SIZE_X) + axis)[lane];
        }
    }
    put(writer, &saved, sizeof saved);

    const MoteLayout *layout = &store->table->layout;
    if (rows > 0 && layout->slot_count > 0) {
        const MoteWindow *window = &group->windows[table];
        put_block(writer, (MoteBlock){mote_window_at(window, 0, store->pool.starts[lane]), window->stride, rows,
                                      layout->slot_count, layout->scalars});
    }
    for (MoteChain rest = part->waiting; rest.count > 0;) {
        const MoteLayout *fields = mote_item_layout(group->effect, store->table);
        const uint32_t *item = mote_queue_next(&store->queue, &rest);
        uint32_t lead = store->queue.width - fields->slot_count;
        put(writer, item, lead * sizeof *item);
        for (uint32_t slot = 0; slot < fields->slot_count; slot++) {
            put_word(writer, item[lead + slot], fields->scalars[slot]);
        }
    }
}

static void put_lane(Writer *writer, const MoteGroup *group, uint32_t index) {
    const MoteLane *lane = &group->lanes[index];
    const MoteLaneExtra *extra = &group->extras[index];
    MoteSavedLane saved = {.step = lane->step,
                           .finished_step = lane->finished_step,
                           .time = lane->time,
                           .owed = lane->owed,
                           .time_scale = lane->time_scale,
                           .fixed_step = lane->fixed_step,
                           .warm_up_step = extra->warm_up_step,
                           .warm_up_steps = extra->warm_up_steps,
                           .max_fixed_steps = extra->max_fixed_steps,
                           .paused = lane->paused,
                           .cause = extra->cause,
                           .fault_stage = extra->fault_stage};
    put(writer, &saved, sizeof saved);
    put_state_slots(writer, group, index);
    for (uint32_t i = 0; i < group->rate_count; i++) {
        put(writer, &group->remainders[(size_t)index * group->rate_count + i], sizeof(double));
    }
    for (uint32_t table = 0; table < group->effect->table_count; table++) {
        if (mote_table_is(&group->effect->tables[table], MOTE_TRAIT_SAVED)) {
            put_part(writer, group, table, index);
        }
    }
}

// Instances and worlds. Without a `seat` these work on the whole world.

static size_t measure(const MoteWorld *world, const MoteSeat *seat) {
    if (seat) {
        return sizeof(MoteSnapshotHeader) + measure_lane(seat->group, seat->lane);
    }
    size_t size = sizeof(MoteSnapshotHeader) + world->seat_count * sizeof(MoteSavedSeat);
    for (const MoteGroup *group = world->groups; group; group = group->next) {
        for (uint32_t lane = 0; lane < group->lane_count; lane++) {
            size += sizeof(MoteSavedEffect) + measure_lane(group, lane);
        }
    }
    return size;
}

static void put_seats(Writer *writer, const MoteWorld *world) {
    for (const MoteSeat *seat = world->seats; seat < world->seats + world->seat_count; seat++) {
        put(writer, &(MoteSavedSeat){seat->generation, seat->group != NULL}, sizeof(MoteSavedSeat));
        if (seat->group && writer->purpose == SAVE) {
            put(writer, &seat->group->state->name, sizeof(MoteSavedEffect));
        }
        if (seat->group) {
            put_lane(writer, seat->group, seat->lane);
        }
    }
}

static bool put_state(Writer *writer, MoteWorld *world, const MoteSeat *seat, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool opened = true;
    if (seat) {
        opened = mote_group_open_windows(seat->group, seat->lane, error);
        if (opened) {
            put_lane(writer, seat->group, seat->lane);
        }
        mote_group_close_windows(seat->group);
    } else {
        for (MoteGroup *group = world->groups; opened && group; group = group->next) {
            opened = group->lane_count == 0 || mote_group_open_windows(group, MOTE_NONE, error);
        }
        if (opened) {
            put_seats(writer, world);
        }
        for (MoteGroup *group = world->groups; group; group = group->next) {
            mote_group_close_windows(group);
        }
    }
    mote_float_mode_leave(mode);
    return opened;
}

static bool hash_state(MoteWorld *world, const MoteSeat *seat, uint64_t *hash, MoteError *error) {
    Writer writer;
    start(&writer, HASH, NULL);
    if (!put_state(&writer, world, seat, error)) {
        return false;
    }
    *hash = digest(&writer);
    return true;
}

static size_t save(MoteWorld *world, const MoteSeat *seat, char *bytes, size_t capacity, MoteError *error) {
    MoteSnapshotHeader header = {.version = MOTE_SNAPSHOT_VERSION,
                                 .size = measure(world, seat),
                                 .subject = seat ? seat->group->effect->code_hash : world->seat_count};
    if (!bytes || capacity < header.size) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the snapshot takes %zu bytes, and there is room for %zu",
                         (size_t)header.size, bytes ? capacity : 0);
    }
    if (!seat) {
        mote_name_effects(world);
    }
    Writer writer;
    start(&writer, SAVE, bytes + offsetof(MoteSnapshotHeader, subject));
    put(&writer, &header.subject, sizeof header.subject);
    if (!put_state(&writer, world, seat, error)) {
        return 0;
    }
    memcpy(header.magic, seat ? MOTE_INSTANCE_MAGIC : MOTE_WORLD_MAGIC, sizeof header.magic);
    header.checksum = digest(&writer);
    memcpy(bytes, &header, sizeof header);
    return (size_t)header.size;
}

bool mote_instance_hash(MoteWorld *world, MoteInstance instance, uint64_t *hash, MoteError *error) {
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    *hash = 0;
    return seat && hash_state(world, seat, hash, error);
}

bool mote_world_hash(MoteWorld *world, uint64_t *hash, MoteError *error) {
    *hash = 0;
    return hash_state(world, NULL, hash, error);
}

size_t mote_instance_snapshot_size(const MoteWorld *world, MoteInstance instance) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    return seat ? measure(world, seat) : 0;
}

size_t mote_world_snapshot_size(const MoteWorld *world) { return measure(world, NULL); }

size_t mote_instance_save(MoteWorld *world, MoteInstance instance, void *bytes, size_t capacity, MoteError *error) {
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    return seat ? save(world, seat, bytes, capacity, error) : 0;
}

size_t mote_world_save(MoteWorld *world, void *bytes, size_t capacity, MoteError *error) {
    return save(world, NULL, bytes, capacity, error);
}
