// The kinds of node, with their members and pins.
#ifndef MOTE_COMPILER_NODE_GRAPH_KINDS_H
#define MOTE_COMPILER_NODE_GRAPH_KINDS_H

#include "compiler/syntax/syntax.h"

#define GRAPH_FORMAT "mote-graph"
enum { GRAPH_VERSION = 1, MAX_PINS = 4 };

typedef enum GraphNodeRole {
    ROLE_VALUE,  // It has an `out` pin, and is not part of a flow.
    ROLE_ACTION, // It has a `run` pin, which a flow leads to.
    ROLE_START,  // It begins the flow of a body.
    ROLE_RESULT, // It receives the value of a graph that stands for an expression.
} GraphNodeRole;

typedef enum GraphNodeTrait {
    // These are the members that the node must have.
    NEEDS_NAME = 1 << 0, // It needs a "name", which may have dots.
    NEEDS_WORD = 1 << 1, // It needs a "name" of one word.
    NEEDS_TYPE = 1 << 2,
    NEEDS_VALUE = 1 << 3,
    NEEDS_OF = 1 << 4,
    NEEDS_MEMBER = 1 << 5,
    // These are the members that the node may have.
    TAKES_MEMBER = 1 << 6,
    TAKES_ALIAS = 1 << 7,
    TAKES_OPERATOR = 1 << 8,
    TAKES_CONSTANT = 1 << 9,
    // These describe its pins and its use.
    LETTERED_PINS = 1 << 10,  // Any number of inputs: a, b, c and so on.
    NAMED_PINS = 1 << 11,     // Any inputs, which lowering checks against a declaration.
    GIVES_VARIABLE = 1 << 12, // An action with an `out` pin.
    CAN_ASSIGN = 1 << 13,     // A binary operator that a `set` can apply, as in `+=`.
} GraphNodeTrait;

typedef struct GraphNodeKind {
    const char *name;
    GraphNodeRole role;
    SyntaxKind syntax;
    const char *op_token;             // The token of an operator, or the name of a call that has its own kind of node.
    unsigned traits;                  // GraphNodeTrait flags.
    uint32_t required;                // The number of leading inputs that must be linked or hold a value.
    const char *inputs[MAX_PINS + 1]; // The names of its input pins. The list ends with NULL.
    const char *flows[MAX_PINS + 1];  // The names of its flow outputs, beginning with "next". The list ends with NULL.
} GraphNodeKind;

// Returns a row of the table of kinds, or NULL past the last.
const GraphNodeKind *mote_node_kind(uint32_t index);
// These return NULL if there is no such kind.
const GraphNodeKind *mote_kind_named(const char *name);
const GraphNodeKind *mote_kind_of_syntax(SyntaxKind syntax, const char *op_token);

#endif
