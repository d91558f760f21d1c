// Gathers a device's rows for the host, and scatters them back.
#include "runtime/storage/staging.h"

void mote_staging_release(MoteStaging *staging, const MoteContext *context) {
    mote_scratch_buffer_release(&staging->device, context->backend);
    mote_release(&context->heap.uncounted, staging->host);
    staging->host = NULL;
}

bool mote_host_rows_open(MoteHostRows *rows, MoteStaging *staging, MoteError *error) {
    MoteBatch *batch = rows->batch;
    MoteBackend *backend = batch->backend;
    if (rows->column_count == 0 || rows->range_count == 0) {
        return true;
    }
    if (!mote_is_device(backend)) {
        rows->words = backend->functions->map(backend, rows->source.buffer) + rows->source.offset;
        rows->stride = (size_t)rows->source.stride;
        return true;
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i < rows->range_count; i++) {
        batch->scratch.moves[i] = (MoteMove){total, rows->ranges[i].start, rows->ranges[i].count};
        total += rows->ranges[i].count;
    }
    size_t words = (size_t)total * rows->column_count + MOTE_ROW_ALIGNMENT;
    if (!mote_reserve(&batch->context->heap.uncounted, &staging->host, words, sizeof *staging->host)) {
        return mote_fail_memory(error);
    }
    rows->words = staging->host;
    rows->stride = rows->staged_rows = total;
    return mote_scratch_buffer_reserve(&staging->device, backend, rows->column_count, total, &rows->staged, error);
}

// Makes the batch's scratch `moves` in every column. Consecutive columns, such as those of a vector, share one copy.
static bool copy_columns(const MoteHostRows *rows, bool gathers, MoteError *error) {
    MoteBackend *backend = rows->batch->backend;
    bool copied = true;
    for (uint32_t first = 0, count = 0; copied && first < rows->column_count; first += count) {
        count = 1;
        while (first + count < rows->column_count && rows->columns[first + count] == rows->columns[first] + count) {
            count++;
        }
        MoteColumns source = mote_columns_part(rows->source, rows->columns[first], count);
        MoteColumns staged = mote_columns_part(rows->staged, first, count);
        copied = backend->functions->copy(backend, gathers ? staged : source, gathers ? source : staged,
                                          rows->batch->scratch.moves, rows->range_count, error);
    }
    return copied;
}

bool mote_host_rows_begin_read(MoteHostRows *rows, MoteStaging *staging, MoteError *error) {
    MoteBackend *backend = rows->batch->backend;
    staging->losses = backend->losses;
    bool begun = mote_host_rows_open(rows, staging, error) &&
                 (!rows->staged.buffer || (copy_columns(rows, true, error) &&
                                           backend->functions->begin_read(backend, rows->staged, 0, rows->staged_rows,
                                                                          rows->words, rows->stride, error)));
    staging->waits = backend->read_backs;
    return begun;
}

bool mote_staging_finish_read(const MoteStaging *staging, MoteBackend *device, MoteError *error) {
    return (device->read_backs != staging->waits || device->functions->wait(device, error)) &&
           (device->losses == staging->losses ||
            mote_fail(error, MOTE_ERROR_DEVICE, "the device failed before it had finished a read"));
}

bool mote_host_rows_read(MoteHostRows *rows, MoteStaging *staging, MoteError *error) {
    MoteBackend *backend = rows->batch->backend;
    if (!mote_is_device(backend)) {
        return mote_host_rows_open(rows, staging, error);
    }
    return mote_host_rows_begin_read(rows, staging, error) &&
           (!rows->staged.buffer || mote_staging_finish_read(staging, backend, error));
}

bool mote_host_rows_flush(const MoteHostRows *rows, MoteError *error) {
    MoteBackend *backend = rows->batch->backend;
    if (!rows->staged.buffer) {
        return true;
    }
    for (MoteMove *move = rows->batch->scratch.moves; move < rows->batch->scratch.moves + rows->range_count; move++) {
        *move = (MoteMove){move->from, move->to, move->count};
    }
    return backend->functions->write(backend, rows->staged, 0, rows->staged_rows, rows->words, rows->stride, error) &&
           copy_columns(rows, false, error);
}
