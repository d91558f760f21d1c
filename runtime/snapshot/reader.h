// The state of a restore, and reading bytes that may not be there.
#ifndef MOTE_RUNTIME_SNAPSHOT_READER_H
#define MOTE_RUNTIME_SNAPSHOT_READER_H

#include "runtime/snapshot/format.h"
#include "runtime/snapshot/loops.h"

typedef struct MoteSnapshotReader {
    const char *next;
    size_t left; // The number of bytes at `next`.
    MoteError *error;
    const MoteSnapshotLoops *loops;
    // The world's library, and the assets and names that the restore has a use of (see snapshot/assets.h).
    MoteAssetLibrary *library;
    MoteLink *assets;
    MoteLink *names;
} MoteSnapshotReader;

// Steps over bytes that are known to be there, and returns their address.
static inline const char *mote_snapshot_skip(MoteSnapshotReader *reader, size_t size) {
    assert(size <= reader->left);
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

static inline bool mote_snapshot_fail_damaged(const MoteSnapshotReader *reader, const char *what) {
    return mote_fail(reader->error, MOTE_ERROR_FORMAT, "the snapshot is damaged: %s", what);
}

static inline bool mote_snapshot_require(const MoteSnapshotReader *reader, uint64_t size) {
    return size <= reader->left || mote_snapshot_fail_damaged(reader, "it holds less than its counts say");
}

static inline bool mote_snapshot_read(MoteSnapshotReader *reader, void *to, size_t size) {
    if (!mote_snapshot_require(reader, size)) {
        return false;
    }
    memcpy(to, mote_snapshot_skip(reader, size), size);
    return true;
}

// Checks a 32-bit count, and that many items after it.
static inline bool mote_snapshot_check_each(MoteSnapshotReader *reader, bool (*check)(MoteSnapshotReader *reader)) {
    uint32_t count = 0;
    bool valid = mote_snapshot_read(reader, &count, sizeof count);
    for (uint32_t i = 0; valid && i < count; i++) {
        valid = check(reader);
    }
    return valid;
}

#endif
