// The level that rays are cast in.
#include <math.h>

#include "bench/rays/rays.h"
#include "mote/assets.h"

enum { SQUARES_PER_CRATE = 6, TRIANGLES_PER_SQUARE = 4 }; // The ground has half of the triangles.

static float next_random(uint32_t *state) {
    *state = *state * 1664525U + 1013904223U;
    return (float)(*state >> 8U) * 0x1p-24F;
}

static float height_at(float x, float z) { return 4 * sinf(x / 13) * cosf(z / 17) + 0.3F * sinf(x + 2 * sinf(z)); }

// The corners are in the order of a triangle strip.
static void add_quad(Level *level, float corners[4][3]) {
    for (int half = 0; half < 2; half++) {
        MoteTriangle *triangle = &level->triangles[level->count++];
        for (int i = 0; i < 9; i++) {
            triangle->positions[i / 3][i % 3] = corners[half + i / 3][i % 3];
        }
    }
}

static void add_ground(Level *level, uint32_t column, uint32_t row) {
    float corners[4][3];
    for (uint32_t i = 0; i < 4; i++) {
        corners[i][0] = (float)(column + (i & 1U));
        corners[i][2] = (float)(row + (i >> 1U));
        corners[i][1] = height_at(corners[i][0], corners[i][2]);
    }
    add_quad(level, corners);
}

static void add_crate(Level *level, float x, float z, uint32_t *seed) {
    float size = 0.2F + 0.4F * next_random(seed);
    float angle = 3 * next_random(seed);
    for (int face = 0; face < 6; face++) {
        float corners[4][3];
        for (int i = 0; i < 4; i++) {
            float at[3];
            at[face / 2] = face % 2 ? size : -size;
            at[(face / 2 + 1) % 3] = i % 2 ? size : -size;
            at[(face / 2 + 2) % 3] = i / 2 ? size : -size;
            corners[i][0] = x + at[0] * cosf(angle) - at[2] * sinf(angle);
            corners[i][1] = height_at(x, z) + 0.8F * size + at[1];
            corners[i][2] = z + at[0] * sinf(angle) + at[2] * cosf(angle);
        }
        add_quad(level, corners);
    }
}

Level level_create(uint32_t count) {
    uint32_t side = (uint32_t)ceil(sqrt((double)count / TRIANGLES_PER_SQUARE));
    Level level = {bench_allocate((size_t)side * side * TRIANGLES_PER_SQUARE, sizeof(MoteTriangle)), 0};
    uint32_t seed = 1;
    for (uint32_t square = 0; square < side * side; square++) {
        add_ground(&level, square % side, square / side);
    }
    for (uint32_t crate = 0; crate < side * side / SQUARES_PER_CRATE; crate++) {
        float x = (float)side * next_random(&seed);
        float z = (float)side * next_random(&seed);
        add_crate(&level, x, z, &seed);
    }
    return level;
}

Playback *level_play(Level level, MoteIsa isa) {
    MoteError error;
    Playback *playback = playback_create(&(Scene){.path = SCENE_FILE("rays.mote")}, isa);
    playback->table = mote_effect_find_table(playback->effect, "Rays");
    MoteAsset *asset =
        mote_asset_create(&(MoteAssetDesc){MOTE_TABLE_MESH, {level.count, 1, 1}, .rows = level.triangles}, &error);
    bench_require(asset && mote_world_bind_asset(playback->world, "Level", asset, &error), &error);
    mote_asset_release(asset);
    playback_step(playback);
    playback_step(playback);
    if (mote_instance_counts(playback->world, playback->instance, playback->table).rows != RAY_COUNT) {
        bench_fail("the rays were not born");
    }
    return playback;
}
