// The OpenCL back end's functions, and its life on one device.
#include "backends/opencl/device/opencl.h"

#include "backends/opencl/translator/library.h"

// A device that does a hundred billion operations a second needs under a tenth of a second for these.
static const uint64_t DEFAULT_LAUNCH_WORK = UINT64_C(1) << 33U;

static const char *const SERVICE_NAMES[MOTE_SERVICE_COUNT] = {
    [MOTE_SERVICE_COPY_ROWS] = "copy_rows",
    [MOTE_SERVICE_RESOLVE_SUMS] = "resolve_sums",
    [MOTE_SERVICE_MARK_ROWS] = "mark_rows",
    [MOTE_SERVICE_RANK_STRIPS] = "rank_strips",
    [MOTE_SERVICE_LIST_SELECTED] = "list_selected",
    [MOTE_SERVICE_CLOSE_GAPS] = "close_gaps",
    [MOTE_SERVICE_RETURN_SPILLED] = "return_spilled",
    [MOTE_SERVICE_SORT_STRIPS] = "sort_strips",
    [MOTE_SERVICE_MERGE_RUNS] = "merge_runs",
    [MOTE_SERVICE_FILL_NEIGHBORS] = "fill_neighbors",
    [MOTE_SERVICE_PROBE_ARITHMETIC] = "probe_arithmetic",
    [MOTE_SERVICE_LIST_PARTICLES] = "list_particles",
    [MOTE_SERVICE_SORT_PARTICLE_STRIPS] = "sort_particle_strips",
    [MOTE_SERVICE_TAKE_ORDER] = "take_order",
    [MOTE_SERVICE_LINK_RIBBONS] = "link_ribbons",
    [MOTE_SERVICE_PACK_RECORDS] = "pack_records",
    [MOTE_SERVICE_PACK_INDICES] = "pack_indices",
};

static MoteQueue *queue_of(MoteBackend *backend) { return &((MoteOpencl *)backend)->queue; }

static void release_services(MoteOpencl *opencl, cl_program *program, MoteService first, MoteService end) {
    for (MoteService service = first; service < end; service++) {
        mote_kernel_release(opencl->services[service]);
        opencl->services[service] = (MoteKernel){0};
    }
    if (*program) {
        clReleaseProgram(*program);
    }
    *program = NULL;
}

static void destroy(MoteBackend *backend) {
    MoteOpencl *opencl = (MoteOpencl *)backend;
    MoteAllocator allocator = opencl->queue.allocator;
    if (opencl->queue.commands) {
        mote_queue_wait(&opencl->queue, NULL);
    }
    mote_opencl_release_programs(opencl);
    release_services(opencl, &opencl->service_program, 0, MOTE_SERVICE_LIST_PARTICLES);
    release_services(opencl, &opencl->packing_program, MOTE_SERVICE_LIST_PARTICLES, MOTE_SERVICE_COUNT);
    mote_queue_close(&opencl->queue);
    mote_backend_destroy(backend->host);
    mote_release(&allocator, opencl->outcomes);
    mote_release(&allocator, opencl->selected);
    mote_release(&allocator, opencl);
}

static MoteBuffer *create_buffer(MoteBackend *backend, uint64_t words, MoteError *error) {
    return (MoteBuffer *)(void *)mote_queue_create_buffer(queue_of(backend), words, NULL, error);
}

static void destroy_buffer(MoteBackend *backend, MoteBuffer *buffer) {
    (void)backend;
    if (buffer) {
        clReleaseMemObject((cl_mem)(void *)buffer);
    }
}

static bool write_rows(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                       size_t stride, MoteError *error) {
    return mote_queue_write(queue_of(backend), to, start, count, words, stride, error);
}

static bool read_rows(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                      size_t stride, MoteError *error) {
    return mote_queue_read(queue_of(backend), from, start, count, words, stride, error);
}

static bool wait_for_device(MoteBackend *backend, MoteError *error) {
    return mote_queue_wait(queue_of(backend), error);
}

static const MoteBackendFunctions FUNCTIONS = {
    .destroy = destroy,
    .prepare = mote_opencl_prepare,
    .release_prepared = mote_opencl_release_prepared,
    .create_buffer = create_buffer,
    .destroy_buffer = destroy_buffer,
    .write = write_rows,
    .read = read_rows,
    .copy = mote_opencl_copy,
    .run = mote_opencl_run,
    .select = mote_opencl_select,
    .resolve_sums = mote_opencl_resolve_sums,
    .build_neighbors = mote_opencl_build_neighbors,
    .arrange = mote_opencl_arrange,
    .pack = mote_opencl_pack,
    .wait = wait_for_device,
};

void *mote_opencl_queue(const MoteBackend *backend) {
    bool is_opencl = backend && backend->functions->pack == mote_opencl_pack;
    return is_opencl ? ((const MoteOpencl *)backend)->queue.commands : NULL;
}

static bool build_services(MoteOpencl *opencl, const unsigned char *kernels, cl_program *program, MoteService first,
                           MoteService end, MoteError *error) {
    MoteText text = {.bytes.allocator = opencl->queue.allocator};
    mote_cl_write_library(&text, (MoteClLibraryNeeds){.tables = true});
    mote_text_print(&text, "%s", (const char *)kernels);
    MoteBytes source;
    if (!mote_text_finish(&text, &source, error)) {
        return false;
    }
    const char *options = first == 0 ? opencl->builder.service_options : opencl->builder.options;
    *program = mote_program_build(&opencl->builder, &opencl->queue, source, options, error);
    mote_bytes_release(&source);
    bool built = *program != NULL;
    for (MoteService service = first; built && service < end; service++) {
        built = mote_kernel_create(&opencl->queue, *program, SERVICE_NAMES[service], &opencl->services[service], error);
    }
    if (!built) {
        release_services(opencl, program, first, end);
    }
    return built;
}

bool mote_opencl_build_packing(MoteOpencl *opencl, MoteError *error) {
    return opencl->packing_program || build_services(opencl, mote_cl_packing_text, &opencl->packing_program,
                                                     MOTE_SERVICE_LIST_PARTICLES, MOTE_SERVICE_COUNT, error);
}

MoteOpencl *mote_opencl_open(cl_device_id device, const MoteOpenclDesc *desc, MoteError *error) {
    MoteAllocator allocator = mote_allocator_or_default(&desc->allocator);
    MoteOpencl *opencl = mote_allocate(&allocator, 1, sizeof *opencl);
    if (!opencl) {
        mote_fail_memory(error);
        return NULL;
    }
    opencl->base.functions = &FUNCTIONS;
    opencl->launch_work = desc->launch_work ? desc->launch_work : DEFAULT_LAUNCH_WORK;
    opencl->queue = (MoteQueue){.allocator = allocator, .counters = &opencl->base, .device = device};
    if (!mote_queue_open(&opencl->queue, error) || !mote_builder_start(&opencl->builder, &opencl->queue, desc, error) ||
        !build_services(opencl, mote_cl_utilities_text, &opencl->service_program, 0, MOTE_SERVICE_LIST_PARTICLES,
                        error)) {
        destroy(&opencl->base);
        return NULL;
    }
    return opencl;
}
