// Builds the meshes and height fields that tests of the level's colliders bind, and reads the particles of emitter E.
#ifndef MOTE_TESTS_COMPILER_STOCK_LEVEL_KIT_H
#define MOTE_TESTS_COMPILER_STOCK_LEVEL_KIT_H

#include <stdlib.h>

#include "mote/assets.h"
#include "mote/level.h"
#include "tests/compiler/stock/placement.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

#define GRAVITY 9.81

static const Placement HOME = {.scale = {1, 1, 1}};

// A mesh is a Text that holds MoteTriangle records.
static inline size_t triangle_count(const Text *mesh) { return mesh->size / sizeof(MoteTriangle); }
static inline const MoteTriangle *triangles_of(const Text *mesh) { return (const void *)mesh->data; }

static inline void add_triangle(Text *mesh, const Placement *place, Vector a, Vector b, Vector c) {
    MoteTriangle triangle = {0};
    const Vector corners[] = {placed(place, a), placed(place, b), placed(place, c)};
    for (int i = 0; i < 3; i++) {
        triangle.positions[i][0] = (float)corners[i].x;
        triangle.positions[i][1] = (float)corners[i].y;
        triangle.positions[i][2] = (float)corners[i].z;
    }
    text_add(mesh, &triangle, sizeof triangle);
}

// The two halves are wound in opposite ways, which must not matter.
static inline void add_quad(Text *mesh, const Placement *place, Vector a, Vector b, Vector c, Vector d) {
    add_triangle(mesh, place, a, b, c);
    add_triangle(mesh, place, a, d, c);
}

static inline void bind_rows(Play *play, const char *name, MoteAssetDesc desc) {
    MoteError error;
    MoteAsset *asset = mote_asset_create(&desc, &error);
    ck_assert_msg(asset && mote_world_bind_asset(play->world, name, asset, &error), "%s", error.message);
    mote_asset_release(asset);
}

static inline void bind_mesh(Play *play, const Text *mesh) {
    bind_rows(
        play, "Level",
        (MoteAssetDesc){.kind = MOTE_TABLE_MESH, .size = {(uint32_t)triangle_count(mesh), 1, 1}, .rows = mesh->data});
}

static inline void bind_heights(Play *play, const float *heights, uint32_t width, uint32_t depth) {
    Text texels = {0};
    for (uint32_t i = 0; i < width * depth; i++) {
        text_add(&texels, (const float[4]){heights[i]}, 4 * sizeof(float));
    }
    bind_rows(play, "Level",
              (MoteAssetDesc){.kind = MOTE_TABLE_TEXTURE, .size = {width, depth, 1}, .rows = texels.data});
    text_release(&texels);
}

static inline void pose_level(Play *play, Placement place, uint32_t flags) {
    MotePose pose = pose_of(place);
    ck_assert(mote_world_set_asset_pose(play->world, "Level", &pose, flags, NULL));
}

static inline Values read_all(Play *play, const char *attribute) { return play_read(play, "E", attribute); }

// The energy of a kilogram under GRAVITY.
static inline double energy_of(Values positions, Values velocities, size_t row) {
    return dot(row_of(velocities, row), row_of(velocities, row)) / 2 + GRAVITY * row_of(positions, row).y;
}

#endif
