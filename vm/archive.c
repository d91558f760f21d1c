// Implements bidirectional serialization, and the palette compression of asset columns.
#include "vm/archive.h"

#include <assert.h>
#include <string.h>

#include "vm/limits.h"

void mote_archive_fail(MoteArchive *archive, const char *what) {
    if (!archive->failed) {
        mote_fail(archive->error, MOTE_ERROR_FORMAT, "the effect is damaged: %s", what);
    }
    archive->failed = true;
}

// Returns whether `count` items of `size` bytes are left to read. Checking this before each allocation keeps a short
// file from demanding much memory.
static bool has_input(MoteArchive *archive, size_t count, size_t size) {
    assert(!archive->output);
    if (size > 0 && count > archive->left / size) {
        mote_archive_fail(archive, "a section is shorter than its contents");
    }
    return !archive->failed;
}

void *mote_archive_allocate(MoteArchive *archive, size_t count, size_t size) {
    void *memory = mote_arena_allocate(archive->arena, count, size);
    if (!memory) {
        archive->failed = !mote_fail_memory(archive->error);
    }
    return memory;
}

// When writing, returns `items`. When reading, allocates `count` items of `size` bytes, each of which takes at least
// `stored_size` bytes of the input; returns NULL on failure.
static void *storage_for(MoteArchive *archive, const void *items, size_t count, size_t size, size_t stored_size) {
    if (archive->output) {
        return (void *)items;
    }
    return has_input(archive, count, stored_size) ? mote_archive_allocate(archive, count, size) : NULL;
}

uint8_t *mote_archive_advance(MoteArchive *archive, size_t size) {
    if (archive->output) {
        archive->written += size;
        return (uint8_t *)mote_text_extend(archive->output, size);
    }
    if (!has_input(archive, size, 1)) {
        return NULL;
    }
    archive->input += size;
    archive->left -= size;
    return (uint8_t *)archive->input - size;
}

// The words are copied with memcpy, since they may be floats.
static void serialize_words(MoteArchive *archive, void *words, size_t count) {
    uint8_t *bytes = mote_archive_advance(archive, count * sizeof(uint32_t));
    uint8_t *end = bytes ? bytes + count * sizeof(uint32_t) : NULL;
    bool writes = archive->output != NULL;
    for (char *next = words; bytes != end; bytes += sizeof(uint32_t), next += sizeof(uint32_t)) {
        uint32_t word = 0;
        if (writes) {
            memcpy(&word, next, sizeof word);
            memcpy(bytes,
                   (uint8_t[]){(uint8_t)word, (uint8_t)(word >> 8U), (uint8_t)(word >> 16U), (uint8_t)(word >> 24U)},
                   sizeof word);
        } else {
            word = bytes[0] | (uint32_t)bytes[1] << 8U | (uint32_t)bytes[2] << 16U | (uint32_t)bytes[3] << 24U;
            memcpy(next, &word, sizeof word);
        }
    }
}

uint32_t mote_archive_word(MoteArchive *archive, uint32_t value) {
    uint32_t word = archive->output ? value : 0;
    serialize_words(archive, &word, 1);
    return word;
}

uint64_t mote_archive_long(MoteArchive *archive, uint64_t value) {
    uint64_t low = mote_archive_word(archive, (uint32_t)value);
    return low | (uint64_t)mote_archive_word(archive, (uint32_t)(value >> 32U)) << 32U;
}

uint32_t mote_archive_choice(MoteArchive *archive, uint32_t value, uint32_t count, const char *what) {
    value = mote_archive_word(archive, value);
    if (value >= count && !archive->failed) {
        archive->failed = !mote_fail(archive->error, MOTE_ERROR_FORMAT,
                                     "the effect is damaged, or needs a newer Mote: there is no %s %u", what, value);
    }
    return value < count ? value : 0;
}

uint8_t *mote_archive_bytes(MoteArchive *archive, const uint8_t *bytes, size_t count) {
    // What is read is followed by a zero byte, so that it can serve as a string.
    uint8_t *result = storage_for(archive, bytes, 1, count + 1, count);
    uint8_t *stored = result ? mote_archive_advance(archive, count) : NULL;
    if (stored) {
        memcpy(archive->output ? stored : result, archive->output ? result : stored, count);
    }
    return result;
}

const char *mote_archive_string(MoteArchive *archive, const char *text) {
    uint32_t size = mote_archive_word(archive, archive->output ? (uint32_t)strlen(text) : 0);
    const uint8_t *bytes = mote_archive_bytes(archive, (const uint8_t *)text, size);
    if (size > MOTE_MAX_NAME) {
        mote_archive_fail(archive, "a name is longer than the limit");
    }
    for (uint32_t i = 0; bytes && i < size; i++) {
        if (bytes[i] < ' ' || bytes[i] == 0x7f) {
            mote_archive_fail(archive, "a name holds a control character");
        }
    }
    return bytes ? (const char *)bytes : "";
}

