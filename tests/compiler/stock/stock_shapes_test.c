// Tests that each stock module that picks random points spreads them evenly over its shape, and puts none outside.
#include <math.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

#define PI 3.14159265358979323846

enum { PARTICLES = 20000, MEASURES = 3 };

// The measurements of one particle against a shape.
typedef struct Measures {
    int count;
    double even[MEASURES]; // The first `count` are uniform from 0 to 1 if the shape is covered evenly.
    double off;            // The distance from the surface that the particle must be on.
    double normal[3];      // The expected normal, of any length, or zero if the shape has none.
} Measures;

static double length(const double *v) { return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }
static double bearing(double x, double z) { return atan2(z, x) / (2 * PI) + 0.5; }

// The ball has radius 2, so an eighth of the particles lie within radius 1.
static Measures ball(const double *p) {
    double r = length(p);
    return (Measures){3, {bearing(p[0], p[2]), (1 + p[1] / r) / 2, pow(r / 2, 3)}, 0, {p[0], p[1], p[2]}};
}

static Measures sphere(const double *p) {
    Measures measures = ball(p);
    measures.count = 2;
    measures.off = length(p) - 2;
    return measures;
}

// The box is 1 x 2 x 4, centred on (5, 0, 0).
static Measures box(const double *p) { return (Measures){.count = 3, {p[0] - 4.5, p[1] / 2 + 0.5, p[2] / 4 + 0.5}}; }

// The first measure lays the faces end to end by their shares of the area: 8, 8, 4, 4, 2 and 2 in 28.
static Measures box_surface(const double *p) {
    static const double areas[] = {8, 4, 2};
    static const double before[] = {0, 16, 24};
    const Measures inside = box(p);
    const double *at = inside.even;
    int axis = 0;
    for (int i = 1; i < 3; i++) {
        axis = fabs(at[i] - 0.5) > fabs(at[axis] - 0.5) ? i : axis;
    }
    double side = round(at[axis]);
    Measures measures = {.count = 2, .off = at[axis] - side};
    measures.even[0] = (before[axis] + areas[axis] * (side + at[(axis + 1) % 3])) / 28;
    measures.even[1] = at[(axis + 2) % 3];
    measures.normal[axis] = side - 0.5;
    return measures;
}

// The disc has inner radius 1 and outer radius 2, and its axis is -Z.
static Measures disc(const double *p) {
    return (Measures){2, {bearing(p[0], p[1]), (p[0] * p[0] + p[1] * p[1] - 1) / 3}, p[2], {p[0], p[1], 0}};
}

// The cone has radius 2 at a height of 4, along -Y.
static Measures cone(const double *p) {
    double r = hypot(p[0], p[2]);
    return (Measures){3, {bearing(p[0], p[2]), pow(-p[1] / 4, 3), pow(2 * r / p[1], 2)}, 0, {p[0], r / 2, p[2]}};
}

static Measures cone_surface(const double *p) {
    Measures measures = cone(p);
    measures.count = 2;
    measures.even[1] = pow(p[1] / 4, 2);
    measures.off = hypot(p[0], p[2]) + p[1] / 2;
    return measures;
}

// The cylinder has radius 2 and height 4, along X.
static Measures cylinder(const double *p) {
    return (Measures){3, {bearing(p[1], p[2]), p[0] / 4 + 0.5, (p[1] * p[1] + p[2] * p[2]) / 4}, 0, {0, p[1], p[2]}};
}

static Measures cylinder_surface(const double *p) {
    Measures measures = cylinder(p);
    measures.count = 2;
    measures.off = hypot(p[1], p[2]) - 2;
    return measures;
}

