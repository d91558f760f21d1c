// The assembler. Names mean what they do in the language, so lowering resolves and type-checks the operands. But here a
// variable stands for its slots: its SSA variables hold input nodes and never change. Each line is written as
// instructions at once, with no optimization and no slot allocation.
#ifndef MOTE_COMPILER_ASSEMBLE_ASSEMBLE_H
#define MOTE_COMPILER_ASSEMBLE_ASSEMBLE_H

#include "compiler/codegen/writer.h"
#include "compiler/lower/lower.h"

// Writes both programs of a stage. Like lowering, it runs once in each pass.
void mote_assemble_stage(Model *model, Stage *stage, CodeWriter *writer);

static inline bool mote_declares_variable(const Syntax *syntax) {
    return syntax->kind == SYNTAX_VARIABLE || syntax->kind == SYNTAX_CONSTANT;
}

// operands.c

// Returns the slots to write as input nodes, or no value after an error.
Value mote_result_operand(Lowering *lowering, const Syntax *syntax);
// Returns a value, or no value after an error. A column, curve or table is returned as input nodes.
Value mote_source_operand(Lowering *lowering, const Syntax *syntax, MoteOperandRule rule);
// Writes the instructions that compute these nodes, such as Engine.InverseDeltaTime, and gives their operands. A NULL
// node gives the operand 0.
void mote_materialize(Lowering *lowering, CodeWriter *writer, Node *const *nodes, uint32_t count,
                      MoteOperand *operands);

// instructions.c

void mote_assemble_instruction(Lowering *lowering, CodeWriter *writer, const Syntax *syntax);

// defaults.c

// Adds to the current program what the language does implicitly: initial values, and the Initial and Previous copies.
// It leaves out whatever the program does itself, so a disassembly assembles to the same instructions.
void mote_add_defaults(Lowering *lowering, CodeWriter *writer);

#endif
