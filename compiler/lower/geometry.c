// Vectors, quaternions and matrices. The order of the operators here defines the bits of the language's functions.
#include <math.h>

#include "compiler/lower/value.h"

enum { X, Y, Z, W };

static Value add(IrGraph *ir, Value a, Value b) { return mote_vec_op(ir, MOTE_OP_add, a, b); }
static Value subtract(IrGraph *ir, Value a, Value b) { return mote_vec_op(ir, MOTE_OP_sub, a, b); }
static Value scale(IrGraph *ir, Value a, Node *factor) { return mote_vec_op(ir, MOTE_OP_mul, a, mote_scalar(factor)); }

Value mote_lerp(IrGraph *ir, Value a, Value b, Value t) {
    return add(ir, a, mote_vec_op(ir, MOTE_OP_mul, subtract(ir, b, a), t));
}

Node *mote_dot(IrGraph *ir, Value a, Value b) {
    assert(a.type.width > 0 && b.type.width >= a.type.width);
    bool of_ints = a.type.scalar == MOTE_INT;
    Node *sum = NULL;
    for (uint32_t i = 0; i < a.type.width; i++) {
        Node *product = mote_apply(ir, of_ints ? MOTE_OP_int_mul : MOTE_OP_mul, a.parts[i], b.parts[i]);
        sum = sum ? mote_apply(ir, of_ints ? MOTE_OP_int_add : MOTE_OP_add, sum, product) : product;
    }
    return sum;
}

Value mote_cross(IrGraph *ir, Value a, Value b) {
    Value cross = {.type = mote_floats(3)};
    for (uint32_t i = 0; i < 3; i++) {
        Node *forward = mote_apply(ir, MOTE_OP_mul, a.parts[(i + 1) % 3], b.parts[(i + 2) % 3]);
        Node *backward = mote_apply(ir, MOTE_OP_mul, a.parts[(i + 2) % 3], b.parts[(i + 1) % 3]);
        cross.parts[i] = mote_apply(ir, MOTE_OP_sub, forward, backward);
    }
    return cross;
}

// The zero vector is divided by infinity, so that it stays zero with one select for all components.
Value mote_normalize(IrGraph *ir, Value vector) {
    Node *length = mote_apply(ir, MOTE_OP_sqrt, mote_dot(ir, vector, vector), NULL);
    Node *is_zero = mote_apply(ir, MOTE_OP_eq, length, mote_float(ir, 0));
    Node *divisor = mote_select(ir, is_zero, mote_float(ir, INFINITY), length);
    return mote_vec_op(ir, MOTE_OP_div, vector, mote_scalar(divisor));
}

// The result is v + w t + cross(q, t), where t = 2 cross(q, v).
Value mote_rotate(IrGraph *ir, Value quaternion, Value vector) {
    Value t = scale(ir, mote_cross(ir, quaternion, vector), mote_float(ir, 2));
    Value along = add(ir, vector, scale(ir, t, quaternion.parts[W]));
    return add(ir, along, mote_cross(ir, quaternion, t));
}

// The product rotates by `b`, and then by `a`.
Value mote_quaternion_mul(IrGraph *ir, Value a, Value b) {
    Value a_axis = mote_slice(a, 0, 3);
    Value b_axis = mote_slice(b, 0, 3);
    Value first = scale(ir, b_axis, a.parts[W]);
    Value sum = add(ir, first, scale(ir, a_axis, b.parts[W]));
    Value product = add(ir, sum, mote_cross(ir, a_axis, b_axis));
    Node *ws = mote_apply(ir, MOTE_OP_mul, a.parts[W], b.parts[W]);
    product.parts[W] = mote_apply(ir, MOTE_OP_sub, ws, mote_dot(ir, a_axis, b_axis));
    product.type.width = 4;
    return product;
}

// Returns sin(share * angle) / sin(angle).
static Node *sine_ratio(IrGraph *ir, Node *share, Node *angle) {
    Node *part = mote_apply(ir, MOTE_OP_sin, mote_apply(ir, MOTE_OP_mul, share, angle), NULL);
    return mote_apply(ir, MOTE_OP_div, part, mote_apply(ir, MOTE_OP_sin, angle, NULL));
}

// Spherical interpolation along the shorter arc. Between close rotations the sines lose precision, so it is linear
// there.
Value mote_slerp(IrGraph *ir, Value a, Value b, Node *t) {
    Node *cosine = mote_dot(ir, a, b);
    Node *is_far_side = mote_apply(ir, MOTE_OP_lt, cosine, mote_float(ir, 0));
    a = mote_select_each(ir, is_far_side, mote_vec_op(ir, MOTE_OP_neg, a, MOTE_NO_VALUE), a);
    cosine = mote_apply(ir, MOTE_OP_abs, cosine, NULL);
    Node *angle = mote_apply(ir, MOTE_OP_acos, cosine, NULL);
    Value from = scale(ir, a, sine_ratio(ir, mote_apply(ir, MOTE_OP_sub, mote_float(ir, 1), t), angle));
    Value curved = add(ir, from, scale(ir, b, sine_ratio(ir, t, angle)));
    Value straight = mote_lerp(ir, a, b, mote_scalar(t));
    return mote_select_each(ir, mote_apply(ir, MOTE_OP_lt, cosine, mote_float(ir, 0.999999F)), curved, straight);
}

Value mote_transpose(Value matrix) {
    Value transposed = {.type = matrix.type};
    for (uint32_t i = 0; i < MATRIX_WIDTH; i++) {
        transposed.parts[i] = matrix.parts[i % ROW_WIDTH * ROW_WIDTH + i / ROW_WIDTH];
    }
    return transposed;
}

Value mote_transform(IrGraph *ir, Value matrix, Value right) {
    assert(matrix.type.width == MATRIX_WIDTH && right.type.width % ROW_WIDTH == 0);
    uint32_t column_count = right.type.width / ROW_WIDTH;
    Value columns = column_count > 1 ? mote_transpose(right) : right;
    Value product = {.type = right.type};
    for (uint32_t i = 0; i < product.type.width; i++) {
        product.parts[i] = mote_dot(ir, mote_slice(matrix, i / column_count * ROW_WIDTH, ROW_WIDTH),
                                    mote_slice(columns, i % column_count * ROW_WIDTH, ROW_WIDTH));
    }
    return product;
}
