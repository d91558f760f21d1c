// The syntax tree, which all source forms share.
#ifndef MOTE_COMPILER_SYNTAX_SYNTAX_H
#define MOTE_COMPILER_SYNTAX_SYNTAX_H

#include "compiler/base/compiler.h"
#include "vm/declarations.h"

enum { MATRIX_WIDTH = 16, ROW_WIDTH = 4 }; // The components of a float4x4, the widest type, and of one of its rows.

enum { FIRST_DECLARATION = 64 }; // It is above every SyntaxKind that is not a declaration.

// The comment beside each kind shows its source form, with the names of the members of Syntax that it uses.
typedef enum SyntaxKind {
    SYNTAX_ERROR, // It stands for text that did not parse.

    // Expressions.
    SYNTAX_LITERAL,     // A scalar of `type`, whose value is `bits`.
    SYNTAX_STRING,      // "text"
    SYNTAX_NAME,        // name, with all its dots, since only lowering can tell where a swizzle begins
    SYNTAX_MEMBER,      // object.name
    SYNTAX_INDEX,       // object[index]
    SYNTAX_CALL,        // name(arguments) as alias; also a statement
    SYNTAX_CONSTRUCT,   // type(arguments)
    SYNTAX_UNARY,       // op_token operand
    SYNTAX_BINARY,      // left op_token right
    SYNTAX_CONDITIONAL, // condition ? then_branch : else_branch
    SYNTAX_ARGUMENT,    // name: value
    SYNTAX_KEY,         // time: value
    SYNTAX_LIST,        // { items }

    // Statements.
    SYNTAX_BLOCK,    // { items }; in a node graph also an expression, which gives `value`
    SYNTAX_SHARED,   // name = value; the variable that holds an output pin with several links
    SYNTAX_VARIABLE, // type name = value; also an input of a function or module, and a column of a table
    SYNTAX_ASSIGN,   // target op_token= value; the token is empty in a plain assignment
    SYNTAX_IF,       // if (condition) then_branch else else_branch
    SYNTAX_FOR,      // for (init; condition; increment) body; `items` are shared values that begin each pass
    SYNTAX_FOR_IN,   // for (type name in query) body
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_RETURN, // return value
    SYNTAX_KILL,
    SYNTAX_FINISH,
    SYNTAX_EMIT,        // emit name(arguments)
    SYNTAX_SEND,        // send name(arguments)
    SYNTAX_INSTRUCTION, // name arguments; `origin` is the text of the `//@` comment above it
    SYNTAX_SETUP,       // setup { items }

    // The inputs of a function or module that are not plain variables.
    SYNTAX_CURVE_INPUT, // curve type name = value
    SYNTAX_TABLE_INPUT, // table_kind name = value

    // Declarations, which follow MoteDeclarationKind. The arguments of a declaration are its settings. The name
    // of a render stage is its kind of renderer.
    SYNTAX_IMPORT = FIRST_DECLARATION + MOTE_DECLARATION_IMPORT,         // import "text"
    SYNTAX_CONSTANT = FIRST_DECLARATION + MOTE_DECLARATION_CONSTANT,     // const type name = value; also a statement
    SYNTAX_USER = FIRST_DECLARATION + MOTE_DECLARATION_USER,             // user type name = value
    SYNTAX_USER_ARRAY = FIRST_DECLARATION + MOTE_DECLARATION_USER_ARRAY, // user type[] name = value (a list)
    SYNTAX_CURVE = FIRST_DECLARATION + MOTE_DECLARATION_CURVE,           // curve type name = value (a list of keys)
    SYNTAX_FUNCTION = FIRST_DECLARATION + MOTE_DECLARATION_FUNCTION,     // type name(inputs) body
    SYNTAX_MODULE = FIRST_DECLARATION + MOTE_DECLARATION_MODULE,         // module name(inputs) body
    SYNTAX_TABLE = FIRST_DECLARATION + MOTE_DECLARATION_TABLE,           // table_kind name(arguments) { items }
    SYNTAX_STAGE = FIRST_DECLARATION + MOTE_DECLARATION_STAGE,           // stage_kind name(arguments) body
    SYNTAX_REPEAT = FIRST_DECLARATION + MOTE_DECLARATION_REPEAT,         // repeat(arguments) { items }
    SYNTAX_LISTENER = FIRST_DECLARATION + MOTE_DECLARATION_LISTENER,     // on name(arguments)
    SYNTAX_BOUNDS = FIRST_DECLARATION + MOTE_DECLARATION_BOUNDS,         // bounds(arguments)
} SyntaxKind;

// The type of an expression's output pin. Either a graph declares it and lowering checks it, or lowering records it.
typedef struct PinType {
    MoteType type; // Its width is 0 until it is known.
    bool is_declared;
    bool varies; // The type differs between the uses of a module.
} PinType;

typedef struct Syntax Syntax;

// A node of the tree. Read only the members that SyntaxKind lists for its kind. The optional ones may be NULL. No kind
// uses two members of one union; they overlap because an array can have a million literals.
struct Syntax {
    SyntaxKind kind;
    union {
        uint32_t bits;
        uint32_t variant; // The variant of any declaration: one of the next two, or 0.
        MoteTableKind table_kind;
        MoteStageKind stage_kind;
    };
    SourceLocation location;
    MoteType type;
    PinType *pin; // It is NULL unless a graph declares the type, or the compiler records types.
    union {
        const char *name, *text, *op_token; // It is "" for a kind that uses none of them.
    };
    union {
        const char *alias, *origin;
    };
    Syntax *condition;
    union {
        Syntax *left, *object, *target, *time, *then_branch, *init;
    };
    union {
        Syntax *right, *operand, *index, *value, *else_branch, *increment, *query;
    };
    Syntax *body;
    union {
        List arguments, inputs;
    };
    List items;
};

Syntax *mote_new_syntax(Compiler *compiler, SyntaxKind kind, SourceLocation location);

// Returns the kind of syntax that a row of vm/declarations.def is parsed into.
static inline SyntaxKind mote_syntax_kind(const MoteDeclaration *row) { return FIRST_DECLARATION + row->kind; }

// Returns the type that a word names, or a type of width 0.
MoteType mote_type_named(const char *word);
// Returns whether no name may begin with this word.
bool mote_is_reserved(const char *word);

// Appends a file's declarations to the list. Returns false if a declaration does not parse. A statement that does not
// parse is reported but is no failure, so that lowering can find more errors.
bool mote_parse(Compiler *compiler, SourceFile *file, List *declarations);

// Returns the declarations of the stock modules.
List mote_parse_stock(Compiler *compiler);

// Returns a hint for a message about a call's argument count. It is empty unless a comma looks like a decimal comma.
const char *mote_comma_hint(const Syntax *call);

#endif
