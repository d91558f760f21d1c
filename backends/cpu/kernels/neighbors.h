// The handlers of `within` and `nearest`.
#ifndef MOTE_BACKENDS_CPU_KERNELS_NEIGHBORS_H
#define MOTE_BACKENDS_CPU_KERNELS_NEIGHBORS_H

#include "backends/cpu/kernels/dense_search.h"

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

// Makes one lane's list of matches, in any table and after any row. The sources of `within` are the query (0 to 3), the
// previous answer (4), and the table's first row and row count (5 and 6).
__attribute__((flatten, noinline)) static void list_lane(const MoteCpuInstruction *ip, const MoteMachine *machine,
                                                         const Queries *queries, size_t lane, uint32_t previous,
                                                         uint32_t *list, size_t capacity) {
    size_t k = lane % LANE_COUNT;
    NeighborTable table = table_for(ip, machine, 5, lane);
    const MoteDenseDirectory *directory = mote_dense_directory(table);
    if (directory) {
        DenseSearch search = begin_search(table, directory, queries, k);
        list_dense(&search, previous < table.count ? neighbor_word(table, NEIGHBOR_RANK, previous) + 1 : 0, list,
                   capacity);
        return;
    }
    float query[4];
    for (size_t i = 0; i < 4; i++) {
        query[i] = float_of(queries->words[i][k]);
    }
    mote_list_matches(table, query, previous, list, (uint32_t)capacity);
}

// Records the queries of the `stale` lanes, and points their cursors at their lists, which are `spacing` words apart.
LANE_FN void begin_lists(MoteMatchLists *matches, const Queries *queries, size_t lane, Li stale, size_t spacing) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        uint32_t *recorded = matches->queries[i] + lane;
        lane_store(recorded, lane_int_pick(stale, lane_load(queries->words[i]), lane_load(recorded)));
    }
    Li cursors = (lane_numbers() + (uint32_t)lane) * (uint32_t)spacing;
    lane_store(matches->cursors + lane, lane_int_pick(stale, cursors, lane_load(matches->cursors + lane)));
}

// Makes new lists for the `stale` lanes, which go on from their `answers`. Lanes in the same cell read the same rows,
// so they are taken in cell order.
__attribute__((flatten, noinline)) static void list_matches(MoteMatchLists *matches, const MoteCpuInstruction *ip,
                                                            const MoteMachine *machine, const MoteLaneMask *stale,
                                                            Source answers) {
    const MoteLaneBlock *block = &machine->block;
    // Lists start an odd number of cache lines apart, to avoid conflict misses. They are short enough that a loop that
    // ends early wastes little.
    enum { MAX_SPACING = 13 * MOTE_GROUP_LANES };
    size_t fair_share = (MOTE_MATCH_WORDS / mote_round_to_groups(block->used) - MOTE_GROUP_LANES) | MOTE_GROUP_LANES;
    size_t spacing = fair_share < MAX_SPACING ? fair_share / MOTE_GROUP_LANES * MOTE_GROUP_LANES : MAX_SPACING;
    Queries queries[MOTE_BLOCK_LANES / LANE_COUNT];
    EACH_ACTIVE_VECTOR(lane, stale) {
        load_queries(&queries[lane / LANE_COUNT], ip, machine, lane);
        begin_lists(matches, &queries[lane / LANE_COUNT], lane, lane_from_flags(flags_at(stale->groups, lane)),
                    spacing);
    }
    const NeighborTable table = table_for(ip, machine, 5, mote_mask_next(stale, 0));
    const MoteDenseDirectory *directory = block->segment_count == 1 ? mote_dense_directory(table) : NULL;
    Candidates candidates;
    DenseSearch search = {0};
    size_t copied = MOTE_BLOCK_LANES; // The lane whose box `candidates` has, if any.
    candidates.count = 0;
    for (size_t i = 0, used = block->used; i < used; i++) {
        size_t lane = block->in_cell_order ? block->lane_order[i] : i;
        if (!(flags_at(stale->groups, lane) & 1U)) {
            continue;
        }
        const Queries *own = &queries[lane / LANE_COUNT];
        uint32_t previous = answers.words[lane & answers.index_mask];
        bool is_plain = directory && previous >= table.count;
        if (is_plain && (copied == MOTE_BLOCK_LANES ||
                         !is_same_box(own, lane % LANE_COUNT, &queries[copied / LANE_COUNT], copied % LANE_COUNT))) {
            search = begin_search(table, directory, own, lane % LANE_COUNT);
            copy_candidates(&candidates, &search);
            copied = lane;
        }
        if (is_plain && candidates.count <= MAX_CANDIDATES) {
            aim_search(&search, own, lane % LANE_COUNT);
            list_candidates(&search, &candidates, matches->lists + lane * spacing, spacing - MOTE_GROUP_LANES);
        } else {
            list_lane(ip, machine, own, lane, previous, matches->lists + lane * spacing, spacing - MOTE_GROUP_LANES);
        }
    }
}

