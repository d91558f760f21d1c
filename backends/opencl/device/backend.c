// Creates and destroys the back end on one device, builds its utility kernels, and lists its operations.
#include "backends/opencl/device/run.h"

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

// Also accepts a back end that mote_opencl_open has only partly created.
static void destroy(MoteBackend *backend) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteAllocator allocator = opencl->queue.allocator;
    mote_cl_queue_wait(&opencl->queue, NULL);
    mote_cl_list_release(&opencl->own_list);
    for (MoteClUtility utility = 0; utility < MOTE_CL_UTILITY_COUNT; utility++) {
        mote_cl_kernel_release(opencl->utilities[utility]);
    }
    mote_cl_program_release(&opencl->programs, opencl->utility_program);
    mote_cl_program_release(&opencl->programs, opencl->packing_program);
    mote_cl_programs_destroy(&opencl->programs);
    mote_cl_queue_close(&opencl->queue);
    mote_backend_destroy(backend->host);
    mote_release(&allocator, opencl);
}

// Buffers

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

static bool begin_read(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                       size_t stride, MoteError *error) {
    return mote_cl_queue_begin_read(queue_of(backend), from, start, count, words, stride, error);
}

static bool read_rows(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                      size_t stride, MoteError *error) {
    return count == 0 || from.count == 0 ||
           (begin_read(backend, from, start, count, words, stride, error) &&
            mote_cl_queue_wait(queue_of(backend), error));
}

static bool wait_for_device(MoteBackend *backend, MoteError *error) {
    return mote_cl_queue_wait(queue_of(backend), error);
}

static void end_step(MoteBackend *backend) { mote_cl_queue_end_step(queue_of(backend)); }

// Lists

MoteClList *mote_opencl_begin_operation(MoteBackend *backend) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    if (opencl->recording) {
        return opencl->recording;
    }
    mote_cl_list_clear(&opencl->own_list);
    return &opencl->own_list;
}

bool mote_opencl_end_operation(MoteBackend *backend, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    return opencl->recording ||
           (mote_cl_list_submit(&opencl->own_list, error) && mote_cl_list_finish(&opencl->own_list, error));
}

static MoteClBackend *owner_of(const MoteCommandList *list) {
    return (MoteClBackend *)((const MoteClList *)list)->queue->counters;
}

static MoteCommandList *create_list(MoteBackend *backend, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteClList *list = mote_allocate(&opencl->queue.allocator, 1, sizeof *list);
    if (!list) {
        return mote_fail_memory_null(error);
    }
    mote_cl_list_init(list, &opencl->queue, opencl->utilities);
    return &list->base;
}

static void destroy_list(MoteCommandList *list) {
    mote_cl_list_release((MoteClList *)list);
    mote_release(&owner_of(list)->queue.allocator, list);
}

static void begin_list(MoteCommandList *list) {
    assert(!owner_of(list)->recording);
    owner_of(list)->recording = (MoteClList *)list;
    mote_cl_list_clear((MoteClList *)list);
}

static uint32_t mark_list(const MoteCommandList *list) { return ((const MoteClList *)list)->command_count; }
static void rewind_list(MoteCommandList *list, uint32_t mark) { mote_cl_list_rewind((MoteClList *)list, mark); }

static bool submit_list(MoteCommandList *list, MoteError *error) {
    owner_of(list)->recording = NULL;
    return mote_cl_list_submit((MoteClList *)list, error);
}

static bool is_list_pending(const MoteCommandList *list) { return mote_cl_list_is_pending((const MoteClList *)list); }
static bool finish_list(MoteCommandList *list, MoteError *error) {
    return mote_cl_list_finish((MoteClList *)list, error);
}

static const MoteListFunctions LIST_FUNCTIONS = {
    .create = create_list,
    .destroy = destroy_list,
    .begin = begin_list,
    .mark = mark_list,
    .rewind = rewind_list,
    .count_births = mote_cl_record_birth_count,
    .submit = submit_list,
    .is_pending = is_list_pending,
    .finish = finish_list,
};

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
    .resolve_sums = mote_opencl_resolve_sums,
    .build_neighbors = mote_opencl_build_neighbors,
    .arrange = mote_opencl_arrange,
    .drop_invisible = mote_opencl_drop_invisible,
    .pack = mote_opencl_pack,
    .wait = wait_for_device,
    .lists = &LIST_FUNCTIONS,
    .begin_preparing = mote_opencl_begin_preparing,
    .go_on_preparing = mote_opencl_go_on_preparing,
    .upload = mote_opencl_upload,
    .begin_read = begin_read,
    .end_step = end_step,
    .extensions.supports_ping_pong = true,
};

