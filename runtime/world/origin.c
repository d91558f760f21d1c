// Moves the world's origin.
#include "runtime/snapshot/format.h"

static const MoteType POINT = {MOTE_FLOAT, 3};

static void shift_words(uint32_t *words, uint32_t count, float by) {
    for (uint32_t i = 0; i < count; i++) {
        words[i] = bits_of(float_of(words[i]) - by);
    }
}

static void shift_rows(MoteGroup *group, uint32_t table, const MoteVariable *point, const float origin[3]) {
    const MotePool *pool = &group->stores[table].pool;
    for (uint32_t lane = 0; lane < group->lane_count; lane++) {
        for (uint32_t axis = 0; pool->rows[lane] > 0 && axis < 3; axis++) {
            shift_words(mote_window_at(&group->windows[table], point->slot + axis, pool->starts[lane]),
                        pool->rows[lane], origin[axis]);
        }
        mote_neighbors_go_stale(group, &group->stores[table], lane);
    }
}

static void shift_waiting(const MoteGroup *group, const MoteStore *store, const MoteVariable *point,
                          const float origin[3]) {
    uint32_t first = store->queue.width - mote_item_layout(group->effect, store->table)->slot_count + point->slot;
    for (uint32_t lane = 0; lane < group->lane_count; lane++) {
        for (MoteChain rest = store->parts[lane].waiting; rest.count > 0;) {
            uint32_t *words = mote_queue_next(&store->queue, &rest) + first;
            for (uint32_t axis = 0; axis < 3; axis++) {
                shift_words(words + axis, 1, origin[axis]);
            }
        }
    }
}

static bool shift_table(MoteGroup *group, uint32_t table, const float origin[3], MoteError *error) {
    static const char *const names[] = {"Position", "Initial.Position", "Previous.Position"};
    const MoteStore *store = &group->stores[table];
    bool has_particles =
        store->table->kind == MOTE_TABLE_EMITTER && !group->effect->emitters[store->table->emitter].local_space;
    for (size_t i = 0; (has_particles || store->table->kind == MOTE_TABLE_EVENT) && i < 3; i++) {
        const MoteVariable *point = mote_layout_find_builtin(&store->table->layout, names[i], POINT);
        if (point && has_particles) {
            shift_rows(group, table, point, origin);
        }
        point = mote_layout_find_builtin(mote_item_layout(group->effect, store->table), names[i], POINT);
        if (point) {
            shift_waiting(group, store, point, origin);
        }
    }
    return !has_particles || mote_window_store(&group->windows[table], error);
}

static bool shift_group(MoteGroup *group, const float origin[3], MoteError *error) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        shift_words(mote_words(group, MOTE_ENGINE_POSITION + axis), group->lane_count, origin[axis]);
        shift_words(mote_words(group, MOTE_ENGINE_PREVIOUS_POSITION + axis), group->lane_count, origin[axis]);
    }
    for (uint32_t table = 0; table < group->effect->table_count; table++) {
        if (!shift_table(group, table, origin, error)) {
            return false;
        }
    }
    return true;
}

bool mote_world_shift_origin(MoteWorld *world, const float origin[3], MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool shifted = (isfinite(origin[0]) && isfinite(origin[1]) && isfinite(origin[2])) ||
                   mote_fail(error, MOTE_ERROR_ARGUMENT, "the new origin must be finite");
    // All windows open before anything moves, so that running out of memory changes nothing.
    for (MoteGroup *group = world->groups; shifted && group; group = group->next) {
        shifted = mote_group_open_windows(group, MOTE_NONE, error);
    }
    for (MoteGroup *group = world->groups; group; group = group->next) {
        shifted = shifted && shift_group(group, origin, error);
        mote_group_close_windows(group);
    }
    mote_float_mode_leave(mode);
    return shifted;
}
