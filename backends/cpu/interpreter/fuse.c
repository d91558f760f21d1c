// Superinstruction selection, by greedy tree matching in one forward pass over the IR.
//
// Every instruction loads its sources from the cache and stores its result there, which costs more than an addition.
// So a node absorbs the node that computes one of its sources, if nothing else reads that source, and the value stays
// in a processor register. Arithmetic absorbs arithmetic, and a select, a branch or a `kill` absorbs its comparison.
//
// No bit of any result changes: each operation still rounds, and only the operands of a sum or a product are swapped.
// The handler table decides which superinstructions exist. It must have every sequence of one operation.
#include "backends/cpu/interpreter/plan.h"

// Returns the node that computes source `side` of `node`, if it has no other reader and could run at `node` instead.
static const MoteIrNode *absorbable_source(const MoteIr *ir, const MoteIrNode *node, uint32_t side) {
    const MoteIrValue *value = &ir->values[node->sources[side]];
    if (!mote_ir_is_temporary(value) || !value->varying || value->reads != 1 || value->last_write == MOTE_NONE ||
        value->last_write < node->basic_block) {
        return NULL;
    }
    const MoteIrNode *source = &ir->nodes[value->last_write];
    for (uint32_t i = 0; i < source->source_count; i++) {
        if (!mote_ir_is_unchanged(&ir->values[source->sources[i]], value->last_write)) {
            return NULL;
        }
    }
    return source;
}

// Replaces source `at` of `node` with the sources of the node that computes it, and removes that node.
static void absorb(MoteIr *ir, MoteIrNode *node, uint32_t at) {
    MoteIrNode *source = &ir->nodes[ir->values[node->sources[at]].last_write];
    assert(node->source_count - 1 + source->source_count <= MOTE_IR_MAX_SOURCES);
    assert(node->origin.count + source->origin.count <= MOTE_IR_MAX_ORIGINS);
    for (uint32_t i = node->source_count - 1; i > at; i--) {
        node->sources[i + source->source_count - 1] = node->sources[i];
    }
    for (uint32_t i = 0; i < source->source_count; i++) {
        node->sources[at + i] = source->sources[i];
    }
    for (uint32_t i = 0; i < source->origin.count; i++) {
        node->origin.instructions[node->origin.count++] = source->origin.instructions[i];
    }
    node->source_count += source->source_count - 1;
    source->op = MOTE_IR_NOP;
}

// Arithmetic

// Returns the superinstruction that was selected for a sum, difference or product. The result is all zeros if none was,
// and for any other node or NULL.
static MoteSuperinstruction superinstruction_of(const MoteIrNode *node) {
    bool is_arithmetic = node && (node->op == MOTE_IR_add || node->op == MOTE_IR_sub || node->op == MOTE_IR_mul);
    return (MoteSuperinstruction){.selection = is_arithmetic ? node->selection : 0};
}

static bool is_fused_as(const MoteIrNode *node, MoteSuperinstruction fused) {
    return superinstruction_of(node).selection == fused.selection;
}

static bool is_sequence(MoteSuperinstruction fused) {
    return fused.shape == MOTE_SHAPE_SEQUENCE && fused.ops[0] != MOTE_FUSED_NONE;
}

// Returns the number of operations in a sequence that can take one more, and 0 for anything else.
static uint32_t extendable_length(const MoteIrNode *node) {
    return is_sequence(superinstruction_of(node)) && node->source_count <= MOTE_MAX_FUSED_OPS ? node->source_count - 1
                                                                                              : 0;
}

// Returns the operation that `node` applies to its source `side`.
static uint8_t fused_op(const MoteIr *ir, const MoteIrNode *node, uint32_t side) {
    bool uniform = !ir->values[node->sources[!side]].varying;
    switch (node->op) {
    case MOTE_IR_add: return uniform ? MOTE_FUSED_ADD_UNIFORM : MOTE_FUSED_ADD;
    case MOTE_IR_mul: return uniform ? MOTE_FUSED_MUL_UNIFORM : MOTE_FUSED_MUL;
    default: return side == 0 ? MOTE_FUSED_SUB : uniform ? MOTE_FUSED_RSUB_UNIFORM : MOTE_FUSED_RSUB;
    }
}

