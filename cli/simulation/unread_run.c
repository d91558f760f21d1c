// Steps a run that is seldom read, and finds the step of a difference by bisection.
#include "cli/simulation/unread_run.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/simulation/difference.h"
#include "cli/support/print.h"

// The reference and a run, played again from the start.
typedef struct Replay {
    Simulation expected;
    Simulation actual;
} Replay;

// Replays the first `steps` steps, and reads the state between them where the run did.
static Replay replay_begin(const UnreadRun *run, const Simulation *reference, uint64_t steps) {
    Replay replay = {simulation_begin_beside(reference), simulation_begin_beside(&run->simulation)};
    for (uint64_t done = 0; done < steps; done++) {
        if (done > 0 && done % run->interval == 0) {
            simulations_agree(&replay.expected, &replay.actual, true);
        }
        simulation_step_unchecked(&replay.expected);
        simulation_step_unchecked(&replay.actual);
    }
    return replay;
}

static void replay_end(Replay *replay) {
    simulation_end(&replay->expected);
    simulation_end(&replay->actual);
}

// The run agreed when it was last read, and differs now. Returns the number of steps after which it begins to differ.
static uint64_t find_first_difference(const UnreadRun *run, const Simulation *reference, uint64_t agreeing) {
    uint64_t differing = run->steps;
    while (differing - agreeing > 1) {
        uint64_t middle = agreeing + (differing - agreeing) / 2;
        Replay replay = replay_begin(run, reference, middle);
        *(simulations_agree(&replay.expected, &replay.actual, true) ? &agreeing : &differing) = middle;
        replay_end(&replay);
    }
    return differing;
}

static void print_difference(UnreadRun *run, Simulation *reference) {
    uint64_t last_read = (run->steps - 1) / run->interval * run->interval;
    uint64_t steps = find_first_difference(run, reference, last_read);
    Replay replay = replay_begin(run, reference, steps);
    // A difference that comes from a race need not come again.
    if (!print_first_difference(&replay.expected, &replay.actual)) {
        print_first_difference(reference, &run->simulation);
        steps = run->steps;
    }
    replay_end(&replay);
    printf("it shows when the state is not read for %" PRIu64 " step%s\n", steps - last_read,
           plural(steps - last_read));
}

bool unread_run_step(UnreadRun *run, Simulation *reference, bool is_last) {
    simulation_step_unchecked(&run->simulation);
    run->steps++;
    bool agree = simulations_agree(reference, &run->simulation, is_last || run->steps % run->interval == 0);
    if (!agree) {
        print_difference(run, reference);
    }
    return agree;
}
