// What the back ends on the processor share of packing: the draw order and the indices, but not the records.
#ifndef MOTE_BACKENDS_HOST_PACKING_H
#define MOTE_BACKENDS_HOST_PACKING_H

#include "backends/host/host.h"
#include "backends/packing/packing.h"

// Returns a job that points into `packing`.
PackJob mote_host_pack_job(const MotePacking *packing);

// Implements the `arrange` of MoteBackendFunctions.
bool mote_host_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
// Sorts PACK_ORDER and finds the sides of ribbons, if the rules ask for that. This is the first part of `pack`.
bool mote_host_begin_packing(MoteBackend *backend, const MotePacking *packing, MoteError *error);
// Writes the indices, if there is a target for them. This is the last part of `pack`.
void mote_host_write_indices(const MotePacking *packing);

#endif
