// A simulation's past.
#include "cli/view/play/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"

enum { STEPS_APART = 15, MOST_MOMENTS = 2400, MOST_BYTES = 512 << 20 };

typedef struct Moment {
    uint64_t step;
    bool changed; // By the host, so that stepping alone does not lead here.
    Contents snapshot;
} Moment;

static void forget(Timeline *timeline, size_t index) {
    Moment *moment = &timeline->moments[index];
    timeline->bytes -= moment->snapshot.size;
    free(moment->snapshot.data);
    memmove(moment, moment + 1, (--timeline->count - index) * sizeof *moment);
}

static void forget_from(Timeline *timeline, uint64_t step) {
    while (timeline->count > 0 && timeline->moments[timeline->count - 1].step >= step) {
        forget(timeline, timeline->count - 1);
    }
}

static void remember(Timeline *timeline, bool changed) {
    MoteWorld *world = timeline->simulation->world;
    size_t size = mote_world_snapshot_size(world);
    while (timeline->count == MOST_MOMENTS || (timeline->count > 0 && timeline->bytes + size > MOST_BYTES)) {
        forget(timeline, 0);
    }
    MoteError error;
    Moment moment = {timeline->simulation->step, changed, .snapshot.data = reallocate(NULL, size, 1)};
    moment.snapshot.size = mote_world_save(world, moment.snapshot.data, size, &error);
    require(moment.snapshot.size > 0, &error);
    timeline->moments = reallocate(timeline->moments, timeline->count + 1, sizeof moment);
    timeline->moments[timeline->count++] = moment;
    timeline->bytes += moment.snapshot.size;
}

static void recall(Timeline *timeline, const Moment *moment) {
    MoteError error;
    require(mote_world_restore(timeline->simulation->world, moment->snapshot.data, moment->snapshot.size, &error),
            &error);
    timeline->simulation->step = moment->step;
}

// The last one at or before `step`.
static const Moment *find_moment(const Timeline *timeline, uint64_t step) {
    size_t index = timeline->count - 1;
    while (index > 0 && timeline->moments[index].step > step) {
        index--;
    }
    return &timeline->moments[index];
}

void timeline_note_change(Timeline *timeline) {
    timeline->end = timeline->simulation->step;
    forget_from(timeline, timeline->end);
    remember(timeline, true);
}

void timeline_clear(Timeline *timeline) {
    forget_from(timeline, 0);
    timeline_note_change(timeline);
}

void timeline_release(Timeline *timeline) {
    forget_from(timeline, 0);
    free(timeline->moments);
}

uint64_t timeline_start(const Timeline *timeline) { return timeline->moments[0].step; }

void timeline_step(Timeline *timeline) {
    Simulation *simulation = timeline->simulation;
    simulation_step_past_faults(simulation);
    const Moment *last = find_moment(timeline, simulation->step);
    if (last->step == simulation->step && last->changed) {
        recall(timeline, last);
    }
    if (simulation->step > timeline->end) {
        timeline->end = simulation->step;
        if (simulation->step - last->step >= STEPS_APART) {
            remember(timeline, false);
        }
    }
}

void timeline_seek(Timeline *timeline, uint64_t step) {
    Simulation *simulation = timeline->simulation;
    step = step < timeline->end ? step : timeline->end;
    const Moment *moment = find_moment(timeline, step);
    if (step < simulation->step || moment->step > simulation->step) {
        recall(timeline, moment);
    }
    while (simulation->step < step) {
        timeline_step(timeline);
    }
}
