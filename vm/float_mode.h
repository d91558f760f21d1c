// The thread's floating-point mode. Mote needs rounding to nearest, denormals kept and no traps, whatever the host set.
#ifndef MOTE_VM_FLOAT_MODE_H
#define MOTE_VM_FLOAT_MODE_H

#include <stdint.h>

typedef struct MoteFloatMode {
    uint64_t control;
    uint64_t status;
} MoteFloatMode;

// Sets Mote's mode, and returns the one to put back, its exception flags included.
MoteFloatMode mote_float_mode_enter(void);
void mote_float_mode_leave(MoteFloatMode saved);

#endif
