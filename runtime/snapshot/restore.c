// Restores snapshots, which may come from anywhere.
//
// A restore has three phases, so that a failure leaves the world as it was: snapshot/check.c verifies the bytes and
// adds up the memory that they need; that memory is reserved; and only then is the state overwritten, which nothing but
// a device can fail.
#include "runtime/snapshot/assets.h"
#include "runtime/snapshot/check.h"
#include "runtime/snapshot/moving_rows.h"
#include "runtime/storage/instances.h"
#include "runtime/storage/private_copy.h"
#include "runtime/world/budgeting.h"
#include "runtime/world/losses.h"
#include "runtime/world/notices.h"

static MoteSnapshotReader begin_reading(MoteWorld *world, const void *bytes, size_t size, MoteError *error) {
    return (MoteSnapshotReader){bytes, size, error, mote_snapshot_loops(), .library = &world->context.library};
}

// Loading

static void load_state_slots(MoteSnapshotReader *reader, const MoteBatch *batch, uint32_t instance) {
    const MoteSnapshotLayout layout = *batch->snapshot;
    const char *saved = mote_snapshot_skip(reader, layout.slot_count * sizeof(uint32_t));
    uint32_t *words = batch->words + instance;
    size_t stride = batch->capacity;
    for (uint32_t i = 0; i < layout.slot_count; i++) {
        mote_prefetch(&words[layout.slots[i] * stride], MOTE_ALIGNMENT);
        words[layout.slots[i] * stride] = mote_word_from_host(saved, i, layout.scalars[i]);
    }
}

static void load_rows(MoteSnapshotReader *reader, MoteStore *store, MoteMapping *mapping, uint32_t instance,
                      uint32_t rows) {
    const MoteLayout *layout = &store->table->layout;
    mote_pool_assign(&store->pool, instance, rows);
    if (rows == 0) {
        return;
    }
    store->pool.rows[instance] = rows;
    uint32_t start = store->pool.starts[instance];
    // When one instance is restored, its mapping has exactly its rows, and was opened before its start was known. A
    // world's mapping has that size only if it already starts here.
    if (mapping->region.row_count == rows) {
        mote_mapping_move(mapping, start);
    }
    uint32_t slots = layout->slot_count;
    if (slots > 0) {
        const char *bytes = mote_snapshot_skip(reader, (size_t)rows * slots * sizeof(uint32_t));
        MoteTypedColumns block = {mote_mapping_at(mapping, 0, start), mapping->stride, rows, slots, layout->scalars};
        reader->loops->from_bytes(&block, bytes);
    }
    for (uint32_t sums = slots; sums < store->pool.data_columns; sums++) {
        memset(mote_mapping_at(mapping, sums, start), 0, rows * sizeof(uint32_t));
    }
}

static void load_table(MoteSnapshotReader *reader, MoteBatch *batch, uint32_t table, uint32_t instance) {
    MoteStore *store = &batch->stores[table];
    MoteTableState *state = &store->states[instance];
    MoteSavedTable saved;
    memcpy(&saved, mote_snapshot_skip(reader, sizeof saved), sizeof saved);
    mote_fifo_clear(&store->fifos, &state->pending);
    *state = (MoteTableState){.is_new = saved.flags & MOTE_SAVED_NEW, .dropped = saved.dropped};
    batch->states[instance].has_new_tables |= state->is_new;
    if (mote_store_is_emitter(store)) {
        state->emitter.finished = saved.flags & MOTE_SAVED_FINISHED;
        state->emitter.pending_births = saved.pending_births;
        state->emitter.born = saved.born;
        mote_dormant_column(batch, store)[instance] = 0;
        // A reload may have removed the `emit` that sent these events.
        store->emitter.receives_events |= saved.pending_births > 0;
    }
    store->pool.rows[instance] = 0;
    if (mote_table_is_asset(store->table)) {
        mote_snapshot_load_asset(reader, &saved, store, instance);
    }
    load_rows(reader, store, &batch->mappings[table], instance, saved.size[0] * saved.size[1] * saved.size[2]);
    if (store->table->kind == MOTE_TABLE_MESH) {
        mote_copy_build_hierarchy(store, instance);
    }
    for (uint64_t i = 0; i < saved.pending; i++) {
        const MoteLayout *fields = mote_item_layout(batch->effect, store->table);
        uint32_t *item = mote_fifo_push(&store->fifos, &state->pending);
        const char *words = mote_snapshot_skip(reader, store->fifos.width * sizeof *item);
        uint32_t header = mote_item_header_words(store);
        for (uint32_t word = 0; word < store->fifos.width; word++) {
            item[word] = mote_word_from_host(words, word, word < header ? MOTE_INT : fields->scalars[word - header]);
        }
        if (mote_store_is_emitter(store)) {
            uint32_t difference = item[MOTE_EVENT_FLAGS] ? MOTE_EVENT_IS_LOCAL : 0U;
            item[MOTE_EVENT_FLAGS] = mote_usual_event_flags(batch->effect, store) ^ difference;
        }
    }
}