// Makes `node` the superinstruction, if that has a handler. Source `side` becomes the first, and then the first
// `absorbed` sources (0, 1 or 2) are absorbed.
static bool try_fuse(MoteIr *ir, const MoteHandlerTable *handlers, MoteIrNode *node, MoteSuperinstruction fused,
                     uint32_t side, uint32_t absorbed) {
    if (!mote_arithmetic_handler(handlers, fused)) {
        return false;
    }
    uint32_t first = node->sources[side];
    node->sources[side] = node->sources[0];
    node->sources[0] = first;
    node->selection = fused.selection;
    for (uint32_t i = 0; i < absorbed; i++) {
        absorb(ir, node, i == 0 ? 0 : node->source_count - 1);
    }
    return true;
}

// Matches `dot(v, v)`, which is part of every length, distance and direction. `sources` are the absorbable ones.
static bool fuse_squared_length(MoteIr *ir, const MoteHandlerTable *handlers, MoteIrNode *node,
                                const MoteIrNode *const sources[2]) {
    const MoteSuperinstruction square = {{MOTE_SHAPE_SEQUENCE, {MOTE_FUSED_SQUARE}}};
    const MoteSuperinstruction squares = {{MOTE_SHAPE_TREE, {MOTE_FUSED_SQUARE, MOTE_FUSED_SQUARE, MOTE_FUSED_ADD}}};
    const MoteSuperinstruction length = {{MOTE_SHAPE_SEQUENCE, {MOTE_FUSED_SUM_OF_SQUARES, MOTE_FUSED_ADD_SQUARE}}};
    uint32_t side = is_fused_as(sources[1], squares);
    if (node->op != MOTE_IR_add || !is_fused_as(sources[side], squares) || !is_fused_as(sources[!side], square) ||
        !try_fuse(ir, handlers, node, length, side, 2)) {
        return false;
    }
    node->sources[1] = node->sources[2]; // Each square brought its source twice.
    node->sources[2] = node->sources[4];
    node->source_count = 3;
    return true;
}

// Joins two single operations. Of two trees that mirror each other, only one has a handler.
static bool fuse_tree(MoteIr *ir, const MoteHandlerTable *handlers, MoteIrNode *node,
                      const MoteIrNode *const sources[2]) {
    uint8_t left = superinstruction_of(sources[0]).ops[0];
    uint8_t right = superinstruction_of(sources[1]).ops[0];
    uint8_t join = fused_op(ir, node, 0);
    return try_fuse(ir, handlers, node, (MoteSuperinstruction){{MOTE_SHAPE_TREE, {left, right, join}}}, 0, 2) ||
           (node->op != MOTE_IR_sub &&
            try_fuse(ir, handlers, node, (MoteSuperinstruction){{MOTE_SHAPE_TREE, {right, left, join}}}, 1, 2));
}

// Fuses a sum, difference or product. If both sources are sequences and no tree fits, it extends the shorter one.
static void fuse_arithmetic(MoteIr *ir, const MoteHandlerTable *handlers, MoteIrNode *node) {
    const MoteIrNode *sources[] = {absorbable_source(ir, node, 0), absorbable_source(ir, node, 1)};
    uint32_t lengths[] = {extendable_length(sources[0]), extendable_length(sources[1])};
    if (fuse_squared_length(ir, handlers, node, sources) ||
        (lengths[0] == 1 && lengths[1] == 1 && fuse_tree(ir, handlers, node, sources))) {
        return;
    }
    uint32_t side = lengths[0] == 0 || (lengths[1] > 0 && lengths[1] < lengths[0]);
    MoteSuperinstruction extended = superinstruction_of(sources[side]);
    extended.ops[lengths[side]] = fused_op(ir, node, side);
    if (lengths[side] > 0 && try_fuse(ir, handlers, node, extended, side, 1)) {
        return;
    }
    // Otherwise a new sequence starts at a varying source, if there is one.
    side = !ir->values[node->sources[0]].varying;
    bool is_square = node->op == MOTE_IR_mul && node->sources[0] == node->sources[1];
    MoteSuperinstruction single = {{MOTE_SHAPE_SEQUENCE, {is_square ? MOTE_FUSED_SQUARE : fused_op(ir, node, side)}}};
    if (ir->values[node->sources[side]].varying) {
        try_fuse(ir, handlers, node, single, side, 0);
    }
}

// Quotients and roots

// Returns `sequence` followed by `node`, a `div` or `sqrt` whose source `side` it computes. If `sequence` is no
// sequence, the result has no operations, and therefore no handler.
static MoteSuperinstruction followed_by(const MoteIrNode *sequence, const MoteIrNode *node, uint32_t side) {
    MoteSuperinstruction fused =
        is_sequence(superinstruction_of(sequence)) ? superinstruction_of(sequence) : superinstruction_of(NULL);
    fused.shape = node->op == MOTE_IR_sqrt ? MOTE_SHAPE_ROOT : side == 0 ? MOTE_SHAPE_DIVIDEND : MOTE_SHAPE_DIVISOR;
    return fused;
}

