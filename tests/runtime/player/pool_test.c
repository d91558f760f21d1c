// Pools, against a plain model: each lane's rows hold a number that follows from the lane, row and column.
#include "runtime/storage/mapping.h"
#include "tests/runtime/player/kit.h"
#include "tests/runtime/player/ledger.h"

enum { LANES = 70, KEPT = 3 };

typedef struct Yard {
    Ledger ledger;
    MoteHeap heap;
    MotePool pool;
    uint32_t starts[LANES];
    uint32_t rows[LANES];
    MoteMove scratch[LANES + 1];
    MoteMove *moves;
} Yard;

static void begin(Yard *yard, uint32_t scratch_columns, uint32_t most_rows) {
    *yard = (Yard){.moves = yard->scratch};
    MoteAllocator allocator = ledger_allocator(&yard->ledger);
    mote_heap_start(&yard->heap, &allocator, 0);
    yard->pool = (MotePool){.heap = &yard->heap,
                            .backend = mote_backend_create_reference(&allocator, NULL),
                            .column_count = KEPT + scratch_columns,
                            .kept_columns = KEPT,
                            .most_rows = most_rows,
                            .starts = yard->starts,
                            .rows = yard->rows,
                            .homes = mote_allocate(&yard->heap.allocator, LANES, sizeof(uint32_t)),
                            .moves = &yard->moves};
    memset(yard->pool.homes, 0xff, LANES * sizeof(uint32_t));
}

static void end(Yard *yard) {
    mote_pool_finish(&yard->pool);
    mote_backend_destroy(yard->pool.backend);
    ck_assert_uint_eq(yard->heap.used, 0);
    ck_assert_uint_eq(yard->ledger.bytes, 0);
}

static uint32_t mark(uint32_t lane, uint32_t row, uint32_t column) { return (row * LANES + lane) * KEPT + column; }

// Checks the rows that a lane had, and writes those that it gains.
static void extend(Yard *yard, uint32_t lane, uint32_t rows) {
    MoteWindow window;
    ck_assert(rows <= mote_pool_room(&yard->pool, lane) &&
              mote_window_open(&window, &yard->pool, mote_pool_area(&yard->pool, MOTE_NONE), NULL));
    uint32_t wrong = 0;
    for (uint32_t column = 0; column < KEPT; column++) {
        for (uint32_t row = 0; row < rows; row++) {
            uint32_t *word = mote_window_at(&window, column, yard->starts[lane] + row);
            wrong += row < yard->rows[lane] && *word != mark(lane, row, column);
            *word = mark(lane, row, column);
        }
    }
    ck_assert_uint_eq(wrong, 0);
    yard->rows[lane] = rows;
}

static void churn(Yard *yard, Dice *dice) {
    MoteGrowth growths[LANES];
    uint32_t wanted[LANES];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        if (dice_one_in(dice, 12)) {
            mote_pool_evict(&yard->pool, lane);
            yard->rows[lane] = 0;
        }
        uint32_t gain = dice_one_in(dice, 3) ? (uint32_t)dice_below(dice, lane % 8 == 0 ? 400 : 20) : 0;
        wanted[lane] = mote_min(yard->rows[lane] + gain, yard->pool.most_rows);
        if (yard->pool.spans == NULL && yard->pool.homes[lane] != MOTE_NONE) {
            ck_abort_msg("lane %u has a home, and the pool no spans", lane);
            return;
        }
        if (mote_pool_is_tight(&yard->pool, lane, wanted[lane])) {
            growths[count++] = (MoteGrowth){lane, wanted[lane]};
        }
    }
    ck_assert(mote_pool_grow(&yard->pool, growths, count, NULL));
    for (uint32_t lane = 0; lane < LANES; lane++) {
        extend(yard, lane, wanted[lane]);
    }
}

START_TEST(rows_survive_growing_and_packing) {
    Yard yard;
    Dice dice = {(uint64_t)_i};
    begin(&yard, (uint32_t)_i % 2, _i % 4 < 2 ? 1000 : 100000);
    for (int round = 0; round < 150; round++) {
        churn(&yard, &dice);
    }
    ck_assert_uint_gt(yard.pool.packings, 3);
    end(&yard);
}

// Only the C library's allocator lets a buffer grow where it lies.
START_TEST(rows_survive_widening) {
    Yard yard;
    Dice dice = {1};
    begin(&yard, 1, 100000);
    mote_backend_destroy(yard.pool.backend);
    yard.pool.backend = mote_backend_create_reference(NULL, NULL);
    for (uint32_t rows = 1000; rows < 100000; rows += rows / 4) {
        uint32_t lane = (uint32_t)dice_below(&dice, 3);
        ck_assert(mote_pool_grow(&yard.pool, &(MoteGrowth){lane, rows}, 1, NULL));
        for (uint32_t each = 0; each < 3; each++) {
            extend(&yard, each, each == lane ? rows : yard.rows[each]);
        }
    }
    end(&yard);
}

START_TEST(tidying_puts_the_spans_side_by_side_and_ever_more_seldom) {
    Yard yard;
    Dice dice = {1};
    begin(&yard, 1, 1000);
    for (uint32_t wait = 32; wait <= 128; wait *= 2) {
        while (yard.pool.span_count < LANES || yard.pool.free_count < 5) {
            churn(&yard, &dice);
        }
        uint32_t steps = 0;
        for (; yard.pool.free_count > 0; steps++) {
            ck_assert(mote_pool_tidy(&yard.pool, NULL));
        }
        ck_assert_uint_eq(steps, wait);
        for (uint32_t lane = 0, end = 0; lane < LANES; end += mote_pool_room(&yard.pool, lane++)) {
            ck_assert(yard.rows[lane] == 0 || yard.starts[lane] == end);
            extend(&yard, lane, yard.rows[lane]);
        }
    }
    end(&yard);
}

START_TEST(a_span_wastes_at_most_a_fifth) {
    MotePool pool = {.most_rows = MOTE_MAX_ROWS};
    for (uint32_t rows = 1; rows <= MOTE_MAX_ROWS; rows += 1 + rows / 100) {
        uint32_t room = mote_pool_room_for(&pool, rows);
        ck_assert(room >= rows && room < rows + rows / 5 + MOTE_ROW_ALIGNMENT && room % MOTE_ROW_ALIGNMENT == 0);
    }
    ck_assert_uint_eq(mote_pool_room_for(&pool, MOTE_MAX_ROWS), MOTE_MAX_ROWS);
}

START_TEST(a_pool_that_cannot_grow_loses_nothing) {
    Yard yard;
    Dice dice = {1};
    begin(&yard, 1, 100000);
    churn(&yard, &dice);
    MoteError error;
    yard.heap.limit = yard.heap.used + 10000;
    assert_refused(mote_pool_grow(&yard.pool, &(MoteGrowth){3, 90000}, 1, &error), MOTE_ERROR_LIMIT, "limit");
    yard.heap.limit = SIZE_MAX;
    yard.ledger.failing_call = yard.ledger.calls + 1;
    assert_refused(mote_pool_grow(&yard.pool, &(MoteGrowth){3, 90000}, 1, &error), MOTE_ERROR_MEMORY, "memory");
    churn(&yard, &dice);
    end(&yard);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, rows_survive_growing_and_packing, 0, 8);
    tcase_add_test(tests, rows_survive_widening);
    tcase_add_test(tests, tidying_puts_the_spans_side_by_side_and_ever_more_seldom);
    tcase_add_test(tests, a_span_wastes_at_most_a_fifth);
    tcase_add_test(tests, a_pool_that_cannot_grow_loses_nothing);
}
