// The IR's storage, and the analysis that every pass starts from.
#include "backends/cpu/ir/passes.h"

void *mote_ir_allocate(MoteIr *ir, uint32_t count, uint32_t *capacity, size_t size) {
    uint32_t wanted = count + count / 4 + 16;
    void *items = mote_allocate_raw(ir->allocator, wanted, size);
    *capacity = items ? wanted : 0;
    ir->failed |= !items;
    return items;
}

static bool grow(MoteIr *ir, void *pointer, uint32_t *capacity, size_t size) {
    uint32_t wanted = *capacity + *capacity / 2 + 1;
    ir->failed |= !mote_reserve(ir->allocator, pointer, wanted, size);
    *capacity = ir->failed ? *capacity : wanted;
    return !ir->failed;
}

uint32_t mote_ir_add_value(MoteIr *ir, bool varying) {
    if (ir->value_count == ir->value_capacity && !grow(ir, &ir->values, &ir->value_capacity, sizeof(MoteIrValue))) {
        return 0;
    }
    ir->values[ir->value_count] = (MoteIrValue){.varying = varying, .alias = MOTE_NONE, .last_write = MOTE_NONE};
    return ir->value_count++;
}

// A constant may be there twice, so this looks only among the latest values, where those of the same pass are.
uint32_t mote_ir_constant(MoteIr *ir, uint32_t word) {
    enum { MAX_SEARCHED = 64 };
    for (uint32_t value = ir->value_count; value-- > 0 && ir->value_count - value <= MAX_SEARCHED;) {
        if (ir->values[value].storage == MOTE_STORAGE_CONSTANT && ir->values[value].slot == word) {
            return value;
        }
    }
    uint32_t added = mote_ir_add_value(ir, false);
    ir->values[added].storage = MOTE_STORAGE_CONSTANT;
    ir->values[added].slot = word;
    ir->values[added].invariant = true;
    return added;
}

void mote_ir_add_node(MoteIr *ir, const MoteIrNode *node) {
    assert(node->result_count <= MOTE_IR_MAX_RESULTS && node->source_count <= MOTE_IR_MAX_SOURCES);
    if (ir->node_count < ir->node_capacity || grow(ir, &ir->nodes, &ir->node_capacity, sizeof *node)) {
        ir->nodes[ir->node_count++] = *node;
    }
}

MoteIrNode *mote_ir_detach_nodes(MoteIr *ir) {
    MoteIrNode *old = ir->nodes;
    ir->nodes = mote_ir_allocate(ir, ir->node_count, &ir->node_capacity, sizeof *old);
    ir->node_count = 0;
    return old;
}

// Analysis

// Replaces the operand with its alias, and extends that value's live range to node `at`.
static MoteIrValue *record_use(MoteIrValue *values, uint32_t *operand, uint32_t at) {
    while (values[*operand].alias != MOTE_NONE) {
        *operand = values[*operand].alias;
    }
    MoteIrValue *value = &values[*operand];
    value->first = value->first < at ? value->first : at;
    value->last = at;
    return value;
}

// A value that enters a loop is needed again in the next pass. A value that leaves a loop must survive in the lanes
// that have left while the others make more passes. In both cases it is live throughout the loop.
static void extend_over_loops(const MoteIrNode *nodes, MoteIrValue *value) {
    uint32_t first = value->first;
    uint32_t last = value->last;
    for (uint32_t scope = nodes[last].nesting.scope; scope != MOTE_NONE && scope >= first;
         scope = nodes[scope].nesting.scope) {
        value->last = nodes[scope].op == MOTE_IR_loop ? nodes[scope].nesting.partner : value->last;
    }
    for (uint32_t scope = nodes[first].nesting.scope; scope != MOTE_NONE && nodes[scope].nesting.partner < last;
         scope = nodes[scope].nesting.scope) {
        value->first = nodes[scope].op == MOTE_IR_loop ? scope : value->first;
    }
}

void mote_ir_analyze(MoteIr *ir) {
    MoteIrValue *values = ir->values;
    MoteIrValue *end = values + ir->value_count;
    for (MoteIrValue *value = values; value < end; value++) {
        value->reads = value->writes = value->mark = 0;
        value->first = value->last = value->last_write = MOTE_NONE;
    }
    MoteIrNode *nodes = ir->nodes;
    MoteMatcher matcher = mote_matcher(&nodes->nesting, sizeof *nodes);
    uint32_t basic_block = 0;
    bool has_loops = false;
    uint32_t at = 0;
    for (const MoteIrNode *old = nodes, *old_end = nodes + ir->node_count; old < old_end; old++) {
        MoteIrNode *node = &nodes[at];
        if (old->op == MOTE_IR_NOP) {
            continue;
        }
        if (node != old) {
            *node = *old;
        }
        node->nesting.scope = matcher.scope;
        node->basic_block = basic_block;
        if (mote_ir_is_control(node->op)) {
            matcher.count = at; // The matcher skips the other nodes, which saves a call for each.
            mote_match_next(&matcher, (MoteOp)node->op);
            has_loops |= node->op == MOTE_IR_loop;
            basic_block = at + 1;
        }
        for (uint32_t i = 0, count = node->source_count; i < count; i++) {
            record_use(values, &node->sources[i], at)->reads++;
        }
        for (uint32_t i = 0, count = node->result_count; i < count; i++) {
            record_use(values, &node->results[i], at)->writes++;
        }
        at++;
    }
    ir->node_count = at;
    for (MoteIrValue *value = values; value < end; value++) {
        value->alias = MOTE_NONE;
        if (has_loops && value->first != MOTE_NONE && value->storage == MOTE_STORAGE_LOCAL) {
            extend_over_loops(nodes, value);
        }
    }
}
