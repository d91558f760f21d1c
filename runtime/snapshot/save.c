// Serialises the state of instances, to measure it, hash it or save it.
//
// Hashing and saving walk the state alike, and differ only in where the bytes go: through a small buffer, or into the
// host's.
#include "runtime/snapshot/format.h"
#include "runtime/snapshot/loops.h"
#include "runtime/storage/bindings.h"
#include "runtime/storage/moving_rows.h"
#include "runtime/world/budgeting.h"
#include "runtime/world/losses.h"

// Bytes are hashed in chunks of about this size, while they are still in the nearest cache.
enum { CHUNK_BYTES = 8192 };

typedef struct Writer {
    XXH3_state_t hash;
    const MoteSnapshotLoops *loops;
    bool is_saving;               // Otherwise it only hashes.
    uint32_t version;             // The oldest version of the format that can hold what has been written.
    char *unhashed;               // The first byte that has been written but not hashed.
    char *next;                   // Where the next byte goes.
    char buffer[2 * CHUNK_BYTES]; // The destination of bytes that are only hashed.
} Writer;

// With NULL for `bytes`, the writer only hashes.
static void init_writer(Writer *writer, char *bytes) {
    XXH3_64bits_reset(&writer->hash);
    writer->loops = mote_snapshot_loops();
    writer->is_saving = bytes != NULL;
    writer->version = MOTE_FIRST_SNAPSHOT_VERSION;
    writer->unhashed = writer->next = bytes ? bytes : writer->buffer;
}

static void flush(Writer *writer) {
    writer->loops->hash(&writer->hash, writer->unhashed, (size_t)(writer->next - writer->unhashed));
    writer->unhashed = writer->next = writer->is_saving ? writer->next : writer->buffer;
}

static uint64_t digest(Writer *writer) {
    flush(writer);
    return XXH3_64bits_digest(&writer->hash);
}

// Returns the place for the next `size` bytes, which must be at most CHUNK_BYTES.
static char *reserve(Writer *writer, size_t size) {
    assert(size <= CHUNK_BYTES);
    if (writer->next - writer->unhashed >= CHUNK_BYTES) {
        flush(writer);
    }
    writer->next += size;
    return writer->next - size;
}

static void put(Writer *writer, const void *bytes, size_t size) { memcpy(reserve(writer, size), bytes, size); }

static uint32_t saved_word(uint32_t word, MoteScalar scalar) {
    return scalar == MOTE_FLOAT ? mote_canonical_float(word) : word;
}

static void put_state_slots(Writer *writer, const MoteBatch *batch, uint32_t instance) {
    const MoteSnapshotLayout layout = *batch->snapshot;
    const uint32_t *words = batch->words + instance;
    size_t stride = batch->capacity;
    for (uint32_t i = 0; i < layout.slot_count;) {
        uint32_t end = mote_min(layout.slot_count, i + CHUNK_BYTES / sizeof *words);
        for (char *next = reserve(writer, (end - i) * sizeof *words); i < end; i++, next += sizeof *words) {
            uint32_t word = saved_word(words[layout.slots[i] * stride], layout.scalars[i]);
            mote_prefetch(&words[layout.slots[i] * stride], MOTE_ALIGNMENT);

            memcpy(next, &word, sizeof word);
        }
    }
}

static void put_block(Writer *writer, MoteTypedColumns block) {
    size_t size = (size_t)block.row_count * block.column_count * sizeof(uint32_t);
    if (size <= CHUNK_BYTES) {
        writer->loops->to_bytes(reserve(writer, size), &block);
        return;
    }
    for (uint32_t c = 0; c < block.column_count; c++) {
        for (uint32_t row = 0; row < block.row_count; row += CHUNK_BYTES / sizeof(uint32_t)) {
            uint32_t rows = mote_min(block.row_count - row, CHUNK_BYTES / sizeof(uint32_t));
            put_block(writer, (MoteTypedColumns){block.words + c * block.stride + row, 0, rows, 1, block.scalars + c});
        }
    }
}

// One instance

