// Tests that each example gives one hash everywhere, and that the simulations among them obey their physics.
#include <math.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"

#define FRAME (1.0f / 60)

static double length(const double *v) { return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

static double distance(const double *a, const double *b) {
    return length((double[]){a[0] - b[0], a[1] - b[1], a[2] - b[2]});
}

static double mean(Values values, size_t component) {
    double sum = 0;
    for (size_t i = 0; i < values.rows; i++) {
        sum += values.at[i * values.width + component];
    }
    return sum / (double)values.rows;
}

static Play begin(const char *path) { return play_begin(source_file(path), configuration_fastest()); }

// All examples

typedef struct Example {
    const char *path;
    int steps;
    float seconds;
    const char *parameter; // A parameter to lower to `value`, so that the reference finishes soon.
    double value;
    const char *emitter; // An emitter that must have particles at the end.
} Example;

static const Example EXAMPLES[] = {
    {EXAMPLE("attractor.mote"), 5, FRAME, "count", 1001, "Dust"},
    {EXAMPLE("blur.mote"), 3, FRAME, NULL, 0, "Board"},
    {EXAMPLE("boids.mote"), 5, FRAME, "count", 701, "Birds"},
    {EXAMPLE("cloth.mote"), 2, FRAME, "substeps", 2, "Knots"},
    {EXAMPLE("dam_break.mote"), 2, FRAME / 12, "substeps", 2, "Drops"},
    {EXAMPLE("drift.mtasm"), 4, 0.25f, NULL, 0, "Drift"},
    {EXAMPLE("fireworks.mote"), 30, 0.125f, NULL, 0, "Stars"},
    {EXAMPLE("fountain.mote"), 20, 0.125f, "count", 2000, "Drops"},
    {EXAMPLE("namespaces.mote"), 3, 0.5f, NULL, 0, "Probe"},
    {EXAMPLE("nbody.mote"), 3, FRAME, "count", 131, "Stars"},
    {EXAMPLE("nearest.mote"), 2, FRAME, "small", 3001, "Small"},
    {EXAMPLE("reaction_diffusion.mote"), 1, FRAME, "rounds", 2, "Board"},
    {EXAMPLE("smoke.mote"), 4, 0.05f, "rounds", 4, "Puffs"},
    {EXAMPLE("sparks.mote"), 30, 0.125f, NULL, 0, "Sparks"},
    {EXAMPLE("sprinkler.mote"), 30, 0.125f, NULL, 0, "Drops"},
    {EXAMPLE("sprinkler.mtasm"), 30, 0.125f, NULL, 0, "Drops"},
    {EXAMPLE("three_body.mote"), 20, FRAME, NULL, 0, "Bodies"},
};

static void play_example(Play *play, void *context) {
    const Example *example = context;
    if (example->parameter != NULL) {
        play_set(play, example->parameter, example->value);
    }
    play_steps(play, example->steps, example->seconds);
    ck_assert_uint_gt(play_counts(play, example->emitter).rows, 0);
}

START_TEST(an_example_gives_one_hash_everywhere) {
    Example example = EXAMPLES[_i];
    play_everywhere(source_file(example.path), play_example, &example);
    assert_survives_disassembly(source_file(example.path));
}
END_TEST

START_TEST(namespaces_gives_the_row_in_its_comment) {
    static const char *const names[] = {"Count.Total", "Fast.Total", "Shared", "Mixed", "Born", "Before", "Ticks"};
    static const double row[] = {3, 30, 11, 16.5, 7, 9, 203};
    Play play = begin(EXAMPLE("namespaces.mote"));
    play_steps(&play, 3, 0.5f);
    ck_assert_uint_eq(play_counts(&play, "Probe").rows, 1);
    for (int i = 0; i < 7; i++) {
        ck_assert_double_eq(play_read(&play, "Probe", names[i]).at[0], row[i]);
    }
    play_end(&play);
}
END_TEST

START_TEST(drift_gives_the_positions_in_its_comment) {
    Play play = begin(EXAMPLE("drift.mtasm"));
    play_steps(&play, 4, 0.25f);
    Values positions = play_read(&play, "Drift", "Position");
    ck_assert_uint_eq(positions.rows, 4);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_double_eq(play_read(&play, "Drift", "ID").at[i], (double)i);
        ck_assert_double_eq(positions.at[3 * i], 1.5 - 0.5 * (double)i);
    }
    play_end(&play);
}
END_TEST

