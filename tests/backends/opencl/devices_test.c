// Tests the choice of a device, the host's own context, and failures of the driver. Each test is a process of its own,
// so it can choose the drivers before OpenCL starts.
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mote/world.h"
#include "tests/backends/opencl/driver.h"
#include "tests/backends/opencl/scenes.h"
#include "tests/support/configuration.h"
#include "tests/support/suite.h"

#define assert_contains(text, part) ck_assert_msg(strstr(text, part) != NULL, "'%s' lacks '%s'", text, part)

static const MoteOpenclDesc UNCACHED = {.no_cache = true};

static uint32_t list_devices(MoteDevice *devices, uint32_t capacity) {
    uint32_t count = 0;
    MoteError error = {0};
    ck_assert_msg(mote_opencl_list_devices(&UNCACHED, devices, capacity, &count, &error), "%s", error.message);
    return count;
}

static MoteError expect_create_error(MoteOpenclDesc desc) {
    MoteError error = {0};
    ck_assert_ptr_null(mote_backend_create_opencl(&desc, &error));
    return error;
}

static void assert_chooses(const char *wanted, const MoteDevice *expected) {
    MoteBackend *backend = open_device((MoteOpenclDesc){.device = wanted});
    assert_contains(mote_backend_name(backend), expected->name);
    mote_backend_destroy(backend);
}

START_TEST(with_no_platform_the_error_says_what_to_install) {
    setenv("OCL_ICD_VENDORS", MOTE_SOURCE_DIR "/docs", 1); // A folder with no driver in it.
    ck_assert_uint_eq(list_devices(NULL, 0), 0);
    MoteError error = expect_create_error(UNCACHED);
    ck_assert_int_eq(error.status, MOTE_ERROR_UNSUPPORTED);
    assert_contains(error.message, "pocl-opencl-icd");
}
END_TEST

START_TEST(a_device_is_chosen_by_number_or_name_and_a_gpu_comes_first) {
    setenv("POCL_DEVICES", "basic pthread", 1);
    MoteDevice devices[2];
    ck_assert_uint_eq(list_devices(devices, 2), 2);
    ck_assert(devices[0].exact && devices[1].exact && devices[1].kind == MOTE_DEVICE_CPU);
    assert_chooses(NULL, &devices[0]);
    assert_chooses("1", &devices[1]);
    assert_chooses(devices[1].name, &devices[1]);
    driver.gpu = devices[1].name;
    assert_chooses(NULL, &devices[1]);
    assert_chooses("0", &devices[0]);

    assert_contains(expect_create_error((MoteOpenclDesc){.device = "2"}).message, "give a number below 2");
    assert_contains(expect_create_error((MoteOpenclDesc){.device = "abacus"}).message,
                    "no OpenCL device matches 'abacus'");
}
END_TEST

// On a GPU, a whole work-group shares the loops of compaction that a processor gives to one work-item.
START_TEST(compaction_on_a_gpu_keeps_the_order) {
    driver.gpu = "";
    MoteBackend *device = open_device((MoteOpenclDesc){0});
    scene_check((Scene){.source = DYING_EFFECT, .count = 140001, .instances = 2}, device);
    scene_check((Scene){.source = DYING_EFFECT, .count = 90, .instances = 300}, device);
    mote_backend_destroy(device);
}
END_TEST

START_TEST(a_driver_that_is_present_but_does_not_start_is_named) {
    char path[] = "/tmp/mote-XXXXXX.icd";
    int file = mkstemps(path, 4);
    ck_assert(dprintf(file, "libNoSuchDriver.so\n") > 0 && close(file) == 0);
    setenv("OCL_ICD_VENDORS", path, 1);
    MoteError error = expect_create_error(UNCACHED);
    ck_assert_int_eq(remove(path), 0);
    assert_contains(error.message, path);
    assert_contains(error.message, "failed to start");
}
END_TEST

START_TEST(a_driver_that_starts_no_device_is_named) {
    driver.has_no_devices = 1;
    assert_contains(expect_create_error(UNCACHED).message, "'Portable Computing Language' is installed, but failed");
}
END_TEST

START_TEST(a_pool_past_the_largest_allocation_gets_a_clear_error) {
    driver.max_allocation = 1U << 20U;
    MoteBackend *device = open_device((MoteOpenclDesc){0});
    SceneResult result;
    MoteError error = {0};
    ck_assert(!scene_try((Scene){.source = DYING_EFFECT, .count = 200000}, device, &result, &error));
    assert_contains(error.message, "the device's largest allocation is 1 MiB");
    scene_check((Scene){.source = DYING_EFFECT, .count = 2000}, device);
    mote_backend_destroy(device);
}
END_TEST

START_TEST(the_hosts_context_and_queue_are_used_and_retained) {
    cl_platform_id platform = NULL;
    cl_device_id id = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL);
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_context other = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, id, 0, NULL);
    cl_command_queue unordered = clCreateCommandQueue(context, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    assert_contains(expect_create_error((MoteOpenclDesc){.queue = unordered}).message, "in order");
    assert_contains(expect_create_error((MoteOpenclDesc){.context = other, .queue = queue}).message, "another context");

    MoteBackend *device =
        open_device((MoteOpenclDesc){.context = _i == 1 ? context : NULL, .queue = _i == 0 ? queue : NULL});
    cl_context used = NULL;
    clGetCommandQueueInfo(mote_opencl_queue(device), CL_QUEUE_CONTEXT, sizeof(cl_context), &used, NULL);
    ck_assert(used == context && (mote_opencl_queue(device) == queue) == (_i == 0));
    clReleaseCommandQueue(queue);
    clReleaseCommandQueue(unordered);
    clReleaseContext(context);
    clReleaseContext(other);
    scene_check((Scene){.source = DYING_EFFECT, .count = 2000}, device);
    mote_backend_destroy(device);
}
END_TEST

