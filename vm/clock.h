// The clock that profiles read. No result depends on it.
#ifndef MOTE_VM_CLOCK_H
#define MOTE_VM_CLOCK_H

#include <stdint.h>

// Returns the time since an arbitrary moment. It never decreases.
int64_t mote_nanoseconds(void);

#endif
