// Checks the invariants of an analysed IR, in one walk that allocates nothing. A debug build runs it after every pass.
#include "backends/cpu/ir/ir.h"

// A debug build links this file, and this reference brings the printer with it, for use in a debugger.
__attribute__((used)) static MoteBytes (*const PRINTER)(const MoteIr *) = mote_ir_print;

static bool names_table(MoteOperandRule rule) {
    return rule.kind == MOTE_KIND_COLUMN || rule.kind == MOTE_KIND_EMITTER || rule.kind == MOTE_KIND_NEIGHBORS ||
           rule.kind == MOTE_KIND_HIERARCHY;
}

// Whether the node has the numbers of sources and results that ops.h gives its opcode.
static bool has_right_arity(const MoteIrNode *node) {
    if (node->op == MOTE_IR_MASK || node->op == MOTE_IR_BROADCAST || node->op == MOTE_IR_LINE_END) {
        return node->source_count == 0 && node->result_count == 1;
    }
    if (mote_ir_walks_lists(node->op)) {
        return node->source_count == 1 && node->result_count > 0;
    }
    if (mote_ir_reads_columns(node->op)) {
        return node->source_count == (node->op == MOTE_IR_read ? 3 : 4) && node->result_count > 0;
    }
    const MoteSignature *signature =
        &mote_op_info(node->op == MOTE_IR_LIST_NEIGHBORS ? MOTE_OP_within : (MoteOp)node->op)->signature;
    uint32_t sources = signature->sources[0].width + signature->sources[1].width;
    sources += signature->reads_result ? signature->result.width : 0;
    sources += names_table(signature->sources[0]) || names_table(signature->result) ? 2 : 0;
    sources += node->op == MOTE_IR_find ? 3 : 0;
    return node->source_count == sources && node->result_count == signature->result.width;
}

static const char *check_opcode(const MoteIr *ir, const MoteIrNode *node) {
    if ((uint32_t)node->op >= MOTE_IR_OP_COUNT || node->op == MOTE_IR_emit || node->op == MOTE_IR_send) {
        return "a node has an opcode that the IR does not use";
    }
    if (node->source_count > MOTE_IR_MAX_SOURCES || node->result_count > MOTE_IR_MAX_RESULTS ||
        node->origin.count > MOTE_IR_MAX_ORIGINS) {
        return "a node has more sources, results or origins than fit";
    }
    if (node->selection == 0 && !has_right_arity(node)) {
        return "a node has the wrong number of sources or results";
    }
    for (uint32_t i = 0; mote_ir_reads_columns(node->op) && i < node->result_count; i++) {
        if (node->columns[i] >= ir->effect->column_count) {
            return "a node reads a column that does not exist";
        }
    }
    return NULL;
}

static bool is_read_only(MoteIrStorage storage) {
    return storage == MOTE_STORAGE_CONSTANT || storage == MOTE_STORAGE_INSTANCE || storage == MOTE_STORAGE_BEFORE ||
           storage == MOTE_STORAGE_ENGINE || storage == MOTE_STORAGE_SOURCE;
}

static const char *check_operands(const MoteIr *ir, uint32_t at, const uint32_t *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (operands[i] == 0 || operands[i] >= ir->value_count) {
            return "an operand names no value";
        }
        const MoteIrValue *value = &ir->values[operands[i]];
        if (at < value->first || at > value->last) {
            return "a value is used outside its live range";
        }
        if (value->varying && value->invariant) {
            return "a varying value is block-invariant";
        }
        if (operands == ir->nodes[at].results && is_read_only(value->storage)) {
            return "a node writes a read-only value";
        }
    }
    return NULL;
}

// `*scope` is the innermost open `if`, `else` or `loop`, which this function keeps up to date.
static const char *check_nesting(const MoteIr *ir, uint32_t at, uint32_t *scope) {
    const MoteIrNode *nodes = ir->nodes;
    MoteIrOp op = nodes[at].op;
    if (op == MOTE_IR_else || op == MOTE_IR_end) {
        if (*scope == MOTE_NONE || (op == MOTE_IR_else && nodes[*scope].op != MOTE_IR_if)) {
            return "an 'else' or 'end' has nothing to close";
        }
        if (nodes[*scope].nesting.partner != at) {
            return "the nesting is out of date";
        }
        *scope = nodes[*scope].nesting.scope;
    }
    if (nodes[at].nesting.scope != *scope) {
        return "the nesting is out of date";
    }
    if (mote_ir_leaves_loop(op)) {
        uint32_t loop = *scope;
        while (loop != MOTE_NONE && nodes[loop].op != MOTE_IR_loop) {
            loop = nodes[loop].nesting.scope;
        }
        if (loop == MOTE_NONE || loop != nodes[at].nesting.partner) {
            return "a 'while' or 'break' is not in its loop";
        }
    }
    *scope = op == MOTE_IR_if || op == MOTE_IR_else || op == MOTE_IR_loop ? at : *scope;
    return NULL;
}

static const char *check_uniformity(const MoteIr *ir, const MoteIrNode *node) {
    bool varying = false;
    for (uint32_t i = 0; i < node->source_count; i++) {
        varying |= ir->values[node->sources[i]].varying;
    }
    if (mote_ir_is_stencil(node->op) && varying) {
        return "a stencil has a varying source";
    }
    for (uint32_t i = 0; i < node->result_count; i++) {
        if (varying && !ir->values[node->results[i]].varying) {
            return "a uniform value is computed from a varying one";
        }
    }
    if (varying && mote_ir_is_control(node->op) &&
        !(node->op == MOTE_IR_if ? node : &ir->nodes[node->nesting.partner])->divergent) {
        return "control flow on a varying value is not divergent";
    }
    return NULL;
}

const char *mote_ir_validate(const MoteIr *ir) {
    uint32_t scope = MOTE_NONE;
    for (uint32_t at = 0; at < ir->node_count; at++) {
        const MoteIrNode *node = &ir->nodes[at];
        if (node->op == MOTE_IR_NOP) {
            continue;
        }
        const char *problem = check_opcode(ir, node);
        problem = problem ? problem : check_operands(ir, at, node->sources, node->source_count);
        problem = problem ? problem : check_operands(ir, at, node->results, node->result_count);
        problem = problem ? problem : check_nesting(ir, at, &scope);
        problem = problem || !ir->is_masked ? problem : check_uniformity(ir, node);
        if (problem) {
            return problem;
        }
    }
    return scope == MOTE_NONE ? NULL : "an 'if', 'else' or 'loop' has no 'end'";
}
