// An open device: its command queue, its scratch buffers, transfers and kernel launches.
//
// The queue runs commands in order, so an operation can reuse a scratch buffer while earlier commands on it are still
// queued. Uploads do not block: their words wait in a staging area on the host, which is a bump allocator that is reset
// whenever the host waits for the device.
//
// A driver may accept a command and fail it later, and may say so only in the command's event. So every command has an
// event, which the next wait checks. Such a failure cannot be tied to a buffer, and counts in MoteBackend.losses.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_QUEUE_H
#define MOTE_BACKENDS_OPENCL_DEVICE_QUEUE_H

#include "backends/opencl/device/api.h"
#include "vm/backend.h"

#include "backends/opencl/kernels/layout.h"

#define MOTE_CL_WORDS_OF(type) (sizeof(type) / sizeof(uint32_t))

// The work-group size for little work. MAX_GROUP_SIZE is the other size that stages and compaction use.
enum { MOTE_CL_SMALL_GROUP_SIZE = 32 };

// Device buffers that all operations share, and that grow on demand.
typedef enum MoteClScratch {
    MOTE_CL_SCRATCH_PLAN,        // The launch plan of a stage, or the self-test's samples.
    MOTE_CL_SCRATCH_SEGMENTS,    // The segments of a utility kernel.
    MOTE_CL_SCRATCH_OUTCOMES,    // What a stage reports to the host.
    MOTE_CL_SCRATCH_ALIVE,       // For each row, 1 if its element survived the stage, and otherwise 0.
    MOTE_CL_SCRATCH_MASKS,       // For each strip, a bit mask of the rows that compaction keeps.
    MOTE_CL_SCRATCH_PREFIX_SUMS, // For each strip, the number of kept rows before it, and last their total.
    MOTE_CL_SCRATCH_LIST,        // Selected rows, sort keys, packed records, or the self-test's results.
    MOTE_CL_SCRATCH_TEMPORARY,   // Rows in transit, merged keys, packed indices, or the overflow buffer of a stage.
    MOTE_CL_SCRATCH_PACKING,     // The job that `arrange` leaves for `pack`.
    MOTE_CL_SCRATCH_COUNT
} MoteClScratch;

// The host waits for the device when this many commands are unchecked.
enum { MOTE_CL_MAX_PENDING = 1024 };

typedef struct MoteClQueue {
    MoteAllocator allocator;
    MoteBackend *counters; // The back end that counts the launches, read-backs and losses.
    cl_device_id device;
    cl_context context;
    cl_command_queue commands;
    uint64_t max_buffer_words;
    size_t max_group_size;
    size_t saturating_groups; // The number of work-groups that keeps the whole device busy.
    bool is_cpu;              // A group's work-items run one after another, so sharing a loop among them gains nothing.

    cl_mem scratch[MOTE_CL_SCRATCH_COUNT];
    uint64_t scratch_words[MOTE_CL_SCRATCH_COUNT]; // The capacity of each scratch buffer.

    uint32_t *staging;   // The words of the uploads that the device may not have read yet.
    size_t staging_used; // In words.

    cl_event pending[MOTE_CL_MAX_PENDING]; // The events of the commands since the last wait.
    size_t pending_count;
} MoteClQueue;

// The caller sets `allocator`, `counters` and `device`, and zeroes the rest. It must close the queue even on failure.
bool mote_cl_queue_open(MoteClQueue *queue, MoteError *error);
// The caller must have waited for all queued commands.
void mote_cl_queue_close(MoteClQueue *queue);
// Submits the queued commands to the device, and does not wait for them.
bool mote_cl_queue_flush(MoteClQueue *queue, MoteError *error);
bool mote_cl_queue_wait(MoteClQueue *queue, MoteError *error);

// Buffers

static inline cl_mem mote_cl_buffer_of(MoteColumns columns) { return (cl_mem)(void *)columns.buffer; }

// Creates a buffer, or returns NULL. Unless `contents` is NULL, the buffer is a read-only copy of it. Otherwise this
// waits until the device has found the memory.
cl_mem mote_cl_queue_create_buffer(MoteClQueue *queue, uint64_t words, void *contents, MoteError *error);
// Makes a scratch buffer hold at least this many words. If it grows, its contents are lost.
bool mote_cl_queue_reserve(MoteClQueue *queue, MoteClScratch scratch, uint64_t words, MoteError *error);

// Returns staging memory for one upload, aligned for any scalar, or NULL. The caller fills it and passes it to
// mote_cl_queue_upload, with no other call on the queue in between.
void *mote_cl_queue_begin_upload(MoteClQueue *queue, size_t words, MoteError *error);
// Queues a copy of `staged` to the start of a scratch buffer, which grows if it is too small.
bool mote_cl_queue_upload(MoteClQueue *queue, MoteClScratch scratch, const void *staged, size_t words,
                          MoteError *error);

// Queues a copy between buffers. The offsets and the size are in bytes.
bool mote_cl_queue_copy(MoteClQueue *queue, cl_mem to, size_t to_offset, cl_mem from, size_t from_offset, size_t size,
                        MoteError *error);

// The first two are `write` and `read` of MoteBackendFunctions. All three wait for the device.
bool mote_cl_queue_write(MoteClQueue *queue, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                         size_t stride, MoteError *error);
bool mote_cl_queue_read(MoteClQueue *queue, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                        size_t stride, MoteError *error);
// Reads `size` bytes, starting at word `first`.
bool mote_cl_queue_read_scratch(MoteClQueue *queue, MoteClScratch scratch, uint64_t first, size_t size, void *bytes,
                                MoteError *error);

// Kernels

typedef struct MoteClKernel {
    cl_kernel handle;
    size_t max_group_size; // At most MAX_GROUP_SIZE, and at least 1.
} MoteClKernel;

bool mote_cl_kernel_create(const MoteClQueue *queue, cl_program program, const char *name, MoteClKernel *kernel,
                           MoteError *error);
void mote_cl_kernel_release(MoteClKernel kernel);

// A launch whose arguments are being set, in order. The first failure is kept for mote_cl_launch to report.
typedef struct MoteClLaunch {
    MoteClQueue *queue;
    const MoteClKernel *kernel;
    cl_uint argument_count;
    cl_int status;
} MoteClLaunch;

void mote_cl_pass_buffer(MoteClLaunch *launch, cl_mem buffer);
void mote_cl_pass_scratch(MoteClLaunch *launch, MoteClScratch scratch);
void mote_cl_pass_word(MoteClLaunch *launch, uint32_t word);
void mote_cl_pass_long(MoteClLaunch *launch, uint64_t number);
// Passes two arguments: the buffer and the offset.
void mote_cl_pass_column(MoteClLaunch *launch, MoteColumns column);
// Passes three arguments: the buffer, the offset and the stride.
void mote_cl_pass_columns(MoteClLaunch *launch, MoteColumns columns);

// Returns `wanted`, or the largest group size that the kernel allows if that is smaller.
static inline size_t mote_cl_group_size(const MoteClKernel *kernel, size_t wanted) {
    return wanted < kernel->max_group_size ? wanted : kernel->max_group_size;
}

// Queues a two-dimensional launch of `groups` by `layers` work-groups, each of `group_size` by 1 work-items.
bool mote_cl_launch(MoteClLaunch *launch, size_t groups, size_t group_size, size_t layers, MoteError *error);

static inline uint64_t mote_cl_divide_up(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }

#endif
