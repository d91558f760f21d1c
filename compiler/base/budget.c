// Counts a compilation's memory against its limit.
#include "compiler/base/budget.h"

#include <assert.h>

#include "vm/error.h"

enum { MEBIBYTE = 1 << 20 };

bool mote_budget_allows(Budget *budget, uint64_t size) {
    assert(budget->limit == 0 || budget->used <= budget->limit);
    bool fits = budget->limit == 0 || size <= budget->limit - budget->used;
    budget->is_exceeded |= !fits;
    return fits;
}

static void *allocate_counted(void *context, size_t size, size_t alignment) {
    Budget *budget = context;
    void *memory =
        mote_budget_allows(budget, size) ? budget->host.allocate(budget->host.context, size, alignment) : NULL;
    budget->used += memory ? size : 0;
    return memory;
}

static void release_counted(void *context, void *memory, size_t size) {
    Budget *budget = context;
    assert(size <= budget->used);
    budget->used -= size;
    budget->host.release(budget->host.context, memory, size);
}

MoteAllocator mote_budget_allocator(Budget *budget) {
    return (MoteAllocator){allocate_counted, release_counted, budget};
}

bool mote_fail_budget(const Budget *budget, const char *asset, MoteError *error) {
    bool is_round = budget->limit % MEBIBYTE == 0;
    unsigned long long amount = is_round ? budget->limit / MEBIBYTE : budget->limit;
    return mote_fail(error, MOTE_ERROR_LIMIT, "compiling needs more memory than the limit of %llu %s%s%s%s", amount,
                     is_round ? "MiB" : "bytes", asset ? ", to import '" : "", asset ? asset : "", asset ? "'" : "");
}

// It goes by what a container, a member and a value cost. The text of a string is held up to four times while it is
// read.
uint64_t mote_estimate_json_memory(const char *text, size_t size) {
    enum { PER_CONTAINER = 320, PER_ITEM = 112, PER_BYTE = 4 };
    uint64_t bytes = (uint64_t)size * PER_BYTE;
    for (const char *at = text; at < text + size; at++) {
        bytes += *at == '{' || *at == '[' ? PER_CONTAINER : *at == ':' || *at == ',' ? PER_ITEM : 0;
    }
    return bytes;
}
