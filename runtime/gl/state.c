// Saves, sets and restores OpenGL state from one table, which has a row for everything that can change what mote-gl
// draws or transfers. Rows are borrowed from first to last, and restored from last to first.
//
// Where OpenGL keeps a value for each draw buffer or viewport, a row stands for the first one and leaves the others
// alone. State that matters only while a capability is enabled, such as the scissor box, needs no row. Neither does
// pixel storage that applies only to bitmaps, compressed textures or 3D textures.
#include "runtime/gl/state.h"

#include <assert.h>
#include <string.h>

#include "vm/error.h"

enum {
    COMPATIBILITY = 1 << 0,
    INDEXED_BLENDING = 1 << 1,
    INDEXED_VIEWPORTS = 1 << 2,
    SAMPLE_SHADING = 1 << 3,
    PAUSABLE_FEEDBACK = 1 << 4,
    CLIP_CONTROL = 1 << 5,
    PACK_INVERT = 1 << 6,
};

// The function that sets a row.
typedef enum Setter {
    ENABLE,
    ENABLE_BLEND,
    ENABLE_SCISSOR,
    ACTIVE_TEXTURE,
    BIND_BUFFER,
    BIND_FRAMEBUFFER,
    BIND_RENDERBUFFER,
    BIND_SAMPLER,
    BIND_TEXTURE,
    BIND_VERTEX_ARRAY,
    BLEND_EQUATION,
    BLEND_FUNC,
    CLAMP_COLOR,
    CLIP_CONVENTION,
    COLOR_MASK,
    DEPTH_FUNC,
    DEPTH_MASK,
    DEPTH_RANGE,
    FRONT_FACE,
    LOD_BIAS,
    PAUSE_FEEDBACK,
    PIXEL_STORE,
    PIXEL_TRANSFER,
    POLYGON_MODE,
    PROVOKING_VERTEX,
    USE_PROGRAM,
    VIEWPORT,
} Setter;

// Without FREE, a row is restored only if the host's value was not the wanted one.
enum {
    FREE = 1 << 0, // The borrower may change the value, so it is always restored.
    ANY = 1 << 1,  // No value is wanted, because the borrower sets its own.
};

typedef struct Row {
    uint32_t groups;
    Setter setter;
    GLenum names[MOTE_GL_STATE_WIDTH]; // What to query: one name for all values, or a name for each.
    GLdouble wanted[MOTE_GL_STATE_WIDTH];
    uint32_t flags;
    GLenum target;        // The setter's first argument, where that is not the row's name.
    MoteGlFeatures needs; // A context without these features does not have the state.
} Row;

#define GROUP(name) MOTE_GL_STATE_##name
// clang-format off
#define VALUE(group, setter, name, ...) {GROUP(group), setter, {name}, .wanted = {__VA_ARGS__}}
#define VALUE_IF(feature, group, setter, name, value) {GROUP(group), setter, {name}, {value}, .needs = (feature)}
#define SAVED(group, setter, name, binding) {GROUP(group), setter, {name}, .flags = FREE | ANY, .target = (binding)}
// The rows after the first apply to the unit that it makes active.
#define TEXTURE_UNIT(unit)                                                                                             \
    {GROUP(OBJECTS), ACTIVE_TEXTURE, {GL_ACTIVE_TEXTURE}, .wanted = {GL_TEXTURE0 + (unit)}},                           \
    {GROUP(OBJECTS), BIND_SAMPLER, {GL_SAMPLER_BINDING}, {0}, .target = (unit)},                                       \
    SAVED(OBJECTS, BIND_TEXTURE, GL_TEXTURE_BINDING_2D, GL_TEXTURE_2D),                                                \
    VALUE_IF(COMPATIBILITY, OBJECTS, LOD_BIAS, GL_TEXTURE_LOD_BIAS, 0)
#define TRANSFER(name, value)                                                                                          \
    {GROUP(PACK) | GROUP(UNPACK), PIXEL_TRANSFER, {name}, {value}, .needs = COMPATIBILITY}
// clang-format on

