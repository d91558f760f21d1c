// Verifies a snapshot without changing any instance. It trusts nothing in the bytes, because a correct checksum can be
// forged.
#include "runtime/snapshot/check.h"

#include "runtime/snapshot/assets.h"
#include "runtime/snapshot/moving_rows.h"
#include "runtime/storage/bindings.h"
#include "runtime/storage/private_copy.h"
#include "runtime/world/budgeting.h"

// The checksum runs a little ahead of the checks, which then find their bytes in the cache.
typedef struct Checksum {
    XXH3_state_t state;
    const char *next;
    uint64_t expected;
} Checksum;

static void hash_ahead(const MoteSnapshotReader *reader, Checksum *checksum, size_t ahead) {
    const char *end = reader->next + mote_min64(reader->left, ahead);
    reader->loops->hash(&checksum->state, checksum->next, (size_t)(end - checksum->next));
    checksum->next = end;
}

// A wrong checksum explains any other damage, so its message replaces an earlier one.
static bool check_checksum(const MoteSnapshotReader *reader, Checksum *checksum) {
    hash_ahead(reader, checksum, SIZE_MAX);
    return XXH3_64bits_digest(&checksum->state) == checksum->expected ||
           mote_snapshot_fail_damaged(reader, "its checksum is wrong");
}

static bool check_header(MoteSnapshotReader *reader, const char *magic, uint64_t *subject, Checksum *checksum) {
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
    if (header.version < MOTE_FIRST_SNAPSHOT_VERSION || header.version > MOTE_LATEST_SNAPSHOT_VERSION) {
        return mote_fail(reader->error, header.version > 0 ? MOTE_ERROR_VERSION : MOTE_ERROR_FORMAT,
                         "the snapshot has format version %u, and Mote " MOTE_VERSION " reads up to version %d",
                         header.version, MOTE_LATEST_SNAPSHOT_VERSION);
    }
    if (header.size != reader->left) {
        return mote_fail(reader->error, MOTE_ERROR_FORMAT, "the snapshot is %s: it has %zu bytes, and should have %llu",
                         header.size > reader->left ? "cut short" : "too long", reader->left,
                         (unsigned long long)header.size);
    }
    mote_snapshot_skip(reader, offsetof(MoteSnapshotHeader, subject));
    XXH3_64bits_reset(&checksum->state);
    checksum->next = reader->next;
    checksum->expected = header.checksum;
    return mote_snapshot_read(reader, subject, sizeof *subject);
}

// Checking

static bool clock_is_valid(MoteInstanceClock clock) {
    bool accumulator_is_valid = clock.fixed_step > 0 ? clock.accumulator >= 0 && clock.accumulator < clock.fixed_step
                                                     : clock.accumulator == 0 && bits_of(clock.fixed_step) == 0;
    return clock.step <= INT64_MAX && clock.finished_step <= clock.step && clock.time >= 0 && clock.time <= DBL_MAX &&
           mote_is_finite_nonnegative(clock.time_scale) && mote_is_finite_nonnegative(clock.fixed_step) &&
           accumulator_is_valid;
}

static bool settings_are_valid(MoteStepSettings saved) {
    return mote_is_finite_nonnegative(saved.warm_up_step) && (saved.warm_up_step > 0) == (saved.warm_up_steps > 0) &&
           saved.warm_up_steps <= MOTE_MAX_STEPS_AT_ONCE && saved.max_fixed_steps - 1 < MOTE_MAX_STEPS_AT_ONCE;
}

static bool flags_are_valid(const MoteSavedInstance *saved, const MoteBatch *batch) {
    uint32_t possible = MOTE_SAVED_PAUSED | (batch->reads_jumps ? MOTE_SAVED_JUMPS : 0U) |
                        (saved->clock.fixed_step > 0 ? MOTE_SAVED_TIMED_POSES : 0U) |
                        (batch->reads_frame ? MOTE_SAVED_WAIT : 0U);
    return (saved->flags & ~possible) == 0;
}

static bool table_flags_are_valid(const MoteStore *store, uint32_t flags) {
    bool is_bound = flags & MOTE_SAVED_BOUND && mote_store_is_imported(store);
    uint32_t possible = is_bound ? MOTE_SAVED_BOUND | MOTE_SAVED_FOLLOWS : MOTE_SAVED_REPLACED;
    return (flags & ~(possible | MOTE_SAVED_FINISHED | MOTE_SAVED_NEW)) == 0;
}

static bool size_is_valid(const MoteTable *table, const MoteSavedTable *saved, bool faulted) {
    if (saved->flags & MOTE_SAVED_REPLACED) {
        return mote_table_is_asset(table) && mote_asset_check_size(table, saved->size, NULL);
    }
    uint32_t max_rows = faulted || !mote_table_is(table, MOTE_TRAIT_SIMULATED) ? 0 : table->capacity;
    return saved->size[1] == 1 && saved->size[2] == 1 &&
           (mote_table_is_grid(table) ? saved->size[0] == max_rows : saved->size[0] <= max_rows);
}

