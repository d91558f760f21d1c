// Finds variables or tables by name with a binary search, so that matching two long lists does not take quadratic time.
#ifndef MOTE_RUNTIME_STORAGE_NAME_INDEX_H
#define MOTE_RUNTIME_STORAGE_NAME_INDEX_H

#include "vm/effect.h"

// Pointers to the `name` members of an array's items, sorted by name and then by address. `name` is an item's first
// member, so each is also a pointer to the item.
typedef struct MoteNameIndex {
    const char *const **items; // NULL if there was no memory.
    uint32_t count;
} MoteNameIndex;

MoteNameIndex mote_index_variables(const MoteLayout *layout, MoteArena *arena);
MoteNameIndex mote_index_tables(const MoteEffect *effect, MoteArena *arena);

// Returns the variable that has this name and type, or NULL.
const MoteVariable *mote_lookup_variable(MoteNameIndex variables, const char *name, MoteType type);
// Returns the table that has the name, kind and dimensions of `like`, or NULL.
const MoteTable *mote_lookup_table(MoteNameIndex tables, const MoteTable *like);

// Writes, for each slot of `to`, the slot of `from` that has the same name and type, or MOTE_NONE.
void mote_match_slots(const MoteLayout *to, MoteNameIndex from, uint32_t *slots);

#endif
