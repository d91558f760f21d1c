// Tests that surfaces and rings stay even in the world under an owner that is turned, stretched and mirrored. The
// expected histograms come from cutting the placed shape into small pieces, and measuring each.
#include "tests/compiler/stock/placement.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

enum { PARTICLES = 20000, BINS = 7, MEASURES = 6, CUTS = 240 };

static const Placement OWNER = {{1, -2, 3}, {0.4, -0.9, 0.6}, {-6, 0.5, 1.5}};

// Each shape maps the unit square to its surface, with du x dv pointing outward. A ring ignores v.
typedef Vector Surface(double u, double v);

// The shapes that have an axis are given (0, 1, 1).
static Vector around_axis(double u, double radius, double height) {
    return turned((Vector){PI / 4, 0, 0}, (Vector){radius * sin(2 * PI * u), height, radius * cos(2 * PI * u)});
}

static Vector sphere(double u, double v) { return around_axis(u, sin(PI * v), -cos(PI * v)); }
static Vector cylinder(double u, double v) { return around_axis(u, 1, v - 0.5); }
static Vector cone(double u, double v) { return around_axis(u, v, v); }
static Vector disc(double u, double v) { return around_axis(u, 0.5 + v / 2, 0); }
static Vector ring(double u, double v) { return around_axis(u, 1, 0 * v); }
static Vector torus(double u, double v) { return around_axis(u, 1 + 0.6 * cos(2 * PI * v), 0.6 * sin(2 * PI * v)); }

// The box is 1 x 2 x 3, and u runs over its six faces in turn.
static Vector box(double u, double v) {
    int face = (int)(6 * u);
    double side = face < 3 ? 0.5 : -0.5;
    double p[3];
    p[face % 3] = side;
    p[(face + 1) % 3] = (6 * u - face - 0.5) * 2 * side;
    p[(face + 2) % 3] = v - 0.5;
    return (Vector){p[0], 2 * p[1], 3 * p[2]};
}

// The mesh Pair. Its vertex normals are all +Y, which must not count as the direction of its faces.
static Vector triangles(double u, double v) {
    return u < 0.5 ? (Vector){0, 2 * u, v * (1 - 2 * u)} : (Vector){v * (2 - 2 * u), 0.3 * (2 * u - 1), 2 * u - 1};
}

// SQUASHED shrinks both faces of the mesh Rod, so nearly all its tries are rejected. One ends up 3 times the other.
static Vector rod(double u, double v) {
    return u < 0.5 ? (Vector){2 * u, 0, v * (1 - 2 * u)} : (Vector){2 * u - 1, v * (2 - 2 * u), 0};
}

static const Placement SQUASHED = {{0, 0, 0}, {0.4, -0.9, 0.6}, {1e-4, 1, 3}};

static const char MESHES[] = "mesh Pair { float3 Position1 = {float3(0, 1, 0), float3(1, 0, 0)};"
                             "            float3 Position2 = {float3(0, 0, 1), float3(0, 0.3, 1)};"
                             "            float3 Normal0 = {float3(0, 1, 0), float3(0, 1, 0)};"
                             "            float3 Normal1 = {float3(0, 1, 0), float3(0, 1, 0)};"
                             "            float3 Normal2 = {float3(0, 1, 0), float3(0, 1, 0)}; }"
                             "mesh Rod { float3 Position1 = {float3(1, 0, 0), float3(1, 0, 0)};"
                             "           float3 Position2 = {float3(0, 0, 1), float3(0, 1, 0)}; }";

#define AXIS "axis: float3(0, 1, 1)"

typedef enum Kind { WITH_NORMALS, AREA, LENGTH } Kind;

static const struct {
    const char *call;
    Surface *surface;
    Kind kind;
    const Placement *owner;
} SHAPES[] = {
    {"SphereLocation(surface: true)", sphere, WITH_NORMALS, &OWNER},
    {"BoxLocation(size: float3(1, 2, 3), surface: true)", box, WITH_NORMALS, &OWNER},
    {"CylinderLocation(surface: true, " AXIS ")", cylinder, WITH_NORMALS, &OWNER},
    {"ConeLocation(surface: true, " AXIS ")", cone, WITH_NORMALS, &OWNER},
    {"TorusLocation(tube_radius: 0.6, surface: true, " AXIS ")", torus, WITH_NORMALS, &OWNER},
    {"DiscLocation(inner_radius: 0.5, " AXIS ")", disc, AREA, &OWNER},
    {"DiscLocation(inner_radius: 1, " AXIS ")", ring, LENGTH, &OWNER},
    {"CylinderLocation(height: 0, surface: true, " AXIS ")", ring, LENGTH, &OWNER},
    {"TorusLocation(tube_radius: 0, " AXIS ")", ring, LENGTH, &OWNER},
    {"MeshLocation(shape: Pair)", triangles, AREA, &OWNER},
    {"MeshLocation(shape: Rod)", rod, AREA, &SQUASHED},
};

