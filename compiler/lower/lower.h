// Lowering turns the syntax of a stage into its IR. In one walk it resolves names, checks types, splits vectors into
// scalars, and inlines calls.
//
// An expression lowers to a Value (value.h), with a node for each component. A variable is an array of SSA variables,
// so an assignment makes no node: it only changes which nodes the variable stands for. context.h has the state of the
// walk. An error is reported where it is found and gives MOTE_NO_VALUE, and the walk goes on to find more.
//
// This header has a part for each job, and a section for each file:
//
//   1. Entry points    stage.c, constant.c
//   2. Names           limits.c, scope.c, namespaces.c, attributes.c, engine.c
//   3. Expressions     expression.c, operators.c
//   4. Calls           calls.c, functions.c, random.c, stock.c, recall.c
//   5. Tables          tables.c, mesh.c, raycast.c, places.c
//   6. Statements      statement.c, assign.c, events.c, parent_place.c, source_spaces.c
//
// C leaves the order of a call's arguments open, and the order of nodes decides the bytes of a .mtfx. So no C call in
// this folder has two arguments that make nodes, other than constants and inputs.
#ifndef MOTE_COMPILER_LOWER_LOWER_H
#define MOTE_COMPILER_LOWER_LOWER_H

#include "compiler/lower/context.h"
#include "compiler/lower/value.h"

// ---- 1. Entry points ----

// stage.c

// Returns a new context, with an empty IR, in the pass's heap.
Lowering *mote_begin_lowering(Model *model, Stage *stage);
IrGraph *mote_lower_stage(Model *model, Stage *stage);
// Lowers the iterations of a simulation stage, and the times of the `repeat` that it opens, into ir->counts.
void mote_lower_counts(Lowering *lowering);
// Returns the initial value of a render stream: its attribute in world space, or zero.
Value mote_stream_default(Lowering *lowering, const Variable *stream);
// Whether the runtime supplies the stream's initial value, as it does for a ribbon's U.
bool mote_stream_is_input(const Lowering *lowering, const Variable *stream);

// constant.c

// Lowers an expression that must fold to a constant, and converts it to `type` unless that is NULL.
Value mote_lower_constant(Model *model, const Syntax *expression, const MoteType *type);
// The model's ConstantEvaluator.
ConstantEvaluator mote_evaluate_constant;
// Finds the errors of a function that no stage calls.
void mote_check_function(Model *model, Symbol *function);

// ---- 2. Names ----

// limits.c

// These bracket each expression and statement, to count work and depth against their limits.
void mote_enter_syntax(Lowering *lowering, SourceLocation location);
static inline void mote_leave_syntax(Lowering *lowering) { lowering->model->depth--; }
// Ends the compilation if inlining a function or module is certain to pass a limit.
void mote_check_call_fits(const Lowering *lowering, Symbol *routine, SourceLocation location);

// scope.c

// Sets the source line of the nodes that follow.
void mote_set_origin(Lowering *lowering, SourceLocation location);

// Opens a scope, and returns the outer one for mote_close_scope.
Scope mote_open_scope(Lowering *lowering);
void mote_close_scope(Lowering *lowering, Scope outer);
// Declares a variable in the innermost scope. It starts at zero if `value` is MOTE_NO_VALUE.
Binding *mote_bind(Lowering *lowering, const Syntax *declaration, Value value);
// These work on an array of SSA variables, one for each component.
SsaVariable *mote_init_vector(SsaVariable *ssa, const Region *scope, Value value);
SsaVariable *mote_new_vector(Lowering *lowering, const Region *scope, Value value);
Value mote_read_vector(Lowering *lowering, SsaVariable *ssa, MoteType type);
void mote_write_vector(Lowering *lowering, SsaVariable *ssa, Value value);

// What the first word of a dotted name means. At most one of `binding` and `symbol` is set.
typedef struct Lookup {
    Binding *binding;
    Symbol *symbol;
    const char *rest; // The words after the first.
} Lookup;

// Looks among the variables of the current frame, and then among the top-level names. It reports nothing.
Lookup mote_lookup(Lowering *lowering, const char *name);
// Returns the top-level names that the current frame sees: the effect's, or those of the stock modules.
const Globals *mote_globals(const Lowering *lowering);
void mote_suggest_in_scope(const Lowering *lowering, Suggestion *suggestion);

// namespaces.c

// A name in a namespace, resolved. After an error it has no variable.
typedef struct NameRef {
    Namespace space;
    Variable *variable;
    const char *rest; // The swizzles after the variable's name.
} NameRef;

