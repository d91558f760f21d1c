// A request to pack render streams, as the player hands it to a back end's `arrange` and `pack`.
#ifndef MOTE_BACKENDS_PACKING_PACKING_H
#define MOTE_BACKENDS_PACKING_PACKING_H

#include "vm/backend.h"

#include "backends/packing/job.h"

// Where bytes go: host memory of any alignment, or else a device's buffer from a byte offset on.
typedef struct MotePackTarget {
    unsigned char *memory;
    void *device_buffer;
    size_t offset;
    size_t size; // Just what will be written. With 0, there may be neither.
} MotePackTarget;

struct MotePacking {
    PackRules rules;
    const PackPart *parts;
    const PackRange *ranges;
    MoteColumns elements;
    MoteColumns scratch;
    MoteColumns mesh;
    // Particles are drawn range by range in the order of their rows, and every source is a constant, a column or
    // derived. So a back end may do without what `arrange` fills in.
    bool is_plain;
    // Those of `elements`, or NULL. Only a plain packing has any, and then its rows are numbered as the holes' are. The
    // ranges do not count them, and the scratch has rows for them.
    const MoteHoles *holes;

    MotePackTarget records; // At least one, and fewer than 2^32.
    MotePackTarget indices;
    bool short_indices;
};

static inline uint32_t mote_packing_records(const MotePacking *packing) {
    return packing->rules.particle_count * packing->rules.records_each;
}

#endif
