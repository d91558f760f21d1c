// Vectors of four and of eight words in every instruction set, and their transposition.
#ifndef MOTE_BACKENDS_CPU_KERNELS_TRANSPOSE_H
#define MOTE_BACKENDS_CPU_KERNELS_TRANSPOSE_H

enum { QUAD = 4, OCTET = 8 };

typedef uint32_t Quad __attribute__((vector_size(4 * QUAD), aligned(1), may_alias));
typedef uint32_t Octet __attribute__((vector_size(4 * OCTET), aligned(1), may_alias));

#if defined(__clang__) || __GNUC__ >= 12
#define SHUFFLE(Type, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define JOIN(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7)
#else
#define SHUFFLE(Type, a, b, ...) __builtin_shuffle(a, b, (Type){__VA_ARGS__})
#define JOIN(a, b) ((Octet){(a)[0], (a)[1], (a)[2], (a)[3], (b)[0], (b)[1], (b)[2], (b)[3]})
#endif

#define ZIP_LOW(a, b) SHUFFLE(Octet, a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define ZIP_HIGH(a, b) SHUFFLE(Octet, a, b, 2, 10, 3, 11, 6, 14, 7, 15)

TEMPLATE void transpose_quads(Quad v[QUAD]) {
    Quad low[] = {SHUFFLE(Quad, v[0], v[2], 0, 4, 1, 5), SHUFFLE(Quad, v[1], v[3], 0, 4, 1, 5)};
    Quad high[] = {SHUFFLE(Quad, v[0], v[2], 2, 6, 3, 7), SHUFFLE(Quad, v[1], v[3], 2, 6, 3, 7)};
    v[0] = SHUFFLE(Quad, low[0], low[1], 0, 4, 1, 5);
    v[1] = SHUFFLE(Quad, low[0], low[1], 2, 6, 3, 7);
    v[2] = SHUFFLE(Quad, high[0], high[1], 0, 4, 1, 5);
    v[3] = SHUFFLE(Quad, high[0], high[1], 2, 6, 3, 7);
}

// Loads four words from each of four places, and transposes them.
TEMPLATE void load_square(Quad quads[QUAD], const uint32_t *const *from, size_t offset) {
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        quads[i] = *(const Quad *)(from[i] + offset);
    }
    transpose_quads(quads);
}

TEMPLATE void copy_square(uint32_t *const *to, size_t to_offset, const uint32_t *const *from, size_t from_offset) {
    Quad quads[QUAD];
    load_square(quads, from, from_offset);
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        *(Quad *)(to[i] + to_offset) = quads[i];
    }
}

// Transposes the 4 x 4 square in the low halves, and the one in the high halves.
TEMPLATE void transpose_halves(Octet v[QUAD]) {
    Octet low[] = {ZIP_LOW(v[0], v[2]), ZIP_LOW(v[1], v[3])};
    Octet high[] = {ZIP_HIGH(v[0], v[2]), ZIP_HIGH(v[1], v[3])};
    v[0] = ZIP_LOW(low[0], low[1]);
    v[1] = ZIP_HIGH(low[0], low[1]);
    v[2] = ZIP_LOW(high[0], high[1]);
    v[3] = ZIP_HIGH(high[0], high[1]);
}

#endif
