// What a stage's kernel needs if it has loops.

#define NO_TILE 0xffffffffU

// How long loops run shows only as they do. So their groups take the next tile in turn, or NO_TILE once the launch has
// worked long enough. The host starts another for what is left.
LANE_FN uint take_tile(global uint *pace, uint first_tile, local uint *taken) {
    if (get_local_id(0) == 0) {
        *taken = atomic_or(pace + PACE_SPENT, 0U) ? NO_TILE : first_tile + atomic_inc(pace + PACE_TILES_TAKEN);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return *taken;
}

// An element counts its loop passes alone. Only at ever rarer checkpoints does it report them, and look whether another
// element has faulted, which spares it the rest of an endless loop.
typedef struct Meter {
    global uint *pace;
    global uint *outcome;
    uint has_budget;
    uint passes;
    uint paid;
    uint checkpoint;
} Meter;

LANE_FN Meter meter_of(global uint *outcomes, Tile tile) {
    Meter meter = {outcomes, outcomes + outcome_at(tile.range_index), tile.range.has_budget, 0, 0, UNREPORTED_PASSES};
    return meter;
}

// Takes the passes made from the instance's budget.
LANE_FN void meter_pay(Meter *meter) {
    uint due = meter->passes - meter->paid;
    meter->paid = meter->passes;
    if (meter->has_budget && due != 0 && atomic_sub(meter->outcome + OUTCOME_BUDGET_LOW, due) < due &&
        atomic_dec(meter->outcome + OUTCOME_BUDGET_HIGH) == 0) {
        atomic_cmpxchg(meter->outcome + OUTCOME_FAULT, 0U, (uint)KERNEL_FAULT_BUDGET);
    }
}

// Counts a pass. False once the instance has faulted.
LANE_FN bool meter_pass(Meter *meter) {
    if (++meter->passes != meter->checkpoint) {
        return true;
    }
    meter_pay(meter);
    uint ahead = min(3U * meter->passes, 16384U);
    if (atomic_sub(meter->pace + PACE_PASSES_LEFT, ahead) < ahead) {
        atomic_or(meter->pace + PACE_SPENT, 1U);
    }
    meter->checkpoint = min(meter->passes + ahead, KERNEL_MAX_LOOP_PASSES + 1U);
    uint fault = meter->passes > KERNEL_MAX_LOOP_PASSES ? KERNEL_FAULT_LOOP : 0U;
    return (atomic_cmpxchg(meter->outcome + OUTCOME_FAULT, 0U, fault) | fault) == 0;
}
