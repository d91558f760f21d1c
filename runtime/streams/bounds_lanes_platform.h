// Vectors of four floats, and the operations on them that C's vector extensions lack.
#ifndef MOTE_RUNTIME_STREAMS_BOUNDS_LANES_PLATFORM_H
#define MOTE_RUNTIME_STREAMS_BOUNDS_LANES_PLATFORM_H

#include <math.h>
#include <stdint.h>

typedef float Floats __attribute__((vector_size(16)));
typedef int32_t Masks __attribute__((vector_size(16)));

static inline Floats floats_pick(Masks mask, Floats yes, Floats no) {
    return (Floats)(((Masks)yes & mask) | ((Masks)no & ~mask));
}

// floats_min and floats_max give `b` if the two are equal, or if either is NaN. floats_hypot computes with doubles.
#ifdef __x86_64__

#include <emmintrin.h>

static inline Floats floats_min(Floats a, Floats b) { return _mm_min_ps(a, b); }
static inline Floats floats_max(Floats a, Floats b) { return _mm_max_ps(a, b); }

static inline Floats floats_hypot_of_low_half(Floats a, Floats b) {
    __m128d x = _mm_cvtps_pd(a);
    __m128d y = _mm_cvtps_pd(b);
    return _mm_cvtpd_ps(_mm_sqrt_pd(x * x + y * y));
}

static inline Floats floats_hypot(Floats a, Floats b) {
    return _mm_movelh_ps(floats_hypot_of_low_half(a, b),
                         floats_hypot_of_low_half(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b)));
}

#else

static inline Floats floats_min(Floats a, Floats b) { return floats_pick(a < b, a, b); }
static inline Floats floats_max(Floats a, Floats b) { return floats_pick(a > b, a, b); }

static inline Floats floats_hypot(Floats a, Floats b) {
    for (int lane = 0; lane < 4; lane++) {
        a[lane] = (float)sqrt((double)a[lane] * a[lane] + (double)b[lane] * b[lane]);
    }
    return a;
}

#endif

#endif
