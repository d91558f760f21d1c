// What every part of Mote shares: its version, errors, and the host's allocator.
#ifndef MOTE_BASE_H
#define MOTE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOTE_VERSION "0.1.0"

#ifdef __cplusplus
#define MOTE_LINKAGE extern "C"
#else
#define MOTE_LINKAGE extern
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define MOTE_API MOTE_LINKAGE __attribute__((visibility("default")))
#else
#define MOTE_API MOTE_LINKAGE
#endif

// The index that stands for "none".
#define MOTE_NONE UINT32_MAX

typedef enum MoteStatus {
    MOTE_OK,
    MOTE_ERROR_ARGUMENT,    // The call itself was wrong, and changed nothing.
    MOTE_ERROR_MEMORY,      // An allocation failed.
    MOTE_ERROR_LIMIT,       // A limit of the language or of the host was passed.
    MOTE_ERROR_FORMAT,      // Stored data is damaged, or is something else.
    MOTE_ERROR_VERSION,     // Stored data comes from a newer Mote.
    MOTE_ERROR_SOURCE,      // An effect does not compile.
    MOTE_ERROR_UNSUPPORTED, // This machine or this build lacks what was asked for.
    MOTE_ERROR_DEVICE,      // A compute or graphics device failed.
    MOTE_ERROR_BUDGET,      // The world's budget refused an instance, as it is meant to under load (see mote/budget.h).
} MoteStatus;

// The caller owns the error, and Mote writes it only on failure. Every function accepts NULL for it.
typedef struct MoteError {
    MoteStatus status;
    char message[1020];
} MoteError;

// Wherever Mote takes an allocator, NULL or all zeros means the C library's. Mote keeps a copy of the struct.
typedef struct MoteAllocator {
    // Returns NULL on failure. `size` is a multiple of `alignment`, which is a power of two up to 64.
    void *(*allocate)(void *context, size_t size, size_t alignment);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} MoteAllocator;

// Bytes that Mote made for the caller. Text is followed by a zero byte, which `size` leaves out.
typedef struct MoteBytes {
    char *data;
    size_t size;
    MoteAllocator allocator;
} MoteBytes;

// Releases the bytes. It does nothing if they are zeroed or already released.
MOTE_API void mote_bytes_release(MoteBytes *bytes);

#endif
