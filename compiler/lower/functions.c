// The built-in functions: a row each, and for those that are no single operator, their definition.
#include "compiler/lower/lower.h"

typedef struct Call {
    Lowering *lowering;
    IrGraph *ir;
    const Syntax *syntax;
    const Value *arguments;
} Call;

typedef struct Builtin {
    const char *name;
    // A letter an argument. Of one width, that of the widest: `f` floats, `i` ints, `n` ints if all are and else
    // floats. Of their own: `1`, `3` or `4` floats, `m` a matrix, `?` any numbers.
    const char *takes;
    Value (*define)(const Call *call);
    MoteOp on_floats; // Where there is no definition.
    MoteOp on_ints;
} Builtin;

static Value number(const Call *call, float value) { return mote_scalar(mote_float(call->ir, value)); }
static Value unary(const Call *call, MoteOp op, Value a) { return mote_each(call->ir, op, a, MOTE_NO_VALUE); }
static Value binary(const Call *call, MoteOp op, Value a, Value b) { return mote_each(call->ir, op, a, b); }

static Value length_of(const Call *call, Value vector) {
    return unary(call, MOTE_OP_sqrt, mote_scalar(mote_dot(call->ir, vector, vector)));
}

static Value define_clamp(const Call *call) {
    const Value *is = call->arguments;
    bool of_ints = is[0].type.scalar == MOTE_INT;
    Value raised = binary(call, of_ints ? MOTE_OP_int_max : MOTE_OP_max, is[0], is[1]);
    return binary(call, of_ints ? MOTE_OP_int_min : MOTE_OP_min, raised, is[2]);
}

static Value define_lerp(const Call *call) {
    return mote_lerp(call->ir, call->arguments[0], call->arguments[1], call->arguments[2]);
}

static Value define_smoothstep(const Call *call) {
    const Value *is = call->arguments;
    Value along = binary(call, MOTE_OP_sub, is[2], is[0]);
    Value span = binary(call, MOTE_OP_sub, is[1], is[0]);
    Value t = unary(call, MOTE_OP_saturate, binary(call, MOTE_OP_div, along, span));
    Value ease = binary(call, MOTE_OP_sub, number(call, 3), binary(call, MOTE_OP_mul, number(call, 2), t));
    return binary(call, MOTE_OP_mul, binary(call, MOTE_OP_mul, t, t), ease);
}

static Value define_rsqrt(const Call *call) {
    return binary(call, MOTE_OP_div, number(call, 1), unary(call, MOTE_OP_sqrt, call->arguments[0]));
}

static Value define_radians(const Call *call) {
    return binary(call, MOTE_OP_mul, call->arguments[0], number(call, 0.017453292519943295F));
}

static Value define_degrees(const Call *call) {
    return binary(call, MOTE_OP_mul, call->arguments[0], number(call, 57.29577951308232F));
}

static Value define_dot(const Call *call) {
    return mote_scalar(mote_dot(call->ir, call->arguments[0], call->arguments[1]));
}

static Value define_cross(const Call *call) { return mote_cross(call->ir, call->arguments[0], call->arguments[1]); }
static Value define_length(const Call *call) { return length_of(call, call->arguments[0]); }
static Value define_normalize(const Call *call) { return mote_normalize(call->ir, call->arguments[0]); }
static Value define_transpose(const Call *call) { return mote_transpose(call->arguments[0]); }
static Value define_rotate(const Call *call) { return mote_rotate(call->ir, call->arguments[0], call->arguments[1]); }

static Value define_distance(const Call *call) {
    return length_of(call, binary(call, MOTE_OP_sub, call->arguments[0], call->arguments[1]));
}

static Value define_reflect(const Call *call) {
    Value twice = binary(call, MOTE_OP_mul, number(call, 2), define_dot(call));
    return binary(call, MOTE_OP_sub, call->arguments[0], binary(call, MOTE_OP_mul, twice, call->arguments[1]));
}

