// Chooses among the instruction sets that this build has and this processor can run.
//
// The build defines MOTE_BUILT_ISAS as a list of ISA(CONSTANT, name), from the slowest to the fastest.
#include "backends/cpu/kernels/kernels.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "A lane mask is read both in 16-bit and in 64-bit units, which needs a little-endian processor"
#endif

static bool processor_supports(MoteIsa isa) {
    switch (isa) {
#ifdef __x86_64__
    // These built-ins also check that the operating system saves the wide registers.
    case MOTE_ISA_AVX2: return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
    case MOTE_ISA_AVX512: return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
#endif
    default: return true;
    }
}

MoteIsa mote_isa_resolve(MoteIsa isa) {
    MoteIsa best = MOTE_ISA_SCALAR;
#define ISA(constant, name) best = processor_supports(MOTE_ISA_##constant) ? MOTE_ISA_##constant : best;
    MOTE_BUILT_ISAS
#undef ISA
    return isa == MOTE_ISA_BEST ? best : isa;
}

const MoteSimdKernels *mote_cpu_kernels(MoteIsa isa) {
    switch (processor_supports(isa) ? mote_isa_resolve(isa) : MOTE_ISA_BEST) {
#define ISA(constant, name)                                                                                            \
    case MOTE_ISA_##constant: return mote_cpu_kernels_##name();
        MOTE_BUILT_ISAS
    default: return NULL;
    }
}

bool mote_isa_is_supported(MoteIsa isa) { return mote_cpu_kernels(isa) != NULL; }

const char *mote_isa_name(MoteIsa isa) {
    static const char *const names[] = {NULL, "scalar", "sse2", "avx2", "avx512", "neon"};
    return (size_t)isa < sizeof names / sizeof *names ? names[mote_isa_resolve(isa)] : NULL;
}
