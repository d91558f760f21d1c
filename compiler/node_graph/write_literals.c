// Writes constant numbers and vectors as the literals that pins hold.
#include "compiler/node_graph/write.h"
#include "opcodes/dialect_c.h"

typedef struct Literal {
    MoteType type; // Its width is 0 if the expression is not a literal.
    uint32_t words[MATRIX_WIDTH];
} Literal;

// A negative zero stays an operator, since JavaScript would write it back as 0.
static Literal scalar_of(const Syntax *syntax) {
    if (syntax->kind == SYNTAX_LITERAL) {
        return (Literal){syntax->type, {syntax->bits}};
    }
    const Syntax *number = syntax->kind == SYNTAX_UNARY && mote_streq(syntax->op_token, "-") ? syntax->operand : syntax;
    if (number->kind == SYNTAX_LITERAL && number->type.scalar == MOTE_INT) {
        return (Literal){number->type, {0U - number->bits}};
    }
    if (number->kind == SYNTAX_LITERAL && number->type.scalar == MOTE_FLOAT && number->bits != 0) {
        return (Literal){number->type, {bits_of(-float_of(number->bits))}};
    }
    return (Literal){.type.width = 0};
}

static Literal literal_of(const Syntax *syntax) {
    uint32_t count = syntax->arguments.count;
    if (syntax->kind != SYNTAX_CONSTRUCT || (count != 1 && count != syntax->type.width)) {
        return scalar_of(syntax);
    }
    Literal literal = {.type = syntax->type};
    for (uint32_t i = 0; i < literal.type.width; i++) {
        Literal part = scalar_of(syntax->arguments.items[i % count]);
        bool converts = part.type.scalar == MOTE_INT && literal.type.scalar == MOTE_FLOAT;
        if (part.type.width == 0 || (part.type.scalar != literal.type.scalar && !converts)) {
            return (Literal){.type.width = 0};
        }
        literal.words[i] = converts ? bits_of((float)(int32_t)part.words[0]) : part.words[0];
    }
    return literal;
}

static Json *write_scalar(Heap *heap, MoteScalar scalar, uint32_t word) {
    if (scalar == MOTE_BOOL) {
        return mote_new_json(heap, JSON_KIND_BOOL, word ? "true" : "false");
    }
    char digits[MOTE_FLOAT_TEXT_SIZE];
    return mote_new_json(heap, JSON_KIND_NUMBER,
                         scalar == MOTE_INT ? mote_format(heap, "%d", (int32_t)word)
                                            : mote_format(heap, "%s", mote_spell_float(digits, float_of(word))));
}

Json *mote_write_literal(Heap *heap, const Syntax *expression) {
    Literal literal = literal_of(expression);
    MoteType type = literal.type;
    if (type.width == 0) {
        return NULL;
    }
    Json *value = mote_new_json(heap, JSON_KIND_ARRAY, "");
    bool looks_like_ints = type.scalar == MOTE_FLOAT;
    for (uint32_t i = 0; i < type.width; i++) {
        mote_json_add(heap, value, NULL, write_scalar(heap, type.scalar, literal.words[i]));
        looks_like_ints &= truncf(float_of(literal.words[i])) == float_of(literal.words[i]);
    }
    value = type.width == 1 ? value->items.items[0] : value;
    if (!looks_like_ints) {
        return value;
    }
    Json *typed = mote_new_json(heap, JSON_KIND_OBJECT, "");
    mote_json_add_string(heap, typed, "type", mote_type_name(type));
    mote_json_add(heap, typed, "value", value);
    return typed;
}
