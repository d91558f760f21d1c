// Tests CollideHeightField on rough ground, against heights that are interpolated in double precision.
#include "tests/compiler/stock/level_kit.h"
#include "tests/support/dice.h"

// The terrain is 24 by 17 m around (1, -2, 3), so a texel is 1 m wide. Its values are scaled by 4.
enum { WIDTH = 24, DEPTH = 17, PARTICLES = 300 };
#define TERRAIN "shape: Level, size: float3(24, 4, 17), center: float3(1, -2, 3)"

// A ridge that is one texel wide, and 400 m high, runs around rough ground and across it at x = 1.5.
static float value_at(int column, int row) {
    Dice dice = {(uint64_t)(row * WIDTH + column)};
    bool is_ridge = column == 1 || column == 12 || column == WIDTH - 2 || row == 1 || row == DEPTH - 2;
    return is_ridge ? 100 : dice_between(&dice, 0, 0.5F);
}

static double height_at(double x, double z) {
    double u = x - 1 + WIDTH / 2.0 - 0.5;
    double v = z - 3 + DEPTH / 2.0 - 0.5;
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        int column = (int)floor(u) + corner % 2;
        int row = (int)floor(v) + corner / 2;
        sum += (1 - fabs(u - column)) * (1 - fabs(v - row)) * value_at(column, row);
    }
    return 4 * sum - 2;
}

static void lay_terrain(Play *play) {
    float values[WIDTH * DEPTH];
    for (int i = 0; i < WIDTH * DEPTH; i++) {
        values[i] = value_at(i % WIDTH, i / WIDTH);
    }
    bind_heights(play, values, WIDTH, DEPTH);
}

// The particles start in the part that is left of the middle ridge.
static Text source_with(const char *spawn, const char *settings) {
    Text text = {0};
    text_print(&text,
               "texture Level; emitter E { emitter_update { SpawnBurst(count: %d); }"
               "    particle_spawn { Particles.Position = random(float3(-8, 0.5, -2), float3(0, 2, 8)); %s }"
               "    particle_update { Gravity(); SolveForcesAndVelocity(); CollideHeightField(" TERRAIN ", %s); } }",
               PARTICLES, spawn, settings);
    return text;
}

static void stay_between_ridges(Play *play, void *context) {
    (void)context;
    lay_terrain(play);
    for (int step = 0; step < 30; step++) {
        play_steps(play, 1, 0.1F);
        Values places = read_all(play, "Position");
        for (size_t i = 0; i < PARTICLES; i++) {
            Vector p = row_of(places, i);
            ck_assert_msg(p.x > -9.5 && p.x < 1.5 && p.z > -4 && p.z < 10 && p.y >= height_at(p.x, p.z),
                          "a particle is at (%g, %g), %g above the ground", p.x, p.z, p.y - height_at(p.x, p.z));
        }
    }
}

// A step is up to 11 m long, and 85 m/s is too slow to get over the top.
START_TEST(no_speed_carries_a_particle_through_a_ridge) {
    Text source = source_with("Particles.Velocity = random(float3(-60, -5, -60), float3(60, 5, 60));",
                              "bounce: saturate(random(-1, 2))");
    play_on(configurations_main(), source_text(source.data), stay_between_ridges, NULL);
    text_release(&source);
}
END_TEST

// One with a radius may rock a little, since its rays find the curved ground at different places.
START_TEST(particles_come_to_rest_on_rough_ground) {
    int rate = _i % 2 ? 240 : 30;
    Text source =
        source_with("", _i / 2 ? "bounce: 0.3, friction: 0.2, particle_radius: 0.05" : "bounce: 0.3, friction: 0.2");
    Play play = play_begin(source_text(source.data), configuration_fastest());
    lay_terrain(&play);
    play_steps(&play, 12 * rate, 1.0F / (float)rate);
    Values before = read_all(&play, "Position");
    play_steps(&play, 7, 1.0F / (float)rate);
    Values places = read_all(&play, "Position");
    Values velocities = read_all(&play, "Velocity");
    for (size_t i = 0; i < PARTICLES; i++) {
        Vector p = row_of(places, i);
        assert_near(p, row_of(before, i), _i / 2 ? 2e-3 : 1e-5);
        assert_near(row_of(velocities, i), (Vector){0}, _i / 2 ? 0.05 : 1e-3);
        ck_assert_double_ge(p.y - height_at(p.x, p.z), _i / 2 ? 0.045 : 0);
        double highest = fmax(fmax(height_at(p.x - 5e-5, p.z), height_at(p.x + 5e-5, p.z)),
                              fmax(height_at(p.x, p.z - 5e-5), height_at(p.x, p.z + 5e-5)));
        ck_assert_msg(_i / 2 || p.y < highest + 5e-5, "a particle hovers by %g", p.y - highest);
    }
    play_end(&play);
    text_release(&source);
}
END_TEST

START_TEST(particles_are_born_on_a_posed_terrain_with_its_normal) {
    const Placement pose = {{5, 1, -2}, {0, 0.7, 0}, {1, 1, 1}};
    Text source =
        source_with("Particles.Position = rotate(Engine.Owner.Rotation, Particles.Position) + float3(5, 9, -2);"
                    "HeightFieldLocation(" TERRAIN ") as L; float3 Particles.Normal = Output.L.Normal;",
                    "friction: 1000");
    Play play = play_begin(source_text(source.data), configuration_fastest());
    lay_terrain(&play);
    pose_level(&play, pose, MOTE_TELEPORT);
    teleport_to(&play, pose);
    play_steps(&play, 3, 0.1F);
    Values places = read_all(&play, "Position");
    Values normals = read_all(&play, "Normal");
    ck_assert_uint_eq(places.rows, PARTICLES);
    for (size_t i = 0; i < PARTICLES; i++) {
        Vector p = turned(times(pose.turn, -1), minus(row_of(places, i), pose.position));
        double height = height_at(p.x, p.z);
        Vector normal = {(height - height_at(p.x + 1e-6, p.z)) / 1e-6, 1, (height - height_at(p.x, p.z + 1e-6)) / 1e-6};
        ck_assert_double_eq_tol(p.y, height, 5e-5);
        assert_near(row_of(normals, i), turned(pose.turn, unit(normal)), 1e-3);
    }
    play_end(&play);
    text_release(&source);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, no_speed_carries_a_particle_through_a_ridge);
    tcase_add_loop_test(tests, particles_come_to_rest_on_rough_ground, 0, 4);
    tcase_add_test(tests, particles_are_born_on_a_posed_terrain_with_its_normal);
}
