// Lets the stock modules recall what a value was in the last step, so that a collider can tell how its inputs move.
//
// This works for a value that all particles share. Each scalar of it gets two hidden Emitter values, Now and Last. A
// particle stage cannot write those, so the scalar's backward slice, which is the nodes that it depends on, is copied
// to the end of emitter_update. That stage moves Now into Last, and stores the copy's result in Now.
#include "compiler/lower/lower.h"
#include "vm/link.h"

// This bounds the work for one scalar, and the depth of the recursion.
enum { MAX_SLICE_NODES = 1024 };

typedef struct Slice {
    Map seen;
    uint32_t seen_count;
    List nodes; // Each comes after its inputs, so the last one is the result.
} Slice;

typedef struct Recall {
    List nodes;
    const Variable *now;
    const Variable *last;
} Recall;

static void **node_entry(Heap *heap, Map *map, const Node *node) {
    return mote_map_entry(heap, map, (const void *)&node, sizeof(const Node *));
}

// Slicing

// Whether emitter_update can read the operand, and finds the same there as all particles of this stage do.
static bool is_shared_operand(const Lowering *lowering, MoteOperand operand) {
    const MoteEffect *effect = lowering->model->effect;
    uint32_t offset = mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_ENGINE:
        return offset != MOTE_ENGINE_DELTA_TIME && !mote_engine_stage_error(offset, MOTE_STAGE_EMITTER_UPDATE, false);
    case MOTE_SPACE_TABLE_INFO: return mote_table_is_asset(&effect->tables[offset / MOTE_INFO_COUNT]);
    case MOTE_SPACE_COLUMN:
        return offset < effect->column_count && mote_table_is_asset(&effect->tables[effect->columns[offset].table]);
    case MOTE_SPACE_USER:
    case MOTE_SPACE_SYSTEM:
    case MOTE_SPACE_EMITTER:
    case MOTE_SPACE_CURVE: return true;
    default: return false;
    }
}

// Whether the node's value is shared if its inputs are.
static bool can_copy(const Lowering *lowering, const Node *node) {
    switch (node->key.kind) {
    case NODE_INPUT: return is_shared_operand(lowering, node->key.word);
    case NODE_OPERATION:
        return mote_op_is_pure(node->key.op) || (node->key.word != 0 && is_shared_operand(lowering, node->key.word));
    case NODE_LOOP_PHI:
    case NODE_LOOP_EXIT: return false;
    default: return true;
    }
}

// Returns what the copy of a node computes. A phi becomes a select, since the slice has no side effects.
static NodeKey key_of_copy(const Node *node) {
    NodeKey key = node->key;
    if (key.kind == NODE_PHI) {
        Node *test = node->partner->key.inputs[0];
        key = (NodeKey){.kind = NODE_SELECT, .scalar = key.scalar, .inputs = {test, key.inputs[0], key.inputs[1]}};
    }
    return key;
}

// Adds a node and all that it depends on. Returns false if some of that is not shared, or if there is too much.
static bool add_to_slice(Lowering *lowering, Slice *slice, Node *node) {
    void **seen = node_entry(lowering->heap, &slice->seen, node);
    if (*seen) {
        return true;
    }
    *seen = node;
    if (++slice->seen_count > MAX_SLICE_NODES || !can_copy(lowering, node)) {
        return false;
    }
    NodeKey key = key_of_copy(node);
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH && key.inputs[i]; i++) {
        if (!add_to_slice(lowering, slice, key.inputs[i])) {
            return false;
        }
    }
    mote_push(lowering->heap, &slice->nodes, node);
    return true;
}

// Returns the slice of a scalar that can be recalled, or an empty list.
static List slice_of(Lowering *lowering, Node *node) {
    Slice slice = {0};
    bool is_wanted = mote_over_particles(lowering) && !mote_is_constant(node);
    return is_wanted && add_to_slice(lowering, &slice, node) ? slice.nodes : (List){0};
}

// Reading

bool mote_can_recall(Lowering *lowering, Value value) {
    bool can_recall = false;
    for (uint32_t i = 0; !can_recall && i < value.type.width; i++) {
        can_recall = slice_of(lowering, value.parts[i]).count > 0;
    }
    return can_recall;
}

// The name says where the value is used, so that a reload matches it with its own past.
static const Variable *hidden_value(Lowering *lowering, const char *word, uint32_t number) {
    Stage *stage = lowering->stage;
    const char *name = mote_format(lowering->heap, MOTE_BUILTIN_PREFIX "%s.%s.%s%u", stage->record->name,
                                   lowering->use->path, word, number);
    const Variable *known = mote_find_variable(&stage->emitter->values, name);
    lowering->model->declared_more |= !known;
    return known ? known
                 : mote_add_variable(lowering->model, &stage->emitter->values, name, mote_floats(1), stage->location);
}

static MoteOperand operand_of(const Variable *value) { return mote_operand(MOTE_SPACE_EMITTER, value->slot); }

