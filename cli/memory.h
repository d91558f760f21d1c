// How much memory the system lets this process have.
#ifndef MOTE_CLI_MEMORY_H
#define MOTE_CLI_MEMORY_H

#include <stddef.h>

// Bytes: the machine's memory, or less under `ulimit` or in a container.
size_t usable_memory(void);

#endif
