// The loops that snapshots spend their time in, compiled for more than one instruction set.
#ifndef MOTE_RUNTIME_SNAPSHOT_LOOPS_H
#define MOTE_RUNTIME_SNAPSHOT_LOOPS_H

#include <xxhash.h>

#include "mote/backend.h"
#include "runtime/storage/heap.h"

// Columns of equal length, each `stride` words after the last. As bytes they follow each other without gaps.
typedef struct MoteTypedColumns {
    uint32_t *words;
    size_t stride;
    uint32_t row_count;
    uint32_t column_count;
    const uint8_t *scalars;
} MoteTypedColumns;

typedef struct MoteSnapshotLoops {
    void (*hash)(XXH3_state_t *state, const char *bytes, size_t size);
    void (*to_bytes)(char *bytes, const MoteTypedColumns *block);         // Makes all NaNs one.
    void (*from_bytes)(const MoteTypedColumns *block, const char *bytes); // Makes every bool all zeros or all ones.
} MoteSnapshotLoops;

// The best for this machine.
const MoteSnapshotLoops *mote_snapshot_loops(void);

// Only on x86-64.
const MoteSnapshotLoops *mote_snapshot_loops_avx2(void);
const MoteSnapshotLoops *mote_snapshot_loops_avx512(void);

#endif
