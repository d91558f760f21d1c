// Parses expressions, with precedence climbing for the binary operators.
#include "compiler/syntax/parser.h"

static Syntax *parse_unary(Parser *parser);

// Returns whether the expression can continue. In assembly, a new line outside parentheses ends the instruction.
static bool line_continues(const Parser *parser) {
    return !parser->in_assembly || !parser->token.starts_line || parser->open_parentheses > 0;
}

static Syntax *parse_nested(Parser *parser, Syntax *(*rule)(Parser *)) {
    mote_nest(parser);
    Syntax *syntax = rule(parser);
    mote_unnest(parser);
    return syntax;
}

// argument = (dotted-name ":")? expression
static Syntax *parse_argument(Parser *parser) {
    Syntax *argument = mote_parse_expression(parser);
    if (argument->kind == SYNTAX_NAME && mote_accept(parser, ":")) {
        argument->kind = SYNTAX_ARGUMENT;
        argument->value = mote_parse_expression(parser);
    }
    return argument;
}

// arguments = "(" (argument ",")* argument? ")"
List mote_parse_arguments(Parser *parser) {
    List arguments = {0};
    mote_expect(parser, "(");
    while (mote_list_continues(parser, arguments.count, ")")) {
        mote_add_syntax(parser, &arguments, parse_nested(parser, parse_argument));
    }
    return arguments;
}

static Syntax *parse_literal(Parser *parser, MoteScalar scalar, uint32_t bits) {
    Syntax *literal = mote_start_syntax(parser, SYNTAX_LITERAL);
    literal->type = (MoteType){scalar, 1};
    literal->bits = bits;
    if (mote_streq(parser->token.text, "2147483648") && !mote_token_is(&parser->previous, "-")) {
        mote_error_at(parser->compiler, literal->location, "this number is past the limit of an int, 2147483647");
    }
    mote_advance(parser);
    return literal;
}

// parenthesized = "(" expression ")" | "(" type ")" unary
// The opening parenthesis has been consumed.
static Syntax *parse_parenthesized(Parser *parser) {
    if (mote_peek_type(parser) && mote_token_is(&parser->next, ")")) {
        Syntax *cast = mote_start_syntax(parser, SYNTAX_CONSTRUCT);
        cast->type = mote_parse_type(parser);
        mote_advance(parser);
        mote_add_syntax(parser, &cast->arguments, parse_unary(parser));
        return cast;
    }
    Syntax *inner = mote_parse_expression(parser);
    mote_expect(parser, ")");
    return inner;
}

// primary = number | string | "true" | "false" | parenthesized | type arguments | dotted-name arguments?
static Syntax *parse_primary(Parser *parser) {
    TokenKind kind = parser->panicking ? TOKEN_BAD : parser->token.kind;
    if (kind == TOKEN_INT || kind == TOKEN_FLOAT) {
        return parse_literal(parser, kind == TOKEN_INT ? MOTE_INT : MOTE_FLOAT, parser->token.bits);
    }
    if (mote_peek(parser, "true") || mote_peek(parser, "false")) {
        return parse_literal(parser, MOTE_BOOL, mote_peek(parser, "true") ? UINT32_MAX : 0);
    }
    if (mote_accept(parser, "(")) {
        return parse_nested(parser, parse_parenthesized);
    }
    Syntax *syntax = mote_start_syntax(parser, SYNTAX_ERROR);
    if (kind == TOKEN_STRING) {
        syntax->kind = SYNTAX_STRING;
        syntax->text = parser->token.text;
        mote_advance(parser);
    } else if (mote_peek_type(parser)) {
        syntax->kind = SYNTAX_CONSTRUCT;
        syntax->type = mote_parse_type(parser);
        syntax->arguments = mote_parse_arguments(parser);
    } else if (kind == TOKEN_WORD) {
        mote_parse_dotted_name(parser, syntax);
        syntax->kind = line_continues(parser) && mote_peek(parser, "(") ? SYNTAX_CALL : SYNTAX_NAME;
        syntax->arguments = syntax->kind == SYNTAX_CALL ? mote_parse_arguments(parser) : syntax->arguments;
    } else {
        mote_report_expected(parser, "a value");
    }
    return syntax;
}

// postfix = primary ("[" expression "]" | "." dotted-name)*
static Syntax *parse_postfix(Parser *parser) {
    uint32_t nesting = parser->nesting;
    Syntax *syntax = parse_primary(parser);
    while (mote_peek(parser, "[") || mote_peek(parser, ".")) {
        Syntax *outer = mote_new_syntax(parser->compiler, SYNTAX_INDEX, syntax->location);
        outer->object = syntax;
        syntax = outer;
        mote_nest(parser);
        if (mote_accept(parser, "[")) {
            outer->index = mote_parse_expression(parser);
            mote_expect(parser, "]");
        } else {
            mote_advance(parser);
            outer->kind = SYNTAX_MEMBER;
            mote_parse_dotted_name(parser, outer);
        }
    }
    parser->nesting = nesting;
    return syntax;
}

// unary = ("-" | "+" | "!" | "~") unary | postfix
static Syntax *parse_unary(Parser *parser) {
    if (!mote_peek_any(parser, (const char *const[]){"-", "+", "!", "~", NULL})) {
        return parse_postfix(parser);
    }
    Syntax *unary = mote_start_syntax(parser, SYNTAX_UNARY);
    unary->op_token = parser->token.text;
    mote_advance(parser);
    unary->operand = parse_nested(parser, parse_unary);
    return unary;
}

// Returns the precedence of the current token, from 1 for the loosest, or 0 if it is not a binary operator.
static uint32_t precedence(const Parser *parser) {
    static const char *const levels[][5] = {
        {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="},
        {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
    for (uint32_t level = 0; line_continues(parser) && level < sizeof levels / sizeof *levels; level++) {
        if (mote_peek_any(parser, levels[level])) {
            return level + 1;
        }
    }
    return 0;
}

// binary = unary (operator unary)*
// It consumes only operators whose precedence is above `min_precedence`, so all of them associate to the left.
static Syntax *parse_binary(Parser *parser, uint32_t min_precedence) {
    Syntax *left = parse_unary(parser);
    for (uint32_t level = precedence(parser); level > min_precedence; level = precedence(parser)) {
        Syntax *binary = mote_start_syntax(parser, SYNTAX_BINARY);
        binary->op_token = parser->token.text;
        mote_advance(parser);
        binary->left = left;
        binary->right = parse_binary(parser, level);
        left = binary;
    }
    return left;
}

// expression = binary ("?" expression ":" expression)?
Syntax *mote_parse_expression(Parser *parser) {
    Syntax *condition = parse_binary(parser, 0);
    if (!line_continues(parser) || !mote_accept(parser, "?")) {
        return condition;
    }
    Syntax *conditional = mote_new_syntax(parser->compiler, SYNTAX_CONDITIONAL, parser->previous.location);
    conditional->condition = condition;
    conditional->then_branch = parse_nested(parser, mote_parse_expression);
    mote_expect(parser, ":");
    conditional->else_branch = parse_nested(parser, mote_parse_expression);
    return conditional;
}
