// Sets up and releases the memory of a compilation.
#include "compiler/base/compiler.h"

void mote_begin_compiling(Compiler *compiler) {
    const MoteCompileDesc *desc = &compiler->desc;
    compiler->failure = MOTE_ERROR_SOURCE;
    compiler->budget = (Budget){.host = mote_allocator_or_default(&desc->allocator), .limit = desc->memory_limit};
    Heap empty = {{.allocator = mote_budget_allocator(&compiler->budget)}, &compiler->escape};
    compiler->heap = compiler->pass_heap = compiler->import_heap = compiler->file_heap = empty;
}

typedef struct HeldObject {
    void *object;
    void (*release)(void *object);
} HeldObject;

void **mote_hold_for_import(Compiler *compiler, void (*release)(void *object)) {
    HeldObject *held = mote_new(&compiler->import_heap, sizeof *held);
    held->release = release;
    mote_push(&compiler->import_heap, &compiler->held_objects, held);
    return &held->object;
}

void mote_charge_for_import(Compiler *compiler, uint64_t size) {
    mote_require_memory(compiler, size);
    compiler->budget.used += size;
    compiler->import_charge += size;
}

void mote_release_import(Compiler *compiler) {
    for (uint32_t i = 0; i < compiler->held_objects.count; i++) {
        const HeldObject *held = compiler->held_objects.items[i];
        if (held->object) {
            held->release(held->object);
        }
    }
    compiler->held_objects = (List){0};
    compiler->budget.used -= compiler->import_charge;
    compiler->import_charge = 0;
    List blocks = compiler->decoder_blocks;
    mote_release_all(&compiler->import_heap.arena.allocator, blocks.items, blocks.count);
    compiler->decoder_blocks = (List){0};
    compiler->import_path = NULL;
    mote_arena_release(&compiler->file_heap.arena);
    mote_arena_release(&compiler->import_heap.arena);
}

void mote_end_compiling(Compiler *compiler, bool succeeded, MoteError *error) {
    if (!succeeded && compiler->budget.is_exceeded) {
        mote_fail_budget(&compiler->budget, compiler->import_path, error);
    }
    mote_release_import(compiler);
    mote_arena_release(&compiler->pass_heap.arena);
    mote_arena_release(&compiler->heap.arena);
}
