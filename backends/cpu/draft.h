// A program on its way to becoming a plan: a list of nodes over values, which the planner's passes rewrite in turn.
#ifndef MOTE_BACKENDS_CPU_DRAFT_H
#define MOTE_BACKENDS_CPU_DRAFT_H

#include "backends/cpu/plan.h"

enum { MOTE_NODE_REMOVED = MOTE_STEP_KINDS }; // A kind of node. The next survey drops it.

// One slot of a local, a column, or anything else that a program can name.
typedef struct MoteValue {
    MoteBindingKind binding;
    uint32_t slot;
    bool varying;
    bool steady; // The same for every block of an instance.

    // From the survey.
    uint32_t reads;
    uint32_t writes;
    uint32_t
        first; // The nodes between which it must keep its register. They take in any loop that it enters or leaves.
    uint32_t last;

    // For the pass at work; the survey clears them.
    uint32_t alias;   // The value that takes its place, or MOTE_NONE.
    uint32_t written; // The node that wrote it most recently, or MOTE_NONE.
    uint32_t mark;
} MoteValue;

typedef struct MoteNode {
    uint32_t kind; // As for a step, but that `if`, `else`, `loop`, `while`, `break` and `end` are still themselves.
    uint32_t results[MOTE_STEP_RESULTS];
    uint32_t sources[MOTE_STEP_SOURCES];
    uint32_t result_count;
    uint32_t source_count;
    uint32_t arguments[MOTE_STEP_RESULTS];
    uint32_t edges; // Of a stencil.
    MoteOrigin origin;
    uint32_t test;  // The kind of step that compares its sources, if it has taken in a comparison; else 0.
    bool divergent; // Of an `if`, `else` or `loop`: the lanes may part ways in it.

    // From the survey.
    uint32_t scope;   // The `if`, `else` or `loop` around it, or MOTE_NONE.
    uint32_t partner; // What closes an `if`, `else` or `loop`; what an `end` closes; the loop of a `while` or `break`.
    uint32_t region;  // The first node of its straight run, which control flow ends.

    // For the pass at work.
    uint32_t mark;
} MoteNode;

typedef struct MoteDraft {
    const MoteEffect *effect;
    const MoteStage *stage;
    MotePlanKind kind;
    const MoteAllocator *allocator;
    MoteHandler *const *handlers;
    MoteNode *nodes;
    uint32_t node_count;
    uint32_t node_room;
    MoteValue *values;
    uint32_t value_count;
    uint32_t value_room;
    bool failed; // For lack of memory. A pass may go on, since the two functions below then give stand-ins.
} MoteDraft;

// A new value that nothing is bound to. It may move `values`.
uint32_t mote_draft_add_value(MoteDraft *draft, bool varying);
// It may move `nodes`.
void mote_draft_add_node(MoteDraft *draft, const MoteNode *node);

// Leaves the draft with no nodes, for a pass that adds them anew. The caller releases the old ones.
MoteNode *mote_draft_take_nodes(MoteDraft *draft);

// Drops removed nodes, puts aliases in place, and works out everything marked "from the survey".
void mote_draft_survey(MoteDraft *draft);

static inline bool mote_draft_is_over_grid(const MoteDraft *draft) {
    return draft->kind != MOTE_PLAN_HOST && mote_table_is_grid(&draft->effect->tables[draft->stage->table]);
}
static inline bool mote_node_steers(const MoteNode *node) {
    return node->kind >= MOTE_OP_if && node->kind <= MOTE_OP_end;
}
// A local with one write, so that it means the same wherever it is read.
static inline bool mote_value_is_temporary(const MoteValue *value) {
    return value->binding == MOTE_BIND_NOTHING && value->writes == 1;
}
// Whether `value` has stayed as it was when node `since` read it, in a pass that keeps `written` up.
static inline bool mote_value_unchanged(const MoteValue *value, uint32_t since) {
    return value->written == MOTE_NONE || value->written < since;
}
static inline void mote_draft_note_writes(MoteDraft *draft, uint32_t at) {
    for (uint32_t i = 0; i < draft->nodes[at].result_count; i++) {
        draft->values[draft->nodes[at].results[i]].written = at;
    }
}

// The passes, in the order in which they run. Each needs a fresh survey, unless it says otherwise.

// Makes the nodes, with one value for each slot of an operand. The draft's kind is mixed, or that of the host.
void mote_draft_lower(MoteDraft *draft, const MoteProgram *program);
// Where a cell's frozen slot is written on every path, reads it from before the run, and spares the copy.
void mote_draft_skip_thawing(MoteDraft *draft);
// Makes one node of a `mov` and the `mov_if` after it.
void mote_draft_join_selects(MoteDraft *draft);
// Reads the original in place of a copy.
void mote_draft_forward_copies(MoteDraft *draft);
// Makes one node of the reads of one row.
void mote_draft_join_reads(MoteDraft *draft);
// Makes a mixed draft into one for a single instance. It leaves the survey as good as it was.
void mote_draft_single_out(MoteDraft *draft);
// Finds what is varying and what is divergent, and sends the writes that must spare idle lanes through a `mov_if`.
void mote_draft_mask(MoteDraft *draft);
// Turns reads at an offset from the element's own cell into stencils, in a single instance's stage over a grid.
void mote_draft_find_stencils(MoteDraft *draft);
// Removes the work whose result nothing reads. It leaves the survey good enough for the next pass.
void mote_draft_prune(MoteDraft *draft);
// Joins float arithmetic into chains and forks, and comparisons into what they decide.
void mote_draft_fuse(MoteDraft *draft);
// Computes a value where it is going to be moved.
void mote_draft_coalesce(MoteDraft *draft);
// Gives values their registers, and writes the steps.
bool mote_draft_emit(MoteDraft *draft, MotePlan *plan, MoteHandler *const *handlers, MoteArena *arena);

#endif
