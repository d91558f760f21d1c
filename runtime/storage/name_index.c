// Sorts and searches names. A file may repeat a name, and the first item that has it then counts.
#include "runtime/storage/name_index.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(offsetof(MoteVariable, name) == 0 && offsetof(MoteTable, name) == 0, "an item must begin with its name");

static int compare_items(const void *a, const void *b) {
    const char *const *first = *(const char *const *const *)a;
    const char *const *second = *(const char *const *const *)b;
    int order = strcmp(*first, *second);
    return order != 0 ? order : (first > second) - (first < second);
}

static MoteNameIndex index_items(const void *items, uint32_t count, size_t size, MoteArena *arena) {
    MoteNameIndex index = {mote_arena_allocate(arena, count, sizeof *index.items), count};
    if (index.items) {
        for (uint32_t i = 0; i < count; i++) {
            index.items[i] = (const void *)((const char *)items + i * size);
        }
        qsort(index.items, count, sizeof *index.items, compare_items);
    }
    return index;
}

MoteNameIndex mote_index_variables(const MoteLayout *layout, MoteArena *arena) {
    return index_items(layout->variables, layout->variable_count, sizeof *layout->variables, arena);
}

MoteNameIndex mote_index_tables(const MoteEffect *effect, MoteArena *arena) {
    return index_items(effect->tables, effect->table_count, sizeof *effect->tables, arena);
}

// Returns the position of the first item whose name is not before `name`.
static uint32_t lower_bound(MoteNameIndex index, const char *name) {
    uint32_t low = 0;
    uint32_t high = index.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (strcmp(*index.items[middle], name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Returns the item at a position if it has this name, or else NULL.
static const void *item_named(MoteNameIndex index, uint32_t position, const char *name) {
    return position < index.count && strcmp(*index.items[position], name) == 0 ? index.items[position] : NULL;
}

const MoteVariable *mote_lookup_variable(MoteNameIndex variables, const char *name, MoteType type) {
    const MoteVariable *found = item_named(variables, lower_bound(variables, name), name);
    return found && mote_type_equal(found->type, type) ? found : NULL;
}

const MoteTable *mote_lookup_table(MoteNameIndex tables, const MoteTable *like) {
    for (uint32_t position = lower_bound(tables, like->name);; position++) {
        const MoteTable *found = item_named(tables, position, like->name);
        if (!found || (found->kind == like->kind && found->dimensions == like->dimensions)) {
            return found;
        }
    }
}

void mote_match_slots(const MoteLayout *to, MoteNameIndex from, uint32_t *slots) {
    for (const MoteVariable *variable = to->variables; variable < to->variables + to->variable_count; variable++) {
        const MoteVariable *match = mote_lookup_variable(from, variable->name, variable->type);
        for (uint32_t c = 0; c < variable->type.width; c++) {
            slots[variable->slot + c] = match ? match->slot + c : MOTE_NONE;
        }
    }
}
