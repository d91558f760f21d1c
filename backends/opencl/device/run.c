// Runs a stage: uploads its launch plan, launches its kernel, reads back its outcomes, and removes killed elements.
//
// Only a stage that kills or can fault has outcomes, so the host does not wait for any other. A system's watchdog
// resets a GPU that one kernel holds for seconds, so a stage with much work is spread over several launches. Without
// loops, the host sizes each launch from an estimate. With loops, the kernel also throttles itself (see
// kernels/meter.cl), and reports how many tiles it ran.
#include "backends/opencl/device/compaction.h"
#include "backends/opencl/device/plan.h"

#include <assert.h>

_Static_assert((int)KERNEL_FAULT_LOOP == MOTE_FAULT_LOOP && (int)KERNEL_FAULT_BUDGET == MOTE_FAULT_BUDGET &&
                   (int)KERNEL_MAX_LOOP_PASSES == MOTE_MAX_LOOP_PASSES,
               "kernels/layout.h must follow vm/");

// The overflow buffer

static bool reserve_overflow_buffer(const MoteClRun *run, MoteError *error) {
    uint64_t words = 0;
    for (uint32_t i = MOTE_CL_MAX_OWN_BUFFERS; i < run->kernel->signature.binding_count; i++) {
        words += mote_cl_overflow_words(mote_cl_bound_columns(run, i));
    }
    return mote_cl_queue_reserve(&run->opencl->queue, MOTE_CL_SCRATCH_TEMPORARY, words, error);
}

// Copies the bindings that have no argument of their own into the overflow buffer, or with `back` out of it. Only
// scatter sums change there, so only they are copied back.
static bool copy_overflow_columns(const MoteClRun *run, bool back, MoteError *error) {
    MoteClQueue *queue = &run->opencl->queue;
    size_t at = 0;
    for (uint32_t i = MOTE_CL_MAX_OWN_BUFFERS; i < run->kernel->signature.binding_count; i++) {
        MoteColumns columns = mote_cl_bound_columns(run, i);
        size_t size = (size_t)mote_cl_overflow_words(columns) * sizeof(uint32_t);
        const cl_mem buffers[2] = {mote_cl_buffer_of(columns), queue->scratch[MOTE_CL_SCRATCH_TEMPORARY]};
        const size_t offsets[2] = {(size_t)columns.offset * sizeof(uint32_t), at};
        if (size > 0 && (!back || run->kernel->signature.bindings[i].kind == MOTE_CL_BIND_SUMS) &&
            !mote_cl_queue_copy(queue, buffers[!back], offsets[!back], buffers[back], offsets[back], size, error)) {
            return false;
        }
        at += size;
    }
    return true;
}

// Outcomes

static bool can_fault(const MoteDispatch *dispatch) {
    const MoteUsage *usage = &dispatch->stage->usage;
    return dispatch->work_left ? mote_usage_is_metered(usage) : usage->loops;
}

static size_t outcome_words(const MoteClRun *run) { return outcome_at(run->dispatch->range_count); }

static bool reserve_outcomes(const MoteClRun *run, MoteError *error) {
    const MoteUsage *usage = &run->dispatch->stage->usage;
    MoteClQueue *queue = &run->opencl->queue;
    if (!usage->kills && !can_fault(run->dispatch)) {
        return true;
    }
    if (!mote_reserve(&queue->allocator, &run->opencl->outcomes, outcome_words(run), sizeof(uint32_t))) {
        return mote_fail_memory(error);
    }
    return mote_cl_queue_reserve(queue, MOTE_CL_SCRATCH_OUTCOMES, outcome_words(run), error) &&
           mote_cl_queue_reserve(queue, MOTE_CL_SCRATCH_ALIVE, usage->kills ? run->row_end : 0, error);
}

static void write_budget(uint32_t *words, uint64_t budget) {
    words[0] = (uint32_t)budget;
    words[1] = (uint32_t)(budget >> 32U);
}

