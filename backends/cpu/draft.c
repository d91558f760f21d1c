// The planner's frame: the order of its passes, and the survey that each of them starts from.
#include "backends/cpu/draft.h"

uint32_t mote_draft_add_value(MoteDraft *draft, bool varying) {
    if (!mote_reserve(draft->allocator, &draft->values, (size_t)draft->value_count + 1, sizeof *draft->values)) {
        draft->failed = true;
        return 0;
    }
    draft->values[draft->value_count] = (MoteValue){.varying = varying, .alias = MOTE_NONE, .written = MOTE_NONE};
    return draft->value_count++;
}

void mote_draft_add_node(MoteDraft *draft, MoteNode node) {
    if (mote_reserve(draft->allocator, &draft->nodes, (size_t)draft->node_count + 1, sizeof *draft->nodes)) {
        draft->nodes[draft->node_count++] = node;
    } else {
        draft->failed = true;
    }
}

static void follow_aliases(const MoteDraft *draft, uint32_t *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        while (draft->values[operands[i]].alias != MOTE_NONE) {
            operands[i] = draft->values[operands[i]].alias;
        }
    }
}

static void tidy_nodes(MoteDraft *draft) {
    uint32_t kept = 0;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        MoteNode *node = &draft->nodes[at];
        if (node->kind != MOTE_NODE_REMOVED) {
            follow_aliases(draft, node->results, node->result_count);
            follow_aliases(draft, node->sources, node->source_count);
            draft->nodes[kept++] = *node;
        }
    }
    draft->node_count = kept;
}

static void match_scopes(MoteDraft *draft) {
    MoteNode *nodes = draft->nodes;
    uint32_t scope = MOTE_NONE;
    uint32_t loop = MOTE_NONE;
    uint32_t region = 0;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        MoteNode *node = &nodes[at];
        node->partner = loop; // An open loop keeps the one around it here.
        if (node->kind == MOTE_OP_else || node->kind == MOTE_OP_end) {
            loop = nodes[scope].partner;
            node->partner = node->kind == MOTE_OP_end ? scope : loop;
            nodes[scope].partner = at;
            scope = nodes[scope].scope;
        }
        node->scope = scope;
        node->region = region;
        if (node->kind == MOTE_OP_if || node->kind == MOTE_OP_else || node->kind == MOTE_OP_loop) {
            scope = at;
            loop = node->kind == MOTE_OP_loop ? at : loop;
        }
        region = mote_node_steers(node) ? at + 1 : region;
    }
}

static MoteValue *mention(MoteDraft *draft, uint32_t index, uint32_t at) {
    MoteValue *value = &draft->values[index];
    value->first = value->first == MOTE_NONE ? at : value->first;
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
    tidy_nodes(draft);
    match_scopes(draft);
    for (MoteValue *value = draft->values; value < draft->values + draft->value_count; value++) {
        value->reads = value->writes = value->mark = 0;
        value->first = value->last = value->alias = value->written = MOTE_NONE;
    }
    for (uint32_t at = 0; at < draft->node_count; at++) {
        const MoteNode *node = &draft->nodes[at];
        for (uint32_t i = 0; i < node->source_count; i++) {
            mention(draft, node->sources[i], at)->reads++;
        }
        for (uint32_t i = 0; i < node->result_count; i++) {
            mention(draft, node->results[i], at)->writes++;
        }
    }
    for (MoteValue *value = draft->values; value < draft->values + draft->value_count; value++) {
        if (value->first != MOTE_NONE && value->binding == MOTE_BIND_NOTHING) {
            stretch_over_loops(draft->nodes, value);
        }
    }
}

bool mote_cpu_plan(MotePlan *plan, const MoteEffect *effect, const MoteStage *stage, MotePlanKind kind,
                   MoteHandler *const *handlers, MoteArena *arena) {
    static void (*const passes[])(MoteDraft *) = {
        mote_draft_join_selects,  mote_draft_forward_copies, mote_draft_join_reads, mote_draft_mask,
        mote_draft_find_stencils, mote_draft_prune,          mote_draft_fuse,       mote_draft_coalesce,
    };
    MoteDraft draft = {.effect = effect, .stage = stage, .kind = kind, .allocator = &arena->allocator};
    mote_draft_add_value(&draft, false); // The stand-in.
    if (!draft.failed) {
        mote_draft_lower(&draft,
                         kind == MOTE_PLAN_HOST && !mote_stage_runs_on_host(stage) ? &stage->setup : &stage->body);
    }
    for (size_t i = 0; !draft.failed && i < sizeof passes / sizeof *passes; i++) {
        mote_draft_survey(&draft);
        passes[i](&draft);
    }
    if (!draft.failed) {
        mote_draft_survey(&draft);
        draft.failed = !mote_draft_emit(&draft, plan, handlers, arena);
    }
    mote_release(draft.allocator, draft.nodes);
    mote_release(draft.allocator, draft.values);
    return !draft.failed;
}
