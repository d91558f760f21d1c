// Gives a device and the reference the same columns and the same call, and compares what they hold afterwards.
#include "tests/backends/opencl/operations.h"

#include <check.h>
#include <stdlib.h>

#include "backends/opencl/device/opencl.h"
#include "backends/opencl/device/sort.h"
#include "tests/support/configuration.h"
#include "tests/support/dice.h"
#include "vm/backend.h"

#include "opcodes/lookup.h"

enum { REFERENCE, DEVICE, SIDES };

// The same buffer and ranges on the reference and on the device. Each range owns twice the rows that it uses.
typedef struct BackendPair {
    MoteBackend *backends[SIDES];
    MoteColumns columns[SIDES];
    uint32_t *words[SIDES]; // A copy of each buffer on the host.
    MoteRange *ranges;
    uint32_t range_count;
    uint32_t rows;
    Dice dice;
    MoteError error;
} BackendPair;

#define CALL(pair, side, function, ...)                                                                                \
    ck_assert_msg((pair)->backends[side]->functions->function((pair)->backends[side], __VA_ARGS__, &(pair)->error),    \
                  "%s", (pair)->error.message)

static void *allocate(size_t count, size_t size) {
    void *block = calloc(count, size);
    ck_assert_ptr_nonnull(block);
    return block;
}

static BackendPair pair_begin(MoteBackend *device, RangeShape shape, uint32_t column_count) {
    BackendPair pair = {.backends = {configuration_create_backend((Configuration){0}), device},
                        .ranges = allocate(shape.range_count, sizeof(MoteRange)),
                        .range_count = shape.range_count,
                        .dice = {shape.longest}};
    for (uint32_t i = 0; i < shape.range_count; i++) {
        uint32_t count = i == 0 ? shape.longest : 1 + (uint32_t)dice_below(&pair.dice, (int)shape.longest);
        uint32_t capacity = (2 * count / MOTE_ROW_ALIGNMENT + 1) * MOTE_ROW_ALIGNMENT;
        pair.ranges[i] = (MoteRange){.instance = i, .start = pair.rows, .capacity = capacity, .count = count};
        pair.rows += capacity;
    }
    size_t size = (size_t)pair.rows * column_count;
    for (int side = 0; side < SIDES; side++) {
        MoteBackend *backend = pair.backends[side];
        MoteBuffer *buffer = backend->functions->create_buffer(backend, MOTE_ROW_ALIGNMENT + size, &pair.error);
        ck_assert_msg(buffer != NULL, "%s", pair.error.message);
        pair.columns[side] = (MoteColumns){buffer, MOTE_ROW_ALIGNMENT, pair.rows, column_count};
        pair.words[side] = allocate(size, sizeof(uint32_t));
    }
    return pair;
}

static void pair_end(BackendPair *pair) {
    for (int side = 0; side < SIDES; side++) {
        pair->backends[side]->functions->destroy_buffer(pair->backends[side], pair->columns[side].buffer);
        free(pair->words[side]);
    }
    mote_backend_destroy(pair->backends[REFERENCE]);
    free(pair->ranges);
}

static void pair_fill(BackendPair *pair, uint32_t (*draw)(Dice *dice)) {
    for (size_t i = 0; i < (size_t)pair->rows * pair->columns[0].count; i++) {
        pair->words[REFERENCE][i] = draw(&pair->dice);
    }
    for (int side = 0; side < SIDES; side++) {
        CALL(pair, side, write, pair->columns[side], 0, pair->rows, pair->words[REFERENCE], pair->rows);
    }
}

static void pair_read(BackendPair *pair) {
    for (int side = 0; side < SIDES; side++) {
        CALL(pair, side, read, pair->columns[side], 0, pair->rows, pair->words[side], pair->rows);
    }
}

// Rows outside the ranges are compared too, so a stray write shows.
static void pair_compare(BackendPair *pair, bool nans_are_equal) {
    pair_read(pair);
    for (size_t i = 0; i < (size_t)pair->rows * pair->columns[0].count; i++) {
        uint32_t expected = pair->words[REFERENCE][i];
        uint32_t found = pair->words[DEVICE][i];
        if (found != expected && !(nans_are_equal && isnan(float_of(found)) && isnan(float_of(expected)))) {
            ck_abort_msg("row %zu of column %zu is %08x, not %08x", i % pair->rows, i / pair->rows, found, expected);
        }
    }
}

