// Transposes columns of words into records, in squares of 4 x 4 or 8 x 8 words.
//
// A few records are finished at a time and in order, which suits write-combined memory that a graphics driver has
// mapped. The last square of a record, and the last squares of a tile, overlap those before them.
#ifndef MOTE_BACKENDS_CPU_KERNELS_WRITE_RECORDS_H
#define MOTE_BACKENDS_CPU_KERNELS_WRITE_RECORDS_H

// The position of the next record. It does not advance past a tombstone, so the next record overwrites that one.
typedef struct RecordCursor {
    unsigned char *at;
    size_t pitch;
    size_t live; // A bit for each coming lane, set unless it is a tombstone.
} RecordCursor;

TEMPLATE void *next_record(RecordCursor *cursor) {
    unsigned char *record = cursor->at;
    cursor->at += cursor->pitch * (cursor->live & 1U);
    cursor->live >>= 1U;
    return record;
}

// These two functions write one square each.

TEMPLATE void write_quads(RecordCursor *to, const uint32_t *const *words, size_t lane) {
    Quad quads[QUAD];
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        quads[i] = *(const Quad *)(words[i] + lane);
    }
    transpose_quads(quads);
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        *(Quad *)next_record(to) = quads[i];
    }
}

// The square is transposed four records at a time, with their first four words in the low halves of the vectors.
TEMPLATE void write_octets(RecordCursor *to, const uint32_t *const *words, size_t lane) {
    Octet halves[2][QUAD];
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        Octet early = *(const Octet *)(words[i] + lane);
        Octet late = *(const Octet *)(words[QUAD + i] + lane);
        halves[0][i] = SHUFFLE(Octet, early, late, 0, 1, 2, 3, 8, 9, 10, 11);
        halves[1][i] = SHUFFLE(Octet, early, late, 4, 5, 6, 7, 12, 13, 14, 15);
    }
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        transpose_halves(halves[half]);
#pragma GCC unroll 4
        for (size_t i = 0; i < QUAD; i++) {
            *(Octet *)next_record(to) = halves[half][i];
        }
    }
}

// `side` must be QUAD or OCTET, and no more than `width` or `count`.
TEMPLATE void write_squares(unsigned char *restrict records, const uint32_t *const *restrict words, size_t width,
                            size_t count, const uint16_t *tombstones, size_t side) {
    size_t pitch = width * sizeof(uint32_t);
    unsigned char *end = records;
    for (size_t next = 0; next < count; next += side) {
        size_t lane = next < count - side ? next : count - side;
        unsigned char *first = tombstones ? end : records + lane * pitch;
        for (size_t done = 0; done < width; done += side) {
            size_t word = done < width - side ? done : width - side;
            RecordCursor to = {first + word * sizeof(uint32_t), pitch, tombstones ? ~flags_at(tombstones, lane) : ~0U};
            if (side == OCTET) {
                write_octets(&to, words + word, lane);
            } else {
                write_quads(&to, words + word, lane);
            }
            end = to.at - word * sizeof(uint32_t);
        }
    }
}

TEMPLATE void write_any_size(unsigned char *records, const uint32_t *const *words, size_t width, size_t count,
                             const uint16_t *tombstones) {
    if (width < QUAD || count < QUAD) {
        RecordCursor to = {records, width * sizeof(uint32_t), 0};
        for (size_t lane = 0; lane < count; lane++) {
            to.live = tombstones ? ~flags_at(tombstones, lane) : ~0U;
            unsigned char *record = next_record(&to);
            for (size_t word = 0; word < width; word++) {
                memcpy(record + word * sizeof(uint32_t), words[word] + lane, sizeof(uint32_t));
            }
        }
    } else if ((int)LANE_COUNT < OCTET || width < OCTET || count < OCTET) {
        write_squares(records, words, width, count, tombstones, QUAD);
    } else if (width == OCTET) { // The columns' addresses then stay in registers.
        write_squares(records, words, OCTET, count, tombstones, OCTET);
    } else {
        write_squares(records, words, width, count, tombstones, OCTET);
    }
}

// If there are `tombstones`, `count` must be whole lane groups, and one extra record may be written at the end.
__attribute__((noinline)) static void write_records(unsigned char *restrict records,
                                                    const uint32_t *const *restrict words, size_t width, size_t count,
                                                    const uint16_t *tombstones) {
    if (tombstones) {
        write_any_size(records, words, width, count, tombstones);
    } else {
        write_any_size(records, words, width, count, NULL);
    }
}

// Copies with non-temporal stores, which bypass the cache. The caller must end with lane_end_streaming.
static void stream_bytes(unsigned char *to, const unsigned char *from, size_t size) {
    size_t head = (0 - (uintptr_t)to) % MOTE_ALIGNMENT;
    size_t done = head < size ? head : size;
    memcpy(to, from, done);
    for (size_t end = size - (size - done) % MOTE_ALIGNMENT; done < end; done += sizeof(Li)) {
        Li vector;
        memcpy(&vector, from + done, sizeof vector);
        lane_stream((uint32_t *)(void *)(to + done), vector);
    }
    memcpy(to + done, from + done, size - done);
}

#endif
