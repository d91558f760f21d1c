// Hash consing of immutable blocks of memory: equal blocks are kept once, with a reference count.
//
// Effects that are made of the same modules have the same instructions, since constants are in registers. One copy
// saves memory, and stays in the cache from one effect to the next.
#ifndef MOTE_BACKENDS_CPU_INTERPRETER_INTERN_H
#define MOTE_BACKENDS_CPU_INTERPRETER_INTERN_H

#include "vm/memory.h"

// Initialise it as {.allocator = ...}.
typedef struct MoteInternTable {
    MoteAllocator allocator;
    struct MoteInterned **buckets;
    size_t bucket_count; // 0, or a power of two that is at least `count`.
    size_t count;
} MoteInternTable;

// Returns zeroed memory for the caller to fill in and pass to mote_intern_commit, or NULL if there is none.
void *mote_intern_begin(MoteInternTable *table, size_t size);
// Returns the table's block with these contents, and a reference to it. `block` may have been released.
const void *mote_intern_commit(MoteInternTable *table, void *block);
// Returns the address of a pointer that is kept with the block for the caller. It is NULL at first.
void **mote_intern_attachment(const void *block);
// Drops a reference, and returns whether it was the block's last. `block` may be NULL. The table holds no memory once
// all have been dropped.
bool mote_intern_release(MoteInternTable *table, const void *block);

#endif
