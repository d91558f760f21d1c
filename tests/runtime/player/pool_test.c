// Tests pools against a plain model, in which each word is a function of its instance, row and column.
#include "runtime/storage/validate.h"
#include "tests/runtime/player/kit.h"
#include "tests/runtime/player/ledger.h"

enum { INSTANCES = 70, DATA_COLUMNS = 3 };

typedef struct Fixture {
    Ledger ledger;
    MoteHeap heap;
    MotePool pool;
    uint32_t starts[INSTANCES];
    uint32_t rows[INSTANCES];
    MoteMove scratch[INSTANCES + 1];
    MoteMove *moves;
} Fixture;

static void begin(Fixture *fixture, uint32_t scratch_columns, uint32_t max_rows) {
    *fixture = (Fixture){.moves = fixture->scratch};
    MoteAllocator allocator = ledger_allocator(&fixture->ledger);
    mote_heap_init(&fixture->heap, &allocator, 0);
    fixture->pool = (MotePool){.heap = &fixture->heap,
                               .backend = mote_backend_create_reference(&allocator, NULL),
                               .column_count = DATA_COLUMNS + scratch_columns,
                               .data_columns = DATA_COLUMNS,
                               .max_rows = max_rows,
                               .starts = fixture->starts,
                               .rows = fixture->rows,
                               .span_of = mote_allocate(&fixture->heap.allocator, INSTANCES, sizeof(uint32_t)),
                               .moves = &fixture->moves};
    memset(fixture->pool.span_of, 0xff, INSTANCES * sizeof(uint32_t));
}

static void end(Fixture *fixture) {
    mote_pool_destroy(&fixture->pool);
    mote_backend_destroy(fixture->pool.backend);
    ck_assert_uint_eq(fixture->heap.used, 0);
    ck_assert_uint_eq(fixture->ledger.bytes, 0);
}

static uint32_t model_value(uint32_t instance, uint32_t row, uint32_t column) {
    return (row * INSTANCES + instance) * DATA_COLUMNS + column;
}

// Checks the rows that an instance had, and writes those that it gains.
static void extend(Fixture *fixture, uint32_t instance, uint32_t rows) {
    MoteMapping mapping;
    ck_assert(rows <= mote_pool_capacity(&fixture->pool, instance) &&
              mote_map_for_read(&mapping, &fixture->pool, mote_pool_region(&fixture->pool, MOTE_NONE), NULL));
    uint32_t wrong = 0;
    for (uint32_t column = 0; column < DATA_COLUMNS; column++) {
        for (uint32_t row = 0; row < rows; row++) {
            uint32_t *word = mote_mapping_at(&mapping, column, fixture->starts[instance] + row);
            wrong += row < fixture->rows[instance] && *word != model_value(instance, row, column);
            *word = model_value(instance, row, column);
        }
    }
    ck_assert_uint_eq(wrong, 0);
    fixture->rows[instance] = rows;
}

static void churn(Fixture *fixture, Dice *dice) {
    MoteGrowth growths[INSTANCES];
    uint32_t wanted[INSTANCES];
    uint32_t count = 0;
    for (uint32_t instance = 0; instance < INSTANCES; instance++) {
        if (dice_one_in(dice, 12)) {
            mote_pool_unassign(&fixture->pool, instance);
            fixture->rows[instance] = 0;
        }
        uint32_t gain = dice_one_in(dice, 3) ? (uint32_t)dice_below(dice, instance % 8 == 0 ? 400 : 20) : 0;
        wanted[instance] = mote_min(fixture->rows[instance] + gain, fixture->pool.max_rows);
        if (fixture->pool.spans == NULL && fixture->pool.span_of[instance] != MOTE_NONE) {
            ck_abort_msg("instance %u has a span, and the pool has none", instance);
            return;
        }
        if (mote_pool_must_grow(&fixture->pool, instance, wanted[instance])) {
            growths[count++] = (MoteGrowth){instance, wanted[instance]};
        }
    }
    ck_assert(mote_pool_grow(&fixture->pool, growths, count, NULL));
    for (uint32_t instance = 0; instance < INSTANCES; instance++) {
        extend(fixture, instance, wanted[instance]);
    }
    ck_assert_pstr_eq(mote_pool_validate(&fixture->pool, INSTANCES), NULL);
}