// Resolves a name in any namespace except Engine and Input.
NameRef mote_resolve_name(Lowering *lowering, const Syntax *name, bool writing);
// Resolves a channel of the grid that the stage runs over. `channel` is what follows the grid's name.
NameRef mote_resolve_channel(Lowering *lowering, const Syntax *name, const char *channel);
// Declares a variable in a namespace. Declaring it again with the same type gives the same variable.
NameRef mote_declare(Lowering *lowering, const Syntax *declaration);
Value mote_read_reference(Lowering *lowering, NameRef reference, SourceLocation location);
// Returns the variable's SSA variables, or NULL after an error, such as that it cannot be written here.
SsaVariable *mote_writable_ssa(Lowering *lowering, NameRef reference, SourceLocation location);
// Gives a variable new SSA variables for this stage, which hold `value`.
void mote_init_variable(Lowering *lowering, Variable *variable, Value value);

// Returns the variable that the longest run of leading words spells, or NULL. `rest` gets the words after that run.
Variable *mote_find_longest(Lowering *lowering, const VariableSet *names, const char *name, const char **rest);
// Returns the name without the trailing words that look like swizzles.
const char *mote_without_swizzles(Lowering *lowering, const char *name);

// attributes.c

// Finds a built-in or declared attribute, or returns NULL. An Initial or Previous copy is created when first named.
Variable *mote_find_attribute(Lowering *lowering, Emitter *emitter, const char *name);
void mote_report_unknown_attribute(Lowering *lowering, const Emitter *emitter, const char *name,
                                   SourceLocation location);
// Records that the effect names an attribute. It becomes stored if it is written or can differ between particles.
void mote_use_attribute(Lowering *lowering, const Emitter *emitter, Variable *attribute, bool is_written);
// Returns a newborn's value before particle_spawn writes it.
Value mote_birth_value(Lowering *lowering, const Variable *attribute);
// These three are about the particle that the stage runs on.
SsaVariable *mote_attribute_ssa(Lowering *lowering, Variable *attribute);
Value mote_read_attribute(Lowering *lowering, Variable *attribute);
Value mote_read_builtin(Lowering *lowering, MoteAttributeId id);
// Returns whether this particle has reached its lifetime.
Node *mote_has_expired(Lowering *lowering);
// Reads an attribute of the particle at `index`, or of this particle if `index` is NULL.
Value mote_read_particle(Lowering *lowering, Emitter *emitter, Variable *attribute, Node *index);

// engine.c

// Reads an Engine value. `name` is what follows "Engine.", with any swizzles.
Value mote_read_engine(Lowering *lowering, const char *name, SourceLocation location);
// Returns a value of vm/engine.def, with no check that this stage may read it.
Value mote_engine_input(Lowering *lowering, MoteEngineSlot slot);

typedef struct Pose {
    Value position;
    Value rotation;
    Value scale;
} Pose;

// Returns the owner's pose. In particle_spawn it is interpolated to the particle's time of birth.
Pose mote_owner_pose(Lowering *lowering);
// Returns the owner's pose at a fraction of the step.
Pose mote_owner_pose_at(Lowering *lowering, Node *fraction);

// ---- 3. Expressions ----

// expression.c

Value mote_lower_expression(Lowering *lowering, const Syntax *syntax);
// Checks or records the type of the output pin that gives `value`, and returns `value`.
Value mote_check_pin(Lowering *lowering, const Syntax *syntax, Value value);
// Lowers an expression, and converts it implicitly to `type`.
Value mote_lower_as(Lowering *lowering, const Syntax *syntax, MoteType type);
// Lowers a bool. It gives the constant false after an error.
Node *mote_lower_condition(Lowering *lowering, const Syntax *syntax);
// Works like mote_lookup, but also takes `Input.name`. It reports only an unknown input.
Lookup mote_lookup_unqualified(Lowering *lowering, const Syntax *name);
void mote_report_unknown_name(Lowering *lowering, const Syntax *name);
// Returns how many components an index into this type picks, or 0 after an error.
uint32_t mote_index_stride(Lowering *lowering, MoteType type, Value index, SourceLocation location);

// operators.c

Value mote_lower_unary(Lowering *lowering, const Syntax *syntax);
Value mote_lower_binary(Lowering *lowering, const Syntax *syntax);
Value mote_lower_conditional(Lowering *lowering, const Syntax *syntax);
// Applies the token of a binary expression or of a compound assignment.
Value mote_apply_binary(Lowering *lowering, const Syntax *syntax, Value a, Value b);

// ---- 4. Calls ----

// calls.c

