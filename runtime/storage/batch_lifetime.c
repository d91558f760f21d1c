// Lays out a batch for its effect, and releases what it and its parts hold.
#include "runtime/storage/batch_lifetime.h"

#include "runtime/storage/bindings.h"
#include "runtime/storage/bounds_plan.h"
#include "runtime/storage/history.h"
#include "runtime/storage/run_ahead.h"

// The layout, which depends only on the effect

static void find_initial_words(const MoteEffect *effect, uint32_t *words) {
    words[MOTE_ENGINE_SPAWN_COUNT_SCALE] = words[MOTE_ENGINE_FRAME_START] = words[MOTE_ENGINE_FRAME_END] =
        bits_of(1.0f);
    for (uint32_t i = 0; i < effect->user.slot_count; i++) {
        words[effect->user_slot + i] = effect->user_defaults[i];
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        const MoteTable *table = &effect->tables[i];
        if (mote_table_is_grid(table)) {
            memcpy(&words[mote_info_slot(effect, i, MOTE_INFO_SIZE_X)], table->size, sizeof table->size);
        }
    }
}

// Whether snapshots hold an Engine slot. The slots that are left out follow from the clock and the counts, last only
// while a stage runs, or are in MoteSavedJumps.
static bool is_saved(uint32_t engine_slot) {
    return engine_slot == MOTE_ENGINE_DELTA_TIME ||
           (engine_slot >= MOTE_ENGINE_SEED && engine_slot <= MOTE_ENGINE_SPAWN_COUNT_SCALE) ||
           (engine_slot >= MOTE_ENGINE_POSITION && engine_slot <= MOTE_ENGINE_VELOCITY_LAST);
}

static void add_saved_slots(MoteSnapshotLayout *saved, uint32_t first, const MoteLayout *layout) {
    for (uint32_t i = 0; i < layout->slot_count; i++) {
        saved->slots[saved->slot_count] = first + i;
        saved->scalars[saved->slot_count++] = layout->scalars[i];
    }
}

static bool init_snapshot_layout(MoteSnapshotLayout *saved, const MoteEffect *effect, MoteArena *arena) {
    saved->slots = mote_arena_allocate(arena, effect->table_slot, sizeof *saved->slots);
    saved->scalars = saved->slots ? mote_arena_allocate(arena, effect->table_slot, 1) : NULL;
    saved->demands = saved->scalars ? mote_arena_allocate(arena, effect->table_count, sizeof *saved->demands) : NULL;
    if (!saved->demands) {
        return false;
    }
    for (uint32_t slot = 0; slot < MOTE_ENGINE_COUNT; slot++) {
        uint8_t scalar = (uint8_t)mote_engine_value(slot)->variable.type.scalar;
        add_saved_slots(saved, slot, &(MoteLayout){.slot_count = is_saved(slot), .scalars = &scalar});
    }
    add_saved_slots(saved, effect->user_slot, &effect->user);
    add_saved_slots(saved, effect->system_slot, &effect->system);
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        add_saved_slots(saved, effect->emitters[i].values_slot, &effect->emitters[i].values);
    }
    return true;
}

// Allocates and fills in everything that does not grow with the instances. Returns false if the arena fails.
static bool lay_out(MoteBatch *batch) {
    const MoteEffect *effect = batch->effect;
    MoteArena *arena = &batch->arena;
    batch->stores = mote_arena_allocate(arena, effect->table_count, sizeof *batch->stores);
    batch->views = batch->stores ? mote_arena_allocate(arena, effect->table_count, sizeof *batch->views) : NULL;
    batch->mappings = batch->views ? mote_arena_allocate(arena, effect->table_count, sizeof *batch->mappings) : NULL;
    uint32_t *words = batch->mappings ? mote_arena_allocate(arena, effect->instance_slot_count, sizeof *words) : NULL;
    if (!words || !mote_stores_init(batch->stores, effect, batch->context, &batch->scratch.moves, arena)) {
        return false;
    }
    find_initial_words(effect, words);
    batch->initial_words = words;
    for (uint32_t i = 0; i < effect->table_count; i++) {
        batch->has_events |= mote_store_is_event(&batch->stores[i]);
    }
    for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
        batch->rate_count += stage->usage.rates.count;
        batch->reads_counts |=
            mote_stage_reads_engine(stage, MOTE_ENGINE_SYSTEM_PARTICLES, MOTE_ENGINE_EMITTER_SPAWNED);
        batch->reads_jumps |= mote_stage_reads_engine(stage, MOTE_ENGINE_TELEPORTED, MOTE_ENGINE_TELEPORTS);
        batch->reads_frame |= mote_stage_reads_engine(stage, MOTE_ENGINE_FRAME_START, MOTE_ENGINE_FRAME_RATE);
    }
    batch->snapshot = mote_arena_allocate(arena, 1, sizeof *batch->snapshot);
    return batch->snapshot && init_snapshot_layout(batch->snapshot, effect, arena);
}

