// The names and arguments of kernels.
#include "backends/opencl/translator/signature.h"

#include <stdio.h>

#include "backends/opencl/translator/spelling.h"

bool mote_stage_has_kernel(const MoteStage *stage) {
    return !mote_stage_runs_on_host(stage) &&
           (stage->body.instruction_count > 0 || stage->kind == MOTE_STAGE_PARTICLE_SPAWN);
}

static void bind_if(bool wanted, MoteKernelSignature *signature, MoteBindingKind kind, uint32_t table) {
    if (wanted) {
        signature->bindings[signature->binding_count++] = (MoteBinding){kind, table};
    }
}

bool mote_kernel_signature(const MoteEffect *effect, const MoteStage *stage, MoteArena *arena,
                           MoteKernelSignature *signature) {
    const MoteUsage *usage = &stage->usage;
    size_t most = (size_t)MOTE_BIND_TABLE + usage->tables.count + usage->scattered.count;
    *signature = (MoteKernelSignature){.bindings = mote_arena_allocate(arena, most, sizeof(MoteBinding))};
    if (!signature->bindings) {
        return false;
    }
    const MoteEmitter *emitter = &effect->emitters[stage->emitter];
    snprintf(signature->name, sizeof signature->name, "stage_%u_%s_%s", stage->index,
             mote_safe_name(effect->tables[emitter->table].name).text, mote_safe_name(stage->name).text);

    bind_if(true, signature, MOTE_BIND_ELEMENTS, MOTE_NONE);
    bind_if(usage->read_copy.count > 0, signature, MOTE_BIND_READ_COPY, MOTE_NONE);
    bind_if(stage->output_count > 0, signature, MOTE_BIND_OUTPUTS, MOTE_NONE);
    bind_if(stage->kind == MOTE_STAGE_PARTICLE_SPAWN && emitter->source.slot_count > 0, signature, MOTE_BIND_SOURCES,
            MOTE_NONE);
    for (uint32_t i = 0; i < usage->tables.count; i++) {
        bind_if(true, signature, MOTE_BIND_TABLE, usage->tables.items[i]);
    }
    uint32_t previous = MOTE_NONE;
    for (uint32_t i = 0; i < usage->scattered.count; i++) {
        uint32_t table = effect->columns[usage->scattered.items[i]].table;
        bind_if(table != previous, signature, MOTE_BIND_SUMS, table);
        previous = table;
    }
    return true;
}

uint64_t *mote_curve_offsets(const MoteEffect *effect, MoteArena *arena) {
    uint64_t *offsets = mote_arena_allocate(arena, (size_t)effect->curve_column_count + 1, sizeof *offsets);
    for (uint32_t i = 0; offsets && i < effect->curve_column_count; i++) {
        offsets[i + 1] = offsets[i] + 2 * (uint64_t)effect->curve_columns[i].key_count;
    }
    return offsets;
}
