// Building values, converting them, and picking their components.
#include "compiler/lower/value.h"

Value mote_report_invalid(Compiler *compiler, SourceLocation location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    mote_error_at(compiler, location, "%s", mote_format_list(&compiler->pass_heap, format, arguments));
    va_end(arguments);
    return MOTE_NO_VALUE;
}

Value mote_splat(Node *node, uint32_t width) {
    assert(width <= MATRIX_WIDTH);
    Value value = {.type = {node->key.scalar, width}};
    for (uint32_t i = 0; i < width; i++) {
        value.parts[i] = node;
    }
    return value;
}

Value mote_zero(IrGraph *ir, MoteType type) { return mote_splat(mote_constant(ir, type.scalar, 0), type.width); }

Value mote_inputs(IrGraph *ir, MoteType type, MoteOperand first) {
    assert(type.width <= MATRIX_WIDTH);
    Value value = {.type = type};
    for (uint32_t i = 0; i < type.width; i++) {
        value.parts[i] = mote_input(ir, type.scalar, first + i);
    }
    return value;
}

Value mote_read_each(IrGraph *ir, MoteOp op, MoteType type, MoteOperand first, Node *key) {
    Value value = {.type = type};
    for (uint32_t i = 0; i < type.width; i++) {
        value.parts[i] = mote_build_node(ir, (NodeKey){NODE_OPERATION, op, type.scalar, first + i, {key}});
    }
    return value;
}

Value mote_slice(Value value, uint32_t first, uint32_t width) {
    assert(first + width <= value.type.width);
    Value slice = {.type = {value.type.scalar, width}};
    memcpy(slice.parts, value.parts + first, width * sizeof(Node *));
    return slice;
}

bool mote_is_constant_value(Value value) {
    for (uint32_t i = 0; i < value.type.width; i++) {
        if (!mote_is_constant(value.parts[i])) {
            return false;
        }
    }
    return true;
}

static Node *part_of(const Value *value, uint32_t index) { return value->parts[value->type.width > 1 ? index : 0]; }

Value mote_vec_op(IrGraph *ir, MoteOp op, Value a, Value b) {
    assert(a.type.width == b.type.width || a.type.width <= 1 || b.type.width <= 1);
    Value result = {.type = {(MoteScalar)mote_op_info(op)->signature.result.kind,
                             a.type.width > b.type.width ? a.type.width : b.type.width}};
    for (uint32_t i = 0; i < result.type.width; i++) {
        result.parts[i] = mote_apply(ir, op, part_of(&a, i), part_of(&b, i));
    }
    return result;
}

Value mote_select_each(IrGraph *ir, Node *test, Value if_true, Value if_false) {
    for (uint32_t i = 0; i < if_true.type.width; i++) {
        if_true.parts[i] = mote_select(ir, test, if_true.parts[i], part_of(&if_false, i));
    }
    return if_true;
}

// Conversions

Node *mote_cast(IrGraph *ir, Node *node, MoteScalar scalar) {
    MoteScalar from = node->key.scalar;
    if (from == scalar) {
        return node;
    }
    if (from == MOTE_BOOL) {
        return mote_select(ir, node, mote_cast(ir, mote_int(ir, 1), scalar), mote_constant(ir, scalar, 0));
    }
    if (scalar == MOTE_BOOL) {
        return mote_apply(ir, from == MOTE_INT ? MOTE_OP_int_ne : MOTE_OP_ne, node, mote_constant(ir, from, 0));
    }
    return mote_apply(ir, scalar == MOTE_INT ? MOTE_OP_to_int : MOTE_OP_to_float, node, NULL);
}

static bool converts(MoteType from, MoteType to) {
    return (from.scalar == to.scalar || (from.scalar == MOTE_INT && to.scalar == MOTE_FLOAT)) &&
           (from.width == to.width || from.width == 1);
}

