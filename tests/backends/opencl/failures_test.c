// When a device fails, each instance either faults or keeps the bits that it has on the reference.
#include <stdlib.h>
#include <string.h>

#include "mote/interpolation.h"
#include "mote/level.h"
#include "mote/opencl.h"
#include "mote/view.h"
#include "tests/backends/opencl/driver.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

static const char EFFECT[] = "user int births = 0; user float[] drift = { 1 };\n"
                             "mesh Floor; colliders Bodies;\n"
                             "grid Heat(size: int2(2, 2)) { int Visits; }\n"
                             "emitter E(capacity: 1000000) {\n"
                             "    emitter_update { spawn(User.births); }\n"
                             "    particle_spawn { Particles.Position = random(float3(0), float3(1)); }\n"
                             "    particle_update {\n"
                             "        Particles.Position.x += User.drift[0];\n"
                             "        int i = Particles.ID & 1;\n"
                             "        Particles.Position.y += Bodies[i].Position.y + Floor.Joints[i].Y.w;\n"
                             "        Particles.Position.z += Floor.raycast(float3(i, 9, 0), -9).Fraction;\n"
                             "        Heat[int2(Particles.ID & 1, 0)].Visits += 1;\n"
                             "    }\n"
                             "    render sprites { }\n"
                             "}\n";

enum { MEMBERS = 4 };

typedef struct Host {
    MoteWorld *world;
    MoteInstance members[MEMBERS];
    int failed_calls;
    bool was_told[MEMBERS]; // The member's MOTE_NOTICE_FAULTED has been polled.
} Host;

static MoteEffect *effect;
static MoteBackend *device;
static MoteBackend *reference;

static void open_backends(void) {
    effect = compile_effect(source_text(EFFECT));
    device = configuration_create_backend((Configuration){.kind = BACKEND_OPENCL});
    reference = configuration_create_backend((Configuration){0});
    ck_assert(mote_opencl_build(device, effect, NULL));
}

static void close_backends(void) {
    mote_backend_destroy(device);
    mote_backend_destroy(reference);
    mote_effect_destroy(effect);
}

static bool succeeds(Host *host, bool result) {
    host->failed_calls += !result;
    return result;
}

// Only one command fails in a run, so a second try succeeds.
#define RETRY(host, call) ck_assert(succeeds(host, call) || (call))

static bool add_member(Host *host, uint32_t member) {
    host->members[member] = mote_instance_create(host->world, effect, &(MoteInstanceDesc){.seed = member}, NULL);
    return mote_instance_is_valid(host->world, host->members[member]);
}

static Host host_begin(MoteBackend *backend) {
    Host host = {.world = mote_world_create(&(MoteWorldDesc){.backend = backend}, NULL)};
    for (uint32_t i = 0; i < MEMBERS; i++) {
        RETRY(&host, add_member(&host, i));
    }
    return host;
}

static void step(Host *host, const int32_t births[MEMBERS]) {
    for (int i = 0; i < MEMBERS; i++) {
        mote_instance_set_named(host->world, host->members[i], "births", MOTE_INT, &births[i], 1, NULL);
    }
    MoteError error = {0};
    ck_assert(succeeds(host, mote_world_step(host->world, 0.125F, &error)) || error.status == MOTE_ERROR_DEVICE);
    for (MoteNotice notice; mote_world_poll(host->world, &notice);) {
        host->was_told[notice.instance.index] |= notice.kind == MOTE_NOTICE_FAULTED;
    }
}

static bool has_faulted(const Host *host, int member) {
    return mote_instance_status(host->world, host->members[member]).faulted;
}

// Returns the number of members that have faulted.
static int assert_right_or_faulted(const Host *host, const Host *control, long label) {
    int faults = 0;
    for (int i = 0; i < MEMBERS; i++) {
        uint64_t found = 0;
        uint64_t expected = 0;
        MoteError reason;
        ck_assert(mote_instance_hash(host->world, host->members[i], &found, NULL));
        ck_assert(mote_instance_hash(control->world, control->members[i], &expected, NULL));
        if (mote_instance_fault(host->world, host->members[i], &reason)) {
            ck_assert_msg(host->was_told[i] && reason.status == MOTE_ERROR_DEVICE, "case %ld, member %d", label, i);
            faults++;
        } else {
            ck_assert_msg(found == expected, "in case %ld, member %d has wrong bits and no fault", label, i);
        }
    }
    return faults;
}

// Member 1 outgrows the device while member 0 plays on, member 2 grows a little and member 3 is paused.
static Host outgrow(MoteBackend *backend) {
    Host host = host_begin(backend);
    step(&host, (const int32_t[]){10, 10, 10, 10});
    mote_instance_set_paused(host.world, host.members[3], true);
    step(&host, (const int32_t[]){1, 100000, 50, 0});
    step(&host, (const int32_t[]){1, 0, 50, 0});
    return host;
}

