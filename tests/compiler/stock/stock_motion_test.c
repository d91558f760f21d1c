// Tests that the stock modules work at any frame rate. The folders tests/effects/stock_*/ check their single steps.
#include <float.h>
#include <math.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// Runs a check at each rate, in a new instance.
typedef void Check(Play *play, int hertz);

typedef struct Trial {
    Check *check;
    const int *rates; // The frame rates, ending with 0.
} Trial;

static void run_trial(Play *play, void *context) {
    const Trial *trial = context;
    for (const int *hertz = trial->rates; *hertz > 0; hertz++) {
        play_restart(play, (uint32_t)*hertz);
        trial->check(play, *hertz);
    }
}

static void try_at(const int *rates, const char *source, Check *check) {
    play_on(configurations_main(), source_text(source), run_trial, &(Trial){check, rates});
}

static void play_seconds(Play *play, int hertz, int seconds) { play_steps(play, hertz * seconds, 1.0F / (float)hertz); }

// Births

static void check_600(Play *play, int hertz) {
    play_seconds(play, hertz, 200);
    ck_assert_uint_eq(play_counts(play, "Rate").dropped, 600);
    ck_assert_uint_eq(play_counts(play, "Burst").dropped, 100);
    play_seconds(play, hertz, 2);
    ck_assert_uint_eq(play_counts(play, "Rate").dropped, 600);
    ck_assert_uint_eq(play_counts(play, "Late").dropped, 140);
    ck_assert_uint_eq(play_counts(play, "Burst").dropped, 100);
    ck_assert_uint_eq(mote_instance_status(play->world, play->instance).finished_step, (uint64_t)hertz * 201);
}

// With no capacity every birth counts as dropped, and the many steps run on the host alone.
START_TEST(three_a_second_over_a_hundred_loops_of_two_seconds_is_600) {
    try_at((const int[]){1, 7, 24, 30, 50, 60, 144, 0},
           "emitter Rate(capacity: 0) { emitter_update {"
           "    EmitterState(duration: 2, loops: 100, delay: 0); SpawnRate(rate: 3); } }"
           "emitter Late(capacity: 0) { emitter_update {"
           "    EmitterState(duration: 0.1, loops: 2000, delay: 1); SpawnRate(rate: 0.7); } }"
           "emitter Burst(capacity: 0) { emitter_update {"
           "    EmitterState(duration: 2, loops: 100); SpawnBurst(count: 1); } }",
           check_600);
}
END_TEST

static void check_random_loops(Play *play, int hertz) {
    play_seconds(play, hertz, 25);
    ck_assert(mote_instance_status(play->world, play->instance).finished);
    ck_assert_uint_eq(play_counts(play, "E").dropped, 40);
}

START_TEST(a_burst_at_a_random_time_in_loops_of_random_length_comes_once_a_loop) {
    try_at((const int[]){1, 5, 60, 0},
           "emitter E(capacity: 0) { emitter_update {"
           "    EmitterState(duration: random(0.4, 0.6), loops: 40, delay: random(0, 1));"
           "    SpawnBurst(count: 1, time: random(0, 0.4)); } }",
           check_random_loops);
}
END_TEST

// Motion

#define ONE_PARTICLE "emitter E(capacity: 1) { emitter_update { SpawnBurst(count: 1); }"

static void check_drag(Play *play, int hertz) {
    play_seconds(play, hertz, 1);
    const double *velocity = play_read(play, "E", "Velocity").at;
    const double *position = play_read(play, "E", "Position").at;
    double coasted = (1 - exp(-2)) / 2;
    ck_assert_double_eq_tol(velocity[0], 10 * exp(-2), 3e-5);
    ck_assert_double_eq_tol(position[0], 10 * coasted, 1e-4);
    ck_assert_double_eq_tol(velocity[1], -9.81 * coasted, 1e-4);
    ck_assert_double_eq_tol(position[1], -9.81 * (1 - coasted) / 2, 1e-4);
}

#define DRAGGED                                                                                                        \
    ONE_PARTICLE "particle_spawn { AddVelocity(velocity: float3(10, 0, 0)); }"                                         \
                 "particle_update { Gravity(); Drag(coefficient: 2); SolveForcesAndVelocity(); } }"

