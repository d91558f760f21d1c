// The kinds of node, with their members and pins.
#ifndef MOTE_COMPILER_NODE_GRAPH_KINDS_H
#define MOTE_COMPILER_NODE_GRAPH_KINDS_H

#include "compiler/syntax/syntax.h"

#define GRAPH_FORMAT "mote-graph"
enum { GRAPH_VERSION = 1, MAX_PINS = 4 };

typedef enum GraphNodeRole {
    ROLE_VALUE,  // Has an `out` pin, and no place in a flow.
    ROLE_ACTION, // Has a `run` pin.
    ROLE_START,  // Begins a body's flow.
    ROLE_RESULT, // Takes the value of a graph that stands for one.
} GraphNodeRole;

typedef enum GraphNodeTrait {
    // Members that it must have.
    NEEDS_NAME = 1 << 0, // "name", which may have dots,
    NEEDS_WORD = 1 << 1, // or may not.
    NEEDS_TYPE = 1 << 2,
    NEEDS_VALUE = 1 << 3,
    NEEDS_OF = 1 << 4,
    NEEDS_MEMBER = 1 << 5,
    // Members that it may have.
    TAKES_MEMBER = 1 << 6,
    TAKES_ALIAS = 1 << 7,
    TAKES_OPERATOR = 1 << 8,
    TAKES_CONSTANT = 1 << 9,
    // Pins.
    LETTERED_PINS = 1 << 10,  // Any number of inputs: a, b, c and so on.
    NAMED_PINS = 1 << 11,     // Any inputs, which lowering checks against a declaration.
    GIVES_VARIABLE = 1 << 12, // An action with an `out` pin.
    CAN_ASSIGN = 1 << 13,     // A binary operator that a `set` can apply, as in `+=`.
} GraphNodeTrait;

typedef struct GraphNodeKind {
    const char *name;
    GraphNodeRole role;
    SyntaxKind syntax;
    const char *op_token; // Of an operator, or of a call that has a kind to itself.
    unsigned traits;
    uint32_t required;                // How many of the inputs, from the first.
    const char *inputs[MAX_PINS + 1]; // The names of its input pins. The list ends with NULL.
    const char *flows[MAX_PINS + 1];  // The names of its flow outputs, beginning with "next". The list ends with NULL.
} GraphNodeKind;

// NULL past the last.
const GraphNodeKind *mote_node_kind(uint32_t index);
// NULL if there is none.
const GraphNodeKind *mote_kind_named(const char *name);
const GraphNodeKind *mote_kind_of_syntax(SyntaxKind syntax, const char *op_token);

#endif