static const Row ROWS[] = {
    TEXTURE_UNIT(1),
    TEXTURE_UNIT(0),
    SAVED(OBJECTS, BIND_VERTEX_ARRAY, GL_VERTEX_ARRAY_BINDING, 0),
    SAVED(OBJECTS, BIND_BUFFER, GL_ARRAY_BUFFER_BINDING, GL_ARRAY_BUFFER),

    SAVED(FRAMEBUFFERS, BIND_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER_BINDING, GL_DRAW_FRAMEBUFFER),
    SAVED(FRAMEBUFFERS, BIND_FRAMEBUFFER, GL_READ_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER),
    SAVED(FRAMEBUFFERS, BIND_RENDERBUFFER, GL_RENDERBUFFER_BINDING, GL_RENDERBUFFER),
    SAVED(FRAMEBUFFERS, VIEWPORT, GL_VIEWPORT, 0),

    {GROUP(UNPACK), BIND_BUFFER, {GL_PIXEL_UNPACK_BUFFER_BINDING}, {0}, .target = GL_PIXEL_UNPACK_BUFFER},
    VALUE(UNPACK, PIXEL_STORE, GL_UNPACK_ALIGNMENT, 4),
    VALUE(UNPACK, PIXEL_STORE, GL_UNPACK_ROW_LENGTH, 0),
    VALUE(UNPACK, PIXEL_STORE, GL_UNPACK_SKIP_PIXELS, 0),
    VALUE(UNPACK, PIXEL_STORE, GL_UNPACK_SKIP_ROWS, 0),
    VALUE(UNPACK, PIXEL_STORE, GL_UNPACK_SWAP_BYTES, 0),
    {GROUP(PACK), BIND_BUFFER, {GL_PIXEL_PACK_BUFFER_BINDING}, {0}, .target = GL_PIXEL_PACK_BUFFER},
    VALUE(PACK, PIXEL_STORE, GL_PACK_ALIGNMENT, 4),
    VALUE(PACK, PIXEL_STORE, GL_PACK_ROW_LENGTH, 0),
    VALUE(PACK, PIXEL_STORE, GL_PACK_SKIP_PIXELS, 0),
    VALUE(PACK, PIXEL_STORE, GL_PACK_SKIP_ROWS, 0),
    VALUE(PACK, PIXEL_STORE, GL_PACK_SWAP_BYTES, 0),
    VALUE_IF(PACK_INVERT, PACK, PIXEL_STORE, GL_PACK_INVERT_MESA, 0),
    TRANSFER(GL_MAP_COLOR, 0),
    TRANSFER(GL_RED_SCALE, 1),
    TRANSFER(GL_GREEN_SCALE, 1),
    TRANSFER(GL_BLUE_SCALE, 1),
    TRANSFER(GL_ALPHA_SCALE, 1),
    TRANSFER(GL_RED_BIAS, 0),
    TRANSFER(GL_GREEN_BIAS, 0),
    TRANSFER(GL_BLUE_BIAS, 0),
    TRANSFER(GL_ALPHA_BIAS, 0),

    VALUE(WRITES, ENABLE, GL_RASTERIZER_DISCARD, 0),
    VALUE(WRITES, COLOR_MASK, GL_COLOR_WRITEMASK, 1, 1, 1, 1),
    {GROUP(WRITES), DEPTH_MASK, {GL_DEPTH_WRITEMASK}, {1}, .flags = FREE},

    // The program cannot change while transform feedback runs, so the pause comes first.
    VALUE_IF(PAUSABLE_FEEDBACK, PIPELINE, PAUSE_FEEDBACK, GL_TRANSFORM_FEEDBACK_PAUSED, 1),
    SAVED(PIPELINE, USE_PROGRAM, GL_CURRENT_PROGRAM, 0),
    VALUE(PIPELINE, ENABLE, GL_PRIMITIVE_RESTART, 0),
    VALUE(PIPELINE, PROVOKING_VERTEX, GL_PROVOKING_VERTEX, GL_LAST_VERTEX_CONVENTION),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE0, 0),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE1, 0),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE2, 0),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE3, 0),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE4, 0),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE5, 0),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE6, 0),
    VALUE(PIPELINE, ENABLE, GL_CLIP_DISTANCE7, 0),
    VALUE(PIPELINE, ENABLE, GL_CULL_FACE, 0),
    VALUE(PIPELINE, FRONT_FACE, GL_FRONT_FACE, GL_CCW),
    VALUE(PIPELINE, POLYGON_MODE, GL_POLYGON_MODE, GL_FILL, GL_FILL),
    VALUE(PIPELINE, ENABLE, GL_POLYGON_OFFSET_FILL, 0),
    VALUE(PIPELINE, ENABLE, GL_POLYGON_SMOOTH, 0),
    VALUE_IF(COMPATIBILITY, PIPELINE, ENABLE, GL_POLYGON_STIPPLE, 0),
    VALUE(PIPELINE, ENABLE, GL_SAMPLE_ALPHA_TO_COVERAGE, 0),
    VALUE(PIPELINE, ENABLE, GL_SAMPLE_ALPHA_TO_ONE, 0),
    VALUE(PIPELINE, ENABLE, GL_SAMPLE_COVERAGE, 0),
    VALUE(PIPELINE, ENABLE, GL_SAMPLE_MASK, 0),
    VALUE_IF(COMPATIBILITY, PIPELINE, CLAMP_COLOR, GL_CLAMP_FRAGMENT_COLOR, GL_FIXED_ONLY),
    VALUE_IF(COMPATIBILITY, PIPELINE, ENABLE, GL_ALPHA_TEST, 0),
    SAVED(PIPELINE, ENABLE, GL_DEPTH_TEST, 0),
    SAVED(PIPELINE, DEPTH_FUNC, GL_DEPTH_FUNC, 0),
    SAVED(PIPELINE, ENABLE_BLEND, GL_BLEND, 0),
    {GROUP(PIPELINE),
     BLEND_EQUATION,
     {GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA},
     .wanted = {GL_FUNC_ADD, GL_FUNC_ADD}},
    {GROUP(PIPELINE),
     BLEND_FUNC,
     {GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA},
     .wanted = {GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA}},
    VALUE(PIPELINE, ENABLE, GL_COLOR_LOGIC_OP, 0),

    VALUE(CLIPPING, ENABLE_SCISSOR, GL_SCISSOR_TEST, 0),
    VALUE(CLIPPING, ENABLE, GL_STENCIL_TEST, 0),
    VALUE(CONVENTIONS, ENABLE, GL_FRAMEBUFFER_SRGB, 0),
    VALUE(CONVENTIONS, ENABLE, GL_DITHER, 1),
    VALUE(CONVENTIONS, ENABLE, GL_MULTISAMPLE, 1),
    VALUE_IF(SAMPLE_SHADING, CONVENTIONS, ENABLE, GL_SAMPLE_SHADING, 0),
    VALUE(CONVENTIONS, ENABLE, GL_DEPTH_CLAMP, 0),
    VALUE(CONVENTIONS, DEPTH_RANGE, GL_DEPTH_RANGE, 0, 1),
    {GROUP(CLIP_SPACE),
     CLIP_CONVENTION,
     {GL_CLIP_ORIGIN, GL_CLIP_DEPTH_MODE},
     {GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE},
     .needs = CLIP_CONTROL},
};
enum { ROW_COUNT = sizeof ROWS / sizeof ROWS[0] };
static_assert((int)ROW_COUNT <= (int)MOTE_GL_MAX_STATE_ROWS, "MoteGlSavedState must have room for every row");

