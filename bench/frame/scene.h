// A game's frame: 30 variants of scenes/impact.mote, of which five one-shots start in each frame. Once it is under way,
// it has about 600 instances and 10,000 particles.
//
// mote-bench and scripts/compare-speed share the scene. The script builds it against old commits too, so it uses only
// what release 0.1 offered, unless a header shows that there is more.
#ifndef MOTE_BENCH_FRAME_SCENE_H
#define MOTE_BENCH_FRAME_SCENE_H

#include "mote/mote.h"

enum { FRAME_VARIANTS = 30, FRAME_MAX_INSTANCES = 1024, FRAME_RECORDS_SIZE = 1 << 22 };

// A member that is 0 takes its default.
typedef struct FrameDesc {
    uint32_t threads; // The default is 1.
    MoteIsa isa;
    uint32_t copies; // The effects are this many copies of the middle variant. By default, they are all variants.
} FrameDesc;

typedef struct Frame {
    MoteBackend *backend;
    MoteWorld *world;
    MoteEffect *effects[FRAME_VARIANTS];
    uint32_t effect_count;
    uint32_t started; // The number of one-shots so far.

    MoteInstance instances[FRAME_MAX_INSTANCES];
    MoteBounds bounds[FRAME_MAX_INSTANCES];
    size_t instance_count;
    size_t record_count; // What the last packing wrote.
    char records[FRAME_RECORDS_SIZE];
} Frame;

// The layout of every renderer.
const MoteRecordLayout *frame_layout(void);

// The functions below end the program on any failure.

// Returns a scene that is under way.
Frame *frame_create(const FrameDesc *desc);
void frame_destroy(Frame *frame);

// A frame is these three calls, and then any of the others.
void frame_start_one_shots(Frame *frame);
void frame_step(Frame *frame);
// Destroys the instances that have finished, and lists the rest.
void frame_poll(Frame *frame);

void frame_bound_each(Frame *frame);
// Uses the call for many instances. Where there is none, it is frame_bound_each.
void frame_bound_all(Frame *frame);
// Packs each renderer of each effect.
void frame_pack(Frame *frame);

#endif
