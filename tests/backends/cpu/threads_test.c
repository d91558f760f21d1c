// Tests the CPU back end with its own threads, with the host's job system and with the host's allocator.
#include <fenv.h>
#include <stdlib.h>

#include "tests/backends/cpu/rig.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

// The stage has enough work for any number of threads, and everything that threads could race on.
static Rig busy_rig(RigStage kind, bool reads_others) {
    Rig rig = rig_begin(kind);
    MoteOperand index = mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EXEC_INDEX);
    MoteOperand draw = rig_value(&rig, MOTE_FLOAT, MOTE_OP_random, index, rig_slot(&rig, INT_SLOT));
    rig_add(&rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(&rig, MOTE_OP_mul, draw, draw, rig_float(&rig, 3.3F));
    rig_add(&rig, MOTE_OP_add, draw, draw, mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_DELTA_TIME));
    MoteOperand size = rig_value(&rig, MOTE_FLOAT, MOTE_OP_abs, draw, 0);
    rig_add(&rig, MOTE_OP_while, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, size, rig_float(&rig, 5)), 0);
    rig_add(&rig, MOTE_OP_scatter, rig_column(TABLE_GRID, 0), rig_slot(&rig, INT_SLOT), draw);
    rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    rig_add(&rig, MOTE_OP_frac, rig_slot(&rig, 0), draw, 0);
    if (reads_others) {
        MoteOperand other = rig_value(&rig, MOTE_INT, MOTE_OP_shr, index, rig_int(&rig, 1));
        rig_add(&rig, MOTE_OP_read, rig_slot(&rig, 1), rig_column(TABLE_PARTICLES, 2), other);
    }
    rig_emit(&rig, rig_slot(&rig, INT_SLOT));
    rig_add(&rig, MOTE_OP_kill, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, rig_slot(&rig, 0), rig_float(&rig, 0.1F)), 0);
    rig_link(&rig);
    return rig;
}

static const Population POPULATIONS[] = {
    {.instances = 1,
     .min_count = 20000,
     .max_count = 30000,
     .pass_budget = 1000000,
     .work_budget = 10000000,
     .seed = 1},
    {.instances = 5, .min_count = 1, .max_count = 5000, .scattered = true},
    {.instances = 150, .min_count = 1, .max_count = 60},
};
enum { POPULATION_COUNT = sizeof POPULATIONS / sizeof *POPULATIONS };

START_TEST(threads_give_the_bits_of_the_reference) {
    Rig rig = busy_rig((RigStage)(AT_BIRTH + _i / POPULATION_COUNT), _i / POPULATION_COUNT == 2);
    ck_assert_uint_gt(rig_check(&rig, POPULATIONS[_i % POPULATION_COUNT], 2).killed, 0);
    rig_check(&rig, POPULATIONS[_i % POPULATION_COUNT], 7);
    rig_end(&rig);
}
END_TEST

// There are enough particles to run in cell order.
START_TEST(particles_that_search_their_own_emitter_keep_their_order) {
    Rig rig = rig_begin(_i ? OVER_PARTICLES : IN_UPDATE);
    MoteOperand query = rig_value(&rig, MOTE_FLOAT, MOTE_OP_add, rig_slot(&rig, 0),
                                  mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_DELTA_TIME));
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_slot(&rig, 1), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_slot(&rig, 2), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_float(&rig, 0.6F), 0);
    MoteOperand other =
        rig_value(&rig, MOTE_INT, MOTE_OP_nearest, mote_operand(MOTE_SPACE_TABLE, TABLE_NEIGHBORS), query);
    rig_add(&rig, MOTE_OP_mix, rig_slot(&rig, INT_SLOT + 1), other,
            mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EXEC_INDEX));
    rig_emit(&rig, rig_slot(&rig, INT_SLOT));
    rig_add(&rig, MOTE_OP_kill, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, rig_slot(&rig, 3), rig_float(&rig, -3)), 0);
    rig_link(&rig);
    Population population = {.instances = 4, .min_count = 1030, .max_count = 3000, .scattered = true};
    ck_assert_uint_gt(rig_check(&rig, population, 1).killed, 0);
    rig_check(&rig, population, 7);
    rig_end(&rig);
}
END_TEST