START_TEST(the_sprinkler_in_assembly_has_the_trajectories_of_its_twin) {
    static const char *const names[] = {"ID", "Position", "Velocity", "Age"};
    Play twins[] = {begin(EXAMPLE("sprinkler.mote")), begin(EXAMPLE("sprinkler.mtasm"))};
    for (int second = 1; second <= 4; second++) {
        for (int i = 0; i < 2; i++) {
            mote_instance_set_pose(twins[i].world, twins[i].instance, &(MotePose){.position = {(float)second, 1, 0}});
            play_steps(&twins[i], 60, FRAME);
        }
        for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
            Values source = play_read(&twins[0], "Drops", names[i]);
            Values assembly = play_read(&twins[1], "Drops", names[i]);
            ck_assert_uint_ge(source.rows, 200);
            ck_assert_uint_eq(assembly.rows, source.rows);
            ck_assert_mem_eq(assembly.at, source.at, source.rows * source.width * sizeof *source.at);
        }
    }
    play_end(&twins[0]);
    play_end(&twins[1]);
}
END_TEST

START_TEST(ten_thousand_sparks_hold_about_twenty_particles_each) {
    enum { INSTANCES = 10000 };
    static MoteInstance instances[INSTANCES];
    Play play = begin(EXAMPLE("sparks.mote"));
    for (uint32_t i = 0; i < INSTANCES; i++) {
        play_restart(&play, i);
        instances[i] = play.instance;
        play.instance = (MoteInstance){0};
    }
    play_steps(&play, 40, 0.1f);
    double alive = 0;
    for (int i = 0; i < INSTANCES; i++) {
        play.instance = instances[i];
        alive += play_counts(&play, "Sparks").rows;
    }
    ck_assert_double_eq_tol(alive / INSTANCES, 20, 0.6); // Ten a second, for two seconds on average.
    play_end(&play);
}
END_TEST

// Gravity

static void pull_three_bodies(double positions[3][3], double velocities[3][3], double seconds) {
    static const double masses[] = {1000, 500, 500};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            double apart = distance(positions[i], positions[j]);
            for (int c = 0; c < 3 && i != j; c++) {
                double direction = (positions[j][c] - positions[i][c]) / apart;
                velocities[i][c] += 10000 * masses[j] / fmax(apart * apart, 1) * direction * seconds;
            }
        }
    }
    for (int i = 0; i < 9; i++) {
        positions[i / 3][i % 3] += velocities[i / 3][i % 3] * seconds;
    }
}

START_TEST(three_bodies_follow_a_double_precision_loop) {
    double positions[3][3] = {{0, 0, 0}, {0, 0, 500}, {0, 500, 0}};
    double velocities[3][3] = {{0, 0, 0}, {0, 200, 0}, {0, 0, -100}};
    Play play = begin(EXAMPLE("three_body.mote"));
    for (int step = 0; step < 120; step++) {
        play_steps(&play, 1, FRAME);
        for (int substep = 0; substep < 10; substep++) {
            pull_three_bodies(positions, velocities, 1.0 / 600);
        }
        Values found = play_read(&play, "Bodies", "Position");
        ck_assert_uint_eq(found.rows, 3);
        for (size_t i = 0; i < 3; i++) {
            ck_assert_double_lt(distance(found.at + 3 * i, positions[i]), 0.05);
        }
    }
    play_end(&play);
}
END_TEST

START_TEST(falling_stars_keep_their_momentum) {
    Play play = begin(EXAMPLE("nbody.mote"));
    play_set(&play, "count", 300);
    play_steps(&play, 20, FRAME);
    Values velocities = play_read(&play, "Stars", "Velocity");
    Values masses = play_read(&play, "Stars", "Mass");
    double momentum[3] = {0};
    double motion = 0;
    for (size_t i = 0; i < 3 * masses.rows; i++) {
        momentum[i % 3] += masses.at[i / 3] * velocities.at[i];
        motion += masses.at[i / 3] * fabs(velocities.at[i]);
    }
    ck_assert_double_gt(motion, 0.5);
    ck_assert_double_lt(length(momentum), 1e-5);
    play_end(&play);
}
END_TEST

// Neighbours

