// Sends commands to a device, and checks every call that can fail.
#include "backends/opencl/device/queue.h"

#include <assert.h>

// The staging area holds MIN_STAGING words plus UPLOADS_IN_FLIGHT of the largest upload. Its alignment is in words.
enum { MIN_STAGING = 1 << 16, UPLOADS_IN_FLIGHT = 4, STAGING_ALIGNMENT = 4 };

static bool query_device(const MoteClQueue *queue, cl_device_info property, size_t size, void *value,
                         MoteError *error) {
    return mote_cl_check(clGetDeviceInfo(queue->device, property, size, value, NULL), "clGetDeviceInfo", error);
}

static bool read_limits(MoteClQueue *queue, MoteError *error) {
    cl_ulong max_bytes = 0;
    cl_device_type type = 0;
    cl_uint units = 0;
    size_t item_sizes[16] = {0};
    if (!query_device(queue, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof max_bytes, &max_bytes, error) ||
        !query_device(queue, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, error) ||
        !query_device(queue, CL_DEVICE_TYPE, sizeof type, &type, error) ||
        !query_device(queue, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_sizes, item_sizes, error)) {
        return false;
    }
    queue->max_buffer_words = (max_bytes < SIZE_MAX ? max_bytes : SIZE_MAX) / sizeof(uint32_t);
    queue->max_group_size = item_sizes[0] < MAX_GROUP_SIZE ? item_sizes[0] : MAX_GROUP_SIZE;
    queue->is_cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU);
    queue->saturating_groups = (units + (size_t)1) * (queue->is_cpu ? 4 : 16);
    return true;
}

bool mote_cl_queue_open(MoteClQueue *queue, MoteError *error) {
    cl_int status = CL_SUCCESS;
    queue->context = clCreateContext(NULL, 1, &queue->device, NULL, NULL, &status);
    if (!mote_cl_check(status, "clCreateContext", error)) {
        return false;
    }
    queue->commands = clCreateCommandQueue(queue->context, queue->device, 0, &status);
    return mote_cl_check(status, "clCreateCommandQueue", error) && read_limits(queue, error);
}

// OpenCL keeps a released buffer until the commands that use it are done.
static void release_scratch(MoteClQueue *queue, MoteClScratch scratch) {
    if (queue->scratch[scratch]) {
        clReleaseMemObject(queue->scratch[scratch]);
    }
    queue->scratch[scratch] = NULL;
    queue->scratch_words[scratch] = 0;
}

static void release_all_scratch(MoteClQueue *queue) {
    for (MoteClScratch scratch = 0; scratch < MOTE_CL_SCRATCH_COUNT; scratch++) {
        release_scratch(queue, scratch);
    }
}

void mote_cl_queue_close(MoteClQueue *queue) {
    if (queue->commands) {
        clReleaseCommandQueue(queue->commands);
    }
    release_all_scratch(queue);
    if (queue->context) {
        clReleaseContext(queue->context);
    }
    mote_release(&queue->allocator, queue->staging);
}

// Waiting and failures. A failure ends its operation and releases the scratch buffers, since it may be one of those
// that the device cannot hold.

// Waits for all pending commands, and returns whether they succeeded.
static bool check_pending(MoteClQueue *queue, MoteError *error) {
    bool succeeded = mote_cl_check(clFinish(queue->commands), "clFinish", error);
    for (cl_event *event = queue->pending; event < queue->pending + queue->pending_count; event++) {
        cl_int status = CL_COMPLETE;
        succeeded =
            succeeded &&
            mote_cl_check(clGetEventInfo(*event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL),
                          "clGetEventInfo", error) &&
            (status >= CL_COMPLETE || mote_cl_check(status, "a queued command", error));
        clReleaseEvent(*event);
    }
    queue->pending_count = 0;
    return succeeded;
}

static bool fail_with_loss(MoteClQueue *queue) {
    queue->counters->losses++;
    release_all_scratch(queue);
    return false;
}

// Waits without resetting the staging area, which may hold an upload that is not queued yet.
static bool finish_pending(MoteClQueue *queue, MoteError *error) {
    return check_pending(queue, error) || fail_with_loss(queue);
}

bool mote_cl_queue_flush(MoteClQueue *queue, MoteError *error) {
    return mote_cl_check(clFlush(queue->commands), "clFlush", error) || fail_with_loss(queue);
}

bool mote_cl_queue_wait(MoteClQueue *queue, MoteError *error) {
    if (!finish_pending(queue, error)) {
        return false;
    }
    queue->staging_used = 0;
    return true;
}

