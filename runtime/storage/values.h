// Converts values between the words that the runtime stores and the components that the host passes.
#ifndef MOTE_RUNTIME_STORAGE_VALUES_H
#define MOTE_RUNTIME_STORAGE_VALUES_H

#include "vm/backend.h"

// This looks only at the bits, so it raises no floating-point exception whatever the host's mode is.
static inline bool mote_is_finite_nonnegative(float value) {
    return bits_of(value) < MOTE_INFINITY_BITS || bits_of(value) == bits_of(-0.0f);
}

// Whether `count` floats of the host are all finite, also by their bits.
static inline bool mote_are_finite(const void *floats, size_t count) {
    bool are_finite = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, (const char *)floats + i * sizeof word, sizeof word);
        are_finite &= (word & INT32_MAX) < MOTE_INFINITY_BITS;
    }
    return are_finite;
}

// Clamps to the range from 0 to 1. NaN gives 0.
static inline float mote_saturate(float value) { return value > 1 ? 1 : value > 0 ? value : 0; }

// The host sees only one NaN, and a bool as 0 or 1.
static inline uint32_t mote_word_to_host(uint32_t word, MoteScalar scalar) {
    return scalar == MOTE_FLOAT ? mote_canonical_float(word) : scalar == MOTE_BOOL ? word & 1U : word;
}

// Reads one of the host's components, which need not be aligned.
static inline uint32_t mote_word_from_host(const void *components, size_t index, MoteScalar scalar) {
    uint32_t word = 0;
    memcpy(&word, (const char *)components + index * sizeof word, sizeof word);
    return scalar == MOTE_BOOL && word != 0 ? UINT32_MAX : word;
}

// Interleaves the columns of one variable for the host. Component c of row r is `words[c * stride + r * pitch]`.
static inline void mote_rows_to_host(void *components, const uint32_t *words, size_t stride, size_t pitch, size_t rows,
                                     MoteType type) {
    char *next = components;
    for (size_t row = 0; row < rows; row++) {
        for (uint32_t c = 0; c < type.width; c++, next += sizeof(uint32_t)) {
            uint32_t word = mote_word_to_host(words[c * stride + row * pitch], type.scalar);
            memcpy(next, &word, sizeof word);
        }
    }
}

#endif