static void load_optional_parts(MoteSnapshotReader *reader, MoteBatch *batch, uint32_t instance, uint32_t flags) {
    if (batch->reads_jumps) {
        MoteSavedJumps jumps = {0};
        if (flags & MOTE_SAVED_JUMPS) {
            memcpy(&jumps, mote_snapshot_skip(reader, sizeof jumps), sizeof jumps);
        }
        mote_batch_column(batch, MOTE_ENGINE_TELEPORTED)[instance] = jumps.teleported ? UINT32_MAX : 0;
        mote_batch_column(batch, MOTE_ENGINE_TELEPORTS)[instance] = jumps.teleports;
    }
    if (flags & MOTE_SAVED_TIMED_POSES) {
        MoteColdState *cold = &batch->cold[instance];
        memcpy(cold->frame_pose, mote_snapshot_skip(reader, sizeof cold->frame_pose), sizeof cold->frame_pose);
    }
    if (flags & MOTE_SAVED_WAIT) {
        float waited = 0;
        memcpy(&waited, mote_snapshot_skip(reader, sizeof waited), sizeof waited);
        batch->cold[instance].seconds_waited = waited > 0 ? waited : 0;
    }
}

static void load_instance(MoteSnapshotReader *reader, MoteBatch *batch, uint32_t instance) {
    batch->packs.has_foreign_rows = true;
    MoteSavedInstance saved;
    memcpy(&saved, mote_snapshot_skip(reader, sizeof saved), sizeof saved);
    MoteInstanceState *state = &batch->states[instance];
    *state = (MoteInstanceState){.clock = saved.clock,
                                 .handle = state->handle,
                                 .paused = saved.flags & MOTE_SAVED_PAUSED,
                                 .faulted = saved.cause != MOTE_CAUSE_NONE,
                                 .moving = true,
                                 .times_poses = saved.flags & MOTE_SAVED_TIMED_POSES};
    batch->cold[instance] =
        (MoteColdState){.settings = saved.settings, .cause = (uint8_t)saved.cause, .fault_stage = saved.fault_stage};
    load_optional_parts(reader, batch, instance, saved.flags);
    load_state_slots(reader, batch, instance);
    mote_batch_publish_clock(batch, instance);
    size_t remainder_bytes = batch->rate_count * sizeof(double);
    memcpy(mote_remainders(batch, instance), mote_snapshot_skip(reader, remainder_bytes), remainder_bytes);
    for (uint32_t table = 0; table < batch->effect->table_count; table++) {
        if (mote_table_is(&batch->effect->tables[table], MOTE_TRAIT_SAVED)) {
            load_table(reader, batch, table, instance);
        } else {
            batch->stores[table].states[instance] = (MoteTableState){0}; // This marks a neighbour table as stale.
        }
    }
}

// Unmaps all tables, after flushing them if they were `loaded`. Returns false if a flush failed.
static bool close_mappings(MoteBatch *batch, bool loaded, MoteError *error) {
    bool flushed = true;
    for (uint32_t i = 0; loaded && i < batch->effect->table_count; i++) {
        flushed &= mote_mapping_flush(&batch->mappings[i], error);
    }
    mote_batch_unmap(batch);
    return flushed;
}

// One instance

static bool reserve_for_instance(MoteBatch *batch, uint32_t instance, MoteError *error) {
    bool reserved = true;
    for (uint32_t i = 0; reserved && i < batch->effect->table_count; i++) {
        MoteStore *store = &batch->stores[i];
        MoteTableDemand demand = batch->snapshot->demands[i];
        MoteRegion region = {0, store->pool.data_columns, 0, demand.rows};
        reserved = mote_pool_reserve(&store->pool, instance, demand.rows, error) &&
                   mote_fifo_reserve(&store->fifos, &batch->context->heap, demand.items, error) &&
                   mote_map_for_write(&batch->mappings[i], &store->pool, region, error);
    }
    return reserved;
}

