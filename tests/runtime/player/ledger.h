// An allocator that counts calls and bytes, and can be made to fail. Only one thread may use it at a time.
#ifndef MOTE_TESTS_RUNTIME_PLAYER_LEDGER_H
#define MOTE_TESTS_RUNTIME_PLAYER_LEDGER_H

#include "mote/base.h"

// Initialise a ledger to all zeros.
typedef struct Ledger {
    size_t calls;
    size_t failing_call; // The call that fails, counted from 1, or 0 for none.
    size_t bytes;        // The bytes that have not been released yet.
    size_t peak;
} Ledger;

// The allocator fills new memory with a pattern, so that nothing can rely on zeros.
MoteAllocator ledger_allocator(Ledger *ledger);

static inline bool ledger_has_failed(const Ledger *ledger) {
    return ledger->failing_call > 0 && ledger->calls >= ledger->failing_call;
}

#endif
