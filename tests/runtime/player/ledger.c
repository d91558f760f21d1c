// An allocator that counts calls and bytes, and can be made to fail.
#include "tests/runtime/player/ledger.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(void *context, size_t size, size_t alignment) {
    Ledger *ledger = context;
    void *memory = ++ledger->calls == ledger->failing_call ? NULL : aligned_alloc(alignment, size);
    if (memory) {
        memset(memory, 0x5a, size);
        ledger->bytes += size;
        ledger->peak = ledger->bytes > ledger->peak ? ledger->bytes : ledger->peak;
    }
    return memory;
}

static void release(void *context, void *memory, size_t size) {
    Ledger *ledger = context;
    ledger->bytes -= size;
    free(memory);
}

MoteAllocator ledger_allocator(Ledger *ledger) { return (MoteAllocator){allocate, release, ledger}; }
