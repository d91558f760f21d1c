// The operations that work on one lane at a time, and only on active lanes. All instruction sets share them.
#include "backends/cpu/interpreter/machine.h"

static const MoteLaneMask *mask_of(const MoteCpuInstruction *ip, const MoteMachine *machine) {
    return mote_machine_mask(machine, ip->level);
}

// Lists the lanes that are active for an instruction, and returns how many there are.
static uint32_t list_lanes(uint32_t *lanes, const MoteCpuInstruction *ip, const MoteMachine *machine) {
    const MoteLaneMask *mask = mask_of(ip, machine);
    uint32_t count = 0;
    for (uint32_t first = 0, used = machine->block.used; first < used; first += 64) {
        for (uint64_t left = mask->words[first / 64]; left != 0; left &= left - 1) {
            lanes[count++] = first + (uint32_t)__builtin_ctzll(left);
        }
    }
    return count;
}

// Handles `spawn`, `spawn_rate` and `finish`.
const MoteCpuInstruction *mote_handle_request(const MoteCpuInstruction *ip, MoteMachine *machine) {
    enum { SOURCES = 3 }; // An operator with fewer sources passes register 0 for the rest.
    uint32_t listed[1 + SOURCES][MOTE_BLOCK_LANES];
    uint32_t lanes[MOTE_BLOCK_LANES];
    uint32_t count = machine->block.used;
    bool takes_all = ip->level == 0; // A block of instances has no gaps.
    count = takes_all ? count : list_lanes(lanes, ip, machine);
    const uint32_t *words[1 + SOURCES]; // The instances come first.
#pragma GCC unroll 4
    for (int i = 0; i <= SOURCES; i++) {
        const uint32_t *source = i == 0 ? machine->block.rows : machine->registers[ip->sources[i - 1]];
        bool is_uniform = i > 0 && !ip->source_index_masks[i - 1];
        words[i] = listed[i];
        if (is_uniform ? count == 1 : takes_all) {
            words[i] = source;
        } else if (is_uniform) {
            machine->kernels->ramp(listed[i], source[0], 0, count);
        } else {
            for (uint32_t k = 0; k < count; k++) {
                listed[i][k] = source[lanes[k]];
            }
        }
    }
    if (count > 0) {
        const MoteSpawnSink *sink = machine->sink;
        sink->request(sink->context, ip->request, count, words[0], words[1], words[2], words[3]);
    }
    return mote_run_next(ip, machine);
}

static IdOrder id_order_of(const MoteCpuInstruction *ip, const MoteMachine *machine, uint32_t lane) {
    return (IdOrder){mote_source_word(ip, machine, 3, lane), mote_source_word(ip, machine, 4, lane)};
}

static uint32_t work_of_find(const MoteCpuInstruction *ip, const MoteMachine *machine, uint32_t lane) {
    return find_work(id_order_of(ip, machine, lane));
}

const MoteCpuInstruction *mote_handle_find(const MoteCpuInstruction *ip, MoteMachine *machine) {
    const MoteEffect *effect = machine->dispatch->effect;
    MoteColumns columns = machine->dispatch->tables[ip->table].columns;
    uint32_t id_slot = effect->emitters[effect->tables[ip->table].emitter].id_slot;
    if (machine->dispatch->work_left) {
        mote_machine_charge_searches(machine, ip, mask_of(ip, machine), work_of_find);
    }
    uint32_t lanes[MOTE_BLOCK_LANES];
    for (uint32_t k = 0, count = list_lanes(lanes, ip, machine); k < count; k++) {
        uint32_t lane = lanes[k];
        uint32_t id = mote_source_word(ip, machine, 0, lane);
        uint32_t start = mote_source_word(ip, machine, 1, lane);
        uint32_t rows = mote_source_word(ip, machine, 2, lane);
        uint32_t own = mote_source_word(ip, machine, 5, lane);
        machine->registers[ip->results[0]][lane] = rows > 0 ? op_find(mote_host_column(columns, id_slot) + start, rows,
                                                                      id_order_of(ip, machine, lane), own, id)
                                                            : MOTE_NOT_FOUND;
    }
    return mote_run_next(ip, machine);
}

