// Checks a whole world between calls, for assertions. Each function returns what is wrong, or NULL.
#ifndef MOTE_RUNTIME_WORLD_VALIDATE_H
#define MOTE_RUNTIME_WORLD_VALIDATE_H

#include "runtime/world/handles.h"

// Checks the handle slots against the list of batches, and then each batch. The time is linear in the instances.
const char *mote_world_validate(const MoteHandleTable *handles, const MoteBatch *batches);

// This is for calls that change one instance, which a host may make for every instance. It checks only small worlds and
// a sample of the handle slots of large ones, so that such a loop does not take quadratic time.
const char *mote_world_validate_sampled(const MoteHandleTable *handles, const MoteBatch *batches,
                                        uint32_t changed_slot);

#endif
