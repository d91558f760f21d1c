// The first phase of a restore. A check that succeeds leaves the reader after the header, and the memory that the
// snapshot needs in each batch's MoteSnapshotLayout.
#ifndef MOTE_RUNTIME_SNAPSHOT_CHECK_H
#define MOTE_RUNTIME_SNAPSHOT_CHECK_H

#include "runtime/snapshot/format.h"
#include "runtime/snapshot/loops.h"
#include "runtime/world/world.h"

typedef struct MoteSnapshotReader {
    const char *next;
    size_t left; // The number of bytes at `next`.
    MoteError *error;
    const MoteSnapshotLoops *loops;
} MoteSnapshotReader;

// Steps over bytes that are known to be there, and returns their address.
static inline const char *mote_snapshot_skip(MoteSnapshotReader *reader, size_t size) {
    assert(size <= reader->left);
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

bool mote_snapshot_check_instance(MoteSnapshotReader *reader, const MoteBatch *batch);
bool mote_snapshot_check_world(MoteSnapshotReader *reader, MoteWorld *world, uint32_t *handle_count);

// Returns the batch with this key. If only the code hash matches, it returns the last such batch, and otherwise NULL.
MoteBatch *mote_snapshot_find_batch(const MoteWorld *world, MoteEffectKey key);

#endif
