// Tests packing into a buffer on the OpenCL device.
#include "backends/opencl/device/api.h"
#include "mote/opencl.h"
#include "tests/runtime/streams/kit.h"

enum { MARGIN = 20, FILLING = 0x5a };

typedef struct Device {
    Play play;
    cl_command_queue queue;
    cl_context context;
} Device;

static Device device_begin(void) {
    Device device = {.play = play_begin(lively_source(), (Configuration){.kind = BACKEND_OPENCL})};
    device.queue = mote_opencl_queue(device.play.backend);
    ck_assert_int_eq(clGetCommandQueueInfo(device.queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &device.context, NULL),
                     CL_SUCCESS);
    play_steps(&device.play, 6, FRAME);
    return device;
}

// Creates a buffer that has `size` bytes between two margins.
static MoteDestination create_buffer(cl_context context, cl_mem_flags flags, size_t size) {
    size_t whole = MARGIN + size + MARGIN;
    void *filling = memset(malloc(whole), FILLING, whole);
    cl_mem buffer = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, whole, filling, NULL);
    free(filling);
    ck_assert_ptr_nonnull(buffer);
    return (MoteDestination){.device_buffer = buffer, .offset = MARGIN, .size = MARGIN + size};
}

static void check_and_release(const Device *device, MoteDestination destination, const unsigned char *expected) {
    size_t whole = destination.size + MARGIN;
    unsigned char *bytes = malloc(whole);
    ck_assert_int_eq(
        clEnqueueReadBuffer(device->queue, destination.device_buffer, CL_TRUE, 0, whole, bytes, 0, NULL, NULL),
        CL_SUCCESS);
    size_t wrong = 0;
    for (size_t i = 0; i < whole; i++) {
        wrong += bytes[i] != (expected && i >= MARGIN && i < destination.size ? expected[i - MARGIN] : FILLING);
    }
    ck_assert_uint_eq(wrong, 0);
    free(bytes);
    clReleaseMemObject(destination.device_buffer);
}

START_TEST(the_hosts_buffers_get_the_references_bytes_with_no_read_back) {
    Device device = device_begin();
    Play reference = play_begin(lively_source(), (Configuration){.kind = BACKEND_REFERENCE});
    play_steps(&reference, 6, FRAME);
    for (uint32_t renderer = 0; renderer < mote_effect_renderer_count(reference.effect); renderer++) {
        MotePackDesc desc = {reference.effect, renderer, &(MoteRecordLayout){.form = MOTE_FORM_EXPANDED},
                             .short_indices = renderer % 2 == 0};
        Output expected = pack_bytes(&reference, desc);
        ck_assert_uint_gt(expected.packed.particle_count, 30);
        desc.effect = device.play.effect;
        desc.records = create_buffer(device.context, CL_MEM_WRITE_ONLY, expected.packed.records_size);
        desc.indices = create_buffer(device.context, CL_MEM_READ_WRITE, expected.packed.indices_size);
        MoteError error;
        assert_done(mote_world_pack(device.play.world, &desc, NULL, &error)); // This lets the scratch memory grow.
        // Only the number of invisible particles has to be read back.
        bool may_hide = mote_layout_find(&mote_effect_renderer(desc.effect, renderer)->streams, "Visible");
        uint64_t read_backs = mote_backend_read_back_count(device.play.backend) + may_hide;
        assert_done(mote_world_pack(device.play.world, &desc, NULL, &error));
        ck_assert_uint_eq(mote_backend_read_back_count(device.play.backend), read_backs);
        check_and_release(&device, desc.records, expected.records);
        check_and_release(&device, desc.indices, expected.indices);
    }
    ck_assert_ptr_null(mote_opencl_queue(reference.backend));
    play_end(&reference);
    play_end(&device.play);
}
END_TEST

START_TEST(an_unsuitable_buffer_is_refused) {
    Device device = device_begin();
    MoteWorld *world = device.play.world;
    MotePackDesc desc = pack_desc(&device.play, "plain");
    MotePacked packed;
    MoteError error;
    assert_done(mote_world_measure_pack(world, &desc, &packed, &error));

    MoteDestination small = create_buffer(device.context, CL_MEM_READ_WRITE, packed.records_size - MARGIN - 4);
    desc.records = small;
    desc.records.size = SIZE_MAX;
    assert_refused(mote_world_pack(world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "of a device buffer that has");
    desc.records.offset = 2;
    assert_refused(mote_world_pack(world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "a multiple of 4");
    check_and_release(&device, small, NULL);

    desc.records = create_buffer(device.context, CL_MEM_READ_ONLY, packed.records_size);
    assert_refused(mote_world_pack(world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "must be writable");
    check_and_release(&device, desc.records, NULL);

    Device other = device_begin();
    desc.records = create_buffer(other.context, CL_MEM_READ_WRITE, packed.records_size);
    assert_refused(mote_world_pack(world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "in the context of");
    check_and_release(&other, desc.records, NULL);
    play_end(&other.play);
    play_end(&device.play);
}
END_TEST

static uint64_t launches_for(uint32_t instances) {
    Play play = play_begin(placed_source(), (Configuration){.kind = BACKEND_OPENCL});
    for (uint32_t i = 0; i < instances; i++) {
        play_set_all(&play, "positions", (double[3 * 200]){0}, 3 * 200 / instances);
        play_add_instance(&play, i);
    }
    play_steps(&play, 1, FRAME);
    uint64_t before = mote_backend_launch_count(play.backend);
    pack_floats(&play, "ribbons", MOTE_FORM_EXPANDED, "Vertex.Position Twice");
    pack_floats(&play, "depth", MOTE_FORM_INSTANCED, "Index");
    uint64_t launches = mote_backend_launch_count(play.backend) - before;
    play_end(&play);
    return launches;
}

START_TEST(launches_do_not_grow_with_instances) { ck_assert_uint_eq(launches_for(100), launches_for(1)); }
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_hosts_buffers_get_the_references_bytes_with_no_read_back);
    tcase_add_test(tests, an_unsuitable_buffer_is_refused);
    tcase_add_test(tests, launches_do_not_grow_with_instances);
}
