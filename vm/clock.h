// The clock that profiles read. No result depends on it.
#ifndef MOTE_VM_CLOCK_H
#define MOTE_VM_CLOCK_H

#include <stdint.h>

// Since some moment in the past. It never runs backward.
int64_t mote_nanoseconds(void);

#endif
