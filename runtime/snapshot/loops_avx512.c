// The loops of snapshots for AVX-512.
#define MOTE_BULK_LANES 8
#include "runtime/snapshot/loops.h"

#ifdef __x86_64__
#include "runtime/snapshot/loops_body.h"

const MoteBulk *mote_bulk_avx512(void) { return &BULK; }
#endif