static void read_budget(uint64_t *budget, const uint32_t *words) {
    uint64_t left = (uint64_t)words[1] << 32U | words[0];
    *budget = left <= *budget ? left : 0; // An overdrawn budget has wrapped.
}

// Resets the throttle for a launch that may make `passes` loop passes. If a dispatch is given, it also resets the
// outcomes of its ranges to no fault and their full budgets.
static bool upload_limits(MoteClQueue *queue, uint32_t passes, const MoteDispatch *dispatch, MoteError *error) {
    uint32_t range_count = dispatch ? dispatch->range_count : 0;
    size_t size = outcome_at(range_count);
    uint32_t *words = mote_cl_queue_begin_upload(queue, size, error);
    if (!words) {
        return false;
    }
    memset(words, 0, size * sizeof *words);
    words[THROTTLE_PASSES_LEFT] = passes;
    for (uint32_t i = 0; i < range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        write_budget(words + outcome_at(i) + OUTCOME_PASSES_LEFT, range->passes_left);
        if (dispatch->work_left) {
            write_budget(words + outcome_at(i) + OUTCOME_WORK_LEFT, dispatch->work_left[range->instance]);
        }
    }
    return mote_cl_queue_upload(queue, MOTE_CL_SCRATCH_OUTCOMES, words, size, error);
}

static bool read_outcomes(const MoteClRun *run, MoteError *error) {
    MoteClBackend *opencl = run->opencl;
    return mote_cl_queue_read_scratch(&opencl->queue, MOTE_CL_SCRATCH_OUTCOMES, 0,
                                      outcome_words(run) * sizeof(uint32_t), opencl->outcomes, error);
}

// Updates a range's fault, budgets and count from its outcome. Returns the number of elements that were killed.
static uint32_t apply_outcome(const MoteClRun *run, uint32_t index) {
    assert(index < run->dispatch->range_count);
    MoteRange *range = &run->dispatch->ranges[index];
    const uint32_t *outcome = run->opencl->outcomes + outcome_at(index);
    const MoteUsage *usage = &run->dispatch->stage->usage;
    if (can_fault(run->dispatch)) {
        range->fault = (MoteFault)outcome[OUTCOME_FAULT];
        read_budget(&range->passes_left, outcome + OUTCOME_PASSES_LEFT);
        if (run->dispatch->work_left) {
            read_budget(&run->dispatch->work_left[range->instance], outcome + OUTCOME_WORK_LEFT);
        }
    }
    uint32_t killed = usage->kills ? range->count - mote_cl_skipped_rows(run, range) - outcome[OUTCOME_SURVIVORS] : 0;
    range->count -= range->fault == MOTE_FAULT_NONE ? killed : 0;
    return killed;
}

// Launches

// A warm-up run has no `dispatch`, and passes NULL for the curves and the bindings.
static bool launch_tiles(const MoteClRun *run, size_t first, size_t count, MoteError *error) {
    MoteClLaunch launch = {.queue = &run->opencl->queue, .kernel = &run->kernel->kernel};
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_PLAN);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_OUTCOMES);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_ALIVE);
    mote_cl_pass_buffer(&launch, run->dispatch ? run->dispatch->prepared->curves : NULL);
    mote_cl_pass_word(&launch, (uint32_t)first);
    uint32_t binding_count = run->kernel->signature.binding_count;
    for (uint32_t i = 0; i < binding_count && i < MOTE_CL_MAX_OWN_BUFFERS; i++) {
        mote_cl_pass_buffer(&launch, run->dispatch ? mote_cl_buffer_of(mote_cl_bound_columns(run, i)) : NULL);
    }
    if (binding_count > MOTE_CL_MAX_OWN_BUFFERS) {
        mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_TEMPORARY);
    }
    return mote_cl_launch(&launch, count, run->group_size, 1, error);
}

