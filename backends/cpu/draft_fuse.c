// The planner's pass that joins float arithmetic into chains and forks, whose inner values never leave the processor's
// registers. Each link still rounds, and only the two sides of a sum or product ever change places, so no bit changes.
#include "backends/cpu/draft.h"

static MoteLink link_of(uint32_t op, bool uniform, bool reversed) {
    switch (op) {
    case MOTE_OP_add: return uniform ? MOTE_LINK_ADD_UNIFORM : MOTE_LINK_ADD;
    case MOTE_OP_mul: return uniform ? MOTE_LINK_MUL_UNIFORM : MOTE_LINK_MUL;
    default: return !reversed ? MOTE_LINK_SUB : uniform ? MOTE_LINK_FROM_UNIFORM : MOTE_LINK_FROM;
    }
}

// The node that gives source `side` of `node`, if nothing else needs it and it can be worked out here instead.
static const MoteNode *movable_source(const MoteDraft *draft, const MoteNode *node, uint32_t side) {
    const MoteValue *value = &draft->values[node->sources[side]];
    if (!mote_value_is_temporary(value) || !value->varying || value->reads != 1 || value->written == MOTE_NONE ||
        value->written < node->region) {
        return NULL;
    }
    const MoteNode *source = &draft->nodes[value->written];
    for (uint32_t i = 0; i < source->source_count; i++) {
        if (!mote_value_unchanged(&draft->values[source->sources[i]], value->written)) {
            return NULL;
        }
    }
    return source;
}

static bool is_chain(const MoteNode *node) { return node->kind >= MOTE_STEP_CHAINS && node->kind < MOTE_STEP_FORKS; }

// The links of the chain that gives source `side` of `node`, if it is movable and has room for another; else 0.
static uint32_t links_to_absorb(const MoteDraft *draft, const MoteNode *node, uint32_t side) {
    const MoteNode *chain = movable_source(draft, node, side);
    return chain && is_chain(chain) && chain->source_count <= MOTE_CHAIN_LINKS ? chain->source_count - 1 : 0;
}

// Appends the sources of the node that gives `value` to those of `fused`, and returns its kind.
static uint32_t absorb(MoteDraft *draft, MoteNode *fused, uint32_t value) {
    MoteNode *chain = &draft->nodes[draft->values[value].written];
    uint32_t kind = chain->kind;
    for (uint32_t i = 0; i < chain->source_count; i++) {
        fused->sources[fused->source_count++] = chain->sources[i];
    }
    for (uint32_t i = 0; i < chain->origin.count; i++) {
        fused->origin.instructions[fused->origin.count++] = chain->origin.instructions[i];
    }
    chain->kind = MOTE_NODE_REMOVED;
    return kind;
}

static bool make_fork(MoteDraft *draft, MoteNode *node) {
    uint32_t op = node->kind;
    uint32_t sides[] = {node->sources[0], node->sources[1]};
    // There is only one of two forks that mirror each other.
    bool swap = op != MOTE_OP_sub &&
                draft->nodes[draft->values[sides[0]].written].kind > draft->nodes[draft->values[sides[1]].written].kind;
    uint32_t left = draft->nodes[draft->values[sides[swap]].written].kind - MOTE_STEP_CHAINS;
    uint32_t right = draft->nodes[draft->values[sides[!swap]].written].kind - MOTE_STEP_CHAINS;
    uint32_t kind = MOTE_STEP_FORK(left, right, link_of(op, false, false));
    if (!draft->handlers[kind]) {
        return false;
    }
    node->source_count = 0;
    absorb(draft, node, sides[swap]);
    absorb(draft, node, sides[!swap]);
    node->kind = kind;
    return true;
}

// Makes `node` the last link of a chain through its source `side`, which brings `links` with it.
static void make_chain(MoteDraft *draft, MoteNode *node, uint32_t side, uint32_t links) {
    uint32_t head = node->sources[side];
    uint32_t other = node->sources[!side];
    uint32_t link = link_of(node->kind, !draft->values[other].varying, side == 1);
    if (links == 0) {
        node->kind = MOTE_STEP_CHAIN(link == MOTE_LINK_MUL && head == other ? MOTE_LINK_SQUARE : link, 0, 0);
        node->sources[0] = head;
        node->source_count = 1;
    } else {
        uint32_t kind = draft->nodes[draft->values[head].written].kind - MOTE_STEP_CHAINS +
                        (links == 1 ? MOTE_STEP_CHAIN(0, link, 0) : MOTE_STEP_CHAIN(0, 0, link));
        if (!draft->handlers[kind]) {
            make_chain(draft, node, !draft->values[node->sources[0]].varying, 0);
            return;
        }
        node->source_count = 0;
        absorb(draft, node, head);
        node->kind = kind;
    }
    node->sources[node->source_count++] = other;
}

