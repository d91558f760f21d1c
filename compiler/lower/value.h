// Typed values, and the vector arithmetic that defines the language's functions. The IR has only scalars, so a value is
// a type and a node for each component. A matrix is stored row by row.
#ifndef MOTE_COMPILER_LOWER_VALUE_H
#define MOTE_COMPILER_LOWER_VALUE_H

#include "compiler/ir/ir.h"
#include "compiler/syntax/syntax.h"

typedef struct Value {
    MoteType type;
    Node *parts[MATRIX_WIDTH];
} Value;

// What an expression gives after its error is reported. It has width 0. Whatever receives it passes it on without a
// further message, so one mistake gives one error.
#define MOTE_NO_VALUE ((Value){.type.width = 0})

// Reports an error, and returns MOTE_NO_VALUE.
MOTE_PRINTF(3) Value mote_report_invalid(Compiler *compiler, SourceLocation location, const char *format, ...);

static inline bool mote_is_value(Value value) { return value.type.width > 0; }
static inline MoteType mote_floats(uint32_t width) { return (MoteType){MOTE_FLOAT, width}; }
static inline MoteType mote_ints(uint32_t width) { return (MoteType){MOTE_INT, width}; }

// Returns a value with `node` in every component.
Value mote_splat(Node *node, uint32_t width);
static inline Value mote_scalar(Node *node) { return mote_splat(node, 1); }
Value mote_zero(IrGraph *ir, MoteType type);
// Returns the value that the slots from `first` on hold at the start of the stage.
Value mote_inputs(IrGraph *ir, MoteType type, MoteOperand first);
// Applies `curve`, `read`, `find` or `nearest` to `key`, once for each column, curve or table from `first` on.
Value mote_read_each(IrGraph *ir, MoteOp op, MoteType type, MoteOperand first, Node *key);
Value mote_slice(Value value, uint32_t first, uint32_t width);
bool mote_is_constant_value(Value value);

// Applies a pure operator to each component. A scalar operand is broadcast, and `b` is MOTE_NO_VALUE if the operator
// has one source.
Value mote_vec_op(IrGraph *ir, MoteOp op, Value a, Value b);
Value mote_select_each(IrGraph *ir, Node *test, Value if_true, Value if_false);
Value mote_lerp(IrGraph *ir, Value a, Value b, Value t);

// These take floats, and mote_dot takes ints too. A quaternion is (x, y, z, w).
Node *mote_dot(IrGraph *ir, Value a, Value b);
Value mote_cross(IrGraph *ir, Value a, Value b);
Value mote_normalize(IrGraph *ir, Value vector);
Value mote_rotate(IrGraph *ir, Value quaternion, Value vector);
Value mote_quaternion_mul(IrGraph *ir, Value a, Value b);
Value mote_slerp(IrGraph *ir, Value a, Value b, Node *t);
Value mote_transpose(Value matrix);
// Returns a matrix times a float4 or a matrix.
Value mote_transform(IrGraph *ir, Value matrix, Value right);

// Conversions and swizzles

// Converts implicitly, from int to float or from a scalar to a vector. Anything else is an error.
Value mote_convert(IrGraph *ir, Value value, MoteType type, SourceLocation location);
// Converts explicitly between any two scalar types, as a constructor does.
Node *mote_cast(IrGraph *ir, Node *node, MoteScalar scalar);
// Returns the type that both convert to implicitly. Its width is 0 if either width is 0, or after an error.
MoteType mote_common_type(IrGraph *ir, MoteType a, MoteType b, SourceLocation location);

// Fills `order` with the components of `type` that dotted swizzles such as "zyx.xy" pick. Returns their number, or 0
// after an error.
uint32_t mote_swizzle_order(Compiler *compiler, MoteType type, const char *swizzles, SourceLocation location,
                            uint32_t order[MATRIX_WIDTH]);
// Applies dotted swizzles, which may be empty.
Value mote_swizzle(IrGraph *ir, Value value, const char *swizzles, SourceLocation location);
bool mote_is_swizzle(const char *word, uint32_t width);

#endif
