// Branches and loops: what is written to cells inside them becomes merges and carries.
#include "compiler/ir/ir.h"

// What a branch or a loop did to a cell from outside it.
typedef struct Change {
    Cell *cell;
    const Node *owner;
    struct Change *outer; // The cell's change in the branch or loop around this one.
    Node *before;
    Node *after[2]; // In a branch: at the end of each side. In a loop: the carry.
} Change;

// A branch with no more plain operators than this is cheaper as selects.
enum { MOST_TO_SPECULATE = 8 };

static Region *open_region(Graph *graph, Node *owner) {
    Region *parent = graph->region;
    if (parent->depth > MOTE_MAX_DEPTH) {
        mote_fatal_at(graph->compiler, graph->where,
                      "branches and loops are nested deeper than the limit of %d, once inlined", MOTE_MAX_DEPTH);
    }
    Region *region = mote_new(graph->heap, sizeof *region);
    *region = (Region){.parent = parent,
                       .owner = owner,
                       .depth = parent->depth + 1,
                       .loop_depth = parent->loop_depth + (owner->is.kind == NODE_LOOP)};
    return region;
}

static Node *begin(Graph *graph, NodeKind kind, Node *test) {
    Node *owner = mote_new_node(graph, (NodeKey){.kind = kind, .inputs = {test}}, graph->region);
    owner->parts = mote_new(graph->heap, sizeof *owner->parts);
    for (uint32_t side = 0; side < (kind == NODE_BRANCH ? 2U : 1U); side++) {
        owner->parts->regions[side] = open_region(graph, owner);
    }
    graph->region = owner->parts->regions[0];
    return owner;
}

// The changes of a branch are kept with its first side.
static List *changes_of(const Node *owner) { return &owner->parts->regions[0]->changes; }

static Change *note_change(Graph *graph, const Node *owner, Cell *cell) {
    Change change = {cell, owner, cell->change, cell->value, {cell->value, cell->value}};
    Change *kept = mote_copy(graph->heap, &change, sizeof change);
    mote_push(graph->heap, changes_of(owner), kept);
    return kept;
}

// Cells

// A cell gets its carry when a loop first touches it, as if the loop had begun with it.
static void carry_into(Graph *graph, Cell *cell, Region *region) {
    if (region->loop_depth <= cell->loop_depth) {
        return;
    }
    while (region->owner->is.kind != NODE_LOOP) {
        region = region->parent;
    }
    carry_into(graph, cell, region->parent);
    NodeKey key = {.kind = NODE_CARRY, .scalar = cell->value->is.scalar, .inputs = {cell->value}};
    Change *change = note_change(graph, region->owner, cell);
    cell->value = change->after[0] = mote_new_node(graph, key, region);
    cell->loop_depth = region->loop_depth;
}

Node *mote_read_cell(Graph *graph, Cell *cell) {
    carry_into(graph, cell, graph->region);
    return cell->value;
}

void mote_write_cell(Graph *graph, Cell *cell, Node *value) {
    const Node *owner = graph->region->owner;
    if (value == mote_read_cell(graph, cell)) {
        return;
    }
    if (cell->home != graph->region && owner->is.kind == NODE_BRANCH &&
        (!cell->change || cell->change->owner != owner)) {
        cell->change = note_change(graph, owner, cell);
    }
    cell->value = value;
}

// Branches

void mote_begin_if(Graph *graph, Node *test) { begin(graph, NODE_BRANCH, test); }

static void leave_side(Graph *graph, uint32_t side) {
    const List *changes = changes_of(graph->region->owner);
    for (uint32_t i = 0; i < changes->count; i++) {
        Change *change = changes->items[i];
        change->after[side] = change->cell->value;
        change->cell->value = change->before;
    }
    graph->region->closed = true;
}

void mote_begin_else(Graph *graph) {
    leave_side(graph, 0);
    graph->region = graph->region->owner->parts->regions[1];
}

static bool is_cheap(const Node *node) {
    MoteOp op = node->is.op;
    return node->is.kind == NODE_SELECT ||
           (node->is.kind == NODE_OPERATION && mote_op_is_pure(op) && mote_op_info(op)->cost < MOTE_COST_COSTLY);
}

static bool is_worth_speculating(Region *const sides[2]) {
    if (sides[0]->nodes.count + sides[1]->nodes.count > MOST_TO_SPECULATE) {
        return false;
    }
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < sides[side]->nodes.count; i++) {
            if (!is_cheap(sides[side]->nodes.items[i])) {
                return false;
            }
        }
    }
    return true;
}

