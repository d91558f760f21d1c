// What a stage's kernel needs if it has loops: counting loop passes, and keeping a launch short.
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

// Counts one element's loop passes privately, to avoid an atomic in every pass. At checkpoints, which grow further
// apart, the element reports its passes and checks whether its instance has faulted, which ends an endless loop early.
typedef struct Meter {
    global uint *throttle;
    global uint *outcome;
    uint has_budget;
    uint passes;
    uint reported;   // The passes that have been subtracted from the instance's budget.
    uint checkpoint; // The value of `passes` at the next checkpoint.
} Meter;

LANE_FN Meter meter_of(global uint *outcomes, Tile tile) {
    Meter meter = {outcomes, outcomes + outcome_at(tile.range_index), tile.range.has_budget, 0, 0, UNREPORTED_PASSES};
    return meter;
}

// Subtracts the unreported passes from the instance's 64-bit budget, and sets the fault if the budget is overdrawn.
LANE_FN void meter_pay(Meter *meter) {
    uint unreported = meter->passes - meter->reported;
    meter->reported = meter->passes;
    if (meter->has_budget && unreported != 0 &&
        atomic_sub(meter->outcome + OUTCOME_BUDGET_LOW, unreported) < unreported &&
        atomic_dec(meter->outcome + OUTCOME_BUDGET_HIGH) == 0) {
        atomic_cmpxchg(meter->outcome + OUTCOME_FAULT, 0U, (uint)KERNEL_FAULT_BUDGET);
    }
}

// Counts a pass. Returns false if the instance has faulted.
LANE_FN bool meter_pass(Meter *meter) {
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
