// Cuts ranges into blocks, has a machine run them, and removes the killed.
//
// A large range runs in blocks of its own. Small ones are packed together, so that the way from step to step is paid
// once for many: in place if they lie side by side, and otherwise through scratch.
#include "backends/cpu/blocks.h"

enum {
    FEW_LANES = 4 * MOTE_GROUP_LANES, // Not worth a block of their own, if they can share one.
    STREAMING_LANES = 128,
    LIGHT_WORK = 2, // For each column, in the units of MotePlan.cost.
};

typedef struct Walk {
    MoteMachine *machine;
    const MoteTask *task;
    const MoteStage *stage;
    uint32_t grain;
    uint32_t removed; // So far, from the range that is running.
    MoteTally *tally; // Of that range, if it keeps one.
    bool flagged;
} Walk;

// Masks

static void run_first_lanes(const MoteMachine *machine, uint32_t count) {
    MoteMask *mask = mote_machine_mask(machine, 0);
    *mask = (MoteMask){0};
    for (uint32_t i = 0; i < count / 64; i++) {
        mask->words[i] = UINT64_MAX;
    }
    if (count % 64 != 0) {
        mask->words[count / 64] = ((uint64_t)1 << count % 64) - 1;
    }
}

// Removal

static void flag_dead_rows(Walk *walk, const MoteSegment *segment) {
    const MoteMask *dead = &walk->machine->dead;
    const MoteBlock *block = &walk->machine->block;
    uint16_t *restrict flags = walk->task->dead_rows;
    walk->flagged |= !(walk->tally && walk->tally->stays);
    if (block->grain == MOTE_GROUP_LANES) {
        flags += segment->row / MOTE_GROUP_LANES;
        for (size_t i = 0, groups = mote_groups_for(segment->count); i < groups; i++) {
            flags[i] |= dead->groups[segment->lane / MOTE_GROUP_LANES + i];
        }
        return;
    }
    uint32_t end = segment->lane + segment->count;
    for (uint32_t lane = mote_mask_next(dead, segment->lane); lane < end; lane = mote_mask_next(dead, lane + 1)) {
        // Another thread may have other rows of the group.
        uint32_t row = block->shuffled ? block->rows[lane] : segment->row + (lane - segment->lane);
        __atomic_fetch_or(&flags[row / MOTE_GROUP_LANES], (uint16_t)(1U << row % MOTE_GROUP_LANES), __ATOMIC_RELAXED);
    }
}

// While the block is still in the cache. The count goes down only once the range is done, since it marks the end.
static void close_up(Walk *walk, const MoteSegment *segment) {
    const MoteMachine *machine = walk->machine;
    const uint16_t *dead = &machine->dead.groups[segment->lane / MOTE_GROUP_LANES];
    walk->removed += machine->kernels->compact(mote_columns_to_compact(machine->dispatch, machine->data), segment->row,
                                               walk->removed, dead, mote_groups_for(segment->count));
    if (segment->index + segment->count == segment->range->count) {
        segment->range->count -= walk->removed;
        walk->removed = 0;
    }
}

static bool closes_up(const Walk *walk) { return !walk->task->defers && !(walk->tally && walk->tally->stays); }

// Takes the holes of a block out of its mask. If they are to go now, they count as killed.
static void pass_over_holes(Walk *walk, const MoteSegment *segment) {
    MoteMachine *machine = walk->machine;
    MoteMask *mask = mote_machine_mask(machine, 0);
    const uint16_t *restrict flags = &walk->task->dead_rows[segment->row / MOTE_GROUP_LANES];
    size_t groups = mote_groups_for(segment->count);
    for (size_t i = 0; i < groups; i++) {
        mask->groups[i] &= (uint16_t)~flags[i];
    }
    if (closes_up(walk)) {
        memcpy(&machine->dead, flags, groups * sizeof *flags);
        machine->has_dead = true;
    }
}

static void remove_dead(Walk *walk) {
    MoteMachine *machine = walk->machine;
    const MoteBlock *block = &machine->block;
    const MoteSegment *segment = block->segments;
    for (uint32_t lane = walk->removed > 0 ? 0 : mote_mask_next(&machine->dead, 0); lane < block->used;
         lane = mote_mask_next(&machine->dead, segment->lane + segment->count)) {
        while (segment->lane + segment->count <= lane) {
            segment++;
        }
        if (!closes_up(walk)) {
            flag_dead_rows(walk, segment);
        } else {
            close_up(walk, segment);
        }
    }
    machine->dead = (MoteMask){0};
    machine->has_dead = false;
}

static void run_block(Walk *walk, MotePlanKind kind) {
    MoteMachine *machine = walk->machine;
    machine->block.lanes = mote_whole_groups(machine->block.used);
    machine->block.grain = machine->block.shuffled ? 1 : walk->grain;
    if (walk->stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        mote_machine_give_birth(machine);
    }
    mote_machine_run(machine, &walk->task->plans[kind]);
    if (machine->has_dead || walk->removed > 0) {
        remove_dead(walk);
    }
}

