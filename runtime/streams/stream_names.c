// The table of derived streams, the look-up of streams by name, and their conversion to a host's space.
#include "runtime/streams/stream_names.h"

enum { MAX_DERIVED_WIDTH = 12, SWIZZLE_WIDTH = 4 };

typedef struct Derived {
    const char *name;
    uint32_t from;
    uint32_t needs;
    uint32_t width;
    uint8_t values[MAX_DERIVED_WIDTH];
} Derived;

#define TWO(first) (first), (first) + 1
#define THREE(first) TWO(first), (first) + 2
#define FOUR(first) THREE(first), (first) + 3
#define INVERSE(row) FOUR(PACK_WORLD_TO_DECAL + 4 * (row))
#define INVERSE_COLUMN(column)                                                                                         \
    PACK_WORLD_TO_DECAL + (column), PACK_WORLD_TO_DECAL + 4 + (column), PACK_WORLD_TO_DECAL + 8 + (column)
#define ROW(row) PACK_AXES + (row), PACK_AXES + 3 + (row), PACK_AXES + 6 + (row), PACK_POSITION + (row)

enum {
    SIDE = PACK_NEED_AXES,
    AXES = SIDE | PACK_NEED_TANGENT,
    FLIPBOOK = PACK_NEED_FLIPBOOK,
    VERTEX = PACK_NEED_VERTEX,
    UV = PACK_NEED_UV,
    DECAL = SIDE | PACK_NEED_DECAL,
    RECTS = FLIPBOOK | PACK_NEED_RECTS,
    DECALS_ONLY = PACK_NEED_DECAL | PACK_NEED_RECTS
};

// clang-format off
static const Derived DERIVED[] = {
    {"Transform.Columns", PACK_FROM_DERIVED, AXES, 12,
     {THREE(PACK_AXES), THREE(PACK_AXES + 3), THREE(PACK_AXES + 6), THREE(PACK_POSITION)}},
    {"Transform.Rows",   PACK_FROM_DERIVED, AXES,          12, {ROW(0), ROW(1), ROW(2)}},
    {"Transform.X",      PACK_FROM_DERIVED, SIDE,          3,  {THREE(PACK_AXES)}},
    {"Transform.Y",      PACK_FROM_DERIVED, AXES,          3,  {THREE(PACK_AXES + 3)}},
    {"Transform.Z",      PACK_FROM_DERIVED, AXES,          3,  {THREE(PACK_AXES + 6)}},
    {"Flipbook.Frame",   PACK_FROM_DERIVED, FLIPBOOK,      1,  {PACK_FLIPBOOK_FRAME}},
    {"Flipbook.Next",    PACK_FROM_DERIVED, FLIPBOOK,      1,  {PACK_FLIPBOOK_NEXT}},
    {"Flipbook.Blend",   PACK_FROM_DERIVED, FLIPBOOK,      1,  {PACK_FLIPBOOK_BLEND}},
    {"Flipbook.Wrapped", PACK_FROM_DERIVED, FLIPBOOK,      1,  {PACK_FLIPBOOK_WRAPPED}},
    {"Ribbon.Joined",    PACK_FROM_JOINED,  0,             1,  {0}},
    {"Instance.Index",   PACK_FROM_HANDLE,  0,             1,  {0}},
    {"Vertex.Position",  PACK_FROM_DERIVED, SIDE | VERTEX, 3,  {THREE(PACK_VERTEX_POSITION)}},
    {"Vertex.Normal",    PACK_FROM_DERIVED, AXES | VERTEX, 3,  {THREE(PACK_VERTEX_NORMAL)}},
    {"Vertex.UV",        PACK_FROM_DERIVED, UV,            2,  {TWO(PACK_VERTEX_UV)}},
    {"Vertex.FrameUV",   PACK_FROM_DERIVED, UV | FLIPBOOK, 2,  {TWO(PACK_VERTEX_FRAME_UV)}},
    {"Vertex.NextUV",    PACK_FROM_DERIVED, UV | FLIPBOOK, 2,  {TWO(PACK_VERTEX_NEXT_UV)}},
    {"WorldToDecal.Columns", PACK_FROM_DERIVED, DECAL, 12,
     {INVERSE_COLUMN(0), INVERSE_COLUMN(1), INVERSE_COLUMN(2), INVERSE_COLUMN(3)}},
    {"WorldToDecal.Rows", PACK_FROM_DERIVED, DECAL,        12, {INVERSE(0), INVERSE(1), INVERSE(2)}},
    {"WorldToDecal.X",   PACK_FROM_DERIVED, DECAL,         4,  {INVERSE(0)}},
    {"WorldToDecal.Y",   PACK_FROM_DERIVED, DECAL,         4,  {INVERSE(1)}},
    {"WorldToDecal.Z",   PACK_FROM_DERIVED, DECAL,         4,  {INVERSE(2)}},
    {"Decal.Orientation", PACK_FROM_DERIVED, DECAL,        4,  {FOUR(PACK_DECAL_ORIENTATION)}},
    {"Decal.Scale",      PACK_FROM_DERIVED, DECAL,         3,  {THREE(PACK_DECAL_SCALE)}},
    {"Decal.Rect",       PACK_FROM_DERIVED, RECTS,         4,  {FOUR(PACK_DECAL_RECT)}},
    {"Decal.NextRect",   PACK_FROM_DERIVED, RECTS,         4,  {FOUR(PACK_DECAL_NEXT_RECT)}},
};
// clang-format on