// The context

bool mote_gl_check_context(MoteError *error) {
    int version = epoxy_gl_version();
    if (version == 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "no OpenGL context is current");
    }
    if (version < 33 || !epoxy_is_desktop_gl()) {
        return mote_fail(error, MOTE_ERROR_UNSUPPORTED, "drawing needs OpenGL 3.3, but the context is %s",
                         (const char *)glGetString(GL_VERSION));
    }
    return true;
}

static bool has(int version, const char *extension) {
    return epoxy_gl_version() >= version || epoxy_has_gl_extension(extension);
}

MoteGlFeatures mote_gl_find_features(void) {
    GLint profile = 0;
    glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    return (profile & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT ? COMPATIBILITY : 0U) |
           (has(40, "GL_ARB_draw_buffers_blend") ? INDEXED_BLENDING : 0U) |
           (has(40, "GL_ARB_sample_shading") ? SAMPLE_SHADING : 0U) |
           (has(40, "GL_ARB_transform_feedback2") ? PAUSABLE_FEEDBACK : 0U) |
           (has(41, "GL_ARB_viewport_array") ? INDEXED_VIEWPORTS : 0U) |
           (has(45, "GL_ARB_clip_control") ? CLIP_CONTROL : 0U) |
           (epoxy_has_gl_extension("GL_MESA_pack_invert") ? PACK_INVERT : 0U);
}

