// The floating-point control register of each processor.
#include "vm/float_mode.h"

#if defined(__x86_64__)

#include <xmmintrin.h>

// The C library rounds by the x87 control word when it reads and prints floats, so that is set too.
static void set_mode(uint32_t sse, uint16_t x87) {
    _mm_setcsr(sse);
    __asm__ volatile("fldcw %0" : : "m"(x87));
}

MoteFloatMode mote_float_mode_enter(void) {
    enum { SSE_DEFAULT = 0x1f80, X87_DEFAULT = 0x37f };
    uint16_t x87 = 0;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    MoteFloatMode saved = {x87, _mm_getcsr()};
    set_mode(SSE_DEFAULT, X87_DEFAULT);
    return saved;
}

void mote_float_mode_leave(MoteFloatMode saved) { set_mode((uint32_t)saved.status, (uint16_t)saved.control); }

#elif defined(__aarch64__)

MoteFloatMode mote_float_mode_enter(void) {
    MoteFloatMode saved;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr\n\tmsr fpcr, xzr" : "=r"(saved.control), "=r"(saved.status));
    return saved;
}

void mote_float_mode_leave(MoteFloatMode saved) {
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(saved.control), "r"(saved.status));
}

#else

#include <fenv.h>

// Standard C reaches the rounding direction only.
MoteFloatMode mote_float_mode_enter(void) {
    MoteFloatMode saved = {(uint64_t)fegetround(), 0};
    fesetround(FE_TONEAREST);
    return saved;
}

void mote_float_mode_leave(MoteFloatMode saved) { fesetround((int)saved.control); }

#endif
