// Interposes on OpenCL: the linker prefers a program's own functions to a library's, so Mote calls these wrappers, and
// they call the real functions.
#define _GNU_SOURCE
#include "tests/backends/opencl/driver.h"

#include <check.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/opencl/device/api.h"
#include "tests/support/text.h"

DriverShim driver;
atomic_bool driver_holds_builds;

void use_pocl_alone(void) { setenv("OCL_ICD_VENDORS", "pocl.icd", 1); }

static void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
static void *context_data;

void driver_notify(const char *message) { context_callback(message, NULL, 0, context_data); }

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

static bool fails(const char *call, cl_int *status) {
    if (--driver.calls_until_failure != 0) {
        return false;
    }
    driver.failed_call = call;
    if (status != NULL) {
        *status = CL_OUT_OF_RESOURCES;
    }
    return true;
}

#define CALL_OR_FAIL(name, ...) (fails(#name, NULL) ? CL_OUT_OF_RESOURCES : REAL(name)(__VA_ARGS__))
#define CREATE_OR_FAIL(name, ...) (fails(#name, status) ? NULL : REAL(name)(__VA_ARGS__, status))

// Commands

static cl_int late_status;       // The failure since the last clFinish, if there is one that was not reported at once.
static bool launch_is_too_large; // An argument of the next launch is past `max_buffer_bytes`.

static cl_mem large_buffers[16]; // The live buffers that are past `max_buffer_bytes`.
static int large_count;

static bool is_too_large(cl_mem buffer) {
    bool found = false;
    for (int i = 0; i < large_count; i++) {
        found |= large_buffers[i] == buffer;
    }
    return found;
}

static cl_int report_failure(cl_command_queue queue, cl_int status, cl_event *event) {
    if (driver.report == REPORT_AT_ONCE) {
        return status;
    }
    late_status = status;
    if (driver.report == REPORT_IN_EVENT && event != NULL) {
        cl_context context = NULL;
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
        *event = clCreateUserEvent(context, NULL);
        clSetUserEventStatus(*event, status);
    }
    return CL_SUCCESS;
}

