// Point clouds from .pcache and .ply files, and meshes from .ply: which properties make up which columns.
#include "compiler/import/faces.h"
#include "compiler/import/records.h"
#include "opcodes/dialect_c.h"

enum { MAX_PARTS = 4, ALPHA = 3 };

// The components of a column. Those that the file lacks are NULL, and read as zero.
typedef struct Vector {
    const char *name;
    const Property *parts[MAX_PARTS];
} Vector;

// How PLY files spell their vectors.
static const struct {
    const char *name;
    const char *parts[MAX_PARTS];
} SPELLINGS[] = {
    {"position", {"x", "y", "z"}},
    {"normal", {"nx", "ny", "nz"}},
    {"color", {"red", "green", "blue", "alpha"}},
    {"color", {"diffuse_red", "diffuse_green", "diffuse_blue"}},
    {"uv", {"s", "t"}},
    {"uv", {"u", "v"}},
    {"uv", {"texture_u", "texture_v"}},
};

// With no parts if the file has no such vector.
static Vector spelled_vector(const RecordSet *points, const char *name) {
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++) {
        Vector vector = {.name = name};
        for (uint32_t part = 0; part < MAX_PARTS && SPELLINGS[i].parts[part]; part++) {
            const Property *property = mote_find_name(&points->by_name, SPELLINGS[i].parts[part]);
            vector.parts[part] = property && !property->count_type ? property : NULL;
        }
        if (mote_streq(SPELLINGS[i].name, name) && vector.parts[0] && vector.parts[1]) {
            return vector;
        }
    }
    return (Vector){.name = name};
}

// Clouds

typedef struct Cloud {
    const Import *import;
    const RecordSet *points;
    Vector *vectors;
    uint32_t count;
} Cloud;

static Vector *vector_named(Cloud *cloud, const char *name) {
    for (uint32_t i = 0; i < cloud->count; i++) {
        if (mote_streq(cloud->vectors[i].name, name)) {
            return &cloud->vectors[i];
        }
    }
    cloud->vectors =
        mote_grow(&cloud->import->compiler->pass_heap, cloud->vectors, cloud->count, sizeof *cloud->vectors);
    cloud->vectors[cloud->count] = (Vector){.name = name};
    return &cloud->vectors[cloud->count++];
}

// `velocity.y` is a component of `velocity`, and so is `velocity.g`.
static bool add_property(Cloud *cloud, const Property *property) {
    static const char letters[] = "xyzwrgba";
    const char *dot = strrchr(property->name, '.');
    const char *letter = dot && !dot[2] ? strchr(letters, dot[1]) : NULL;
    Heap *heap = &cloud->import->compiler->heap;
    Vector *vector =
        vector_named(cloud, letter ? mote_copy(heap, property->name, (size_t)(dot - property->name)) : property->name);
    const Property **part = &vector->parts[letter ? (letter - letters) % MAX_PARTS : 0];
    if (*part) {
        return mote_import_error(cloud->import, "'%s' and '%s' are the same property", (*part)->name, property->name);
    }
    *part = property;
    return true;
}

static MoteType type_of(const Vector *vector) {
    bool is_position = mote_streq(vector->name, "position");
    MoteType type = {is_position || mote_streq(vector->name, "color") ? MOTE_FLOAT : MOTE_INT, is_position ? 3 : 1};
    for (uint32_t i = 0; i < MAX_PARTS; i++) {
        if (vector->parts[i]) {
            type.scalar = mote_is_integer(vector->parts[i]->type) ? type.scalar : MOTE_FLOAT;
            type.width = i < type.width ? type.width : i + 1;
        }
    }
    return type;
}

// A colour in whole numbers is in levels, as an image's is.
static void store_part(const Cloud *cloud, const Vector *vector, uint32_t part, uint32_t *words) {
    const Property *property = vector->parts[part];
    bool is_int = type_of(vector).scalar == MOTE_INT;
    bool is_level = mote_streq(vector->name, "color") && mote_is_integer(property->type);
    double brightest = property->type->size == 2 ? UINT16_MAX : UINT8_MAX;
    for (uint32_t row = 0; row < cloud->points->count; row++) {
        double number = property->numbers[row];
        if (is_level) {
            number = mote_decode_color(number / brightest, cloud->import->settings.srgb && part != ALPHA);
        }
        words[row] = is_int ? (uint32_t)(int64_t)number : bits_of((float)number);
    }
}

