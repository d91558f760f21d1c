// Runs a few operations and effects on Oclgrind, a simulated device that reports data races and invalid accesses. It
// stands in for the strictness of a GPU. Each test is a process of its own, so it can choose the driver before OpenCL
// starts.
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/opencl/device/drivers.h"
#include "backends/opencl/device/self_test.h"
#include "tests/backends/opencl/operations.h"
#include "tests/backends/opencl/scenes.h"
#include "tests/runtime/streams/kit.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

static const char *const GROUP_LIMITS[] = {"1", "64", "256"};

typedef struct Oclgrind {
    MoteBackend *device;
    char log[32];
} Oclgrind;

static Oclgrind oclgrind_begin(const char *group_limit, uint64_t launch_work) {
    Oclgrind oclgrind = {.log = "/tmp/mote-oclgrind-XXXXXX"};
    ck_assert_msg(access(OCLGRIND_DRIVER, R_OK) == 0, "install Oclgrind (Debian: oclgrind), and run CMake again");
    ck_assert_int_eq(close(mkstemp(oclgrind.log)), 0);
    setenv("OCL_ICD_VENDORS", OCLGRIND_DRIVER, 1);
    setenv("OCLGRIND_LOG", oclgrind.log, 1);
    setenv("OCLGRIND_MAX_WGSIZE", group_limit, 1);
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_UNIFORM_WRITES", "1", 1); // Even writes of the same value count as a race.
    setenv("OCLGRIND_CHECK_API", "1", 1);
    // The self-test takes long here, so it is left to a test of its own.
    MoteClDevices devices;
    MoteError error;
    assert_done(mote_cl_find_devices(&devices, &error) && devices.count == 1);
    MoteClBackend *opencl =
        mote_opencl_open(devices.ids[0], &(MoteOpenclDesc){.no_cache = true, .launch_work = launch_work}, &error);
    assert_done(opencl != NULL);
    oclgrind.device = &opencl->base;
    return oclgrind;
}

static Text oclgrind_report(Oclgrind *oclgrind) {
    mote_backend_destroy(oclgrind->device);
    Text report = text_read_file(oclgrind->log);
    ck_assert_int_eq(remove(oclgrind->log), 0);
    return report;
}

static void oclgrind_end(Oclgrind *oclgrind) {
    Text report = oclgrind_report(oclgrind);
    ck_assert_msg(report.size == 0, "Oclgrind reports: %.2000s", report.data);
    text_release(&report);
}

START_TEST(the_self_test_passes_without_races) {
    Oclgrind oclgrind = oclgrind_begin("64", 0);
    MoteClVerdict verdict;
    ck_assert(mote_opencl_self_test(mote_opencl_cast(oclgrind.device), &verdict, NULL));
    ck_assert_str_eq(verdict.reason, "");
    oclgrind_end(&oclgrind);
}
END_TEST

START_TEST(operations_are_free_of_races_and_stay_in_bounds) {
    const RangeShape shape = {3, 1100};
    Oclgrind oclgrind = oclgrind_begin(GROUP_LIMITS[_i], 0);
    check_copies(oclgrind.device, shape);
    // The simulator takes minutes for a radix sort in the largest groups, so those sort only in local memory.
    check_sorts(oclgrind.device, (RangeShape){2, _i < 2 ? 2100 : 300});
    check_resolved_sums(oclgrind.device, shape);
    check_neighbor_tables(oclgrind.device, (RangeShape){2, 200});
    oclgrind_end(&oclgrind);
}
END_TEST

START_TEST(effects_are_free_of_races_and_stay_in_bounds) {
    Oclgrind oclgrind = oclgrind_begin(GROUP_LIMITS[_i], 0);
    scene_check((Scene){.source = DYING_EFFECT, .count = 300, .instances = 2}, oclgrind.device);
    scene_check((Scene){.source = DYING_EFFECT, .count = 9, .instances = 33, .steps = 3}, oclgrind.device);
    scene_check((Scene){.source = BUSY_EFFECT, .count = 40, .instances = 2, .steps = 3}, oclgrind.device);
    oclgrind_end(&oclgrind);
}
END_TEST

