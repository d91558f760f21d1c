// The order of the IR's passes. MOTE_IR_SINGLE starts as a copy of MOTE_IR_MIXED, so the early passes run only once.
#include "backends/cpu/ir/passes.h"

#include <string.h>

// Runs a pass unless memory has run out, and validates its result in a debug build.
static void run_pass(MoteIr *ir, void (*pass)(MoteIr *)) {
    if (!ir->failed) {
        pass(ir);
    }
    assert(ir->failed || mote_ir_validate(ir) == NULL);
}

// Runs a pass that leaves the analysis out of date.
static void run_and_analyze(MoteIr *ir, void (*pass)(MoteIr *)) {
    if (!ir->failed) {
        pass(ir);
    }
    run_pass(ir, mote_ir_analyze);
}

static void simplify(MoteIr *ir) {
    if (mote_ir_is_over_grid(ir)) {
        run_and_analyze(ir, mote_ir_elide_initial_copies);
    }
    run_and_analyze(ir, mote_ir_merge_selects);
    run_and_analyze(ir, mote_ir_propagate_copies);
    if (ir->variant == MOTE_IR_HOST || ir->stage->usage.tables.count > 0) {
        run_and_analyze(ir, mote_ir_merge_reads);
    }
}

static void run_early_passes(MoteIr *ir) {
    run_and_analyze(ir, mote_ir_lower);
    simplify(ir);
}

static void mask_and_prune(MoteIr *ir) {
    run_and_analyze(ir, mote_ir_mask);
    if (ir->variant == MOTE_IR_SINGLE && mote_ir_is_over_grid(ir)) {
        run_and_analyze(ir, mote_ir_find_stencils);
    }
    run_pass(ir, mote_ir_prune);
}

static void place_values(MoteIr *ir) {
    run_pass(ir, mote_ir_analyze);
    run_and_analyze(ir, mote_ir_coalesce);
    if (ir->variant == MOTE_IR_MIXED) {
        run_and_analyze(ir, mote_ir_place_broadcasts);
    }
    run_pass(ir, mote_ir_find_invariants);
}

static bool run_late_passes(MoteIr *ir, MoteIrSelect *select, const void *context) {
    mask_and_prune(ir);
    if (select && !ir->failed) {
        select(ir, context);
    }
    place_values(ir);
    return !ir->failed;
}

static MoteIr copy_ir(const MoteIr *ir) {
    MoteIr copy = *ir;
    copy.nodes = mote_ir_allocate(&copy, ir->node_count, &copy.node_capacity, sizeof *copy.nodes);
    copy.values = mote_ir_allocate(&copy, ir->value_count, &copy.value_capacity, sizeof *copy.values);
    if (!copy.failed) {
        memcpy(copy.nodes, ir->nodes, ir->node_count * sizeof *copy.nodes);
        memcpy(copy.values, ir->values, ir->value_count * sizeof *copy.values);
    }
    return copy;
}

bool mote_ir_build(MoteIr variants[MOTE_IR_VARIANT_COUNT], const MoteEffect *effect, const MoteStage *stage,
                   const MoteAllocator *allocator, MoteIrSelect *select, const void *context) {
    for (MoteIrVariant variant = 0; variant < MOTE_IR_VARIANT_COUNT; variant++) {
        variants[variant] = (MoteIr){.effect = effect, .stage = stage, .variant = variant, .allocator = allocator};
    }
    run_early_passes(&variants[MOTE_IR_HOST]);
    bool built = run_late_passes(&variants[MOTE_IR_HOST], select, context);
    if (!built || mote_stage_runs_on_host(stage)) {
        return built;
    }
    run_early_passes(&variants[MOTE_IR_MIXED]);
    variants[MOTE_IR_SINGLE] = copy_ir(&variants[MOTE_IR_MIXED]);
    run_pass(&variants[MOTE_IR_SINGLE], mote_ir_specialize_for_instance);
    return run_late_passes(&variants[MOTE_IR_SINGLE], select, context) &&
           run_late_passes(&variants[MOTE_IR_MIXED], select, context);
}

void mote_ir_build_in_fragments(MoteIr *ir, MoteIrVariant variant, bool in_cell_order, MoteIrPhase phase) {
    assert(ir->generated_size && (variant == MOTE_IR_SINGLE || !in_cell_order));
    switch (phase) {
    case MOTE_IR_LOWERING:
        ir->variant = variant == MOTE_IR_SINGLE ? MOTE_IR_MIXED : variant;
        run_and_analyze(ir, mote_ir_lower);
        break;
    case MOTE_IR_SIMPLIFYING:
        simplify(ir);
        if (variant == MOTE_IR_SINGLE) {
            run_pass(ir, mote_ir_specialize_for_instance);
        }
        if (in_cell_order) {
            run_and_analyze(ir, mote_ir_list_neighbors);
        }
        break;
    case MOTE_IR_MASKING: mask_and_prune(ir); break;
    case MOTE_IR_PLACING: place_values(ir); break;
    case MOTE_IR_ORDERING: run_and_analyze(ir, mote_ir_move_invariants_first); break;
    default: run_pass(ir, mote_ir_form_fragments);
    }
}

void mote_ir_release(MoteIr *ir) {
    mote_release(ir->allocator, ir->nodes);
    mote_release(ir->allocator, ir->values);
}
