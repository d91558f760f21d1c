// The back end's own threads, the host's jobs and the host's allocator.
#include <fenv.h>
#include <stdlib.h>

#include "tests/backends/cpu/rig.h"
#include "tests/support/suite.h"

// Enough work for any number of threads, with all that they could get in each other's way over.
static Rig busy_rig(RigStage kind, bool reads_others) {
    Rig rig = rig_begin(kind);
    MoteOperand index = mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EXEC_INDEX);
    MoteOperand draw = rig_value(&rig, MOTE_FLOAT, MOTE_OP_random, index, rig_own(&rig, INT_SLOT));
    rig_add(&rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(&rig, MOTE_OP_mul, draw, draw, rig_float(&rig, 3.3F));
    rig_add(&rig, MOTE_OP_add, draw, draw, mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_DELTA_TIME));
    MoteOperand size = rig_value(&rig, MOTE_FLOAT, MOTE_OP_abs, draw, 0);
    rig_add(&rig, MOTE_OP_while, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, size, rig_float(&rig, 5)), 0);
    rig_add(&rig, MOTE_OP_scatter, rig_column(TABLE_GRID, 0), rig_own(&rig, INT_SLOT), draw);
    rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    rig_add(&rig, MOTE_OP_frac, rig_own(&rig, 0), draw, 0);
    if (reads_others) {
        MoteOperand other = rig_value(&rig, MOTE_INT, MOTE_OP_shr, index, rig_int(&rig, 1));
        rig_add(&rig, MOTE_OP_read, rig_own(&rig, 1), rig_column(TABLE_PARTICLES, 2), other);
    }
    rig_emit(&rig, rig_own(&rig, INT_SLOT));
    rig_add(&rig, MOTE_OP_kill, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, rig_own(&rig, 0), rig_float(&rig, 0.1F)), 0);
    rig_link(&rig);
    return rig;
}

static const Crowd CROWDS[] = {
    {.instances = 1, .fewest = 20000, .most = 30000, .pass_budget = 1000000},
    {.instances = 5, .fewest = 1, .most = 5000, .scattered = true},
    {.instances = 150, .fewest = 1, .most = 60},
};
enum { CROWD_COUNT = sizeof CROWDS / sizeof *CROWDS };

START_TEST(threads_give_the_bits_of_the_reference) {
    Rig rig = busy_rig((RigStage)(AT_BIRTH + _i / CROWD_COUNT), _i / CROWD_COUNT == 2);
    ck_assert_uint_gt(rig_check(&rig, CROWDS[_i % CROWD_COUNT], 2).killed, 0);
    rig_check(&rig, CROWDS[_i % CROWD_COUNT], 7);
    rig_end(&rig);
}
END_TEST

// So many that they are run in the order of their cells, and not of their indices.
START_TEST(particles_that_search_their_own_kind_keep_their_order) {
    Rig rig = rig_begin(_i ? OVER_PARTICLES : IN_UPDATE);
    MoteOperand query = rig_value(&rig, MOTE_FLOAT, MOTE_OP_add, rig_own(&rig, 0),
                                  mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_DELTA_TIME));
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_own(&rig, 1), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_own(&rig, 2), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_float(&rig, 0.6F), 0);
    MoteOperand other =
        rig_value(&rig, MOTE_INT, MOTE_OP_nearest, mote_operand(MOTE_SPACE_TABLE, TABLE_NEIGHBORS), query);
    rig_add(&rig, MOTE_OP_mix, rig_own(&rig, INT_SLOT + 1), other,
            mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EXEC_INDEX));
    rig_emit(&rig, rig_own(&rig, INT_SLOT));
    rig_add(&rig, MOTE_OP_kill, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, rig_own(&rig, 3), rig_float(&rig, -3)), 0);
    rig_link(&rig);
    Crowd crowd = {.instances = 4, .fewest = 1030, .most = 3000, .scattered = true};
    ck_assert_uint_gt(rig_check(&rig, crowd, 1).killed, 0);
    rig_check(&rig, crowd, 7);
    rig_end(&rig);
}
END_TEST

static Outcome run_reference(const Rig *rig, Crowd crowd) {
    MoteBackend *reference = mote_backend_create_reference(NULL, NULL);
    Outcome outcome = rig_run(rig, crowd, reference);
    mote_backend_destroy(reference);
    return outcome;
}

