// Imports .ply files: their vertices as a point cloud, or their faces and triangle strips as a mesh.
#include <math.h>

#include "compiler/import/faces.h"
#include "compiler/import/records.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// A set of faces or of strips, with the properties of it that are used. Those that it lacks are NULL.
typedef struct FaceSet {
    const RecordSet *set;
    bool is_strips;
    const Property *indices;
    const Property *uvs;     // A list with the texture coordinates of each corner.
    const Property *normals; // A list with the normal of each corner, or of the whole face.
    PropertyGroup normal;    // The normal of a whole face.
    PropertyGroup color;     // The colour of a whole face.
    const Property *material;
} FaceSet;

typedef struct PlyMesh {
    Faces faces;
    const RecordSet *vertices;
    PropertyGroup position;
    PropertyGroup normal;
    PropertyGroup uv;
    PropertyGroup color;
    const Property *uv_list; // The texture coordinates of a vertex, if they are a list.
    List face_sets;
    bool is_sound; // An earlier set has given triangles, so a bad face of this one costs only a warning.

    // Artec's scanners keep texture coordinates in a set of their own, which a twin of the set of faces indexes.
    const RecordSet *texture_vertices;
    PropertyGroup texture_uv;
    const Property *texture_indices;
} PlyMesh;

// Finding the properties

static const RecordSet *find_set(const RecordFile *file, const char *const *names) {
    for (uint32_t i = 0; i < file->sets.count; i++) {
        const RecordSet *set = file->sets.items[i];
        if (mote_is_named(set->name, names)) {
            return set;
        }
    }
    return NULL;
}

// Returns the list with the earliest of `names` that the set has, and marks it as used.
static const Property *use_list(const RecordSet *set, const char *const *names) {
    for (; *names; names++) {
        for (uint32_t i = 0; i < set->properties.count; i++) {
            Property *property = set->properties.items[i];
            if (property->count_type && mote_is_named(property->name, NAMES(*names))) {
                property->is_used = true;
                return property;
            }
        }
    }
    return NULL;
}

// Returns the list of texture coordinates, whose name may be any that holds "coord", and marks it as used.
static const Property *use_uv_list(const RecordSet *set) {
    const Property *list = use_list(set, NAMES("texcoord", "uv", "uvs", "st"));
    for (uint32_t i = 0; !list && i < set->properties.count; i++) {
        Property *property = set->properties.items[i];
        if (property->count_type && (strstr(property->name, "coord") || strstr(property->name, "Coord"))) {
            property->is_used = true;
            list = property;
        }
    }
    return list;
}

// Colours and materials are only wanted, since most effects do not read them.
static const Property *want(Property *property) {
    if (property) {
        property->is_wanted = true;
    }
    return property;
}

static PropertyGroup want_color(PlyMesh *mesh, const RecordSet *set) {
    PropertyGroup color = mote_conventional_group(set, "color");
    for (uint32_t i = 0; i < MAX_COMPONENTS; i++) {
        mesh->faces.keeps_all_columns |= want(color.components[i]) != NULL;
    }
    return color;
}

static void add_face_sets(PlyMesh *mesh, const RecordFile *file, const char *const *names, bool is_strips) {
    const Import *import = mesh->faces.import;
    for (uint32_t i = 0; i < file->sets.count; i++) {
        const RecordSet *set = file->sets.items[i];
        if (set->count == 0 || !mote_is_named(set->name, names)) {
            continue;
        }
        FaceSet source = {.set = set, .is_strips = is_strips};
        source.indices = use_list(set, NAMES("vertex_indices", "vertex_index", "vertex_indexes", "vertex_ids",
                                             "vertex_list", "vertices", "indices"));
        if (!source.indices) {
            mote_import_warning(import, "its element '%s' is left out, since it has no list 'vertex_indices'",
                                set->name);
            continue;
        }
        source.uvs = use_uv_list(set);
        source.normals = use_list(set, NAMES("normal", "normals"));
        if (!mesh->normal.components[0]) {
            source.normal = mote_use_group(mote_conventional_group(set, "normal"));
        }
        if (!mesh->color.components[0]) {
            source.color = want_color(mesh, set);
        }
        source.material = want(mote_find_scalar(set, NAMES("material_index", "material", "material_id")));
        Heap *heap = &import->compiler->import_heap;
        mote_push(heap, &mesh->face_sets, mote_copy(heap, &source, sizeof source));
    }
}

static void find_texture_sets(PlyMesh *mesh, const RecordFile *file) {
    const RecordSet *faces = find_set(file, NAMES("multi_texture_face"));
    const FaceSet *first = mesh->face_sets.count > 0 ? mesh->face_sets.items[0] : NULL;
    mesh->texture_vertices = find_set(file, NAMES("multi_texture_vertex"));
    if (mesh->texture_vertices && faces && first && faces->count == first->set->count) {
        mesh->texture_uv = mote_use_group(mote_conventional_group(mesh->texture_vertices, "uv"));
        mesh->texture_indices = use_list(faces, NAMES("texture_vertex_indices"));
    }
}