MoteClBackend *mote_opencl_cast(const MoteBackend *backend) {
    return backend && backend->functions->pack == mote_opencl_pack ? (MoteClBackend *)backend : NULL;
}

void *mote_opencl_queue(const MoteBackend *backend) {
    const MoteClBackend *opencl = mote_opencl_cast(backend);
    return opencl ? opencl->queue.commands : NULL;
}

// Utility kernels

static MoteClProgram *add_utilities(MoteClBackend *opencl, const unsigned char *kernels, MoteClProgram wanted,
                                    MoteError *error) {
    MoteText text = {.bytes.allocator = opencl->queue.allocator};
    mote_cl_write_library(&text, (MoteClLibraryNeeds){.tables = true});
    mote_text_print(&text, "%s", (const char *)kernels);
    wanted.plan_words = MOTE_CL_FIXED_PLAN_WORDS;
    return mote_text_finish(&text, &wanted.source, error) ? mote_cl_program_acquire(&opencl->programs, wanted, error)
                                                          : NULL;
}

// Builds a program, and creates those of its kernels from `first` to before `end` that are missing.
static bool create_utilities(MoteClBackend *opencl, MoteClProgram *program, MoteClUtility first, MoteClUtility end,
                             MoteError *error) {
    bool created = mote_cl_program_build(&opencl->programs, program, error);
    for (MoteClUtility utility = first; created && utility < end; utility++) {
        MoteClKernel *kernel = &opencl->utilities[utility];
        created = kernel->handle ||
                  mote_cl_kernel_create(&opencl->queue, program->handle, UTILITY_NAMES[utility], kernel, error);
    }
    return created;
}

bool mote_opencl_add_packing(MoteClBackend *opencl, MoteError *error) {
    if (!opencl->packing_program) {
        MoteClProgram wanted = {.group_sizes = {PACK_GROUP_SIZE, PACK_GROUP_SIZE}};
        opencl->packing_program = add_utilities(opencl, mote_cl_packing_text, wanted, error);
    }
    return opencl->packing_program != NULL;
}

bool mote_opencl_build_packing(MoteClBackend *opencl, MoteError *error) {
    return mote_opencl_add_packing(opencl, error) &&
           create_utilities(opencl, opencl->packing_program, MOTE_CL_LIST_PARTICLES, MOTE_CL_UTILITY_COUNT, error);
}

static bool build_utilities(MoteClBackend *opencl, MoteError *error) {
    bool is_cpu = opencl->queue.is_cpu;
    MoteClProgram wanted = {.group_sizes = {is_cpu ? 1 : MOTE_CL_SMALL_GROUP_SIZE, is_cpu ? 1 : MAX_GROUP_SIZE}};
    opencl->utility_program = add_utilities(opencl, mote_cl_utilities_text, wanted, error);
    return opencl->utility_program &&
           create_utilities(opencl, opencl->utility_program, 0, MOTE_CL_LIST_PARTICLES, error);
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
    mote_cl_list_init(&opencl->own_list, &opencl->queue, opencl->utilities);
    opencl->own_list.has_wide_cells = true; // Finding out would cost a wait.
    MoteCpuDesc one_thread = {.thread_count = 1, .allocator = desc->allocator};
    opencl->base.host = mote_backend_create_cpu(desc->cpu ? desc->cpu : &one_thread, error);
    if (!opencl->base.host || !mote_cl_queue_open(&opencl->queue, desc->context, desc->queue, error) ||
        !mote_cl_builder_init(&opencl->programs.builder, &opencl->queue, desc, error) ||
        !build_utilities(opencl, error)) {
        destroy(&opencl->base);
        return NULL;
    }
    opencl->base.max_buffer_words = opencl->queue.max_buffer_words;
    return opencl;
}
