// Slot allocation makes three passes over the IR. The first numbers the positions, and the second records where each
// value is used. The third goes backwards, so that a value's users have their slots before it does, and gives each
// value the slot of its hint if their live ranges allow it.
#include "compiler/codegen/slot_allocation.h"

// One entry in the list of the positions at which a value is used.
typedef struct UsePosition {
    uint32_t number;
    struct UsePosition *earlier;
} UsePosition;

typedef struct SlotScan {
    Heap *heap;
    uint32_t position;
    const Node *loops[MOTE_MAX_DEPTH + 1]; // The open loops, from the outermost.
    uint32_t loop_depth;
    uint32_t setup_end; // The last position of the setup.
} SlotScan;

// An interference test visits at most this many uses, branches and occupants, which keeps allocation linear. A test
// that runs out refuses the hint, at the cost of one move.
enum { SEARCH_BUDGET = 64 };

static LiveRange *range_of(Heap *heap, Node *node) {
    node->range = node->range ? node->range : mote_new(heap, sizeof *node->range);
    return node->range;
}

uint32_t mote_node_width(const Node *node) {
    uint32_t width = 1;
    while (node->key.kind == NODE_PACK && width < MOTE_MAX_OPERAND_WIDTH && node->key.inputs[width]) {
        width++;
    }
    return node->key.kind == NODE_OPERATION ? mote_op_info(node->key.op)->signature.result.width : width;
}

bool mote_pack_is_contiguous(const Node *pack) {
    const NodeKey *first = &pack->key.inputs[0]->key;
    for (uint32_t i = 0; i < mote_node_width(pack); i++) {
        const NodeKey *part = &pack->key.inputs[i]->key;
        if (part->kind != first->kind ||
            (part->kind != NODE_CONSTANT && (part->kind != NODE_INPUT || part->word != first->word + i))) {
            return false;
        }
    }
    return true;
}

SharedSlot *mote_slot_of(Heap *heap, Node *node) {
    LiveRange *range = range_of(heap, node);
    if (!range->slot) {
        uint32_t width = mote_node_width(node);
        SharedSlot *slots = range->slot = mote_new_array(heap, width, sizeof *slots);
        for (uint32_t i = 0; i < width; i++) {
            slots[i].first = slots;
        }
        slots->type = (MoteType){node->key.scalar, width};
        slots->operand = node->key.kind == NODE_INPUT ? node->key.word : 0;
        slots->initial_value = node->key.kind == NODE_INPUT || node->key.kind == NODE_LOOP_PHI ? node : NULL;
    }
    return range->slot;
}

// Positions

static void number_phis(SlotScan *scan, const Node *owner, LiveRange *branch) {
    for (uint32_t i = 0; i < owner->extra->phis.count; i++) {
        *range_of(scan->heap, owner->extra->phis.items[i]) = (LiveRange){.position = scan->position, .branch = branch};
    }
}

// `branch` is the innermost branch that has the region on its first side. A phi has the position of its branch's end,
// and a loop phi that of its loop's start.
static void number_region(SlotScan *scan, const Region *region, LiveRange *branch) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        LiveRange *range = range_of(scan->heap, node);
        if (node->key.kind == NODE_PHI) {
            continue;
        }
        range->branch = branch;
        range->position = ++scan->position;
        if (node->key.kind == NODE_BRANCH) {
            number_region(scan, node->extra->regions[0], range);
            range->else_position = ++scan->position;
            number_region(scan, node->extra->regions[1], branch);
            range->position = ++scan->position;
            number_phis(scan, node, branch);
        } else if (node->key.kind == NODE_LOOP) {
            number_phis(scan, node, branch);
            number_region(scan, node->extra->regions[0], branch);
            range->position = ++scan->position;
        }
    }
}

// Uses