static bool is_given_by(const MoteDraft *draft, const MoteNode *node, uint32_t side, uint32_t kind) {
    const MoteNode *source = movable_source(draft, node, side);
    return source && source->kind == kind;
}

// Of a sum: `dot(v, v)`, which is in every length, distance and direction. Its first two squares are source `side`.
static bool make_squared_length(MoteDraft *draft, MoteNode *node, uint32_t side) {
    if (node->kind != MOTE_OP_add ||
        !is_given_by(draft, node, side, MOTE_STEP_FORK(MOTE_LINK_SQUARE, MOTE_LINK_SQUARE, MOTE_LINK_ADD)) ||
        !is_given_by(draft, node, !side, MOTE_STEP_CHAIN(MOTE_LINK_SQUARE, 0, 0))) {
        return false;
    }
    uint32_t sides[] = {node->sources[side], node->sources[!side]};
    node->source_count = 0;
    absorb(draft, node, sides[0]);
    absorb(draft, node, sides[1]);
    node->sources[1] = node->sources[2]; // Each square brought its source twice.
    node->sources[2] = node->sources[4];
    node->source_count = 3;
    node->kind = MOTE_STEP_CHAIN(MOTE_LINK_SQUARES, MOTE_LINK_ADD_SQUARE, 0);
    return true;
}

static void fuse_node(MoteDraft *draft, MoteNode *node) {
    bool left_varying = draft->values[node->sources[0]].varying;
    if ((!left_varying && !draft->values[node->sources[1]].varying) || make_squared_length(draft, node, 0) ||
        make_squared_length(draft, node, 1)) {
        return;
    }
    uint32_t left = links_to_absorb(draft, node, 0);
    uint32_t right = links_to_absorb(draft, node, 1);
    if (left == 1 && right == 1 && make_fork(draft, node)) {
        return;
    }
    if (left > 0 && (right == 0 || left <= right)) {
        make_chain(draft, node, 0, left);
    } else {
        make_chain(draft, node, right > 0 || !left_varying, right);
    }
}

// Whether `node` is a chain that has room for an ending.
static bool can_end(const MoteDraft *draft, const MoteNode *node, MoteEnding ending) {
    return node && is_chain(node) && (ending == MOTE_ENDING_ROOT || node->source_count <= MOTE_CHAIN_LINKS) &&
           draft->handlers[node->kind + MOTE_STEP_ENDING(0, 0, 0, ending) - MOTE_STEP_CHAINS];
}

static MoteEnding ending_of(const MoteNode *node, uint32_t side) {
    return node->kind == MOTE_OP_sqrt ? MOTE_ENDING_ROOT : side == 0 ? MOTE_ENDING_OVER : MOTE_ENDING_UNDER;
}

// Brings the chain that gives source `side` down to a `div` or `sqrt`, if nothing else needs its value.
static bool end_chain(MoteDraft *draft, MoteNode *node, uint32_t side) {
    MoteEnding ending = ending_of(node, side);
    if (!can_end(draft, movable_source(draft, node, side), ending)) {
        return false;
    }
    uint32_t other = node->sources[!side];
    node->source_count = 0;
    node->kind = absorb(draft, node, node->sources[side]) - MOTE_STEP_CHAINS + MOTE_STEP_ENDING(0, 0, 0, ending);
    if (ending != MOTE_ENDING_ROOT) {
        node->sources[node->source_count++] = other;
    }
    return true;
}

