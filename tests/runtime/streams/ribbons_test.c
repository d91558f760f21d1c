// Tests the shape of ribbons at corners, as a camera sees it, and their breaks at jumps of the owner.
#include "tests/runtime/streams/kit.h"

enum { MAX_POINTS = 64 };

static const double DEGREE = 0.017453292519943295;

static const char BAND[] = "user float3[] path = { 0 };\n"
                           "emitter Band {\n"
                           "    emitter_update { spawn(User.path.Count); finish; }\n"
                           "    particle_spawn { Particles.Position = User.path[Particles.ID]; }\n"
                           "    render ribbons(material: \"band\") { Render.Size = float2(1, 0); }\n"
                           "}\n";

// Corners

typedef struct Path {
    Vector points[MAX_POINTS];
    size_t count;
    double heading; // In degrees.
} Path;

// Turns to the left, and then takes steps in the plane z = 0.
static void walk(Path *path, double turn, double step, size_t steps) {
    path->heading += turn;
    for (size_t i = 0; i < steps; i++, path->count++) {
        ck_assert_uint_lt(path->count, MAX_POINTS);
        Vector direction = {cos(path->heading * DEGREE), sin(path->heading * DEGREE), 0};
        path->points[path->count] = plus(path->points[path->count - 1], times(direction, step));
    }
}

// Returns the length of a leg as the camera sees it, and the normal of the plane through the leg and the camera.
static double apparent_length(const Path *path, size_t leg, Vector eye, Vector *normal) {
    Vector across = cross(minus(path->points[leg + 1], path->points[leg]), unit(minus(eye, path->points[leg])));
    *normal = unit(across);
    return length(across);
}

// A quad is convex, and so does not cross itself, if the path around it turns the same way at all four vertices.
static void assert_convex(Output vertices, size_t leg, Vector eye) {
    static const size_t around[] = {0, 1, 3, 2};
    double least = 0;
    double most = 0;
    for (size_t i = 0; i < 4; i++) {
        Vector rays[3];
        for (size_t k = 0; k < 3; k++) {
            rays[k] = minus(output_vector(vertices, 2 * leg + around[(i + k) % 4], 0), eye);
        }
        double turn = dot(unit(rays[1]), cross(minus(rays[0], rays[1]), minus(rays[2], rays[1])));
        least = fmin(least, turn);
        most = fmax(most, turn);
    }
    if (!(fmin(-least, most) < 1e-4)) {
        ck_abort_msg("quad %zu turns both ways, by %g and %g", leg, least, most);
    }
}

// Draws a ribbon of width 1. Each leg that appears at least `long_leg` long must keep `least_width` at both ends.
static void check_path(Play *play, const Path *path, Vector eye, double long_leg, double least_width) {
    play_restart(play, 0);
    play_set_all(play, "path", (const double *)(const void *)path->points, 3 * path->count);
    play_steps(play, 1, FRAME);
    ck_assert(
        mote_world_set_camera(play->world, &(MoteCamera){.position = {(float)eye.x, (float)eye.y, (float)eye.z}}));
    Output output =
        pack_floats(play, "band", MOTE_FORM_EXPANDED, "Vertex.Position Transform.X Transform.Y Vertex.Normal");
    assert_in_bounds(play, output);
    for (size_t i = 0; i < path->count; i++) {
        Vector sight = unit(minus(eye, path->points[i]));
        Vector side = output_vector(output, 2 * i, 3);
        Vector tangent = output_vector(output, 2 * i, 6);
        ck_assert(length(side) > 0.999 && length(side) < 1.415 && fabs(dot(side, sight)) < 1e-3);
        ck_assert(fabs(dot(side, tangent)) < 1e-3 && dot(output_vector(output, 2 * i, 9), sight) > -1e-3);
    }
    for (size_t leg = 0; leg + 1 < path->count; leg++) {
        assert_convex(output, leg, eye);
        Vector normal;
        bool is_long = apparent_length(path, leg, eye, &normal) >= long_leg;
        for (size_t end = 0; end < 2; end++) {
            Vector sight = unit(minus(eye, path->points[leg + end]));
            ck_assert_double_gt(dot(output_triangle_area(output, 2 * leg + end), sight), -1e-3);
            double width = fabs(dot(output_vector(output, 2 * (leg + end), 3), normal));
            if (is_long && !(width >= least_width)) {
                ck_abort_msg("leg %zu of %zu is %g wide after a turn to %g degrees", leg, path->count - 1, width,
                             path->heading);
            }
        }
    }
}

static const Vector FAR_AWAY = {0, 0, 1e5};

