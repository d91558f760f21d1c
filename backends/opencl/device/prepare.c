// Puts an effect's kernels and curves on the device. Effects that translate to the same text share one built program,
// which is reference-counted.
#include "backends/opencl/device/opencl.h"

#include <assert.h>

#include "vm/float_mode.h"

struct MoteClSharedProgram {
    MoteClSharedProgram *next;
    MoteClCacheKey key;
    cl_program handle;
    size_t users;   // The number of prepared effects that use the program.
    bool is_pinned; // mote_opencl_build has built the program, so it stays until the back end is destroyed.
};

static MoteClSharedProgram *find_or_build(MoteClBackend *opencl, MoteBytes source, MoteError *error) {
    MoteClCacheKey key = mote_cl_program_key(&opencl->builder, source, opencl->builder.options);
    for (MoteClSharedProgram *program = opencl->programs; program; program = program->next) {
        if (program->key.high == key.high && program->key.low == key.low) {
            return program;
        }
    }
    MoteClSharedProgram *program = mote_allocate(&opencl->queue.allocator, 1, sizeof *program);
    if (!program) {
        return mote_fail_memory_null(error);
    }
    *program = (MoteClSharedProgram){.next = opencl->programs, .key = key};
    program->handle = mote_cl_program_build(&opencl->builder, &opencl->queue, source, opencl->builder.options, error);
    if (!program->handle) {
        mote_release(&opencl->queue.allocator, program);
        return NULL;
    }
    opencl->programs = program;
    return program;
}

void mote_opencl_release_programs(MoteClBackend *opencl, bool pinned_too) {
    for (MoteClSharedProgram **link = &opencl->programs; *link;) {
        MoteClSharedProgram *program = *link;
        if (program->users == 0 && (pinned_too || !program->is_pinned)) {
            *link = program->next;
            clReleaseProgram(program->handle);
            mote_release(&opencl->queue.allocator, program);
        } else {
            link = &program->next;
        }
    }
}

static bool acquire_program(MoteClBackend *opencl, const MoteEffect *effect, MotePrepared *prepared, MoteError *error) {
    MoteBytes source;
    if (!mote_opencl_translate(effect, &opencl->queue.allocator, &source, error)) {
        return false;
    }
    prepared->program = find_or_build(opencl, source, error);
    mote_bytes_release(&source);
    if (prepared->program) {
        prepared->program->users++;
    }
    return prepared->program != NULL;
}

// The estimate is rough, since it only has to keep a launch far below the time limit of a system's watchdog.
static uint64_t estimate_pass_work(const MoteProgram *program) {
    uint64_t work = 1;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        work += mote_op_info(program->instructions[i].op)->cost;
    }
    return work;
}

static bool create_kernels(MoteClBackend *opencl, const MoteEffect *effect, MotePrepared *prepared, MoteError *error) {
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        MoteClStageKernel *stage = &prepared->stages[i];
        if (!mote_cl_stage_has_kernel(&effect->stages[i])) {
            continue;
        }
        stage->pass_work = estimate_pass_work(&effect->stages[i].body);
        if (!mote_cl_kernel_signature(effect, &effect->stages[i], &prepared->arena, &stage->signature)) {
            return mote_fail_memory(error);
        }
        if ((!prepared->program && !acquire_program(opencl, effect, prepared, error)) ||
            !mote_cl_kernel_create(&opencl->queue, prepared->program->handle, stage->signature.name, &stage->kernel,
                                   error)) {
            return false;
        }
    }
    return true;
}

static bool upload_curves(MoteClBackend *opencl, const MoteEffect *effect, MotePrepared *prepared, MoteError *error) {
    if (effect->curve_column_count == 0) {
        return true;
    }
    MoteArena arena = {.allocator = opencl->queue.allocator};
    const uint64_t *offsets = mote_cl_curve_offsets(effect, &arena);
    uint64_t size = offsets ? offsets[effect->curve_column_count] : 0;
    float *keys = offsets && size == (size_t)size ? mote_arena_allocate(&arena, (size_t)size, sizeof *keys) : NULL;
    if (keys) {
        for (uint32_t i = 0; i < effect->curve_column_count; i++) {
            const MoteCurveColumn *column = &effect->curve_columns[i];
            memcpy(keys + offsets[i], column->times, column->key_count * sizeof *keys);
            memcpy(keys + offsets[i] + column->key_count, column->values, column->key_count * sizeof *keys);
        }
        prepared->curves = mote_cl_queue_create_buffer(&opencl->queue, size, keys, error);
    } else {
        mote_fail_memory(error);
    }
    mote_arena_release(&arena);
    return prepared->curves != NULL;
}

MotePrepared *mote_opencl_prepare(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteArena arena = {.allocator = opencl->queue.allocator};
    MotePrepared *prepared = mote_arena_allocate(&arena, 1, sizeof *prepared);
    MoteClStageKernel *stages = mote_arena_allocate(&arena, effect->stage_count, sizeof *stages);
    if (!prepared || !stages) {
        mote_arena_release(&arena);
        return mote_fail_memory_null(error);
    }
    *prepared = (MotePrepared){.arena = arena, .stages = stages, .stage_count = effect->stage_count};
    if (!create_kernels(opencl, effect, prepared, error) || !upload_curves(opencl, effect, prepared, error)) {
        mote_opencl_release_prepared(backend, prepared);
        return NULL;
    }
    return prepared;
}

void mote_opencl_release_prepared(MoteBackend *backend, MotePrepared *prepared) {
    for (uint32_t i = 0; i < prepared->stage_count; i++) {
        mote_cl_kernel_release(prepared->stages[i].kernel);
    }
    if (prepared->curves) {
        clReleaseMemObject(prepared->curves);
    }
    if (prepared->program) {
        assert(prepared->program->users > 0);
        prepared->program->users--;
        mote_opencl_release_programs((MoteClBackend *)backend, false);
    }
    mote_arena_release(&prepared->arena);
}

static bool build_and_pin(MoteClBackend *opencl, const MoteEffect *effect, MoteError *error) {
    MotePrepared *prepared = mote_opencl_prepare(&opencl->base, effect, error);
    if (!prepared) {
        return false;
    }
    bool built = effect->renderer_count == 0 || mote_opencl_build_packing(opencl, error);
    for (uint32_t i = 0; built && i < effect->stage_count; i++) {
        built = !prepared->stages[i].kernel.handle ||
                mote_opencl_warm_up(opencl, &effect->stages[i], &prepared->stages[i], error);
    }
    built = built && mote_cl_queue_wait(&opencl->queue, error);
    if (built && prepared->program) {
        prepared->program->is_pinned = true;
    }
    mote_opencl_release_prepared(&opencl->base, prepared);
    return built;
}

bool mote_opencl_build(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    if (!backend || !effect || backend->functions->prepare != mote_opencl_prepare) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "building kernels needs an OpenCL back end and an effect");
    }
    MoteFloatMode mode = mote_float_mode_enter();
    bool built = build_and_pin((MoteClBackend *)backend, effect, error);
    mote_float_mode_leave(mode);
    return built;
}
