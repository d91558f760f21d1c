// Finds the owners of lost rows, and faults them.
#include "runtime/world/losses.h"

#include "runtime/storage/bindings.h"
#include "runtime/storage/instances.h"
#include "runtime/world/notices.h"

// Returns whether the instance has lost rows of the table. A lost copy of an asset is given up.
static bool give_up_lost_rows(MoteBatch *batch, uint32_t instance, uint32_t table, bool all_in_doubt) {
    MoteStore *store = &batch->stores[table];
    uint32_t span = store->pool.span_of[instance];
    if (span == MOTE_NONE) {
        return false;
    }
    bool is_lost = store->pool.spans[span].is_lost;
    if (!mote_table_is_asset(store->table)) {
        return is_lost || (all_in_doubt && mote_is_device(store->pool.backend) && store->pool.rows[instance] > 0);
    }
    if (is_lost) {
        mote_bind_source(mote_table_is(store->table, MOTE_TRAIT_FOLLOWS) ? mote_store_owner(store) : store, instance,
                         NULL);
    }
    return is_lost;
}

static void fault(MoteWorld *world, MoteBatch *batch, uint32_t instance) {
    batch->states[instance].faulted = true;
    batch->cold[instance].cause = MOTE_CAUSE_DEVICE;
    batch->cold[instance].fault_stage = MOTE_NONE;
    if (!batch->states[instance].stepping) {
        mote_batch_clear_instance(batch, instance);
        mote_batch_stop(batch, instance);
        world->owes_notices = batch->cold[instance].owes_notice = true;
    }
}

void mote_world_fault_lost(MoteWorld *world, MoteError *error) {
    bool all_in_doubt = world->losses_seen != world->context.backend->losses;
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        MoteBatch *batch = world->batches.occupied[i];
        for (uint32_t instance = 0; instance < batch->count; instance++) {
            bool is_lost = false;
            for (uint32_t table = 0; table < batch->effect->table_count; table++) {
                is_lost |= give_up_lost_rows(batch, instance, table, all_in_doubt);
            }
            if (is_lost && !batch->states[instance].faulted) {
                fault(world, batch, instance);
            }
        }
    }
    world->losses_seen = world->context.backend->losses;
    world->context.heap.has_lost_rows = false;
    mote_fail(error, MOTE_ERROR_DEVICE, "the device failed, and the instances whose data it held have faulted");
}

void mote_world_announce_lost(MoteWorld *world) {
    for (uint32_t i = 0; world->owes_notices && i < world->batches.occupied_count; i++) {
        MoteBatch *batch = world->batches.occupied[i];
        for (uint32_t instance = 0; instance < batch->count; instance++) {
            uint64_t step = batch->states[instance].clock.step;
            if (batch->cold[instance].owes_notice) {
                mote_notices_flag(world, batch, instance)->faulted_step = step > 0 ? step : 1;
                batch->cold[instance].owes_notice = false;
            }
        }
    }
    world->owes_notices = false;
}