static void check_one_corner(Play *play, double angle) {
    static const struct { double before, after; } legs[] = {{2, 2}, {10, 0.5}, {10, 0.05}, {0.05, 10}};
    for (size_t i = 0; i < COUNT(legs); i++) {
        Path path = {.count = 1};
        walk(&path, 0, legs[i].before, 1);
        walk(&path, angle, legs[i].after, 1);
        check_path(play, &path, FAR_AWAY, 0.01, 0.98);
    }
    Path doubled = {.count = 3}; // Its ends and its corner have coincident points.
    walk(&doubled, 0, 2, 1);
    walk(&doubled, 0, 0, 2);
    walk(&doubled, angle, 2, 1);
    walk(&doubled, 0, 0, 2);
    check_path(play, &doubled, FAR_AWAY, 1, 0.98);

    Path dense = {.count = 1};
    walk(&dense, 0, 0.05, 25);
    walk(&dense, angle, 0.05, 25);
    check_path(play, &dense, FAR_AWAY, 0.01, 0.9);

    Path stepped = {.count = 1};
    walk(&stepped, 0, 3, 1);
    walk(&stepped, 90, 0.1, 1);
    walk(&stepped, angle, 3, 1);
    check_path(play, &stepped, FAR_AWAY, 1, 0.9);

    Path rounded = {.count = 1};
    walk(&rounded, 0, 3, 1);
    for (int i = 0; i < 5; i++) {
        walk(&rounded, angle / 6, 0.02, 1);
    }
    walk(&rounded, angle / 6, 3, 1);
    check_path(play, &rounded, FAR_AWAY, 1, 0.9);
}

static void check_corners(Play *play, void *context) {
    (void)context;
    static const double angles[] = {0, 20, -45, 75, 90, -100, 135, -170, 176, 180};
    for (size_t i = 0; i < COUNT(angles); i++) {
        check_one_corner(play, angles[i]);
    }
    Path zigzag = {.count = 1};
    Path square = {.count = 1};
    for (int i = 0; i < 8; i++) {
        walk(&zigzag, i % 2 ? 90 : -90, 0.3, 1);
        walk(&square, 90, i % 2 ? 0.6 : 3, 1);
    }
    check_path(play, &zigzag, FAR_AWAY, 0.01, 0.98);
    check_path(play, &square, FAR_AWAY, 0.01, 0.98);

    // Gentle bends lie between folds and tight corners, so the walk stops and resumes with its edges either way round.
    Path mixed = {.count = 1};
    for (int i = 0; i < 4; i++) {
        walk(&mixed, i % 2 ? 150 : -20, 2, 1);
        walk(&mixed, 5, 0.1, 7);
        walk(&mixed, i < 2 ? 80 : -160, 0.1, 6);
        walk(&mixed, 0, 2, 1);
    }
    check_path(play, &mixed, FAR_AWAY, 0.01, 0.9);

    const Vector eye = {0, 0, 9};
    check_path(play, &(Path){{{-2, 0, 0}, {0, 0, 0}, {0, 0, 1}, {0, 0, 2}, {0, 2, 2}}, .count = 5}, eye, 1, 0.98);
    check_path(play, &(Path){{{0, 0, 0}, {0, 0, 1}, {0, 0, 2}}, .count = 3}, eye, 1, 0.98);

    Dice dice = {7};
    for (int trial = 0; trial < 60; trial++) {
        Path path = {.count = MAX_POINTS};
        bool has_short_legs = trial % 2;
        for (size_t i = 1; i < path.count; i++) {
            Vector direction = {dice_between(&dice, -1, 1), dice_between(&dice, -1, 1), 0};
            Vector leg = times(unit(direction), has_short_legs ? expf(dice_between(&dice, -6, 1)) : 1.5);
            path.points[i] = plus(path.points[i - 1], plus(leg, (Vector){0, 0, dice_between(&dice, -0.3f, 0.3f)}));
        }
        check_path(play, &path, (Vector){3, -2, 60}, has_short_legs ? INFINITY : 0, 0.99);
    }
}

START_TEST(ribbons_keep_their_width_and_never_cross) {
    play_on(configurations_main(), source_text(BAND), check_corners, NULL);
}
END_TEST

// Jumps

static const char TRAILS[] = "emitter Trail {\n"
                             "    emitter_update { spawn(2); }\n"
                             "    particle_spawn { Particles.Ribbon = Particles.ID % 2; }\n"
                             "    render ribbons(material: \"world\") { }\n"
                             "}\n"
                             "emitter Carried(space: local) {\n"
                             "    emitter_update { spawn(1); }\n"
                             "    render ribbons(material: \"local\") { }\n"
                             "}\n";

static void check_jumps(Play *play, void *context) {
    (void)context;
    static const float places[] = {0, 0, 0, 100, 200, 200};
    for (size_t i = 0; i < COUNT(places); i++) {
        if (i > 0 && places[i] != places[i - 1]) {
            mote_instance_teleport(play->world, play->instance, &(MotePose){.position = {places[i], 0, 0}});
        }
        play_steps(play, 1, FRAME);
    }
    static const double u[] = {0, 0.5, 1, 0, 0, 1};
    static const double joined[] = {1, 1, 0, 0, 1, 0};
    Output output = pack_floats(play, "world", MOTE_FORM_INSTANCED, "Position.x U Ribbon.Joined");
    for (size_t i = 0; i < 2 * COUNT(places); i++) {
        assert_record(output, i, places[i % 6], u[i % 6], joined[i % 6]);
    }
    output = pack_floats(play, "local", MOTE_FORM_INSTANCED, "Position.x U Ribbon.Joined");
    for (size_t i = 0; i < COUNT(places); i++) {
        assert_record(output, i, 200, (double)i / 5, i < 5);
    }
}

START_TEST(a_jump_of_the_owner_breaks_ribbons_in_world_space) {
    play_on(configurations_main(), source_text(TRAILS), check_jumps, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ribbons_keep_their_width_and_never_cross);
    tcase_add_test(tests, a_jump_of_the_owner_breaks_ribbons_in_world_space);
}
