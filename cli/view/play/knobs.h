// Presents the User parameters of all placements as a flat list of knobs, with one knob for each component.
#ifndef MOTE_CLI_VIEW_PLAY_KNOBS_H
#define MOTE_CLI_VIEW_PLAY_KNOBS_H

#include "cli/view/scene/scene.h"

typedef struct KnobText {
    char name[64];
    char value[24];
} KnobText;

size_t knob_count(const Scene *scene);

// Returns the label and the value of a knob. `knob` must be less than knob_count. In a scene of several placements, a
// label begins with the number of its own.
KnobText knob_text(const Scene *scene, size_t knob);
// Changes a knob in all instances of its placement. An increment is a tenth of the parameter's largest default
// component, or 0.1 if that is 0. An int changes by at least 1, and a bool flips.
void knob_turn(const Scene *scene, size_t knob, double increments);

#endif
