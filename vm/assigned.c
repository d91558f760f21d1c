// Which slots have been written on every path to an instruction.
#include "vm/assigned.h"

bool mote_assigned_start(MoteAssigned *assigned, size_t slot_count, const MoteProgram *program, MoteArena *arena) {
    *assigned = (MoteAssigned){
        .written = mote_arena_allocate(arena, slot_count, sizeof(bool)),
        .trail = mote_arena_allocate(arena, program->instruction_count, MOTE_MAX_OPERAND_WIDTH * sizeof(uint32_t)),
        .blocks = mote_arena_allocate(arena, program->instruction_count, sizeof(MoteOpenBlock)),
    };
    return assigned->written && assigned->trail && assigned->blocks;
}

void mote_assigned_write(MoteAssigned *assigned, uint32_t slot) {
    if (!assigned->written[slot] && assigned->depth > 0) {
        assigned->trail[assigned->trail_count++] = slot;
    }
    assigned->written[slot] = true;
}

static void mark(MoteAssigned *assigned, uint32_t from, uint32_t to, bool written) {
    for (uint32_t i = from; i < to; i++) {
        assigned->written[assigned->trail[i]] = written;
    }
}

// Only what both sides of an `if` wrote outlasts a block.
static void close_block(MoteAssigned *assigned) {
    MoteOpenBlock block = assigned->blocks[--assigned->depth];
    uint32_t kept = block.start;
    for (uint32_t i = block.start; i < block.middle; i++) {
        if (assigned->written[assigned->trail[i]]) {
            assigned->trail[kept++] = assigned->trail[i];
        }
    }
    mark(assigned, block.middle, assigned->trail_count, false);
    mark(assigned, block.start, kept, true);
    assigned->trail_count = kept;
    assigned->loop_depth -= block.op == MOTE_OP_loop;
}

const char *mote_assigned_follow(MoteAssigned *assigned, MoteOp op) {
    MoteOpenBlock *open = assigned->depth > 0 ? &assigned->blocks[assigned->depth - 1] : NULL;
    switch (op) {
    case MOTE_OP_if:
    case MOTE_OP_loop:
        assigned->blocks[assigned->depth++] = (MoteOpenBlock){op, assigned->trail_count, assigned->trail_count};
        assigned->loop_depth += op == MOTE_OP_loop;
        return assigned->depth > MOTE_MAX_DEPTH ? "'if' and 'loop' nest deeper than the limit of 1024" : NULL;
    case MOTE_OP_else:
        if (!open || open->op != MOTE_OP_if) {
            return "this 'else' belongs to no 'if'";
        }
        mark(assigned, open->start, assigned->trail_count, false);
        *open = (MoteOpenBlock){op, open->start, assigned->trail_count};
        return NULL;
    case MOTE_OP_end:
        if (!open) {
            return "this 'end' closes no 'if' or 'loop'";
        }
        close_block(assigned);
        return NULL;
    case MOTE_OP_while:
    case MOTE_OP_break: return assigned->loop_depth > 0 ? NULL : "'while' and 'break' must stand inside a 'loop'";
    default: return NULL;
    }
}
