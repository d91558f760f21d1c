// The planner's frame: the order of its passes, and the survey that each of them starts from.
#include "backends/cpu/draft.h"

#include <string.h>

// For `count` items, and those that the passes are likely to add.
static void *make_room(MoteDraft *draft, uint32_t count, uint32_t *room, size_t size) {
    uint32_t wanted = count + count / 4 + 16;
    void *items = mote_allocate_raw(draft->allocator, wanted, size);
    *room = items ? wanted : 0;
    draft->failed |= !items;
    return items;
}

static bool grow(MoteDraft *draft, void *pointer, uint32_t *room, size_t size) {
    uint32_t wanted = *room + *room / 2 + 1;
    draft->failed |= !mote_reserve(draft->allocator, pointer, wanted, size);
    *room = draft->failed ? *room : wanted;
    return !draft->failed;
}

uint32_t mote_draft_add_value(MoteDraft *draft, bool varying) {
    if (draft->value_count == draft->value_room &&
        !grow(draft, &draft->values, &draft->value_room, sizeof(MoteValue))) {
        return 0;
    }
    draft->values[draft->value_count] = (MoteValue){.varying = varying, .alias = MOTE_NONE, .written = MOTE_NONE};
    return draft->value_count++;
}

void mote_draft_add_node(MoteDraft *draft, const MoteNode *node) {
    if (draft->node_count < draft->node_room || grow(draft, &draft->nodes, &draft->node_room, sizeof *node)) {
        draft->nodes[draft->node_count++] = *node;
    }
}

MoteNode *mote_draft_take_nodes(MoteDraft *draft) {
    MoteNode *old = draft->nodes;
    draft->nodes = make_room(draft, draft->node_count, &draft->node_room, sizeof *old);
    draft->node_count = 0;
    return old;
}

// The survey

// Where the walk over the nodes has got to.
typedef struct Nesting {
    uint32_t scope;
    uint32_t loop;
    uint32_t region;
    bool has_loops;
} Nesting;

static void place_node(Nesting *nesting, MoteNode *nodes, uint32_t at) {
    MoteNode *node = &nodes[at];
    node->partner = nesting->loop; // An open loop keeps the one around it here.
    node->scope = nesting->scope;
    node->region = nesting->region;
    if (!mote_node_steers(node)) {
        return;
    }
    if (node->kind == MOTE_OP_else || node->kind == MOTE_OP_end) {
        MoteNode *opener = &nodes[nesting->scope];
        nesting->loop = opener->partner;
        node->partner = node->kind == MOTE_OP_end ? nesting->scope : nesting->loop;
        opener->partner = at;
        node->scope = nesting->scope = opener->scope;
    }
    if (node->kind == MOTE_OP_if || node->kind == MOTE_OP_else || node->kind == MOTE_OP_loop) {
        nesting->scope = at;
        nesting->loop = node->kind == MOTE_OP_loop ? at : nesting->loop;
    }
    nesting->has_loops |= node->kind == MOTE_OP_loop;
    nesting->region = at + 1;
}

// Puts the operand's alias in its place.
static MoteValue *mention(MoteValue *values, uint32_t *operand, uint32_t at) {
    while (values[*operand].alias != MOTE_NONE) {
        *operand = values[*operand].alias;
    }
    MoteValue *value = &values[*operand];
    value->first = value->first < at ? value->first : at;
    value->last = at;
    return value;
}

// A value that enters a loop is needed again in the next pass. One that leaves it waits there for the last lane.
static void stretch_over_loops(const MoteNode *nodes, MoteValue *value) {
    uint32_t first = value->first;
    uint32_t last = value->last;
    for (uint32_t scope = nodes[last].scope; scope != MOTE_NONE && scope >= first; scope = nodes[scope].scope) {
        value->last = nodes[scope].kind == MOTE_OP_loop ? nodes[scope].partner : value->last;
    }
    for (uint32_t scope = nodes[first].scope; scope != MOTE_NONE && nodes[scope].partner < last;
         scope = nodes[scope].scope) {
        value->first = nodes[scope].kind == MOTE_OP_loop ? scope : value->first;
    }
}

