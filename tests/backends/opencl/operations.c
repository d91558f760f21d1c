// Gives a device and the reference the same columns and the same call, and compares what they hold afterwards.
#include "tests/backends/opencl/operations.h"

#include <check.h>
#include <stdlib.h>

#include "backends/opencl/device/filter.h"
#include "tests/support/configuration.h"
#include "tests/support/dice.h"
#include "vm/backend.h"

#include "opcodes/lookup.h"

enum { REFERENCE, DEVICE, SIDES };

// One buffer on each side, with ranges in it. Each range owns twice the rows that it uses.
typedef struct Twins {
    MoteBackend *backends[SIDES];
    MoteColumns columns[SIDES];
    uint32_t *words[SIDES]; // A copy on the host.
    MoteRange *ranges;
    uint32_t range_count;
    uint32_t rows;
    Dice dice;
    MoteError error;
} Twins;

#define CALL(twins, side, function, ...)                                                                               \
    ck_assert_msg((twins)->backends[side]->functions->function((twins)->backends[side], __VA_ARGS__, &(twins)->error), \
                  "%s", (twins)->error.message)

static void *allocate(size_t count, size_t size) {
    void *block = calloc(count, size);
    ck_assert_ptr_nonnull(block);
    return block;
}

static Twins twins_begin(MoteBackend *device, Shape shape, uint32_t column_count) {
    Twins twins = {.backends = {configuration_create_backend((Configuration){0}), device},
                   .ranges = allocate(shape.range_count, sizeof(MoteRange)),
                   .range_count = shape.range_count,
                   .dice = {shape.longest}};
    for (uint32_t i = 0; i < shape.range_count; i++) {
        uint32_t count = i == 0 ? shape.longest : 1 + (uint32_t)dice_below(&twins.dice, (int)shape.longest);
        uint32_t room = (2 * count / MOTE_ROW_ALIGNMENT + 1) * MOTE_ROW_ALIGNMENT;
        twins.ranges[i] = (MoteRange){.instance = i, .start = twins.rows, .capacity = room, .count = count};
        twins.rows += room;
    }
    size_t size = (size_t)twins.rows * column_count;
    for (int side = 0; side < SIDES; side++) {
        MoteBackend *backend = twins.backends[side];
        MoteBuffer *buffer = backend->functions->create_buffer(backend, MOTE_ROW_ALIGNMENT + size, &twins.error);
        ck_assert_msg(buffer != NULL, "%s", twins.error.message);
        twins.columns[side] = (MoteColumns){buffer, MOTE_ROW_ALIGNMENT, twins.rows, column_count};
        twins.words[side] = allocate(size, sizeof(uint32_t));
    }
    return twins;
}

static void twins_end(Twins *twins) {
    for (int side = 0; side < SIDES; side++) {
        twins->backends[side]->functions->destroy_buffer(twins->backends[side], twins->columns[side].buffer);
        free(twins->words[side]);
    }
    mote_backend_destroy(twins->backends[REFERENCE]);
    free(twins->ranges);
}

static void twins_fill(Twins *twins, uint32_t (*draw)(Dice *dice)) {
    for (size_t i = 0; i < (size_t)twins->rows * twins->columns[0].count; i++) {
        twins->words[REFERENCE][i] = draw(&twins->dice);
    }
    for (int side = 0; side < SIDES; side++) {
        CALL(twins, side, write, twins->columns[side], 0, twins->rows, twins->words[REFERENCE], twins->rows);
    }
}

static void twins_read(Twins *twins) {
    for (int side = 0; side < SIDES; side++) {
        CALL(twins, side, read, twins->columns[side], 0, twins->rows, twins->words[side], twins->rows);
    }
}

