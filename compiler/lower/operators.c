// The unary, binary and conditional operators of expressions. A table maps each token to an operator for each scalar
// type.
#include "compiler/lower/lower.h"

#define NO_OP MOTE_OP_COUNT

typedef struct Operator {
    const char *token;
    MoteOp by_scalar[3]; // The operators for floats, ints and bools.
} Operator;

static const Operator UNARY[] = {
    {"-", {MOTE_OP_neg, MOTE_OP_int_neg, NO_OP}},
    {"+", {MOTE_OP_mov, MOTE_OP_mov, NO_OP}},
    {"~", {NO_OP, MOTE_OP_int_not, NO_OP}},
    {"!", {NO_OP, NO_OP, MOTE_OP_not}},
    {NULL, {NO_OP, NO_OP, NO_OP}},
};

static const Operator BINARY[] = {
    {"+", {MOTE_OP_add, MOTE_OP_int_add, NO_OP}},
    {"-", {MOTE_OP_sub, MOTE_OP_int_sub, NO_OP}},
    {"*", {MOTE_OP_mul, MOTE_OP_int_mul, NO_OP}},
    {"/", {MOTE_OP_div, MOTE_OP_int_div, NO_OP}},
    {"%", {MOTE_OP_fmod, MOTE_OP_int_mod, NO_OP}},
    {"<", {MOTE_OP_lt, MOTE_OP_int_lt, NO_OP}},
    {"<=", {MOTE_OP_le, MOTE_OP_int_le, NO_OP}},
    {">", {MOTE_OP_gt, MOTE_OP_int_gt, NO_OP}},
    {">=", {MOTE_OP_ge, MOTE_OP_int_ge, NO_OP}},
    {"==", {MOTE_OP_eq, MOTE_OP_int_eq, MOTE_OP_xor}}, // mote_apply_binary negates the `xor`.
    {"!=", {MOTE_OP_ne, MOTE_OP_int_ne, MOTE_OP_xor}},
    {"&", {NO_OP, MOTE_OP_int_and, MOTE_OP_and}},
    {"|", {NO_OP, MOTE_OP_int_or, MOTE_OP_or}},
    {"^", {NO_OP, MOTE_OP_int_xor, MOTE_OP_xor}},
    {"<<", {NO_OP, MOTE_OP_shl, NO_OP}},
    {">>", {NO_OP, MOTE_OP_shr, NO_OP}},
    {NULL, {NO_OP, NO_OP, NO_OP}},
};

// Returns the operator for a token and a type, or NO_OP after an error. `type_source` is the operand that gave the
// type.
static MoteOp choose_op(Lowering *lowering, const Operator *known, const Syntax *syntax, MoteType type,
                        const Syntax *type_source) {
    SourceLocation location = mote_consumer_or(type_source->location, syntax->location);
    while (known->token && !mote_streq(known->token, syntax->op_token)) {
        known++;
    }
    MoteOp op = known->by_scalar[type.scalar];
    if (type.width == 0) {
        return NO_OP;
    }
    if (op == NO_OP) {
        mote_error_at(lowering->compiler, location, "'%s' cannot take %s", syntax->op_token, mote_type_name(type));
    } else if (type.width > 1 && mote_op_info(op)->signature.result.kind == MOTE_KIND_BOOL) {
        mote_error_at(lowering->compiler, location, "'%s' compares scalars, not %s; compare components, or a length",
                      syntax->op_token, mote_type_name(type));
        return NO_OP;
    }
    return op;
}

Value mote_lower_unary(Lowering *lowering, const Syntax *syntax) {
    Value value = mote_lower_expression(lowering, syntax->operand);
    MoteOp op = choose_op(lowering, UNARY, syntax, value.type, syntax->operand);
    if (op == NO_OP) {
        return MOTE_NO_VALUE;
    }
    return op == MOTE_OP_mov ? value : mote_vec_op(lowering->ir, op, value, MOTE_NO_VALUE);
}

static void warn_of_remainder(Lowering *lowering, const Syntax *syntax, Value a, Value b) {
    if (!mote_is_constant_value(a) || !mote_is_constant_value(b) || syntax->location.file->is_stock) {
        return;
    }
    Value remainder = mote_vec_op(lowering->ir, MOTE_OP_int_mod, a, b);
    for (uint32_t i = 0; i < remainder.type.width; i++) {
        if (!mote_is_bits(remainder.parts[i], 0)) {
            int32_t dividend = (int32_t)a.parts[i]->key.word;
            int32_t divisor = (int32_t)b.parts[i]->key.word;
            mote_warning_at(lowering->compiler, syntax->location,
                            "integer division: %d / %d is %d, and loses its remainder; write %d.0 / %d for a float",
                            dividend, divisor, dividend / divisor, dividend, divisor);
        }
    }
}

