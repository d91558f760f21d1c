// Tests the runs of `mote compare` that are seldom read, on a back end with a flaw that reading hides.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/simulation/unread_run.h"
#include "tests/support/compile.h"
#include "tests/support/suite.h"
#include "vm/backend.h"

enum { FLAWED_STEP = 20, UNREAD_STEPS = 5, STEPS = 30 };

static const MoteBackendFunctions *sound;
static uint32_t unread_steps;

static uint32_t *map_and_notice(MoteBackend *backend, MoteBuffer *buffer) {
    unread_steps = 0;
    return sound->map(backend, buffer);
}

// In one step, the first particle gets a wrong X unless the rows were read shortly before.
static bool run_with_flaw(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data,
                          MoteError *error) {
    uint32_t step = dispatch->instance_words[MOTE_ENGINE_STEP * dispatch->instance_stride];
    unread_steps = step == 1 ? 1 : unread_steps + 1;
    if (step == FLAWED_STEP && unread_steps >= UNREAD_STEPS) {
        uint32_t slot = mote_layout_find(&dispatch->effect->tables[dispatch->stage->table].layout, "X")->slot;
        sound->map(backend, data->elements.buffer)[slot * data->elements.stride] += 100;
    }
    return sound->run(backend, dispatch, data, error);
}

static MoteBackend *create_flawed(void) {
    static MoteBackendFunctions flawed;
    MoteBackend *backend = mote_backend_create_reference(NULL, NULL);
    sound = backend->functions;
    flawed = *sound;
    flawed.map = map_and_notice;
    flawed.run = run_with_flaw;
    backend->functions = &flawed;
    return backend;
}

#define FOUND                                                                                                          \
    "first difference at step 20: E, particle 0 (ID 0), X\n  reference: 20 (0x00000014)\n  reference: 120 "            \
    "(0x00000078)\n"

static const struct {
    uint64_t interval;
    const char *output;
} CASES[] = {
    {UNREAD_STEPS - 1, ""},
    {13, FOUND "it shows when the state is not read for 7 steps\n"},
    {UINT64_MAX, FOUND "it shows when the state is not read for 20 steps\n"},
};

START_TEST(a_difference_that_reading_hides_is_traced_to_its_step) {
    FILE *output = tmpfile();
    ck_assert(output != NULL && fflush(stdout) == 0);
    int terminal = dup(STDOUT_FILENO);
    dup2(fileno(output), STDOUT_FILENO);
    MoteEffect *effect = compile_effect(source_text("emitter E { emitter_update { spawn(Engine.Step == 1 ? 1 : 0); } "
                                                    "particle_update { int Particles.X; Particles.X += 1; } }"));
    const Scenario scenario = {.seconds = 1, .instance_count = 1};
    Simulation reference = simulation_begin(&scenario, effect, mote_backend_create_reference(NULL, NULL));
    UnreadRun run = {simulation_begin(&scenario, effect, create_flawed()), CASES[_i].interval, 0};
    bool agree = true;
    for (int step = 1; agree && step <= STEPS; step++) {
        simulation_step(&reference);
        agree = unread_run_step(&run, &reference, step == STEPS);
    }
    ck_assert_int_eq(fflush(stdout), 0);
    dup2(terminal, STDOUT_FILENO);
    close(terminal);

    char text[512] = "";
    rewind(output);
    ck_assert(agree == (fread(text, 1, sizeof text - 1, output) == 0));
    ck_assert_str_eq(text, CASES[_i].output);
    ck_assert_int_eq(fclose(output), 0);
    simulation_end(&run.simulation);
    simulation_end(&reference);
    mote_effect_destroy(effect);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_difference_that_reading_hides_is_traced_to_its_step, 0, sizeof CASES / sizeof *CASES);
}
