// The kernels for AVX2.
#include "backends/cpu/machine.h"

#ifdef __x86_64__
#include "opcodes/lanes_avx2.h"

#include "backends/cpu/kernels.h"

const MoteKernels *mote_cpu_kernels_avx2(void) { return &KERNELS; }
#endif