// The radii are 2 and 1.5. At a depth d, the volume at an angle a around the tube is proportional to 2 + d cos a.
static Measures torus(const double *p) {
    double r = hypot(p[0], p[2]);
    double depth = hypot(r - 2, p[1]);
    double angle = atan2(p[1], r - 2);
    return (Measures){3,
                      {bearing(p[0], p[2]), (angle + depth / 2 * sin(angle)) / (2 * PI) + 0.5, pow(depth / 1.5, 2)},
                      0,
                      {p[0] * (1 - 2 / r), p[1], p[2] * (1 - 2 / r)}};
}

static Measures torus_surface(const double *p) {
    Measures measures = torus(p);
    measures.count = 2;
    measures.off = measures.even[2] - 1;
    return measures;
}

static Measures line(const double *p) { return (Measures){.count = 1, {p[0] / 2}, p[1] - 2 * p[0]}; }

// The mesh is Pair in ASSETS, scaled by 2. Its triangles then lie at z = 0 and z = 2, with areas in the ratio 1 to 9.
static Measures triangles(const double *p) {
    bool is_large = p[2] > 1;
    double reach = (p[0] + p[1]) / (is_large ? 6 : 2);
    double share = is_large ? 0.1 + 0.9 * reach * reach : 0.1 * reach * reach;
    return (Measures){2, {share, p[0] / (p[0] + p[1])}, p[2] - (is_large ? 2 : 0), {0, 0, is_large ? -1 : 1}};
}

// The mask is 2 x 2 texels and 2 metres across. Alpha is 1 at the top left, 1/4 at the bottom right, and otherwise 0.
static Measures picture(const double *p) {
    return (Measures){.count = 2, {p[0] < 0 ? 0.8 * (p[0] + 1) : 0.8 + 0.2 * p[0], p[0] < 0 ? p[1] : p[1] + 1}, p[2]};
}

// The points are at x = 0 to 3. The effect sets y at random, so that x + y is uniform.
static Measures cloud(const double *p) { return (Measures){.count = 1, {(p[0] + p[1]) / 4}, p[0] - round(p[0])}; }

// The velocity has length 2, and is within one radian of +Z.
static Measures launch(const double *v) {
    return (Measures){.count = 2, {bearing(v[0], v[1]), (1 - v[2] / 2) / (1 - cos(1))}, length(v) - 2};
}

static const char ASSETS[] =
    "mesh Pair { float3 Position0 = {float3(0, 0, 0), float3(0, 0, 1)};"
    "            float3 Position1 = {float3(1, 0, 0), float3(0, 3, 1)};"
    "            float3 Position2 = {float3(0, 1, 0), float3(3, 0, 1)}; }"
    "texture Mask(size: int2(2, 2)) { float4 Color = {1, 0, float4(1, 1, 1, 0), 0.25}; }"
    "points Row { float3 position = {float3(0, 0, 0), float3(1, 0, 0), float3(2, 0, 0), float3(3, 0, 0)}; }";

#define NORMAL " as S; Particles.Axis = Output.S.Normal;"

static const struct {
    const char *statements;
    Measures (*measure)(const double *point);
} SHAPES[] = {
    {"SphereLocation(radius: 2)" NORMAL, ball},
    {"SphereLocation(radius: 2, surface: true)" NORMAL, sphere},
    {"BoxLocation(size: float3(1, 2, 4), center: float3(5, 0, 0));", box},
    {"BoxLocation(size: float3(1, 2, 4), center: float3(5, 0, 0), surface: true)" NORMAL, box_surface},
    {"DiscLocation(radius: 2, inner_radius: 1, axis: float3(0, 0, -3))" NORMAL, disc},
    {"ConeLocation(radius: 2, height: 4, axis: float3(0, -1, 0))" NORMAL, cone},
    {"ConeLocation(radius: 2, height: 4, axis: float3(0, -1, 0), surface: true)" NORMAL, cone_surface},
    {"CylinderLocation(radius: 2, height: 4, axis: float3(1, 0, 0))" NORMAL, cylinder},
    {"CylinderLocation(radius: 2, height: 4, axis: float3(1, 0, 0), surface: true)" NORMAL, cylinder_surface},
    {"TorusLocation(radius: 2, tube_radius: 1.5)" NORMAL, torus},
    {"TorusLocation(radius: 2, tube_radius: 1.5, surface: true)" NORMAL, torus_surface},
    {"LineLocation(end: float3(2, 4, 0));", line},
    {"MeshLocation(shape: Pair, scale: 2)" NORMAL, triangles},
    {"TextureLocation(mask: Mask, size: 2);", picture},
    {"PointCloudLocation(cloud: Row); Particles.Position.y = random();", cloud},
    {"AddVelocityInCone(speed: 2, angle: 1, axis: float3(0, 0, 1)); Particles.Position = Particles.Velocity;", launch},
    {"AddVelocityFromPoint(speed: 2); Particles.Position = Particles.Velocity;"
     "Particles.Axis = Particles.Velocity / 2;",
     sphere},
};