START_TEST(drag_of_two_leaves_e_to_the_minus_two_after_a_second) {
    try_at((const int[]){1, 7, 9, 15, 240, 0}, DRAGGED, check_drag);
}
END_TEST

static void check_drag_ends(Play *play, int hertz) {
    double speed = 1;
    for (int second = 0; second < 50; second++) {
        play_seconds(play, hertz, 1);
        speed = play_read(play, "E", "Velocity").at[0];
        ck_assert(speed == 0 || speed >= FLT_MIN);
    }
    ck_assert_double_eq(speed, 0);
    ck_assert_double_eq_tol(play_read(play, "E", "Velocity").at[1], -9.81 / 2, 1e-4);
}

START_TEST(drag_ends_at_zero_and_never_in_denormals) { try_at((const int[]){1, 9, 0}, DRAGGED, check_drag_ends); }
END_TEST

static void check_springs(Play *play, int hertz) {
    double widest = 0;
    for (int second = 0; second < 10; second++) {
        play_seconds(play, hertz, 1);
        const double *positions = play_read(play, "E", "Position").at;
        widest = fmax(widest, fmax(fabs(positions[0]), fabs(positions[3])));
    }
    ck_assert_double_eq_tol(widest, 1, 0.2);
    ck_assert_double_eq_tol(play_read(play, "E", "Position").at[6], 0, 1e-3);
}

// The first spring swings once a second, the second is far too stiff for the step, and the third is damped.
START_TEST(a_spring_gains_no_energy_however_stiff) {
    try_at(
        (const int[]){10, 60, 0},
        "emitter E { emitter_update { SpawnBurst(count: 3); } particle_spawn { Particles.Position.x = 1; }"
        "    particle_update { SpringForce(stiffness: Particles.ID == 1 ? 1e9 : 39.48, damping: Particles.ID / 2 * 5);"
        "        SolveForcesAndVelocity(); } }",
        check_springs);
}
END_TEST

// Collisions

// Declares the signed distance field of a ball of radius 1, or of a slab 0.1 thick under y = 0, in a cube of side 4.
static void add_field(Text *text, bool is_ball) {
    int across = is_ball ? 16 : 2;
    int up = is_ball ? 16 : 200;
    text_print(text, "field Shape(size: int3(%d, %d, %d)) { float Value = {", across, up, across);
    for (int i = 0; i < across * up * across; i++) {
        int cell[3] = {i % across, i / across % up, i / across / up};
        double x = (cell[0] + 0.5) * 4 / across - 2;
        double y = (cell[1] + 0.5) * 4 / up - 2;
        double z = (cell[2] + 0.5) * 4 / across - 2;
        text_print(text, "%ld * 1e-5, ",
                   lround(1e5 * (is_ball ? sqrt(x * x + y * y + z * z) - 1 : fabs(y + 0.05) - 0.05)));
    }
    text_print(text, "}; }");
}

static void check_on_the_ball(Play *play, int hertz) {
    play_seconds(play, hertz, 4);
    Values positions = play_read(play, "E", "Position");
    for (const double *p = positions.at; p < positions.at + 3 * positions.rows; p += 3) {
        ck_assert_double_eq_tol(sqrt(pow(p[0] - 5, 2) + p[1] * p[1] + p[2] * p[2]), 1, 0.03);
    }
}

START_TEST(particles_settle_on_a_distance_field_from_inside_and_out) {
    Text text = {0};
    add_field(&text, true);
    text_print(&text,
               "emitter E { emitter_update { SpawnBurst(count: 100); }"
               "    particle_spawn { SphereLocation(radius: random(0.3, 4), surface: true, center: float3(5, 0, 0)); }"
               "    particle_update { ConformToField(shape: Shape, speed: 2, size: 4, center: float3(5, 0, 0));"
               "        SolveForcesAndVelocity(); } }");
    try_at((const int[]){5, 30, 0}, text.data, check_on_the_ball);
    text_release(&text);
}
END_TEST

