// The part of a reload that migrates tables.
#ifndef MOTE_RUNTIME_RELOAD_TABLES_H
#define MOTE_RUNTIME_RELOAD_TABLES_H

#include "runtime/storage/batch.h"

typedef struct MoteReload {
    MoteBatch *old;
    MoteBatch *new;  // It has the same instances as `old`, at the same indices.
    MoteArena arena; // Scratch memory that lasts for the reload.
    MoteError *error;
} MoteReload;

// Returns the result of mote_match_slots in the reload's arena, or NULL on failure.
uint32_t *mote_reload_match_slots(MoteReload *reload, const MoteLayout *to, const MoteLayout *from);
// Returns the old store with the name and kind of a new table, or NULL. A grid must also have the same size.
const MoteStore *mote_reload_find_old_store(const MoteReload *reload, const MoteTable *table);
// Migrates every table. The old batch must be mapped. The caller unmaps both batches afterwards.
bool mote_reload_tables(MoteReload *reload);

#endif
