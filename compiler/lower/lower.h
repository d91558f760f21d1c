// Lowering: a stage's syntax becomes its graph. Names are resolved, types checked, and calls inlined on the way.
//
// C leaves the order of a call's arguments open, and the order of nodes decides the bytes of a .mtfx. So no call here
// has two arguments that make nodes, other than constants and inputs.
#ifndef MOTE_COMPILER_LOWER_LOWER_H
#define MOTE_COMPILER_LOWER_LOWER_H

#include "compiler/lower/value.h"
#include "compiler/model/model.h"

typedef struct Frame Frame;

// A stage's own statements, or one use of a module.
typedef struct ModuleUse {
    const char *path;                 // Of aliases; empty for the stage.
    const Region *region;             // Where it began.
    Map *alias_counts;                // Of the modules that it calls, by name.
    Map aliases;                      // Of those, in this stage.
    uint32_t draw_count;              // Of random numbers.
    struct ModuleUse *pending_callee; // The use whose arguments are being worked out, and which counts their draws.
} ModuleUse;

typedef struct Loop {
    struct Loop *outer;    // In the same frame.
    SsaVariable continues; // False after `break` or `return`.
    bool returns;
    SsaVariable pass;
    Node *outer_key;
} Loop;

// A body being lowered: of the stage, a module or a function.
struct Frame {
    const Syntax *routine; // NULL for the stage.
    List inputs;           // Bindings.
    Loop *loop;
    SsaVariable reachable; // False after any jump, until the place that it leads to.
    SsaVariable returned;
    SsaVariable *result;
    bool is_stock;
    bool is_pure; // It sees no namespace: a function, or a constant.
};

// A variable of a block, or an input.
typedef struct Binding {
    const char *name;
    const Frame *frame;
    struct Binding *shadowed; // By this one.
    uint32_t number;          // In `scope`.
    MoteType type;
    SsaVariable *ssa;
    Symbol *resource;        // A curve or table, in place of SSA variables.
    const char *write_error; // Why it cannot be assigned; NULL if it can.
} Binding;

typedef struct Scope {
    uint32_t first; // Its first binding.
    const Region *region;
} Scope;

typedef struct Lowering {
    Model *model;
    Compiler *compiler;
    Heap *heap;
    IrGraph *ir;
    Stage *stage;
    uint32_t generation;
    bool in_assembly; // SSA variables then hold the slots that instructions name, and never change.
    bool in_count;
    uint32_t work;

    Frame *frame;
    uint32_t call_depth;
    ModuleUse *use;
    Map bindings; // The innermost of each name.
    List scope;   // All that are open.
    Scope innermost;

    Node *random_key;
    SsaVariable killed;
} Lowering;

static inline MoteStageKind mote_stage_kind(const Lowering *lowering) { return lowering->stage->record->kind; }
static inline bool mote_over_particles(const Lowering *lowering) {
    return lowering->stage->table && lowering->stage->table->record->kind == MOTE_TABLE_EMITTER;
}
static inline bool mote_over_grid(const Lowering *lowering) {
    return lowering->stage->table && !mote_over_particles(lowering);
}

// stage.c

Lowering *mote_begin_lowering(Model *model, Stage *stage);
IrGraph *mote_lower_stage(Model *model, Stage *stage);
// The iterations of a simulation stage, and the times of the repeat that it opens.
void mote_lower_counts(Lowering *lowering);
// What a stream of `render` starts as.
Value mote_stream_default(Lowering *lowering, const Variable *stream);
// Whether the player writes it.
bool mote_stream_is_input(const Lowering *lowering, const Variable *stream);

// constant.c

// Lowers an expression that must fold to a constant, and converts it to `type` unless that is NULL.
Value mote_lower_constant(Model *model, const Syntax *expression, const MoteType *type);
// The model's ConstantEvaluator.
ConstantEvaluator mote_evaluate_constant;
// Finds the errors of a function that no stage calls.
void mote_check_function(Model *model, Symbol *function);

// scope.c

// These count the work and the depth of lowering against their limits.
void mote_enter(Lowering *lowering, SourceLocation location);
static inline void mote_leave(Lowering *lowering) { lowering->model->depth--; }
// New nodes come from here.
void mote_set_place(Lowering *lowering, SourceLocation location);

// Returns the one to go back to.
Scope mote_open_scope(Lowering *lowering);
void mote_close_scope(Lowering *lowering, Scope outer);
// A variable whose value was at fault is zero.
Binding *mote_bind(Lowering *lowering, const Syntax *declaration, Value value);
SsaVariable *mote_new_vector(Lowering *lowering, const Region *scope, Value value);
Value mote_read_vector(Lowering *lowering, SsaVariable *ssa, MoteType type);
void mote_write_vector(Lowering *lowering, SsaVariable *ssa, Value value);

