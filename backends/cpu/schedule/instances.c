// Runs the programs in which each lane is an instance: system stages, emitter stages and setups.
//
// The instance words are columns, so a block of consecutive instances runs in place. Other blocks are copied lane by
// lane.
#include "backends/cpu/schedule/scheduler.h"

enum { LANE_COPY_COST = 12 }; // The cost of copying one word to a register or back, as MoteCpuPlan.cost counts.

static void run_block(MoteMachine *machine, const MoteCpuPlan *plan, uint32_t count, MoteBlockLayout layout) {
    MoteLaneBlock *block = &machine->block;
    block->segment_count = block->used = count;
    block->lanes = mote_round_to_groups(count);
    block->layout = layout;
    mote_machine_activate_first(machine, count);
    mote_machine_run(machine, plan);
}

// A setup writes only uniforms, which are no state, so it may run on instances that are not in the dispatch. This runs
// it in place on all from the first to the last, if that costs less than copying, and returns whether it did.
static bool run_setup_in_place(MoteMachine *machine, const MoteCpuPlan *plan) {
    const MoteDispatch *dispatch = machine->dispatch;
    if (mote_stage_runs_on_host(dispatch->stage) || dispatch->stage->setup_usage.tables.count > 0) {
        return false;
    }
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        first = range->instance < first ? range->instance : first;
        end = range->instance >= end ? range->instance + 1 : end;
    }
    first -= first % MOTE_GROUP_LANES;
    uint64_t added_lanes = mote_round_to_groups(end - first) - mote_round_to_groups(dispatch->range_count);
    if (added_lanes * plan->cost > (uint64_t)dispatch->range_count * plan->varyings.count * LANE_COPY_COST) {
        return false;
    }
    machine->block.contiguous = true;
    for (; first < end; first += plan->lanes) {
        machine->block.segments[0].row = first;
        run_block(machine, plan, end - first < plan->lanes ? end - first : plan->lanes, MOTE_LAYOUT_IN_PLACE);
    }
    return true;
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
    // Only the check of loop limits needs more than the first segment.
    for (uint32_t lane = 0; lane < (plan->loops ? count : 1); lane++) {
        block->segments[lane] = (MoteBlockSegment){&ranges[lane], 0, ranges[lane].instance, lane, 1};
    }
    block->contiguous = mismatch == 0;
    bool ends_in_spare_rows = first + count == dispatch->instance_count && first % MOTE_GROUP_LANES == 0;
    run_block(machine, plan, count, block->contiguous && ends_in_spare_rows ? MOTE_LAYOUT_IN_PLACE : MOTE_LAYOUT_LANES);
}

bool mote_cpu_run_on_host(MoteBackend *backend, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                          MoteError *error) {
    (void)error;
    const MoteCpuPlan *plan = &dispatch->prepared->plans[dispatch->stage->index][MOTE_IR_HOST];
    MoteMachine *machine = mote_cpu_begin_machine((MoteCpu *)backend, 0, dispatch);
    machine->sink = sink;
    machine->elements = (MoteColumns){(MoteBuffer *)dispatch->instance_words, 0, dispatch->instance_stride,
                                      dispatch->effect->instance_slot_count};
    if (run_setup_in_place(machine, plan)) {
        return true;
    }
    for (uint32_t done = 0; done < dispatch->range_count; done += plan->lanes) {
        uint32_t left = dispatch->range_count - done;
        run_ranges(machine, plan, dispatch->ranges + done, left < plan->lanes ? left : plan->lanes);
    }
    return true;
}
