// Tests the dialects of PLY, OBJ, pcache, fga and vf that tools write. A flaw in data that a declaration does not use
// is no error, and data that it uses is never lost without a warning.
#include <stdlib.h>
#include <string.h>

#include "tests/compiler/asset_kit.h"
#include "tests/support/dice.h"
#include "tests/support/suite.h"

#define PLY "ply\nformat ascii 1.0\n"
#define BINARY_PLY "ply\nformat binary_little_endian 1.0\n"
#define PCACHE "pcache\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define INDICES "property list uchar int vertex_indices\n"
#define ONE "\0\0\x80\x3f"
#define TWO "\0\0\0\x40"

// One point, and one triangle, whose first corner may have texture coordinates and a normal.
#define POINT "1x1x1 float3 position 1,2,3"
#define CORNERS "0 0 0\n1 0 0\n0 1 0\n"
#define OBJ_CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define TRIANGLE_WITH(normal, uv)                                                                                      \
    "1x1x1 float3 Position0 0,0,0 float3 Position1 1,0,0 float3 Position2 0,1,0 float3 Normal0 " normal                \
    " float2 UV0 " uv
#define TRIANGLE TRIANGLE_WITH("0,0,1", "0,1")
#define FACE_HEADER PLY "element vertex 3\n" XYZ "element face 1\n" INDICES

