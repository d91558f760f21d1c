// Tests which assets are uploaded to a device, by counting the writes of an OpenCL back end.
#include "tests/runtime/assets/kit.h"
#include "vm/backend.h"
#include "vm/error.h"

static struct {
    MoteBackendFunctions real;
    MoteBackendFunctions counting;
    size_t words_written;
    MoteBuffer *written; // The buffer of the last write, until it is destroyed.
    bool fails;
} device;

static bool count_write(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                        size_t stride, MoteError *error) {
    device.words_written += (size_t)count * to.count;
    device.written = to.buffer;
    return device.fails ? mote_fail(error, MOTE_ERROR_DEVICE, "the write failed")
                        : device.real.write(backend, to, start, count, words, stride, error);
}

static void note_destruction(MoteBackend *backend, MoteBuffer *buffer) {
    device.written = buffer == device.written ? NULL : device.written;
    device.real.destroy_buffer(backend, buffer);
}

static MoteBackend *device_create(void) {
    memset(&device, 0, sizeof device);
    MoteBackend *backend = configuration_create_backend((Configuration){.kind = BACKEND_OPENCL});
    device.counting = device.real = *backend->functions;
    device.counting.write = count_write;
    device.counting.destroy_buffer = note_destruction;
    backend->functions = &device.counting;
    return backend;
}

START_TEST(a_device_gets_an_asset_once_for_all_effects_instances_and_worlds) {
    MoteBackend *backend = device_create();
    MoteEffect *effects[] = {compile_effect(source_text(PROBE)), compile_effect(source_text("event First {}" PROBE))};
    MoteAsset *field = uniform_field(20, 5, NULL);
    MoteWorld *worlds[2];
    MoteInstance instance = {0};
    for (size_t w = 0; w < 2; w++) {
        worlds[w] = mote_world_create(&(MoteWorldDesc){.backend = backend}, NULL);
        bind_world(worlds[w], "Wind", field);
        for (uint32_t i = 0; i < 6; i++) {
            instance = world_add(worlds[w], effects[i % 2], i);
            bind_instance(worlds[w], instance, "Wind", i < 3 ? field : NULL);
        }
        ck_assert_float_eq(probe(worlds[w], instance), 5);
    }
    mote_asset_release(field);
    mote_world_destroy(worlds[_i]);
    ck_assert_float_eq(probe(worlds[!_i], instance), 5);
    ck_assert_uint_eq(device.words_written, (size_t)20 * 20 * 20 * 3);
    ck_assert_ptr_nonnull(device.written);
    mote_world_remove_effect(worlds[!_i], effects[0]);
    mote_world_remove_effect(worlds[!_i], effects[1]);
    bind_world(worlds[!_i], "Wind", NULL);
    ck_assert_ptr_null(device.written);
    mote_world_destroy(worlds[!_i]);
    mote_backend_destroy(backend);
    mote_effect_destroy(effects[0]);
    mote_effect_destroy(effects[1]);
}

START_TEST(a_device_gets_only_what_its_programs_read) {
    MoteBackend *backend = device_create();
    MoteEffect *effect = compile_effect(
        source_text(PROBE_FIELD "texture Drawn(size: int2(1, 1)) { float4 Color = { float4(1) }; }"
                                "points Read { float2 at = { float2(1, 2), float2(3, 4) }; }"
                                "system_update { float System.Seen = Wind[int3(0, 0, 0)].x; }"
                                "emitter E { emitter_update { spawn(1); } render sprites(texture: Drawn) {}"
                                "    particle_update { Particles.Position.xy = Read[Particles.ID].at; } }"));
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.backend = backend}, NULL);
    MoteAsset *field = uniform_field(4, 5, NULL);
    MoteInstance instance = world_add(world, effect, 0);
    bind_world(world, "Wind", field);
    ck_assert(mote_instance_set_asset(world, instance, mote_effect_find_table(effect, "Drawn"), (uint32_t[]){1, 1, 1},
                                      (float[]){1, 2, 3, 4}, NULL));
    world_steps(world, 2);
    ck_assert_uint_eq(device.words_written, 4);
    mote_world_destroy(world);
    mote_backend_destroy(backend);
    mote_asset_release(field);
    mote_effect_destroy(effect);
}

START_TEST(a_failed_upload_changes_no_binding) {
    MoteBackend *backend = device_create();
    MoteEffect *effect = compile_effect(source_text(PROBE));
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.backend = backend}, NULL);
    MoteAsset *field = uniform_field(4, 5, NULL);
    MoteInstance instance = world_add(world, effect, 0);
    MoteError error;
    device.fails = true;
    assert_refused(mote_world_bind_asset(world, "Wind", field, &error), MOTE_ERROR_DEVICE, "write failed");
    assert_refused(mote_instance_bind_asset(world, instance, "Wind", field, &error), MOTE_ERROR_DEVICE, "write failed");
    device.fails = false;
    ck_assert_float_eq(probe(world, instance), 1);
    bind_world(world, "Wind", field);
    ck_assert_float_eq(probe(world, instance), 5);
    mote_world_destroy(world);
    mote_backend_destroy(backend);
    mote_asset_release(field);
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_device_gets_an_asset_once_for_all_effects_instances_and_worlds, 0, 2);
    tcase_add_test(tests, a_device_gets_only_what_its_programs_read);
    tcase_add_test(tests, a_failed_upload_changes_no_binding);
}
