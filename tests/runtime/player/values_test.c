// Tests the inputs and outputs of an instance: parameters, assets, attributes, bounds, the origin and the profile.
#include <math.h>
#include <stdio.h>

#include "tests/runtime/player/kit.h"

static void on_main_back_ends(const char *text, Scenario *scenario) {
    MoteCompileDesc source = source_text(text);
    source.path = EXAMPLE("values.mote");
    play_on(configurations_main(), source, scenario, NULL);
}

static void assert_values(Values values, const double *expected, size_t count) {
    ck_assert_uint_eq(values.rows * values.width, count);
    for (size_t i = 0; i < count; i++) {
        ck_assert_msg(fabs(values.at[i] - expected[i]) < 1e-5, "component %zu is %g, not %g", i, values.at[i],
                      expected[i]);
    }
}

#define ASSERT_READS(play, table, name, ...)                                                                           \
    assert_values(play_read(play, table, name), (const double[]){__VA_ARGS__},                                         \
                  sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

// Parameters and assets

START_TEST(a_parameter_takes_only_its_own_type) {
    Play play = play_begin(busy_source(), configuration_fastest());
    MoteWorld *world = play.world;
    MoteInstance one = play.instance;
    uint32_t rate = mote_effect_find_parameter(play.effect, "rate");
    uint32_t windy = mote_effect_find_parameter(play.effect, "windy");
    uint32_t starts = mote_effect_find_parameter(play.effect, "starts");
    uint64_t before = play_hash(&play);
    float values[6] = {0};
    MoteError error;
    ck_assert(!mote_instance_set_int(world, one, rate, 1) && !mote_instance_set_float(world, one, windy, 1));
    ck_assert(!mote_instance_set_float(world, one, starts, 1) && !mote_instance_set_bool(world, one, MOTE_NONE, true));
    assert_refused(mote_instance_set_named(world, one, "rat", MOTE_FLOAT, values, 1, &error), MOTE_ERROR_ARGUMENT,
                   "'rat'");
    assert_refused(mote_instance_set_named(world, one, "rate", MOTE_FLOAT, values, 2, &error), MOTE_ERROR_ARGUMENT,
                   "not 2");
    assert_refused(mote_instance_set_named(world, one, "rate", MOTE_FLOAT, NULL, 1, &error), MOTE_ERROR_ARGUMENT,
                   "NULL");
    assert_refused(mote_instance_set_named(world, one, "starts", MOTE_INT, values, 3, &error), MOTE_ERROR_ARGUMENT,
                   "float3[]");
    assert_refused(mote_instance_set_named(world, one, "starts", MOTE_FLOAT, values, 4, &error), MOTE_ERROR_ARGUMENT,
                   "multiple of 3");

    int32_t flag = 0;
    ck_assert(mote_instance_get_parameter(world, one, windy, &flag, 1) == 1 && flag == 1);
    ck_assert(mote_instance_get_parameter(world, one, starts, values, 5) == 6 && values[0] == 0);
    ck_assert(mote_instance_get_parameter(world, one, starts, values, 6) == 6 && values[0] == 1 && values[4] == 1);
    ck_assert(mote_instance_set_parameter(world, one, starts, MOTE_FLOAT, values, 3, NULL));
    ck_assert_uint_ne(play_hash(&play), before);
    ck_assert(mote_instance_set_parameter(world, one, starts, MOTE_FLOAT, values, 6, NULL));
    ck_assert_uint_eq(play_hash(&play), before);
    play_end(&play);
}

static void resize_arrays(Play *play, void *context) {
    (void)context;
    MoteInstance first = play->instance;
    double numbers[100];
    for (int i = 0; i < 100; i++) {
        numbers[i] = i;
    }
    for (uint32_t count = 0; count <= 100; count += 20) {
        play_add_instance(play, 0);
        play_set_all(play, "list", numbers, 1);
        play_set_all(play, "list", numbers, count);
        play_steps(play, 1, 1);
        ASSERT_READS(play, "E", "Last", count > 0 ? count - 1 : 0, count, count > 0 ? count - 1 : 0);
    }
    play->instance = first;
    ASSERT_READS(play, "E", "Last", 8, 2, 8);
}

START_TEST(each_instance_has_its_own_array) {
    on_main_back_ends(
        "user int[] list = { 7, 8 };"
        "emitter E(capacity: 1) { emitter_update { spawn(1); int Emitter.Last = User.list[User.list.Count - 1]; }"
        "particle_update { int3 Particles.Last = int3(User.list[User.list.Count - 1 + Engine.ExecIndex],"
        "    User.list.Count, Emitter.Last); } }",
        resize_arrays);
}

static void replace_texture(Play *play, void *context) {
    (void)context;
    uint32_t table = mote_effect_find_table(play->effect, "T");
    const float texels[] = {0, 0, 0, 0, 1, 2, 3, 4};
    MoteInstance untouched = play->instance;
    MoteError error;
    play_add_instance(play, 0);
    assert_done(
        mote_instance_set_asset(play->world, play->instance, table, (const uint32_t[]){2, 1, 1}, texels, &error));
    play_steps(play, 1, 1);
    ASSERT_READS(play, "E", "Color", 0.5, 1, 1.5, 2);
    ASSERT_READS(play, "E", "Texels", 2, 1);

    assert_refused(
        mote_instance_set_asset(play->world, play->instance, table, (const uint32_t[]){2, 0, 1}, texels, &error),
        MOTE_ERROR_ARGUMENT, "2 x 0 x 1");
    assert_refused(mote_instance_set_asset(play->world, play->instance, table, (const uint32_t[]){65536, 65536, 1},
                                           texels, &error),
                   MOTE_ERROR_LIMIT, "limit");
    assert_refused(mote_instance_set_asset(play->world, play->instance, mote_effect_find_table(play->effect, "E"), NULL,
                                           NULL, &error),
                   MOTE_ERROR_ARGUMENT, "'E' is not a texture");
    assert_done(mote_instance_set_asset(play->world, play->instance, table, NULL, NULL, &error));
    play_steps(play, 1, 1);
    uint64_t hash = play_hash(play);
    play->instance = untouched;
    ck_assert_uint_eq(play_hash(play), hash);
}

START_TEST(a_texture_is_replaced_for_one_instance) {
    on_main_back_ends(
        "texture T(file: \"checker.png\");"
        "emitter E(capacity: 1) { emitter_update { spawn(1); } particle_update {"
        "    Particles.Color = T.sample(float2(0.5 + Engine.ExecIndex, 0.5)); int2 Particles.Texels = T.Size; } }",
        replace_texture);
}

START_TEST(programs_see_what_the_host_sets) {
    Play play =
        play_begin(source_text("system_update { float4 System.Seen = float4(Engine.QualityLevel,"
                               "Engine.Owner.LODDistance, Engine.Seed, Engine.Owner.Velocity.z); }"
                               "emitter E { emitter_update { float Emitter.Seen = Engine.Emitter.SpawnCountScale; } }"),
                   configuration_fastest());
    play_anew(&play, (MoteInstanceDesc){.seed = 5, .pose.velocity = {0, 0, 6}});
    mote_instance_set_quality(play.world, play.instance, 3);
    mote_instance_set_lod_distance(play.world, play.instance, 4);
    mote_instance_set_spawn_scale(play.world, play.instance, 0.5f);
    play_steps(&play, 1, 1);
    assert_values(play_read_value(&play, NULL, "Seen", (MoteType){MOTE_FLOAT, 4}), (const double[]){3, 4, 5, 6}, 4);
    assert_values(play_read_value(&play, "E", "Seen", (MoteType){MOTE_FLOAT, 1}), (const double[]){0.5}, 1);
    play_end(&play);
}

// Reading

static void read_attributes(Play *play, void *context) {
    (void)context;
    play_steps(play, 2, 1);
    ASSERT_READS(play, "E", "ID", 0, 1);
    ASSERT_READS(play, "E", "NormalizedAge", 0.5, 0.25);
    ASSERT_READS(play, "E", "Alive", 1, 1);
    ASSERT_READS(play, "E", "Odd", 0, 1);
    ASSERT_READS(play, "E", "Axis", 0, 1, 0, 0, 1, 0);

    int32_t buffer[2] = {-1, -1};
    MoteError error;
    assert_refused(mote_instance_read(play->world, play->instance, 0, "ID", buffer, 7, &error), MOTE_ERROR_ARGUMENT,
                   "8 bytes");
    assert_refused(mote_instance_read(play->world, play->instance, 0, "Even", buffer, 8, &error), MOTE_ERROR_ARGUMENT,
                   "'Even'");
    assert_refused(mote_instance_read(play->world, play->instance, MOTE_NONE, "ID", buffer, 8, &error),
                   MOTE_ERROR_ARGUMENT, "no table");
    ck_assert_int_eq(buffer[0], -1);
}

START_TEST(attributes_are_read_whether_or_not_they_are_stored) {
    on_main_back_ends("emitter E { emitter_update { spawn(1); }"
                      "particle_spawn { Particles.Lifetime = 4; bool Particles.Odd = Particles.ID == 1; } }",
                      read_attributes);
}

// Bounds. The particles are at x = 1, 2 and infinity. The owner is at y = 10, with a quarter turn about z.

typedef struct Box {
    const char *settings;
    const char *render;
    MoteBounds expected;
} Box;

static const Box BOXES[] = {
    {"", "", {{-1.5f, -2.5f, -2.5f}, {4.5f, 2.5f, 2.5f}}},
    {", space: local", "", {{-2.5f, 8.5f, -2.5f}, {2.5f, 14.5f, 2.5f}}},
    {"", "render sprites { Render.Size *= 1 + Particles.ID; }", {{-3, -5, -5}, {7, 5, 5}}},
    {", space: local", "render sprites { Render.Size = 0; }", {{0, 11, 0}, {0, 12, 0}}},
};

static void measure_box(Play *play, void *context) {
    const Box *box = context;
    MoteBounds bounds;
    play_add_instance(play, 0);
    ck_assert(mote_instance_bounds(play->world, play->instance, &bounds, NULL) && bounds.min[0] > bounds.max[0]);
    mote_instance_teleport(play->world, play->instance,
                           &(MotePose){{0, 10, 0}, {0, 0, sqrtf(0.5f), sqrtf(0.5f)}, {0}, {0}});
    play_steps(play, 1, 1);
    uint64_t hash = play_hash(play);
    MoteError error = {0};
    assert_done(mote_instance_bounds(play->world, play->instance, &bounds, &error));
    for (int axis = 0; axis < 3; axis++) {
        ck_assert_float_eq_tol(bounds.min[axis], box->expected.min[axis], 1e-5f);
        ck_assert_float_eq_tol(bounds.max[axis], box->expected.max[axis], 1e-5f);
    }
    ck_assert_uint_eq(play_hash(play), hash);
}

START_TEST(bounds_hold_each_particle_at_the_size_that_is_drawn) {
    char text[400];
    Box box = BOXES[_i];
    snprintf(text, sizeof text,
             "emitter E(capacity: 3%s) { emitter_update { spawn(3); } particle_spawn { Particles.Size = float2(3, 4);"
             "Particles.Position = float3(2.0 / (2 - Particles.ID), 0, 0); } %s }",
             box.settings, box.render);
    play_on(configurations_main(), source_text(text), measure_box, &box);
}

// The origin

static void shift_origin(Play *play, void *context) {
    (void)context;
    play_anew(play, (MoteInstanceDesc){.pose.position = {100, 0, 0}});
    play_steps(play, 1, 1);
    play_send(play, "Hit", (const double[]){130, 0, 0}, 3);
    MoteError error;
    assert_refused(mote_world_shift_origin(play->world, (const float[]){0, NAN, 0}, &error), MOTE_ERROR_ARGUMENT,
                   "finite");
    assert_done(mote_world_shift_origin(play->world, (const float[]){96, 1, 0}, &error));
    ASSERT_READS(play, "Attached", "Position", 5, 5, 5);
    play_steps(play, 1, 1);
    ASSERT_READS(play, "World", "Position", 6, -1, 0, 5, -1, 0);
    ASSERT_READS(play, "World", "Travelled", 2, 1);
    ASSERT_READS(play, "Child", "Position", 34, -1, 0, 5, -1, 0);
    ASSERT_READS(play, "World", "Nearest", 0, 0);
}

START_TEST(shifting_the_origin_moves_all_that_is_in_world_space) {
    on_main_back_ends(
        "event Hit { float3 Position; } neighbors Near(of: World, cell: 1);"
        "emitter Child { on Hit(births: 1); particle_spawn { Particles.Position = Source.Position; } }"
        "emitter World { emitter_update { spawn(1); }"
        "    particle_spawn { int Particles.Nearest = Near.nearest(Particles.Position, 1); }"
        "    particle_update { Particles.Position.x += 1; emit Child(1);"
        "        float Particles.Travelled = distance(Particles.Position, Particles.Initial.Position); }"
        "    stage Look { if (Particles.ID == 0) Particles.Nearest = Near.nearest(Particles.Position, 0); } }"
        "emitter Attached(space: local) { emitter_update { spawn(1); }"
        "    particle_spawn { Particles.Position = 5 + Particles.ID; } }",
        shift_origin);
}

// The profile

START_TEST(a_profile_names_stages_modules_and_lines_and_changes_no_result) {
    Play play = play_begin(source_file(EXAMPLE("fireworks.mote")), configuration_fastest());
    play_steps(&play, 150, FRAME);
    uint64_t plain = play_hash(&play);
    ck_assert_uint_eq(mote_world_read_profile(play.world, play.effect, NULL, 0), 0);
    play_restart(&play, 0);
    mote_world_set_profiling(play.world, true);
    play_steps(&play, 150, FRAME);
    ck_assert_uint_eq(play_hash(&play), plain);

    MoteProfileEntry entries[100];
    size_t count = mote_world_read_profile(play.world, play.effect, entries, 100);
    ck_assert(count < 100 && count == mote_world_read_profile(play.world, play.effect, entries, 1));
    double flying = 0;
    for (const MoteProfileEntry *entry = entries; entry < entries + count; entry++) {
        ck_assert_double_ge(entry->seconds, 0);
        if (strcmp(entry->emitter, "Stars") == 0 && strcmp(entry->module, "Fly") == 0) {
            ck_assert(strcmp(entry->stage, "particle_update") == 0 && strstr(entry->file, "fireworks") &&
                      entry->line > 0);
            flying += entry->seconds;
        }
    }
    ck_assert_double_gt(flying, 0);
    play_end(&play);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_parameter_takes_only_its_own_type);
    tcase_add_test(tests, each_instance_has_its_own_array);
    tcase_add_test(tests, a_texture_is_replaced_for_one_instance);
    tcase_add_test(tests, programs_see_what_the_host_sets);
    tcase_add_test(tests, attributes_are_read_whether_or_not_they_are_stored);
    tcase_add_loop_test(tests, bounds_hold_each_particle_at_the_size_that_is_drawn, 0, sizeof BOXES / sizeof *BOXES);
    tcase_add_test(tests, shifting_the_origin_moves_all_that_is_in_world_space);
    tcase_add_test(tests, a_profile_names_stages_modules_and_lines_and_changes_no_result);
}
