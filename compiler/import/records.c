// Reads the records of .ply and .pcache files.
//
// Text is read as a stream of words. If that does not match the header but a PLY file has one line for each record, it
// is read line by line instead, so that a record with too few or too many words does not shift those after it.
#include "compiler/import/records.h"

#include "opcodes/dialect_c.h"

typedef enum Outcome { OUTCOME_READ, OUTCOME_SHORT, OUTCOME_NO_NUMBER, OUTCOME_NO_LENGTH, OUTCOME_NO_TYPE } Outcome;

typedef struct RecordReader {
    Scanner scanner;
    Encoding encoding;
    bool by_lines;
    Word word; // The last word that was read.
} RecordReader;

// Values. Nothing here reports an error, since a failure may not matter.

static double value_of_half(uint64_t bits) {
    int exponent = (int)(bits >> 10U & 31U);
    double fraction = (double)(bits & 1023U);
    double finite = exponent > 0 ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    double size = exponent < 31 ? finite : fraction > 0 ? NAN : INFINITY;
    return bits >> 15U ? -size : size;
}

static double value_of_bits(const NumberType *type, uint64_t bits) {
    if (mote_is_integer(type)) {
        uint64_t sign = type->min < 0 ? (uint64_t)-type->min : 0;
        return bits & sign ? -(double)(2 * sign - bits) : (double)bits;
    }
    if (type->size < sizeof(double)) {
        return type->size == sizeof(float) ? float_of((uint32_t)bits) : value_of_half(bits);
    }
    double number = 0;
    memcpy(&number, &bits, sizeof bits);
    return number;
}

// Reads one value, or steps over it if `number` is NULL.
static Outcome read_value(RecordReader *reader, const NumberType *type, double *number) {
    Scanner *scanner = &reader->scanner;
    if (reader->encoding == ENCODING_TEXT) {
        reader->word = reader->by_lines ? mote_scan_word(scanner) : mote_scan_any_word(scanner);
        if (reader->word.size == 0) {
            return OUTCOME_SHORT;
        }
        return !number || mote_word_to_number(reader->word, number) ? OUTCOME_READ : OUTCOME_NO_NUMBER;
    }
    if (type->size == 0 || type->size > (size_t)(scanner->end - scanner->at)) {
        return type->size == 0 ? OUTCOME_NO_TYPE : OUTCOME_SHORT;
    }
    if (number) {
        *number =
            value_of_bits(type, mote_load_bytes(scanner->at, type->size, reader->encoding == ENCODING_BIG_ENDIAN));
    }
    scanner->at += type->size;
    return OUTCOME_READ;
}

// A list that is missing at the end of a line is empty.
static Outcome read_list(RecordReader *reader, Property *list, uint32_t record, bool keeps) {
    double length = 0;
    Outcome outcome = read_value(reader, list->count_type, &length);
    if (outcome != OUTCOME_READ && !(outcome == OUTCOME_SHORT && reader->by_lines)) {
        return outcome;
    }
    if (!(length >= 0) || length != floor(length)) {
        return OUTCOME_NO_LENGTH;
    }
    Heap *heap = &reader->scanner.import->compiler->import_heap;
    uint32_t start = keeps ? list->starts[record] : 0;
    uint32_t end = start;
    for (outcome = OUTCOME_READ; outcome == OUTCOME_READ && end - start < length; end++) {
        if (keeps) {
            list->numbers = mote_grow(heap, list->numbers, end, sizeof *list->numbers);
        }
        outcome = read_value(reader, list->type, keeps ? &list->numbers[end] : NULL);
    }
    if (keeps) {
        list->starts[record + 1] = end;
    }
    return outcome;
}

static Outcome read_property(RecordReader *reader, Property *property, uint32_t record, bool keeps) {
    return property->count_type ? read_list(reader, property, record, keeps)
                                : read_value(reader, property->type, keeps ? &property->numbers[record] : NULL);
}

// Sets

static uint32_t count_records(const RecordSet *set) { return set->properties.count > 0 ? set->count : 0; }