// Blocks of one range

// Where memory is the limit, short blocks keep requests for all columns under way at once.
static uint32_t longest_block(const Walk *walk, MotePlanKind kind) {
    const MotePlan *plan = &walk->task->plans[kind];
    bool waits = walk->machine->streams && plan->cost <= LIGHT_WORK * plan->varyings.count;
    return waits && plan->lanes > STREAMING_LANES ? STREAMING_LANES : plan->lanes;
}

// From here on some have a DeltaTime of their own, which only the mixed plan allows for.
static uint32_t first_with_own_time(const Walk *walk, const MoteRange *range, uint32_t end) {
    if (walk->stage->kind != MOTE_STAGE_PARTICLE_UPDATE || !walk->stage->usage.engine[MOTE_ENGINE_DELTA_TIME]) {
        return UINT32_MAX;
    }
    if (walk->machine->block.shuffled) {
        return range->old_count < range->count ? 0 : UINT32_MAX;
    }
    return range->old_count < end ? range->old_count / MOTE_GROUP_LANES * MOTE_GROUP_LANES : UINT32_MAX;
}

static void run_alone(Walk *walk, MoteRange *range, uint32_t index, uint32_t end) {
    MoteBlock *block = &walk->machine->block;
    const MoteRoster *roster = walk->machine->roster;
    block->shuffled = roster && range->count >= MOTE_ROSTER_ROWS;
    uint32_t newborn = first_with_own_time(walk, range, end);
    walk->tally = walk->stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? NULL : mote_tally_of(walk->task->holes, range);
    while (index < end && !mote_range_has_faulted(range)) {
        MotePlanKind kind = index + FEW_LANES <= newborn ? MOTE_PLAN_SINGLE : MOTE_PLAN_MIXED;
        uint32_t stop = kind == MOTE_PLAN_SINGLE && newborn < end ? newborn : end;
        uint32_t most = longest_block(walk, kind);
        uint32_t count = stop - index < most ? stop - index : most;
        block->segments[0] = (MoteSegment){range, index, range->start + index, 0, count};
        block->segment_count = 1;
        block->used = count;
        block->contiguous = !block->shuffled;
        if (block->shuffled) {
            mote_roster_seat(roster, block);
        }
        run_first_lanes(walk->machine, count);
        if (walk->tally && walk->tally->holes > 0) {
            pass_over_holes(walk, block->segments);
        }
        run_block(walk, kind);
        if (block->shuffled && walk->task->plans[kind].loops) {
            mote_roster_note_passes(roster, block, walk->machine->passes.own);
        }
        index += count;
    }
    walk->removed = 0; // A fault may have cut the range short.
    walk->tally = NULL;
    block->shuffled = false;
}

// Blocks of several ranges

static bool is_small(const Walk *walk, const MoteRange *range) {
    // A loop may read one row for all lanes, which is far cheaper than a row for each.
    const MotePlan *plan = &walk->task->plans[MOTE_PLAN_MIXED];
    uint32_t limit = plan->loops && walk->stage->usage.tables.count > 0 ? MOTE_GROUP_LANES : plan->lanes / 2;
    return range->count - mote_range_first(range, walk->stage) <= limit;
}

// Each of the next two packs the small ranges from `range` on that fit into a block, and returns the one after them.

static MoteRange *pack_groups(const Walk *walk, MoteRange *range, const MoteRange *end) {
    MoteBlock *block = &walk->machine->block;
    MoteMask *mask = mote_machine_mask(walk->machine, 0);
    uint32_t most_groups = walk->task->plans[MOTE_PLAN_MIXED].lanes / MOTE_GROUP_LANES;
    uint32_t first_row = range->start;
    uint32_t group = 0;
    uint32_t strays = 0;
    MoteSegment *segment = block->segments;
    *mask = (MoteMask){0};
    for (; range < end && is_small(walk, range) && group + mote_groups_for(range->count) <= most_groups; range++) {
        uint32_t lane = group * MOTE_GROUP_LANES;
        uint32_t span = mote_whole_groups(range->count);
        // Running one empty group costs less than taking the whole block through scratch.
        span += range->capacity == span + MOTE_GROUP_LANES && lane + range->capacity <= most_groups * MOTE_GROUP_LANES
                    ? MOTE_GROUP_LANES
                    : 0;
        *segment++ = (MoteSegment){range, 0, range->start, lane, range->count};
        strays |= range->start ^ (first_row + lane);
        for (uint32_t index = 0; index < span; index += MOTE_GROUP_LANES, group++) {
            uint32_t left = range->count > index ? range->count - index : 0;
            mask->groups[group] = (uint16_t)((1U << (left < MOTE_GROUP_LANES ? left : MOTE_GROUP_LANES)) - 1);
            block->rows[group] = range->start + index;
            block->instances[group] = range->instance;
        }
    }
    block->segment_count = (uint32_t)(segment - block->segments);
    block->used = segment[-1].lane + segment[-1].count;
    block->contiguous = strays == 0;
    return range;
}