// Records a use at the current position. A value that a loop uses from outside stays live until that loop ends.
static void use(SlotScan *scan, Node *node) {
    if (!node || mote_is_constant(node)) {
        return;
    }
    if (node->key.kind == NODE_EXTRACT || (node->key.kind == NODE_PACK && mote_pack_is_contiguous(node))) {
        for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
            use(scan, node->key.inputs[i]);
        }
        return;
    }
    uint32_t depth = node->region->loop_depth;
    uint32_t position = depth < scan->loop_depth ? scan->loops[depth]->range->position : scan->position;
    LiveRange *range = range_of(scan->heap, node);
    if (!range->last_use || range->last_use->number < position) {
        range->last_use = mote_copy(scan->heap, &(UsePosition){position, range->last_use}, sizeof(UsePosition));
    }
}

static void use_phis(SlotScan *scan, const Node *owner, uint32_t input) {
    for (uint32_t i = 0; i < owner->extra->phis.count; i++) {
        use(scan, ((Node *)owner->extra->phis.items[i])->key.inputs[input]);
    }
}

// A loop phi that is read after its loop is used at the `while`, where the loop is left.
static void use_exits(SlotScan *scan, const Node *loop) {
    for (uint32_t i = 0; i < loop->extra->phis.count; i++) {
        Node *phi = loop->extra->phis.items[i];
        use(scan, phi->partner && phi->partner->live ? phi : NULL);
    }
}

// This must advance the position exactly as number_region does.
static void record_uses(SlotScan *scan, const Region *region) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        scan->position += node->key.kind != NODE_PHI;
        if (node->key.kind == NODE_PHI || node->key.kind == NODE_LOOP_EXIT) {
            continue;
        }
        for (uint32_t input = 0; input < MOTE_MAX_OPERAND_WIDTH; input++) {
            use(scan, node->key.inputs[input]);
        }
        for (uint32_t slot = 0; node->extra && slot < node->extra->payload.count; slot++) {
            use(scan, node->extra->payload.items[slot]);
        }
        for (uint32_t side = 0; node->key.kind == NODE_BRANCH && side < 2; side++) {
            record_uses(scan, node->extra->regions[side]);
            scan->position++;
            use_phis(scan, node, side);
        }
        if (node->key.kind == NODE_LOOP) {
            use_phis(scan, node, 0);
            scan->loops[scan->loop_depth++] = node;
            record_uses(scan, node->extra->regions[0]);
            scan->position++;
            use_phis(scan, node, 1);
            scan->loop_depth--;
        } else if (mote_is_op(node, MOTE_OP_while)) {
            assert(scan->loop_depth > 0);
            use_exits(scan, scan->loops[scan->loop_depth - 1]);
        }
    }
}

// Hints

// Whether the value `earlier` may still be used after the value `writer` is written. A use on the second side of a
// branch does not count if `writer` is on the first. It also returns true when the budget runs out.
static bool outlives(const LiveRange *earlier, const LiveRange *writer, uint32_t *budget) {
    for (const UsePosition *use = earlier->last_use; use && use->number > writer->position; use = use->earlier) {
        const LiveRange *branch = writer->branch;
        for (; branch && *budget > 0 && branch->position < use->number; --*budget) {
            branch = branch->branch;
        }
        if (!branch || use->number <= branch->else_position || *budget == 0) {
            return true;
        }
        --*budget;
    }
    return false;
}

// Whether the value interferes neither with the slot's initial value nor with its occupants, which are all later.
static bool can_coalesce(const LiveRange *value, const SharedSlot *slot) {
    uint32_t budget = SEARCH_BUDGET;
    const LiveRange *initial_value = slot->initial_value ? slot->initial_value->range : NULL;
    if (initial_value && (value->position <= initial_value->position || outlives(initial_value, value, &budget))) {
        return false;
    }
    uint32_t end = value->last_use ? value->last_use->number : 0;
    for (const LiveRange *later = slot->occupant; later && later->position <= end; later = later->next_occupant) {
        if (later->position == value->position || outlives(value, later, &budget) || budget-- == 0) {
            return false;
        }
    }
    return true;
}

