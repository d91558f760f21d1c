// Node graphs: the JSON form of the syntax tree. docs/graphs.md describes the format.
#ifndef MOTE_COMPILER_NODE_GRAPH_NODE_GRAPH_H
#define MOTE_COMPILER_NODE_GRAPH_NODE_GRAPH_H

#include "compiler/syntax/syntax.h"
#include "vm/text.h"

// Reads a graph file into `declarations`, which must be empty. Returns false after any error.
bool mote_read_graph(Compiler *compiler, SourceFile *file, List *declarations);

// Prints the graph of a file that has compiled. `declarations` are its own and those that it imports. Returns false
// after an error.
bool mote_print_graph(Compiler *compiler, const SourceFile *file, List declarations, const MoteGraphDesc *desc,
                      MoteText *text);

#endif
