// Vectors, quaternions and matrices. The order of the operators here defines the bits of the language's functions.
#include <math.h>

#include "compiler/lower/value.h"

enum { X, Y, Z, W };

static Value add(Graph *graph, Value a, Value b) { return mote_each(graph, MOTE_OP_add, a, b); }
static Value subtract(Graph *graph, Value a, Value b) { return mote_each(graph, MOTE_OP_sub, a, b); }
static Value scale(Graph *graph, Value a, Node *factor) {
    return mote_each(graph, MOTE_OP_mul, a, mote_scalar(factor));
}

Value mote_lerp(Graph *graph, Value a, Value b, Value t) {
    return add(graph, a, mote_each(graph, MOTE_OP_mul, subtract(graph, b, a), t));
}

Node *mote_dot(Graph *graph, Value a, Value b) {
    bool of_ints = a.type.scalar == MOTE_INT;
    Node *sum = NULL;
    for (uint32_t i = 0; i < a.type.width; i++) {
        Node *product = mote_apply(graph, of_ints ? MOTE_OP_int_mul : MOTE_OP_mul, a.parts[i], b.parts[i]);
        sum = sum ? mote_apply(graph, of_ints ? MOTE_OP_int_add : MOTE_OP_add, sum, product) : product;
    }
    return sum;
}

Value mote_cross(Graph *graph, Value a, Value b) {
    Value cross = {.type = mote_floats(3)};
    for (uint32_t i = 0; i < 3; i++) {
        Node *forward = mote_apply(graph, MOTE_OP_mul, a.parts[(i + 1) % 3], b.parts[(i + 2) % 3]);
        Node *backward = mote_apply(graph, MOTE_OP_mul, a.parts[(i + 2) % 3], b.parts[(i + 1) % 3]);
        cross.parts[i] = mote_apply(graph, MOTE_OP_sub, forward, backward);
    }
    return cross;
}

// Dividing by infinity gives the zero vector its zero, with one select for all components.
Value mote_normalize(Graph *graph, Value vector) {
    Node *length = mote_apply(graph, MOTE_OP_sqrt, mote_dot(graph, vector, vector), NULL);
    Node *is_zero = mote_apply(graph, MOTE_OP_eq, length, mote_float(graph, 0));
    Node *divisor = mote_select(graph, is_zero, mote_float(graph, INFINITY), length);
    return mote_each(graph, MOTE_OP_div, vector, mote_scalar(divisor));
}

// v + w t + cross(q, t), where t = 2 cross(q, v)
Value mote_rotate(Graph *graph, Value quaternion, Value vector) {
    Value t = scale(graph, mote_cross(graph, quaternion, vector), mote_float(graph, 2));
    Value along = add(graph, vector, scale(graph, t, quaternion.parts[W]));
    return add(graph, along, mote_cross(graph, quaternion, t));
}

// Rotates by b, and then by a.
Value mote_quaternion_mul(Graph *graph, Value a, Value b) {
    Value a_axis = mote_slice(a, 0, 3);
    Value b_axis = mote_slice(b, 0, 3);
    Value first = scale(graph, b_axis, a.parts[W]);
    Value sum = add(graph, first, scale(graph, a_axis, b.parts[W]));
    Value product = add(graph, sum, mote_cross(graph, a_axis, b_axis));
    Node *ws = mote_apply(graph, MOTE_OP_mul, a.parts[W], b.parts[W]);
    product.parts[W] = mote_apply(graph, MOTE_OP_sub, ws, mote_dot(graph, a_axis, b_axis));
    product.type.width = 4;
    return product;
}

static Node *sine_ratio(Graph *graph, Node *share, Node *angle) {
    Node *part = mote_apply(graph, MOTE_OP_sin, mote_apply(graph, MOTE_OP_mul, share, angle), NULL);
    return mote_apply(graph, MOTE_OP_div, part, mote_apply(graph, MOTE_OP_sin, angle, NULL));
}

// The short way round. Between near rotations the sines lose their digits, and a straight line is as good.
Value mote_slerp(Graph *graph, Value a, Value b, Node *t) {
    Node *cosine = mote_dot(graph, a, b);
    Node *is_far_side = mote_apply(graph, MOTE_OP_lt, cosine, mote_float(graph, 0));
    a = mote_pick(graph, is_far_side, mote_each(graph, MOTE_OP_neg, a, MOTE_NO_VALUE), a);
    cosine = mote_apply(graph, MOTE_OP_abs, cosine, NULL);
    Node *angle = mote_apply(graph, MOTE_OP_acos, cosine, NULL);
    Value from = scale(graph, a, sine_ratio(graph, mote_apply(graph, MOTE_OP_sub, mote_float(graph, 1), t), angle));
    Value curved = add(graph, from, scale(graph, b, sine_ratio(graph, t, angle)));
    Value straight = mote_lerp(graph, a, b, mote_scalar(t));
    return mote_pick(graph, mote_apply(graph, MOTE_OP_lt, cosine, mote_float(graph, 0.999999F)), curved, straight);
}

Value mote_transpose(Value matrix) {
    Value transposed = {.type = matrix.type};
    for (uint32_t i = 0; i < MATRIX_WIDTH; i++) {
        transposed.parts[i] = matrix.parts[i % ROW_WIDTH * ROW_WIDTH + i / ROW_WIDTH];
    }
    return transposed;
}

Value mote_transform(Graph *graph, Value matrix, Value right) {
    uint32_t column_count = right.type.width / ROW_WIDTH;
    Value columns = column_count > 1 ? mote_transpose(right) : right;
    Value product = {.type = right.type};
    for (uint32_t i = 0; i < product.type.width; i++) {
        product.parts[i] = mote_dot(graph, mote_slice(matrix, i / column_count * ROW_WIDTH, ROW_WIDTH),
                                    mote_slice(columns, i % column_count * ROW_WIDTH, ROW_WIDTH));
    }
    return product;
}