// Returns where an enqueue is to put its event.
static cl_event *next_event(MoteClQueue *queue) {
    assert(queue->pending_count < MOTE_CL_MAX_PENDING);
    queue->pending[queue->pending_count] = NULL;
    return &queue->pending[queue->pending_count];
}

// Takes the result of an enqueue. After a refusal it waits, because earlier commands may still point to the caller's
// memory, and because the refusal may be the first sign that one of them has failed.
static bool check_enqueued(MoteClQueue *queue, cl_int status, const char *call, MoteError *error) {
    if (!mote_cl_check(status, call, error)) {
        finish_pending(queue, NULL);
        release_all_scratch(queue);
        return false;
    }
    queue->pending_count += queue->pending[queue->pending_count] != NULL;
    return queue->pending_count < MOTE_CL_MAX_PENDING || finish_pending(queue, error);
}

#define ENQUEUE(call, queue, error, ...)                                                                               \
    check_enqueued(queue, call((queue)->commands, __VA_ARGS__, 0, NULL, next_event(queue)), #call, error)

// Buffers

// Many drivers find a buffer's memory only at its first use. Using it alone on an idle device makes a failure show now,
// when it can have harmed nothing else.
static bool make_resident(MoteClQueue *queue, cl_mem buffer, uint64_t words, MoteError *error) {
    static const uint32_t zero = 0;
    size_t last = (size_t)(words - 1) * sizeof zero;
    return finish_pending(queue, error) &&
           ENQUEUE(clEnqueueFillBuffer, queue, error, buffer, &zero, sizeof zero, last, sizeof zero) &&
           check_pending(queue, error);
}

cl_mem mote_cl_queue_create_buffer(MoteClQueue *queue, uint64_t words, void *contents, MoteError *error) {
    assert(words > 0);
    if (words > queue->max_buffer_words) {
        mote_fail(error, MOTE_ERROR_DEVICE, "clCreateBuffer cannot give %llu words; the device's limit is %llu",
                  (unsigned long long)words, (unsigned long long)queue->max_buffer_words);
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem_flags flags = contents ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    cl_mem buffer = clCreateBuffer(queue->context, flags, (size_t)words * sizeof(uint32_t), contents, &status);
    if (!mote_cl_check(status, "clCreateBuffer", error)) {
        return NULL;
    }
    if (!contents && !make_resident(queue, buffer, words, error)) {
        clReleaseMemObject(buffer);
        return NULL;
    }
    return buffer;
}

bool mote_cl_queue_reserve(MoteClQueue *queue, MoteClScratch scratch, uint64_t words, MoteError *error) {
    if (words <= queue->scratch_words[scratch]) {
        return true;
    }
    release_scratch(queue, scratch);
    uint64_t with_margin = words + words / 4 + 1024;
    uint64_t size = with_margin <= queue->max_buffer_words ? with_margin : words;
    queue->scratch[scratch] = mote_cl_queue_create_buffer(queue, size, NULL, error);
    queue->scratch_words[scratch] = queue->scratch[scratch] ? size : 0;
    return queue->scratch[scratch] != NULL;
}

void *mote_cl_queue_begin_upload(MoteClQueue *queue, size_t words, MoteError *error) {
    words = (size_t)mote_cl_divide_up(words, STAGING_ALIGNMENT) * STAGING_ALIGNMENT;
    size_t capacity = mote_block_size(queue->staging) / sizeof(uint32_t);
    size_t wanted = words * UPLOADS_IN_FLIGHT + MIN_STAGING;
    if (wanted > capacity || queue->staging_used + words > capacity) {
        if (!mote_cl_queue_wait(queue, error)) {
            return NULL;
        }
        if (!mote_reserve(&queue->allocator, &queue->staging, wanted, sizeof(uint32_t))) {
            return mote_fail_memory_null(error);
        }
    }
    queue->staging_used += words;
    return queue->staging + queue->staging_used - words;
}

static bool enqueue_write(MoteClQueue *queue, cl_mem buffer, uint64_t first, size_t count, const void *words,
                          MoteError *error) {
    return ENQUEUE(clEnqueueWriteBuffer, queue, error, buffer, CL_FALSE, (size_t)first * sizeof(uint32_t),
                   count * sizeof(uint32_t), words);
}

static bool enqueue_read(MoteClQueue *queue, cl_mem buffer, uint64_t first, size_t size, void *bytes,
                         MoteError *error) {
    return ENQUEUE(clEnqueueReadBuffer, queue, error, buffer, CL_FALSE, (size_t)first * sizeof(uint32_t), size, bytes);
}

bool mote_cl_queue_copy(MoteClQueue *queue, cl_mem to, size_t to_offset, cl_mem from, size_t from_offset, size_t size,
                        MoteError *error) {
    return ENQUEUE(clEnqueueCopyBuffer, queue, error, from, to, from_offset, to_offset, size);
}

bool mote_cl_queue_upload(MoteClQueue *queue, MoteClScratch scratch, const void *staged, size_t words,
                          MoteError *error) {
    return mote_cl_queue_reserve(queue, scratch, words, error) &&
           enqueue_write(queue, queue->scratch[scratch], 0, words, staged, error);
}

bool mote_cl_queue_write(MoteClQueue *queue, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                         size_t stride, MoteError *error) {
    if (count == 0 || to.count == 0) {
        return true;
    }
    bool queued = true;
    for (uint32_t c = 0; queued && c < to.count; c++) {
        queued = enqueue_write(queue, mote_cl_buffer_of(to), to.offset + c * to.stride + start, count,
                               words + c * stride, error);
    }
    return queued && mote_cl_queue_wait(queue, error);
}

bool mote_cl_queue_read(MoteClQueue *queue, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                        size_t stride, MoteError *error) {
    if (count == 0 || from.count == 0) {
        return true;
    }
    bool queued = true;
    for (uint32_t c = 0; queued && c < from.count; c++) {
        queued = enqueue_read(queue, mote_cl_buffer_of(from), from.offset + c * from.stride + start,
                              count * sizeof *words, words + c * stride, error);
    }
    queue->counters->read_backs++;
    return queued && mote_cl_queue_wait(queue, error);
}

bool mote_cl_queue_read_scratch(MoteClQueue *queue, MoteClScratch scratch, uint64_t first, size_t size, void *bytes,
                                MoteError *error) {
    assert(first + mote_cl_divide_up(size, sizeof(uint32_t)) <= queue->scratch_words[scratch]);
    queue->counters->read_backs++;
    return enqueue_read(queue, queue->scratch[scratch], first, size, bytes, error) && mote_cl_queue_wait(queue, error);
}

// Kernels

bool mote_cl_kernel_create(const MoteClQueue *queue, cl_program program, const char *name, MoteClKernel *kernel,
                           MoteError *error) {
    cl_int status = CL_SUCCESS;
    kernel->handle = clCreateKernel(program, name, &status);
    if (!mote_cl_check(status, "clCreateKernel", error)) {
        return false;
    }
    size_t size = 0;
    status =
        clGetKernelWorkGroupInfo(kernel->handle, queue->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, NULL);
    kernel->max_group_size = size < queue->max_group_size ? size : queue->max_group_size;
    kernel->max_group_size += kernel->max_group_size == 0;
    return mote_cl_check(status, "clGetKernelWorkGroupInfo", error);
}

void mote_cl_kernel_release(MoteClKernel kernel) {
    if (kernel.handle) {
        clReleaseKernel(kernel.handle);
    }
}

static void pass(MoteClLaunch *launch, size_t size, const void *value) {
    if (launch->status == CL_SUCCESS) {
        launch->status = clSetKernelArg(launch->kernel->handle, launch->argument_count++, size, value);
    }
}

void mote_cl_pass_buffer(MoteClLaunch *launch, cl_mem buffer) { pass(launch, sizeof(cl_mem), buffer ? &buffer : NULL); }
void mote_cl_pass_word(MoteClLaunch *launch, uint32_t word) { pass(launch, sizeof word, &word); }
void mote_cl_pass_long(MoteClLaunch *launch, uint64_t number) { pass(launch, sizeof number, &number); }

void mote_cl_pass_scratch(MoteClLaunch *launch, MoteClScratch scratch) {
    mote_cl_pass_buffer(launch, launch->queue->scratch[scratch]);
}

void mote_cl_pass_column(MoteClLaunch *launch, MoteColumns column) {
    mote_cl_pass_buffer(launch, mote_cl_buffer_of(column));
    mote_cl_pass_long(launch, column.offset);
}

void mote_cl_pass_columns(MoteClLaunch *launch, MoteColumns columns) {
    mote_cl_pass_column(launch, columns);
    mote_cl_pass_long(launch, columns.stride);
}

bool mote_cl_launch(MoteClLaunch *launch, size_t groups, size_t group_size, size_t layers, MoteError *error) {
    assert(group_size > 0 && group_size <= launch->kernel->max_group_size);
    if (!mote_cl_check(launch->status, "clSetKernelArg", error)) {
        return false;
    }
    const size_t global[2] = {groups * group_size, layers};
    const size_t local[2] = {group_size, 1};
    launch->queue->counters->launches++;
    return ENQUEUE(clEnqueueNDRangeKernel, launch->queue, error, launch->kernel->handle, 2, NULL, global, local);
}