// The top of each collider is at y = 0, at least near the Y axis.
static const char *const FLOORS[] = {
    "CollidePlane(point: 0, normal: float3(0, 1, 0),",
    "CollideBox(center: float3(0, -0.05, 0), size: float3(4, 0.1, 4),",
    "CollideSphere(center: float3(0, -0.05, 0), radius: 0.05,",
    "CollideField(shape: Shape, size: 4,",
};

static void try_floor(int floor, const char *launch, const char *settings, const int *rates, Check *check) {
    Text text = {0};
    add_field(&text, false);
    text_print(&text,
               "emitter E { emitter_update { SpawnBurst(count: 100); } particle_spawn { %s }"
               "    particle_update { Gravity(); SolveForcesAndVelocity(); %s %s) as Floor;"
               "        float Particles.Lowest = min(Particles.Lowest, Particles.Position.y);"
               "        int Particles.Impacts = Particles.Impacts + (Output.Floor.Speed > 0 ? 1 : 0); } }",
               launch, FLOORS[floor], settings);
    try_at(rates, text.data, check);
    text_release(&text);
}

static void check_none_passed(Play *play, int hertz) {
    play_seconds(play, hertz, 1);
    Values lowest = play_read(play, "E", "Lowest");
    Values impacts = play_read(play, "E", "Impacts");
    Values velocities = play_read(play, "E", "Velocity");
    for (size_t i = 0; i < lowest.rows; i++) {
        ck_assert_double_ge(lowest.at[i], -1e-4);
        ck_assert_double_eq(impacts.at[i], 1);
        ck_assert_double_eq_tol(velocities.at[3 * i + 1], 41, 2);
    }
}

START_TEST(nothing_passes_a_thin_floor_at_100_metres_a_second) {
    try_floor(_i, "Particles.Position.y = random(0, 10); Particles.Velocity.y = -100;", "bounce: 0.5",
              (const int[]){30, 0}, check_none_passed);
}
END_TEST

static void check_at_rest(Play *play, int hertz) {
    play_seconds(play, hertz, 6);
    Values impacts = play_read(play, "E", "Impacts");
    for (int step = 0; step < 5; step++) {
        play_steps(play, 1, 1.0F / (float)hertz);
        Values positions = play_read(play, "E", "Position");
        Values velocities = play_read(play, "E", "Velocity");
        Values later = play_read(play, "E", "Impacts");
        for (size_t i = 0; i < positions.rows; i++) {
            ck_assert_double_eq_tol(positions.at[3 * i + 1], 0, 1e-6);
            ck_assert_double_eq_tol(velocities.at[3 * i + 1], 0, 1e-6);
            ck_assert_double_eq(later.at[i], impacts.at[i]);
        }
    }
}

START_TEST(bouncing_particles_come_to_rest_and_do_not_jitter) {
    try_floor(_i, "Particles.Position.y = random(0, 1.5);", "bounce: 0.8", (const int[]){10, 30, 144, 0},
              check_at_rest);
}
END_TEST

static void check_apex(Play *play, int hertz) {
    play_seconds(play, hertz, 1);
    double height = play_read(play, "E", "Position").at[1];
    double speed = play_read(play, "E", "Velocity").at[1];
    ck_assert_double_eq_tol(height + speed * speed / (2 * 9.81), 2 * 0.8 * 0.8, 1e-4);
}

START_TEST(a_bounce_keeps_just_its_share_of_the_energy) {
    try_floor(0, "Particles.Position.y = 2;", "bounce: 0.8", (const int[]){5, 30, 240, 0}, check_apex);
}
END_TEST

// The slope is 3 in 4, so friction of more than 0.75 holds. With 0.5, the particle gains g (0.6 - 0.5 * 0.8) a second.
static void check_slope(Play *play, int hertz) {
    play_seconds(play, hertz, 2);
    const double *positions = play_read(play, "E", "Position").at;
    ck_assert_double_eq_tol(hypot(positions[0], positions[1]), 9.81 * 0.2 * 2 * 2 / 2, 2e-3);
    ck_assert_double_eq_tol(hypot(positions[3], positions[4]), 0, 1e-5);
}

