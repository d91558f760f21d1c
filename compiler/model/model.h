// What an effect declares, and what lowering has learned about it so far.
//
// A declaration holds before the place where it is written, and whether an attribute is stored depends on every stage.
// So all stages are lowered again until a pass learns nothing, and only that pass's graphs and messages count.
#ifndef MOTE_COMPILER_MODEL_MODEL_H
#define MOTE_COMPILER_MODEL_MODEL_H

#include "compiler/ir/ir.h"
#include "compiler/syntax/syntax.h"
#include "vm/words.h"

typedef struct Variable Variable;
typedef struct Table Table;
typedef struct Emitter Emitter;

// The copies that can be kept of an attribute: Particles.Initial.X and Particles.Previous.X.
typedef enum CopyKind { COPY_INITIAL, COPY_PREVIOUS, COPY_KIND_COUNT } CopyKind;
static inline const char *mote_copy_prefix(CopyKind kind) { return kind == COPY_INITIAL ? "Initial" : "Previous"; }

// A name in a namespace, or a column of a table.
struct Variable {
    const char *name;
    MoteType type;
    SourceLocation location;
    uint32_t slot;
    Table *array;      // Of a User array.
    const char *owner; // Of an Output: the path of the module use.

    // Of an attribute.
    bool is_named;
    bool is_stored;
    const MoteAttribute *builtin;
    Variable *copies[COPY_KIND_COUNT];
    Variable *original; // Of a copy.

    // Its value in the stage being lowered, if that is number `generation`.
    SsaVariable *ssa;
    uint32_t generation;
};

typedef struct VariableSet {
    Map by_name;
    List all;
    Emitter *emitter; // Set if these are its attributes or its Source names, which have members that nobody declared.
} VariableSet;

typedef enum Progress { PROGRESS_NONE, PROGRESS_BEGUN, PROGRESS_DONE, PROGRESS_FAILED } Progress;

// A top-level name.
typedef struct Symbol {
    const Syntax *syntax;
    Progress progress; // Of working out a constant's value or a table's settings, or of inlining a routine.
    uint32_t *words;   // Of a constant.
    uint32_t curve;    // Its first entry of effect->curve_columns.
    Table *table;
} Symbol;

// The effect has one, and the stock modules another. Modules are called where nothing else can be, so they stand apart.
typedef struct Globals {
    Map symbols;
    List all;
    Map modules;
    List all_modules;
} Globals;

struct Table {
    Symbol *symbol;
    MoteTable *record;
    uint32_t index;
    uint32_t first_column; // In effect->columns.
    VariableSet columns;   // Of an emitter: the attributes that the effect declares, which hide built-in ones.
    Emitter *emitter;      // Itself, or the one that neighbours index.
};

struct Emitter {
    Table *table;
    MoteEmitter *record;
    Variable builtins[MOTE_ATTRIBUTE_COUNT];
    List attributes; // All of them: built-in, declared, and copies.
    VariableSet values;
    VariableSet declared_source;
    VariableSet source; // What particle_spawn reads, in the order of its slots.
    List parents;       // The emitters that emit into it.
    bool is_indexed;
    bool is_sorted_by_age;
    Map alias_counts;
};

typedef struct Stage {
    const Syntax *syntax; // NULL if the effect leaves it out.
    const Syntax *repeat; // If it opens one.
    MoteStage *record;
    SourceLocation location;
    Emitter *emitter;
    Table *table;
    VariableSet transients;
    VariableSet locals; // These two, under the path of their module use.
    VariableSet outputs;
    VariableSet streams;
    Map stock_uses;           // How often it uses each stock module.
    VariableSet setup_locals; // Of assembly.
    IrGraph *ir;              // NULL in assembly.
} Stage;

typedef struct Model Model;

// Evaluates a constant expression, converts it to `type` unless that is NULL, and stores its components `stride` words
// apart. Returns the value's type. After an error, the type has width 0 and the words are unchanged.
//
// Constants and settings can use the whole language, so lowering evaluates them. The driver supplies this function, and
// the model knows nothing of lowering.
typedef MoteType ConstantEvaluator(Model *model, const Syntax *expression, const MoteType *type, uint32_t *words,
                                   size_t stride);

