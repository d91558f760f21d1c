// Writing the programs of an effect, for the flattener and the assembler alike.
#ifndef MOTE_COMPILER_CODEGEN_WRITER_H
#define MOTE_COMPILER_CODEGEN_WRITER_H

#include "compiler/ir/ir.h"

typedef struct CodeWriter {
    Compiler *compiler;
    Heap *heap;
    MoteEffect *effect;
    SourceLocation *locations; // Beside effect->places, until the pools are tidied.
    MoteStage *stage;
    MoteProgram *program;        // Where new instructions go,
    const MoteSourceLine *place; // and what they come from.
    SourceLocation location;
} CodeWriter;

// Empties the effect's pools of constants and places.
CodeWriter mote_new_writer(Compiler *compiler, MoteEffect *effect, SourceLocation start);
// Empties the stage's programs.
void mote_begin_writing(CodeWriter *writer, MoteStage *stage, SourceLocation location);

void mote_write(CodeWriter *writer, MoteOp op, MoteOperand result, MoteOperand a, MoteOperand b);
// Locals of the program, or uniforms of the stage.
MoteOperand mote_new_slots(CodeWriter *writer, MoteSpace space, MoteType type);
MoteOperand mote_add_constant(CodeWriter *writer, MoteScalar scalar, uint32_t bits);
MoteOperand mote_add_event(CodeWriter *writer, uint32_t table, MoteOperand *payload, uint32_t payload_count);
// A new local with the same value.
MoteOperand mote_write_copy(CodeWriter *writer, MoteScalar scalar, MoteOperand source);

typedef struct Move {
    MoteOperand to;
    MoteOperand from;
    MoteScalar scalar;
} Move;

// As if all at once. No two go to the same slot.
void mote_write_moves(CodeWriter *writer, Move *moves, uint32_t count);

// Leaves one of each constant and place, in the order of their first use. So the bytes of a file do not depend on the
// order in which its stages were written.
void mote_canonicalize_pools(CodeWriter *writer);

#endif
