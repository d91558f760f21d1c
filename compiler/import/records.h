// The format that .ply and .pcache files share: a header that lists typed properties, then records in text or binary.
#ifndef MOTE_COMPILER_IMPORT_RECORDS_H
#define MOTE_COMPILER_IMPORT_RECORDS_H

#include "compiler/import/scanner.h"

typedef struct NumberType {
    const char *names[2];
    uint32_t size; // The size in bytes.
    double min;    // The range of an integer type. Both bounds are 0 for a float.
    double max;
} NumberType;

typedef struct Property {
    const char *name; // Its name, with `_` for each character that a name in the language cannot have.
    const NumberType *type;
    const NumberType *count_type; // The type of a list's length, or NULL if the property is not a list.

    // The values of all records. For a list, record r has those from `starts[r]` up to `starts[r + 1]`. Otherwise it
    // has `numbers[r]`.
    double *numbers;
    uint32_t *starts;
} Property;

// The records of one kind, which PLY calls an element.
typedef struct RecordSet {
    const char *name;
    uint32_t count;
    List properties; // Its Properties, in the order of a record.
    Map by_name;     // The same Properties.
} RecordSet;

// Reads the whole file, which must begin with `magic`, and adds its RecordSets to `sets` by name. The records of a
// .pcache form one set, called "vertex".
bool mote_read_records(const Import *import, const char *magic, Map *sets);

static inline bool mote_is_integer(const NumberType *type) { return type->max > 0; }

#endif
