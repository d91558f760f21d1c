// Tests that a collision follows the relative path, whichever side moves, and that a jump is no motion.
#include "tests/compiler/stock/placement.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

#define STEP (1.0F / 60)

static const Placement HOME = {.scale = {1, 1, 1}};

// A scene has a collider that is moved by the owner or by its inputs, or that the owner moves the particles past.
typedef enum Mover { BY_OWNER, BY_INPUTS, BY_PARTICLES, MOVER_COUNT } Mover;

typedef struct Scene {
    Mover mover;
    const char *births; // The emitter_update, or NULL for one particle at the start.
    const char *spawn;
    const char *collider; // A call that lacks its end. `at`, `turn` and `size` are its place, rotation and scale.
    const char *stage;    // The head of the collider's stage, or NULL for particle_update.
    bool has_gravity;
    bool is_solved_earlier; // The particles move in particle_update, and only collide in `stage`.
} Scene;

// The field is the distance from the plane y = 0, in a cube of side 8.
static Play begin_scene(Scene scene) {
    Text text = {0};
    text_print(&text,
               "field Floor(size: int3(2, 2, 2)) { float Value = {-2, -2, 2, 2, -2, -2, 2, 2}; }"
               "user float3 at; user float3 turn; user float size = 1;"
               "emitter E(space: %s) { emitter_update { %s } particle_spawn { float3 at = User.at; %s }"
               "    %s %s { %s %s %s %s local: %s) as C;"
               "        int Particles.Impacts = Particles.Impacts + (Output.C.Speed > 0 ? 1 : 0); } }",
               scene.mover == BY_PARTICLES ? "local" : "world", scene.births ? scene.births : "SpawnBurst(count: 1);",
               scene.spawn, scene.is_solved_earlier ? "particle_update { SolveForcesAndVelocity(); }" : "",
               scene.stage ? scene.stage : "particle_update",
               scene.mover == BY_INPUTS ? "float3 at = User.at; float size = User.size;"
                                          "float4 turn = quaternion(User.turn, length(User.turn));"
                                        : "float3 at = 0; float size = 1; float4 turn = float4(0, 0, 0, 1);",
               scene.has_gravity ? "Gravity();" : "", scene.is_solved_earlier ? "" : "SolveForcesAndVelocity();",
               scene.collider, scene.mover == BY_OWNER ? "true" : "false");
    Play play = play_begin(source_text(text.data), configuration_fastest());
    text_release(&text);
    return play;
}

// Takes a step at whose end the collider has this placement among the particles.
static void step_to(Play *play, Mover mover, Placement collider) {
    if (mover == BY_OWNER) {
        move_to(play, collider);
    } else if (mover == BY_INPUTS) {
        set_vector(play, "at", collider.position);
        set_vector(play, "turn", collider.turn);
        play_set(play, "size", collider.scale.x);
    } else {
        Placement inverse = {.turn = times(collider.turn, -1), .scale = times(HOME.scale, 1 / collider.scale.x)};
        inverse.position = placed_vector(&inverse, times(collider.position, -1));
        move_to(play, inverse);
    }
    play_steps(play, 1, STEP);
}

static Placement at(Vector position) { return (Placement){.position = position, .scale = HOME.scale}; }
static Vector first(Play *play, const char *attribute) { return row_of(play_read(play, "E", attribute), 0); }

#define TRAY "CollideBox(center: at - rotate(turn, float3(0, 0.01, 0)), size: float3(4, 0.02, 4), rotation: turn,"

// The top of each collider is at `at`.
static const char *const FLOORS[] = {
    "CollidePlane(point: at, normal: rotate(turn, float3(0, 1, 0)),",
    TRAY,
    "CollideSphere(center: at - float3(0, 0.05, 0), radius: 0.05,",
    "CollideField(shape: Floor, size: 8, center: at,",
    "CollideBox(center: at + float3(0, 4, 0), size: 8, inside: true,",
};

