// What a stage's kernel needs if it loops or searches: counting loop passes and work, and keeping a launch short.
//
// The time that loops take is known only as they run, so a launch throttles itself. Work-groups claim tiles from an
// atomic counter, and elements subtract their passes from an allowance for the launch. Once that is exhausted, groups
// that start later claim nothing and halt the list, and the host launches again for the remaining tiles. A claimed tile
// always finishes.

#define NO_TILE 0xffffffffU

// Claims the next tile for the work-group. It gives NO_TILE if the launch has exhausted its allowance, and also if the
// tile's instance has faulted, in this run or an earlier one.
LANE_FN uint take_tile(global const uint *plan, global uint *results, global const Command *command,
                       local uint *taken) {
    if (get_local_id(0) == 0) {
        global uint *throttle = results + command->halt;
        *taken = NO_TILE;
        if (count_of(results, command->is_halted) || atomic_or(throttle + HALT_EXHAUSTED, 0U)) {
            if (command->halt != 0) {
                raise_halt(results, command);
            }
        } else {
            uint number = command->first_tile + atomic_inc(throttle + HALT_TILES_CLAIMED);
            uint position = find_tile(plan, command, number).segment->position;
            uint accounts = ((global const StageArguments *)(plan + command->arguments))->accounts;
            bool has_faulted = atomic_or(results + accounts + position * ACCOUNT_WORDS + ACCOUNT_FAULTED_RUN, 0U) != 0;
            *taken = has_faulted ? NO_TILE : number;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return *taken;
}

// Counts one element's loop passes and work privately, to avoid an atomic in every pass. At checkpoints, which grow
// further apart, the element reports them and checks whether its instance has faulted, which ends an endless loop
// early. A kernel without loops has accounts only under a work limit.
typedef struct Meter {
    global uint *throttle;
    global uint *account;
    global uint *usage;
    uint run;
    uint limits_passes;
    uint limits_work;
    uint passes;
    uint reported;   // The passes that have been subtracted from the instance's budget.
    uint checkpoint; // The value of `passes` at the next checkpoint.
    uint work;       // The work that has not been subtracted from the instance's budget.
} Meter;

LANE_FN Meter meter_of(global uint *results, global const Command *command, global const StageArguments *arguments,
                       StageSegment range) {
    Meter meter = {.throttle = results + command->halt,
                   .account = results + arguments->accounts + range.rows.position * ACCOUNT_WORDS,
                   .usage = results + arguments->usage + range.rows.position * USAGE_WORDS,
                   .run = arguments->number,
                   .limits_passes = range.limits_passes,
                   .limits_work = arguments->limits_work,
                   .checkpoint = UNREPORTED_PASSES};
    return meter;
}

// Moves an amount from one of the instance's 64-bit budgets to the run's usage, and faults if that overdraws it.
LANE_FN void meter_spend(const Meter *meter, uint budget, uint usage, uint amount) {
    if (amount == 0) {
        return;
    }
    if (atomic_add(meter->usage + usage, amount) > ~amount) {
        atomic_inc(meter->usage + usage + 1);
    }
    if (atomic_sub(meter->account + budget, amount) < amount && atomic_dec(meter->account + budget + 1) == 0) {
        atomic_cmpxchg(meter->account + ACCOUNT_FAULTED_RUN, 0U, meter->run);
    }
}

// Reports all that the element has counted.
LANE_FN void meter_pay(Meter *meter) {
    meter_spend(meter, ACCOUNT_PASSES_LEFT, USAGE_PASSES, meter->limits_passes ? meter->passes - meter->reported : 0U);
    meter_spend(meter, ACCOUNT_WORK_LEFT, USAGE_WORK, meter->work);
    meter->reported = meter->passes;
    meter->work = 0;
}

LANE_FN bool meter_has_faulted(const Meter *meter) { return atomic_or(meter->account + ACCOUNT_FAULTED_RUN, 0U) != 0; }

// Counts work under a work limit. Returns false if the instance is known to have faulted.
LANE_FN bool meter_work(Meter *meter, uint work) {
    meter->work += work;
    if (meter->work < UNREPORTED_WORK) {
        return true;
    }
    meter_pay(meter);
    return !meter_has_faulted(meter);
}

// Counts a pass, and its work. Returns false if the instance has faulted.
LANE_FN bool meter_pass(Meter *meter, uint work) {
    if (meter->limits_work && !meter_work(meter, work)) {
        return false;
    }
    if (++meter->passes != meter->checkpoint) {
        return true;
    }
    meter_pay(meter);
    // The passes up to the next checkpoint are subtracted from the launch's allowance in advance.
    uint ahead = min(3U * meter->passes, 16384U);
    if (atomic_sub(meter->throttle + HALT_PASSES_LEFT, ahead) < ahead) {
        atomic_or(meter->throttle + HALT_EXHAUSTED, 1U);
    }
    meter->checkpoint = min(meter->passes + ahead, KERNEL_MAX_LOOP_PASSES + 1U);
    uint fault = meter->passes > KERNEL_MAX_LOOP_PASSES ? meter->run : 0U;
    return (atomic_cmpxchg(meter->account + ACCOUNT_FAULTED_RUN, 0U, fault) | fault) == 0;
}
