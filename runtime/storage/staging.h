// Brings some columns of many ranges within the host's reach. Rows in host memory are used in place. On a device they
// are gathered into a staging buffer and read back at once, so the launches and read-backs do not depend on the number
// of ranges, and nothing between the ranges is transferred.
#ifndef MOTE_RUNTIME_STORAGE_STAGING_H
#define MOTE_RUNTIME_STORAGE_STAGING_H

#include "runtime/storage/batch.h"

// The memory through which a device's rows pass. It stays all zeros on any other back end.
typedef struct MoteStaging {
    MoteScratchBuffer device;
    uint32_t *host;
    // The back end's counts of waits and losses when the last read began.
    uint64_t waits;
    uint64_t losses;
} MoteStaging;

void mote_staging_release(MoteStaging *staging, const MoteContext *context);

// The rows are valid until the staging or the batch's scratch `moves` is put to another use.
typedef struct MoteHostRows {
    // The caller sets these members.
    MoteBatch *batch;
    MoteColumns source;
    const uint32_t *columns; // The columns of `source` that are wanted.
    uint32_t column_count;
    const MoteRange *ranges; // Only `start` and `count` are used.
    uint32_t range_count;

    uint32_t *words;
    size_t stride;
    MoteColumns staged; // The staging buffer's columns. They have no buffer if the rows are used in place.
    uint32_t staged_rows;
} MoteHostRows;

// The first of these opens the rows with their contents, and the second for overwriting all of them.
bool mote_host_rows_read(MoteHostRows *rows, MoteStaging *staging, MoteError *error);
bool mote_host_rows_open(MoteHostRows *rows, MoteStaging *staging, MoteError *error);
// These are the two halves of mote_host_rows_read on a device. A wait for any other reason in between serves the read.
bool mote_host_rows_begin_read(MoteHostRows *rows, MoteStaging *staging, MoteError *error);
bool mote_staging_finish_read(const MoteStaging *staging, MoteBackend *device, MoteError *error);
// Writes the rows back to the device, if there is one.
bool mote_host_rows_flush(const MoteHostRows *rows, MoteError *error);

// `column` and `range` are positions in the lists of `rows`. As in a pool, a range's words can be read up to a multiple
// of MOTE_ROW_ALIGNMENT.
static inline uint32_t *mote_host_rows_column(const MoteHostRows *rows, uint32_t column) {
    assert(column < rows->column_count);
    return rows->words + (rows->staged.buffer ? column : rows->columns[column]) * rows->stride;
}

static inline uint32_t mote_host_rows_start(const MoteHostRows *rows, uint32_t range) {
    assert(range < rows->range_count);
    return rows->staged.buffer ? rows->batch->scratch.moves[range].to : rows->ranges[range].start;
}

static inline uint32_t *mote_host_rows_at(const MoteHostRows *rows, uint32_t column, uint32_t range) {
    return mote_host_rows_column(rows, column) + mote_host_rows_start(rows, range);
}

#endif
