// Running a stage: its plan goes up, its kernel runs, and what the host must know comes back in one piece.
#include "backends/opencl/device/filter.h"
#include "backends/opencl/device/plan.h"

_Static_assert((int)KERNEL_FAULT_LOOP == MOTE_FAULT_LOOP && (int)KERNEL_FAULT_BUDGET == MOTE_FAULT_BUDGET &&
                   (int)KERNEL_MAX_LOOP_PASSES == MOTE_MAX_LOOP_PASSES,
               "kernels/layout.h must follow vm/");

// Columns

static bool reserve_shared_buffer(const MoteRun *run, MoteError *error) {
    uint64_t words = 0;
    for (uint32_t i = MOTE_MAX_OWN_BUFFERS; i < run->kernel->signature.binding_count; i++) {
        words += mote_shared_words(mote_run_columns(run, i));
    }
    return mote_queue_reserve(&run->opencl->queue, MOTE_SCRATCH_SPARE, words, error);
}

// The columns that have no argument of their own are copied into one buffer. Only sums change, and need to go back.
static bool copy_shared_columns(const MoteRun *run, bool back, MoteError *error) {
    const MoteQueue *queue = &run->opencl->queue;
    size_t at = 0;
    for (uint32_t i = MOTE_MAX_OWN_BUFFERS; i < run->kernel->signature.binding_count; i++) {
        MoteColumns columns = mote_run_columns(run, i);
        size_t size = (size_t)mote_shared_words(columns) * sizeof(uint32_t);
        const cl_mem buffers[2] = {mote_memory_of(columns), queue->scratch[MOTE_SCRATCH_SPARE]};
        const size_t offsets[2] = {(size_t)columns.offset * sizeof(uint32_t), at};
        if (size > 0 && (!back || run->kernel->signature.bindings[i].kind == MOTE_BIND_SUMS) &&
            !mote_cl_check(clEnqueueCopyBuffer(queue->commands, buffers[back], buffers[!back], offsets[back],
                                               offsets[!back], size, 0, NULL, NULL),
                           "clEnqueueCopyBuffer", error)) {
            return false;
        }
        at += size;
    }
    return true;
}

// Outcomes

static size_t outcome_words(const MoteRun *run) { return outcome_at(run->dispatch->range_count); }

static bool reserve_outcomes(const MoteRun *run, MoteError *error) {
    const MoteUsage *usage = &run->dispatch->stage->usage;
    MoteQueue *queue = &run->opencl->queue;
    if (!usage->kills && !usage->loops) {
        return true;
    }
    if (!mote_reserve(&queue->allocator, &run->opencl->outcomes, outcome_words(run), sizeof(uint32_t))) {
        return mote_fail_memory(error);
    }
    return mote_queue_reserve(queue, MOTE_SCRATCH_OUTCOMES, outcome_words(run), error) &&
           mote_queue_reserve(queue, MOTE_SCRATCH_ALIVE, usage->kills ? run->row_end : 0, error);
}

// Sets the pace of the next launch, and the budgets of the first `range_count` ranges. The others stay as they are.
static bool upload_allowance(MoteQueue *queue, uint32_t passes, const MoteRange *ranges, uint32_t range_count,
                             MoteError *error) {
    size_t size = outcome_at(range_count);
    uint32_t *words = mote_queue_stage(queue, size, error);
    if (!words) {
        return false;
    }
    memset(words, 0, size * sizeof *words);
    words[PACE_PASSES_LEFT] = passes;
    for (uint32_t i = 0; i < range_count; i++) {
        words[outcome_at(i) + OUTCOME_BUDGET_LOW] = (uint32_t)ranges[i].passes_left;
        words[outcome_at(i) + OUTCOME_BUDGET_HIGH] = (uint32_t)(ranges[i].passes_left >> 32U);
    }
    return mote_queue_upload(queue, MOTE_SCRATCH_OUTCOMES, words, size, error);
}

static bool read_outcomes(const MoteRun *run, MoteError *error) {
    MoteOpencl *opencl = run->opencl;
    return mote_queue_read_scratch(&opencl->queue, MOTE_SCRATCH_OUTCOMES, 0, outcome_words(run), opencl->outcomes,
                                   error);
}

// Returns how many died.
static uint32_t take_outcome(const MoteRun *run, uint32_t index) {
    MoteRange *range = &run->dispatch->ranges[index];
    const uint32_t *outcome = run->opencl->outcomes + outcome_at(index);
    const MoteUsage *usage = &run->dispatch->stage->usage;
    if (usage->loops) {
        uint64_t left = (uint64_t)outcome[OUTCOME_BUDGET_HIGH] << 32U | outcome[OUTCOME_BUDGET_LOW];
        range->fault = (MoteFault)outcome[OUTCOME_FAULT];
        range->passes_left = left <= range->passes_left ? left : 0; // An overdrawn budget has wrapped.
    }
    uint32_t dead = usage->kills ? range->count - mote_run_skipped(run, range) - outcome[OUTCOME_SURVIVORS] : 0;
    range->count -= range->fault == MOTE_FAULT_NONE ? dead : 0;
    return dead;
}

