// Parses bodies: statements in the language, and instructions in assembly.
#include <assert.h>

#include "compiler/syntax/parser.h"

static void parse_statement(Parser *parser, List *block);

static bool at_declaration(const Parser *parser) {
    return (mote_peek_type(parser) && !mote_token_is(&parser->next, "(")) ||
           (mote_peek(parser, "const") && parser->next.kind == TOKEN_WORD);
}

// Parses the rest of a declaration, whose type and first name are already in `variable`.
static void parse_declarators(Parser *parser, List *block, Syntax *variable) {
    variable->value = mote_accept(parser, "=") ? mote_parse_expression(parser) : NULL;
    mote_add_syntax(parser, block, variable);
    while (parser->next.kind == TOKEN_WORD && mote_accept(parser, ",")) {
        Syntax *next = mote_start_syntax(parser, variable->kind);
        next->type = variable->type;
        mote_parse_dotted_name(parser, next);
        next->value = mote_accept(parser, "=") ? mote_parse_expression(parser) : NULL;
        mote_add_syntax(parser, block, next);
    }
}

static Syntax *parse_typed_name(Parser *parser) {
    Syntax *variable = mote_start_syntax(parser, mote_accept(parser, "const") ? SYNTAX_CONSTANT : SYNTAX_VARIABLE);
    variable->type = mote_parse_type(parser);
    mote_parse_dotted_name(parser, variable);
    return variable;
}

static bool at_increment(const Parser *parser) { return mote_peek(parser, "++") || mote_peek(parser, "--"); }

static bool at_assignment(const Parser *parser) {
    static const char *const operators[] = {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", NULL};
    return mote_peek_any(parser, operators) || at_increment(parser);
}

// Consumes an assignment operator. For `++` and `--` it also sets the value, which is 1.
static Syntax *start_assignment(Parser *parser) {
    Syntax *assignment = mote_start_syntax(parser, SYNTAX_ASSIGN);
    assignment->op_token = mote_copy(&parser->compiler->heap, parser->token.text, strlen(parser->token.text) - 1);
    if (at_increment(parser)) {
        assignment->value = mote_start_syntax(parser, SYNTAX_LITERAL);
        assignment->value->type = (MoteType){MOTE_INT, 1};
        assignment->value->bits = 1;
    }
    mote_advance(parser);
    return assignment;
}

// simple = target assign-operator expression | target ("++" | "--") | ("++" | "--") target | call ("as" word)?
static Syntax *parse_simple_statement(Parser *parser) {
    Syntax *assignment = at_increment(parser) ? start_assignment(parser) : NULL;
    if (parser->token.kind == TOKEN_WORD && parser->next.kind == TOKEN_WORD && !parser->next.starts_line) {
        mote_report_expected(parser, "a statement, or a type such as float3,");
    }
    Syntax *target = mote_parse_expression(parser);
    if (!assignment && at_assignment(parser)) {
        assignment = start_assignment(parser);
    }
    if (assignment) {
        assignment->target = target;
        assignment->value = assignment->value ? assignment->value : mote_parse_expression(parser);
        return assignment;
    }
    if (target->kind != SYNTAX_CALL) {
        mote_report_expected(parser, "'=' or '('");
    } else if (mote_accept(parser, "as")) {
        Syntax alias = {.name = ""};
        mote_parse_word(parser, &alias);
        target->alias = alias.name;
    }
    return target;
}

static void parse_simple_statements(Parser *parser, List *block, const char *closer) {
    while (mote_list_continues(parser, block->count, closer)) {
        mote_add_syntax(parser, block, parse_simple_statement(parser));
    }
}

// Parses the body of an `if` or a `for`. It is always wrapped in a block, so that its variables have a scope.
static Syntax *parse_substatement(Parser *parser) {
    if (mote_peek(parser, "{")) {
        return mote_parse_block(parser);
    }
    Syntax *block = mote_start_syntax(parser, SYNTAX_BLOCK);
    if (!parser->panicking) {
        mote_nest(parser);
        parse_statement(parser, &block->items);
        mote_unnest(parser);
    }
    return block;
}

// if = "if" "(" expression ")" statement ("else" statement)?
static void parse_if(Parser *parser, Syntax *branch) {
    for (uint32_t length = 1;; length++) {
        mote_expect(parser, "(");
        branch->condition = mote_parse_expression(parser);
        mote_expect(parser, ")");
        branch->then_branch = parse_substatement(parser);
        if (!mote_accept(parser, "else")) {
            return;
        }
        if (!mote_peek(parser, "if")) {
            branch->else_branch = parse_substatement(parser);
            return;
        }
        if (length == MOTE_MAX_DEPTH) {
            mote_fatal_at(parser->compiler, branch->location, "more 'else if' than the limit of %d", MOTE_MAX_DEPTH);
        }
        branch = branch->else_branch = mote_start_syntax(parser, SYNTAX_IF);
        mote_advance(parser);
    }
}

// for = "for" "(" ("int" word "in" expression | (declaration | simples) ";" expression? ";" simples) ")" statement
// simples = (simple ",")* simple?
static void parse_for(Parser *parser, Syntax *loop) {
    mote_expect(parser, "(");
    Syntax *variable = at_declaration(parser) ? parse_typed_name(parser) : NULL;
    if (variable && mote_accept(parser, "in")) {
        *loop = (Syntax){
            .kind = SYNTAX_FOR_IN, .location = variable->location, .type = variable->type, .name = variable->name};
        loop->query = mote_parse_expression(parser);
        mote_expect(parser, ")");
    } else {
        loop->init = mote_start_syntax(parser, SYNTAX_BLOCK);
        if (variable) {
            parse_declarators(parser, &loop->init->items, variable);
            mote_expect(parser, ";");
        } else {
            parse_simple_statements(parser, &loop->init->items, ";");
        }
        loop->condition = mote_peek(parser, ";") ? NULL : mote_parse_expression(parser);
        mote_expect(parser, ";");
        loop->increment = mote_start_syntax(parser, SYNTAX_BLOCK);
        parse_simple_statements(parser, &loop->increment->items, ")");
    }
    loop->body = parse_substatement(parser);
}

// Returns the kind of statement that the current token is the keyword of, or SYNTAX_ERROR. `kill`, `finish`, `emit` and
// `send` are not reserved, so the next token decides whether they are keywords.
static SyntaxKind keyword_statement_kind(const Parser *parser) {
    static const struct {
        const char *word;
        SyntaxKind kind;
    } keywords[] = {
        {"if", SYNTAX_IF},         {"for", SYNTAX_FOR},   {"break", SYNTAX_BREAK},   {"continue", SYNTAX_CONTINUE},
        {"return", SYNTAX_RETURN}, {"kill", SYNTAX_KILL}, {"finish", SYNTAX_FINISH}, {"emit", SYNTAX_EMIT},
        {"send", SYNTAX_SEND}};
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        SyntaxKind kind = keywords[i].kind;
        bool is_name = ((kind == SYNTAX_KILL || kind == SYNTAX_FINISH) && !mote_token_is(&parser->next, ";")) ||
                       ((kind == SYNTAX_EMIT || kind == SYNTAX_SEND) && parser->next.kind != TOKEN_WORD);
        if (mote_peek(parser, keywords[i].word) && !is_name) {
            return kind;
        }
    }
    return SYNTAX_ERROR;
}