// Returns where to report a wrong number of arguments. In a node graph that is the first missing pin if the call
// `lacks` arguments, and otherwise the last extra pin.
SourceLocation mote_argument_count_location(Lowering *lowering, const Syntax *call, bool lacks);
// Checks that a call has from `min` to `max` arguments.
bool mote_check_arguments(Lowering *lowering, const Syntax *call, uint32_t min, uint32_t max);
// Checks that a call has one argument, and lowers it as `type`.
Value mote_only_argument(Lowering *lowering, const Syntax *call, MoteType type);
Value mote_lower_call(Lowering *lowering, const Syntax *call);
// Inlines a function. If `call` is NULL the arguments are unknown values, which serves to check the function.
Value mote_inline_function(Lowering *lowering, Symbol *function, const Syntax *call);
void mote_lower_call_statement(Lowering *lowering, const Syntax *call);
// Inlines a stock module on the compiler's own behalf, with a value for each of its inputs.
void mote_inline_stock_module(Lowering *lowering, const char *module, const Value *inputs);
// Returns an output of the latest such use of the module, or no value if it has none of that name.
Value mote_stock_output(Lowering *lowering, const char *module, const char *name);
// Initializes a frame, and makes it the current one. The caller restores lowering->frame.
void mote_begin_frame(Lowering *lowering, Frame *frame, const Syntax *routine);

// functions.c

// A call of a built-in function.
typedef struct BuiltinCall {
    Lowering *lowering;
    IrGraph *ir;
    const Syntax *syntax;
    const Value *args; // The arguments, converted to the types of the parameters.
} BuiltinCall;

// Returns whether the call is of a built-in function. If so, `result` is its value.
bool mote_call_builtin(Lowering *lowering, const Syntax *call, Value *result);
void mote_suggest_builtins(Suggestion *suggestion);

// random.c

Node *mote_stage_random_key(Lowering *lowering);
// These define random(), random(low, high) and random_int(low, high).
Value mote_random_unit(const BuiltinCall *call);
Value mote_random(const BuiltinCall *call);
Value mote_random_int(const BuiltinCall *call);

// stock.c

// Counts one use of a stock module in this stage, for is_called_later.
void mote_count_stock_use(Lowering *lowering, const char *module);
// Returns whether the call is of an intrinsic of the stock modules. If so, `result` is its value.
bool mote_call_stock_function(Lowering *lowering, const Syntax *call, Value *result);
// The intrinsic with which a stock module marks a branch as one that seldom runs: `if (rarely(test))`.
#define MOTE_RARELY "rarely"

// recall.c

// Whether some component can change from step to step, and is the same for all particles.
bool mote_can_recall(Lowering *lowering, Value value);
// Returns the floats with each such component replaced by its value in the last step.
Value mote_recall(Lowering *lowering, Value value);
// Returns how many seconds a value had stood at `last`, which mote_recall gave for it, when this step began. That is 0
// if it follows from Engine values alone, since those are up to date in every step.
Node *mote_seconds_held(Lowering *lowering, Value value, Value last);
// If the stage is an emitter_update, makes it keep what its emitter recalls. Call it once, after the last pass.
void mote_store_recalled_values(const Stage *stage);

// ---- 5. Tables ----

// tables.c

// Returns a part of a mesh or a texture, which the effect then has, or NULL if the owner has an error.
Table *mote_require_part(Lowering *lowering, Table *owner, MoteTableKind kind);
// Returns the table, part or User array that a dotted name begins with, or NULL. `rest` gets the other words.
Table *mote_table_named(Lowering *lowering, const Syntax *name, const char **rest);
// Checks that this stage may read the table, and resolves the table's declaration.
bool mote_table_is_readable(Lowering *lowering, Table *table, SourceLocation location);
// Returns the column that `name` begins with, or NULL after an error. A table's only column need not be named.
Variable *mote_find_column(Lowering *lowering, Table *table, const char *name, SourceLocation location,
                           const char **rest);
MoteOperand mote_column_operand(const Table *table, const Variable *column);
Value mote_read_row(Lowering *lowering, const Table *table, const Variable *column, Node *row);
Node *mote_row_count(Lowering *lowering, const Table *table);
Value mote_table_size(Lowering *lowering, const Table *table);
// Returns the row of a cell. `edge` decides about a cell outside the table, and MOTE_EDGE_ZERO gives it the row -1.
Node *mote_cell_row(Lowering *lowering, const Table *table, Value cell, MoteEdge edge);

// Lowers `Table.property`.
Value mote_table_property(Lowering *lowering, Table *table, const Syntax *name, const char *property);
// Lowers `Table[index].member`. The member may be empty.
Value mote_table_element(Lowering *lowering, Table *table, const Syntax *index, const char *member,
                         SourceLocation location);
// Lowers `Table.method(...).member`. The member may be empty.
Value mote_table_method(Lowering *lowering, Table *table, const Syntax *call, const char *method, const char *member,
                        SourceLocation location);
// Returns the pack of position and radius that `within` and `nearest` take, or NULL after an error.
Node *mote_neighbor_query(Lowering *lowering, const Syntax *call);

// mesh.c

// A triangle, and the barycentric weights of its second and third corners.
typedef struct SurfacePoint {
    Node *row;
    Node *weights[2];
} SurfacePoint;

