// A second run on a back end, whose state is seldom read.
//
// Reading the state makes a back end finish the work that it has put off, such as removing dead rows. A run that is
// read after every step therefore cannot show a mistake in putting work off.
#ifndef MOTE_CLI_SIMULATION_UNREAD_RUN_H
#define MOTE_CLI_SIMULATION_UNREAD_RUN_H

#include "cli/simulation/simulation.h"

typedef struct UnreadRun {
    Simulation simulation;
    uint64_t interval; // The state is read after each multiple of this many steps.
    uint64_t steps;    // The steps taken so far.
} UnreadRun;

// Takes the step that `reference` has just taken, and returns whether the two agree. After the last step the state is
// always read. At a difference, it replays both to find the step in which that began, and prints it.
bool unread_run_step(UnreadRun *run, Simulation *reference, bool is_last);

#endif
