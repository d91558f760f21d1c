// What goes with an instance's private copy of an asset: the hierarchy of a mesh, and changes in place.
#ifndef MOTE_RUNTIME_STORAGE_PRIVATE_COPY_H
#define MOTE_RUNTIME_STORAGE_PRIVATE_COPY_H

#include "runtime/storage/batch.h"
#include "runtime/storage/moving_rows.h"

// Returns the rows that the hierarchy of a private copy of `triangles` needs in its pool. It is 0 if the store has no
// hierarchy, and MOTE_NONE after the error that they would pass the limit.
uint32_t mote_copy_hierarchy_rows(const MoteStore *store, uint32_t triangles, MoteError *error);
// Makes sure that mote_copy_build_hierarchy has room.
bool mote_copy_reserve_hierarchy(const MoteStore *store, uint32_t instance, uint32_t triangles, MoteError *error);
// Builds the hierarchy of an instance's private copy, if it has one and the effect casts rays at it.
void mote_copy_build_hierarchy(const MoteStore *store, uint32_t instance);

// Returns a private copy for changing in place. A device gets all changes to a store at once, before it next reads it.
MoteMovingView mote_copy_edit(MoteStore *store, uint32_t instance);

// Ends the motion of every private copy in the batch.
void mote_batch_settle_copies(MoteBatch *batch);

#endif
