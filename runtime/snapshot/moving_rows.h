// Restores the joints and colliders of a world, in the phases of snapshot/restore.c.
#ifndef MOTE_RUNTIME_SNAPSHOT_MOVING_ROWS_H
#define MOTE_RUNTIME_SNAPSHOT_MOVING_ROWS_H

#include "runtime/snapshot/reader.h"

// Checks the part of a snapshot that MOTE_SAVED_MOVING_ROWS announces, and puts the rows in their names' spare blocks.
bool mote_snapshot_check_moving_rows(MoteSnapshotReader *reader);
// Gives the world the rows that were checked, and no others.
void mote_snapshot_load_moving_rows(const MoteSnapshotReader *reader);

#endif