// What the first word of a dotted name means. At most one of the two is set.
typedef struct Lookup {
    Binding *binding;
    Symbol *symbol;
    const char *rest; // The other words.
} Lookup;

Lookup mote_lookup(Lowering *lowering, const char *name);
const Globals *mote_globals(const Lowering *lowering);
void mote_suggest_in_scope(const Lowering *lowering, Suggestion *suggestion);

// namespaces.c

// A name in a namespace, resolved. After an error it has no variable.
typedef struct NameRef {
    Namespace space;
    Variable *variable;
    const char *rest; // The swizzles after it.
} NameRef;

// Any namespace but Engine and Input.
NameRef mote_resolve_name(Lowering *lowering, const Syntax *name, bool writing);
// `channel` is what follows the name of the grid that the stage runs over.
NameRef mote_resolve_channel(Lowering *lowering, const Syntax *name, const char *channel);
NameRef mote_declare(Lowering *lowering, const Syntax *declaration);
Value mote_read_reference(Lowering *lowering, NameRef reference, SourceLocation location);
// NULL, after an error, if it cannot be written here.
SsaVariable *mote_writable_ssa(Lowering *lowering, NameRef reference, SourceLocation location);
// Gives a variable its value for this run of the stage.
void mote_init_variable(Lowering *lowering, Variable *variable, Value value);

// The variable that the most leading words of `name` spell, and in `rest` the words after them.
Variable *mote_find_longest(Lowering *lowering, const VariableSet *names, const char *name, const char **rest);
// The part of a name that was meant as one, without what look like swizzles.
const char *mote_without_swizzles(Lowering *lowering, const char *name);

// attributes.c

Variable *mote_find_attribute(Lowering *lowering, Emitter *emitter, const char *name);
void mote_report_unknown_attribute(Lowering *lowering, const Emitter *emitter, const char *name,
                                   SourceLocation location);
// Notes that the effect names it, and stores it if it is written or has no one value.
void mote_use_attribute(Lowering *lowering, const Emitter *emitter, Variable *attribute, bool is_written);
Value mote_birth_value(Lowering *lowering, const Variable *attribute);
SsaVariable *mote_attribute_ssa(Lowering *lowering, Variable *attribute);
Value mote_read_attribute(Lowering *lowering, Variable *attribute);
Value mote_read_builtin(Lowering *lowering, MoteAttributeId id);
// Whether this particle has reached its lifetime.
Node *mote_has_expired(Lowering *lowering);
Value mote_read_particle(Lowering *lowering, Emitter *emitter, Variable *attribute, Node *index);

// engine.c

// `name` comes after "Engine.".
Value mote_read_engine(Lowering *lowering, const char *name, SourceLocation location);
Value mote_engine_input(Lowering *lowering, MoteEngineSlot slot);

typedef struct Pose {
    Value position;
    Value rotation;
    Value scale;
} Pose;

// As this stage sees it.
Pose mote_owner_pose(Lowering *lowering);

// expression.c

Value mote_lower_expression(Lowering *lowering, const Syntax *syntax);
// Checks or notes the type of the output pin that gives `value`, and returns that.
Value mote_check_pin(Lowering *lowering, const Syntax *syntax, Value value);
Value mote_lower_as(Lowering *lowering, const Syntax *syntax, MoteType type);
// False after an error.
Node *mote_lower_condition(Lowering *lowering, const Syntax *syntax);
// The binding that a name with no other namespace than Input stands for, or NULL. Only a wrong input is reported.
Lookup mote_lookup_plain(Lowering *lowering, const Syntax *name);
void mote_report_unknown_name(Lowering *lowering, const Syntax *name);
// How many components an index into this type picks; 0, after an error, if it cannot be indexed so.
uint32_t mote_index_stride(Lowering *lowering, MoteType type, Value index, SourceLocation location);

// operators.c

Value mote_lower_unary(Lowering *lowering, const Syntax *syntax);
Value mote_lower_binary(Lowering *lowering, const Syntax *syntax);
Value mote_lower_conditional(Lowering *lowering, const Syntax *syntax);
// The operator is the syntax's name.
Value mote_apply_binary(Lowering *lowering, const Syntax *syntax, Value a, Value b);

// functions.c, random.c

// Whether the name is one's. If so, `result` is its value.
bool mote_call_builtin(Lowering *lowering, const Syntax *call, Value *result);
void mote_suggest_builtins(Suggestion *suggestion);
Node *mote_stage_random_key(Lowering *lowering);

// A call of a built-in function.
typedef struct Call {
    Lowering *lowering;
    IrGraph *ir;
    const Syntax *syntax;
    const Value *args; // The arguments, converted to the types of the parameters.
} Call;

