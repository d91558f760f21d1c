// The passes that remove moves and dead code. They matter because a move over a block of lanes costs as much as a
// superinstruction of three additions.
//
// The IR is not in SSA form, so each pass must prove that no write comes between a value's definition and its use. They
// do so in linear time, with the `last_write` of values and the `mark` of values and nodes.
#include "backends/cpu/ir/passes.h"

void mote_ir_merge_selects(MoteIr *ir) {
    // A value's `mark` is one past the latest node that read it.
    for (uint32_t at = 0; at < ir->node_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        uint32_t target = node->results[0];
        uint32_t last_write = ir->values[target].last_write;
        if (node->op == MOTE_IR_mov_if && last_write != MOTE_NONE && last_write >= node->basic_block &&
            ir->values[target].mark <= last_write && node->sources[0] != target && node->sources[1] != target) {
            MoteIrNode *move = &ir->nodes[last_write];
            if (move->op == MOTE_IR_mov && mote_ir_is_unchanged(&ir->values[move->sources[0]], last_write)) {
                node->sources[2] = move->sources[0];
                move->op = MOTE_IR_NOP;
            }
        }
        for (uint32_t i = 0; i < node->source_count; i++) {
            ir->values[node->sources[i]].mark = at + 1;
        }
        mote_ir_record_writes(ir, at);
    }
}

// Sets each node's `mark` to the next node that writes its first source, or its first result. It is MOTE_NONE if there
// is no such node.
static void mark_next_writes(MoteIr *ir, bool of_source) {
    for (uint32_t at = ir->node_count; at-- > 0;) {
        MoteIrNode *node = &ir->nodes[at];
        node->mark = ir->values[of_source ? node->sources[0] : node->results[0]].last_write;
        mote_ir_record_writes(ir, at);
    }
    for (uint32_t i = 0; i < ir->value_count; i++) {
        ir->values[i].last_write = MOTE_NONE;
    }
}

void mote_ir_elide_initial_copies(MoteIr *ir) {
    uint32_t copy_count = ir->stage->usage.read_copy.count; // Lowering put these copies first.
    mark_next_writes(ir, false);
    // A slot's `mark` is one past the node that overwrites it. Up to that node, its readers read the copy's source
    // instead.
    for (uint32_t at = 0; at < copy_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        assert(node->op == MOTE_IR_mov && node->mark != MOTE_NONE); // The stage writes every slot of its read copy.
        if (ir->nodes[node->mark].nesting.scope == MOTE_NONE) {
            ir->values[node->results[0]].mark = node->mark + 1;
            node->op = MOTE_IR_NOP;
        }
    }
    for (uint32_t at = copy_count; at < ir->node_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        for (uint32_t i = 0; i < node->source_count; i++) {
            const MoteIrValue *source = &ir->values[node->sources[i]];
            node->sources[i] = at < source->mark ? ir->nodes[source->slot].sources[0] : node->sources[i];
        }
    }
}

void mote_ir_propagate_copies(MoteIr *ir) {
    mark_next_writes(ir, true);
    // The `mark` of a removed copy is the node that next changes its original.
    for (uint32_t at = 0; at < ir->node_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        MoteIrValue *copy = &ir->values[node->results[0]];
        const MoteIrValue *source = &ir->values[node->sources[0]];
        if (node->op != MOTE_IR_mov || !mote_ir_is_temporary(copy) || copy->first != at || copy == source) {
            continue;
        }
        uint32_t changes = source->alias == MOTE_NONE ? node->mark : source->mark;
        if (changes >= copy->last) {
            copy->alias = source->alias == MOTE_NONE ? node->sources[0] : source->alias;
            copy->mark = changes;
            node->op = MOTE_IR_NOP;
        }
    }
}

static bool can_merge_read(const MoteIr *ir, uint32_t earlier, const MoteIrNode *node) {
    const MoteIrNode *read = &ir->nodes[earlier];
    return earlier >= node->basic_block && read->result_count < MOTE_IR_MAX_RESULTS &&
           read->sources[1] == node->sources[1] && mote_ir_is_unchanged(&ir->values[node->sources[0]], earlier);
}

void mote_ir_merge_reads(MoteIr *ir) {
    // An index's `mark` is one past the latest read that other reads can merge into.
    for (uint32_t at = 0; at < ir->node_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        MoteIrValue *index = &ir->values[node->sources[0]];
        const MoteIrValue *result = &ir->values[node->results[0]];
        if (node->op == MOTE_IR_read && mote_ir_is_temporary(result) && result->first == at) {
            if (index->mark > 0 && can_merge_read(ir, index->mark - 1, node)) {
                MoteIrNode *read = &ir->nodes[index->mark - 1];
                read->results[read->result_count] = node->results[0];
                read->columns[read->result_count++] = node->columns[0];
                read->origin.instructions[read->origin.count++] = node->origin.instructions[0];
                node->op = MOTE_IR_NOP;
            } else {
                index->mark = at + 1;
            }
        }
        mote_ir_record_writes(ir, at);
    }
}

void mote_ir_prune(MoteIr *ir) {
    for (uint32_t at = ir->node_count; at-- > 0;) {
        MoteIrNode *node = &ir->nodes[at];
        const MoteIrValue *result = &ir->values[node->results[0]];
        bool is_charged = mote_ir_op_info(node->op)->op_class == MOTE_CLASS_SEARCH;
        if (node->result_count == 1 && result->storage == MOTE_STORAGE_LOCAL && result->reads == 0 && !is_charged) {
            for (uint32_t i = 0; i < node->source_count; i++) {
                ir->values[node->sources[i]].reads--;
            }
            node->op = MOTE_IR_NOP;
        }
    }
}

// The source must be a temporary that is defined earlier in the same basic block. From that definition on, nothing may
// need the target's old contents, and the target must not be written again while the source is live.
static bool can_coalesce(const MoteIr *ir, const MoteIrNode *move) {
    const MoteIrValue *source = &ir->values[move->sources[0]];
    const MoteIrValue *target = &ir->values[move->results[0]];
    uint32_t defined = source->last_write;
    return mote_ir_is_temporary(source) && source != target && source->alias == MOTE_NONE && defined != MOTE_NONE &&
           defined == source->first && defined >= move->basic_block && ir->nodes[defined].op != MOTE_IR_NOP &&
           source->varying == target->varying && target->mark <= defined && mote_ir_is_unchanged(target, defined) &&
           move->mark >= source->last;
}

void mote_ir_coalesce(MoteIr *ir) {
    mark_next_writes(ir, false);
    // A value's `mark` is the last node that needs its current contents.
    for (uint32_t at = 0; at < ir->node_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        if (node->op == MOTE_IR_mov && can_coalesce(ir, node)) {
            ir->values[node->sources[0]].alias = node->results[0];
            ir->values[node->results[0]].mark = ir->values[node->sources[0]].last;
            node->op = MOTE_IR_NOP;
        }
        for (uint32_t i = 0; i < node->source_count; i++) {
            MoteIrValue *source = &ir->values[node->sources[i]];
            source->mark = source->mark > at ? source->mark : at;
        }
        mote_ir_record_writes(ir, at);
    }
}
