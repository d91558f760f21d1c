// The kernels of each instruction set. They all compile from one source, all.h, over that set's lane primitives.
#ifndef MOTE_BACKENDS_CPU_KERNELS_KERNELS_H
#define MOTE_BACKENDS_CPU_KERNELS_KERNELS_H

#include "backends/cpu/interpreter/machine.h"
#include "mote/backend.h"

// Returns the instruction set that MOTE_ISA_BEST stands for, or any other as it is.
MoteIsa mote_isa_resolve(MoteIsa isa);
// Returns NULL unless this build has the instruction set and this processor can run it.
const MoteSimdKernels *mote_cpu_kernels(MoteIsa isa);

// Each of these is defined by a file in isa/, if the build includes that file.
typedef const MoteSimdKernels *MoteKernelGetter(void);
MoteKernelGetter mote_cpu_kernels_scalar, mote_cpu_kernels_sse2, mote_cpu_kernels_avx2, mote_cpu_kernels_avx512,
    mote_cpu_kernels_neon;

#endif
