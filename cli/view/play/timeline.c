// Keeps the checkpoints of a timeline, and seeks by replaying from them.
#include "cli/view/play/timeline.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"

enum { CHECKPOINT_INTERVAL = 15, MAX_CHECKPOINTS = 2400, MAX_BYTES = 512 << 20 };

typedef struct Checkpoint {
    uint64_t step;
    bool is_edit; // The state includes an edit by the user, so stepping alone does not reproduce it.
    FileContents snapshot;
} Checkpoint;

static void drop_checkpoint(Timeline *timeline, size_t index) {
    assert(index < timeline->count);
    Checkpoint *checkpoint = &timeline->checkpoints[index];
    timeline->bytes -= checkpoint->snapshot.size;
    free(checkpoint->snapshot.data);
    memmove(checkpoint, checkpoint + 1, (--timeline->count - index) * sizeof *checkpoint);
}

static void drop_checkpoints_from(Timeline *timeline, uint64_t step) {
    while (timeline->count > 0 && timeline->checkpoints[timeline->count - 1].step >= step) {
        drop_checkpoint(timeline, timeline->count - 1);
    }
}

static void save_checkpoint(Timeline *timeline, bool is_edit) {
    assert(timeline->count == 0 || timeline->checkpoints[timeline->count - 1].step < scene_lead(timeline->scene)->step);
    MoteWorld *world = scene_lead(timeline->scene)->world;
    size_t size = mote_world_snapshot_size(world);
    while (timeline->count == MAX_CHECKPOINTS || (timeline->count > 0 && timeline->bytes + size > MAX_BYTES)) {
        drop_checkpoint(timeline, 0);
    }
    MoteError error;
    Checkpoint checkpoint = {scene_lead(timeline->scene)->step, is_edit, .snapshot.data = reallocate(NULL, size, 1)};
    checkpoint.snapshot.size = mote_world_save(world, checkpoint.snapshot.data, size, &error);
    require(checkpoint.snapshot.size > 0, &error);
    timeline->checkpoints = reallocate(timeline->checkpoints, timeline->count + 1, sizeof checkpoint);
    timeline->checkpoints[timeline->count++] = checkpoint;
    timeline->bytes += checkpoint.snapshot.size;
}

static void restore_checkpoint(Timeline *timeline, const Checkpoint *checkpoint) {
    MoteError error;
    FileContents snapshot = checkpoint->snapshot;
    require(mote_world_restore(scene_lead(timeline->scene)->world, snapshot.data, snapshot.size, &error), &error);
    scene_lead(timeline->scene)->step = checkpoint->step;
}

// Returns the last checkpoint at or before `step`, or the first checkpoint if all are later.
static const Checkpoint *find_checkpoint(const Timeline *timeline, uint64_t step) {
    assert(timeline->count > 0);
    size_t index = timeline->count - 1;
    while (index > 0 && timeline->checkpoints[index].step > step) {
        index--;
    }
    return &timeline->checkpoints[index];
}

void timeline_record_edit(Timeline *timeline) {
    timeline->end = scene_lead(timeline->scene)->step;
    drop_checkpoints_from(timeline, timeline->end);
    save_checkpoint(timeline, true);
}

void timeline_clear(Timeline *timeline) {
    drop_checkpoints_from(timeline, 0);
    timeline_record_edit(timeline);
}

void timeline_release(Timeline *timeline) {
    drop_checkpoints_from(timeline, 0);
    free(timeline->checkpoints);
}

uint64_t timeline_start(const Timeline *timeline) { return timeline->checkpoints[0].step; }

void timeline_step(Timeline *timeline) {
    Simulation *simulation = scene_lead(timeline->scene);
    scene_step(timeline->scene);
    const Checkpoint *last = find_checkpoint(timeline, simulation->step);
    if (last->step == simulation->step && last->is_edit) {
        restore_checkpoint(timeline, last);
    }
    if (simulation->step > timeline->end) {
        timeline->end = simulation->step;
        if (simulation->step - last->step >= CHECKPOINT_INTERVAL) {
            save_checkpoint(timeline, false);
        }
    }
}

void timeline_seek(Timeline *timeline, uint64_t step) {
    Simulation *simulation = scene_lead(timeline->scene);
    step = step < timeline->end ? step : timeline->end;
    const Checkpoint *checkpoint = find_checkpoint(timeline, step);
    if (step < simulation->step || checkpoint->step > simulation->step) {
        restore_checkpoint(timeline, checkpoint);
    }
    while (simulation->step < step) {
        timeline_step(timeline);
    }
}
