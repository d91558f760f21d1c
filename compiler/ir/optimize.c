// The passes over a whole graph: pruning, and building it again.
//
// Lowering cannot know, inside a loop, which SSA variables the loop will leave alone. Afterwards that is plain, so the
// second building sees through their loop phis, and the constructors can fold and hoist what depends on them.
#include "compiler/ir/ir.h"

// Pruning

static void mark(IrGraph *ir, List *pending, Node *node) {
    if (node && !node->live) {
        node->live = true;
        mote_push(ir->heap, pending, node);
    }
}

static void mark_effects(IrGraph *ir, List *pending, const Region *region) {
    for (uint32_t i = 0; region && i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        if (mote_has_side_effect(node)) {
            mark(ir, pending, node);
        }
        for (uint32_t side = 0; node->extra && side < 2; side++) {
            mark_effects(ir, pending, node->extra->regions[side]);
        }
    }
}

static void mark_needs(IrGraph *ir, List *pending, const Node *node) {
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        mark(ir, pending, node->key.inputs[i]);
    }
    for (uint32_t i = 0; node->extra && i < node->extra->payload.count; i++) {
        mark(ir, pending, node->extra->payload.items[i]);
    }
    mark(ir, pending, node->region->owner);
    mark(ir, pending, node->key.kind == NODE_PHI ? node->partner : NULL);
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
    List pending = {0};
    mark_effects(ir, &pending, &ir->body);
    mark(ir, &pending, ir->counts[0]);
    mark(ir, &pending, ir->counts[1]);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        mark(ir, &pending, ((Store *)ir->stores.items[i])->value);
    }
    for (uint32_t i = 0; i < pending.count; i++) {
        mark_needs(ir, &pending, pending.items[i]);
    }
    sweep(&ir->setup.nodes);
    sweep(&ir->body.nodes);
}

// Building again

static void copy_region(IrGraph *ir, const Region *region);

static Node *copy_of(IrGraph *ir, Node *node) {
    if (node && node->key.kind == NODE_CONSTANT) {
        return mote_constant(ir, node->key.scalar, node->key.word);
    }
    if (node && node->key.kind == NODE_INPUT) {
        return mote_input(ir, node->key.scalar, node->key.word);
    }
    return node ? node->copy : NULL;
}

static void copy_branch(IrGraph *ir, const Node *branch) {
    const List *phis = &branch->extra->phis;
    SsaVariable *variables = mote_new_array(ir->heap, phis->count, sizeof *variables);
    for (uint32_t i = 0; i < phis->count; i++) {
        const Node *phi = phis->items[i];
        variables[i] = mote_new_ssa(ir->region, mote_constant(ir, phi->key.scalar, 0));
    }
    mote_begin_if(ir, copy_of(ir, branch->key.inputs[0]));
    for (uint32_t side = 0; side < 2; side++) {
        if (side == 1) {
            mote_begin_else(ir);
        }
        copy_region(ir, branch->extra->regions[side]);
        for (uint32_t i = 0; i < phis->count; i++) {
            mote_write_ssa(ir, &variables[i], copy_of(ir, ((Node *)phis->items[i])->key.inputs[side]));
        }
    }
    ir->place = branch->place;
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
        variables[i] = mote_new_ssa(outside, copy_of(ir, phi->key.inputs[0]));
        phi->copy = phi->partner ? mote_read_ssa(ir, &variables[i]) : variables[i].value;
    }
    copy_region(ir, loop->extra->regions[0]);
    for (uint32_t i = 0; i < phis->count; i++) {
        const Node *phi = phis->items[i];
        if (phi->partner) {
            mote_write_ssa(ir, &variables[i], copy_of(ir, phi->key.inputs[1]));
        }
    }
    ir->place = loop->place;
    mote_end_loop(ir);
    for (uint32_t i = 0; i < phis->count; i++) {
        const Node *phi = phis->items[i];
        if (phi->partner) {
            phi->partner->copy = variables[i].value;
        }
    }
}

static Node *copy_value(IrGraph *ir, const Node *node) {
    NodeKey key = node->key;
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        key.inputs[i] = copy_of(ir, key.inputs[i]);
    }
    if (!mote_has_side_effect(node) && !mote_is_op(node, MOTE_OP_mov) && !mote_is_op(node, MOTE_OP_within)) {
        return mote_build_node(ir, key);
    }
    if (key.op == MOTE_OP_kill && mote_is_bits(key.inputs[0], 0)) {
        return NULL;
    }
    Node *copy = mote_append_op(ir, key.op, key.word, key.inputs[0], key.inputs[1]);
    for (uint32_t i = 0; node->extra && i < node->extra->payload.count; i++) {
        mote_push(ir->heap, &copy->extra->payload, copy_of(ir, node->extra->payload.items[i]));
    }
    return copy;
}

static void copy_region(IrGraph *ir, const Region *region) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        ir->place = node->place;
        if (node->key.kind == NODE_BRANCH) {
            copy_branch(ir, node);
        } else if (node->key.kind == NODE_LOOP) {
            copy_loop(ir, node);
        } else if (node->key.kind != NODE_PHI && node->key.kind != NODE_LOOP_EXIT) {
            node->copy = copy_value(ir, node);
        }
    }
}

IrGraph *mote_optimize(IrGraph *ir) {
    IrGraph *better = mote_new_ir(ir->compiler, ir->effect, ir->stage, ir->location);
    better->optimizes = true;
    copy_region(better, &ir->setup);
    copy_region(better, &ir->body);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        const Store *store = ir->stores.items[i];
        mote_store(better, store->slot->key.word, copy_of(better, store->value));
    }
    better->counts[0] = copy_of(better, ir->counts[0]);
    better->counts[1] = copy_of(better, ir->counts[1]);
    return better;
}
