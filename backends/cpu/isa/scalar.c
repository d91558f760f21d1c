// The kernels in plain C, for any processor.
#include "opcodes/lanes_scalar.h"

#include "backends/cpu/kernels.h"

const MoteKernels *mote_cpu_kernels_scalar(void) { return &KERNELS; }
