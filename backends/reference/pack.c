// Packs render streams, one record after another.
#include "backends/reference/pack.h"

#include "opcodes/lanes_scalar.h"
#include "opcodes/operators.h"

#include "backends/packing/lanes.h"
#include "backends/packing/record.h"

bool mote_reference_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    if (!mote_host_sort_packing(backend, packing, error)) {
        return false;
    }
    PackJob job = mote_host_pack_job(packing);
    PackRecord record = {0};
    unsigned char *to = packing->records.memory;
    for (uint32_t number = 0; number < mote_packing_records(packing); number++) {
        pack_record_begin(&job, &record, number);
        for (uint32_t i = 0; i < packing->rules.record_words; i++, to += sizeof(uint32_t)) {
            uint32_t word = pack_record_word(&job, &record, i);
            memcpy(to, &word, sizeof word);
        }
    }
    mote_host_write_indices(packing);
    return true;
}