static bool fits(const Measures *measures, const double *normal) {
    bool is_right = fabs(measures->off) < 1e-5;
    for (int i = 0; i < measures->count; i++) {
        is_right &= fabs(measures->even[i] - 0.5) < 0.5001;
    }
    double size = length(measures->normal);
    for (int axis = 0; size > 0.01 && axis < 3; axis++) {
        is_right &= fabs(normal[axis] - measures->normal[axis] / size) < 1e-3;
    }
    return is_right;
}

static void check_spread(Play *play, void *context) {
    enum { BINS = 8 };
    int shape = *(const int *)context;
    play_steps(play, 1, 1);
    Values points = play_read(play, "E", "Position");
    Values normals = play_read(play, "E", "Axis");
    ck_assert_uint_eq(points.rows, PARTICLES);
    int counts[MEASURES][BINS] = {{0}};
    Measures measures = {0};
    for (size_t i = 0; i < PARTICLES; i++) {
        measures = SHAPES[shape].measure(points.at + 3 * i);
        if (!fits(&measures, normals.at + 3 * i)) {
            ck_abort_msg("particle %zu is out of its shape, or has the wrong normal, on %s", i, play->name);
        }
        for (int m = 0; m < measures.count; m++) {
            counts[m][(int)fmin(measures.even[m] * BINS, BINS - 1)]++;
        }
    }
    double deviation = sqrt(PARTICLES * (BINS - 1.0)) / BINS;
    for (int i = 0; i < measures.count * BINS; i++) {
        int count = counts[i / BINS][i % BINS];
        ck_assert_double_eq_tol(count, (double)PARTICLES / BINS, 4 * deviation);
    }
}

START_TEST(particles_spread_evenly_over_a_shape) {
    Text text = {0};
    text_print(&text,
               "%s emitter E(capacity: %d) { emitter_update { SpawnBurst(count: %d); } particle_spawn { "
               "Particles.Axis = 0; %s } }",
               ASSETS, PARTICLES, PARTICLES, SHAPES[_i].statements);
    play_on(configurations_main(), source_text(text.data), check_spread, &_i);
    text_release(&text);
}
END_TEST

static void check_none_is_left(Play *play, void *context) {
    (void)context;
    play_steps(play, 1, 1);
    ck_assert_uint_eq(play_counts(play, "E").born, 10);
    ck_assert_uint_eq(play_counts(play, "E").rows, 0);
}

START_TEST(an_empty_mask_leaves_no_particle) {
    play_on(configurations_main(),
            source_text("texture Mask(size: int2(1, 1)) { float4 Color = {float4(0, 1, 1, 1)}; }"
                        "emitter E { emitter_update { spawn(10); }"
                        "    particle_spawn { TextureLocation(mask: Mask, channels: float4(1, 0, 0, 0)); } }"),
            check_none_is_left, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, particles_spread_evenly_over_a_shape, 0, sizeof SHAPES / sizeof *SHAPES);
    tcase_add_test(tests, an_empty_mask_leaves_no_particle);
}
