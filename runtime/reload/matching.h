// A reload in progress, and which parts of its two effects correspond.
#ifndef MOTE_RUNTIME_RELOAD_MATCHING_H
#define MOTE_RUNTIME_RELOAD_MATCHING_H

#include "runtime/storage/batch.h"
#include "runtime/storage/name_index.h"

typedef struct MoteReload {
    MoteBatch *old;
    MoteBatch *new;  // It has the same instances as `old`, at the same indices.
    MoteArena arena; // Scratch memory that lasts for the reload.
    MoteError *error;

    // Tables match if they have the same name and kind. Grids must also have the same size.
    const MoteStore **old_stores; // For each new table, the old store that it matches, or NULL.
    uint32_t *new_tables;         // For each old table, the new table that it matches, or MOTE_NONE.
} MoteReload;

// Fills in `old_stores` and `new_tables`.
bool mote_reload_match_tables(MoteReload *reload);
// Returns the result of mote_match_slots in the reload's arena, or NULL on failure.
uint32_t *mote_reload_match_slots(MoteReload *reload, const MoteLayout *to, const MoteLayout *from);
// Returns the new stage that has the kind and the full name of an old one, or MOTE_NONE.
uint32_t mote_reload_match_stage(const MoteReload *reload, const MoteStage *stage);

#endif
