// Optimistic constant propagation, without regard to control flow. A slot is constant if every instruction that writes
// it is a `mov` of that constant, or of a slot that holds it. That is enough, because particle_spawn writes each slot
// before anything reads it.
#include "runtime/streams/constant_slots.h"

#include <string.h>

enum {
    UNKNOWN = 0,   // No write of the slot has been seen yet.
    MAX_PASSES = 8 // Only a long chain of copies needs more, and then nothing counts as constant.
};

// Returns whether the slot's value has changed.
static bool meet(MoteOperand *values, MoteOperand slot, MoteOperand value) {
    MoteOperand *own = &values[mote_operand_offset(slot)];
    MoteOperand before = *own;
    if (value != UNKNOWN && value != before) {
        *own = before == UNKNOWN && mote_operand_space(value) == MOTE_SPACE_CONSTANT ? value : slot;
    }
    return *own != before;
}

static bool visit_program(const MoteProgram *program, MoteOperand *values) {
    bool changed = false;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        const MoteInstruction *instruction = &program->instructions[i];
        MoteOperand result = instruction->result;
        MoteOperand source = instruction->sources[0];
        if (mote_operand_space(result) != MOTE_SPACE_ELEMENT) {
            continue;
        }
        if (instruction->op == MOTE_OP_mov) {
            bool is_slot = mote_operand_space(source) == MOTE_SPACE_ELEMENT;
            changed |= meet(values, result, is_slot ? values[mote_operand_offset(source)] : source);
            continue;
        }
        for (uint32_t k = 0; k < mote_op_info(instruction->op)->signature.result.width; k++) {
            changed |= meet(values, result + k, result + k);
        }
    }
    return changed;
}

// The player writes the ID, and a shift of the origin moves Position, Initial.Position and Previous.Position.
static bool is_written_by_player(const MoteVariable *variable) {
    return strcmp(variable->name, "ID") == 0 || strstr(variable->name, "Position");
}

void mote_find_constant_slots(const MoteEffect *effect, uint32_t emitter, MoteOperand *values) {
    const MoteEmitter *own = &effect->emitters[emitter];
    const MoteLayout *layout = &effect->tables[own->table].layout;
    for (const MoteVariable *variable = layout->variables; variable < layout->variables + layout->variable_count;
         variable++) {
        for (uint32_t slot = variable->slot; slot < variable->slot + variable->type.width; slot++) {
            values[slot] = is_written_by_player(variable) ? mote_operand(MOTE_SPACE_ELEMENT, slot) : UNKNOWN;
        }
    }
    bool changed = true;
    for (int pass = 0; changed && pass < MAX_PASSES; pass++) {
        changed = false;
        for (uint32_t i = 0; i < MOTE_FIXED_STAGES + own->simulation_count; i++) {
            const MoteStage *stage = &effect->stages[own->first_stage + i];
            changed |= stage->table == own->table && visit_program(&stage->body, values);
        }
    }
    for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
        values[slot] = changed || values[slot] == UNKNOWN ? mote_operand(MOTE_SPACE_ELEMENT, slot) : values[slot];
    }
}