// Gives a computed value a hint, unless a later user has already given one. No hint leads from the setup into the body.
static void add_hint(const SlotScan *scan, Node *node, SharedSlot *slot, uint32_t position) {
    NodeKind kind = node->key.kind;
    bool is_computed = kind == NODE_OPERATION || kind == NODE_SELECT || kind == NODE_PHI;
    if (is_computed && !node->range->hint &&
        (node->range->position > scan->setup_end) == (position > scan->setup_end)) {
        node->range->hint = slot;
    }
}

// Gives the node the slot of its hint if possible, and otherwise one of its own.
static SharedSlot *assign_slot(const SlotScan *scan, Node *node) {
    LiveRange *range = node->range;
    if (range->hint && can_coalesce(range, range->hint)) {
        range->slot = range->hint;
    }
    SharedSlot *slot = mote_slot_of(scan->heap, node);
    range->next_occupant = slot->occupant;
    slot->occupant = range;
    slot->first->is_uniform |=
        range->position <= scan->setup_end && range->last_use && range->last_use->number > scan->setup_end;
    return slot;
}

static void assign_phi_slots(const SlotScan *scan, const Node *owner) {
    for (uint32_t i = 0; i < owner->extra->phis.count; i++) {
        Node *phi = owner->extra->phis.items[i];
        SharedSlot *slot = owner->key.kind == NODE_LOOP ? mote_slot_of(scan->heap, phi) : assign_slot(scan, phi);
        for (uint32_t input = owner->key.kind == NODE_LOOP; input < 2; input++) {
            add_hint(scan, phi->key.inputs[input], slot, phi->range->position);
        }
    }
}

static void assign_value_slot(const SlotScan *scan, Node *node) {
    Node *const *inputs = node->key.inputs;
    if (mote_is_op(node, MOTE_OP_within) && inputs[1]->key.kind == NODE_LOOP_PHI) {
        node->range->hint = mote_slot_of(scan->heap, inputs[1]);
    }
    SharedSlot *slot = assign_slot(scan, node);
    if (node->key.kind == NODE_SELECT) {
        add_hint(scan, inputs[2], slot, node->range->position);
    }
    for (uint32_t i = 0; node->key.kind == NODE_PACK && i < mote_node_width(node); i++) {
        add_hint(scan, inputs[i], slot + i, node->range->position);
    }
}

static void assign_region_slots(const SlotScan *scan, const Region *region) {
    for (uint32_t i = region ? region->nodes.count : 0; i-- > 0;) {
        Node *node = region->nodes.items[i];
        NodeKind kind = node->key.kind;
        if (kind == NODE_BRANCH || kind == NODE_LOOP) {
            assign_phi_slots(scan, node);
            assign_region_slots(scan, node->extra->regions[1]);
            assign_region_slots(scan, node->extra->regions[0]);
        } else if (kind == NODE_SELECT || kind == NODE_PACK ||
                   (kind == NODE_OPERATION && !mote_has_side_effect(node))) {
            assign_value_slot(scan, node);
        }
    }
}

void mote_allocate_slots(IrGraph *ir) {
    SlotScan *scan = &(SlotScan){.heap = ir->heap};
    number_region(scan, &ir->setup, NULL);
    scan->setup_end = scan->position;
    number_region(scan, &ir->body, NULL);

    scan->position = 0;
    record_uses(scan, &ir->setup);
    assert(scan->position == scan->setup_end && scan->loop_depth == 0);
    record_uses(scan, &ir->body);
    scan->position++;
    use(scan, ir->counts[0]);
    use(scan, ir->counts[1]);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        const Store *store = ir->stores.items[i];
        use(scan, store->value);
        add_hint(scan, store->value, mote_slot_of(ir->heap, store->slot), scan->position);
    }
    assign_region_slots(scan, &ir->body);
    assign_region_slots(scan, &ir->setup);
}
