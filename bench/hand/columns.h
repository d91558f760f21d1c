// What the hand-written baselines share: structure-of-arrays storage, and AVX2 vectors with C's operators.
#ifndef MOTE_BENCH_HAND_COLUMNS_H
#define MOTE_BENCH_HAND_COLUMNS_H

#include "bench/hand/hand.h"
#include "opcodes/lanes_avx2.h"
#include "opcodes/operators.h"

enum { X, Y, Z, VELOCITY_X, VELOCITY_Y, VELOCITY_Z, MAX_COLUMNS = 16 };

// Each column is padded, so it may be read and written a few vectors past either end.
typedef struct HandColumns {
    float *at[MAX_COLUMNS];
    size_t count; // The number of rows in use.
    float *memory;
} HandColumns;

void columns_allocate(HandColumns *columns, int width, size_t capacity);
// Releases a workload state whose first member is its HandColumns.
void columns_destroy(void *state);

// These two copy an attribute from the playback into the columns from `first` on, and check those columns against it.
void columns_copy(HandColumns *columns, int first, const Playback *playback, const char *name);
void columns_expect(const HandColumns *columns, int first, const Playback *playback, const char *name, float tolerance);

// Allocates `width` columns, and copies the playback's Position into them, and its Velocity if there are enough
// columns.
void columns_copy_particles(HandColumns *columns, int width, const Playback *playback);
// Steps both the baseline and the playback, checks that their positions agree, and destroys the playback.
Workload columns_check_step(void *state, void (*step)(void *), Playback *playback, float tolerance);

static inline Lf load(const float *from) { return _mm256_loadu_ps(from); }
static inline void store(float *to, Lf value) { _mm256_storeu_ps(to, value); }

static inline Lf3 load3(float *const *columns, size_t i) {
    return (Lf3){load(columns[0] + i), load(columns[1] + i), load(columns[2] + i)};
}

static inline void store3(float *const *columns, size_t i, Lf3 value) {
    store(columns[0] + i, value.x);
    store(columns[1] + i, value.y);
    store(columns[2] + i, value.z);
}

static inline Lf3 add3(Lf3 a, Lf3 b) { return (Lf3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Lf3 sub3(Lf3 a, Lf3 b) { return (Lf3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Lf3 mul3(Lf3 a, Lf b) { return (Lf3){a.x * b, a.y * b, a.z * b}; }
static inline Lf3 scale3(Lf3 a, float b) { return mul3(a, lane_float(b)); }
static inline Lf dot3(Lf3 a, Lf3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

#endif
