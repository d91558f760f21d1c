// Reads the headers of .ply and .pcache files. A line that begins with no keyword is taken for a comment.
#include "compiler/import/records.h"
#include "compiler/syntax/syntax.h"
#include "vm/builtins.h"

enum { MAX_NAME_SIZE = 256 };

static const NumberType TYPES[] = {
    {{"char", "int8", "sbyte"}, 1, INT8_MIN, INT8_MAX},
    {{"uchar", "uint8", "ubyte"}, 1, 0, UINT8_MAX},
    {{"short", "int16"}, 2, INT16_MIN, INT16_MAX},
    {{"ushort", "uint16"}, 2, 0, UINT16_MAX},
    {{"int", "int32"}, 4, INT32_MIN, INT32_MAX},
    {{"uint", "uint32"}, 4, 0, UINT32_MAX},
    {{"int64", "longlong"}, 8, -0x1p63, 0x1p63},
    {{"uint64", "ulonglong"}, 8, 0, 0x1p64},
    {{"half", "float16"}, 2, 0, 0},
    {{"float", "float32"}, 4, 0, 0},
    {{"double", "float64"}, 8, 0, 0},
};

typedef struct HeaderReader {
    RecordFile *file;
    Scanner *scanner;
    Heap *heap;
    RecordSet *set; // The set that is being declared.
    bool has_count;
    uint32_t frame_count; // What a .pcache of version 2 states, or 0.
} HeaderReader;

// Reads a name, and makes it a valid name of the language. Returns NULL after an error.
static const char *read_name(const HeaderReader *reader) {
    Word word = mote_scan_word(reader->scanner);
    if (word.size == 0) {
        mote_scan_error(reader->scanner, "a name is missing");
        return NULL;
    }
    Heap *heap = &reader->scanner->import->compiler->heap;
    char *name = mote_copy(heap, word.text, word.size < MAX_NAME_SIZE ? word.size : MAX_NAME_SIZE);
    for (size_t i = 0; i < word.size && i < MAX_NAME_SIZE; i++) {
        bool in_word = i > 0 && name[i - 1] != '.';
        bool is_inner_dot = name[i] == '.' && mote_starts_word(name[i + 1]);
        if (!mote_starts_word(name[i]) && !(in_word && (mote_is_digit(name[i]) || is_inner_dot))) {
            name[i] = '_';
        }
    }
    const char *first_word = mote_copy(reader->heap, name, strcspn(name, "."));
    return mote_is_reserved(first_word) ? mote_format(heap, "_%s", name) : name;
}

// Reads a type, which may also be spelled as in C: `unsigned char`, `unsigned_char` or `uint8_t`. One that is not known
// gets the size 0, and is an error only where its size or its values are needed.
static const NumberType *read_type(const HeaderReader *reader, Word word) {
    static const char prefix[] = "unsigned_";
    const char *name = mote_show_word(reader->scanner, word);
    if (mote_word_is(word, "unsigned")) {
        name = mote_format(reader->heap, "u%s", mote_show_word(reader->scanner, mote_scan_word(reader->scanner)));
    } else if (strncmp(name, prefix, sizeof prefix - 1) == 0) {
        name = mote_format(reader->heap, "u%s", name + sizeof prefix - 1);
    }
    size_t size = strlen(name);
    size -= size > 2 && mote_streq(name + size - 2, "_t") ? 2 : 0;
    for (const NumberType *type = TYPES; type < TYPES + sizeof TYPES / sizeof *TYPES; type++) {
        for (size_t i = 0; i < sizeof type->names / sizeof *type->names && type->names[i]; i++) {
            if (mote_equals_lower(name, size, type->names[i])) {
                return type;
            }
        }
    }
    return mote_copy(reader->heap, &(NumberType){.names = {name}}, sizeof(NumberType));
}

// "format" encoding version
static bool read_format(const HeaderReader *reader) {
    Word word = mote_scan_word(reader->scanner);
    Encoding *encoding = &reader->file->encoding;
    if (mote_word_is(word, "ascii")) {
        *encoding = ENCODING_TEXT;
    } else if (mote_word_is(word, "binary") || mote_word_is(word, "binary_little_endian")) {
        *encoding = ENCODING_LITTLE_ENDIAN;
    } else if (mote_word_is(word, "binary_big_endian")) {
        *encoding = ENCODING_BIG_ENDIAN;
    }
    return *encoding != ENCODING_UNKNOWN ||
           mote_scan_error(reader->scanner, "'%s' is not a format", mote_show_word(reader->scanner, word));
}

