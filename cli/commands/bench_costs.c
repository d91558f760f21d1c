// Sums a profile by stage, by module or by line. It blanks the members that the level ignores, sorts the entries by
// location, and merges the equal neighbours.
#include "cli/commands/bench_costs.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"

static int compare_locations(const void *first, const void *second) {
    const MoteProfileEntry *a = first;
    const MoteProfileEntry *b = second;
    int order = strcmp(a->emitter, b->emitter);
    order = order ? order : strcmp(a->stage, b->stage);
    order = order ? order : strcmp(a->module, b->module);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static int compare_costs_descending(const void *first, const void *second) {
    const MoteProfileEntry *a = first;
    const MoteProfileEntry *b = second;
    int order = (a->seconds < b->seconds) - (a->seconds > b->seconds);
    return order ? order : compare_locations(a, b);
}

Costs costs_sum(const MoteProfileEntry *profile, size_t count, CostLevel level) {
    assert(level < COST_LEVEL_COUNT);
    MoteProfileEntry *entries = allocate(count, sizeof *entries);
    size_t kept = 0;
    for (const MoteProfileEntry *entry = profile; entry < profile + count; entry++) {
        if ((level != BY_MODULE || entry->module[0]) && (level != BY_LINE || entry->line > 0)) {
            entries[kept] = *entry;
            entries[kept].module = level == BY_STAGE ? "" : entry->module;
            entries[kept].file = level == BY_LINE ? entry->file : "";
            entries[kept++].line = level == BY_LINE ? entry->line : 0;
        }
    }

    qsort(entries, kept, sizeof *entries, compare_locations);
    Costs costs = {entries, 0};
    for (size_t i = 0; i < kept; i++) {
        if (costs.count > 0 && compare_locations(&entries[costs.count - 1], &entries[i]) == 0) {
            entries[costs.count - 1].seconds += entries[i].seconds;
        } else {
            entries[costs.count++] = entries[i];
        }
    }
    qsort(entries, costs.count, sizeof *entries, compare_costs_descending);
    return costs;
}
