// Runs the programs in which each lane is an instance: system stages, emitter stages and setups.
//
// The instance words are columns, so a block of consecutive instances runs in place. Other blocks are copied lane by
// lane. Many instances are divided among threads, unless they make spawn requests, which the sink takes one at a time.
#include "backends/cpu/schedule/scheduler.h"

enum { LANE_COPY_COST = 12 }; // The cost of copying one word to a register or back, as MoteCpuPlan.cost counts.

typedef struct HostRun {
    const MoteCpu *cpu;
    const MoteDispatch *dispatch;
    const MoteSpawnSink *sink;
    const MoteCpuPlan *plan;
    bool covers_span; // The lanes are the instances from `first` on, and otherwise the ranges.
    uint32_t first;
    uint32_t lane_count;
    uint32_t job_count;
} HostRun;

static void run_block(MoteMachine *machine, const MoteCpuPlan *plan, uint32_t count, MoteBlockLayout layout) {
    MoteLaneBlock *block = &machine->block;
    block->segment_count = block->used = count;
    block->lanes = mote_round_to_groups(count);
    block->layout = layout;
    mote_machine_activate_first(machine, count);
    mote_machine_run(machine, plan);
    mote_tiers_count_block(mote_cpu_program(machine->dispatch, MOTE_IR_HOST));
}

// A setup writes only uniforms, which are no state, so it may run on instances that are not in the dispatch. This
// chooses to run it in place on all from the first to the last, if that costs less than copying.
static void choose_span(HostRun *run) {
    const MoteDispatch *dispatch = run->dispatch;
    if (mote_stage_runs_on_host(dispatch->stage) || dispatch->stage->setup_usage.tables.count > 0) {
        return;
    }
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        first = range->instance < first ? range->instance : first;
        end = range->instance >= end ? range->instance + 1 : end;
    }
    first -= first % MOTE_GROUP_LANES;
    uint64_t added_lanes = mote_round_to_groups(end - first) - mote_round_to_groups(dispatch->range_count);
    if (added_lanes * run->plan->cost <= (uint64_t)dispatch->range_count * run->plan->varyings.count * LANE_COPY_COST) {
        run->covers_span = true;
        run->first = first;
        run->lane_count = end - first;
    }
}

static void run_ranges(MoteMachine *machine, const MoteCpuPlan *plan, MoteRange *ranges, uint32_t count) {
    const MoteDispatch *dispatch = machine->dispatch;
    MoteLaneBlock *block = &machine->block;
    uint32_t first = ranges[0].instance;
    uint32_t mismatch = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        uint32_t instance = ranges[lane].instance;
        block->rows[lane] = instance;
        mismatch |= instance ^ (first + lane);
    }
    // Only the checks of limits need more than the first segment.
    bool is_metered = plan->loops || dispatch->stage->usage.casts;
    for (uint32_t lane = 0; lane < (is_metered ? count : 1); lane++) {
        block->segments[lane] = (MoteBlockSegment){&ranges[lane], 0, ranges[lane].instance, lane, 1};
    }
    block->contiguous = mismatch == 0;
    bool ends_in_spare_rows = first + count == dispatch->instance_count && first % MOTE_GROUP_LANES == 0;
    run_block(machine, plan, count, block->contiguous && ends_in_spare_rows ? MOTE_LAYOUT_IN_PLACE : MOTE_LAYOUT_LANES);
}

// Runs one job's share of the lanes, which is whole lane groups.
static void run_share(void *argument, uint32_t index) {
    const HostRun *run = argument;
    const MoteDispatch *dispatch = run->dispatch;
    MoteMachine *machine = mote_cpu_begin_machine(run->cpu, index, dispatch);
    machine->sink = run->sink;
    machine->elements = (MoteColumns){(MoteBuffer *)dispatch->instance_words, 0, dispatch->instance_stride,
                                      dispatch->effect->instance_slot_count};
    uint32_t share = run->job_count == 1 ? run->lane_count : mote_round_to_groups(run->lane_count / run->job_count + 1);
    uint32_t end = (index + 1) * share < run->lane_count ? (index + 1) * share : run->lane_count;
    for (uint32_t lane = index * share; lane < end; lane += run->plan->lanes) {
        uint32_t count = end - lane < run->plan->lanes ? end - lane : run->plan->lanes;
        if (run->covers_span) {
            machine->block.contiguous = true;
            machine->block.segments[0].row = run->first + lane;
            run_block(machine, run->plan, count, MOTE_LAYOUT_IN_PLACE);
        } else {
            run_ranges(machine, run->plan, dispatch->ranges + lane, count);
        }
    }
}

bool mote_cpu_run_on_host(MoteBackend *backend, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                          MoteError *error) {
    (void)error;
    const MoteCpu *cpu = (MoteCpu *)backend;
    HostRun run = {cpu,
                   dispatch,
                   sink,
                   mote_cpu_choose_plan(dispatch, MOTE_IR_HOST),
                   .lane_count = dispatch->range_count,
                   .job_count = 1};
    choose_span(&run);
    if (!sink && !dispatch->profile && run.lane_count > MOTE_GROUP_LANES) {
        run.job_count =
            mote_cpu_threads_for(cpu, (uint64_t)run.lane_count * run.plan->cost, cpu->tuning.work_per_thread);
    }
    mote_run_jobs(&cpu->jobs, run_share, &run, run.job_count);
    return true;
}
