// The hand-written baselines that are plain loops of arithmetic: the attractor, the N bodies, the smoke and the
// diffusion.
#include "bench/hand/columns.h"

// examples/attractor.mote

static inline Lf3 aizawa(Lf3 p) {
    Lf zb = p.z - 0.7F;
    Lf xx = p.x * p.x;
    return (Lf3){zb * p.x - 3.5F * p.y, 3.5F * p.x + zb * p.y,
                 0.6F + 0.95F * p.z - p.z * p.z * p.z * 0.33333334F - (xx + p.y * p.y) * (1 + 0.25F * p.z) +
                     0.1F * p.z * xx * p.x};
}

// Integrates by fourth-order Runge-Kutta. Each slope depends on the one before, so several vectors are interleaved to
// hide the latency.
__attribute__((flatten)) static void step_attractor(void *state) {
    enum { INTERLEAVE = 4 };
    HandColumns columns = *(HandColumns *)state;
    const float h = STEP_SECONDS;
    for (size_t i = 0; i < columns.count; i += (size_t)INTERLEAVE * LANE_COUNT) {
        Lf3 a[INTERLEAVE];
        Lf3 b[INTERLEAVE];
        Lf3 c[INTERLEAVE];
        for (size_t k = 0; k < INTERLEAVE; k++) {
            a[k] = aizawa(load3(columns.at, i + k * LANE_COUNT));
        }
        for (size_t k = 0; k < INTERLEAVE; k++) {
            b[k] = aizawa(add3(load3(columns.at, i + k * LANE_COUNT), scale3(a[k], h / 2)));
        }
        for (size_t k = 0; k < INTERLEAVE; k++) {
            c[k] = aizawa(add3(load3(columns.at, i + k * LANE_COUNT), scale3(b[k], h / 2)));
        }
        for (size_t k = 0; k < INTERLEAVE; k++) {
            Lf3 p = load3(columns.at, i + k * LANE_COUNT);
            Lf3 sum = add3(add3(a[k], scale3(add3(b[k], c[k]), 2)), aizawa(add3(p, scale3(c[k], h))));
            store3(columns.at, i + k * LANE_COUNT, add3(p, scale3(sum, h / 6)));
        }
    }
}

Workload hand_attractor(const Scene *scene, MoteIsa isa) {
    Playback *playback = playback_create(scene, isa);
    HandColumns *columns = bench_allocate(1, sizeof *columns);
    columns_copy_particles(columns, Z + 1, playback);
    return columns_check_step(columns, step_attractor, playback, 0);
}

// examples/nbody.mote

enum { MASS = VELOCITY_Z + 1 };

static inline Lf3 pull(Lf3 acceleration, Lf3 position, Lf3 other, float mass) {
    Lf3 d = sub3(other, position);
    Lf d2 = dot3(d, d) + 0.01F;
    return add3(acceleration, mul3(d, mass / (d2 * lane_sqrt(d2))));
}

__attribute__((flatten)) static void step_nbody(void *state) {
    HandColumns columns = *(HandColumns *)state;
    float *const *at = columns.at;
    for (size_t i = 0; i < columns.count; i += LANE_COUNT) {
        Lf3 position = load3(at + X, i);
        Lf3 acceleration = {0};
        for (size_t j = 0; j < columns.count; j++) {
            Lf3 other = {lane_float(at[X][j]), lane_float(at[Y][j]), lane_float(at[Z][j])};
            acceleration = pull(acceleration, position, other, at[MASS][j]);
        }
        store3(at + VELOCITY_X, i, add3(load3(at + VELOCITY_X, i), scale3(acceleration, STEP_SECONDS)));
    }
    for (size_t i = 0; i < columns.count; i += LANE_COUNT) {
        store3(at + X, i, add3(load3(at + X, i), scale3(load3(at + VELOCITY_X, i), STEP_SECONDS)));
    }
}

Workload hand_nbody(const Scene *scene, MoteIsa isa) {
    Playback *playback = playback_create(scene, isa);
    HandColumns *columns = bench_allocate(1, sizeof *columns);
    columns_copy_particles(columns, MASS + 1, playback);
    columns_copy(columns, MASS, playback, "Mass");
    return columns_check_step(columns, step_nbody, playback, 0);
}

// bench/scenes/curl_smoke.mote

__attribute__((flatten)) static void step_smoke(void *state) {
    HandColumns columns = *(HandColumns *)state;
    for (size_t i = 0; i < columns.count; i += LANE_COUNT) {
        Lf3 position = load3(columns.at + X, i);
        Lf3 velocity = load3(columns.at + VELOCITY_X, i);
        Lf3 wind = scale3(op_curl_noise(scale3(position, 0.7F)), 1.5F);
        wind.y += 0.4F;
        velocity = add3(velocity, scale3(sub3(wind, velocity), 2 * STEP_SECONDS));
        store3(columns.at + VELOCITY_X, i, velocity);
        store3(columns.at + X, i, add3(position, scale3(velocity, STEP_SECONDS)));
    }
}

Workload hand_smoke(const Scene *scene, MoteIsa isa) {
    Playback *playback = playback_create(scene, isa);
    HandColumns *columns = bench_allocate(1, sizeof *columns);
    columns_copy_particles(columns, VELOCITY_Z + 1, playback);
    return columns_check_step(columns, step_smoke, playback, 0);
}

// bench/scenes/diffusion.mote

enum { SIDE = 512, ITERATIONS = 4 };

static inline void spread_heat(float *to, const float *here, const float *above, const float *below, Lf left,
                               Lf right) {
    Lf heat = load(here);
    store(to, heat + (right + left + load(below) + load(above) - 4 * heat) * 0.2F);
}

static inline void spread_line(float *to, const float *here, const float *above, const float *below) {
    Lf first = _mm256_permutevar8x32_ps(load(here), _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    spread_heat(to, here, above, below, first, load(here + 1));
    size_t x = LANE_COUNT;
    for (; x < SIDE - LANE_COUNT; x += LANE_COUNT) {
        spread_heat(to + x, here + x, above + x, below + x, load(here + x - 1), load(here + x + 1));
    }
    Lf last = _mm256_permutevar8x32_ps(load(here + x), _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 7));
    spread_heat(to + x, here + x, above + x, below + x, load(here + x - 1), last);
}

__attribute__((flatten)) static void step_diffusion(void *state) {
    const HandColumns *columns = state;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        const float *from = columns->at[iteration % 2];
        float *to = columns->at[1 - iteration % 2];
        for (size_t y = 0; y < SIDE; y++) {
            const float *here = from + y * SIDE;
            spread_line(to + y * SIDE, here, y > 0 ? here - SIDE : here, y < SIDE - 1 ? here + SIDE : here);
        }
    }
}

Workload hand_diffusion(const Scene *scene, MoteIsa isa) {
    Playback *playback = playback_create(scene, isa);
    HandColumns *columns = bench_allocate(1, sizeof *columns);
    columns_allocate(columns, 2, (size_t)SIDE * SIDE);
    columns_copy(columns, 0, playback, "Heat");
    step_diffusion(columns);
    playback_step(playback);
    columns_expect(columns, 0, playback, "Heat", 0);
    playback_destroy(playback);
    return (Workload){columns, step_diffusion, columns_destroy};
}