static const struct {
    File file;
    const char *holds;
    const char *warning; // A part of the warning, or NULL if there must be none.
} DIALECTS[] = {
    // Texture coordinates and normals on faces. A face's own coordinates win over those of its vertices.
    {{"mesh", "a.ply",
      BYTES(FACE_HEADER "property list uchar float texcoord\nproperty int texnumber\nend_header\n" CORNERS
                        "3 0 1 2 6 0.25 0.25 0.75 0.25 0.25 0.75 0\n")},
     TRIANGLE_WITH("0,0,1", "0.25,0.75"),
     NULL},
    {{"mesh", "a.ply",
      BYTES(PLY "element face 2\nproperty list uchar float texcoord\n" INDICES "element vertex 3\n" XYZ
                "property float u\nproperty float v\nend_header\n9 0.5 0.25 0 1 0 0 0 1 0 3 0 1 2\n0 3 0 1 2\n0 0 0 1 "
                "1\n1 0 0 0 0\n0 1 0 0 0\n")},
     "2x1x1 float3 Position0 0,0,0 0,0,0 float3 Position1 1,0,0 1,0,0 float3 Position2 0,1,0 0,1,0 float3 Normal0 "
     "0,0,1 0,0,1 float2 UV0 0.5,0.75 1,0",
     NULL},
    {{"mesh", "a.ply", BYTES(FACE_HEADER "property list uchar float texcoord\nend_header\n" CORNERS "3 0 1 2 2 1 1\n")},
     TRIANGLE,
     "texture coordinates of face 0 do not fit its 3 corners"},
    {{"mesh", "a.ply", BYTES(FACE_HEADER "property list uchar float texcoord\nend_header\n" CORNERS "3 0 1 2\n")},
     TRIANGLE,
     NULL},
    {{"mesh", "a.ply",
      BYTES(FACE_HEADER "property float nx\nproperty float ny\nproperty float nz\nend_header\n" CORNERS
                        "3 0 1 2 0 0 -1\n")},
     TRIANGLE_WITH("0,0,-1", "0,1"),
     NULL},
    {{"mesh", "a.ply",
      BYTES(FACE_HEADER "property list uchar float normal\nend_header\n" CORNERS "3 0 1 2 9 0 1 0 1 0 0 1 0 0\n")},
     TRIANGLE_WITH("0,1,0", "0,1"),
     NULL},
    {{"mesh", "a.ply", BYTES(FACE_HEADER "property list uchar float normals\nend_header\n" CORNERS "3 0 1 2 2 0 1\n")},
     TRIANGLE,
     "normals of face 0 do not fit its 3 corners"},
    {{"mesh", "a.ply",
      BYTES(FACE_HEADER
            "element multi_texture_vertex 2\nproperty uchar tx\nproperty float u\nproperty float v\nelement "
            "multi_texture_face 1\nproperty list uchar int texture_vertex_indices\nend_header\n" CORNERS
            "3 0 1 2\n0 0 0\n0 0.5 0.25\n3 1 0 0\n")},
     TRIANGLE_WITH("0,0,1", "0.5,0.75"),
     NULL},
    {{"mesh", "a.ply",
      BYTES(PLY "element vertex 3\n" XYZ "property list uchar float TexCoords0\nelement face 1\n" INDICES
                "end_header\n0 0 0 2 1 0.25\n1 0 0 0\n0 1 0 0\n3 0 1 2\n")},
     TRIANGLE_WITH("0,0,1", "1,0.75"),
     NULL},

    // Strips keep their winding across a repeated vertex and after a restart, and add to faces.
    {{"mesh", "a.ply",
      BYTES(PLY "element vertex 4\n" XYZ
                "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" CORNERS
                "1 1 0\n10 0 1 2 3 -1 0 0 2 1 -1\n")},
     "3x1x1 float3 Position0 0,0,0 0,1,0 0,1,0 float3 Position1 1,0,0 1,0,0 0,0,0 float3 Position2 0,1,0 1,1,0 1,0,0 "
     "float3 Normal0 0,0,1 0,0,1 0,0,1 float2 UV0 0,1 0,1 0,1",
     NULL},
    {{"mesh", "a.ply",
      BYTES(FACE_HEADER "element tristrips 1\nproperty list int ushort vertex_indices\nend_header\n" CORNERS
                        "3 0 1 2\n7 1 2 0 65535 0 1 9\n")},
     "2x1x1 float3 Position0 0,0,0 1,0,0 float3 Position1 1,0,0 0,1,0 float3 Position2 0,1,0 0,0,0 float3 Normal0 "
     "0,0,1 0,0,1 float2 UV0 0,1 0,1",
     "tristrips 0 has the vertex index 9"},

    // Headers.
    {{"points", "a.ply",
      BYTES("ply\nCreated by a tool\nformat ascii 1.0\n# 2.47\nelement vertex 1\n" XYZ
            "Format unknown\nend_header\n1 2 3\nend_file\n\x1a")},
     POINT,
     NULL},
    {{"points", "a.ply",
      BYTES("ply\rformat binary_big_endian 1.0\relement vertex 1\rproperty uchar x\rproperty char "
            "y\rend_header\r\n\xff")},
     "1x1x1 float3 position 10,-1,0",
     "have no z"},
    {{"mesh", "a.ply",
      BYTES(PLY "element Vertices 3\nproperty float X\nproperty float Y\nproperty float Z\nproperty float "
                "normal_x\nproperty float normal_y\nproperty float normal_z\nproperty float texture_s\nproperty float "
                "texture_t\nelement Faces 1\nproperty list uint8 uint8 Vertex_Index\nend_header\n0 0 0 0 1 0 1 1\n1 0 "
                "0 0 1 0 0 0\n0 1 0 0 1 0 0 0\n3 0 1 2\n")},
     TRIANGLE_WITH("0,1,0", "1,0"),
     NULL},
    {{"points", "a.ply",
      BYTES(BINARY_PLY
            "element vertex 1\nproperty float16 x\nproperty int64 y\nproperty unsigned short z\nproperty "
            "uint8_t red\nproperty char green\nproperty unsigned_char blue\nproperty uint64 time\nend_header\n\0\xbe"
            "\xfe\xff\xff\xff\xff\xff\xff\xff"
            "\3\0"
            "\xff\xbc\0"
            "\0\0\0\0\2\0\0\0"
            "\0\0\n")},
     "1x1x1 float3 position -1.5,-2,3 int red 255 int green -68 int blue 0 float time 8.59e+09 float3 color 1,0.5029,0",
     "'time' is read as a float"},
    {{"points", "a.pcache",
      BYTES("pcache\nformat ascii 2.0\nframes 2\nelements 1 2\nmeta float fps 24\nproperty int a\nend_header\n1 2 3")},
     "3x1x1 int a 1 2 3",
     "its 2 frames are joined"},

    // Flaws in what is not used.
    {{"points", "a.ply", BYTES(PLY "element face 1\n" INDICES "element vertex 1\n" XYZ "end_header\n300 0 x\n1 2 3\n")},
     POINT,
     NULL},
    {{"points", "a.ply",
      BYTES(PLY "element vertex 1\n" XYZ "element face 1\n" INDICES INDICES "end_header\n1 2 3\n3 -1 nan 1e99 0")},
     POINT,
     NULL},
    {{"points", "a.ply",
      BYTES(BINARY_PLY "element vertex 1\n" XYZ "element face 9\nproperty list quad text a\nend_header\n" ONE TWO ONE)},
     "1x1x1 float3 position 1,2,1",
     "do not match its header"},
    {{"mesh", "a.ply",
      BYTES(PLY "element vertex 4\n" XYZ
                "property uchar red\nproperty int red\nproperty string name\nelement face 1\n" INDICES
                "end_header\n0 0 0 0.5 nan a\n1 0 0 300 x b\n0 1 0 -1 1 c # note\nnan 0 0 0 0 d\n3 0 1 2\n")},
     TRIANGLE,
     NULL},
    {{"mesh", "a.obj",
      BYTES("v 0 0 0 red\nv 1 0 0 nan nan nan\n\xef\xbb\xbfv 0 1 0\nv nan\nvt x\nvn -1.#IND00 -1.#IND00 1.#QNAN\nfo "
            "1//1 2//1 3//1/\0\0")},
     TRIANGLE,
     NULL},
    {{"points", "a.obj", BYTES("v 1 2 3\nvt x\nvn\nf 9 9\n")}, POINT, NULL},
    {{"field", "a.fga", BYTES("1,1,1,-inf,nan,-1e99,1.#INF,inf,inf,1,2,3,\r\n\0")}, "1x1x1 float3 Value 1,2,3", NULL},
    {{"field", "a.vf", BYTES("VF_F\1\0\1\0\1\0" TWO "\0\0\r\n")}, "1x1x1 float Value 2", NULL},

    // Flaws in what is used.
    {{"mesh", "a.ply", BYTES(FACE_HEADER "end_header\n" CORNERS "3 0 1 2 255 0 0\n")},
     TRIANGLE,
     "line 13 has more values"},
    {{"mesh", "a.obj", BYTES(OBJ_CORNERS "f 1 2\nf 1/1/0 2/1/0 3/1/0\nsurf 0 1 0 1 1 2 3\n")},
     TRIANGLE,
     "fewer than 3 corners are left out; also, line 5: the texture coordinate index 1 is ignored, since there are 0, "
     "counted from 1; also, free-form"},
    {{"mesh", "a.obj", BYTES(OBJ_CORNERS "vt nan -nan(ind)\nf 1/1 2/1 3/1\n")},
     TRIANGLE,
     "not finite are read as zero"},
    {{"points", "a.pcache", BYTES(PCACHE "elements 1\nproperty int a.x\nproperty int a.r\nend_header\n1 2")},
     "1x1x1 int a 1",
     "'a.r' is left out"},
    {{"points", "a.pcache", BYTES(PCACHE "elements 1\nproperty string name\nproperty int a\nend_header\nx 2")},
     "1x1x1 int a 2",
     "'string' is not a type"},
    {{"points", "a.pcache", BYTES(PCACHE "elements 2\nproperty int a\nproperty uchar b\nend_header\n1 256 nan 0")},
     "2x1x1 float a 1 nan int b 256 0",
     "256, which does not fit the type uchar"},

    {{"points", "a.ply",
      BYTES(BINARY_PLY "element vertex 1\n" XYZ "end_header\n" ONE TWO "\0\0\x40\x40"
                       "Saved by a scanner\n\0\0\0")},
     POINT,
     "text or zeros after its 1 vertex records"},

    // Point clouds in .obj files.
    {{"points", "a.obj", BYTES("vn 0 1 0\nv 1 2 3 1 0.5 0 0.25\nvt 0.5 1\n")}, POINT " float3 color 1,0.5,0", NULL},
    {{"points", "a.obj", BYTES("v 1 2 3 255 128 0\n")}, POINT " float3 color 255,128,0", "from 0 to 255"},
};