// Creating, trimming and destroying

static bool prepare(MoteBatch *batch, MoteBackend *backend, MoteError *error) {
    mote_batch_use_backend(batch, backend);
    batch->prepared = mote_preparations_require(&batch->preparations, backend, batch->effect, error);
    if (!batch->prepared || !mote_is_device(backend)) {
        return batch->prepared != NULL;
    }
    batch->ahead = mote_run_ahead_create(batch->effect, backend, &batch->context->heap.uncounted, error);
    return batch->ahead && mote_preparations_require(&batch->preparations, backend->host, batch->effect, error);
}

MoteBatch *mote_batch_create(MoteContext *context, const MoteEffect *effect, MoteBackend *backend, MoteError *error) {
    MoteArena arena = {.allocator = context->heap.allocator};
    MoteBatch *batch = mote_arena_allocate(&arena, 1, sizeof *batch);
    if (!batch) {
        mote_heap_fail(&context->heap, error);
        return NULL;
    }
    *batch = (MoteBatch){.context = context, .backend = backend, .effect = effect, .arena = arena};
    batch->spawn_requests.width = sizeof(MoteBirths) / sizeof(uint32_t);
    if (!(lay_out(batch) || mote_heap_fail(&context->heap, error)) || !mote_batch_reserve(batch, 1, error) ||
        !mote_bindings_attach(batch, error) || !prepare(batch, backend, error)) {
        mote_batch_destroy(batch);
        return NULL;
    }
    batch->profile_epoch = context->profile_epoch - context->profiling;
    mote_batch_update_profile(batch);
    return batch;
}

void mote_batch_destroy(MoteBatch *batch) {
    MoteBackend *backend = batch->context->backend;
    const MoteAllocator *allocator = &batch->context->heap.allocator;
    mote_slice_cache_release(&batch->slices, batch->context, batch->effect);
    mote_history_release(batch);
    mote_bounds_plan_release(batch);
    mote_pack_cache_release(&batch->packs, &batch->context->heap.uncounted, batch->effect);
    mote_batch_release_gathered_meshes(batch);
    mote_run_ahead_destroy(batch->ahead, batch->effect, backend, &batch->context->heap.uncounted);
    mote_preparations_release(&batch->preparations, backend);
    // After a failure in lay_out, the stores may be missing or still zero.
    if (batch->initial_words) {
        mote_bindings_detach(batch);
    }
    for (uint32_t i = 0; batch->initial_words && i < batch->effect->table_count; i++) {
        MoteStore *store = &batch->stores[i];
        mote_pool_destroy(&store->pool);
        MOTE_RELEASE_ALL(allocator, store->states, store->old_counts, store->requested, store->fifos.words);
    }
    mote_profile_destroy(batch->profile);
    mote_scratch_release_work(&batch->work, &batch->context->heap, batch->backend);
    const MoteInstanceScratch *scratch = &batch->scratch;
    MOTE_RELEASE_ALL(allocator, scratch->active, scratch->ranges, scratch->aux_ranges, scratch->growths,
                     scratch->work_left, scratch->moves);
    MOTE_RELEASE_ALL(allocator, batch->spawn_requests.words, batch->words, batch->states, batch->cold,
                     batch->remainders, batch->sort_keys);
    mote_arena_release(&batch->arena);
}

bool mote_batch_trim(MoteBatch *batch, MoteError *error) {
    MoteHeap *heap = &batch->context->heap;
    mote_scratch_release_work(&batch->work, heap, batch->backend);
    mote_batch_release_gathered_meshes(batch);
    mote_history_trim(batch);
    MoteRunAhead *fresh =
        batch->ahead ? mote_run_ahead_create(batch->effect, batch->backend, &heap->uncounted, NULL) : NULL;
    if (fresh) {
        mote_run_ahead_destroy(batch->ahead, batch->effect, batch->backend, &heap->uncounted);
        batch->ahead = fresh;
    }
    mote_fifo_set_trim(&batch->spawn_requests, heap);
    bool trimmed = true;
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        mote_fifo_set_trim(&store->fifos, heap);
        trimmed = mote_pool_trim(&store->pool, trimmed ? error : NULL) && trimmed;
    }
    return trimmed;
}
