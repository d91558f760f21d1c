// Builds hand.cl, and launches its kernels.
#include "bench/opencl/hand.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

enum { COLUMNS = 11, STRIP = 16, GROUP = 256 }; // COLUMNS and STRIP must match hand.cl.
enum { ATTRACT, GIVE_BIRTH, MARK_SURVIVORS, PREFIX_SUM, FALL, KERNEL_COUNT };
enum { FRONT, BACK, MARKS, OFFSETS, BUFFER_COUNT };

struct HandKernels {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[KERNEL_COUNT];
    cl_mem buffers[BUFFER_COUNT];
    uint32_t stride; // The distance between columns, in floats.
    uint32_t count;
    uint32_t born;
    uint32_t rate;          // The fountain's births in a second.
    double spawn_remainder; // The fraction of a birth that is carried to the next step.
};

static void check(cl_int status, const char *operation) {
    if (status != CL_SUCCESS) {
        bench_fail("%s failed (%d)", operation, status);
    }
}

static cl_device_id find_device(const char *backend_name) {
    enum { MAX_LISTED = 16 };
    cl_platform_id platforms[MAX_LISTED];
    cl_uint platform_count = 0;
    check(clGetPlatformIDs(MAX_LISTED, platforms, &platform_count), "clGetPlatformIDs");
    for (cl_uint platform = 0; platform < platform_count && platform < MAX_LISTED; platform++) {
        cl_device_id devices[MAX_LISTED];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count);
        for (cl_uint i = 0; i < count && i < MAX_LISTED; i++) {
            char name[1024] = "";
            check(clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL), "clGetDeviceInfo");
            if (strstr(backend_name, name)) {
                return devices[i];
            }
        }
    }
    check(CL_DEVICE_NOT_FOUND, "finding Mote's device");
    return NULL;
}

static void build_kernels(HandKernels *hand) {
    static const char *const names[KERNEL_COUNT] = {"attract", "give_birth", "mark_survivors", "prefix_sum", "fall"};
    char text[1 << 14] = "";
    FILE *file = fopen(MOTE_SOURCE_DIR "/bench/opencl/hand.cl", "r");
    size_t size = file ? fread(text, 1, sizeof text, file) : 0;
    check(file && fclose(file) == 0 && size < sizeof text ? CL_SUCCESS : CL_INVALID_VALUE, "reading hand.cl");

    cl_int status = CL_SUCCESS;
    hand->program = clCreateProgramWithSource(hand->context, 1, &(const char *){text}, &size, &status);
    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(hand->program, 0, NULL, "-cl-fp32-correctly-rounded-divide-sqrt", NULL, NULL),
          "clBuildProgram");
    for (int i = 0; i < KERNEL_COUNT; i++) {
        hand->kernels[i] = clCreateKernel(hand->program, names[i], &status);
        check(status, "clCreateKernel");
    }
}

