// Typed values made of graph nodes, and the vector arithmetic that the language's functions are defined by.
#ifndef MOTE_COMPILER_LOWER_VALUE_H
#define MOTE_COMPILER_LOWER_VALUE_H

#include "compiler/ir/ir.h"
#include "compiler/syntax/syntax.h"

typedef struct Value {
    MoteType type;
    Node *parts[MATRIX_WIDTH];
} Value;

// What an expression gives once its error is reported. Whatever takes it gives it again, in silence.
#define MOTE_NO_VALUE ((Value){.type.width = 0})

// Reports an error, and returns MOTE_NO_VALUE.
MOTE_PRINTF(3) Value mote_report_invalid(Compiler *compiler, SourceLocation location, const char *format, ...);

static inline bool mote_is_value(Value value) { return value.type.width > 0; }
static inline MoteType mote_floats(uint32_t width) { return (MoteType){MOTE_FLOAT, width}; }
static inline MoteType mote_ints(uint32_t width) { return (MoteType){MOTE_INT, width}; }

Value mote_splat(Node *node, uint32_t width);
static inline Value mote_scalar(Node *node) { return mote_splat(node, 1); }
Value mote_zero(IrGraph *ir, MoteType type);
// The value in the slots from `first` on.
Value mote_inputs(IrGraph *ir, MoteType type, MoteOperand first);
Value mote_slice(Value value, uint32_t first, uint32_t width);
bool mote_is_constant_value(Value value);

// On each component. A scalar stands for all, and `b` is no value if the operator takes one source.
Value mote_each(IrGraph *ir, MoteOp op, Value a, Value b);
Value mote_select_each(IrGraph *ir, Node *test, Value if_true, Value if_false);
Value mote_lerp(IrGraph *ir, Value a, Value b, Value t);

// Of floats; `dot` takes ints too.
Node *mote_dot(IrGraph *ir, Value a, Value b);
Value mote_cross(IrGraph *ir, Value a, Value b);
Value mote_normalize(IrGraph *ir, Value vector);
Value mote_rotate(IrGraph *ir, Value quaternion, Value vector);
Value mote_quaternion_mul(IrGraph *ir, Value a, Value b);
Value mote_slerp(IrGraph *ir, Value a, Value b, Node *t);
Value mote_transpose(Value matrix);
// A matrix times a float4 or a matrix.
Value mote_transform(IrGraph *ir, Value matrix, Value right);

// Conversions, which report what they cannot do

// As the language does by itself.
Value mote_convert(IrGraph *ir, Value value, MoteType type, SourceLocation location);
// As a constructor does.
Node *mote_cast(IrGraph *ir, Node *node, MoteScalar scalar);
// The type that both convert to. Its width is 0 if there is none, or if either has none.
MoteType mote_common_type(IrGraph *ir, MoteType a, MoteType b, SourceLocation location);

// Which components the dotted swizzles pick of `type`, and how many. 0 after an error.
uint32_t mote_swizzle_order(Compiler *compiler, MoteType type, const char *swizzles, SourceLocation location,
                            uint32_t order[MATRIX_WIDTH]);
// `swizzles` may be empty.
Value mote_swizzle(IrGraph *ir, Value value, const char *swizzles, SourceLocation location);
bool mote_is_swizzle(const char *word, uint32_t width);

#endif
