// Algebraic simplification, with only the identities that hold to the bit. On floats, `x + 0` and `x * 0` are not among
// them, because of -0, infinity and NaN.
#include "compiler/ir/ir.h"
#include "opcodes/dialect_c.h"

static Node *negate(IrGraph *ir, Node *test) { return mote_apply(ir, MOTE_OP_not, test, NULL); }

static bool is_opposite(const Node *a, const Node *b) { return mote_is_op(a, MOTE_OP_not) && a->key.inputs[0] == b; }

static bool selects_on(const Node *node, const Node *test) {
    return node->key.kind == NODE_SELECT && node->key.inputs[0] == test;
}

// A select between bools becomes logic, in which a constant can cancel more.
static Node *simplify_select(IrGraph *ir, Node *test, Node *if_true, Node *if_false) {
    if (mote_is_constant(test) || if_true == if_false) {
        return mote_is_true(test) ? if_true : if_false;
    }
    if (mote_is_op(test, MOTE_OP_not)) {
        // NOLINTNEXTLINE(readability-suspicious-call-argument): the sides do change places.
        return mote_select(ir, test->key.inputs[0], if_false, if_true);
    }
    if (selects_on(if_true, test) || selects_on(if_false, test)) {
        return mote_select(ir, test, selects_on(if_true, test) ? if_true->key.inputs[1] : if_true,
                           selects_on(if_false, test) ? if_false->key.inputs[2] : if_false);
    }
    if (if_true->key.scalar != MOTE_BOOL) {
        return NULL;
    }
    if (mote_is_true(if_true) || if_true == test) {
        return mote_apply(ir, MOTE_OP_or, test, if_false);
    }
    if (mote_is_bits(if_false, 0) || if_false == test) {
        return mote_apply(ir, MOTE_OP_and, test, if_true);
    }
    if (mote_is_bits(if_true, 0) || is_opposite(if_true, test)) {
        return mote_apply(ir, MOTE_OP_and, negate(ir, test), if_false);
    }
    return mote_is_true(if_false) || is_opposite(if_false, test) ? mote_apply(ir, MOTE_OP_or, negate(ir, test), if_true)
                                                                 : NULL;
}

// Simplifies `and` or `or`. `absorbing` is the value that decides the result alone: false for `and`, true for `or`.
static Node *simplify_logic(IrGraph *ir, Node *a, Node *b, bool absorbing) {
    if (mote_is_constant(a) || mote_is_constant(b)) {
        Node *constant = mote_is_constant(a) ? a : b;
        return mote_is_true(constant) == absorbing ? constant : (constant == a ? b : a);
    }
    if (is_opposite(a, b) || is_opposite(b, a)) {
        return mote_bool(ir, absorbing);
    }
    return a == b ? a : NULL;
}

// If one operand is the operator's identity element, returns the other one. Otherwise it returns NULL.
static Node *drop_identity(Node *a, Node *b, uint32_t identity, bool commutes) {
    if (mote_is_bits(b, identity)) {
        return a;
    }
    return commutes && mote_is_bits(a, identity) ? b : NULL;
}

// Division by a power of two is multiplication by its inverse, which is exact unless either is denormal.
static Node *simplify_division(IrGraph *ir, Node *a, const Node *b) {
    float divisor = float_of(b->key.word);
    bool is_power = mote_is_constant(b) && (b->key.word & 0x7fffffU) == 0 && isnormal(divisor) && isnormal(1 / divisor);
    return is_power ? mote_apply(ir, MOTE_OP_mul, a, mote_float(ir, 1 / divisor)) : NULL;
}

// Adding a negation is subtracting, and the other way round.
static Node *simplify_sum(IrGraph *ir, MoteOp op, Node *a, Node *b) {
    bool adds = op == MOTE_OP_add;
    if (mote_is_op(b, MOTE_OP_neg)) {
        return mote_apply(ir, adds ? MOTE_OP_sub : MOTE_OP_add, a, b->key.inputs[0]);
    }
    if (adds && mote_is_op(a, MOTE_OP_neg)) {
        return mote_apply(ir, MOTE_OP_sub, b, a->key.inputs[0]);
    }
    return drop_identity(a, b, bits_of(adds ? -0.0F : 0), adds);
}

static Node *simplify_arithmetic(IrGraph *ir, MoteOp op, Node *a, Node *b) {
    switch (op) {
    case MOTE_OP_add:
    case MOTE_OP_sub: return simplify_sum(ir, op, a, b);
    case MOTE_OP_mul: return drop_identity(a, b, bits_of(1), true);
    case MOTE_OP_div: return simplify_division(ir, a, b);
    case MOTE_OP_pow:
        return mote_is_bits(b, bits_of(2)) ? mote_apply(ir, MOTE_OP_mul, a, a) : drop_identity(a, b, bits_of(1), false);
    case MOTE_OP_int_add:
    case MOTE_OP_int_or:
    case MOTE_OP_int_xor: return drop_identity(a, b, 0, true);
    case MOTE_OP_int_sub:
    case MOTE_OP_shl:
    case MOTE_OP_shr: return drop_identity(a, b, 0, false);
    case MOTE_OP_int_mul: return drop_identity(a, b, 1, true);
    case MOTE_OP_int_div: return drop_identity(a, b, 1, false);
    case MOTE_OP_neg:
    case MOTE_OP_int_neg: return mote_is_op(a, op) ? a->key.inputs[0] : NULL;
    default: return NULL;
    }
}

// Logic is simplified in any mode, since lowering tests its flags for constants to learn whether code is reachable.
Node *mote_simplify(IrGraph *ir, const NodeKey *key) {
    Node *a = key->inputs[0];
    Node *b = key->inputs[1];
    if (key->kind != NODE_OPERATION) {
        return key->kind == NODE_SELECT ? simplify_select(ir, a, b, key->inputs[2]) : NULL;
    }
    switch (key->op) {
    case MOTE_OP_and: return simplify_logic(ir, a, b, false);
    case MOTE_OP_or: return simplify_logic(ir, a, b, true);
    case MOTE_OP_not: return mote_is_op(a, MOTE_OP_not) ? a->key.inputs[0] : NULL;
    default: return ir->optimizes ? simplify_arithmetic(ir, key->op, a, b) : NULL;
    }
}
