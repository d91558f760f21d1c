// The model: the symbol tables of an effect, and what lowering has learned about it so far.
//
// The model is filled in two ways. mote_declare_effect enters the top-level declarations once: constants, parameters,
// curves, tables and stages. Constants and settings may refer to one another in any order, so each is evaluated on
// demand, and its Progress detects cycles.
//
// The rest is found only by lowering. A statement such as `float Particles.Heat;` declares a name for the whole effect,
// even for the lines above it, and an attribute gets storage only if some stage needs it stored. So the driver iterates
// to a fixed point: it lays out what is known, lowers every stage, and repeats while a pass sets `declared_more` or
// `needs_more`. Only the last pass's IR and messages count, and earlier passes may see slots that are out of date.
//
// A member named `record` points to the part of the MoteEffect that its owner fills in.
#ifndef MOTE_COMPILER_MODEL_MODEL_H
#define MOTE_COMPILER_MODEL_MODEL_H

#include "compiler/ir/ir.h"
#include "compiler/syntax/syntax.h"
#include "vm/builtins.h"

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
    uint32_t slot;     // Its first slot in its layout, as of the latest mote_lay_out.
    Table *array;      // For a User array, the table that holds it.
    const char *owner; // For an Output, the path of the module use that declares it.
    bool is_optional;  // For a column of a point cloud or a mesh, it is left out, since no stage has read it so far.

    // These members are for attributes. Render streams have `is_stored` and `builtin` too.
    bool is_named;                     // Some stage refers to it.
    bool is_stored;                    // It has slots. An attribute without slots always has its default value.
    const MoteAttribute *builtin;      // The built-in attribute that it is or starts as, or NULL.
    Variable *copies[COPY_KIND_COUNT]; // Its Initial and Previous copies, each NULL until it is named.
    Variable *original;                // For a copy, the attribute that it is a copy of.

    // Its components in the stage being lowered. They are valid only if `generation` is that of the Lowering.
    SsaVariable *ssa;
    uint32_t generation;
};

// The variables of one namespace, by name and in the order of declaration.
typedef struct VariableSet {
    Map by_name;
    List all;
    Emitter *emitter; // For attributes and Source, which have undeclared names too, their emitter.
} VariableSet;

// How far the resolution of a declaration has come. Meeting one that has only begun means a cycle.
typedef enum Progress { PROGRESS_NONE, PROGRESS_BEGUN, PROGRESS_DONE, PROGRESS_FAILED } Progress;

// A top-level name.
typedef struct Symbol {
    const Syntax *syntax;
    Progress progress;   // For a function or a module, PROGRESS_BEGUN means that it is being inlined.
    uint32_t least_work; // For a function or a module, a lower bound on the work of a call, or 0 until it is known.
    uint32_t *words;     // The value of a constant.
    uint32_t curve;      // For a curve, its first entry in effect->curve_columns.
    Table *table;
} Symbol;

// The top-level names of the effect, or those of the stock modules. Modules are kept apart, since they
// are called only as statements.
typedef struct Globals {
    Map symbols;
    List all;
    Map modules;
    List all_modules;
} Globals;

struct Table {
    Symbol *symbol;
    MoteTable *record;
    uint32_t index;        // Its index in effect->tables.
    uint32_t first_column; // The index of its first slot in effect->columns.
    VariableSet columns;   // For an emitter, only the declared attributes, which hide built-in ones.
    Emitter *emitter;      // The emitter that it is, or that it indexes as neighbours, or NULL.
    uint32_t given_slots;  // For a mesh, the slots that its data has, which may be more or fewer than are read.
    Table *parts[MOTE_PART_KIND_COUNT]; // Those that it has so far, in the order of their kinds (see vm/parts.h).
};

struct Emitter {
    Table *table;
    MoteEmitter *record;
    Variable builtins[MOTE_ATTRIBUTE_COUNT];
    List attributes;             // All its attributes: built-in ones, declared ones, and copies.
    VariableSet values;          // The Emitter namespace.
    VariableSet declared_source; // The Source names that are declared with a type.
    VariableSet source;          // What particle_spawn reads, in the order of its slots.
    List parents;                // The emitters that emit into it.
    bool is_indexed;             // A neighbour table indexes it, so its position must be stored.
    bool is_sorted_by_age;       // A renderer sorts it by age, so its age must be stored.
    bool has_ribbons;            // A renderer joins its particles into ribbons.
    Map alias_counts;            // How often its stages have used each module in this pass, to number the aliases.
    List recalls;                // The values of the last step that its stages have read in this pass.
};