// These define random(), random(low, high) and random_int(low, high).
Value mote_random_unit(const Call *call);
Value mote_random(const Call *call);
Value mote_random_int(const Call *call);

// calls.c

// In a graph, the first pin that a call lacks, or else the last that it has.
SourceLocation mote_miscounted_pin(Lowering *lowering, const Syntax *call, bool lacks);
// Checks that the arguments have no names, and are from `min` to `max`.
bool mote_check_arguments(Lowering *lowering, const Syntax *call, uint32_t min, uint32_t max);
// The value of a call's one argument.
Value mote_only_argument(Lowering *lowering, const Syntax *call, MoteType type);
Value mote_lower_call(Lowering *lowering, const Syntax *call);
// With no call, its arguments are values that nothing is known of.
Value mote_inline_function(Lowering *lowering, Symbol *function, const Syntax *call);
void mote_lower_call_statement(Lowering *lowering, const Syntax *call);
void mote_begin_frame(Lowering *lowering, Frame *frame, const Syntax *routine);

// stock.c

void mote_count_stock_use(Lowering *lowering, const char *module);
// Whether the call is of a function that only the stock modules have. If so, `result` is its value.
bool mote_call_stock_function(Lowering *lowering, const Syntax *call, Value *result);

// mesh.c

Value mote_mesh_method(Lowering *lowering, const Table *mesh, const Syntax *call, const char *method);

// tables.c

// The table that a dotted name begins with, a User array too, and in `rest` the other words. NULL if it is none.
Table *mote_table_named(Lowering *lowering, const Syntax *name, const char **rest);
bool mote_table_is_readable(Lowering *lowering, Table *table, SourceLocation location);
// The column that `name` begins with, or NULL after an error. An empty name means a table's only column.
Variable *mote_find_column(Lowering *lowering, Table *table, const char *name, SourceLocation location,
                           const char **rest);
MoteOperand mote_column_operand(const Table *table, const Variable *column);
Value mote_read_row(Lowering *lowering, const Table *table, const Variable *column, Node *row);
Node *mote_row_count(Lowering *lowering, const Table *table);
Value mote_table_size(Lowering *lowering, const Table *table);
// The row of a cell, by the table's edge; negative where that leaves it outside.
Node *mote_cell_row(Lowering *lowering, const Table *table, Value cell, MoteEdge edge);

// Table.property
Value mote_table_property(Lowering *lowering, Table *table, const Syntax *name, const char *property);
// Table[index].member, where the member may be empty
Value mote_table_element(Lowering *lowering, Table *table, const Syntax *index, const char *member,
                         SourceLocation location);
// Table.method(...).member, likewise
Value mote_table_method(Lowering *lowering, Table *table, const Syntax *call, const char *method, const char *member,
                        SourceLocation location);
// The pack that `within` and `nearest` take, or NULL after an error.
Node *mote_neighbor_query(Lowering *lowering, const Syntax *call);

// events.c

// A VariableFinder for the Source namespace.
Variable *mote_find_source(Lowering *lowering, Emitter *emitter, const char *name);
void mote_suggest_source(const Lowering *lowering, Suggestion *suggestion);
// Reports an operator that cannot stand in this stage.
bool mote_check_allowed(Lowering *lowering, MoteOp op, SourceLocation location);
// The emitter or event that `emit` or `send` names, or NULL after an error.
Table *mote_event_target(Lowering *lowering, MoteOp op, const Syntax *named);
// A node for each slot that the target takes: from the named arguments of `given`, or else by default.
List mote_event_payload(Lowering *lowering, Table *target, const Syntax *given);
void mote_lower_event(Lowering *lowering, const Syntax *statement);
void mote_lower_spawn(Lowering *lowering, const Syntax *call);

// assign.c

// An SSA variable that an assignment may write.
typedef struct TargetPart {
    SsaVariable *ssa;
    Node *when;         // With an index that is not constant, several SSA variables stand for one component.
    uint32_t component; // Of the value assigned.
} TargetPart;

// Its width is 0 after an error.
typedef struct Target {
    MoteType type;
    TargetPart parts[MATRIX_WIDTH];
    uint32_t part_count;
} Target;

Target mote_lower_target(Lowering *lowering, const Syntax *syntax);
void mote_lower_assignment(Lowering *lowering, const Syntax *assignment);
void mote_lower_declaration(Lowering *lowering, const Syntax *declaration);
void mote_lower_shared(Lowering *lowering, const Syntax *shared);

// statement.c

void mote_lower_block(Lowering *lowering, const Syntax *block);
bool mote_always_returns(const Syntax *statement);

#endif
