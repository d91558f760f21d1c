// The kernels for AVX2. The guard is for tools that read every file, on any processor.
#include "backends/cpu/kernels/kernels.h"

#ifdef __x86_64__
#include "opcodes/lanes_avx2.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_avx2(void) { return &KERNELS; }
#endif
