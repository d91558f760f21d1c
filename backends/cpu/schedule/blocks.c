// Cuts a task into blocks, and has the machine run them.
//
// A long range runs in blocks of its own. Short ranges share blocks, so that instruction dispatch is paid once for many
// instances. A shared block runs in place if its ranges lie side by side and fill most of its lanes. Otherwise they are
// packed together in scratch memory.
#include "backends/cpu/schedule/blocks.h"

#include "backends/cpu/schedule/cell_order.h"
#include "backends/cpu/schedule/removal.h"

enum {
    MIN_BLOCK_LANES = 4 * MOTE_GROUP_LANES, // Fewer old particles than this join the newborns' block.
    PREFETCHING_LANES = 128,                // The length of a block if the plan is bound by memory.
    METERED_LANES = 64,                     // The length of a block in which a few lanes might use up the work limit.
    VECTOR_COPY_COST = 3, // The cost of copying a lane of a column to a register and back, as MoteCpuPlan.cost counts.
    LIGHT_WORK = 2,       // A plan is bound by memory up to this cost for each varying binding.
};

// Returns the flags of a segment's tombstones, or NULL if its range has none.
static const uint16_t *tombstones_of(const MoteTaskRun *run, const MoteBlockSegment *segment) {
    bool has_any = run->compaction && run->compaction->tombstones > 0;
    return has_any ? &run->task->killed_rows[segment->row / MOTE_GROUP_LANES] : NULL;
}

static void clear_flagged(uint16_t *restrict groups, const uint16_t *flags, const MoteBlockSegment *segment) {
    for (size_t i = 0, count = flags ? mote_groups_for(segment->count) : 0; i < count; i++) {
        groups[i] &= (uint16_t)~flags[i];
    }
}

static bool moves_rows_by_block(const MoteTaskRun *run) {
    return run->stage->usage.kills && (mote_compacts_by_block(run) || mote_sweeps_by_block(run));
}

static const MoteCpuPlan *plan_for(const MoteTaskRun *run, MoteIrVariant variant) {
    const MoteMachine *machine = run->machine;
    return variant == MOTE_IR_SINGLE && machine->block.in_cell_order ? machine->cell_order->plan
                                                                     : run->task->plans[variant];
}

static void run_plan(const MoteTaskRun *run, MoteIrVariant variant) {
    MoteMachine *machine = run->machine;
    machine->block.lanes = mote_round_to_groups(machine->block.used);
    if (run->stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        mote_machine_start_newborns(machine);
    }
    mote_machine_run(machine, plan_for(run, variant));
    if (variant == MOTE_IR_SINGLE && machine->block.in_cell_order) {
        mote_tiers_count_block(mote_cpu_program(machine->dispatch, MOTE_NATIVE_IN_CELL_ORDER));
    }
    mote_tiers_count_block(mote_cpu_program(machine->dispatch, variant));
}

static void run_block(MoteTaskRun *run, MoteIrVariant variant) {
    run_plan(run, variant);
    if (run->machine->has_killed || run->removed > 0) {
        mote_remove_killed(run);
    }
}

// Blocks of one range

// A loop pass is charged for the active lanes alone, but it takes the time of the idle lanes before them too.
static bool hides_work(const MoteMachine *machine, const MoteCpuPlan *plan) {
    return machine->dispatch->work_left && plan->loops && plan->levels > 1;
}

// Returns how many of `count` elements from `index` on the next block gets. If memory is the interpreter's bottleneck,
// short blocks keep requests for all columns in flight at once.
static uint32_t choose_block_length(const MoteTaskRun *run, MoteIrVariant variant, uint32_t index, uint32_t count) {
    const MoteCpuPlan *plan = plan_for(run, variant);
    if (plan->runs_long_blocks && run->machine->block.layout == MOTE_LAYOUT_IN_PLACE) {
        return mote_long_block_lanes(plan, &run->machine->dispatch->effect->tables[run->stage->table], index, count);
    }
    bool is_memory_bound = run->machine->prefetches && plan->cost <= LIGHT_WORK * plan->varyings.count;
    uint32_t lanes = hides_work(run->machine, plan) ? METERED_LANES
                     : is_memory_bound              ? PREFETCHING_LANES
                                                    : MOTE_BLOCK_LANES;
    lanes = lanes < plan->lanes ? lanes : plan->lanes;
    return count < lanes ? count : lanes;
}

