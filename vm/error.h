// Fills in the caller's error.
#ifndef MOTE_VM_ERROR_H
#define MOTE_VM_ERROR_H

#include "mote/base.h"
#include "vm/printf_platform.h"

// These return false, so that a failure reads `return mote_fail(...)`. `error` may be NULL.
MOTE_PRINTF(3) bool mote_fail(MoteError *error, MoteStatus status, const char *format, ...);
bool mote_fail_memory(MoteError *error);
// Fails like mote_fail_memory, but returns NULL, for a function whose result is a pointer.
void *mote_fail_memory_null(MoteError *error);

// Fails unless the `size` bytes of a struct's `reserved` member are zero.
bool mote_check_reserved(const void *reserved, size_t size, const char *type, MoteError *error);

#endif
