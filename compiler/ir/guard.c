// Unswitching of a whole emitter_update, so that a finished emitter costs next to nothing.
//
// EmitterState does its work, and says `finish`, in a branch on whether the emitter still runs. The modules below it
// test the same value, and values flow from one such branch to the next. This pass builds the stage twice, once for
// each value of that test, as the two sides of one branch. In the second side nearly everything folds away:
//
//   if (runs) clock = advance();                   if (runs) {
//   float scale = ...;                     ->          clock = advance();
//   if (runs) spawn(scale, clock);                     spawn(..., clock);
//                                                  }
//
// The runtime can then leave out the instances that fail the test (see runtime/storage/guard.h).
#include "compiler/ir/ir.h"

// The test is computed from at most this many nodes, and the second side has at most this share of the stage's.
enum { MAX_TEST_NODES = 8, MIN_SHRINKING = 4 };

typedef struct Census {
    uint32_t node_count;
    bool finishes;
    bool has_births;
} Census;

static void take_census(Census *census, const Region *region) {
    for (uint32_t i = 0; region && i < region->nodes.count; i++) {
        const Node *node = region->nodes.items[i];
        census->node_count++;
        census->finishes |= mote_is_op(node, MOTE_OP_finish);
        census->has_births |= mote_is_op(node, MOTE_OP_spawn) || mote_is_op(node, MOTE_OP_spawn_rate);
        for (uint32_t side = 0; node->extra && side < 2; side++) {
            take_census(census, node->extra->regions[side]);
        }
    }
}

static Census census_of(const Region *region) {
    Census census = {0};
    take_census(&census, region);
    return census;
}

// Returns the test of the first outermost branch that has a `finish` on its first side, or NULL.
static Node *find_test(const IrGraph *ir) {
    for (uint32_t i = 0; i < ir->body.nodes.count; i++) {
        const Node *node = ir->body.nodes.items[i];
        if (node->key.kind == NODE_BRANCH && census_of(node->extra->regions[0]).finishes) {
            return node->key.inputs[0];
        }
    }
    return NULL;
}

// Copies a node ahead of its place, with all that it depends on. Returns false unless that is a few pure operators.
static bool copy_early(IrGraph *ir, Node *node, uint32_t *budget) {
    if (!node || node->key.kind == NODE_CONSTANT || node->key.kind == NODE_INPUT) {
        return true;
    }
    if (node->key.kind != NODE_OPERATION || !mote_op_is_pure(node->key.op) || (*budget)-- == 0 ||
        !copy_early(ir, node->key.inputs[0], budget) || !copy_early(ir, node->key.inputs[1], budget)) {
        return false;
    }
    mote_copy_node(ir, node);
    return true;
}

// Copies the stage into the open side of the guard, where its stores become writes to `variables`.
static void copy_side(IrGraph *guarded, const IrGraph *ir, SsaVariable *variables) {
    mote_copy_region(guarded, &ir->body);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        mote_write_ssa(guarded, &variables[i], mote_copy_of(guarded, ((Store *)ir->stores.items[i])->value));
    }
}

IrGraph *mote_guard_stage(IrGraph *ir) {
    uint32_t size = census_of(&ir->body).node_count;
    Node *test = find_test(ir);
    IrGraph *guarded = mote_new_optimized_ir(ir);
    // The two copies of a huge stage could pass the limit on operators, and the guard that on nesting.
    if (!test || mote_is_constant(test) || size >= MOTE_MAX_DEPTH ||
        !copy_early(guarded, test, &(uint32_t){MAX_TEST_NODES})) {
        return NULL;
    }
    test = mote_copy_of(guarded, test);
    SsaVariable *variables = mote_new_array(ir->heap, ir->stores.count, sizeof *variables);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        variables[i] = mote_new_ssa(&guarded->body, mote_copy_of(guarded, ((Store *)ir->stores.items[i])->slot));
    }
    const MoteSourceLine *origin = guarded->origin;
    mote_begin_if(guarded, test);
    const Node *guard = guarded->guard = guarded->region->owner;
    mote_set_fact(test, FACT_TRUE);
    copy_side(guarded, ir, variables);
    mote_begin_else(guarded);
    mote_set_fact(test, FACT_FALSE);
    guarded->drops_births = true; // The first side has kept them.
    copy_side(guarded, ir, variables);
    mote_set_fact(test, FACT_NONE);
    guarded->origin = origin;
    mote_end_if(guarded);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        mote_store(guarded, ((Store *)ir->stores.items[i])->slot->key.word, variables[i].value);
    }
    mote_remove_dead_nodes(guarded);

    // Each `spawn_rate` has a remainder of its own, so no request for births may be on both sides.
    Census rest = census_of(guard->extra->regions[1]);
    return !rest.has_births && rest.node_count <= size / MIN_SHRINKING ? guarded : NULL;
}