START_TEST(a_buffer_that_fails_at_first_use_faults_only_the_instance_that_needed_it) {
    Host control = outgrow(reference);
    for (int i = 0; i < 2 * REPORT_COUNT; i++) {
        driver = (DriverShim){.max_buffer_bytes = 1 << 20, .report = (DriverReport)(i / 2), .defers_fills = i % 2};
        Host host = outgrow(device);
        ck_assert_int_eq(assert_right_or_faulted(&host, &control, i), 1);
        ck_assert(has_faulted(&host, 1) && host.failed_calls == 1);
        mote_world_destroy(host.world);
    }
    mote_world_destroy(control.world);
}
END_TEST

// An empty pool has no rows to copy, so nothing but the back end itself uses its buffer before particle_spawn does.
START_TEST(the_first_buffer_of_a_pool_is_tried_before_it_is_shared) {
    const int32_t births[MEMBERS] = {1, 100000, 50, 0};
    Host control = host_begin(reference);
    step(&control, births);
    driver = (DriverShim){.max_buffer_bytes = 1 << 20, .report = REPORT_AT_FINISH};
    Host host = host_begin(device);
    step(&host, births);
    ck_assert(assert_right_or_faulted(&host, &control, 0) == 1 && has_faulted(&host, 1));
    mote_world_destroy(host.world);
    mote_world_destroy(control.world);
}
END_TEST

// A shift that fails while it reads has moved nothing, and one that fails while it writes has moved the owners.
static void shift_origin(Host *host) {
    const float origin[3] = {1, 2, 3};
    if (!succeeds(host, mote_world_shift_origin(host->world, origin, NULL)) &&
        mote_instance_pose(host->world, host->members[0]).position[0] == 0) {
        ck_assert(mote_world_shift_origin(host->world, origin, NULL));
    }
}

// Makes every call that moves or writes rows. Pools grow into free rows and into new buffers, and are repacked in
// place.
static Host do_everything(MoteBackend *backend, const void *snapshot, size_t size) {
    Host host = host_begin(backend);
    step(&host, (const int32_t[]){200, 200, 200, 10});
    step(&host, (const int32_t[]){0, 0, 0, 10});
    mote_instance_set_paused(host.world, host.members[3], true);
    RETRY(&host, mote_instance_restart(host.world, host.members[0], NULL));
    host.was_told[0] = false;
    step(&host, (const int32_t[]){70, 0, 0, 0});
    step(&host, (const int32_t[]){0, 30, 0, 0});
    RETRY(&host, mote_instance_set_named(host.world, host.members[1], "drift", MOTE_FLOAT, &(float){7}, 1, NULL));
    // These two are not tried again, since that would hide what a failure has left.
    succeeds(&host, mote_world_trim(host.world, NULL));
    if (!succeeds(&host, mote_instance_restore(host.world, host.members[0], snapshot, size, NULL)) &&
        !has_faulted(&host, 0)) {
        ck_assert(mote_instance_restore(host.world, host.members[0], snapshot, size, NULL));
    }
    shift_origin(&host);
    step(&host, (const int32_t[]){0, 0, 0, 0});
    succeeds(&host, mote_world_wait(host.world, NULL));
    driver.calls_until_failure = 0;
    step(&host, (const int32_t[]){0, 0, 0, 0});
    return host;
}

START_TEST(no_command_that_fails_leaves_wrong_bits) {
    Host source = outgrow(reference);
    size_t size = mote_instance_snapshot_size(source.world, source.members[2]);
    void *snapshot = malloc(size);
    ck_assert_uint_eq(mote_instance_save(source.world, source.members[2], snapshot, size, NULL), size);
    Host control = do_everything(reference, snapshot, size);
    int survivors = 0;
    long call = 0;
    do {
        driver = (DriverShim){.calls_until_failure = ++call, .report = (DriverReport)_i};
        Host host = do_everything(device, snapshot, size);
        int faults = assert_right_or_faulted(&host, &control, call);
        ck_assert_msg(faults == 0 || host.failed_calls > 0, "call %ld faults an instance, yet nothing failed", call);
        survivors += faults > 0 ? MEMBERS - faults : 0;
        mote_world_destroy(host.world);
    } while (driver.failed_call != NULL);
    ck_assert_int_gt(survivors, 0);
    free(snapshot);
    mote_world_destroy(source.world);
    mote_world_destroy(control.world);
}
END_TEST

