// The steps that take one lane at a time, and only those of the mask.
#include "backends/cpu/machine.h"

#include "opcodes/lookup.h"

static const MoteMask *mask_of(const MoteStep *step, const MoteMachine *machine) {
    return mote_machine_mask(machine, step->level);
}

// Returns how many lanes are set.
static uint32_t list_lanes(uint32_t *lanes, const MoteMask *mask) {
    uint32_t count = 0;
    for (uint32_t first = 0; first < MOTE_BLOCK_LANES; first += 64) {
        for (uint64_t left = mask->words[first / 64]; left != 0; left &= left - 1) {
            lanes[count++] = first + (uint32_t)__builtin_ctzll(left);
        }
    }
    return count;
}

const MoteStep *mote_step_ask(const MoteStep *step, MoteMachine *machine) {
    enum { SOURCES = 3 }; // An operator that has fewer is given some other register's words for the rest.
    uint32_t instances[MOTE_BLOCK_LANES];
    uint32_t words[SOURCES][MOTE_BLOCK_LANES];
    uint32_t lanes[MOTE_BLOCK_LANES];
    uint32_t count = list_lanes(lanes, mask_of(step, machine));
    for (uint32_t k = 0; k < count; k++) {
        instances[k] = machine->block.rows[lanes[k]];
    }
    for (int i = 0; i < SOURCES; i++) {
        const uint32_t *source = machine->registers[step->sources[i]];
        uint32_t reach = (uint32_t)(int32_t)step->source_reach[i];
        for (uint32_t k = 0; k < count; k++) {
            words[i][k] = source[lanes[k] & reach];
        }
    }
    if (count > 0) {
        const MoteSpawnSink *sink = machine->sink;
        sink->request(sink->context, step->arguments[0], count, instances, words[0], words[1], words[2]);
    }
    return mote_step_on(step, machine);
}

const MoteStep *mote_step_find(const MoteStep *step, MoteMachine *machine) {
    const MoteEffect *effect = machine->dispatch->effect;
    MoteColumns columns = machine->dispatch->tables[step->arguments[0]].columns;
    uint32_t id_slot = effect->emitters[effect->tables[step->arguments[0]].emitter].id_slot;
    uint32_t lanes[MOTE_BLOCK_LANES];
    for (uint32_t k = 0, count = list_lanes(lanes, mask_of(step, machine)); k < count; k++) {
        uint32_t lane = lanes[k];
        uint32_t id = mote_source_word(step, machine, 0, lane);
        uint32_t start = mote_source_word(step, machine, 1, lane);
        uint32_t rows = mote_source_word(step, machine, 2, lane);
        machine->registers[step->results[0]][lane] =
            rows > 0 ? op_find(mote_host_column(columns, id_slot) + start, rows, id) : MOTE_NOT_FOUND;
    }
    return mote_step_on(step, machine);
}

// Whoever makes the low word wrap adds the carry, so the sum is right in any order.
static void add_to_sum(uint32_t *low, uint32_t *high, uint64_t amount, bool shared) {
    uint32_t low_part = (uint32_t)amount;
    uint32_t high_part = (uint32_t)(amount >> 32U);
    if (shared) {
        high_part += __atomic_add_fetch(low, low_part, __ATOMIC_RELAXED) < low_part;
        if (high_part != 0) {
            __atomic_add_fetch(high, high_part, __ATOMIC_RELAXED);
        }
    } else {
        *low += low_part;
        *high += high_part + (*low < low_part);
    }
}

const MoteStep *mote_step_scatter(const MoteStep *step, MoteMachine *machine) {
    const MoteEffect *effect = machine->dispatch->effect;
    MoteColumn column = effect->columns[step->arguments[0]];
    MoteColumns sums = machine->dispatch->tables[column.table].sums;
    bool is_float = effect->tables[column.table].layout.scalars[column.slot] == MOTE_FLOAT;
    uint32_t *lows = mote_host_column(sums, 2 * column.slot);
    bool shared = machine->has_company;
    const uint32_t *sources[4]; // The index, the value, and the table's start and rows.
    uint32_t reaches[4];
    for (int i = 0; i < 4; i++) {
        sources[i] = machine->registers[step->sources[i]];
        reaches[i] = (uint32_t)(int32_t)step->source_reach[i];
    }
    uint32_t lanes[MOTE_BLOCK_LANES];
    for (const uint32_t *lane = lanes, *end = lanes + list_lanes(lanes, mask_of(step, machine)); lane < end; lane++) {
        uint32_t index = sources[0][*lane & reaches[0]];
        uint32_t value = sources[1][*lane & reaches[1]];
        if (index < sources[3][*lane & reaches[3]]) {
            uint32_t *low = lows + sources[2][*lane & reaches[2]] + index;
            add_to_sum(low, low + sums.stride, is_float ? scatter_fixed(float_of(value)) : value, shared);
        }
    }
    return mote_step_on(step, machine);
}