START_TEST(a_failed_build_gives_the_compilers_log) {
    MoteBackend *device = open_device((MoteOpenclDesc){0});
    driver = (DriverShim){.replace = "killed = 0", .with = "killed = no_such_name"};
    SceneResult result;
    MoteError error = {0};
    ck_assert(!scene_try((Scene){.source = DYING_EFFECT, .count = 1}, device, &result, &error));
    ck_assert_int_eq(error.status, MOTE_ERROR_DEVICE);
    assert_contains(error.message, "clBuildProgram");
    assert_contains(error.message, "no_such_name");
    mote_backend_destroy(device);
}
END_TEST

static void assert_reported(const MoteError *error) {
    ck_assert_msg(driver.failed_call != NULL, "no call failed, yet: %s", error->message);
    ck_assert_int_eq(error->status, MOTE_ERROR_DEVICE);
    assert_contains(error->message, driver.failed_call);
    assert_contains(error->message, "CL_OUT_OF_RESOURCES");
}

static void assert_all_released(void) { ck_assert(driver.buffers == 0 && driver.programs == 0 && driver.kernels == 0); }

START_TEST(every_call_that_fails_in_opening_a_device_is_named) {
    long call = 1;
    long recoveries = 0;
    for (driver.failed_call = ""; driver.failed_call != NULL; call++) {
        MoteError error = {0};
        driver = (DriverShim){.calls_until_failure = call};
        MoteBackend *device = mote_backend_create_opencl(&UNCACHED, &error);
        if (device == NULL) {
            assert_reported(&error);
        } else if (driver.failed_call != NULL) { // A pool that cannot grow tries again for each instance alone.
            recoveries++;
        }
        driver.calls_until_failure = 0;
        mote_backend_destroy(device);
        assert_all_released();
    }
    ck_assert_int_lt(recoveries, call / 8);
}
END_TEST

static MoteBackend *open_with_built(const char *source) {
    MoteBackend *device = open_device((MoteOpenclDesc){0});
    MoteEffect *effect = compile_effect(source_text(source));
    MoteError error = {0};
    ck_assert_msg(mote_opencl_build(device, effect, &error), "%s", error.message);
    mote_effect_destroy(effect);
    return device;
}

START_TEST(every_call_that_fails_in_playing_is_named_and_leaves_the_device_usable) {
    const Scene scene = {.source = BUSY_EFFECT, .count = 20, .steps = 2};
    MoteBackend *device = open_with_built(scene.source);
    bool played = false;
    for (long call = 1; !played; call++) {
        SceneResult result;
        MoteError error = {0};
        driver.calls_until_failure = call;
        driver.failed_call = NULL;
        played = scene_try(scene, device, &result, &error);
        if (!played) {
            assert_reported(&error);
        }
    }
    ck_assert_msg(driver.failed_call == NULL, "the failure of %s passed in silence", driver.failed_call);
    driver.calls_until_failure = 0;
    scene_check(scene, device);
    mote_backend_destroy(device);
    assert_all_released();
}
END_TEST

START_TEST(what_was_built_ahead_is_not_built_again_whatever_the_parameters) {
    MoteBackend *device = open_with_built(DYING_EFFECT);
    int sources = driver.sources;
    scene_check((Scene){.source = DYING_EFFECT, .count = 5}, device);
    scene_check((Scene){.source = DYING_EFFECT, .count = 500, .instances = 3}, device);
    ck_assert_int_eq(driver.sources, sources);
    mote_backend_destroy(device);
}
END_TEST

START_TEST(only_an_opencl_back_end_can_build_ahead) {
    MoteBackend *reference = configuration_create_backend((Configuration){0});
    MoteEffect *effect = compile_effect(source_text(DYING_EFFECT));
    MoteError error = {0};
    ck_assert(!mote_opencl_build(reference, effect, &error));
    ck_assert_int_eq(error.status, MOTE_ERROR_ARGUMENT);
    mote_effect_destroy(effect);
    mote_backend_destroy(reference);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_pocl_alone, NULL);
    tcase_add_test(tests, with_no_platform_the_error_says_what_to_install);
    tcase_add_test(tests, a_device_is_chosen_by_number_or_name_and_a_gpu_comes_first);
    tcase_add_test(tests, compaction_on_a_gpu_keeps_the_order);
    tcase_add_test(tests, a_driver_that_is_present_but_does_not_start_is_named);
    tcase_add_test(tests, a_driver_that_starts_no_device_is_named);
    tcase_add_test(tests, a_pool_past_the_largest_allocation_gets_a_clear_error);
    tcase_add_loop_test(tests, the_hosts_context_and_queue_are_used_and_retained, 0, 2);
    tcase_add_test(tests, a_failed_build_gives_the_compilers_log);
    tcase_add_test(tests, every_call_that_fails_in_opening_a_device_is_named);
    tcase_add_test(tests, every_call_that_fails_in_playing_is_named_and_leaves_the_device_usable);
    tcase_add_test(tests, what_was_built_ahead_is_not_built_again_whatever_the_parameters);
    tcase_add_test(tests, only_an_opencl_back_end_can_build_ahead);
}
