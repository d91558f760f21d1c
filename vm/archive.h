// Little-endian values that are either being read or being written, so that one function describes both directions.
//
// Each call takes the value to write, and returns the value that was written or read. After a failure, calls do
// nothing and give zeros and empty arrays, so only the end needs checking.
#ifndef MOTE_VM_ARCHIVE_H
#define MOTE_VM_ARCHIVE_H

#include "vm/memory.h"
#include "vm/text.h"

typedef struct MoteArchive {
    MoteText *output; // NULL when reading.
    const uint8_t *input;
    size_t left;
    MoteArena *arena; // Holds what is read.
    MoteError *error;
    uint32_t format;        // The version of the file format that is being read or written.
    uint32_t needed_format; // When writing, a later version that some value has turned out to need, or 0.
    bool failed;
} MoteArchive;

void mote_archive_fail(MoteArchive *archive, const char *what);

uint32_t mote_archive_word(MoteArchive *archive, uint32_t value);
uint64_t mote_archive_long(MoteArchive *archive, uint64_t value);
// One of `count` choices.
uint32_t mote_archive_choice(MoteArchive *archive, uint32_t value, uint32_t count, const char *what);
// At most MOTE_MAX_NAME bytes, with no control character.
const char *mote_archive_string(MoteArchive *archive, const char *text);

// The count of an array and, when reading, room for it. The caller then passes each item, of at least four bytes.
void *mote_archive_array(MoteArchive *archive, const void *items, uint32_t *count, size_t size);

// Arrays whose count is already known.
uint8_t *mote_archive_bytes(MoteArchive *archive, const uint8_t *bytes, size_t count);
void *mote_archive_words(MoteArchive *archive, const void *words, size_t count);
// Columns of words. One that has at most 256 different values, as an 8-bit image does, takes a byte a row.
uint32_t *mote_archive_columns(MoteArchive *archive, const uint32_t *words, uint32_t columns, uint32_t rows);

#endif
