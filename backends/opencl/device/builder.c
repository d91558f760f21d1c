// Loads a program from the cache if it has an entry that the driver accepts, and otherwise builds it from source.
#include "backends/opencl/device/builder.h"

#include <stdio.h>
#include <xxhash.h>

static uint64_t hash_identity(cl_device_id device, cl_platform_id platform) {
    static const cl_device_info device_properties[] = {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION,
                                                       CL_DRIVER_VERSION};
    static const cl_platform_info platform_properties[] = {CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof device_properties / sizeof *device_properties; i++) {
        char text[1024] = "";
        clGetDeviceInfo(device, device_properties[i], sizeof text - 1, text, NULL);
        hash = XXH3_64bits_withSeed(text, strlen(text), hash);
    }
    for (size_t i = 0; i < sizeof platform_properties / sizeof *platform_properties; i++) {
        char text[1024] = "";
        clGetPlatformInfo(platform, platform_properties[i], sizeof text - 1, text, NULL);
        hash = XXH3_64bits_withSeed(text, strlen(text), hash);
    }
    return hash;
}

// Oclgrind 21.10 cannot interpret all that its own optimiser writes, such as llvm.abs.
static bool is_oclgrind(cl_platform_id platform) {
    char name[64] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return strcmp(name, "Oclgrind") == 0;
}

bool mote_cl_builder_init(MoteClBuilder *builder, MoteClQueue *queue, const MoteOpenclDesc *desc, MoteError *error) {
    cl_device_fp_config floats = 0;
    cl_platform_id platform = NULL;
    cl_int status = clGetDeviceInfo(queue->device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    if (status == CL_SUCCESS) {
        status = clGetDeviceInfo(queue->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    }
    if (!mote_cl_check(status, "clGetDeviceInfo", error)) {
        return false;
    }
    *builder = (MoteClBuilder){.queue = queue, .allocator = queue->allocator};
    // Warnings are off, since some drivers print them. Asking for correct rounding is an error on a device that does
    // not offer it. The self-test then finds out whether the device divides exactly.
    snprintf(builder->options, sizeof builder->options, "-cl-std=CL1.2 -w%s%s%s%s",
             floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
             desc->correct_rounding ? " -DCORRECTS_ROUNDING" : "", queue->is_cpu ? " -DDEVICE_IS_CPU" : "",
             is_oclgrind(platform) ? " -cl-opt-disable" : "");
    builder->seed =
        XXH3_64bits_withSeed(builder->options, strlen(builder->options), hash_identity(queue->device, platform));
    mote_cl_cache_locate(&builder->cache, desc);
    return true;
}

MoteClCacheKey mote_cl_builder_key(const MoteClBuilder *builder, MoteBytes source) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(source.data, source.size, builder->seed);
    return (MoteClCacheKey){hash.high64, hash.low64};
}

static cl_program load_binary(const MoteClBuilder *builder, MoteClCacheKey key) {
    const MoteClQueue *queue = builder->queue;
    size_t size = 0;
    unsigned char *binary = mote_cl_cache_load(&builder->cache, key, &builder->allocator, &size);
    if (!binary) {
        return NULL;
    }
    const unsigned char *binaries[] = {binary};
    cl_program program = clCreateProgramWithBinary(queue->context, 1, &queue->device, &size, binaries, NULL, NULL);
    if (program && clBuildProgram(program, 1, &queue->device, builder->options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        program = NULL;
    }
    mote_release(&builder->allocator, binary);
    return program;
}

static void store_binary(const MoteClBuilder *builder, MoteClCacheKey key, cl_program program) {
    size_t size = 0;
    if (!mote_cl_cache_is_writable(&builder->cache) ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS || size == 0) {
        return;
    }
    unsigned char *binary = mote_allocate(&builder->allocator, size, 1);
    if (binary && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS) {
        mote_cl_cache_store(&builder->cache, key, binary, size);
    }
    mote_release(&builder->allocator, binary);
}

static void report_failed_build(const MoteClBuilder *builder, cl_program program, cl_int status, MoteError *error) {
    const MoteClQueue *queue = builder->queue;
    MoteError plain;
    mote_cl_check(status, "clBuildProgram", &plain);
    size_t size = 0;
    clGetProgramBuildInfo(program, queue->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = mote_allocate(&builder->allocator, size + 1, 1);
    if (log) {
        clGetProgramBuildInfo(program, queue->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    }
    mote_fail(error, plain.status, "%s%s%s", plain.message, log && *log ? ":\n" : "", log ? log : "");
    mote_release(&builder->allocator, log);
}

static cl_program load_or_build(const MoteClBuilder *builder, MoteBytes source, MoteError *error) {
    const MoteClQueue *queue = builder->queue;
    MoteClCacheKey key = mote_cl_builder_key(builder, source);
    cl_program program = load_binary(builder, key);
    if (program) {
        return program;
    }
    cl_int status = CL_SUCCESS;
    const char *text = source.data;
    program = clCreateProgramWithSource(queue->context, 1, &text, &source.size, &status);
    if (!mote_cl_check(status, "clCreateProgramWithSource", error)) {
        return NULL;
    }
    status = clBuildProgram(program, 1, &queue->device, builder->options, NULL, NULL);
    if (status != CL_SUCCESS) {
        report_failed_build(builder, program, status, error);
        clReleaseProgram(program);
        return NULL;
    }
    store_binary(builder, key, program);
    return program;
}

cl_program mote_cl_build(const MoteClBuilder *builder, MoteBytes source, MoteError *error) {
    atomic_uintptr_t *muted = mote_cl_alarm_mute(&builder->queue->alarm);
    cl_program program = load_or_build(builder, source, error);
    mote_cl_alarm_unmute(muted);
    return program;
}