static uint32_t saved_rows(const MoteStore *store, uint32_t instance) {
    bool is_shared = mote_table_is_asset(store->table) && !mote_asset_is_replaced(store, instance);
    return is_shared || !mote_store_has_pool(store) ? 0 : store->pool.rows[instance];
}

static MoteSavedJumps saved_jumps(const MoteBatch *batch, uint32_t instance) {
    return !batch->reads_jumps ? (MoteSavedJumps){0}
                               : (MoteSavedJumps){mote_batch_column(batch, MOTE_ENGINE_TELEPORTED)[instance],
                                                  mote_batch_column(batch, MOTE_ENGINE_TELEPORTS)[instance]};
}

static uint32_t saved_flags(const MoteBatch *batch, uint32_t instance) {
    const MoteInstanceState *state = &batch->states[instance];
    MoteSavedJumps jumps = saved_jumps(batch, instance);
    return (state->paused ? MOTE_SAVED_PAUSED : 0U) | (jumps.teleported || jumps.teleports ? MOTE_SAVED_JUMPS : 0U) |
           (state->times_poses ? MOTE_SAVED_TIMED_POSES : 0U) |
           (batch->reads_frame && batch->cold[instance].seconds_waited > 0 ? MOTE_SAVED_WAIT : 0U);
}

static size_t measure_instance(const MoteBatch *batch, uint32_t instance) {
    size_t size = sizeof(MoteSavedInstance) + mote_saved_optional_size(saved_flags(batch, instance)) +
                  batch->snapshot->slot_count * sizeof(uint32_t) + batch->rate_count * sizeof(double);
    for (const MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        if (!mote_table_is(store->table, MOTE_TRAIT_SAVED)) {
            continue;
        }
        size_t words = (size_t)saved_rows(store, instance) * store->table->layout.slot_count +
                       (size_t)store->states[instance].pending.count * store->fifos.width;
        size += sizeof(MoteSavedTable) + words * sizeof(uint32_t);
        size += mote_store_asset(store, instance) ? sizeof(uint64_t) : 0;
    }
    return size;
}

// Writes the columns from `first` up to `end` of an instance's rows.
static void put_columns(Writer *writer, const MoteBatch *batch, uint32_t table, uint32_t instance, uint32_t first,
                        uint32_t end) {
    const MoteStore *store = &batch->stores[table];
    const MoteMapping *mapping = &batch->mappings[table];
    if (first < end) {
        put_block(writer,
                  (MoteTypedColumns){mote_mapping_at(mapping, first, store->pool.starts[instance]), mapping->stride,
                                     store->pool.rows[instance], end - first, store->table->layout.scalars + first});
    }
}

static void put_rows(Writer *writer, const MoteBatch *batch, uint32_t table, uint32_t instance) {
    const MoteStore *store = &batch->stores[table];
    uint32_t slots = store->table->layout.slot_count;
    uint32_t omitted = slots;
    if (!writer->is_saving && mote_store_is_emitter(store) && saved_jumps(batch, instance).teleports == 0) {
        omitted = mote_min(batch->effect->emitters[store->table->emitter].teleports_slot, slots);
    }
    put_columns(writer, batch, table, instance, 0, omitted);
    put_columns(writer, batch, table, instance, omitted + 1, slots);
}

static void put_event_header(Writer *writer, const MoteBatch *batch, const MoteStore *store, const uint32_t *event) {
    bool is_marked = writer->is_saving && event[MOTE_EVENT_FLAGS] != mote_usual_event_flags(batch->effect, store);
    uint32_t header[MOTE_EVENT_SOURCE] = {
        [MOTE_EVENT_BIRTHS] = event[MOTE_EVENT_BIRTHS], [MOTE_EVENT_FLAGS] = is_marked};
    put(writer, header, sizeof header);
    writer->version = is_marked ? MOTE_LATEST_SNAPSHOT_VERSION : writer->version;
}

// Returns the shared asset whose hash is to be written for a table, or NULL.
static const MoteAsset *saved_asset(const Writer *writer, MoteStore *store, uint32_t instance) {
    const MoteAsset *asset = mote_store_asset(store, instance);
    return asset && (writer->is_saving || !mote_store_reads_twin(store, instance)) ? asset : NULL;
}