START_TEST(a_dialect_gives_its_values_and_warns_of_any_loss) {
    assert_warns(DIALECTS[_i].file, DIALECTS[_i].warning);
    assert_holds(DIALECTS[_i].file, DIALECTS[_i].holds);
}
END_TEST

#define READING(value) "emitter E { particle_spawn { Particles.Color.r = " value "; } }"

// A host that replaces a cloud relies on the layout that Mote 0.1 gave it.
START_TEST(a_column_under_a_rare_name_exists_only_if_it_is_read) {
    File obj = {"points", "a.obj", BYTES("vn 0 1 0\nv 1 2 3 1 0.5 0 0.25\nvt 0.5 1\n")};
    assert_holds_with(obj, READING("A[0].uv.x"), POINT " float3 color 1,0.5,0 float2 uv 0.5,1");
    assert_holds_with(obj, READING("A[0].normal.y * A[0].alpha"),
                      POINT " float3 color 1,0.5,0 float alpha 0.25 float3 normal 0,1,0");
    File ply = {"points", "a.ply",
                BYTES(PLY "element vertex 2\n" XYZ "property float r\nproperty float g\nproperty float u\n"
                          "property float v\nend_header\n1 2 3 4 5 6 7\n0 0 0 8 9 10 11\n")};
#define PROPERTIES "2x1x1 float3 position 1,2,3 0,0,0 float r 4 8 float g 5 9 float u 6 10 float v 7 11"
    assert_holds(ply, PROPERTIES " float2 uv 6,7 10,11");
    assert_holds_with(ply, READING("A[1].color.g"), PROPERTIES " float2 color 4,5 8,9 float2 uv 6,7 10,11");
}
END_TEST

// There are as many lines as records, but the records do not follow the lines.
START_TEST(records_may_be_wrapped_anywhere) {
    assert_holds((File){"mesh", "a.ply", BYTES(FACE_HEADER "end_header\n0 0 0 1\n0 0 0 1\n0 3 0 1\n2\n")}, TRIANGLE);
}
END_TEST

START_TEST(a_dialect_that_is_altered_anywhere_is_read_or_refused) {
    File file = DIALECTS[_i].file;
    char *bytes = memcpy(malloc(file.size), file.bytes, file.size);
    file.bytes = bytes;
    Dice dice = {3};
    for (size_t at = 0; at < file.size; at++) {
        bytes[at] = "\0\n -.#09\\\xff"[dice_below(&dice, 10)];
        try_import(file, "cannot read");
        bytes[at] = DIALECTS[_i].file.bytes[at];
    }
    free(bytes);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_dialect_gives_its_values_and_warns_of_any_loss, 0, COUNT(DIALECTS));
    tcase_add_test(tests, a_column_under_a_rare_name_exists_only_if_it_is_read);
    tcase_add_test(tests, records_may_be_wrapped_anywhere);
    tcase_add_loop_test(tests, a_dialect_that_is_altered_anywhere_is_read_or_refused, 0, COUNT(DIALECTS));
}
