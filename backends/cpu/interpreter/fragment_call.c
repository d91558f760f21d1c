// Calls the generated code of a fragment, and accounts for what it has done.
#include "backends/cpu/interpreter/machine.h"

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

// Returns a number of jumps back that the range cannot afford. Each one is a pass of at least one element, except for
// one each time that a loop is entered, and no loop is entered more often than passes are made.
static int64_t find_fuel(const MoteMachine *machine, const MoteFragment *fragment) {
    const MoteRange *range = machine->block.segments[0].range;
    const uint64_t *work_left = machine->dispatch->work_left;
    uint64_t passes = smaller(__atomic_load_n(&range->passes_left, __ATOMIC_RELAXED), UINT64_MAX >> 8U);
    uint64_t least_work = UINT32_MAX;
    for (uint32_t i = 0; i < fragment->loop_count; i++) {
        least_work = smaller(least_work, fragment->pass_work[i]);
    }
    if (work_left && least_work > 0) {
        passes = smaller(passes, __atomic_load_n(&work_left[range->instance], __ATOMIC_RELAXED) / least_work);
    }
    return (int64_t)((passes + MOTE_BLOCK_LANES) * (fragment->loop_count + 1));
}

// Adds the fragment's passes to those of the block, and has the limits checked at the next chance.
static void count_passes(MoteMachine *machine, const MoteFragment *fragment) {
    MoteLoopCounters *counters = &machine->passes;
    for (uint32_t i = 0; i < fragment->loop_count; i++) {
        const uint32_t *restrict passes = machine->frame.passes[i];
        uint64_t total = 0;
        for (size_t lane = 0, lanes = (size_t)machine->frame.lanes; lane < lanes; lane++) {
            counters->own[lane] += passes[lane];
            total += passes[lane];
        }
        counters->work[0] += machine->dispatch->work_left ? total * fragment->pass_work[i] : 0;
    }
    counters->until_check = 1;
}

// A long block's masks are in the frame already, and the scheduler takes its kills from there.
static MoteFault call_on_short_block(MoteMachine *machine, const MoteFragment *fragment, uint32_t level) {
    MoteFragmentFrame *frame = &machine->frame;
    if (fragment->reads_mask) {
        memcpy(frame->flags[MOTE_FLAGS_ACTIVE], mote_machine_mask(machine, level), sizeof(MoteLaneMask));
    }
    if (!fragment->kills) {
        return fragment->function(frame);
    }
    memset(frame->flags[MOTE_FLAGS_KILLED], 0, sizeof(MoteLaneMask));
    MoteFault fault = fragment->function(frame);
    MoteLaneMask killed;
    memcpy(&killed, frame->flags[MOTE_FLAGS_KILLED], sizeof killed);
    const MoteLaneMask *active = mote_machine_mask(machine, 0);
    for (size_t i = 0; i < sizeof active->words / sizeof *active->words; i++) {
        machine->killed.words[i] |= killed.words[i] & active->words[i];
    }
    machine->has_killed = !mote_mask_is_empty(&machine->killed);
    return fault;
}

const MoteCpuInstruction *mote_handle_fragment(const MoteCpuInstruction *ip, MoteMachine *machine) {
    const MoteFragment *fragment = &machine->plan->fragments[ip->fragment];
    const MoteLaneBlock *block = &machine->block;
    MoteFragmentFrame *frame = &machine->frame;
    frame->lanes = smaller(block->lanes, ((block->used - 1) | (machine->kernels->vector_lanes - 1)) + 1);
    frame->fuel = fragment->loop_count > 0 ? find_fuel(machine, fragment) : 0;
    machine->registers[machine->plan->register_count + MOTE_POINTER_CONSTANTS] = (uint32_t *)fragment->constants;
    MoteFault fault =
        block->used > MOTE_BLOCK_LANES ? fragment->function(frame) : call_on_short_block(machine, fragment, ip->level);
    if (fault != MOTE_FAULT_NONE) {
        __atomic_store_n(&block->segments[0].range->fault, fault, __ATOMIC_RELAXED);
        machine->passes.until_check = 1;
        return NULL;
    }
    if (fragment->loop_count > 0) {
        count_passes(machine, fragment);
    }
    return mote_run_next(ip, machine);
}
