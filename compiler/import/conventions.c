// The names that tools give to the components of vectors in PLY files.
#include "compiler/import/records.h"

// Of the rows for one vector, the first that the file has wins.
static const struct {
    const char *name;
    const char *components[MAX_COMPONENTS];
    enum { USUAL, RARE } use;
} CONVENTIONS[] = {
    {"position", {"x", "y", "z"}, USUAL},
    {"position", {"px", "py", "pz"}, RARE},
    {"position", {"posx", "posy", "posz"}, RARE},
    {"position", {"position.x", "position.y", "position.z"}, RARE},
    {"normal", {"nx", "ny", "nz"}, USUAL},
    {"normal", {"normal_x", "normal_y", "normal_z"}, RARE},
    {"normal", {"normalx", "normaly", "normalz"}, RARE},
    {"normal", {"normal.x", "normal.y", "normal.z"}, RARE},
    {"color", {"red", "green", "blue", "alpha"}, USUAL},
    {"color", {"diffuse_red", "diffuse_green", "diffuse_blue"}, USUAL},
    {"color", {"r", "g", "b", "a"}, RARE},
    {"color", {"diffuse_r", "diffuse_g", "diffuse_b", "diffuse_a"}, RARE},
    {"uv", {"s", "t"}, USUAL},
    {"uv", {"u", "v"}, USUAL},
    {"uv", {"texture_u", "texture_v"}, USUAL},
    {"uv", {"texture_s", "texture_t"}, RARE},
    {"uv", {"texcoord_u", "texcoord_v"}, RARE},
    {"uv", {"u0", "v0"}, RARE},
    {"uv", {"tx", "ty"}, RARE},
    {"uv", {"uv.x", "uv.y"}, RARE},
    {"uv", {"texcoord.x", "texcoord.y"}, RARE},
};

static bool equals_in_any_case(const char *name, const char *lower) {
    return mote_equals_lower(name, strlen(name), lower);
}

bool mote_is_named(const char *name, const char *const *names) {
    while (*names && !equals_in_any_case(name, *names)) {
        names++;
    }
    return *names != NULL;
}

typedef bool NameComparison(const char *name, const char *lower);

static Property *find_scalar(const RecordSet *set, const char *name, NameComparison *equals) {
    for (uint32_t i = 0; name && i < set->properties.count; i++) {
        Property *property = set->properties.items[i];
        if (!property->count_type && equals(property->name, name)) {
            return property;
        }
    }
    return NULL;
}

static PropertyGroup find_group(const RecordSet *set, const char *name, NameComparison *equals) {
    for (size_t i = 0; i < sizeof CONVENTIONS / sizeof *CONVENTIONS; i++) {
        PropertyGroup group = {.name = name, .has_rare_names = CONVENTIONS[i].use == RARE || equals != mote_streq};
        for (uint32_t component = 0; mote_streq(CONVENTIONS[i].name, name) && component < MAX_COMPONENTS; component++) {
            group.components[component] = find_scalar(set, CONVENTIONS[i].components[component], equals);
        }
        if (group.components[0] && group.components[1]) {
            return group;
        }
    }
    return (PropertyGroup){.name = name};
}

PropertyGroup mote_conventional_group(const RecordSet *set, const char *name) {
    PropertyGroup exact = find_group(set, name, mote_streq);
    return exact.components[0] ? exact : find_group(set, name, equals_in_any_case);
}

Property *mote_find_scalar(const RecordSet *set, const char *const *names) {
    Property *property = NULL;
    for (; !property && *names; names++) {
        property = find_scalar(set, *names, equals_in_any_case);
    }
    return property;
}

double mote_color_level(const Property *property, double number) {
    double max_level = property->type->size == 2 ? UINT16_MAX : UINT8_MAX;
    return (number + (number < 0 ? max_level + 1 : 0)) / max_level; // Some tools declare unsigned levels as `char`.
}

PropertyGroup mote_use_group(PropertyGroup group) {
    for (uint32_t i = 0; i < MAX_COMPONENTS; i++) {
        if (group.components[i]) {
            group.components[i]->is_used = true;
        }
    }
    return group;
}
