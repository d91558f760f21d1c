// The planner's pass that tells varying values from uniform ones, and finds the writes that must spare idle lanes.
#include "backends/cpu/draft.h"

// Each round carries what is varying once more around the loops. A program that needs more gets no uniform locals.
enum { MAX_ROUNDS = 16 };

// The innermost divergent scope around a node, which is then kept as its mark.
static uint32_t find_guard(const MoteDraft *draft, const MoteNode *node) {
    if (node->scope == MOTE_NONE) {
        return MOTE_NONE;
    }
    return draft->nodes[node->scope].divergent ? node->scope : draft->nodes[node->scope].mark;
}

// Idle lanes have nothing to lose in a local that is not yet written, or is not read after they wake.
static bool needs_blend(const MoteDraft *draft, const MoteNode *nodes, uint32_t at, uint32_t result) {
    const MoteValue *value = &draft->values[result];
    uint32_t guard = nodes[at].mark;
    return guard != MOTE_NONE &&
           (value->binding != MOTE_BIND_NOTHING || (value->first != at && value->last > nodes[guard].partner));
}

static bool any_varying(const MoteDraft *draft, const uint32_t *operands, uint32_t count) {
    bool varying = false;
    for (uint32_t i = 0; i < count; i++) {
        varying |= draft->values[operands[i]].varying;
    }
    return varying;
}

// Sets a flag, and tells whether that was news.
static bool raise_flag(bool *flag, bool condition) {
    bool news = condition && !*flag;
    *flag |= condition;
    return news;
}

static bool spread_through_node(MoteDraft *draft, uint32_t at) {
    MoteNode *node = &draft->nodes[at];
    bool varying = any_varying(draft, node->sources, node->source_count);
    if (node->kind == MOTE_OP_if) {
        MoteNode *closer = &draft->nodes[node->partner];
        closer->divergent = varying && closer->kind == MOTE_OP_else;
        return raise_flag(&node->divergent, varying);
    }
    if (node->kind == MOTE_OP_while || node->kind == MOTE_OP_break) {
        bool guarded = node->mark != MOTE_NONE && node->mark > node->partner;
        return raise_flag(&draft->nodes[node->partner].divergent, varying || guarded);
    }

    // Searches go lane by lane, under the mask.
    varying |= node->kind < MOTE_OP_COUNT && mote_op_info((MoteOp)node->kind)->op_class == MOTE_CLASS_SEARCH;
    varying |= any_varying(draft, node->results, node->result_count);
    for (uint32_t i = 0; i < node->result_count; i++) {
        varying |= needs_blend(draft, draft->nodes, at, node->results[i]);
    }
    bool news = false;
    for (uint32_t i = 0; i < node->result_count; i++) {
        news |= raise_flag(&draft->values[node->results[i]].varying, varying);
    }
    return news;
}

static void find_varying(MoteDraft *draft) {
    bool news = true;
    for (uint32_t round = 0; news; round++) {
        for (uint32_t i = 0; round == MAX_ROUNDS && i < draft->value_count; i++) {
            draft->values[i].varying |= draft->values[i].binding == MOTE_BIND_NOTHING;
        }
        news = false;
        for (uint32_t at = 0; at < draft->node_count; at++) {
            draft->nodes[at].mark = find_guard(draft, &draft->nodes[at]);
            news |= spread_through_node(draft, at);
        }
    }
}

// `*mask` is the value that holds the mask of this straight run, or MOTE_NONE until one is needed.
static void add_blend(MoteDraft *draft, uint32_t *mask, uint32_t target, uint32_t value, MoteOrigin origin) {
    if (*mask == MOTE_NONE) {
        *mask = mote_draft_add_value(draft, true);
        mote_draft_add_node(
            draft, &(MoteNode){.kind = MOTE_STEP_MASK, .results = {*mask}, .result_count = 1, .origin = origin});
    }
    mote_draft_add_node(draft, &(MoteNode){.kind = MOTE_OP_mov_if,
                                           .results = {target},
                                           .sources = {*mask, value, target},
                                           .result_count = 1,
                                           .source_count = 3,
                                           .origin = origin});
}

// v - u is v + -u to the bit, which saves the chains a kind of link.
static void negate_uniform(MoteDraft *draft, MoteNode *node) {
    if (node->kind == MOTE_OP_sub && draft->values[node->sources[0]].varying &&
        !draft->values[node->sources[1]].varying) {
        MoteNode negation = {.kind = MOTE_OP_neg, .result_count = 1, .source_count = 1, .origin = node->origin};
        negation.sources[0] = node->sources[1];
        negation.results[0] = node->sources[1] = mote_draft_add_value(draft, false);
        node->kind = MOTE_OP_add;
        mote_draft_add_node(draft, &negation);
    }
}

static void add_masked(MoteDraft *draft, const MoteNode *old, uint32_t at, uint32_t *mask) {
    MoteNode node = old[at];
    if (node.kind == MOTE_OP_mov && needs_blend(draft, old, at, node.results[0])) {
        add_blend(draft, mask, node.results[0], node.sources[0], node.origin);
        return;
    }
    negate_uniform(draft, &node);
    for (uint32_t i = 0; i < node.result_count; i++) {
        if (needs_blend(draft, old, at, node.results[i])) {
            node.results[i] = mote_draft_add_value(draft, true);
        }
    }
    mote_draft_add_node(draft, &node);
    for (uint32_t i = 0; i < node.result_count; i++) {
        if (node.results[i] != old[at].results[i]) {
            add_blend(draft, mask, old[at].results[i], node.results[i], node.origin);
        }
    }
}

void mote_draft_mask(MoteDraft *draft) {
    find_varying(draft);
    uint32_t old_count = draft->node_count;
    MoteNode *old = mote_draft_take_nodes(draft);
    uint32_t mask = MOTE_NONE;
    for (uint32_t at = 0; !draft->failed && at < old_count; at++) {
        add_masked(draft, old, at, &mask);
        mask = mote_node_steers(&old[at]) ? MOTE_NONE : mask;
    }
    mote_release(draft->allocator, old);
}
