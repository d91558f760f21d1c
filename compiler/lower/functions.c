// The built-in functions. One that is a single operator comes from a MOTE_FUNCTION row of opcodes/ops.def, and needs
// nothing here. Any other has a row in BUILTINS and a definition, which expands it into operators. The order of those
// operators decides the bits of its result.
#include "compiler/lower/lower.h"

// A function that is more than one operator.
typedef struct Builtin {
    const char *name;
    // A letter for each parameter. `f` is floats, `i` is ints, and `n` is ints if all arguments are and otherwise
    // floats; these have the width of the widest argument. `1`, `3` and `4` are that many floats, `m` is a matrix,
    // and `?` is any numbers. `o` is what the operator of that name takes.
    const char *parameters;
    Value (*define)(const BuiltinCall *call);
} Builtin;

static Value number(const BuiltinCall *call, float value) { return mote_scalar(mote_float(call->ir, value)); }
static Value unary(const BuiltinCall *call, MoteOp op, Value a) { return mote_vec_op(call->ir, op, a, MOTE_NO_VALUE); }
static Value binary(const BuiltinCall *call, MoteOp op, Value a, Value b) { return mote_vec_op(call->ir, op, a, b); }

static Value length_of(const BuiltinCall *call, Value vector) {
    return unary(call, MOTE_OP_sqrt, mote_scalar(mote_dot(call->ir, vector, vector)));
}

static Value define_clamp(const BuiltinCall *call) {
    bool of_ints = call->args[0].type.scalar == MOTE_INT;
    Value raised = binary(call, of_ints ? MOTE_OP_int_max : MOTE_OP_max, call->args[0], call->args[1]);
    return binary(call, of_ints ? MOTE_OP_int_min : MOTE_OP_min, raised, call->args[2]);
}

static Value define_lerp(const BuiltinCall *call) {
    return mote_lerp(call->ir, call->args[0], call->args[1], call->args[2]);
}

static Value define_smoothstep(const BuiltinCall *call) {
    Value along = binary(call, MOTE_OP_sub, call->args[2], call->args[0]);
    Value span = binary(call, MOTE_OP_sub, call->args[1], call->args[0]);
    Value t = unary(call, MOTE_OP_saturate, binary(call, MOTE_OP_div, along, span));
    Value ease = binary(call, MOTE_OP_sub, number(call, 3), binary(call, MOTE_OP_mul, number(call, 2), t));
    return binary(call, MOTE_OP_mul, binary(call, MOTE_OP_mul, t, t), ease);
}

static Value define_rsqrt(const BuiltinCall *call) {
    return binary(call, MOTE_OP_div, number(call, 1), unary(call, MOTE_OP_sqrt, call->args[0]));
}

static Value define_radians(const BuiltinCall *call) {
    return binary(call, MOTE_OP_mul, call->args[0], number(call, 0.017453292519943295F));
}

static Value define_degrees(const BuiltinCall *call) {
    return binary(call, MOTE_OP_mul, call->args[0], number(call, 57.29577951308232F));
}

static Value define_dot(const BuiltinCall *call) {
    return mote_scalar(mote_dot(call->ir, call->args[0], call->args[1]));
}

static Value define_cross(const BuiltinCall *call) { return mote_cross(call->ir, call->args[0], call->args[1]); }
static Value define_length(const BuiltinCall *call) { return length_of(call, call->args[0]); }
static Value define_normalize(const BuiltinCall *call) { return mote_normalize(call->ir, call->args[0]); }
static Value define_transpose(const BuiltinCall *call) { return mote_transpose(call->args[0]); }
static Value define_rotate(const BuiltinCall *call) { return mote_rotate(call->ir, call->args[0], call->args[1]); }

static Value define_distance(const BuiltinCall *call) {
    return length_of(call, binary(call, MOTE_OP_sub, call->args[0], call->args[1]));
}

static Value define_reflect(const BuiltinCall *call) {
    Value twice = binary(call, MOTE_OP_mul, number(call, 2), define_dot(call));
    return binary(call, MOTE_OP_sub, call->args[0], binary(call, MOTE_OP_mul, twice, call->args[1]));
}

