// The kernels in plain C, for any processor.
#include "opcodes/lanes_scalar.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_scalar(void) { return &KERNELS; }
