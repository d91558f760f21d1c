// Puts an effect's kernels and curves on the device.
#include "backends/opencl/device/opencl.h"

#include <assert.h>
#include <stdio.h>

#include "vm/float_mode.h"

// Beginning

static bool acquire_program(MoteClBackend *opencl, MotePrepared *prepared, MoteError *error) {
    const MoteEffect *effect = prepared->effect;
    // Each table has at most two views, and each column two offsets.
    MoteClProgram wanted = {.group_sizes = {MOTE_CL_SMALL_GROUP_SIZE, MAX_GROUP_SIZE},
                            .plan_words =
                                MOTE_CL_FIXED_PLAN_WORDS + (uint64_t)effect->instance_slot_count +
                                ((uint64_t)effect->table_count + effect->column_count) * 2 * MOTE_CL_WORDS_OF(View)};
    if (mote_opencl_translate(effect, &opencl->queue.allocator, &wanted.source, error)) {
        prepared->program = mote_cl_program_acquire(&opencl->programs, wanted, error);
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

static bool describe_kernels(MoteClBackend *opencl, MotePrepared *prepared, MoteError *error) {
    const MoteEffect *effect = prepared->effect;
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        MoteClStageKernel *stage = &prepared->stages[i];
        if (!mote_cl_stage_has_kernel(&effect->stages[i])) {
            continue;
        }
        stage->pass_work = estimate_pass_work(&effect->stages[i].body);
        if (!mote_cl_kernel_signature(effect, &effect->stages[i], &prepared->arena, &stage->signature)) {
            return mote_fail_memory(error);
        }
        if (!prepared->program && !acquire_program(opencl, prepared, error)) {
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

MotePrepared *mote_opencl_begin_preparing(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteArena arena = {.allocator = opencl->queue.allocator};
    MotePrepared *prepared = mote_arena_allocate(&arena, 1, sizeof *prepared);
    MoteClStageKernel *stages = mote_arena_allocate(&arena, effect->stage_count, sizeof *stages);
    if (!prepared || !stages) {
        mote_arena_release(&arena);
        return mote_fail_memory_null(error);
    }
    *prepared = (MotePrepared){.arena = arena, .effect = effect, .stages = stages, .stage_count = effect->stage_count};
    if (!describe_kernels(opencl, prepared, error) || !upload_curves(opencl, effect, prepared, error)) {
        mote_opencl_release_prepared(backend, prepared);
        return NULL;
    }
    return prepared;
}

// Completing

static bool create_kernel(const MoteClBackend *opencl, const MotePrepared *prepared, const char *name,
                          const char *suffix, MoteClKernel *kernel, MoteError *error) {
    char whole[sizeof prepared->stages->signature.name + sizeof MOTE_CL_PREDICTOR_SUFFIX];
    snprintf(whole, sizeof whole, "%s%s", name, suffix);
    return kernel->handle || mote_cl_kernel_create(&opencl->queue, prepared->program->handle, whole, kernel, error);
}

static bool create_kernels(const MoteClBackend *opencl, MotePrepared *prepared, MoteError *error) {
    bool created = true;
    for (MoteClStageKernel *stage = prepared->stages; created && stage < prepared->stages + prepared->stage_count;
         stage++) {
        const MoteClKernelSignature *signature = &stage->signature;
        assert(prepared->program || !signature->bindings);
        created = !signature->bindings ||
                  (create_kernel(opencl, prepared, signature->name, "", &stage->kernel, error) &&
                   (!signature->predicting || create_kernel(opencl, prepared, signature->name, MOTE_CL_PREDICTOR_SUFFIX,
                                                            &stage->predictor, error)));
    }
    return created;
}

enum { MAX_NEEDED_PROGRAMS = 3 };

// Lists the programs that playing and packing the effect can launch. Some entries may be NULL.
static bool list_programs(MoteClBackend *opencl, const MotePrepared *prepared,
                          MoteClProgram *needed[MAX_NEEDED_PROGRAMS], MoteError *error) {
    bool packs = prepared->effect->renderer_count > 0;
    if (packs && !mote_opencl_add_packing(opencl, error)) {
        return false;
    }
    needed[0] = prepared->program;
    needed[1] = opencl->utility_program;
    needed[2] = packs ? opencl->packing_program : NULL;
    return true;
}

static bool poll_programs(MoteClBackend *opencl, const MotePrepared *prepared, bool *are_warm, MoteError *error) {
    MoteClProgram *needed[MAX_NEEDED_PROGRAMS];
    bool polled = list_programs(opencl, prepared, needed, error);
    *are_warm = true;
    for (size_t i = 0; polled && *are_warm && i < MAX_NEEDED_PROGRAMS; i++) {
        polled = !needed[i] || mote_cl_program_poll(&opencl->programs, needed[i], error);
        *are_warm = !needed[i] || needed[i]->is_warm;
    }
    return polled;
}

bool mote_opencl_go_on_preparing(MoteBackend *backend, MotePrepared *prepared, bool waits, bool *is_ready,
                                 MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    bool is_built = true;
    if (!prepared->is_ready) {
        if (waits ? prepared->program && !mote_cl_program_build(&opencl->programs, prepared->program, error)
                  : !poll_programs(opencl, prepared, &is_built, error)) {
            return false;
        }
        if (is_built && !create_kernels(opencl, prepared, error)) {
            return false;
        }
    }
    *is_ready = prepared->is_ready = is_built;
    return true;
}

MotePrepared *mote_opencl_prepare(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    MotePrepared *prepared = mote_opencl_begin_preparing(backend, effect, error);
    if (prepared && !mote_opencl_go_on_preparing(backend, prepared, true, &(bool){false}, error)) {
        mote_opencl_release_prepared(backend, prepared);
        return NULL;
    }
    return prepared;
}

void mote_opencl_release_prepared(MoteBackend *backend, MotePrepared *prepared) {
    for (uint32_t i = 0; i < prepared->stage_count; i++) {
        mote_cl_kernel_release(prepared->stages[i].kernel);
        mote_cl_kernel_release(prepared->stages[i].predictor);
    }
    if (prepared->curves) {
        clReleaseMemObject(prepared->curves);
    }
    mote_cl_program_release(&((MoteClBackend *)backend)->programs, prepared->program);
    mote_arena_release(&prepared->arena);
}

// Building ahead

static bool build_and_pin(MoteClBackend *opencl, const MoteEffect *effect, MoteError *error) {
    MotePrepared *prepared = mote_opencl_begin_preparing(&opencl->base, effect, error);
    if (!prepared) {
        return false;
    }
    MoteClProgram *needed[MAX_NEEDED_PROGRAMS];
    bool built = list_programs(opencl, prepared, needed, error);
    for (size_t i = 0; built && i < MAX_NEEDED_PROGRAMS; i++) {
        built = !needed[i] || mote_cl_program_warm(&opencl->programs, needed[i], error);
    }
    if (built && prepared->program) {
        prepared->program->is_pinned = true;
    }
    mote_opencl_release_prepared(&opencl->base, prepared);
    return built;
}

bool mote_opencl_build(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    MoteClBackend *opencl = mote_opencl_cast(backend);
    if (!opencl || !effect) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "building kernels needs an OpenCL back end and an effect");
    }
    MoteFloatMode mode = mote_float_mode_enter();
    bool built = build_and_pin(opencl, effect, error);
    mote_float_mode_leave(mode);
    return built;
}