const char *mote_archive_common_string(MoteArchive *archive, const char *text, MoteRecentStrings *recent) {
    if (archive->output) {
        return mote_archive_string(archive, text);
    }
    MoteArchive ahead = *archive;
    uint32_t size = mote_archive_word(&ahead, 0);
    const uint8_t *bytes = mote_archive_advance(&ahead, size);
    for (uint32_t i = 0; bytes && i < MOTE_RECENT_STRING_COUNT && recent->strings[i]; i++) {
        if (strlen(recent->strings[i]) == size && memcmp(recent->strings[i], bytes, size) == 0) {
            *archive = ahead;
            return recent->strings[i];
        }
    }
    return recent->strings[recent->count++ % MOTE_RECENT_STRING_COUNT] = mote_archive_string(archive, text);
}

void *mote_archive_array(MoteArchive *archive, const void *items, uint32_t *count, size_t size) {
    *count = mote_archive_word(archive, *count);
    void *result = storage_for(archive, items, *count, size, sizeof(uint32_t));
    *count = result ? *count : 0;
    return result;
}

void *mote_archive_words(MoteArchive *archive, const void *words, size_t count) {
    void *result = storage_for(archive, words, count, sizeof(uint32_t), sizeof(uint32_t));
    if (result) {
        serialize_words(archive, result, count);
    }
    return result;
}

// A column of few values, such as one from an 8-bit image, is stored as a palette and a byte for each row.
enum { BUCKET_BITS = 12 };

typedef struct Palette {
    uint32_t values[MOTE_PALETTE_SIZE];
    // A hash table with linear probing. Each entry is an index into `values` plus one, or 0.
    uint16_t buckets[1 << BUCKET_BITS];
    uint32_t count;
} Palette;

// Builds the palette of a column and the index of each row. It leaves the palette empty if there are too many values.
static void index_rows(Palette *palette, const uint32_t *words, uint8_t *indices, uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t bucket = words[row] * 0x9e3779b1U >> (32U - BUCKET_BITS);
        while (palette->buckets[bucket] && palette->values[palette->buckets[bucket] - 1] != words[row]) {
            bucket = (bucket + 1) % (1U << BUCKET_BITS);
        }
        if (!palette->buckets[bucket]) {
            if (palette->count == MOTE_PALETTE_SIZE) {
                palette->count = 0;
                return;
            }
            palette->values[palette->count++] = words[row];
            palette->buckets[bucket] = (uint16_t)palette->count;
        }
        indices[row] = (uint8_t)(palette->buckets[bucket] - 1U);
    }
}

// `indices` is scratch memory with a byte for each row.
static void write_column(MoteArchive *archive, const uint32_t *words, uint32_t rows, uint8_t *indices) {
    Palette palette = {0};
    index_rows(&palette, words, indices, rows);
    mote_archive_word(archive, palette.count);
    mote_archive_words(archive, palette.values, palette.count);
    if (palette.count > 0) {
        mote_archive_bytes(archive, indices, rows);
    } else {
        mote_archive_words(archive, words, rows);
    }
}

void mote_archive_read_column(MoteArchive *archive, MoteStoredColumn *column, uint32_t rows) {
    column->palette_size = mote_archive_choice(archive, 0, MOTE_PALETTE_SIZE + 1, "palette size");
    serialize_words(archive, column->palette, column->palette_size);
    size_t row_size = column->palette_size > 0 ? 1 : sizeof(uint32_t);
    column->rows = has_input(archive, rows, row_size) ? mote_archive_advance(archive, rows * row_size) : NULL;
}

static void read_column(MoteArchive *archive, uint32_t *words, uint32_t rows) {
    MoteStoredColumn column = {0};
    mote_archive_read_column(archive, &column, rows);
    if (column.rows && column.palette_size == 0) {
        serialize_words(&(MoteArchive){.input = column.rows, .left = rows * sizeof *words}, words, rows);
    }
    for (uint32_t row = 0; column.rows && column.palette_size > 0 && row < rows; row++) {
        words[row] = column.palette[column.rows[row]];
    }
}

uint32_t *mote_archive_columns(MoteArchive *archive, const uint32_t *words, uint32_t columns, uint32_t rows) {
    if (archive->output) {
        uint8_t *indices = mote_archive_allocate(archive, rows, 1);
        for (size_t column = 0; indices && column < columns; column++) {
            write_column(archive, words + column * rows, rows, indices);
        }
        return (uint32_t *)words;
    }
    uint32_t *result = has_input(archive, columns, rows)
                           ? mote_archive_allocate(archive, (size_t)columns * rows, sizeof *result)
                           : NULL;
    for (size_t column = 0; result && column < columns; column++) {
        read_column(archive, result + column * rows, rows);
    }
    return result;
}
