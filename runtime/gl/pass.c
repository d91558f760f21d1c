// A pass: the layout of a renderer's records, and the shaders that take them.
#include "runtime/gl/pass.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "runtime/gl/lights.h"
#include "runtime/gl/program.h"
#include "vm/memory.h"
#include "vm/text.h"

enum { NAME_SIZE = 256 };
#define BYTE_ORDER_MARK "\xef\xbb\xbf" // Some editors write it, and GLSL does not allow it.

// Ribbons are instanced by segment, so each field has an attribute for the record at either end.
static uint32_t attributes_per_field(const MoteGlPass *pass) {
    return mote_gl_pass_instances(pass, MOTE_RENDER_RIBBONS) ? 2 : 1;
}

static uint32_t attribute_of(const MoteGlPass *pass, uint32_t field) {
    return (mote_gl_pass_instances(pass, MOTE_RENDER_MESHES) ? MOTE_GL_MESH_ATTRIBUTES : 0) +
           field * attributes_per_field(pass);
}

// The layout

// Adds a field unless the layout has it already. Returns false if there are no vertex attributes left.
static bool add_field(MoteGlPass *pass, const char *stream, MoteScalar scalar, uint32_t width) {
    MoteRecordLayout *layout = &pass->layout;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        if (strcmp(pass->fields[i].stream, stream) == 0) {
            return true;
        }
    }
    if (attribute_of(pass, layout->field_count + 1) > MOTE_GL_ATTRIBUTES) {
        return false;
    }
    MoteFormat format = scalar == MOTE_FLOAT ? MOTE_FORMAT_FLOAT : MOTE_FORMAT_INT;
    pass->widths[layout->field_count] = width;
    pass->fields[layout->field_count++] = (MoteField){stream, format, layout->stride};
    layout->stride += width * (uint32_t)sizeof(float);
    return true;
}

static void add_builtin_fields(MoteGlPass *pass) {
    MoteRendererKind kind = pass->renderer->kind;
    bool expanded = pass->layout.form == MOTE_FORM_EXPANDED;
    bool animated = mote_gl_has_flipbook(pass->renderer) && kind != MOTE_RENDER_RIBBONS;
    const struct {
        const char *stream;
        uint32_t width;
        bool needed;
    } fields[] = {
        {"Color", 4, true},
        {"Position", 3, !expanded},
        {"Transform.X", 3, !expanded},
        {"Transform.Y", 3, !expanded && kind != MOTE_RENDER_RIBBONS},
        {"Transform.Z", 3, !expanded && (kind == MOTE_RENDER_MESHES || kind == MOTE_RENDER_DECALS)},
        {"WorldToDecal.X", 4, kind == MOTE_RENDER_DECALS},
        {"WorldToDecal.Y", 4, kind == MOTE_RENDER_DECALS},
        {"WorldToDecal.Z", 4, kind == MOTE_RENDER_DECALS},
        {"U", 1, !expanded && kind == MOTE_RENDER_RIBBONS},
        {"Ribbon.Joined", 1, !expanded && kind == MOTE_RENDER_RIBBONS},
        {"Vertex.Position", 3, expanded},
        {"Vertex.UV", 2, expanded},
        {"Vertex.Normal", 3, expanded && kind == MOTE_RENDER_MESHES},
        {"Flipbook.Frame", 1, animated},
        {"Flipbook.Next", 1, animated},
        {"Flipbook.Blend", 1, animated},
    };
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        if (fields[i].needed) {
            add_field(pass, fields[i].stream, MOTE_FLOAT, fields[i].width);
        }
    }
}

void mote_gl_pass_bind_records(const MoteGlPass *pass, size_t offset) {
    GLsizei stride = (GLsizei)pass->layout.stride;
    for (uint32_t i = 0; i < pass->layout.field_count; i++) {
        for (uint32_t ahead = 0; ahead < attributes_per_field(pass); ahead++) {
            GLuint attribute = attribute_of(pass, i) + ahead;
            const void *start = mote_gl_offset(offset + pass->fields[i].offset + (size_t)ahead * pass->layout.stride);
            if (pass->fields[i].format == MOTE_FORMAT_INT) {
                glVertexAttribIPointer(attribute, (GLint)pass->widths[i], GL_INT, stride, start);
            } else {
                glVertexAttribPointer(attribute, (GLint)pass->widths[i], GL_FLOAT, GL_FALSE, stride, start);
            }
            glVertexAttribDivisor(attribute, pass->layout.form == MOTE_FORM_INSTANCED);
            glEnableVertexAttribArray(attribute);
        }
    }
}

// The shaders

static const char *glsl_name(const char *stream, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "%s", stream);
    for (char *dot = name; (dot = strchr(dot, '.'));) {
        *dot = '_';
    }
    return name;
}

