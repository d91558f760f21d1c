// Finding where two simulations of one scenario have parted.
#ifndef MOTE_CLI_SIMULATION_DIFFERENCE_H
#define MOTE_CLI_SIMULATION_DIFFERENCE_H

#include "cli/simulation/simulation.h"

// Whether their states, or the records of their last steps, differ. If so, prints the first place, with both values.
bool print_first_difference(Simulation *expected, Simulation *actual);

#endif
