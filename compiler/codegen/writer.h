// Appends instructions, slots, constants and event sites to an effect, for both flattening and the assembler.
#ifndef MOTE_COMPILER_CODEGEN_WRITER_H
#define MOTE_COMPILER_CODEGEN_WRITER_H

#include "compiler/ir/ir.h"

typedef struct CodeWriter {
    Compiler *compiler;
    Heap *heap;
    MoteEffect *effect;
    SourceLocation *locations; // The location of each entry of effect->origins, until the pools are canonicalized.
    MoteStage *stage;
    MoteProgram *program;         // The setup or the body, whichever receives new instructions.
    const MoteSourceLine *origin; // The source line of new instructions, or NULL.
    SourceLocation location;      // Where an error about new instructions is reported.
} CodeWriter;

// Returns a writer, and empties the effect's pools of constants and source lines.
CodeWriter mote_new_writer(Compiler *compiler, MoteEffect *effect, SourceLocation start);
// Empties the stage's programs, and starts on its setup.
void mote_begin_writing(CodeWriter *writer, MoteStage *stage, SourceLocation location);

void mote_write(CodeWriter *writer, MoteOp op, MoteOperand result, MoteOperand a, MoteOperand b);
// Adds consecutive locals to the program, or uniforms to the stage, and returns the first.
MoteOperand mote_new_slots(CodeWriter *writer, MoteSpace space, MoteType type);
// Always adds a new constant, so that consecutive calls give consecutive slots.
MoteOperand mote_add_constant(CodeWriter *writer, MoteScalar scalar, uint32_t bits);
// Adds an event site, which keeps the `payload` array.
MoteOperand mote_add_event(CodeWriter *writer, uint32_t table, MoteOperand *payload, uint32_t payload_count);
// Copies a slot into a new local, and returns that local.
MoteOperand mote_write_copy(CodeWriter *writer, MoteScalar scalar, MoteOperand source);

typedef struct Move {
    MoteOperand to;
    MoteOperand from;
    MoteScalar scalar;
} Move;

// Writes a parallel move: every source is read before any destination is written. No two moves may have the same
// destination. The array is modified.
void mote_write_moves(CodeWriter *writer, Move *moves, uint32_t count);

// Leaves one of each constant and source line, in the order of their first use. The bytes of a file then do not depend
// on the order in which its stages were written. The effect must have passed the verifier.
void mote_canonicalize_pools(CodeWriter *writer);

#endif
