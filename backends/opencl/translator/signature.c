// The names and arguments of kernels.
#include "backends/opencl/translator/signature.h"

#include <assert.h>
#include <stdio.h>

#include "backends/opencl/translator/prediction.h"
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
    if (!signature->bindings || !mote_cl_predict_deaths(effect, stage, arena, &signature->predicting)) {
        return false;
    }
    const MoteEmitter *emitter = &effect->emitters[stage->emitter];
    snprintf(signature->name, sizeof signature->name, "stage_%u_%s_%s", stage->index,
             mote_cl_safe_name(effect->tables[emitter->table].name).text, mote_cl_safe_name(stage->name).text);

    bind_if(true, signature, MOTE_CL_BIND_ELEMENTS, MOTE_NONE);
    bind_if(stage->output_count > 0, signature, MOTE_CL_BIND_OUTPUTS, MOTE_NONE);
    bind_if(signature->predicting != NULL, signature, MOTE_CL_BIND_SURVIVORS, MOTE_NONE);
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

// Until its IDs wrap, both ends of an emitter's IdOrder are its count.
uint32_t mote_cl_counted_emitter(const MoteEffect *effect, uint32_t instance_slot) {
    uint32_t info = instance_slot - effect->table_slot;
    uint32_t place = instance_slot - effect->place_slot;
    const MoteTable *table = NULL;
    if (info < effect->table_count * MOTE_INFO_COUNT && info % MOTE_INFO_COUNT == MOTE_INFO_ROWS) {
        table = &effect->tables[info / MOTE_INFO_COUNT];
    } else if (place < effect->table_count * MOTE_PLACE_COUNT &&
               (place % MOTE_PLACE_COUNT == MOTE_PLACE_OLD_END || place % MOTE_PLACE_COUNT == MOTE_PLACE_NEW_START)) {
        table = &effect->tables[place / MOTE_PLACE_COUNT];
    }
    bool has_particles = table && (table->kind == MOTE_TABLE_EMITTER || table->kind == MOTE_TABLE_NEIGHBORS);
    return has_particles ? table->emitter : MOTE_NONE;
}

uint64_t *mote_cl_curve_offsets(const MoteEffect *effect, MoteArena *arena) {
    uint64_t *offsets = mote_arena_allocate(arena, (size_t)effect->curve_column_count + 1, sizeof *offsets);
    for (uint32_t i = 0; offsets && i < effect->curve_column_count; i++) {
        offsets[i + 1] = offsets[i] + 2 * (uint64_t)effect->curve_columns[i].key_count;
    }
    return offsets;
}
