// Tests that a mesh, a height field and a list of boxes of the same form all stop, hold and carry particles alike.
#include <string.h>

#include "tests/compiler/stock/level_kit.h"

typedef enum Kind { MESH, HEIGHT_FIELD, BOXES, KIND_COUNT } Kind;

static const char *const DECLARATIONS[] = {"mesh Level;", "texture Level;", "colliders Level;"};
static const char *const CALLS[] = {"CollideMesh(shape: Level,",
                                    "CollideHeightField(shape: Level, size: float3(16.25, 1, 16.25),",
                                    "CollideShapes(shapes: Level,"};

// The ground is a valley along z, 16 m across. Its sides rise by `left` and `right` for each metre.
typedef struct Scene {
    Kind kind;
    double left, right;
    int count;
    const char *spawn;
    const char *settings;
    const char *stage; // What comes before the collider, or NULL for gravity and the solver in particle_update.
    bool in_local_space;
} Scene;

enum { CELLS = 64 };

static Vector ground_at(const Scene *scene, int column, int row) {
    double x = (column - CELLS / 2.0) / 4;
    return (Vector){x, fmax(-scene->left * x, scene->right * x), (row - CELLS / 2.0) / 4};
}

// The boxes are 1 cm thick. They can only follow a pose that turns about one axis at a time.
static void pose_ground(Play *play, const Scene *scene, Placement place, uint32_t flags) {
    if (scene->kind != BOXES) {
        pose_level(play, place, flags);
        return;
    }
    MoteCollider boxes[2];
    for (int i = 0; i < 2; i++) {
        Vector tilt = {0, 0, i ? atan(scene->right) : -atan(scene->left)};
        Placement box = {placed(&place, turned(tilt, (Vector){0, -0.005, 0})), plus(tilt, place.turn), {40, 0.01, 16}};
        MotePose pose = pose_of(box);
        boxes[i] = (MoteCollider){.shape = MOTE_COLLIDER_BOX, .id = i, .flags = flags};
        memcpy(boxes[i].position, pose.position, sizeof pose.position);
        memcpy(boxes[i].rotation, pose.rotation, sizeof pose.rotation);
        memcpy(boxes[i].size, pose.scale, sizeof pose.scale);
    }
    ck_assert(mote_world_set_colliders(play->world, "Level", boxes, 2, NULL));
}

static void lay_ground(Play *play, const Scene *scene) {
    Text rows = {0};
    for (int i = 0; i < (CELLS + 1) * (CELLS + 1); i++) {
        int x = i % (CELLS + 1);
        int z = i / (CELLS + 1);
        if (scene->kind == HEIGHT_FIELD) {
            text_add(&rows, &(float){(float)ground_at(scene, x, z).y}, sizeof(float));
        } else if (scene->kind == MESH && x < CELLS && z < CELLS) {
            add_quad(&rows, &HOME, ground_at(scene, x, z), ground_at(scene, x + 1, z), ground_at(scene, x + 1, z + 1),
                     ground_at(scene, x, z + 1));
        }
    }
    if (scene->kind == HEIGHT_FIELD) {
        bind_heights(play, (const void *)rows.data, CELLS + 1, CELLS + 1);
    } else if (scene->kind == MESH) {
        bind_mesh(play, &rows);
    } else {
        pose_ground(play, scene, HOME, MOTE_TELEPORT);
    }
    text_release(&rows);
}

static Play begin_with(const Scene *scene, const char *call) {
    Text text = {0};
    text_print(&text,
               "%s emitter E(space: %s) { emitter_update { SpawnBurst(count: %d); } particle_spawn { %s }"
               "    %s %s %s) as C;"
               "        float3 Particles.Contact = Output.C.Position; float3 Particles.Normal = Output.C.Normal;"
               "        float Particles.Speed = Output.C.Speed; bool Particles.Hit = Output.C.Hit; } }",
               DECLARATIONS[scene->kind], scene->in_local_space ? "local" : "world", scene->count, scene->spawn,
               scene->stage ? scene->stage : "particle_update { Gravity(); SolveForcesAndVelocity();", call,
               scene->settings);
    Play play = play_begin(source_text(text.data), configuration_fastest());
    text_release(&text);
    lay_ground(&play, scene);
    return play;
}

static Play begin_scene(const Scene *scene) { return begin_with(scene, CALLS[scene->kind]); }

// Every particle touches in every step, with no impact, and keeps its place to the bit.
static void assert_all_rest(Play *play, int rate) {
    Values before = read_all(play, "Position");
    for (int step = 0; step < 20; step++) {
        play_steps(play, 1, 1.0F / (float)rate);
        Values places = read_all(play, "Position");
        Values velocities = read_all(play, "Velocity");
        Values hits = read_all(play, "Hit");
        Values speeds = read_all(play, "Speed");
        for (size_t i = 0; i < places.rows; i++) {
            assert_near(row_of(places, i), row_of(before, i), 0);
            assert_near(row_of(velocities, i), (Vector){0}, 0);
            ck_assert(hits.at[i] == 1 && speeds.at[i] == 0);
        }
    }
}

