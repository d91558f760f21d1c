// Imports point clouds from .pcache and .ply files, and meshes from .ply files. These formats list scalar properties,
// which are grouped into vector columns by a suffix (`velocity.x`) or by PLY's conventional names (`nx`).
#include <assert.h>

#include "compiler/import/faces.h"
#include "compiler/import/records.h"
#include "opcodes/dialect_c.h"

enum { MAX_COMPONENTS = 4, ALPHA = 3 };

// The properties that make up one column. A component that the file lacks is NULL, and reads as zero.
typedef struct PropertyGroup {
    const char *name;
    const Property *components[MAX_COMPONENTS];
} PropertyGroup;

// The conventional names of the components of vectors in PLY files.
static const struct {
    const char *name;
    const char *components[MAX_COMPONENTS];
} CONVENTIONS[] = {
    {"position", {"x", "y", "z"}},
    {"normal", {"nx", "ny", "nz"}},
    {"color", {"red", "green", "blue", "alpha"}},
    {"color", {"diffuse_red", "diffuse_green", "diffuse_blue"}},
    {"uv", {"s", "t"}},
    {"uv", {"u", "v"}},
    {"uv", {"texture_u", "texture_v"}},
};

// Returns the properties that have the conventional names for `name`. All components are NULL if the file lacks them.
static PropertyGroup conventional_group(const RecordSet *points, const char *name) {
    for (size_t i = 0; i < sizeof CONVENTIONS / sizeof *CONVENTIONS; i++) {
        PropertyGroup group = {.name = name};
        for (uint32_t component = 0; component < MAX_COMPONENTS && CONVENTIONS[i].components[component]; component++) {
            const Property *property = mote_find_name(&points->by_name, CONVENTIONS[i].components[component]);
            group.components[component] = property && !property->count_type ? property : NULL;
        }
        if (mote_streq(CONVENTIONS[i].name, name) && group.components[0] && group.components[1]) {
            return group;
        }
    }
    return (PropertyGroup){.name = name};
}

// Clouds

typedef struct Cloud {
    const Import *import;
    const RecordSet *points;
    PropertyGroup *groups;
    uint32_t count;
} Cloud;

// Returns the group with this name, which is added if it is new. The pointer is valid until the next call.
static PropertyGroup *group_named(Cloud *cloud, const char *name) {
    for (uint32_t i = 0; i < cloud->count; i++) {
        if (mote_streq(cloud->groups[i].name, name)) {
            return &cloud->groups[i];
        }
    }
    cloud->groups =
        mote_grow(&cloud->import->compiler->import_heap, cloud->groups, cloud->count, sizeof *cloud->groups);
    cloud->groups[cloud->count] = (PropertyGroup){.name = name};
    return &cloud->groups[cloud->count++];
}

// Adds a property to its group. Both `velocity.y` and `velocity.g` name the second component of `velocity`.
static bool add_property(Cloud *cloud, const Property *property) {
    static const char letters[] = "xyzwrgba";
    const char *dot = strrchr(property->name, '.');
    const char *letter = dot && !dot[2] ? strchr(letters, dot[1]) : NULL;
    Heap *heap = &cloud->import->compiler->heap;
    PropertyGroup *group =
        group_named(cloud, letter ? mote_copy(heap, property->name, (size_t)(dot - property->name)) : property->name);
    const Property **component = &group->components[letter ? (letter - letters) % MAX_COMPONENTS : 0];
    if (*component) {
        return mote_import_error(cloud->import, "'%s' and '%s' are the same property", (*component)->name,
                                 property->name);
    }
    *component = property;
    return true;
}

static MoteType type_of(const PropertyGroup *group) {
    bool is_position = mote_streq(group->name, "position");
    MoteType type = {is_position || mote_streq(group->name, "color") ? MOTE_FLOAT : MOTE_INT, is_position ? 3 : 1};
    for (uint32_t i = 0; i < MAX_COMPONENTS; i++) {
        if (group->components[i]) {
            type.scalar = mote_is_integer(group->components[i]->type) ? type.scalar : MOTE_FLOAT;
            type.width = i < type.width ? type.width : i + 1;
        }
    }
    return type;
}