static void put_table(Writer *writer, const MoteBatch *batch, uint32_t table, uint32_t instance) {
    MoteStore *store = &batch->stores[table];
    const MoteTableState *state = &store->states[instance];
    const MoteAsset *asset = saved_asset(writer, store, instance);
    uint32_t rows = saved_rows(store, instance);
    MoteSavedTable saved = {.flags = state->is_new ? MOTE_SAVED_NEW : 0U,
                            .size = {rows, 1, 1},
                            .pending = state->pending.count,
                            .dropped = state->dropped};
    if (mote_store_is_emitter(store)) {
        saved.flags |= state->emitter.finished ? MOTE_SAVED_FINISHED : 0U;
        saved.pending_births = state->emitter.pending_births;
        saved.born = state->emitter.born;
    } else if (mote_table_is_asset(store->table) && mote_asset_is_replaced(store, instance)) {
        saved.flags |= MOTE_SAVED_REPLACED;
        mote_get_words(batch, instance, mote_info_slot(batch->effect, table, MOTE_INFO_SIZE_X), 3, saved.size);
    } else if (asset) {
        bool follows = writer->is_saving && !store->asset.bindings[instance].is_pinned;
        saved.flags |= MOTE_SAVED_BOUND | (follows ? MOTE_SAVED_FOLLOWS : 0U);
    }
    put(writer, &saved, sizeof saved);

    if (asset) {
        put(writer, &asset->hash, sizeof asset->hash);
        writer->version = MOTE_LATEST_SNAPSHOT_VERSION;
    }
    if (rows > 0) {
        put_rows(writer, batch, table, instance);
    }
    for (MoteFifo rest = state->pending; rest.count > 0;) {
        const MoteLayout *fields = mote_item_layout(batch->effect, store->table);
        const uint32_t *item = mote_fifo_next(&store->fifos, &rest);
        uint32_t header = mote_item_header_words(store);
        if (mote_store_is_emitter(store)) {
            put_event_header(writer, batch, store, item);
        }
        for (uint32_t slot = 0; slot < fields->slot_count; slot++) {
            put(writer, &(uint32_t){saved_word(item[header + slot], fields->scalars[slot])}, sizeof *item);
        }
    }
}

static void put_instance(Writer *writer, const MoteBatch *batch, uint32_t instance) {
    const MoteInstanceState *state = &batch->states[instance];
    const MoteColdState *cold = &batch->cold[instance];
    MoteSavedInstance saved = {state->clock, cold->settings, saved_flags(batch, instance), cold->cause,
                               cold->fault_stage};
    put(writer, &saved, sizeof saved);
    if (mote_saved_optional_size(saved.flags) > 0) {
        writer->version = MOTE_LATEST_SNAPSHOT_VERSION;
    }
    if (saved.flags & MOTE_SAVED_JUMPS) {
        MoteSavedJumps jumps = saved_jumps(batch, instance);
        put(writer, &jumps, sizeof jumps);
    }
    for (uint32_t i = 0; saved.flags & MOTE_SAVED_TIMED_POSES && i < MOTE_POSE_WORDS; i++) {
        put(writer, &(uint32_t){mote_canonical_float(cold->frame_pose[i])}, sizeof(uint32_t));
    }
    if (saved.flags & MOTE_SAVED_WAIT) {
        put(writer, &cold->seconds_waited, sizeof cold->seconds_waited);
    }
    put_state_slots(writer, batch, instance);
    for (uint32_t i = 0; i < batch->rate_count; i++) {
        put(writer, &mote_remainders(batch, instance)[i], sizeof(double));
    }
    for (uint32_t table = 0; table < batch->effect->table_count; table++) {
        if (mote_table_is(&batch->effect->tables[table], MOTE_TRAIT_SAVED)) {
            put_table(writer, batch, table, instance);
        }
    }
}

// The optional parts of a world

