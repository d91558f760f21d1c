// Tests importing fields, meshes and point clouds, from files with the quirks of real exporters and from broken files.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/compiler/asset_kit.h"
#include "tests/support/dice.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

// Valid files

#define ONE "\0\0\x80\x3f"
#define TWO "\0\0\0\x40"
#define MINUS_HALF "\0\0\0\xbf"
#define XYZ "property float x\nproperty float y\nproperty float z\n"

static const struct {
    File file;
    const char *holds;
} VALID[] = {
    // The first TEXT_COUNT files are text, and the rest are binary.
    {{"field", "a.fga", BYTES("2.0, 1,2,\n-1,-1,-1,1,1,1,\n1,2,3,4,\n5,6, -.7e+2,.8e-001,9.,1E-05,+11,12,\n")},
     "2x1x2 float3 Value 1,2,3 4,5,6 -70,0.08,9 1e-05,11,12"},
    {{"field", "a.fga", BYTES("1,1,1,0,0,0,1,1,1,0.5,0.25,-0")}, "1x1x1 float3 Value 0.5,0.25,-0"},
    {{"mesh", "a.obj",
      BYTES("# C:\\models\\\nmtllib missing.mtl\no thing\nv 0 0 0 1\nv 2 0 0 # note\nv 0 2 0 1 0 0\nvt 0.25 0.75 0\n"
            "vn 0 1 0\nvn nan nan nan\ng side\nusemtl none\ns off\nl 1 2\n"
            "f 1 2 3\nf 2/1 3/1 1/1\nf 3//1 \\\n1//1 2//1\nf -3/-1/-1 -1/1/2 4\nv 0 0 2\n")},
     "4x1x1 float3 Position0 0,0,0 2,0,0 0,2,0 0,0,0 float3 Position1 2,0,0 0,2,0 0,0,0 0,2,0 "
     "float3 Position2 0,2,0 0,0,0 2,0,0 0,0,2 float3 Normal0 0,0,1 0,0,1 0,1,0 1,0,0 float2 UV0 0,1 0.25,0.25 0,1 "
     "0.25,0.25"},
    {{"points", "a.obj", BYTES("v 1 2 3 0.5\nv 4 5 6 0 0.5 1\np 1 2\n")},
     "2x1x1 float3 position 1,2,3 4,5,6 float3 color 1,1,1 0,0.5,1"},
    {{"points", "a.pcache",
      BYTES("pcache\ncomment from a tool\nformat ascii 1.0\nelements 2\nproperty float color.z\nproperty float "
            "position.y\n"
            "property float position.x\nproperty float color.x\nproperty int id\nproperty double 2nd-age\nend_header\n"
            "1 2 3\n4 16777217 5E-05 6\n7 8 9 -1 nan\n")},
     "2x1x1 float3 color 4,0,1 9,0,6 float3 position 3,2,0 8,7,0 int id 16777217 -1 float _nd_age 5e-05 nan"},
    {{"points", "a.pcache", BYTES("pcache\nformat ascii 1.0\nelements 0\nproperty float age\nend_header")},
     "0x1x1 float age"},
    {{"points", "a.ply",
      BYTES("ply\nformat ascii 1.0\nobj_info none\nelement camera 1\nproperty list uchar float view\nelement vertex 1\n"
            "property uchar blue\nproperty uint8 green\nproperty uchar red\n" XYZ
            "property list uchar int tags\nproperty float32 nx\nproperty float ny\nproperty float nz\nend_header\n"
            "2 7 7\n0 188 255 1 2 3 1 9 0 1 0\n")},
     "1x1x1 float3 position 1,2,3 int blue 0 int green 188 int red 255 float nx 0 float ny 1 float nz 0 "
     "float3 normal 0,1,0 float3 color 1,0.5029,0"},
    {{"mesh", "a.ply",
      BYTES("ply\nformat ascii 1.0\nelement vertex 4\n" XYZ "property float s\nproperty float t\nelement face 1\n"
            "property list uchar int vertex_index\nend_header\n0 0 0 0.5 1\n1 0 0 0 0\n1 1 0 0 0\n0 1 0 0 0\n4 0 1 2 "
            "3\n")},
     "2x1x1 float3 Position0 0,0,0 0,0,0 float3 Position1 1,0,0 1,1,0 float3 Position2 1,1,0 0,1,0 "
     "float3 Normal0 0,0,1 0,0,1 float2 UV0 0.5,0 0.5,0"},
#define TEXT_COUNT 8
    {{"field", "a.vf", BYTES("VF_F\1\0\3\0\1\0" ONE TWO MINUS_HALF)}, "1x3x1 float Value 1 2 -0.5"},
    {{"field", "a.VF", BYTES("VF_V\1\0\1\0\2\0" ONE TWO MINUS_HALF TWO TWO ONE)}, "1x1x2 float3 Value 1,2,-0.5 2,2,1"},
    // This file's binary data begins with bytes that look like a line ending.
    {{"points",
      "r\xc3\xb6"
      "bot.pCache",
      BYTES(
          "pcache\r\nformat binary 1.0\r\nelements 1\r\nproperty ushort a\r\nproperty char b\r\nproperty float uv.w\r\n"
          "property double c\r\nproperty short d\r\nend_header\r\n\n\r\xfe" TWO "\0\0\0\0\0\0\xf8\x3f\0\x80")},
     "1x1x1 int a 3338 int b -2 float4 uv 0,0,0,2 float c 1.5 int d -32768"},
#define CLOUD_WITH_FACE 11
    {{"points", "a.ply",
      BYTES("ply\nformat binary_little_endian 1.0\nelement vertex 1\n" XYZ
            "element face 1\nproperty list uchar int vertex_indices\nend_header\n" ONE TWO MINUS_HALF "\1\0\0\0\0")},
     "1x1x1 float3 position 1,2,-0.5"},
    {{"points", "a.PLY",
      BYTES("\xef\xbb\xbfply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty short x\nproperty float y\n"
            "property int z\nend_header\n\1\2\x3f\x80\0\0\xff\xff\xff\xfd")},
     "1x1x1 float3 position 258,1,-3"},
};

