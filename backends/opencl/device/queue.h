// An open device: its queue of commands, the scratch memory that they use, and launching kernels.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_QUEUE_H
#define MOTE_BACKENDS_OPENCL_DEVICE_QUEUE_H

#include "backends/opencl/device/api.h"
#include "vm/backend.h"

#include "backends/opencl/kernels/layout.h"

// Commands run in order, so each operation may use these afresh.
typedef enum MoteScratch {
    MOTE_SCRATCH_PLAN,
    MOTE_SCRATCH_SEGMENTS,
    MOTE_SCRATCH_OUTCOMES,
    MOTE_SCRATCH_ALIVE,
    MOTE_SCRATCH_MARKS,
    MOTE_SCRATCH_RANKS,
    MOTE_SCRATCH_LIST,    // Selected rows, or sort keys.
    MOTE_SCRATCH_SPARE,   // Rows on their way, merged keys, or the columns that share a kernel's last argument.
    MOTE_SCRATCH_PACKING, // The job that `arrange` leaves for `pack`.
    MOTE_SCRATCH_COUNT
} MoteScratch;

typedef struct MoteQueue {
    MoteAllocator allocator;
    MoteBackend *counters; // Whose launches and read-backs these are.
    cl_device_id device;
    cl_context context;
    cl_command_queue commands;
    uint64_t max_buffer_words;
    size_t max_group_size;
    size_t plenty_of_groups; // This many keep all of the device busy.
    bool is_cpu;             // Its work-items take turns, so a group gains nothing by sharing out a loop.

    cl_mem scratch[MOTE_SCRATCH_COUNT];
    uint64_t scratch_words[MOTE_SCRATCH_COUNT];

    // Uploads wait here until the device has taken them, so that the host need not.
    uint32_t *staging;
    size_t staging_used;
} MoteQueue;

// `queue` is zeroed but for its first three members. It must be closed even if this fails.
bool mote_queue_open(MoteQueue *queue, MoteError *error);
// Nothing may be waiting in it.
void mote_queue_close(MoteQueue *queue);
// Sends the device what is queued, and does not wait.
bool mote_queue_flush(MoteQueue *queue, MoteError *error);
bool mote_queue_wait(MoteQueue *queue, MoteError *error);

// Buffers

static inline cl_mem mote_memory_of(MoteColumns columns) { return (cl_mem)(void *)columns.buffer; }

// `contents` may be NULL.
cl_mem mote_queue_create_buffer(MoteQueue *queue, uint64_t words, void *contents, MoteError *error);
// Makes a scratch buffer at least this large. If it grows, what it held is lost.
bool mote_queue_reserve(MoteQueue *queue, MoteScratch scratch, uint64_t words, MoteError *error);

// Room for the words of one upload, aligned for any scalar. No other call on the queue comes before that upload.
void *mote_queue_stage(MoteQueue *queue, size_t words, MoteError *error);
bool mote_queue_upload(MoteQueue *queue, MoteScratch scratch, const void *staged, size_t words, MoteError *error);

// As `write` and `read` of MoteBackendFunctions. Both wait for the device.
bool mote_queue_write(MoteQueue *queue, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                      size_t stride, MoteError *error);
bool mote_queue_read(MoteQueue *queue, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words, size_t stride,
                     MoteError *error);
bool mote_queue_read_scratch(MoteQueue *queue, MoteScratch scratch, uint64_t first, size_t count, void *words,
                             MoteError *error);

// Kernels

typedef struct MoteKernel {
    cl_kernel handle;
    size_t max_group_size; // At most MAX_GROUP_SIZE, and at least 1.
} MoteKernel;

bool mote_kernel_create(const MoteQueue *queue, cl_program program, const char *name, MoteKernel *kernel,
                        MoteError *error);
void mote_kernel_release(MoteKernel kernel);

// The arguments of one launch, set in turn. The first failure is kept for the launch to report.
typedef struct MoteLaunch {
    MoteQueue *queue;
    const MoteKernel *kernel;
    cl_uint argument_count;
    cl_int status;
} MoteLaunch;

void mote_pass_buffer(MoteLaunch *launch, cl_mem buffer);
void mote_pass_scratch(MoteLaunch *launch, MoteScratch scratch);
void mote_pass_word(MoteLaunch *launch, uint32_t word);
void mote_pass_long(MoteLaunch *launch, uint64_t number);
// The buffer and the offset,
void mote_pass_column(MoteLaunch *launch, MoteColumns column);
// and the stride too.
void mote_pass_columns(MoteLaunch *launch, MoteColumns columns);

// The nearest to `wanted` that the kernel allows.
static inline size_t mote_group_size(const MoteKernel *kernel, size_t wanted) {
    return wanted < kernel->max_group_size ? wanted : kernel->max_group_size;
}

// Starts `groups` by `layers` work-groups. The layers are the second dimension.
bool mote_launch(MoteLaunch *launch, size_t groups, size_t group_size, size_t layers, MoteError *error);

static inline uint64_t mote_divide_up(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }

#endif