void mote_draft_survey(MoteDraft *draft) {
    MoteValue *values = draft->values;
    MoteValue *end = values + draft->value_count;
    for (MoteValue *value = values; value < end; value++) {
        value->reads = value->writes = value->mark = 0;
        value->first = value->last = value->written = MOTE_NONE;
    }
    Nesting nesting = {.scope = MOTE_NONE, .loop = MOTE_NONE};
    MoteNode *nodes = draft->nodes;
    uint32_t at = 0;
    for (const MoteNode *old = nodes, *old_end = nodes + draft->node_count; old < old_end; old++) {
        MoteNode *node = &nodes[at];
        if (old->kind == MOTE_NODE_REMOVED) {
            continue;
        }
        if (node != old) {
            *node = *old;
        }
        place_node(&nesting, nodes, at);
        for (uint32_t i = 0, count = node->source_count; i < count; i++) {
            mention(values, &node->sources[i], at)->reads++;
        }
        for (uint32_t i = 0, count = node->result_count; i < count; i++) {
            mention(values, &node->results[i], at)->writes++;
        }
        at++;
    }
    draft->node_count = at;
    for (MoteValue *value = values; value < end; value++) {
        value->alias = MOTE_NONE;
        if (nesting.has_loops && value->first != MOTE_NONE && value->binding == MOTE_BIND_NOTHING) {
            stretch_over_loops(nodes, value);
        }
    }
}

// The order of the passes

static void run_pass(MoteDraft *draft, void (*pass)(MoteDraft *), bool then_survey) {
    if (!draft->failed) {
        pass(draft);
    }
    if (!draft->failed && then_survey) {
        mote_draft_survey(draft);
    }
}

// As far as the plans of a program have their passes in common.
static MoteDraft begin_draft(const MoteEffect *effect, const MoteStage *stage, MotePlanKind kind,
                             const MoteAllocator *allocator) {
    const MoteProgram *program =
        kind == MOTE_PLAN_HOST && !mote_stage_runs_on_host(stage) ? &stage->setup : &stage->body;
    MoteDraft draft = {.effect = effect, .stage = stage, .kind = kind, .allocator = allocator};
    draft.nodes = make_room(&draft, program->instruction_count, &draft.node_room, sizeof *draft.nodes);
    draft.values = make_room(&draft, program->local_count + 64, &draft.value_room, sizeof *draft.values);
    if (!draft.failed) {
        mote_draft_add_value(&draft, false); // The stand-in.
        mote_draft_lower(&draft, program);
    }
    if (!draft.failed) {
        mote_draft_survey(&draft);
    }
    if (mote_draft_is_over_grid(&draft)) {
        run_pass(&draft, mote_draft_skip_thawing, true);
    }
    run_pass(&draft, mote_draft_join_selects, true);
    run_pass(&draft, mote_draft_forward_copies, true);
    if (kind == MOTE_PLAN_HOST || stage->usage.tables.count > 0) {
        run_pass(&draft, mote_draft_join_reads, true);
    }
    return draft;
}

static MoteDraft copy_draft(const MoteDraft *draft) {
    MoteDraft copy = *draft;
    copy.nodes = make_room(&copy, draft->node_count, &copy.node_room, sizeof *copy.nodes);
    copy.values = make_room(&copy, draft->value_count, &copy.value_room, sizeof *copy.values);
    if (!copy.failed) {
        memcpy(copy.nodes, draft->nodes, draft->node_count * sizeof *copy.nodes);
        memcpy(copy.values, draft->values, draft->value_count * sizeof *copy.values);
    }
    return copy;
}

// Also releases the draft.
static bool finish_draft(MoteDraft *draft, MotePlan *plan, MoteHandler *const *handlers, MoteArena *arena) {
    run_pass(draft, mote_draft_mask, true);
    if (draft->kind == MOTE_PLAN_SINGLE && mote_draft_is_over_grid(draft)) {
        run_pass(draft, mote_draft_find_stencils, true);
    }
    run_pass(draft, mote_draft_prune, false);
    draft->handlers = handlers;
    run_pass(draft, mote_draft_fuse, true);
    run_pass(draft, mote_draft_coalesce, true);
    bool done = !draft->failed && mote_draft_emit(draft, plan, handlers, arena);
    mote_release(draft->allocator, draft->nodes);
    mote_release(draft->allocator, draft->values);
    return done;
}

bool mote_cpu_plan(MotePlan plans[MOTE_PLAN_KINDS], const MoteEffect *effect, const MoteStage *stage,
                   MoteHandler *const *handlers, MoteArena *arena) {
    MoteDraft host = begin_draft(effect, stage, MOTE_PLAN_HOST, &arena->allocator);
    bool done = finish_draft(&host, &plans[MOTE_PLAN_HOST], handlers, arena);
    if (!done || mote_stage_runs_on_host(stage)) {
        return done;
    }
    MoteDraft mixed = begin_draft(effect, stage, MOTE_PLAN_MIXED, &arena->allocator);
    MoteDraft single = copy_draft(&mixed);
    run_pass(&single, mote_draft_single_out, false);
    done = finish_draft(&single, &plans[MOTE_PLAN_SINGLE], handlers, arena);
    return finish_draft(&mixed, &plans[MOTE_PLAN_MIXED], handlers, arena) && done;
}
