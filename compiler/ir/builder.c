// The node constructors, which are also the optimizer. They apply these optimizations to each new value:
//
// 1. Constant folding evaluates a pure operator on constants, with the same body that the back ends run.
// 2. Algebraic simplification (simplify.c) applies identities that hold to the bit.
// 3. Hash consing returns an earlier node with the same key, if that node's region is still open. This is common
// subexpression elimination.
// 4. Hoisting moves the node out of the loops that it is invariant in, or into the setup if all elements share it.
//
// Hash consing, hoisting and most simplifications apply only while `optimizes` is set.
#include "compiler/ir/ir.h"

#include "opcodes/dialect_c.h"

// Constants, phis and dead nodes become no instructions, so a graph may have more nodes than a stage has instructions.
enum { MAX_NODES = 2 * MOTE_MAX_INSTRUCTIONS + 4096 };

IrGraph *mote_new_ir(Compiler *compiler, const MoteEffect *effect, const MoteStage *stage, SourceLocation location) {
    IrGraph *ir = mote_new(&compiler->pass_heap, sizeof *ir);
    *ir = (IrGraph){
        .compiler = compiler, .heap = &compiler->pass_heap, .effect = effect, .stage = stage, .location = location};
    ir->body = (Region){.parent = &ir->setup, .depth = 1};
    ir->region = &ir->body;
    return ir;
}

Node *mote_new_node(IrGraph *ir, NodeKey key, Region *region) {
    assert(!region->closed);
    if (++ir->node_count > MAX_NODES) {
        mote_fatal_at(ir->compiler, ir->location, "the stage has more operators than the limit of %d, once inlined",
                      MOTE_MAX_INSTRUCTIONS);
    }
    Node *node = mote_new(ir->heap, sizeof *node);
    *node = (Node){.key = key, .region = region, .origin = ir->origin};
    return node;
}

Node *mote_add_node(IrGraph *ir, NodeKey key, Region *region) {
    Node *node = mote_new_node(ir, key, region);
    mote_push(ir->heap, &region->nodes, node);
    return node;
}

// Leaves

// Whether the operand can differ between the elements of one instance. Each newborn has its own DeltaTime.
static bool varies_by_element(const IrGraph *ir, MoteOperand operand) {
    MoteStageKind kind = ir->stage->kind;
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

Node *mote_leaf(IrGraph *ir, NodeKey key) {
    assert(key.kind == NODE_CONSTANT || key.kind == NODE_INPUT);
    Region *region = key.kind == NODE_INPUT && varies_by_element(ir, key.word) ? &ir->body : &ir->setup;
    void **interned = mote_map_entry(ir->heap, &ir->interned, &key, sizeof key);
    *interned = *interned ? *interned : mote_new_node(ir, key, region);
    return *interned;
}

Node *mote_constant(IrGraph *ir, MoteScalar scalar, uint32_t bits) {
    bits = scalar == MOTE_FLOAT ? mote_canonical_float(bits) : bits;
    return mote_leaf(ir, (NodeKey){.kind = NODE_CONSTANT, .scalar = scalar, .word = bits});
}

Node *mote_float(IrGraph *ir, float value) { return mote_constant(ir, MOTE_FLOAT, bits_of(value)); }
Node *mote_int(IrGraph *ir, int32_t value) { return mote_constant(ir, MOTE_INT, (uint32_t)value); }
Node *mote_bool(IrGraph *ir, bool value) { return mote_constant(ir, MOTE_BOOL, value ? UINT32_MAX : 0); }

Node *mote_input(IrGraph *ir, MoteScalar scalar, MoteOperand operand) {
    return mote_leaf(ir, (NodeKey){.kind = NODE_INPUT, .scalar = scalar, .word = operand});
}

// Values

// Copies the bits of a constant, or of a pack of constants, and returns false for any other node. NULL counts as 0.
static bool constant_words(const Node *node, uint32_t *words) {
    if (!node || node->key.kind != NODE_PACK) {
        words[0] = node ? node->key.word : 0;
        return !node || mote_is_constant(node);
    }
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        if (!constant_words(node->key.inputs[i], &words[i])) {
            return false;
        }
    }
    return true;
}

// Returns the constant that `key` evaluates to, or NULL. A wide result is folded at its extracts, one scalar at a time.
static Node *fold(IrGraph *ir, const NodeKey *key) {
    const NodeKey *operation = key->kind == NODE_EXTRACT ? &key->inputs[0]->key : key;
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
    return mote_constant(ir, key->scalar, result[operation == key ? 0 : key->word]);
}

