// The programs of a back end. Those with the same text are one, which is reference-counted.
//
// A program can be built on the calling thread, or in the background, where one thread builds one program at a time.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_PROGRAMS_H
#define MOTE_BACKENDS_OPENCL_DEVICE_PROGRAMS_H

#include "backends/opencl/device/builder.h"

typedef struct MoteClProgram {
    // The caller of mote_cl_program_acquire sets these members. The last two are as for mote_cl_warm_up.
    MoteBytes source; // It is released once it has been built.
    size_t group_sizes[2];
    uint64_t plan_words;

    struct MoteClProgram *next;
    MoteClCacheKey key;
    cl_program handle; // NULL until it is built.
    size_t users;
    bool is_pinned;    // It stays until the back end is destroyed.
    bool is_warm;      // No first launch will have to compile.
    MoteError failure; // Why it failed in the background, unless the status is MOTE_OK.
} MoteClProgram;

typedef struct MoteClPrograms {
    MoteClBuilder builder;
    MoteClProgram *first;
    struct MoteClBackgroundJob *job; // NULL while no thread is running.
} MoteClPrograms;

// Returns the program with that text, which may not be built yet. It takes over the source, also on failure.
MoteClProgram *mote_cl_program_acquire(MoteClPrograms *programs, MoteClProgram wanted, MoteError *error);
// `program` may be NULL.
void mote_cl_program_release(MoteClPrograms *programs, MoteClProgram *program);
// Waits for the background, and releases every program.
void mote_cl_programs_destroy(MoteClPrograms *programs);

// These block until the program is built, or until it is warm too.
bool mote_cl_program_build(MoteClPrograms *programs, MoteClProgram *program, MoteError *error);
bool mote_cl_program_warm(MoteClPrograms *programs, MoteClProgram *program, MoteError *error);
// Has the program built and warmed in the background, and does not block. The caller repeats this until `is_warm`.
bool mote_cl_program_poll(MoteClPrograms *programs, MoteClProgram *program, MoteError *error);

#endif
