// The node constructors, which fold constants, share equal nodes, and hoist work out of loops and into the setup.
#include "compiler/ir/ir.h"

#include "opcodes/dialect_c.h"

// Constants, merges and dead nodes become no instructions, so this leaves room for them.
enum { MOST_NODES = 2 * MOTE_MAX_INSTRUCTIONS + 4096 };

#define THE_NAN 0x7fc00000U

Graph *mote_new_graph(Compiler *compiler, const MoteEffect *effect, const MoteStage *stage, Where where) {
    Graph *graph = mote_new(&compiler->pass, sizeof *graph);
    *graph = (Graph){.compiler = compiler, .heap = &compiler->pass, .effect = effect, .stage = stage, .where = where};
    graph->body = (Region){.parent = &graph->setup, .depth = 1};
    graph->region = &graph->body;
    return graph;
}

Node *mote_new_node(Graph *graph, NodeKey key, Region *region) {
    if (++graph->node_count > MOST_NODES) {
        mote_fatal_at(graph->compiler, graph->where, "the stage has more operators than the limit of %d, once inlined",
                      MOTE_MAX_INSTRUCTIONS);
    }
    Node *node = mote_new(graph->heap, sizeof *node);
    *node = (Node){.is = key, .region = region, .place = graph->place};
    return node;
}

static Node *add_node(Graph *graph, NodeKey key, Region *region) {
    Node *node = mote_new_node(graph, key, region);
    mote_push(graph->heap, &region->nodes, node);
    return node;
}

// Leaves

static bool varies(const Graph *graph, MoteOperand operand) {
    MoteStageKind kind = graph->stage->kind;
    uint32_t slot = mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_ENGINE:
        return slot == MOTE_ENGINE_DELTA_TIME ? kind == MOTE_STAGE_PARTICLE_SPAWN || kind == MOTE_STAGE_PARTICLE_UPDATE
                                              : mote_engine_value(slot)->scope == MOTE_SCOPE_ELEMENT;
    case MOTE_SPACE_LOCAL:
    case MOTE_SPACE_ELEMENT:
    case MOTE_SPACE_OUTPUT:
    case MOTE_SPACE_SOURCE: return true;
    default: return false;
    }
}

// There is one of each, in any mode, and it is in no region's list.
static Node *leaf(Graph *graph, NodeKey key, Region *region) {
    void **known = mote_map_at(graph->heap, &graph->known, &key, sizeof key);
    *known = *known ? *known : mote_new_node(graph, key, region);
    return *known;
}

Node *mote_constant(Graph *graph, MoteScalar scalar, uint32_t bits) {
    bits = scalar == MOTE_FLOAT && isnan(float_of(bits)) ? THE_NAN : bits;
    return leaf(graph, (NodeKey){.kind = NODE_CONSTANT, .scalar = scalar, .word = bits}, &graph->setup);
}

Node *mote_float(Graph *graph, float value) { return mote_constant(graph, MOTE_FLOAT, bits_of(value)); }
Node *mote_int(Graph *graph, int32_t value) { return mote_constant(graph, MOTE_INT, (uint32_t)value); }
Node *mote_bool(Graph *graph, bool value) { return mote_constant(graph, MOTE_BOOL, value ? UINT32_MAX : 0); }

Node *mote_input(Graph *graph, MoteScalar scalar, MoteOperand operand) {
    return leaf(graph, (NodeKey){.kind = NODE_INPUT, .scalar = scalar, .word = operand},
                varies(graph, operand) ? &graph->body : &graph->setup);
}

// Values

// False if the node, or a part of the pack, is not constant.
static bool constant_words(const Node *node, uint32_t *words) {
    if (!node || node->is.kind != NODE_PACK) {
        words[0] = node ? node->is.word : 0;
        return !node || mote_is_constant(node);
    }
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        if (!constant_words(node->is.inputs[i], &words[i])) {
            return false;
        }
    }
    return true;
}

static Node *fold(Graph *graph, const NodeKey *key) {
    const NodeKey *operation = key->kind == NODE_PART ? &key->inputs[0]->is : key;
    uint32_t a[MOTE_MAX_OPERAND_WIDTH] = {0};
    uint32_t b[MOTE_MAX_OPERAND_WIDTH] = {0};
    uint32_t result[MOTE_MAX_OPERAND_WIDTH] = {0};
    const MoteOpInfo *info = mote_op_info(operation->op);
    if (operation->kind != NODE_OPERATION || info->op_class != MOTE_CLASS_PURE ||
        (operation == key && info->signature.result.width > 1) || !constant_words(operation->inputs[0], a) ||
        !constant_words(operation->inputs[1], b)) {
        return NULL;
    }
    mote_op_evaluate(operation->op, result, a, b);
    return mote_constant(graph, key->scalar, result[operation == key ? 0 : key->word]);
}

