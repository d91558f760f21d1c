// Enforces the limits on loop passes and on work.
//
// Handlers only count passes. The counts are checked at intervals and at the end of each block. A faulted range has
// undefined contents, so noticing a fault late does no harm. A search can be long, so it is charged before it runs,
// or else stops when it has used up the budget.
#include "backends/cpu/interpreter/machine.h"

enum { MAX_UNCHARGED_WORK = 1 << 20 }; // A segment's passes are checked early once they have this much work.

void mote_machine_reset_passes(MoteMachine *machine) {
    MoteLoopCounters *passes = &machine->passes;
    assert(passes->check_interval > 0);
    memset(passes->own, 0, machine->block.lanes * sizeof *passes->own);
    memset(passes->own_charged, 0, machine->block.lanes * sizeof *passes->own_charged);
    passes->shared = passes->shared_charged = 0;
    passes->until_check = passes->check_interval;
}

// Returns false if the budget is exceeded. Other threads may be charging the same one.
// NOLINTNEXTLINE(readability-non-const-parameter): the atomic builtin writes through it.
static bool charge(uint64_t *budget, uint64_t amount) {
    uint64_t left = __atomic_load_n(budget, __ATOMIC_RELAXED);
    while (left != UINT64_MAX && left >= amount) {
        if (__atomic_compare_exchange_n(budget, &left, left - amount, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            return true;
        }
    }
    return left == UINT64_MAX;
}

static uint64_t *work_budget(const MoteMachine *machine, const MoteBlockSegment *segment) {
    return &machine->dispatch->work_left[segment->range->instance];
}

// Loops

static uint32_t count_lanes(const MoteLaneMask *mask, const MoteBlockSegment *segment) {
    uint32_t count = 0;
    for (uint32_t lane = segment->lane, end = lane + segment->count; lane < end; lane = (lane | 63U) + 1) {
        uint64_t bits = mask->words[lane / 64] >> lane % 64;
        count += (uint32_t)__builtin_popcountll(end - lane < 64 ? bits & (((uint64_t)1 << (end - lane)) - 1) : bits);
    }
    return count;
}

void mote_machine_count_pass_work(MoteMachine *machine, const MoteLaneMask *mask, uint32_t work) {
    MoteLoopCounters *passes = &machine->passes;
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        passes->work[i] += (uint64_t)count_lanes(mask, &machine->block.segments[i]) * work;
        passes->until_check = passes->work[i] > MAX_UNCHARGED_WORK ? 1 : passes->until_check;
    }
}

// Charges a segment's new passes to its range's budgets. Returns the fault if a limit is exceeded.
static MoteFault check_segment(MoteMachine *machine, const MoteBlockSegment *segment) {
    MoteLoopCounters *passes = &machine->passes;
    // Tombstones make no passes. They occur only in a block of one segment, where the mask leaves them out.
    uint64_t elements = machine->block.segment_count > 1
                            ? segment->count
                            : machine->kernels->count_flags(machine->masks->groups, MOTE_BLOCK_GROUPS);
    uint64_t uncharged = elements * (passes->shared - passes->shared_charged);
    uint32_t max_own = 0;
    for (size_t lane = segment->lane, end = lane + segment->count; lane < end; lane++) {
        max_own = passes->own[lane] > max_own ? passes->own[lane] : max_own;
        uncharged += passes->own[lane] - passes->own_charged[lane];
        passes->own_charged[lane] = passes->own[lane];
    }
    if (max_own + passes->shared > MOTE_MAX_LOOP_PASSES) {
        return MOTE_FAULT_LOOP;
    }
    uint64_t work = passes->work[segment - machine->block.segments];
    bool affordable =
        charge(&segment->range->passes_left, uncharged) && (work == 0 || charge(work_budget(machine, segment), work));
    return affordable ? MOTE_FAULT_NONE : MOTE_FAULT_BUDGET;
}

static void deactivate_segment(const MoteMachine *machine, const MoteBlockSegment *segment, uint32_t level) {
    for (uint32_t i = 0; i < 2 * (level + 1); i++) {
        for (uint32_t lane = segment->lane; lane < segment->lane + segment->count; lane++) {
            machine->masks[i].words[lane / 64] &= ~((uint64_t)1 << lane % 64);
        }
    }
}

bool mote_machine_check_passes(MoteMachine *machine, uint32_t level) {
    assert(level < machine->plan->levels);
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        const MoteBlockSegment *segment = &machine->block.segments[i];
        MoteFault fault = mote_range_has_faulted(segment->range) ? MOTE_FAULT_NONE : check_segment(machine, segment);
        if (fault != MOTE_FAULT_NONE) {
            __atomic_store_n(&segment->range->fault, fault, __ATOMIC_RELAXED);
        }
        if (mote_range_has_faulted(segment->range)) {
            deactivate_segment(machine, segment, level);
        }
        machine->passes.work[i] = 0;
    }
    machine->passes.shared_charged = machine->passes.shared;
    machine->passes.until_check = machine->passes.check_interval;
    machine->block.lanes = mote_round_to_groups(machine->block.used); // A narrowed loop may have lost its last lane.
    return !mote_mask_is_empty(mote_machine_mask(machine, 0));
}

// Searches

static void charge_search(MoteMachine *machine, const MoteCpuInstruction *ip, const MoteBlockSegment *segment,
                          uint64_t work) {
    if (work > 0 && !charge(work_budget(machine, segment), work)) {
        __atomic_store_n(&segment->range->fault, MOTE_FAULT_BUDGET, __ATOMIC_RELAXED);
        deactivate_segment(machine, segment, ip->level);
        machine->passes.until_check = 1; // A narrowed loop may widen the block again only at its `end`.
    }
}

void mote_machine_charge_searches(MoteMachine *machine, const MoteCpuInstruction *ip, const MoteLaneMask *lanes,
                                  uint32_t (*work_of)(const MoteCpuInstruction *, const MoteMachine *, uint32_t lane)) {
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        const MoteBlockSegment *segment = &machine->block.segments[i];
        uint64_t left = __atomic_load_n(work_budget(machine, segment), __ATOMIC_RELAXED);
        uint64_t work = 0;
        for (uint32_t lane = mote_mask_next(lanes, segment->lane);
             lane < segment->lane + segment->count && work <= left; lane = mote_mask_next(lanes, lane + 1)) {
            work += work_of(ip, machine, lane);
        }
        charge_search(machine, ip, segment, work);
    }
}

void mote_machine_run_metered(MoteMachine *machine, const MoteCpuInstruction *ip, MoteMeteredRun *run) {
    if (!machine->dispatch->work_left) {
        run(ip, machine, 0, machine->block.used, UINT64_MAX);
        return;
    }
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        const MoteBlockSegment *segment = &machine->block.segments[i];
        uint64_t left = __atomic_load_n(work_budget(machine, segment), __ATOMIC_RELAXED);
        charge_search(machine, ip, segment, run(ip, machine, segment->lane, segment->lane + segment->count, left));
    }
}
