// The graph writer turns syntax into a tree of JSON, which is then printed as JSON or as a Graphviz picture.
#ifndef MOTE_COMPILER_NODE_GRAPH_WRITE_H
#define MOTE_COMPILER_NODE_GRAPH_WRITE_H

#include "compiler/node_graph/json.h"
#include "compiler/node_graph/kinds.h"

// write_nodes.c

// Returns the graph of a block.
Json *mote_write_body(Compiler *compiler, const Syntax *block);
// Returns the form of an expression in a declaration: a literal, a name or a graph.
Json *mote_write_value(Compiler *compiler, const Syntax *expression);

// write_literals.c

// Returns the expression as a literal, or NULL unless it consists only of constants. The literal keeps its value and
// type even if another program respells its numbers.
Json *mote_write_literal(Heap *heap, const Syntax *expression);

// write_dot.c

// Prints a document in Graphviz's DOT language. The document must be valid.
void mote_print_dot(Heap *heap, MoteText *text, const Json *document);

#endif