// Tombstones that are to be removed in this run count as killed.
static void run_short_block(MoteTaskRun *run, MoteIrVariant variant) {
    MoteMachine *machine = run->machine;
    const MoteBlockSegment *segment = machine->block.segments;
    const uint16_t *tombstones = tombstones_of(run, segment);
    mote_machine_activate_first(machine, segment->count);
    clear_flagged(mote_machine_mask(machine, 0)->groups, tombstones, segment);
    run_plan(run, variant);
    for (size_t i = 0; tombstones && mote_compacts_by_block(run) && i < mote_groups_for(segment->count); i++) {
        machine->killed.groups[i] |= tombstones[i];
        machine->has_killed = true;
    }
    if (machine->has_killed || run->removed > 0) {
        mote_remove_killed(run);
    }
}

// The killed lanes start as the tombstones, and killing one again does no harm. So only the lanes past the end need to
// be cleared afterwards.
static void run_long_block(MoteTaskRun *run, const MoteCpuPlan *plan) {
    MoteMachine *machine = run->machine;
    const MoteBlockSegment *segment = machine->block.segments;
    const uint16_t *tombstones = tombstones_of(run, segment);
    size_t groups = mote_groups_for(segment->count);
    uint16_t last_group = (uint16_t)(UINT16_MAX >> (groups * MOTE_GROUP_LANES - segment->count));
    uint16_t *killed = machine->frame.flags[MOTE_FLAGS_KILLED];
    if (plan->reads_mask) {
        uint16_t *active = memset(machine->frame.flags[MOTE_FLAGS_ACTIVE], UINT8_MAX, groups * sizeof *active);
        active[groups - 1] = last_group;
        clear_flagged(active, tombstones, segment);
    }
    if (!run->stage->usage.kills) {
        run_plan(run, MOTE_IR_SINGLE);
        return;
    }
    tombstones ? memcpy(killed, tombstones, groups * sizeof *killed) : memset(killed, 0, groups * sizeof *killed);
    run_plan(run, MOTE_IR_SINGLE);
    killed[groups - 1] &= last_group;
    if (mote_compacts_by_block(run)) {
        mote_compact_segment(run, segment, killed);
    } else {
        memcpy(run->task->killed_rows + segment->row / MOTE_GROUP_LANES, killed, groups * sizeof *killed);
        run->flagged |= !mote_keeps_tombstones(run) && machine->kernels->count_flags(killed, (uint32_t)groups) > 0;
    }
}

// Returns the index from which blocks need the mixed plan, because newborns have a DeltaTime of their own. Returns
// UINT32_MAX if no block does.
static uint32_t first_mixed_index(const MoteTaskRun *run, const MoteRange *range, uint32_t end) {
    if (run->stage->kind != MOTE_STAGE_PARTICLE_UPDATE || !run->stage->usage.engine[MOTE_ENGINE_DELTA_TIME]) {
        return UINT32_MAX;
    }
    if (run->machine->block.in_cell_order) {
        return range->old_count < range->count ? 0 : UINT32_MAX;
    }
    return range->old_count < end ? range->old_count / MOTE_GROUP_LANES * MOTE_GROUP_LANES : UINT32_MAX;
}

static void run_own_block(MoteTaskRun *run, MoteIrVariant variant, MoteRange *range, uint32_t index, uint32_t count) {
    MoteLaneBlock *block = &run->machine->block;
    const MoteCellOrder *cell_order = run->machine->cell_order;
    block->segments[0] = (MoteBlockSegment){range, index, range->start + index, 0, count};
    block->segment_count = 1;
    block->used = count;
    block->contiguous = !block->in_cell_order;
    if (block->in_cell_order) {
        mote_cell_order_assign_lanes(cell_order, block);
    }
    if (count > MOTE_BLOCK_LANES) {
        run_long_block(run, plan_for(run, variant));
    } else {
        run_short_block(run, variant);
    }
    if (mote_sweeps_by_block(run)) {
        mote_sweep_segment(run, block->segments);
    }
    if (block->in_cell_order && run->task->plans[variant]->loops) {
        mote_cell_order_save_passes(cell_order, block, run->machine->passes.own);
    }
}

// Runs the whole long blocks from `index` up to `end` from the last to the first, if the task asks for that and no row
// moves. Returns the index after them.
static uint32_t run_backwards(MoteTaskRun *run, MoteRange *range, uint32_t index, uint32_t end) {
    const MoteCpuPlan *plan = run->task->plans[MOTE_IR_SINGLE];
    if (!run->task->runs_backwards || !plan->runs_long_blocks || plan->has_stencils || end < index ||
        run->machine->block.layout != MOTE_LAYOUT_IN_PLACE || moves_rows_by_block(run)) {
        return index;
    }
    end -= (end - index) % MOTE_GROUP_LANES;
    for (uint32_t left = end - index, count; left > 0; left -= count) {
        count = left < MOTE_LONG_BLOCK_LANES ? left : MOTE_LONG_BLOCK_LANES;
        run_own_block(run, MOTE_IR_SINGLE, range, index + left - count, count);
    }
    return end;
}