bool mote_gl_clips_at_zero(MoteGlFeatures features) {
    GLint mode = GL_NEGATIVE_ONE_TO_ONE;
    if (features & CLIP_CONTROL) {
        glGetIntegerv(GL_CLIP_DEPTH_MODE, &mode);
    }
    return mode == GL_ZERO_TO_ONE;
}

// Setting a row

static void set_enabled(GLenum capability, bool is_indexed, bool enabled) {
    if (is_indexed) {
        (enabled ? glEnablei : glDisablei)(capability, 0);
    } else {
        (enabled ? glEnable : glDisable)(capability);
    }
}

static void set_blend_equation(MoteGlFeatures features, GLenum color, GLenum alpha) {
    if (!(features & INDEXED_BLENDING)) {
        glBlendEquationSeparate(color, alpha);
    } else if (color == alpha) {
        glBlendEquationi(0, color); // Only this form accepts the advanced equations.
    } else {
        glBlendEquationSeparatei(0, color, alpha);
    }
}

static void set_blend_func(MoteGlFeatures features, const GLdouble *factors) {
    if (features & INDEXED_BLENDING) {
        glBlendFuncSeparatei(0, (GLenum)factors[0], (GLenum)factors[1], (GLenum)factors[2], (GLenum)factors[3]);
    } else {
        glBlendFuncSeparate((GLenum)factors[0], (GLenum)factors[1], (GLenum)factors[2], (GLenum)factors[3]);
    }
}

static void set_depth_range(MoteGlFeatures features, const GLdouble *range) {
    if (features & INDEXED_VIEWPORTS) {
        glDepthRangeIndexed(0, range[0], range[1]);
    } else {
        glDepthRange(range[0], range[1]);
    }
}

static void set_viewport(MoteGlFeatures features, const GLdouble *box) {
    if (features & INDEXED_VIEWPORTS) {
        glViewportIndexedf(0, (GLfloat)box[0], (GLfloat)box[1], (GLfloat)box[2], (GLfloat)box[3]);
    } else {
        glViewport((GLint)box[0], (GLint)box[1], (GLsizei)box[2], (GLsizei)box[3]);
    }
}

void mote_gl_set_viewport(MoteGlFeatures features, GLsizei width, GLsizei height) {
    set_viewport(features, (const GLdouble[]){0, 0, width, height});
}

static void set_polygon_mode(MoteGlFeatures features, GLenum front, GLenum back) {
    glPolygonMode(GL_FRONT_AND_BACK, front);
    if (features & COMPATIBILITY) {
        glPolygonMode(GL_BACK, back);
    }
}

static void pause_feedback(bool paused) {
    GLboolean is_active = GL_FALSE;
    glGetBooleanv(GL_TRANSFORM_FEEDBACK_ACTIVE, &is_active);
    if (is_active) {
        (paused ? glPauseTransformFeedback : glResumeTransformFeedback)();
    }
}

