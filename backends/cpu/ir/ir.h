// The CPU back end's intermediate representation (IR): a program rewritten to run on many elements at once.
//
// The IR is a flat list of nodes over scalar values, with the VM's structured control flow. It is not in SSA form,
// because a value may have several writes, but most values are temporaries that have exactly one.
//
// A consumer runs each node on a block of elements, one in each lane, as a GPU runs a shader. A value is varying if it
// has a word for each lane, and uniform if all lanes share one word. Control flow on a uniform value is an ordinary
// jump. Control flow on a varying value is divergent: it narrows a mask of active lanes, and both paths may run.
//
// A finished IR has these invariants:
// - A node with a varying source has only varying results.
// - A node may compute in inactive lanes too. Every write that must preserve them is a `mov_if` on MOTE_IR_MASK.
// - Only searches, reads and operators with effects need to look at the mask.
// - No value in MOTE_STORAGE_INSTANCE that a node uses is varying.
// - Every value's live range and every node's nesting are up to date.
//
// For a code generator, the IR can be divided into fragments: runs of nodes that it turns into one function each. A
// fragment holds whole branches and loops, and no uniform value that one of those writes is live after the outermost.
//
// mote_ir_build and mote_ir_build_in_fragments are the entry points, and build.c lists the passes in order.
#ifndef MOTE_BACKENDS_CPU_IR_IR_H
#define MOTE_BACKENDS_CPU_IR_IR_H

#include "backends/cpu/ir/ops.h"
#include "vm/nesting.h"

enum { MOTE_IR_MAX_RESULTS = 4, MOTE_IR_MAX_SOURCES = 8, MOTE_IR_MAX_ORIGINS = 7 };
enum { MOTE_IR_MAX_FRAGMENT_DEPTH = 8, MOTE_IR_MAX_FRAGMENT_LOOPS = 4 }; // The nesting and the loops of one fragment.

// A stage has an IR for each kind of block that it may run on.
typedef enum MoteIrVariant {
    MOTE_IR_SINGLE, // All lanes belong to one instance, so the instance's values are uniform.
    MOTE_IR_MIXED,  // The lanes may belong to several instances, or be newborns with a DeltaTime of their own.
    MOTE_IR_HOST,   // Each lane is an instance. The program is a system stage, an emitter stage or a setup.
    MOTE_IR_VARIANT_COUNT
} MoteIrVariant;

// Where a value is stored. A value that is not a local is also called bound.
typedef enum MoteIrStorage {
    MOTE_STORAGE_LOCAL,
    MOTE_STORAGE_CONSTANT, // The value's `slot` holds the constant's bits.
    MOTE_STORAGE_INSTANCE, // An instance slot.
    MOTE_STORAGE_ELEMENT,  // A column of the elements. In MOTE_IR_HOST, the elements are the instances.
    MOTE_STORAGE_OUTPUT,   // A column of the outbox or of the render streams.
    MOTE_STORAGE_BEFORE,   // A cell's value before the run. The `slot` is an index into the stage's `read_copy`.
    MOTE_STORAGE_AFTER,    // Where the run must leave such a value. The column is undefined at first.
    MOTE_STORAGE_ENGINE,   // An Engine slot that differs from element to element.
    MOTE_STORAGE_SOURCE,   // A slot of a newborn's Source.
    MOTE_STORAGE_VIEW,     // A result of MOTE_IR_VIEW, which chooses its address.
} MoteIrStorage;

// One slot of a local, a column, or anything else that a program can name. Value 0 is a placeholder that no node uses.
typedef struct MoteIrValue {
    MoteIrStorage storage;
    uint32_t slot;
    bool varying;
    bool invariant;  // It is block-invariant: the same in every block of an instance.
    bool is_private; // It is a constant that only fragments use, or a local of one fragment, so it needs no storage.

    // mote_ir_analyze computes these members.
    uint32_t reads;
    uint32_t writes;
    uint32_t first; // The first node of its live range, or MOTE_NONE if no node uses it.
    uint32_t last;  // The last node of that range. A local's range covers every loop that it enters or leaves.

    // These members belong to the running pass, and mote_ir_analyze resets them.
    uint32_t alias;      // The value that replaces this one at the next analysis, or MOTE_NONE.
    uint32_t last_write; // The latest node that wrote it (see mote_ir_record_writes), or MOTE_NONE.
    uint32_t mark;       // Each pass that uses this says what it means.
} MoteIrValue;

// The indices of the VM instructions that a node stands for. The profiler charges the node's time to them.
typedef struct MoteIrOrigin {
    uint32_t instructions[MOTE_IR_MAX_ORIGINS];
    uint32_t count;
} MoteIrOrigin;

