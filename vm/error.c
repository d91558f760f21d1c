// Fills in the caller's error.
#include "vm/error.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool mote_fail(MoteError *error, MoteStatus status, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        error->status = status;
        (void)vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool mote_fail_memory(MoteError *error) { return mote_fail(error, MOTE_ERROR_MEMORY, "out of memory"); }

void *mote_fail_memory_null(MoteError *error) {
    mote_fail_memory(error);
    return NULL;
}

bool mote_check_reserved(const void *reserved, size_t size, const char *type, MoteError *error) {
    static const uint64_t zeros[16];
    assert(size <= sizeof zeros);
    return memcmp(reserved, zeros, size) == 0 ||
           mote_fail(error, MOTE_ERROR_ARGUMENT,
                     "%s.reserved is not zero: the struct was not cleared, or is from a newer Mote than " MOTE_VERSION,
                     type);
}