// Conversion. Each component in the host's space is one of Mote's components times a factor.

// How a declared stream changes with the space. Any other is packed as it is.
typedef struct Quantity {
    const char *name;
    uint32_t width;
    bool is_permuted; // It has a component for each axis.
    bool is_signed;   // A component changes its sign with its axis.
    bool is_length;
} Quantity;

static const Quantity QUANTITIES[] = {{"Position", 3, true, true, true}, {"Velocity", 3, true, true, true},
                                      {"Axis", 3, true, true, false},    {"Size", 2, false, false, true},
                                      {"Scale", 3, true, false, false},  {"Orientation", 4, true, true, false}};

// Returns the component that the host's space has in place of component `i`, and sets its factor.
static uint32_t convert_component(Quantity quantity, uint32_t i, const MoteAxisMap *space, float *factor) {
    bool is_axis = quantity.is_permuted && i < 3;
    int turn = quantity.width == 4 ? space->handedness : 1; // A mirror reverses the turn of a quaternion.
    *factor =
        (float)(is_axis && quantity.is_signed ? turn * space->signs[i] : 1) * (quantity.is_length ? space->unit : 1);
    return is_axis ? space->axes[i] : i;
}

// Radius and Depth are converted only where they are built in. On other kinds they are an effect's own streams.
static bool is_volume_size(MoteRendererKind kind, const char *name) {
    return mote_renders_volumes(kind) && strcmp(name, kind == MOTE_RENDER_LIGHTS ? "Radius" : "Depth") == 0;
}

MoteStream mote_stream_of(const MoteVariable *variable, MoteRendererKind kind, const MoteAxisMap *space) {
    Quantity quantity = {.is_length = is_volume_size(kind, variable->name)};
    for (size_t i = 0; i < sizeof QUANTITIES / sizeof *QUANTITIES; i++) {
        if (mote_type_equal(variable->type, (MoteType){MOTE_FLOAT, QUANTITIES[i].width}) &&
            strcmp(variable->name, QUANTITIES[i].name) == 0) {
            quantity = QUANTITIES[i];
        }
    }
    MoteStream stream = {.type = variable->type};
    for (uint32_t i = 0; i < variable->type.width; i++) {
        uint32_t component = convert_component(quantity, i, space, &stream.factors[i]);
        stream.sources[i] = (PackSource){PACK_FROM_SCRATCH, PACK_STREAMS + variable->slot + component};
    }
    return stream;
}

// Converts like convert_value. The orientation and the scale place a unit cube that has the host's axes, whereas the
// inverse leads to the decal's own.
static float convert_decal_value(uint32_t *value, const MoteAxisMap *space) {
    float factor = 1;
    if (*value < PACK_DECAL_ORIENTATION) {
        uint32_t column = (*value - PACK_WORLD_TO_DECAL) % 4;
        *value += convert_component((Quantity){"", 3, true, true, false}, column, space, &factor) - column;
        return column < 3 ? factor / space->unit : 1;
    }
    if (*value < PACK_DECAL_RECT) {
        bool is_scale = *value >= PACK_DECAL_SCALE;
        uint32_t first = is_scale ? PACK_DECAL_SCALE : PACK_DECAL_ORIENTATION;
        Quantity quantity = {"", is_scale ? 3 : 4, true, !is_scale, is_scale};
        *value = first + convert_component(quantity, *value - first, space, &factor);
    }
    return factor;
}

// Replaces a component of a derived value with the one that the host's space has in its place, and returns its factor.
static float convert_value(uint32_t *value, MoteRendererKind kind, const MoteAxisMap *space) {
    if (kind == MOTE_RENDER_DECALS && *value >= PACK_WORLD_TO_DECAL) {
        return convert_decal_value(value, space);
    }
    bool is_matrix = *value >= PACK_AXES && *value < PACK_AXES + 9;
    uint32_t first = is_matrix                                                         ? PACK_AXES
                     : *value < PACK_POSITION + 3                                      ? PACK_POSITION
                     : *value >= PACK_VERTEX_NORMAL && *value < PACK_VERTEX_NORMAL + 3 ? PACK_VERTEX_NORMAL
                     : *value >= PACK_VERTEX_POSITION && *value < PACK_VERTEX_UV       ? PACK_VERTEX_POSITION
                                                                                       : MOTE_NONE;
    if (first == MOTE_NONE) {
        return 1;
    }
    uint32_t row = (*value - first) % 3;
    uint32_t column = (*value - first) / 3;
    if (is_matrix && kind == MOTE_RENDER_MESHES) { // The mesh itself is in the host's space too.
        *value = first + 3 * space->axes[column] + space->axes[row];
        return (float)(space->signs[row] * space->signs[column]);
    }
    uint32_t edges = mote_renders_volumes(kind) ? 3 : kind == MOTE_RENDER_SPRITES ? 2 : 1;
    bool is_length = is_matrix ? column < edges : first != PACK_VERTEX_NORMAL;
    *value = first + 3 * column + space->axes[row];
    return (float)space->signs[row] * (is_length ? space->unit : 1);
}

