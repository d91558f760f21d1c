// Times the driver's own copy between two buffers, which is the yardstick for a kernel that is bound by memory.
#include "backends/opencl/device/opencl.h"

#include "vm/clock.h"

// Each round queues several copies, so that the wait counts for little. The first round also touches the memory.
enum { ROUNDS = 4, COPIES = 4 };

static bool time_copies(MoteClQueue *queue, const cl_mem buffers[2], size_t size, double *bytes_per_second,
                        MoteError *error) {
    *bytes_per_second = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        bool copied = mote_cl_queue_wait(queue, error);
        int64_t start = mote_nanoseconds();
        for (uint32_t i = 0; copied && i < COPIES; i++) {
            copied = mote_cl_queue_copy(queue, buffers[i % 2], buffers[1 - i % 2], size, error);
        }
        if (!copied || !mote_cl_queue_wait(queue, error)) {
            return false;
        }
        double rate = 2.0 * (double)size * COPIES * 1e9 / (double)(mote_nanoseconds() - start + 1);
        *bytes_per_second = round > 0 && rate > *bytes_per_second ? rate : *bytes_per_second;
    }
    return true;
}

bool mote_opencl_measure_bandwidth(MoteBackend *backend, size_t size, double *bytes_per_second, MoteError *error) {
    MoteClBackend *opencl = mote_opencl_cast(backend);
    if (!opencl || size == 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "measuring bandwidth needs an OpenCL back end and a size");
    }
    MoteClQueue *queue = &opencl->queue;
    uint64_t words = mote_cl_divide_up(size, sizeof(uint32_t));
    words = words < queue->max_buffer_words ? words : queue->max_buffer_words;
    cl_mem buffers[2] = {mote_cl_queue_create_buffer(queue, words, NULL, error), NULL};
    buffers[1] = buffers[0] ? mote_cl_queue_create_buffer(queue, words, NULL, error) : NULL;
    bool measured =
        buffers[1] && time_copies(queue, buffers, (size_t)words * sizeof(uint32_t), bytes_per_second, error);
    for (size_t i = 0; i < 2 && buffers[i]; i++) {
        clReleaseMemObject(buffers[i]);
    }
    return measured;
}
