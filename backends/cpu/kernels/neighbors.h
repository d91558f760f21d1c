// The handlers of `within` and `nearest`.
//
// The matches of a query are exactly the rows that pass its distance test, in row order. Cells only say which rows are
// worth testing, so this code is free to test more rows than opcodes/lookup.h does. In a dense table it tests a vector
// of rows at a time, for one query.
#ifndef MOTE_BACKENDS_CPU_KERNELS_NEIGHBORS_H
#define MOTE_BACKENDS_CPU_KERNELS_NEIGHBORS_H

#include "backends/cpu/kernels/dense_table.h"

// The queries of one vector of lanes, and the boxes of cells that neighbor_query would give them.
typedef struct Queries {
    uint32_t words[4][LANE_COUNT];
    uint32_t low[AXES][LANE_COUNT];
    uint32_t high[AXES][LANE_COUNT];
    uint32_t valid; // A bit for each lane. A query that is not valid finds nothing.
} Queries;

LANE_FN void load_queries(Queries *queries, const MoteCpuInstruction *ip, const MoteMachine *machine, size_t lane) {
    float cell_size = machine->dispatch->effect->tables[ip->table].cell_size;
    Lf radius = lane_from_bits(fetch(source_of(ip, machine, AXES), lane));
    Lf reach = lane_pick(lane_is_finite(radius * radius), radius * 0x1.00001p0F + 0x1p-73F, lane_infinity());
    Li valid = lane_at_most(lane_float(0.0F), radius);
    lane_store(queries->words[AXES], lane_bits(radius));
    for (int axis = 0; axis < AXES; axis++) {
        Lf center = lane_from_bits(fetch(source_of(ip, machine, axis), lane));
        valid &= lane_is_finite(center);
        lane_store(queries->words[axis], lane_bits(center));
        lane_store(queries->low[axis], cell_of(center - reach, cell_size));
        lane_store(queries->high[axis], cell_of(center + reach, cell_size));
    }
    queries->valid = lane_to_flags(valid);
}

// One lane's query of a dense table: the lines of cells to look at.
typedef struct DenseSearch {
    Lf3 center;
    Lf radius_squared;
    const uint32_t *sorted; // The range's part of the NEIGHBOR_X column.
    size_t stride;
    size_t start;
    const uint32_t *starts; // The directory's entry for the first bin of the query's box.
    size_t spans[AXES];     // The size of that box in bins. It is 0 along z if there is nothing to find.
    size_t line_size;
    size_t layer_size;
} DenseSearch;

LANE_FN DenseSearch begin_search(NeighborTable table, const MoteDenseDirectory *directory, const Queries *queries,
                                 size_t k) {
    Lf radius = lane_float(float_of(queries->words[AXES][k]));
    DenseSearch search = {.center = {lane_float(float_of(queries->words[0][k])),
                                     lane_float(float_of(queries->words[1][k])),
                                     lane_float(float_of(queries->words[2][k]))},
                          .radius_squared = radius * radius,
                          .sorted = table.words + NEIGHBOR_X * table.stride + table.start,
                          .stride = table.stride,
                          .start = table.start,
                          .line_size = mote_bins_in_line(directory),
                          .layer_size = mote_bins_in_line(directory) * (size_t)directory->sizes[1]};
    bool any = (queries->valid >> k) & 1U;
    size_t first = 0;
#pragma GCC unroll 3
    for (size_t axis = AXES; axis > 0; axis--) {
        int32_t size = directory->sizes[axis - 1];
        int32_t low = (int32_t)queries->low[axis - 1][k] - directory->lowest[axis - 1];
        int32_t end = (int32_t)queries->high[axis - 1][k] - directory->lowest[axis - 1] + 1;
        low = low > 0 ? low : 0;
        end = end < size ? end : size;
        any &= low < end;
        uint32_t shift = axis == 1 ? directory->shift : 0;
        search.spans[axis - 1] = (((uint32_t)end - 1) >> shift) + 1 - ((uint32_t)low >> shift);
        first = first * (axis == 1 ? search.line_size : (size_t)size) + ((uint32_t)low >> shift);
    }
    search.starts = directory->starts + (any ? first : 0);
    search.spans[2] = any ? search.spans[2] : 0;
    return search;
}

// Returns the squared distances from the query's centre to a vector of rows. The loads may run into the next column,
// which a neighbour table always has.
LANE_FN Lf distances_squared(const DenseSearch *search, size_t row) {
    Lf3 offset = {load_floats(search->sorted + row) - search->center.x,
                  load_floats(search->sorted + search->stride + row) - search->center.y,
                  load_floats(search->sorted + 2 * search->stride + row) - search->center.z};
    return offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
}

