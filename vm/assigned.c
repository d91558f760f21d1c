// Definite-assignment analysis over structured control flow.
#include "vm/assigned.h"

bool mote_assigned_start(MoteAssigned *assigned, size_t slot_count, const MoteProgram *program, MoteArena *arena) {
    *assigned = (MoteAssigned){
        .written = mote_arena_allocate(arena, slot_count, sizeof(bool)),
        .trail = mote_arena_allocate(arena, program->instruction_count, MOTE_MAX_OPERAND_WIDTH * sizeof(uint32_t)),
        .blocks = mote_arena_allocate(arena, program->instruction_count, sizeof(MoteOpenBlock)),
        .matcher = mote_matcher(mote_arena_allocate(arena, program->instruction_count, sizeof(MoteNesting)),
                                sizeof(MoteNesting)),
    };
    return assigned->written && assigned->trail && assigned->blocks && assigned->matcher.first;
}

void mote_assigned_write(MoteAssigned *assigned, uint32_t slot) {
    if (!assigned->written[slot] && assigned->matcher.depth > 0) {
        assigned->trail[assigned->trail_count++] = slot;
    }
    assigned->written[slot] = true;
}

static void mark(MoteAssigned *assigned, uint32_t from, uint32_t to, bool written) {
    for (uint32_t i = from; i < to; i++) {
        assigned->written[assigned->trail[i]] = written;
    }
}

// Keeps the slots that both sides of an `if` wrote, and clears the other slots that the block wrote.
static void close_block(MoteAssigned *assigned, MoteOpenBlock block) {
    uint32_t kept = block.start;
    for (uint32_t i = block.start; i < block.middle; i++) {
        if (assigned->written[assigned->trail[i]]) {
            assigned->trail[kept++] = assigned->trail[i];
        }
    }
    mark(assigned, block.middle, assigned->trail_count, false);
    mark(assigned, block.start, kept, true);
    assigned->trail_count = kept;
}

const char *mote_assigned_advance(MoteAssigned *assigned, MoteOp op) {
    uint32_t depth = assigned->matcher.depth;
    const char *refusal = mote_match_next(&assigned->matcher, op);
    if (assigned->matcher.depth > depth) {
        assigned->blocks[depth] = (MoteOpenBlock){assigned->trail_count, assigned->trail_count};
    } else if (assigned->matcher.depth < depth) {
        close_block(assigned, assigned->blocks[depth - 1]);
    } else if (op == MOTE_OP_else && !refusal) {
        mark(assigned, assigned->blocks[depth - 1].start, assigned->trail_count, false);
        assigned->blocks[depth - 1].middle = assigned->trail_count;
    }
    return refusal;
}
