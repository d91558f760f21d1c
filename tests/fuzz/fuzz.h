// Fuzz targets: each takes any bytes, and aborts if Mote breaks a promise on them. README.md tells how to run them.
#ifndef MOTE_TESTS_FUZZ_FUZZ_H
#define MOTE_TESTS_FUZZ_FUZZ_H

#include "mote/compiler.h"
#include "mote/world.h"

typedef struct Bytes {
    const char *data;
    size_t size;
} Bytes;

// Takes a sample of good input, and returns whether it wants more.
typedef bool SampleTaker(void *context, Bytes sample);

typedef struct Target {
    const char *name;
    bool (*run)(Bytes input);                          // Returns whether Mote accepted it.
    void (*samples)(SampleTaker *take, void *context); // NULL if all are in inputs/.
} Target;

// targets.c

// NULL past the last.
const Target *fuzz_target(uint32_t index);

// harness.c

// Aborts with the message unless the promise holds.
__attribute__((format(printf, 2, 3))) void promise(bool holds, const char *format, ...);
// A call failed: it must say why, with a status that bad input can have.
void promise_refusal(const MoteError *error);
// Refuses to hold more than a few dozen megabytes at once, which also keeps compiling short.
MoteAllocator small_allocator(void);
// The caller frees `data`.
Bytes read_whole(const char *path);

// A world whose back end fails once it has done a little work, since the limits allow an effect to take minutes.
typedef struct Sandbox {
    MoteBackend *backend;
    MoteWorld *world;
} Sandbox;

Sandbox sandbox_open(bool on_reference);
// Takes a few steps, and reads, packs, saves and restores every instance. False if that ran out of work or memory.
bool sandbox_play(Sandbox *sandbox, uint64_t *hash);
void sandbox_close(Sandbox *sandbox);

// Disassembles and translates it, and plays it on the reference and the interpreter, which must agree.
void exercise(const MoteEffect *effect);

// sources.c

// A description whose files are a fixed few in memory. `asset` stands for each that is neither source nor an image.
MoteCompileDesc sealed_source(Bytes text, MoteSourceForm form, const Bytes *asset);
bool run_language(Bytes input);
bool run_assembly(Bytes input);
bool run_graph(Bytes input);
bool run_fga(Bytes input);
bool run_vf(Bytes input);
bool run_obj(Bytes input);
bool run_ply(Bytes input);
bool run_pcache(Bytes input);

// stored.c

bool run_mtfx(Bytes input);
bool run_snapshot(Bytes input);
void sample_snapshots(SampleTaker *take, void *context);

// samples.c: the examples and the files of tests/effects, in each form.

void sample_language(SampleTaker *take, void *context);
void sample_assembly(SampleTaker *take, void *context);
void sample_graphs(SampleTaker *take, void *context);
void sample_mtfx(SampleTaker *take, void *context);

#endif
