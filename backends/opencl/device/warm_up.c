// Launches kernels with a plan whose command has halted, which also serves as their results, and with no other buffers.
#include "backends/opencl/device/builder.h"

// PoCL compiles a kernel once more for a launch of at least this many work-items.
enum { LARGE_LAUNCH = 1 << 16 };

typedef struct WarmUp {
    const MoteClBuilder *builder;
    const size_t *group_sizes;
    cl_command_queue commands;
    cl_mem plan;
    MoteError *error;
} WarmUp;

static bool set_arguments(const WarmUp *warm_up, cl_kernel kernel) {
    static const cl_uint command_at = 0;
    cl_uint count = 0;
    cl_int status = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++) {
        status = i == 2 ? clSetKernelArg(kernel, i, sizeof command_at, &command_at)
                        : clSetKernelArg(kernel, i, sizeof(cl_mem), i < 2 ? &warm_up->plan : NULL);
    }
    return mote_cl_check(status, "clSetKernelArg", warm_up->error);
}

static bool launch_all_shapes(const WarmUp *warm_up, cl_program program, const char *name) {
    const MoteClQueue *queue = warm_up->builder->queue;
    MoteClKernel kernel = {0};
    bool launched =
        mote_cl_kernel_create(queue, program, name, &kernel, warm_up->error) && set_arguments(warm_up, kernel.handle);
    for (uint32_t shape = 0; launched && shape < (queue->is_cpu ? 4U : 2U); shape++) {
        const size_t local[2] = {mote_cl_group_size(&kernel, warm_up->group_sizes[shape % 2]), 1};
        const size_t global[2] = {shape < 2 ? local[0] : LARGE_LAUNCH, 1};
        launched = mote_cl_check(
            clEnqueueNDRangeKernel(warm_up->commands, kernel.handle, 2, NULL, global, local, 0, NULL, NULL),
            "clEnqueueNDRangeKernel", warm_up->error);
    }
    mote_cl_kernel_release(kernel);
    return launched;
}

static bool launch_all_kernels(const WarmUp *warm_up, cl_program program) {
    const MoteAllocator *allocator = &warm_up->builder->allocator;
    size_t size = 0;
    cl_int status = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *names = mote_allocate(allocator, size + 1, 1);
    if (!names) {
        return mote_fail_memory(warm_up->error);
    }
    status = status != CL_SUCCESS ? status : clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    bool launched = mote_cl_check(status, "clGetProgramInfo", warm_up->error);
    for (char *name = names; launched && name < names + size && *name; name += strlen(name) + 1) {
        name[strcspn(name, ";")] = '\0';
        launched = launch_all_shapes(warm_up, program, name);
    }
    mote_release(allocator, names);
    return mote_cl_check(clFinish(warm_up->commands), "clFinish", launched ? warm_up->error : NULL) && launched;
}

static cl_mem create_plan(const MoteClBuilder *builder, uint64_t words, MoteError *error) {
    const uint32_t zeros = MOTE_CL_WORDS_OF(Command);
    uint32_t *plan = mote_allocate(&builder->allocator, (size_t)words, sizeof *plan);
    if (!plan) {
        return mote_fail_memory_null(error);
    }
    memcpy(plan, &(Command){.is_halted = 1, .arguments = zeros, .segments = zeros, .tiles = zeros}, sizeof(Command));
    cl_mem buffer = mote_cl_queue_create_buffer(builder->queue, words, plan, error);
    mote_release(&builder->allocator, plan);
    return buffer;
}

bool mote_cl_warm_up(const MoteClBuilder *builder, cl_program program, const size_t *group_sizes, uint64_t plan_words,
                     MoteError *error) {
    cl_int status = CL_SUCCESS;
    WarmUp warm_up = {builder, group_sizes, .error = error};
    warm_up.commands = clCreateCommandQueue(builder->queue->context, builder->queue->device, 0, &status);
    if (!mote_cl_check(status, "clCreateCommandQueue", error)) {
        return false;
    }
    atomic_uintptr_t *muted = mote_cl_alarm_mute(&builder->queue->alarm);
    warm_up.plan = create_plan(builder, plan_words, error);
    bool is_warm = warm_up.plan && launch_all_kernels(&warm_up, program);
    mote_cl_alarm_unmute(muted);
    if (warm_up.plan) {
        clReleaseMemObject(warm_up.plan);
    }
    clReleaseCommandQueue(warm_up.commands);
    return is_warm;
}