// keyword-statement = if | for | ("break" | "continue" | "kill" | "finish" | "return" expression?) ";"
//                   | ("emit" | "send") word arguments? ";"
static Syntax *parse_keyword_statement(Parser *parser, SyntaxKind kind) {
    Syntax *statement = mote_start_syntax(parser, kind);
    mote_advance(parser);
    switch (kind) {
    case SYNTAX_IF: parse_if(parser, statement); return statement;
    case SYNTAX_FOR: parse_for(parser, statement); return statement;
    case SYNTAX_RETURN: statement->value = mote_peek(parser, ";") ? NULL : mote_parse_expression(parser); break;
    case SYNTAX_EMIT:
    case SYNTAX_SEND:
        mote_parse_word(parser, statement);
        statement->arguments = mote_peek(parser, "(") ? mote_parse_arguments(parser) : statement->arguments;
        break;
    default: break;
    }
    mote_expect(parser, ";");
    return statement;
}

// statement = block | keyword-statement | (declaration | simple)? ";"
// declaration = "const"? type dotted-name ("=" expression)? ("," dotted-name ("=" expression)?)*
static void parse_language_statement(Parser *parser, List *block) {
    SyntaxKind kind = keyword_statement_kind(parser);
    if (kind != SYNTAX_ERROR) {
        mote_add_syntax(parser, block, parse_keyword_statement(parser, kind));
    } else if (mote_peek(parser, "{")) {
        mote_add_syntax(parser, block, mote_parse_block(parser));
    } else if (mote_peek(parser, "while") && mote_token_is(&parser->next, "(")) {
        mote_error_at(parser->compiler, parser->token.location, "there is no 'while'; write 'for (; test;)'");
        parser->panicking = true;
    } else {
        if (at_declaration(parser)) {
            parse_declarators(parser, block, parse_typed_name(parser));
        } else if (!mote_peek(parser, ";")) {
            mote_add_syntax(parser, block, parse_simple_statement(parser));
        }
        mote_expect(parser, ";");
    }
}