// Returns the number of properties up to the last one that is used.
static uint32_t count_needed(const RecordSet *set) {
    uint32_t count = set->properties.count;
    while (count > 0 && !((const Property *)set->properties.items[count - 1])->is_used) {
        count--;
    }
    return count;
}

// Steps over the sets from `first` on. Returns whether they are as the header describes them.
static bool skip_sets(RecordReader *reader, List sets, uint32_t first) {
    for (uint32_t at = first; at < sets.count; at++) {
        const RecordSet *set = sets.items[at];
        for (uint32_t record = 0; record < count_records(set); record++) {
            for (uint32_t i = 0; i < set->properties.count; i++) {
                if (read_property(reader, set->properties.items[i], record, false) != OUTCOME_READ) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool fail_as_short(const RecordReader *reader, const RecordSet *set) {
    return mote_import_error(reader->scanner.import, "it is too short for the %u %s records that its header promises",
                             set->count, set->name);
}

static bool fail_to_read(const RecordReader *reader, const RecordSet *set, const Property *property, Outcome outcome) {
    const Scanner *scanner = &reader->scanner;
    const NumberType *type =
        property->count_type && property->count_type->size == 0 ? property->count_type : property->type;
    switch (outcome) {
    case OUTCOME_NO_NUMBER: return mote_scan_number(scanner, reader->word, &(double){0});
    case OUTCOME_NO_TYPE: return mote_import_error(scanner->import, "'%s' is not a type", type->names[0]);
    case OUTCOME_NO_LENGTH:
        return mote_import_error(scanner->import, "a list of '%s' has a length that is no count", property->name);
    default: break;
    }
    return reader->by_lines ? mote_scan_error(scanner, "it is too short for the property '%s'", property->name)
                            : fail_as_short(reader, set);
}

// Each scalar takes at least a byte, so a wrong count is caught before memory is allocated for it.
static bool allocate_values(const RecordReader *reader, const RecordSet *set) {
    Heap *heap = &reader->scanner.import->compiler->import_heap;
    uint64_t left = (uint64_t)(reader->scanner.end - reader->scanner.at);
    for (uint32_t i = 0; i < set->properties.count; i++) {
        Property *property = set->properties.items[i];
        if (property->is_used && set->count > left) {
            return fail_as_short(reader, set);
        }
        if (property->is_used && property->count_type) {
            property->starts = mote_new_array(heap, (size_t)set->count + 1, sizeof *property->starts);
        } else if (property->is_used) {
            property->numbers = mote_new_array(heap, set->count, sizeof *property->numbers);
            left -= set->count;
        } else if (property->is_wanted && set->count <= left) {
            property->numbers = mote_new_array(heap, set->count, sizeof *property->numbers);
            for (uint32_t record = 0; record < set->count; record++) {
                property->numbers[record] = NAN;
            }
        }
    }
    return true;
}

// On a line of its own, a record may go wrong after the `needed` properties.
static bool read_record(RecordReader *reader, const RecordSet *set, uint32_t record, uint32_t needed) {
    Scanner *scanner = &reader->scanner;
    if (reader->by_lines) {
        scanner->at = mote_scan_any_word(scanner).text;
    }
    Outcome outcome = OUTCOME_READ;
    for (uint32_t i = 0; outcome == OUTCOME_READ && i < set->properties.count; i++) {
        Property *property = set->properties.items[i];
        outcome = read_property(reader, property, record, property->is_used || property->numbers);
        if (outcome == OUTCOME_NO_NUMBER && !property->is_used && !property->count_type) {
            property->numbers[record] = NAN;
            outcome = OUTCOME_READ;
        }
        if (outcome != OUTCOME_READ && (!reader->by_lines || i < needed)) {
            return fail_to_read(reader, set, property, outcome);
        }
    }
    if (reader->by_lines) {
        if (needed > 0 && outcome == OUTCOME_READ && mote_scan_word(scanner).size > 0) {
            mote_import_warning(scanner->import, "line %u has more values than the header declares for a %s",
                                scanner->line, set->name);
        } else if (needed > 0 && outcome == OUTCOME_SHORT) {
            mote_import_warning(scanner->import, "line %u has fewer values than the header declares for a %s",
                                scanner->line, set->name);
        }
        mote_skip_line(scanner);
    }
    return true;
}

static bool read_set(RecordReader *reader, const RecordSet *set) {
    uint32_t needed = count_needed(set);
    bool succeeded = allocate_values(reader, set);
    for (uint32_t record = 0; succeeded && record < count_records(set); record++) {
        succeeded = read_record(reader, set, record, needed);
    }
    return succeeded;
}

// The file

// Returns whether what is left could not be one more record of `set`: it is padding, or text that is no number.
static bool is_at_end(RecordReader reader, const RecordSet *set) {
    Scanner *scanner = &reader.scanner;
    if (reader.encoding == ENCODING_TEXT) {
        return !mote_word_to_number(mote_scan_any_word(scanner), &(double){0});
    }
    size_t record_size = 0;
    for (uint32_t i = 0; i < set->properties.count; i++) {
        const Property *property = set->properties.items[i];
        record_size += property->count_type ? property->count_type->size + property->type->size : property->type->size;
    }
    return mote_is_padding(scanner->at, (size_t)(scanner->end - scanner->at), record_size) ||
           mote_scan_any_word(scanner).size == 0;
}

// Returns whether what is left of a binary file is only text and zeros, as from a tool that signs or pads its files.
static bool is_at_footer(const RecordReader *reader) {
    const char *at = reader->scanner.at;
    while (at < reader->scanner.end && ((*at >= ' ' && *at <= '~') || strchr("\t\r\n", *at))) {
        at++;
    }
    return reader->encoding != ENCODING_TEXT && at == reader->scanner.end;
}

static bool matches_header(RecordReader reader, List sets, uint32_t first) {
    return skip_sets(&reader, sets, first) && is_at_end(reader, sets.items[sets.count - 1]);
}

static bool has_line_per_record(Scanner scanner, List sets) {
    int64_t surplus = 0;
    for (; mote_scan_any_word(&scanner).size > 0; mote_skip_line(&scanner)) {
        surplus++;
    }
    for (uint32_t i = 0; i < sets.count; i++) {
        surplus -= count_records(sets.items[i]);
    }
    return surplus == 0;
}

bool mote_read_records(const RecordFile *file) {
    RecordReader reader = {.scanner = file->scanner, .encoding = file->encoding};
    List sets = file->sets;
    if (file->encoding == ENCODING_TEXT) {
        mote_trim_padding(&reader.scanner);
        reader.scanner.comment = '#';
        reader.by_lines = file->is_ply && !matches_header(reader, sets, 0) && has_line_per_record(reader.scanner, sets);
    }
    // Sets without records at the end of the file say nothing about the data before them.
    while (sets.count > 1 && count_records(sets.items[sets.count - 1]) == 0) {
        sets.count--;
    }
    uint32_t needed = sets.count;
    while (needed > 0 && count_needed(sets.items[needed - 1]) == 0) {
        needed--;
    }
    for (uint32_t i = 0; i < needed; i++) {
        if (!read_set(&reader, sets.items[i])) {
            return false;
        }
    }
    if (reader.by_lines || matches_header(reader, sets, needed)) {
        return true;
    }
    const RecordSet *last = sets.items[sets.count - 1];
    if (needed == sets.count && is_at_footer(&reader)) {
        mote_import_warning(file->scanner.import, "the text or zeros after its %u %s records are left out", last->count,
                            last->name);
        return true;
    }
    if (needed == sets.count) {
        return mote_import_error(file->scanner.import, "it goes on after the %u %s records that its header promises",
                                 last->count, last->name);
    }
    // The fault may as well lie in the count of a set that is used.
    mote_import_warning(file->scanner.import, "the records after those that are used do not match its header");
    return true;
}
