// The loops that snapshots spend their time in, compiled for more than one instruction set.
#ifndef MOTE_RUNTIME_SNAPSHOT_LOOPS_H
#define MOTE_RUNTIME_SNAPSHOT_LOOPS_H

#include <xxhash.h>

#include "runtime/world/world.h"

// Columns of equal length, each `stride` words after the last. As bytes they follow each other without gaps.
typedef struct MoteBlock {
    uint32_t *words;
    size_t stride;
    uint32_t row_count;
    uint32_t column_count;
    const uint8_t *scalars;
} MoteBlock;

typedef struct MoteBulk {
    void (*hash)(XXH3_state_t *state, const char *bytes, size_t size);
    void (*to_bytes)(char *bytes, const MoteBlock *block);         // Makes all NaNs one.
    void (*from_bytes)(const MoteBlock *block, const char *bytes); // Makes every bool all zeros or all ones.
} MoteBulk;

// The best for this machine.
const MoteBulk *mote_bulk(void);

// Only on x86-64.
const MoteBulk *mote_bulk_avx2(void);
const MoteBulk *mote_bulk_avx512(void);

#endif