// Stores one component for all points. A colour of an integer type is decoded from levels, like that of an image.
static void store_component(const Cloud *cloud, const PropertyGroup *group, uint32_t component, uint32_t *words) {
    assert(component < MAX_COMPONENTS && group->components[component]);
    const Property *property = group->components[component];
    bool is_int = type_of(group).scalar == MOTE_INT;
    bool is_level = mote_streq(group->name, "color") && mote_is_integer(property->type);
    double max_level = property->type->size == 2 ? UINT16_MAX : UINT8_MAX;
    for (uint32_t row = 0; row < cloud->points->count; row++) {
        double number = property->numbers[row];
        if (is_level) {
            number = mote_decode_color(number / max_level, cloud->import->settings.srgb && component != ALPHA);
        }
        words[row] = is_int ? (uint32_t)(int64_t)number : bits_of((float)number);
    }
}

static bool store_cloud(const Cloud *cloud) {
    if (cloud->count == 0) {
        return mote_import_error(cloud->import, "its points have no properties");
    }
    MoteVariable *columns = mote_new_array(&cloud->import->compiler->import_heap, cloud->count, sizeof *columns);
    for (uint32_t i = 0; i < cloud->count; i++) {
        columns[i] = (MoteVariable){cloud->groups[i].name, type_of(&cloud->groups[i]), 0};
    }
    uint32_t rows = cloud->points->count;
    uint32_t *words = mote_allocate_asset(cloud->import, 1, (uint32_t[]){rows, 1, 1}, columns, cloud->count);
    for (uint32_t i = 0; words && i < cloud->count; i++) {
        for (uint32_t component = 0; component < columns[i].type.width; component++, words += rows) {
            if (cloud->groups[i].components[component]) {
                store_component(cloud, &cloud->groups[i], component, words);
            }
        }
    }
    return words != NULL;
}

// Every property becomes a column or a component, except lists. x, y and z appear only as `position`.
static bool read_cloud(const Import *import, const RecordSet *points) {
    static const char *const conventional[] = {"normal", "color", "uv"};
    Cloud cloud = {.import = import, .points = points};
    PropertyGroup position = conventional_group(points, "position");
    if (position.components[0]) {
        *group_named(&cloud, "position") = position;
    }
    for (uint32_t i = 0; i < points->properties.count; i++) {
        const Property *property = points->properties.items[i];
        bool is_position = property == position.components[0] || property == position.components[1] ||
                           property == position.components[2];
        if (!is_position && !property->count_type && !add_property(&cloud, property)) {
            return false;
        }
    }
    for (size_t i = 0; i < sizeof conventional / sizeof *conventional; i++) {
        PropertyGroup group = conventional_group(points, conventional[i]);
        PropertyGroup *column = group.components[0] ? group_named(&cloud, conventional[i]) : NULL;
        if (column && !column->components[0]) {
            *column = group;
        }
    }
    return store_cloud(&cloud);
}

bool mote_import_pcache(const Import *import) {
    Map sets = {0};
    return mote_read_records(import, "pcache", &sets) && read_cloud(import, mote_find_name(&sets, "vertex"));
}

// Meshes

static void copy_components(float *to, uint32_t width, const PropertyGroup *group, size_t row) {
    for (uint32_t i = 0; i < width; i++) {
        to[i] = group->components[i] ? (float)group->components[i]->numbers[row] : 0;
    }
}

static bool read_faces(Faces *faces, const RecordSet *points, const Property *indices, uint32_t count) {
    PropertyGroup position = conventional_group(points, "position");
    PropertyGroup normal = conventional_group(points, "normal");
    PropertyGroup uv = conventional_group(points, "uv");
    for (uint32_t face = 0; face < count; face++) {
        for (uint32_t i = indices->starts[face]; i < indices->starts[face + 1]; i++) {
            double index = indices->numbers[i];
            if (!(index >= 0 && index < points->count)) {
                return mote_import_error(faces->import,
                                         "face %u has the vertex index %.0f, but there are %u, counted from 0", face,
                                         index, points->count);
            }
            Corner *corner = mote_add_corner(faces);
            copy_components(corner->position, 3, &position, (size_t)index);
            copy_components(corner->normal, 3, &normal, (size_t)index);
            copy_components(corner->uv, 2, &uv, (size_t)index);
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
    Map sets = {0};
    if (!mote_read_records(import, "ply", &sets)) {
        return false;
    }
    const RecordSet *points = mote_find_name(&sets, "vertex");
    if (!points || !conventional_group(points, "position").components[0]) {
        return mote_import_error(import, "it has no element 'vertex' with the properties x, y and z");
    }
    return import->table->kind == MOTE_TABLE_MESH ? read_mesh(import, points, mote_find_name(&sets, "face"))
                                                  : read_cloud(import, points);
}
