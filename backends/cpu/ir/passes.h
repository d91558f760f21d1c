// The passes that build the IR, and what they share. Only ir/ and its tests include this.
#ifndef MOTE_BACKENDS_CPU_IR_PASSES_H
#define MOTE_BACKENDS_CPU_IR_PASSES_H

#include <assert.h>

#include "backends/cpu/ir/ir.h"

// Allocates an array for `count` nodes or values, and for those that the passes are likely to add.
void *mote_ir_allocate(MoteIr *ir, uint32_t count, uint32_t *capacity, size_t size);
// Adds a local, and may move `values`. Returns the placeholder if there is no memory.
uint32_t mote_ir_add_value(MoteIr *ir, bool varying);
// Returns a constant, which it may add in the same way.
uint32_t mote_ir_constant(MoteIr *ir, uint32_t word);
// Appends a node, and may move `nodes`.
void mote_ir_add_node(MoteIr *ir, const MoteIrNode *node);
// Empties the list of nodes, for a pass that builds it again. The caller releases the old list, which is returned.
MoteIrNode *mote_ir_detach_nodes(MoteIr *ir);

// Drops removed nodes, replaces aliased values, and computes nesting, use counts and live ranges.
void mote_ir_analyze(MoteIr *ir);

static inline bool mote_ir_is_over_grid(const MoteIr *ir) {
    return ir->variant != MOTE_IR_HOST && mote_table_is_grid(&ir->effect->tables[ir->stage->table]);
}

// The passes follow, in the order in which they run. Each one after the first needs an up-to-date analysis.

// Translates the program into an empty IR, whose variant is MOTE_IR_MIXED or MOTE_IR_HOST.
void mote_ir_lower(MoteIr *ir);
// Removes the copy from MOTE_STORAGE_BEFORE to MOTE_STORAGE_AFTER of each slot that is overwritten on every path.
void mote_ir_elide_initial_copies(MoteIr *ir);
// Merges a `mov` and a following `mov_if` of the same value into one select.
void mote_ir_merge_selects(MoteIr *ir);
// Copy propagation: replaces a temporary copy with its original.
void mote_ir_propagate_copies(MoteIr *ir);
// Merges reads of one row into one node.
void mote_ir_merge_reads(MoteIr *ir);
// Turns MOTE_IR_MIXED into MOTE_IR_SINGLE. The analysis stays valid.
void mote_ir_specialize_for_instance(MoteIr *ir);
// Turns loops over `within` into loops over lists. It applies to an IR that has `generated_size`, in cell order.
void mote_ir_list_neighbors(MoteIr *ir);
// Finds varying values and divergent control flow, and masks the writes that must preserve inactive lanes.
void mote_ir_mask(MoteIr *ir);
// Turns reads at an offset from the element's own cell into stencils. It applies to MOTE_IR_SINGLE over a grid.
void mote_ir_find_stencils(MoteIr *ir);
// Dead code elimination. It keeps searches, whose work counts even if their result is unused. The analysis stays valid,
// although live ranges may be longer than they need be.
void mote_ir_prune(MoteIr *ir);
// Computes a temporary directly in the value that it is moved to.
void mote_ir_coalesce(MoteIr *ir);
// Replaces each value of the instance with a broadcast of it. It applies to MOTE_IR_MIXED.
void mote_ir_place_broadcasts(MoteIr *ir);
// Marks the temporaries that are block-invariant. The analysis stays valid.
void mote_ir_find_invariants(MoteIr *ir);
// The last two apply to an IR that has `generated_size`. The second leaves the analysis up to date.
void mote_ir_move_invariants_first(MoteIr *ir);
void mote_ir_form_fragments(MoteIr *ir);

#endif