// Corners

static uint32_t list_length(const Property *list, uint32_t record) {
    return list ? list->starts[record + 1] - list->starts[record] : 0;
}

static double list_item(const Property *list, uint32_t record, uint32_t i) {
    return list->numbers[list->starts[record] + i];
}

// Leaves `to` as it is where the group has no component.
static void copy_components(float *to, uint32_t width, const PropertyGroup *group, size_t row) {
    for (uint32_t i = 0; i < width; i++) {
        to[i] = group->components[i] ? (float)group->components[i]->numbers[row] : to[i];
    }
}

// Levels of an integer type are encoded like those of an image, and floats are linear.
static void set_corner_color(const PlyMesh *mesh, const PropertyGroup *color, size_t row, Corner *corner) {
    if (!color->components[0]) {
        return;
    }
    double levels[MAX_COMPONENTS] = {0, 0, 0, 1};
    for (uint32_t i = 0; i < MAX_COMPONENTS; i++) {
        const Property *property = color->components[i];
        if (property) {
            double number = property->numbers[row];
            levels[i] = mote_is_integer(property->type) ? mote_color_level(property, number) : number;
        }
    }
    mote_color_corner(corner, levels, mote_is_integer(color->components[0]->type) && mesh->faces.import->settings.srgb);
}

// Gives corner `i` of a record the texture coordinates that the record has for it, if it has any.
static void set_corner_uv(const PlyMesh *mesh, const FaceSet *source, uint32_t record, uint32_t i, float uv[2]) {
    uint32_t corners = list_length(source->indices, record);
    uint32_t numbers = list_length(source->uvs, record);
    uint32_t twins = source == mesh->face_sets.items[0] ? list_length(mesh->texture_indices, record) : 0;
    double index = twins == corners ? list_item(mesh->texture_indices, record, i) : -1;
    if (numbers == 2 * corners || numbers == 3 * corners) {
        uint32_t first = (numbers == 2 * corners ? 2 : 3) * i;
        uv[0] = (float)list_item(source->uvs, record, first);
        uv[1] = (float)list_item(source->uvs, record, first + 1);
    } else if (index >= 0 && index < mesh->texture_vertices->count) {
        copy_components(uv, 2, &mesh->texture_uv, (size_t)index);
    } else if (numbers > 0 || twins > 0) {
        mote_import_warning(mesh->faces.import, "the texture coordinates of %s %u do not fit its %u corners",
                            source->set->name, record, corners);
    }
}

// Gives corner `i` of a record the normal that the record lists for it, if it lists any.
static void set_corner_normal(const PlyMesh *mesh, const FaceSet *source, uint32_t record, uint32_t i,
                              float normal[3]) {
    uint32_t corners = list_length(source->indices, record);
    uint32_t numbers = list_length(source->normals, record);
    if (numbers == 3 || (numbers > 0 && numbers == 3 * corners)) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            normal[axis] = (float)list_item(source->normals, record, (numbers == 3 ? 0 : 3 * i) + axis);
        }
    } else if (numbers > 0) {
        mote_import_warning(mesh->faces.import, "the normals of %s %u do not fit its %u corners", source->set->name,
                            record, corners);
    }
}

// Adds corner `i` of a record to the current face. Returns why it cannot, or NULL.
static const char *add_corner(PlyMesh *mesh, const FaceSet *source, uint32_t record, uint32_t i) {
    Heap *heap = &mesh->faces.import->compiler->import_heap;
    double index = list_item(source->indices, record, i);
    if (!(index >= 0 && index < mesh->vertices->count) ||
        (mote_is_integer(source->indices->type) && index != floor(index))) {
        return mote_format(heap, "%s %u has the vertex index %.0f, but there are %u, counted from 0", source->set->name,
                           record, index, mesh->vertices->count);
    }
    Corner *corner = mote_add_corner(&mesh->faces);
    copy_components(corner->position, 3, &mesh->position, (size_t)index);
    copy_components(corner->normal, 3, &mesh->normal, (size_t)index);
    copy_components(corner->normal, 3, &source->normal, record);
    set_corner_normal(mesh, source, record, i, corner->normal);
    copy_components(corner->uv, 2, &mesh->uv, (size_t)index);
    for (uint32_t axis = 0; axis < 2 && axis < list_length(mesh->uv_list, (uint32_t)index); axis++) {
        corner->uv[axis] = (float)list_item(mesh->uv_list, (uint32_t)index, axis);
    }
    set_corner_uv(mesh, source, record, i, corner->uv);
    set_corner_color(mesh, &mesh->color, (size_t)index, corner);
    set_corner_color(mesh, &source->color, record, corner);
    bool is_finite = isfinite(corner->position[0]) && isfinite(corner->position[1]) && isfinite(corner->position[2]);
    return is_finite ? NULL : mote_format(heap, "vertex %.0f is not finite", index);
}

