// What the back ends on the processor share of packing: the draw order and the indices, but not the records.
#ifndef MOTE_BACKENDS_HOST_PACKING_H
#define MOTE_BACKENDS_HOST_PACKING_H

#include "backends/host/host.h"
#include "backends/packing/packing.h"

// Returns a job that points into `packing`.
PackJob mote_host_pack_job(const MotePacking *packing);

// Implements the `arrange` of MoteBackendFunctions.
bool mote_host_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
// Sorts PACK_ORDER, if the rules ask for it. This is the first part of `pack`.
bool mote_host_sort_packing(MoteBackend *backend, const MotePacking *packing, MoteError *error);
// Finds the sides of the ribbons that begin at the draw indices from `first` up to `end`, if the rules need them. This
// is the second part of `pack`. Threads may call it at once for ranges that do not overlap.
void mote_host_find_sides(const MotePacking *packing, uint32_t first, uint32_t end);
// Writes the indices, if there is a target for them. This is the last part of `pack`.
void mote_host_write_indices(const MotePacking *packing);

#endif
