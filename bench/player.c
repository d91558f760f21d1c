// The rows about the player's own work: instances, the bookkeeping of a step, and snapshots.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

enum { INSTANCES = 10000 };

// Times creating instances in a world that has held as many before, as in a game that is under way.
static void measure_creating(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    Playback *playback = playback_create(context, isa);
    MoteInstance *instances = bench_allocate(INSTANCES, sizeof *instances);
    for (int round = -1; round < rounds; round++) {
        double start = bench_seconds();
        for (uint32_t i = 0; i < INSTANCES; i++) {
            instances[i] =
                mote_instance_create(playback->world, playback->effect, &(MoteInstanceDesc){.seed = i}, NULL);
        }
        double microseconds = 1e6 * (bench_seconds() - start) / INSTANCES;
        if (round < 0) {
            snprintf(note, NOTE_SIZE, "%.2f us while the world grows", microseconds);
        } else {
            figures[round] = microseconds;
        }
        for (uint32_t i = 0; i < INSTANCES; i++) {
            if (!mote_instance_is_valid(playback->world, instances[i])) {
                bench_fail("an instance was not created");
            }
            mote_instance_destroy(playback->world, instances[i]);
        }
    }
    free(instances);
    playback_destroy(playback);
}

static void measure_bookkeeping(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    enum { STEPS = 50 };
    Playback *playback = playback_create(context, isa);
    for (int round = 0; round < rounds; round++) {
        double start = bench_seconds();
        for (int i = 0; i < STEPS; i++) {
            playback_step(playback);
        }
        figures[round] = 1e9 * (bench_seconds() - start) / (STEPS * INSTANCES);
    }
    snprintf(note, NOTE_SIZE, "%d instances with no particles", INSTANCES);
    playback_destroy(playback);
}

// Snapshots

typedef struct SnapshotState {
    Playback *playback;
    char *snapshot;
    char *copy;
    size_t size;
} SnapshotState;

static void save(void *state) {
    const SnapshotState *buffers = state;
    MoteError error;
    if (mote_world_save(buffers->playback->world, buffers->snapshot, buffers->size, &error) != buffers->size) {
        bench_fail("%s", error.message);
    }
}

static void restore(void *state) {
    const SnapshotState *buffers = state;
    MoteError error;
    if (!mote_world_restore(buffers->playback->world, buffers->snapshot, buffers->size, &error)) {
        bench_fail("%s", error.message);
    }
}

static void copy(void *state) {
    const SnapshotState *buffers = state;
    memcpy(buffers->copy, buffers->snapshot, buffers->size);
}

static void destroy_snapshot_state(void *state) {
    SnapshotState *buffers = state;
    playback_destroy(buffers->playback);
    free(buffers->snapshot);
    free(buffers->copy);
    free(buffers);
}

static Workload snapshot_workload(const Scene *scene, MoteIsa isa, void (*run)(void *state)) {
    SnapshotState *buffers = bench_allocate(1, sizeof *buffers);
    buffers->playback = playback_create(scene, isa);
    buffers->size = mote_world_snapshot_size(buffers->playback->world);
    buffers->snapshot = bench_allocate(buffers->size, 1);
    buffers->copy = bench_allocate(buffers->size, 1);
    save(buffers);
    return (Workload){buffers, run, destroy_snapshot_state};
}

static Workload save_workload(const Scene *scene, MoteIsa isa) { return snapshot_workload(scene, isa, save); }
static Workload restore_workload(const Scene *scene, MoteIsa isa) { return snapshot_workload(scene, isa, restore); }
static Workload copy_workload(const Scene *scene, MoteIsa isa) { return snapshot_workload(scene, isa, copy); }

void bench_player_costs(Bench *bench) {
    const struct {
        const char *name;
        Scene scene;
    } worlds[] = {{"fountain, 10,000", {EXAMPLE("fountain.mote"), 10000, .warm_up = 200}},
                  {"fountain, 1,000,000", {EXAMPLE("fountain.mote"), 1000000, .warm_up = 200}},
                  {"sparks", {EXAMPLE("sparks.mote"), .instances = INSTANCES, .warm_up = 200}}};
    bench_figure(bench, "player: creating an instance, us", 1, measure_creating,
                 &(Scene){.path = EXAMPLE("sparks.mote")});
    bench_figure(bench, "player: an idle instance's step, ns", 0, measure_bookkeeping,
                 &(Scene){SCENE_FILE("idle.mote"), .instances = INSTANCES});
    for (size_t i = 0; i < sizeof worlds / sizeof *worlds; i++) {
        char name[NOTE_SIZE];
        snprintf(name, sizeof name, "player: save / memcpy, %s", worlds[i].name);
        bench_ratio(bench, &(Ratio){name, 2, {save_workload, worlds[i].scene}, {copy_workload, worlds[i].scene}});
        snprintf(name, sizeof name, "player: restore / memcpy, %s", worlds[i].name);
        bench_ratio(bench, &(Ratio){name, 2, {restore_workload, worlds[i].scene}, {copy_workload, worlds[i].scene}});
    }
}
