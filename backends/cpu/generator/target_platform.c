// Chooses the encoder for the processor and the calling convention of this build.
#include "backends/cpu/generator/target.h"

const MoteTarget *mote_find_target(MoteIsa isa) {
#if MOTE_NATIVE && defined(__x86_64__) && !defined(__ILP32__)
#if defined(_WIN32) || defined(__CYGWIN__)
    const MoteX86Convention convention = MOTE_X86_WINDOWS;
#else
    const MoteX86Convention convention = MOTE_X86_SYSTEM_V;
#endif
    return isa == MOTE_ISA_AVX2 || isa == MOTE_ISA_AVX512 ? mote_x86_target(isa, convention) : NULL;
#else
    (void)isa;
    return NULL;
#endif
}
