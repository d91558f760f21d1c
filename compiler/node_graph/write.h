// What the parts of the graph writer share. Syntax becomes a tree of JSON, which is printed as it is or as a picture.
#ifndef MOTE_COMPILER_NODE_GRAPH_WRITE_H
#define MOTE_COMPILER_NODE_GRAPH_WRITE_H

#include "compiler/node_graph/json.h"
#include "compiler/node_graph/kinds.h"

// write_nodes.c

// The graph of a block.
Json *mote_write_body(Compiler *compiler, const Syntax *block);
// What a declaration holds for an expression: a literal, a name or a graph.
Json *mote_write_value(Compiler *compiler, const Syntax *expression);

// write_literals.c

// NULL unless the expression is just numbers. It reads back the same however another program respells them.
Json *mote_write_literal(Heap *heap, const Syntax *expression);

// write_dot.c

// In Graphviz's language. The document is a valid one.
void mote_print_dot(Heap *heap, MoteText *text, const Json *document);

#endif