// Runs every tile, in as many launches as the limit on work requires. Afterwards the outcomes have been read, if the
// stage has any. `segments` are the rows that run, and are needed only if the stage kills.
static bool launch_all_tiles(const MoteClRun *run, const MoteClSegments *segments, MoteError *error) {
    const MoteDispatch *dispatch = run->dispatch;
    MoteClQueue *queue = &run->opencl->queue;
    bool loops = dispatch->stage->usage.loops;
    uint64_t passes = run->opencl->launch_work / run->kernel->pass_work;
    uint64_t max_tiles = passes / (loops ? UNREPORTED_PASSES : 1) / run->group_size + 1;
    uint32_t allowed = passes < INT32_MAX ? (uint32_t)passes : INT32_MAX;
    for (size_t done = 0; done < run->tile_count;) {
        bool may_be_last = run->tile_count - done <= max_tiles;
        bool counts_survivors = may_be_last && dispatch->stage->usage.kills;
        size_t count = may_be_last ? run->tile_count - done : (size_t)max_tiles;
        if ((can_fault(dispatch) && !upload_limits(queue, allowed, done == 0 ? dispatch : NULL, error)) ||
            !launch_tiles(run, done, count, error) || (counts_survivors && !mote_cl_count_survivors(segments, error)) ||
            !(can_fault(dispatch) || counts_survivors ? read_outcomes(run, error)
                                                      : mote_cl_queue_flush(queue, error))) {
            return false;
        }
        assert(!loops || run->opencl->outcomes[THROTTLE_TILES_CLAIMED] <= count);
        done += loops ? run->opencl->outcomes[THROTTLE_TILES_CLAIMED] : count;
    }
    return true;
}

// Updates every range from its outcome, and removes the killed elements.
static bool apply_outcomes(const MoteClRun *run, const MoteClSegments *segments, MoteError *error) {
    const MoteDispatch *dispatch = run->dispatch;
    uint32_t max_killed = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        uint32_t killed = apply_outcome(run, i);
        max_killed = killed > max_killed ? killed : max_killed;
    }
    // The column past the layout holds the newborns' DeltaTime, which only particle_update has yet to read.
    uint32_t columns = dispatch->effect->tables[dispatch->stage->table].layout.slot_count + run->spawns;
    return max_killed == 0 || (mote_cl_compact_survivors(segments, mote_columns_part(run->data->elements, 0, columns),
                                                         max_killed, error) &&
                               mote_cl_queue_flush(&run->opencl->queue, error));
}

bool mote_opencl_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    const MoteUsage *usage = &dispatch->stage->usage;
    if (!mote_cl_stage_has_kernel(dispatch->stage)) {
        return true;
    }
    MoteClRun run = mote_cl_run_init((MoteClBackend *)backend, dispatch, data);
    MoteClSegments segments = {0};
    return reserve_outcomes(&run, error) && mote_cl_upload_plan(&run, error) &&
           (!usage->kills || mote_cl_segments_of_ranges(run.opencl, dispatch->ranges, dispatch->range_count, run.spawns,
                                                        &segments, error)) &&
           reserve_overflow_buffer(&run, error) && copy_overflow_columns(&run, false, error) &&
           launch_all_tiles(&run, &segments, error) && copy_overflow_columns(&run, true, error) &&
           (!(usage->kills || can_fault(dispatch)) || apply_outcomes(&run, &segments, error));
}

bool mote_opencl_warm_up(MoteClBackend *opencl, const MoteStage *stage, const MoteClStageKernel *kernel,
                         MoteError *error) {
    MoteClRun run = {.opencl = opencl, .kernel = kernel, .group_size = kernel->kernel.max_group_size};
    return mote_cl_upload_empty_plan(&opencl->queue, stage, kernel->signature.binding_count, error) &&
           upload_limits(&opencl->queue, 0, NULL, error) && launch_tiles(&run, 0, 1, error);
}