LANE_FN Li indices_at(const DenseSearch *search, size_t row) {
    return lane_load(search->sorted + (NEIGHBOR_INDEX - NEIGHBOR_X) * search->stride + row);
}

// Returns the number of lines of the query's box that end before `row`, by bisection.
LANE_FN size_t count_lines_before(const DenseSearch *search, size_t row) {
    size_t low = 0;
    for (size_t high = search->spans[1] * search->spans[2]; low < high;) {
        size_t middle = (low + high) / 2;
        size_t line = middle / search->spans[1] * search->layer_size + middle % search->spans[1] * search->line_size;
        if (search->starts[line + search->spans[0]] <= row) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Does what mote_list_matches does, in a dense table and from `first_row` on. It may list up to one vector more than
// `capacity`.
LANE_FN void list_dense(const DenseSearch *search, size_t first_row, uint32_t *list, size_t capacity) {
    size_t count = 0;
    size_t skipped = first_row > 0 ? count_lines_before(search, first_row) : 0;
    size_t y = skipped > 0 ? skipped % search->spans[1] : 0;
    for (size_t z = skipped > 0 ? skipped / search->spans[1] : 0; z < search->spans[2]; z++, y = 0) {
        const uint32_t *line = search->starts + z * search->layer_size + y * search->line_size;
        for (; y < search->spans[1]; y++, line += search->line_size) {
            size_t end = line[search->spans[0]];
            size_t row = line[0] > first_row ? line[0] : first_row;
            // Even an empty line gets one iteration, which costs less than a mispredicted branch.
            do {
                Li near = lane_at_most(distances_squared(search, row), search->radius_squared);
                uint32_t flags = lane_to_flags(near & first_lanes(end - row));
                lane_store(list + count, lane_compress(lane_numbers() + (uint32_t)(search->start + row), flags));
                count += (size_t)__builtin_popcount(flags);
                if (count >= capacity) {
                    list[count] = MOTE_MORE_MATCHES;
                    return;
                }
                row += LANE_COUNT;
            } while (row < end);
        }
    }
    list[count] = MOTE_NOT_FOUND;
}

// Returns one lane's table, whose first row and row count are the two sources from `source` on.
LANE_FN NeighborTable table_for(const MoteCpuInstruction *ip, const MoteMachine *machine, int source, size_t lane) {
    MoteColumns columns = machine->dispatch->tables[ip->table].columns;
    uint32_t rows = mote_source_word(ip, machine, source + 1, (uint32_t)lane);
    return (NeighborTable){rows > 0 ? mote_host_column(columns, 0) : NULL, columns.stride,
                           mote_source_word(ip, machine, source, (uint32_t)lane), rows,
                           machine->dispatch->effect->tables[ip->table].cell_size};
}

LANE_FN uint32_t work_of_search(const MoteCpuInstruction *ip, const MoteMachine *machine, int table_source,
                                uint32_t lane) {
    float query[4];
    for (int i = 0; i < 4; i++) {
        query[i] = float_of(mote_source_word(ip, machine, i, lane));
    }
    return mote_search_work(table_for(ip, machine, table_source, lane), query);
}

// Makes one lane's list of matches, and records its query. The lanes' lists are `spacing` words apart. The sources of
// `within` are the query (0 to 3), the previous answer (4), and the table's first row and row count (5 and 6).
LANE_FN void list_lane(MoteMatchLists *matches, const MoteCpuInstruction *ip, const MoteMachine *machine,
                       const Queries *queries, size_t lane, size_t spacing) {
    size_t k = lane % LANE_COUNT;
    NeighborTable table = table_for(ip, machine, 5, lane);
    const MoteDenseDirectory *directory = mote_dense_directory(table);
    uint32_t previous = mote_source_word(ip, machine, 4, (uint32_t)lane);
    uint32_t *list = matches->lists + lane * spacing;
    float query[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        matches->queries[i][lane] = queries->words[i][k];
        query[i] = float_of(queries->words[i][k]);
    }
    matches->cursors[lane] = (uint32_t)(lane * spacing);
    if (directory) {
        DenseSearch search = begin_search(table, directory, queries, k);
        size_t first_row = previous < table.count ? neighbor_word(table, NEIGHBOR_RANK, previous) + 1 : 0;
        list_dense(&search, first_row, list, spacing - MOTE_GROUP_LANES);
    } else {
        mote_list_matches(table, query, previous, list, (uint32_t)spacing - MOTE_GROUP_LANES);
    }
}

// Makes new lists for the `stale` lanes. Lanes in the same cell read the same rows, so they are taken in cell order.
__attribute__((flatten, noinline)) static void list_matches(MoteMatchLists *matches, const MoteCpuInstruction *ip,
                                                            const MoteMachine *machine, const MoteLaneMask *stale) {
    const MoteLaneBlock *block = &machine->block;
    // Lists start an odd number of cache lines apart, to avoid conflict misses. They are short enough that a loop that
    // ends early wastes little.
    enum { MAX_SPACING = 13 * MOTE_GROUP_LANES };
    size_t fair_share = (MOTE_MATCH_WORDS / mote_round_to_groups(block->used) - MOTE_GROUP_LANES) | MOTE_GROUP_LANES;
    size_t spacing = fair_share < MAX_SPACING ? fair_share / MOTE_GROUP_LANES * MOTE_GROUP_LANES : MAX_SPACING;
    Queries queries[MOTE_BLOCK_LANES / LANE_COUNT];
    EACH_ACTIVE_VECTOR(lane, stale) { load_queries(&queries[lane / LANE_COUNT], ip, machine, lane); }
    for (size_t i = 0, used = block->used; i < used; i++) {
        size_t lane = block->in_cell_order ? block->lane_order[i] : i;
        if (flags_at(stale->groups, lane) & 1U) {
            list_lane(matches, ip, machine, &queries[lane / LANE_COUNT], lane, spacing);
        }
    }
}

// Returns the lanes of the vector at `lane` whose cached lists are valid for their current queries.
LANE_FN uint32_t lanes_with_lists(const MoteMatchLists *matches, const MoteCpuInstruction *ip,
                                  const MoteMachine *machine, size_t lane) {
    Li answers = lane_load(matches->answers + lane);
    Li changes = answers ^ fetch(source_of(ip, machine, 4), lane);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        changes |= lane_load(matches->queries[i] + lane) ^ fetch(source_of(ip, machine, i), lane);
    }
    return lane_to_flags(lane_int_equal(changes, lane_int(0)) & ~answers);
}

LANE_FN void add_flags(MoteLaneMask *mask, size_t lane, uint32_t flags) {
    mask->groups[lane / MOTE_GROUP_LANES] |= (uint16_t)(flags << lane % MOTE_GROUP_LANES);
}

// Advances the list of each of the `lanes` by one row. Returns the lanes that reached the end of a truncated list.
LANE_FN MoteLaneMask advance_lists(MoteMatchLists *matches, const MoteLaneMask *lanes) {
    MoteLaneMask truncated = {0};
    EACH_ACTIVE_VECTOR(lane, lanes) {
        Li picked = lane_from_flags(flags_at(lanes->groups, lane));
        Li next = lane_gather(matches->lists, matches->cursors + lane);
        Li rows = lane_int_pick(picked, next, lane_load(matches->rows + lane));
        uint32_t more = lane_to_flags(lane_int_equal(rows, lane_int(MOTE_MORE_MATCHES)));
        lane_store(matches->rows + lane, rows);
        lane_store(matches->cursors + lane, lane_load(matches->cursors + lane) - picked);
        if (more != 0) {
            add_flags(&truncated, lane, more);
        }
    }
    return truncated;
}

// Makes sure that each active lane has a valid list for its current query.
LANE_FN void refresh_lists(MoteMatchLists *matches, const MoteCpuInstruction *ip, const MoteMachine *machine,
                           const MoteLaneMask *active) {
    if (matches->table != ip->table) {
        uint32_t lanes = mote_round_to_groups(machine->block.used);
        matches->table = ip->table;
        ramp(matches->answers, MOTE_NOT_FOUND, 0, lanes);
        ramp(matches->rows, MOTE_NOT_FOUND, 0, lanes);
        ramp(matches->cursors, 0, 0, lanes);
    }
    MoteLaneMask stale = {0};
    EACH_ACTIVE_VECTOR(lane, active) {
        add_flags(&stale, lane,
                  flags_at(active->groups, lane) & ALL_LANES & ~lanes_with_lists(matches, ip, machine, lane));
    }
    if (!mote_mask_is_empty(&stale)) {
        list_matches(matches, ip, machine, &stale);
    }
}

static uint32_t work_of_within(const MoteCpuInstruction *ip, const MoteMachine *machine, uint32_t lane) {
    return work_of_search(ip, machine, 5, lane);
}

// An iteration is charged only in the lanes where it begins.
LANE_FN void charge_within(const MoteCpuInstruction *ip, MoteMachine *machine, const MoteLaneMask *active) {
    MoteLaneMask charged = {0};
    EACH_ACTIVE_VECTOR(lane, active) {
        Li begins = lane_int_equal(fetch(source_of(ip, machine, 4), lane), lane_int(MOTE_NOT_FOUND));
        add_flags(&charged, lane, flags_at(active->groups, lane) & (ip->iterates ? lane_to_flags(begins) : ALL_LANES));
    }
    mote_machine_charge_searches(machine, ip, &charged, work_of_within);
}

HANDLER(run_within) {
    MoteColumns table = machine->dispatch->tables[ip->table].columns;
    MoteMatchLists *matches = &machine->matches[ip->match_set];
    const MoteLaneMask *active = mote_machine_mask(machine, ip->level);
    if (machine->dispatch->work_left) {
        charge_within(ip, machine, active);
    }
    refresh_lists(matches, ip, machine, active);
    machine->last_matches = matches;
    for (MoteLaneMask stale = advance_lists(matches, active); !mote_mask_is_empty(&stale);
         stale = advance_lists(matches, &stale)) {
        list_matches(matches, ip, machine, &stale);
    }
    const uint32_t *indices = table.buffer ? mote_host_column(table, NEIGHBOR_INDEX) : matches->rows;
    uint32_t *to = result_of(ip, machine, 0);
    EACH_ACTIVE_VECTOR(lane, active) {
        Li rows = lane_load(matches->rows + lane);
        Li ended = lane_int_equal(rows, lane_int(MOTE_NOT_FOUND));
        uint32_t safe_rows[LANE_COUNT];
        lane_store(safe_rows, rows & ~ended);
        Li answers = lane_gather(indices, safe_rows) | ended;
        lane_store(matches->answers + lane, answers);
        lane_store(to + lane, answers);
    }
    return mote_run_next(ip, machine);
}

// Answers one `nearest` query in a dense table. Each SIMD lane keeps the best of the rows that it has tested, and the
// lanes are compared at the end. Ties go to the lower particle index.
LANE_FN uint32_t nearest_dense(const DenseSearch *search) {
    Lf least = search->radius_squared;
    Li best = lane_int(INT32_MAX);
    for (size_t z = 0; z < search->spans[2]; z++) {
        const uint32_t *line = search->starts + z * search->layer_size;
        for (size_t y = 0; y < search->spans[1]; y++, line += search->line_size) {
            size_t end = line[search->spans[0]];
            size_t row = line[0];
            do {
                Lf distances = distances_squared(search, row);
                Li indices = indices_at(search, row);
                Li closer = lane_less(distances, least) | (lane_equal(distances, least) & lane_int_less(indices, best));
                closer &= first_lanes(end - row);
                least = lane_pick(closer, distances, least);
                best = lane_int_pick(closer, indices, best);
                row += LANE_COUNT;
            } while (row < end);
        }
    }
    // Non-negative floats have the same order as their bits.
    uint32_t words[2][LANE_COUNT];
    lane_store(words[0], lane_bits(least));
    lane_store(words[1], best);
    uint64_t winner = UINT64_MAX;
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        uint64_t entry = (uint64_t)words[0][lane] << 32U | words[1][lane];
        winner = entry < winner ? entry : winner;
    }
    return (uint32_t)winner == INT32_MAX ? MOTE_NOT_FOUND : (uint32_t)winner;
}

