// Joints and colliders that the host has set for a whole world, under a name of its library.
//
// A row holds its present state and that of the world's previous step. The host replaces the first, and the end of each
// step copies it to the second, so the rows are all the state that there is. New rows are written to a spare block
// while the old ones can still be read, and nothing can fail once that block is reserved.
#ifndef MOTE_RUNTIME_STORAGE_MOVING_ROWS_H
#define MOTE_RUNTIME_STORAGE_MOVING_ROWS_H

#include "runtime/storage/library.h"

// Checks the name, the pointer and the count that the host gives. Messages call the rows by the word of their kind.
bool mote_moving_check_rows(const char *name, MoteTableKind kind, const void *rows, size_t count, MoteError *error);

// Returns the spare block, with room for that many rows, or NULL. It fails if an effect has another kind of table under
// the name. Slot s of row r goes to `block[s * rows + r]`.
uint32_t *mote_moving_reserve(const MoteAssetLibrary *library, MoteAssetName *name, MoteTableKind kind, uint32_t rows,
                              MoteError *error);
// Makes the spare block the rows that every table of that name reads, unless an instance has its own.
void mote_moving_commit(MoteAssetLibrary *library, MoteAssetName *name, MoteTableKind kind, uint32_t rows);
// Takes the world's rows away, if it has any. That may end the last use of the name.
void mote_moving_clear(MoteAssetLibrary *library, MoteAssetName *name);

static inline MoteAssetName *mote_moving_name_at(MoteLink *link) {
    return MOTE_CONTAINER(link, MoteAssetName, moving.in_list);
}

// Rows of joints, colliders or a mesh that can be changed in place. Slot s of row r is `words[s * stride + r]`.
typedef struct MoteMovingView {
    const MoteTable *table; // It gives the kind and the layout.
    uint32_t *words;
    size_t stride;
    uint32_t rows;
} MoteMovingView;

// Returns the world's rows, and marks their copy on a device as stale.
MoteMovingView mote_moving_edit(MoteAssetName *name);

// Ends the motion: the previous state becomes the present one.
void mote_moving_settle(MoteMovingView view);
// Subtracts `origin` from the positions of joints or colliders.
void mote_moving_shift(MoteMovingView view, const float origin[3]);

#endif