typedef struct MoteIrNode {
    MoteIrOp op;
    // This is 0 unless the consumer's MoteIrSelect has merged other nodes into this one. The consumer then decides what
    // the number and the sources mean.
    uint32_t selection;
    uint32_t results[MOTE_IR_MAX_RESULTS]; // Indices of values. Unused entries are valid indices too.
    uint32_t sources[MOTE_IR_MAX_SOURCES];
    uint32_t result_count;
    uint32_t source_count;
    union {
        uint32_t columns[MOTE_IR_MAX_RESULTS]; // Indices into effect->columns: one for each result, or a `scatter`'s.
        uint32_t curve;                        // The index into effect->curve_columns of a `curve`.
        uint32_t slot;                         // The instance slot of a broadcast.
        uint32_t table;                        // The table that a search looks into.
    };
    MoteIrOrigin origin;
    uint8_t edges[3];  // A stencil's MoteEdge along each axis.
    bool divergent;    // The lanes may take different paths in this `if`, `else` or `loop`.
    uint32_t fragment; // The number of its fragment, from 1, or 0 if it is in none.

    // mote_ir_analyze computes these members.
    MoteNesting nesting;  // Only control flow has an `op` and a `partner` here.
    uint32_t basic_block; // The first node after the latest control flow.

    uint32_t mark; // Each pass that uses this says what it means.
} MoteIrNode;

typedef struct MoteIr MoteIr;
// Returns about how many instructions a code generator makes of a node, or 0 if it cannot generate it. It is 0 for
// control flow too.
typedef uint32_t MoteIrMeasure(const MoteIr *ir, const MoteIrNode *node);

struct MoteIr {
    const MoteEffect *effect;
    const MoteStage *stage;
    MoteIrVariant variant;
    const MoteAllocator *allocator;
    MoteIrNode *nodes; // NULL if the stage does not have this variant.
    uint32_t node_count;
    uint32_t node_capacity;
    MoteIrValue *values;
    uint32_t value_count;
    uint32_t value_capacity;
    MoteIrMeasure *generated_size; // NULL unless the IR is divided into fragments.
    uint32_t fragment_count;
    bool is_masked; // The mask pass has run, so `varying` and `divergent` are final.
    bool failed;    // An allocation failed. A pass may go on safely, but its result is discarded.
};

// A consumer's instruction selection, which may merge nodes by setting `selection` and leaving MOTE_IR_NOP behind. It
// runs before coalescing, which would turn the temporaries that it looks for into attributes.
typedef void MoteIrSelect(MoteIr *ir, const void *context);

// Builds the optimised IRs of a stage. A stage that runs on the host has only MOTE_IR_HOST; in any other stage, that
// variant is the setup. `select` may be NULL. Returns false if there is no memory. In either case, the caller releases
// every variant.
bool mote_ir_build(MoteIr variants[MOTE_IR_VARIANT_COUNT], const MoteEffect *effect, const MoteStage *stage,
                   const MoteAllocator *allocator, MoteIrSelect *select, const void *context);

typedef enum MoteIrPhase {
    MOTE_IR_LOWERING,
    MOTE_IR_SIMPLIFYING,
    MOTE_IR_MASKING,
    MOTE_IR_PLACING,
    MOTE_IR_ORDERING,
    MOTE_IR_DIVIDING,
    MOTE_IR_PHASE_COUNT
} MoteIrPhase;

// Builds one variant that the stage has, and divides it into fragments. The block-invariant nodes then come first. It
// is called for each phase in turn, so that the caller can stop between them. At first `ir` has only its `effect`,
// `stage`, `allocator` and `generated_size`. With `in_cell_order`, the variant is MOTE_IR_SINGLE, and loops over
// mote_ir_own_neighbors may walk lists. The caller releases the IR, even if it has `failed`.
void mote_ir_build_in_fragments(MoteIr *ir, MoteIrVariant variant, bool in_cell_order, MoteIrPhase phase);

void mote_ir_release(MoteIr *ir);

// Returns the neighbour table of the stage's own emitter if the stage can run in its order, and MOTE_NONE otherwise.
uint32_t mote_ir_own_neighbors(const MoteEffect *effect, const MoteStage *stage);

// Returns the IR as text, which the caller releases. Its `data` is NULL if there is no memory. In gdb, use
// `printf "%s", mote_ir_print(ir).data`.
MoteBytes mote_ir_print(const MoteIr *ir);
// Returns the first rule that an analysed IR breaks, or NULL if it is valid.
const char *mote_ir_validate(const MoteIr *ir);

// A temporary is a local with one write, so it has the same meaning wherever it is read.
static inline bool mote_ir_is_temporary(const MoteIrValue *value) {
    return value->storage == MOTE_STORAGE_LOCAL && value->writes == 1;
}
static inline bool mote_ir_is_invariant(const MoteIr *ir, const MoteIrNode *node) {
    return node->result_count > 0 && ir->values[node->results[0]].invariant;
}
// Returns the `end` of the `if` or `loop` at a node.
static inline uint32_t mote_ir_block_end(const MoteIr *ir, uint32_t opener) {
    uint32_t closer = ir->nodes[opener].nesting.partner;
    return ir->nodes[closer].op == MOTE_IR_else ? ir->nodes[closer].nesting.partner : closer;
}
// Keeps `last_write` up to date, in a pass that calls it for each node in order.
static inline void mote_ir_record_writes(MoteIr *ir, uint32_t at) {
    for (uint32_t i = 0; i < ir->nodes[at].result_count; i++) {
        ir->values[ir->nodes[at].results[i]].last_write = at;
    }
}
// Whether the value still holds what node `since` read, in a pass that records writes.
static inline bool mote_ir_is_unchanged(const MoteIrValue *value, uint32_t since) {
    return value->last_write == MOTE_NONE || value->last_write < since;
}

#endif
