// SSA construction for structured control flow, in one pass, and if-conversion.
//
// A branch logs the first write to each SSA variable from outside it as a Change. At the end of each side the log saves
// the variable's value and restores the earlier one, and at the end of the branch each entry becomes a phi or a select.
//
// A loop gives a variable a loop phi when it first reads or writes that variable. The phi's second input is filled in
// at the end of the loop.
//
// If-conversion removes a branch whose sides are short and cheap: both sides run, and selects choose the results.
#include "compiler/ir/ir.h"

// What a branch or a loop did to an SSA variable from outside it.
typedef struct Change {
    SsaVariable *variable;
    const Node *owner;    // The branch or loop.
    struct Change *outer; // The SSA variable's change in the branch or loop around this one.
    Node *before;         // The variable's value on entry.
    Node *after[2];       // In a branch, the value at the end of each side. In a loop, after[0] is the loop phi.
} Change;

// A branch with at most this many cheap nodes is converted to selects.
enum { MAX_TO_SPECULATE = 8 };

static Region *open_region(IrGraph *ir, Node *owner) {
    Region *parent = ir->region;
    if (parent->depth > MOTE_MAX_DEPTH) {
        mote_fatal_at(ir->compiler, ir->location,
                      "branches and loops are nested deeper than the limit of %d, once inlined", MOTE_MAX_DEPTH);
    }
    Region *region = mote_new(ir->heap, sizeof *region);
    *region = (Region){.parent = parent,
                       .owner = owner,
                       .depth = parent->depth + 1,
                       .loop_depth = parent->loop_depth + (owner->key.kind == NODE_LOOP),
                       .is_rare = parent->is_rare};
    return region;
}

// Makes a branch or a loop, and enters its first region.
static Node *begin_construct(IrGraph *ir, NodeKind kind, Node *test) {
    Node *owner = mote_new_node(ir, (NodeKey){.kind = kind, .inputs = {test}}, ir->region);
    owner->extra = mote_new(ir->heap, sizeof *owner->extra);
    for (uint32_t side = 0; side < (kind == NODE_BRANCH ? 2U : 1U); side++) {
        owner->extra->regions[side] = open_region(ir, owner);
    }
    ir->region = owner->extra->regions[0];
    return owner;
}

static Change *record_change(IrGraph *ir, const Node *owner, SsaVariable *variable) {
    Change change = {variable, owner, variable->change, variable->value, {variable->value, variable->value}};
    Change *kept = mote_copy(ir->heap, &change, sizeof change);
    mote_push(ir->heap, &owner->extra->changes, kept);
    return kept;
}

// SSA variables

// Gives the variable a phi in each open loop that has none for it yet, from the outermost inwards.
static void add_loop_phis(IrGraph *ir, SsaVariable *variable, Region *region) {
    if (region->loop_depth <= variable->loop_depth) {
        return;
    }
    while (region->owner->key.kind != NODE_LOOP) {
        region = region->parent;
    }
    add_loop_phis(ir, variable, region->parent);
    NodeKey key = {.kind = NODE_LOOP_PHI, .scalar = variable->value->key.scalar, .inputs = {variable->value}};
    Change *change = record_change(ir, region->owner, variable);
    variable->value = change->after[0] = mote_new_node(ir, key, region);
    variable->loop_depth = region->loop_depth;
}

Node *mote_read_ssa(IrGraph *ir, SsaVariable *variable) {
    assert(variable->value);
    add_loop_phis(ir, variable, ir->region);
    return variable->value;
}

void mote_write_ssa(IrGraph *ir, SsaVariable *variable, Node *value) {
    const Node *owner = ir->region->owner;
    if (value == mote_read_ssa(ir, variable)) {
        return;
    }
    if (variable->scope != ir->region && owner->key.kind == NODE_BRANCH &&
        (!variable->change || variable->change->owner != owner)) {
        variable->change = record_change(ir, owner, variable);
    }
    variable->value = value;
}

// Branches

void mote_begin_if(IrGraph *ir, Node *test) { begin_construct(ir, NODE_BRANCH, test); }

// A branch on a constant will be folded, and what remains of it is ordinary work.
void mote_mark_rare(IrGraph *ir) { ir->region->is_rare |= !mote_is_constant(ir->region->owner->key.inputs[0]); }

// Saves what this side has written, and restores the values from before the branch.
static void leave_side(IrGraph *ir, uint32_t side) {
    assert(ir->region->owner->key.kind == NODE_BRANCH && ir->region == ir->region->owner->extra->regions[side]);
    const List *changes = &ir->region->owner->extra->changes;
    for (uint32_t i = 0; i < changes->count; i++) {
        Change *change = changes->items[i];
        change->after[side] = change->variable->value;
        change->variable->value = change->before;
    }
    ir->region->closed = true;
}

void mote_begin_else(IrGraph *ir) {
    leave_side(ir, 0);
    ir->region = ir->region->owner->extra->regions[1];
}

static bool is_cheap(const Node *node) {
    MoteOp op = node->key.op;
    return node->key.kind == NODE_SELECT ||
           (node->key.kind == NODE_OPERATION && mote_op_is_pure(op) && mote_op_info(op)->cost < MOTE_COST_COSTLY);
}

