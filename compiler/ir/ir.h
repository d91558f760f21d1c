// The IR of one stage: a dataflow graph in static single assignment (SSA) form, with structured control flow.
//
// A node is a value that is computed once and never changes. Nearly every node is one scalar, so a float3 sum is three
// nodes. Each node lies in a region, and the regions form a tree: the setup, which runs once for each instance, holds
// the body, which runs for each element; a branch node owns two regions, and a loop node owns one. There are no jumps.
//
// Lowering never makes phis itself. It reads and writes an SsaVariable between mote_begin_if and mote_end_if, or
// between mote_begin_loop and mote_end_loop, and the phis follow from that (control_flow.c):
//
//   x = a;                        1  lt a, b
//   if (a < b) {                  2  branch 1, whose first region holds:
//       x = sin(a);               3      sin a
//   }                             4  phi 3, a
//   Particles.Size = x;              store 4
//
// Optimization happens in the node constructors (builder.c): constant folding, algebraic simplification, hash consing
// and loop-invariant hoisting. Lowering builds the graph with little more than folding, and mote_optimize then builds
// it again with everything turned on. Last, sinking (sink.c) moves work into the branches that use it.
//
// Invariants:
// - A node's inputs come before it, in its own region or one around it. Only phis and loop exits read from inside a
//   branch or a loop.
// - Constants, inputs and loop phis are in no region's list of nodes.
// - An input is a slot's value at the start of the stage, because all stores take effect together at the end.
#ifndef MOTE_COMPILER_IR_IR_H
#define MOTE_COMPILER_IR_IR_H

#include <assert.h>

#include "compiler/base/compiler.h"
#include "vm/effect.h"

typedef struct Node Node;
typedef struct Region Region;
typedef struct SsaVariable SsaVariable;

typedef enum NodeKind {
    NODE_CONSTANT,  // A constant, whose bits are in `word`.
    NODE_INPUT,     // The value of the operand `word` at the start of the stage.
    NODE_OPERATION, // `op` applied to the inputs. `word` is its table, column or curve, if it has one.
    NODE_SELECT,    // The second input where the first is true, else the third.
    NODE_PACK,      // The inputs in consecutive slots, for an operator with a wide source.
    NODE_EXTRACT,   // Component `word` of the input, which is a wide result.
    NODE_BRANCH,    // It runs its first region where the input is true, and its second elsewhere.
    NODE_PHI,       // After a branch: the first input if its first region ran, else the second.
    NODE_LOOP,      // It repeats its region until the `while` in that region fails.
    NODE_LOOP_PHI,  // In a loop: the first input on the first pass, then the previous pass's second input.
    NODE_LOOP_EXIT, // After a loop: the value of the input, a loop phi, when the `while` failed.
} NodeKind;

// What a node computes. Pure nodes with equal keys have the same value. Keys are hashed as bytes, so unused members
// must be zero.
typedef struct NodeKey {
    NodeKind kind;
    MoteOp op;
    MoteScalar scalar;
    uint32_t word;
    Node *inputs[MOTE_MAX_OPERAND_WIDTH]; // The unused ones are NULL, and come last.
} NodeKey;

// The members that only branches, loops, `emit` and `send` have.
typedef struct NodeExtra {
    Region *regions[2]; // The two sides of a branch, or the inside of a loop and NULL.
    List phis;          // A branch's phis, or a loop's loop phis.
    List changes;       // What a branch or loop does to the SSA variables of outer regions.
    List payload;       // The nodes that an `emit` or a `send` passes on.
} NodeExtra;

typedef enum Fact { FACT_NONE, FACT_TRUE, FACT_FALSE } Fact;

struct Node {
    NodeKey key;
    Region *region;
    const MoteSourceLine *origin; // The source line that it came from, or NULL.
    NodeExtra *extra;
    Node *partner; // A phi's branch, or a loop phi's exit. An unchanging loop phi has none.
    bool live;     // Dead-code elimination has found that the node is needed.
    Fact fact;     // What the branches around the open region imply for this bool.

    // Scratch space for the pass that is working on the graph.
    union {
        Node *copy;    // The node's counterpart in the graph that mote_optimize builds.
        Region *users; // While sinking, the innermost region that holds all of its uses so far.
        struct LiveRange *range;
    };
};

struct Region {
    Region *parent;
    // The branch or loop, or NULL for the setup and the body. The owner joins its parent's nodes only when it ends, so
    // that it comes after everything that was hoisted out of it.
    Node *owner;
    List nodes;          // The nodes, in the order in which they run.
    uint32_t depth;      // 0 for the setup, 1 for the body, and one more inside each branch or loop.
    uint32_t loop_depth; // The number of loops around its nodes.
    bool is_rare;        // It is a side of a branch that seldom runs, or lies in one. Its work stays out of the setup.
    bool closed;         // It has ended, so new nodes cannot use its nodes.
};

// A write to an attribute or another variable at the end of the stage.
typedef struct Store {
    Node *slot; // The input node that names the destination.
    Node *value;
} Store;

typedef struct IrGraph {
    Compiler *compiler;
    Heap *heap;
    const MoteEffect *effect;
    const MoteStage *stage;
    bool optimizes;    // New nodes are shared, simplified and hoisted. Constants are folded in any case.
    bool drops_births; // A side that can never run is removed even if it requests births.
    Region setup;
    Region body;
    Region *region;               // The open region, which receives new nodes.
    const MoteSourceLine *origin; // The source line of new nodes, or NULL.
    SourceLocation location;      // Where an exceeded limit is reported.
    Map interned;                 // The hash-consing table, from NodeKey to Node.
    uint32_t node_count;

    const Node *guard; // The branch that holds the whole stage, if it has one (guard.c).
    List stores;       // The stores, which take effect together at the end.
    Node *counts[2];   // A simulation stage's iterations and repeats: values of the setup, or NULL.
} IrGraph;