START_TEST(rows_survive_growing_and_repacking) {
    Fixture fixture;
    Dice dice = {(uint64_t)_i};
    begin(&fixture, (uint32_t)_i % 2, _i % 4 < 2 ? 1000 : 100000);
    for (int round = 0; round < 150; round++) {
        churn(&fixture, &dice);
    }
    ck_assert_uint_gt(fixture.pool.version, 3);
    end(&fixture);
}

// Only the C library's allocator lets a buffer grow in place.
START_TEST(rows_survive_growing_in_place) {
    Fixture fixture;
    Dice dice = {1};
    begin(&fixture, 1, 100000);
    mote_backend_destroy(fixture.pool.backend);
    fixture.pool.backend = mote_backend_create_reference(NULL, NULL);
    for (uint32_t rows = 1000; rows < 100000; rows += rows / 4) {
        uint32_t instance = (uint32_t)dice_below(&dice, 3);
        ck_assert(mote_pool_grow(&fixture.pool, &(MoteGrowth){instance, rows}, 1, NULL));
        for (uint32_t each = 0; each < 3; each++) {
            extend(&fixture, each, each == instance ? rows : fixture.rows[each]);
        }
    }
    end(&fixture);
}

START_TEST(defragmenting_puts_the_spans_side_by_side_and_waits_longer_each_time) {
    Fixture fixture;
    Dice dice = {1};
    begin(&fixture, 1, 1000);
    for (uint32_t wait = 32; wait <= 128; wait *= 2) {
        while (fixture.pool.span_count < INSTANCES || fixture.pool.free_count < 5) {
            churn(&fixture, &dice);
        }
        uint32_t steps = 0;
        for (; fixture.pool.free_count > 0; steps++) {
            ck_assert(mote_pool_defragment(&fixture.pool, NULL));
        }
        ck_assert_uint_eq(steps, wait);
        for (uint32_t instance = 0, end = 0; instance < INSTANCES;
             end += mote_pool_capacity(&fixture.pool, instance++)) {
            ck_assert(fixture.rows[instance] == 0 || fixture.starts[instance] == end);
            extend(&fixture, instance, fixture.rows[instance]);
        }
    }
    end(&fixture);
}

START_TEST(a_span_wastes_at_most_a_fifth) {
    MotePool pool = {.max_rows = MOTE_MAX_ROWS};
    for (uint32_t rows = 1; rows <= MOTE_MAX_ROWS; rows += 1 + rows / 100) {
        uint32_t capacity = mote_pool_capacity_for(&pool, rows);
        ck_assert(capacity >= rows && capacity < rows + rows / 5 + MOTE_ROW_ALIGNMENT &&
                  capacity % MOTE_ROW_ALIGNMENT == 0);
    }
    ck_assert_uint_eq(mote_pool_capacity_for(&pool, MOTE_MAX_ROWS), MOTE_MAX_ROWS);
}

START_TEST(a_pool_that_cannot_grow_loses_nothing) {
    Fixture fixture;
    Dice dice = {1};
    begin(&fixture, 1, 100000);
    churn(&fixture, &dice);
    MoteError error;
    fixture.heap.limit = fixture.heap.used + 10000;
    assert_refused(mote_pool_grow(&fixture.pool, &(MoteGrowth){3, 90000}, 1, &error), MOTE_ERROR_LIMIT, "limit");
    fixture.heap.limit = SIZE_MAX;
    fixture.ledger.failing_call = fixture.ledger.calls + 1;
    assert_refused(mote_pool_grow(&fixture.pool, &(MoteGrowth){3, 90000}, 1, &error), MOTE_ERROR_MEMORY, "memory");
    churn(&fixture, &dice);
    end(&fixture);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, rows_survive_growing_and_repacking, 0, 8);
    tcase_add_test(tests, rows_survive_growing_in_place);
    tcase_add_test(tests, defragmenting_puts_the_spans_side_by_side_and_waits_longer_each_time);
    tcase_add_test(tests, a_span_wastes_at_most_a_fifth);
    tcase_add_test(tests, a_pool_that_cannot_grow_loses_nothing);
}
