// The first phase of a restore. A check that succeeds leaves the reader at the first instance or handle, and the memory
// that the snapshot needs in each batch's MoteSnapshotLayout.
#ifndef MOTE_RUNTIME_SNAPSHOT_CHECK_H
#define MOTE_RUNTIME_SNAPSHOT_CHECK_H

#include "runtime/snapshot/reader.h"
#include "runtime/world/world.h"

bool mote_snapshot_check_instance(MoteSnapshotReader *reader, const MoteBatch *batch);
// What the check has read of a world before its handles.
typedef struct MoteWorldHead {
    MoteSavedWorld saved;
    MoteBudgetSettings budget; // All zeros if none was saved.
} MoteWorldHead;

// It makes every batch that the snapshot has instances of an occupied one. Only those have their demands filled in.
bool mote_snapshot_check_world(MoteSnapshotReader *reader, MoteWorld *world, MoteWorldHead *head);

#endif
