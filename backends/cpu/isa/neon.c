// The kernels for NEON.
#include "backends/cpu/machine.h"

#ifdef __aarch64__
#include "opcodes/lanes_neon.h"

#include "backends/cpu/kernels.h"

const MoteKernels *mote_cpu_kernels_neon(void) { return &KERNELS; }
#endif
