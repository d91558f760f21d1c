// The shared assets of a snapshot: the hashes that its instances are bound to, and a world's bindings.
//
// A restore ends old bindings before it makes new ones. So its check takes a use of every asset and name that the
// snapshot needs, and keeps them until the restore is over.
#ifndef MOTE_RUNTIME_SNAPSHOT_ASSETS_H
#define MOTE_RUNTIME_SNAPSHOT_ASSETS_H

#include "runtime/snapshot/reader.h"

// These check the hash of a table with MOTE_SAVED_BOUND and a world's MoteSavedBindings, and prepare them for loading.
bool mote_snapshot_check_asset(MoteSnapshotReader *reader, const MoteStore *store);
bool mote_snapshot_check_bindings(MoteSnapshotReader *reader);

// Reads a name with its zero byte, and takes a use of it. Returns NULL after an error.
MoteAssetName *mote_snapshot_check_name(MoteSnapshotReader *reader);

// Gives the world the bindings that were checked, and no others.
void mote_snapshot_load_bindings(const MoteSnapshotReader *reader);
// Binds an instance's asset as it was saved. The caller loads the rows of a private copy.
void mote_snapshot_load_asset(MoteSnapshotReader *reader, const MoteSavedTable *saved, MoteStore *store,
                              uint32_t instance);

// Every restore ends with this, whether or not it has succeeded.
void mote_snapshot_drop_assets(MoteSnapshotReader *reader);

#endif
