// The format that .ply and .pcache files share: a header that lists typed properties, then records in text or binary.
//
// Reading has three steps. The header is read, the importer marks the properties that it uses, and then the records are
// read. Whatever is not marked is only stepped over, so a flaw in it is no reason to refuse the file.
#ifndef MOTE_COMPILER_IMPORT_RECORDS_H
#define MOTE_COMPILER_IMPORT_RECORDS_H

#include "compiler/import/scanner.h"

typedef struct NumberType {
    const char *names[3];
    uint32_t size; // The size in bytes, or 0 for a type that is not known.
    double min;    // The range of an integer type. Both bounds are 0 for a float.
    double max;
} NumberType;

static inline bool mote_is_integer(const NumberType *type) { return type->max > 0; }

typedef struct Property {
    const char *name; // Its name, with `_` for each character that a name in the language cannot have.
    const NumberType *type;
    const NumberType *count_type; // The type of a list's length, or NULL if the property is not a list.
    bool is_used;
    // A scalar that is read if it can be. A value that is missing or no number is NaN, and no flaw of the file. Its set
    // must have a property that is used.
    bool is_wanted;

    // The values of all records, if it is used or wanted. For a list, record r has those from `starts[r]` up to
    // `starts[r + 1]`. Otherwise it has `numbers[r]`. In text, a value need not fit its type.
    double *numbers;
    uint32_t *starts;
} Property;

// The records of one kind, which PLY calls an element. The records of a .pcache form one set, called "vertex".
typedef struct RecordSet {
    const char *name;
    uint32_t count;
    List properties; // Its Properties, in the order of a record. Names may repeat.
} RecordSet;

typedef enum Encoding { ENCODING_UNKNOWN, ENCODING_TEXT, ENCODING_LITTLE_ENDIAN, ENCODING_BIG_ENDIAN } Encoding;

typedef struct RecordFile {
    Scanner scanner; // It is at the first record once the header has been read.
    bool is_ply;
    Encoding encoding;
    List sets; // The RecordSets, in the order of the file.
} RecordFile;

// record_header.c

bool mote_read_record_header(RecordFile *file, const Import *import, bool is_ply);

// records.c

// Fills in the values of the properties that are used.
bool mote_read_records(const RecordFile *file);

// conventions.c

enum { MAX_COMPONENTS = 4 };

// The properties that make up one vector. A component that the file lacks is NULL, and reads as zero.
typedef struct PropertyGroup {
    const char *name;
    Property *components[MAX_COMPONENTS];
    bool has_rare_names; // They are not among the most usual for this vector, or are not in lower case.
} PropertyGroup;

// Returns whether `name` is one of `names` in any case. They must be in lower case, and end with NULL.
bool mote_is_named(const char *name, const char *const *names);
// Returns the scalar properties that tools write for "position", "normal", "color" or "uv". All components are NULL if
// the set lacks them.
PropertyGroup mote_conventional_group(const RecordSet *set, const char *name);
// Returns the scalar property with the earliest of `names` in any case, or NULL.
Property *mote_find_scalar(const RecordSet *set, const char *const *names);
// Scales a value of a property of an integer type to a colour level from 0 to 1.
double mote_color_level(const Property *property, double number);
// Marks the components of a group as used, and returns it.
PropertyGroup mote_use_group(PropertyGroup group);

// cloud.c

// Reads the file's records, and stores those of `points` as the table's rows.
bool mote_read_cloud(const RecordFile *file, const RecordSet *points);

#endif
