// Writes and imports the scenes of the tests.
#include "tests/compiler/scenes/kit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/suite.h"

// Writing

static void add_word(Text *text, size_t word) { text_add(text, &(uint32_t){(uint32_t)word}, sizeof(uint32_t)); }

void add_accessor(GltfWriter *writer, int component_type, const char *members, const double *values, size_t count) {
    size_t start = writer->buffer.size;
    for (size_t i = 0; i < count; i++) {
        if (component_type == FLOAT) {
            text_add(&writer->buffer, &(float){(float)values[i]}, sizeof(float));
        } else {
            text_add(&writer->buffer, &(int32_t){(int32_t)values[i]}, component_type < SHORT ? 1 : 2);
        }
    }
    const char *comma = writer->count > 0 ? "," : "";
    text_print(&writer->views, "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu}", comma, start,
               writer->buffer.size - start);
    text_print(&writer->accessors, "%s{'bufferView':%d,'componentType':%d,%s}", comma, writer->count++, component_type,
               members);
    text_add(&writer->buffer, "\0\0\0", -writer->buffer.size % 4);
}

void add_triangle(GltfWriter *writer) { ACCESSOR(writer, FLOAT, "'type':'VEC3','count':3", 0, 0, 0, 1, 0, 0, 0, 1, 0); }

static void add_base64(Text *text, Text bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t bit = 0; bit < 8 * bytes.size; bit += 6) {
        const uint8_t *pair = (const uint8_t *)bytes.data + bit / 8;
        text_add(text, &digits[(pair[0] << 8 | pair[1]) >> (10 - bit % 8) & 63], 1);
    }
    text_repeat(text, "=", (3 - bytes.size % 3) % 3);
}

static void unquote(char *text) {
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
}

static Text pack_glb(Text *json, Text buffer) {
    text_repeat(json, " ", -json->size % 4);
    Text glb = {0};
    text_add(&glb, "glTF\2\0\0\0", 8);
    add_word(&glb, 28 + json->size + buffer.size);
    add_word(&glb, json->size);
    text_print(&glb, "JSON%s", json->data);
    add_word(&glb, buffer.size);
    text_add(&glb, "BIN", 4);
    text_add(&glb, buffer.data, buffer.size);
    text_release(json);
    return glb;
}

SceneFiles finish_gltf(GltfWriter *writer, const char *members, Packaging packaging) {
    Text json = {0};
    text_print(&json, "{'asset':{'version':'2.0'},\n%s,\n'accessors':[%s],\n'bufferViews':[%s],\n", members,
               writer->accessors.data, writer->views.data);
    text_print(&json, "'buffers':[{'byteLength':%zu", writer->buffer.size);
    if (packaging == DATA_URI) {
        text_print(&json, ",'uri':'data:application/octet-stream;base64,");
        add_base64(&json, writer->buffer);
    }
    text_print(&json, "%s}]}",
               packaging == DATA_URI    ? "'"
               : packaging == SIDE_FILE ? ",'uri':'./my%20data%2b1.bin'"
                                        : "");
    unquote(json.data);
    text_release(&writer->views);
    text_release(&writer->accessors);
    return packaging == GLB ? (SceneFiles){"a.glb", pack_glb(&json, writer->buffer), writer->buffer}
                            : (SceneFiles){"a.gltf", json, writer->buffer};
}

// Both joints have the same name, the materials are not in the order of their use, and the skinned node's own
// translation must be ignored.
SceneFiles arm_gltf(Packaging packaging) {
    GltfWriter writer = {0};
    ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':6", -0.25, 0, 0, 0.25, 0, 0, -0.25, 1, 0, 0.25, 1, 0, -0.25, 2, 0,
             0.25, 2, 0);
    ACCESSOR(&writer, UNSIGNED_BYTE, "'type':'SCALAR','count':12", 0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4);
    ACCESSOR(&writer, UNSIGNED_BYTE, "'type':'VEC4','count':6", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0,
             0, 0, 0, 0, 0);
    ACCESSOR(&writer, UNSIGNED_BYTE, "'type':'VEC4','count':6,'normalized':true", 255, 0, 0, 0, 255, 0, 0, 0, 63, 189,
             0, 0, 63, 189, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0);
    ACCESSOR(&writer, FLOAT, "'type':'MAT4','count':2", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1, 1, 0, 0, 0, 0,
             1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':3", 0, 0, 0, 0.25, 0, 0, 0, 0.5, 0);
    ACCESSOR(&writer, FLOAT, "'type':'SCALAR','count':2", 0, 1);
    ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':2", 0, 0, 0, 1, 0, 0);
    ACCESSOR(&writer, FLOAT, "'type':'VEC4','count':2", 0, 0, 0, 1, -sqrt(0.5), 0, 0, -sqrt(0.5));
    ACCESSOR(&writer, FLOAT, "'type':'SCALAR','count':1", 0.5);
    ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':1", -0.5, 0, 0);
    return finish_gltf(
        &writer,
        "'scenes':[{'nodes':[0,1]}],"
        "'nodes':[{'mesh':0,'skin':0,'translation':[7,7,7]},{'name':'Bone','children':[2]},"
        "         {'name':'Bone','translation':[0,1,0],'children':[3]},{'mesh':1,'translation':[0,1.5,0]}],"
        "'skins':[{'joints':[2,1],'inverseBindMatrices':4}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3},'indices':1,'material':2}]},"
        "          {'primitives':[{'attributes':{'POSITION':5},'material':0}]}],"
        "'materials':[{'name':'Steel'},{'name':'Unused'},{'name':'Skin','normalTexture':{'index':0}}],"
        "'textures':[{'source':0}],'images':[{'uri':'missing.png'}],"
        "'animations':[{'name':'Bend','samplers':[{'input':6,'output':7},{'input':6,'output':8}],"
        "               'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}},"
        "                           {'sampler':1,'target':{'node':2,'path':'rotation'}}]},"
        "              {'name':'Hold','samplers':[{'input':9,'output':10}],"
        "               'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]}]",
        packaging);
}

