// Records a run of a stage: its kernel, the removal of its dead, and its events.
//
// A system's watchdog resets a GPU that one kernel holds for seconds, so a stage with much work is spread over several
// launches. Without loops, the host sizes each launch from an estimate. With loops, the kernel also throttles itself
// (see kernels/meter.cl).
#include "backends/opencl/device/run.h"

#include <assert.h>

_Static_assert((int)KERNEL_MAX_LOOP_PASSES == MOTE_MAX_LOOP_PASSES, "kernels/layout.h must follow vm/");

// The overflow buffer

static MoteClBuffer overflow_buffer(const MoteClRun *run) {
    uint64_t words = 0;
    for (uint32_t i = MOTE_CL_MAX_OWN_BUFFERS; i < run->kernel->signature.binding_count; i++) {
        words += mote_cl_overflow_words(mote_cl_bound_columns(run, i));
    }
    return mote_cl_scratch(MOTE_CL_SCRATCH_OVERFLOW, words);
}

// Copies the bindings that have no argument of their own into the overflow buffer, or with `back` out of it. Only
// scatter sums change there, so only they are copied back.
static void copy_overflow_columns(const MoteClRun *run, bool back) {
    MoteClColumns overflow = {.buffer = overflow_buffer(run)};
    for (uint32_t i = MOTE_CL_MAX_OWN_BUFFERS; i < run->kernel->signature.binding_count; i++) {
        MoteColumns columns = mote_cl_bound_columns(run, i);
        uint64_t words = mote_cl_overflow_words(columns);
        if (words > 0 && (!back || run->kernel->signature.bindings[i].kind == MOTE_CL_BIND_SUMS)) {
            MoteClSegments all = {.tile_rows = mote_cl_utility_tile_rows(run->list)};
            Segment segment = {.count = (uint32_t)columns.stride};
            mote_cl_add_segment(run->list, &all, &segment, sizeof segment, segment.count);
            overflow.view.stride = columns.stride;
            const MoteClColumns sides[2] = {overflow, mote_cl_side_of(columns)};
            mote_cl_record_copy(run->list, all, sides[back], sides[!back], columns.count, COPY_DIRECT);
        }
        overflow.view.offset += words;
    }
}

// Launches

static void pass_buffers(const MoteClRun *run) {
    bool kills = run->dispatch->stage->usage.kills;
    mote_cl_pass(run->list, kills ? mote_cl_alive_flags(run) : (MoteClBuffer){0});
    mote_cl_pass(run->list, kills ? mote_cl_strip_ranks(run) : (MoteClBuffer){0});
    mote_cl_pass(run->list, (MoteClBuffer){.handle = run->dispatch->prepared->curves});
    uint32_t binding_count = run->kernel->signature.binding_count;
    for (uint32_t i = 0; i < binding_count && i < MOTE_CL_MAX_OWN_BUFFERS; i++) {
        mote_cl_pass(run->list, mote_cl_columns(mote_cl_bound_columns(run, i)));
    }
    if (binding_count > MOTE_CL_MAX_OWN_BUFFERS) {
        mote_cl_pass(run->list, overflow_buffer(run));
    }
}

// Few effects kill at birth, though most could, by a Lifetime of 0. So their compaction is optional.
static bool has_optional_compaction(const MoteClRun *run) {
    const MoteUsage *usage = &run->dispatch->stage->usage;
    return run->spawns && usage->kills && !usage->loops && !run->kernel->kills_newborns;
}

// Runs every tile, in as many launches as the limit on work requires.
static void record_kernel(const MoteClRun *run, const MoteClKernel *kernel, uint32_t arguments) {
    bool loops = run->dispatch->stage->usage.loops;
    uint64_t passes = run->launch_work / run->kernel->pass_work;
    uint64_t max_tiles = passes / (loops ? UNREPORTED_PASSES : 1) / run->segments.tile_rows + 1;
    MoteClLaunch launch = {.kernel = kernel, .segments = run->segments, .arguments = arguments};
    if (loops) {
        launch.halt = MOTE_CL_HALTS_WHEN_THROTTLED;
        launch.passes = passes < INT32_MAX ? (uint32_t)passes : INT32_MAX;
    } else if (has_optional_compaction(run)) {
        launch.halt = MOTE_CL_HALTS_FOR_OPTIONAL;
        launch.needs_optional = &run->kernel->kills_newborns;
    }
    for (; launch.first_tile < run->segments.tiles; launch.first_tile += (uint32_t)launch.grid.groups) {
        uint64_t left = run->segments.tiles - launch.first_tile;
        launch.grid = (MoteClGrid){(size_t)(left < max_tiles ? left : max_tiles), run->segments.tile_rows, 1};
        mote_cl_add_launch(run->list, &launch);
        pass_buffers(run);
    }
}

static void record_run(MoteClRun *run) {
    const MoteStage *stage = run->dispatch->stage;
    bool is_predicted = run->kernel->predictor.handle != NULL;
    uint32_t arguments = mote_cl_plan_stage(run);
    copy_overflow_columns(run, false);
    if (is_predicted) {
        record_kernel(run, &run->kernel->predictor, arguments);
        mote_cl_record_ranking(run);
    }
    record_kernel(run, &run->kernel->kernel, arguments);
    copy_overflow_columns(run, true);
    if (stage->usage.kills && !is_predicted) {
        run->list->condition = has_optional_compaction(run) ? &run->kernel->kills_newborns : NULL;
        mote_cl_record_ranking(run);
        mote_cl_record_compaction(run);
        run->list->condition = NULL;
    }
    if (stage->event_count > 0) {
        mote_cl_record_events(run);
    }
}

// A stage that is in no list of the runtime's is a render stage. Only if it can fault does the host wait for it.
static bool run_at_once(MoteBackend *backend, MoteClRun *run, MoteError *error) {
    const MoteDispatch *dispatch = run->dispatch;
    MoteCommandList *list = &run->list->base;
    uint32_t charged = mote_dispatch_can_fault(dispatch) ? dispatch->range_count : 0;
    assert(!dispatch->stage->usage.kills && dispatch->stage->event_count == 0 && !run->spawns);
    list->accounts = mote_list_add_results(list, (uint64_t)charged * ACCOUNT_WORDS);
    const MoteListedRun listed = {.number = 1, .usage = mote_list_add_results(list, (uint64_t)charged * USAGE_WORDS)};
    for (uint32_t i = 0; i < charged; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        mote_list_open_account(list, i, range->passes_left,
                               dispatch->work_left ? dispatch->work_left[range->instance] : 0);
    }
    run->listed = &listed;
    record_run(run);
    run->listed = NULL;
    if (!mote_opencl_end_operation(backend, error)) {
        return false;
    }
    for (uint32_t i = 0; i < charged; i++) {
        mote_list_charge_range(list, &listed, i, dispatch, &dispatch->ranges[i]);
    }
    return true;
}

bool mote_opencl_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    if (!mote_cl_stage_has_kernel(dispatch->stage)) {
        return true;
    }
    MoteClRun run = {.list = mote_opencl_begin_operation(backend),
                     .dispatch = dispatch,
                     .data = data,
                     .listed = data->options.listed,
                     .kernel = &dispatch->prepared->stages[dispatch->stage->index],
                     .launch_work = ((MoteClBackend *)backend)->launch_work,
                     .spawns = dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN};
    if (!run.listed) {
        return run_at_once(backend, &run, error);
    }
    record_run(&run);
    return true;
}
