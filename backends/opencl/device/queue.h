// An open device: its command queue, its buffers, transfers and kernel launches.
//
// The queue runs commands in order. Uploads do not block: their words wait in a staging area on the host, which is a
// bump allocator that is reset whenever the host waits for the device. Every wait counts in MoteBackend.read_backs.
//
// A driver may accept a command and fail it later, and may say so only in the command's event or through the context's
// callback. So the next wait checks both. Such a failure cannot be tied to a buffer, and counts in MoteBackend.losses.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_QUEUE_H
#define MOTE_BACKENDS_OPENCL_DEVICE_QUEUE_H

#include "backends/opencl/device/alarm.h"
#include "vm/command_list.h"

#include "backends/opencl/kernels/layout.h"

#define MOTE_CL_WORDS_OF(type) ((uint32_t)(sizeof(type) / sizeof(uint32_t)))

// The work-group size for little work. MAX_GROUP_SIZE is the other size that a GPU's launches have.
enum { MOTE_CL_SMALL_GROUP_SIZE = 32 };

typedef struct MoteClQueue {
    MoteAllocator allocator;
    MoteBackend *counters; // The back end that counts the launches, waits and losses.
    cl_device_id device;
    cl_context context;
    cl_command_queue commands;
    MoteClAlarm alarm;
    uint64_t max_buffer_words;
    size_t max_group_size;
    size_t saturating_groups; // The number of work-groups that keeps the whole device busy.
    bool is_cpu;              // A group's work-items run one after another, so sharing a loop among them gains nothing.

    uint32_t *staging;   // The words of the uploads that the device may not have read yet.
    size_t staging_used; // In words.
    // Staging areas that were outgrown since the last wait. Each is at least twice as large as the one before.
    uint32_t *outgrown[32];
    uint32_t outgrown_count;

    cl_event *pending; // The events of the commands since the last wait.
    size_t pending_count;
    uint64_t waits;        // The number of waits so far.
    uint64_t waits_at_end; // That number when the last step of a world ended.
} MoteClQueue;

// The caller sets `allocator`, `counters` and `device`, and zeroes the rest. It must close the queue even on failure.
// `context` and `commands` are the host application's, or NULL.
bool mote_cl_queue_open(MoteClQueue *queue, cl_context context, cl_command_queue commands, MoteError *error);
// The caller must have waited for all queued commands.
void mote_cl_queue_close(MoteClQueue *queue);
// Submits the queued commands to the device, and does not wait for them.
bool mote_cl_queue_flush(MoteClQueue *queue, MoteError *error);
bool mote_cl_queue_wait(MoteClQueue *queue, MoteError *error);
// This is `end_step` of MoteBackendFunctions.
void mote_cl_queue_end_step(MoteClQueue *queue);

// Buffers. Offsets and sizes are in bytes, except in columns.

static inline cl_mem mote_cl_buffer_of(MoteColumns columns) { return (cl_mem)(void *)columns.buffer; }

// Creates a buffer, or returns NULL. Unless `contents` is NULL, the buffer is a read-only copy of it. Otherwise, if it
// is large, this waits until the device has found the memory.
cl_mem mote_cl_queue_create_buffer(MoteClQueue *queue, uint64_t words, void *contents, MoteError *error);

// These three only queue their transfer. The caller of the first may reuse `bytes` at once.
bool mote_cl_queue_upload(MoteClQueue *queue, cl_mem to, size_t offset, const void *bytes, size_t size,
                          MoteError *error);
bool mote_cl_queue_download(MoteClQueue *queue, cl_mem from, size_t offset, void *bytes, size_t size, MoteError *error);
bool mote_cl_queue_copy(MoteClQueue *queue, cl_mem to, cl_mem from, size_t size, MoteError *error);

// These are `write` and `begin_read` of MoteBackendFunctions. The first waits for the device.
bool mote_cl_queue_write(MoteClQueue *queue, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                         size_t stride, MoteError *error);
bool mote_cl_queue_begin_read(MoteClQueue *queue, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                              size_t stride, MoteError *error);

// Kernels

typedef struct MoteClKernel {
    cl_kernel handle;
    size_t max_group_size; // A power of two, and at most MAX_GROUP_SIZE.
} MoteClKernel;

// The caller releases the kernel after a failure too.
bool mote_cl_kernel_create(const MoteClQueue *queue, cl_program program, const char *name, MoteClKernel *kernel,
                           MoteError *error);
void mote_cl_kernel_release(MoteClKernel kernel);

// Returns `wanted`, or the largest group size that the kernel allows if that is smaller.
static inline size_t mote_cl_group_size(const MoteClKernel *kernel, size_t wanted) {
    return wanted < kernel->max_group_size ? wanted : kernel->max_group_size;
}

// A two-dimensional launch of `groups` by `layers` work-groups, each of `group_size` by 1 work-items.
typedef struct MoteClGrid {
    size_t groups;
    size_t group_size;
    size_t layers;
} MoteClGrid;

// Queues a kernel whose arguments have been set.
bool mote_cl_queue_launch(MoteClQueue *queue, const MoteClKernel *kernel, MoteClGrid grid, MoteError *error);

static inline uint64_t mote_cl_divide_up(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }

#endif
