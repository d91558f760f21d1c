// Adds, removes and empties the lanes of a group.
#include "runtime/world/world.h"

static bool reserve_scratch(MoteWorld *world, size_t lanes, MoteError *error) {
    MoteHeap *heap = &world->heap;
    MoteScratch *scratch = &world->scratch;
    return mote_heap_reserve(heap, &scratch->stepping, lanes, sizeof(MoteRange), error) &&
           mote_heap_reserve(heap, &scratch->ranges, lanes, sizeof(MoteRange), error) &&
           mote_heap_reserve(heap, &scratch->others, lanes, sizeof(MoteRange), error) &&
           mote_heap_reserve(heap, &scratch->growths, lanes, sizeof(MoteGrowth), error) &&
           mote_heap_reserve(heap, &scratch->moves, lanes + 1, sizeof(MoteMove), error);
}

static bool reserve_arrays(MoteGroup *group, size_t lanes, MoteError *error) {
    MoteHeap *heap = &group->world->heap;
    for (MoteStore *store = group->stores; store < group->stores + group->effect->table_count; store++) {
        if (!mote_heap_reserve(heap, &store->parts, lanes, sizeof *store->parts, error) ||
            !mote_heap_reserve(heap, &store->old_counts, lanes, sizeof *store->old_counts, error) ||
            !mote_heap_reserve(heap, &store->asked, lanes, sizeof *store->asked, error) ||
            !mote_heap_reserve(heap, &store->pool.homes, lanes, sizeof *store->pool.homes, error)) {
            return false;
        }
    }
    return mote_heap_reserve(heap, &group->lanes, lanes, sizeof *group->lanes, error) &&
           mote_heap_reserve(heap, &group->extras, lanes, sizeof *group->extras, error) &&
           mote_heap_reserve(heap, &group->remainders, lanes, group->rate_count * sizeof(double), error);
}

bool mote_group_reserve_lanes(MoteGroup *group, uint32_t count, MoteError *error) {
    if (count <= group->lane_capacity) {
        return true;
    }
    const MoteEffect *effect = group->effect;
    MoteHeap *heap = &group->world->heap;
    uint32_t capacity = (uint32_t)mote_stride_for(mote_max(count, group->lane_capacity + group->lane_capacity / 2));
    if (!reserve_scratch(group->world, capacity, error) || !reserve_arrays(group, capacity, error)) {
        return false;
    }
    uint32_t *words = mote_allocate(&heap->allocator, capacity, effect->instance_slot_count * sizeof *words);
    if (!words) {
        return mote_heap_fail(heap, error);
    }
    for (uint32_t slot = 0; group->lane_count > 0 && slot < effect->instance_slot_count; slot++) {
        memcpy(words + (size_t)slot * capacity, mote_words(group, slot), group->lane_count * sizeof *words);
    }
    mote_release(&heap->allocator, group->words);
    group->words = words;
    group->lane_capacity = capacity;
    for (uint32_t i = 0; i < effect->table_count; i++) {
        group->stores[i].pool.starts = mote_words(group, mote_start_slot(effect, i));
        group->stores[i].pool.rows = mote_words(group, mote_info_slot(effect, i, MOTE_INFO_ROWS));
    }
    return true;
}

static double *remainders_of(const MoteGroup *group, uint32_t lane) {
    return group->remainders + (size_t)lane * group->rate_count;
}

static inline void add_lanes(MoteGroup *group, uint32_t count) {
    const MoteEffect *effect = group->effect;
    const uint32_t *new_words = group->new_words;
    uint32_t first = group->lane_count;
    size_t stride = group->lane_capacity;
    uint32_t *words = group->words + first;
    for (uint32_t slot = 0, end = effect->uniform_slot; slot < end; slot++, words += stride) {
        for (uint32_t i = 0, word = new_words[slot]; i < count; i++) {
            words[i] = word;
        }
    }
    for (uint32_t lane = first; lane < first + count; lane++) {
        for (MoteStore *store = group->stores; store < group->stores + effect->table_count; store++) {
            store->parts[lane] = (MotePart){0};
            store->pool.homes[lane] = MOTE_NONE;
        }
        group->lanes[lane] = (MoteLane){.time_scale = 1.0f};
        group->extras[lane] = (MoteLaneExtra){0};
    }
    memset(remainders_of(group, first), 0, (size_t)count * group->rate_count * sizeof(double));
    group->lane_count += count;
}

uint32_t mote_group_add_lane(MoteGroup *group) {
    add_lanes(group, 1);
    return group->lane_count - 1;
}

static void empty_part(MoteGroup *group, MoteStore *store, uint32_t lane) {
    MotePart *part = &store->parts[lane];
    mote_queue_drop(store->table->kind == MOTE_TABLE_EMITTER ? &group->asks : &store->queue, &part->passing);
    mote_queue_drop(&store->queue, &part->waiting);
    *part = (MotePart){.born = part->born, .dropped = part->dropped};
    store->asked[lane] = 0;
    mote_pool_evict(&store->pool, lane);
    store->pool.rows[lane] = 0;
}