#define ENQUEUE_OR_FAIL(name, too_large, ...)                                                                          \
    (late_status != CL_SUCCESS ? report_failure(queue, late_status, event)                                             \
     : (too_large)             ? report_failure(queue, CL_MEM_OBJECT_ALLOCATION_FAILURE, event)                        \
     : fails(#name, NULL)      ? report_failure(queue, CL_OUT_OF_RESOURCES, event)                                     \
                               : REAL(name)(queue, __VA_ARGS__, wait_count, waits, event))

static void *counted(void *object, int *count) {
    *count += object != NULL;
    return object;
}

static void count_launch(cl_kernel kernel) {
#define NAME(constant, name) #name,
    static const char *const names[] = {MOTE_CL_UTILITIES(NAME)};
    char name[256] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    for (int i = 0; i < MOTE_CL_UTILITY_COUNT; i++) {
        driver.utility_launches[i] += strcmp(name, names[i]) == 0;
    }
    driver.launches++;
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): they are OpenCL's.

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info property, size_t size, void *value, size_t *value_size) {
    char name[1024] = "";
    cl_int status = REAL(clGetDeviceInfo)(device, property, size, value, value_size);
    REAL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    if (property == CL_DEVICE_TYPE && driver.gpu != NULL && strstr(name, driver.gpu) != NULL) {
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    } else if (property == CL_DRIVER_VERSION && driver.version != NULL) {
        snprintf(value, size, "%s", driver.version);
    } else if (property == CL_DEVICE_MAX_MEM_ALLOC_SIZE && driver.max_allocation > 0) {
        *(cl_ulong *)value = driver.max_allocation;
    }
    return status;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                      cl_uint *count) {
    return driver.has_no_devices ? CL_OUT_OF_RESOURCES : REAL(clGetDeviceIDs)(platform, type, capacity, devices, count);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *context,
                           cl_int *status) {
    context_callback = notify;
    context_data = context;
    return CREATE_OR_FAIL(clCreateContext, properties, count, devices, notify, context);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *status) {
    return CREATE_OR_FAIL(clCreateCommandQueue, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *contents, cl_int *status) {
    driver.created_buffers++;
    cl_mem buffer = counted(CREATE_OR_FAIL(clCreateBuffer, context, flags, size, contents), &driver.buffers);
    if (buffer != NULL && driver.max_buffer_bytes > 0 && size > driver.max_buffer_bytes) {
        ck_assert_int_lt(large_count, sizeof large_buffers / sizeof(cl_mem));
        large_buffers[large_count++] = buffer;
    }
    return buffer;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                                     cl_int *status) {
    Text changed = {0};
    const char *found = driver.replace != NULL ? strstr(texts[0], driver.replace) : NULL;
    if (found != NULL) {
        text_print(&changed, "%.*s%s%s", (int)(found - texts[0]), texts[0], driver.with,
                   found + strlen(driver.replace));
        texts = (const char **)&changed.data;
        sizes = &changed.size;
    }
    driver.sources++;
    cl_program program = CREATE_OR_FAIL(clCreateProgramWithSource, context, count, texts, sizes);
    text_release(&changed);
    return counted(program, &driver.programs);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status) {
    if (driver.refuses_binaries) {
        return NULL;
    }
    driver.binaries++;
    return counted(REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, statuses, status),
                   &driver.programs);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void(CL_CALLBACK *notify)(cl_program, void *), void *context) {
    while (atomic_load(&driver_holds_builds)) {
        usleep(1000);
    }
    char all[256];
    snprintf(all, sizeof all, "%s %s", options, driver.extra_option != NULL ? driver.extra_option : "");
    return CALL_OR_FAIL(clBuildProgram, program, count, devices, driver.extra_option != NULL ? all : options, notify,
                        context);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    return counted(CREATE_OR_FAIL(clCreateKernel, program, name), &driver.kernels);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    launch_is_too_large &= index > 0;
    launch_is_too_large |= value != NULL && size == sizeof(cl_mem) && is_too_large(*(const cl_mem *)value);
    // All arguments of a launch share one error path, so it is enough to fail one of them.
    return index == 1 ? CALL_OR_FAIL(clSetKernelArg, kernel, index, size, value)
                      : REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                              cl_event *event) {
    count_launch(kernel);
    return ENQUEUE_OR_FAIL(clEnqueueNDRangeKernel, launch_is_too_large, kernel, dimensions, offset, global, local);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void *bytes, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    driver.waits += blocks;
    return ENQUEUE_OR_FAIL(clEnqueueWriteBuffer, is_too_large(buffer), buffer, blocks, offset, size, bytes);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void *bytes, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    driver.waits += blocks;
    return ENQUEUE_OR_FAIL(clEnqueueReadBuffer, is_too_large(buffer), buffer, blocks, offset, size, bytes);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    return ENQUEUE_OR_FAIL(clEnqueueFillBuffer, !driver.defers_fills && is_too_large(buffer), buffer, pattern,
                           pattern_size, offset, size);
}

cl_int clFinish(cl_command_queue queue) {
    driver.waits++;
    cl_int status = REAL(clFinish)(queue);
    status = driver.report == REPORT_AT_FINISH && late_status != CL_SUCCESS ? late_status : status;
    late_status = CL_SUCCESS;
    return status;
}

cl_int clFlush(cl_command_queue queue) { return CALL_OR_FAIL(clFlush, queue); }

cl_int clReleaseMemObject(cl_mem buffer) {
    driver.buffers--;
    for (int i = 0; i < large_count; i++) {
        large_buffers[i] = large_buffers[i] == buffer ? large_buffers[--large_count] : large_buffers[i];
    }
    return REAL(clReleaseMemObject)(buffer);
}

cl_int clReleaseProgram(cl_program program) {
    driver.programs--;
    return REAL(clReleaseProgram)(program);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    driver.kernels--;
    return REAL(clReleaseKernel)(kernel);
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
