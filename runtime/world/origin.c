// Moves the world's origin, by subtracting a vector from every position that is in world space.
#include "runtime/storage/history.h"
#include "runtime/storage/instances.h"
#include "runtime/world/level.h"
#include "runtime/world/losses.h"
#include "vm/builtins.h"

static const MoteType POINT = {MOTE_FLOAT, 3};

static void shift_rows(MoteBatch *batch, uint32_t table, const MoteVariable *point, const float origin[3]) {
    const MotePool *pool = &batch->stores[table].pool;
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        for (uint32_t axis = 0; pool->rows[instance] > 0 && axis < 3; axis++) {
            mote_shift_words(mote_mapping_at(&batch->mappings[table], point->slot + axis, pool->starts[instance]),
                             pool->rows[instance], origin[axis]);
        }
        mote_invalidate_neighbors(&batch->stores[table], instance);
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        mote_history_shift_slot(batch, table, point->slot + axis, origin[axis]);
    }
}

// Shifts a value of the pending events or records. Unless it `is_always_in_world`, an event holds it in its parent's
// space.
static void shift_pending(const MoteBatch *batch, const MoteStore *store, const MoteVariable *point,
                          bool is_always_in_world, const float origin[3]) {
    uint32_t first = mote_item_header_words(store) + point->slot;
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        for (MoteFifo rest = store->states[instance].pending; rest.count > 0;) {
            uint32_t *item = mote_fifo_next(&store->fifos, &rest);
            bool is_in_world = is_always_in_world || !(item[MOTE_EVENT_FLAGS] & MOTE_EVENT_IS_LOCAL);
            for (uint32_t axis = 0; is_in_world && axis < 3; axis++) {
                mote_shift_words(item + first + axis, 1, origin[axis]);
            }
        }
    }
}

// Shifts the particles of an emitter in world space, any emitter's pending events, or an event table's pending records.
static bool shift_table(MoteBatch *batch, uint32_t table, const float origin[3], MoteError *error) {
    static const char *const names[] = {"Position", "Initial.Position", "Previous.Position"};
    const MoteStore *store = &batch->stores[table];
    if (!mote_table_is(store->table, MOTE_TRAIT_QUEUED)) {
        return true;
    }
    const MoteLayout *fields = mote_item_layout(batch->effect, store->table);
    bool has_particles = mote_store_is_emitter(store) && !batch->effect->emitters[store->table->emitter].local_space;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const MoteVariable *point = mote_layout_find_builtin(&store->table->layout, names[i], POINT);
        if (point && has_particles) {
            shift_rows(batch, table, point, origin);
        }
        point = mote_layout_find_builtin(fields, names[i], POINT);
        if (point) {
            shift_pending(batch, store, point, mote_store_is_event(store), origin);
        }
    }
    const MoteVariable *place = batch->effect->version > 1 ? mote_layout_find(fields, MOTE_WORLD_POSITION) : NULL;
    if (place && mote_store_is_emitter(store) && mote_type_equal(place->type, POINT)) {
        shift_pending(batch, store, place, true, origin);
    }
    return !has_particles || mote_mapping_flush(&batch->mappings[table], error);
}

static void shift_owners(MoteBatch *batch, const float origin[3]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        mote_shift_words(mote_batch_column(batch, MOTE_ENGINE_POSITION + axis), batch->count, origin[axis]);
        mote_shift_words(mote_batch_column(batch, MOTE_ENGINE_PREVIOUS_POSITION + axis), batch->count, origin[axis]);
        for (uint32_t instance = 0; instance < batch->count; instance++) {
            mote_shift_words(&batch->cold[instance].frame_pose[axis], 1, origin[axis]);
        }
    }
    mote_history_shift_owners(batch, origin);
}

bool mote_world_shift_origin(MoteWorld *world, const float origin[3], MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool shifted = (isfinite(origin[0]) && isfinite(origin[1]) && isfinite(origin[2])) ||
                   mote_fail(error, MOTE_ERROR_ARGUMENT, "the new origin must be finite");
    // Everything is mapped before anything moves, so that running out of memory changes nothing.
    shifted = shifted && mote_world_map(world, error) && mote_level_shift_origin(world, origin, error);
    bool flushed = true;
    for (uint32_t i = 0; shifted && i < world->batches.occupied_count; i++) {
        MoteBatch *batch = world->batches.occupied[i];
        shift_owners(batch, origin);
        for (uint32_t table = 0; table < batch->effect->table_count; table++) {
            flushed &= shift_table(batch, table, origin, error);
        }
    }
    mote_world_unmap(world);
    return mote_world_leave(world, mode, shifted && flushed, error);
}
