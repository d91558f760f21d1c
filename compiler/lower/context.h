// The state of lowering: the stage, the stack of inlined calls, and the open scopes and loops.
#ifndef MOTE_COMPILER_LOWER_CONTEXT_H
#define MOTE_COMPILER_LOWER_CONTEXT_H

#include "compiler/model/model.h"

typedef struct Frame Frame;

// A stage's own statements, or one use of a module.
typedef struct ModuleUse {
    const char *path;                 // The dotted aliases of the uses that lead here. It is empty for the stage.
    const Region *region;             // The region in which the use began, which is the scope of its Local variables.
    Map *alias_counts;                // How often it has called each module, to number their aliases.
    Map aliases;                      // The aliases that its calls have taken in this stage.
    uint32_t draw_count;              // The number of random draws so far.
    uint32_t recall_count;            // The number of scalars that it has recalled so far.
    struct ModuleUse *pending_callee; // The use whose arguments are being lowered. Their draws count as its own.
} ModuleUse;

// A loop that is being lowered.
typedef struct Loop {
    struct Loop *outer;    // The loop around it in the same frame, or NULL.
    SsaVariable continues; // It is false after `break` or `return`.
    bool returns;          // The body has a `return`.
    SsaVariable pass;      // The number of passes so far.
    Node *outer_key;       // The random key outside the loop.
} Loop;

// A body that is being lowered: that of the stage, a module or a function, or a constant expression.
struct Frame {
    const Syntax *routine; // It is NULL for the stage.
    List inputs;           // The bindings of a module's inputs.
    Loop *loop;            // The innermost open loop, or NULL.
    SsaVariable reachable; // It is false from a jump until the point that the jump leads to.
    SsaVariable returned;  // It is true after a `return` inside a loop.
    SsaVariable *result;   // The components of a function's value.
    bool is_stock;         // The code is in a stock module.
    bool is_pure;          // It is a function or a constant, so it sees no namespace.
};

// A variable of a block, or an input.
typedef struct Binding {
    const char *name;
    const Frame *frame;       // The only frame that sees it.
    struct Binding *shadowed; // The outer binding of the same name, or NULL.
    uint32_t number;          // Its index in Lowering.scope.
    MoteType type;
    uint32_t ssa_capacity; // The length of `ssa`, which an earlier binding may have allocated.
    SsaVariable *ssa;
    Symbol *resource;        // For an input that is a curve or a table, that symbol.
    const char *write_error; // Why it cannot be assigned, or NULL if it can.
} Binding;

typedef struct Scope {
    uint32_t first; // The index of its first binding in Lowering.scope.
    const Region *region;
} Scope;

typedef struct Lowering {
    Model *model;
    Compiler *compiler;
    Heap *heap;
    IrGraph *ir;
    Stage *stage;
    uint32_t generation; // A number that no other Lowering has. See Variable.ssa.
    bool in_assembly;    // The stage is in assembly, where SSA variables name slots and never change.
    bool in_count;       // The setting `iterations` or `times` is being lowered.
    uint32_t work;       // The number of expressions and statements lowered.

    Frame *frame;
    uint32_t call_depth;
    ModuleUse *use;
    Map bindings;                // The innermost binding of each name.
    List scope;                  // The bindings of all open scopes, from the outermost.
    uint32_t allocated_bindings; // The items of `scope` that exist. Those past its count wait to be reused.
    Scope innermost;

    Node *random_key;   // The key that random numbers are drawn from here.
    SsaVariable killed; // It is true after `kill`.

    List deferred_emits; // The events that wait for the end of the stage; see parent_place.c.
    List placements;     // The assignments to a newborn's position; see source_spaces.c.
    List instructions;   // In their place, for assembly, the instructions of particle_spawn.
} Lowering;

static inline MoteStageKind mote_stage_kind(const Lowering *lowering) { return lowering->stage->record->kind; }
static inline bool mote_over_particles(const Lowering *lowering) {
    return lowering->stage->table && lowering->stage->table->record->kind == MOTE_TABLE_EMITTER;
}
static inline bool mote_over_grid(const Lowering *lowering) {
    return lowering->stage->table && !mote_over_particles(lowering);
}

#endif
