// What the rows about ray casts share.
#ifndef MOTE_BENCH_RAYS_RAYS_H
#define MOTE_BENCH_RAYS_RAYS_H

#include "bench/bench.h"

enum { RAY_COUNT = 100000 };

typedef struct Level {
    MoteTriangle *triangles; // The caller frees them.
    uint32_t count;
} Level;

// Makes rolling ground with crates on it, of about `count` triangles, in squares of one metre. So a level with more
// triangles covers more ground.
Level level_create(uint32_t count);
// Plays scenes/rays.mote in a level, until its particles have cast once.
Playback *level_play(Level level, MoteIsa isa);

// This workload gives Embree the segments of the particles in a level of `scene->count` triangles.
WorkloadFactory bench_embree;

#endif
