// A world of several effects, for the tests of views. Each effect is a copy of scene.mote.
#ifndef MOTE_TESTS_RUNTIME_STREAMS_SCENE_H
#define MOTE_TESTS_RUNTIME_STREAMS_SCENE_H

#include "mote/view.h"
#include "tests/runtime/streams/kit.h"

enum { SCENE_EFFECTS = 3, SCENE_INSTANCES = 14, SCENE_RENDERERS = 7 };

typedef struct Scene {
    MoteBackend *backend;
    MoteWorld *world;
    MoteDrawList *list;
    MoteEffect *effects[SCENE_EFFECTS];
    MoteInstance instances[SCENE_INSTANCES]; // Instance i has the seed i, so a Tag divided by 100 is i.
} Scene;

// The world and the list allocate from `ledger`, which may be NULL.
Scene scene_begin(Configuration configuration, Ledger *ledger);
void scene_end(Scene *scene);

// Packs into the scene's list, and fails the test unless the list is well formed.
const MoteDrawList *scene_pack(Scene *scene, const MoteView *view);
// Returns a hash of all that a host would draw from the list.
uint64_t list_hash(const MoteDrawList *list);
// Gives the helpers of kit.h a batch to read.
Output batch_output(const MoteDrawBatch *batch);

// Returns a camera anywhere in the scene, whose `forward` has length 1.
MoteCamera random_camera(Dice *dice);

static inline Vector vector_of(const float xyz[3]) { return (Vector){xyz[0], xyz[1], xyz[2]}; }

#endif
