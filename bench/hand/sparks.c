// The hand-written baseline of examples/sparks.mote. It does what a player of many instances cannot avoid: each has its
// own rows, clock, rate and IDs, and its dead particles are removed at once, in order.
#include <stdlib.h>

#include "bench/hand/drops.h"

enum { ID = WIDTH + 1, COLUMNS, CAPACITY = 32, BIRTHS_PER_SECOND = 10 };

typedef struct Emitter {
    double time;
    double spawn_remainder;
    uint64_t step;
    float time_scale;
    uint32_t seed;
    uint32_t born;
    uint32_t count;
} Emitter;

typedef struct Sparks {
    HandColumns columns;
    Emitter *emitters;
    size_t instance_count;
} Sparks;

// Updates an instance's particles, and compacts them from the first death on. Returns the number of survivors.
static inline uint32_t update(float *const *at, size_t first, uint32_t count, float seconds) {
    size_t kept = first;
    for (size_t i = first, end = first + count; i < end; i += LANE_COUNT) {
        Drops drops = load_drops(at, i);
        uint32_t used = end - i < LANE_COUNT ? (1U << (end - i)) - 1 : (1U << (unsigned)LANE_COUNT) - 1;
        uint32_t alive = lane_to_flags(lane_less(drops.age + seconds, drops.lifetime)) & used;
        if (alive != used || kept != i) {
            drops = compact_drops(drops, alive);
            store(at[ID] + kept, compact(load(at[ID] + i), alive));
            store(at[LIFETIME] + kept, drops.lifetime);
        }
        fall(at, kept, drops, lane_float(seconds));
        kept += (size_t)__builtin_popcount(alive);
    }
    return (uint32_t)(kept - first);
}

// A whole vector would reach into the next instance, so a newborn is made in spare columns and copied.
static inline void give_birth(float *const *at, size_t row, uint32_t key, uint32_t id, float seconds) {
    float words[ID][LANE_COUNT];
    float *spare[ID];
    for (int c = 0; c < ID; c++) {
        spare[c] = words[c];
    }
    Drops drops = new_drops(lane_int(key));
    store(spare[LIFETIME], drops.lifetime);
    fall(spare, 0, drops, lane_float(seconds));
    for (int c = 0; c < ID; c++) {
        at[c][row] = words[c][0];
    }
    at[ID][row] = float_of(id);
}

__attribute__((flatten)) static void step(void *state) {
    const Sparks *sparks = state;
    const HandColumns columns = sparks->columns;
    for (size_t i = 0; i < sparks->instance_count; i++) {
        Emitter *emitter = &sparks->emitters[i];
        float seconds = STEP_SECONDS * emitter->time_scale;
        emitter->step++;
        emitter->time += seconds;
        emitter->count = update(columns.at, i * CAPACITY, emitter->count, seconds);
        emitter->spawn_remainder += BIRTHS_PER_SECOND * (double)seconds;
        while (emitter->spawn_remainder >= 1) {
            emitter->spawn_remainder -= 1;
            if (emitter->count < CAPACITY) {
                give_birth(columns.at, i * CAPACITY + emitter->count++, emitter->seed + emitter->born, emitter->born,
                           (float)(emitter->spawn_remainder / BIRTHS_PER_SECOND));
                emitter->born++;
            }
        }
    }
}

static void destroy(void *state) {
    free(((Sparks *)state)->emitters);
    columns_destroy(state);
}

Workload hand_sparks(const Scene *scene, MoteIsa isa) {
    Sparks *sparks = bench_allocate(1, sizeof *sparks);
    HandColumns *columns = &sparks->columns;
    columns_allocate(columns, COLUMNS, (size_t)scene->instances * CAPACITY);

    // The baseline has its own random numbers, so it is compared on one instance's particles that were already alive.
    Playback *playback = playback_create(&(Scene){scene->path, .warm_up = scene->warm_up}, isa);
    columns_copy(columns, X, playback, "Position");
    columns_copy(columns, VELOCITY_X, playback, "Velocity");
    columns_copy(columns, AGE, playback, "Age");
    columns_copy(columns, LIFETIME, playback, "Lifetime");
    columns->count = update(columns->at, 0, (uint32_t)columns->count, STEP_SECONDS);
    playback_step(playback);
    columns_expect(columns, X, playback, "Position", 0);
    columns_expect(columns, WIDTH, playback, "Width", 0);
    playback_destroy(playback);

    sparks->instance_count = scene->instances;
    sparks->emitters = bench_allocate(scene->instances, sizeof *sparks->emitters);
    for (uint32_t i = 0; i < scene->instances; i++) {
        sparks->emitters[i] = (Emitter){.time_scale = 1, .seed = i << 16U};
    }
    for (uint32_t i = 0; i < scene->warm_up; i++) {
        step(sparks);
    }
    return (Workload){sparks, step, destroy};
}