static MoteStream derived_stream(const Derived *derived, MoteRendererKind kind, const MoteAxisMap *space) {
    MoteStream stream = {.type = {derived->from == PACK_FROM_HANDLE ? MOTE_INT : MOTE_FLOAT, derived->width},
                         .needs = derived->needs,
                         .is_per_vertex = (derived->needs & (VERTEX | UV)) != 0};
    for (uint32_t i = 0; i < derived->width; i++) {
        stream.sources[i] = (PackSource){derived->from, derived->values[i]};
        stream.factors[i] =
            derived->from == PACK_FROM_DERIVED ? convert_value(&stream.sources[i].index, kind, space) : 1;
    }
    return stream;
}

// Names

static bool is_named(const char *known, const char *name, size_t length) {
    return known[0] == name[0] && strncmp(known, name, length) == 0 && known[length] == '\0';
}

static bool is_offered(const Derived *derived, MoteRendererKind kind) {
    return derived->needs & DECALS_ONLY ? kind == MOTE_RENDER_DECALS
                                        : !(derived->needs & (VERTEX | UV)) || !mote_renders_volumes(kind);
}

// Declared streams come first, so that a later release can add derived streams without breaking an effect.
static bool find_unswizzled(const MoteRenderer *renderer, const char *name, size_t length, const MoteAxisMap *space,
                            MoteStream *stream) {
    for (uint32_t i = 0; i < renderer->streams.variable_count; i++) {
        if (is_named(renderer->streams.variables[i].name, name, length)) {
            *stream = mote_stream_of(&renderer->streams.variables[i], renderer->kind, space);
            return true;
        }
    }
    for (size_t i = 0; i < sizeof DERIVED / sizeof *DERIVED; i++) {
        if (is_named(DERIVED[i].name, name, length) && is_offered(&DERIVED[i], renderer->kind)) {
            *stream = derived_stream(&DERIVED[i], renderer->kind, space);
            return true;
        }
    }
    return false;
}

static bool apply_swizzle(MoteStream *stream, const char *swizzle) {
    const char *letters = strchr("xyzw", swizzle[0]) ? "xyzw" : "rgba";
    size_t width = strlen(swizzle);
    if (width == 0 || width > SWIZZLE_WIDTH || stream->type.width > SWIZZLE_WIDTH) {
        return false;
    }
    MoteStream whole = *stream;
    stream->type.width = (uint32_t)width;
    for (size_t i = 0; i < width; i++) {
        const char *letter = memchr(letters, swizzle[i], whole.type.width);
        if (!letter) {
            return false;
        }
        stream->sources[i] = whole.sources[letter - letters];
        stream->factors[i] = whole.factors[letter - letters];
    }
    return true;
}

bool mote_stream_find(const MoteRenderer *renderer, const char *name, const MoteAxisMap *space, MoteStream *stream) {
    if (find_unswizzled(renderer, name, strlen(name), space, stream)) {
        return true;
    }
    const char *dot = strrchr(name, '.');
    return dot && find_unswizzled(renderer, name, (size_t)(dot - name), space, stream) &&
           apply_swizzle(stream, dot + 1);
}

bool mote_renderer_find_stream(const MoteRenderer *renderer, MoteForm form, const char *stream, MoteType *type) {
    MoteStream found;
    if (!renderer || !stream || !mote_stream_find(renderer, stream, &MOTE_OWN_AXES, &found) ||
        (found.is_per_vertex && form != MOTE_FORM_EXPANDED)) {
        return false;
    }
    if (type) {
        *type = found.type;
    }
    return true;
}

const MoteRecordLayout *mote_unity_layout(bool transform_as_rows) {
    static const MoteField fields[2][3] = {
        {{.stream = "Transform.Columns"}, {"Color", MOTE_FORMAT_UNORM8, 48}, {"Flipbook.Wrapped", .offset = 52}},
        {{.stream = "Transform.Rows"}, {"Color", MOTE_FORMAT_UNORM8, 48}, {"Flipbook.Wrapped", .offset = 52}}};
    static const MoteRecordLayout layouts[2] = {{.fields = fields[0], .field_count = 3, .stride = 56},
                                                {.fields = fields[1], .field_count = 3, .stride = 56}};
    return &layouts[transform_as_rows];
}