// The owner is turned, mirrored and stretched, and it moves in the step of the impact.
START_TEST(one_face_acts_as_a_plane_does_in_any_space) {
    int way = _i / KIND_COUNT;
    bool local = way % 2;
    Text spawn = {0};
    Text settings = {0};
    text_print(&spawn,
               "ToSimulation(value: random(float3(-1, 0.6, -1), float3(1, 1.2, 1)), local: %s) as P;"
               "ToSimulation(value: random(float3(-9, -40, -9), float3(9, 0, 9)), local: %s) as V;"
               "Particles.Position = Output.P.Point; Particles.Velocity = Output.V.Vector;",
               local ? "true" : "false", local ? "true" : "false");
    text_print(&settings, "bounce: 0.6, friction: 0.3, particle_radius: 0.05, local: %s", local ? "true" : "false");
    const char *stage = way / 4 ? "stage Move(iterations: 3) { Gravity(); SolveForcesAndVelocity();" : NULL;
    Scene scene = {(Kind)(_i % KIND_COUNT), -0.25, 0.25, .count = 100, spawn.data, settings.data, stage, way / 2 % 2};
    Play plays[] = {begin_scene(&scene), begin_with(&scene, "CollidePlane(normal: float3(-0.25, 1, 0),")};
    for (int i = 0; i < 2; i++) {
        teleport_to(&plays[i], (Placement){{1, 2, 3}, {0.1, 0.5, 0.2}, {1, -2, 1.5}});
        play_steps(&plays[i], 1, 1e-3F);
        move_to(&plays[i], (Placement){{1.1, 1.95, 3}, {0.1, 0.52, 0.2}, {1, -2, 1.5}});
        play_steps(&plays[i], 1, 0.05F);
    }
    int hits = 0;
    for (size_t row = 0; row < 100; row++) {
        static const char *const names[] = {"Position", "Velocity", "Contact", "Normal"};
        for (int k = 0; k < COUNT(names); k++) {
            assert_near(row_of(read_all(&plays[0], names[k]), row), row_of(read_all(&plays[1], names[k]), row), 2e-3);
        }
        ck_assert_double_eq_tol(read_all(&plays[0], "Speed").at[row], read_all(&plays[1], "Speed").at[row], 2e-3);
        hits += read_all(&plays[0], "Hit").at[row] == 1;
    }
    ck_assert_int_gt(hits, 15);
    play_end(&plays[0]);
    play_end(&plays[1]);
    text_release(&spawn);
    text_release(&settings);
}
END_TEST

#define ON_THE_SLOPE "float2 p = random(float2(3, -3), float2(5, 3)); Particles.Position = float3(p.x, p.x / 2, p.y);"

START_TEST(friction_holds_particles_that_are_born_on_a_slope) {
    int rate = _i / KIND_COUNT ? 240 : 30;
    Scene scene = {
        (Kind)(_i % KIND_COUNT), -0.5, 0.5, .count = 100, ON_THE_SLOPE "float3 Particles.Home = Particles.Position;",
        "friction: 0.51"};
    Play play = begin_scene(&scene);
    play_steps(&play, 5, 1.0F / (float)rate);
    assert_all_rest(&play, rate);
    for (size_t i = 0; i < 100; i++) {
        assert_near(row_of(read_all(&play, "Position"), i), row_of(read_all(&play, "Home"), i), 5e-5);
    }
    play_end(&play);
}
END_TEST

// In two seconds they cross some thirty seams.
START_TEST(particles_slide_down_a_slope_as_physics_says) {
    int rate = _i / KIND_COUNT % 2 ? 240 : 30;
    double radius = _i / KIND_COUNT / 2 ? 0.1 : 0;
    Scene scene = {(Kind)(_i % KIND_COUNT),
                   -0.5,
                   0.5,
                   .count = 100,
                   radius > 0 ? ON_THE_SLOPE
                       "Particles.Position.y += 0.1118034; float3 Particles.Home = Particles.Position;"
                              : ON_THE_SLOPE "float3 Particles.Home = Particles.Position;",
                   radius > 0 ? "friction: 0.2, particle_radius: 0.1" : "friction: 0.2"};
    Play play = begin_scene(&scene);
    play_steps(&play, 2 * rate, 1.0F / (float)rate);
    Vector acceleration = times(unit((Vector){-1, -0.5, 0}), GRAVITY * (sin(atan(0.5)) - 0.2 * cos(atan(0.5))));
    for (size_t i = 0; i < 100; i++) {
        Vector place = row_of(read_all(&play, "Position"), i);
        assert_near(row_of(read_all(&play, "Velocity"), i), times(acceleration, 2), 2e-3);
        assert_near(place, plus(row_of(read_all(&play, "Home"), i), times(acceleration, 2)), 5e-3);
        ck_assert_double_eq_tol((place.y - place.x / 2) * cos(atan(0.5)), radius + 1e-5, 2e-5);
    }
    play_end(&play);
}
END_TEST

// The angles are 11, 90, 100 and 147 degrees. Friction cannot hold a particle on any side but the flat one.
static const double VALLEYS[][2] = {{10, 10}, {1, 1}, {0.2, 2.5}, {0.3, 0.3}};

