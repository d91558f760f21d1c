// A backward slice from the `kill` instructions. A value that is needed stays so up to the start of the program, so the
// slice has every earlier write of it, whichever branch that is in.
#include "backends/opencl/translator/prediction.h"

#include "vm/nesting.h"

// Moving a slot in a pass of its own takes about as long as this many additions. A kernel that moves its rows has a
// statement for each slot, so their number is bounded too.
enum { COST_OF_MOVING = 16, MAX_MOVED_SLOTS = 128 };

typedef struct Slicer {
    const MoteNesting *nesting;
    bool *instructions;
    bool *locals;
    bool *elements;
} Slicer;

// Returns the flag of a value that the program can write, or NULL.
static bool *flag_of(const Slicer *slicer, MoteOperand value) {
    switch (mote_operand_space(value)) {
    case MOTE_SPACE_LOCAL: return &slicer->locals[mote_operand_offset(value)];
    case MOTE_SPACE_ELEMENT: return &slicer->elements[mote_operand_offset(value)];
    default: return NULL;
    }
}

static bool writes_needed_value(const Slicer *slicer, const MoteInstruction *instruction) {
    bool writes = false;
    for (uint32_t i = 0; i < mote_op_info(instruction->op)->signature.result.width; i++) {
        const bool *flag = flag_of(slicer, instruction->result + i);
        writes |= flag && *flag;
    }
    return writes;
}

static void need_values(const Slicer *slicer, MoteOperand first, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        bool *flag = flag_of(slicer, first + i);
        if (flag) {
            *flag = true;
        }
    }
}

// Adds an instruction to the slice, with what it reads and the block around it. An `if` or `else` also brings what
// closes it, and an `else` its `if`.
static void need_instruction(const Slicer *slicer, const MoteProgram *program, uint32_t at) {
    const MoteInstruction *instruction = &program->instructions[at];
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    slicer->instructions[at] = true;
    need_values(slicer, instruction->sources[0], signature->sources[0].width);
    need_values(slicer, instruction->sources[1], signature->sources[1].width);
    need_values(slicer, instruction->result, signature->result.width);
    if (slicer->nesting[at].scope != MOTE_NONE) {
        slicer->instructions[slicer->nesting[at].scope] = true;
    }
    for (uint32_t part = at; slicer->nesting[part].op == MOTE_OP_if || slicer->nesting[part].op == MOTE_OP_else;) {
        part = slicer->nesting[part].partner;
        slicer->instructions[part] = true;
    }
}

bool mote_cl_predict_deaths(const MoteEffect *effect, const MoteStage *stage, MoteArena *arena, const bool **needed) {
    const MoteProgram *program = &stage->body;
    uint32_t slots = effect->tables[stage->table].layout.slot_count;
    *needed = NULL;
    if (!stage->usage.kills || stage->kind == MOTE_STAGE_PARTICLE_SPAWN || mote_usage_is_metered(&stage->usage) ||
        slots > MAX_MOVED_SLOTS) {
        return true;
    }
    Slicer slicer = {mote_match_program(program, arena),
                     mote_arena_allocate(arena, program->instruction_count, sizeof(bool)),
                     mote_arena_allocate(arena, program->local_count, sizeof(bool)),
                     mote_arena_allocate(arena, slots, sizeof(bool))};
    if (!slicer.nesting || !slicer.instructions || !slicer.locals || !slicer.elements) {
        return false;
    }
    uint64_t cost = 0;
    for (uint32_t at = program->instruction_count; at-- > 0;) {
        const MoteInstruction *instruction = &program->instructions[at];
        bool has_needed_else = instruction->op == MOTE_OP_if && slicer.instructions[slicer.nesting[at].partner];
        if (slicer.instructions[at] || has_needed_else || instruction->op == MOTE_OP_kill ||
            writes_needed_value(&slicer, instruction)) {
            need_instruction(&slicer, program, at);
            cost += mote_op_info(instruction->op)->cost;
        }
    }
    *needed = cost <= (uint64_t)COST_OF_MOVING * slots ? slicer.instructions : NULL;
    return true;
}
