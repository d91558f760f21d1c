// Searches a dense neighbour table, for one query and a vector of rows at a time.
//
// The matches of a query are exactly the rows that pass its distance test, in row order. Cells only say which rows are
// worth testing, so this code is free to test more rows than opcodes/lookup.h does.
#ifndef MOTE_BACKENDS_CPU_KERNELS_DENSE_SEARCH_H
#define MOTE_BACKENDS_CPU_KERNELS_DENSE_SEARCH_H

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

LANE_FN bool is_same_box(const Queries *a, size_t in_a, const Queries *b, size_t in_b) {
    uint32_t changes = ((a->valid >> in_a) ^ (b->valid >> in_b)) & 1U;
#pragma GCC unroll 3
    for (int axis = 0; axis < AXES; axis++) {
        changes |= (a->low[axis][in_a] ^ b->low[axis][in_b]) | (a->high[axis][in_a] ^ b->high[axis][in_b]);
    }
    return changes == 0;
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

LANE_FN void aim_search(DenseSearch *search, const Queries *queries, size_t k) {
    Lf radius = lane_float(float_of(queries->words[AXES][k]));
    search->center = (Lf3){lane_float(float_of(queries->words[0][k])), lane_float(float_of(queries->words[1][k])),
                           lane_float(float_of(queries->words[2][k]))};
    search->radius_squared = radius * radius;
}

LANE_FN DenseSearch begin_search(NeighborTable table, const MoteDenseDirectory *directory, const Queries *queries,
                                 size_t k) {
    DenseSearch search = {.sorted = table.words + NEIGHBOR_X * table.stride + table.start,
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
    aim_search(&search, queries, k);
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

LANE_FN uint32_t first_flags(size_t count) { return (1U << (count < LANE_COUNT ? count : LANE_COUNT)) - 1; }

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
                uint32_t flags = lane_flag_at_most(distances_squared(search, row), search->radius_squared);
                flags &= first_flags(end - row);
                lane_store(list + count, lane_flagged_numbers(flags) + (uint32_t)(search->start + row));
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

// A copy of the rows of a query's box, side by side. Queries from the same cell usually have the same box, so they
// share this. They then test whole vectors, with no branch for each line of cells, which could not be predicted.
enum { MAX_CANDIDATES = 1024, CANDIDATE_STRIDE = MAX_CANDIDATES + 3 * MOTE_GROUP_LANES };

typedef struct Candidates {
    _Alignas(MOTE_ALIGNMENT) uint32_t positions[AXES * CANDIDATE_STRIDE];
    uint32_t rows[CANDIDATE_STRIDE];
    size_t count; // It is above MAX_CANDIDATES if the box has too many, or too many lines.
} Candidates;

// Each vector overwrites what the one before it has copied past the end of its line.
LANE_FN void copy_candidates(Candidates *restrict to, const DenseSearch *search) {
    enum { MAX_VECTORS = 2 * MAX_CANDIDATES / LANE_COUNT };
    struct {
        uint32_t row;
        uint32_t place;
    } vectors[MAX_VECTORS + 2];
    size_t vector_count = 0;
    size_t count = 0;
    for (size_t z = 0; z < search->spans[2]; z++) {
        const uint32_t *line = search->starts + z * search->layer_size;
        for (size_t y = 0; y < search->spans[1]; y++, line += search->line_size) {
            size_t length = line[search->spans[0]] - line[0];
            size_t needed = (length + LANE_COUNT - 1) / LANE_COUNT;
            if (count + length > MAX_CANDIDATES || vector_count + needed > MAX_VECTORS) {
                to->count = MAX_CANDIDATES + 1;
                return;
            }
            size_t i = 0;
            do { // Two at a time, the loop nearly always has one pass.
                for (size_t end = i + 2; i < end; i++) {
                    vectors[vector_count + i].row = line[0] + (uint32_t)(i * LANE_COUNT);
                    vectors[vector_count + i].place = (uint32_t)(count + i * LANE_COUNT);
                }
            } while (i < needed);
            vector_count += needed;
            count += length;
        }
    }
    const Li numbers = lane_numbers() + (uint32_t)search->start;
    for (size_t i = 0; i < vector_count; i++) {
#pragma GCC unroll 3
        for (size_t axis = 0; axis < AXES; axis++) {
            lane_store(to->positions + axis * CANDIDATE_STRIDE + vectors[i].place,
                       lane_load(search->sorted + axis * search->stride + vectors[i].row));
        }
        lane_store(to->rows + vectors[i].place, numbers + vectors[i].row);
    }
    lane_store(to->positions + count, lane_int(MOTE_NAN_BITS)); // No query matches the rest of the last vector.
    to->count = count;
}

// Does what list_dense does, from the first row on. With two short loops, the processor overlaps more of the work.
LANE_FN void list_candidates(const DenseSearch *search, const Candidates *candidates, uint32_t *list, size_t capacity) {
    DenseSearch in_copy = *search;
    in_copy.sorted = candidates->positions;
    in_copy.stride = CANDIDATE_STRIDE;
    uint32_t matched[MAX_CANDIDATES / LANE_COUNT];
    const size_t count = (candidates->count + LANE_COUNT - 1) / LANE_COUNT;
    for (size_t i = 0; i < count; i++) {
        matched[i] = lane_flag_at_most(distances_squared(&in_copy, i * LANE_COUNT), search->radius_squared);
    }
    const uint32_t *end = list + capacity;
    for (size_t i = 0; i < count; i++) {
        lane_store(list, lane_compress(lane_load(candidates->rows + i * LANE_COUNT), matched[i]));
        list += __builtin_popcount(matched[i]);
        if (list >= end) {
            *list = MOTE_MORE_MATCHES;
            return;
        }
    }
    *list = MOTE_NOT_FOUND;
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

#endif
