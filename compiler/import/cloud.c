// Imports point clouds from .pcache and .ply files. These formats list scalar properties, which are grouped into vector
// columns by a suffix (`velocity.x`) or by PLY's conventional names (`nx`).
#include <assert.h>

#include "compiler/import/records.h"
#include "opcodes/dialect_c.h"

enum { ALPHA = 3, MAX_PROPERTIES = 1024 };

typedef struct Cloud {
    const Import *import;
    const RecordSet *points;
    PropertyGroup *groups;
    uint32_t count;
} Cloud;

// Columns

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
static void add_property(Cloud *cloud, Property *property) {
    static const char letters[] = "xyzwrgba";
    if (property->type->size == 0) {
        mote_import_warning(cloud->import, "'%s' is left out, since '%s' is not a type of number", property->name,
                            property->type->names[0]);
        return;
    }
    const char *dot = strrchr(property->name, '.');
    const char *letter = dot && !dot[2] ? strchr(letters, dot[1]) : NULL;
    Heap *heap = &cloud->import->compiler->heap;
    PropertyGroup *group =
        group_named(cloud, letter ? mote_copy(heap, property->name, (size_t)(dot - property->name)) : property->name);
    Property **component = &group->components[letter ? (letter - letters) % MAX_COMPONENTS : 0];
    if (*component) {
        mote_import_warning(cloud->import, "'%s' is left out, since it is the same property as the earlier '%s'",
                            property->name, (*component)->name);
    } else {
        *component = property;
    }
}

// Every property becomes a column or a component, except lists. x, y and z appear only as `position`, which a PLY file
// always has.
static void choose_columns(Cloud *cloud, bool is_ply) {
    static const char *const conventional[] = {"position", "normal", "color", "uv"};
    PropertyGroup xyz = mote_conventional_group(cloud->points, "position");
    if (xyz.components[0] && mote_streq(xyz.components[0]->name, "x")) {
        *group_named(cloud, "position") = mote_use_group(xyz);
    }
    for (uint32_t i = 0; i < cloud->points->properties.count; i++) {
        Property *property = cloud->points->properties.items[i];
        if (!property->is_used && !property->count_type) {
            add_property(cloud, property);
        }
    }
    for (size_t i = 0; i < sizeof conventional / sizeof *conventional; i++) {
        PropertyGroup group = mote_conventional_group(cloud->points, conventional[i]);
        bool is_new = group.components[0] && !strchr(group.components[0]->name, '.');
        PropertyGroup *column = is_new ? group_named(cloud, conventional[i]) : NULL;
        if (column && !column->components[0]) {
            *column = group;
            if (group.has_rare_names && !(is_ply && mote_streq(group.name, "position"))) {
                mote_make_column_optional(cloud->import, group.name);
            }
        }
    }
    for (uint32_t i = 0; i < cloud->count; i++) {
        mote_use_group(cloud->groups[i]);
    }
}

// Values

// Returns whether a property has an integer type, and values that 32 bits can hold.
static bool holds_integers(const Cloud *cloud, const Property *property) {
    for (uint32_t row = 0; mote_is_integer(property->type) && row < cloud->points->count; row++) {
        double number = property->numbers[row];
        if (!(number >= INT32_MIN && number <= UINT32_MAX) || number != floor(number)) {
            mote_import_warning(cloud->import, "'%s' is read as a float, since not all its values fit an int",
                                property->name);
            return false;
        }
        if (number < property->type->min || number > property->type->max) {
            mote_import_warning(cloud->import, "'%s' has the value %.0f, which does not fit the type %s",
                                property->name, number, property->type->names[0]);
        }
    }
    return mote_is_integer(property->type);
}

static MoteType type_of(const Cloud *cloud, const PropertyGroup *group) {
    bool is_position = mote_streq(group->name, "position");
    MoteType type = {is_position || mote_streq(group->name, "color") ? MOTE_FLOAT : MOTE_INT, is_position ? 3 : 1};
    for (uint32_t i = 0; i < MAX_COMPONENTS; i++) {
        if (group->components[i]) {
            type.scalar =
                type.scalar == MOTE_INT && holds_integers(cloud, group->components[i]) ? MOTE_INT : MOTE_FLOAT;
            type.width = i < type.width ? type.width : i + 1;
        }
    }
    return type;
}

// Stores one component for all points. A colour of an integer type is decoded from levels, like that of an image.
static void store_component(const Cloud *cloud, const PropertyGroup *group, uint32_t component, MoteScalar scalar,
                            uint32_t *words) {
    assert(component < MAX_COMPONENTS && group->components[component]);
    const Property *property = group->components[component];
    bool is_level = mote_streq(group->name, "color") && holds_integers(cloud, property);
    for (uint32_t row = 0; row < cloud->points->count; row++) {
        double number = property->numbers[row];
        if (is_level) {
            number = mote_decode_color(mote_color_level(property, number),
                                       cloud->import->settings.srgb && component != ALPHA);
        }
        words[row] = scalar == MOTE_INT ? (uint32_t)(int64_t)number : bits_of((float)number);
    }
}

static bool store_cloud(const Cloud *cloud) {
    MoteVariable *columns = mote_new_array(&cloud->import->compiler->import_heap, cloud->count, sizeof *columns);
    for (uint32_t i = 0; i < cloud->count; i++) {
        columns[i] = (MoteVariable){cloud->groups[i].name, type_of(cloud, &cloud->groups[i]), 0};
    }
    uint32_t rows = cloud->points->count;
    uint32_t *words = mote_allocate_asset(cloud->import, 1, (uint32_t[]){rows, 1, 1}, columns, cloud->count);
    for (uint32_t i = 0; words && i < cloud->count; i++) {
        for (uint32_t component = 0; component < columns[i].type.width; component++, words += rows) {
            if (cloud->groups[i].components[component]) {
                store_component(cloud, &cloud->groups[i], component, columns[i].type.scalar, words);
            }
        }
    }
    return words != NULL;
}

bool mote_read_cloud(const RecordFile *file, const RecordSet *points) {
    Cloud cloud = {.import = file->scanner.import, .points = points};
    if (points->properties.count > MAX_PROPERTIES) {
        return mote_import_error(cloud.import, "its points have more properties than the limit of %d", MAX_PROPERTIES);
    }
    choose_columns(&cloud, file->is_ply);
    if (cloud.count == 0) {
        return mote_import_error(cloud.import, "its points have no properties");
    }
    return mote_read_records(file) && store_cloud(&cloud);
}

bool mote_import_pcache(const Import *import) {
    RecordFile file;
    return mote_read_record_header(&file, import, false) && mote_read_cloud(&file, file.sets.items[0]);
}