struct Model {
    Compiler *compiler;
    ConstantEvaluator *evaluate;
    MoteEffect *effect;
    SourceLocation start; // Of the main file.
    Globals own;
    Globals stock;
    uint32_t curve_column_count; // The number of components of the curves so far.
    VariableSet user;
    VariableSet system;
    VariableSet transients; // Of any stage.
    List tables;
    List emitters;
    List stages; // In the order of the source, in which module uses get their aliases.
    Map alias_counts;

    uint32_t stock_use_count; // The sum, over all stages, of the uses of stock modules that are known.

    // The state of the current lowering pass.
    bool declared_more;                 // The pass has found a new declaration.
    bool needs_more;                    // The pass has found a new need.
    struct Lowering *constant_lowering; // The context in which `evaluate` works, made on first use.
    uint32_t generation;
    uint32_t depth; // Of the recursion of lowering.
    uint64_t work;
};

// Declarations

// Fills in the effect, but for its programs and the layouts that depend on those.
void mote_declare_effect(Model *model, List declarations);
// Parsed when it is first asked for, since that takes longer than compiling a small effect.
const Globals *mote_stock(Model *model);
void mote_declare_stages(Model *model, List declarations);
// Evaluates a constant, or the settings and contents of a table, unless that is done. Returns false if the declaration
// has an error. `requester` is where a circular definition is reported.
bool mote_resolve_symbol(Model *model, Symbol *symbol, SourceLocation requester);
// The part of mote_resolve_symbol that is for tables. It runs once for each.
bool mote_resolve_table(Model *model, Table *table);

// Named arguments and settings

// Checks that every argument has a name from `known`, which ends with NULL, and that none is given twice.
void mote_check_argument_names(Compiler *compiler, const Syntax *owner, const char *const *known);
// Returns the value of a named argument, or NULL.
const Syntax *mote_find_argument(const Syntax *owner, const char *name);
// Returns the value of a named argument, or reports that it is missing and returns NULL.
const Syntax *mote_require_argument(Compiler *compiler, const Syntax *owner, const char *name);
// Checks the settings of a declaration against vm/declarations.def, and stores their values in the holder's records. A
// setting that is missing or wrong gets its default. Operands are left to lowering.
void mote_resolve_settings(Model *model, const Syntax *declaration, MoteHolder holder);
// Returns the table that `value` names if it can serve as one of `kind`, or reports an error and returns NULL. `table`
// is what the name means in the caller's scope, or NULL to look the name up among the effect's declarations.
Table *mote_find_table(Model *model, const Syntax *value, Table *table, MoteTableKind kind);

// Names and layouts

typedef enum Namespace {
    NAMESPACE_PARTICLES,
    NAMESPACE_EMITTER,
    NAMESPACE_SYSTEM,
    NAMESPACE_TRANSIENT,
    NAMESPACE_STACK_CONTEXT, // The last that `Module` can follow.
    NAMESPACE_USER,
    NAMESPACE_ENGINE,
    NAMESPACE_LOCAL,
    NAMESPACE_INPUT,
    NAMESPACE_OUTPUT,
    NAMESPACE_RENDER,
    NAMESPACE_SOURCE,
    NAMESPACE_CELL, // The channels of the grid that the stage runs over, under the grid's name.
    NAMESPACE_NONE,
} Namespace;

// Returns the namespace that the first word of a dotted name is, or NAMESPACE_NONE.
Namespace mote_namespace_of(const char *name);
const char *mote_namespace_word(Namespace space);
// Checks that a declaration does not take the name of a namespace.
bool mote_name_is_free(Compiler *compiler, const Syntax *declaration);

Variable *mote_add_variable(Model *model, VariableSet *names, const char *name, MoteType type, SourceLocation location);
static inline Variable *mote_find_variable(const VariableSet *names, const char *name) {
    return mote_find_name(&names->by_name, name);
}
void mote_suggest_variables(Suggestion *suggestion, const VariableSet *names);
// Gives the variables their slots, in this order.
void mote_pack_layout(Model *model, MoteLayout *layout, List variables);

// Gives slots to what is known so far.
void mote_lay_out(Model *model);
// What a pass needed may have come from names that it misread, before it saw their declarations.
void mote_reset_needs(Model *model);

#endif
