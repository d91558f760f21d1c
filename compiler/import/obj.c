// Imports Wavefront .obj files: their faces as a mesh, or their vertices as a point cloud. A first pass reads the lists
// of vertex data, and a second reads the faces, because a face may precede its vertices. A flaw in an entry of a list
// counts only once that entry is used.
#include <math.h>

#include "compiler/import/faces.h"
#include "compiler/import/scanner.h"
#include "opcodes/dialect_c.h"

// The lists that a face's corner indexes, in the order of its indices.
typedef enum ListKind { POSITIONS, UVS, NORMALS, LIST_COUNT } ListKind;

static const struct {
    const char *keyword;
    const char *name;
    uint32_t min_numbers;
    uint32_t width;
} LISTS[LIST_COUNT] = {{"v", "vertex", 3, 3}, {"vt", "texture coordinate", 1, 2}, {"vn", "normal", 3, 3}};

// A vertex with six numbers has a colour, and one with seven an alpha too.
enum { COLOR_AT = 3, ALPHA_AT = 6, MAX_NUMBERS = 7 };

typedef struct ObjEntry {
    float numbers[MAX_NUMBERS]; // A word that is no number is NaN here.
    uint32_t count;             // The number of words on its line, up to MAX_NUMBERS.
    uint32_t line;
    uint32_t offset; // Where its numbers begin in the text.
} ObjEntry;

typedef struct Obj {
    Scanner start;
    ObjEntry *entries[LIST_COUNT];
    uint32_t counts[LIST_COUNT];
    // The entries above the face being read, from which a negative index counts back.
    uint32_t counts_so_far[LIST_COUNT];
    bool has_faces;
    bool has_colors;
    bool has_bright_colors;     // A component of a colour is above 1.
    bool has_fractional_colors; // A component of a colour is not a whole number.

    Map surface_of;     // For the name of each material that a face has used, its surface number.
    List surface_names; // Those names, by their numbers.
} Obj;

// Lists

static ListKind list_named(Word keyword) {
    ListKind kind = POSITIONS;
    while (kind < LIST_COUNT && !mote_word_is(keyword, LISTS[kind].keyword)) {
        kind++;
    }
    return kind;
}

static bool is_face(Word keyword) { return mote_word_is(keyword, "f") || mote_word_is(keyword, "fo"); }

static void read_entry(Obj *obj, Scanner *scanner, ListKind kind) {
    ObjEntry entry = {.line = scanner->line, .offset = (uint32_t)(scanner->at - obj->start.at)};
    for (Word word = mote_scan_word(scanner); word.size > 0 && entry.count < MAX_NUMBERS;
         word = mote_scan_word(scanner)) {
        double number = 0;
        entry.numbers[entry.count++] = mote_word_to_number(word, &number) ? (float)number : NAN;
    }
    // A fourth number alone is a weight, and not a colour.
    for (uint32_t i = entry.count < ALPHA_AT ? COLOR_AT : entry.count; i < MAX_NUMBERS; i++) {
        entry.numbers[i] = 1;
    }
    for (uint32_t i = COLOR_AT; kind == POSITIONS && entry.count >= ALPHA_AT && i < ALPHA_AT; i++) {
        obj->has_colors = true;
        obj->has_bright_colors |= entry.numbers[i] > 1;
        obj->has_fractional_colors |= entry.numbers[i] != floorf(entry.numbers[i]);
    }
    Heap *heap = &scanner->import->compiler->import_heap;
    obj->entries[kind] = mote_grow(heap, obj->entries[kind], obj->counts[kind], sizeof entry);
    obj->entries[kind][obj->counts[kind]++] = entry;
}

// Checks an entry that is used. Only a position must be finite, since exporters write NaN
// as the normal and the texture coordinates of a face with no area.
static bool check_entry(const Obj *obj, ListKind kind, const ObjEntry *entry) {
    uint32_t width = LISTS[kind].width;
    Scanner scanner = obj->start;
    scanner.at += entry->offset;
    scanner.line = entry->line;
    if (entry->count < LISTS[kind].min_numbers) {
        return mote_scan_error(&scanner, "a %s needs %u numbers, not %u", LISTS[kind].name, LISTS[kind].min_numbers,
                               entry->count);
    }
    bool is_finite = true;
    for (uint32_t i = 0; i < width; i++) {
        is_finite &= isfinite(entry->numbers[i]) != 0;
    }
    // The line is read again to find the word at fault.
    for (uint32_t i = 0; !is_finite && i < width && i < entry->count; i++) {
        Word word = mote_scan_word(&scanner);
        if (kind == POSITIONS ? !mote_scan_finite(&scanner, word, &(float){0})
                              : !mote_scan_number(&scanner, word, &(double){0})) {
            return false;
        }
    }
    return true;
}

