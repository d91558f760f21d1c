// mote compare: steps the back ends side by side, and stops where they differ.
#include <inttypes.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/simulation/backend_flags.h"
#include "cli/simulation/difference.h"
#include "cli/simulation/unread_run.h"
#include "cli/support/print.h"
#include "cli/support/progress.h"
#include "cli/support/report.h"

// The unread runs of a back end. The first catches a difference that later deaths would erase. The second is never read
// before its end, as in most hosts.
static const uint64_t READ_INTERVALS[] = {13, UINT64_MAX};
enum { RUNS_PER_BACKEND = sizeof READ_INTERVALS / sizeof *READ_INTERVALS };

// One simulation for each back end that takes part, which is read after every step. The reference comes first. The
// others also have unread runs.
typedef struct SimulationSet {
    Simulation simulations[BACKEND_KIND_COUNT];
    int count;
    UnreadRun unread[RUNS_PER_BACKEND * BACKEND_KIND_COUNT];
    int unread_count;
} SimulationSet;

static SimulationSet begin_simulations(const Scenario *scenario, const MoteEffect *effect,
                                       const BackendChoice *choice) {
    const BackendKind kinds[] = {BACKEND_REFERENCE, BACKEND_CPU,
                                 choice->kind == BACKEND_AUTO ? BACKEND_AUTO : BACKEND_OPENCL};
    SimulationSet set = {0};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (kinds[i] == BACKEND_OPENCL && !choice->is_default && choice->kind == BACKEND_CPU) {
            continue;
        }
        MoteError error;
        MoteBackend *backend = backend_try_create(choice, kinds[i], &error);
        if (backend && kinds[i] == BACKEND_AUTO && !mote_opencl_queue(backend)) {
            warn("OpenCL is left out: --backend auto finds no exact GPU, and no other device was chosen");
            mote_backend_destroy(backend);
        } else if (backend) {
            set.simulations[set.count++] = simulation_begin(scenario, effect, backend);
        } else if (kinds[i] == BACKEND_OPENCL && choice->is_default && error.status == MOTE_ERROR_UNSUPPORTED) {
            warn("OpenCL is left out: %s", error.message);
        } else {
            fail("%s", error.message);
        }
    }
    for (int i = 1; i < set.count; i++) {
        for (int run = 0; run < RUNS_PER_BACKEND; run++) {
            set.unread[set.unread_count++] =
                (UnreadRun){simulation_begin_beside(&set.simulations[i]), READ_INTERVALS[run], 0};
        }
    }
    return set;
}

static void end_simulations(SimulationSet *set) {
    for (int i = 0; i < set->unread_count; i++) {
        simulation_end(&set->unread[i].simulation);
    }
    for (int i = 0; i < set->count; i++) {
        simulation_end(&set->simulations[i]);
    }
}

// Takes one step on every back end, and returns whether all agree with the reference. A fault ends the command only
// after the comparison, since a fault on one side alone is a difference.
static bool step_and_compare(SimulationSet *set, bool is_last, ProgressLine *progress) {
    for (int i = 0; i < set->count; i++) {
        simulation_step_unchecked(&set->simulations[i]);
    }
    progress_hide_for_stdout(progress);
    for (int i = 1; i < set->count; i++) {
        if (print_first_difference(&set->simulations[0], &set->simulations[i])) {
            return false;
        }
    }
    Simulation *reference = &set->simulations[0];
    is_last |= mote_instance_is_valid(reference->world, reference->faulted);
    for (int i = 0; i < set->unread_count; i++) {
        if (!unread_run_step(&set->unread[i], reference, is_last)) {
            return false;
        }
    }
    simulation_require_no_fault(reference);
    return true;
}

static void print_agreement(const SimulationSet *set, uint64_t steps) {
    printf("the same bits for %" PRIu64 " step%s on:\n", steps, plural(steps));
    for (int i = 0; i < set->count; i++) {
        fputs("  ", stdout);
        print_sanitized(stdout, mote_backend_name(set->simulations[i].backend));
        putchar('\n');
    }
}

static int compare(const Arguments *arguments) {
    Scenario scenario = scenario_parse(arguments);
    BackendChoice choice = backend_choice_parse(arguments);
    choice.is_default |= choice.kind == BACKEND_REFERENCE; // The reference always takes part.
    if (choice.is_default) {
        backend_choice_try_device(&choice);
    }
    EffectFile file = effect_file_open(arguments->files[0], effect_options_for_simulation(arguments));
    scenario_bind(&scenario, &file);
    SimulationSet set = begin_simulations(&scenario, file.effect, &choice);

    bool agree = true;
    ProgressLine progress = progress_begin("comparing", scenario.steps);
    for (uint64_t done = 0; agree && done < scenario.steps; done++) {
        progress_update(&progress, done);
        agree = step_and_compare(&set, done + 1 == scenario.steps, &progress);
    }
    progress_end(&progress);
    if (agree) {
        print_agreement(&set, scenario.steps);
        simulation_save(&set.simulations[0]);
    }

    end_simulations(&set);
    scenario_release(&scenario);
    effect_file_close(&file);
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command COMPARE_COMMAND = {
    .name = "compare",
    .summary = "Run the back ends side by side, and name the first value that differs",
    .details = "The reference, cpu and opencl back ends take part; a difference gives exit status 1. With no OpenCL\n"
               "device it warns and compares the other two. --backend opencl makes that an error; --backend cpu\n"
               "leaves OpenCL out.",
    .example = "mote compare examples/fireworks.mote --steps 200",
    .files = ONE_FILE,
    .groups = {&SCENARIO_FLAGS, &BACKEND_FLAGS},
    .run = compare,
};