static const char *glsl_type(bool is_float, uint32_t width) {
    static const char *const names[2][4] = {{"int", "ivec2", "ivec3", "ivec4"}, {"float", "vec2", "vec3", "vec4"}};
    return names[is_float][width - 1];
}

static bool material_reads(const char *material, const MoteVariable *stream) {
    char name[NAME_SIZE];
    size_t length = strlen(glsl_name(stream->name, name));
    for (const char *at = material; at && stream->type.width <= 4 && (at = strstr(at, "Render."));) {
        at += strlen("Render.");
        if (strncmp(at, name, length) == 0 && !isalnum((unsigned char)at[length]) && at[length] != '_') {
            return true;
        }
    }
    return false;
}

static void define_settings(MoteText *text, const MoteGlPass *pass, const char *material) {
    const MoteRenderer *renderer = pass->renderer;
    mote_text_print(text, "#define MESHES %d\n", renderer->kind == MOTE_RENDER_MESHES);
    mote_text_print(text, "#define RIBBONS %d\n", renderer->kind == MOTE_RENDER_RIBBONS);
    mote_text_print(text, "#define DECALS %d\n", renderer->kind == MOTE_RENDER_DECALS);
    mote_text_print(text, "#define LIT %d\n", mote_gl_is_lit(renderer));
    mote_text_print(text, "#define EXPANDED %d\n", pass->layout.form == MOTE_FORM_EXPANDED);
    mote_text_print(text, "#define OPAQUE %d\n", renderer->blend == MOTE_BLEND_OPAQUE);
    mote_text_print(text, "#define ADDITIVE %d\n", renderer->blend == MOTE_BLEND_ADDITIVE);
    mote_text_print(text, "#define PREMULTIPLIED %d\n", renderer->blend == MOTE_BLEND_PREMULTIPLIED);
    mote_text_print(text, "#define TEXTURED %d\n", renderer->texture != MOTE_NONE);
    mote_text_print(text, "#define FLIPBOOK %d\n", mote_gl_has_flipbook(renderer));
    mote_text_print(text, "#define MATERIAL %d\n", material != NULL);
}

// Declares the interface block `Render`, which carries the streams that a material reads to the fragment shader.
static void declare_streams(MoteText *text, const char *direction, const MoteLayout *streams, const char *material) {
    char name[NAME_SIZE];
    mote_text_print(text, "%s Streams {\n    float mote_unused;\n", direction);
    for (const MoteVariable *stream = streams->variables; stream < streams->variables + streams->variable_count;
         stream++) {
        bool is_float = stream->type.scalar == MOTE_FLOAT;
        if (material_reads(material, stream)) {
            mote_text_print(text, "    %s %s %s %s;\n", is_float ? "centroid" : "flat", direction,
                            glsl_type(is_float, stream->type.width), glsl_name(stream->name, name));
        }
    }
    mote_text_print(text, "} Render;\n");
}

static void declare_attributes(MoteText *text, const MoteGlPass *pass, const char *material) {
    char name[NAME_SIZE];
    for (uint32_t i = 0; i < pass->layout.field_count; i++) {
        const char *type = glsl_type(pass->fields[i].format == MOTE_FORMAT_FLOAT, pass->widths[i]);
        glsl_name(pass->fields[i].stream, name);
        if (mote_gl_pass_instances(pass, MOTE_RENDER_RIBBONS)) {
            mote_text_print(text, "layout(location = %u) in %s this_%s;\n", attribute_of(pass, i), type, name);
            mote_text_print(text, "layout(location = %u) in %s next_%s;\n", attribute_of(pass, i) + 1, type, name);
            mote_text_print(text, "#define in_%s (gl_VertexID < 2 ? this_%s : next_%s)\n", name, name, name);
        } else {
            mote_text_print(text, "layout(location = %u) in %s in_%s;\n", attribute_of(pass, i), type, name);
        }
    }
    const MoteLayout *streams = &pass->renderer->streams;
    mote_text_print(text, "void forward_streams() {\n    Render.mote_unused = 0;\n");
    for (uint32_t i = 0; i < streams->variable_count; i++) {
        if (material_reads(material, &streams->variables[i])) {
            mote_text_print(text, "    Render.%s = in_%s;\n", glsl_name(streams->variables[i].name, name), name);
        }
    }
    mote_text_print(text, "}\n");
}

static bool link_program(MoteGlResource *program, const char *name, MoteGlSource vertex, MoteGlSource fragment,
                         MoteError *error) {
    static const char *const uniforms[MOTE_GL_UNIFORM_COUNT] = {
        [MOTE_GL_VIEW] = "view",
        [MOTE_GL_PROJECTION] = "projection",
        [MOTE_GL_VIEWPORT_HEIGHT] = "viewport_height",
        [MOTE_GL_IS_CLOCKWISE] = "mote_is_clockwise",
        [MOTE_GL_SPACE] = "mote_space",
        [MOTE_GL_TILES] = "tiles",
        [MOTE_GL_LAST_LEVEL] = "mote_last_level",
        [MOTE_GL_IS_PREMULTIPLIED] = "mote_is_premultiplied",
        [MOTE_GL_DEPTHS] = "mote_depths",
        [MOTE_GL_DEPTH_MAP] = "mote_depth_map",
    };
    program->name = mote_gl_link(name, vertex, fragment, error);
    for (int i = 0; program->name && i < MOTE_GL_UNIFORM_COUNT; i++) {
        program->uniforms[i] = glGetUniformLocation(program->name, uniforms[i]);
    }
    glGenVertexArrays(1, &program->vertex_array);
    return program->name != 0;
}

