// The kernels for AVX-512.
#include "opcodes/lanes_avx512.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_avx512(void) { return &KERNELS; }
