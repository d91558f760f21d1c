// What the benchmarks share. A row of the table times two subjects in turn, and prints the ratio.
//
// To add rows, write a function like those at the end, and call it from main.c.
#ifndef MOTE_BENCH_BENCH_H
#define MOTE_BENCH_BENCH_H

#include "mote/compiler.h"
#include "mote/world.h"

#define EXAMPLE(name) MOTE_SOURCE_DIR "/examples/" name
#define BENCH_SCENE(name) MOTE_SOURCE_DIR "/bench/scenes/" name

#define STEP_SECONDS (1.0F / 60)

// A world to play. Zero means default.
typedef struct Scene {
    const char *path;
    uint32_t count;     // User.count, by default the effect's own.
    uint32_t instances; // By default 1.
    uint32_t threads;   // By default 1.
    uint32_t warm_up;   // Steps before any is timed; at least 1.
} Scene;

typedef struct Play {
    MoteEffect *effect;
    MoteBackend *backend;
    MoteWorld *world;
    MoteInstance instance; // The first.
    uint32_t table;        // The first emitter or grid.
} Play;

// These end the program on any failure.
_Noreturn __attribute__((format(printf, 1, 2))) void bench_fail(const char *format, ...);
// Zeroed, aligned for any vector, and for `free`.
void *bench_allocate(size_t count, size_t size);
MoteBytes bench_compile(const MoteCompileDesc *source);
Play *play_create(const Scene *scene, MoteIsa isa);
// The play takes the back end over.
Play *play_create_on(const Scene *scene, MoteBackend *backend);
void play_step(Play *play);
void play_destroy(Play *play);

// Something whose `step` is timed.
typedef struct Subject {
    void *state;
    void (*step)(void *state);
    void (*destroy)(void *state);
} Subject;

// Code that does not run on the interpreter ignores `isa`.
typedef Subject SubjectMaker(const Scene *scene, MoteIsa isa);
// Steps the scene's world.
SubjectMaker bench_player;
// The same, and after each step it packs records of 32 bytes.
SubjectMaker bench_packer;
// Ends the program unless its last records begin with these.
void bench_expect_records(Subject packer, const void *records, size_t count);

typedef struct Side {
    SubjectMaker *make;
    Scene scene;
} Side;

typedef struct Row {
    const char *name;
    double target; // The most that the figure should be; 0 for none.
    Side measured;
    Side base;
} Row;

typedef struct Bench {
    char **words; // Only rows with one of these in their name are run; all, if there are none.
    int word_count;
    MoteIsa isas[2]; // One for each column of figures.
    int isa_count;
    int rounds;
    int rows_printed;
} Bench;

bool bench_wants(const Bench *bench, const char *name);

// Prints the time of `measured` over that of `base`, if the row is wanted.
void bench_ratio(Bench *bench, const Row *row);

// For rows that are no such ratio. `measure` gives one figure for each round, and may describe them in `note`.
enum { NOTE_SIZE = 64, MAX_ROUNDS = 99 };
typedef void Measure(const void *what, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]);
void bench_figure(Bench *bench, const char *name, double target, Measure *measure, const void *what);

double bench_seconds(void);
// Sorts `values`, and returns the one that has `share` of them before it.
double bench_quantile(double *values, int count, double share);

void bench_against_hand(Bench *bench);
void bench_against_itself(Bench *bench);
void bench_packing(Bench *bench);
void bench_costs(Bench *bench);
void bench_player_costs(Bench *bench);
void bench_opencl(Bench *bench);

#endif
