// Tests effects on an OpenCL device, at sizes and in shapes that the small test effects do not reach.
#include <stdlib.h>

#include "tests/backends/opencl/scenes.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

static MoteBackend *device;

static void set_up(void) { device = open_device((MoteOpenclDesc){0}); }
static void tear_down(void) { mote_backend_destroy(device); }

START_TEST(survivors_keep_their_order_across_strips_work_groups_and_chunks) {
    static const uint32_t counts[] = {1, 16, 17, 255, 256, 257, 1025, 65536, 65537};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        scene_check((Scene){.source = DYING_EFFECT, .count = counts[i], .instances = 2}, device);
    }
}
END_TEST

START_TEST(more_than_a_million_particles_match_the_reference) {
    scene_check((Scene){.source = DYING_EFFECT, .count = 1100003}, device);
}
END_TEST

START_TEST(neighbors_grids_and_events_match_the_reference) {
    scene_check((Scene){.source = BUSY_EFFECT, .count = 2000, .instances = 3}, device);
    scene_check((Scene){.source = BUSY_EFFECT, .count = 20, .instances = 200}, device);
}
END_TEST

START_TEST(launches_and_read_backs_do_not_grow_with_instances) {
    const char *const sources[] = {DYING_EFFECT, BUSY_EFFECT, LOOPING_EFFECT};
    SceneResult few = scene_play((Scene){.source = sources[_i], .count = 70, .instances = 10}, device);
    SceneResult many = scene_play((Scene){.source = sources[_i], .count = 70, .instances = 1000}, device);
    ck_assert_uint_gt(few.launches, 0);
    // Among more instances, one is likelier to outgrow its rows, or to need another pass of the sort. A large
    // new buffer is tried before its use, which takes two waits.
    ck_assert_uint_le(many.launches, few.launches + few.launches / 4);
    ck_assert_uint_le(many.read_backs, few.read_backs + 2);
}
END_TEST

START_TEST(a_stage_without_kills_needs_no_read_back) {
    const char *source = "user int count = 1;\n"
                         "emitter Dust(capacity: 9000) {\n"
                         "    emitter_update { if (Engine.Step == 1) spawn(User.count); }\n"
                         "    particle_update { Particles.Position.x += Engine.DeltaTime; }\n"
                         "}\n";
    SceneResult result = scene_check((Scene){.source = source, .count = 3000, .instances = 5}, device);
    ck_assert_uint_eq(result.launches, 1);
    ck_assert_uint_eq(result.read_backs, 0);
}
END_TEST

START_TEST(work_spread_over_many_launches_gives_the_same_bits) {
    const char *const sources[] = {DYING_EFFECT, BUSY_EFFECT, LOOPING_EFFECT};
    Scene scene = {.source = sources[_i], .count = 1500, .instances = 3};
    MoteBackend *throttled = open_device((MoteOpenclDesc){.launch_work = 1000});
    ck_assert_uint_gt(scene_check(scene, throttled).launches, scene_play(scene, device).launches);
    mote_backend_destroy(throttled);
}
END_TEST

// Both scenes have the same code and as many particles, so only the passes made can tell the launches apart.
START_TEST(long_loops_end_a_launch_early) {
    const char *source = "user int count = 1;\n"
                         "emitter Dust(capacity: 30000) {\n"
                         "    emitter_update { spawn(30000); }\n"
                         "    particle_update { for (int i = 0; i < User.count; i++) Particles.Position.x += 1; }\n"
                         "}\n";
    MoteBackend *throttled = open_device((MoteOpenclDesc){.launch_work = 1U << 26U});
    ck_assert_uint_gt(scene_check((Scene){.source = source, .count = 300, .steps = 1}, throttled).launches,
                      scene_check((Scene){.source = source, .count = 2, .steps = 1}, throttled).launches);
    mote_backend_destroy(throttled);
}
END_TEST

START_TEST(an_endless_loop_faults_its_instance_alone) {
    ck_assert_uint_eq(scene_check((Scene){.source = ENDLESS_EFFECT, .count = 600, .instances = 3}, device).faults, 1);
}
END_TEST