START_TEST(particles_settle_in_a_crease) {
    const double *sides = VALLEYS[_i / KIND_COUNT / 4];
    int rate = _i / KIND_COUNT % 2 ? 240 : 30;
    double radius = _i / KIND_COUNT / 2 % 2 ? 0.05 : 0;
    Scene scene = {(Kind)(_i % KIND_COUNT),
                   sides[0],
                   sides[1],
                   .count = 40,
                   "Particles.Position = random(float3(-0.02, 0.8, -1), float3(0.02, 1, 1));"
                   "Particles.Velocity = random(float3(-0.5), float3(0.5));",
                   radius > 0 ? "bounce: 0.5, friction: 0.1, particle_radius: 0.05" : "bounce: 0.5, friction: 0.1"};
    Play play = begin_scene(&scene);
    play_steps(&play, 10 * rate, 1.0F / (float)rate);
    assert_all_rest(&play, rate);
    Values places = read_all(&play, "Position");
    for (size_t i = 0; i < places.rows; i++) {
        Vector p = row_of(places, i);
        for (int side = 0; side < 2; side++) {
            double height = (p.y + (side ? -p.x : p.x) * sides[side]) * cos(atan(sides[side]));
            // Rays find nearly the whole radius, except in the narrowest crease.
            ck_assert_double_ge(height, (sides[0] > 5 ? 0.3 : 0.97) * radius - 1e-5);
            ck_assert_double_le(height, radius + 2e-4);
        }
    }
    play_end(&play);
}
END_TEST

// The ground rises, moves sideways and turns, all gently enough for friction. Frames are 1/50 s.
START_TEST(a_moving_ground_carries_particles_under_any_step) {
    static const float fixed_steps[] = {0, 1.0F / 200, 1.0F / 30};
    Scene scene = {(Kind)(_i % KIND_COUNT), .count = 1, .spawn = "Particles.Position.x = 1;",
                   .settings = "friction: 1"};
    Play play = begin_scene(&scene);
    float fixed_step = fixed_steps[_i / KIND_COUNT];
    mote_instance_destroy(play.world, play.instance);
    MoteInstanceDesc desc = {.fixed_step = fixed_step,
                             .step_poses = fixed_step > 0.02 ? MOTE_POSES_TIMED : MOTE_POSES_SHARED};
    play.instance = mote_instance_create(play.world, play.effect, &desc, NULL);
    Placement place = HOME;
    for (int frame = 0; frame <= 150; frame++) {
        double square = frame * frame / 2500.0;
        place = (Placement){{0.3 * square, 2 * square, 0}, {0, 0.2 * square, 0}, HOME.scale};
        pose_ground(&play, &scene, place, 0);
        play_steps(&play, 1, frame == 0 ? 0.1001F : 0.02F);
    }
    Vector arm = placed_vector(&place, (Vector){1, 0, 0});
    assert_near(row_of(read_all(&play, "Position"), 0), plus(place.position, arm), 0.01);
    assert_near(row_of(read_all(&play, "Velocity"), 0), plus((Vector){1.8, 12, 0}, cross((Vector){0, 1.2, 0}, arm)),
                0.1);
    play_end(&play);
}
END_TEST

// The ground rises by 1 m in a step of 1/60 s, and meets the particle after three quarters of it.
START_TEST(a_fast_ground_throws_what_it_hits) {
    Scene scene = {(Kind)(_i % KIND_COUNT), .count = 1, .spawn = "Particles.Position.y = 0.75;",
                   .settings = "bounce: 0.5", .stage = "particle_update { SolveForcesAndVelocity();"};
    if (_i / KIND_COUNT) {
        scene.stage = "particle_update { SolveForcesAndVelocity(); } stage Touch {";
    }
    Play play = begin_scene(&scene);
    pose_ground(&play, &scene, HOME, MOTE_TELEPORT);
    play_steps(&play, 1, 1.0F / 60);
    pose_ground(&play, &scene, (Placement){{0, 1, 0}, .scale = HOME.scale}, 0);
    play_steps(&play, 1, 1.0F / 60);
    assert_near(row_of(read_all(&play, "Velocity"), 0), ((Vector){0, 90, 0}), 1e-2);
    assert_near(row_of(read_all(&play, "Position"), 0), ((Vector){0, 1.125, 0}), 1e-4);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, one_face_acts_as_a_plane_does_in_any_space, 0, KIND_COUNT * 8);
    tcase_add_loop_test(tests, friction_holds_particles_that_are_born_on_a_slope, 0, KIND_COUNT * 2);
    tcase_add_loop_test(tests, particles_slide_down_a_slope_as_physics_says, 0, KIND_COUNT * 4);
    tcase_add_loop_test(tests, particles_settle_in_a_crease, 0, KIND_COUNT * 4 * COUNT(VALLEYS));
    tcase_add_loop_test(tests, a_moving_ground_carries_particles_under_any_step, 0, KIND_COUNT * 3);
    tcase_add_loop_test(tests, a_fast_ground_throws_what_it_hits, 0, KIND_COUNT * 2);
}
