// Builds the hero from rings of vertices, and walks it by swinging its joints.
#include "hero.h"

#include "support.h"

// The mesh

// An ellipse that is level, and follows two joints.
typedef struct Ring {
    Vector centre;
    float width, depth; // Its radii.
    int32_t joints[2];
    float blend;
} Ring;

// clang-format off
static const Ring BODY[] = {
    {{0, 0.86f,  0},     0,      0,      {PELVIS, PELVIS}, 0},
    {{0, 0.92f, -0.01f}, 0.15f,  0.10f,  {PELVIS, PELVIS}, 0},
    {{0, 1.02f, -0.01f}, 0.165f, 0.115f, {PELVIS, PELVIS}, 0},
    {{0, 1.16f,  0},     0.135f, 0.095f, {PELVIS, CHEST},  0.5f},
    {{0, 1.36f,  0.01f}, 0.185f, 0.13f,  {CHEST,  CHEST},  0},
    {{0, 1.49f,  0},     0.21f,  0.105f, {CHEST,  CHEST},  0},
    {{0, 1.57f, -0.01f}, 0.06f,  0.06f,  {CHEST,  HEAD},   0.3f},
    {{0, 1.63f,  0},     0.05f,  0.055f, {CHEST,  HEAD},   0.8f},
    {{0, 1.66f,  0.02f}, 0.07f,  0.09f,  {HEAD,   HEAD},   0},
    {{0, 1.77f,  0.01f}, 0.088f, 0.105f, {HEAD,   HEAD},   0},
    {{0, 1.84f,  0.01f}, 0.06f,  0.075f, {HEAD,   HEAD},   0},
    {{0, 1.87f,  0.01f}, 0,      0,      {HEAD,   HEAD},   0},
};
static const Ring LEFT_LEG[] = {
    {{0.1f,  0,      0.06f}, 0,      0,      {FOOT,  FOOT},   0},
    {{0.1f,  0.005f, 0.06f}, 0.052f, 0.14f,  {FOOT,  FOOT},   0},
    {{0.1f,  0.05f,  0.05f}, 0.048f, 0.12f,  {FOOT,  FOOT},   0},
    {{0.1f,  0.12f,  0},     0.037f, 0.043f, {FOOT,  SHIN},   0.7f},
    {{0.1f,  0.38f, -0.01f}, 0.062f, 0.07f,  {SHIN,  SHIN},   0},
    {{0.1f,  0.52f,  0.01f}, 0.054f, 0.06f,  {SHIN,  THIGH},  0.5f},
    {{0.1f,  0.78f,  0.01f}, 0.086f, 0.095f, {THIGH, THIGH},  0},
    {{0.08f, 1,      0},     0.085f, 0.1f,   {THIGH, PELVIS}, 0.6f},
};
static const Ring LEFT_ARM[] = {
    {{0.29f, 0.76f, 0.01f}, 0,      0,      {FOREARM, FOREARM}, 0},
    {{0.29f, 0.85f, 0.01f}, 0.027f, 0.05f,  {FOREARM, FOREARM}, 0},
    {{0.29f, 0.94f, 0},     0.025f, 0.03f,  {FOREARM, FOREARM}, 0},
    {{0.28f, 1.11f, 0},     0.046f, 0.048f, {FOREARM, FOREARM}, 0},
    {{0.27f, 1.19f, 0},     0.04f,  0.042f, {FOREARM, ARM},     0.5f},
    {{0.25f, 1.33f, 0},     0.054f, 0.06f,  {ARM,     ARM},     0},
    {{0.22f, 1.47f, 0},     0.068f, 0.07f,  {ARM,     CHEST},   0.3f},
    {{0.17f, 1.54f, 0},     0,      0,      {ARM,     CHEST},   0.8f},
};
// clang-format on

static int32_t on_side(int32_t joint, int side) { return joint < THIGH ? joint : joint + side * SIDE_JOINTS; }