typedef struct Stage {
    const Syntax *syntax; // It is NULL if the effect leaves the stage out.
    const Syntax *repeat; // The `repeat` that the stage opens, or NULL.
    MoteStage *record;
    SourceLocation location;
    Emitter *emitter; // It is NULL for a system stage.
    Table *table;     // The table that it runs over, or NULL if it runs on the host.
    VariableSet transients;
    VariableSet locals;       // The Local namespace. Each name is prefixed with the path of its module use.
    VariableSet outputs;      // The Output namespace. Each name is prefixed with the path of its module use.
    VariableSet streams;      // The Render namespace.
    Variable *visible;        // In a render stage, the built-in Render.Visible. It is stored once it is written.
    Map stock_uses;           // How often the stage uses each stock module.
    VariableSet setup_locals; // In assembly, the Local namespace of the setup.
    IrGraph *ir;              // It is NULL for a stage in assembly.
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
    SourceLocation start; // The start of the main file.
    Globals own;
    Globals stock;
    uint32_t curve_column_count; // The number of components of the curves so far.
    VariableSet user;
    VariableSet system;
    VariableSet transients; // The Transient names of all stages together.
    List tables;
    List emitters;
    List stages;      // The stages in source order, which is the order in which module uses get their aliases.
    Map alias_counts; // As in Emitter, for the system stages.

    uint32_t stock_use_count; // The sum, over all stages, of the uses of stock modules that are known.

    // The state of the current lowering pass.
    bool declared_more;                 // The pass has found a new declaration.
    bool needs_more;                    // The pass has found a new need.
    struct Lowering *constant_lowering; // The context in which `evaluate` works, made on first use.
    uint32_t generation;                // The number of Lowering contexts made so far.
    uint32_t depth;                     // The depth of lowering's recursion.
    uint64_t work;                      // The number of expressions and statements lowered.
};

// Declarations

// Fills in the effect, except for its programs and the layouts that depend on them.
void mote_declare_effect(Model *model, List declarations);
// Returns the names of the stock modules. They are parsed only on first use, because parsing them takes longer than
// compiling a small effect.
const Globals *mote_stock_globals(Model *model);
// The part of mote_declare_effect that is for stages, renderers, listeners and bounds. The tables must be resolved.
void mote_declare_stages(Model *model, List declarations);
// Evaluates a constant, or the settings and contents of a table, unless that is done. Returns false if the declaration
// has an error. `requester` is where a circular definition is reported.
bool mote_resolve_symbol(Model *model, Symbol *symbol, SourceLocation requester);
// The part of mote_resolve_symbol that is for tables. Nothing else may call it.
bool mote_resolve_table(Model *model, Table *table);

// Returns a part of a mesh or a texture, and adds it to the effect unless it is there. Returns NULL after an error.
Table *mote_add_part(Model *model, Table *owner, MoteTableKind kind, SourceLocation location);
// Keeps an optional column in the effect. Since a mesh's layout has no gaps, that also keeps those before it.
void mote_use_column(Model *model, const Table *table, Variable *column);

// The part of mote_resolve_table that is for a texture whose declaration has `storage`.
bool mote_resolve_unbaked_texture(Model *model, Table *table);
// Embeds the imported textures that no program of the linked effect reads, or makes them external, as the
// compilation's options say.
void mote_choose_texture_storage(Model *model);

// Named arguments and settings

// Returns the choices, which end with NULL, in the form "a, b or c".
const char *mote_list_choices(Heap *heap, const char *const *choices);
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
    NAMESPACE_STACK_CONTEXT, // The last namespace in which a name may continue with `Module.`.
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
// Returns the index of suggestion->name among the words, which end with NULL. Otherwise it returns MOTE_NONE, and has
// offered every word to the suggestion.
uint32_t mote_find_word(const char *const *words, Suggestion *suggestion);
// Checks that a declaration does not take the name of a namespace.
bool mote_name_is_free(Compiler *compiler, const Syntax *declaration);

// Adds a variable with a copy of `name`. It lasts for the whole compilation.
Variable *mote_add_variable(Model *model, VariableSet *names, const char *name, MoteType type, SourceLocation location);
static inline Variable *mote_find_variable(const VariableSet *names, const char *name) {
    return mote_find_name(&names->by_name, name);
}
void mote_suggest_variables(Suggestion *suggestion, const VariableSet *names);
// Gives the variables consecutive slots in the order of the list, and describes them in `layout`.
void mote_pack_layout(Model *model, MoteLayout *layout, List variables);

// Gives slots to all the variables that are known so far.
void mote_lay_out(Model *model);
// Makes the data of each point cloud and mesh match the last layout, which has left out the optional columns.
void mote_drop_optional_columns(Model *model);
// Forgets which attributes and Source names are needed. A pass that met a new declaration may have misread a name
// before it saw that declaration.
void mote_reset_needs(Model *model);

#endif