static MoteRange *pack_newborns(const Walk *walk, MoteRange *range, const MoteRange *end) {
    MoteBlock *block = &walk->machine->block;
    uint32_t most = walk->task->plans[MOTE_PLAN_MIXED].lanes;
    uint32_t lane = 0;
    MoteSegment *segment = block->segments;
    for (; range < end && is_small(walk, range) && lane + (range->count - range->old_count) <= most; range++) {
        if (range->count > range->old_count) {
            *segment++ = (MoteSegment){range, range->old_count, range->start + range->old_count, lane,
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
    run_first_lanes(walk->machine, lane);
    for (; lane % MOTE_GROUP_LANES != 0; lane++) {
        block->instances[lane] = block->instances[0];
    }
    return range;
}

// A bit for each of the first columns that only a removal will touch.
static uint64_t find_unused_columns(const Walk *walk) {
    const MoteBindings *bound = &walk->task->plans[MOTE_PLAN_MIXED].varyings;
    uint32_t count = mote_columns_to_compact(walk->machine->dispatch, walk->machine->data).count;
    uint64_t unused = count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
    for (const MoteBinding *binding = bound->items; binding < bound->items + bound->count; binding++) {
        unused &=
            binding->kind == MOTE_BIND_ELEMENT && binding->slot < 64 ? ~((uint64_t)1 << binding->slot) : UINT64_MAX;
    }
    return unused;
}

// Small ranges close up at once, and would wait for these columns at every death.
static void prefetch_unused_columns(const MoteMachine *machine, uint64_t unused) {
    for (; unused != 0; unused &= unused - 1) {
        const uint32_t *column = mote_host_column(machine->elements, (uint32_t)__builtin_ctzll(unused));
        mote_machine_prefetch(machine, column + machine->block.segments[0].row);
    }
}

bool mote_machine_run_task(MoteMachine *machine, const MoteTask *task) {
    const MoteStage *stage = machine->dispatch->stage;
    bool spawning = stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    Walk walk = {.machine = machine, .task = task, .stage = stage, .grain = spawning ? 1 : MOTE_GROUP_LANES};
    MoteRange *range = machine->dispatch->ranges + task->from.range;
    MoteRange *end = machine->dispatch->ranges + task->to.range; // The first that is not run to its end.
    uint64_t unused = machine->streams && stage->usage.kills ? find_unused_columns(&walk) : 0;
    if (task->from.index > 0) {
        run_alone(&walk, range, task->from.index, range == end ? task->to.index : range->count);
        range++;
    }
    while (range < end) {
        if (range + 1 < end && is_small(&walk, range) && is_small(&walk, range + 1)) {
            range = spawning ? pack_newborns(&walk, range, end) : pack_groups(&walk, range, end);
            if (machine->block.used > 0) {
                run_block(&walk, MOTE_PLAN_MIXED);
                prefetch_unused_columns(machine, unused);
            }
        } else {
            run_alone(&walk, range, mote_range_first(range, stage), range->count);
            range++;
        }
    }
    if (range == end && task->to.index > 0) {
        run_alone(&walk, range, mote_range_first(range, stage), task->to.index);
    }
    return walk.flagged;
}

void mote_machine_run_instances(MoteMachine *machine, const MotePlan *plan) {
    const MoteDispatch *dispatch = machine->dispatch;
    MoteBlock *block = &machine->block;
    for (uint32_t done = 0; done < dispatch->range_count; done += block->used) {
        MoteRange *ranges = dispatch->ranges + done;
        uint32_t count = dispatch->range_count - done < plan->lanes ? dispatch->range_count - done : plan->lanes;
        uint32_t first = ranges[0].instance;
        uint32_t strays = 0;
        for (uint32_t lane = 0; lane < count; lane++) {
            uint32_t instance = ranges[lane].instance;
            block->rows[lane] = instance;
            strays |= instance ^ (first + lane);
        }
        // Only the audit of loops needs more than the first.
        for (uint32_t lane = 0; lane < (plan->loops ? count : 1); lane++) {
            block->segments[lane] = (MoteSegment){&ranges[lane], 0, ranges[lane].instance, lane, 1};
        }
        block->segment_count = block->used = count;
        block->lanes = mote_whole_groups(count);
        block->grain = 1;
        block->contiguous = strays == 0;
        run_first_lanes(machine, count);
        mote_machine_run(machine, plan);
    }
}
