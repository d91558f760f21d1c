// What the benchmarks share. Most rows of the table time two workloads alternately, and print the ratio of their times.
// Alternating exposes both to the same noise, so the ratio is steadier than either time.
//
// To add rows, write a function like those at the end of this file, and call it from main.c.
#ifndef MOTE_BENCH_BENCH_H
#define MOTE_BENCH_BENCH_H

#include "mote/compiler.h"
#include "mote/world.h"

#define EXAMPLE(name) MOTE_SOURCE_DIR "/examples/" name
#define SCENE_FILE(name) MOTE_SOURCE_DIR "/bench/scenes/" name

#define STEP_SECONDS (1.0F / 60)

// The description of a world to benchmark. A member that is 0 takes its default.
typedef struct Scene {
    const char *path;
    uint32_t count;     // The value of User.count. The default is the effect's own.
    uint32_t instances; // The number of instances. The default is 1.
    uint32_t threads;   // The number of threads. The default is 1.
    uint32_t warm_up;   // The number of steps taken before timing begins. At least 1 is taken.
} Scene;

// A running scene, which owns its effect, back end and world.
typedef struct Playback {
    MoteEffect *effect;
    MoteBackend *backend;
    MoteWorld *world;
    MoteInstance instance; // The first instance.
    uint32_t table;        // The index of the first emitter or grid.
} Playback;

// These functions end the program on any failure.
_Noreturn __attribute__((format(printf, 1, 2))) void bench_fail(const char *format, ...);
void bench_require(bool done, const MoteError *error);
// Returns zeroed memory that is aligned for any vector. The caller releases it with `free`.
void *bench_allocate(size_t count, size_t size);
MoteBytes bench_compile(const MoteCompileDesc *source);
Playback *playback_create(const Scene *scene, MoteIsa isa);
// The playback takes ownership of `backend`.
Playback *playback_create_on(const Scene *scene, MoteBackend *backend);
void playback_step(Playback *playback);
void playback_destroy(Playback *playback);

// A piece of work whose `run` is timed. For most workloads one run is one simulation step.
typedef struct Workload {
    void *state;
    void (*run)(void *state);
    void (*destroy)(void *state);
} Workload;

// Returns a workload that steps the playback, and owns it.
Workload playback_workload(Playback *playback);

// Creates a workload. Code that does not run on the interpreter ignores `isa`.
typedef Workload WorkloadFactory(const Scene *scene, MoteIsa isa);
// This workload steps the scene's world.
WorkloadFactory bench_player;
// This workload steps the scene's world, and packs records of 32 bytes after each step.
WorkloadFactory bench_packer;
// Ends the program unless the packer's latest output begins with `records`.
void bench_expect_records(Workload packer, const void *records, size_t count);

typedef struct RatioSide {
    WorkloadFactory *make;
    Scene scene;
} RatioSide;

// A row of the table that divides the time of `measured` by the time of `base`.
typedef struct Ratio {
    const char *name;
    double target; // The highest acceptable ratio, or 0 for no target.
    RatioSide measured;
    RatioSide base;
} Ratio;

typedef struct Bench {
    char **filters; // Only rows with one of these in their name are run. With no filters, all rows are run.
    int filter_count;
    MoteIsa isas[2]; // The instruction set of each column of figures.
    int isa_count;
    int rounds;
    int rows_printed;
} Bench;

bool bench_is_selected(const Bench *bench, const char *name);

// Measures and prints the row, if it is selected.
void bench_ratio(Bench *bench, const Ratio *row);

// bench_figure prints a row that is not such a ratio. `measure` stores one figure for each round, and may describe the
// figures in `note`.
enum { NOTE_SIZE = 64, MAX_ROUNDS = 99 };
typedef void Measure(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]);
void bench_figure(Bench *bench, const char *name, double target, Measure *measure, const void *context);

double bench_seconds(void);
// Sorts `values`, and returns the quantile at `fraction`, such as 0.5 for the median.
double bench_quantile(double *values, int count, double fraction);

void bench_against_hand(Bench *bench);
void bench_scaling(Bench *bench);
void bench_packing(Bench *bench);
void bench_costs(Bench *bench);
void bench_player_costs(Bench *bench);
void bench_frame(Bench *bench);
void bench_sharing(Bench *bench);
void bench_rays(Bench *bench);
void bench_opencl(Bench *bench);

#endif
