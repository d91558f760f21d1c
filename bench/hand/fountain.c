// The hand-written baseline of examples/fountain.mote. Particles keep their order, as in the player. Dead particles
// stay as tombstones, which Age and Lifetime identify, until a compaction every few steps removes them.
#include <stdlib.h>

#include "bench/hand/drops.h"

enum { COLUMNS = WIDTH + 1, COMPACTION_INTERVAL = 8 };

typedef struct Fountain {
    HandColumns columns;
    double rate;            // The number of births in a step.
    double spawn_remainder; // The fraction of a birth that is carried to the next step.
    uint32_t born;
    uint32_t steps;
    float *records; // The output buffer, in the baseline that also packs.
    size_t record_count;
} Fountain;

// Updates the particles and compacts them in one pass. Returns the number of survivors.
static inline size_t fall_and_compact(float *const *at, size_t count) {
    size_t kept = 0;
    store(at[LIFETIME] + count, lane_float(-1));
    for (size_t i = 0; i < count; i += LANE_COUNT) {
        Drops drops = load_drops(at, i);
        uint32_t alive = lane_to_flags(lane_less(drops.age + STEP_SECONDS, drops.lifetime));
        drops = compact_drops(drops, alive);
        store(at[LIFETIME] + kept, drops.lifetime);
        fall(at, kept, drops, lane_float(STEP_SECONDS));
        kept += (size_t)__builtin_popcount(alive);
    }
    return kept;
}

static inline size_t give_birth(Fountain *fountain, float *const *at, size_t first) {
    size_t count = (size_t)(fountain->spawn_remainder + fountain->rate);
    float spacing = (float)(1 / fountain->rate);
    float earliest = (float)(1 - fountain->spawn_remainder) * spacing;
    for (size_t i = 0; i < count; i += LANE_COUNT) {
        Li number = lane_numbers() + (uint32_t)i;
        Drops drops = new_drops(op_hash(number + fountain->born));
        store(at[LIFETIME] + first + i, drops.lifetime);
        fall(at, first + i, drops, STEP_SECONDS * (1 - (earliest + lane_to_float(number) * spacing)));
    }
    fountain->spawn_remainder += fountain->rate - (double)count;
    fountain->born += (uint32_t)count;
    return count;
}

__attribute__((flatten)) static void step(void *state) {
    Fountain *fountain = state;
    HandColumns columns = fountain->columns;
    if (fountain->steps++ % COMPACTION_INTERVAL == 0) {
        columns.count = fall_and_compact(columns.at, columns.count);
    } else {
        for (size_t i = 0; i < columns.count; i += LANE_COUNT) {
            fall(columns.at, i, load_drops(columns.at, i), lane_float(STEP_SECONDS));
        }
    }
    fountain->columns.count = columns.count + give_birth(fountain, columns.at, columns.count);
}

Workload hand_fountain(const Scene *scene, MoteIsa isa) {
    Playback *playback = playback_create(scene, isa);
    Fountain *fountain = bench_allocate(1, sizeof *fountain);
    HandColumns *columns = &fountain->columns;
    columns_allocate(columns, COLUMNS, scene->count + scene->count / 4);
    columns_copy(columns, X, playback, "Position");
    columns_copy(columns, VELOCITY_X, playback, "Velocity");
    columns_copy(columns, AGE, playback, "Age");
    columns_copy(columns, LIFETIME, playback, "Lifetime");

    // The baseline has its own random numbers, so only particles that were already alive can be compared.
    columns->count = fall_and_compact(columns->at, columns->count);
    playback_step(playback);
    columns_expect(columns, X, playback, "Position", 0);
    columns_expect(columns, WIDTH, playback, "Width", 0);
    playback_destroy(playback);
    fountain->rate = scene->count / 2.0 * STEP_SECONDS;
    return (Workload){fountain, step, columns_destroy};
}

// The code below packs the same records as bench_packer: position, size, rotation, colour as bytes, and frame.

enum { RECORD_FLOATS = 8, CACHED_RECORDS = 100000 };

// Transposes four columns. Vector k receives the four values of record k in its low half, and of record k + 4 in its
// high half.
static inline void transpose(Lf quads[4], Lf a, Lf b, Lf c, Lf d) {
    Lf low_ab = _mm256_unpacklo_ps(a, b);
    Lf low_cd = _mm256_unpacklo_ps(c, d);
    Lf high_ab = _mm256_unpackhi_ps(a, b);
    Lf high_cd = _mm256_unpackhi_ps(c, d);
    quads[0] = _mm256_shuffle_ps(low_ab, low_cd, 0x44);
    quads[1] = _mm256_shuffle_ps(low_ab, low_cd, 0xee);
    quads[2] = _mm256_shuffle_ps(high_ab, high_cd, 0x44);
    quads[3] = _mm256_shuffle_ps(high_ab, high_cd, 0xee);
}

// Packs the live particles, and returns the end of the records. With `streaming`, non-temporal stores bypass the cache
// and a branch skips dead particles. Otherwise the next record overwrites that of a dead particle.
static inline float *pack_drops(float *const *at, size_t count, float *to, bool streaming) {
    store(at[LIFETIME] + count, lane_float(-1));
    for (size_t i = 0; i < count; i += LANE_COUNT) {
        uint32_t alive = lane_to_flags(lane_less(load(at[AGE] + i), load(at[LIFETIME] + i)));
        Lf alpha = _mm256_min_ps(_mm256_max_ps(load(at[ALPHA] + i), lane_float(0)), lane_float(1));
        Li color = (Li)_mm256_cvtps_epi32(alpha * 255) << 24U | 0xffb266U;
        Lf width = load(at[WIDTH] + i);
        Lf fronts[4];
        Lf backs[4];
        transpose(fronts, load(at[X] + i), load(at[Y] + i), load(at[Z] + i), width);
        transpose(backs, width, lane_float(0), lane_from_bits(color), lane_float(0));
#pragma GCC unroll 8
        for (uint32_t k = 0; k < LANE_COUNT; k++) {
            Lf record = k < 4 ? _mm256_permute2f128_ps(fronts[k % 4], backs[k % 4], 0x20)
                              : _mm256_permute2f128_ps(fronts[k % 4], backs[k % 4], 0x31);
            if (!streaming) {
                store(to, record);
            } else if (alive >> k & 1U) {
                _mm256_stream_ps(to, record);
            }
            to += (size_t)(alive >> k & 1U) * RECORD_FLOATS;
        }
    }
    return to;
}

__attribute__((flatten)) static void pack(Fountain *fountain) {
    HandColumns columns = fountain->columns;
    float *end = columns.count > CACHED_RECORDS ? pack_drops(columns.at, columns.count, fountain->records, true)
                                                : pack_drops(columns.at, columns.count, fountain->records, false);
    _mm_sfence();
    fountain->record_count = (size_t)(end - fountain->records) / RECORD_FLOATS;
}

static void step_and_pack(void *fountain) {
    step(fountain);
    pack(fountain);
}

static void destroy_packed(void *fountain) {
    free(((Fountain *)fountain)->records);
    columns_destroy(fountain);
}

Workload hand_packed_fountain(const Scene *scene, MoteIsa isa) {
    Fountain *fountain = hand_fountain(scene, isa).state;
    fountain->records = bench_allocate(scene->count + scene->count / 4, RECORD_FLOATS * sizeof(float));
    pack(fountain);
    Workload player = bench_packer(scene, isa);
    player.run(player.state);
    bench_expect_records(player, fountain->records, fountain->record_count);
    player.destroy(player.state);
    return (Workload){fountain, step_and_pack, destroy_packed};
}
