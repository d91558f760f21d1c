// Reads the headers and the records of .ply and .pcache files.
#include "compiler/import/records.h"

#include <assert.h>

#include "compiler/syntax/syntax.h"
#include "opcodes/dialect_c.h"
#include "vm/builtins.h"

enum { MAX_PROPERTIES = 1024, MAX_NAME_SIZE = 256 };

static const NumberType TYPES[] = {
    {{"char", "int8"}, 1, INT8_MIN, INT8_MAX},
    {{"uchar", "uint8"}, 1, 0, UINT8_MAX},
    {{"short", "int16"}, 2, INT16_MIN, INT16_MAX},
    {{"ushort", "uint16"}, 2, 0, UINT16_MAX},
    {{"int", "int32"}, 4, INT32_MIN, INT32_MAX},
    {{"uint", "uint32"}, 4, 0, UINT32_MAX},
    {{"float", "float32"}, 4, 0, 0},
    {{"double", "float64"}, 8, 0, 0},
};

typedef enum Encoding { ENCODING_UNKNOWN, ENCODING_TEXT, ENCODING_LITTLE_ENDIAN, ENCODING_BIG_ENDIAN } Encoding;

typedef struct RecordReader {
    Scanner scanner;
    Heap *heap;
    Encoding encoding;
    List sets;      // The RecordSets, in the order of the file.
    Map *by_name;   // The first RecordSet of each name.
    RecordSet *set; // The set that is being declared or read.
} RecordReader;

// The header

// Reads a name, and makes it a valid name of the language. Returns NULL after an error.
static const char *read_name(RecordReader *reader) {
    Word word = mote_scan_word(&reader->scanner);
    if (word.size == 0 || word.size > MAX_NAME_SIZE) {
        mote_scan_error(&reader->scanner, "a name is missing, or longer than the limit of %d", MAX_NAME_SIZE);
        return NULL;
    }
    Heap *heap = &reader->scanner.import->compiler->heap;
    char *name = mote_copy(heap, word.text, word.size);
    for (size_t i = 0; i < word.size; i++) {
        bool in_word = i > 0 && name[i - 1] != '.';
        bool is_inner_dot = name[i] == '.' && mote_starts_word(name[i + 1]);
        if (!mote_starts_word(name[i]) && !(in_word && (mote_is_digit(name[i]) || is_inner_dot))) {
            name[i] = '_';
        }
    }
    const char *first_word = mote_copy(heap, name, strcspn(name, "."));
    return mote_is_reserved(first_word) ? mote_format(heap, "_%s", name) : name;
}

// Returns NULL after an error.
static const NumberType *type_named(const RecordReader *reader, Word word) {
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++) {
        if (mote_word_is(word, TYPES[i].names[0]) || mote_word_is(word, TYPES[i].names[1])) {
            return &TYPES[i];
        }
    }
    mote_scan_error(&reader->scanner, "'%s' is not a type", mote_show_word(&reader->scanner, word));
    return NULL;
}

// "format" encoding version
static bool read_format(RecordReader *reader) {
    Word word = mote_scan_word(&reader->scanner);
    if (mote_word_is(word, "ascii")) {
        reader->encoding = ENCODING_TEXT;
    } else if (mote_word_is(word, "binary") || mote_word_is(word, "binary_little_endian")) {
        reader->encoding = ENCODING_LITTLE_ENDIAN;
    } else if (mote_word_is(word, "binary_big_endian")) {
        reader->encoding = ENCODING_BIG_ENDIAN;
    } else {
        return mote_scan_error(&reader->scanner, "'%s' is not a format", mote_show_word(&reader->scanner, word));
    }
    return true;
}

static void add_set(RecordReader *reader, const char *name) {
    reader->set = mote_new(reader->heap, sizeof *reader->set);
    reader->set->name = name;
    mote_push(reader->heap, &reader->sets, reader->set);
    void **entry = mote_name_entry(reader->heap, reader->by_name, name);
    *entry = *entry ? *entry : reader->set;
}

// "property" (type | "list" type type) name
static bool read_property(RecordReader *reader) {
    Scanner *scanner = &reader->scanner;
    if (!reader->set) {
        return mote_scan_error(scanner, "a property comes before any element");
    }
    Property property = {0};
    Word word = mote_scan_word(scanner);
    if (mote_word_is(word, "list")) {
        property.count_type = type_named(reader, mote_scan_word(scanner));
        if (!property.count_type) {
            return false;
        }
        word = mote_scan_word(scanner);
    }
    property.type = type_named(reader, word);
    property.name = property.type ? read_name(reader) : NULL;
    if (!property.name) {
        return false;
    }
    void **entry = mote_name_entry(reader->heap, &reader->set->by_name, property.name);
    if (*entry) {
        return mote_scan_error(scanner, "there are two properties called '%s'", property.name);
    }
    if (reader->set->properties.count == MAX_PROPERTIES) {
        return mote_scan_error(scanner, "there are more properties than the limit of %d", MAX_PROPERTIES);
    }
    *entry = mote_copy(reader->heap, &property, sizeof property);
    mote_push(reader->heap, &reader->set->properties, *entry);
    return true;
}

// "element" name count, or in a .pcache "elements" count
static bool read_set_header(RecordReader *reader, bool is_named) {
    const char *name = is_named ? read_name(reader) : "vertex";
    if (name && is_named) {
        add_set(reader, name);
    }
    return name && mote_scan_count(&reader->scanner, mote_scan_word(&reader->scanner), &reader->set->count);
}