// Moves a `div` or `sqrt` up into a sequence whose value has other readers, so that the sequence has two results. The
// quotient or root still counts as written at `at`, which is safe because nothing reads it earlier.
static bool hoist_into_sequence(MoteIr *ir, const MoteHandlerTable *handlers, uint32_t at, uint32_t side) {
    MoteIrNode *node = &ir->nodes[at];
    const MoteIrValue *result = &ir->values[node->results[0]];
    bool divides = node->op == MOTE_IR_div;
    uint32_t written = ir->values[node->sources[side]].last_write;
    if (written == MOTE_NONE || written < node->basic_block || !mote_ir_is_temporary(result) || result->first != at ||
        (divides && !mote_ir_is_unchanged(&ir->values[node->sources[!side]], written))) {
        return false;
    }
    MoteIrNode *sequence = &ir->nodes[written];
    if (!try_fuse(ir, handlers, sequence, followed_by(sequence, node, side), 0, 0)) {
        return false;
    }
    sequence->results[sequence->result_count++] = sequence->results[0];
    sequence->results[0] = node->results[0];
    if (divides) {
        sequence->sources[sequence->source_count++] = node->sources[!side];
    }
    sequence->origin.instructions[sequence->origin.count++] = node->origin.instructions[0];
    node->op = MOTE_IR_NOP;
    return true;
}

static void fuse_quotient_or_root(MoteIr *ir, const MoteHandlerTable *handlers, uint32_t at) {
    MoteIrNode *node = &ir->nodes[at];
    bool divides = node->op == MOTE_IR_div;
    uint32_t side = divides && extendable_length(absorbable_source(ir, node, 1)) >
                                   extendable_length(absorbable_source(ir, node, 0));
    if (!try_fuse(ir, handlers, node, followed_by(absorbable_source(ir, node, side), node, side), side, 1) &&
        !hoist_into_sequence(ir, handlers, at, 0) && divides) {
        hoist_into_sequence(ir, handlers, at, 1);
    }
}

// Conditions

// Absorbs the comparison that computes the node's condition, which is its first source.
static void fuse_comparison(MoteIr *ir, const MoteHandlerTable *handlers, MoteIrNode *node) {
    const MoteIrNode *comparison = absorbable_source(ir, node, 0);
    // The opcode of `mov` is 0, and entry 0 of the table is the test of a plain bool.
    if (comparison && comparison->op != MOTE_IR_mov && handlers->tests[comparison->op]) {
        node->selection = comparison->op;
        absorb(ir, node, 0);
    }
}

// Matches a `mov_if` that is `if (test) x += y` or `x -= y`. Every sum in a divergent loop has this form.
static bool fuse_conditional_sum(MoteIr *ir, MoteIrNode *node) {
    const MoteIrNode *sum = absorbable_source(ir, node, 1);
    uint8_t op = extendable_length(sum) == 1 ? superinstruction_of(sum).ops[0] : MOTE_FUSED_NONE;
    if ((op != MOTE_FUSED_ADD && op != MOTE_FUSED_ADD_UNIFORM && op != MOTE_FUSED_SUB) ||
        sum->sources[0] != node->sources[2]) {
        return false;
    }
    node->selection = sum->op;
    node->origin = sum->origin;
    ir->nodes[sum - ir->nodes].op = MOTE_IR_NOP;
    node->sources[1] = sum->sources[1];
    return true;
}

void mote_cpu_fuse(MoteIr *ir, const void *handlers) {
    for (uint32_t at = 0; at < ir->node_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        switch (node->op) {
        case MOTE_IR_add:
        case MOTE_IR_sub:
        case MOTE_IR_mul: fuse_arithmetic(ir, handlers, node); break;
        case MOTE_IR_div:
        case MOTE_IR_sqrt: fuse_quotient_or_root(ir, handlers, at); break;
        case MOTE_IR_mov_if:
            if (!fuse_conditional_sum(ir, node)) {
                fuse_comparison(ir, handlers, node);
            }
            break;
        case MOTE_IR_if:
        case MOTE_IR_while:
        case MOTE_IR_break:
        case MOTE_IR_kill: fuse_comparison(ir, handlers, node); break;
        default: break;
        }
        mote_ir_record_writes(ir, at);
    }
}
