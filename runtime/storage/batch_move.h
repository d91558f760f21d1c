// Moves a batch between the device and the processor of its world.
//
// Particles and cells move, and keep their spans and their stride, so the world's count of memory stays as it is.
// Assets stay where they are, since the host has all of them anyway.
#ifndef MOTE_RUNTIME_STORAGE_BATCH_MOVE_H
#define MOTE_RUNTIME_STORAGE_BATCH_MOVE_H

#include "runtime/storage/batch.h"

// `to` is the world's back end or its host. On failure the batch stays where it is.
bool mote_batch_move(MoteBatch *batch, MoteBackend *to, MoteError *error);

// Has the device build in the background what the batch would run there: its effect, the slices that its packings have
// used, and those that its bounds may need. Sets `is_ready` to whether all of that is built.
bool mote_batch_poll_kernels(MoteBatch *batch, bool *is_ready, MoteError *error);

#endif
