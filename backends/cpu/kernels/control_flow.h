// The handlers of control flow and `kill`, which turn conditions into jumps or lane masks.
//
// A divergent `if` or `loop` derives the masks of its `inner_level` from the mask that it runs under. It jumps to its
// `target` only if no lane is left to run what follows.
#ifndef MOTE_BACKENDS_CPU_KERNELS_CONTROL_FLOW_H
#define MOTE_BACKENDS_CPU_KERNELS_CONTROL_FLOW_H

enum { MASK_WORDS = MOTE_BLOCK_LANES / 64 };

LANE_FN const MoteCpuInstruction *target_of(const MoteCpuInstruction *ip, const MoteMachine *machine) {
    return machine->plan->instructions + ip->target;
}

// Sets `selected` to the active lanes in which the instruction's test gives `wanted`. Returns whether there are any.
LANE_FN bool select_lanes(const MoteCpuInstruction *ip, MoteMachine *machine, bool wanted, MoteLaneMask *selected) {
    const MoteLaneMask *active = mote_machine_mask(machine, ip->level);
    uint64_t any = 0;
    ip->test(ip, machine);
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS; i++) {
        selected->words[i] = active->words[i] & (wanted ? machine->flags.words[i] : ~machine->flags.words[i]);
        any |= selected->words[i];
    }
    return any != 0;
}

HANDLER(run_stop) {
    (void)ip;
    (void)machine;
    return NULL;
}

HANDLER(run_jump) { return target_of(ip, machine); }

HANDLER(run_jump_if) {
    return *machine->registers[ip->sources[0]] ? target_of(ip, machine) : mote_run_next(ip, machine);
}
HANDLER(run_jump_unless) {
    return *machine->registers[ip->sources[0]] ? mote_run_next(ip, machine) : target_of(ip, machine);
}

HANDLER(run_if) {
    ip->test(ip, machine);
    const MoteLaneMask *restrict active = mote_machine_mask(machine, ip->level);
    MoteLaneMask *restrict inner = mote_machine_mask(machine, ip->inner_level);
    uint64_t any = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS; i++) {
        uint64_t lanes = active->words[i];
        uint64_t taken = lanes & machine->flags.words[i];
        inner[0].words[i] = taken;
        inner[1].words[i] = lanes ^ taken;
        any |= taken;
    }
    return any != 0 ? mote_run_next(ip, machine) : target_of(ip, machine);
}

HANDLER(run_else) {
    MoteLaneMask *inner = mote_machine_mask(machine, ip->inner_level);
    inner[0] = inner[1];
    return mote_mask_is_empty(inner) ? target_of(ip, machine) : mote_run_next(ip, machine);
}

// Narrows the block to end at the last lane of a loop's mask. If the mask is empty, it restores the whole block and
// returns false.
LANE_FN bool narrow_to(MoteMachine *machine, const MoteLaneMask *mask) {
    for (size_t i = MASK_WORDS; i-- > 0;) {
        if (mask->words[i] != 0) {
            uint32_t end = 64 * (uint32_t)(i + 1) - (uint32_t)__builtin_clzll(mask->words[i]);
            machine->block.lanes = mote_round_to_groups(end);
            return true;
        }
    }
    machine->block.lanes = mote_round_to_groups(machine->block.used);
    return false;
}

// A loop with no active lane is skipped. No lane would count its passes, so an endless one would never fault.
HANDLER(run_loop) {
    MoteLaneMask *inner = mote_machine_mask(machine, ip->inner_level);
    *inner = *mote_machine_mask(machine, ip->level);
    return mote_mask_is_empty(inner) ? target_of(ip, machine) : mote_run_next(ip, machine);
}

// Clears the leaving lanes in every mask from the loop's own to the current one.
LANE_FN const MoteCpuInstruction *leave_loop(const MoteCpuInstruction *ip, MoteMachine *machine, bool when) {
    const MoteLaneMask *leaving = &machine->flags;
    if (!select_lanes(ip, machine, when, &machine->flags)) {
        return mote_run_next(ip, machine);
    }
    for (size_t level = ip->inner_level; level <= ip->level; level++) {
        MoteLaneMask *mask = mote_machine_mask(machine, level);
        for (size_t i = 0; i < MASK_WORDS; i++) {
            mask->words[i] &= ~leaving->words[i];
        }
    }
    return narrow_to(machine, mote_machine_mask(machine, ip->inner_level)) ? mote_run_next(ip, machine)
                                                                           : target_of(ip, machine);
}

HANDLER(run_while) { return leave_loop(ip, machine, false); }
HANDLER(run_break) { return leave_loop(ip, machine, true); }

LANE_FN void count_pass(MoteMachine *machine, uint32_t level, uint32_t work) {
    MoteLoopCounters *passes = &machine->passes;
    const MoteLaneMask *mask = mote_machine_mask(machine, level);
    if (level == 0) {
        passes->shared++;
    } else {
        for (size_t lane = 0, lanes = machine->block.lanes; lane < lanes; lane += LANE_COUNT) {
            lane_store(passes->own + lane,
                       lane_load(passes->own + lane) - lane_from_flags(flags_at(mask->groups, lane)));
        }
    }
    if (machine->dispatch->work_left) {
        mote_machine_count_pass_work(machine, mask, work);
    }
}

// Counts a loop pass and jumps back. The `end` of a branch has no instruction.
HANDLER(run_end) {
    MoteLoopCounters *passes = &machine->passes;
    uint32_t level = ip->inner_level;
    const MoteLaneMask *mask = mote_machine_mask(machine, level);
    if (ip->pass_work != MOTE_NONE) {
        count_pass(machine, level, ip->pass_work);
    }
    if (--passes->until_check == 0 && !mote_machine_check_passes(machine, level)) {
        return NULL;
    }
    // A check of the limits, here or in an inner loop, may have removed the last lane.
    return level > 0 && mote_mask_is_empty(mask) ? mote_run_next(ip, machine) : target_of(ip, machine);
}

HANDLER(run_kill) {
    if (select_lanes(ip, machine, true, &machine->flags)) {
        for (size_t i = 0; i < MASK_WORDS; i++) {
            machine->killed.words[i] |= machine->flags.words[i];
        }
        machine->has_killed = true;
    }
    return mote_run_next(ip, machine);
}

#endif
