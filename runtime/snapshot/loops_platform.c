// The loops of snapshots for the oldest processor of the platform, and the choice among them.
#define MOTE_SNAPSHOT_LANES 4
#include "runtime/snapshot/loops_body.h"

const MoteSnapshotLoops *mote_snapshot_loops(void) {
#ifdef __x86_64__
    if (mote_isa_is_supported(MOTE_ISA_AVX2)) {
        return mote_isa_is_supported(MOTE_ISA_AVX512) ? mote_snapshot_loops_avx512() : mote_snapshot_loops_avx2();
    }
#endif
    return &LOOPS;
}
