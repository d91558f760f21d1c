// Sends commands to a device, and checks every call that can fail.
#include "backends/opencl/device/queue.h"

#include <assert.h>

enum {
    // The first sizes of the staging area, in words, and of the list of pending commands.
    MIN_STAGING = 1 << 16,
    MIN_PENDING = 1 << 10,
    // A host that queues this much without a step has to wait.
    MAX_STAGING = 1 << 26,
    MAX_PENDING = 1 << 18,
    // A buffer of up to this many words is not tried before its first use.
    SMALL_BUFFER = 1 << 16,
};

// Opening and closing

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

bool mote_cl_queue_open(MoteClQueue *queue, cl_context context, cl_command_queue commands, MoteError *error) {
    if (!mote_reserve(&queue->allocator, &queue->staging, MIN_STAGING, sizeof(uint32_t)) ||
        !mote_reserve(&queue->allocator, &queue->pending, MIN_PENDING, sizeof(cl_event))) {
        return mote_fail_memory(error);
    }
    cl_int status = context ? clRetainContext(context) : CL_SUCCESS;
    context = context ? context : clCreateContext(NULL, 1, &queue->device, mote_cl_alarm_raise, &queue->alarm, &status);
    if (!mote_cl_check(status, "clCreateContext", error)) {
        return false;
    }
    queue->context = context;
    status = commands ? clRetainCommandQueue(commands) : CL_SUCCESS;
    commands = commands ? commands : clCreateCommandQueue(context, queue->device, 0, &status);
    if (!mote_cl_check(status, "clCreateCommandQueue", error)) {
        return false;
    }
    queue->commands = commands;
    return read_limits(queue, error);
}

static void reset_staging(MoteClQueue *queue) {
    mote_release_all(&queue->allocator, (void *const *)queue->outgrown, queue->outgrown_count);
    queue->outgrown_count = 0;
    queue->staging_used = 0;
}

void mote_cl_queue_close(MoteClQueue *queue) {
    if (queue->commands) {
        clReleaseCommandQueue(queue->commands);
    }
    if (queue->context) {
        clReleaseContext(queue->context);
    }
    reset_staging(queue);
    MOTE_RELEASE_ALL(&queue->allocator, queue->staging, (void *)queue->pending);
}

// Waiting

// Waits for all pending commands, and returns whether they succeeded.
static bool check_pending(MoteClQueue *queue, MoteError *error) {
    if (queue->pending_count > 0) {
        // In Mesa 22.3, clFinish returns at once if all commands have been flushed.
        clEnqueueMarkerWithWaitList(queue->commands, 0, NULL, NULL);
    }
    bool succeeded = mote_cl_check(clFinish(queue->commands), "clFinish", error);
    for (cl_event *event = queue->pending; event < queue->pending + queue->pending_count; event++) {
        cl_int status = CL_COMPLETE;
        if (*event) {
            succeeded =
                succeeded &&
                mote_cl_check(clGetEventInfo(*event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL),
                              "clGetEventInfo", error) &&
                (status >= CL_COMPLETE || mote_cl_check(status, "a queued command", error));
            clReleaseEvent(*event);
        }
    }
    queue->pending_count = 0;
    queue->waits++;
    queue->counters->read_backs++;
    reset_staging(queue);
    return mote_cl_alarm_check(&queue->alarm, succeeded ? error : NULL) && succeeded;
}

static bool fail_with_loss(MoteClQueue *queue) {
    queue->counters->losses++;
    return false;
}

bool mote_cl_queue_wait(MoteClQueue *queue, MoteError *error) {
    bool succeeded = queue->pending_count > 0 ? check_pending(queue, error) : mote_cl_alarm_check(&queue->alarm, error);
    return succeeded || fail_with_loss(queue);
}

bool mote_cl_queue_flush(MoteClQueue *queue, MoteError *error) {
    if (mote_cl_check(clFlush(queue->commands), "clFlush", error)) {
        return true;
    }
    check_pending(queue, NULL);
    return fail_with_loss(queue);
}

