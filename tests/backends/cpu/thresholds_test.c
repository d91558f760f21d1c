// A small effect takes the paths of a large one under the tests' lowered thresholds, and not under the default ones.
//
// No result shows which path was taken, so this test wraps the back end's functions and looks at its state.
#include "backends/cpu/schedule/tombstones.h"
#include "mote/streams.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

static const char TEXT[] =
    "user int count = 1;\n"
    "neighbors Near(of: Flock, cell: 1);\n"
    "emitter Mortal(capacity: 100) {\n"
    "    emitter_update { spawn(User.count); finish; }\n"
    "    particle_update { Particles.Position.x += 1; if (Particles.ID == Engine.Step) kill; }\n"
    "    render sprites { }\n"
    "}\n"
    "emitter Flock(capacity: 100) {\n"
    "    emitter_update { spawn(User.count); finish; }\n"
    "    particle_spawn { Particles.Position = random(float3(-1), float3(1)); }\n"
    "    stage Look {\n"
    "        for (int j in Near.within(Particles.Position, 1)) Particles.Velocity += Flock[j].Position;\n"
    "    }\n"
    "}\n";

// The paths that were taken.
typedef struct Paths {
    bool splits_ranges;
    bool prefetches;
    bool keeps_tombstones;
    bool runs_in_cell_order;
    bool packs_in_parallel;
    bool packs_past_the_cache;
} Paths;

// Copies of the back end's tables, with wrappers in them that record the paths.
typedef struct Spy {
    MoteBackendFunctions functions;
    MoteSimdKernels kernels;
    void (*pack)(const MotePackTask *task);
    Paths paths;
} Spy;

static Spy spy;

static bool spy_on_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data,
                       MoteError *error) {
    MoteMachine *second = &((MoteCpu *)backend)->machines[1];
    second->plan = NULL;
    bool done = mote_cpu_run(backend, dispatch, data, error);
    // Only one instance plays, so a block on the second machine is a later part of its range.
    spy.paths.splits_ranges |= second->plan != NULL && second->block.segments[0].index > 0;
    const MoteMachine *first = ((MoteCpu *)backend)->machines;
    spy.paths.prefetches |= first->prefetches;
    spy.paths.runs_in_cell_order |= first->cell_order != NULL;
    const MoteCompactionState *state =
        mote_compaction_state(data->options.tombstones ? *data->options.tombstones : NULL, dispatch->ranges->start);
    spy.paths.keeps_tombstones |= state && state->tombstones > 0;
    return done;
}

static void spy_on_pack(const MotePackTask *task) {
    spy.paths.packs_in_parallel |= task->end < mote_packing_record_count(task->packing);
    spy.paths.packs_past_the_cache |= task->non_temporal;
    spy.pack(task);
}

// The spy is not thread-safe, so the jobs run one after another.
static void run_jobs_in_order(void *context, void (*job)(void *, uint32_t), void *argument, uint32_t count) {
    (void)context;
    for (uint32_t i = 0; i < count; i++) {
        job(argument, i);
    }
}

static Paths paths_taken(Thresholds thresholds, int particles) {
    Play play =
        play_begin(source_text(TEXT), (Configuration){BACKEND_CPU, .thread_count = 2, .thresholds = thresholds});
    MoteCpu *cpu = (MoteCpu *)play.backend;
    spy = (Spy){*play.backend->functions, *cpu->kernels, .pack = cpu->kernels->pack};
    spy.functions.run = spy_on_run;
    spy.kernels.pack = spy_on_pack;
    play.backend->functions = &spy.functions;
    cpu->kernels = &spy.kernels;
    cpu->jobs.run = run_jobs_in_order;

    play_set(&play, "count", particles);
    play_steps(&play, 3, 0.01f);
    static unsigned char records[1 << 16];
    ck_assert_uint_gt(mote_instance_pack(play.world, play.instance, 0, NULL, records, sizeof records, NULL), 0);
    play_end(&play);
    return spy.paths;
}

static void assert_all(Paths paths, bool taken) {
    ck_assert_int_eq(paths.splits_ranges, taken);
    ck_assert_int_eq(paths.prefetches, taken);
    ck_assert_int_eq(paths.keeps_tombstones, taken);
    ck_assert_int_eq(paths.runs_in_cell_order, taken);
    ck_assert_int_eq(paths.packs_in_parallel, taken);
}

START_TEST(a_small_effect_takes_no_large_effect_path_by_default) {
    Paths paths = paths_taken(THRESHOLDS_DEFAULT, _i == 0 ? 6 : 50);
    assert_all(paths, false);
    ck_assert(!paths.packs_past_the_cache);
}
END_TEST

START_TEST(fifty_particles_take_the_large_effect_paths_under_low_thresholds) {
    assert_all(paths_taken(THRESHOLDS_LOW, 50), true);
}
END_TEST

START_TEST(six_particles_take_every_path_under_the_lowest_thresholds) {
    Paths paths = paths_taken(THRESHOLDS_LOWEST, 6);
    assert_all(paths, true);
    ck_assert(paths.packs_past_the_cache);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_small_effect_takes_no_large_effect_path_by_default, 0, 2);
    tcase_add_test(tests, fifty_particles_take_the_large_effect_paths_under_low_thresholds);
    tcase_add_test(tests, six_particles_take_every_path_under_the_lowest_thresholds);
}
