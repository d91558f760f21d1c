// Helpers that convert effects to node graphs and compare the results.
#ifndef MOTE_TESTS_SUPPORT_GRAPH_H
#define MOTE_TESTS_SUPPORT_GRAPH_H

#include "tests/support/compile.h"

// Fails the test, with the compiler's message, if the source has an error. `desc` may be NULL.
MoteBytes write_graph(MoteCompileDesc source, const MoteGraphDesc *desc);
// Returns `source` with its text replaced by that of a graph.
MoteCompileDesc with_graph(MoteCompileDesc source, const char *text);

// Fails the test unless both compile to the same bytes, apart from the names of files and the numbers of lines.
void assert_same_program(MoteCompileDesc source, MoteCompileDesc other);
// Fails the test unless an effect in the language gives the same program through its graph, and that graph is written
// back unchanged. Without Jansson the graph is only written.
void assert_survives_graph(MoteCompileDesc source);

#endif