static bool ends_instruction(const Parser *parser) {
    return parser->panicking || parser->token.starts_line || mote_peek(parser, ";") || mote_peek(parser, "}");
}

// line = "setup" block | (declaration | word (operand ("," operand)*)?) ";"?
// operand = type dotted-name | expression
static void parse_assembly_line(Parser *parser, List *block) {
    if (mote_peek(parser, "setup") && mote_token_is(&parser->next, "{")) {
        mote_advance(parser);
        Syntax *setup = mote_parse_block(parser);
        setup->kind = SYNTAX_SETUP;
        mote_add_syntax(parser, block, setup);
        return;
    }
    if (at_declaration(parser)) {
        parse_declarators(parser, block, parse_typed_name(parser));
    } else if (parser->token.kind == TOKEN_WORD) {
        Syntax *instruction = mote_start_syntax(parser, SYNTAX_INSTRUCTION);
        instruction->name = parser->token.text;
        instruction->origin = parser->origin;
        mote_advance(parser);
        for (bool more = !ends_instruction(parser); more; more = mote_accept(parser, ",")) {
            mote_add_syntax(parser, &instruction->arguments,
                            at_declaration(parser) ? parse_typed_name(parser) : mote_parse_expression(parser));
        }
        mote_add_syntax(parser, block, instruction);
    } else if (!mote_peek(parser, ";")) {
        mote_report_expected(parser, "an operator or a declaration");
    }
    if (!ends_instruction(parser)) {
        mote_report_expected(parser, "',' or the end of the line");
    }
    mote_accept(parser, ";");
}

// Recovers from an error by skipping the rest of the statement: to its semicolon, the end of its block, or a new line.
// The skipped words are recorded, so that later uses of them are not reported as unknown.
static void synchronize_statement(Parser *parser, SourceLocation start) {
    assert(parser->panicking);
    Compiler *compiler = parser->compiler;
    bool in_header = strncmp(mote_text_at(start), "for", 3) == 0;
    uint32_t braces = 0;
    parser->panicking = false;
    while (parser->token.kind != TOKEN_END && (braces > 0 || !mote_peek(parser, "}"))) {
        bool has_moved = parser->token.location.offset > start.offset;
        if (braces == 0 && has_moved && parser->token.starts_line &&
            (parser->in_assembly || !parser->open_parentheses)) {
            return;
        }
        if (parser->token.kind == TOKEN_WORD) {
            *mote_name_entry(&compiler->heap, &compiler->skipped_words, parser->token.text) = compiler;
        }
        braces += mote_peek(parser, "{");
        braces -= mote_peek(parser, "}");
        bool ends = mote_peek(parser, "}") || (mote_peek(parser, ";") && !(in_header && parser->open_parentheses > 0));
        mote_advance(parser);
        if (braces == 0 && ends && !mote_peek(parser, "else")) {
            return;
        }
    }
}

// If a statement does not parse, only the variables that it declares are kept, so that their uses give no more errors.
static void parse_statement(Parser *parser, List *block) {
    uint32_t first = block->count;
    SourceLocation start = parser->token.location;
    parser->open_parentheses = 0;
    if (parser->in_assembly) {
        parse_assembly_line(parser, block);
    } else {
        parse_language_statement(parser, block);
    }
    if (!parser->panicking || parser->token.kind == TOKEN_END) {
        return;
    }
    for (uint32_t i = first; i < block->count; i++) {
        Syntax *statement = block->items[i];
        bool declares = (statement->kind == SYNTAX_VARIABLE || statement->kind == SYNTAX_CONSTANT) && *statement->name;
        statement->kind = declares ? SYNTAX_VARIABLE : SYNTAX_ERROR;
        statement->value = NULL;
    }
    synchronize_statement(parser, start);
}

// block = "{" statement* "}"
Syntax *mote_parse_block(Parser *parser) {
    Syntax *block = mote_start_syntax(parser, SYNTAX_BLOCK);
    mote_expect(parser, "{");
    mote_nest(parser);
    while (!parser->panicking && parser->token.kind != TOKEN_END && !mote_peek(parser, "}")) {
        parse_statement(parser, &block->items);
    }
    mote_unnest(parser);
    mote_expect(parser, "}");
    return block;
}