// Within one buffer a move may overlap itself, in either direction.
static MoteMove draw_move(Dice *dice, const MoteRange *range) {
    int slack = (int)(range->capacity - range->count) + 1;
    MoteMove move = {range->start + (uint32_t)dice_below(dice, slack), range->start + (uint32_t)dice_below(dice, slack),
                     range->instance > 0 && dice_one_in(dice, 8) ? 0 : range->count};
    move.from = range->instance > 0 && dice_one_in(dice, 4) ? MOTE_NONE : move.from;
    return move;
}

void check_copies(MoteBackend *device, RangeShape shape) {
    BackendPair pair = pair_begin(device, shape, 4);
    MoteMove *moves = allocate(pair.range_count, sizeof *moves);
    for (uint32_t target = 0; target <= 2; target += 2) {
        pair_fill(&pair, dice_bits);
        for (uint32_t i = 0; i < pair.range_count; i++) {
            moves[i] = draw_move(&pair.dice, &pair.ranges[i]);
        }
        for (int side = 0; side < SIDES; side++) {
            CALL(&pair, side, copy, mote_columns_part(pair.columns[side], target, 2),
                 mote_columns_part(pair.columns[side], 0, 2), moves, pair.range_count);
        }
        pair_compare(&pair, false);
    }
    free(moves);
    pair_end(&pair);
}

static MoteClSortRange sort_range_at(void *context, uint32_t number) {
    const MoteRange *range = &((const BackendPair *)context)->ranges[number];
    return (MoteClSortRange){range->start, range->count, range->capacity};
}

// A pair's value is its first position, so ordering by both is the stable order.
static int compare_pairs(const void *a, const void *b) {
    const uint32_t *first = a;
    const uint32_t *second = b;
    size_t word = first[0] == second[0];
    return (first[word] > second[word]) - (first[word] < second[word]);
}

static void check_sort(BackendPair *pair, uint32_t key_mask, uint32_t bits) {
    MoteBackend *device = pair->backends[DEVICE];
    uint32_t *expected = pair->words[REFERENCE];
    for (size_t row = 0; row < pair->rows; row++) {
        expected[2 * row] = dice_bits(&pair->dice) & key_mask;
        expected[2 * row + 1] = (uint32_t)row;
    }
    MoteColumns words = {pair->columns[DEVICE].buffer, 0, (uint64_t)2 * pair->rows, 1};
    CALL(pair, DEVICE, write, words, 0, 2 * pair->rows, expected, 0);

    MoteClList *list = mote_opencl_begin_operation(device);
    MoteClSegments all = {.tile_rows = 1024};
    mote_cl_add_segment(list, &all, &(Segment){.count = 2 * pair->rows}, sizeof(Segment), 2 * pair->rows);
    MoteClSort sort = mote_cl_plan_sort(list, pair->range_count, sort_range_at, pair);
    mote_cl_record_copy(list, all, (MoteClColumns){.buffer = mote_cl_pairs(&sort)}, mote_cl_side_of(words), 1,
                        COPY_DIRECT);
    MoteClBuffer sorted = mote_cl_record_sort(list, &sort, bits);
    mote_cl_record_copy(list, all, mote_cl_side_of(words), (MoteClColumns){.buffer = sorted}, 1, COPY_DIRECT);
    ck_assert_msg(mote_opencl_end_operation(device, &pair->error), "%s", pair->error.message);

    CALL(pair, DEVICE, read, words, 0, 2 * pair->rows, pair->words[DEVICE], 0);
    for (const MoteRange *range = pair->ranges; range < pair->ranges + pair->range_count; range++) {
        size_t first = (size_t)2 * range->start;
        qsort(expected + first, range->count, 2 * sizeof *expected, compare_pairs);
        ck_assert(memcmp(expected + first, pair->words[DEVICE] + first, sizeof *expected * 2 * range->count) == 0);
    }
}