// Between steps, each of an emitter's events asks for at least one birth, at the start of the next step.
static bool events_are_valid(const char *items, const MoteStore *store, const MoteSavedTable *saved) {
    uint64_t births = 0;
    for (size_t i = 0; mote_store_is_emitter(store) && i < saved->pending; i++) {
        uint32_t header[MOTE_EVENT_SOURCE];
        memcpy(header, items + i * store->fifos.width * sizeof *header, sizeof header);
        if (header[MOTE_EVENT_BIRTHS] - 1 >= INT32_MAX || header[MOTE_EVENT_FLAGS] > 1) {
            return false;
        }
        births += header[MOTE_EVENT_BIRTHS];
    }
    return births <= saved->pending_births && saved->pending_births <= INT64_MAX;
}

static void demand_rows(MoteTableDemand *demand, const MoteStore *store, uint32_t rows) {
    demand->rows = rows;
    demand->total_capacity += rows > 0 ? mote_pool_capacity_for(&store->pool, rows) : 0;
    demand->spans += rows > 0;
}

// The hierarchy of a private copy is not saved, and is built again.
static bool demand_hierarchy(const MoteSnapshotReader *reader, const MoteStore *mesh, uint32_t triangles) {
    const MoteStore *part = mote_store_part(mesh, MOTE_TABLE_HIERARCHY);
    uint32_t rows = mote_copy_hierarchy_rows(mesh, triangles, reader->error);
    if (part && rows != MOTE_NONE) {
        const MoteBatch *batch = part->asset.batch;
        demand_rows(&batch->snapshot->demands[part - batch->stores], part, rows);
    }
    return rows != MOTE_NONE;
}

// Checks one table of an instance, and adds the memory that it needs to `demand`.
static bool check_table(MoteSnapshotReader *reader, const MoteStore *store, bool faulted, MoteTableDemand *demand) {
    const MoteTable *table = store->table;
    MoteSavedTable saved;
    if (!mote_snapshot_read(reader, &saved, sizeof saved)) {
        return false;
    }
    bool has_fifo = mote_table_is(table, MOTE_TRAIT_QUEUED);
    if (!table_flags_are_valid(store, saved.flags) || !size_is_valid(table, &saved, faulted) ||
        saved.pending > (has_fifo ? table->capacity : 0)) {
        return mote_snapshot_fail_damaged(reader, "a table has more or fewer rows than it can");
    }
    if (saved.flags & MOTE_SAVED_BOUND && !mote_snapshot_check_asset(reader, store)) {
        return false;
    }
    uint32_t rows = saved.size[0] * saved.size[1] * saved.size[2];
    uint64_t row_bytes = (uint64_t)rows * table->layout.slot_count * sizeof(uint32_t);
    uint64_t item_bytes = saved.pending * store->fifos.width * sizeof(uint32_t);
    if (!mote_snapshot_require(reader, row_bytes + item_bytes) ||
        (table->kind == MOTE_TABLE_MESH && !demand_hierarchy(reader, store, rows))) {
        return false;
    }
    demand_rows(demand, store, rows);
    demand->items += saved.pending;
    return events_are_valid(mote_snapshot_skip(reader, (size_t)(row_bytes + item_bytes)) + row_bytes, store, &saved) ||
           mote_snapshot_fail_damaged(reader, "the events on their way do not add up");
}

static bool check_instance(MoteSnapshotReader *reader, const MoteBatch *batch) {
    const MoteEffect *effect = batch->effect;
    MoteSavedInstance saved;
    if (!mote_snapshot_read(reader, &saved, sizeof saved)) {
        return false;
    }
    size_t word_bytes = mote_saved_optional_size(saved.flags) + batch->snapshot->slot_count * sizeof(uint32_t);
    if (!mote_snapshot_require(reader, word_bytes + batch->rate_count * sizeof(double))) {
        return false;
    }
    if (!clock_is_valid(saved.clock) || !settings_are_valid(saved.settings) || !flags_are_valid(&saved, batch) ||
        saved.cause >= MOTE_CAUSE_COUNT ||
        (saved.fault_stage >= effect->stage_count && saved.fault_stage != MOTE_NONE)) {
        return mote_snapshot_fail_damaged(reader, "an instance has a clock or a status that none can have");
    }
    mote_snapshot_skip(reader, word_bytes);
    for (uint32_t i = 0; i < batch->rate_count; i++) {
        double remainder = 0;
        memcpy(&remainder, mote_snapshot_skip(reader, sizeof remainder), sizeof remainder);
        if (!(remainder >= 0 && remainder < 1)) {
            return mote_snapshot_fail_damaged(reader, "the remainder of a spawn_rate is not a fraction");
        }
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        if (mote_table_is(&effect->tables[i], MOTE_TRAIT_SAVED) &&
            !check_table(reader, &batch->stores[i], saved.cause != MOTE_CAUSE_NONE, &batch->snapshot->demands[i])) {
            return false;
        }
    }
    batch->snapshot->instance_demand++;
    return true;
}