START_TEST(a_file_gives_its_columns_and_survives_disassembly) {
    File file = VALID[_i].file;
    assert_holds(file, VALID[_i].holds);
    Text text = {0};
    assert_survives_disassembly(source_with(&text, &file, ""));
    text_release(&text);
}
END_TEST

// A way to encode the same text: its byte order mark, spaces, line endings and character width.
typedef struct TextEncoding {
    const char *mark;
    const char *space;
    const char *line_end;
    bool is_wide;
} TextEncoding;

static const TextEncoding ENCODINGS[] = {
    {"\xef\xbb\xbf", " ", "\r\n", false}, {"", "\t \t", "\n", false},      {"", " ", "\r", false},
    {"\n\n", "\xc2\xa0", "\n", false},    {"", " ", "\n \t\n\n  ", false}, {"\xff\xfe", " ", "\r\n", true},
};

static Text encode_text(const char *plain, TextEncoding encoding) {
    Text text = {0};
    text_print(&text, "%s", encoding.mark);
    for (const char *at = plain; *at; at++) {
        const char letter[] = {*at, '\0'};
        const char *piece = *at == ' ' ? encoding.space : letter;
        if (*at == '\n') {
            piece = at[-1] == '\\' ? "\n" : encoding.line_end;
        }
        for (; *piece; piece++) {
            text_add(&text, (const char[]){*piece, '\0'}, encoding.is_wide ? 2 : 1);
        }
    }
    return text;
}

START_TEST(byte_order_marks_line_ends_and_spaces_change_nothing) {
    for (int i = 0; i < COUNT(ENCODINGS); i++) {
        File file = VALID[_i].file;
        Text text = encode_text(file.bytes, ENCODINGS[i]);
        file.bytes = text.data;
        file.size = text.size;
        assert_holds(file, VALID[_i].holds);
        text_release(&text);
    }
}
END_TEST