// Faces

static bool end_face(PlyMesh *mesh, const char *flaw) {
    if (!flaw) {
        return mote_end_face(&mesh->faces);
    }
    mesh->faces.corner_count = 0;
    mote_import_warning(mesh->faces.import, "a face is left out, since %s", flaw);
    return mesh->is_sound || mote_import_error(mesh->faces.import, "%s", flaw);
}

static bool read_polygon(PlyMesh *mesh, const FaceSet *source, uint32_t record) {
    const char *flaw = NULL;
    for (uint32_t i = 0; !flaw && i < list_length(source->indices, record); i++) {
        flaw = add_corner(mesh, source, record, i);
    }
    return end_face(mesh, flaw);
}

// An index of -1, or the largest value of an unsigned type, starts a new strip. Every second triangle of a strip runs
// the other way round, and one that repeats a vertex only joins two strips.
static bool read_strips(PlyMesh *mesh, const FaceSet *source, uint32_t record) {
    const Property *indices = source->indices;
    for (uint32_t i = 0, length = 0; i < list_length(indices, record); i++) {
        double index = list_item(indices, record, i);
        length = index == -1 || (index == indices->type->max && index >= mesh->vertices->count) ? 0 : length + 1;
        if (length < 3) {
            continue;
        }
        const uint32_t order[] = {length % 2 ? i - 2 : i - 1, length % 2 ? i - 1 : i - 2, i};
        double first = list_item(indices, record, order[0]);
        double second = list_item(indices, record, order[1]);
        if (first == second || first == index || second == index) {
            continue;
        }
        const char *flaw = NULL;
        for (size_t corner = 0; !flaw && corner < 3; corner++) {
            flaw = add_corner(mesh, source, record, order[corner]);
        }
        if (!end_face(mesh, flaw)) {
            return false;
        }
    }
    return true;
}

static bool read_mesh(const RecordFile *file, const RecordSet *vertices) {
    PlyMesh mesh = {.faces.import = file->scanner.import,
                    .vertices = vertices,
                    .position = mote_use_group(mote_conventional_group(vertices, "position")),
                    .normal = mote_use_group(mote_conventional_group(vertices, "normal")),
                    .uv = mote_use_group(mote_conventional_group(vertices, "uv"))};
    mesh.uv_list = mesh.uv.components[0] ? NULL : use_uv_list(vertices);
    mesh.color = want_color(&mesh, vertices);
    add_face_sets(&mesh, file, NAMES("face", "faces", "polygon", "polygons", "triangle", "triangles"), false);
    add_face_sets(&mesh, file, NAMES("tristrips", "tristrip", "triangle_strips"), true);
    find_texture_sets(&mesh, file);
    bool succeeded = mote_read_records(file);
    for (uint32_t i = 0; succeeded && i < mesh.face_sets.count; i++) {
        const FaceSet *source = mesh.face_sets.items[i];
        mesh.is_sound = mesh.faces.triangle_count > 0;
        for (uint32_t record = 0; succeeded && record < source->set->count; record++) {
            double material = source->material ? source->material->numbers[record] : 0;
            mesh.faces.surface = material >= 0 && material <= INT32_MAX ? (uint32_t)material : 0;
            succeeded = source->is_strips ? read_strips(&mesh, source, record) : read_polygon(&mesh, source, record);
        }
    }
    return succeeded && mote_end_mesh(&mesh.faces);
}

bool mote_import_ply(const Import *import) {
    RecordFile file;
    if (!mote_read_record_header(&file, import, true)) {
        return false;
    }
    const RecordSet *vertices = NULL;
    for (uint32_t i = 0; i < file.sets.count; i++) {
        const RecordSet *set = file.sets.items[i];
        if (!mote_is_named(set->name, NAMES("vertex", "vertices", "point", "points")) ||
            !mote_conventional_group(set, "position").components[0]) {
            continue;
        }
        bool is_better = !vertices || (mote_streq(set->name, "vertex") && !mote_streq(vertices->name, "vertex"));
        if (vertices) {
            mote_import_warning(import, "it has several elements of vertices, and only one is read");
        }
        vertices = is_better ? set : vertices;
    }
    if (!vertices) {
        return mote_import_error(import, "it has no element 'vertex' with the properties x, y and z");
    }
    if (!mote_conventional_group(vertices, "position").components[2]) {
        mote_import_warning(import, "its vertices have no z, which is read as zero");
    }
    return import->table->kind == MOTE_TABLE_MESH ? read_mesh(&file, vertices) : mote_read_cloud(&file, vertices);
}
