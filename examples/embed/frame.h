// What frame.c needs of a game's engine.
#ifndef MOTE_EXAMPLES_EMBED_FRAME_H
#define MOTE_EXAMPLES_EMBED_FRAME_H

#include <mote/mote.h>

typedef struct Hit {
    const MoteEffect *effect;
    MotePose pose;
    float distance; // From the player, in metres.
    uint32_t seed;
} Hit;

typedef struct Frame {
    float seconds;
    const Hit *hits; // The one-shots that start in this frame.
    size_t hit_count;
    float world_to_camera[16];
    float projection[16];
    void *engine;
} Frame;

void engine_play_sounds(void *engine, const MoteNotice *notice);
void engine_upload(void *engine, const void *records, size_t size);
void engine_draw(void *engine, const MoteDrawBatch *batch);

bool play_frame(MoteWorld *world, MoteDrawList *list, const Frame *frame, MoteError *error);

#endif
