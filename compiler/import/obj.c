// Imports Wavefront .obj files: their faces as a mesh, or their vertices as a point cloud. A first pass reads the lists
// of vertex data, and a second reads the faces, because a face may precede its vertices.
#include "compiler/import/faces.h"
#include "compiler/import/scanner.h"
#include "opcodes/dialect_c.h"

// The lists that a face's corner indexes, in the order of its indices.
typedef enum ListKind { POSITIONS, UVS, NORMALS, LIST_COUNT } ListKind;

static const struct {
    const char *keyword;
    const char *name;
    uint32_t min_numbers;
} LISTS[LIST_COUNT] = {{"v", "vertex", 3}, {"vt", "texture coordinate", 1}, {"vn", "normal", 3}};

enum { COLORED_SIZE = 6 }; // A vertex with this many numbers has a colour.

typedef struct ObjEntry {
    float numbers[COLORED_SIZE];
} ObjEntry;

typedef struct Obj {
    Scanner scanner;
    ObjEntry *entries[LIST_COUNT];
    uint32_t counts[LIST_COUNT];
    // The entries above the face being read, from which a negative index counts back.
    uint32_t counts_so_far[LIST_COUNT];
    bool has_colors;
} Obj;

static ListKind list_named(Word keyword) {
    ListKind kind = POSITIONS;
    while (kind < LIST_COUNT && !mote_word_is(keyword, LISTS[kind].keyword)) {
        kind++;
    }
    return kind;
}

static bool read_entry(Obj *obj, ListKind kind) {
    Scanner *scanner = &obj->scanner;
    ObjEntry entry = {{0, 0, 0, 1, 1, 1}};
    uint32_t count = 0;
    for (Word word = mote_scan_word(scanner); word.size > 0 && count < COLORED_SIZE; word = mote_scan_word(scanner)) {
        // Exporters write NaN as the normal of a face with no area.
        double number = 0;
        if (kind == NORMALS && mote_word_to_number(word, &number)) {
            entry.numbers[count++] = (float)number;
        } else if (!mote_scan_finite(scanner, word, &entry.numbers[count++])) {
            return false;
        }
    }
    if (count < LISTS[kind].min_numbers) {
        return mote_scan_error(scanner, "a %s needs %u numbers, not %u", LISTS[kind].name, LISTS[kind].min_numbers,
                               count);
    }
    if (count < COLORED_SIZE) {
        entry.numbers[3] = entry.numbers[4] = 1; // A fourth number is a weight, and not a colour.
    }
    obj->has_colors |= kind == POSITIONS && count == COLORED_SIZE;
    obj->entries[kind] =
        mote_grow(&scanner->import->compiler->import_heap, obj->entries[kind], obj->counts[kind], sizeof entry);
    obj->entries[kind][obj->counts[kind]++] = entry;
    return true;
}

// Faces

// Returns the entry that an index refers to, or NULL after an error.
static const ObjEntry *indexed_entry(const Obj *obj, ListKind kind, Word index) {
    double number = 0;
    if (!mote_scan_number(&obj->scanner, index, &number)) {
        return NULL;
    }
    double position = number < 0 ? obj->counts_so_far[kind] + number : number - 1;
    if (!(position >= 0 && position < obj->counts[kind]) || position != floor(position)) {
        mote_scan_error(&obj->scanner, "a face has the %s index %s, but there are %u, counted from 1", LISTS[kind].name,
                        mote_show_word(&obj->scanner, index),
                        number < 0 ? obj->counts_so_far[kind] : obj->counts[kind]);
        return NULL;
    }
    return &obj->entries[kind][(size_t)position];
}

// corner = v ("/" vt? ("/" vn?)?)?
static bool read_corner(const Obj *obj, Word rest, Corner *corner) {
    float *const parts[LIST_COUNT] = {corner->position, corner->uv, corner->normal};
    for (ListKind kind = POSITIONS; kind < LIST_COUNT && rest.size > 0; kind++) {
        const char *slash = kind == NORMALS ? NULL : memchr(rest.text, '/', rest.size);
        Word index = {rest.text, slash ? (size_t)(slash - rest.text) : rest.size};
        rest = slash ? (Word){slash + 1, rest.size - index.size - 1} : (Word){0};
        if (index.size > 0 || kind == POSITIONS) {
            const ObjEntry *entry = indexed_entry(obj, kind, index);
            if (!entry) {
                return false;
            }
            memcpy(parts[kind], entry->numbers, kind == UVS ? sizeof corner->uv : sizeof corner->position);
        }
    }
    return true;
}

static bool read_face(Obj *obj, Faces *faces) {
    for (Word word = mote_scan_word(&obj->scanner); word.size > 0; word = mote_scan_word(&obj->scanner)) {
        if (!read_corner(obj, word, mote_add_corner(faces))) {
            return false;
        }
    }
    if (faces->corner_count < 3) {
        return mote_scan_error(&obj->scanner, "a face needs 3 corners, not %u", faces->corner_count);
    }
    return mote_end_face(faces);
}

static bool read_mesh(Obj *obj) {
    Scanner *scanner = &obj->scanner;
    Faces faces = {.import = scanner->import};
    for (; scanner->at < scanner->end; mote_skip_line(scanner)) {
        Word keyword = mote_scan_word(scanner);
        ListKind kind = list_named(keyword);
        if (kind < LIST_COUNT) {
            obj->counts_so_far[kind]++;
        } else if (mote_word_is(keyword, "f") && !read_face(obj, &faces)) {
            return false;
        }
    }
    return mote_end_mesh(&faces);
}

static bool store_points(const Obj *obj) {
    static const MoteVariable columns[] = {{"position", {MOTE_FLOAT, 3}, 0}, {"color", {MOTE_FLOAT, 3}, 0}};
    const Import *import = obj->scanner.import;
    uint32_t rows = obj->counts[POSITIONS];
    if (rows == 0) {
        return mote_import_error(import, "it has no vertices");
    }
    uint32_t *data = mote_allocate_asset(import, 1, (uint32_t[]){rows, 1, 1}, columns, obj->has_colors ? 2 : 1);
    for (size_t slot = 0; data && slot < import->table->layout.slot_count; slot++) {
        for (size_t row = 0; row < rows; row++) {
            data[slot * rows + row] = bits_of(obj->entries[POSITIONS][row].numbers[slot]);
        }
    }
    return data != NULL;
}

bool mote_import_obj(const Import *import) {
    Scanner start = mote_begin_scanning(import);
    start.comment = '#';
    Obj obj = {.scanner = start};
    for (; obj.scanner.at < obj.scanner.end; mote_skip_line(&obj.scanner)) {
        ListKind kind = list_named(mote_scan_word(&obj.scanner));
        if (kind < LIST_COUNT && !read_entry(&obj, kind)) {
            return false;
        }
    }
    obj.scanner = start;
    return import->table->kind == MOTE_TABLE_MESH ? read_mesh(&obj) : store_points(&obj);
}
