// The memory limit of a compilation. A Budget wraps the host's allocator, and refuses a request that would pass the
// limit before the host sees it.
#ifndef MOTE_COMPILER_BASE_BUDGET_H
#define MOTE_COMPILER_BASE_BUDGET_H

#include "mote/base.h"

typedef struct Budget {
    MoteAllocator host;
    uint64_t limit;   // The limit in bytes, or 0 for none.
    uint64_t used;    // The bytes that are allocated, and those that are charged for a library's own allocations.
    bool is_exceeded; // A request has been refused.
} Budget;

// Returns an allocator that counts against the budget. Its blocks come from `host`, which can release them too.
MoteAllocator mote_budget_allocator(Budget *budget);
// Returns whether `size` more bytes stay within the limit. If they do not, the budget is marked as exceeded.
bool mote_budget_allows(Budget *budget, uint64_t size);
// Fails with MOTE_ERROR_LIMIT. `asset` is the path of the file that was being imported, or NULL.
bool mote_fail_budget(const Budget *budget, const char *asset, MoteError *error);
// Jansson's allocator is global to the process, so its memory cannot be counted. This overestimates it for a text.
uint64_t mote_estimate_json_memory(const char *text, size_t size);

#endif