// Reads a MoteMeshColumn, which the effect then keeps.
Value mote_read_mesh(Lowering *lowering, const Table *mesh, uint32_t column, Node *row);
typedef Value CornerValue(const void *context, uint32_t corner);
Value mote_interpolate_corners(IrGraph *ir, SurfacePoint point, CornerValue *at_corner, const void *context);
// Lowers `count` arguments as float3, and returns the optional `posed` after them, or NULL after an error.
Node *mote_lower_mesh_arguments(Lowering *lowering, const Syntax *call, Value *points, uint32_t count);
// Returns which of the names `member` begins with, and leaves the swizzles after it. It is MOTE_NONE after an error.
uint32_t mote_choose_member(Lowering *lowering, const Syntax *call, const char *const *names, const char **member,
                            SourceLocation location);
// Lowers a method that takes three random numbers.
Value mote_mesh_method(Lowering *lowering, const Table *mesh, const Syntax *call, const char *method);

// raycast.c

// Lowers `Mesh.raycast(...).member`. On return, `member` holds the swizzles that follow the member's name.
Value mote_lower_raycast(Lowering *lowering, Table *mesh, const Syntax *call, const char **member,
                         SourceLocation location);

// places.c

// Lowers `Mesh.at(place).member`. On return, `member` holds the swizzles that follow the member's name.
Value mote_lower_place(Lowering *lowering, Table *mesh, const Syntax *call, const char **member,
                       SourceLocation location);

// ---- 6. Statements ----

// statement.c

void mote_lower_block(Lowering *lowering, const Syntax *block);
// Whether no path reaches the end of the statement.
bool mote_always_returns(const Syntax *statement);

// assign.c

// An SSA variable that an assignment may write.
typedef struct TargetPart {
    SsaVariable *ssa;
    Node *when;         // The condition for the write. It is true unless an index is not constant.
    uint32_t component; // The component of the assigned value that it receives.
} TargetPart;

// The left side of an assignment. Its type has width 0 after an error.
typedef struct Target {
    MoteType type;
    TargetPart parts[MATRIX_WIDTH];
    uint32_t part_count;
} Target;

Target mote_lower_target(Lowering *lowering, const Syntax *syntax);
void mote_lower_assignment(Lowering *lowering, const Syntax *assignment);
void mote_lower_declaration(Lowering *lowering, const Syntax *declaration);
// Binds a value that several pins of a node graph share.
void mote_lower_shared(Lowering *lowering, const Syntax *shared);

// events.c

// Finds a Source name, or returns NULL. The name becomes part of what the emitter's parents must send.
Variable *mote_find_source(Lowering *lowering, Emitter *emitter, const char *name);
void mote_suggest_source(const Lowering *lowering, Suggestion *suggestion);
// Checks that the operator may stand here.
bool mote_check_allowed(Lowering *lowering, MoteOp op, SourceLocation location);
// Returns the emitter or event that an `emit` or `send` names, or NULL after an error.
Table *mote_event_target(Lowering *lowering, MoteOp op, const Syntax *named);
// Returns a node for each slot that the target takes. Values come from the named arguments of `given`, or else from
// this particle's attributes for an emitter, or else are zero.
List mote_event_payload(Lowering *lowering, Table *target, const Syntax *given);
// Appends an `emit`, or a `send`, whose `count` is NULL.
void mote_append_event(Lowering *lowering, MoteOp op, const Table *target, Node *count, List payload);
void mote_lower_event(Lowering *lowering, const Syntax *statement);
void mote_lower_spawn(Lowering *lowering, const Syntax *call);

// parent_place.c

// Puts this particle's present place in the payload of an event, if the target uses SourceLocation.
void mote_add_parent_place(Lowering *lowering, const Table *child, const Syntax *given, List payload);
// Returns whether the event must wait for the end of the stage to know that place. If so, it is kept until then.
bool mote_defer_emit(Lowering *lowering, const Table *child, const Syntax *given, Node *count, List payload);
void mote_send_deferred_emits(Lowering *lowering);

// source_spaces.c

// Remembers an assignment that has just been lowered, if it has placed a newborn.
void mote_note_placement(Lowering *lowering, const Target *target, SourceLocation location);
// Remembers one component of an instruction of assembly, if it is in particle_spawn. An absent operand is NULL.
void mote_note_instruction(Lowering *lowering, MoteOp op, Node *result, Node *a, Node *b, SourceLocation location);
// Warns, at the end of a stage, if one of those has taken Source.Position from the other space unconverted.
void mote_check_source_space(Lowering *lowering);
// Makes a ribbon's particle that takes Source.Position from the world count as born before a teleport that its event
// has waited through. Call it at the end of a stage.
void mote_precede_teleport(Lowering *lowering);

#endif
