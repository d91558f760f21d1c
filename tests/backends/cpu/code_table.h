// A table for the code of plans that a test makes, whose memory is released with an arena.
#ifndef MOTE_TESTS_BACKENDS_CPU_CODE_TABLE_H
#define MOTE_TESTS_BACKENDS_CPU_CODE_TABLE_H

#include "backends/cpu/interpreter/intern.h"

static inline void *allocate_in_arena(void *arena, size_t size, size_t alignment) {
    char *memory = mote_arena_allocate(arena, size + alignment, 1);
    return memory + (alignment - (uintptr_t)memory % alignment);
}

static inline void leave_in_arena(void *arena, void *memory, size_t size) {
    (void)arena;
    (void)memory;
    (void)size;
}

static inline MoteInternTable code_table_in(MoteArena *arena) {
    return (MoteInternTable){.allocator = {allocate_in_arena, leave_in_arena, arena}};
}

#endif