START_TEST(numbers_are_the_nearest_floats) {
    enum { NUMBERS = 3000 };
    Dice dice = {1};
    float expected[NUMBERS];
    Text text = {0};
    text_print(&text, "%d,1,1,0,0,0,1,1,1,", NUMBERS / 3);
    for (int i = 0; i < NUMBERS; i++) {
        size_t start = text.size;
        double number = ldexp(dice_below(&dice, 1U << 30U), -(int)dice_below(&dice, 45));
        text_print(&text, i % 4 ? "%.*f," : "-%.*e,", (int)dice_below(&dice, 13), number);
        expected[i] = strtof(text.data + start, NULL);
    }
    MoteEffect *effect = import((File){"field", "a.fga", text.data, text.size});
    for (uint32_t i = 0; i < NUMBERS; i++) {
        ck_assert_double_eq(value_at(mote_effect_table(effect, 0), i % 3, i / 3), expected[i]);
    }
    mote_effect_destroy(effect);
    text_release(&text);
}
END_TEST

// Broken files

#define PLY "ply\nformat ascii 1.0\n"
#define PCACHE "pcache\nformat ascii 1.0\n"
#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static const struct {
    File file;
    const char *cause;
} BROKEN[] = {
    {{"field", "a.obj", BYTES("")}, "'field' takes a .fga or .vf file"},
    {{"field", "a.fga", BYTES("")}, "ends after 0 of the 9 numbers"},
    {{"field", "a.fga", BYTES("2,1,1,0,0,0,1,1,1,1,2,3,4,5")}, "too few numbers: 2 x 1 x 1 vectors take 6, not 5"},
    {{"field", "a.fga", BYTES("1,1,1,0,0,0,1,1,1,0,5,1,5,2,5")}, "too many numbers"},
    {{"field", "a.fga", BYTES("1,1,1,0,0,0,1,1,1,\n1,2,3x")}, "line 2: '3x' is not a number"},
    {{"field", "a.fga", BYTES("1,1,1,0,0,0,1,1,1,1,2,1e39")}, "'1e39' is not a finite float"},
    {{"field", "a.fga", BYTES("1.5,1,1,0,0,0,1,1,1")}, "'1.5' is not a count"},
    {{"field", "a.fga", BYTES("0,1,1,0,0,0,1,1,1")}, "its size is 0 x 1 x 1"},
    {{"field", "a.fga", BYTES("4000000000,4000000000,4000000000,0,0,0,1,1,1")}, "limit"},
    {{"field", "a.vf", BYTES("VF_X\1\0\1\0\1\0" ONE)}, "does not begin with VF_F or VF_V"},
    {{"field", "a.vf", BYTES("VF_V\1\0\1\0\1\0" ONE)}, "too short: 1 x 1 x 1 cells take 22 bytes, not 14"},
    {{"field", "a.vf", BYTES("VF_F\1\0\1\0\1\0" ONE ONE)}, "too long"},
    {{"field", "a.vf", BYTES("VF_V\xff\xff\xff\xff\xff\xff")}, "limit"},
    {{"mesh", "a.obj", BYTES(CORNERS "l 1 2 3\np 1\n")}, "it has no faces"},
    {{"mesh", "a.obj", BYTES(CORNERS "f 1 2 2\n")}, "its faces have no area"},
    {{"mesh", "a.obj", BYTES(CORNERS "f 0 1 2\n")}, "the vertex index 0, but there are 3"},
    {{"mesh", "a.obj", BYTES(CORNERS "f 1 2 4\n")}, "the vertex index 4"},
    {{"mesh", "a.obj", BYTES(CORNERS "f 1 2 -4\nv 1 1 1")}, "the vertex index -4"},
    {{"mesh", "a.obj", BYTES("v 1 2\nf 1 1 1")}, "a vertex needs 3 numbers, not 2"},
    {{"mesh", "a.obj", BYTES("f 1 1 1\nv 0,5 1 2\n")}, "line 2: '0,5' is not a number; the decimal mark is a point"},
    {{"mesh", "a.obj", BYTES("v nan 1 2\nf 1 1 1")}, "not a finite float"},
    {{"points", "a.obj", BYTES("v 1 2 1.#INF00\n")}, "'1.#INF00' is not a finite float"},
    {{"mesh", "a.obj", BYTES("version https://git-lfs.github.com/spec/v1\n")}, "Git LFS"},
    {{"points", "a.obj", BYTES("# nothing\n")}, "it has no vertices"},
    {{"points", "a.pcache", BYTES(PLY)}, "does not begin with the word 'pcache'"},
    {{"points", "a.pcache", BYTES(PCACHE "elements 1\nproperty float a\n")}, "no 'end_header'"},
    {{"points", "a.pcache", BYTES(PCACHE "property float a\nend_header\n")}, "does not give a count"},
    {{"points", "a.pcache", BYTES("pcache\nelements 0\nend_header\n")}, "does not give a format"},
    {{"points", "a.pcache", BYTES(PCACHE "elements 4000000000\nend_header\n")}, "no properties"},
    {{"points", "a.pcache", BYTES(PCACHE "elements 4000000000\nproperty int a\nend_header\n1")},
     "too short for the 4000000000"},
    {{"points", "a.pcache", BYTES(PCACHE "elements 1\nproperty int a\nend_header\n1 2")}, "goes on after the 1"},
    {{"points", "a.ply", BYTES(PLY XYZ)}, "a property comes before any element"},
    {{"points", "a.ply", BYTES(PLY "element vertex 0\nproperty float x\nend_header\n")}, "x, y and z"},
    {{"points", "a.ply", BYTES(PLY "element vertex 1\nproperty list char int b\n" XYZ "end_header\n-1 1 2 3")},
     "a length that is no count"},
    {{"points", "a.ply", BYTES(PLY "element vertex 2\n" XYZ "end_header\n1 2\n1 2 3")},
     "line 8: it is too short for the property 'z'"},
    {{"points", "a.ply", BYTES(PLY "element vertex 1\n" XYZ "end_header\n1 2 3\n4 5 6")}, "goes on after the 1"},
    {{"points", "a.ply",
      BYTES("ply\nformat binary 1.0\nelement vertex 1\nproperty quad w\n" XYZ "end_header\n" ONE ONE ONE ONE)},
     "'quad' is not a type"},
    {{"mesh", "a.ply",
      BYTES(PLY "element vertex 1\n" XYZ
                "element tristrips 1\nproperty list int int vertex_indices\nend_header\n1 2 3\n3 0 1 2")},
     "tristrips 0 has the vertex index 1, but there are 1"},
    {{"mesh", "a.ply", BYTES(PLY "element vertex 1\n" XYZ "end_header\n1 2 3")}, "it has no faces"},
    {{"mesh", "a.ply",
      BYTES(PLY "element vertex 1\n" XYZ "element face 1\nproperty list int int vertex_indices\n"
                "end_header\n1 2 3 3 0 0 1")},
     "the vertex index 1, but there are 1"},
};