static Vertex ring_vertex(const Ring *ring, float angle, int side) {
    Vector out = {sinf(angle), 0, cosf(angle)};
    Vector centre = {side ? -ring->centre.x : ring->centre.x, ring->centre.y, ring->centre.z};
    return (Vertex){add_scaled(centre, (Vector){out.x * ring->width, 0, out.z * ring->depth}, 1),
                    out,
                    CINDER,
                    {on_side(ring->joints[0], side), on_side(ring->joints[1], side)},
                    ring->blend};
}

// The rings rise from first to last. Side 1 is the mirror image of side 0.
static void add_tube(Mesh *mesh, const Ring *rings, size_t count, int side) {
    enum { SEGMENTS = 14 };
    for (const Ring *ring = rings; ring + 1 < rings + count; ring++) {
        for (int i = 0; i < SEGMENTS; i++) {
            float from = 2 * PI * (float)i / SEGMENTS;
            float to = from + 2 * PI / SEGMENTS;
            mesh_add_quad(mesh, (Vertex[]){ring_vertex(ring, from, side), ring_vertex(ring, to, side),
                                           ring_vertex(ring + 1, to, side), ring_vertex(ring + 1, from, side)});
        }
    }
}

void hero_build(Mesh *mesh) {
    add_tube(mesh, BODY, COUNT_OF(BODY), 0);
    for (int side = 0; side < 2; side++) {
        add_tube(mesh, LEFT_LEG, COUNT_OF(LEFT_LEG), side);
        add_tube(mesh, LEFT_ARM, COUNT_OF(LEFT_ARM), side);
    }
}

// The walk

#define PATH_RADIUS 2.2f
#define SPEED 1.25f

// Returns the skinning matrix of a joint that is at this height at rest, and is turned about an axis through there.
static MoteTransform turn(const MoteTransform *parent, float height, Vector axis, float angle) {
    Vector part = add_scaled((Vector){0}, axis, sinf(angle / 2));
    MoteTransform to_joint = mote_transform_from_pose(&(MotePose){.position = {0, -height, 0}});
    MoteTransform back =
        mote_transform_from_pose(&(MotePose){{0, height, 0}, .rotation = {XYZ(part), cosf(angle / 2)}});
    MoteTransform own = mote_transform_multiply(&back, &to_joint);
    return mote_transform_multiply(parent, &own);
}

HeroPose hero_pose(float time) {
    const Vector up = {0, 1, 0};
    const Vector forward_swing = {-1, 0, 0};
    float around = time * SPEED / PATH_RADIUS;
    float heading = around + PI / 2;
    float phase = PI * time / FOOTSTEP_SECONDS;
    HeroPose pose = {.root = {{0.5f + PATH_RADIUS * sinf(around), 0, 1.3f + PATH_RADIUS * cosf(around)},
                              .rotation = {0, sinf(heading / 2), 0, cosf(heading / 2)}}};
    MoteTransform *joints = pose.joints;
    MoteTransform root = mote_transform_from_pose(&pose.root);
    root.rows[1][3] = -0.025f * (1 + cosf(2 * phase));
    joints[PELVIS] = turn(&root, 1, up, -0.1f * cosf(phase));
    joints[CHEST] = turn(&joints[PELVIS], 1.15f, up, 0.25f * cosf(phase));
    joints[HEAD] = turn(&joints[CHEST], 1.6f, forward_swing, -0.12f);
    for (int side = 0; side < 2; side++) {
        MoteTransform *own = &joints[on_side(THIGH, side) - THIGH];
        float cycle = phase + PI * (float)side; // It is 0 as this side's heel lands.
        float lift = fmaxf(-sinf(cycle + 0.5f), 0);
        own[THIGH] = turn(&joints[PELVIS], 0.95f, forward_swing, 0.08f + 0.38f * cosf(cycle + 0.15f) + 0.15f * lift);
        own[SHIN] = turn(&own[THIGH], 0.52f, forward_swing, -0.1f - lift * lift);
        own[FOOT] = turn(&own[SHIN], 0.09f, forward_swing, 0.15f * sinf(cycle));
        own[ARM] = turn(&joints[CHEST], 1.47f, forward_swing, -0.05f - 0.42f * cosf(cycle));
        own[FOREARM] = turn(&own[ARM], 1.19f, forward_swing, 0.45f - 0.25f * cosf(cycle));
    }
    return pose;
}
