// The passes over a whole graph: pruning, and building it again.
//
// Lowering cannot know, inside a loop, which cells the loop will leave alone. Afterwards that is plain, so the second
// building sees through their carries, and the constructors can fold and hoist what depends on them.
#include "compiler/ir/ir.h"

// Pruning

static void mark(Graph *graph, List *pending, Node *node) {
    if (node && !node->live) {
        node->live = true;
        mote_push(graph->heap, pending, node);
    }
}

static void mark_effects(Graph *graph, List *pending, const Region *region) {
    for (uint32_t i = 0; region && i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        if (mote_has_effect(node)) {
            mark(graph, pending, node);
        }
        for (uint32_t side = 0; node->parts && side < 2; side++) {
            mark_effects(graph, pending, node->parts->regions[side]);
        }
    }
}

static void mark_needs(Graph *graph, List *pending, const Node *node) {
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        mark(graph, pending, node->is.inputs[i]);
    }
    for (uint32_t i = 0; node->parts && i < node->parts->payload.count; i++) {
        mark(graph, pending, node->parts->payload.items[i]);
    }
    mark(graph, pending, node->region->owner);
    mark(graph, pending, node->is.kind == NODE_MERGE ? node->partner : NULL);
}

static void sweep(List *nodes) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < nodes->count; i++) {
        Node *node = nodes->items[i];
        if (!node->live) {
            continue;
        }
        nodes->items[kept++] = node;
        for (uint32_t side = 0; node->parts && side < 2 && node->parts->regions[side]; side++) {
            sweep(&node->parts->regions[side]->nodes);
            sweep(&node->parts->joins);
        }
    }
    nodes->count = kept;
}

void mote_prune(Graph *graph) {
    List pending = {0};
    mark_effects(graph, &pending, &graph->body);
    mark(graph, &pending, graph->counts[0]);
    mark(graph, &pending, graph->counts[1]);
    for (uint32_t i = 0; i < graph->stores.count; i++) {
        mark(graph, &pending, ((Store *)graph->stores.items[i])->value);
    }
    for (uint32_t i = 0; i < pending.count; i++) {
        mark_needs(graph, &pending, pending.items[i]);
    }
    sweep(&graph->setup.nodes);
    sweep(&graph->body.nodes);
}

// Building again

static void copy_region(Graph *graph, const Region *region);

static Node *copy_of(Graph *graph, Node *node) {
    if (node && node->is.kind == NODE_CONSTANT) {
        return mote_constant(graph, node->is.scalar, node->is.word);
    }
    if (node && node->is.kind == NODE_INPUT) {
        return mote_input(graph, node->is.scalar, node->is.word);
    }
    return node ? node->copy : NULL;
}

static void copy_branch(Graph *graph, const Node *branch) {
    const List *merges = &branch->parts->joins;
    Cell *cells = mote_new_array(graph->heap, merges->count, sizeof *cells);
    for (uint32_t i = 0; i < merges->count; i++) {
        const Node *merge = merges->items[i];
        cells[i] = mote_cell(graph->region, mote_constant(graph, merge->is.scalar, 0));
    }
    mote_begin_if(graph, copy_of(graph, branch->is.inputs[0]));
    for (uint32_t side = 0; side < 2; side++) {
        if (side == 1) {
            mote_begin_else(graph);
        }
        copy_region(graph, branch->parts->regions[side]);
        for (uint32_t i = 0; i < merges->count; i++) {
            mote_write_cell(graph, &cells[i], copy_of(graph, ((Node *)merges->items[i])->is.inputs[side]));
        }
    }
    graph->place = branch->place;
    mote_end_if(graph);
    for (uint32_t i = 0; i < merges->count; i++) {
        ((Node *)merges->items[i])->copy = cells[i].value;
    }
}

static void copy_loop(Graph *graph, const Node *loop) {
    const List *carries = &loop->parts->joins;
    Cell *cells = mote_new_array(graph->heap, carries->count, sizeof *cells);
    Region *outside = graph->region;
    mote_begin_loop(graph);
    for (uint32_t i = 0; i < carries->count; i++) {
        Node *carry = carries->items[i];
        cells[i] = mote_cell(outside, copy_of(graph, carry->is.inputs[0]));
        carry->copy = carry->partner ? mote_read_cell(graph, &cells[i]) : cells[i].value;
    }
    copy_region(graph, loop->parts->regions[0]);
    for (uint32_t i = 0; i < carries->count; i++) {
        const Node *carry = carries->items[i];
        if (carry->partner) {
            mote_write_cell(graph, &cells[i], copy_of(graph, carry->is.inputs[1]));
        }
    }
    graph->place = loop->place;
    mote_end_loop(graph);
    for (uint32_t i = 0; i < carries->count; i++) {
        const Node *carry = carries->items[i];
        if (carry->partner) {
            carry->partner->copy = cells[i].value;
        }
    }
}

static Node *copy_value(Graph *graph, const Node *node) {
    NodeKey key = node->is;
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        key.inputs[i] = copy_of(graph, key.inputs[i]);
    }
    if (!mote_has_effect(node) && !mote_is_op(node, MOTE_OP_mov) && !mote_is_op(node, MOTE_OP_within)) {
        return mote_make(graph, key);
    }
    if (key.op == MOTE_OP_kill && mote_is_bits(key.inputs[0], 0)) {
        return NULL;
    }
    Node *copy = mote_perform(graph, key.op, key.word, key.inputs[0], key.inputs[1]);
    for (uint32_t i = 0; node->parts && i < node->parts->payload.count; i++) {
        mote_push(graph->heap, &copy->parts->payload, copy_of(graph, node->parts->payload.items[i]));
    }
    return copy;
}

static void copy_region(Graph *graph, const Region *region) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        graph->place = node->place;
        if (node->is.kind == NODE_BRANCH) {
            copy_branch(graph, node);
        } else if (node->is.kind == NODE_LOOP) {
            copy_loop(graph, node);
        } else if (node->is.kind != NODE_MERGE && node->is.kind != NODE_EXIT) {
            node->copy = copy_value(graph, node);
        }
    }
}

Graph *mote_optimize(Graph *graph) {
    Graph *better = mote_new_graph(graph->compiler, graph->effect, graph->stage, graph->where);
    better->optimizes = true;
    copy_region(better, &graph->setup);
    copy_region(better, &graph->body);
    for (uint32_t i = 0; i < graph->stores.count; i++) {
        const Store *store = graph->stores.items[i];
        mote_store(better, store->slot->is.word, copy_of(better, store->value));
    }
    better->counts[0] = copy_of(better, graph->counts[0]);
    better->counts[1] = copy_of(better, graph->counts[1]);
    return better;
}