// Whether the setup could compute the node if it had the inputs. The setup reads no table except assets.
static bool can_run_in_setup(const IrGraph *ir, const NodeKey *key) {
    if (mote_stage_runs_on_host(ir->stage)) {
        return false;
    }
    if (mote_operand_space(key->word) == MOTE_SPACE_COLUMN) {
        const MoteEffect *effect = ir->effect;
        uint32_t column = mote_operand_offset(key->word);
        return column < effect->column_count && mote_table_is_asset(&effect->tables[effect->columns[column].table]);
    }
    return mote_operand_space(key->word) != MOTE_SPACE_TABLE;
}

// Returns the region for a new value: the setup if possible, or else outside every loop that holds none of its inputs.
// A value has no side effect and cannot trap, so it is safe to compute one that a branch would have skipped. The setup
// runs whole in every step, though, so it takes nothing from a branch that seldom runs.
static Region *hoisted_region(IrGraph *ir, const NodeKey *key) {
    uint32_t depth = can_run_in_setup(ir, key) && !ir->region->is_rare ? 0 : 1;
    for (uint32_t i = 0; i < MOTE_MAX_OPERAND_WIDTH && key->inputs[i]; i++) {
        depth = key->inputs[i]->region->depth > depth ? key->inputs[i]->region->depth : depth;
    }
    if (depth == 0) {
        return &ir->setup;
    }
    Region *best = ir->region;
    for (Region *region = best; region->depth > depth && region->loop_depth > 0; region = region->parent) {
        best = region->owner->key.kind == NODE_LOOP ? region->parent : best;
    }
    return best;
}

Node *mote_build_node(IrGraph *ir, NodeKey key) {
    Node *simpler = fold(ir, &key);
    simpler = simpler ? simpler : mote_simplify(ir, &key);
    if (simpler) {
        return simpler;
    }
    if (!ir->optimizes) {
        return mote_add_node(ir, key, ir->region);
    }
    void **interned = mote_map_entry(ir->heap, &ir->interned, &key, sizeof key);
    if (!*interned || ((Node *)*interned)->region->closed) {
        *interned = mote_add_node(ir, key, hoisted_region(ir, &key));
    }
    return *interned;
}

Node *mote_apply(IrGraph *ir, MoteOp op, Node *a, Node *b) {
    assert(mote_op_is_pure(op));
    assert(a && (b != NULL) == (mote_op_info(op)->signature.sources[1].width > 0));
    return mote_build_node(
        ir, (NodeKey){NODE_OPERATION, op, (MoteScalar)mote_op_info(op)->signature.result.kind, 0, {a, b}});
}

Node *mote_select(IrGraph *ir, Node *test, Node *if_true, Node *if_false) {
    assert(test->key.scalar == MOTE_BOOL);
    return mote_build_node(
        ir, (NodeKey){.kind = NODE_SELECT, .scalar = if_true->key.scalar, .inputs = {test, if_true, if_false}});
}

Node *mote_pack(IrGraph *ir, Node *const *parts, uint32_t count) {
    assert(count > 0 && count <= MOTE_MAX_OPERAND_WIDTH);
    NodeKey key = {.kind = NODE_PACK, .scalar = parts[0]->key.scalar};
    memcpy(key.inputs, parts, count * sizeof(Node *));
    return mote_build_node(ir, key);
}

Node *mote_extract(IrGraph *ir, Node *wide, uint32_t index) {
    assert(wide->key.kind == NODE_OPERATION && index < mote_op_info(wide->key.op)->signature.result.width);
    return mote_build_node(
        ir, (NodeKey){.kind = NODE_EXTRACT, .scalar = wide->key.scalar, .word = index, .inputs = {wide}});
}

// Effects

Node *mote_append_op(IrGraph *ir, MoteOp op, MoteOperand reference, Node *a, Node *b) {
    assert(!mote_op_is_pure(op));
    MoteScalar scalar = op == MOTE_OP_mov ? a->key.scalar : MOTE_INT;
    Node *node = mote_add_node(ir, (NodeKey){NODE_OPERATION, op, scalar, reference, {a, b}}, ir->region);
    if (op == MOTE_OP_emit || op == MOTE_OP_send) {
        node->extra = mote_new(ir->heap, sizeof *node->extra);
    }
    return node;
}

bool mote_has_side_effect(const Node *node) {
    return node->key.kind == NODE_LOOP ||
           (node->key.kind == NODE_OPERATION && mote_op_info(node->key.op)->signature.result.width == 0);
}

void mote_store(IrGraph *ir, MoteOperand operand, Node *value) {
    Store store = {mote_input(ir, value->key.scalar, operand), value};
    if (store.slot != value) {
        mote_push(ir->heap, &ir->stores, mote_copy(ir->heap, &store, sizeof store));
    }
}