// Whether a setup could compute it, if its inputs were there.
static bool suits_setup(const Graph *graph, const NodeKey *key) {
    if (mote_stage_runs_on_host(graph->stage)) {
        return false;
    }
    if (mote_operand_space(key->word) == MOTE_SPACE_COLUMN) {
        const MoteEffect *effect = graph->effect;
        uint32_t column = mote_operand_offset(key->word);
        return column < effect->column_count && mote_table_is_asset(&effect->tables[effect->columns[column].table]);
    }
    return mote_operand_space(key->word) != MOTE_SPACE_TABLE;
}

// The setup if it can; else outside each loop that none of its inputs are in. No value has an effect, so it does no
// harm to compute one that a branch would have skipped.
static Region *best_region(Graph *graph, const NodeKey *key) {
    uint32_t depth = suits_setup(graph, key) ? 0 : 1;
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH && key->inputs[i]; i++) {
        depth = key->inputs[i]->region->depth > depth ? key->inputs[i]->region->depth : depth;
    }
    if (depth == 0) {
        return &graph->setup;
    }
    Region *best = graph->region;
    for (Region *region = best; region->depth > depth && region->loop_depth > 0; region = region->parent) {
        best = region->owner->is.kind == NODE_LOOP ? region->parent : best;
    }
    return best;
}

Node *mote_make(Graph *graph, NodeKey key) {
    Node *simpler = fold(graph, &key);
    simpler = simpler ? simpler : mote_simplify(graph, &key);
    if (simpler) {
        return simpler;
    }
    if (!graph->optimizes) {
        return add_node(graph, key, graph->region);
    }
    void **known = mote_map_at(graph->heap, &graph->known, &key, sizeof key);
    if (!*known || ((Node *)*known)->region->closed) {
        *known = add_node(graph, key, best_region(graph, &key));
    }
    return *known;
}

Node *mote_apply(Graph *graph, MoteOp op, Node *a, Node *b) {
    return mote_make(graph,
                     (NodeKey){NODE_OPERATION, op, (MoteScalar)mote_op_info(op)->signature.result.kind, 0, {a, b}});
}

Node *mote_select(Graph *graph, Node *test, Node *if_true, Node *if_false) {
    return mote_make(graph,
                     (NodeKey){.kind = NODE_SELECT, .scalar = if_true->is.scalar, .inputs = {test, if_true, if_false}});
}

Node *mote_pack(Graph *graph, Node *const *parts, uint32_t count) {
    NodeKey key = {.kind = NODE_PACK, .scalar = parts[0]->is.scalar};
    for (uint32_t i = 0; i < count; i++) {
        key.inputs[i] = parts[i];
    }
    return mote_make(graph, key);
}

Node *mote_part(Graph *graph, Node *wide, uint32_t index) {
    return mote_make(graph, (NodeKey){.kind = NODE_PART, .scalar = wide->is.scalar, .word = index, .inputs = {wide}});
}

Node *mote_look_up(Graph *graph, MoteOp op, MoteScalar scalar, MoteOperand table, Node *key) {
    return mote_make(graph, (NodeKey){NODE_OPERATION, op, scalar, table, {key}});
}

// Effects

Node *mote_perform(Graph *graph, MoteOp op, MoteOperand reference, Node *a, Node *b) {
    MoteScalar scalar = op == MOTE_OP_mov ? a->is.scalar : MOTE_INT;
    Node *node = add_node(graph, (NodeKey){NODE_OPERATION, op, scalar, reference, {a, b}}, graph->region);
    if (op == MOTE_OP_emit || op == MOTE_OP_send) {
        node->parts = mote_new(graph->heap, sizeof *node->parts);
    }
    return node;
}

bool mote_has_effect(const Node *node) {
    return node->is.kind == NODE_LOOP ||
           (node->is.kind == NODE_OPERATION && mote_op_info(node->is.op)->signature.result.width == 0);
}

void mote_store(Graph *graph, MoteOperand operand, Node *value) {
    Store store = {mote_input(graph, value->is.scalar, operand), value};
    if (store.slot != value) {
        mote_push(graph->heap, &graph->stores, mote_copy(graph->heap, &store, sizeof store));
    }
}