// As in HLSL: a scalar scales, two vectors give their dot product, and a vector on the left is a row.
static Value define_mul(const BuiltinCall *call) {
    IrGraph *ir = call->ir;
    SourceLocation location = call->syntax->location;
    Value a = call->args[0];
    Value b = call->args[1];
    bool scales = a.type.width == 1 || b.type.width == 1;
    if (scales || (a.type.width < MATRIX_WIDTH && b.type.width < MATRIX_WIDTH)) {
        MoteType type = mote_common_type(ir, a.type, b.type, location);
        a = mote_convert(ir, a, type, location);
        b = mote_convert(ir, b, type, location);
        if (scales || type.width == 0) {
            return binary(call, type.scalar == MOTE_INT ? MOTE_OP_int_mul : MOTE_OP_mul, a, b);
        }
        return mote_scalar(mote_dot(ir, a, b));
    }
    Value matrix = a.type.width == MATRIX_WIDTH ? a : mote_transpose(b);
    Value other = a.type.width == MATRIX_WIDTH ? b : a;
    other = other.type.width == MATRIX_WIDTH ? other : mote_convert(ir, other, mote_floats(ROW_WIDTH), location);
    return mote_is_value(other) ? mote_transform(ir, matrix, other) : other;
}

// Returns the rotation about an axis by an angle. The axis may have any length.
static Value define_quaternion(const BuiltinCall *call) {
    Value half = binary(call, MOTE_OP_mul, call->args[1], number(call, 0.5F));
    Value axis = define_normalize(call);
    Value quaternion = binary(call, MOTE_OP_mul, axis, unary(call, MOTE_OP_sin, half));
    quaternion.parts[3] = unary(call, MOTE_OP_cos, half).parts[0];
    quaternion.type.width = 4;
    return quaternion;
}

static Value define_quaternion_mul(const BuiltinCall *call) {
    return mote_quaternion_mul(call->ir, call->args[0], call->args[1]);
}

static const Builtin BUILTINS[] = {
    // clang-format off
    {"clamp", "nnn", define_clamp}, {"lerp", "fff", define_lerp}, {"smoothstep", "fff", define_smoothstep},
    {"rsqrt", "f", define_rsqrt}, {"radians", "f", define_radians}, {"degrees", "f", define_degrees},
    {"dot", "nn", define_dot}, {"cross", "33", define_cross}, {"length", "f", define_length},
    {"distance", "ff", define_distance}, {"normalize", "f", define_normalize}, {"reflect", "ff", define_reflect},
    {"mul", "??", define_mul}, {"transpose", "m", define_transpose}, {"quaternion", "31", define_quaternion},
    {"quaternion_mul", "44", define_quaternion_mul}, {"rotate", "43", define_rotate},
    {"random", "", mote_random_unit}, {"random", "ff", mote_random}, {"random_int", "ii", mote_random_int},
    // clang-format on
};

// The operators that are functions of the language.
static const MoteOp FUNCTION_OPS[] = {
#define MOTE_FUNCTION(number, ...) number,
#include "opcodes/ops.def"
};

enum { BUILTIN_COUNT = sizeof BUILTINS / sizeof *BUILTINS, FUNCTION_OP_COUNT = sizeof FUNCTION_OPS / sizeof(MoteOp) };

// Functions that are one operator

static const char *function_name(MoteOp op) {
    const char *name = mote_op_info(op)->name;
    return name[0] == 'i' && strncmp(name, "int_", 4) == 0 ? name + 4 : name;
}

// Returns the overload that takes `scalar`, or else the first overload, or else MOTE_OP_COUNT.
static MoteOp find_operator(const char *name, MoteScalar scalar) {
    MoteOp found = MOTE_OP_COUNT;
    for (uint32_t i = 0; i < FUNCTION_OP_COUNT; i++) {
        MoteOp op = FUNCTION_OPS[i];
        const char *own = function_name(op);
        if (own[0] == name[0] && mote_streq(own, name) &&
            (found == MOTE_OP_COUNT || (MoteScalar)mote_op_info(op)->signature.sources[0].kind == scalar)) {
            found = op;
        }
    }
    return found;
}

// Returns the type of an operator's sources, for arguments of `width` components. There are no vectors of bools.
static MoteType source_type(MoteOp op, uint32_t width) {
    const MoteSignature *signature = &mote_op_info(op)->signature;
    MoteOperandRule rule = signature->sources[0];
    assert(signature->sources[1].width == 0 || (signature->sources[1].kind == rule.kind && rule.width == 1));
    bool is_componentwise = rule.width == 1 && signature->result.kind != MOTE_KIND_BOOL;
    return (MoteType){(MoteScalar)rule.kind, is_componentwise ? width : rule.width};
}