Value mote_apply_binary(Lowering *lowering, const Syntax *syntax, Value a, Value b) {
    IrGraph *ir = lowering->ir;
    const Syntax *right = syntax->kind == SYNTAX_BINARY ? syntax->right : syntax->value;
    MoteType type = mote_common_type(ir, a.type, b.type, mote_consumer_or(right->location, syntax->location));
    MoteOp op = choose_op(lowering, BINARY, syntax, type,
                          syntax->kind == SYNTAX_BINARY && mote_type_equal(a.type, type) ? syntax->left : right);
    if (op == NO_OP) {
        return MOTE_NO_VALUE;
    }
    a = mote_convert(ir, a, type, syntax->location);
    b = mote_convert(ir, b, type, syntax->location);
    if (op == MOTE_OP_int_div) {
        warn_of_remainder(lowering, syntax, a, b);
    }
    Value result = mote_vec_op(ir, op, a, b);
    bool is_negated = op == MOTE_OP_xor && mote_streq(syntax->op_token, "==");
    return is_negated ? mote_vec_op(ir, MOTE_OP_not, result, MOTE_NO_VALUE) : result;
}

// `&&` and `||` short-circuit by a branch, since the right side may call a function with a loop.
static Value lower_logic(Lowering *lowering, const Syntax *syntax, Value left) {
    IrGraph *ir = lowering->ir;
    left = mote_convert(ir, left, (MoteType){MOTE_BOOL, 1}, syntax->left->location);
    SsaVariable result = mote_new_ssa(ir->region, mote_is_value(left) ? left.parts[0] : mote_bool(ir, false));
    mote_begin_if(ir, result.value);
    if (mote_streq(syntax->op_token, "||")) {
        mote_begin_else(ir);
    }
    mote_write_ssa(ir, &result, mote_lower_condition(lowering, syntax->right));
    mote_end_if(ir);
    return mote_scalar(result.value);
}

// A long sum is a deep tree on its left side, but must not count as nesting, so that side is walked without recursion.
Value mote_lower_binary(Lowering *lowering, const Syntax *syntax) {
    List spine = {0};
    const Syntax *lowest = syntax;
    for (; lowest->left->kind == SYNTAX_BINARY; lowest = lowest->left) {
        mote_push(lowering->heap, &spine, lowest->left);
    }
    Value value = mote_lower_expression(lowering, lowest->left);
    for (uint32_t i = spine.count + 1; i-- > 0;) {
        const Syntax *next = i > 0 ? spine.items[i - 1] : syntax;
        if (mote_streq(next->op_token, "&&") || mote_streq(next->op_token, "||")) {
            value = lower_logic(lowering, next, value);
        } else {
            value = mote_apply_binary(lowering, next, value, mote_lower_expression(lowering, next->right));
        }
        value = mote_check_pin(lowering, next, value);
    }
    return value;
}

// Returns new SSA variables of the region around the open branch, which this side sets to `value`.
static SsaVariable *export_from_side(Lowering *lowering, Value value) {
    IrGraph *ir = lowering->ir;
    SsaVariable *ssa = mote_new_vector(lowering, ir->region->parent, mote_zero(ir, value.type));
    mote_write_vector(lowering, ssa, value);
    return ssa;
}

Value mote_lower_conditional(Lowering *lowering, const Syntax *syntax) {
    IrGraph *ir = lowering->ir;
    Node *test = mote_lower_condition(lowering, syntax->condition);
    mote_begin_if(ir, test);
    Value first = mote_lower_expression(lowering, syntax->then_branch);
    SsaVariable *ssa = export_from_side(lowering, first);
    mote_begin_else(ir);
    Value second = mote_lower_expression(lowering, syntax->else_branch);
    MoteType type = mote_common_type(ir, first.type, second.type,
                                     mote_consumer_or(syntax->else_branch->location, syntax->location));
    second = mote_convert(ir, second, type, syntax->location);
    if (type.width == 0 || mote_type_equal(first.type, type)) {
        mote_write_vector(lowering, ssa, second);
        mote_end_if(ir);
        return mote_read_vector(lowering, ssa, type);
    }
    // The first side has ended, so its value is converted after the branch.
    SsaVariable *second_ssa = export_from_side(lowering, second);
    mote_end_if(ir);
    first = mote_convert(ir, mote_read_vector(lowering, ssa, first.type), type, syntax->location);
    return mote_select_each(ir, test, first, mote_read_vector(lowering, second_ssa, type));
}