static const char *conversion_advice(Heap *heap, MoteType from, MoteType to) {
    if (to.scalar == MOTE_BOOL) {
        return "; compare it with something";
    }
    if (from.width == to.width || from.width == 1) {
        return mote_format(heap, "; write %s(...) to convert it", mote_type_name(to));
    }
    if (from.width > to.width && from.width < MATRIX_WIDTH) {
        return mote_format(heap, "; pick components, as in .%.*s", (int)to.width, "xyz");
    }
    return "";
}

Value mote_convert(IrGraph *ir, Value value, MoteType type, SourceLocation location) {
    if (!mote_is_value(value) || type.width == 0) {
        return MOTE_NO_VALUE;
    }
    if (!converts(value.type, type)) {
        return mote_report_invalid(ir->compiler, mote_consumer_or(location, location), "expected %s, but this is %s%s",
                                   mote_type_name(type), mote_type_name(value.type),
                                   conversion_advice(ir->heap, value.type, type));
    }
    for (uint32_t i = 0; i < value.type.width; i++) {
        value.parts[i] = mote_cast(ir, value.parts[i], type.scalar);
    }
    value.type.scalar = type.scalar;
    return value.type.width == type.width ? value : mote_splat(value.parts[0], type.width);
}

MoteType mote_common_type(IrGraph *ir, MoteType a, MoteType b, SourceLocation location) {
    MoteType common = {a.scalar == MOTE_INT ? b.scalar : a.scalar, a.width > b.width ? a.width : b.width};
    if (a.width == 0 || b.width == 0) {
        return (MoteType){0};
    }
    if (!converts(a, common) || !converts(b, common)) {
        mote_error_at(ir->compiler, location, "%s and %s do not go together", mote_type_name(a), mote_type_name(b));
        return (MoteType){0};
    }
    return common;
}

// Swizzles

// Returns "xyzw" or "rgba" if the word is a swizzle of a vector of `width` components, or else NULL.
static const char *alphabet_of(const char *word, size_t size, uint32_t width) {
    const char *alphabet = strchr("xyzw", *word) ? "xyzw" : "rgba";
    if (size == 0 || size > ROW_WIDTH || width > ROW_WIDTH) {
        return NULL;
    }
    for (size_t i = 0; i < size; i++) {
        if (!memchr(alphabet, word[i], width)) {
            return NULL;
        }
    }
    return alphabet;
}

bool mote_is_swizzle(const char *word, uint32_t width) { return alphabet_of(word, strlen(word), width) != NULL; }

uint32_t mote_swizzle_order(Compiler *compiler, MoteType type, const char *swizzles, SourceLocation location,
                            uint32_t order[MATRIX_WIDTH]) {
    for (uint32_t i = 0; i < type.width; i++) {
        order[i] = i;
    }
    for (const char *word = swizzles; *word && type.width > 0;) {
        size_t size = strcspn(word, ".");
        const char *alphabet = alphabet_of(word, size, type.width);
        if (!alphabet || (type.scalar == MOTE_BOOL && size > 1)) {
            mote_error_at(compiler, location, "%s has no '.%.*s'", mote_type_name(type), (int)size, word);
            return 0;
        }
        uint32_t picked[ROW_WIDTH] = {0};
        for (size_t i = 0; i < size; i++) {
            picked[i] = order[strchr(alphabet, word[i]) - alphabet];
        }
        memcpy(order, picked, sizeof picked);
        type.width = (uint32_t)size;
        word += size + (word[size] == '.');
    }
    return type.width;
}

Value mote_swizzle(IrGraph *ir, Value value, const char *swizzles, SourceLocation location) {
    uint32_t order[MATRIX_WIDTH] = {0};
    Value result = {
        .type = {value.type.scalar, mote_swizzle_order(ir->compiler, value.type, swizzles, location, order)}};
    for (uint32_t i = 0; i < result.type.width; i++) {
        result.parts[i] = value.parts[order[i]];
    }
    return result;
}
