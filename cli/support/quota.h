// An allocator for the libraries that refuses to hold more than a number of bytes at once.
#ifndef MOTE_CLI_SUPPORT_QUOTA_H
#define MOTE_CLI_SUPPORT_QUOTA_H

#include "mote/base.h"

typedef struct Quota {
    size_t bytes_left;
    bool has_refused;
} Quota;

// The quota must outlive all that is allocated from it.
MoteAllocator quota_allocator(Quota *quota);

#endif
