// The loops of snapshots for the oldest processor of the platform, and the choice among them.
#define MOTE_BULK_LANES 4
#include "runtime/snapshot/loops_body.h"

const MoteBulk *mote_bulk(void) {
#ifdef __x86_64__
    if (mote_isa_is_supported(MOTE_ISA_AVX2)) {
        return mote_isa_is_supported(MOTE_ISA_AVX512) ? mote_bulk_avx512() : mote_bulk_avx2();
    }
#endif
    return &BULK;
}
