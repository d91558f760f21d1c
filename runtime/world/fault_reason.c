// Explains to the host why an instance faulted.
#include "runtime/world/fault_reason.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/world/world.h"

void mote_stage_full_name(const MoteEffect *effect, const MoteStage *stage, char name[MOTE_STAGE_NAME_SIZE]) {
    snprintf(name, MOTE_STAGE_NAME_SIZE, "%.300s.%.300s",
             stage->emitter == MOTE_NONE ? "System" : effect->tables[effect->emitters[stage->emitter].table].name,
             stage->name);
}

static void describe_loop_limits(const MoteContext *context, const char *opening, char *text, size_t size) {
    int length = snprintf(text, size, "%s the limit of %d loop passes for one element", opening, MOTE_MAX_LOOP_PASSES);
    if (context->loop_pass_limit != UINT64_MAX) {
        snprintf(text + length, size - (size_t)length, ", or the host's limit of %" PRIu64 " in one step",
                 context->loop_pass_limit);
    }
}

// Writes the end of the message, and returns the status that goes with it. A limit's value is left out if the world has
// none, as when the fault came from a snapshot.
static MoteStatus describe_cause(const MoteContext *context, MoteFaultCause cause, char *text, size_t size) {
    int length = 0;
    switch (cause) {
    case MOTE_CAUSE_LOOP_LIMIT: describe_loop_limits(context, "it passed", text, size); return MOTE_ERROR_LIMIT;
    case MOTE_CAUSE_WORK_LIMIT:
    case MOTE_CAUSE_WORK_OR_LOOP_LIMIT:
        length = snprintf(text, size, "it would have passed the world's work limit");
        if (context->work_limit > 0) {
            length += snprintf(text + length, size - (size_t)length, " of %" PRIu64, context->work_limit);
        }
        if (cause == MOTE_CAUSE_WORK_OR_LOOP_LIMIT) {
            describe_loop_limits(context, ", or", text + length, size - (size_t)length);
        }
        return MOTE_ERROR_LIMIT;
    case MOTE_CAUSE_ITERATION_LIMIT:
        snprintf(text, size, "it passed the limit of %d iterations of a stage in one step", MOTE_MAX_ITERATIONS);
        return MOTE_ERROR_LIMIT;
    case MOTE_CAUSE_MEMORY_LIMIT:
        length = snprintf(text, size, "it would have passed the world's memory limit");
        if (context->heap.limit != SIZE_MAX) {
            snprintf(text + length, size - (size_t)length, " of %zu bytes", context->heap.limit);
        }
        return MOTE_ERROR_LIMIT;
    case MOTE_CAUSE_ALLOCATOR:
        snprintf(text, size, "it ran out of memory at the limit of what the allocator or the device can give");
        return MOTE_ERROR_MEMORY;
    default: snprintf(text, size, "the device failed"); return MOTE_ERROR_DEVICE;
    }
}

bool mote_instance_fault(const MoteWorld *world, MoteInstance instance, MoteError *reason) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (!handle || !handle->batch->states[handle->instance].faulted) {
        return false;
    }
    const MoteBatch *batch = handle->batch;
    const MoteColdState *cold = &batch->cold[handle->instance];
    char stage[MOTE_STAGE_NAME_SIZE] = "the instance";
    if (cold->fault_stage != MOTE_NONE) {
        mote_stage_full_name(batch->effect, &batch->effect->stages[cold->fault_stage], stage);
    }
    char cause[256];
    MoteStatus status = describe_cause(batch->context, cold->cause, cause, sizeof cause);
    mote_fail(reason, status, "%s faulted in step %" PRIu64 ": %s", cold->former_stage ? cold->former_stage : stage,
              batch->states[handle->instance].clock.step, cause);
    return true;
}