START_TEST(the_loop_budget_is_exact) {
    const uint64_t passes = (uint64_t)10 * (80 * 60 + 79 * 80 / 2); // The passes of 800 particles in their first step.
    Scene scene = {.source = LOOPING_EFFECT, .count = 800, .steps = 1, .loop_pass_limit = passes};
    ck_assert_uint_eq(scene_check(scene, device).faults, 0);
    scene.loop_pass_limit = passes - 1;
    ck_assert_uint_eq(scene_check(scene, device).faults, 1);
    scene.loop_pass_limit = (UINT64_C(1) << 32U) + 5; // The low word runs out, and borrows.
    ck_assert_uint_eq(scene_check(scene, device).faults, 0);
}
END_TEST

START_TEST(a_stage_may_use_more_tables_than_a_kernel_has_arguments) {
    enum { GRIDS = 40 }; // Each grid is read and scattered into, which takes two bindings.
    Text source = {0};
    for (int i = 0; i < GRIDS; i++) {
        text_print(&source, "grid G%d(size: int2(%d, 1)) { int Value; }\n", i, i + 1);
    }
    text_print(&source, "user int count = 1; emitter Dust { emitter_update { spawn(User.count); } particle_update {\n");
    for (int i = 0; i < GRIDS; i++) {
        text_print(&source, "G%d[int2(%d, 0)].Value += G%d[int2(0)].Value + %d;\n", i, i / 2, GRIDS - 1 - i, i + 1);
    }
    text_print(&source, "} }\n");
    scene_check((Scene){.source = source.data, .count = 20, .instances = 2}, device);
    text_release(&source);
}
END_TEST

START_TEST(blocks_may_nest_deeper_than_a_compiler_takes_braces) {
    enum { LEVELS = 24 }; // Each level has a loop and a branch.
    Text source = {0};
    text_print(&source, "user int count = 1; emitter Dust { emitter_update { spawn(User.count); } particle_update {\n");
    for (int i = 0; i < LEVELS; i++) {
        text_print(&source, "for (int i = 0; i < (Particles.ID == %d ? 2 : 1); i++) { if (Particles.ID < %d) {\n", i,
                   2 * LEVELS - i);
    }
    text_repeat(&source, "Particles.Position.x += 1; } else { Particles.Position.y += 1; break; } }\n", LEVELS);
    text_print(&source, "} }\n");
    scene_check((Scene){.source = source.data, .count = 2 * LEVELS + 2}, device);
    text_release(&source);
}
END_TEST

START_TEST(names_that_opencl_reserves_or_that_begin_alike_do_no_harm) {
    const char *source = "user int count = 1; user float restrict = 2; user float __LINE__ = 3;\n"
                         "emitter kernel { emitter_update { spawn(User.count); } stage global {\n"
                         "    float Particles.a_b = User.restrict; float Particles.a.b = User.__LINE__;\n"
                         "    float Particles.a_name_that_is_longer_than_a_kernel_keeps_1 = 1;\n"
                         "    float Particles.a_name_that_is_longer_than_a_kernel_keeps_2 = 2;\n"
                         "} stage plan { float2 Particles.v = 1; float Particles.v_x = 2; } }\n";
    scene_check((Scene){.source = source, .count = 3}, device);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, survivors_keep_their_order_across_strips_work_groups_and_chunks);
    tcase_add_test(tests, more_than_a_million_particles_match_the_reference);
    tcase_add_test(tests, neighbors_grids_and_events_match_the_reference);
    tcase_add_loop_test(tests, launches_and_read_backs_do_not_grow_with_instances, 0, 3);
    tcase_add_test(tests, a_stage_without_kills_needs_no_read_back);
    tcase_add_loop_test(tests, work_spread_over_many_launches_gives_the_same_bits, 0, 3);
    tcase_add_test(tests, long_loops_end_a_launch_early);
    tcase_add_test(tests, an_endless_loop_faults_its_instance_alone);
    tcase_add_test(tests, the_loop_budget_is_exact);
    tcase_add_test(tests, a_stage_may_use_more_tables_than_a_kernel_has_arguments);
    tcase_add_test(tests, names_that_opencl_reserves_or_that_begin_alike_do_no_harm);
    tcase_add_test(tests, blocks_may_nest_deeper_than_a_compiler_takes_braces);
}
