// Builds the level from boxes, arches and a disc.
#include "level.h"

#define BAY_WIDTH 3.0f
#define PIER 0.3f // Half the width of a pier.
#define FRONT_Z (-2.9f)
#define BACK_Z (-6.2f)
#define SPRING_Y 2.5f // Where the arches begin.

static void add_pier(Mesh *mesh, float x) {
    const float tiers[][3] = {{0, 0.45f, 0.08f}, {0.45f, CEILING_Y, 0}, {SPRING_Y - 0.16f, SPRING_Y, 0.07f}};
    for (size_t i = 0; i < 3; i++) {
        float half = PIER + tiers[i][2];
        mesh_add_box(mesh, STONE, (Vector){x - half, tiers[i][0], FRONT_Z - PIER - half},
                     (Vector){x + half, tiers[i][1], FRONT_Z - PIER + half});
    }
}

// Each segment has the wall above it, from both sides, and its underside.
static void add_arch(Mesh *mesh, float middle) {
    enum { SEGMENTS = 16 };
    float radius = BAY_WIDTH / 2 - PIER;
    float front = FRONT_Z;
    float back = FRONT_Z - 2 * PIER;
    for (int i = 0; i < SEGMENTS; i++) {
        float from = PI * (float)i / SEGMENTS;
        float to = from + PI / SEGMENTS;
        Vector a = {middle - radius * cosf(from), SPRING_Y + radius * sinf(from), front};
        Vector b = {middle - radius * cosf(to), SPRING_Y + radius * sinf(to), front};
        Vector c = {b.x, b.y, back};
        Vector d = {a.x, a.y, back};
        mesh_add_flat_quad(mesh, STONE, (Vector[]){a, b, {b.x, CEILING_Y, front}, {a.x, CEILING_Y, front}});
        mesh_add_flat_quad(mesh, STONE, (Vector[]){c, d, {d.x, CEILING_Y, back}, {c.x, CEILING_Y, back}});
        mesh_add_flat_quad(mesh, STONE, (Vector[]){d, c, b, a});
    }
}

// The gong is a profile that is turned about X.
static void add_gong(Mesh *mesh) {
    enum { SEGMENTS = 40 };
    static const float profile[][2] = {{0, 0.12f},      {0.14f, 0.09f}, {0.24f, 0},      {0.55f, -0.02f}, {0.6f, 0.01f},
                                       {0.65f, -0.03f}, {0.9f, -0.07f}, {0.97f, -0.02f}, {1.03f, -0.25f}};
    for (size_t ring = 0; ring + 1 < sizeof profile / sizeof *profile; ring++) {
        for (int segment = 0; segment < SEGMENTS; segment++) {
            Vector corners[4];
            for (int i = 0; i < 4; i++) {
                const float *point = profile[ring + (i == 1 || i == 2)];
                int spoke = segment + (i >= 2);
                float angle = 2 * PI * (float)spoke / SEGMENTS;
                corners[i] = add_scaled(GONG, (Vector){point[1], point[0] * cosf(angle), point[0] * sinf(angle)}, 1);
            }
            mesh_add_flat_quad(mesh, BRONZE, corners);
        }
    }
}

void level_build(Mesh *mesh) {
    float right = WALL_X + BAYS * BAY_WIDTH;
    mesh_add_box(mesh, PAVING, (Vector){-40, -1, -40}, (Vector){40, 0, 40});
    mesh_add_box(mesh, STONE, (Vector){WALL_X, 0, BACK_Z - 0.5f}, (Vector){right, CEILING_Y, BACK_Z});
    mesh_add_box(mesh, STONE, (Vector){WALL_X, CEILING_Y, BACK_Z - 0.5f}, (Vector){right, CEILING_Y + 0.2f, EAVES_Z});
    for (int bay = 0; bay < BAYS; bay++) {
        add_pier(mesh, level_hook(bay).x + BAY_WIDTH / 2);
        add_arch(mesh, level_hook(bay).x);
    }
    add_pier(mesh, WALL_X);

    mesh_add_box(mesh, STONE, (Vector){WALL_X - 0.6f, 0, BACK_Z - 0.5f}, (Vector){WALL_X, 4.5f, 14});
    mesh_add_box(mesh, STONE, (Vector){WALL_X, 0, FRONT_Z}, (Vector){WALL_X + 0.08f, 0.45f, 14});
    for (int merlon = 0; merlon < 14; merlon++) {
        float z = BACK_Z + 1.4f * (float)merlon;
        mesh_add_box(mesh, STONE, (Vector){WALL_X - 0.6f, 4.5f, z}, (Vector){WALL_X, 5.1f, z + 0.8f});
    }
    add_gong(mesh);
}

Vector level_hook(int bay) { return (Vector){WALL_X + BAY_WIDTH * ((float)bay + 0.5f), CEILING_Y, -4.7f}; }
