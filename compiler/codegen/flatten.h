// Flattening, the last phase for a stage: the nodes of its IR become instructions.
#ifndef MOTE_COMPILER_CODEGEN_FLATTEN_H
#define MOTE_COMPILER_CODEGEN_FLATTEN_H

#include "compiler/codegen/writer.h"

// Writes the stage that the writer has begun. The IR must have no dead nodes.
void mote_flatten(CodeWriter *writer, IrGraph *ir);

// Writes one node, whose inputs must be written already. The assembler uses this for operands that need computing.
void mote_flatten_node(CodeWriter *writer, Node *node);
// Returns the operand that holds a node's value, or 0 for NULL. A value gets its local or uniform on the first call.
MoteOperand mote_operand_of(CodeWriter *writer, Node *node);

#endif