static bool is_worth_speculating(Region *const sides[2]) {
    bool is_worth_it = sides[0]->nodes.count + sides[1]->nodes.count <= MAX_TO_SPECULATE;
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; is_worth_it && i < sides[side]->nodes.count; i++) {
            is_worth_it = is_cheap(sides[side]->nodes.items[i]);
        }
    }
    return is_worth_it;
}

// Whether the region has a `spawn` or `spawn_rate`. An instance cannot finish until every emitter with such an
// instruction has, even if the instruction never runs, so folding must not remove one.
static bool requests_births(const Region *region) {
    for (uint32_t i = 0; region && i < region->nodes.count; i++) {
        const Node *node = region->nodes.items[i];
        if (mote_is_op(node, MOTE_OP_spawn) || mote_is_op(node, MOTE_OP_spawn_rate) ||
            (node->extra && (requests_births(node->extra->regions[0]) || requests_births(node->extra->regions[1])))) {
            return true;
        }
    }
    return false;
}

// Moves a side's nodes into the parent region, ahead of the branch.
static void move_before_branch(IrGraph *ir, Region *side) {
    for (uint32_t i = 0; i < side->nodes.count; i++) {
        Node *node = side->nodes.items[i];
        node->region = side->parent;
        mote_push(ir->heap, &side->parent->nodes, node);
    }
    side->nodes.count = 0;
}

// Folds a branch on a constant, or if-converts a cheap one. Returns whether the branch is still needed.
static bool fold_branch(IrGraph *ir, Node *branch) {
    Region *const *sides = branch->extra->regions;
    const Node *test = branch->key.inputs[0];
    if (mote_is_constant(test) && (ir->drops_births || !requests_births(sides[mote_is_true(test)]))) {
        move_before_branch(ir, sides[!mote_is_true(test)]);
        return false;
    }
    if (ir->optimizes && is_worth_speculating(sides)) {
        move_before_branch(ir, sides[0]);
        move_before_branch(ir, sides[1]);
    }
    return sides[0]->nodes.count + sides[1]->nodes.count > 0;
}

// Whether a change needs a phi rather than a select. It does if a side computes the value. When optimizing, a phi is
// also chosen for numbers under a test that varies. Bools stay selects, which simplify into logic that lowering can
// reason about, except in the guard of a stage, after which nothing may remain to do.
static bool needs_phi(const IrGraph *ir, const Node *branch, const Change *change) {
    Region *const *sides = branch->extra->regions;
    return change->after[0]->region == sides[0] || change->after[1]->region == sides[1] ||
           (change->after[0] != change->after[1] &&
            (branch == ir->guard || (ir->optimizes && change->before->key.scalar != MOTE_BOOL &&
                                     branch->key.inputs[0]->region != &ir->setup)));
}

void mote_end_if(IrGraph *ir) {
    Node *branch = ir->region->owner;
    if (ir->region == branch->extra->regions[0]) {
        mote_begin_else(ir);
    }
    leave_side(ir, 1);
    ir->region = ir->region->parent;
    bool stays = fold_branch(ir, branch);
    if (stays) {
        mote_push(ir->heap, &ir->region->nodes, branch);
    }
    const List *changes = &branch->extra->changes;
    for (uint32_t i = 0; i < changes->count; i++) {
        const Change *change = changes->items[i];
        Node *value = NULL;
        if (stays && needs_phi(ir, branch, change)) {
            NodeKey key = {NODE_PHI, 0, change->before->key.scalar, 0, {change->after[0], change->after[1]}};
            value = mote_add_node(ir, key, ir->region);
            value->partner = branch;
            mote_push(ir->heap, &branch->extra->phis, value);
        } else {
            value = mote_select(ir, branch->key.inputs[0], change->after[0], change->after[1]);
        }
        change->variable->change = change->outer;
        mote_write_ssa(ir, change->variable, value);
    }
}

// Loops

void mote_begin_loop(IrGraph *ir) { begin_construct(ir, NODE_LOOP, NULL); }

void mote_end_loop(IrGraph *ir) {
    Region *inside = ir->region;
    Node *loop = inside->owner;
    assert(loop->key.kind == NODE_LOOP);
    inside->closed = true;
    ir->region = inside->parent;
    mote_push(ir->heap, &ir->region->nodes, loop);
    for (uint32_t i = 0; i < loop->extra->changes.count; i++) {
        const Change *change = loop->extra->changes.items[i];
        SsaVariable *variable = change->variable;
        Node *phi = change->after[0];
        phi->key.inputs[1] = variable->value;
        mote_push(ir->heap, &loop->extra->phis, phi);
        variable->value = change->before;
        variable->loop_depth = ir->region->loop_depth;
        if (phi->key.inputs[1] != phi) {
            NodeKey key = {.kind = NODE_LOOP_EXIT, .scalar = phi->key.scalar, .inputs = {phi}};
            phi->partner = mote_add_node(ir, key, ir->region);
            mote_write_ssa(ir, variable, phi->partner);
        }
    }
}