START_TEST(a_broken_file_is_named_with_the_cause) { ck_assert(!try_import(BROKEN[_i].file, BROKEN[_i].cause)); }
END_TEST

// Text that is cut within its last number, or an .obj that is cut anywhere, can still be valid. So can a point cloud
// that is cut within the five bytes of its face.
START_TEST(a_file_that_is_cut_or_altered_anywhere_is_read_or_refused) {
    File file = VALID[_i].file;
    size_t size = file.size;
    char *bytes = memcpy(malloc(size), file.bytes, size);
    file.bytes = bytes;
    for (file.size = 0; file.size < size; file.size++) {
        bool may_pass = _i < TEXT_COUNT && (strstr(file.name, ".obj") || file.size + 4 > size);
        may_pass |= _i == CLOUD_WITH_FACE && file.size + 5 >= size;
        ck_assert_msg(!try_import(file, "cannot read") || may_pass, "the first %zu bytes pass", file.size);
    }
    Dice dice = {2};
    for (size_t at = 0; at < size; at++) {
        bytes[at] = "\0\n -./9\\\xff"[dice_below(&dice, 9)];
        try_import(file, "cannot read");
        bytes[at] = VALID[_i].file.bytes[at];
    }
    free(bytes);
}
END_TEST

// Faces

// Outlines in a plane, anticlockwise, and the areas within them.
static const struct {
    int count;
    int corners[12][2];
    double area;
} OUTLINES[] = {
    {4, {{0, 0}, {2, 1}, {4, 0}, {2, 4}}, 6},                                 // A dart.
    {8, {{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}, 7}, // A U.
    {8, {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2}}, 3}, // An L, with redundant corners.
    {10, {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}}, 8}, // A frame, slit open.
};

