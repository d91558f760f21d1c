// Sorts a packing of few particles, by counting for each how many keys are less than its own. That takes quadratic
// time, but has no branch that depends on a key, and compares a whole vector at once.
#ifndef MOTE_BACKENDS_CPU_KERNELS_PACK_SORT_H
#define MOTE_BACKENDS_CPU_KERNELS_PACK_SORT_H

#include "backends/cpu/kernels/pack_tile.h"

enum { RANK_VECTORS = 4, RANK_LANES = RANK_VECTORS * LANE_COUNT }; // The keys that are ranked together.

// Returns pack_sort_key of consecutive rows, less 2^31, so that the keys compare as ints.
LANE_FN Li signed_sort_keys(const PackJob *job, uint32_t row) {
    const PackRules *rules = job->rules;
    Lf value = lane_float(0.0F);
    if (rules->sort == PACK_BY_AGE) {
        value = load_source(job, rules->age, row);
    } else {
#pragma GCC unroll 3
        for (uint32_t axis = 0; axis < 3; axis++) {
            value +=
                (load_source(job, rules->position[axis], row) - rules->view.position[axis]) * rules->view.forward[axis];
        }
    }
    Li positive = (lane_bits(value) >> 31U) - 1U;
    return lane_int_pick(lane_is_nan(value), lane_int(INT32_MAX),
                         ((lane_bits(value) & ~LANE_SIGN) ^ positive) - positive);
}

static void rank_keys(const uint32_t *keys, size_t count, uint32_t *ranks) {
    for (size_t first = 0; first < count; first += RANK_LANES) {
        Li own[RANK_VECTORS];
        Li less[RANK_VECTORS];
#pragma GCC unroll 4
        for (size_t i = 0; i < RANK_VECTORS; i++) {
            own[i] = lane_load(keys + first + i * LANE_COUNT);
            less[i] = lane_int(0);
        }
        for (size_t other = 0; other < count; other++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < RANK_VECTORS; i++) {
                less[i] -= lane_int_less(lane_int(keys[other]), own[i]);
            }
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < RANK_VECTORS; i++) {
            lane_store(ranks + first + i * LANE_COUNT, less[i]);
        }
    }
}

// Writes the lane that has each draw index.
__attribute__((noinline)) static void sort_lanes(const PackJob *job, uint8_t order[MOTE_MAX_TILE_SORT]) {
    uint32_t keys[MOTE_MAX_TILE_SORT + RANK_LANES];
    uint32_t ranks[MOTE_MAX_TILE_SORT + RANK_LANES];
    uint8_t ties[MOTE_MAX_TILE_SORT] = {0}; // For each rank, the lanes that have had it so far.
    size_t count = job->rules->particle_count;
    for (const PackRange *range = job->ranges; range < job->ranges + job->rules->range_count; range++) {
        for (uint32_t i = 0; i < range->count; i += LANE_COUNT) {
            lane_store(keys + range->first + i, signed_sort_keys(job, range->start + i));
        }
    }
    fill_lanes(keys + count, 0, RANK_LANES);
    rank_keys(keys, count, ranks);
    for (size_t lane = 0; lane < count; lane++) {
        order[ranks[lane] + ties[ranks[lane]]++] = (uint8_t)lane;
    }
}

#endif
