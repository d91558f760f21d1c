// Runs a function in a child process, so that the command survives a crash in it, as of a driver or of Assimp.
#ifndef MOTE_CLI_SUPPORT_ISOLATION_H
#define MOTE_CLI_SUPPORT_ISOLATION_H

#include "mote/base.h"

typedef bool IsolatedFunction(void *data, MoteError *error);

// The code that may crash or hang.
typedef struct Suspect {
    const char *name;
    MoteStatus status;
    unsigned seconds;
} Suspect;

#define DRIVER_SUSPECT ((Suspect){"the driver", MOTE_ERROR_DEVICE, 600})

// Calls the function, and copies back the `size` bytes of `data` and the error. Nothing else that it changes is kept.
// If the child crashes or takes too long, `data` is unchanged and the error is the suspect's.
//
// A child has only the calling thread, so the function must not need any that this process has started.
bool run_isolated(Suspect suspect, IsolatedFunction *function, void *data, size_t size, MoteError *error);

#endif
