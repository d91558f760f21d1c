// Tests the work limit: what it counts, that every back end counts the same, and that it stops hostile effects.
#include "mote/streams.h"
#include "tests/runtime/player/kit.h"

typedef struct Outcome {
    bool faulted;
    MoteError reason;
    uint64_t hash;
} Outcome;

// What is played: one instance for each value of the parameter `x`. The outcome is that of the first.
typedef struct Trial {
    const MoteEffect *effect;
    float xs[3];
    int instances;
    int steps;
} Trial;

static MoteWorld *limited_world(MoteBackend *backend, uint64_t work_limit) {
    MoteError error;
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.backend = backend, .work_limit = work_limit}, &error);
    assert_done(world != NULL);
    return world;
}

static Outcome attempt(MoteBackend *backend, Trial trial, uint64_t work_limit) {
    MoteError error;
    MoteWorld *world = limited_world(backend, work_limit);
    MoteInstance first = {0};
    for (int i = trial.instances; i-- > 0;) {
        first = world_add(world, trial.effect, (uint32_t)i);
        assert_done(mote_instance_set_named(world, first, "x", MOTE_FLOAT, &trial.xs[i], 1, &error));
    }
    world_steps(world, trial.steps);
    Outcome outcome = {0};
    outcome.faulted = mote_instance_fault(world, first, &outcome.reason);
    assert_done(mote_instance_hash(world, first, &outcome.hash, &error));
    mote_world_destroy(world);
    return outcome;
}

