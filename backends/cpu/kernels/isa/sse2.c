// The kernels for SSE2.
#include "opcodes/lanes_sse2.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_sse2(void) { return &KERNELS; }
