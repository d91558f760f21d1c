// The assembler. Names mean what they do in the language, so lowering resolves them; but here a variable is its slots,
// and each line becomes its instructions at once.
#ifndef MOTE_COMPILER_ASSEMBLE_ASSEMBLE_H
#define MOTE_COMPILER_ASSEMBLE_ASSEMBLE_H

#include "compiler/codegen/writer.h"
#include "compiler/lower/lower.h"

typedef struct Assembler {
    Lowering *lowering;
    CodeWriter *writer;
} Assembler;

void mote_assemble_stage(Model *model, Stage *stage, CodeWriter *writer);

static inline bool mote_declares_variable(const Syntax *syntax) {
    return syntax->kind == SYNTAX_VARIABLE || syntax->kind == SYNTAX_CONSTANT;
}

// operands.c. These give no value after an error.

// Slots to write, as inputs.
Value mote_result_operand(Lowering *lowering, const Syntax *syntax);
// A value; or a column, curve or table, as inputs.
Value mote_source_operand(Lowering *lowering, const Syntax *syntax, MoteOperandRule rule);
// Writes what it takes to work out these nodes, such as Engine.InverseDeltaTime, and gives their slots.
void mote_materialize(Assembler *assembler, Node *const *nodes, uint32_t count, MoteOperand *operands);

// instructions.c

void mote_assemble_instruction(Assembler *assembler, const Syntax *syntax);

// defaults.c

// Adds what the language would have done unasked: first values, and the Initial and Previous copies. It leaves out
// whatever the program does itself, so a disassembly gains nothing.
void mote_add_defaults(Assembler *assembler);

#endif
