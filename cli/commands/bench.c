// mote bench: plays a scenario once to time its steps, and twice more with the profiler on to see where the time goes.
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands/bench_report.h"
#include "cli/commands/commands.h"
#include "cli/simulation/backend_flags.h"
#include "cli/simulation/simulation.h"
#include "cli/support/memory.h"
#include "cli/support/progress.h"

typedef struct BenchRun {
    Scenario scenario;
    BackendChoice backend;
    EffectFile file;
    uint64_t warm_up_steps;
    ProgressLine progress;
    uint64_t steps_done; // The steps taken in all three runs, for the progress line.
} BenchRun;

// Totals over all instances.
typedef struct ElementCounts {
    uint64_t alive;
    uint64_t born;
    uint64_t cells;
} ElementCounts;

static ElementCounts count_elements(const Simulation *simulation) {
    ElementCounts total = {0};
    for (uint32_t table = 0; table < mote_effect_table_count(simulation->effect); table++) {
        MoteTableKind kind = mote_effect_table(simulation->effect, table)->kind;
        for (uint32_t i = 0; (STATE_TABLES >> kind & 1u) && i < simulation->scenario->instance_count; i++) {
            MoteCounts counts = mote_instance_counts(simulation->world, simulation->instances[i], table);
            *(kind == MOTE_TABLE_EMITTER ? &total.alive : &total.cells) += counts.rows;
            total.born += counts.born;
        }
    }
    return total;
}

// Takes one step, and returns its duration in seconds.
static double timed_step(BenchRun *bench, Simulation *simulation) {
    simulation_step(simulation);
    progress_update(&bench->progress, ++bench->steps_done);
    return simulation->step_seconds;
}

static Simulation begin_and_warm_up(BenchRun *bench) {
    Simulation simulation = simulation_begin(&bench->scenario, bench->file.effect, backend_create(&bench->backend));
    for (uint64_t i = 0; i < bench->warm_up_steps; i++) {
        timed_step(bench, &simulation);
    }
    return simulation;
}

static void time_steps(BenchRun *bench, BenchReport *report) {
    Simulation simulation = begin_and_warm_up(bench);
    uint64_t launches = mote_backend_launch_count(simulation.backend);
    uint64_t read_backs = mote_backend_read_back_count(simulation.backend);
    ElementCounts before = count_elements(&simulation);
    report->peak_memory = mote_world_memory(simulation.world);
    for (uint64_t i = 0; i < report->steps; i++) {
        report->step_seconds[i] = timed_step(bench, &simulation);
        report->seconds += report->step_seconds[i];

        ElementCounts after = count_elements(&simulation);
        report->particle_steps += before.alive + (after.born - before.born);
        report->cell_steps += after.cells;
        before = after;
        size_t memory = mote_world_memory(simulation.world);
        report->peak_memory = memory > report->peak_memory ? memory : report->peak_memory;
    }
    report->launches = mote_backend_launch_count(simulation.backend) - launches;
    report->read_backs = mote_backend_read_back_count(simulation.backend) - read_backs;
    snprintf(report->backend, sizeof report->backend, "%s", mote_backend_name(simulation.backend));
    sort_times(report->step_seconds, report->steps);
    simulation_save(&simulation);
    simulation_end(&simulation);
}

// Plays the scenario with the profiler on. The caller frees the entries, which come in the same order in every run.
static MoteProfileEntry *profile_run(BenchRun *bench, uint64_t steps, size_t *count, double *seconds) {
    Simulation simulation = begin_and_warm_up(bench);
    mote_world_set_profiling(simulation.world, true);
    *seconds = 0;
    for (uint64_t i = 0; i < steps; i++) {
        *seconds += timed_step(bench, &simulation);
    }
    *count = mote_world_read_profile(simulation.world, simulation.effect, NULL, 0);
    MoteProfileEntry *profile = allocate(*count, sizeof *profile);
    mote_world_read_profile(simulation.world, simulation.effect, profile, *count);
    simulation_end(&simulation);
    return profile;
}

// A single preemption by the operating system can outweigh a whole run, and would be charged to whichever line it
// interrupted. So each line is charged the smaller of its times in two runs.
static void profile_steps(BenchRun *bench, BenchReport *report) {
    size_t counts[2];
    double seconds[2];
    MoteProfileEntry *profile = profile_run(bench, report->steps, &counts[0], &seconds[0]);
    MoteProfileEntry *again = profile_run(bench, report->steps, &counts[1], &seconds[1]);
    report->profiled_seconds = seconds[0] < seconds[1] ? seconds[0] : seconds[1];
    for (size_t i = 0; i < counts[0] && i < counts[1]; i++) {
        profile[i].seconds = profile[i].seconds < again[i].seconds ? profile[i].seconds : again[i].seconds;
    }
    for (CostLevel level = BY_STAGE; level < COST_LEVEL_COUNT; level++) {
        report->costs[level] = costs_sum(profile, counts[0], level);
    }
    free(profile);
    free(again);
}

static int run_bench(const Arguments *arguments) {
    BenchRun bench = {
        .scenario = scenario_parse(arguments),
        .backend = backend_choice_parse(arguments),
        .warm_up_steps = (uint64_t)flag_integer(arguments, "--warm-up", 0, MAX_STEP, 0),
    };
    bench.file = effect_file_open(arguments->files[0], effect_options_for_simulation(arguments));
    scenario_bind(&bench.scenario, &bench.file);

    BenchReport report = {
        .path = bench.file.path,
        .instances = bench.scenario.instance_count,
        .steps = bench.scenario.steps,
        .step_seconds = allocate(bench.scenario.steps, sizeof(double)),
    };
    bench.progress = progress_begin("measuring", 3 * (bench.warm_up_steps + report.steps));
    time_steps(&bench, &report);
    profile_steps(&bench, &report);
    progress_end(&bench.progress);
    if (flag_value(arguments, "--json")) {
        bench_report_print_json(&report);
    } else {
        bench_report_print(&report);
    }

    for (CostLevel level = BY_STAGE; level < COST_LEVEL_COUNT; level++) {
        free(report.costs[level].entries);
    }
    free(report.step_seconds);
    scenario_release(&bench.scenario);
    effect_file_close(&bench.file);
    return EXIT_SUCCESS;
}

static const Flag FLAGS[] = {
    {"--warm-up", "N", "take this many steps before those that are timed (default: 0)", NULL},
    {"--json", NULL, "print JSON", NULL},
    {0},
};
static const FlagGroup GROUP = {"Measuring", FLAGS};

const Command BENCH_COMMAND = {
    .name = "bench",
    .summary = "Time an effect, and show which stages, modules and lines cost most",
    .details = "It plays the effect three times: once to time the steps, and twice with the profiler on.",
    .example = "mote bench examples/fireworks.mote --warm-up 180 --steps 300",
    .files = ONE_FILE,
    .groups = {&GROUP, &SCENARIO_FLAGS, &BACKEND_FLAGS},
    .run = run_bench,
};