// Faces

static bool has_8_bit_colors(const Obj *obj) { return obj->has_bright_colors && !obj->has_fractional_colors; }

static void copy_color(const Obj *obj, const ObjEntry *vertex, Corner *corner) {
    double levels[MOTE_CHANNELS] = {1, 1, 1, 1};
    for (uint32_t i = COLOR_AT; vertex->count >= ALPHA_AT && i < vertex->count; i++) {
        levels[i - COLOR_AT] = vertex->numbers[i] / (has_8_bit_colors(obj) ? (double)UINT8_MAX : 1);
    }
    mote_color_corner(corner, levels, obj->start.import->settings.srgb);
}

// Copies the entry that an index refers to. Exporters write indices for normals and texture coordinates that they have
// left out, so there a corner does without.
static bool copy_entry(const Obj *obj, const Scanner *scanner, ListKind kind, Word index, Corner *corner) {
    float *const parts[LIST_COUNT] = {corner->position, corner->uv, corner->normal};
    double number = 0;
    if (!mote_scan_number(scanner, index, &number)) {
        return false;
    }
    double position = number < 0 ? obj->counts_so_far[kind] + number : number - 1;
    if (position >= 0 && position < obj->counts[kind] && position == floor(position)) {
        const ObjEntry *entry = &obj->entries[kind][(size_t)position];
        memcpy(parts[kind], entry->numbers, LISTS[kind].width * sizeof(float));
        if (kind == POSITIONS) {
            copy_color(obj, entry, corner);
        }
        return check_entry(obj, kind, entry);
    }
    uint32_t count = number < 0 ? obj->counts_so_far[kind] : obj->counts[kind];
    if (kind == POSITIONS) {
        return mote_scan_error(scanner, "a face has the vertex index %s, but there are %u, counted from 1",
                               mote_show_word(scanner, index), count);
    }
    mote_import_warning(scanner->import, "line %u: the %s index %.0f is ignored, since there are %u, counted from 1",
                        scanner->line, LISTS[kind].name, number, count);
    return true;
}

// corner = v ("/" vt? ("/" vn?)?)?
static bool read_corner(const Obj *obj, const Scanner *scanner, Word rest, Corner *corner) {
    for (ListKind kind = POSITIONS; kind < LIST_COUNT && rest.size > 0; kind++) {
        const char *slash = memchr(rest.text, '/', rest.size);
        Word index = {rest.text, slash ? (size_t)(slash - rest.text) : rest.size};
        rest = slash ? (Word){slash + 1, rest.size - index.size - 1} : (Word){0};
        if ((index.size > 0 || kind == POSITIONS) && !copy_entry(obj, scanner, kind, index, corner)) {
            return false;
        }
    }
    return true;
}

static bool read_face(const Obj *obj, Scanner *scanner, Faces *faces) {
    for (Word word = mote_scan_word(scanner); word.size > 0; word = mote_scan_word(scanner)) {
        if (!read_corner(obj, scanner, word, mote_add_corner(faces))) {
            return false;
        }
    }
    return mote_end_face(faces);
}

// The name is the rest of the line, and may have spaces.
static Word read_material_name(Scanner *scanner) {
    Word name = mote_scan_word(scanner);
    for (Word word = name; word.size > 0; word = mote_scan_word(scanner)) {
        name.size = (size_t)(word.text + word.size - name.text);
    }
    return name;
}

static uint32_t surface_of(Obj *obj, Word material) {
    Heap *heap = &obj->start.import->compiler->import_heap;
    uint32_t **surface = (uint32_t **)mote_map_entry(heap, &obj->surface_of, material.text, material.size);
    if (!*surface) {
        *surface = mote_copy(heap, &obj->surface_names.count, sizeof **surface);
        mote_push(heap, &obj->surface_names, mote_copy(heap, material.text, material.size));
    }
    return **surface;
}

static bool read_mesh(Obj *obj) {
    Faces faces = {.import = obj->start.import, .keeps_all_columns = obj->has_colors};
    Word material = {"", 0};
    for (Scanner scanner = obj->start; scanner.at < scanner.end; mote_skip_line(&scanner)) {
        Word keyword = mote_scan_word(&scanner);
        ListKind kind = list_named(keyword);
        if (kind < LIST_COUNT) {
            obj->counts_so_far[kind]++;
        } else if (mote_word_is(keyword, "surf")) {
            mote_import_warning(faces.import, "free-form surfaces are left out; convert them to polygons on export");
        } else if (mote_word_is(keyword, "usemtl")) {
            material = read_material_name(&scanner);
        } else if (is_face(keyword)) {
            faces.surface = surface_of(obj, material);
            if (!read_face(obj, &scanner, &faces)) {
                return false;
            }
        }
    }
    if (obj->surface_names.count > 1 || material.size > 0) {
        mote_name_surfaces(faces.import, obj->surface_names);
    }
    return mote_end_mesh(&faces);
}

