// Sinking, or partial dead-code elimination: a value moves into the innermost branch that holds all of its uses, so
// that it is skipped with that branch. So does a whole branch that only computes values.
//
// Nothing sinks into a loop, where it would be repeated. A value of the setup is computed once for all elements, so it
// sinks only into a branch that is marked as rare.
//
// The pass visits each node after all of its users. The regions' lists are reversed while it runs, so that a node that
// sinks is simply appended to the list of its new region.
#include "compiler/ir/ir.h"

// Branches that sink into one another nest, so this keeps the depth well within its limit, and the pass linear.
enum { MAX_SINKING_DEPTH = 16 };

static void add_use(Node *node, Region *region) {
    if (!node || node->key.kind == NODE_CONSTANT || node->key.kind == NODE_INPUT || node->key.kind == NODE_LOOP_PHI) {
        return;
    }
    Region *other = node->users ? node->users : region;
    while (other != region) {
        Region **deeper = other->depth > region->depth ? &other : &region;
        *deeper = (*deeper)->parent;
    }
    node->users = region;
}

// Whether a node only computes values, and costs the same wherever it stands. `depth` is the nesting that it may hold.
static bool can_move(const Node *node, uint32_t depth) {
    if (node->key.kind == NODE_BRANCH) {
        for (uint32_t side = 0; depth > 0 && side < 2; side++) {
            List nodes = node->extra->regions[side]->nodes;
            for (uint32_t i = 0; i < nodes.count; i++) {
                if (!can_move(nodes.items[i], depth - 1)) {
                    return false;
                }
            }
        }
        return depth > 0;
    }
    if (node->key.kind == NODE_OPERATION) {
        return mote_op_is_pure(node->key.op) || mote_op_info(node->key.op)->op_class == MOTE_CLASS_READ;
    }
    return node->key.kind != NODE_LOOP && node->key.kind != NODE_LOOP_EXIT;
}

static Region *choose_region(const IrGraph *ir, Node *node) {
    for (uint32_t i = 0; node->key.kind == NODE_BRANCH && i < node->extra->phis.count; i++) {
        add_use(node, ((Node *)node->extra->phis.items[i])->users);
    }
    Region *home = node->region;
    Region *target = node->users ? node->users : home;
    while (target != home && (target->loop_depth > home->loop_depth || target->depth > MAX_SINKING_DEPTH)) {
        target = target->parent;
    }
    bool stays = target == home || (home == &ir->setup && !target->is_rare) || !can_move(node, MAX_SINKING_DEPTH);
    return stays ? home : target;
}

static void sink_region(IrGraph *ir, Region *region);

// Visits the regions of a branch or a loop that has found its place.
static void sink_inside(IrGraph *ir, Node *owner) {
    Region *const *regions = owner->extra->regions;
    List phis = owner->extra->phis;
    bool is_loop = owner->key.kind == NODE_LOOP;
    uint32_t side_count = is_loop ? 1 : 2;
    for (uint32_t side = 0; side < side_count; side++) {
        regions[side]->parent = owner->region;
        regions[side]->depth = owner->region->depth + 1;
        regions[side]->is_rare |= owner->region->is_rare;
    }
    for (uint32_t i = 0; i < phis.count; i++) {
        Node *const *inputs = ((Node *)phis.items[i])->key.inputs;
        add_use(inputs[0], is_loop ? owner->region : regions[0]);
        add_use(inputs[1], regions[side_count - 1]);
    }
    for (uint32_t side = 0; side < side_count; side++) {
        sink_region(ir, regions[side]);
    }
}

static void sink_node(IrGraph *ir, Node *node) {
    Region *region = node->region = choose_region(ir, node);
    for (uint32_t i = node->key.kind == NODE_BRANCH ? node->extra->phis.count : 0; i-- > 0;) {
        Node *phi = node->extra->phis.items[i];
        phi->region = region;
        mote_push(ir->heap, &region->nodes, phi);
    }
    mote_push(ir->heap, &region->nodes, node);
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        add_use(node->key.inputs[i], region);
    }
    for (uint32_t i = 0; node->extra && i < node->extra->payload.count; i++) {
        add_use(node->extra->payload.items[i], region);
    }
    if (node->key.kind == NODE_BRANCH || node->key.kind == NODE_LOOP) {
        sink_inside(ir, node);
    }
}

// A phi moves with its branch.
static void sink_region(IrGraph *ir, Region *region) {
    List nodes = region->nodes;
    region->nodes = (List){0};
    for (uint32_t i = 0; i < nodes.count; i++) {
        if (((Node *)nodes.items[i])->key.kind != NODE_PHI) {
            sink_node(ir, nodes.items[i]);
        }
    }
}

// Reverses the lists of a region and of those inside it, and clears the scratch space of their nodes.
static void reverse_region(Region *region) {
    void **nodes = region->nodes.items;
    for (uint32_t low = 0, high = region->nodes.count; low + 1 < high; low++, high--) {
        void *node = nodes[low];
        nodes[low] = nodes[high - 1];
        nodes[high - 1] = node;
    }
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = nodes[i];
        node->users = NULL;
        for (uint32_t side = 0; node->extra && side < 2 && node->extra->regions[side]; side++) {
            reverse_region(node->extra->regions[side]);
        }
    }
}

void mote_sink(IrGraph *ir) {
    reverse_region(&ir->setup);
    reverse_region(&ir->body);
    add_use(ir->counts[0], &ir->setup);
    add_use(ir->counts[1], &ir->setup);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        add_use(((Store *)ir->stores.items[i])->value, &ir->body);
    }
    sink_region(ir, &ir->body);
    sink_region(ir, &ir->setup);
    reverse_region(&ir->setup);
    reverse_region(&ir->body);
}
