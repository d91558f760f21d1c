// The kernels for NEON.
#include "opcodes/lanes_neon.h"

#include "backends/cpu/kernels.h"

const MoteKernels *mote_cpu_kernels_neon(void) { return &KERNELS; }