// Adds to a 64-bit sum that is stored as two words. The addition that wraps the low word also adds the carry, so the
// sum is right in any order.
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

const MoteCpuInstruction *mote_handle_scatter(const MoteCpuInstruction *ip, MoteMachine *machine) {
    const MoteEffect *effect = machine->dispatch->effect;
    MoteColumn column = effect->columns[ip->column];
    MoteColumns sums = machine->dispatch->tables[column.table].sums;
    bool is_float = effect->tables[column.table].layout.scalars[column.slot] == MOTE_FLOAT;
    uint32_t *lows = mote_host_column(sums, 2 * column.slot);
    bool shared = machine->is_parallel;
    const uint32_t *sources[4]; // The cell's index, the value, and the grid's first row and row count.
    uint32_t index_masks[4];
    for (int i = 0; i < 4; i++) {
        sources[i] = machine->registers[ip->sources[i]];
        index_masks[i] = (uint32_t)(int32_t)ip->source_index_masks[i];
    }
    uint32_t lanes[MOTE_BLOCK_LANES];
    for (const uint32_t *lane = lanes, *end = lanes + list_lanes(lanes, ip, machine); lane < end; lane++) {
        uint32_t index = sources[0][*lane & index_masks[0]];
        uint32_t value = sources[1][*lane & index_masks[1]];
        if (index < sources[3][*lane & index_masks[3]]) {
            uint32_t *low = lows + sources[2][*lane & index_masks[2]] + index;
            add_to_sum(low, low + sums.stride, is_float ? scatter_fixed(float_of(value)) : value, shared);
        }
    }
    return mote_run_next(ip, machine);
}

// Counts the particles in the query's box, in a dense table that has a bin for each cell.
static uint32_t count_dense_candidates(const MoteDenseDirectory *directory, const NeighborQuery *query) {
    const int64_t lows[] = {query->low.x, query->low.y, query->low.z};
    const int64_t highs[] = {query->high.x, query->high.y, query->high.z};
    int64_t first[3];
    int64_t end[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = lows[axis] > directory->lowest[axis] ? lows[axis] - directory->lowest[axis] : 0;
        end[axis] = highs[axis] - directory->lowest[axis] + 1;
        end[axis] = end[axis] < directory->sizes[axis] ? end[axis] : directory->sizes[axis];
        if (first[axis] >= end[axis]) {
            return 0;
        }
    }
    uint32_t candidates = 0;
    for (int64_t z = first[2]; z < end[2]; z++) {
        for (int64_t y = first[1]; y < end[1]; y++) {
            const uint32_t *line = directory->starts + (z * directory->sizes[1] + y) * directory->sizes[0];
            candidates += line[end[0]] - line[first[0]];
        }
    }
    return candidates;
}

uint32_t mote_search_work(NeighborTable table, const float query[4]) {
    NeighborQuery search;
    if (!neighbor_query(&search, table, query[0], query[1], query[2], query[3])) {
        return 0;
    }
    // A table with wider bins was built with its columns of cells.
    const MoteDenseDirectory *directory = mote_dense_directory(table);
    return neighbor_count_lines(table, &search) + (directory && directory->shift == 0
                                                       ? count_dense_candidates(directory, &search)
                                                       : neighbor_count_candidates(table, &search));
}

void mote_list_matches(NeighborTable table, const float query[4], uint32_t previous, uint32_t *list,
                       uint32_t capacity) {
    NeighborQuery search;
    uint32_t row = table.count;
    uint32_t count = 0;
    if (neighbor_query(&search, table, query[0], query[1], query[2], query[3])) {
        row = previous < table.count ? neighbor_word(table, NEIGHBOR_RANK, previous) + 1
                                     : neighbor_seek(table, &search, search.low, 0);
        for (row = neighbor_match(table, &search, row); row < table.count && count < capacity;
             row = neighbor_match(table, &search, row + 1)) {
            list[count++] = table.start + row;
        }
    }
    list[count] = row < table.count ? MOTE_MORE_MATCHES : MOTE_NOT_FOUND;
}
