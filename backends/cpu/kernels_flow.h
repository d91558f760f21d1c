// The handlers of control flow and of `kill`, which all turn tests into jumps or masks. Part of kernels.h.
#ifndef MOTE_BACKENDS_CPU_KERNELS_FLOW_H
#define MOTE_BACKENDS_CPU_KERNELS_FLOW_H

enum { MASK_WORDS = MOTE_BLOCK_LANES / 64 };

// Sets `chosen` to the running lanes where the step's test gives `wanted`, and tells whether there are any.
LANE_FN bool choose(const MoteStep *step, MoteMachine *machine, bool wanted, MoteMask *chosen) {
    const MoteMask *running = mote_machine_mask(machine, step->level);
    uint64_t any = 0;
    step->test(step, machine);
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS; i++) {
        chosen->words[i] = running->words[i] & (wanted ? machine->flags.words[i] : ~machine->flags.words[i]);
        any |= chosen->words[i];
    }
    return any != 0;
}

HANDLER(run_stop) {
    (void)step;
    (void)machine;
    return NULL;
}

HANDLER(run_jump) {
    (void)machine;
    return step->target;
}

HANDLER(run_jump_if) { return *machine->registers[step->sources[0]] ? step->target : mote_step_on(step, machine); }
HANDLER(run_jump_unless) { return *machine->registers[step->sources[0]] ? mote_step_on(step, machine) : step->target; }

HANDLER(run_if) {
    const MoteMask *running = mote_machine_mask(machine, step->level);
    MoteMask *inner = mote_machine_mask(machine, step->arguments[0]);
    bool taken = choose(step, machine, true, &inner[0]);
    for (size_t i = 0; i < MASK_WORDS; i++) {
        inner[1].words[i] = running->words[i] & ~inner[0].words[i];
    }
    return taken ? mote_step_on(step, machine) : step->target;
}

HANDLER(run_else) {
    MoteMask *inner = mote_machine_mask(machine, step->arguments[0]);
    inner[0] = inner[1];
    return mote_mask_is_empty(inner) ? step->target : mote_step_on(step, machine);
}

// Has the steps work on no more lanes than the mask of a loop needs. False if it is empty, and then they work on all.
LANE_FN bool narrow_to(MoteMachine *machine, const MoteMask *mask) {
    for (size_t i = MASK_WORDS; i-- > 0;) {
        if (mask->words[i] != 0) {
            uint32_t end = 64 * (uint32_t)(i + 1) - (uint32_t)__builtin_clzll(mask->words[i]);
            machine->block.lanes = mote_whole_groups(end);
            return true;
        }
    }
    machine->block.lanes = mote_whole_groups(machine->block.used);
    return false;
}

// With no lane in it to count passes, nothing would end a loop that is endless.
HANDLER(run_loop) {
    MoteMask *inner = mote_machine_mask(machine, step->arguments[0]);
    *inner = *mote_machine_mask(machine, step->level);
    return mote_mask_is_empty(inner) ? step->target : mote_step_on(step, machine);
}

LANE_FN const MoteStep *leave_loop(const MoteStep *step, MoteMachine *machine, bool when) {
    const MoteMask *leaving = &machine->flags;
    if (!choose(step, machine, when, &machine->flags)) {
        return mote_step_on(step, machine);
    }
    for (size_t level = step->arguments[0]; level <= step->level; level++) {
        MoteMask *mask = mote_machine_mask(machine, level);
        for (size_t i = 0; i < MASK_WORDS; i++) {
            mask->words[i] &= ~leaving->words[i];
        }
    }
    return narrow_to(machine, mote_machine_mask(machine, step->arguments[0])) ? mote_step_on(step, machine)
                                                                              : step->target;
}

HANDLER(run_while) { return leave_loop(step, machine, false); }
HANDLER(run_break) { return leave_loop(step, machine, true); }

// Only a loop's `end` is a step.
HANDLER(run_end) {
    MotePasses *passes = &machine->passes;
    uint32_t level = step->arguments[0];
    const MoteMask *mask = mote_machine_mask(machine, level);
    if (level == 0) {
        passes->shared++;
    } else {
        for (size_t lane = 0, lanes = machine->block.lanes; lane < lanes; lane += LANE_COUNT) {
            lane_store(passes->own + lane,
                       lane_load(passes->own + lane) - lane_from_flags(flags_at(mask->groups, lane)));
        }
    }
    if (--passes->until_audit == 0 && !mote_machine_audit(machine, level)) {
        return NULL;
    }
    // An audit, here or in an inner loop, may have taken the last lane.
    return level > 0 && mote_mask_is_empty(mask) ? mote_step_on(step, machine) : step->target;
}

HANDLER(run_kill) {
    if (choose(step, machine, true, &machine->flags)) {
        for (size_t i = 0; i < MASK_WORDS; i++) {
            machine->dead.words[i] |= machine->flags.words[i];
        }
        machine->has_dead = true;
    }
    return mote_step_on(step, machine);
}

#endif
