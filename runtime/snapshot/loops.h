// The loops that snapshots spend their time in, compiled for more than one instruction set.
#ifndef MOTE_RUNTIME_SNAPSHOT_LOOPS_H
#define MOTE_RUNTIME_SNAPSHOT_LOOPS_H

#include <xxhash.h>

#include "mote/backend.h"
#include "runtime/storage/heap.h"

// Columns of equal length, `stride` words apart, with a type for each. In a snapshot they have no gaps between them.
typedef struct MoteTypedColumns {
    uint32_t *words;
    size_t stride;
    uint32_t row_count;
    uint32_t column_count;
    const uint8_t *scalars;
} MoteTypedColumns;

typedef struct MoteSnapshotLoops {
    void (*hash)(XXH3_state_t *state, const char *bytes, size_t size);
    void (*to_bytes)(char *bytes, const MoteTypedColumns *block); // This writes every NaN as the canonical one.
    // This makes every bool all zeros or all ones.
    void (*from_bytes)(const MoteTypedColumns *block, const char *bytes);
} MoteSnapshotLoops;

// Returns the fastest loops that this processor can run.
const MoteSnapshotLoops *mote_snapshot_loops(void);

// These exist only on x86-64.
const MoteSnapshotLoops *mote_snapshot_loops_avx2(void);
const MoteSnapshotLoops *mote_snapshot_loops_avx512(void);

#endif