// As in HLSL: a scalar scales, two vectors give their dot product, and a vector on the left is a row.
static Value define_mul(const Call *call) {
    IrGraph *ir = call->ir;
    SourceLocation location = call->syntax->location;
    Value a = call->arguments[0];
    Value b = call->arguments[1];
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

static Node *of_point(const Call *call, MoteOp op) {
    return mote_apply(call->ir, op, mote_pack(call->ir, call->arguments[0].parts, 3), NULL);
}

static Value define_noise(const Call *call) { return mote_scalar(of_point(call, MOTE_OP_noise)); }

static Value define_curl_noise(const Call *call) {
    Node *flow = of_point(call, MOTE_OP_curl_noise);
    Value value = {.type = mote_floats(3)};
    for (uint32_t i = 0; i < 3; i++) {
        value.parts[i] = mote_extract(call->ir, flow, i);
    }
    return value;
}

// The axis may have any length.
static Value define_quaternion(const Call *call) {
    Value half = binary(call, MOTE_OP_mul, call->arguments[1], number(call, 0.5F));
    Value axis = define_normalize(call);
    Value quaternion = binary(call, MOTE_OP_mul, axis, unary(call, MOTE_OP_sin, half));
    quaternion.parts[3] = unary(call, MOTE_OP_cos, half).parts[0];
    quaternion.type.width = 4;
    return quaternion;
}

static Value define_quaternion_mul(const Call *call) {
    return mote_quaternion_mul(call->ir, call->arguments[0], call->arguments[1]);
}

static Value define_random_unit(const Call *call) { return mote_random_unit(call->lowering); }

static Value define_random(const Call *call) {
    return mote_random(call->lowering, call->arguments[0], call->arguments[1]);
}

static Value define_random_int(const Call *call) {
    return mote_random_int(call->lowering, call->arguments[0], call->arguments[1]);
}

// clang-format off
#define FLOATS(name, takes) {#name, takes, NULL, MOTE_OP_##name, 0}
#define NUMBERS(name, takes) {#name, takes, NULL, MOTE_OP_##name, MOTE_OP_int_##name}
#define DEFINED(name, takes) {#name, takes, define_##name, 0, 0}

static const Builtin BUILTINS[] = {
    NUMBERS(abs, "n"), NUMBERS(sign, "n"), NUMBERS(min, "nn"), NUMBERS(max, "nn"), DEFINED(clamp, "nnn"),
    FLOATS(saturate, "f"), DEFINED(lerp, "fff"), FLOATS(step, "ff"), DEFINED(smoothstep, "fff"),
    FLOATS(floor, "f"), FLOATS(ceil, "f"), FLOATS(round, "f"), FLOATS(trunc, "f"), FLOATS(frac, "f"), FLOATS(fmod, "ff"),
    FLOATS(sqrt, "f"), DEFINED(rsqrt, "f"), FLOATS(pow, "ff"),
    FLOATS(exp, "f"), FLOATS(exp2, "f"), FLOATS(log, "f"), FLOATS(log2, "f"),
    FLOATS(sin, "f"), FLOATS(cos, "f"), FLOATS(tan, "f"), FLOATS(asin, "f"), FLOATS(acos, "f"), FLOATS(atan, "f"),
    FLOATS(atan2, "ff"), DEFINED(radians, "f"), DEFINED(degrees, "f"),
    DEFINED(dot, "nn"), DEFINED(cross, "33"), DEFINED(length, "f"), DEFINED(distance, "ff"), DEFINED(normalize, "f"),
    DEFINED(reflect, "ff"), DEFINED(mul, "??"), DEFINED(transpose, "m"),
    DEFINED(quaternion, "31"), DEFINED(quaternion_mul, "44"), DEFINED(rotate, "43"),
    {"random", "", define_random_unit, 0, 0}, DEFINED(random, "ff"), DEFINED(random_int, "ii"),
    {"hash", "i", NULL, 0, MOTE_OP_hash}, DEFINED(noise, "3"), DEFINED(curl_noise, "3"),
};
// clang-format on

enum { BUILTIN_COUNT = sizeof BUILTINS / sizeof *BUILTINS };

// `widest` is the common type of all arguments.
static MoteType type_taken(char letter, MoteType own, MoteType widest) {
    switch (letter) {
    case 'f': return mote_floats(widest.width);
    case 'i': return mote_ints(widest.width);
    case 'n': return widest.scalar == MOTE_INT ? widest : mote_floats(widest.width);
    case 'm': return mote_floats(MATRIX_WIDTH);
    case '?': return own.scalar == MOTE_INT ? own : mote_floats(own.width);
    default: return mote_floats((uint32_t)(letter - '0'));
    }
}

static Value call_builtin(Lowering *lowering, const Builtin *builtin, const Syntax *syntax) {
    IrGraph *ir = lowering->ir;
    uint32_t count = (uint32_t)strlen(builtin->takes);
    if (!mote_check_arguments(lowering, syntax, count, count)) {
        return MOTE_NO_VALUE;
    }
    Value *arguments = mote_new_array(lowering->heap, count, sizeof *arguments);
    MoteType widest = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Syntax *argument = syntax->arguments.items[i];
        arguments[i] = mote_lower_expression(lowering, argument);
        bool is_shared = i > 0 && strchr("fin", builtin->takes[i]);
        widest = is_shared ? mote_common_type(ir, widest, arguments[i].type,
                                              mote_consumer_or(argument->location, argument->location))
                           : arguments[i].type;
    }
    for (uint32_t i = 0; i < count; i++) {
        MoteType type = type_taken(builtin->takes[i], arguments[i].type, widest);
        arguments[i] = mote_convert(ir, arguments[i], type, ((const Syntax *)syntax->arguments.items[i])->location);
        if (!mote_is_value(arguments[i])) {
            return MOTE_NO_VALUE;
        }
    }
    if (builtin->define) {
        return builtin->define(&(Call){lowering, ir, syntax, arguments});
    }
    MoteOp op = arguments[0].type.scalar == MOTE_INT ? builtin->on_ints : builtin->on_floats;
    return mote_each(ir, op, arguments[0], count > 1 ? arguments[1] : MOTE_NO_VALUE);
}

bool mote_call_builtin(Lowering *lowering, const Syntax *call, Value *result) {
    const Builtin *found = NULL;
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++) {
        bool fits = found && strlen(found->takes) == call->arguments.count;
        found = !fits && mote_streq(BUILTINS[i].name, call->name) ? &BUILTINS[i] : found;
    }
    if (found) {
        *result = call_builtin(lowering, found, call);
    }
    return found != NULL;
}

void mote_suggest_builtins(Suggestion *suggestion) {
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++) {
        mote_suggest(suggestion, BUILTINS[i].name);
    }
}
