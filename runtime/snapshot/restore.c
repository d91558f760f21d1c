// Restores snapshots, which may come from anywhere. It reads one twice: first to check it and learn what it needs, and
// once there is room for that, to load it. So a restore that fails has changed nothing.
#include "runtime/snapshot/loops.h"
#include "runtime/world/notices.h"
#include "runtime/snapshot/format.h"

typedef struct Reader {
    const char *next;
    size_t left;
    MoteError *error;
    const MoteBulk *bulk;
} Reader;

static bool fail_damaged(const Reader *reader, const char *what) {
    return mote_fail(reader->error, MOTE_ERROR_FORMAT, "the snapshot is damaged: %s", what);
}

// Steps over bytes that are known to be there.
static const char *pass(Reader *reader, size_t size) {
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

static bool has(const Reader *reader, uint64_t size) {
    return size <= reader->left || fail_damaged(reader, "it holds less than its counts say");
}

static bool get(Reader *reader, void *to, size_t size) {
    if (!has(reader, size)) {
        return false;
    }
    memcpy(to, pass(reader, size), size);
    return true;
}

// It is summed a little ahead of the checks, which then find their bytes in the cache.
typedef struct Checksum {
    XXH3_state_t state;
    const char *next;
    uint64_t expected;
} Checksum;

static void sum_ahead(const Reader *reader, Checksum *checksum, size_t ahead) {
    const char *end = reader->next + mote_min64(reader->left, ahead);
    reader->bulk->hash(&checksum->state, checksum->next, (size_t)(end - checksum->next));
    checksum->next = end;
}

// A wrong checksum explains whatever else was found, so its message replaces any other.
static bool check_sum(const Reader *reader, Checksum *checksum) {
    sum_ahead(reader, checksum, SIZE_MAX);
    return XXH3_64bits_digest(&checksum->state) == checksum->expected || fail_damaged(reader, "its checksum is wrong");
}

static bool open_snapshot(Reader *reader, const char *magic, uint64_t *subject, Checksum *checksum) {
    MoteSnapshotHeader header;
    if (!reader->next || reader->left < sizeof header) {
        return mote_fail(reader->error, MOTE_ERROR_FORMAT, "the snapshot is cut short: it has no whole header");
    }
    memcpy(&header, reader->next, sizeof header);
    bool of_world = memcmp(header.magic, MOTE_WORLD_MAGIC, sizeof header.magic) == 0;
    if (!of_world && memcmp(header.magic, MOTE_INSTANCE_MAGIC, sizeof header.magic) != 0) {
        return mote_fail(reader->error, MOTE_ERROR_FORMAT, "this is no Mote snapshot");
    }
    if (memcmp(header.magic, magic, sizeof header.magic) != 0) {
        return mote_fail(reader->error, MOTE_ERROR_FORMAT, "this is a snapshot of %s",
                         of_world ? "a world, not of one instance" : "one instance, not of a world");
    }
    if (header.version != MOTE_SNAPSHOT_VERSION) {
        return mote_fail(reader->error, header.version > 0 ? MOTE_ERROR_VERSION : MOTE_ERROR_FORMAT,
                         "the snapshot has format version %u, and Mote " MOTE_VERSION " reads version %d",
                         header.version, MOTE_SNAPSHOT_VERSION);
    }
    if (header.size != reader->left) {
        return mote_fail(reader->error, MOTE_ERROR_FORMAT, "the snapshot is %s: it has %zu bytes, and should have %llu",
                         header.size > reader->left ? "cut short" : "too long", reader->left,
                         (unsigned long long)header.size);
    }
    pass(reader, offsetof(MoteSnapshotHeader, subject));
    XXH3_64bits_reset(&checksum->state);
    checksum->next = reader->next;
    checksum->expected = header.checksum;
    return get(reader, subject, sizeof *subject);
}

// Checking

static bool clock_is_valid(const MoteSavedLane *lane) {
    bool owes_less_than_a_step = lane->fixed_step > 0 ? lane->owed >= 0 && lane->owed < lane->fixed_step
                                                      : lane->owed == 0 && bits_of(lane->fixed_step) == 0;
    return lane->step <= INT64_MAX && lane->finished_step <= lane->step && lane->time >= 0 && lane->time <= DBL_MAX &&
           mote_is_amount(lane->time_scale) && mote_is_amount(lane->fixed_step) && owes_less_than_a_step &&
           mote_is_amount(lane->warm_up_step) && (lane->warm_up_step > 0) == (lane->warm_up_steps > 0) &&
           lane->warm_up_steps <= MOTE_MAX_STEPS_AT_ONCE && lane->max_fixed_steps - 1 < MOTE_MAX_STEPS_AT_ONCE;
}

static bool size_is_valid(const MoteTable *table, const MoteSavedPart *part, bool faulted) {
    if (part->flags & MOTE_SAVED_REPLACED) {
        return mote_table_is_asset(table) && mote_asset_check_size(table, part->size, NULL);
    }
    uint32_t most = faulted || !mote_table_is(table, MOTE_TRAIT_SIMULATED) ? 0 : table->capacity;
    return part->size[1] == 1 && part->size[2] == 1 &&
           (mote_table_is_grid(table) ? part->size[0] == most : part->size[0] <= most);
}

// An emitter keeps events until they ask for its capacity, and they are all for the start of the next step.
static bool events_are_valid(const char *items, const MoteStore *store, const MoteSavedPart *part) {
    uint64_t births = 0;
    for (size_t i = 0; store->table->kind == MOTE_TABLE_EMITTER && i < part->waiting; i++) {
        uint32_t lead[MOTE_EVENT_SOURCE];
        memcpy(lead, items + i * store->queue.width * sizeof *lead, sizeof lead);
        if (lead[MOTE_EVENT_BIRTHS] - 1 >= INT32_MAX || lead[MOTE_EVENT_FRACTION] != 0) {
            return false;
        }
        births += lead[MOTE_EVENT_BIRTHS];
    }
    return births <= part->waiting_births && part->waiting_births <= INT64_MAX;
}

static bool check_part(Reader *reader, const MoteStore *store, bool faulted, MoteDemand *demand) {
    const MoteTable *table = store->table;
    MoteSavedPart part;
    if (!get(reader, &part, sizeof part)) {
        return false;
    }
    bool has_queue = mote_table_is(table, MOTE_TRAIT_QUEUED);
    if (part.flags >= 2 * MOTE_SAVED_REPLACED || !size_is_valid(table, &part, faulted) ||
        part.waiting > (has_queue ? table->capacity : 0)) {
        return fail_damaged(reader, "a table has more or fewer rows than it can");
    }
    uint32_t rows = part.size[0] * part.size[1] * part.size[2];
    uint64_t row_bytes = (uint64_t)rows * table->layout.slot_count * sizeof(uint32_t);
    uint64_t item_bytes = part.waiting * store->queue.width * sizeof(uint32_t);
    if (!has(reader, row_bytes + item_bytes)) {
        return false;
    }
    demand->rows = rows;
    demand->rooms += rows > 0 ? mote_pool_room_for(&store->pool, rows) : 0;
    demand->spans += rows > 0;
    demand->items += part.waiting;
    return events_are_valid(pass(reader, (size_t)(row_bytes + item_bytes)) + row_bytes, store, &part) ||
           fail_damaged(reader, "the events on their way do not add up");
}

static bool check_lane(Reader *reader, const MoteGroup *group) {
    const MoteEffect *effect = group->effect;
    MoteSavedLane lane;
    size_t word_bytes = group->state->slot_count * sizeof(uint32_t);
    if (!get(reader, &lane, sizeof lane) || !has(reader, word_bytes + group->rate_count * sizeof(double))) {
        return false;
    }
    if (!clock_is_valid(&lane) || lane.paused > 1 || lane.cause >= MOTE_CAUSE_COUNT ||
        lane.fault_stage >= effect->stage_count) {
        return fail_damaged(reader, "an instance has a clock or a status that none can have");
    }
    pass(reader, word_bytes);
    for (uint32_t i = 0; i < group->rate_count; i++) {
        double remainder = 0;
        memcpy(&remainder, pass(reader, sizeof remainder), sizeof remainder);
        if (!(remainder >= 0 && remainder < 1)) {
            return fail_damaged(reader, "the remainder of a spawn_rate is not a fraction");
        }
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        if (mote_table_is(&effect->tables[i], MOTE_TRAIT_SAVED) &&
            !check_part(reader, &group->stores[i], lane.cause != MOTE_CAUSE_NONE, &group->state->demands[i])) {
            return false;
        }
    }
    group->state->lane_demand++;
    return true;
}

static bool check_end(const Reader *reader) {
    return reader->left == 0 || fail_damaged(reader, "it holds more than its counts say");
}

static void clear_demands(const MoteGroup *group) {
    group->state->lane_demand = 0;
    memset(group->state->demands, 0, group->effect->table_count * sizeof(MoteDemand));
}

// Loading

static uint32_t load_word(Reader *reader, MoteScalar scalar) {
    return mote_word_from_host(pass(reader, sizeof(uint32_t)), 0, scalar);
}

static void load_state_slots(Reader *reader, const MoteGroup *group, uint32_t lane) {
    const MoteStateLayout state = *group->state;
    const char *saved = pass(reader, state.slot_count * sizeof(uint32_t));
    uint32_t *words = group->words + lane;
    size_t stride = group->lane_capacity;
    for (uint32_t i = 0; i < state.slot_count; i++) {
        mote_prefetch(&words[state.slots[i] * stride], MOTE_ALIGNMENT);
        words[state.slots[i] * stride] = mote_word_from_host(saved, i, state.scalars[i]);
    }
}

static void load_rows(Reader *reader, MoteStore *store, MoteWindow *window, uint32_t lane, uint32_t rows) {
    const MoteLayout *layout = &store->table->layout;
    mote_pool_place(&store->pool, lane, rows);
    if (rows == 0) {
        return;
    }
    store->pool.rows[lane] = rows;
    uint32_t start = store->pool.starts[lane];
    if (window->area.row_count == rows) { // It was opened for this lane alone, before its place was known.
        mote_window_move(window, start);
    }
    if (layout->slot_count > 0) {
        MoteBlock block = {mote_window_at(window, 0, start), window->stride, rows, layout->slot_count, layout->scalars};
        reader->bulk->from_bytes(&block, pass(reader, (size_t)rows * layout->slot_count * sizeof(uint32_t)));
    }
    for (uint32_t sums = layout->slot_count; sums < store->pool.kept_columns; sums++) {
        memset(mote_window_at(window, sums, start), 0, rows * sizeof(uint32_t));
    }
}

static void load_part(Reader *reader, MoteGroup *group, uint32_t table, uint32_t lane) {
    MoteStore *store = &group->stores[table];
    MotePart *part = &store->parts[lane];
    MoteSavedPart saved;
    memcpy(&saved, pass(reader, sizeof saved), sizeof saved);
    mote_queue_drop(&store->queue, &part->waiting);
    *part = (MotePart){.finished = saved.flags & MOTE_SAVED_FINISHED,
                       .fresh = saved.flags & MOTE_SAVED_FRESH,
                       .waiting_births = saved.waiting_births,
                       .born = saved.born,
                       .dropped = saved.dropped};
    group->lanes[lane].has_fresh |= part->fresh;
    store->is_fed |= part->waiting_births > 0; // As after a reload that took the `emit` away.
    store->pool.rows[lane] = 0;
    if (mote_table_is_asset(store->table)) {
        mote_lane_set_asset_size(group, lane, table,
                                 saved.flags & MOTE_SAVED_REPLACED ? saved.size : store->table->size);
    }
    load_rows(reader, store, &group->windows[table], lane, saved.size[0] * saved.size[1] * saved.size[2]);
    for (uint64_t i = 0; i < saved.waiting; i++) {
        const MoteLayout *fields = mote_item_layout(group->effect, store->table);
        uint32_t *item = mote_queue_push(&store->queue, &part->waiting);
        uint32_t lead = store->queue.width - fields->slot_count;
        for (uint32_t word = 0; word < store->queue.width; word++) {
            item[word] = load_word(reader, word < lead ? MOTE_INT : fields->scalars[word - lead]);
        }
    }
}

static void load_lane(Reader *reader, MoteGroup *group, uint32_t lane) {
    MoteSavedLane saved;
    memcpy(&saved, pass(reader, sizeof saved), sizeof saved);
    group->lanes[lane] = (MoteLane){.step = saved.step,
                                    .finished_step = saved.finished_step,
                                    .time = saved.time,
                                    .owed = saved.owed,
                                    .time_scale = saved.time_scale,
                                    .fixed_step = saved.fixed_step,
                                    .index = group->lanes[lane].index,
                                    .paused = saved.paused,
                                    .faulted = saved.cause != MOTE_CAUSE_NONE,
                                    .moving = true};
    group->extras[lane] = (MoteLaneExtra){.warm_up_steps = saved.warm_up_steps,
                                          .warm_up_step = saved.warm_up_step,
                                          .max_fixed_steps = saved.max_fixed_steps,
                                          .cause = (MoteCause)saved.cause,
                                          .fault_stage = saved.fault_stage};
    load_state_slots(reader, group, lane);
    mote_lane_show_clock(group, lane);
    size_t remainder_bytes = group->rate_count * sizeof(double);
    memcpy(group->remainders + (size_t)lane * group->rate_count, pass(reader, remainder_bytes), remainder_bytes);
    for (uint32_t table = 0; table < group->effect->table_count; table++) {
        if (!mote_table_is(&group->effect->tables[table], MOTE_TRAIT_SAVED)) {
            group->stores[table].parts[lane].indexed = 0;
        } else {
            load_part(reader, group, table, lane);
        }
    }
}

static bool store_windows(const MoteGroup *group, MoteError *error) {
    for (uint32_t i = 0; i < group->effect->table_count; i++) {
        if (!mote_window_store(&group->windows[i], error)) {
            return false;
        }
    }
    return true;
}

// One instance

static bool make_room_for_lane(MoteGroup *group, uint32_t lane, MoteError *error) {
    for (uint32_t i = 0; i < group->effect->table_count; i++) {
        MoteStore *store = &group->stores[i];
        MoteDemand demand = group->state->demands[i];
        MoteArea area = {0, store->pool.kept_columns, 0, demand.rows};
        if (!mote_pool_reserve(&store->pool, lane, demand.rows, error) ||
            !mote_queue_reserve(&store->queue, &group->world->heap, demand.items, error) ||
            !mote_window_open_blank(&group->windows[i], &store->pool, area, error)) {
            return false;
        }
    }
    return true;
}

static bool restore_instance(MoteSeat *seat, Reader reader) {
    MoteGroup *group = seat->group;
    uint64_t code_hash = 0;
    Checksum checksum = {.next = NULL};
    if (!open_snapshot(&reader, MOTE_INSTANCE_MAGIC, &code_hash, &checksum) || !check_sum(&reader, &checksum)) {
        return false;
    }
    if (code_hash != group->effect->code_hash) {
        return mote_fail(reader.error, MOTE_ERROR_FORMAT,
                         "the snapshot belongs to another effect, or to another version of this one");
    }
    Reader checker = reader;
    clear_demands(group);
    bool restored =
        check_lane(&checker, group) && check_end(&checker) && make_room_for_lane(group, seat->lane, reader.error);
    if (restored) {
        mote_seat_forget_notices(seat);
        load_lane(&reader, group, seat->lane);
        restored = store_windows(group, reader.error);
    }
    mote_group_close_windows(group);
    return restored;
}

bool mote_instance_restore(MoteWorld *world, MoteInstance instance, const void *bytes, size_t size, MoteError *error) {
    MoteSeat *seat = mote_world_need_seat(world, instance, error);
    MoteFloatMode mode = mote_float_mode_enter();
    bool restored = seat && restore_instance(seat, (Reader){bytes, size, error, mote_bulk()});
    mote_float_mode_leave(mode);
    return restored;
}

// A world

// Of effects with the same code it is the one that came in the same place, or else the last.
static MoteGroup *find_effect(const MoteWorld *world, MoteSavedEffect name) {
    MoteGroup *found = NULL;
    for (MoteGroup *group = world->groups; group; group = group->next) {
        if (group->state->name.code_hash == name.code_hash) {
            found = group;
            if (group->state->name.twin == name.twin) {
                break;
            }
        }
    }
    return found;
}

static bool check_seat(Reader *reader, const MoteWorld *world) {
    MoteSavedSeat seat;
    MoteSavedEffect name;
    if (!get(reader, &seat, sizeof seat)) {
        return false;
    }
    if (seat.taken > 1 || seat.generation == 0) {
        return fail_damaged(reader, "it has a handle that none can have");
    }
    if (!seat.taken || !get(reader, &name, sizeof name)) {
        return !seat.taken;
    }
    const MoteGroup *group = find_effect(world, name);
    return group ? check_lane(reader, group)
                 : mote_fail(reader->error, MOTE_ERROR_FORMAT,
                             "the snapshot has an instance of another effect, which is not in this world");
}

static bool make_room_in_group(MoteGroup *group, MoteError *error) {
    if (!mote_group_reserve_lanes(group, group->state->lane_demand, error)) {
        return false;
    }
    for (uint32_t i = 0; i < group->effect->table_count; i++) {
        MoteStore *store = &group->stores[i];
        MoteDemand demand = group->state->demands[i];
        if (!mote_pool_reserve_all(&store->pool, demand.spans, demand.rooms, error) ||
            (demand.items > store->queue.capacity &&
             !mote_queue_grow(&store->queue, &group->world->heap, demand.items, error))) {
            return false;
        }
        uint32_t first_row = (uint32_t)mote_align_rows(store->pool.shared_rows);
        MoteArea area = {0, store->pool.kept_columns, first_row, (uint32_t)demand.rooms};
        if (!mote_window_open_blank(&group->windows[i], &store->pool, area, error)) {
            return false;
        }
    }
    return true;
}

// Where an instance begins depends on the one before, so the processor cannot guess it.
static void read_ahead(const Reader *reader, const char **fetched) {
    enum { LINE = 64, AHEAD = 4096 };
    const char *end = reader->next + mote_min64(reader->left, AHEAD);
    for (*fetched = *fetched > reader->next ? *fetched : reader->next; end - *fetched >= LINE; *fetched += LINE) {
        mote_prefetch(*fetched, 0);
    }
}

static void load_world(Reader *reader, MoteWorld *world, uint32_t seat_count) {
    mote_world_forget_notices(world);
    for (MoteGroup *group = world->groups; group; group = group->next) {
        mote_group_reset(group, group->state->lane_demand);
        group->state->lanes_loaded = 0;
    }
    for (uint32_t first = 0; first < world->seat_count; first += 64) {
        world->taken[first / 64] = 0;
    }
    world->seat_count = seat_count;
    world->first_free = 0;
    const char *fetched = reader->next;
    for (uint32_t index = 0; index < seat_count; index++) {
        MoteSavedSeat seat;
        read_ahead(reader, &fetched);
        memcpy(&seat, pass(reader, sizeof seat), sizeof seat);
        world->seats[index] = (MoteSeat){.generation = seat.generation};
        if (seat.taken) {
            MoteSavedEffect name;
            memcpy(&name, pass(reader, sizeof name), sizeof name);
            MoteGroup *group = find_effect(world, name);
            uint32_t lane = group->state->lanes_loaded++;
            mote_world_take_seat(world, index, group, lane);
            load_lane(reader, group, lane);
        }
    }
}

static bool check_world(Reader reader, MoteWorld *world, uint64_t seat_count, Checksum *checksum) {
    enum { PIECE = 1 << 15 };
    mote_name_effects(world);
    for (const MoteGroup *group = world->groups; group; group = group->next) {
        clear_demands(group);
    }
    bool valid = true;
    for (uint64_t i = 0; valid && i < seat_count; i++) {
        if (reader.next >= checksum->next) {
            sum_ahead(&reader, checksum, PIECE);
        }
        valid = check_seat(&reader, world);
    }
    return check_sum(&reader, checksum) && valid && check_end(&reader);
}

static bool restore_world(MoteWorld *world, Reader reader) {
    uint64_t seat_count = 0;
    Checksum checksum = {.next = NULL};
    bool restored = open_snapshot(&reader, MOTE_WORLD_MAGIC, &seat_count, &checksum) &&
                    check_world(reader, world, seat_count, &checksum) &&
                    mote_world_reserve_seats(world, (uint32_t)mote_min64(seat_count, UINT32_MAX), reader.error);
    for (MoteGroup *group = world->groups; restored && group; group = group->next) {
        restored = make_room_in_group(group, reader.error);
    }
    if (restored) {
        load_world(&reader, world, (uint32_t)seat_count);
    }
    for (MoteGroup *group = world->groups; group; group = group->next) {
        restored = restored && store_windows(group, reader.error);
        mote_group_close_windows(group);
    }
    return restored;
}

bool mote_world_restore(MoteWorld *world, const void *bytes, size_t size, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool restored = restore_world(world, (Reader){bytes, size, error, mote_bulk()});
    mote_float_mode_leave(mode);
    return restored;
}
