// The loops of snapshots for AVX2.
#define MOTE_SNAPSHOT_LANES 8
#include "runtime/snapshot/loops.h"

#ifdef __x86_64__
#include "runtime/snapshot/loops_body.h"

const MoteSnapshotLoops *mote_snapshot_loops_avx2(void) { return &LOOPS; }
#endif
