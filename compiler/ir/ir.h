// The IR of one stage: a dataflow graph in SSA form, with structured control flow. Every node is one scalar, is
// computed once, and lies in a region: a side of a branch, the inside of a loop, the body, or the setup around the
// body.
#ifndef MOTE_COMPILER_IR_IR_H
#define MOTE_COMPILER_IR_IR_H

#include <assert.h>

#include "compiler/base/compiler.h"
#include "vm/effect.h"

typedef struct Node Node;
typedef struct Region Region;
typedef struct SsaVariable SsaVariable;

typedef enum NodeKind {
    NODE_CONSTANT,  // `word` is its bits.
    NODE_INPUT,     // `word` is an operand, and this is its value as the stage began.
    NODE_OPERATION, // `op` of the inputs. `word` is the operand that is no value, if it has one.
    NODE_SELECT,    // The second input where the first is true, else the third.
    NODE_PACK,      // The inputs, in consecutive slots.
    NODE_EXTRACT,   // Slot `word` of the input, which is wide.
    NODE_BRANCH,    // Runs one of its two regions, by the input.
    NODE_PHI,       // After a branch: the first input if its first region ran, else the second.
    NODE_LOOP,      // Repeats its region until the `while` in that fails.
    NODE_LOOP_PHI,  // In a loop: the first input on the first pass, and then the second of the pass before.
    NODE_LOOP_EXIT, // After a loop: the input, a loop phi, as the `while` left it.
} NodeKind;

// What a node computes. Two that agree in this are the same value.
typedef struct NodeKey {
    NodeKind kind;
    MoteOp op;
    MoteScalar scalar;
    uint32_t word;
    Node *inputs[MOTE_MAX_OPERAND_WIDTH];
} NodeKey;

// What only some nodes have.
typedef struct NodeExtra {
    Region *regions[2]; // Of a branch; a loop has one.
    List phis;          // A branch's phis, or a loop's loop phis.
    List changes;       // What a branch or loop does to the SSA variables of outer regions.
    List payload;       // Of `emit` and `send`.
} NodeExtra;

struct Node {
    NodeKey key;
    Region *region;
    const MoteSourceLine *place; // NULL for nowhere.
    NodeExtra *extra;
    Node *partner; // A phi's branch; a loop phi's exit.
    bool live;

    // For the pass that is working on the graph.
    union {
        Node *copy;
        struct LiveRange *range;
    };
};

struct Region {
    Region *parent;
    Node *owner; // The branch or loop. It joins the parent's nodes when it closes, after all that was hoisted.
    List nodes;
    uint32_t depth;
    uint32_t loop_depth;
    bool closed;
};

typedef struct Store {
    Node *slot; // An input.
    Node *value;
} Store;

typedef struct IrGraph {
    Compiler *compiler;
    Heap *heap;
    const MoteEffect *effect;
    const MoteStage *stage;
    bool optimizes; // New nodes are shared, simplified and hoisted. Constants are folded in any case.
    Region setup;
    Region body;
    Region *region; // Where new nodes go,
    const MoteSourceLine *place;
    SourceLocation location; // and what they come from.
    Map interned;            // Nodes, by key.
    uint32_t node_count;

    List stores;     // Made all at once, at the end.
    Node *counts[2]; // A simulation stage's iterations and repeats: values of the setup, or NULL.
} IrGraph;

IrGraph *mote_new_ir(Compiler *compiler, const MoteEffect *effect, const MoteStage *stage, SourceLocation location);

// Nodes

Node *mote_constant(IrGraph *ir, MoteScalar scalar, uint32_t bits);
Node *mote_float(IrGraph *ir, float value);
Node *mote_int(IrGraph *ir, int32_t value);
Node *mote_bool(IrGraph *ir, bool value);
Node *mote_input(IrGraph *ir, MoteScalar scalar, MoteOperand operand);

// A pure operator. `b` is NULL if it takes one source, and a wide source is a pack.
Node *mote_apply(IrGraph *ir, MoteOp op, Node *a, Node *b);
Node *mote_select(IrGraph *ir, Node *test, Node *if_true, Node *if_false);
Node *mote_pack(IrGraph *ir, Node *const *parts, uint32_t count);
Node *mote_extract(IrGraph *ir, Node *wide, uint32_t index);
// `curve`, `read`, `find` or `nearest`.
Node *mote_table_op(IrGraph *ir, MoteOp op, MoteScalar scalar, MoteOperand table, Node *key);
// Any other operator: it stays where it is, and is never shared. It may be a `mov`, to take a copy just here.
Node *mote_append_op(IrGraph *ir, MoteOp op, MoteOperand reference, Node *a, Node *b);
void mote_store(IrGraph *ir, MoteOperand operand, Node *value);

// Any value, folded and placed as well as the graph's mode allows.
Node *mote_build_node(IrGraph *ir, NodeKey key);
// A node that is not in its region's list yet.
Node *mote_new_node(IrGraph *ir, NodeKey key, Region *region);
// Makes a node at the end of a region, as it is.
Node *mote_add_node(IrGraph *ir, NodeKey key, Region *region);
// Returns the graph's one node for a constant or an input. It is in no region's list.
Node *mote_leaf(IrGraph *ir, NodeKey key);
// A simpler node with the same bits, or NULL.
Node *mote_simplify(IrGraph *ir, const NodeKey *key);

static inline bool mote_is_constant(const Node *node) { return node->key.kind == NODE_CONSTANT; }
static inline bool mote_is_bits(const Node *node, uint32_t bits) {
    return mote_is_constant(node) && node->key.word == bits;
}
static inline bool mote_is_true(const Node *node) { return mote_is_bits(node, UINT32_MAX); }
static inline bool mote_is_op(const Node *node, MoteOp op) {
    return node->key.kind == NODE_OPERATION && node->key.op == op;
}
// Whether it must run even if nothing reads it. Loops must, since their passes count toward a limit.
bool mote_has_side_effect(const Node *node);

// Control flow

// Holds one scalar of a variable. Phis and loop phis come from what is written to SSA variables in branches and loops.
struct SsaVariable {
    Node *value;
    const Region *scope; // It is not used after this closes.
    uint32_t loop_depth; // `value` is right inside this many of the open loops.
    struct Change *change;
};

static inline SsaVariable mote_new_ssa(const Region *scope, Node *value) {
    return (SsaVariable){value, scope, scope->loop_depth, NULL};
}
Node *mote_read_ssa(IrGraph *ir, SsaVariable *variable);
void mote_write_ssa(IrGraph *ir, SsaVariable *variable, Node *value);

void mote_begin_if(IrGraph *ir, Node *test);
void mote_begin_else(IrGraph *ir); // Optional.
void mote_end_if(IrGraph *ir);

// A loop has one `while`, in no branch, and writes no SSA variable before it that is read after the loop.
void mote_begin_loop(IrGraph *ir);
void mote_end_loop(IrGraph *ir);

// Passes

// Marks the nodes that a store, a count or an effect depends on, and drops the others.
void mote_remove_dead_nodes(IrGraph *ir);
// The same computation, built again with all that the node constructors know.
IrGraph *mote_optimize(IrGraph *ir);

#endif
