// The passes over a whole graph: dead-code elimination by mark and sweep, and optimization by rebuilding.
//
// While lowering is inside a loop, it cannot know which SSA variables the loop leaves unchanged, so each one gets a
// loop phi. Rebuilding replays the finished graph through the node constructors, and replaces such phis by their
// initial values. The constructors can then fold and hoist what depends on them. Inside a branch, the replay also
// knows the value of the test, so another branch or a select on the same test folds away.
#include "compiler/ir/ir.h"

// Dead-code elimination

static void mark(IrGraph *ir, List *worklist, Node *node) {
    if (node && !node->live) {
        node->live = true;
        mote_push(ir->heap, worklist, node);
    }
}

static void mark_effects(IrGraph *ir, List *worklist, const Region *region) {
    for (uint32_t i = 0; region && i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        if (mote_has_side_effect(node)) {
            mark(ir, worklist, node);
        }
        for (uint32_t side = 0; node->extra && side < 2; side++) {
            mark_effects(ir, worklist, node->extra->regions[side]);
        }
    }
}

// Marks what a live node needs: its inputs, and the branch or loop that decides whether it runs.
static void mark_dependencies(IrGraph *ir, List *worklist, const Node *node) {
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        mark(ir, worklist, node->key.inputs[i]);
    }
    for (uint32_t i = 0; node->extra && i < node->extra->payload.count; i++) {
        mark(ir, worklist, node->extra->payload.items[i]);
    }
    mark(ir, worklist, node->region->owner);
    mark(ir, worklist, node->key.kind == NODE_PHI ? node->partner : NULL);
}

static void sweep(List *nodes) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < nodes->count; i++) {
        Node *node = nodes->items[i];
        if (!node->live) {
            continue;
        }
        nodes->items[kept++] = node;
        for (uint32_t side = 0; node->extra && side < 2 && node->extra->regions[side]; side++) {
            sweep(&node->extra->regions[side]->nodes);
            sweep(&node->extra->phis);
        }
    }
    nodes->count = kept;
}

void mote_remove_dead_nodes(IrGraph *ir) {
    assert(ir->region == &ir->body);
    List worklist = {0};
    mark_effects(ir, &worklist, &ir->body);
    mark(ir, &worklist, ir->counts[0]);
    mark(ir, &worklist, ir->counts[1]);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        mark(ir, &worklist, ((Store *)ir->stores.items[i])->value);
    }
    for (uint32_t i = 0; i < worklist.count; i++) {
        mark_dependencies(ir, &worklist, worklist.items[i]);
    }
    sweep(&ir->setup.nodes);
    sweep(&ir->body.nodes);
}

// Rebuilding

Node *mote_copy_of(IrGraph *ir, Node *node) {
    if (node && (node->key.kind == NODE_CONSTANT || node->key.kind == NODE_INPUT)) {
        return mote_leaf(ir, node->key);
    }
    return node ? node->copy : NULL;
}

void mote_set_fact(Node *test, Fact fact) {
    test->fact = fact;
    if (mote_is_op(test, MOTE_OP_not)) {
        test->key.inputs[0]->fact = fact == FACT_NONE ? FACT_NONE : fact == FACT_TRUE ? FACT_FALSE : FACT_TRUE;
    }
}

// Returns the counterpart of a node that is an operand, or a constant if its value is known here.
static Node *copy_of_operand(IrGraph *ir, Node *node) {
    Node *copy = mote_copy_of(ir, node);
    if (copy && copy->fact == FACT_NONE && mote_is_op(copy, MOTE_OP_not) && copy->key.inputs[0]->fact != FACT_NONE) {
        return mote_bool(ir, copy->key.inputs[0]->fact == FACT_FALSE);
    }
    return copy && copy->fact != FACT_NONE ? mote_bool(ir, copy->fact == FACT_TRUE) : copy;
}

// Each phi is replayed as an SSA variable, so that the new graph decides again between a phi and a select.
static void copy_branch(IrGraph *ir, const Node *branch) {
    const List *phis = &branch->extra->phis;
    SsaVariable *variables = mote_new_array(ir->heap, phis->count, sizeof *variables);
    for (uint32_t i = 0; i < phis->count; i++) {
        const Node *phi = phis->items[i];
        variables[i] = mote_new_ssa(ir->region, mote_constant(ir, phi->key.scalar, 0));
    }
    Node *test = copy_of_operand(ir, branch->key.inputs[0]);
    mote_begin_if(ir, test);
    for (uint32_t side = 0; side < 2; side++) {
        if (side == 1) {
            mote_begin_else(ir);
        }
        if (branch->extra->regions[side]->is_rare && !branch->region->is_rare) {
            mote_mark_rare(ir);
        }
        mote_set_fact(test, mote_is_constant(test) ? FACT_NONE : side == 0 ? FACT_TRUE : FACT_FALSE);
        mote_copy_region(ir, branch->extra->regions[side]);
        for (uint32_t i = 0; i < phis->count; i++) {
            mote_write_ssa(ir, &variables[i], mote_copy_of(ir, ((Node *)phis->items[i])->key.inputs[side]));
        }
    }
    mote_set_fact(test, FACT_NONE);
    ir->origin = branch->origin;
    mote_end_if(ir);
    for (uint32_t i = 0; i < phis->count; i++) {
        ((Node *)phis->items[i])->copy = variables[i].value;
    }
}

