// The syntax tree, which all source forms share.
#ifndef MOTE_COMPILER_SYNTAX_SYNTAX_H
#define MOTE_COMPILER_SYNTAX_SYNTAX_H

#include "compiler/base/compiler.h"
#include "mote/effect.h"

// Beside each kind is its form, in the names of the members that it uses.
typedef enum SyntaxKind {
    SYNTAX_ERROR, // Stands for what did not parse.

    SYNTAX_LITERAL,     // `bits`, of `type`
    SYNTAX_STRING,      // "name"
    SYNTAX_NAME,        // name, with all its dots: only lowering can tell where a swizzle begins
    SYNTAX_MEMBER,      // left.name
    SYNTAX_INDEX,       // left[right]
    SYNTAX_CALL,        // name(arguments) as alias; also a statement
    SYNTAX_CONSTRUCT,   // type(arguments)
    SYNTAX_UNARY,       // name right, where the name is the operator's mark
    SYNTAX_BINARY,      // left name right
    SYNTAX_CONDITIONAL, // test ? left : right
    SYNTAX_ARGUMENT,    // name: right
    SYNTAX_KEY,         // left: right
    SYNTAX_LIST,        // { items }

    SYNTAX_BLOCK,    // { items }; in a graph also an expression, whose value is `right`
    SYNTAX_SHARED,   // A variable `name` of the value and type of `right`: an output pin with several links.
    SYNTAX_VARIABLE, // type name = right; also a function's or module's input, and a table's column
    SYNTAX_ASSIGN,   // left name= right; the name is empty or a binary operator's mark
    SYNTAX_IF,       // if (test) left else right
    SYNTAX_FOR,      // for (left; test; right) body, where left and right are blocks; `items` begin each pass
    SYNTAX_FOR_IN,   // for (int name in right) body
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_RETURN, // return right
    SYNTAX_KILL,
    SYNTAX_FINISH,
    SYNTAX_EMIT,        // emit name(arguments)
    SYNTAX_SEND,        // send name(arguments)
    SYNTAX_INSTRUCTION, // name arguments, from `origin`
    SYNTAX_SETUP,       // setup { items }

    SYNTAX_IMPORT,      // import "name"
    SYNTAX_CONSTANT,    // const type name = right; also a statement
    SYNTAX_USER,        // user type name = right
    SYNTAX_USER_ARRAY,  // user type[] name = right, a list
    SYNTAX_CURVE,       // curve type name = right, a list of keys
    SYNTAX_CURVE_INPUT, // curve type name = right, of a module
    SYNTAX_TABLE_INPUT, // grid name = right, of a module; `bits` is the MoteTableKind
    SYNTAX_FUNCTION,    // type name(arguments) body
    SYNTAX_MODULE,      // module name(arguments) body
    SYNTAX_TABLE,       // emitter name(arguments) { items }; `bits` is the MoteTableKind
    SYNTAX_STAGE,       // stage name(arguments) body; `bits` is the MoteStageKind, and a render's name is its kind
    SYNTAX_REPEAT,      // repeat(arguments) { items }
    SYNTAX_LISTENER,    // on name(arguments)
} SyntaxKind;

// The type of an expression's output pin: stated by a graph and checked by lowering, or else noted by lowering.
typedef struct PinType {
    MoteType type; // Of width 0 until it is known.
    bool is_declared;
    bool varies; // From one use of a module to another.
} PinType;

typedef struct Syntax Syntax;

// The members that a form can do without are NULL.
struct Syntax {
    SyntaxKind kind;
    uint32_t bits;
    SourceLocation location;
    MoteType type;
    PinType *pin;
    const char *name;
    union {
        const char *alias;
        const char *origin; // The `//@` comment above an instruction.
    };
    Syntax *test;
    Syntax *left;
    Syntax *right;
    Syntax *body;
    List arguments;
    List items;
};

Syntax *mote_new_syntax(Compiler *compiler, SyntaxKind kind, SourceLocation location);

// The type that a word names. Its width is 0 if the word names none.
MoteType mote_type_named(const char *word);
// Whether no name may begin with this word.
bool mote_is_reserved(const char *word);

// Adds a file's declarations to the list. It goes on past a statement that does not parse, but fails on a declaration.
bool mote_parse(Compiler *compiler, const SourceFile *file, List *declarations);

// Reads a file and all that it imports. The declarations of an import take its place, the first time it is named.
bool mote_parse_with_imports(Compiler *compiler, SourceFile *file, List *declarations);

// The declarations of the stock modules.
List mote_parse_stock(Compiler *compiler);

// What to add to a message about the number of a call's arguments: a hint if one holds a decimal comma, else "".
const char *mote_comma_hint(const Syntax *call);

#endif
