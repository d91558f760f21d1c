// The particles of examples/fountain.mote and examples/sparks.mote, a vector at a time.
#ifndef MOTE_BENCH_HAND_DROPS_H
#define MOTE_BENCH_HAND_DROPS_H

#include "bench/hand/columns.h"

enum { AGE = VELOCITY_Z + 1, LIFETIME, ALPHA, WIDTH };

typedef struct Drops {
    Lf3 position, velocity;
    Lf age, lifetime;
} Drops;

static inline Drops load_drops(float *const *at, size_t i) {
    return (Drops){load3(at + X, i), load3(at + VELOCITY_X, i), load(at[AGE] + i), load(at[LIFETIME] + i)};
}

static inline void fall(float *const *at, size_t i, Drops drops, Lf seconds) {
    Lf age = drops.age + seconds;
    drops.velocity.y -= 9.81F * seconds;
    Lf3 velocity = mul3(drops.velocity, 1 - 0.3F * seconds);
    Lf t = age / drops.lifetime;
    store3(at + X, i, add3(drops.position, mul3(velocity, seconds)));
    store3(at + VELOCITY_X, i, velocity);
    store(at[AGE] + i, age);
    store(at[ALPHA] + i, 1 - t);
    store(at[WIDTH] + i, 0.1F - 0.08F * t);
}

static inline Lf compact(Lf value, uint32_t alive) { return lane_from_bits(lane_compress(lane_bits(value), alive)); }
static inline Lf3 compact3(Lf3 value, uint32_t alive) {
    return (Lf3){compact(value.x, alive), compact(value.y, alive), compact(value.z, alive)};
}

static inline Drops compact_drops(Drops drops, uint32_t alive) {
    return (Drops){compact3(drops.position, alive), compact3(drops.velocity, alive), compact(drops.age, alive),
                   compact(drops.lifetime, alive)};
}

static inline Drops new_drops(Li key) {
    Lf zero = lane_float(0);
    return (Drops){
        {zero, zero, zero},
        {op_random(key, lane_int(0)) * 2 - 1, op_random(key, lane_int(1)) * 2 + 4, op_random(key, lane_int(2)) * 2 - 1},
        zero,
        op_random(key, lane_int(3)) * 2 + 1};
}

#endif