void mote_group_remove_lane(MoteGroup *group, uint32_t lane) {
    const MoteEffect *effect = group->effect;
    uint32_t last = --group->lane_count;
    for (MoteStore *store = group->stores; store < group->stores + effect->table_count; store++) {
        empty_part(group, store, lane);
        store->parts[lane] = store->parts[last];
        uint32_t home = store->pool.homes[lane] = store->pool.homes[last];
        if (home != MOTE_NONE) {
            store->pool.spans[home].lane = lane;
        }
    }
    size_t stride = group->lane_capacity;
    uint32_t *words = group->words;
    for (uint32_t slot = 0, end = effect->uniform_slot; slot < end; slot++, words += stride) {
        words[lane] = words[last];
    }
    group->lanes[lane] = group->lanes[last];
    group->extras[lane] = group->extras[last];
    memmove(remainders_of(group, lane), remainders_of(group, last), group->rate_count * sizeof(double));
}

void mote_group_reset(MoteGroup *group, uint32_t lane_count) {
    for (MoteStore *store = group->stores; store < group->stores + group->effect->table_count; store++) {
        mote_pool_clear(&store->pool);
        mote_queue_clear(&store->queue);
    }
    group->lane_count = 0;
    add_lanes(group, lane_count);
}

void mote_lane_empty(MoteGroup *group, uint32_t lane) {
    const MoteEffect *effect = group->effect;
    for (MoteStore *store = group->stores; store < group->stores + effect->table_count; store++) {
        if (!mote_table_is_asset(store->table)) {
            empty_part(group, store, lane);
        }
    }
    for (uint32_t slot = effect->system_slot; slot < effect->table_slot; slot++) {
        mote_words(group, slot)[lane] = 0;
    }
    memset(remainders_of(group, lane), 0, group->rate_count * sizeof(double));
}

bool mote_lane_reserve_grids(MoteGroup *group, uint32_t lane, MoteError *error) {
    for (MoteStore *store = group->stores; store < group->stores + group->effect->table_count; store++) {
        if (mote_table_is_grid(store->table) && !mote_pool_reserve(&store->pool, lane, store->table->capacity, error)) {
            return false;
        }
    }
    return true;
}

bool mote_lane_clear_grids(MoteGroup *group, uint32_t lane, MoteError *error) {
    for (MoteStore *store = group->stores; store < group->stores + group->effect->table_count; store++) {
        if (mote_table_is_grid(store->table)) {
            uint32_t cells = store->table->capacity;
            mote_pool_place(&store->pool, lane, cells);
            store->pool.rows[lane] = cells;
            if (!mote_pool_move(&store->pool, &(MoteMove){store->pool.starts[lane], MOTE_NONE, cells}, 1, error)) {
                return false;
            }
        }
    }
    return true;
}

void mote_lane_stop(MoteGroup *group, uint32_t lane) {
    mote_words(group, MOTE_ENGINE_STOPPED)[lane] = UINT32_MAX;
    for (uint32_t i = 0; i < group->effect->emitter_count; i++) {
        mote_emitter_store(group, i)->parts[lane].finished = true;
    }
}

void mote_lane_arrive(MoteGroup *group, uint32_t lane) {
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        mote_words(group, MOTE_ENGINE_PREVIOUS_POSITION + i)[lane] = mote_words(group, MOTE_ENGINE_POSITION + i)[lane];
    }
    group->lanes[lane].moving = false;
}

bool mote_lane_is_moving(const MoteGroup *group, uint32_t lane) {
    bool moving = false;
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        moving |= float_of(mote_words(group, MOTE_ENGINE_PREVIOUS_POSITION + i)[lane]) !=
                  float_of(mote_words(group, MOTE_ENGINE_POSITION + i)[lane]);
    }
    return moving;
}

void mote_lane_take_goal(MoteGroup *group, uint32_t lane) {
    if (group->lanes[lane].has_goal) {
        for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
            mote_words(group, MOTE_ENGINE_POSITION + i)[lane] = group->extras[lane].goal[i];
        }
        group->lanes[lane].has_goal = false;
        group->lanes[lane].moving = true;
    }
}

void mote_lane_set_asset_size(MoteGroup *group, uint32_t lane, uint32_t table, const uint32_t size[3]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        mote_words(group, mote_info_slot(group->effect, table, MOTE_INFO_SIZE_X) + axis)[lane] = size[axis];
    }
    group->stores[table].pool.rows[lane] = size[0] * size[1] * size[2];
}

void mote_lane_show_counts(MoteGroup *group, uint32_t lane) {
    uint64_t particles = 0;
    uint32_t alive = 0;
    for (uint32_t i = 0; i < group->effect->emitter_count; i++) {
        const MoteStore *store = mote_emitter_store(group, i);
        uint32_t slot = group->effect->emitters[i].engine_slot;
        mote_words(group, slot)[lane] = store->pool.rows[lane];
        mote_words(group, slot + 1)[lane] = (uint32_t)store->parts[lane].born & MOTE_ID_MASK;
        particles += store->pool.rows[lane];
        alive += mote_emitter_is_alive(store, lane);
    }
    mote_words(group, MOTE_ENGINE_SYSTEM_PARTICLES)[lane] = (uint32_t)mote_min64(particles, INT32_MAX);
    mote_words(group, MOTE_ENGINE_EMITTERS_ALIVE)[lane] = alive;
}
