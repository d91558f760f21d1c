// Bidirectional serialization of little-endian values, so that one function describes both reading and writing.
//
// Each call takes the value to write, and returns the value that was written or read. Failure is sticky: later reads
// return zeros, empty strings and NULL arrays, so only the end needs checking.
#ifndef MOTE_VM_ARCHIVE_H
#define MOTE_VM_ARCHIVE_H

#include "vm/memory.h"
#include "vm/text.h"

typedef struct MoteArchive {
    MoteText *output; // It is NULL when reading.
    const uint8_t *input;
    size_t left;      // The number of unread bytes at `input`.
    size_t written;   // The number of bytes that have been written, or would have been if `output` had not failed.
    MoteArena *arena; // The memory for what is read, and for scratch.
    MoteError *error;
    uint32_t format; // The version of the file format that is being read or written.
    bool failed;
} MoteArchive;

enum { MOTE_RECENT_STRING_COUNT = 32 };

// A ring of strings that have been read. Initialise it to zeros.
typedef struct MoteRecentStrings {
    const char *strings[MOTE_RECENT_STRING_COUNT];
    uint32_t count;
} MoteRecentStrings;

// Reports a damaged file, unless the archive has already failed.
void mote_archive_fail(MoteArchive *archive, const char *what);

// Allocates from the archive's arena. If there is no memory, the archive fails and this returns NULL.
void *mote_archive_allocate(MoteArchive *archive, size_t count, size_t size);

// Returns the address of the next `size` bytes to write or to read, or NULL after a failure.
uint8_t *mote_archive_advance(MoteArchive *archive, size_t size);

uint32_t mote_archive_word(MoteArchive *archive, uint32_t value);
uint64_t mote_archive_long(MoteArchive *archive, uint64_t value);
// Serializes a value that must be below `count`. Any other value fails, and gives 0.
uint32_t mote_archive_choice(MoteArchive *archive, uint32_t value, uint32_t count, const char *what);
// Serializes a string of at most MOTE_MAX_NAME bytes, with no control character.
const char *mote_archive_string(MoteArchive *archive, const char *text);
// Serializes a string that is often one of the last few. If it is, reading returns that one and allocates nothing.
const char *mote_archive_common_string(MoteArchive *archive, const char *text, MoteRecentStrings *recent);

// Serializes the count of an array and, when reading, allocates it. The caller then serializes each item, which must
// take at least four bytes in the file.
void *mote_archive_array(MoteArchive *archive, const void *items, uint32_t *count, size_t size);

// These serialize arrays whose count is already known.
uint8_t *mote_archive_bytes(MoteArchive *archive, const uint8_t *bytes, size_t count);
void *mote_archive_words(MoteArchive *archive, const void *words, size_t count);
// Serializes columns of words. A column with at most 256 different values, as in an 8-bit image, is stored as the size
// of its palette, the palette, and a byte for each row. Any other column is stored as 0 and its words.
uint32_t *mote_archive_columns(MoteArchive *archive, const uint32_t *words, uint32_t columns, uint32_t rows);

enum { MOTE_PALETTE_SIZE = 256 };

// A column as it lies in a file.
typedef struct MoteStoredColumn {
    uint32_t palette[MOTE_PALETTE_SIZE];
    uint32_t palette_size;
    const uint8_t *rows; // An index into the palette for each row, or a word for each if the palette is empty.
} MoteStoredColumn;

// Reads one of the columns that mote_archive_columns writes into a zeroed `column`, without copying its rows.
void mote_archive_read_column(MoteArchive *archive, MoteStoredColumn *column, uint32_t rows);

#endif
