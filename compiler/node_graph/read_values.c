// Reads the literals and names that pins and declarations hold.
#include <stdlib.h>

#include "compiler/node_graph/read.h"
#include "opcodes/dialect_c.h"

static Syntax *error_syntax(Compiler *compiler, const Json *json) {
    return mote_new_syntax(compiler, SYNTAX_ERROR, mote_json_location(json));
}

static bool is_spelled_as_int(const Json *json) {
    return json->kind == JSON_KIND_NUMBER && !strpbrk(json->text, ".eE");
}

// Accepts a fraction of zeros, because some JSON writers spell every number with a point.
static uint32_t read_int(Compiler *compiler, const Json *json) {
    char *rest = NULL;
    long long integer = strtoll(json->text, &rest, 10);
    if (rest[strspn(rest, ".0")] != '\0') {
        mote_error_at(compiler, mote_json_location(json), "an int is written in plain digits, and has no fraction");
    } else if (integer < INT32_MIN || integer > INT32_MAX) {
        mote_error_at(compiler, mote_json_location(json),
                      "this number is past the limit of an int, 2147483647; a float needs a point, or its type");
    }
    return (uint32_t)integer;
}

static uint32_t read_float(Compiler *compiler, const Json *json) {
    float value = mote_parse_float(json->text, json->size);
    if (!isfinite(value)) {
        mote_error_at(compiler, mote_json_location(json), "this number is past the limit of a float, 3.4028235e38");
    }
    return bits_of(value);
}

static Syntax *read_scalar(Compiler *compiler, const Json *json, MoteScalar scalar) {
    if (!mote_json_is(compiler, json, scalar == MOTE_BOOL ? JSON_KIND_BOOL : JSON_KIND_NUMBER)) {
        return error_syntax(compiler, json);
    }
    Syntax *literal = mote_new_syntax(compiler, SYNTAX_LITERAL, mote_json_location(json));
    literal->type = (MoteType){scalar, 1};
    if (scalar == MOTE_BOOL) {
        literal->bits = mote_streq(json->text, "true") ? UINT32_MAX : 0;
    } else {
        literal->bits = scalar == MOTE_INT ? read_int(compiler, json) : read_float(compiler, json);
    }
    return literal;
}

// Returns the type that a literal's spelling implies. Its width is 0 for an array that is not a vector or a matrix.
static MoteType spelled_type(const Json *json) {
    if (json->kind != JSON_KIND_ARRAY) {
        MoteScalar number = is_spelled_as_int(json) ? MOTE_INT : MOTE_FLOAT;
        return (MoteType){json->kind == JSON_KIND_BOOL ? MOTE_BOOL : number, 1};
    }
    uint32_t count = json->items.count;
    if (count < 2 || count > ROW_WIDTH) {
        return (MoteType){MOTE_FLOAT, count == MATRIX_WIDTH ? MATRIX_WIDTH : 0};
    }
    MoteType type = {MOTE_INT, count};
    for (uint32_t i = 0; i < count; i++) {
        type.scalar = is_spelled_as_int(json->items.items[i]) ? type.scalar : MOTE_FLOAT;
    }
    return type;
}

Syntax *mote_read_literal(Compiler *compiler, const Json *json, MoteType type) {
    type = type.width > 0 ? type : spelled_type(json);
    if (type.width == 1) {
        return read_scalar(compiler, json, type.scalar);
    }
    if (type.width == 0) {
        mote_error_at(compiler, mote_json_location(json), "a vector has 2 to 4 numbers and a matrix 16, not %u",
                      json->items.count);
        return error_syntax(compiler, json);
    }
    if (json->kind != JSON_KIND_ARRAY || json->items.count != type.width) {
        mote_error_at(compiler, mote_json_location(json), "%s takes an array of %u numbers", mote_type_name(type),
                      type.width);
        return error_syntax(compiler, json);
    }
    Syntax *vector = mote_new_syntax(compiler, SYNTAX_CONSTRUCT, mote_json_location(json));
    vector->type = type;
    for (uint32_t i = 0; i < type.width; i++) {
        mote_push(&compiler->heap, &vector->arguments, read_scalar(compiler, json->items.items[i], type.scalar));
    }
    return vector;
}

Syntax *mote_read_pin_value(Compiler *compiler, Json *json) {
    if (json->kind == JSON_KIND_STRING) {
        Syntax *name = mote_new_syntax(compiler, SYNTAX_NAME, mote_json_location(json));
        name->name = mote_checked_name(compiler, mote_checked_text(compiler, json), name->location);
        return name;
    }
    if (json->kind != JSON_KIND_OBJECT) {
        return mote_read_literal(compiler, json, (MoteType){0});
    }
    MemberReader members = mote_open_members(compiler, json);
    MoteType type = mote_get_type(&members, NEED_REQUIRED);
    const Json *value = mote_get_member(&members, "value", NEED_REQUIRED);
    mote_close_members(&members);
    return value ? mote_read_literal(compiler, value, type) : error_syntax(compiler, json);
}

Syntax *mote_read_value(Compiler *compiler, Json *json) {
    if (!json) {
        return NULL;
    }
    return mote_json_member(json, "nodes") ? mote_read_value_graph(compiler, json)
                                           : mote_read_pin_value(compiler, json);
}