HandKernels *hand_create(const char *backend_name, uint32_t count) {
    HandKernels *hand = bench_allocate(1, sizeof *hand);
    cl_device_id device = find_device(backend_name);
    cl_int status = CL_SUCCESS;
    hand->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    hand->queue = clCreateCommandQueue(hand->context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    build_kernels(hand);

    hand->rate = count / 2;
    // The padding keeps the columns in different cache sets.
    hand->stride = (count / GROUP * 5 / 4 + 2 * STRIP) * GROUP + STRIP;
    for (int i = 0; i < BUFFER_COUNT; i++) {
        size_t size = sizeof(float) * hand->stride * (i <= BACK ? COLUMNS : 1);
        hand->buffers[i] = clCreateBuffer(hand->context, CL_MEM_READ_WRITE, size, NULL, &status);
        check(status, "clCreateBuffer");
    }
    return hand;
}

void hand_destroy(HandKernels *hand) {
    for (int i = 0; i < BUFFER_COUNT; i++) {
        clReleaseMemObject(hand->buffers[i]);
    }
    for (int i = 0; i < KERNEL_COUNT; i++) {
        clReleaseKernel(hand->kernels[i]);
    }
    clReleaseProgram(hand->program);
    clReleaseCommandQueue(hand->queue);
    clReleaseContext(hand->context);
    free(hand);
}

void hand_write_positions(HandKernels *hand, const float *positions, uint32_t count) {
    size_t size = sizeof(float) * 3 * hand->stride;
    float *columns = bench_allocate(size, 1);
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        columns[i % 3 * hand->stride + i / 3] = positions[i];
    }
    check(clEnqueueWriteBuffer(hand->queue, hand->buffers[FRONT], CL_TRUE, 0, size, columns, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
    hand->count = count;
    free(columns);
}

void hand_read_positions(HandKernels *hand, float *positions) {
    size_t size = sizeof(float) * 3 * hand->stride;
    float *columns = bench_allocate(size, 1);
    check(clEnqueueReadBuffer(hand->queue, hand->buffers[FRONT], CL_TRUE, 0, size, columns, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    for (size_t i = 0; i < 3 * (size_t)hand->count; i++) {
        positions[i] = columns[i % 3 * hand->stride + i / 3];
    }
    free(columns);
}

uint32_t hand_count(const HandKernels *hand) { return hand->count; }

typedef struct KernelArg {
    size_t size;
    const void *value;
} KernelArg;

#define WORD(value) ((KernelArg){sizeof(uint32_t), &(value)})
#define BUFFER(name) ((KernelArg){sizeof(cl_mem), &hand->buffers[name]})
#define LAUNCH(kernel, items, group, ...)                                                                              \
    launch(hand, kernel, items, group, (const KernelArg[]){__VA_ARGS__, {0, NULL}})

static void launch(HandKernels *hand, int kernel, size_t items, size_t group, const KernelArg *arguments) {
    for (cl_uint i = 0; arguments[i].value; i++) {
        check(clSetKernelArg(hand->kernels[kernel], i, arguments[i].size, arguments[i].value), "clSetKernelArg");
    }
    size_t size = items == 0 ? group : (items + group - 1) / group * group;
    check(clEnqueueNDRangeKernel(hand->queue, hand->kernels[kernel], 1, NULL, &size, &group, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
}

void hand_step_attractor(HandKernels *hand, float seconds) {
    LAUNCH(ATTRACT, hand->count, GROUP, BUFFER(FRONT), WORD(hand->stride), WORD(hand->count), WORD(seconds));
}

void hand_step_fountain(HandKernels *hand, float seconds) {
    hand->spawn_remainder += hand->rate * (double)seconds;
    uint32_t births = (uint32_t)hand->spawn_remainder;
    uint32_t count = hand->count + births;
    uint32_t strips = (count + STRIP - 1) / STRIP;
    LAUNCH(GIVE_BIRTH, births, GROUP, BUFFER(FRONT), WORD(hand->stride), WORD(count), WORD(hand->count),
           WORD(hand->born));
    LAUNCH(MARK_SURVIVORS, strips, GROUP, BUFFER(FRONT), WORD(hand->stride), WORD(count), WORD(seconds), BUFFER(MARKS));
    LAUNCH(PREFIX_SUM, 1, 1, BUFFER(MARKS), WORD(strips), BUFFER(OFFSETS));
    LAUNCH(FALL, strips, GROUP, BUFFER(FRONT), WORD(hand->stride), WORD(seconds), BUFFER(MARKS), BUFFER(OFFSETS),
           BUFFER(BACK));
    check(clEnqueueReadBuffer(hand->queue, hand->buffers[OFFSETS], CL_TRUE, strips * sizeof(uint32_t), sizeof(uint32_t),
                              &hand->count, 0, NULL, NULL),
          "clEnqueueReadBuffer");

    cl_mem filled = hand->buffers[BACK];
    hand->buffers[BACK] = hand->buffers[FRONT];
    hand->buffers[FRONT] = filled;
    hand->born += births;
    hand->spawn_remainder -= births;
}

void hand_wait(HandKernels *hand) { check(clFinish(hand->queue), "clFinish"); }