static Play begin_on_floor(int floor, Scene scene, const char *settings) {
    Text collider = {0};
    text_print(&collider, "%s %s", FLOORS[floor], settings);
    scene.collider = collider.data;
    Play play = begin_scene(scene);
    text_release(&collider);
    return play;
}

// The floor rises by 1 m in one step, and meets the particle after three quarters of it.
START_TEST(a_fast_thin_collider_hits_what_it_passes) {
    Mover mover = (Mover)(_i % MOVER_COUNT);
    Play play =
        begin_on_floor(_i / MOVER_COUNT, (Scene){mover, .spawn = "Particles.Position.y = 0.75;"}, "bounce: 0.5,");
    step_to(&play, mover, HOME);
    step_to(&play, mover, at((Vector){0, 1, 0}));
    assert_near(first(&play, "Velocity"), ((Vector){0, 90, 0}), 1e-2);
    assert_near(first(&play, "Position"), ((Vector){0, 1.125, 0}), 1e-4);
    play_end(&play);
}
END_TEST

// They close at 120 m/s, and meet after half of the step at y = 0.5.
START_TEST(a_collider_in_a_later_stage_follows_the_path_of_the_whole_step) {
    Scene scene = {
        (Mover)_i,           "if (Engine.Step == 2) spawn(1);", "Particles.Position.y = 1; Particles.Velocity.y = -60;",
        TRAY "bounce: 0.5,", "stage Touch(iterations: 2)",      .is_solved_earlier = true};
    Play play = begin_scene(scene);
    step_to(&play, scene.mover, HOME);
    step_to(&play, scene.mover, at((Vector){0, 1, 0}));
    assert_near(first(&play, "Velocity"), ((Vector){0, 120, 0}), 1e-2);
    ck_assert_double_ge(first(&play, "Position").y, 1);
    play_end(&play);
}
END_TEST

// The lift goes up and down by more than its thickness in a step, and accelerates gently.
START_TEST(a_particle_rides_a_lift_with_no_impact) {
    Mover mover = (Mover)(_i % MOVER_COUNT);
    Scene scene = {mover, .spawn = "", .has_gravity = true};
    scene.stage = _i / MOVER_COUNT % 2 ? "stage Move(iterations: 3)" : NULL;
    Play play = begin_on_floor(_i / MOVER_COUNT / 2, scene, "");
    for (int step = 0; step < 400; step++) {
        Vector place = {0, 6 * (1 - cos(step / 120.0)) - 6 * (1 - cos(step / 240.0)), 0};
        step_to(&play, mover, at(place));
        assert_near(first(&play, "Position"), place, scene.stage ? 3e-4 : 1e-5);
    }
    ck_assert_double_eq(play_read(&play, "E", "Impacts").at[0], 0);
    play_end(&play);
}
END_TEST

// Particles are born 1 mm above a tray, at its velocity, at all times within the steps.
START_TEST(newborns_meet_a_collider_where_it_is_at_their_birth) {
    Mover mover = (Mover)(_i % MOVER_COUNT);
    double speed = _i / MOVER_COUNT % 2 ? 12 : -12;
    Text spawn = {0};
    text_print(&spawn,
               "Particles.Position = float3(0, 0.001 + %g * (Engine.Time - Engine.DeltaTime - 1.0 / 60), 0);"
               "Particles.Velocity.y = %g;",
               speed, speed);
    Scene scene = {mover, "if (Engine.Step > 1) SpawnRate(rate: 430);", spawn.data, TRAY, .has_gravity = true};
    Play play = begin_scene(scene);
    for (int step = 0; step <= 10; step++) {
        step_to(&play, mover, at((Vector){0, speed * step / 60, 0}));
    }
    Values places = play_read(&play, "E", "Position");
    ck_assert_uint_eq(places.rows, 71);
    for (size_t i = 0; i < places.rows; i++) {
        double age = 10 / 60.0 - (double)(i + 1) / 430;
        double height = row_of(places, i).y - speed / 6;
        ck_assert_double_eq_tol(height, fmax(0.001 - 9.81 * age * age / 2, 0), 2e-5);
    }
    play_end(&play);
    text_release(&spawn);
}
END_TEST

