// Gives image libraries their memory, in blocks that the compiler keeps a list of. Their allocation hooks take no
// context, so the import is found through a thread-local pointer, which is set anew for each image.
#include "compiler/import/images/images.h"

static _Thread_local const Import *current;

void mote_begin_decoding(const Import *import) { current = import; }

// The list's entry is made first, because making it can leave through longjmp.
static void *add_block(size_t size, void *(*allocate)(const MoteAllocator *, size_t, size_t)) {
    const Import *import = current;
    Compiler *compiler = import->compiler;
    List *blocks = &compiler->decoder_blocks;
    mote_push(&compiler->import_heap, blocks, NULL);
    void *block = blocks->items[blocks->count - 1] = allocate(&compiler->import_heap.arena.allocator, size, 1);
    if (!block) {
        longjmp(compiler->escape, ESCAPE_MEMORY);
    }
    current = import; // The host's allocator may have run another compilation on this thread.
    return block;
}

void *mote_decoder_allocate(size_t size) { return add_block(size, mote_allocate); }

// A PNG's compressed data is gathered in a block that doubles. It is given room for twice the file at once, so that it
// is never copied. Pages that it does not use are never touched.
void *mote_decoder_enlarge(void *block, size_t used, size_t size) {
    if (block && size <= mote_block_size(block)) {
        return block;
    }
    void *larger = add_block(size / 2 > current->size ? size : 2 * current->size + 1, mote_allocate_raw);
    if (block) {
        memcpy(larger, block, used);
        mote_decoder_release(block);
    }
    return larger;
}

void mote_decoder_release(void *block) {
    const Import *import = current;
    List blocks = import->compiler->decoder_blocks;
    for (uint32_t i = blocks.count; block && i-- > 0;) {
        if (blocks.items[i] == block) {
            blocks.items[i] = NULL;
            mote_release(&import->compiler->import_heap.arena.allocator, block);
            break;
        }
    }
    current = import;
}