static uint32_t world_flags(const MoteWorld *world) {
    return (world->context.library.bound ? MOTE_SAVED_BINDINGS : 0U) |
           (mote_budget_is_default(world) ? 0U : MOTE_SAVED_BUDGET) |
           (world->context.library.moving ? MOTE_SAVED_MOVING_ROWS : 0U);
}

static size_t measure_world_parts(const MoteWorld *world, uint32_t flags) {
    size_t size = (flags & MOTE_SAVED_BINDINGS ? sizeof(uint32_t) : 0) +
                  (flags & MOTE_SAVED_BUDGET ? sizeof(MoteBudgetSettings) : 0) +
                  (flags & MOTE_SAVED_MOVING_ROWS ? sizeof(uint32_t) : 0);
    for (MoteLink *link = world->context.library.moving; link; link = link->next) {
        const MoteTable *table = &mote_moving_name_at(link)->moving.table;
        size += sizeof(MoteSavedMovingRows) + strlen(table->name) + 1 +
                (size_t)table->capacity * table->layout.slot_count * sizeof *table->data;
    }
    for (MoteLink *link = world->context.library.bound; link; link = link->next) {
        size += sizeof(uint64_t) + strlen(MOTE_CONTAINER(link, MoteAssetName, in_bound)->text) + 1;
    }
    return size;
}

static void put_count(Writer *writer, const MoteLink *list) {
    uint32_t count = 0;
    for (; list; list = list->next) {
        count++;
    }
    put(writer, &count, sizeof count);
}

static void put_moving_rows(Writer *writer, const MoteAssetLibrary *library) {
    put_count(writer, library->moving);
    for (MoteLink *link = library->moving; link; link = link->next) {
        const MoteTable *table = &mote_moving_name_at(link)->moving.table;
        put(writer, &(MoteSavedMovingRows){table->kind, table->capacity}, sizeof(MoteSavedMovingRows));
        put(writer, table->name, strlen(table->name) + 1);
        for (uint32_t slot = 0; table->capacity > 0 && slot < table->layout.slot_count; slot++) {
            uint8_t scalar = (uint8_t)mote_layout_variable_at(&table->layout, slot)->type.scalar;
            put_block(writer, (MoteTypedColumns){(uint32_t *)table->data + (size_t)slot * table->capacity, 0,
                                                 table->capacity, 1, &scalar});
        }
    }
}

static void put_bindings(Writer *writer, const MoteAssetLibrary *library) {
    put_count(writer, library->bound);
    for (MoteLink *link = library->bound; link; link = link->next) {
        const MoteAssetName *name = MOTE_CONTAINER(link, MoteAssetName, in_bound);
        put(writer, &name->held->asset->hash, sizeof(uint64_t));
        put(writer, name->text, strlen(name->text) + 1);
    }
}

static void put_world_parts(Writer *writer, const MoteWorld *world, uint32_t flags) {
    writer->version = flags != 0 ? MOTE_LATEST_SNAPSHOT_VERSION : writer->version;
    if (flags & MOTE_SAVED_BINDINGS && writer->is_saving) {
        put_bindings(writer, &world->context.library);
    }
    if (flags & MOTE_SAVED_BUDGET) {
        put(writer, &world->budget.settings, sizeof world->budget.settings);
    }
    if (flags & MOTE_SAVED_MOVING_ROWS) {
        put_moving_rows(writer, &world->context.library);
    }
}

// Instances and worlds. With a NULL `handle`, these functions work on the whole world.

static size_t measure(const MoteWorld *world, const MoteHandleSlot *handle) {
    if (handle) {
        return sizeof(MoteSnapshotHeader) + measure_instance(handle->batch, handle->instance);
    }
    uint32_t flags = world_flags(world);
    size_t each = sizeof(MoteEffectKey) + (flags & MOTE_SAVED_BUDGET ? sizeof(MoteInstanceBudget) : 0);
    size_t size =
        sizeof(MoteSnapshotHeader) + measure_world_parts(world, flags) + world->handles.count * sizeof(MoteSavedHandle);
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        const MoteBatch *batch = world->batches.occupied[i];
        for (uint32_t instance = 0; instance < batch->count; instance++) {
            size += each + measure_instance(batch, instance);
        }
    }
    return size;
}

