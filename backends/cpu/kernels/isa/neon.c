// The kernels for NEON.
#include "opcodes/lanes_neon.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_neon(void) { return &KERNELS; }
