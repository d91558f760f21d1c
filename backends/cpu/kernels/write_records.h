// Transposes columns of words into records, in squares of 4 x 4 or 8 x 8 words.
//
// A few records are finished at a time and in order, which suits write-combined memory that a graphics driver has
// mapped. The last square of a record, and the last squares of a tile, overlap those before them.
//
// Floats must be written with the canonical NaN. The squares only look out for any NaN, which costs far less than a
// pass of its own would. If they have met one, the records are written again, a word at a time.
#ifndef MOTE_BACKENDS_CPU_KERNELS_WRITE_RECORDS_H
#define MOTE_BACKENDS_CPU_KERNELS_WRITE_RECORDS_H

// What to write.
typedef struct RecordColumns {
    const uint32_t *const *words; // The column of each word of a record.
    const uint32_t *is_float;     // For each word, a bool: it is a float that may be any NaN.
    size_t width;
    size_t count;
    const uint16_t *tombstones; // If there are any, `count` is whole lane groups, and one extra record may be written.
} RecordColumns;

typedef float FloatQuad __attribute__((vector_size(4 * QUAD)));
typedef float FloatOctet __attribute__((vector_size(4 * OCTET)));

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

// Whether either of two vectors is NaN, lane by lane. The compiler makes one comparison of it.
#define EITHER_IS_NAN(Floats, a, b) (((Floats)(a) != (Floats)(a)) | ((Floats)(b) != (Floats)(b)))

// These two functions write one square each, and set the lanes of `nans` in whose word they have met a NaN.

TEMPLATE void write_quads(RecordCursor *to, const uint32_t *const *words, size_t lane, Quad *nans) {
    Quad quads[QUAD];
    load_square(quads, words, lane);
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        *(Quad *)next_record(to) = quads[i];
    }
    *nans = (Quad)(EITHER_IS_NAN(FloatQuad, quads[0], quads[1]) | EITHER_IS_NAN(FloatQuad, quads[2], quads[3]));
}

// The square is transposed four records at a time, with their first four words in the low halves of the vectors.
TEMPLATE void write_octets(RecordCursor *to, const uint32_t *const *words, size_t lane, Octet *nans) {
    *nans = (Octet){0};
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        Octet rows[QUAD];
#pragma GCC unroll 4
        for (size_t i = 0; i < QUAD; i++) {
            Quad early = *(const Quad *)(words[i] + lane + half * QUAD);
            Quad late = *(const Quad *)(words[QUAD + i] + lane + half * QUAD);
            rows[i] = JOIN(early, late);
        }
        transpose_halves(rows);
#pragma GCC unroll 4
        for (size_t i = 0; i < QUAD; i++) {
            *(Octet *)next_record(to) = rows[i];
        }
        *nans |= (Octet)(EITHER_IS_NAN(FloatOctet, rows[0], rows[1]) | EITHER_IS_NAN(FloatOctet, rows[2], rows[3]));
    }
}

// `side` must be QUAD or OCTET, and no more than the width or the count. Returns false if it has met a NaN.
TEMPLATE bool write_squares(unsigned char *restrict records, RecordColumns from, size_t side) {
    size_t pitch = from.width * sizeof(uint32_t);
    unsigned char *end = records;
    Quad quad_nans = {0};
    Octet octet_nans = {0};
    for (size_t next = 0; next < from.count; next += side) {
        size_t lane = from.tombstones || next < from.count - side ? next : from.count - side;
        unsigned char *first = from.tombstones ? end : records + lane * pitch;
        size_t live = !from.tombstones ? SIZE_MAX
                      : side == OCTET  ? ~(size_t)((const uint8_t *)from.tombstones)[lane / OCTET]
                                       : ~flags_at(from.tombstones, lane);
        for (size_t done = 0; done < from.width; done += side) {
            size_t word = done < from.width - side ? done : from.width - side;
            RecordCursor to = {first + word * sizeof(uint32_t), pitch, live};
            if (side == OCTET) {
                Octet nans;
                write_octets(&to, from.words + word, lane, &nans);
                octet_nans |= nans & *(const Octet *)(from.is_float + word);
            } else {
                Quad nans;
                write_quads(&to, from.words + word, lane, &nans);
                quad_nans |= nans & *(const Quad *)(from.is_float + word);
            }
            end = to.at - word * sizeof(uint32_t);
        }
    }
    uint32_t any = 0;
    for (size_t i = 0; i < side; i++) {
        any |= side == OCTET ? octet_nans[i] : quad_nans[i];
    }
    return any == 0;
}

static void write_words(unsigned char *records, const RecordColumns *from) {
    RecordCursor to = {.pitch = from->width * sizeof(uint32_t)};
    to.at = records;
    for (size_t lane = 0; lane < from->count; lane++) {
        to.live = from->tombstones ? ~flags_at(from->tombstones, lane) : ~0U;
        unsigned char *record = next_record(&to);
        for (size_t word = 0; word < from->width; word++) {
            uint32_t bits = from->words[word][lane];
            bits = from->is_float[word] ? mote_canonical_float(bits) : bits;
            memcpy(record + word * sizeof bits, &bits, sizeof bits);
        }
    }
}

TEMPLATE bool write_any_size(unsigned char *records, RecordColumns from) {
    if ((int)LANE_COUNT < OCTET || from.width < OCTET || from.count < OCTET) {
        return write_squares(records, from, QUAD);
    }
    if (from.width == OCTET) { // The columns' addresses then stay in registers.
        return write_squares(records, (RecordColumns){from.words, from.is_float, OCTET, from.count, from.tombstones},
                             OCTET);
    }
    return write_squares(records, from, OCTET);
}

__attribute__((noinline)) static void write_records(unsigned char *restrict records, const RecordColumns *from) {
    RecordColumns without_tombstones = {from->words, from->is_float, from->width, from->count, NULL};
    if (from->width < QUAD || from->count < QUAD ||
        !(from->tombstones ? write_any_size(records, *from) : write_any_size(records, without_tombstones))) {
        write_words(records, from);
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
