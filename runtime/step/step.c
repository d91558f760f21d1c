// Faults: how an instance that passes a limit leaves a step, and what the host is told of it.
#include <inttypes.h>
#include <stdio.h>

#include "runtime/world/notices.h"
#include "runtime/step/step.h"

void mote_step_fault(MoteStep *step, uint32_t lane, const MoteStage *stage, MoteCause cause) {
    MoteGroup *group = step->group;
    if (!group->lanes[lane].faulted) {
        group->lanes[lane].faulted = true;
        group->extras[lane].cause = cause;
        group->extras[lane].fault_stage = stage->index;
        step->has_faults = true;
    }
}

static void keep_error(MoteStep *step) {
    if (!step->failed && step->failure) {
        *step->failure = step->error;
    }
    step->failed = true;
}

void mote_step_fail(MoteStep *step, uint32_t lane, const MoteStage *stage) {
    if (step->error.status == MOTE_ERROR_LIMIT) {
        mote_step_fault(step, lane, stage, MOTE_CAUSE_MEMORY_LIMIT);
        return;
    }
    keep_error(step);
    mote_step_fault(step, lane, stage,
                    step->error.status == MOTE_ERROR_MEMORY ? MOTE_CAUSE_ALLOCATOR : MOTE_CAUSE_DEVICE);
}

void mote_step_fail_all(MoteStep *step, const MoteDispatch *dispatch) {
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        mote_step_fail(step, dispatch->ranges[i].instance, dispatch->stage);
    }
}

void mote_step_prune(MoteStep *step) {
    if (!step->has_faults) {
        return;
    }
    MoteGroup *group = step->group;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < step->lane_count; i++) {
        uint32_t lane = step->lanes[i].instance;
        if (!group->lanes[lane].faulted) {
            step->lanes[kept++] = step->lanes[i];
            continue;
        }
        mote_lane_empty(group, lane);
        mote_lane_stop(group, lane);
        mote_lane_take_goal(group, lane);
        mote_lane_arrive(group, lane);
        group->lanes[lane].stepping = false;
        mote_notice_faulted(group, lane);
    }
    step->lane_count = kept;
    step->has_faults = false;
    step->has_wrecks = true;
}

// A pool that is still well used would only have to grow again.
void mote_step_clear_wrecks(MoteStep *step) {
    const MoteGroup *group = step->group;
    for (uint32_t i = 0; step->has_wrecks && i < group->effect->table_count; i++) {
        MotePool *pool = &group->stores[i].pool;
        if (pool->used < pool->stride / 4 && !mote_pool_trim(pool, &step->error) &&
            step->error.status != MOTE_ERROR_LIMIT) {
            keep_error(step);
        }
    }
    step->has_wrecks = false;
}

static MoteStatus describe_cause(const MoteWorld *world, MoteCause cause, char *text, size_t size) {
    int length = 0;
    switch (cause) {
    case MOTE_CAUSE_LOOP_LIMIT:
        length = snprintf(text, size, "it passed the limit of %d loop passes for one element", MOTE_MAX_LOOP_PASSES);
        if (world->loop_pass_limit != UINT64_MAX) {
            snprintf(text + length, size - (size_t)length, ", or the host's limit of %" PRIu64 " in one step",
                     world->loop_pass_limit);
        }
        return MOTE_ERROR_LIMIT;
    case MOTE_CAUSE_ITERATION_LIMIT:
        snprintf(text, size, "it passed the limit of %d iterations of a stage in one step", MOTE_MAX_ITERATIONS);
        return MOTE_ERROR_LIMIT;
    case MOTE_CAUSE_MEMORY_LIMIT:
        length = snprintf(text, size, "it would have passed the world's memory limit");
        if (world->heap.limit != SIZE_MAX) {
            snprintf(text + length, size - (size_t)length, " of %zu bytes", world->heap.limit);
        }
        return MOTE_ERROR_LIMIT;
    case MOTE_CAUSE_ALLOCATOR:
        snprintf(text, size, "it ran out of memory at the limit of what the allocator or the device can give");
        return MOTE_ERROR_MEMORY;
    default: snprintf(text, size, "the device failed"); return MOTE_ERROR_DEVICE;
    }
}

void mote_describe_fault(const MoteGroup *group, uint32_t lane, MoteError *reason) {
    const MoteStage *stage = &group->effect->stages[group->extras[lane].fault_stage];
    char cause[160];
    MoteStatus status = describe_cause(group->world, group->extras[lane].cause, cause, sizeof cause);
    mote_fail(reason, status, "%.300s.%.300s faulted in step %" PRIu64 ": %s",
              stage->emitter == MOTE_NONE ? "System" : mote_emitter_store(group, stage->emitter)->table->name,
              stage->name, group->lanes[lane].step, cause);
}

bool mote_instance_fault(const MoteWorld *world, MoteInstance instance, MoteError *reason) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (!seat || !seat->group->lanes[seat->lane].faulted) {
        return false;
    }
    mote_describe_fault(seat->group, seat->lane, reason);
    return true;
}