// Returns the work of the trial's costliest step, which is the lowest limit under which it does not fault.
static uint64_t measure(Trial trial) {
    MoteBackend *backend = configuration_create_backend(configuration_fastest());
    uint64_t low = 1;
    for (uint64_t high = 1U << 25U; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (attempt(backend, trial, middle).faulted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    mote_backend_destroy(backend);
    return low;
}

static MoteEffect *assemble(const char *text) {
    MoteCompileDesc source = source_text(text);
    source.form = MOTE_SOURCE_ASSEMBLY;
    return compile_effect(source);
}

// Checks how much more work the effect does when `x` goes from one value to another.
static void assert_extra_work(const MoteEffect *effect, float from, float to, uint32_t expected) {
    ck_assert_uint_eq(measure((Trial){effect, {to}, 1, 2}) - measure((Trial){effect, {from}, 1, 2}), expected);
}

// What is counted

START_TEST(a_pass_costs_the_instructions_of_its_loop) {
    MoteEffect *effect = assemble("user float x = 0; emitter E(capacity: 50) {\n"
                                  "emitter_update { spawn 50 }\n"
                                  "stage S {\n mov float Local.i, 0\n"
                                  "loop\n lt bool Local.more, Local.i, User.x\n while Local.more\n"
                                  "add Local.i, Local.i, 1\n end\n } }");
    assert_extra_work(effect, 3, 10, 50 * 7 * 4);
    mote_effect_destroy(effect);
}

START_TEST(an_iteration_costs_a_dispatch_and_its_elements) {
    MoteEffect *effect = assemble("user float x = 0; grid G(size: int2(30, 10)) { float V; }\n"
                                  "emitter E { emitter_update { to_int int Emitter.N, User.x }\n"
                                  "stage S(over: G, iterations: Emitter.N) {\n add G.V, G.V, 1\n sin G.V, G.V\n } }");
    assert_extra_work(effect, 1, 6, 5 * (100 + 300 * 2));
    mote_effect_destroy(effect);
}

START_TEST(an_element_of_an_empty_stage_costs_one) {
    MoteEffect *effect = compile_effect(source_text("user float x; grid G(size: int2(30, 10)) { float V; }"
                                                    "emitter E { stage S(over: G, iterations: int(User.x)) { } }"));
    assert_extra_work(effect, 1, 6, 5 * (100 + 1 + 300)); // The setup converts `x`.
    mote_effect_destroy(effect);
}

START_TEST(a_find_costs_a_bisection) {
    MoteEffect *effect = assemble("user float x = 0; emitter E { emitter_update {\n"
                                  "to_int int Emitter.N, User.x\n spawn 20 }\n"
                                  "stage S(iterations: Emitter.N) { find int Particles.Found, E, 3 } }");
    assert_extra_work(effect, 1, 2, 100 + 40 * 16);
    mote_effect_destroy(effect);
}

// There is a particle in the middle of each of 10 x 10 x 10 cells. A radius of 0.25 covers one line and one candidate.
// A radius of 0.75 covers 9 lines, and along each axis 2 + 8 * 3 + 2 = 28 pairs of cells. It finds no more neighbours.
START_TEST(a_search_costs_its_lines_and_candidates_once) {
    MoteEffect *effect = compile_effect(source_text(
        "user float x; neighbors N(of: E, cell: 1); emitter E(capacity: 1000) { emitter_update { spawn(1000); }"
        "particle_spawn { int i = Particles.ID; Particles.Position = float3(i % 10, i / 10 % 10, i / 100) + 0.5; }"
        "stage S { int Particles.Sum = N.nearest(Particles.Position, User.x);"
        "          for (int j in N.within(Particles.Position, User.x)) Particles.Sum += j; } }"));
    assert_extra_work(effect, 0.25f, 0.75f, 2 * (28 * 28 * 28 + 9 * 1000 - 2 * 1000));
    mote_effect_destroy(effect);
}

// Every back end

// `x` spreads the particles, which gives the interpreter each of its kinds of neighbour table.
static const char EVERYTHING[] =
    "user float x; event Hit { float3 At; } grid G(size: int2(8, 8)) { float V; } neighbors N(of: E, cell: 1);"
    "emitter E(capacity: 400) {"
    "    emitter_update { int n = 0; for (int i = 0; i < 10 + Engine.Step; i++) n += 4; spawn(n); }"
    "    particle_spawn {"
    "        Particles.Position = random(float3(-1), float3(1)) * float3(User.x, 2, 2);"
    "        if (User.x > 1000 && Particles.ID % 9 == 0) Particles.Position.y = sqrt(-User.x);"
    "    }"
    "    particle_update {"
    "        float Particles.S = E.find(Particles.ID - 3) + N.nearest(Particles.Position, Particles.ID == 7 ? 1e30 : "
    "1.5);"
    "        for (int j in N.within(Particles.Position, 1)) {"
    "            if (j % 5 == 0) for (int k in N.within(E[j].Position, 0.5)) Particles.S += k;"
    "            if (j % 17 == 0) break;"
    "        }"
    "        G[int2(Particles.ID % 8, 1)].V += 1;"
    "        if (random() < 0.05) { send Hit(At: Particles.Position); emit Spark(9); kill; }"
    "    }"
    "    repeat(times: 2) { stage Blur(over: G, iterations: 2) { G.V = G[Engine.Cell.xy + 1].V; } }"
    "}"
    "emitter Spark { particle_update {"
    "    for (int i = 0; i < 3; i++) Particles.Position.x += 1;"
    "    if (random() < 0.02) kill; } }";

// The first `within` is not an iteration, because its query changes. The `nearest` has a result that nothing reads.
static const char ODD_SEARCHES[] =
    "user float x = 0; neighbors N(of: E, cell: 1); emitter E(capacity: 90) {\n"
    "emitter_update { spawn 90 }\n"
    "particle_spawn {\n mov Particles.Position, 0\n to_float Particles.Position.x, Particles.ID\n }\n"
    "stage S {\n mov float4 Local.q, 0\n mov int Local.j, -1\n"
    "loop\n within Local.j, N, Local.q\n add Local.q.w, Local.q.w, 1\n lt bool Local.more, Local.q.w, User.x\n"
    "while Local.more\n end\n nearest int Local.unused, N, Local.q\n } }";

static void assert_same_threshold(Configurations configurations, const Trial *trials, size_t count) {
    uint64_t works[4];
    Outcome expected[4][2];
    for (size_t t = 0; t < count; t++) {
        works[t] = measure(trials[t]);
    }
    for (int i = 0; i < configurations.count; i++) {
        MoteBackend *backend = configuration_create_backend(configurations.items[i]);
        for (size_t t = 0; t < count && !configurations.items[i].skip_optimizer; t++) {
            for (uint64_t lacking = 0; lacking < 2; lacking++) {
                Outcome outcome = attempt(backend, trials[t], works[t] - lacking);
                expected[t][lacking] = i == 0 ? outcome : expected[t][lacking];
                ck_assert_msg(outcome.faulted == lacking, "trial %zu on %s", t, mote_backend_name(backend));
                ck_assert_uint_eq(outcome.hash, expected[t][lacking].hash);
                ck_assert_str_eq(outcome.reason.message, expected[t][lacking].reason.message);
            }
            ck_assert_uint_eq(attempt(backend, trials[t], 0).hash, expected[t][0].hash);
        }
        mote_backend_destroy(backend);
    }
}

// The other instances share blocks with the first, and some of them fault.
START_TEST(every_back_end_faults_under_the_same_limit) {
    MoteEffect *everything = compile_effect(source_text(EVERYTHING));
    MoteEffect *odd = assemble(ODD_SEARCHES);
    const Trial trials[] = {{everything, {2, 0.1f, 30}, 3, 4},
                            {everything, {60, 2}, 2, 4},
                            {everything, {1e6f, 2, 0.1f}, 3, 4},
                            {odd, {12, 40}, 2, 1}};
    assert_same_threshold(configurations_all(), trials, 4);
    // Each of 90 particles makes two more passes of 5 instructions. With a radius of r, a search has r + 1 candidates
    // and 90 lines. Two more calls of `within` have radii 12 and 13, and the radius of `nearest` grows by 2.
    assert_extra_work(odd, 12, 14, 90 * (2 * 5 + (13 + 90) + (14 + 90) + 2));
    mote_effect_destroy(everything);
    mote_effect_destroy(odd);
}

// Hostile effects. Without the limit, each of these takes minutes.

static const char HOSTILE[] =
    "user float x; grid G(size: int2(500, 500)) { float V; } neighbors N(of: Crowd, cell: 1);"
    "emitter Crowd(capacity: 200000) {"
    "    emitter_update { if (User.x == 0) spawn(200000); }"
    "    particle_update { int Particles.Leader = N.nearest(Particles.Position, 1); }"
    "}"
    "emitter Loops(capacity: 50000) {"
    "    emitter_update { if (User.x == 1) spawn(50000); }"
    "    particle_update { for (int i = 0; i < 1000000; i++) Particles.Position.x = sin(Particles.Position.x + 1); }"
    "}"
    "emitter Stages {"
    "    stage Many(over: G, iterations: User.x == 2 ? 65536 : 0) { G.V = sin(G.V + 1); }"
    "    repeat(times: User.x == 3 ? 65536 : 0) { stage Empty(iterations: 0) { } stage Void(iterations: 0) { } }"
    "}";

START_TEST(the_limit_stops_each_kind_of_endless_work) {
    static const char *const stages[] = {"Crowd.particle_update", "Loops.particle_update", "Stages.Many", "Stages."};
    MoteEffect *effect = compile_effect(source_text(HOSTILE));
    Configurations configurations = configurations_main();
    for (int i = 0; i < configurations.count; i++) {
        MoteBackend *backend = configuration_create_backend(configurations.items[i]);
        for (int kind = 0; kind < 4; kind++) {
            Outcome outcome = attempt(backend, (Trial){effect, {(float)kind}, 1, 1}, kind == 0 ? 8000000 : 1500000);
            ck_assert_msg(outcome.faulted && outcome.reason.status == MOTE_ERROR_LIMIT &&
                              strstr(outcome.reason.message, stages[kind]) &&
                              strstr(outcome.reason.message, "work limit of "),
                          "kind %d: %s", kind, outcome.reason.message);
        }
        mote_backend_destroy(backend);
    }
    mote_effect_destroy(effect);
}

START_TEST(packing_bounds_and_reloading_fail_at_the_limit) {
    MoteEffect *effect = compile_effect(source_text(
        "emitter E { emitter_update { spawn(100); finish; }"
        "render sprites { for (int i = 0; i < 100000; i++) Render.Position.x = sin(Render.Position.x + 1); } }"));
    MoteEffect *edited = compile_effect(source_text(
        "emitter E { emitter_spawn { float Emitter.X; for (int i = 0; i < 100000; i++) Emitter.X += 1; } }"));
    MoteWorld *world = limited_world(NULL, 50000);
    MoteInstance instance = world_add(world, effect, 0);
    world_steps(world, 1);
    static char records[1 << 16];
    MoteError error;
    assert_refused(mote_instance_pack(world, instance, 0, NULL, records, sizeof records, &error), MOTE_ERROR_LIMIT,
                   "work limit");
    assert_refused(mote_instance_bounds(world, instance, &(MoteBounds){0}, &error), MOTE_ERROR_LIMIT, "work limit");
    assert_refused(mote_world_reload(world, effect, edited, &error), MOTE_ERROR_LIMIT, "work limit");
    ck_assert(!mote_instance_fault(world, instance, &error));
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    mote_effect_destroy(edited);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_pass_costs_the_instructions_of_its_loop);
    tcase_add_test(tests, an_iteration_costs_a_dispatch_and_its_elements);
    tcase_add_test(tests, an_element_of_an_empty_stage_costs_one);
    tcase_add_test(tests, a_find_costs_a_bisection);
    tcase_add_test(tests, a_search_costs_its_lines_and_candidates_once);
    tcase_add_test(tests, every_back_end_faults_under_the_same_limit);
    tcase_add_test(tests, the_limit_stops_each_kind_of_endless_work);
    tcase_add_test(tests, packing_bounds_and_reloading_fail_at_the_limit);
}
