// The User parameters as a list of knobs, one for each component.
#ifndef MOTE_CLI_VIEW_PLAY_KNOBS_H
#define MOTE_CLI_VIEW_PLAY_KNOBS_H

#include "cli/simulation/simulation.h"

typedef struct KnobText {
    char name[64];
    char value[24];
} KnobText;

size_t knob_count(const Simulation *simulation);

// `knob` is below the count.
KnobText knob_text(const Simulation *simulation, size_t knob);
// In all instances. A notch is a tenth of the default, or of 1; an int moves by at least 1, and a bool flips.
void knob_turn(const Simulation *simulation, size_t knob, double increments);

#endif
