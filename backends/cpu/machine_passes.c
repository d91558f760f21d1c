// Holds loops to their limits. The steps only count passes; now and then, and when a block ends, the counts are
// audited.
#include "backends/cpu/machine.h"

// A range that faults holds anything afterwards, so it does no harm to notice this many passes late.
enum { PASSES_BETWEEN_AUDITS = 4096 };

void mote_machine_start_passes(MoteMachine *machine) {
    MotePasses *passes = &machine->passes;
    memset(passes->own, 0, machine->block.lanes * sizeof *passes->own);
    memset(passes->charged, 0, machine->block.lanes * sizeof *passes->charged);
    passes->shared = 0;
    passes->until_audit = PASSES_BETWEEN_AUDITS;
}

// Other threads may be charging the same range.
static bool charge(MoteRange *range, uint64_t passes) {
    uint64_t left = __atomic_load_n(&range->passes_left, __ATOMIC_RELAXED);
    while (left != UINT64_MAX && left >= passes) {
        if (__atomic_compare_exchange_n(&range->passes_left, &left, left - passes, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
            return true;
        }
    }
    return left == UINT64_MAX;
}

static MoteFault audit_segment(MotePasses *passes, const MoteSegment *segment) {
    uint32_t most = 0;
    uint64_t unpaid = 0;
    uint32_t shared = passes->shared;
    for (size_t lane = segment->lane, end = lane + segment->count; lane < end; lane++) {
        uint32_t made = passes->own[lane] + shared;
        most = made > most ? made : most;
        unpaid += made - passes->charged[lane];
        passes->charged[lane] = made;
    }
    if (most > MOTE_MAX_LOOP_PASSES) {
        return MOTE_FAULT_LOOP;
    }
    return charge(segment->range, unpaid) ? MOTE_FAULT_NONE : MOTE_FAULT_BUDGET;
}

static void retire_segment(const MoteMachine *machine, const MoteSegment *segment, uint32_t level) {
    for (uint32_t i = 0; i < 2 * (level + 1); i++) {
        for (uint32_t lane = segment->lane; lane < segment->lane + segment->count; lane++) {
            machine->masks[i].words[lane / 64] &= ~((uint64_t)1 << lane % 64);
        }
    }
}

bool mote_machine_audit(MoteMachine *machine, uint32_t level) {
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        const MoteSegment *segment = &machine->block.segments[i];
        MoteFault fault =
            mote_range_has_faulted(segment->range) ? MOTE_FAULT_NONE : audit_segment(&machine->passes, segment);
        if (fault != MOTE_FAULT_NONE) {
            __atomic_store_n(&segment->range->fault, fault, __ATOMIC_RELAXED);
        }
        if (mote_range_has_faulted(segment->range)) {
            retire_segment(machine, segment, level);
        }
    }
    machine->passes.until_audit = PASSES_BETWEEN_AUDITS;
    machine->block.lanes = mote_whole_groups(machine->block.used); // A loop may have lost its last lane.
    return !mote_mask_is_empty(mote_machine_mask(machine, 0));
}
