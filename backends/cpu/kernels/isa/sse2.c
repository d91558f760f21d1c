// The kernels for SSE2. The guard is for tools that read every file, on any processor.
#include "backends/cpu/kernels/kernels.h"

#ifdef __x86_64__
#include "opcodes/lanes_sse2.h"

#include "backends/cpu/kernels/all.h"

const MoteSimdKernels *mote_cpu_kernels_sse2(void) { return &KERNELS; }
#endif