static bool store_cloud(const Cloud *cloud) {
    if (cloud->count == 0) {
        return mote_import_error(cloud->import, "its points have no properties");
    }
    MoteVariable *columns = mote_new_array(&cloud->import->compiler->pass_heap, cloud->count, sizeof *columns);
    for (uint32_t i = 0; i < cloud->count; i++) {
        columns[i] = (MoteVariable){cloud->vectors[i].name, type_of(&cloud->vectors[i]), 0};
    }
    uint32_t rows = cloud->points->count;
    uint32_t *words = mote_allocate_asset(cloud->import, 1, (uint32_t[]){rows, 1, 1}, columns, cloud->count);
    for (uint32_t i = 0; words && i < cloud->count; i++) {
        for (uint32_t part = 0; part < columns[i].type.width; part++, words += rows) {
            if (cloud->vectors[i].parts[part]) {
                store_part(cloud, &cloud->vectors[i], part, words);
            }
        }
    }
    return words != NULL;
}

// Lists are left out, and so is what `position` already holds.
static bool read_cloud(const Import *import, const RecordSet *points) {
    static const char *const spelled[] = {"normal", "color", "uv"};
    Cloud cloud = {.import = import, .points = points};
    Vector position = spelled_vector(points, "position");
    if (position.parts[0]) {
        *vector_named(&cloud, "position") = position;
    }
    for (uint32_t i = 0; i < points->properties.count; i++) {
        const Property *property = points->properties.items[i];
        bool is_taken = property == position.parts[0] || property == position.parts[1] || property == position.parts[2];
        if (!is_taken && !property->count_type && !add_property(&cloud, property)) {
            return false;
        }
    }
    for (size_t i = 0; i < sizeof spelled / sizeof *spelled; i++) {
        Vector vector = spelled_vector(points, spelled[i]);
        Vector *column = vector.parts[0] ? vector_named(&cloud, spelled[i]) : NULL;
        if (column && !column->parts[0]) {
            *column = vector;
        }
    }
    return store_cloud(&cloud);
}

bool mote_import_pcache(const Import *import) {
    Map elements = {0};
    return mote_read_elements(import, "pcache", &elements) && read_cloud(import, mote_find_name(&elements, "vertex"));
}

// Meshes

static void copy_vector(float *to, uint32_t width, const Vector *vector, size_t row) {
    for (uint32_t i = 0; i < width; i++) {
        to[i] = vector->parts[i] ? (float)vector->parts[i]->numbers[row] : 0;
    }
}

static bool read_faces(Faces *faces, const RecordSet *points, const Property *indices, uint32_t count) {
    Vector position = spelled_vector(points, "position");
    Vector normal = spelled_vector(points, "normal");
    Vector uv = spelled_vector(points, "uv");
    for (uint32_t face = 0; face < count; face++) {
        for (uint32_t i = indices->starts[face]; i < indices->starts[face + 1]; i++) {
            double index = indices->numbers[i];
            if (!(index >= 0 && index < points->count)) {
                return mote_import_error(faces->import,
                                         "face %u has the vertex index %.0f, but there are %u, counted from 0", face,
                                         index, points->count);
            }
            Corner *corner = mote_add_corner(faces);
            copy_vector(corner->position, 3, &position, (size_t)index);
            copy_vector(corner->normal, 3, &normal, (size_t)index);
            copy_vector(corner->uv, 2, &uv, (size_t)index);
            if (!isfinite(corner->position[0]) || !isfinite(corner->position[1]) || !isfinite(corner->position[2])) {
                return mote_import_error(faces->import, "vertex %.0f is not finite", index);
            }
        }
        if (faces->corner_count < 3) {
            return mote_import_error(faces->import, "face %u needs 3 corners, not %u", face, faces->corner_count);
        }
        if (!mote_end_face(faces)) {
            return false;
        }
    }
    return true;
}

static bool read_mesh(const Import *import, const RecordSet *points, const RecordSet *polygons) {
    Faces faces = {.import = import};
    const Property *indices = polygons ? mote_find_name(&polygons->by_name, "vertex_indices") : NULL;
    indices = indices || !polygons ? indices : mote_find_name(&polygons->by_name, "vertex_index");
    bool has_faces = indices && indices->count_type;
    return (!has_faces || read_faces(&faces, points, indices, polygons->count)) && mote_end_mesh(&faces);
}

bool mote_import_ply(const Import *import) {
    Map elements = {0};
    if (!mote_read_elements(import, "ply", &elements)) {
        return false;
    }
    const RecordSet *points = mote_find_name(&elements, "vertex");
    if (!points || !spelled_vector(points, "position").parts[0]) {
        return mote_import_error(import, "it has no element 'vertex' with the properties x, y and z");
    }
    return import->table->kind == MOTE_TABLE_MESH ? read_mesh(import, points, mote_find_name(&elements, "face"))
                                                  : read_cloud(import, points);
}
