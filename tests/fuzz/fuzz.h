// Fuzz targets: each takes any bytes, and aborts if Mote breaks a promise on them. README.md tells how to run them.
#ifndef MOTE_TESTS_FUZZ_FUZZ_H
#define MOTE_TESTS_FUZZ_FUZZ_H

#include "mote/compiler.h"
#include "mote/world.h"

typedef struct Bytes {
    const char *data;
    size_t size;
} Bytes;

// Receives a sample of valid input, and returns whether it wants more.
typedef bool SampleTaker(void *context, Bytes sample);

typedef struct Target {
    const char *name;
    bool (*run)(Bytes input);                          // Returns whether Mote accepted the input.
    void (*samples)(SampleTaker *take, void *context); // NULL if all samples are in inputs/.
} Target;

// targets.c

// Returns NULL if `index` is past the last target.
const Target *fuzz_target(uint32_t index);

// harness.c

// Aborts with the message unless `holds` is true.
__attribute__((format(printf, 2, 3))) void promise(bool holds, const char *format, ...);
// Checks the error of a failed call: it must have a message, and a status that bad input can cause.
void promise_refusal(const MoteError *error);
// Returns an allocator that holds at most a few dozen megabytes at once, which also keeps compiling short.
MoteAllocator small_allocator(void);
// The caller frees `data`.
Bytes read_whole(const char *path);

// A world with tight limits on memory and work.
typedef struct Sandbox {
    MoteBackend *backend;
    MoteWorld *world;
} Sandbox;

Sandbox sandbox_open(bool on_reference);
// Takes a few steps, and reads, packs, saves and restores the instances. Returns false if memory runs out.
bool sandbox_play(Sandbox *sandbox, uint64_t *hash);
void sandbox_close(Sandbox *sandbox);

// Disassembles and translates the effect, and plays it on the reference and the interpreter, which must agree.
void exercise(const MoteEffect *effect);

// sources.c

// Describes a source whose files all come from memory. If `asset` is not NULL, every file but a .png has its contents.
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