// A job system that runs its jobs backwards, in a floating-point mode of its own.
static void run_jobs(void *context, void (*job)(void *, uint32_t), void *argument, uint32_t count) {
    uint32_t *most = context;
    *most = count > *most ? count : *most;
    fesetround(FE_UPWARD);
    while (count-- > 0) {
        job(argument, count);
        ck_assert_int_eq(fegetround(), FE_UPWARD);
    }
    fesetround(FE_TONEAREST);
}

START_TEST(the_hosts_jobs_are_used_only_for_enough_work) {
    Rig rig = busy_rig(IN_UPDATE, false);
    uint32_t most = 0;
    MoteBackend *backend = mote_backend_create_cpu(&(MoteCpuDesc){.thread_count = 5, .jobs = {run_jobs, &most}}, NULL);
    free(rig_run(&rig, (Crowd){.instances = 1, .fewest = 50, .most = 50}, backend).words);
    ck_assert_uint_eq(most, 0);

    Outcome expected = run_reference(&rig, CROWDS[0]);
    rig_assert_same(expected, rig_run(&rig, CROWDS[0], backend), "host jobs", 0);
    ck_assert_uint_eq(most, 5);
    free(expected.words);
    mote_backend_destroy(backend);
    rig_end(&rig);
}
END_TEST

typedef struct Ledger {
    int calls_left; // Until one fails.
    int held;
} Ledger;

static void *allocate(void *context, size_t size, size_t alignment) {
    Ledger *ledger = context;
    if (ledger->calls_left-- == 0) {
        return NULL;
    }
    ledger->held++;
    return aligned_alloc(alignment, size);
}

static void release(void *context, void *memory, size_t size) {
    (void)size;
    ((Ledger *)context)->held--;
    free(memory);
}

START_TEST(every_allocation_may_fail) {
    Rig rig = busy_rig(OVER_PARTICLES, true);
    bool done = false;
    for (int calls = 0; !done; calls++) {
        Ledger ledger = {calls, 0};
        MoteError error = {MOTE_OK, ""};
        MoteCpuDesc desc = {.thread_count = 2, .allocator = {allocate, release, &ledger}};
        MoteBackend *backend = mote_backend_create_cpu(&desc, &error);
        MotePrepared *prepared = backend ? backend->functions->prepare(backend, rig.effect, &error) : NULL;
        done = prepared != NULL;
        ck_assert_int_eq(done, ledger.calls_left >= 0);
        ck_assert_int_eq(error.status, done ? MOTE_OK : MOTE_ERROR_MEMORY);
        if (done) {
            backend->functions->release_prepared(backend, prepared);
        }
        mote_backend_destroy(backend);
        ck_assert_int_eq(ledger.held, 0);
    }
    rig_end(&rig);
}
END_TEST

static MoteStatus refusal(MoteCpuDesc desc) {
    MoteError error = {MOTE_OK, ""};
    ck_assert_ptr_null(mote_backend_create_cpu(&desc, &error));
    return error.status;
}

START_TEST(what_the_machine_cannot_do_is_refused) {
    MoteIsa foreign = mote_isa_is_supported(MOTE_ISA_NEON) ? MOTE_ISA_SSE2 : MOTE_ISA_NEON;
    ck_assert_int_eq(refusal((MoteCpuDesc){.isa = foreign}), MOTE_ERROR_UNSUPPORTED);
    ck_assert_int_eq(refusal((MoteCpuDesc){.isa = MOTE_ISA_NEON + 1}), MOTE_ERROR_ARGUMENT);
    ck_assert_int_eq(refusal((MoteCpuDesc){.thread_count = 1025}), MOTE_ERROR_LIMIT);
    ck_assert(mote_isa_is_supported(MOTE_ISA_SCALAR) && mote_isa_is_supported(MOTE_ISA_BEST));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_give_the_bits_of_the_reference, 0, 3 * CROWD_COUNT);
    tcase_add_loop_test(tests, particles_that_search_their_own_kind_keep_their_order, 0, 2);
    tcase_add_test(tests, the_hosts_jobs_are_used_only_for_enough_work);
    tcase_add_test(tests, every_allocation_may_fail);
    tcase_add_test(tests, what_the_machine_cannot_do_is_refused);
}
