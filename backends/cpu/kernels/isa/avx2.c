// The kernels for AVX2.
#include "opcodes/lanes_avx2.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_avx2(void) { return &KERNELS; }
