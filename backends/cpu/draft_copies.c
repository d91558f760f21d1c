// The planner's passes that save moving words about: a move costs the interpreter as much as three additions.
#include "backends/cpu/draft.h"

void mote_draft_join_selects(MoteDraft *draft) {
    // A value's mark is one past the node that last read it.
    for (uint32_t at = 0; at < draft->node_count; at++) {
        MoteNode *node = &draft->nodes[at];
        uint32_t target = node->results[0];
        uint32_t written = draft->values[target].written;
        if (node->kind == MOTE_OP_mov_if && written != MOTE_NONE && written >= node->region &&
            draft->values[target].mark <= written && node->sources[0] != target && node->sources[1] != target) {
            MoteNode *move = &draft->nodes[written];
            if (move->kind == MOTE_OP_mov && mote_value_unchanged(&draft->values[move->sources[0]], written)) {
                node->sources[2] = move->sources[0];
                move->kind = MOTE_NODE_REMOVED;
            }
        }
        for (uint32_t i = 0; i < node->source_count; i++) {
            draft->values[node->sources[i]].mark = at + 1;
        }
        mote_draft_note_writes(draft, at);
    }
}

// Marks each `mov` with the next node that writes its source, or its result.
static void mark_next_writes(MoteDraft *draft, bool of_source) {
    for (uint32_t at = draft->node_count; at-- > 0;) {
        MoteNode *node = &draft->nodes[at];
        node->mark = draft->values[of_source ? node->sources[0] : node->results[0]].written;
        mote_draft_note_writes(draft, at);
    }
    for (uint32_t i = 0; i < draft->value_count; i++) {
        draft->values[i].written = MOTE_NONE;
    }
}

void mote_draft_skip_thawing(MoteDraft *draft) {
    uint32_t thaws = draft->stage->usage.read_copy.count; // The first nodes.
    mark_next_writes(draft, false);
    // A slot's mark is one past the node that overwrites it, and until then it is read from where its `mov` had it.
    for (uint32_t at = 0; at < thaws; at++) {
        MoteNode *node = &draft->nodes[at];
        if (draft->nodes[node->mark].scope == MOTE_NONE) {
            draft->values[node->results[0]].mark = node->mark + 1;
            node->kind = MOTE_NODE_REMOVED;
        }
    }
    for (uint32_t at = thaws; at < draft->node_count; at++) {
        MoteNode *node = &draft->nodes[at];
        for (uint32_t i = 0; i < node->source_count; i++) {
            const MoteValue *source = &draft->values[node->sources[i]];
            node->sources[i] = at < source->mark ? draft->nodes[source->slot].sources[0] : node->sources[i];
        }
    }
}

void mote_draft_forward_copies(MoteDraft *draft) {
    mark_next_writes(draft, true);
    // The mark of a copy that is gone is the node that next changes its original.
    for (uint32_t at = 0; at < draft->node_count; at++) {
        MoteNode *node = &draft->nodes[at];
        MoteValue *copy = &draft->values[node->results[0]];
        const MoteValue *source = &draft->values[node->sources[0]];
        if (node->kind != MOTE_OP_mov || !mote_value_is_temporary(copy) || copy->first != at || copy == source) {
            continue;
        }
        uint32_t changes = source->alias == MOTE_NONE ? node->mark : source->mark;
        if (changes >= copy->last) {
            copy->alias = source->alias == MOTE_NONE ? node->sources[0] : source->alias;
            copy->mark = changes;
            node->kind = MOTE_NODE_REMOVED;
        }
    }
}

static bool can_join_read(const MoteDraft *draft, uint32_t earlier, const MoteNode *node) {
    const MoteNode *read = &draft->nodes[earlier];
    return earlier >= node->region && read->result_count < MOTE_STEP_RESULTS && read->sources[1] == node->sources[1] &&
           mote_value_unchanged(&draft->values[node->sources[0]], earlier);
}

void mote_draft_join_reads(MoteDraft *draft) {
    // An index's mark is one past the latest read that others can join.
    for (uint32_t at = 0; at < draft->node_count; at++) {
        MoteNode *node = &draft->nodes[at];
        MoteValue *index = &draft->values[node->sources[0]];
        const MoteValue *result = &draft->values[node->results[0]];
        if (node->kind == MOTE_OP_read && mote_value_is_temporary(result) && result->first == at) {
            if (index->mark > 0 && can_join_read(draft, index->mark - 1, node)) {
                MoteNode *read = &draft->nodes[index->mark - 1];
                read->results[read->result_count] = node->results[0];
                read->arguments[read->result_count++] = node->arguments[0];
                read->origin.instructions[read->origin.count++] = node->origin.instructions[0];
                node->kind = MOTE_NODE_REMOVED;
            } else {
                index->mark = at + 1;
            }
        }
        mote_draft_note_writes(draft, at);
    }
}

void mote_draft_prune(MoteDraft *draft) {
    for (uint32_t at = draft->node_count; at-- > 0;) {
        MoteNode *node = &draft->nodes[at];
        const MoteValue *result = &draft->values[node->results[0]];
        if (node->result_count == 1 && result->binding == MOTE_BIND_NOTHING && result->reads == 0) {
            for (uint32_t i = 0; i < node->source_count; i++) {
                draft->values[node->sources[i]].reads--;
            }
            node->kind = MOTE_NODE_REMOVED;
        }
    }
}

static bool can_coalesce(const MoteDraft *draft, const MoteNode *move) {
    const MoteValue *source = &draft->values[move->sources[0]];
    const MoteValue *target = &draft->values[move->results[0]];
    uint32_t made = source->written;
    return mote_value_is_temporary(source) && source != target && source->alias == MOTE_NONE && made != MOTE_NONE &&
           made == source->first && made >= move->region && draft->nodes[made].kind != MOTE_NODE_REMOVED &&
           source->varying == target->varying && target->mark <= made && mote_value_unchanged(target, made) &&
           move->mark >= source->last;
}

void mote_draft_coalesce(MoteDraft *draft) {
    mark_next_writes(draft, false);
    // A value's mark is the last node that needs what it now holds.
    for (uint32_t at = 0; at < draft->node_count; at++) {
        MoteNode *node = &draft->nodes[at];
        if (node->kind == MOTE_OP_mov && can_coalesce(draft, node)) {
            draft->values[node->sources[0]].alias = node->results[0];
            draft->values[node->results[0]].mark = draft->values[node->sources[0]].last;
            node->kind = MOTE_NODE_REMOVED;
        }
        for (uint32_t i = 0; i < node->source_count; i++) {
            MoteValue *source = &draft->values[node->sources[i]];
            source->mark = source->mark > at ? source->mark : at;
        }
        mote_draft_note_writes(draft, at);
    }
}
