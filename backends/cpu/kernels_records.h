// Turns columns of words into records. Part of kernels.h.
//
// A few records are finished at a time and in order, which suits memory that a graphics driver has mapped. The last
// words of a record, and the last records, overlap those before them.
#ifndef MOTE_BACKENDS_CPU_KERNELS_RECORDS_H
#define MOTE_BACKENDS_CPU_KERNELS_RECORDS_H

// Where the records of a square go. The place of one that is a hole goes to the next as well.
typedef struct Cursor {
    unsigned char *at;
    size_t pitch;
    size_t taken; // From the lowest bit on, which are no holes.
} Cursor;

TEMPLATE void *next_place(Cursor *cursor) {
    unsigned char *place = cursor->at;
    cursor->at += cursor->pitch * (cursor->taken & 1U);
    cursor->taken >>= 1U;
    return place;
}

// Each of the next two writes a square: as many words of as many records as its vectors have lanes.

TEMPLATE void write_quads(Cursor *to, const uint32_t *const *words, size_t lane) {
    Quad quads[QUAD];
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        quads[i] = *(const Quad *)(words[i] + lane);
    }
    transpose_quads(quads);
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        *(Quad *)next_place(to) = quads[i];
    }
}

// Four records at a time, with their first four words in the low halves of the vectors.
TEMPLATE void write_octets(Cursor *to, const uint32_t *const *words, size_t lane) {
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
            *(Octet *)next_place(to) = halves[half][i];
        }
    }
}

// `side` is QUAD or OCTET, and no more than `width` or `count`.
TEMPLATE void write_squares(unsigned char *restrict records, const uint32_t *const *restrict words, size_t width,
                            size_t count, const uint16_t *holes, size_t side) {
    size_t pitch = width * sizeof(uint32_t);
    unsigned char *end = records;
    for (size_t next = 0; next < count; next += side) {
        size_t lane = next < count - side ? next : count - side;
        unsigned char *first = holes ? end : records + lane * pitch;
        for (size_t done = 0; done < width; done += side) {
            size_t word = done < width - side ? done : width - side;
            Cursor to = {first + word * sizeof(uint32_t), pitch, holes ? ~flags_at(holes, lane) : ~0U};
            if (side == OCTET) {
                write_octets(&to, words + word, lane);
            } else {
                write_quads(&to, words + word, lane);
            }
            end = to.at - word * sizeof(uint32_t);
        }
    }
}

TEMPLATE void write_in_any_way(unsigned char *records, const uint32_t *const *words, size_t width, size_t count,
                               const uint16_t *holes) {
    if (width < QUAD || count < QUAD) {
        Cursor to = {records, width * sizeof(uint32_t), 0};
        for (size_t lane = 0; lane < count; lane++) {
            to.taken = holes ? ~flags_at(holes, lane) : ~0U;
            unsigned char *record = next_place(&to);
            for (size_t word = 0; word < width; word++) {
                memcpy(record + word * sizeof(uint32_t), words[word] + lane, sizeof(uint32_t));
            }
        }
    } else if ((int)LANE_COUNT < OCTET || width < OCTET || count < OCTET) {
        write_squares(records, words, width, count, holes, QUAD);
    } else if (width == OCTET) { // The columns' addresses then stay in registers.
        write_squares(records, words, OCTET, count, holes, OCTET);
    } else {
        write_squares(records, words, width, count, holes, OCTET);
    }
}

// With `holes`, `count` is whole groups, and one record more than there are may be written.
__attribute__((noinline)) static void write_records(unsigned char *restrict records,
                                                    const uint32_t *const *restrict words, size_t width, size_t count,
                                                    const uint16_t *holes) {
    if (holes) {
        write_in_any_way(records, words, width, count, holes);
    } else {
        write_in_any_way(records, words, width, count, NULL);
    }
}

// Copies past the cache. lane_end_streaming must follow.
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