// Points

// A column of a point cloud: some of the numbers of each entry of a list.
typedef struct ObjColumn {
    MoteVariable variable;
    ListKind kind;
    uint32_t first;
    bool is_optional;
} ObjColumn;

// Without faces to pair them otherwise, a list that is as long as that of the vertices has an entry for each of them.
static bool has_column(const Obj *obj, const ObjColumn *column) {
    if (column->kind != POSITIONS && (obj->has_faces || obj->counts[column->kind] != obj->counts[POSITIONS])) {
        return false;
    }
    uint32_t end = column->first + column->variable.type.width;
    bool is_given = column->first == 0;
    for (uint32_t row = 0; !is_given && row < obj->counts[POSITIONS]; row++) {
        is_given = obj->entries[POSITIONS][row].count >= end;
    }
    return is_given;
}

static bool store_column(const Obj *obj, const ObjColumn *column, uint32_t *words) {
    size_t rows = obj->counts[POSITIONS];
    uint32_t width = column->variable.type.width;
    for (size_t row = 0; row < rows; row++) {
        const ObjEntry *entry = &obj->entries[column->kind][row];
        if (column->kind == POSITIONS && !check_entry(obj, POSITIONS, entry)) {
            return false;
        }
        for (size_t i = 0; i < width; i++) {
            float number = entry->numbers[column->first + i];
            words[i * rows + row] = bits_of(number);
            if (isnan(number)) {
                mote_import_warning(obj->start.import, "line %u: the %s is not a number", entry->line,
                                    column->variable.name);
            }
        }
    }
    if (column->first == COLOR_AT && has_8_bit_colors(obj)) {
        mote_import_warning(obj->start.import, "its colours seem to run from 0 to 255, and are kept as they are");
    }
    return true;
}

static bool store_points(const Obj *obj) {
    static const ObjColumn offered[] = {
        {{"position", {MOTE_FLOAT, 3}, 0}, POSITIONS, 0, false},
        {{"color", {MOTE_FLOAT, 3}, 0}, POSITIONS, COLOR_AT, false},
        {{"alpha", {MOTE_FLOAT, 1}, 0}, POSITIONS, ALPHA_AT, true},
        {{"normal", {MOTE_FLOAT, 3}, 0}, NORMALS, 0, true},
        {{"uv", {MOTE_FLOAT, 2}, 0}, UVS, 0, true},
    };
    enum { OFFERED = sizeof offered / sizeof *offered };
    const Import *import = obj->start.import;
    uint32_t rows = obj->counts[POSITIONS];
    if (rows == 0) {
        return mote_import_error(import, "it has no vertices");
    }
    const ObjColumn *columns[OFFERED];
    MoteVariable variables[OFFERED];
    uint32_t count = 0;
    for (const ObjColumn *column = offered; column < offered + OFFERED; column++) {
        if (has_column(obj, column)) {
            variables[count] = column->variable;
            columns[count++] = column;
        }
    }
    uint32_t *data = mote_allocate_asset(import, 1, (uint32_t[]){rows, 1, 1}, variables, count);
    bool succeeded = data != NULL;
    for (uint32_t i = 0; succeeded && i < count; i++) {
        if (columns[i]->is_optional) {
            mote_make_column_optional(import, variables[i].name);
        }
        succeeded = store_column(obj, columns[i], data + (size_t)import->table->layout.variables[i].slot * rows);
    }
    return succeeded;
}

bool mote_import_obj(const Import *import) {
    Obj obj = {.start = mote_begin_scanning(import)};
    obj.start.comment = '#';
    mote_trim_padding(&obj.start);
    for (Scanner scanner = obj.start; scanner.at < scanner.end; mote_skip_line(&scanner)) {
        Word keyword = mote_scan_word(&scanner);
        ListKind kind = list_named(keyword);
        if (kind < LIST_COUNT) {
            read_entry(&obj, &scanner, kind);
        }
        obj.has_faces |= is_face(keyword);
    }
    return import->table->kind == MOTE_TABLE_MESH ? read_mesh(&obj) : store_points(&obj);
}