static Value define_operator(const BuiltinCall *call) {
    MoteOp op = find_operator(call->syntax->name, call->args[0].type.scalar);
    const MoteSignature *signature = &mote_op_info(op)->signature;
    if (signature->sources[0].width == 1) {
        return binary(call, op, call->args[0], signature->sources[1].width > 0 ? call->args[1] : MOTE_NO_VALUE);
    }
    Node *node = mote_apply(call->ir, op, mote_pack(call->ir, call->args[0].parts, call->args[0].type.width), NULL);
    Value value = mote_splat(node, signature->result.width);
    for (uint32_t i = 0; value.type.width > 1 && i < value.type.width; i++) {
        value.parts[i] = mote_extract(call->ir, node, i);
    }
    return value;
}

// Calls

// Returns the type that a letter of Builtin.parameters stands for, given the argument's type and the common type.
static MoteType parameter_type(const char *name, char letter, MoteType own, MoteType common) {
    switch (letter) {
    case 'o': return source_type(find_operator(name, common.scalar), common.width);
    case 'f': return mote_floats(common.width);
    case 'i': return mote_ints(common.width);
    case 'n': return common.scalar == MOTE_INT ? common : mote_floats(common.width);
    case 'm': return mote_floats(MATRIX_WIDTH);
    case '?': return own.scalar == MOTE_INT ? own : mote_floats(own.width);
    default: return mote_floats((uint32_t)(letter - '0'));
    }
}

static Value call_builtin(Lowering *lowering, const Builtin *builtin, const Syntax *call) {
    uint32_t count = (uint32_t)strlen(builtin->parameters);
    if (!mote_check_arguments(lowering, call, count, count)) {
        return MOTE_NO_VALUE;
    }
    Value *args = mote_new_array(lowering->heap, count, sizeof *args);
    MoteType common = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Syntax *argument = call->arguments.items[i];
        SourceLocation location = mote_consumer_or(argument->location, argument->location);
        args[i] = mote_lower_expression(lowering, argument);
        bool is_shared = i > 0 && strchr("fino", builtin->parameters[i]);
        common = is_shared ? mote_common_type(lowering->ir, common, args[i].type, location) : args[i].type;
    }
    for (uint32_t i = 0; i < count; i++) {
        MoteType type = parameter_type(call->name, builtin->parameters[i], args[i].type, common);
        args[i] = mote_convert(lowering->ir, args[i], type, ((const Syntax *)call->arguments.items[i])->location);
        if (!mote_is_value(args[i])) {
            return MOTE_NO_VALUE;
        }
    }
    return builtin->define(&(BuiltinCall){lowering, lowering->ir, call, args});
}

bool mote_call_builtin(Lowering *lowering, const Syntax *call, Value *result) {
    // These stand for any operator with one source, and for any with two.
    static const Builtin operators[] = {{"", "o", define_operator}, {"", "oo", define_operator}};
    MoteOp op = find_operator(call->name, MOTE_FLOAT);
    const Builtin *found = op == MOTE_OP_COUNT ? NULL : &operators[mote_op_info(op)->signature.sources[1].width];
    // The overload with this many parameters is chosen, or else the last one.
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++) {
        bool fits = found && strlen(found->parameters) == call->arguments.count;
        found = !fits && mote_streq(BUILTINS[i].name, call->name) ? &BUILTINS[i] : found;
    }
    *result = found ? call_builtin(lowering, found, call) : MOTE_NO_VALUE;
    return found != NULL;
}

void mote_suggest_builtins(Suggestion *suggestion) {
    // Of two names that are equally near, the first is suggested, so these common ones are offered first. A new
    // function needs no entry here.
    static const char *const preferred[] = {
        // clang-format off
        "abs", "sign", "min", "max", "clamp", "saturate", "lerp", "step", "smoothstep", "floor", "ceil", "round", "trunc",
        "frac", "fmod", "sqrt", "rsqrt", "pow", "exp", "exp2", "log", "log2", "sin", "cos", "tan", "asin", "acos", "atan",
        "atan2", NULL,
        // clang-format on
    };
    for (uint32_t i = 0; preferred[i]; i++) {
        mote_suggest(suggestion, preferred[i]);
    }
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++) {
        mote_suggest(suggestion, BUILTINS[i].name);
    }
    for (uint32_t i = 0; i < FUNCTION_OP_COUNT; i++) {
        mote_suggest(suggestion, function_name(FUNCTION_OPS[i]));
    }
}
