// The table of derived streams, and the look-up of streams by name.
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
#define ROW(row) PACK_AXES + (row), PACK_AXES + 3 + (row), PACK_AXES + 6 + (row), PACK_POSITION + (row)

enum {
    SIDE = PACK_NEED_AXES,
    AXES = SIDE | PACK_NEED_TANGENT,
    FLIPBOOK = PACK_NEED_FLIPBOOK,
    VERTEX = PACK_NEED_VERTEX,
    UV = PACK_NEED_UV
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
};
// clang-format on

MoteStream mote_stream_of(const MoteVariable *variable) {
    MoteStream stream = {.type = variable->type};
    for (uint32_t i = 0; i < variable->type.width; i++) {
        stream.sources[i] = (PackSource){PACK_FROM_SCRATCH, PACK_STREAMS + variable->slot + i};
    }
    return stream;
}

static MoteStream derived_stream(const Derived *derived) {
    MoteStream stream = {.type = {derived->from == PACK_FROM_HANDLE ? MOTE_INT : MOTE_FLOAT, derived->width},
                         .needs = derived->needs,
                         .is_per_vertex = (derived->needs & (VERTEX | UV)) != 0};
    for (uint32_t i = 0; i < derived->width; i++) {
        stream.sources[i] = (PackSource){derived->from, derived->values[i]};
    }
    return stream;
}

static bool is_named(const char *known, const char *name, size_t length) {
    return known[0] == name[0] && strncmp(known, name, length) == 0 && known[length] == '\0';
}

// Declared streams come first, so that a later release can add derived streams without breaking an effect.
static bool find_unswizzled(const MoteRenderer *renderer, const char *name, size_t length, MoteStream *stream) {
    for (uint32_t i = 0; i < renderer->streams.variable_count; i++) {
        if (is_named(renderer->streams.variables[i].name, name, length)) {
            *stream = mote_stream_of(&renderer->streams.variables[i]);
            return true;
        }
    }
    for (size_t i = 0; i < sizeof DERIVED / sizeof *DERIVED; i++) {
        if (is_named(DERIVED[i].name, name, length)) {
            *stream = derived_stream(&DERIVED[i]);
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
    }
    return true;
}

bool mote_stream_find(const MoteRenderer *renderer, const char *name, MoteStream *stream) {
    if (find_unswizzled(renderer, name, strlen(name), stream)) {
        return true;
    }
    const char *dot = strrchr(name, '.');
    return dot && find_unswizzled(renderer, name, (size_t)(dot - name), stream) && apply_swizzle(stream, dot + 1);
}

bool mote_renderer_find_stream(const MoteRenderer *renderer, MoteForm form, const char *stream, MoteType *type) {
    MoteStream found;
    if (!renderer || !stream || !mote_stream_find(renderer, stream, &found) ||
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