static void put_world(Writer *writer, const MoteWorld *world) {
    uint32_t flags = world_flags(world);
    put_world_parts(writer, world, flags);
    for (uint32_t i = 0; writer->is_saving && i < world->batches.occupied_count; i++) {
        MoteBatch *batch = world->batches.occupied[i];
        batch->snapshot->key = mote_batch_list_key(&world->batches, batch);
    }
    for (uint32_t i = 0; i < world->handles.count; i++) {
        const MoteHandleSlot *handle = &world->handles.slots[i];
        put(writer, &(MoteSavedHandle){handle->generation, handle->batch != NULL}, sizeof(MoteSavedHandle));
        if (handle->batch && writer->is_saving) {
            put(writer, &handle->batch->snapshot->key, sizeof(MoteEffectKey));
        }
        if (handle->batch && flags & MOTE_SAVED_BUDGET) {
            put(writer, &handle->budget, sizeof handle->budget);
        }
        if (handle->batch) {
            put_instance(writer, handle->batch, handle->instance);
        }
    }
}

static bool put_state(Writer *writer, MoteWorld *world, const MoteHandleSlot *handle, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool mapped = handle ? mote_batch_map(handle->batch, handle->instance, error) : mote_world_map(world, error);
    if (mapped && handle) {
        put_instance(writer, handle->batch, handle->instance);
    } else if (mapped) {
        put_world(writer, world);
    }
    handle ? mote_batch_unmap(handle->batch) : mote_world_unmap(world);
    return mote_world_leave(world, mode, mapped, error);
}

static bool hash_state(MoteWorld *world, const MoteHandleSlot *handle, uint64_t *hash, MoteError *error) {
    Writer writer;
    init_writer(&writer, NULL);
    bool hashed = put_state(&writer, world, handle, error);
    *hash = hashed ? digest(&writer) : 0;
    return hashed;
}

static size_t save(MoteWorld *world, const MoteHandleSlot *handle, char *bytes, size_t capacity, MoteError *error) {
    MoteSnapshotHeader header = {.size = measure(world, handle)};
    if (!bytes || capacity < header.size) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the snapshot takes %zu bytes, and there is room for %zu",
                         (size_t)header.size, bytes ? capacity : 0);
    }
    if (handle) {
        header.subject = handle->batch->effect->code_hash;
    } else {
        memcpy(&header.subject, &(MoteSavedWorld){world->handles.count, world_flags(world)}, sizeof header.subject);
    }
    Writer writer;
    init_writer(&writer, bytes + offsetof(MoteSnapshotHeader, subject));
    put(&writer, &header.subject, sizeof header.subject);
    if (!put_state(&writer, world, handle, error)) {
        return 0;
    }
    memcpy(header.magic, handle ? MOTE_INSTANCE_MAGIC : MOTE_WORLD_MAGIC, sizeof header.magic);
    assert(writer.next == bytes + header.size);
    header.version = writer.version;
    header.checksum = digest(&writer);
    memcpy(bytes, &header, sizeof header);
    return (size_t)header.size;
}

bool mote_instance_hash(MoteWorld *world, MoteInstance instance, uint64_t *hash, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    *hash = 0;
    return handle && hash_state(world, handle, hash, error);
}

bool mote_world_hash(MoteWorld *world, uint64_t *hash, MoteError *error) {
    return hash_state(world, NULL, hash, error);
}

size_t mote_instance_snapshot_size(const MoteWorld *world, MoteInstance instance) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    return handle ? measure(world, handle) : 0;
}

size_t mote_world_snapshot_size(const MoteWorld *world) { return measure(world, NULL); }

size_t mote_instance_save(MoteWorld *world, MoteInstance instance, void *bytes, size_t capacity, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    return handle ? save(world, handle, bytes, capacity, error) : 0;
}

size_t mote_world_save(MoteWorld *world, void *bytes, size_t capacity, MoteError *error) {
    return save(world, NULL, bytes, capacity, error);
}
