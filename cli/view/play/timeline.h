// The history of a scene, by checkpoint and replay.
//
// A snapshot of the world is kept every few steps. Steps are deterministic, so any step in between is reached by
// restoring the checkpoint before it and stepping forward. An edit by the user, such as a changed parameter, cannot be
// replayed, so it gets a checkpoint of its own, which replay restores when it reaches that step.
//
// After timeline_clear there is always at least one checkpoint, and the checkpoints are in ascending order of step.
#ifndef MOTE_CLI_VIEW_PLAY_TIMELINE_H
#define MOTE_CLI_VIEW_PLAY_TIMELINE_H

#include "cli/view/scene/scene.h"

// Initialise a timeline as {.scene = ...}, and then call timeline_clear.
typedef struct Timeline {
    Scene *scene;
    struct Checkpoint *checkpoints; // The oldest are dropped when there are too many, or they take too much memory.
    size_t count;
    size_t bytes; // The total size of the snapshots.
    uint64_t end; // The last step that has been reached.
} Timeline;

// Drops the history, and saves a checkpoint of the current state.
void timeline_clear(Timeline *timeline);
void timeline_release(Timeline *timeline);

// Returns the earliest step that can be reached.
uint64_t timeline_start(const Timeline *timeline);
// Takes one step. If the user made an edit at that step before, the edit is applied again.
void timeline_step(Timeline *timeline);
// Goes to `step`, clamped to the recorded range.
void timeline_seek(Timeline *timeline, uint64_t step);
// Records that the user has edited the current state. The history after the current step no longer holds, and is
// dropped.
void timeline_record_edit(Timeline *timeline);

#endif
