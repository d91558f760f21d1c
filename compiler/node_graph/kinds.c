// The table of node kinds. docs/graph.schema.json is generated from it, and a test checks docs/graphs.md against it.
#include "compiler/node_graph/kinds.h"

// clang-format off
#define VALUE(name, syntax, traits, required, ...) {name, ROLE_VALUE, syntax, "", traits, required, {__VA_ARGS__}, {0}}
#define UNARY(name, op_token) {name, ROLE_VALUE, SYNTAX_UNARY, op_token, 0, 1, {"a"}, {0}}
#define BINARY(name, op_token) {name, ROLE_VALUE, SYNTAX_BINARY, op_token, 0, 2, {"a", "b"}, {0}}
#define COMPOUND(name, op_token) {name, ROLE_VALUE, SYNTAX_BINARY, op_token, CAN_ASSIGN, 2, {"a", "b"}, {0}}
#define ACTION(name, syntax, traits, required, ...) {name, ROLE_ACTION, syntax, "", traits, required, {__VA_ARGS__}, {"next"}}

static const GraphNodeKind KINDS[] = {
    {"start", ROLE_START, SYNTAX_ERROR, "", 0, 0, {0}, {"next"}},
    {"result", ROLE_RESULT, SYNTAX_ERROR, "", 0, 1, {"value"}, {0}},

    VALUE("value", SYNTAX_LITERAL, NEEDS_VALUE, 0, NULL),
    VALUE("get", SYNTAX_NAME, NEEDS_NAME, 0, NULL),
    VALUE("element", SYNTAX_INDEX, NEEDS_NAME | TAKES_MEMBER, 1, "index"),
    VALUE("call", SYNTAX_CALL, NEEDS_NAME | TAKES_MEMBER | LETTERED_PINS, 0, NULL),
    VALUE("make", SYNTAX_CONSTRUCT, NEEDS_TYPE | LETTERED_PINS, 0, NULL),
    VALUE("swizzle", SYNTAX_MEMBER, NEEDS_MEMBER, 1, "value"),
    VALUE("component", SYNTAX_INDEX, 0, 2, "value", "index"),
    VALUE("select", SYNTAX_CONDITIONAL, 0, 3, "test", "then", "else"),

    UNARY("negate", "-"), UNARY("not", "!"), UNARY("bit_not", "~"),
    COMPOUND("add", "+"), COMPOUND("subtract", "-"), COMPOUND("multiply", "*"), COMPOUND("divide", "/"),
    COMPOUND("remainder", "%"), COMPOUND("bit_and", "&"), COMPOUND("bit_or", "|"), COMPOUND("bit_xor", "^"),
    COMPOUND("shift_left", "<<"), COMPOUND("shift_right", ">>"),
    BINARY("less", "<"), BINARY("less_or_equal", "<="), BINARY("greater", ">"), BINARY("greater_or_equal", ">="),
    BINARY("equal", "=="), BINARY("not_equal", "!="), BINARY("and", "&&"), BINARY("or", "||"),

    ACTION("declare", SYNTAX_VARIABLE, NEEDS_NAME | NEEDS_TYPE | TAKES_CONSTANT | GIVES_VARIABLE, 0, "value"),
    ACTION("set", SYNTAX_ASSIGN, NEEDS_NAME | TAKES_MEMBER | TAKES_OPERATOR, 1, "value", "index", "component"),
    ACTION("module", SYNTAX_CALL, NEEDS_NAME | TAKES_ALIAS | NAMED_PINS, 0, NULL),
    ACTION("emit", SYNTAX_EMIT, NEEDS_WORD, 0, "count"),
    ACTION("send", SYNTAX_SEND, NEEDS_WORD | NAMED_PINS, 0, NULL),
    ACTION("return", SYNTAX_RETURN, 0, 0, "value"),
    ACTION("break", SYNTAX_BREAK, 0, 0, NULL),
    ACTION("continue", SYNTAX_CONTINUE, 0, 0, NULL),
    ACTION("kill", SYNTAX_KILL, 0, 0, NULL),
    ACTION("finish", SYNTAX_FINISH, 0, 0, NULL),
    {"spawn", ROLE_ACTION, SYNTAX_CALL, "spawn", 0, 1, {"count", "at"}, {"next"}},
    {"spawn_rate", ROLE_ACTION, SYNTAX_CALL, "spawn_rate", 0, 1, {"rate", "from", "to"}, {"next"}},
    {"block", ROLE_ACTION, SYNTAX_BLOCK, "", 0, 0, {0}, {"next", "body"}},
    {"branch", ROLE_ACTION, SYNTAX_IF, "", 0, 1, {"test"}, {"next", "then", "else"}},
    {"loop", ROLE_ACTION, SYNTAX_FOR, "", 0, 0, {"test"}, {"next", "first", "body", "step"}},
    {"neighbor_loop", ROLE_ACTION, SYNTAX_FOR_IN, "", NEEDS_WORD | NEEDS_OF | GIVES_VARIABLE, 2, {"position", "radius"},
     {"next", "body"}},
};
// clang-format on

enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

const GraphNodeKind *mote_node_kind(uint32_t index) { return index < KIND_COUNT ? &KINDS[index] : NULL; }

const GraphNodeKind *mote_kind_named(const char *name) {
    for (uint32_t i = 0; i < KIND_COUNT; i++) {
        if (mote_streq(KINDS[i].name, name)) {
            return &KINDS[i];
        }
    }
    return NULL;
}

const GraphNodeKind *mote_kind_of_syntax(SyntaxKind syntax, const char *op_token) {
    for (uint32_t i = 0; i < KIND_COUNT; i++) {
        if (KINDS[i].syntax == syntax && mote_streq(KINDS[i].op_token, op_token)) {
            return &KINDS[i];
        }
    }
    return NULL;
}