// A stage gives newborns a whole step. The tray falls away from them, but was above them when that step began.
START_TEST(a_stage_does_not_sweep_the_time_before_a_birth) {
    Scene scene = {(Mover)_i, "if (Engine.Step > 1) SpawnRate(rate: 430);",
                   "Particles.Position.y = 0.01 - 12 * (Engine.StepLength - Engine.DeltaTime);", TRAY,
                   .stage = "stage Move(iterations: 2)"};
    Play play = begin_scene(scene);
    step_to(&play, scene.mover, HOME);
    step_to(&play, scene.mover, at((Vector){0, -0.2, 0}));
    Values places = play_read(&play, "E", "Position");
    ck_assert_uint_eq(places.rows, 7);
    for (size_t i = 0; i < places.rows; i++) {
        ck_assert_double_eq_tol(row_of(places, i).y, 0.01 - 12 * (double)(i + 1) / 430, 1e-5);
    }
    play_end(&play);
}
END_TEST

// The paddle turns at 3 radians a second, and its surface meets the particle 1.5 m from the axis.
START_TEST(a_turning_collider_gives_the_velocity_of_its_surface) {
    Mover mover = (Mover)(_i % MOVER_COUNT);
    Play play = begin_on_floor(_i / MOVER_COUNT,
                               (Scene){mover, .spawn = "Particles.Position = 1.5 * float3(cos(0.5), sin(0.5), 0);"},
                               "bounce: 1,");
    for (int step = 0; step <= 12; step++) {
        step_to(&play, mover, (Placement){.turn = {0, 0, 0.0005 + 0.05 * step}, .scale = HOME.scale});
    }
    assert_near(first(&play, "Velocity"), times((Vector){-sin(0.5), cos(0.5), 0}, 2 * 3 * 1.5), 0.02);
    ck_assert_double_eq(play_read(&play, "E", "Impacts").at[0], 1);
    play_end(&play);
}
END_TEST

START_TEST(friction_carries_a_particle_around_a_turntable) {
    Scene scene = {(Mover)_i, .spawn = "Particles.Position.x = 1;", .collider = TRAY "friction: 1,",
                   .has_gravity = true};
    Play play = begin_scene(scene);
    Vector settled = {0};
    for (int step = 0; step <= 240; step++) {
        Vector turn = {0, step / 60.0, 0};
        step_to(&play, scene.mover, (Placement){.turn = turn, .scale = HOME.scale});
        Vector on_table = turned(times(turn, -1), first(&play, "Position"));
        settled = step <= 30 ? on_table : settled;
        assert_near(on_table, settled, 1e-3);
    }
    // It slips for 1 / 9.81 seconds, and falls behind by half of what the table moves in that time.
    assert_near(settled, ((Vector){1, 0, 0.5 / 9.81}), 5e-3);
    play_end(&play);
}
END_TEST

// The ball grows from nothing at 6 m/s. It must leave the particle alone until it arrives.
START_TEST(a_growing_ball_pushes_at_the_speed_of_its_surface) {
    Scene scene = {(Mover)_i, .spawn = "Particles.Position = float3(0.6, -0.8, 0);",
                   .collider = "CollideSphere(radius: size, bounce: 0, particle_radius: 0.25,"};
    Play play = begin_scene(scene);
    teleport_to(&play, scene.mover == BY_OWNER ? (Placement){.scale = {1e-9, 0, 0}} : HOME);
    for (int step = 0; step <= 10; step++) {
        double radius = fmax(0.1 * step, 1e-9);
        step_to(&play, scene.mover, (Placement){.scale = times(HOME.scale, radius)});
        assert_near(first(&play, "Position"), times((Vector){0.6, -0.8, 0}, fmax(radius + 0.25, 1)), 1e-4);
    }
    assert_near(first(&play, "Velocity"), ((Vector){3.6, -4.8, 0}), 1e-3);
    play_end(&play);
}
END_TEST