bool mote_instance_restore(MoteWorld *world, MoteInstance instance, const void *bytes, size_t size, MoteError *error) {
    MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    if (!handle) {
        return false;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    MoteSnapshotReader reader = begin_reading(world, bytes, size, error);
    MoteBatch *batch = handle->batch;
    bool ready = mote_snapshot_check_instance(&reader, batch) && reserve_for_instance(batch, handle->instance, error);
    if (ready) {
        mote_discard_past(handle);
        load_instance(&reader, batch, handle->instance);
    }
    mote_snapshot_drop_assets(&reader);
    assert(!mote_world_validate_sampled(&world->handles, world->batches.first, instance.index));
    return mote_world_leave(world, mode, close_mappings(batch, ready, error) && ready, error);
}

// A world

static bool reserve_for_batch(MoteBatch *batch, MoteError *error) {
    MoteHeap *heap = &batch->context->heap;
    bool reserved = mote_batch_reserve(batch, batch->snapshot->instance_demand, error);
    for (uint32_t i = 0; reserved && i < batch->effect->table_count; i++) {
        MotePool *pool = &batch->stores[i].pool;
        MoteFifoSet *fifos = &batch->stores[i].fifos;
        MoteTableDemand demand = batch->snapshot->demands[i];
        MoteRegion region = {0, pool->data_columns, 0, (uint32_t)demand.total_capacity};
        reserved = mote_pool_reserve_all(pool, demand.spans, demand.total_capacity, error) &&
                   (demand.items <= fifos->capacity || mote_fifo_set_grow(fifos, heap, demand.items, error)) &&
                   mote_map_for_write(&batch->mappings[i], pool, region, error);
    }
    return reserved;
}

// Where an instance begins depends on the one before, so the processor cannot prefetch it by itself.
static void prefetch_input(const MoteSnapshotReader *reader, const char **fetched) {
    enum { LINE = 64, AHEAD = 4096 };
    const char *end = reader->next + mote_min64(reader->left, AHEAD);
    for (*fetched = *fetched > reader->next ? *fetched : reader->next; end - *fetched >= LINE; *fetched += LINE) {
        mote_prefetch(*fetched, 0);
    }
}

static void load_world(MoteSnapshotReader *reader, MoteWorld *world, const MoteWorldHead *head) {
    uint32_t handle_count = head->saved.handle_count;
    mote_budget_install(world, &head->budget);
    mote_notices_clear(world);
    mote_snapshot_load_bindings(reader);
    mote_snapshot_load_moving_rows(reader);
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        MoteBatch *batch = world->batches.occupied[i];
        mote_batch_reset(batch, batch->snapshot->instance_demand);
        batch->snapshot->instances_loaded = 0;
    }
    mote_handles_reset(&world->handles, handle_count);
    const char *fetched = reader->next;
    for (uint32_t index = 0; index < handle_count; index++) {
        MoteSavedHandle saved;
        prefetch_input(reader, &fetched);
        memcpy(&saved, mote_snapshot_skip(reader, sizeof saved), sizeof saved);
        world->handles.slots[index] = (MoteHandleSlot){.generation = saved.generation};
        if (saved.in_use) {
            MoteEffectKey key;
            memcpy(&key, mote_snapshot_skip(reader, sizeof key), sizeof key);
            if (head->saved.flags & MOTE_SAVED_BUDGET) {
                MoteInstanceBudget *budget = &world->handles.slots[index].budget;
                memcpy(budget, mote_snapshot_skip(reader, sizeof *budget), sizeof *budget);
            }
            MoteBatch *batch = mote_batch_list_find_key(&world->batches, key);
            uint32_t instance = batch->snapshot->instances_loaded++;
            mote_handles_bind(&world->handles, index, batch, instance);
            load_instance(reader, batch, instance);
        }
    }
}

bool mote_world_restore(MoteWorld *world, const void *bytes, size_t size, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    MoteSnapshotReader reader = begin_reading(world, bytes, size, error);
    MoteWorldHead head;
    bool restored = mote_snapshot_check_world(&reader, world, &head) &&
                    mote_handles_reserve(&world->handles, &world->context.heap, head.saved.handle_count, error);
    for (uint32_t i = 0; restored && i < world->batches.occupied_count; i++) {
        restored = reserve_for_batch(world->batches.occupied[i], error);
    }
    restored = restored && mote_budget_reserve(world, &head.budget, head.saved.handle_count, error);
    if (restored) {
        load_world(&reader, world, &head);
    }
    bool flushed = true;
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        flushed &= close_mappings(world->batches.occupied[i], restored, error);
    }
    mote_snapshot_drop_assets(&reader);
    assert(!mote_world_validate(&world->handles, world->batches.first));
    return mote_world_leave(world, mode, restored && flushed, error);
}
