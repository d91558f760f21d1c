// Which instruction sets this build has and this machine can run.
#include "backends/cpu/machine.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "A MoteMask is read both in groups and in words, which needs a little-endian processor"
#endif

static const MoteKernels *kernels_of(MoteIsa isa) {
    switch (isa) {
    case MOTE_ISA_SCALAR: return mote_cpu_kernels_scalar();
#if defined(__x86_64__) && defined(MOTE_HAS_SSE2)
    case MOTE_ISA_SSE2: return mote_cpu_kernels_sse2();
#endif
#if defined(__x86_64__) && defined(MOTE_HAS_AVX2)
    // These also ask whether the operating system saves the wide registers.
    case MOTE_ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt") ? mote_cpu_kernels_avx2() : NULL;
#endif
#if defined(__x86_64__) && defined(MOTE_HAS_AVX512)
    case MOTE_ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") ? mote_cpu_kernels_avx512()
                                                                                       : NULL;
#endif
#if defined(__aarch64__) && defined(MOTE_HAS_NEON)
    case MOTE_ISA_NEON: return mote_cpu_kernels_neon();
#endif
    default: return NULL;
    }
}

static MoteIsa resolve(MoteIsa isa) {
    if (isa != MOTE_ISA_BEST) {
        return isa;
    }
    // Of the sets that one processor can have, the later is the better.
    MoteIsa best = MOTE_ISA_NEON;
    while (!kernels_of(best)) {
        best--;
    }
    return best;
}

const MoteKernels *mote_cpu_kernels(MoteIsa isa) { return kernels_of(resolve(isa)); }

bool mote_isa_is_supported(MoteIsa isa) { return mote_cpu_kernels(isa) != NULL; }

const char *mote_isa_name(MoteIsa isa) {
    static const char *const names[] = {NULL, "scalar", "sse2", "avx2", "avx512", "neon"};
    return (size_t)isa < sizeof names / sizeof *names ? names[resolve(isa)] : NULL;
}