// Runs the elements of a range from `index` up to `end`, in blocks of their own.
static void run_alone(MoteTaskRun *run, MoteRange *range, uint32_t index, uint32_t end) {
    MoteLaneBlock *block = &run->machine->block;
    const MoteCellOrder *cell_order = run->machine->cell_order;
    block->in_cell_order = cell_order && range->count >= cell_order->min_rows;
    uint32_t newborn = first_mixed_index(run, range, end);
    bool spawning = run->stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    // A task that ends inside a lane group must not write the rest of that group, which is another task's.
    bool owns_groups = index % MOTE_GROUP_LANES == 0 && (end % MOTE_GROUP_LANES == 0 || end == range->count);
    block->layout = owns_groups && !spawning && !block->in_cell_order ? MOTE_LAYOUT_IN_PLACE : MOTE_LAYOUT_LANES;
    run->compaction = spawning ? NULL : mote_compaction_state(run->task->tombstones, range->start);
    assert(!run->compaction || block->layout == MOTE_LAYOUT_IN_PLACE);
    index = run_backwards(run, range, index, newborn < end ? newborn : end);
    while (index < end && !mote_range_has_faulted(range)) {
        MoteIrVariant variant = index + MIN_BLOCK_LANES <= newborn ? MOTE_IR_SINGLE : MOTE_IR_MIXED;
        uint32_t stop = variant == MOTE_IR_SINGLE && newborn < end ? newborn : end;
        uint32_t count = choose_block_length(run, variant, index, stop - index);
        run_own_block(run, variant, range, index, count);
        index += count;
    }
    if (mote_sweeps_by_block(run)) {
        mote_tombstones_advance_sweep(run->task->tombstones, run->compaction, run->swept);
    }
    run->removed = run->swept = 0; // A fault may have cut the range short.
    run->compaction = NULL;
    block->in_cell_order = false;
}

// Blocks of several ranges

static bool is_small(const MoteTaskRun *run, const MoteRange *range) {
    return range->count - mote_range_first(range, run->stage) <= run->max_small_rows;
}

// Activates the lane groups of a range that begins at group `first`, and gives them its instance. It writes four groups
// at a time, and at least one past the range, which may stay empty.
static inline void fill_groups(uint16_t *masks, uint32_t *instances, size_t first, const MoteRange *range) {
    enum { GROUPS = sizeof(uint64_t) / sizeof *masks, LANES = GROUPS * MOTE_GROUP_LANES };
    const uint32_t instance = range->instance;
    for (uint32_t left = range->count;; left -= LANES, first += GROUPS) {
        uint64_t flags = left >= LANES ? UINT64_MAX : ((uint64_t)1 << left) - 1;
        memcpy(masks + first, &flags, sizeof flags);
        for (size_t i = 0; i < GROUPS; i++) {
            instances[first + i] = instance;
        }
        if (left < LANES) {
            return;
        }
    }
}

// Each of the next three functions fills a block with as many small ranges as fit, starting at `range`, and returns the
// range after them.

// It returns `range` itself if the ranges do not lie side by side, or if packing them costs less.
__attribute__((noinline)) static MoteRange *combine_in_place(const MoteTaskRun *run, MoteRange *range,
                                                             const MoteRange *end) {
    MoteLaneBlock *restrict block = &run->machine->block;
    const MoteCpuPlan *plan = run->task->plans[MOTE_IR_MIXED];
    MoteRange *const first = range;
    const uint32_t first_row = first->start;
    const uint32_t max_rows = run->max_small_rows;
    const uint32_t max_lanes = plan->lanes;
    uint16_t masks[MOTE_BLOCK_GROUPS + sizeof(uint64_t) / sizeof(uint16_t)] = {0};
    MoteBlockSegment *segment = block->segments;
    uint32_t elements = 0;
    uint32_t lanes = 0;
    for (; range < end && range->count <= max_rows && lanes + range->count <= max_lanes; range++) {
        uint32_t lane = range->start - first_row;
        // A range may end in one empty lane group, which costs less to run than the whole block does to copy.
        if (lane != lanes &&
            (lane != lanes + MOTE_GROUP_LANES || range[-1].start + range[-1].capacity != range->start)) {
            return first;
        }
        if (lane + range->count > max_lanes) {
            break;
        }
        lanes = lane + mote_round_to_groups(range->count);
        elements += range->count;
        *segment++ = (MoteBlockSegment){range, 0, range->start, lane, range->count};
        fill_groups(masks, block->instances, lane / MOTE_GROUP_LANES, range);
    }
    uint64_t copied = elements + (uint64_t)(range - first) * run->machine->kernels->vector_lanes / 2;
    bool is_sparse = (uint64_t)(lanes - elements) * plan->cost > copied * plan->varyings.count * VECTOR_COPY_COST;
    if (range == first || (is_sparse && !run->machine->prefetches)) {
        return first;
    }
    block->segment_count = (uint32_t)(range - first);
    block->used = segment[-1].lane + segment[-1].count;
    block->contiguous = true;
    block->layout = MOTE_LAYOUT_IN_PLACE;
    memcpy(mote_machine_mask(run->machine, 0), masks, sizeof(MoteLaneMask));
    return range;
}