START_TEST(a_million_points_find_the_nearest_of_ten_thousand) {
    Play play = begin(EXAMPLE("nearest.mote"));
    play_steps(&play, 1, FRAME);
    Values large = play_read(&play, "Large", "Position");
    Values small = play_read(&play, "Small", "Position");
    Values owners = play_read(&play, "Small", "Owner");
    ck_assert_uint_eq(small.rows, 1000000);
    for (size_t i = 0; i < small.rows; i += 1999) {
        double owner = -1;
        double closest = 0.1;
        for (size_t j = 0; j < large.rows; j++) {
            double apart = distance(small.at + 3 * i, large.at + 3 * j);
            owner = apart < closest ? (double)j : owner;
            closest = fmin(apart, closest);
        }
        ck_assert_double_eq(owners.at[i], owner);
    }
    play_end(&play);
}
END_TEST

// Returns the mean cosine between the headings of birds that can see each other.
static double agreement(Play *play) {
    Values positions = play_read(play, "Birds", "Position");
    Values velocities = play_read(play, "Birds", "Velocity");
    double sum = 0;
    double pairs = 0;
    for (size_t i = 0; i < positions.rows; i++) {
        const double *a = velocities.at + 3 * i;
        ck_assert_double_eq_tol(length(a), 3, 1e-5);
        for (size_t j = 0; j < i; j++) {
            const double *b = velocities.at + 3 * j;
            if (distance(positions.at + 3 * i, positions.at + 3 * j) <= 1) {
                sum += (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / 9;
                pairs++;
            }
        }
    }
    return sum / pairs;
}

START_TEST(birds_come_to_fly_as_their_neighbours_do) {
    Play play = begin(EXAMPLE("boids.mote"));
    play_set(&play, "count", 500);
    play_steps(&play, 1, FRAME);
    ck_assert_double_lt(agreement(&play), 0.1);
    play_steps(&play, 300, FRAME);
    ck_assert_double_gt(agreement(&play), 0.7);
    play_end(&play);
}
END_TEST

// Cloth

// Returns the root mean square of the strain in the threads of the hanging sheet.
static double stretch_after(int rounds) {
    enum { SIDE = 33 };
    Play play = begin(EXAMPLE("cloth.mote"));
    play_set(&play, "rounds", rounds);
    play_set_all(&play, "wind", (double[]){0, 0, 0}, 3);
    play_steps(&play, 60, FRAME);
    Values knots = play_read(&play, "Knots", "Position");
    ck_assert_double_lt(mean(knots, 1), -0.5); // The sheet has swung down.
    ck_assert_double_eq(length(knots.at), 0);  // Its pinned corner has not moved.
    double sum = 0;
    for (size_t i = SIDE; i < knots.rows; i++) {
        sum += pow(distance(knots.at + 3 * i, knots.at + 3 * (i - SIDE)) / 0.05 - 1, 2);
    }
    play_end(&play);
    return sqrt(sum / (SIDE * (SIDE - 1)));
}

START_TEST(cloth_stretches_less_with_more_rounds) {
    double few = stretch_after(1);
    double usual = stretch_after(3);
    ck_assert_double_lt(usual, few / 2);
    ck_assert_double_lt(usual, 0.03);
    ck_assert_double_lt(stretch_after(9), usual / 2);
}
END_TEST

// Water

START_TEST(water_in_the_air_gains_momentum_from_gravity_alone) {
    Play play = begin(EXAMPLE("dam_break.mote"));
    play_steps(&play, 15, FRAME);
    play_set(&play, "gravity", -20); // This lifts all the water off the floor while it churns.
    play_steps(&play, 15, FRAME);
    double before = mean(play_read(&play, "Drops", "Velocity"), 1);
    play_set(&play, "gravity", 6);
    play_steps(&play, 10, FRAME);
    ck_assert_double_eq_tol(mean(play_read(&play, "Drops", "Velocity"), 1) - before, -1, 1e-3);
    play_end(&play);
}
END_TEST

START_TEST(water_runs_across_the_tank_and_keeps_its_volume) {
    Play play = begin(EXAMPLE("dam_break.mote"));
    play_set(&play, "viscosity", 0.1);
    play_steps(&play, 150, FRAME);
    Values positions = play_read(&play, "Drops", "Position");
    ck_assert_double_eq_tol(mean(positions, 0), 1, 0.25);
    // A column of 0.6 by 1 metre spreads into a layer 0.3 deep, whose lowest drops have their centres on the floor.
    ck_assert_double_eq_tol(mean(positions, 1), 0.15 - 0.0125, 0.015);
    ck_assert_double_eq_tol(mean(play_read(&play, "Drops", "Density"), 0), 1, 0.02);
    play_end(&play);
}
END_TEST

// Grids

START_TEST(a_blur_keeps_the_mean_colour_and_loses_contrast) {
    Play play = begin(EXAMPLE("blur.mote"));
    play_steps(&play, 1, FRAME);
    Values before = play_read(&play, "Screen", "Color");
    play_steps(&play, 60, FRAME);
    Values after = play_read(&play, "Screen", "Color");
    double squares = 0;
    for (size_t i = 0; i < 4 * after.rows; i++) {
        squares += after.at[i] * after.at[i] - before.at[i] * before.at[i];
    }
    ck_assert_double_lt(squares / (double)after.rows, -0.05);
    for (size_t c = 0; c < 4; c++) {
        ck_assert_double_eq_tol(mean(after, c), mean(before, c), 1e-5);
    }
    play_end(&play);
}
END_TEST

START_TEST(coral_grows_by_just_the_food_that_it_eats) {
    Play play = begin(EXAMPLE("reaction_diffusion.mote"));
    play_steps(&play, 10, FRAME);
    double food = mean(play_read(&play, "Dish", "Food"), 0);
    double coral = mean(play_read(&play, "Dish", "Coral"), 0);
    play_set(&play, "feed", 0);
    play_set(&play, "decay", 0);
    play_steps(&play, 3, FRAME);
    double eaten = food - mean(play_read(&play, "Dish", "Food"), 0);
    ck_assert_double_gt(eaten, 0.05);
    ck_assert_double_eq_tol(mean(play_read(&play, "Dish", "Coral"), 0) - coral, eaten, 1e-5);
    play_end(&play);
}
END_TEST

// Returns the root mean square of the net flow out of each cell.
static double divergence(Play *play) {
    enum { WIDTH = 48 };
    Values flow = play_read(play, "Air", "Flow");
    double sum = 0;
    for (size_t i = 0; i < flow.rows; i++) {
        double right = (i + 1) % WIDTH != 0 ? flow.at[2 * (i + 1)] : 0;
        double up = i + WIDTH < flow.rows ? flow.at[2 * (i + WIDTH) + 1] : 0;
        sum += pow(right - flow.at[2 * i] + up - flow.at[2 * i + 1], 2);
    }
    return sqrt(sum / (double)flow.rows);
}

START_TEST(smoke_rises_on_air_without_divergence) {
    Play play = begin(EXAMPLE("smoke.mote"));
    play_steps(&play, 120, FRAME);
    ck_assert_double_gt(mean(play_read(&play, "Puffs", "Position"), 1), 2 * 0.15); // The spout is at 0.15.
    double usual = divergence(&play);

    play_set(&play, "rounds", 0);
    play_steps(&play, 10, FRAME);
    double neglected = divergence(&play);
    ck_assert_double_lt(usual, neglected / 10);

    play_set(&play, "rounds", 10000);
    play_steps(&play, 1, FRAME);
    ck_assert_double_lt(divergence(&play), neglected / 1000);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_example_gives_one_hash_everywhere, 0, sizeof EXAMPLES / sizeof EXAMPLES[0]);
    tcase_add_test(tests, namespaces_gives_the_row_in_its_comment);
    tcase_add_test(tests, drift_gives_the_positions_in_its_comment);
    tcase_add_test(tests, the_sprinkler_in_assembly_has_the_trajectories_of_its_twin);
    tcase_add_test(tests, ten_thousand_sparks_hold_about_twenty_particles_each);
    tcase_add_test(tests, three_bodies_follow_a_double_precision_loop);
    tcase_add_test(tests, falling_stars_keep_their_momentum);
    tcase_add_test(tests, a_million_points_find_the_nearest_of_ten_thousand);
    tcase_add_test(tests, birds_come_to_fly_as_their_neighbours_do);
    tcase_add_test(tests, cloth_stretches_less_with_more_rounds);
    tcase_add_test(tests, water_in_the_air_gains_momentum_from_gravity_alone);
    tcase_add_test(tests, water_runs_across_the_tank_and_keeps_its_volume);
    tcase_add_test(tests, a_blur_keeps_the_mean_colour_and_loses_contrast);
    tcase_add_test(tests, coral_grows_by_just_the_food_that_it_eats);
    tcase_add_test(tests, smoke_rises_on_air_without_divergence);
}
