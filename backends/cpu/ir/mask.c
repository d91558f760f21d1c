// Uniformity analysis and masking, as in a shader compiler.
//
// A value is varying if it is computed from a varying value, or if some lanes must keep its old contents. Control flow
// is divergent if its condition is varying, and so is a loop that can be left from inside divergent control flow. The
// analysis iterates these rules to a fixed point. The nodes are then rebuilt, and each write that must preserve
// inactive lanes becomes a blend: a write to a new value, and a `mov_if` on the mask.
//
// During the pass, a node's `mark` is its guard: the innermost divergent `if`, `else` or `loop` around it, or
// MOTE_NONE.
#include "backends/cpu/ir/passes.h"

// Each round propagates once more around the loops. If a program needs more rounds, all its locals become varying.
enum { MAX_ROUNDS = 16 };

// Returns a node's guard. The guards of earlier nodes must be up to date.
static uint32_t find_guard(const MoteIr *ir, const MoteIrNode *node) {
    if (node->nesting.scope == MOTE_NONE) {
        return MOTE_NONE;
    }
    return ir->nodes[node->nesting.scope].divergent ? node->nesting.scope : ir->nodes[node->nesting.scope].mark;
}

// A guarded write needs no blend if it is a local's first write, or if the local is not read after the guard ends.
static bool needs_blend(const MoteIr *ir, const MoteIrNode *nodes, uint32_t at, uint32_t result) {
    const MoteIrValue *value = &ir->values[result];
    uint32_t guard = nodes[at].mark;
    return guard != MOTE_NONE &&
           (value->storage != MOTE_STORAGE_LOCAL || (value->first != at && value->last > nodes[guard].nesting.partner));
}

static bool any_varying(const MoteIr *ir, const uint32_t *operands, uint32_t count) {
    bool varying = false;
    for (uint32_t i = 0; i < count; i++) {
        varying |= ir->values[operands[i]].varying;
    }
    return varying;
}

// Sets the flag if the condition holds. Returns whether that changed it.
static bool set_flag(bool *flag, bool condition) {
    bool changed = condition && !*flag;
    *flag |= condition;
    return changed;
}

// Applies the rules to one node. Returns whether anything changed.
static bool propagate_through_node(MoteIr *ir, uint32_t at) {
    MoteIrNode *node = &ir->nodes[at];
    bool varying = any_varying(ir, node->sources, node->source_count);
    if (node->op == MOTE_IR_if) {
        MoteIrNode *closer = &ir->nodes[node->nesting.partner];
        closer->divergent = varying && closer->op == MOTE_IR_else;
        return set_flag(&node->divergent, varying);
    }
    if (mote_ir_leaves_loop(node->op)) {
        bool guarded = node->mark != MOTE_NONE && node->mark > node->nesting.partner;
        return set_flag(&ir->nodes[node->nesting.partner].divergent, varying || guarded);
    }

    // A search runs lane by lane under the mask, so its result is always varying.
    varying |= mote_ir_op_info(node->op)->op_class == MOTE_CLASS_SEARCH;
    varying |= any_varying(ir, node->results, node->result_count);
    for (uint32_t i = 0; i < node->result_count; i++) {
        varying |= needs_blend(ir, ir->nodes, at, node->results[i]);
    }
    bool changed = false;
    for (uint32_t i = 0; i < node->result_count; i++) {
        changed |= set_flag(&ir->values[node->results[i]].varying, varying);
    }
    return changed;
}

static void find_varying(MoteIr *ir) {
    bool changed = true;
    for (uint32_t round = 0; changed; round++) {
        for (uint32_t i = 0; round == MAX_ROUNDS && i < ir->value_count; i++) {
            ir->values[i].varying |= ir->values[i].storage == MOTE_STORAGE_LOCAL;
        }
        changed = false;
        for (uint32_t at = 0; at < ir->node_count; at++) {
            ir->nodes[at].mark = find_guard(ir, &ir->nodes[at]);
            changed |= propagate_through_node(ir, at);
        }
    }
}

// `*mask` is the value that holds the mask in this basic block, or MOTE_NONE until one is needed.
static void add_blend(MoteIr *ir, uint32_t *mask, uint32_t target, uint32_t value, MoteIrOrigin origin) {
    if (*mask == MOTE_NONE) {
        *mask = mote_ir_add_value(ir, true);
        mote_ir_add_node(ir, &(MoteIrNode){MOTE_IR_MASK, .results = {*mask}, .result_count = 1, .origin = origin});
    }
    MoteIrNode blend = {MOTE_IR_mov_if,    .results = {target}, .sources = {*mask, value, target},
                        .result_count = 1, .source_count = 3,   .origin = origin};
    mote_ir_add_node(ir, &blend);
}

// Rewrites varying - uniform as varying + -uniform, which has the same bits. A consumer then has one case fewer.
static void negate_uniform(MoteIr *ir, MoteIrNode *node) {
    if (node->op == MOTE_IR_sub && ir->values[node->sources[0]].varying && !ir->values[node->sources[1]].varying) {
        MoteIrNode negation = {.op = MOTE_IR_neg, .result_count = 1, .source_count = 1, .origin = node->origin};
        negation.sources[0] = node->sources[1];
        negation.results[0] = node->sources[1] = mote_ir_add_value(ir, false);
        node->op = MOTE_IR_add;
        mote_ir_add_node(ir, &negation);
    }
}

// Appends old node `at`, with a blend for each result that needs one.
static void add_masked(MoteIr *ir, const MoteIrNode *old, uint32_t at, uint32_t *mask) {
    MoteIrNode node = old[at];
    if (node.op == MOTE_IR_mov && needs_blend(ir, old, at, node.results[0])) {
        add_blend(ir, mask, node.results[0], node.sources[0], node.origin);
        return;
    }
    negate_uniform(ir, &node);
    for (uint32_t i = 0; i < node.result_count; i++) {
        if (needs_blend(ir, old, at, node.results[i])) {
            node.results[i] = mote_ir_add_value(ir, true);
        }
    }
    mote_ir_add_node(ir, &node);
    for (uint32_t i = 0; i < node.result_count; i++) {
        if (node.results[i] != old[at].results[i]) {
            add_blend(ir, mask, old[at].results[i], node.results[i], node.origin);
        }
    }
}

void mote_ir_mask(MoteIr *ir) {
    assert(!ir->is_masked);
    find_varying(ir);
    ir->is_masked = true;
    uint32_t old_count = ir->node_count;
    MoteIrNode *old = mote_ir_detach_nodes(ir);
    uint32_t mask = MOTE_NONE;
    for (uint32_t at = 0; !ir->failed && at < old_count; at++) {
        add_masked(ir, old, at, &mask);
        mask = mote_ir_is_control(old[at].op) ? MOTE_NONE : mask;
    }
    mote_release(ir->allocator, old);
}

void mote_ir_find_invariants(MoteIr *ir) {
    assert(ir->is_masked);
    for (const MoteIrNode *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
        bool invariant = true;
        for (uint32_t i = 0; i < node->source_count; i++) {
            invariant &= ir->values[node->sources[i]].invariant;
        }
        for (uint32_t i = 0; i < node->result_count; i++) {
            const MoteIrValue *result = &ir->values[node->results[i]];
            invariant &= !result->varying && mote_ir_is_temporary(result);
        }
        for (uint32_t i = 0; i < node->result_count; i++) {
            ir->values[node->results[i]].invariant = invariant;
        }
    }
}
