// Runs a function in a child process, so that the command survives a crash in it, as of a driver.
#ifndef MOTE_CLI_SUPPORT_ISOLATION_H
#define MOTE_CLI_SUPPORT_ISOLATION_H

#include "mote/base.h"

typedef bool IsolatedFunction(void *data, MoteError *error);

// Calls the function, and copies back the `size` bytes of `data` and the error. Nothing else that it changes is kept.
// If the child crashes or takes over ten minutes, `data` is unchanged and the status is MOTE_ERROR_DEVICE.
//
// A child has only the calling thread, so this process must not have started others, as an OpenCL driver does.
bool run_isolated(IsolatedFunction *function, void *data, size_t size, MoteError *error);

#endif