// Returns the total area of a mesh. Triangles that overlap or leave the outline make it too large.
static double area_of_triangles(const Text *obj) {
    MoteEffect *effect = import((File){"mesh", "a.obj", obj->data, obj->size});
    const MoteTable *mesh = mote_effect_table(effect, 0);
    double area = 0;
    for (uint32_t row = 0; row < mesh->capacity; row++) {
        double sides[3] = {0};
        for (uint32_t slot = 0; slot < 9; slot++) {
            sides[slot / 3] += pow(value_at(mesh, slot, row) - value_at(mesh, (slot + 3) % 9, row), 2);
        }
        area += sqrt(4 * sides[0] * sides[1] - pow(sides[0] + sides[1] - sides[2], 2)) / 4;
    }
    mote_effect_destroy(effect);
    return area;
}

START_TEST(a_concave_face_is_covered_just_once_from_any_corner_in_any_plane) {
    int count = OUTLINES[_i].count;
    for (int way = 0; way < 6 * count; way++) {
        Text obj = {0};
        for (int i = 0; i < count; i++) {
            int at[3] = {0};
            at[way % 3] = OUTLINES[_i].corners[i][0] * (way % 6 < 3 ? 1 : -1);
            at[(way + 1) % 3] = OUTLINES[_i].corners[i][1] + 10000;
            text_print(&obj, "v %d %d %d\n", at[0], at[1], at[2]);
        }
        for (int i = 0; i < count; i++) {
            text_print(&obj, "%s %d", i == 0 ? "f" : "", (i + way / 6) % count + 1);
        }
        ck_assert_double_eq_tol(area_of_triangles(&obj), OUTLINES[_i].area, 1e-9);
        text_release(&obj);
    }
}
END_TEST

// In effects

enum { SAMPLES = 40000, STRIPS = 40 };

// Strip i is a triangle at z = i, and this function returns its area. Every fifth strip has an area of 0.
static double width(int strip, bool is_replaced) { return pow((strip + is_replaced) % 5, is_replaced ? 3 : 1); }

static void check_strips(Play *play, bool is_replaced) {
    play_steps(play, 1, 1);
    Values points = play_read(play, "E", "Position");
    Values normals = play_read(play, "E", "Axis");
    Values uvs = play_read(play, "E", "Size");
    int counts[STRIPS] = {0};
    double total = 0;
    bool is_right = true;
    for (size_t i = 0; i < SAMPLES; i++) {
        int strip = (int)points.at[3 * i + 2];
        counts[strip]++;
        is_right &= normals.at[3 * i + 2] == 1 && fabs(uvs.at[2 * i] - points.at[3 * i + 1] / 2) < 1e-6;
    }
    ck_assert(is_right);
    for (int strip = 0; strip < STRIPS; strip++) {
        total += width(strip, is_replaced);
    }
    for (int strip = 0; strip < STRIPS; strip++) {
        double expected = SAMPLES * width(strip, is_replaced) / total;
        ck_assert_double_le(fabs(counts[strip] - expected), 4 * sqrt(expected));
    }
}