static bool check_end(const MoteSnapshotReader *reader) {
    return reader->left == 0 || mote_snapshot_fail_damaged(reader, "it holds more than its counts say");
}

static void go_back(MoteSnapshotReader *reader, const char *to) {
    reader->left += (size_t)(reader->next - to);
    reader->next = to;
}

static void clear_demands(const MoteBatch *batch) {
    batch->snapshot->instance_demand = 0;
    memset(batch->snapshot->demands, 0, batch->effect->table_count * sizeof(MoteTableDemand));
}

static bool check_instance_budget(MoteSnapshotReader *reader) {
    MoteInstanceBudget budget;
    if (!mote_snapshot_read(reader, &budget, sizeof budget)) {
        return false;
    }
    const char *problem = mote_budget_check_instance(&budget);
    return !problem || mote_snapshot_fail_damaged(reader, problem);
}

static bool check_handle(MoteSnapshotReader *reader, MoteWorld *world, uint32_t world_flags) {
    MoteSavedHandle saved;
    MoteEffectKey key;
    if (!mote_snapshot_read(reader, &saved, sizeof saved)) {
        return false;
    }
    if (saved.in_use > 1 || saved.generation == 0) {
        return mote_snapshot_fail_damaged(reader, "it has a handle that none can have");
    }
    if (!saved.in_use || !mote_snapshot_read(reader, &key, sizeof key)) {
        return !saved.in_use;
    }
    if (world_flags & MOTE_SAVED_BUDGET && !check_instance_budget(reader)) {
        return false;
    }
    MoteBatch *batch = mote_batch_list_find_key(&world->batches, key);
    if (batch && !batch->links.is_occupied) {
        mote_batch_list_occupy(&world->batches, batch);
        clear_demands(batch);
    }
    return batch ? check_instance(reader, batch)
                 : mote_fail(reader->error, MOTE_ERROR_FORMAT,
                             "the snapshot has an instance of another effect, which is not in this world");
}

bool mote_snapshot_check_instance(MoteSnapshotReader *reader, const MoteBatch *batch) {
    uint64_t code_hash = 0;
    Checksum checksum = {.next = NULL};
    if (!check_header(reader, MOTE_INSTANCE_MAGIC, &code_hash, &checksum) || !check_checksum(reader, &checksum)) {
        return false;
    }
    if (code_hash != batch->effect->code_hash) {
        return mote_fail(reader->error, MOTE_ERROR_FORMAT,
                         "the snapshot belongs to another effect, or to another version of this one");
    }
    const char *start = reader->next;
    clear_demands(batch);
    bool valid = check_instance(reader, batch) && check_end(reader);
    go_back(reader, start);
    return valid;
}

static bool check_world_parts(MoteSnapshotReader *reader, MoteWorldHead *head) {
    uint32_t flags = head->saved.flags;
    if (flags & ~(uint32_t)(MOTE_SAVED_BINDINGS | MOTE_SAVED_BUDGET | MOTE_SAVED_MOVING_ROWS)) {
        return mote_snapshot_fail_damaged(reader, "it has a part that none can have");
    }
    if ((flags & MOTE_SAVED_BINDINGS && !mote_snapshot_check_bindings(reader)) ||
        (flags & MOTE_SAVED_BUDGET && !mote_snapshot_read(reader, &head->budget, sizeof head->budget)) ||
        (flags & MOTE_SAVED_MOVING_ROWS && !mote_snapshot_check_moving_rows(reader))) {
        return false;
    }
    const char *problem = mote_budget_check_settings(&head->budget);
    return !problem || mote_snapshot_fail_damaged(reader, problem);
}

bool mote_snapshot_check_world(MoteSnapshotReader *reader, MoteWorld *world, MoteWorldHead *head) {
    enum { CHUNK_BYTES = 1 << 15 };
    uint64_t subject = 0;
    Checksum checksum = {.next = NULL};
    if (!check_header(reader, MOTE_WORLD_MAGIC, &subject, &checksum)) {
        return false;
    }
    *head = (MoteWorldHead){0};
    memcpy(&head->saved, &subject, sizeof head->saved);
    mote_batch_list_drop_vacant(&world->batches);
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        clear_demands(world->batches.occupied[i]);
    }
    bool valid = check_world_parts(reader, head);
    const char *start = reader->next;
    for (uint32_t i = 0; valid && i < head->saved.handle_count; i++) {
        if (reader->next >= checksum.next) {
            hash_ahead(reader, &checksum, CHUNK_BYTES);
        }
        valid = check_handle(reader, world, head->saved.flags);
    }
    valid = check_checksum(reader, &checksum) && valid && check_end(reader);
    go_back(reader, start);
    return valid;
}