// For each coordinate of the place and of the normal, the weight in each bin.
typedef struct Histograms {
    double bins[MEASURES][BINS];
    double total;
} Histograms;

// The bins of a place are narrow near the owner, and the outermost have no end.
static void add_sample(Histograms *histograms, const Placement *owner, Vector place, Vector normal, double weight) {
    Vector p = minus(place, owner->position);
    const double measures[MEASURES] = {tanh(p.x / 2), tanh(p.y / 2), tanh(p.z / 2), normal.x, normal.y, normal.z};
    for (int i = 0; i < MEASURES; i++) {
        histograms->bins[i][(int)fmin(fmax((measures[i] + 1) / 2 * BINS, 0), BINS - 1)] += weight;
    }
    histograms->total += weight;
}

static Histograms measure_pieces(Surface *surface, Kind kind, const Placement *owner) {
    const double nudge = 1e-6;
    double handedness = copysign(1, owner->scale.x * owner->scale.y * owner->scale.z);
    int across = kind == LENGTH ? 1 : CUTS;
    int along = CUTS * CUTS / across;
    Histograms histograms = {0};
    for (int i = 0; i < along; i++) {
        for (int j = 0; j < across; j++) {
            double u = (i + 0.5) / along;
            double v = (j + 0.5) / across;
            Vector place = placed(owner, surface(u, v));
            Vector du = minus(placed(owner, surface(u + nudge, v)), place);
            Vector dv = minus(placed(owner, surface(u, v + nudge)), place);
            Vector piece = kind == LENGTH ? du : times(cross(du, dv), handedness);
            add_sample(&histograms, owner, place, unit(piece), length(piece));
        }
    }
    return histograms;
}

START_TEST(a_stretched_shape_is_even_in_the_world_and_has_true_normals) {
    static const char *const spaces[] = {"world", "local"};
    const Placement *owner = SHAPES[_i].owner;
    int count = SHAPES[_i].surface == rod ? PARTICLES / 20 : PARTICLES;
    Text text = {0};
    text_print(&text, "%s", MESHES);
    for (int i = 0; i < COUNT(spaces); i++) {
        text_print(&text,
                   "emitter %s(space: %s, capacity: %d) { emitter_update { SpawnBurst(count: %d); }"
                   "    particle_spawn { %s as Shape;"
                   "        FromSimulation(value: Particles.Position) as P; float3 Particles.Place = Output.P.Point;"
                   "        FromSimulation(value: Output.Shape.Normal) as N; Particles.Axis = Output.N.Normal; } }",
                   spaces[i], spaces[i], count, count, SHAPES[_i].call);
    }
    Play play = play_begin(source_text(text.data), configuration_fastest());
    teleport_to(&play, *owner);
    play_steps(&play, 1, 1);

    Histograms expected = measure_pieces(SHAPES[_i].surface, SHAPES[_i].kind, owner);
    for (int i = 0; i < COUNT(spaces); i++) {
        Values places = play_read(&play, spaces[i], "Place");
        Values normals = play_read(&play, spaces[i], "Axis");
        Histograms found = {0};
        for (size_t row = 0; row < places.rows; row++) {
            add_sample(&found, owner, row_of(places, row), row_of(normals, row), 1);
        }
        for (int bin = 0; bin < (SHAPES[_i].kind == WITH_NORMALS ? MEASURES : 3) * BINS; bin++) {
            double share = expected.bins[bin / BINS][bin % BINS] / expected.total;
            // The last term allows for the pieces that the edge of a bin cuts.
            double tolerance = 4 * sqrt(count * share * fabs(1 - share)) + 0.002 * count;
            ck_assert_double_eq_tol(found.bins[bin / BINS][bin % BINS], count * share, tolerance);
        }
    }
    play_end(&play);
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_stretched_shape_is_even_in_the_world_and_has_true_normals, 0, COUNT(SHAPES));
}
