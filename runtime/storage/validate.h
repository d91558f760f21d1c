// Checks the invariants of pools and batches, for assertions. Each function returns what is wrong, or NULL.
#ifndef MOTE_RUNTIME_STORAGE_VALIDATE_H
#define MOTE_RUNTIME_STORAGE_VALIDATE_H

#include "runtime/storage/batch.h"

// Takes time in proportion to the number of spans and instances.
const char *mote_pool_validate(const MotePool *pool, uint32_t instance_count);
// The batch must not be in the middle of a step.
const char *mote_batch_validate(const MoteBatch *batch);

#endif
