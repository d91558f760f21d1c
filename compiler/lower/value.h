// Typed values made of graph nodes, and the vector arithmetic that the language's functions are defined by.
#ifndef MOTE_COMPILER_LOWER_VALUE_H
#define MOTE_COMPILER_LOWER_VALUE_H

#include "compiler/ir/ir.h"

enum { MATRIX_WIDTH = 16, ROW_WIDTH = 4 };

typedef struct Value {
    MoteType type;
    Node *parts[MATRIX_WIDTH];
} Value;

// What an expression gives once its error is reported. Whatever takes it gives it again, in silence.
#define MOTE_NO_VALUE ((Value){.type.width = 0})

static inline bool mote_is_value(Value value) { return value.type.width > 0; }
static inline MoteType mote_floats(uint32_t width) { return (MoteType){MOTE_FLOAT, width}; }
static inline MoteType mote_ints(uint32_t width) { return (MoteType){MOTE_INT, width}; }

Value mote_splat(Node *node, uint32_t width);
static inline Value mote_scalar(Node *node) { return mote_splat(node, 1); }
Value mote_zero(Graph *graph, MoteType type);
// The value in the slots from `first` on.
Value mote_inputs(Graph *graph, MoteType type, MoteOperand first);
Value mote_slice(Value value, uint32_t first, uint32_t width);
bool mote_is_constant_value(Value value);

// On each component. A scalar stands for all, and `b` is no value if the operator takes one source.
Value mote_each(Graph *graph, MoteOp op, Value a, Value b);
Value mote_pick(Graph *graph, Node *test, Value if_true, Value if_false);
Value mote_lerp(Graph *graph, Value a, Value b, Value t);

// Of floats; `dot` takes ints too.
Node *mote_dot(Graph *graph, Value a, Value b);
Value mote_cross(Graph *graph, Value a, Value b);
Value mote_normalize(Graph *graph, Value vector);
Value mote_rotate(Graph *graph, Value quaternion, Value vector);
Value mote_quaternion_mul(Graph *graph, Value a, Value b);
Value mote_slerp(Graph *graph, Value a, Value b, Node *t);
Value mote_transpose(Value matrix);
// A matrix times a float4 or a matrix.
Value mote_transform(Graph *graph, Value matrix, Value right);

// Conversions, which report what they cannot do

// As the language does by itself.
Value mote_convert(Graph *graph, Value value, MoteType type, Where where);
// As a constructor does.
Node *mote_cast(Graph *graph, Node *node, MoteScalar scalar);
// The type that both convert to. Its width is 0 if there is none, or if either has none.
MoteType mote_common_type(Graph *graph, MoteType a, MoteType b, Where where);

// Which components the dotted swizzles pick of `type`, and how many. 0 after an error.
uint32_t mote_swizzle_order(Compiler *compiler, MoteType type, const char *swizzles, Where where,
                            uint32_t order[MATRIX_WIDTH]);
// `swizzles` may be empty.
Value mote_swizzle(Graph *graph, Value value, const char *swizzles, Where where);
bool mote_is_swizzle(const char *word, uint32_t width);

#endif