SceneFiles arm_fbx(void) { return (SceneFiles){"a.fbx", .main = text_read_file(ARM_FBX)}; }

void edit_scene(SceneFiles *files, const char *from, const char *to) {
    Text pattern = {0};
    text_print(&pattern, "%s", from);
    unquote(pattern.data);
    const char *at = strstr(files->main.data, pattern.data);
    ck_assert_msg(at != NULL, "the scene has no %s", from);
    Text edited = {0};
    text_print(&edited, "%.*s%s%s", (int)(at - files->main.data), files->main.data, to, at + pattern.size);
    unquote(edited.data);
    text_release(&pattern);
    text_release(&files->main);
    files->main = edited;
}

void release_scene(SceneFiles *files) {
    text_release(&files->main);
    text_release(&files->side);
}

// Importing

static bool open_file(void *context, const char *path, const void **contents, size_t *size, MoteError *error) {
    (void)error;
    const SceneFiles *files = context;
    bool is_side = strcmp(path, "art/" SIDE_FILE_NAME) == 0;
    ck_assert_msg(is_side || (strncmp(path, "art/", 4) == 0 && strcmp(path + 4, files->name) == 0), "%s", path);
    *contents = is_side ? files->side.data : files->main.data;
    *size = is_side ? files->side.size : files->main.size;
    return *contents != NULL;
}

MoteFiles open_scene(SceneFiles *files) { return (MoteFiles){open_file, NULL, files}; }

static void collect_message(void *text, const MoteDiagnostic *diagnostic) {
    text_print(text, "%s", diagnostic->message);
}

// Expects a message that contains `part`, or none if that is NULL.
static MoteImportedAsset *import_and_release(SceneFiles files, MoteTableKind kind, const char *part) {
    char path[64];
    snprintf(path, sizeof path, "art/%s", files.name);
    Text messages = {0};
    MoteImportDesc desc = {kind,
                           path,
                           files.main.data,
                           files.main.size,
                           open_scene(&files),
                           .report = collect_message,
                           .report_context = &messages};
    MoteImportedAsset *asset = mote_import(&desc, NULL);
    const char *said = messages.data ? messages.data : "";
    ck_assert_msg(part ? strstr(said, part) && strstr(said, path) : !*said, "'%s' instead of '%s'", said,
                  part ? part : "");
    text_release(&messages);
    release_scene(&files);
    return asset;
}

MoteImportedAsset *import_scene(SceneFiles files, MoteTableKind kind, const char *warning) {
    MoteImportedAsset *asset = import_and_release(files, kind, warning);
    ck_assert_ptr_nonnull(asset);
    return asset;
}

void expect_refusal(SceneFiles files, const char *cause) {
    ck_assert_ptr_null(import_and_release(files, MOTE_TABLE_MESH, cause));
}

// The arm

void bend_arm(double vertex[3], double seconds) {
    double weight = vertex[1] < 0.5 ? 0 : vertex[1] < 1.5 ? 0.75 : 1;
    double angle = seconds * acos(0);
    double above = vertex[1] - 1;
    vertex[0] += seconds;
    vertex[1] += weight * (above * cos(angle) - above);
    vertex[2] += weight * above * sin(angle);
}

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// The result is exact over the triangle, and no less than the distance beside it.
static double distance_to_triangle(double corners[3][3], const double point[3]) {
    double edges[3][3]; // From the first corner to the other two, and to the point.
    for (int i = 0; i < 9; i++) {
        edges[i / 3][i % 3] = (i < 6 ? corners[1 + i / 3] : point)[i % 3] - corners[0][i % 3];
    }
    double determinant = dot(edges[0], edges[0]) * dot(edges[1], edges[1]) - pow(dot(edges[0], edges[1]), 2);
    double weights[2];
    for (int i = 0; i < 2; i++) {
        const double *other = edges[1 - i];
        weights[i] =
            fmax(0, dot(other, other) * dot(edges[i], edges[2]) - dot(edges[i], other) * dot(other, edges[2])) /
            determinant;
    }
    double excess = fmax(1, weights[0] + weights[1]);
    for (int axis = 0; axis < 3; axis++) {
        edges[2][axis] -= (weights[0] * edges[0][axis] + weights[1] * edges[1][axis]) / excess;
    }
    return sqrt(dot(edges[2], edges[2]));
}

double distance_to_arm(const double point[3], double seconds, const double offset[3]) {
    static const double rest[ARM_TRIANGLES][3][3] = {
        {{-0.25, 0}, {0.25, 0}, {0.25, 1}},  {{-0.25, 0}, {0.25, 1}, {-0.25, 1}}, {{-0.25, 1}, {0.25, 1}, {0.25, 2}},
        {{-0.25, 1}, {0.25, 2}, {-0.25, 2}}, {{0, 2.5}, {0.25, 2.5}, {0, 3}},
    };
    double nearest = INFINITY;
    for (int i = 0; i < ARM_TRIANGLES; i++) {
        double corners[3][3];
        memcpy(corners, rest[i], sizeof corners);
        for (int corner = 0; corner < 3; corner++) {
            bend_arm(corners[corner], seconds);
        }
        const double moved[3] = {point[0] - offset[0], point[1] - offset[1], point[2] - offset[2]};
        nearest = fmin(nearest, distance_to_triangle(corners, moved));
    }
    return nearest;
}
