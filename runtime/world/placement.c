// The calls of mote/placement.h, and the automatic choice.
//
// The choice follows counted work and never time, so it is the same on any machine, apart from how long kernels take to
// build. A device does the work of elements far faster than the processor, but each of its runs has a fixed cost in
// launches, and so has the wait at the end of its step. Moving costs a copy, so the choice has hysteresis.
#include "runtime/world/placement.h"

#include "runtime/storage/batch_move.h"
#include "runtime/world/losses.h"

enum {
    // What the processor does, in units of work, in the time of a wait and of a run's launches: roughly 150 and 40 µs.
    WORK_OF_WAIT = 1 << 22,
    WORK_OF_LAUNCHES = 1 << 20,
    // An effect returns to the processor when it has less than this share of the work that took it to the device.
    RETURN_DIVISOR = 4,
    // The successive steps for which the other side must have been better.
    STEPS_TO_LEAVE_CPU = 4,
    STEPS_TO_LEAVE_DEVICE = 60,
    // Counting loop passes slows a step down, so only one in this many does it.
    STEPS_BETWEEN_COUNTS = 16,
};

// The automatic choice

// A pool must be able to grow a good deal before the device refuses it.
static bool fits_device(const MoteBatch *batch) {
    bool fits = true;
    for (const MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        fits &=
            (uint64_t)store->pool.stride * store->pool.column_count <= batch->context->backend->max_buffer_words / 2;
    }
    return fits;
}

static bool is_better_on_device(const MoteBatch *batch, MoteStepCost cost) {
    uint64_t threshold = WORK_OF_WAIT + (uint64_t)WORK_OF_LAUNCHES * cost.runs;
    return cost.element_work + batch->auto_placement.loop_work >=
           (mote_is_device(batch->backend) ? threshold / RETURN_DIVISOR : threshold);
}

// Nothing here is an error, since the batch can play on where it is.
static void place(MoteBatch *batch) {
    MoteBackend *device = batch->context->backend;
    MoteAutoPlacement *choice = &batch->auto_placement;
    bool is_on_device = batch->backend == device;
    MoteStepCost cost = batch->work.last_cost;
    if (cost.total > 0) { // Steps in which no instance is due say nothing.
        choice->loop_work = choice->steps % STEPS_BETWEEN_COUNTS == 0 ? cost.loop_work : choice->loop_work;
        choice->steps++;
        choice->misplaced_steps = is_better_on_device(batch, cost) != is_on_device ? choice->misplaced_steps + 1 : 0;
    }
    choice->counts_passes = choice->steps % STEPS_BETWEEN_COUNTS == 0;
    bool moves = false;
    if (is_on_device) {
        moves = choice->misplaced_steps >= STEPS_TO_LEAVE_DEVICE || choice->avoids_device || !fits_device(batch);
    } else if (choice->misplaced_steps >= STEPS_TO_LEAVE_CPU && !choice->avoids_device && fits_device(batch) &&
               !mote_batch_poll_kernels(batch, &moves, NULL)) {
        choice->avoids_device = true;
        return;
    }
    if (moves) {
        choice->avoids_device |= !mote_batch_move(batch, is_on_device ? device->host : device, NULL);
        choice->misplaced_steps = 0;
    }
}

void mote_world_place_automatically(MoteWorld *world) {
    const MoteBackend *backend = world->context.backend;
    for (uint32_t i = 0; mote_is_device(backend) && !backend->is_inexact && i < world->batches.occupied_count; i++) {
        // Rows that are in doubt must not reach the processor, where nothing would fault them.
        if (world->batches.occupied[i]->placement == MOTE_PLACEMENT_AUTO && !mote_world_has_losses(world)) {
            place(world->batches.occupied[i]);
        }
    }
}

// The host's choice

static bool check_placement(const MoteWorld *world, MotePlacement placement, MoteError *error) {
    if ((uint32_t)placement > MOTE_PLACEMENT_AUTO) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MotePlacement", (int)placement);
    }
    return placement != MOTE_PLACEMENT_DEVICE || mote_is_device(world->context.backend) ||
           mote_fail(error, MOTE_ERROR_UNSUPPORTED, "the world has no device; its back end is %s",
                     world->context.backend->name);
}

bool mote_world_set_default_placement(MoteWorld *world, MotePlacement placement, MoteError *error) {
    if (!check_placement(world, placement, error)) {
        return false;
    }
    world->default_placement = placement;
    return true;
}

static bool place_effect(MoteWorld *world, const MoteEffect *effect, MotePlacement placement, MoteError *error) {
    MoteBackend *backend = world->context.backend;
    MotePlacement usual = world->default_placement;
    world->default_placement = placement;
    MoteBatch *batch = mote_world_require_batch(world, effect, error);
    world->default_placement = usual;
    if (!batch || mote_world_has_losses(world)) {
        return batch != NULL;
    }
    bool stays = placement == MOTE_PLACEMENT_AUTO && !backend->is_inexact;
    if (!stays && !mote_batch_move(batch, placement == MOTE_PLACEMENT_DEVICE ? backend : backend->host, error)) {
        return false;
    }
    batch->placement = placement;
    batch->auto_placement = (MoteAutoPlacement){0};
    return true;
}

bool mote_world_place_effect(MoteWorld *world, const MoteEffect *effect, MotePlacement placement, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool placed = check_placement(world, placement, error) && place_effect(world, effect, placement, error);
    return mote_world_leave(world, mode, placed, error);
}

bool mote_world_effect_is_on_device(const MoteWorld *world, const MoteEffect *effect) {
    const MoteBatch *batch = mote_batch_list_find(&world->batches, effect);
    return batch && mote_is_device(batch->backend);
}
