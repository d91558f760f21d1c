// What a stage's kernel needs if it loops or searches: counting loop passes and work, and keeping a launch short.
//
// The time that loops take is known only as they run, so a launch throttles itself. Work-groups claim tiles from an
// atomic counter, and elements subtract their passes from an allowance for the launch. Once that is exhausted, groups
// that start later claim nothing, and the host launches again for the remaining tiles. A claimed tile always finishes.

#define NO_TILE 0xffffffffU

// Claims the next tile for the work-group, or gives NO_TILE if the launch has exhausted its allowance.
LANE_FN uint take_tile(global uint *throttle, uint first_tile, local uint *taken) {
    if (get_local_id(0) == 0) {
        *taken = atomic_or(throttle + THROTTLE_EXHAUSTED, 0U)
                     ? NO_TILE
                     : first_tile + atomic_inc(throttle + THROTTLE_TILES_CLAIMED);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return *taken;
}

// Counts one element's loop passes and work privately, to avoid an atomic in every pass. At checkpoints, which grow
// further apart, the element reports them and checks whether its instance has faulted, which ends an endless loop
// early. A kernel without loops has outcomes only under a work limit.
typedef struct Meter {
    global uint *throttle;
    global uint *outcome;
    uint limits_passes;
    uint limits_work;
    uint passes;
    uint reported;   // The passes that have been subtracted from the instance's budget.
    uint checkpoint; // The value of `passes` at the next checkpoint.
    uint work;       // The work that has not been subtracted from the instance's budget.
} Meter;

LANE_FN Meter meter_of(global uint *outcomes, Tile tile) {
    Meter meter = {.throttle = outcomes,
                   .outcome = outcomes + outcome_at(tile.range_index),
                   .limits_passes = tile.range.limits_passes,
                   .limits_work = tile.range.limits_work,
                   .checkpoint = UNREPORTED_PASSES};
    return meter;
}

// Subtracts from one of the instance's 64-bit budgets, and sets the fault if the budget is overdrawn.
LANE_FN void meter_subtract(const Meter *meter, uint budget, uint amount) {
    if (amount != 0 && atomic_sub(meter->outcome + budget, amount) < amount &&
        atomic_dec(meter->outcome + budget + 1) == 0) {
        atomic_cmpxchg(meter->outcome + OUTCOME_FAULT, 0U, (uint)KERNEL_FAULT_BUDGET);
    }
}

// Reports all that the element has counted.
LANE_FN void meter_pay(Meter *meter) {
    meter_subtract(meter, OUTCOME_PASSES_LEFT, meter->limits_passes ? meter->passes - meter->reported : 0U);
    meter_subtract(meter, OUTCOME_WORK_LEFT, meter->work);
    meter->reported = meter->passes;
    meter->work = 0;
}

LANE_FN bool meter_has_faulted(const Meter *meter) { return atomic_or(meter->outcome + OUTCOME_FAULT, 0U) != 0; }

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
    if (atomic_sub(meter->throttle + THROTTLE_PASSES_LEFT, ahead) < ahead) {
        atomic_or(meter->throttle + THROTTLE_EXHAUSTED, 1U);
    }
    meter->checkpoint = min(meter->passes + ahead, KERNEL_MAX_LOOP_PASSES + 1U);
    uint fault = meter->passes > KERNEL_MAX_LOOP_PASSES ? KERNEL_FAULT_LOOP : 0U;
    return (atomic_cmpxchg(meter->outcome + OUTCOME_FAULT, 0U, fault) | fault) == 0;
}
