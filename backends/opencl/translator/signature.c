// The names and arguments of kernels.
#include "backends/opencl/translator/signature.h"

#include <assert.h>
#include <stdio.h>

#include "backends/opencl/translator/spelling.h"

bool mote_cl_stage_has_kernel(const MoteStage *stage) {
    return !mote_stage_runs_on_host(stage) &&
           (stage->body.instruction_count > 0 || stage->kind == MOTE_STAGE_PARTICLE_SPAWN);
}

static void bind_if(bool wanted, MoteClKernelSignature *signature, MoteClBindingKind kind, uint32_t table) {
    if (wanted) {
        signature->bindings[signature->binding_count++] = (MoteClBinding){kind, table};
    }
}

bool mote_cl_kernel_signature(const MoteEffect *effect, const MoteStage *stage, MoteArena *arena,
                              MoteClKernelSignature *signature) {
    assert(mote_cl_stage_has_kernel(stage));
    const MoteUsage *usage = &stage->usage;
    size_t max_bindings = (size_t)MOTE_CL_BIND_TABLE + usage->tables.count + usage->scattered.count;
    *signature = (MoteClKernelSignature){.bindings = mote_arena_allocate(arena, max_bindings, sizeof(MoteClBinding))};
    if (!signature->bindings) {
        return false;
    }
    const MoteEmitter *emitter = &effect->emitters[stage->emitter];
    snprintf(signature->name, sizeof signature->name, "stage_%u_%s_%s", stage->index,
             mote_cl_safe_name(effect->tables[emitter->table].name).text, mote_cl_safe_name(stage->name).text);

    bind_if(true, signature, MOTE_CL_BIND_ELEMENTS, MOTE_NONE);
    bind_if(usage->read_copy.count > 0, signature, MOTE_CL_BIND_READ_COPY, MOTE_NONE);
    bind_if(stage->output_count > 0, signature, MOTE_CL_BIND_OUTPUTS, MOTE_NONE);
    bind_if(stage->kind == MOTE_STAGE_PARTICLE_SPAWN && emitter->source.slot_count > 0, signature, MOTE_CL_BIND_SOURCES,
            MOTE_NONE);
    for (uint32_t i = 0; i < usage->tables.count; i++) {
        bind_if(true, signature, MOTE_CL_BIND_TABLE, usage->tables.items[i]);
    }
    // The scattered columns are sorted, so those of one table are adjacent and share a binding.
    uint32_t previous = MOTE_NONE;
    for (uint32_t i = 0; i < usage->scattered.count; i++) {
        uint32_t table = effect->columns[usage->scattered.items[i]].table;
        bind_if(table != previous, signature, MOTE_CL_BIND_SUMS, table);
        previous = table;
    }
    return true;
}

uint64_t *mote_cl_curve_offsets(const MoteEffect *effect, MoteArena *arena) {
    uint64_t *offsets = mote_arena_allocate(arena, (size_t)effect->curve_column_count + 1, sizeof *offsets);
    for (uint32_t i = 0; offsets && i < effect->curve_column_count; i++) {
        offsets[i + 1] = offsets[i] + 2 * (uint64_t)effect->curve_columns[i].key_count;
    }
    return offsets;
}
