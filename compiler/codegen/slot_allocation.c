// Three walks over a graph: to number its moments, to note when each value is used, and backwards, to grant wishes.
#include "compiler/codegen/slot_allocation.h"

typedef struct Moment {
    uint32_t number;
    struct Moment *earlier;
} Moment;

typedef struct Walk {
    Heap *heap;
    uint32_t moment;
    const Node *loops[MOTE_MAX_DEPTH + 1]; // That are open, from the outermost.
    uint32_t loop_depth;
    uint32_t setup_end;
} Walk;

// A search that goes on for longer refuses the wish, which costs one move. So the work is linear.
enum { PATIENCE = 64 };

static Lodging *lodging_of(Heap *heap, Node *node) {
    node->lodging = node->lodging ? node->lodging : mote_new(heap, sizeof *node->lodging);
    return node->lodging;
}

uint32_t mote_node_width(const Node *node) {
    uint32_t width = 1;
    while (node->is.kind == NODE_PACK && width < MOTE_MAX_OPERAND_WIDTH && node->is.inputs[width]) {
        width++;
    }
    return node->is.kind == NODE_OPERATION ? mote_op_info(node->is.op)->signature.result.width : width;
}

bool mote_pack_is_ready(const Node *pack) {
    const NodeKey *first = &pack->is.inputs[0]->is;
    for (uint32_t i = 0; i < mote_node_width(pack); i++) {
        const NodeKey *part = &pack->is.inputs[i]->is;
        if (part->kind != first->kind ||
            (part->kind != NODE_CONSTANT && (part->kind != NODE_INPUT || part->word != first->word + i))) {
            return false;
        }
    }
    return true;
}

Home *mote_home_of(Heap *heap, Node *node) {
    Lodging *lodging = lodging_of(heap, node);
    if (!lodging->home) {
        uint32_t width = mote_node_width(node);
        Home *homes = lodging->home = mote_new_array(heap, width, sizeof *homes);
        for (uint32_t i = 0; i < width; i++) {
            homes[i].first = homes;
        }
        homes->type = (MoteType){node->is.scalar, width};
        homes->operand = node->is.kind == NODE_INPUT ? node->is.word : 0;
        homes->original = node->is.kind == NODE_INPUT || node->is.kind == NODE_CARRY ? node : NULL;
    }
    return lodging->home;
}

// Moments

static void number_joins(Walk *walk, const Node *owner, Lodging *branch) {
    for (uint32_t i = 0; i < owner->parts->joins.count; i++) {
        *lodging_of(walk->heap, owner->parts->joins.items[i]) = (Lodging){.moment = walk->moment, .branch = branch};
    }
}

static void number_region(Walk *walk, const Region *region, Lodging *branch) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        Lodging *lodging = lodging_of(walk->heap, node);
        if (node->is.kind == NODE_MERGE) {
            continue;
        }
        lodging->branch = branch;
        lodging->moment = ++walk->moment;
        if (node->is.kind == NODE_BRANCH) {
            number_region(walk, node->parts->regions[0], lodging);
            lodging->middle = ++walk->moment;
            number_region(walk, node->parts->regions[1], branch);
            lodging->moment = ++walk->moment;
            number_joins(walk, node, branch);
        } else if (node->is.kind == NODE_LOOP) {
            number_joins(walk, node, branch);
            number_region(walk, node->parts->regions[0], branch);
            lodging->moment = ++walk->moment;
        }
    }
}

// Uses

// What a loop uses from outside it is needed until the loop ends.
static void use(Walk *walk, Node *node) {
    if (!node || mote_is_constant(node)) {
        return;
    }
    if (node->is.kind == NODE_PART || (node->is.kind == NODE_PACK && mote_pack_is_ready(node))) {
        for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
            use(walk, node->is.inputs[i]);
        }
        return;
    }
    uint32_t depth = node->region->loop_depth;
    uint32_t moment = depth < walk->loop_depth ? walk->loops[depth]->lodging->moment : walk->moment;
    Lodging *lodging = lodging_of(walk->heap, node);
    if (!lodging->last_use || lodging->last_use->number < moment) {
        lodging->last_use = mote_copy(walk->heap, &(Moment){moment, lodging->last_use}, sizeof(Moment));
    }
}

static void use_joins(Walk *walk, const Node *owner, uint32_t input) {
    for (uint32_t i = 0; i < owner->parts->joins.count; i++) {
        use(walk, ((Node *)owner->parts->joins.items[i])->is.inputs[input]);
    }
}

static void use_exits(Walk *walk, const Node *loop) {
    for (uint32_t i = 0; i < loop->parts->joins.count; i++) {
        Node *carry = loop->parts->joins.items[i];
        use(walk, carry->partner && carry->partner->live ? carry : NULL);
    }
}

