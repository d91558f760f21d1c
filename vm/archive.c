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

static void *allocate(MoteArchive *archive, size_t count, size_t size) {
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
    return has_input(archive, count, stored_size) ? allocate(archive, count, size) : NULL;
}

// Returns the address of the next `size` bytes to write or to read, or NULL after a failure.
static uint8_t *advance(MoteArchive *archive, size_t size) {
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
    uint8_t *bytes = advance(archive, count * sizeof(uint32_t));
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
    uint8_t *stored = result ? advance(archive, count) : NULL;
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
enum { PALETTE_SIZE = 256, BUCKET_BITS = 12 };

typedef struct Palette {
    uint32_t values[PALETTE_SIZE];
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
            if (palette->count == PALETTE_SIZE) {
                palette->count = 0;
                return;
            }
            palette->values[palette->count++] = words[row];
            palette->buckets[bucket] = (uint16_t)palette->count;
        }
        indices[row] = (uint8_t)(palette->buckets[bucket] - 1U);
    }
}

// When writing, `indices` is scratch memory with a byte for each row. When reading, it is NULL.
static void serialize_column(MoteArchive *archive, uint32_t *words, uint32_t rows, uint8_t *indices) {
    assert(!indices == !archive->output);
    Palette palette = {0};
    if (indices) {
        index_rows(&palette, words, indices, rows);
    }
    palette.count = mote_archive_choice(archive, palette.count, PALETTE_SIZE + 1, "palette size");
    if (palette.count == 0) {
        serialize_words(archive, words, rows);
        return;
    }
    serialize_words(archive, palette.values, palette.count);
    uint8_t *stored = advance(archive, rows);
    if (stored && indices) {
        memcpy(stored, indices, rows);
        return;
    }
    for (uint32_t row = 0; stored && row < rows; row++) {
        words[row] = palette.values[stored[row]];
    }
}

uint32_t *mote_archive_columns(MoteArchive *archive, const uint32_t *words, uint32_t columns, uint32_t rows) {
    bool fits = archive->output || has_input(archive, columns, rows);
    uint32_t *result = fits ? storage_for(archive, words, (size_t)columns * rows, sizeof *result, 1) : NULL;
    uint8_t *indices = archive->output ? allocate(archive, rows, 1) : NULL;
    for (uint32_t column = 0; result && !archive->failed && column < columns; column++) {
        serialize_column(archive, result + (size_t)column * rows, rows, indices);
    }
    return result;
}
