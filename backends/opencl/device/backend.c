// Creates and destroys the back end on one device, builds its utility kernels, and lists its operations.
#include "backends/opencl/device/opencl.h"

#include <assert.h>

#include "backends/opencl/translator/library.h"

// A device that does 10^11 operations a second needs under a tenth of a second for this many.
static const uint64_t DEFAULT_LAUNCH_WORK = UINT64_C(1) << 33U;

static const char *const UTILITY_NAMES[MOTE_CL_UTILITY_COUNT] = {
#define NAME(constant, name) #name,
    MOTE_CL_UTILITIES(NAME)
#undef NAME
};

static MoteClQueue *queue_of(MoteBackend *backend) { return &((MoteClBackend *)backend)->queue; }

static void release_utilities(MoteClBackend *opencl, cl_program *program, MoteClUtility first, MoteClUtility end) {
    for (MoteClUtility utility = first; utility < end; utility++) {
        mote_cl_kernel_release(opencl->utilities[utility]);
        opencl->utilities[utility] = (MoteClKernel){0};
    }
    if (*program) {
        clReleaseProgram(*program);
    }
    *program = NULL;
}

// Also accepts a back end that mote_opencl_open has only partly created.
static void destroy(MoteBackend *backend) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteAllocator allocator = opencl->queue.allocator;
    if (opencl->queue.commands) {
        mote_cl_queue_wait(&opencl->queue, NULL);
    }
    mote_opencl_release_programs(opencl, true);
    release_utilities(opencl, &opencl->utility_program, 0, MOTE_CL_LIST_PARTICLES);
    release_utilities(opencl, &opencl->packing_program, MOTE_CL_LIST_PARTICLES, MOTE_CL_UTILITY_COUNT);
    mote_cl_queue_close(&opencl->queue);
    mote_backend_destroy(backend->host);
    MOTE_RELEASE_ALL(&allocator, opencl->outcomes, opencl->selected, opencl);
}

static MoteBuffer *create_buffer(MoteBackend *backend, uint64_t words, MoteError *error) {
    return (MoteBuffer *)(void *)mote_cl_queue_create_buffer(queue_of(backend), words, NULL, error);
}

static void destroy_buffer(MoteBackend *backend, MoteBuffer *buffer) {
    (void)backend;
    if (buffer) {
        clReleaseMemObject((cl_mem)(void *)buffer);
    }
}

static bool write_rows(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                       size_t stride, MoteError *error) {
    return mote_cl_queue_write(queue_of(backend), to, start, count, words, stride, error);
}

static bool read_rows(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                      size_t stride, MoteError *error) {
    return mote_cl_queue_read(queue_of(backend), from, start, count, words, stride, error);
}

static bool wait_for_device(MoteBackend *backend, MoteError *error) {
    return mote_cl_queue_wait(queue_of(backend), error);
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
    .drop_invisible = mote_opencl_drop_invisible,
    .pack = mote_opencl_pack,
    .wait = wait_for_device,
};

void *mote_opencl_queue(const MoteBackend *backend) {
    bool is_opencl = backend && backend->functions->pack == mote_opencl_pack;
    return is_opencl ? ((const MoteClBackend *)backend)->queue.commands : NULL;
}

// Builds the program of the utility kernels from `first` to before `end`. On failure, `*program` is NULL.
static bool build_utilities(MoteClBackend *opencl, const unsigned char *kernels, cl_program *program,
                            MoteClUtility first, MoteClUtility end, MoteError *error) {
    assert(*program == NULL && first < end);
    MoteText text = {.bytes.allocator = opencl->queue.allocator};
    mote_cl_write_library(&text, (MoteClLibraryNeeds){.tables = true});
    mote_text_print(&text, "%s", (const char *)kernels);
    MoteBytes source;
    if (!mote_text_finish(&text, &source, error)) {
        return false;
    }
    const char *options = first == 0 ? opencl->builder.utility_options : opencl->builder.options;
    *program = mote_cl_program_build(&opencl->builder, &opencl->queue, source, options, error);
    mote_bytes_release(&source);
    bool built = *program != NULL;
    for (MoteClUtility utility = first; built && utility < end; utility++) {
        built =
            mote_cl_kernel_create(&opencl->queue, *program, UTILITY_NAMES[utility], &opencl->utilities[utility], error);
    }
    if (!built) {
        release_utilities(opencl, program, first, end);
    }
    return built;
}

bool mote_opencl_build_packing(MoteClBackend *opencl, MoteError *error) {
    return opencl->packing_program || build_utilities(opencl, mote_cl_packing_text, &opencl->packing_program,
                                                      MOTE_CL_LIST_PARTICLES, MOTE_CL_UTILITY_COUNT, error);
}

MoteClBackend *mote_opencl_open(cl_device_id device, const MoteOpenclDesc *desc, MoteError *error) {
    MoteAllocator allocator = mote_allocator_or_default(&desc->allocator);
    MoteClBackend *opencl = mote_allocate(&allocator, 1, sizeof *opencl);
    if (!opencl) {
        return mote_fail_memory_null(error);
    }
    opencl->base.functions = &FUNCTIONS;
    opencl->launch_work = desc->launch_work ? desc->launch_work : DEFAULT_LAUNCH_WORK;
    opencl->queue = (MoteClQueue){.allocator = allocator, .counters = &opencl->base, .device = device};
    if (!mote_cl_queue_open(&opencl->queue, error) ||
        !mote_cl_builder_init(&opencl->builder, &opencl->queue, desc, error) ||
        !build_utilities(opencl, mote_cl_utilities_text, &opencl->utility_program, 0, MOTE_CL_LIST_PARTICLES, error)) {
        destroy(&opencl->base);
        return NULL;
    }
    return opencl;
}
