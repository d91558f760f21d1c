// A shorthand for writing node graphs in C strings. In all text here, ' stands for ".
#ifndef MOTE_TESTS_COMPILER_NODE_GRAPH_KIT_H
#define MOTE_TESTS_COMPILER_NODE_GRAPH_KIT_H

#include "tests/support/graph.h"
#include "tests/support/text.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

Text quoted(const char *text);
Text document_of(const char *declarations);

// The graph of a body. It has a node `start` besides `nodes`, and `links` is of the form "start>a a>b one>b.value".
typedef struct Body {
    const char *nodes;
    const char *links;
} Body;

// Builds an emitter E with one particle, whose particle_update is `body`. Each of the `declarations` ends in a comma.
Text effect_of(const char *declarations, Body body);
// Builds the same effect in the language.
Text twin_of(const char *declarations, const char *statements);

MoteCompileDesc source_graph(const char *text);

#endif