// An emitter that has a `spawn` must finish before its instance can, even if that `spawn` never runs.
static bool asks_for_births(const Region *region) {
    for (uint32_t i = 0; region && i < region->nodes.count; i++) {
        const Node *node = region->nodes.items[i];
        if (mote_is_op(node, MOTE_OP_spawn) || mote_is_op(node, MOTE_OP_spawn_rate) ||
            (node->parts && (asks_for_births(node->parts->regions[0]) || asks_for_births(node->parts->regions[1])))) {
            return true;
        }
    }
    return false;
}

// Moves a side's nodes out in front of its branch.
static void dissolve(Graph *graph, Region *side) {
    for (uint32_t i = 0; i < side->nodes.count; i++) {
        Node *node = side->nodes.items[i];
        node->region = side->parent;
        mote_push(graph->heap, &side->parent->nodes, node);
    }
    side->nodes.count = 0;
}

// Whether the branch must stay one.
static bool settle_branch(Graph *graph, Node *branch) {
    Region *const *sides = branch->parts->regions;
    const Node *test = branch->is.inputs[0];
    if (mote_is_constant(test) && !asks_for_births(sides[mote_is_true(test)])) {
        dissolve(graph, sides[!mote_is_true(test)]);
        return false;
    }
    if (graph->optimizes && is_worth_speculating(sides)) {
        dissolve(graph, sides[0]);
        dissolve(graph, sides[1]);
    }
    return sides[0]->nodes.count + sides[1]->nodes.count > 0;
}

// Whether the branch itself must choose. A constant bool folds into logic, which lowering can reason about.
static bool needs_merge(const Graph *graph, const Node *branch, const Change *change) {
    Region *const *sides = branch->parts->regions;
    return change->after[0]->region == sides[0] || change->after[1]->region == sides[1] ||
           (graph->optimizes && change->before->is.scalar != MOTE_BOOL && change->after[0] != change->after[1] &&
            branch->is.inputs[0]->region != &graph->setup);
}

void mote_end_if(Graph *graph) {
    Node *branch = graph->region->owner;
    if (graph->region == branch->parts->regions[0]) {
        mote_begin_else(graph);
    }
    leave_side(graph, 1);
    graph->region = graph->region->parent;
    bool stays = settle_branch(graph, branch);
    if (stays) {
        mote_push(graph->heap, &graph->region->nodes, branch);
    }
    const List *changes = changes_of(branch);
    for (uint32_t i = 0; i < changes->count; i++) {
        const Change *change = changes->items[i];
        Node *value = NULL;
        if (stays && needs_merge(graph, branch, change)) {
            NodeKey key = {NODE_MERGE, 0, change->before->is.scalar, 0, {change->after[0], change->after[1]}};
            value = mote_new_node(graph, key, graph->region);
            value->partner = branch;
            mote_push(graph->heap, &branch->parts->joins, value);
            mote_push(graph->heap, &graph->region->nodes, value);
        } else {
            value = mote_select(graph, branch->is.inputs[0], change->after[0], change->after[1]);
        }
        change->cell->change = change->outer;
        mote_write_cell(graph, change->cell, value);
    }
}

// Loops

void mote_begin_loop(Graph *graph) { begin(graph, NODE_LOOP, NULL); }

void mote_end_loop(Graph *graph) {
    Region *inside = graph->region;
    Node *loop = inside->owner;
    inside->closed = true;
    graph->region = inside->parent;
    mote_push(graph->heap, &graph->region->nodes, loop);
    for (uint32_t i = 0; i < inside->changes.count; i++) {
        const Change *change = inside->changes.items[i];
        Cell *cell = change->cell;
        Node *carry = change->after[0];
        carry->is.inputs[1] = cell->value;
        mote_push(graph->heap, &loop->parts->joins, carry);
        cell->value = change->before;
        cell->loop_depth = graph->region->loop_depth;
        if (carry->is.inputs[1] != carry) {
            NodeKey key = {.kind = NODE_EXIT, .scalar = carry->is.scalar, .inputs = {carry}};
            carry->partner = mote_new_node(graph, key, graph->region);
            mote_push(graph->heap, &graph->region->nodes, carry->partner);
            mote_write_cell(graph, cell, carry->partner);
        }
    }
}
