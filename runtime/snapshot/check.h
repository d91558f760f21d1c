// The first phase of a restore. A check that succeeds leaves the reader at the first instance or handle, and the memory
// that the snapshot needs in each batch's MoteSnapshotLayout.
#ifndef MOTE_RUNTIME_SNAPSHOT_CHECK_H
#define MOTE_RUNTIME_SNAPSHOT_CHECK_H

#include "runtime/snapshot/reader.h"
#include "runtime/world/world.h"

bool mote_snapshot_check_instance(MoteSnapshotReader *reader, const MoteBatch *batch);
// It makes every batch that the snapshot has instances of an occupied one. Only those have their demands filled in.
bool mote_snapshot_check_world(MoteSnapshotReader *reader, MoteWorld *world, uint32_t *handle_count);

#endif
