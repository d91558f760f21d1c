// An effect's programs, or a slice's, as the processor and the device of a world have prepared them. Each side does so
// when it is first asked, and keeps the result while the batch is on the other.
#ifndef MOTE_RUNTIME_STORAGE_PREPARATIONS_H
#define MOTE_RUNTIME_STORAGE_PREPARATIONS_H

#include "vm/backend.h"

// All zeros is empty.
typedef struct MotePreparations {
    MotePrepared *on_host;
    MotePrepared *on_device;
    bool is_device_ready;
} MotePreparations;

// Returns the form for a back end, or NULL. On a device, this may have to wait for kernels to be built.
MotePrepared *mote_preparations_require(MotePreparations *preparations, MoteBackend *backend, const MoteEffect *effect,
                                        MoteError *error);
// Has the device go on with its form in the background. Clears `is_ready` if that is not complete.
bool mote_preparations_poll(MotePreparations *preparations, MoteBackend *device, const MoteEffect *effect,
                            bool *is_ready, MoteError *error);
// `backend` is the world's.
void mote_preparations_release(MotePreparations *preparations, MoteBackend *backend);

#endif
