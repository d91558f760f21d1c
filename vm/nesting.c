// Matches each `if` and `loop` of a program with its `else` and `end`.
#include "vm/nesting.h"

#include <assert.h>

static MoteNesting *nesting_at(const MoteMatcher *matcher, uint32_t at) {
    return (MoteNesting *)((char *)matcher->first + at * matcher->stride);
}

static void close_block(MoteMatcher *matcher, uint32_t at) {
    MoteNesting *opener = nesting_at(matcher, matcher->scope);
    MoteNesting *closer = nesting_at(matcher, at);
    matcher->loop = opener->partner;
    closer->partner = closer->op == MOTE_OP_end ? matcher->scope : matcher->loop;
    opener->partner = at;
    closer->scope = matcher->scope = opener->scope;
    matcher->depth--;
}

const char *mote_match_next(MoteMatcher *matcher, MoteOp op) {
    uint32_t at = matcher->count++;
    *nesting_at(matcher, at) = (MoteNesting){op, matcher->scope, matcher->loop};
    switch (op) {
    case MOTE_OP_if:
    case MOTE_OP_loop:
        matcher->scope = at;
        matcher->loop = op == MOTE_OP_loop ? at : matcher->loop;
        return ++matcher->depth > MOTE_MAX_DEPTH ? "'if' and 'loop' nest deeper than the limit of 1024" : NULL;
    case MOTE_OP_else:
        if (matcher->depth == 0 || nesting_at(matcher, matcher->scope)->op != MOTE_OP_if) {
            return "this 'else' belongs to no 'if'";
        }
        close_block(matcher, at);
        matcher->scope = at;
        matcher->depth++;
        return NULL;
    case MOTE_OP_end:
        if (matcher->depth == 0) {
            return "this 'end' closes no 'if' or 'loop'";
        }
        close_block(matcher, at);
        return NULL;
    case MOTE_OP_while:
    case MOTE_OP_break: return matcher->loop != MOTE_NONE ? NULL : "'while' and 'break' must stand inside a 'loop'";
    default: return NULL;
    }
}

MoteNesting *mote_match_program(const MoteProgram *program, MoteArena *arena) {
    MoteNesting *nesting = mote_arena_allocate(arena, program->instruction_count, sizeof *nesting);
    MoteMatcher matcher = mote_matcher(nesting, sizeof *nesting);
    for (uint32_t at = 0; nesting && at < program->instruction_count; at++) {
        mote_match_next(&matcher, program->instructions[at].op);
    }
    assert(matcher.depth == 0);
    return nesting;
}