static Node *last_value(Lowering *lowering, const Recall *recall) {
    return mote_input(lowering->ir, MOTE_FLOAT, operand_of(recall->last));
}

static Recall *add_recall(Lowering *lowering, uint32_t number) {
    Recall *recall = mote_new(lowering->heap, sizeof *recall);
    recall->now = hidden_value(lowering, "Now", number);
    recall->last = hidden_value(lowering, "Last", number);
    mote_push(lowering->heap, &lowering->stage->emitter->recalls, recall);
    return recall;
}

Value mote_recall(Lowering *lowering, Value value) {
    for (uint32_t i = 0; i < value.type.width; i++) {
        assert(value.type.scalar == MOTE_FLOAT);
        uint32_t number = lowering->use->recall_count++;
        List nodes = slice_of(lowering, value.parts[i]);
        if (nodes.count > 0) {
            Recall *recall = add_recall(lowering, number);
            recall->nodes = nodes;
            value.parts[i] = last_value(lowering, recall);
        }
    }
    return value;
}

// Whether the slice reads a value that the host may set less often than the instance steps.
static bool reads_variables(List slice) {
    bool reads = false;
    for (uint32_t i = 0; !reads && i < slice.count; i++) {
        const NodeKey *key = &((const Node *)slice.items[i])->key;
        MoteSpace space = mote_operand_space(key->word);
        reads = (key->kind == NODE_INPUT || key->kind == NODE_OPERATION) && key->word != 0 &&
                (space == MOTE_SPACE_USER || space == MOTE_SPACE_SYSTEM || space == MOTE_SPACE_EMITTER);
    }
    return reads;
}

Node *mote_seconds_held(Lowering *lowering, Value value, Value last) {
    IrGraph *ir = lowering->ir;
    uint32_t number = lowering->use->recall_count++;
    Node *step = mote_engine_input(lowering, MOTE_ENGINE_STEP).parts[0];
    Node *changes = mote_apply(ir, MOTE_OP_int_eq, step, mote_int(ir, 1));
    bool can_be_held = false;
    for (uint32_t i = 0; i < value.type.width; i++) {
        if (value.parts[i] != last.parts[i]) {
            changes = mote_apply(ir, MOTE_OP_or, changes, mote_apply(ir, MOTE_OP_ne, value.parts[i], last.parts[i]));
            can_be_held |= reads_variables(slice_of(lowering, value.parts[i]));
        }
    }
    if (!can_be_held) {
        return mote_float(ir, 0);
    }
    // The timer's slice reads its own last value. If that slice is too large, the timer stays at 0.
    Recall *timer = add_recall(lowering, number);
    Node *held = last_value(lowering, timer);
    Node *longer = mote_apply(ir, MOTE_OP_add, held, mote_engine_input(lowering, MOTE_ENGINE_STEP_LENGTH).parts[0]);
    timer->nodes = slice_of(lowering, mote_select(ir, changes, mote_float(ir, 0), longer));
    return held;
}

// Writing

// Copies a slice into `ir`, and returns its result, or 0 if it is empty. `copies` maps the nodes that have been copied
// to their copies.
static Node *copy_slice(IrGraph *ir, Map *copies, List nodes) {
    Node *copy = mote_float(ir, 0);
    for (uint32_t i = 0; i < nodes.count; i++) {
        NodeKey key = key_of_copy(nodes.items[i]);
        for (uint32_t j = 0; j < MOTE_MAX_OPERAND_WIDTH && key.inputs[j]; j++) {
            key.inputs[j] = *node_entry(ir->heap, copies, key.inputs[j]);
        }
        if (key.kind == NODE_CONSTANT || key.kind == NODE_INPUT) {
            Node *leaf = mote_leaf(ir, key);
            Node *stored = *node_entry(ir->heap, copies, leaf);
            copy = stored ? stored : leaf;
        } else {
            copy = mote_build_node(ir, key);
        }
        *node_entry(ir->heap, copies, nodes.items[i]) = copy;
    }
    return copy;
}

void mote_store_recalled_values(const Stage *stage) {
    if (stage->record->kind != MOTE_STAGE_EMITTER_UPDATE) {
        return;
    }
    // Particles see an Emitter value as this stage leaves it, so a copy reads what is stored in place of the input.
    IrGraph *ir = stage->ir;
    Map copies = {0};
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        const Store *store = ir->stores.items[i];
        *node_entry(ir->heap, &copies, store->slot) = store->value;
    }
    for (uint32_t i = 0; i < stage->emitter->recalls.count; i++) {
        const Recall *recall = stage->emitter->recalls.items[i];
        Node *last = mote_input(ir, MOTE_FLOAT, operand_of(recall->now));
        mote_store(ir, operand_of(recall->last), last);
        *node_entry(ir->heap, &copies, mote_input(ir, MOTE_FLOAT, operand_of(recall->last))) = last;
        mote_store(ir, operand_of(recall->now), copy_slice(ir, &copies, recall->nodes));
    }
}