// Rows outside the ranges are compared too, so a stray write shows.
static void twins_compare(Twins *twins, bool nans_are_equal) {
    twins_read(twins);
    for (size_t i = 0; i < (size_t)twins->rows * twins->columns[0].count; i++) {
        uint32_t expected = twins->words[REFERENCE][i];
        uint32_t found = twins->words[DEVICE][i];
        if (found != expected && !(nans_are_equal && isnan(float_of(found)) && isnan(float_of(expected)))) {
            ck_abort_msg("row %zu of column %zu is %08x, not %08x", i % twins->rows, i / twins->rows, found, expected);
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

void check_copies(MoteBackend *device, Shape shape) {
    Twins twins = twins_begin(device, shape, 4);
    MoteMove *moves = allocate(twins.range_count, sizeof *moves);
    for (uint32_t target = 0; target <= 2; target += 2) {
        twins_fill(&twins, dice_bits);
        for (uint32_t i = 0; i < twins.range_count; i++) {
            moves[i] = draw_move(&twins.dice, &twins.ranges[i]);
        }
        for (int side = 0; side < SIDES; side++) {
            CALL(&twins, side, copy, mote_columns_part(twins.columns[side], target, 2),
                 mote_columns_part(twins.columns[side], 0, 2), moves, twins.range_count);
        }
        twins_compare(&twins, false);
    }
    free(moves);
    twins_end(&twins);
}

static uint32_t draw_zero(Dice *dice) { return 0 * dice_bits(dice); }
static uint32_t draw_seldom(Dice *dice) { return dice_one_in(dice, 40) ? dice_bits(dice) : 0; }
static uint32_t draw_positive(Dice *dice) { return dice_bits(dice) >> 1U | 1U; }

void check_selections(MoteBackend *device, Shape shape) {
    uint32_t (*const draws[])(Dice *) = {draw_zero, draw_seldom, dice_bits, draw_positive};
    Twins twins = twins_begin(device, shape, 1);
    for (size_t i = 0; i < sizeof draws / sizeof *draws; i++) {
        const MoteSelected *lists[SIDES];
        size_t counts[SIDES];
        twins_fill(&twins, draws[i]);
        for (int side = 0; side < SIDES; side++) {
            CALL(&twins, side, select, twins.columns[side], twins.ranges, twins.range_count, &lists[side],
                 &counts[side]);
        }
        ck_assert_uint_eq(counts[DEVICE], counts[REFERENCE]);
        ck_assert(counts[0] == 0 || memcmp(lists[DEVICE], lists[REFERENCE], counts[0] * sizeof(MoteSelected)) == 0);
    }
    twins_end(&twins);
}

static uint32_t draw_nearly_always(Dice *dice) { return dice_one_in(dice, 300) ? 0 : draw_positive(dice); }

// Keeps the rows whose word in the first column is positive. Returns the most that a range lost.
static uint32_t remove_on_host(Twins *twins, uint32_t *survivors) {
    uint32_t most_dead = 0;
    for (uint32_t i = 0; i < twins->range_count; i++) {
        uint32_t *rows = twins->words[REFERENCE] + twins->ranges[i].start;
        survivors[i] = 0;
        for (uint32_t row = 0; row < twins->ranges[i].count; row++) {
            if ((int32_t)rows[row] > 0) {
                rows[twins->rows + survivors[i]] = rows[twins->rows + row];
                rows[survivors[i]++] = rows[row];
            }
        }
        uint32_t dead = twins->ranges[i].count - survivors[i];
        most_dead = dead > most_dead ? dead : most_dead;
    }
    return most_dead;
}

void check_removals(MoteBackend *device, Shape shape) {
    uint32_t (*const draws[])(Dice *) = {draw_nearly_always, dice_bits, draw_seldom};
    MoteQueue *queue = &((MoteOpencl *)device)->queue;
    Twins twins = twins_begin(device, shape, 2);
    uint32_t *survivors = allocate(twins.range_count, sizeof *survivors);
    uint32_t *outcomes = allocate(outcome_at(twins.range_count), sizeof *outcomes);
    MoteError *error = &twins.error;
    for (size_t i = 0; i < sizeof draws / sizeof *draws; i++) {
        MoteSegments segments;
        twins_fill(&twins, draws[i]);
        ck_assert(
            mote_queue_upload(queue, MOTE_SCRATCH_ALIVE, twins.words[REFERENCE], twins.rows, error) &&
            mote_queue_reserve(queue, MOTE_SCRATCH_OUTCOMES, outcome_at(twins.range_count), error) &&
            mote_segments_of_ranges((MoteOpencl *)device, twins.ranges, twins.range_count, false, &segments, error) &&
            mote_survivors_count(&segments, error) &&
            mote_queue_read_scratch(queue, MOTE_SCRATCH_OUTCOMES, 0, outcome_at(twins.range_count), outcomes, error));
        ck_assert(mote_survivors_close_up(&segments, twins.columns[DEVICE], remove_on_host(&twins, survivors), error));
        for (uint32_t range = 0; range < twins.range_count; range++) {
            ck_assert_uint_eq(outcomes[outcome_at(range) + OUTCOME_SURVIVORS], survivors[range]);
        }
        CALL(&twins, REFERENCE, write, twins.columns[REFERENCE], 0, twins.rows, twins.words[REFERENCE], twins.rows);
        twins_compare(&twins, false);
    }
    free(outcomes);
    free(survivors);
    twins_end(&twins);
}

// Sums of every size and sign, since turning 64 bits into a float must round once.
static uint32_t draw_sum_word(Dice *dice) {
    uint32_t word = dice_one_in(dice, 4) ? 0 : dice_bits(dice) >> (uint32_t)dice_below(dice, 32);
    return dice_one_in(dice, 3) ? ~word : word;
}

void check_settling(MoteBackend *device, Shape shape) {
    Twins twins = twins_begin(device, shape, 3);
    for (int is_float = 0; is_float < 2; is_float++) {
        twins_fill(&twins, draw_sum_word);
        for (int side = 0; side < SIDES; side++) {
            CALL(&twins, side, resolve_sums, mote_columns_part(twins.columns[side], 0, 1),
                 mote_columns_part(twins.columns[side], 1, 2), is_float, twins.ranges, twins.range_count);
        }
        twins_compare(&twins, is_float);
    }
    twins_end(&twins);
}

static uint32_t draw_coordinate(Dice *dice) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, 3e38F, -1e12F, 0.0F, -0.0F, -1e-40F};
    return bits_of(dice_one_in(dice, 50) ? DICE_PICK(dice, odd) : dice_between(dice, -3, 3));
}

// The tables may differ in where a cell sits in the directory, so it is their answers that are compared.
static void compare_queries(Twins *twins, const MoteRange *range, float cell_size) {
    NeighborTable tables[SIDES];
    for (int side = 0; side < SIDES; side++) {
        tables[side] = (NeighborTable){twins->words[side], twins->rows, range->start, range->count, cell_size};
    }
    for (int query = 0; query < 8; query++) {
        float x = dice_between(&twins->dice, -3, 3);
        float y = dice_between(&twins->dice, -3, 3);
        float z = dice_between(&twins->dice, -3, 3);
        float radius = query == 0 ? INFINITY : dice_between(&twins->dice, 0, 3 * cell_size);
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

void check_neighbor_tables(MoteBackend *device, Shape shape) {
    const float cell_size = 0.3F;
    Twins twins = twins_begin(device, shape, NEIGHBOR_COLUMNS + 3);
    twins_fill(&twins, draw_coordinate);
    for (int side = 0; side < SIDES; side++) {
        CALL(&twins, side, build_neighbors, mote_columns_part(twins.columns[side], 0, NEIGHBOR_COLUMNS),
             mote_columns_part(twins.columns[side], NEIGHBOR_COLUMNS, 3), cell_size, twins.ranges, twins.range_count);
    }
    twins_read(&twins);
    for (uint32_t i = 0; i < twins.range_count; i++) {
        compare_queries(&twins, &twins.ranges[i], cell_size);
    }
    twins_end(&twins);
}