static void sample_strips(Play *play, void *context) {
    (void)context;
    check_strips(play, false);
    MoteTriangle triangles[STRIPS];
    for (int i = 0; i < STRIPS; i++) {
        float z = (float)i;
        triangles[i] =
            (MoteTriangle){.positions = {{0, 0, z}, {(float)width(i, true), 0, z}, {0, 2, z}}, .uvs[2][0] = 1};
    }
    ck_assert(
        mote_instance_set_asset(play->world, play->instance, 0, (const uint32_t[]){STRIPS, 1, 1}, triangles, NULL));
    check_strips(play, true);

    ck_assert(mote_instance_set_asset(play->world, play->instance, 0, (const uint32_t[]){0, 1, 1}, NULL, NULL));
    play_steps(play, 1, 1);
    ck_assert_double_eq(play_read(play, "E", "Position").at[2], 0);
    ck_assert(mote_instance_set_asset(play->world, play->instance, 0, NULL, NULL, NULL));
    check_strips(play, false);
}

START_TEST(imported_and_host_supplied_meshes_are_sampled_by_area) {
    Text obj = {0};
    text_print(&obj, "vt 0 0\nvt 1 0\n");
    for (int i = 0; i < STRIPS; i++) {
        text_print(&obj, "v 0 0 %d\nv %d 0 %d\nv 0 2 %d\nf -3/1 -2/1 -1/2\n", i, (int)width(i, false), i, i);
    }
    File file = {"mesh", "strips.obj", obj.data, obj.size};
    Text text = {0};
    play_on(
        configurations_main(),
        source_with(&text, &file,
                    "emitter E(capacity: 40000) { emitter_update { spawn(40000); } particle_update {"
                    "    float3 u = random(float3(0), float3(1));"
                    "    Particles.Position = A.point(u); Particles.Axis = A.normal(u); Particles.Size = A.uv(u); } }"),
        sample_strips, NULL);
    text_release(&text);
    text_release(&obj);
}
END_TEST

static void check_samples(Play *play, void *context) {
    (void)context;
    play_steps(play, 1, 1);
    const double *flow = play_read(play, "E", "Velocity").at;
    ck_assert_double_eq(flow[0], 1.75);
    ck_assert_double_eq(flow[3], -70);
}

START_TEST(a_field_runs_along_x_first_and_is_linear_between_cell_centres) {
    File file = VALID[0].file;
    Text text = {0};
    play_on(configurations_main(),
            source_with(&text, &file,
                        "emitter E { emitter_update { spawn(2); } particle_spawn { Particles.Velocity ="
                        "    A.sample(Particles.ID == 0 ? float3(0.375, 0.5, 0.25) : float3(0, 0, 1)); } }"),
            check_samples, NULL);
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_file_gives_its_columns_and_survives_disassembly, 0, COUNT(VALID));
    tcase_add_loop_test(tests, byte_order_marks_line_ends_and_spaces_change_nothing, 0, TEXT_COUNT);
    tcase_add_test(tests, numbers_are_the_nearest_floats);
    tcase_add_loop_test(tests, a_broken_file_is_named_with_the_cause, 0, COUNT(BROKEN));
    tcase_add_loop_test(tests, a_file_that_is_cut_or_altered_anywhere_is_read_or_refused, 0, COUNT(VALID));
    tcase_add_loop_test(tests, a_concave_face_is_covered_just_once_from_any_corner_in_any_plane, 0, COUNT(OUTLINES));
    tcase_add_test(tests, imported_and_host_supplied_meshes_are_sampled_by_area);
    tcase_add_test(tests, a_field_runs_along_x_first_and_is_linear_between_cell_centres);
}
