// What the back ends on the processor share of packing: all but the records themselves.
#ifndef MOTE_BACKENDS_HOST_PACKING_H
#define MOTE_BACKENDS_HOST_PACKING_H

#include "backends/host/host.h"
#include "backends/packing/packing.h"

// It points into `packing`.
PackJob mote_host_pack_job(const MotePacking *packing);

// The MoteBackendFunctions of that name.
bool mote_host_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
// The first part of `pack`: sorts PACK_ORDER, if the rules ask for it.
bool mote_host_sort_packing(MoteBackend *backend, const MotePacking *packing, MoteError *error);
// And the last.
void mote_host_write_indices(const MotePacking *packing);

#endif