START_TEST(loops_are_metered_without_races) {
    Oclgrind oclgrind = oclgrind_begin(GROUP_LIMITS[_i], 300000);
    Scene scene = {.source = LOOPING_EFFECT, .count = 300, .instances = 2, .steps = 2, .loop_pass_limit = 25000};
    ck_assert_uint_eq(scene_check(scene, oclgrind.device).faults, 1);
    oclgrind_end(&oclgrind);
}
END_TEST

START_TEST(ray_casts_stay_in_bounds) {
    Oclgrind oclgrind = oclgrind_begin("64", 0);
    Text source = {0};
    text_print(&source, "user int count = 1; mesh Fan {");
    for (int corner = 0; corner < 3; corner++) {
        text_print(&source, "float3 Position%d = {", corner);
        for (int i = 0; i < 80; i++) {
            text_print(&source, "float3(%d, %d, %d),", i % 9 + (corner == 1), i / 9 + (corner == 2), (i + corner) % 2);
        }
        text_print(&source, "};");
    }
    text_print(&source, "} emitter E { emitter_update { spawn(User.count); } particle_update {"
                        "Particles.Position = Fan.raycast(-1, round(random(float3(0), float3(9)))).Place; } }");
    scene_check((Scene){.source = source.data, .count = 20, .steps = 2}, oclgrind.device);
    text_release(&source);
    oclgrind_end(&oclgrind);
}
END_TEST

START_TEST(survivors_cross_a_chunk_without_races) {
    Oclgrind oclgrind = oclgrind_begin("64", 0);
    scene_check((Scene){.source = DYING_EFFECT, .count = 17000, .steps = 3}, oclgrind.device);
    oclgrind_end(&oclgrind);
}
END_TEST

static uint64_t pack_lively(const MoteEffect *effect, MoteBackend *backend, uint64_t seed) {
    Play play = {.world = mote_world_create(&(MoteWorldDesc){.backend = backend}, NULL), .effect = effect};
    LivelyWorld lively = {.dice = {seed}, .max_rate = 3000, .has_random_poses = true};
    uint64_t hash = 0;
    for (int step = 0; step < 3; step++) {
        lively_step(&lively, &play);
        hash ^= pack_at_random(&play, &lively.dice);
    }
    play_end(&play);
    return hash;
}

START_TEST(packing_is_free_of_races_and_stays_in_bounds) {
    Oclgrind oclgrind = oclgrind_begin(GROUP_LIMITS[_i], 0);
    MoteEffect *effect = compile_effect(lively_source());
    MoteBackend *reference = mote_backend_create_reference(NULL, NULL);
    ck_assert(pack_lively(effect, oclgrind.device, (uint64_t)_i) == pack_lively(effect, reference, (uint64_t)_i));
    mote_backend_destroy(reference);
    mote_effect_destroy(effect);
    oclgrind_end(&oclgrind);
}
END_TEST

// Shows that the tests above can fail, with moves that break the rules of `copy`.
START_TEST(oclgrind_reports_races_and_stray_writes) {
    Oclgrind oclgrind = oclgrind_begin("64", 0);
    const MoteBackendFunctions *functions = oclgrind.device->functions;
    const MoteMove moves[] = {{0, MOTE_NONE, 16}, {0, MOTE_NONE, 16}, {64, MOTE_NONE, 1}};
    MoteColumns columns = {functions->create_buffer(oclgrind.device, 16, NULL), 0, 16, 1};
    ck_assert(functions->copy(oclgrind.device, columns, columns, moves, 3, NULL) &&
              functions->wait(oclgrind.device, NULL));
    functions->destroy_buffer(oclgrind.device, columns.buffer);
    Text report = oclgrind_report(&oclgrind);
    ck_assert(report.size > 0 && strstr(report.data, "data race") && strstr(report.data, "Invalid write"));
    text_release(&report);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_self_test_passes_without_races);
    tcase_add_loop_test(tests, operations_are_free_of_races_and_stay_in_bounds, 0, 3);
    tcase_add_loop_test(tests, effects_are_free_of_races_and_stay_in_bounds, 0, 3);
    tcase_add_loop_test(tests, loops_are_metered_without_races, 0, 3);
    tcase_add_test(tests, ray_casts_stay_in_bounds);
    tcase_add_test(tests, survivors_cross_a_chunk_without_races);
    tcase_add_loop_test(tests, packing_is_free_of_races_and_stays_in_bounds, 0, 3);
    tcase_add_test(tests, oclgrind_reports_races_and_stray_writes);
}