START_TEST(friction_slows_a_particle_on_a_slope_or_holds_it) {
    try_at((const int[]){5, 30, 120, 0},
           "emitter E { emitter_update { SpawnBurst(count: 2); } particle_update { Gravity(); SolveForcesAndVelocity();"
           "    CollidePlane(normal: float3(3, 4, 0), friction: Particles.ID == 0 ? 0.5 : 0.8); } }",
           check_slope);
}
END_TEST

// Each row has colliders that enclose the particles, and an expression of the position `p` that is at most 1 inside.
static const char *const CONTAINERS[][2] = {
    {"CollideSphere(inside: true, bounce: 1, friction: 0.01);", "length(p)"},
    {"CollideBox(size: 2, inside: true, bounce: 1, friction: 0.01);", "max(abs(p.x), max(abs(p.y), abs(p.z)))"},
    {"CollidePlane(point: -1, bounce: 1); CollidePlane(point: 1, normal: float3(0, -1, 0), bounce: 1);", "abs(p.y)"},
};

static void check_held(Play *play, int hertz) {
    play_seconds(play, hertz, 2);
    Values reaches = play_read(play, "E", "Reach");
    Values velocities = play_read(play, "E", "Velocity");
    for (size_t i = 0; i < reaches.rows; i++) {
        const double *v = velocities.at + 3 * i;
        ck_assert_double_le(reaches.at[i], 1.0001);
        ck_assert_double_le(hypot(hypot(v[0], v[1]), v[2]), 100.5);
    }
}

START_TEST(nothing_leaves_a_container_that_is_smaller_than_a_step) {
    Text text = {0};
    text_print(&text,
               "emitter E { emitter_update { SpawnBurst(count: 200); }"
               "    particle_spawn { SphereLocation(); AddVelocityInCone(speed: random(0, 100), angle: 4); }"
               "    particle_update { Gravity(); SolveForcesAndVelocity(); %s"
               "        float3 p = Particles.Position; float Particles.Reach = max(Particles.Reach, %s); } }",
               CONTAINERS[_i][0], CONTAINERS[_i][1]);
    try_at((const int[]){30, 0}, text.data, check_held);
    text_release(&text);
}
END_TEST

// The collider does not know about the forces in this effect.
static void check_pressed(Play *play, int hertz) {
    play_seconds(play, hertz, 4);
    for (int step = 0; step < 3; step++) {
        play_steps(play, 1, 1.0F / (float)hertz);
        ck_assert_double_eq(play_read(play, "E", "Position").at[1], 0);
        ck_assert_double_eq(play_read(play, "E", "Velocity").at[1], 0);
    }
}

START_TEST(a_particle_rests_under_a_force_written_by_hand) {
    try_at((const int[]){15, 60, 0},
           ONE_PARTICLE
           "particle_spawn { Particles.Position.y = 1; }"
           "particle_update { Particles.Velocity.y -= 30 * Engine.DeltaTime;"
           "    Particles.Position += Particles.Velocity * Engine.DeltaTime; CollidePlane(bounce: 0.8); } }",
           check_pressed);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, three_a_second_over_a_hundred_loops_of_two_seconds_is_600);
    tcase_add_test(tests, a_burst_at_a_random_time_in_loops_of_random_length_comes_once_a_loop);
    tcase_add_test(tests, drag_of_two_leaves_e_to_the_minus_two_after_a_second);
    tcase_add_test(tests, drag_ends_at_zero_and_never_in_denormals);
    tcase_add_test(tests, a_spring_gains_no_energy_however_stiff);
    tcase_add_test(tests, particles_settle_on_a_distance_field_from_inside_and_out);
    tcase_add_loop_test(tests, nothing_passes_a_thin_floor_at_100_metres_a_second, 0, COUNT(FLOORS));
    tcase_add_loop_test(tests, bouncing_particles_come_to_rest_and_do_not_jitter, 0, COUNT(FLOORS));
    tcase_add_test(tests, a_bounce_keeps_just_its_share_of_the_energy);
    tcase_add_test(tests, friction_slows_a_particle_on_a_slope_or_holds_it);
    tcase_add_loop_test(tests, nothing_leaves_a_container_that_is_smaller_than_a_step, 0, COUNT(CONTAINERS));
    tcase_add_test(tests, a_particle_rests_under_a_force_written_by_hand);
}