// The vertex shader's head has every setting and attribute, so that and the material identify a program.
static MoteGlKey program_key(const MoteText *vertex, const char *material) {
    return (MoteGlKey){MOTE_GL_PROGRAM, XXH3_64bits(vertex->bytes.data, vertex->bytes.size),
                       material ? XXH3_64bits(material, strlen(material)) : 0};
}

static bool find_program(MoteGlPass *pass, MoteGlCache *cache, const char *material, MoteError *error) {
    const MoteRenderer *renderer = pass->renderer;
    MoteText vertex = {.bytes.allocator = cache->allocator};
    MoteText fragment = vertex;
    define_settings(&vertex, pass, material);
    declare_streams(&vertex, "out", &renderer->streams, material);
    declare_attributes(&vertex, pass, material);
    define_settings(&fragment, pass, material);
    declare_streams(&fragment, "in", &renderer->streams, material);
    mote_text_print(&fragment, "%s%s", mote_gl_is_lit(renderer) ? mote_gl_lights_source() : "",
                    renderer->kind == MOTE_RENDER_DECALS ? (const char *)mote_gl_decal_glsl : "");
    bool found = false;
    if (vertex.failed || fragment.failed) {
        mote_fail_memory(error);
    } else if ((pass->program = mote_gl_cache_acquire(cache, program_key(&vertex, material), error))) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "material '%s'", renderer->material);
        found = pass->program->name ||
                link_program(pass->program, material ? name : "particles",
                             (MoteGlSource){vertex.bytes.data, mote_gl_particle_vert, NULL},
                             (MoteGlSource){fragment.bytes.data, mote_gl_particle_frag, material}, error);
    }
    mote_bytes_release(&vertex.bytes);
    mote_bytes_release(&fragment.bytes);
    return found;
}

static const char *find_material(const MoteGlPainterDesc *desc, const char *name) {
    for (uint32_t i = 0; i < desc->material_count; i++) {
        if (strcmp(desc->materials[i].name, name) == 0) {
            const char *source = desc->materials[i].source;
            size_t mark = strlen(BYTE_ORDER_MARK);
            return strncmp(source, BYTE_ORDER_MARK, mark) == 0 ? source + mark : source;
        }
    }
    return NULL;
}

bool mote_gl_pass_open(MoteGlPass *pass, MoteGlCache *cache, const MoteRenderer *renderer,
                       const MoteGlPainterDesc *desc, MoteError *error) {
    const char *material = find_material(desc, renderer->material);
    pass->renderer = renderer;
    if (renderer->kind == MOTE_RENDER_LIGHTS) {
        pass->layout = *mote_gl_light_layout();
        return true;
    }
    MoteForm form = renderer->kind == MOTE_RENDER_DECALS ? MOTE_FORM_INSTANCED : desc->form;
    pass->layout = (MoteRecordLayout){.fields = pass->fields, .form = form};
    add_builtin_fields(pass);
    for (uint32_t i = 0; i < renderer->streams.variable_count; i++) {
        const MoteVariable *stream = &renderer->streams.variables[i];
        if (material_reads(material, stream) &&
            !add_field(pass, stream->name, stream->type.scalar, stream->type.width)) {
            return mote_fail(error, MOTE_ERROR_LIMIT,
                             "with Render.%s, material '%s' passes the limit of %d vertex attributes; "
                             "put its streams together in fewer float4s",
                             stream->name, renderer->material, MOTE_GL_ATTRIBUTES);
        }
    }
    return find_program(pass, cache, material, error);
}

void mote_gl_pass_trim_targets(MoteGlPass *pass, MoteGlCache *cache) {
    for (size_t i = pass->target_count; i < mote_block_size(pass->targets) / sizeof *pass->targets; i++) {
        mote_gl_cache_release(cache, pass->targets[i].texture);
        pass->targets[i].texture = NULL;
    }
}

void mote_gl_pass_close(MoteGlPass *pass, MoteGlCache *cache) {
    pass->target_count = 0;
    mote_gl_pass_trim_targets(pass, cache);
    mote_release(&cache->allocator, pass->targets);
    mote_gl_cache_release(cache, pass->program);
    mote_gl_cache_release(cache, pass->mesh);
    mote_gl_cache_release(cache, pass->texture);
}
