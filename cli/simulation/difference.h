// Finds the first difference between two simulations of one scenario.
#ifndef MOTE_CLI_SIMULATION_DIFFERENCE_H
#define MOTE_CLI_SIMULATION_DIFFERENCE_H

#include "cli/simulation/simulation.h"

// Returns whether the states differ, or the records that the last step sent. If so, it prints the first difference with
// both values. Both simulations must have the same scenario and effect, and be at the same step.
bool print_first_difference(Simulation *expected, Simulation *actual);

// Compares faults, counts and records, which a world gives without touching its rows. With `reads_state`, it also
// compares the hashes. It prints nothing.
bool simulations_agree(Simulation *expected, Simulation *actual, bool reads_state);

#endif