static void note_uses(Walk *walk, const Region *region) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        walk->moment += node->is.kind != NODE_MERGE;
        if (node->is.kind == NODE_MERGE || node->is.kind == NODE_EXIT) {
            continue;
        }
        for (uint32_t input = 0; input < MOTE_MAX_OPERAND_WIDTH; input++) {
            use(walk, node->is.inputs[input]);
        }
        for (uint32_t slot = 0; node->parts && slot < node->parts->payload.count; slot++) {
            use(walk, node->parts->payload.items[slot]);
        }
        for (uint32_t side = 0; node->is.kind == NODE_BRANCH && side < 2; side++) {
            note_uses(walk, node->parts->regions[side]);
            walk->moment++;
            use_joins(walk, node, side);
        }
        if (node->is.kind == NODE_LOOP) {
            use_joins(walk, node, 0);
            walk->loops[walk->loop_depth++] = node;
            note_uses(walk, node->parts->regions[0]);
            walk->moment++;
            use_joins(walk, node, 1);
            walk->loop_depth--;
        } else if (mote_is_op(node, MOTE_OP_while)) {
            use_exits(walk, walk->loops[walk->loop_depth - 1]);
        }
    }
}

// Wishes

// Whether a value can be used once `writer` is written: later, and not on the other side of a branch.
static bool outlives(const Lodging *earlier, const Lodging *writer, uint32_t *patience) {
    for (const Moment *use = earlier->last_use; use && use->number > writer->moment; use = use->earlier) {
        const Lodging *branch = writer->branch;
        for (; branch && branch->moment<use->number && * patience> 0; --*patience) {
            branch = branch->branch;
        }
        if (!branch || use->number <= branch->middle || *patience == 0) {
            return true;
        }
        --*patience;
    }
    return false;
}

static bool can_move_in(const Lodging *value, const Home *home) {
    uint32_t patience = PATIENCE;
    const Lodging *original = home->original ? home->original->lodging : NULL;
    if (original && (value->moment <= original->moment || outlives(original, value, &patience))) {
        return false;
    }
    uint32_t end = value->last_use ? value->last_use->number : 0;
    for (const Lodging *later = home->tenant; later && later->moment <= end; later = later->next_tenant) {
        if (later->moment == value->moment || outlives(value, later, &patience) || patience-- == 0) {
            return false;
        }
    }
    return true;
}

// The last of a value's users has its way.
static void wish(const Walk *walk, Node *node, Home *home, uint32_t moment) {
    NodeKind kind = node->is.kind;
    bool is_computed = kind == NODE_OPERATION || kind == NODE_SELECT || kind == NODE_MERGE;
    if (is_computed && !node->lodging->wish &&
        (node->lodging->moment > walk->setup_end) == (moment > walk->setup_end)) {
        node->lodging->wish = home;
    }
}

static Home *settle(const Walk *walk, Node *node) {
    Lodging *lodging = node->lodging;
    if (lodging->wish && can_move_in(lodging, lodging->wish)) {
        lodging->home = lodging->wish;
    }
    Home *home = mote_home_of(walk->heap, node);
    lodging->next_tenant = home->tenant;
    home->tenant = lodging;
    home->first->is_uniform |=
        lodging->moment <= walk->setup_end && lodging->last_use && lodging->last_use->number > walk->setup_end;
    return home;
}

static void settle_joins(const Walk *walk, const Node *owner) {
    for (uint32_t i = 0; i < owner->parts->joins.count; i++) {
        Node *join = owner->parts->joins.items[i];
        Home *home = owner->is.kind == NODE_LOOP ? mote_home_of(walk->heap, join) : settle(walk, join);
        for (uint32_t input = owner->is.kind == NODE_LOOP; input < 2; input++) {
            wish(walk, join->is.inputs[input], home, join->lodging->moment);
        }
    }
}

static void settle_value(const Walk *walk, Node *node) {
    Node *const *inputs = node->is.inputs;
    if (mote_is_op(node, MOTE_OP_within) && inputs[1]->is.kind == NODE_CARRY) {
        node->lodging->wish = mote_home_of(walk->heap, inputs[1]);
    }
    Home *home = settle(walk, node);
    if (node->is.kind == NODE_SELECT) {
        wish(walk, inputs[2], home, node->lodging->moment);
    }
    for (uint32_t i = 0; node->is.kind == NODE_PACK && i < mote_node_width(node); i++) {
        wish(walk, inputs[i], home + i, node->lodging->moment);
    }
}

static void settle_region(const Walk *walk, const Region *region) {
    for (uint32_t i = region ? region->nodes.count : 0; i-- > 0;) {
        Node *node = region->nodes.items[i];
        NodeKind kind = node->is.kind;
        if (kind == NODE_BRANCH || kind == NODE_LOOP) {
            settle_joins(walk, node);
            settle_region(walk, node->parts->regions[1]);
            settle_region(walk, node->parts->regions[0]);
        } else if (kind == NODE_SELECT || kind == NODE_PACK || (kind == NODE_OPERATION && !mote_has_effect(node))) {
            settle_value(walk, node);
        }
    }
}

void mote_lodge(Graph *graph) {
    Walk *walk = mote_new(graph->heap, sizeof *walk);
    walk->heap = graph->heap;
    number_region(walk, &graph->setup, NULL);
    walk->setup_end = walk->moment;
    number_region(walk, &graph->body, NULL);

    walk->moment = 0;
    note_uses(walk, &graph->setup);
    note_uses(walk, &graph->body);
    walk->moment++;
    use(walk, graph->counts[0]);
    use(walk, graph->counts[1]);
    for (uint32_t i = 0; i < graph->stores.count; i++) {
        const Store *store = graph->stores.items[i];
        use(walk, store->value);
        wish(walk, store->value, mote_home_of(graph->heap, store->slot), walk->moment);
    }
    settle_region(walk, &graph->body);
    settle_region(walk, &graph->setup);
}