static bool read_header(RecordReader *reader, const char *magic) {
    Scanner *scanner = &reader->scanner;
    if (!mote_word_is(mote_scan_any_word(scanner), magic)) {
        return mote_import_error(scanner->import, "it does not begin with the word '%s'", magic);
    }
    bool is_ply = mote_streq(magic, "ply");
    if (!is_ply) {
        add_set(reader, "vertex");
    }
    bool has_count = false;
    bool succeeded = true;
    for (Word word = {0}; succeeded && !mote_word_is(word, "end_header"); mote_skip_line(scanner)) {
        word = mote_scan_any_word(scanner);
        if (word.size == 0) {
            succeeded = mote_import_error(scanner->import, "it ends before its header does, with no 'end_header'");
        } else if (mote_word_is(word, "format")) {
            succeeded = read_format(reader);
        } else if (mote_word_is(word, is_ply ? "element" : "elements")) {
            succeeded = has_count = read_set_header(reader, is_ply);
        } else if (mote_word_is(word, "property")) {
            succeeded = read_property(reader);
        } else if (!mote_word_is(word, "comment") && !mote_word_is(word, "obj_info") &&
                   !mote_word_is(word, "end_header")) {
            succeeded = mote_scan_error(scanner, "'%s' is no line of a header; is 'end_header' missing?",
                                        mote_show_word(scanner, word));
        }
    }
    if (succeeded && (reader->encoding == ENCODING_UNKNOWN || !has_count)) {
        return mote_import_error(scanner->import, "its header does not give %s",
                                 has_count ? "a format" : "a count of elements");
    }
    return succeeded;
}

// The records

static bool fail_as_short(const RecordReader *reader) {
    return mote_import_error(reader->scanner.import, "it is too short for the %u %s records that its header promises",
                             reader->set->count, reader->set->name);
}

static bool read_text_number(RecordReader *reader, const NumberType *type, double *number) {
    Scanner *scanner = &reader->scanner;
    Word word = mote_scan_any_word(scanner);
    if (word.size == 0) {
        return fail_as_short(reader);
    }
    bool is_number = mote_scan_number(scanner, word, number);
    bool fits = !mote_is_integer(type) || (*number >= type->min && *number <= type->max && *number == floor(*number));
    return is_number && (fits || mote_scan_error(scanner, "'%s' does not fit the type %s",
                                                 mote_show_word(scanner, word), type->names[0]));
}

static bool read_number(RecordReader *reader, const NumberType *type, double *number) {
    Scanner *scanner = &reader->scanner;
    if (reader->encoding == ENCODING_TEXT) {
        return read_text_number(reader, type, number);
    }
    if ((size_t)(scanner->end - scanner->at) < type->size) {
        return fail_as_short(reader);
    }
    uint64_t bits = mote_load_bytes(scanner->at, type->size, reader->encoding == ENCODING_BIG_ENDIAN);
    scanner->at += type->size;
    if (mote_is_integer(type)) {
        *number = (double)bits > type->max ? (double)bits + 2 * type->min : (double)bits;
    } else if (type->size == sizeof(float)) {
        *number = float_of((uint32_t)bits);
    } else {
        memcpy(number, &bits, sizeof bits);
    }
    return true;
}

static bool read_list(RecordReader *reader, Property *list, uint32_t record) {
    assert(list->count_type && record < reader->set->count);
    double length = 0;
    if (!read_number(reader, list->count_type, &length)) {
        return false;
    }
    if (!(length >= 0) || length != floor(length)) {
        return mote_import_error(reader->scanner.import, "a list of '%s' has a length that is no count", list->name);
    }
    uint32_t end = list->starts[record];
    for (; end - list->starts[record] < length; end++) {
        list->numbers = mote_grow(reader->heap, list->numbers, end, sizeof *list->numbers);
        if (!read_number(reader, list->type, &list->numbers[end])) {
            return false;
        }
    }
    list->starts[record + 1] = end;
    return true;
}

static bool read_set(RecordReader *reader) {
    const RecordSet *set = reader->set;
    List properties = set->properties;
    // Each number takes at least a byte, so a wrong count is caught before memory is allocated for it.
    if ((uint64_t)set->count * properties.count > (uint64_t)(reader->scanner.end - reader->scanner.at)) {
        return fail_as_short(reader);
    }
    for (uint32_t i = 0; i < properties.count; i++) {
        Property *property = properties.items[i];
        if (property->count_type) {
            property->starts = mote_new_array(reader->heap, set->count + 1, sizeof *property->starts);
        } else {
            property->numbers = mote_new_array(reader->heap, set->count, sizeof *property->numbers);
        }
    }
    for (uint32_t record = 0; properties.count > 0 && record < set->count; record++) {
        for (uint32_t i = 0; i < properties.count; i++) {
            Property *property = properties.items[i];
            if (property->count_type ? !read_list(reader, property, record)
                                     : !read_number(reader, property->type, &property->numbers[record])) {
                return false;
            }
        }
    }
    return true;
}

bool mote_read_records(const Import *import, const char *magic, Map *sets) {
    RecordReader reader = {
        .scanner = mote_begin_scanning(import), .heap = &import->compiler->import_heap, .by_name = sets};
    bool succeeded = read_header(&reader, magic);
    for (uint32_t i = 0; succeeded && i < reader.sets.count; i++) {
        reader.set = reader.sets.items[i];
        succeeded = read_set(&reader);
    }
    if (succeeded && mote_scan_any_word(&reader.scanner).size > 0) {
        return mote_import_error(import, "it goes on after the %u %s records that its header promises",
                                 reader.set->count, reader.set->name);
    }
    return succeeded;
}