// Waiting when either list is half full keeps both from growing in a world whose steps have no other wait.
void mote_cl_queue_end_step(MoteClQueue *queue) {
    bool is_long = queue->outgrown_count > 0 ||
                   queue->staging_used * sizeof(uint32_t) > mote_block_size(queue->staging) / 2 ||
                   queue->pending_count * sizeof(cl_event) > mote_block_size((void *)queue->pending) / 2;
    if ((is_long && queue->waits == queue->waits_at_end) || atomic_load(&queue->alarm.state) != 0) {
        mote_cl_queue_wait(queue, NULL);
    }
    queue->waits_at_end = queue->waits;
}

// Queueing

// Makes room for one more pending command. That waits if there is no other way.
static bool reserve_event(MoteClQueue *queue, MoteError *error) {
    bool has_room = queue->pending_count < MAX_PENDING &&
                    mote_reserve(&queue->allocator, &queue->pending, queue->pending_count + 1, sizeof(cl_event));
    if (!has_room && !mote_cl_queue_wait(queue, error)) {
        return false;
    }
    queue->pending[queue->pending_count] = NULL;
    return true;
}

// Takes the result of an enqueue. After a refusal it waits, because earlier commands may still point to the caller's
// memory, and because the refusal may be the first sign that one of them has failed.
static bool check_enqueued(MoteClQueue *queue, cl_int status, const char *call, MoteError *error) {
    if (mote_cl_check(status, call, error)) {
        queue->pending_count++;
        return true;
    }
    mote_cl_alarm_check(&queue->alarm, NULL); // Some drivers report a refusal in both ways.
    mote_cl_queue_wait(queue, NULL);
    return false;
}