// Each frame brings new colliders, joints and vertices, which reach the device when a stage first reads them.
static Host move_level(MoteBackend *backend, DriverShim shim) {
    Host host = host_begin(backend);
    step(&host, (const int32_t[]){20, 20, 30, 10});
    driver = shim;
    for (int frame = 1; frame <= 2; frame++) {
        float y = (float)frame;
        const MotePose pose = {.position = {0, y, 0}};
        const MoteTriangle floor = {.positions = {{-40, y, -40}, {0, y, 40}, {40, y, -40}}};
        const MoteCollider bodies[] = {{.position = {0, y, 0}}, {.position = {0, 2 * y, 0}}};
        ck_assert(mote_world_set_colliders(host.world, "Bodies", bodies, (size_t)frame, NULL) &&
                  mote_world_set_asset_pose(host.world, "Floor", &pose, 0, NULL));
        RETRY(&host, mote_instance_set_asset_pose(host.world, host.members[frame], "Floor", &pose, 0, NULL));
        RETRY(&host, mote_instance_set_asset(host.world, host.members[frame], mote_effect_find_table(effect, "Floor"),
                                             (uint32_t[]){1, 1, 1}, &floor, NULL));
        step(&host, (const int32_t[]){0, 0, 0, 0});
    }
    succeeds(&host, mote_world_wait(host.world, NULL));
    driver.calls_until_failure = 0;
    step(&host, (const int32_t[]){0, 0, 0, 0});
    return host;
}

// The view writes interpolated values to the device, bounds them, culls everything, and writes the state back.
static Host interpolate(MoteBackend *backend, DriverShim shim) {
    Host host = host_begin(backend);
    MoteDrawList *list = mote_draw_list_create(NULL, NULL);
    ck_assert(mote_world_set_interpolation(host.world, MOTE_INTERPOLATE_PARTICLES));
    mote_world_set_blend(host.world, 0.5F);
    step(&host, (const int32_t[]){20, 0, 30, 10});
    driver = shim;
    step(&host, (const int32_t[]){0, 0, 0, 0});
    MoteView view = {.frustum.planes = {{1, 0, 0, -100}}, .all_instances = true, .interpolate = true};
    succeeds(&host, mote_world_pack_view(host.world, &view, list, NULL));
    succeeds(&host, mote_world_wait(host.world, NULL));
    driver.calls_until_failure = 0;
    step(&host, (const int32_t[]){0, 0, 0, 0});
    mote_draw_list_destroy(list);
    return host;
}

// Plays once for each command, with that one failing.
static void fail_each_command(Host (*play)(MoteBackend *backend, DriverShim shim), DriverReport report) {
    Host control = play(reference, (DriverShim){0});
    long call = 0;
    do {
        Host host = play(device, (DriverShim){.calls_until_failure = ++call, .report = report});
        int faults = assert_right_or_faulted(&host, &control, call);
        ck_assert_msg(faults == 0 || host.failed_calls > 0, "call %ld faults an instance, yet nothing failed", call);
        mote_world_destroy(host.world);
    } while (driver.failed_call != NULL);
    mote_world_destroy(control.world);
}

START_TEST(no_command_that_fails_leaves_interpolated_values_in_the_state) {
    fail_each_command(interpolate, (DriverReport)_i);
}
END_TEST

START_TEST(no_command_that_fails_leaves_an_old_level_on_the_device) { fail_each_command(move_level, (DriverReport)_i); }
END_TEST

START_TEST(a_late_failure_reaches_its_world_when_another_world_learns_of_it) {
    Host host = host_begin(device);
    Host other = host_begin(device);
    step(&host, (const int32_t[]){10, 10, 10, 10});
    driver = (DriverShim){.calls_until_failure = 1, .report = REPORT_AT_FINISH};
    step(&host, (const int32_t[]){0, 0, 0, 0});
    ck_assert_int_eq(host.failed_calls, 0);
    ck_assert(!mote_world_wait(other.world, NULL));
    uint64_t hash = 0;
    ck_assert(!mote_world_hash(host.world, &hash, NULL) && has_faulted(&host, 0));
    mote_world_destroy(host.world);
    mote_world_destroy(other.world);
}
END_TEST

START_TEST(a_failure_that_comes_through_the_contexts_callback_faults_the_instances) {
    Host host = host_begin(device);
    step(&host, (const int32_t[]){10, 10, 10, 10});
    driver_notify("the device was lost");
    MoteError error = {0};
    ck_assert(!mote_world_wait(host.world, &error) && has_faulted(&host, 0));
    ck_assert_msg(error.status == MOTE_ERROR_DEVICE && strstr(error.message, "the device was lost"), "%s",
                  error.message);
    mote_world_destroy(host.world);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_backends, close_backends);
    tcase_add_test(tests, a_buffer_that_fails_at_first_use_faults_only_the_instance_that_needed_it);
    tcase_add_test(tests, the_first_buffer_of_a_pool_is_tried_before_it_is_shared);
    tcase_add_loop_test(tests, no_command_that_fails_leaves_wrong_bits, 0, REPORT_COUNT);
    tcase_add_loop_test(tests, no_command_that_fails_leaves_interpolated_values_in_the_state, 0, REPORT_COUNT);
    tcase_add_loop_test(tests, no_command_that_fails_leaves_an_old_level_on_the_device, 0, REPORT_COUNT);
    tcase_add_test(tests, a_failure_that_comes_through_the_contexts_callback_faults_the_instances);
    tcase_add_test(tests, a_late_failure_reaches_its_world_when_another_world_learns_of_it);
}
