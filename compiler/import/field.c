// Imports fields from Unreal's .fga and Unity's .vf files. In both, x varies fastest and a cell's components are
// adjacent.
#include "compiler/import/scanner.h"
#include "opcodes/dialect_c.h"

// Returns how many numbers the cells hold, or 0 after an error.
static uint64_t count_numbers(const Import *import, const uint32_t size[3], uint32_t width) {
    double cells = (double)size[0] * size[1] * size[2];
    if (cells == 0 || cells > MOTE_MAX_ROWS) {
        mote_import_error(import, "its size is %u x %u x %u; a field has from 1 cell to the limit of %d", size[0],
                          size[1], size[2], MOTE_MAX_ROWS);
        return 0;
    }
    return (uint64_t)cells * width;
}

// The file is text: the size in x, y and z, six numbers of bounds, which are not used, and then a vector for each cell.
bool mote_import_fga(const Import *import) {
    enum { HEADER = 9 };
    Scanner scanner = mote_begin_scanning(import);
    scanner.separator = ',';
    mote_trim_padding(&scanner);
    uint32_t size[3] = {0};
    for (uint32_t i = 0; i < HEADER; i++) {
        Word word = mote_scan_any_word(&scanner);
        if (word.size == 0) {
            return mote_import_error(import, "it ends after %u of the %d numbers of its size and bounds", i, HEADER);
        }
        if (i < 3 && !mote_scan_count(&scanner, word, &size[i])) {
            return false;
        }
    }
    uint64_t needed = count_numbers(import, size, 3);
    if (needed == 0) {
        return false;
    }
    // Counting comes first, so that a wrong size takes no memory.
    uint64_t found = 0;
    for (Scanner ahead = scanner; mote_scan_any_word(&ahead).size > 0;) {
        found++;
    }
    if (found != needed) {
        return mote_import_error(import, "it has too %s numbers: %u x %u x %u vectors take %llu, not %llu",
                                 found < needed ? "few" : "many", size[0], size[1], size[2], (unsigned long long)needed,
                                 (unsigned long long)found);
    }
    uint32_t *data = mote_allocate_asset(import, 3, size, &(MoteVariable){"Value", {MOTE_FLOAT, 3}, 0}, 1);
    for (uint64_t i = 0; data && i < needed; i++) {
        float number = 0;
        if (!mote_scan_finite(&scanner, mote_scan_any_word(&scanner), &number)) {
            return false;
        }
        data[i % 3 * (needed / 3) + i / 3] = bits_of(number);
    }
    return data != NULL;
}

// The file is binary: "VF_F" for scalars or "VF_V" for vectors, three 16-bit sizes, and then floats.
bool mote_import_vf(const Import *import) {
    enum { MAGIC = 4, HEADER = 10 };
    const char *bytes = import->bytes;
    if (import->size < HEADER) {
        return mote_import_error(import, "it is too short: its header alone takes %d bytes, not %zu", HEADER,
                                 import->size);
    }
    if (memcmp(bytes, "VF_F", MAGIC) != 0 && memcmp(bytes, "VF_V", MAGIC) != 0) {
        return mote_import_error(import, "it does not begin with VF_F or VF_V");
    }
    uint32_t width = bytes[MAGIC - 1] == 'V' ? 3 : 1;
    uint32_t size[3];
    for (size_t axis = 0; axis < 3; axis++) {
        size[axis] = (uint32_t)mote_load_bytes(bytes + MAGIC + 2 * axis, 2, false);
    }
    uint64_t count = count_numbers(import, size, width);
    if (count == 0) {
        return false;
    }
    size_t needed = HEADER + (size_t)count * sizeof(float);
    if (import->size < needed || !mote_is_padding(bytes + needed, import->size - needed, width * sizeof(float))) {
        return mote_import_error(import, "it is too %s: %u x %u x %u cells take %zu bytes, not %zu",
                                 import->size < needed ? "short" : "long", size[0], size[1], size[2], needed,
                                 import->size);
    }
    uint32_t *data = mote_allocate_asset(import, 3, size, &(MoteVariable){"Value", {MOTE_FLOAT, width}, 0}, 1);
    for (size_t i = 0; data && i < count; i++) {
        data[i % width * (count / width) + i / width] =
            (uint32_t)mote_load_bytes(bytes + HEADER + i * sizeof(float), sizeof(float), false);
    }
    return data != NULL;
}