IrGraph *mote_new_ir(Compiler *compiler, const MoteEffect *effect, const MoteStage *stage, SourceLocation location);

// Nodes

Node *mote_constant(IrGraph *ir, MoteScalar scalar, uint32_t bits);
Node *mote_float(IrGraph *ir, float value);
Node *mote_int(IrGraph *ir, int32_t value);
Node *mote_bool(IrGraph *ir, bool value);
Node *mote_input(IrGraph *ir, MoteScalar scalar, MoteOperand operand);

// Applies a pure operator. `b` is NULL if the operator has one source, and a wide source is a pack.
Node *mote_apply(IrGraph *ir, MoteOp op, Node *a, Node *b);
// Returns `if_true` where `test` is true, and `if_false` elsewhere.
Node *mote_select(IrGraph *ir, Node *test, Node *if_true, Node *if_false);
Node *mote_pack(IrGraph *ir, Node *const *parts, uint32_t count);
Node *mote_extract(IrGraph *ir, Node *wide, uint32_t index);
// Appends an operator that is never moved or shared: an effect, a `while`, a `within`, or a `mov` that must copy a
// value at this point. `reference` is the table or column that it names, or 0.
Node *mote_append_op(IrGraph *ir, MoteOp op, MoteOperand reference, Node *a, Node *b);
// Stores a value at the end of the stage, unless the slot already holds it.
void mote_store(IrGraph *ir, MoteOperand operand, Node *value);

// Returns a node for a value with no side effect, folded, shared and hoisted as far as the graph's mode allows.
Node *mote_build_node(IrGraph *ir, NodeKey key);
// Makes a node, and leaves it out of its region's list.
Node *mote_new_node(IrGraph *ir, NodeKey key, Region *region);
// Makes a node at the end of a region, with no folding or sharing.
Node *mote_add_node(IrGraph *ir, NodeKey key, Region *region);
// Returns the graph's one node for a constant or an input. It is in no region's list.
Node *mote_leaf(IrGraph *ir, NodeKey key);
// Returns a simpler node that gives the same bits as `key`, or NULL.
Node *mote_simplify(IrGraph *ir, const NodeKey *key);

static inline bool mote_is_constant(const Node *node) { return node->key.kind == NODE_CONSTANT; }
static inline bool mote_is_bits(const Node *node, uint32_t bits) {
    return mote_is_constant(node) && node->key.word == bits;
}
static inline bool mote_is_true(const Node *node) { return mote_is_bits(node, UINT32_MAX); }
static inline bool mote_is_op(const Node *node, MoteOp op) {
    return node->key.kind == NODE_OPERATION && node->key.op == op;
}
// Whether the node must run even if nothing reads it. Loops must, since their passes count toward a limit.
bool mote_has_side_effect(const Node *node);

// Control flow

// One scalar of a variable while the graph is being built. It maps the variable to its current node.
struct SsaVariable {
    Node *value;
    const Region *scope;   // The variable is not used after this region closes.
    uint32_t loop_depth;   // The number of open loops, from the outermost, that have a phi for it or hold its scope.
    struct Change *change; // Its record in the innermost open branch that has written it, or NULL.
};

static inline SsaVariable mote_new_ssa(const Region *scope, Node *value) {
    return (SsaVariable){value, scope, scope->loop_depth, NULL};
}
Node *mote_read_ssa(IrGraph *ir, SsaVariable *variable);
void mote_write_ssa(IrGraph *ir, SsaVariable *variable, Node *value);

void mote_begin_if(IrGraph *ir, Node *test);
// Marks the side that has just begun as one that seldom runs. That changes where work is done, and no result.
void mote_mark_rare(IrGraph *ir);
void mote_begin_else(IrGraph *ir); // A branch may leave this out.
void mote_end_if(IrGraph *ir);

// A loop must have exactly one `while`, outside all branches. An SSA variable that is read after the loop must not be
// written before that `while`.
void mote_begin_loop(IrGraph *ir);
void mote_end_loop(IrGraph *ir);

// Passes

// Dead-code elimination: keeps only the nodes that a store, a count or a side effect depends on.
void mote_remove_dead_nodes(IrGraph *ir);
// Returns a new graph that computes the same, built with all optimizations. It has no dead nodes, nor may `ir`.
IrGraph *mote_optimize(IrGraph *ir);

// The parts of mote_optimize.

// Returns an empty graph for the same stage, with the optimizations turned on.
IrGraph *mote_new_optimized_ir(const IrGraph *ir);
// Returns the counterpart in `ir` of a leaf of another graph, or of a node that has been copied.
Node *mote_copy_of(IrGraph *ir, Node *node);
// These build the counterparts of another graph's nodes in the open region of `ir`.
void mote_copy_node(IrGraph *ir, Node *node);
void mote_copy_region(IrGraph *ir, const Region *region);
// Records a fact about a test, and the opposite one about what it negates.
void mote_set_fact(Node *test, Fact fact);
// Returns a graph of emitter_update that is one branch on whether the emitter still runs, or NULL if that gains little.
IrGraph *mote_guard_stage(IrGraph *ir);
// Moves each value into the innermost branch that holds all of its uses.
void mote_sink(IrGraph *ir);

#endif
