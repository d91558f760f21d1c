// A simulation's past. It keeps a snapshot every few steps, and since steps give the same bits each time, it reaches
// any moment between by taking them again.
#ifndef MOTE_CLI_VIEW_PLAY_TIMELINE_H
#define MOTE_CLI_VIEW_PLAY_TIMELINE_H

#include "cli/simulation/simulation.h"

// Starts as {.simulation = ...}, and then needs timeline_clear.
typedef struct Timeline {
    Simulation *simulation;
    struct Checkpoint *checkpoints; // By rising step. The oldest are forgotten when they take too much memory.
    size_t count;
    size_t bytes;
    uint64_t end; // The last step that has been reached.
} Timeline;

// Forgets all but the present.
void timeline_clear(Timeline *timeline);
void timeline_release(Timeline *timeline);

// The first step that it can go back to.
uint64_t timeline_start(const Timeline *timeline);
// Takes one step. Where that has been taken before, what the host changed then is changed again.
void timeline_step(Timeline *timeline);
// Goes to a step, or as near as the recorded ones come.
void timeline_seek(Timeline *timeline, uint64_t step);
// The host has changed the present, so the recorded future is no longer true.
void timeline_record_edit(Timeline *timeline);

#endif
