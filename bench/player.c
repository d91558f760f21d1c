// The rows about the player's own work: instances, the bookkeeping of a step, and snapshots.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

enum { INSTANCES = 10000 };

// Into a world that has held as many before, as in a game that is under way.
static void measure_creating(const void *what, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    Play *play = play_create(what, isa);
    MoteInstance *instances = bench_allocate(INSTANCES, sizeof *instances);
    for (int round = -1; round < rounds; round++) {
        double start = bench_seconds();
        for (uint32_t i = 0; i < INSTANCES; i++) {
            instances[i] = mote_instance_create(play->world, play->effect, &(MoteInstanceDesc){.seed = i}, NULL);
        }
        double microseconds = 1e6 * (bench_seconds() - start) / INSTANCES;
        if (round < 0) {
            snprintf(note, NOTE_SIZE, "%.2f us while the world grows", microseconds);
        } else {
            figures[round] = microseconds;
        }
        for (uint32_t i = 0; i < INSTANCES; i++) {
            if (!mote_instance_is_valid(play->world, instances[i])) {
                bench_fail("an instance was not created");
            }
            mote_instance_destroy(play->world, instances[i]);
        }
    }
    free(instances);
    play_destroy(play);
}

static void measure_bookkeeping(const void *what, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    enum { STEPS = 50 };
    Play *play = play_create(what, isa);
    for (int round = 0; round < rounds; round++) {
        double start = bench_seconds();
        for (int i = 0; i < STEPS; i++) {
            play_step(play);
        }
        figures[round] = 1e9 * (bench_seconds() - start) / (STEPS * INSTANCES);
    }
    snprintf(note, NOTE_SIZE, "%d instances with no particles", INSTANCES);
    play_destroy(play);
}

// Snapshots

typedef struct Keeper {
    Play *play;
    char *snapshot;
    char *copy;
    size_t size;
} Keeper;

static void save(void *state) {
    const Keeper *keeper = state;
    MoteError error;
    if (mote_world_save(keeper->play->world, keeper->snapshot, keeper->size, &error) != keeper->size) {
        bench_fail("%s", error.message);
    }
}

static void restore(void *state) {
    const Keeper *keeper = state;
    MoteError error;
    if (!mote_world_restore(keeper->play->world, keeper->snapshot, keeper->size, &error)) {
        bench_fail("%s", error.message);
    }
}

static void copy(void *state) {
    const Keeper *keeper = state;
    memcpy(keeper->copy, keeper->snapshot, keeper->size);
}

static void destroy_keeper(void *state) {
    Keeper *keeper = state;
    play_destroy(keeper->play);
    free(keeper->snapshot);
    free(keeper->copy);
    free(keeper);
}

static Subject keeping(const Scene *scene, MoteIsa isa, void (*step)(void *state)) {
    Keeper *keeper = bench_allocate(1, sizeof *keeper);
    keeper->play = play_create(scene, isa);
    keeper->size = mote_world_snapshot_size(keeper->play->world);
    keeper->snapshot = bench_allocate(keeper->size, 1);
    keeper->copy = bench_allocate(keeper->size, 1);
    save(keeper);
    return (Subject){keeper, step, destroy_keeper};
}

static Subject saving(const Scene *scene, MoteIsa isa) { return keeping(scene, isa, save); }
static Subject restoring(const Scene *scene, MoteIsa isa) { return keeping(scene, isa, restore); }
static Subject copying(const Scene *scene, MoteIsa isa) { return keeping(scene, isa, copy); }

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
                 &(Scene){BENCH_SCENE("idle.mote"), .instances = INSTANCES});
    for (size_t i = 0; i < sizeof worlds / sizeof *worlds; i++) {
        char name[NOTE_SIZE];
        snprintf(name, sizeof name, "player: save / memcpy, %s", worlds[i].name);
        bench_ratio(bench, &(Row){name, 2, {saving, worlds[i].scene}, {copying, worlds[i].scene}});
        snprintf(name, sizeof name, "player: restore / memcpy, %s", worlds[i].name);
        bench_ratio(bench, &(Row){name, 2, {restoring, worlds[i].scene}, {copying, worlds[i].scene}});
    }
}
