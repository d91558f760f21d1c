// Flattening: the nodes of a graph become instructions.
#ifndef MOTE_COMPILER_CODEGEN_FLATTEN_H
#define MOTE_COMPILER_CODEGEN_FLATTEN_H

#include "compiler/codegen/writer.h"

// Writes the stage that the writer has begun. The graph is pruned.
void mote_flatten(CodeWriter *writer, IrGraph *ir);

// For the assembler: one node, whose inputs are written already, and the slot that holds a node.
void mote_flatten_node(CodeWriter *writer, Node *node);
MoteOperand mote_operand_of(CodeWriter *writer, Node *node);

#endif