// Returns the lanes of the vector at `lane` whose cached lists are valid for their current queries. A search that
// iterates keeps its query from its first answer to its last.
LANE_FN uint32_t lanes_with_lists(const MoteMatchLists *matches, const MoteCpuInstruction *ip,
                                  const MoteMachine *machine, size_t lane) {
    Li answers = lane_load(matches->answers + lane);
    Li changes = answers ^ fetch(source_of(ip, machine, 4), lane);
    for (int i = 0; !ip->iterates && i < 4; i++) {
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
    if (matches->table != ip->table || matches->search != ip->search_number) {
        uint32_t lanes = mote_round_to_groups(machine->block.used);
        matches->table = ip->table;
        matches->search = ip->search_number;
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
        list_matches(matches, ip, machine, &stale, source_of(ip, machine, 4));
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
    MoteMatchLists *matches = &machine->matches[ip->search_number % MOTE_MATCH_SETS];
    const MoteLaneMask *active = mote_machine_mask(machine, ip->level);
    if (machine->dispatch->work_left) {
        charge_within(ip, machine, active);
    }
    refresh_lists(matches, ip, machine, active);
    machine->last_matches = matches;
    for (MoteLaneMask stale = advance_lists(matches, active); !mote_mask_is_empty(&stale);
         stale = advance_lists(matches, &stale)) {
        list_matches(matches, ip, machine, &stale, source_of(ip, machine, 4));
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

// A lane's cursor is -1 at first. Later it is at the end of a list that was cut short, and the row before that gives
// the answer to go on from. These lists serve no `within`, so none may take them for its own.
HANDLER(run_list_neighbors) {
    MoteMatchLists *matches = &machine->matches[ip->search_number % MOTE_MATCH_SETS];
    const MoteLaneMask *active = mote_machine_mask(machine, ip->level);
    if (machine->dispatch->work_left) {
        charge_within(ip, machine, active);
    }
    const uint32_t *indices = machine->cell_order->order;
    EACH_VECTOR(lane) {
        Li before = fetch(source_of(ip, machine, 4), lane);
        uint32_t resumed = flags_at(active->groups, lane) & ALL_LANES & ~lane_to_flags(lane_negative(before));
        lane_store(matches->answers + lane, before);
        for (; resumed != 0; resumed &= resumed - 1) {
            uint32_t *answer = matches->answers + lane + __builtin_ctz(resumed);
            *answer = indices[matches->lists[*answer - 1]];
        }
    }
    matches->table = MOTE_NONE;
    if (!mote_mask_is_empty(active)) {
        list_matches(matches, ip, machine, active, (Source){matches->answers, SIZE_MAX});
    }
    uint32_t *cursors = result_of(ip, machine, 0);
    EACH_VECTOR(lane) { lane_store(cursors + lane, lane_load(matches->cursors + lane) - 1U); }
    uint32_t **pointers = machine->registers + machine->plan->register_count;
    pointers[MOTE_POINTER_LISTS] = matches->lists;
    pointers[MOTE_POINTER_INDICES] = (uint32_t *)indices;
    pointers[MOTE_POINTER_RECORDS] = machine->cell_order->before.words;
    return mote_run_next(ip, machine);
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