static void add_set(HeaderReader *reader, const char *name) {
    reader->set = mote_new(reader->heap, sizeof *reader->set);
    reader->set->name = name;
    mote_push(reader->heap, &reader->file->sets, reader->set);
}

// "property" (type | "list" type type) name
static bool read_property(const HeaderReader *reader) {
    if (!reader->set) {
        return mote_scan_error(reader->scanner, "a property comes before any element");
    }
    Property *property = mote_new(reader->heap, sizeof *property);
    Word word = mote_scan_word(reader->scanner);
    if (mote_word_is(word, "list")) {
        property->count_type = read_type(reader, mote_scan_word(reader->scanner));
        word = mote_scan_word(reader->scanner);
    }
    property->type = read_type(reader, word);
    property->name = read_name(reader);
    mote_push(reader->heap, &reader->set->properties, property);
    return property->name != NULL;
}

// In a .ply file: "element" name count
static bool read_element(HeaderReader *reader) {
    const char *name = read_name(reader);
    if (!name) {
        return false;
    }
    add_set(reader, name);
    return mote_scan_count(reader->scanner, mote_scan_word(reader->scanner), &reader->set->count);
}

// In a .pcache file: "elements" count+, with a count for each frame
static bool read_frame_sizes(const HeaderReader *reader) {
    uint64_t total = 0;
    for (uint32_t frame = 0; frame == 0 || frame < reader->frame_count; frame++) {
        uint32_t count = 0;
        if (!mote_scan_count(reader->scanner, mote_scan_word(reader->scanner), &count)) {
            return false;
        }
        total += count;
    }
    if (reader->frame_count > 1) {
        mote_import_warning(reader->scanner->import, "its %u frames are joined into one cloud", reader->frame_count);
    }
    reader->set->count = total < UINT32_MAX ? (uint32_t)total : UINT32_MAX;
    return true;
}

static bool read_line(HeaderReader *reader, Word keyword, bool is_ply) {
    if (mote_word_is(keyword, "format")) {
        return read_format(reader);
    }
    if (mote_word_is(keyword, "property")) {
        return read_property(reader);
    }
    if (mote_word_is(keyword, "element") || (!is_ply && mote_word_is(keyword, "elements"))) {
        reader->has_count = true;
        return is_ply ? read_element(reader) : read_frame_sizes(reader);
    }
    return is_ply || !mote_word_is(keyword, "frames") ||
           mote_scan_count(reader->scanner, mote_scan_word(reader->scanner), &reader->frame_count);
}

bool mote_read_record_header(RecordFile *file, const Import *import, bool is_ply) {
    *file = (RecordFile){.scanner = mote_begin_scanning(import), .is_ply = is_ply};
    Scanner *scanner = &file->scanner;
    HeaderReader reader = {.file = file, .scanner = scanner, .heap = &import->compiler->import_heap};
    const char *magic = is_ply ? "ply" : "pcache";
    if (!mote_word_is(mote_scan_any_word(scanner), magic)) {
        return mote_import_error(import, "it does not begin with the word '%s'", magic);
    }
    bool has_cr_lines = scanner->at[0] == '\r' && scanner->at[1] != '\n' && scanner->at[1] != '\r';
    if (!is_ply) {
        add_set(&reader, "vertex");
    }
    for (Word word = mote_scan_any_word(scanner); !mote_word_is(word, "end_header");
         word = mote_scan_any_word(scanner)) {
        if (word.size == 0) {
            return mote_import_error(import, "it ends before its header does, with no 'end_header'");
        }
        if (!read_line(&reader, word, is_ply)) {
            return false;
        }
        mote_skip_line(scanner);
    }
    if (has_cr_lines && scanner->at[0] == '\r' && file->encoding != ENCODING_TEXT) {
        scanner->at++; // A line feed after this is the first byte of the records.
    } else {
        mote_skip_line(scanner);
    }
    return (file->encoding != ENCODING_UNKNOWN && reader.has_count) ||
           mote_import_error(import, "its header does not give %s",
                             reader.has_count ? "a format" : "a count of elements");
}