static void run_two_steps(Play *play, void *context) {
    (void)context;
    play_steps(play, 2, 1);
}

// Under ThreadSanitizer, this shows a race between a birth in row 0 and the lanes whose reads are outside the table.
START_TEST(newborns_may_read_their_own_empty_emitter) {
    play_on(configurations_on_processor(),
            source_text("emitter A(capacity: 100) {\n"
                        "    emitter_update { spawn(40); }\n"
                        "    particle_spawn { Particles.Position = A[Engine.ExecIndex].Position + 1; }\n"
                        "}"),
            run_two_steps, NULL);
}
END_TEST

static Outcome run_reference(const Rig *rig, Population population) {
    MoteBackend *reference = mote_backend_create_reference(NULL, NULL);
    Outcome outcome = rig_run(rig, population, reference);
    mote_backend_destroy(reference);
    return outcome;
}

// A job system that runs its jobs backwards, in a floating-point mode of its own.
static void run_jobs(void *context, void (*job)(void *, uint32_t), void *argument, uint32_t count) {
    uint32_t *max_count = context;
    *max_count = count > *max_count ? count : *max_count;
    fesetround(FE_UPWARD);
    while (count-- > 0) {
        job(argument, count);
        ck_assert_int_eq(fegetround(), FE_UPWARD);
    }
    fesetround(FE_TONEAREST);
}

START_TEST(the_hosts_jobs_are_used_only_for_enough_work) {
    Rig rig = busy_rig(IN_UPDATE, false);
    uint32_t max_count = 0;
    MoteBackend *backend =
        mote_backend_create_cpu(&(MoteCpuDesc){.thread_count = 5, .jobs = {run_jobs, &max_count}}, NULL);
    free(rig_run(&rig, (Population){.instances = 1, .min_count = 50, .max_count = 50}, backend).words);
    ck_assert_uint_eq(max_count, 0);

    Outcome expected = run_reference(&rig, POPULATIONS[0]);
    rig_assert_same(expected, rig_run(&rig, POPULATIONS[0], backend), "host jobs", 0);
    ck_assert_uint_eq(max_count, 5);
    free(expected.words);
    mote_backend_destroy(backend);
    rig_end(&rig);
}
END_TEST

typedef struct Ledger {
    int calls_left; // The calls that succeed before one fails.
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

static MoteStatus creation_error(MoteCpuDesc desc) {
    MoteError error = {MOTE_OK, ""};
    ck_assert_ptr_null(mote_backend_create_cpu(&desc, &error));
    return error.status;
}

START_TEST(what_the_machine_cannot_do_is_refused) {
    MoteIsa foreign = mote_isa_is_supported(MOTE_ISA_NEON) ? MOTE_ISA_SSE2 : MOTE_ISA_NEON;
    ck_assert_int_eq(creation_error((MoteCpuDesc){.isa = foreign}), MOTE_ERROR_UNSUPPORTED);
    ck_assert_int_eq(creation_error((MoteCpuDesc){.isa = MOTE_ISA_NEON + 1}), MOTE_ERROR_ARGUMENT);
    ck_assert_int_eq(creation_error((MoteCpuDesc){.thread_count = 1025}), MOTE_ERROR_LIMIT);
    ck_assert(mote_isa_is_supported(MOTE_ISA_SCALAR) && mote_isa_is_supported(MOTE_ISA_BEST));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_give_the_bits_of_the_reference, 0, 3 * POPULATION_COUNT);
    tcase_add_loop_test(tests, particles_that_search_their_own_emitter_keep_their_order, 0, 2);
    tcase_add_test(tests, the_hosts_jobs_are_used_only_for_enough_work);
    tcase_add_test(tests, newborns_may_read_their_own_empty_emitter);
    tcase_add_test(tests, every_allocation_may_fail);
    tcase_add_test(tests, what_the_machine_cannot_do_is_refused);
}
