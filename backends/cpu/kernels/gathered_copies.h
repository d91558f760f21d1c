// Copies between columns and the gathered records (see schedule/cell_order.h), by transposing squares of 4 x 4 words.
// The last square of a record overlaps the one before it.
#ifndef MOTE_BACKENDS_CPU_KERNELS_GATHERED_COPIES_H
#define MOTE_BACKENDS_CPU_KERNELS_GATHERED_COPIES_H

TEMPLATE void copy_records(const MoteRecordCopy *given, bool fills_records) {
    enum { ROWS_AHEAD = 16 };
    const MoteRecordCopy copy = *given;
    size_t at = 0;
    for (; copy.width >= QUAD && at + QUAD <= copy.count; at += QUAD) {
        const uint32_t *later = copy.rows + (at + QUAD + ROWS_AHEAD <= copy.count ? at + ROWS_AHEAD : at);
        uint32_t *records[QUAD];
#pragma GCC unroll 4
        for (size_t i = 0; i < QUAD; i++) {
            __builtin_prefetch(copy.records + later[i] * copy.width);
            records[i] = copy.records + copy.rows[at + i] * copy.width;
        }
        for (size_t done = 0; done < copy.width; done += QUAD) {
            size_t field = done < copy.width - QUAD ? done : copy.width - QUAD;
            fills_records ? copy_square(records, field, (const uint32_t *const *)copy.columns + field, at)
                          : copy_square(copy.columns + field, at, (const uint32_t *const *)records, field);
        }
    }
    for (; at < copy.count; at++) {
        uint32_t *record = copy.records + copy.rows[at] * copy.width;
        for (size_t field = 0; field < copy.width; field++) {
            *(fills_records ? &record[field] : &copy.columns[field][at]) =
                fills_records ? copy.columns[field][at] : record[field];
        }
    }
}

static void columns_to_records(const MoteRecordCopy *copy) { copy_records(copy, true); }
static void records_to_columns(const MoteRecordCopy *copy) { copy_records(copy, false); }

#endif
