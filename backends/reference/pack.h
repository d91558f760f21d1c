// Packs render streams, one record after another.
#ifndef MOTE_BACKENDS_REFERENCE_PACK_H
#define MOTE_BACKENDS_REFERENCE_PACK_H

#include "backends/host/packing.h"

// The `pack` of MoteBackendFunctions.
bool mote_reference_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error);

#endif
