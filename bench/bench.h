// What the benchmarks share. A row of the table times two subjects in turn, and prints the ratio.
//
// To add rows, write a function like those at the end, and call it from main.c.
#ifndef MOTE_BENCH_BENCH_H
#define MOTE_BENCH_BENCH_H

#include "mote/compiler.h"
#include "mote/world.h"

#define EXAMPLE(name) MOTE_SOURCE_DIR "/examples/" name
#define SCENE_FILE(name) MOTE_SOURCE_DIR "/bench/scenes/" name

#define STEP_SECONDS (1.0F / 60)

// A world to play. Zero means default.
typedef struct Scene {
    const char *path;
    uint32_t count;     // User.count, by default the effect's own.
    uint32_t instances; // By default 1.
    uint32_t threads;   // By default 1.
    uint32_t warm_up;   // Steps before any is timed; at least 1.
} Scene;

typedef struct Playback {
    MoteEffect *effect;
    MoteBackend *backend;
    MoteWorld *world;
    MoteInstance instance; // The first.
    uint32_t table;        // The first emitter or grid.
} Playback;

// These end the program on any failure.
_Noreturn __attribute__((format(printf, 1, 2))) void bench_fail(const char *format, ...);
// Zeroed, aligned for any vector, and for `free`.
void *bench_allocate(size_t count, size_t size);
MoteBytes bench_compile(const MoteCompileDesc *source);
Playback *playback_create(const Scene *scene, MoteIsa isa);
// The play takes the back end over.
Playback *playback_create_on(const Scene *scene, MoteBackend *backend);
void playback_step(Playback *playback);
void playback_destroy(Playback *playback);

// Something whose `step` is timed.
typedef struct Workload {
    void *state;
    void (*run)(void *state);
    void (*destroy)(void *state);
} Workload;

// Code that does not run on the interpreter ignores `isa`.
typedef Workload WorkloadFactory(const Scene *scene, MoteIsa isa);
// Steps the scene's world.
WorkloadFactory bench_player;
// The same, and after each step it packs records of 32 bytes.
WorkloadFactory bench_packer;
// Ends the program unless its last records begin with these.
void bench_expect_records(Workload packer, const void *records, size_t count);

typedef struct RatioSide {
    WorkloadFactory *make;
    Scene scene;
} RatioSide;

typedef struct Ratio {
    const char *name;
    double target; // The most that the figure should be; 0 for none.
    RatioSide measured;
    RatioSide base;
} Ratio;

typedef struct Bench {
    char **filters; // Only rows with one of these in their name are run; all, if there are none.
    int filter_count;
    MoteIsa isas[2]; // One for each column of figures.
    int isa_count;
    int rounds;
    int rows_printed;
} Bench;

bool bench_is_selected(const Bench *bench, const char *name);

// Prints the time of `measured` over that of `base`, if the row is wanted.
void bench_ratio(Bench *bench, const Ratio *row);

// For rows that are no such ratio. `measure` gives one figure for each round, and may describe them in `note`.
enum { NOTE_SIZE = 64, MAX_ROUNDS = 99 };
typedef void Measure(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]);
void bench_figure(Bench *bench, const char *name, double target, Measure *measure, const void *context);

double bench_seconds(void);
// Sorts `values`, and returns the one that has `fraction` of them before it.
double bench_quantile(double *values, int count, double fraction);

void bench_against_hand(Bench *bench);
void bench_scaling(Bench *bench);
void bench_packing(Bench *bench);
void bench_costs(Bench *bench);
void bench_player_costs(Bench *bench);
void bench_opencl(Bench *bench);

#endif