#define ENQUEUE(call, queue, error, ...)                                                                               \
    (reserve_event(queue, error) &&                                                                                    \
     check_enqueued(queue, call((queue)->commands, __VA_ARGS__, 0, NULL, (queue)->pending + (queue)->pending_count),   \
                    #call, error))

// Buffers

// Many drivers find a buffer's memory only at its first use. Using it alone on an idle device makes a failure show now,
// when it can have harmed nothing else.
static bool make_resident(MoteClQueue *queue, cl_mem buffer, uint64_t words, MoteError *error) {
    static const uint32_t zero = 0;
    size_t last = (size_t)(words - 1) * sizeof zero;
    return mote_cl_queue_wait(queue, error) &&
           ENQUEUE(clEnqueueFillBuffer, queue, error, buffer, &zero, sizeof zero, last, sizeof zero) &&
           check_pending(queue, error);
}

cl_mem mote_cl_queue_create_buffer(MoteClQueue *queue, uint64_t words, void *contents, MoteError *error) {
    enum { WORDS_IN_MIB = 1 << 18 };
    assert(words > 0);
    if (words > queue->max_buffer_words) {
        mote_fail(error, MOTE_ERROR_DEVICE,
                  "a buffer of %llu MiB is needed, and the device's largest allocation is %llu MiB; use fewer "
                  "particles or cells, or run the effect on the CPU",
                  (unsigned long long)mote_cl_divide_up(words, WORDS_IN_MIB),
                  (unsigned long long)queue->max_buffer_words / WORDS_IN_MIB);
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem_flags flags = contents ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    atomic_uintptr_t *muted = mote_cl_alarm_mute(&queue->alarm);
    cl_mem buffer = clCreateBuffer(queue->context, flags, (size_t)words * sizeof(uint32_t), contents, &status);
    mote_cl_alarm_unmute(muted);
    if (!mote_cl_check(status, "clCreateBuffer", error)) {
        return NULL;
    }
    if (!contents && words > SMALL_BUFFER && !make_resident(queue, buffer, words, error)) {
        clReleaseMemObject(buffer);
        return NULL;
    }
    return buffer;
}

// Returns staging memory, or NULL. No wait may come between this and the upload that uses it.
static uint32_t *allocate_staging(MoteClQueue *queue, size_t words, MoteError *error) {
    size_t capacity = mote_block_size(queue->staging) / sizeof(uint32_t);
    if (queue->staging_used + words > capacity && capacity >= MAX_STAGING && !mote_cl_queue_wait(queue, error)) {
        return NULL;
    }
    if (queue->staging_used + words > capacity) {
        uint32_t *larger = mote_allocate_raw(&queue->allocator, 2 * (capacity + words), sizeof(uint32_t));
        if (!larger) {
            return mote_fail_memory_null(error);
        }
        queue->outgrown[queue->outgrown_count++] = queue->staging;
        queue->staging = larger;
        queue->staging_used = 0;
    }
    queue->staging_used += words;
    return queue->staging + queue->staging_used - words;
}

bool mote_cl_queue_upload(MoteClQueue *queue, cl_mem to, size_t offset, const void *bytes, size_t size,
                          MoteError *error) {
    uint32_t *staged =
        reserve_event(queue, error) ? allocate_staging(queue, (size_t)mote_cl_divide_up(size, 4), error) : NULL;
    return staged &&
           ENQUEUE(clEnqueueWriteBuffer, queue, error, to, CL_FALSE, offset, size, memcpy(staged, bytes, size));
}

bool mote_cl_queue_download(MoteClQueue *queue, cl_mem from, size_t offset, void *bytes, size_t size,
                            MoteError *error) {
    return ENQUEUE(clEnqueueReadBuffer, queue, error, from, CL_FALSE, offset, size, bytes);
}

bool mote_cl_queue_copy(MoteClQueue *queue, cl_mem to, cl_mem from, size_t size, MoteError *error) {
    return ENQUEUE(clEnqueueCopyBuffer, queue, error, from, to, 0, 0, size);
}

static size_t byte_offset(MoteColumns columns, uint32_t column, uint32_t row) {
    return (size_t)(columns.offset + column * columns.stride + row) * sizeof(uint32_t);
}

bool mote_cl_queue_write(MoteClQueue *queue, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                         size_t stride, MoteError *error) {
    if (count == 0 || to.count == 0) {
        return true;
    }
    bool queued = true;
    for (uint32_t c = 0; queued && c < to.count; c++) {
        queued = ENQUEUE(clEnqueueWriteBuffer, queue, error, mote_cl_buffer_of(to), CL_FALSE, byte_offset(to, c, start),
                         count * sizeof *words, words + c * stride);
    }
    return queued && mote_cl_queue_wait(queue, error);
}

bool mote_cl_queue_begin_read(MoteClQueue *queue, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                              size_t stride, MoteError *error) {
    bool queued = true;
    for (uint32_t c = 0; queued && count > 0 && c < from.count; c++) {
        queued = mote_cl_queue_download(queue, mote_cl_buffer_of(from), byte_offset(from, c, start), words + c * stride,
                                        count * sizeof *words, error);
    }
    return queued;
}

// Kernels

bool mote_cl_kernel_create(const MoteClQueue *queue, cl_program program, const char *name, MoteClKernel *kernel,
                           MoteError *error) {
    cl_int status = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(program, name, &status);
    if (!mote_cl_check(status, "clCreateKernel", error)) {
        return false;
    }
    size_t size = 0;
    status = clGetKernelWorkGroupInfo(handle, queue->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, NULL);
    *kernel = (MoteClKernel){handle, 1};
    while (2 * kernel->max_group_size <= size && 2 * kernel->max_group_size <= queue->max_group_size) {
        kernel->max_group_size *= 2;
    }
    return mote_cl_check(status, "clGetKernelWorkGroupInfo", error);
}

void mote_cl_kernel_release(MoteClKernel kernel) {
    if (kernel.handle) {
        clReleaseKernel(kernel.handle);
    }
}

bool mote_cl_queue_launch(MoteClQueue *queue, const MoteClKernel *kernel, MoteClGrid grid, MoteError *error) {
    assert(grid.groups > 0 && grid.layers > 0 && grid.group_size > 0 && grid.group_size <= kernel->max_group_size);
    const size_t global[2] = {grid.groups * grid.group_size, grid.layers};
    const size_t local[2] = {grid.group_size, 1};
    queue->counters->launches++;
    return ENQUEUE(clEnqueueNDRangeKernel, queue, error, kernel->handle, 2, NULL, global, local);
}