static MoteRange *combine_packed(const MoteTaskRun *run, MoteRange *range, const MoteRange *end) {
    MoteLaneBlock *restrict block = &run->machine->block;
    const uint32_t vector_lanes = run->machine->kernels->vector_lanes;
    const uint32_t max_lanes = run->task->plans[MOTE_IR_MIXED]->lanes;
    MoteBlockSegment *segment = block->segments;
    size_t unit = 0;
    uint32_t lane = 0;
    // The last unit of a range must fit in the registers too.
    for (; range < end && range->count <= run->max_small_rows &&
           lane + ((range->count - 1) | (vector_lanes - 1)) < max_lanes;
         lane += range++->count) {
        const MoteBlockSegment own = *segment++ = (MoteBlockSegment){range, 0, range->start, lane, range->count};
        for (uint32_t index = 0, instance = range->instance; index < own.count; index += vector_lanes, unit++) {
            block->unit_lanes[unit] = lane + index;
            block->rows[unit] = own.row + index;
            block->instances[unit] = instance;
        }
    }
    block->segment_count = (uint32_t)(segment - block->segments);
    block->unit_count = (uint32_t)unit;
    block->used = lane;
    block->contiguous = false;
    block->layout = MOTE_LAYOUT_PACKED;
    mote_machine_activate_first(run->machine, lane);
    return range;
}

static MoteRange *combine_newborns(const MoteTaskRun *run, MoteRange *range, const MoteRange *end) {
    MoteLaneBlock *block = &run->machine->block;
    uint32_t max_lanes = run->task->plans[MOTE_IR_MIXED]->lanes;
    uint32_t lane = 0;
    MoteBlockSegment *segment = block->segments;
    for (; range < end && is_small(run, range) && lane + (range->count - range->old_count) <= max_lanes; range++) {
        if (range->count > range->old_count) {
            *segment++ = (MoteBlockSegment){range, range->old_count, range->start + range->old_count, lane,
                                            range->count - range->old_count};
        }
        for (uint32_t index = range->old_count; index < range->count; index++, lane++) {
            block->rows[lane] = range->start + index;
            block->instances[lane] = range->instance;
        }
    }
    block->segment_count = (uint32_t)(segment - block->segments);
    block->used = lane;
    block->contiguous = block->segment_count == 1;
    block->layout = MOTE_LAYOUT_LANES;
    mote_machine_activate_first(run->machine, lane);
    return range;
}

bool mote_cpu_run_task(MoteMachine *machine, const MoteCpuTask *task) {
    const MoteStage *stage = machine->dispatch->stage;
    bool spawning = stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    // In a block of one instance, a loop may read one row for all lanes, which costs far less than a row for each.
    const MoteCpuPlan *mixed = task->plans[MOTE_IR_MIXED];
    bool shares_little = (mixed->loops && stage->usage.tables.count > 0) || hides_work(machine, mixed);
    uint32_t limit = shares_little ? MOTE_GROUP_LANES : mixed->lanes / 2;
    MoteTaskRun run = {machine, task, stage,
                       .max_small_rows = limit < task->max_shared_rows ? limit : task->max_shared_rows};
    MoteRange *range = machine->dispatch->ranges + task->from.range;
    MoteRange *end = machine->dispatch->ranges + task->to.range; // The first range that the task does not finish.
    uint64_t unused = machine->prefetches && stage->usage.kills ? mote_find_unused_columns(&run) : 0;
    if (task->from.index > 0) {
        run_alone(&run, range, task->from.index, range == end ? task->to.index : range->count);
        range++;
    }
    while (range < end) {
        if (range + 1 < end && is_small(&run, range) && is_small(&run, range + 1)) {
            MoteRange *after = (spawning ? combine_newborns : combine_in_place)(&run, range, end);
            range = after > range ? after : combine_packed(&run, range, end);
            if (machine->block.used > 0) {
                run_block(&run, MOTE_IR_MIXED);
                mote_prefetch_unused_columns(machine, unused);
            }
        } else {
            run_alone(&run, range, mote_range_first(range, stage), range->count);
            range++;
        }
    }
    if (range == end && task->to.index > 0) {
        run_alone(&run, range, mote_range_first(range, stage), task->to.index);
    }
    return run.flagged;
}
