// The hand-written baseline of examples/boids.mote, with a uniform grid that is built by counting sort.
//
// It takes two liberties that the player may not. Its grid is bounded, and it sums a bird's neighbours eight at a time
// instead of in order, so the last bits differ.
#include <stdlib.h>

#include "bench/hand/columns.h"

// The six columns of position and velocity are followed by their copies in cell order, and then by the steering.
enum { SORTED = VELOCITY_Z + 1, STEER = 2 * SORTED, COLUMNS = STEER + 3 };

typedef struct Flock {
    HandColumns columns;
    float half_extent; // Half the side of the cube that the birds are steered into.
    uint32_t side;     // The number of cells along each axis, including a margin for strays and an empty border.
    uint32_t *cells;   // The cell of each bird.
    uint32_t *birds;   // The bird in each sorted row.
    uint32_t *starts;  // The first sorted row of each cell.
} Flock;

static inline Lf clamp(Lf value, float low, float high) {
    return _mm256_min_ps(_mm256_max_ps(value, lane_float(low)), lane_float(high));
}

static inline Li coordinate(Lf position, uint32_t side) {
    return lane_truncate(clamp(lane_floor(position) + floorf((float)side / 2), 1, (float)side - 2));
}

static void sort_birds(const Flock *flock) {
    HandColumns columns = flock->columns;
    uint32_t side = flock->side;
    uint32_t *starts = flock->starts;
    size_t cell_count = (size_t)side * side * side;
    for (size_t i = 0; i < columns.count; i += LANE_COUNT) {
        Lf3 p = load3(columns.at, i);
        lane_store(flock->cells + i,
                   (coordinate(p.z, side) * side + coordinate(p.y, side)) * side + coordinate(p.x, side));
    }
    memset(starts, 0, (cell_count + 2) * sizeof *starts);
    for (size_t i = 0; i < columns.count; i++) {
        starts[flock->cells[i] + 2]++;
    }
    for (uint32_t cell = 2, total = 0; cell < cell_count + 2; cell++) {
        starts[cell] = total += starts[cell];
    }
    for (size_t i = 0; i < columns.count; i++) {
        uint32_t row = starts[flock->cells[i] + 1]++;
        flock->birds[row] = (uint32_t)i;
        for (int c = 0; c < SORTED; c++) {
            columns.at[SORTED + c][row] = columns.at[c][i];
        }
    }
}

typedef struct NeighborSums {
    Lf3 steer;
    Li seen;
} NeighborSums;

static inline Lf masked(Li mask, Lf value) { return lane_from_bits(lane_bits(value) & mask); }

// Adds one vector of candidates, starting at `row`. Lanes at or past `end`, and birds that are too far away, are masked
// out.
static inline void add_neighbors(NeighborSums *sums, float *const *sorted, Lf3 position, uint32_t row, uint32_t end) {
    Lf3 d = sub3(load3(sorted + X, row), position);
    Lf d2 = dot3(d, d);
    Li near = lane_at_most(d2, lane_float(1)) & lane_int_less(lane_numbers(), lane_int(end - row));
    Lf3 steer = add3(mul3(d, 3 - 3 / (d2 + 0.01F)), scale3(load3(sorted + VELOCITY_X, row), 4));
    sums->steer = add3(sums->steer, (Lf3){masked(near, steer.x), masked(near, steer.y), masked(near, steer.z)});
    sums->seen -= near;
}

static inline __m128 steering(const Flock *flock, float *const *sorted, size_t own, uint32_t cell) {
    Lf3 position = {lane_float(sorted[X][own]), lane_float(sorted[Y][own]), lane_float(sorted[Z][own])};
    NeighborSums sums = {0};
    size_t side = flock->side;
    for (size_t z = 0; z < 3; z++) {
        for (size_t y = 0; y < 3; y++) {
            const uint32_t *line = flock->starts + cell + (z * side + y) * side - (side + 1) * side - 1;
            uint32_t row = line[0];
            do {
                add_neighbors(&sums, sorted, position, row, line[3]);
                row += LANE_COUNT;
            } while (row < line[3]);
        }
    }
    Lf pairs = _mm256_hadd_ps(_mm256_hadd_ps(sums.steer.x, sums.steer.y),
                              _mm256_hadd_ps(sums.steer.z, lane_to_float(sums.seen)));
    __m128 total = _mm256_castps256_ps128(pairs) + _mm256_extractf128_ps(pairs, 1);
    return total / total[3];
}

static inline Lf steer_inward(Lf steer, Lf position, float half_extent) {
    return steer - 8 * (position - clamp(position, -half_extent, half_extent));
}

__attribute__((flatten)) static void step(void *state) {
    const Flock *flock = state;
    HandColumns columns = flock->columns;
    sort_birds(flock);
    for (size_t row = 0; row < columns.count; row++) {
        uint32_t bird = flock->birds[row];
        __m128 steer = steering(flock, columns.at + SORTED, row, flock->cells[bird]);
        for (int axis = 0; axis < 3; axis++) {
            columns.at[STEER + axis][bird] = steer[axis];
        }
    }
    for (size_t i = 0; i < columns.count; i += LANE_COUNT) {
        Lf3 p = load3(columns.at + X, i);
        Lf3 steer = load3(columns.at + STEER, i);
        steer = (Lf3){steer_inward(steer.x, p.x, flock->half_extent), steer_inward(steer.y, p.y, flock->half_extent),
                      steer_inward(steer.z, p.z, flock->half_extent)};
        Lf3 velocity = add3(load3(columns.at + VELOCITY_X, i), scale3(steer, STEP_SECONDS));
        velocity = mul3(velocity, 3 / lane_sqrt(dot3(velocity, velocity)));
        store3(columns.at + VELOCITY_X, i, velocity);
        store3(columns.at + X, i, add3(p, scale3(velocity, STEP_SECONDS)));
    }
}

static void destroy(void *state) {
    Flock *flock = state;
    free(flock->cells);
    free(flock->birds);
    free(flock->starts);
    columns_destroy(flock);
}

Workload hand_boids(const Scene *scene, MoteIsa isa) {
    Playback *playback = playback_create(scene, isa);
    Flock *flock = bench_allocate(1, sizeof *flock);
    columns_copy_particles(&flock->columns, COLUMNS, playback);
    flock->half_extent = cbrtf((float)scene->count / 2) / 2;
    flock->side = 2 * (uint32_t)flock->half_extent + 8;
    flock->cells = bench_allocate(scene->count + LANE_COUNT, sizeof(uint32_t));
    flock->birds = bench_allocate(scene->count, sizeof(uint32_t));
    flock->starts = bench_allocate((size_t)flock->side * flock->side * flock->side + 2, sizeof(uint32_t));
    Workload workload = columns_check_step(flock, step, playback, 1e-4F);
    workload.destroy = destroy;
    return workload;
}
