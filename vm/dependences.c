// Finds what each output of a render stage is computed from, by taint analysis in one forward pass.
//
// Packing uses this to tell a stream that was adjusted, as by `Render.Size *= 2`, from one that was replaced. Only the
// flow of data counts, and not the conditions of branches. A write inside a branch or a loop may not happen, so it adds
// to the flags of its result instead of replacing them.
#include "vm/builtins.h"
#include "vm/link.h"

typedef struct Taint {
    uint8_t *locals;
    uint8_t *uniforms;
    uint8_t *outputs;
    uint32_t frame_slot; // The slot of Particles.Frame, or MOTE_NONE.
} Taint;

// Returns where the flags of an operand are kept, or NULL if a program cannot write it.
static uint8_t *flags_at(const Taint *taint, MoteOperand operand) {
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_LOCAL: return &taint->locals[mote_operand_offset(operand)];
    case MOTE_SPACE_UNIFORM: return &taint->uniforms[mote_operand_offset(operand)];
    case MOTE_SPACE_OUTPUT: return &taint->outputs[mote_operand_offset(operand)];
    default: return NULL;
    }
}

static uint8_t engine_flags(uint32_t slot) {
    switch (mote_engine_value(slot)->variable.slot) {
    case MOTE_ENGINE_ROTATION: return MOTE_DEPENDS_ON_ROTATION;
    case MOTE_ENGINE_SCALE: return MOTE_DEPENDS_ON_SCALE;
    case MOTE_ENGINE_LARGEST_SCALE: return MOTE_DEPENDS_ON_LARGEST_SCALE;
    default: return 0;
    }
}

static uint8_t source_flags(const Taint *taint, MoteOperand operand) {
    if (mote_operand_space(operand) == MOTE_SPACE_ENGINE) {
        return engine_flags(mote_operand_offset(operand));
    }
    if (mote_operand_space(operand) == MOTE_SPACE_ELEMENT) {
        return mote_operand_offset(operand) == taint->frame_slot ? MOTE_DEPENDS_ON_FRAME : 0;
    }
    const uint8_t *flags = flags_at(taint, operand);
    return flags ? *flags : 0;
}

static void propagate(const Taint *taint, const MoteInstruction *instruction, bool is_certain) {
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    uint8_t flags = 0;
    for (uint32_t source = 0; source < 2; source++) {
        for (uint32_t i = 0; i < signature->sources[source].width; i++) {
            flags |= source_flags(taint, instruction->sources[source] + i);
        }
    }
    for (uint32_t i = 0; signature->reads_result && i < signature->result.width; i++) {
        flags |= source_flags(taint, instruction->result + i);
    }
    for (uint32_t i = 0; i < signature->result.width; i++) {
        uint8_t *result = flags_at(taint, instruction->result + i);
        if (result) {
            *result = is_certain ? flags : *result | flags;
        }
    }
}

static bool trace_program(Taint *taint, const MoteProgram *program, MoteArena *scratch) {
    taint->locals = mote_arena_allocate(scratch, program->local_count, 1);
    for (uint32_t i = 0, depth = 0; taint->locals && i < program->instruction_count; i++) {
        const MoteInstruction *instruction = &program->instructions[i];
        depth += instruction->op == MOTE_OP_if || instruction->op == MOTE_OP_loop;
        depth -= instruction->op == MOTE_OP_end;
        propagate(taint, instruction, depth == 0);
    }
    return taint->locals != NULL;
}

bool mote_find_dependences(MoteEffect *effect, MoteStage *stage) {
    const MoteAttribute *attribute = mote_attribute(MOTE_ATTRIBUTE_FRAME);
    const MoteVariable *frame =
        mote_layout_find_builtin(&effect->tables[stage->table].layout, attribute->name, attribute->type);
    MoteArena scratch = {.allocator = effect->arena.allocator};
    Taint taint = {.frame_slot = frame ? frame->slot : MOTE_NONE};
    taint.outputs = stage->dependences = mote_arena_allocate(&effect->arena, stage->output_count, 1);
    taint.uniforms = taint.outputs ? mote_arena_allocate(&scratch, stage->uniform_count, 1) : NULL;
    bool traced = taint.uniforms && trace_program(&taint, &stage->setup, &scratch) &&
                  trace_program(&taint, &stage->body, &scratch);
    mote_arena_release(&scratch);
    return traced;
}
