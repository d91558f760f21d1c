// Scenes: worlds with instances of one effect, which a test plays on a back end that it has created itself.
#ifndef MOTE_TESTS_BACKENDS_OPENCL_SCENES_H
#define MOTE_TESTS_BACKENDS_OPENCL_SCENES_H

#include "mote/opencl.h"
#include "tests/support/compile.h"

// The sources of effects. Each has a parameter `user int count`.
extern const char DYING_EFFECT[];   // Particles die at birth and later: in some steps few, in others nearly all.
extern const char BUSY_EFFECT[];    // The effect uses every class of operator.
extern const char LOOPING_EFFECT[]; // Particles make about a hundred loop passes, and some are killed.
extern const char ENDLESS_EFFECT[]; // In the second step, one particle of instance 0 never leaves its loop.

typedef struct Scene {
    const char *source;
    uint32_t count;     // The `count` parameter of instance 0. The others get from half as much to as much.
    uint32_t instances; // The default is 1.
    uint32_t steps;     // The default is 4.
    uint64_t loop_pass_limit;
} Scene;

typedef struct SceneResult {
    uint64_t hash;
    uint64_t launches;   // The launches in the last step.
    uint64_t read_backs; // The read-backs in the last step.
    uint32_t faults;     // The number of faulted instances.
} SceneResult;

// Creates a back end, which has no cache unless `desc` names a folder. Fails the test if there is no device.
MoteBackend *open_device(MoteOpenclDesc desc);

// Plays a scene. Returns false and sets the error as soon as a call into the player fails.
bool scene_try(Scene scene, MoteBackend *backend, SceneResult *result, MoteError *error);
SceneResult scene_play(Scene scene, MoteBackend *backend);
// Fails the test unless `device` ends with the reference's hash.
SceneResult scene_check(Scene scene, MoteBackend *device);

#endif