void check_sorts(MoteBackend *device, RangeShape shape) {
    BackendPair pair = pair_begin(device, shape, 2);
    check_sort(&pair, UINT32_MAX, 32);
    check_sort(&pair, 0x80030010U, 32); // Most keys have ties, and most digits agree.
    check_sort(&pair, 1, 1);
    pair_end(&pair);
}

// Draws sums of every size and sign, to check that converting 64 bits to a float rounds only once.
static uint32_t draw_sum_word(Dice *dice) {
    uint32_t word = dice_one_in(dice, 4) ? 0 : dice_bits(dice) >> (uint32_t)dice_below(dice, 32);
    return dice_one_in(dice, 3) ? ~word : word;
}

void check_resolved_sums(MoteBackend *device, RangeShape shape) {
    BackendPair pair = pair_begin(device, shape, 3);
    for (int is_float = 0; is_float < 2; is_float++) {
        pair_fill(&pair, draw_sum_word);
        for (int side = 0; side < SIDES; side++) {
            CALL(&pair, side, resolve_sums, mote_columns_part(pair.columns[side], 0, 1),
                 mote_columns_part(pair.columns[side], 1, 2), is_float, pair.ranges, pair.range_count);
        }
        pair_compare(&pair, is_float);
    }
    pair_end(&pair);
}

static uint32_t draw_near_coordinate(Dice *dice) { return bits_of(dice_between(dice, -3, 3)); }

static uint32_t draw_coordinate(Dice *dice) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, 3e38F, -1e12F, 0.0F, -0.0F, -1e-40F};
    return bits_of(dice_one_in(dice, 50) ? DICE_PICK(dice, odd) : dice_between(dice, -3, 3));
}

// The tables may differ in where a cell sits in the directory, so it is their answers that are compared.
static void compare_queries(BackendPair *pair, const MoteRange *range, float cell_size) {
    NeighborTable tables[SIDES];
    for (int side = 0; side < SIDES; side++) {
        tables[side] = (NeighborTable){pair->words[side], pair->rows, range->start, range->count, cell_size};
    }
    for (int query = 0; query < 8; query++) {
        float x = dice_between(&pair->dice, -3, 3);
        float y = dice_between(&pair->dice, -3, 3);
        float z = dice_between(&pair->dice, -3, 3);
        float radius = query == 0 ? INFINITY : dice_between(&pair->dice, 0, 3 * cell_size);
        uint32_t found = MOTE_NOT_FOUND;
        do {
            uint32_t previous = found;
            found = op_within(tables[REFERENCE], x, y, z, radius, previous);
            if (op_within(tables[DEVICE], x, y, z, radius, previous) != found) {
                ck_abort_msg("neighbour %u does not follow %u in range %u", found, previous, range->instance);
            }
        } while (found != MOTE_NOT_FOUND);
    }
}

static void check_neighbor_table(MoteBackend *device, RangeShape shape, uint32_t (*draw)(Dice *dice)) {
    const MoteTable neighbors = {.cell_size = 0.3F};
    BackendPair pair = pair_begin(device, shape, NEIGHBOR_COLUMNS + 3);
    pair_fill(&pair, draw);
    for (int side = 0; side < SIDES; side++) {
        CALL(&pair, side, build_neighbors, mote_columns_part(pair.columns[side], 0, NEIGHBOR_COLUMNS),
             mote_columns_part(pair.columns[side], NEIGHBOR_COLUMNS, 3), &neighbors, pair.ranges, pair.range_count);
    }
    pair_read(&pair);
    for (uint32_t i = 0; i < pair.range_count; i++) {
        compare_queries(&pair, &pair.ranges[i], neighbors.cell_size);
    }
    pair_end(&pair);
}

// The cells of the first table can be numbered in 32 bits, and those of the second cannot.
void check_neighbor_tables(MoteBackend *device, RangeShape shape) {
    check_neighbor_table(device, shape, draw_near_coordinate);
    check_neighbor_table(device, shape, draw_coordinate);
}
