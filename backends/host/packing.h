// What the back ends on the processor share of packing: the draw order and the indices, but not the records.
#ifndef MOTE_BACKENDS_HOST_PACKING_H
#define MOTE_BACKENDS_HOST_PACKING_H

#include "backends/host/host.h"
#include "backends/packing/packing.h"

static inline PackColumns mote_host_pack_columns(MoteColumns columns) {
    return (PackColumns){columns.buffer ? mote_host_column(columns, 0) : NULL, columns.stride};
}

// Returns a job that points into `packing`.
static inline PackJob mote_host_pack_job(const MotePacking *packing) {
    return (PackJob){&packing->rules,
                     packing->parts,
                     packing->ranges,
                     mote_host_pack_columns(packing->elements),
                     mote_host_pack_columns(packing->scratch),
                     mote_host_pack_columns(packing->mesh)};
}

// These implement the `arrange` and `drop_invisible` of MoteBackendFunctions.
bool mote_host_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_host_drop_invisible(MoteBackend *backend, MotePacking *packing, MoteError *error);
// Sorts PACK_ORDER, if the rules ask for it. This is the first part of `pack`.
bool mote_host_sort_packing(MoteBackend *backend, const MotePacking *packing, MoteError *error);
// If the rules need the sides of ribbons, these two come next: the first gives some rows their joints, and once all
// have one, the second finishes the ribbons that begin at some draw indices. Threads may call either for spans that do
// not overlap.
void mote_host_find_joints(const MotePacking *packing, uint32_t first_row, uint32_t end_row);
void mote_host_walk_ribbons(const MotePacking *packing, uint32_t first, uint32_t end);
// Writes the indices, if there is a target for them. This is the last part of `pack`.
void mote_host_write_indices(const MotePacking *packing);

#endif
