// Worlds to play on a back end that the test has made itself.
#ifndef MOTE_TESTS_BACKENDS_OPENCL_SCENES_H
#define MOTE_TESTS_BACKENDS_OPENCL_SCENES_H

#include "mote/opencl.h"
#include "tests/support/compile.h"

// Effects with a `user int count`.
extern const char DYING_EFFECT[];   // Particles die at birth and later: in some steps few, in others nearly all.
extern const char BUSY_EFFECT[];    // It uses every kind of instruction that is not pure.
extern const char LOOPING_EFFECT[]; // Particles make a hundred loop passes or so, and some die of it.
extern const char ENDLESS_EFFECT[]; // In the second step, one particle of instance 0 never leaves its loop.

typedef struct Scene {
    const char *source;
    uint32_t count;     // Of instance 0. The others get half as many or more.
    uint32_t instances; // By default 1.
    uint32_t steps;     // By default 4.
    uint64_t loop_pass_limit;
} Scene;

typedef struct Ending {
    uint64_t hash;
    uint64_t launches; // Of the last step.
    uint64_t read_backs;
    uint32_t faults; // Instances that have one.
} Ending;

// With no cache unless `desc` names a folder. Fails the test if there is no device.
MoteBackend *open_device(MoteOpenclDesc desc);

// False, with the error, as soon as a call into the player fails.
bool scene_try(Scene scene, MoteBackend *backend, Ending *ending, MoteError *error);
Ending scene_play(Scene scene, MoteBackend *backend);
// Fails the test unless `device` ends with the reference's hash.
Ending scene_check(Scene scene, MoteBackend *device);

#endif