// Otherwise the `div` or `sqrt` may go up to the chain, which then has two results. The quotient or root still counts
// as written at `at`, which is safe, since nothing before that reads it.
static bool join_chain(MoteDraft *draft, uint32_t at, uint32_t side) {
    MoteNode *node = &draft->nodes[at];
    MoteEnding ending = ending_of(node, side);
    MoteValue *result = &draft->values[node->results[0]];
    uint32_t made = draft->values[node->sources[side]].written;
    MoteNode *chain = made != MOTE_NONE && made >= node->region ? &draft->nodes[made] : NULL;
    if (!can_end(draft, chain, ending) || !mote_value_is_temporary(result) || result->first != at ||
        (ending != MOTE_ENDING_ROOT && !mote_value_unchanged(&draft->values[node->sources[!side]], made))) {
        return false;
    }
    chain->kind += MOTE_STEP_ENDING(0, 0, 0, ending) - MOTE_STEP_CHAINS;
    chain->results[chain->result_count++] = chain->results[0];
    chain->results[0] = node->results[0];
    if (ending != MOTE_ENDING_ROOT) {
        chain->sources[chain->source_count++] = node->sources[!side];
    }
    chain->origin.instructions[chain->origin.count++] = node->origin.instructions[0];
    node->kind = MOTE_NODE_REMOVED;
    return true;
}

// Of a `div` or `sqrt`.
static void fuse_ending(MoteDraft *draft, uint32_t at) {
    MoteNode *node = &draft->nodes[at];
    bool divides = node->kind == MOTE_OP_div;
    uint32_t side = divides && links_to_absorb(draft, node, 1) > links_to_absorb(draft, node, 0);
    if (!end_chain(draft, node, side) && !join_chain(draft, at, 0) && divides) {
        join_chain(draft, at, 1);
    }
}

// Puts the two sources of the comparison that gives the node's first source in its place.
static void take_in_comparison(MoteDraft *draft, MoteNode *node) {
    const MoteNode *test = movable_source(draft, node, 0);
    if (!test || test->kind < MOTE_OP_lt || test->kind > MOTE_OP_int_ne) {
        return;
    }
    const MoteNode old = *node;
    node->source_count = 0;
    uint32_t comparison = absorb(draft, node, old.sources[0]) - MOTE_OP_lt;
    for (uint32_t i = 1; i < old.source_count; i++) {
        node->sources[node->source_count++] = old.sources[i];
    }
    if (node->kind == MOTE_OP_mov_if) {
        node->kind = MOTE_STEP_SELECTS + comparison;
    } else {
        node->test = MOTE_STEP_TESTS + comparison;
    }
}

// Of a `mov_if`: `if (test) x += y`, as every sum in a loop that the lanes leave one by one is.
static bool take_in_sum(MoteDraft *draft, MoteNode *node) {
    const MoteNode *sum = movable_source(draft, node, 1);
    bool subtracts = sum && sum->kind == MOTE_STEP_CHAIN(MOTE_LINK_SUB, 0, 0);
    bool adds = sum && (sum->kind == MOTE_STEP_CHAIN(MOTE_LINK_ADD, 0, 0) ||
                        sum->kind == MOTE_STEP_CHAIN(MOTE_LINK_ADD_UNIFORM, 0, 0));
    if (!(adds || subtracts) || sum->sources[0] != node->sources[2]) {
        return false;
    }
    MoteNode *taken = &draft->nodes[draft->values[node->sources[1]].written];
    node->kind = adds ? MOTE_STEP_ADD_IF : MOTE_STEP_SUB_IF;
    node->sources[1] = taken->sources[1];
    node->origin = taken->origin;
    taken->kind = MOTE_NODE_REMOVED;
    return true;
}

void mote_draft_fuse(MoteDraft *draft) {
    for (uint32_t at = 0; at < draft->node_count; at++) {
        MoteNode *node = &draft->nodes[at];
        switch (node->kind) {
        case MOTE_OP_add:
        case MOTE_OP_sub:
        case MOTE_OP_mul: fuse_node(draft, node); break;
        case MOTE_OP_div:
        case MOTE_OP_sqrt: fuse_ending(draft, at); break;
        case MOTE_OP_mov_if:
            if (!take_in_sum(draft, node)) {
                take_in_comparison(draft, node);
            }
            break;
        case MOTE_OP_if:
        case MOTE_OP_while:
        case MOTE_OP_break:
        case MOTE_OP_kill: take_in_comparison(draft, node); break;
        default: break;
        }
        mote_draft_note_writes(draft, at);
    }
}
