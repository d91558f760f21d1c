// A request to pack render streams into vertex or instance records, as the runtime passes it to a back end.
//
// Packing has three phases: `arrange` computes the draw order, an optional `run` of the render stage writes streams
// to the scratch columns, and `pack` sorts, derives values and converts them into records. If particles can be
// invisible, `drop_invisible` comes before `pack`. job.h describes the work,
// lanes.h leads to the arithmetic, and record.h packs one record at a time. The other headers that these lead to
// compile as OpenCL C too, so that every back end produces the same bytes.
#ifndef MOTE_BACKENDS_PACKING_PACKING_H
#define MOTE_BACKENDS_PACKING_PACKING_H

#include "vm/backend.h"

#include "backends/packing/order.h"

// Where packed bytes go: either host memory of any alignment, or a device's buffer.
typedef struct MotePackTarget {
    unsigned char *memory;
    void *device_buffer;
    size_t offset; // The first byte to write in `device_buffer`.
    size_t size;   // Exactly the number of bytes that will be written. If it is 0, both pointers may be NULL.
} MotePackTarget;

struct MotePacking {
    PackRules rules;
    // The constants in a word of a record are one part, which comes first in it and is the whole word as an int. A
    // constant of zero has no part.
    const PackPart *parts;
    const PackRange *ranges;
    MoteColumns elements; // The emitter's columns.
    MoteColumns scratch;  // The columns that `arrange` fills in, followed by the render stage's outputs.
    MoteColumns mesh;     // The triangles of the mesh, if the rules have one.
    // This is set if every particle is visible, no ribbon is drawn, and every source is a constant, a column or a
    // derived value. A back end that needs no draw order from `arrange` may then skip that work.
    bool is_unlinked;
    // The tombstones in `elements` (see vm/backend_extensions.h), or NULL. Only a sequential packing has any. Its rows
    // are then numbered as in the tombstones, and the scratch has rows for them, but the ranges do not count them.
    const MoteTombstones *tombstones;

    MotePackTarget records; // There is at least one record, and there are fewer than 2^32.
    MotePackTarget indices;
    bool short_indices; // Indices have 16 bits instead of 32.
};

// Whether the particles are drawn range by range in row order, so that nothing needs what `arrange` computes.
static inline bool mote_packing_is_sequential(const MotePacking *packing) {
    return packing->is_unlinked && packing->rules.sort == PACK_UNSORTED;
}

static inline uint32_t mote_packing_record_count(const MotePacking *packing) {
    return pack_drawn_count(&packing->rules) * packing->rules.records_per_particle;
}

// Copies a record, where a call to memcpy would cost more than the copy. The last piece may overlap the one before it.
static inline void mote_copy_record(unsigned char *restrict to, const unsigned char *restrict from, size_t size) {
    const size_t piece = 16;
    if (size < piece) {
        memcpy(to, from, size);
        return;
    }
    if (size >= 2 * piece && size <= 4 * piece) { // Most records need no loop.
        memcpy(to, from, 2 * piece);
        memcpy(to + size - 2 * piece, from + size - 2 * piece, 2 * piece);
        return;
    }
    for (size_t done = 0; done < size - piece; done += piece) {
        memcpy(to + done, from + done, piece);
        __asm__(""); // This keeps the compiler from turning the loop back into a call.
    }
    memcpy(to + size - piece, from + size - piece, piece);
}

#endif
