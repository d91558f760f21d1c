// The memory of native code: one range of address space for each back end, which is all that the generator ever uses.
//
// Its first half holds data, and is never executable. The second half holds code, in whole pages. Those are writable
// while the code is copied in, and from then on only executable. Equal code is kept once, for all effects: constants
// are data, so effects that are made of the same modules often have the same code, and it stays in the processor's
// cache.
#ifndef MOTE_BACKENDS_CPU_NATIVE_MEMORY_H
#define MOTE_BACKENDS_CPU_NATIVE_MEMORY_H

#include "vm/memory.h"

// A first-fit allocator of equal units, with a bit for each unit that is in use.
typedef struct MoteUnitHeap {
    unsigned char *start;
    uint64_t *bits;
    size_t unit_size;
    size_t unit_count;
    size_t used; // In bytes.
} MoteUnitHeap;

typedef struct MoteCodeBlock {
    struct MoteCodeBlock *next;
    const unsigned char *bytes;
    size_t size;
    uint64_t hash;
    size_t references;
} MoteCodeBlock;

// It must not move once it is reserved.
typedef struct MoteNativeMemory {
    unsigned char *pages; // NULL until it is reserved.
    size_t size;
    size_t writable; // The bytes at the start that have been made writable so far.
    MoteUnitHeap data;
    MoteUnitHeap code;
    MoteCodeBlock *blocks;
    MoteAllocator allocator; // It allocates data.
    bool is_refused;         // The system does not give out executable memory.
} MoteNativeMemory;

// Reserves at most `size` bytes for zeroed `memory`. Returns false if the system refuses, or that is too little to use.
bool mote_native_memory_reserve(MoteNativeMemory *memory, size_t size);
void mote_native_memory_release(MoteNativeMemory *memory);

// Returns a reference to an executable copy of the code, or NULL if there is no room or the system refuses.
MoteCodeBlock *mote_code_install(MoteNativeMemory *memory, const unsigned char *bytes, size_t size);
// Drops a reference. `block` may be NULL.
void mote_code_release(MoteNativeMemory *memory, MoteCodeBlock *block);

#endif
