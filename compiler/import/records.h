// The form that .ply and .pcache files share: a header that lists typed properties, then records in text or binary.
#ifndef MOTE_COMPILER_IMPORT_RECORDS_H
#define MOTE_COMPILER_IMPORT_RECORDS_H

#include "compiler/import/scanner.h"

typedef struct NumberType {
    const char *names[2];
    uint32_t size; // Bytes.
    double min;    // These two are 0 for a float.
    double max;
} NumberType;

typedef struct Property {
    const char *name; // With `_` for each letter that a name in the language cannot have.
    const NumberType *type;
    const NumberType *count_type; // Of a list; else NULL.

    // Once they are read: record r has the numbers from `starts[r]` to `starts[r + 1]` of a list, or else number r.
    double *numbers;
    uint32_t *starts;
} Property;

// Records of one kind.
typedef struct RecordSet {
    const char *name;
    uint32_t count;
    List properties; // Its Properties, in the order of a record.
    Map by_name;     // The same Properties.
} RecordSet;

// Reads the whole file. It begins with `magic`. The records of a .pcache make up one element, called "vertex".
bool mote_read_elements(const Import *import, const char *magic, Map *elements);

static inline bool mote_is_integer(const NumberType *type) { return type->max > 0; }

#endif
