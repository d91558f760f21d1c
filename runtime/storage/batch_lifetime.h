// Creates, trims and destroys batches.
#ifndef MOTE_RUNTIME_STORAGE_BATCH_LIFETIME_H
#define MOTE_RUNTIME_STORAGE_BATCH_LIFETIME_H

#include "runtime/storage/batch.h"

// Prepares the effect on the back end. The caller links the batch into its world.
// `backend` is the context's or its host.
MoteBatch *mote_batch_create(MoteContext *context, const MoteEffect *effect, MoteBackend *backend, MoteError *error);
void mote_batch_destroy(MoteBatch *batch);
// Releases the memory that the batch holds beyond its present need.
bool mote_batch_trim(MoteBatch *batch, MoteError *error);

#endif