// Launches

// With no `dispatch`, the kernel gets none of its own buffers.
static bool launch_tiles(const MoteRun *run, size_t first, size_t count, MoteError *error) {
    MoteLaunch launch = {.queue = &run->opencl->queue, .kernel = &run->kernel->kernel};
    mote_pass_scratch(&launch, MOTE_SCRATCH_PLAN);
    mote_pass_scratch(&launch, MOTE_SCRATCH_OUTCOMES);
    mote_pass_scratch(&launch, MOTE_SCRATCH_ALIVE);
    mote_pass_buffer(&launch, run->dispatch ? run->dispatch->prepared->curves : NULL);
    mote_pass_word(&launch, (uint32_t)first);
    uint32_t binding_count = run->kernel->signature.binding_count;
    for (uint32_t i = 0; i < binding_count && i < MOTE_MAX_OWN_BUFFERS; i++) {
        mote_pass_buffer(&launch, run->dispatch ? mote_memory_of(mote_run_columns(run, i)) : NULL);
    }
    if (binding_count > MOTE_MAX_OWN_BUFFERS) {
        mote_pass_scratch(&launch, MOTE_SCRATCH_SPARE);
    }
    return mote_launch(&launch, count, run->group_size, 1, error);
}

// A system resets a GPU that one kernel holds for seconds, so more work than one launch may do is spread over several.
// Afterwards the outcomes have been read, if the stage has any.
static bool launch_all_tiles(const MoteRun *run, const MoteSegments *mortals, MoteError *error) {
    const MoteDispatch *dispatch = run->dispatch;
    MoteQueue *queue = &run->opencl->queue;
    bool loops = dispatch->stage->usage.loops;
    uint64_t passes = run->opencl->launch_work / run->kernel->pass_work;
    uint64_t most_tiles = passes / (loops ? UNREPORTED_PASSES : 1) / run->group_size + 1;
    uint32_t allowed = passes < INT32_MAX ? (uint32_t)passes : INT32_MAX;
    for (size_t done = 0; done < run->tile_count;) {
        bool may_end = run->tile_count - done <= most_tiles;
        bool counts = may_end && dispatch->stage->usage.kills;
        size_t count = may_end ? run->tile_count - done : (size_t)most_tiles;
        uint32_t budgets = done == 0 ? dispatch->range_count : 0;
        if ((loops && !upload_allowance(queue, allowed, dispatch->ranges, budgets, error)) ||
            !launch_tiles(run, done, count, error) || (counts && !mote_survivors_count(mortals, error)) ||
            !(loops || counts ? read_outcomes(run, error) : mote_queue_flush(queue, error))) {
            return false;
        }
        done += loops ? run->opencl->outcomes[PACE_TILES_TAKEN] : count;
    }
    return true;
}

static bool take_outcomes(const MoteRun *run, const MoteSegments *mortals, MoteError *error) {
    const MoteDispatch *dispatch = run->dispatch;
    uint32_t most_dead = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        uint32_t dead = take_outcome(run, i);
        most_dead = dead > most_dead ? dead : most_dead;
    }
    // The column past the layout holds the newborns' DeltaTime, which only particle_update has yet to read.
    uint32_t columns = dispatch->effect->tables[dispatch->stage->table].layout.slot_count + run->spawns;
    return most_dead == 0 ||
           (mote_survivors_close_up(mortals, mote_columns_part(run->data->elements, 0, columns), most_dead, error) &&
            mote_queue_flush(&run->opencl->queue, error));
}

bool mote_opencl_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    const MoteUsage *usage = &dispatch->stage->usage;
    if (!mote_stage_has_kernel(dispatch->stage)) {
        return true;
    }
    MoteRun run = mote_run_measure((MoteOpencl *)backend, dispatch, data);
    MoteSegments mortals = {0};
    return reserve_outcomes(&run, error) && mote_plan_upload(&run, error) &&
           (!usage->kills || mote_segments_of_ranges(run.opencl, dispatch->ranges, dispatch->range_count, run.spawns,
                                                     &mortals, error)) &&
           reserve_shared_buffer(&run, error) && copy_shared_columns(&run, false, error) &&
           launch_all_tiles(&run, &mortals, error) && copy_shared_columns(&run, true, error) &&
           (!(usage->kills || usage->loops) || take_outcomes(&run, &mortals, error));
}

bool mote_opencl_warm_up(MoteOpencl *opencl, const MoteStage *stage, const MoteStageKernel *kernel, MoteError *error) {
    MoteRun run = {.opencl = opencl, .kernel = kernel, .group_size = kernel->kernel.max_group_size};
    return mote_plan_upload_empty(&opencl->queue, stage, kernel->signature.binding_count, error) &&
           upload_allowance(&opencl->queue, 0, NULL, 0, error) && launch_tiles(&run, 0, 1, error);
}
