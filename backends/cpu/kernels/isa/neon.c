// The kernels for NEON. The guard is for tools that read every file, on any processor.
#include "backends/cpu/kernels/kernels.h"

#ifdef __aarch64__
#include "opcodes/lanes_neon.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_neon(void) { return &KERNELS; }
#endif