static void set_row(const Row *row, MoteGlFeatures features, const GLdouble *values) {
    GLenum name = row->names[0];
    GLdouble value = values[0];
    switch (row->setter) {
    case ENABLE: set_enabled(name, false, value != 0); break;
    case ENABLE_BLEND: set_enabled(name, true, value != 0); break;
    case ENABLE_SCISSOR: set_enabled(name, features & INDEXED_VIEWPORTS, value != 0); break;
    case ACTIVE_TEXTURE: glActiveTexture((GLenum)value); break;
    case BIND_BUFFER: glBindBuffer(row->target, (GLuint)value); break;
    case BIND_FRAMEBUFFER: glBindFramebuffer(row->target, (GLuint)value); break;
    case BIND_RENDERBUFFER: glBindRenderbuffer(row->target, (GLuint)value); break;
    case BIND_SAMPLER: glBindSampler(row->target, (GLuint)value); break;
    case BIND_TEXTURE: glBindTexture(row->target, (GLuint)value); break;
    case BIND_VERTEX_ARRAY: glBindVertexArray((GLuint)value); break;
    case BLEND_EQUATION: set_blend_equation(features, (GLenum)value, (GLenum)values[1]); break;
    case BLEND_FUNC: set_blend_func(features, values); break;
    case CLAMP_COLOR: glClampColor(name, (GLenum)value); break;
    case CLIP_CONVENTION: glClipControl((GLenum)value, (GLenum)values[1]); break;
    case COLOR_MASK: glColorMaski(0, value != 0, values[1] != 0, values[2] != 0, values[3] != 0); break;
    case DEPTH_FUNC: glDepthFunc((GLenum)value); break;
    case DEPTH_MASK: glDepthMask(value != 0); break;
    case DEPTH_RANGE: set_depth_range(features, values); break;
    case FRONT_FACE: glFrontFace((GLenum)value); break;
    case LOD_BIAS: glTexEnvf(GL_TEXTURE_FILTER_CONTROL, name, (GLfloat)value); break;
    case PAUSE_FEEDBACK: pause_feedback(value != 0); break;
    case PIXEL_STORE: glPixelStorei(name, (GLint)value); break;
    case PIXEL_TRANSFER: glPixelTransferf(name, (GLfloat)value); break;
    case POLYGON_MODE: set_polygon_mode(features, (GLenum)value, (GLenum)values[1]); break;
    case PROVOKING_VERTEX: glProvokingVertex((GLenum)value); break;
    // A program that the host has deleted ceases to exist as soon as another is used.
    case USE_PROGRAM: glUseProgram(glIsProgram((GLuint)value) ? (GLuint)value : 0); break;
    case VIEWPORT: set_viewport(features, values); break;
    }
}

// Borrowing

// The values that OpenGL does not report are left as the wanted ones.
static void get_row(const Row *row, GLdouble *values) {
    memcpy(values, row->wanted, sizeof row->wanted);
    if (row->setter == LOD_BIAS) {
        GLfloat bias = 0;
        glGetTexEnvfv(GL_TEXTURE_FILTER_CONTROL, row->names[0], &bias);
        values[0] = bias;
        return;
    }
    for (int i = 0; i < MOTE_GL_STATE_WIDTH && row->names[i]; i++) {
        glGetDoublev(row->names[i], &values[i]);
    }
}

static bool is_wanted(const Row *row, const GLdouble *values) {
    bool is_equal = true;
    for (int i = 0; i < MOTE_GL_STATE_WIDTH; i++) {
        is_equal = is_equal && values[i] == row->wanted[i];
    }
    return is_equal || row->flags & ANY;
}

void mote_gl_state_borrow(MoteGlSavedState *saved, MoteGlFeatures features, uint32_t groups) {
    saved->features = features;
    saved->count = 0;
    for (uint32_t i = 0; i < ROW_COUNT; i++) {
        const Row *row = &ROWS[i];
        if (!(row->groups & groups) || row->needs & ~features) {
            continue;
        }
        GLdouble *values = saved->entries[saved->count].values;
        get_row(row, values);
        bool must_set = !is_wanted(row, values);
        if (must_set) {
            set_row(row, features, row->wanted);
        }
        if (must_set || row->flags & FREE) {
            saved->entries[saved->count++].row = i;
        }
    }
}

void mote_gl_state_restore(const MoteGlSavedState *saved) {
    for (uint32_t i = saved->count; i-- > 0;) {
        set_row(&ROWS[saved->entries[i].row], saved->features, saved->entries[i].values);
    }
}
