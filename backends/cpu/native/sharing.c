// Writes the keys of programs, and looks them up.
#include "backends/cpu/native/sharing.h"

#include <string.h>

#include "backends/cpu/generator/operators.h"
#include "vm/text.h"

static void write_number(MoteText *key, uint64_t number) { mote_text_add(key, &number, sizeof number); }

static void write_bindings(MoteText *key, MoteRegisterBindings bindings) {
    write_number(key, bindings.count);
    for (const MoteRegisterBinding *binding = bindings.items; binding < bindings.items + bindings.count; binding++) {
        const uint32_t words[] = {binding->storage, binding->slot, binding->target, binding->loads, binding->stores};
        mote_text_add(key, words, sizeof words);
    }
}

static void write_curves(MoteText *key, const MoteEffect *effect, const MoteProgram *program) {
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        if (program->instructions[i].op != MOTE_OP_curve) {
            continue;
        }
        MoteCurveColumn curve = effect->curve_columns[mote_operand_offset(program->instructions[i].sources[0])];
        write_number(key, i);
        write_number(key, curve.key_count);
        if (mote_vector_curve_size(curve) > 0) { // The interpreter reads any other from the effect that it runs.
            mote_text_add(key, curve.times, curve.key_count * sizeof *curve.times);
            mote_text_add(key, curve.values, curve.key_count * sizeof *curve.values);
        }
    }
}

// The instructions are interned, so their address stands for them. A program that reads tables or runs over a grid
// depends on their sizes and layouts too. It has its stage's address in its key, and so shares with no other.
static void write_key(MoteText *key, const MoteNativeBuild *build, const MoteCpuPlan *plan) {
    const MoteEffect *effect = build->effect;
    const MoteStage *stage = build->stage;
    bool is_setup = plan->variant == MOTE_IR_HOST && !mote_stage_runs_on_host(stage);
    bool depends_on_tables = (is_setup ? stage->setup_usage : stage->usage).tables.count > 0 ||
                             (plan->variant != MOTE_IR_HOST && mote_table_is_grid(&effect->tables[stage->table]));
    write_number(key, build->kind);
    write_number(key, (uintptr_t)plan->instructions);
    write_number(key, depends_on_tables ? (uintptr_t)stage : 0);
    write_bindings(key, plan->uniforms);
    write_bindings(key, plan->varyings);
    write_curves(key, effect, is_setup ? &stage->setup : &stage->body);
}

static const void *intern_key(MoteInternTable *keys, const MoteNativeBuild *build, const MoteCpuPlan *plan) {
    MoteText key = {.bytes.allocator = keys->allocator};
    write_key(&key, build, plan);
    void *block = key.failed ? NULL : mote_intern_begin(keys, key.bytes.size);
    const void *interned = block ? mote_intern_commit(keys, memcpy(block, key.bytes.data, key.bytes.size)) : NULL;
    mote_bytes_release(&key.bytes);
    return interned;
}

// The references to a shared program are those to its key.
MoteSharedProgram *mote_share_program(MoteInternTable *keys, const MoteNativeBuild *build,
                                      const MoteCpuPlan *interpreted) {
    const void *key = intern_key(keys, build, interpreted);
    if (!key) {
        return NULL;
    }
    void **attached = mote_intern_attachment(key);
    MoteSharedProgram *shared = *attached = *attached ? *attached : mote_allocate(&keys->allocator, 1, sizeof *shared);
    if (!shared) {
        mote_intern_release(keys, key);
        return NULL;
    }
    shared->key = key;
    return shared;
}

void mote_release_shared_program(MoteInternTable *keys, MoteBuildContext *context, MoteSharedProgram *shared) {
    if (shared && mote_intern_release(keys, shared->key)) {
        mote_native_plan_release(context, shared->plan);
        mote_release(&keys->allocator, shared);
    }
}