static void copy_loop(IrGraph *ir, const Node *loop) {
    const List *phis = &loop->extra->phis;
    SsaVariable *variables = mote_new_array(ir->heap, phis->count, sizeof *variables);
    Region *outside = ir->region;
    mote_begin_loop(ir);
    for (uint32_t i = 0; i < phis->count; i++) {
        Node *phi = phis->items[i];
        variables[i] = mote_new_ssa(outside, mote_copy_of(ir, phi->key.inputs[0]));
        phi->copy = phi->partner ? mote_read_ssa(ir, &variables[i]) : variables[i].value;
    }
    mote_copy_region(ir, loop->extra->regions[0]);
    for (uint32_t i = 0; i < phis->count; i++) {
        const Node *phi = phis->items[i];
        if (phi->partner) {
            mote_write_ssa(ir, &variables[i], mote_copy_of(ir, phi->key.inputs[1]));
        }
    }
    ir->origin = loop->origin;
    mote_end_loop(ir);
    for (uint32_t i = 0; i < phis->count; i++) {
        const Node *phi = phis->items[i];
        if (phi->partner) {
            phi->partner->copy = variables[i].value;
        }
    }
}

// Returns NULL for a `kill` that can never happen.
static Node *copy_value(IrGraph *ir, const Node *node) {
    NodeKey key = node->key;
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        key.inputs[i] = copy_of_operand(ir, key.inputs[i]);
    }
    if (!mote_has_side_effect(node) && !mote_is_op(node, MOTE_OP_mov) && !mote_is_op(node, MOTE_OP_within)) {
        return mote_build_node(ir, key);
    }
    if (key.op == MOTE_OP_kill && mote_is_bits(key.inputs[0], 0)) {
        return NULL;
    }
    Node *copy = mote_append_op(ir, key.op, key.word, key.inputs[0], key.inputs[1]);
    for (uint32_t i = 0; node->extra && i < node->extra->payload.count; i++) {
        mote_push(ir->heap, &copy->extra->payload, mote_copy_of(ir, node->extra->payload.items[i]));
    }
    return copy;
}

void mote_copy_node(IrGraph *ir, Node *node) {
    ir->origin = node->origin;
    if (node->key.kind == NODE_BRANCH) {
        copy_branch(ir, node);
    } else if (node->key.kind == NODE_LOOP) {
        copy_loop(ir, node);
    } else if (node->key.kind != NODE_PHI && node->key.kind != NODE_LOOP_EXIT) {
        node->copy = copy_value(ir, node);
    }
}

void mote_copy_region(IrGraph *ir, const Region *region) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        mote_copy_node(ir, region->nodes.items[i]);
    }
}

IrGraph *mote_new_optimized_ir(const IrGraph *ir) {
    IrGraph *rebuilt = mote_new_ir(ir->compiler, ir->effect, ir->stage, ir->location);
    rebuilt->optimizes = true;
    return rebuilt;
}

static IrGraph *rebuild(const IrGraph *ir) {
    IrGraph *rebuilt = mote_new_optimized_ir(ir);
    mote_copy_region(rebuilt, &ir->setup);
    mote_copy_region(rebuilt, &ir->body);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        const Store *store = ir->stores.items[i];
        mote_store(rebuilt, store->slot->key.word, mote_copy_of(rebuilt, store->value));
    }
    rebuilt->counts[0] = mote_copy_of(rebuilt, ir->counts[0]);
    rebuilt->counts[1] = mote_copy_of(rebuilt, ir->counts[1]);
    mote_remove_dead_nodes(rebuilt);
    return rebuilt;
}

IrGraph *mote_optimize(IrGraph *ir) {
    assert(!ir->optimizes && ir->region == &ir->body);
    IrGraph *rebuilt = rebuild(ir);
    IrGraph *guarded = ir->stage->kind == MOTE_STAGE_EMITTER_UPDATE ? mote_guard_stage(rebuilt) : NULL;
    rebuilt = guarded ? guarded : rebuilt;
    mote_sink(rebuilt);
    return rebuilt;
}