START_TEST(a_smooth_ball_bounces_the_same_however_fast_it_spins) {
    Play play = begin_scene((Scene){BY_OWNER, .spawn = "Particles.Position.y = 1.5; Particles.Velocity.y = -60;",
                                    .collider = "CollideSphere(bounce: 1,"});
    step_to(&play, BY_OWNER, (Placement){.turn = {0, 0, 2}, .scale = HOME.scale});
    assert_near(first(&play, "Position"), ((Vector){0, 1.5, 0}), 1e-4);
    assert_near(first(&play, "Velocity"), ((Vector){0, 60, 0}), 1e-3);
    play_end(&play);
}
END_TEST

START_TEST(a_teleport_hits_nothing_on_its_way) {
    Mover mover = (Mover)_i;
    Play play = begin_scene((Scene){mover, .spawn = "Particles.Position.y = 1;", .collider = TRAY});
    step_to(&play, mover, HOME);
    set_vector(&play, "at", (Vector){0, 2, 0});
    teleport_to(&play, at((Vector){0, mover == BY_PARTICLES ? -2 : 2, 0}));
    play_steps(&play, 2, STEP);
    assert_near(first(&play, "Position"), ((Vector){0, 1, 0}), 0);
    assert_near(first(&play, "Velocity"), ((Vector){0, 0, 0}), 0);
    play_end(&play);
}
END_TEST

START_TEST(a_particle_rides_through_a_shift_of_the_origin) {
    Mover mover = (Mover)_i;
    Play play = begin_scene((Scene){mover, .spawn = "", .collider = TRAY "bounce: 0,", .has_gravity = true});
    Vector place = {0};
    for (int step = 0; step < 6; step++) {
        if (step == 3) {
            ck_assert(mote_world_shift_origin(play.world, (const float[]){16, 8, 0}, NULL));
            place = minus(place, (Vector){16, 8, 0});
        }
        step_to(&play, mover, at(place));
        assert_near(first(&play, "Position"), place, 1e-5);
        place.y += 0.0625;
    }
    assert_near(first(&play, "Velocity"), ((Vector){0, 3.75, 0}), 1e-3);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fast_thin_collider_hits_what_it_passes, 0, MOVER_COUNT * COUNT(FLOORS));
    tcase_add_loop_test(tests, a_collider_in_a_later_stage_follows_the_path_of_the_whole_step, 0, MOVER_COUNT);
    tcase_add_loop_test(tests, a_particle_rides_a_lift_with_no_impact, 0, 2 * MOVER_COUNT * COUNT(FLOORS));
    tcase_add_loop_test(tests, newborns_meet_a_collider_where_it_is_at_their_birth, 0, 2 * MOVER_COUNT);
    tcase_add_loop_test(tests, a_stage_does_not_sweep_the_time_before_a_birth, 0, MOVER_COUNT);
    tcase_add_loop_test(tests, a_turning_collider_gives_the_velocity_of_its_surface, 0, 2 * MOVER_COUNT);
    tcase_add_loop_test(tests, friction_carries_a_particle_around_a_turntable, 0, MOVER_COUNT);
    tcase_add_loop_test(tests, a_growing_ball_pushes_at_the_speed_of_its_surface, 0, BY_PARTICLES);
    tcase_add_test(tests, a_smooth_ball_bounces_the_same_however_fast_it_spins);
    tcase_add_loop_test(tests, a_teleport_hits_nothing_on_its_way, 0, MOVER_COUNT);
    tcase_add_loop_test(tests, a_particle_rides_through_a_shift_of_the_origin, 0, BY_PARTICLES);
}