static uint32_t work_of_nearest(const MoteCpuInstruction *ip, const MoteMachine *machine, uint32_t lane) {
    return work_of_search(ip, machine, 4, lane);
}

HANDLER(run_nearest) {
    if (machine->dispatch->work_left) {
        mote_machine_charge_searches(machine, ip, mote_machine_mask(machine, ip->level), work_of_nearest);
    }
    const uint16_t *mask = mote_machine_mask(machine, ip->level)->groups;
    EACH_VECTOR(lane) {
        Queries queries;
        load_queries(&queries, ip, machine, lane);
        for (uint32_t flags = flags_at(mask, lane) & ALL_LANES; flags != 0; flags &= flags - 1) {
            size_t k = (size_t)__builtin_ctz(flags);
            NeighborTable table = table_for(ip, machine, 4, lane + k);
            const MoteDenseDirectory *directory = mote_dense_directory(table);
            uint32_t *result = result_of(ip, machine, 0) + lane + k;
            if (directory) {
                DenseSearch search = begin_search(table, directory, &queries, k);
                *result = nearest_dense(&search);
            } else {
                *result = op_nearest(table, float_of(queries.words[0][k]), float_of(queries.words[1][k]),
                                     float_of(queries.words[2][k]), float_of(queries.words[AXES][k]));
            }
        }
    }
    return mote_run_next(ip, machine);
}

#endif
