// Tests the colours and surface numbers of meshes from OBJ and PLY files.
#include <string.h>

#include "tests/compiler/asset_kit.h"
#include "tests/support/suite.h"

#define VERTICES "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define PLY(vertex, face)                                                                                              \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n" vertex           \
    "element face 2\nproperty list uchar int vertex_indices\n" face "end_header\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"

// An empty `expected` means that the mesh lacks the column. The sRGB level 0.2 is 0.0331, and 0.5 is 0.214.
static const struct {
    const char *path;
    const char *text;
    const char *column;
    const char *expected;
} MESHES[] = {
    {"a.obj", VERTICES "usemtl Only\nf 1 2 3\n", "Surface", ""},
    {"a.obj", VERTICES "usemtl Wood\nf 1 2 3\nusemtl Unused\nusemtl Tin\nf 1 2 3\nusemtl Wood\nf 1 2 3\n", "Surface",
     "0 1 0"},
    {"a.obj", "v 0 0 0 1 0.5 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 2 3 1\n", "Color0", "1,0.214,0,1 1,1,1,1"},
    {"a.obj", "v 0 0 0 255 51 0 51\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "Color0", "1,0.0331,0,0.2"},
    {"a.obj", "v 0 0 0 0 red 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "Color0", "0,1,0,1"},
    {"a.obj", "v 0 0 0 0.5\nv 1 0 0 1 1 1\nv 0 1 0\nf 1 2 3\n", "Color0", ""},
    {"a.ply", PLY(RGB("uchar"), "") "0 0 0 255 51 0\n1 0 0 0 ? 0\n0 1 0 0 0 0\n3 0 1 2\n3 1 2 0\n", "Color0",
     "1,0.0331,0,1 0,1,0,1"},
    {"a.ply", PLY(RGB("float"), "") "0 0 0 2 0.5 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n3 1 2 0\n", "Color0",
     "2,0.5,0,1 0,0,0,1"},
    {"a.ply", PLY("", RGB("uchar")) "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 0 255 0\n3 0 1 2 0 0 51\n", "Color2",
     "0,1,0,1 0,0,0.0331,1"},
    {"a.ply", PLY("", "property int material_index\n") "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 7\n3 0 1 2 none\n", "Surface",
     "7 0"},
};

static MoteImportedAsset *import_mesh(const char *path, const char *text, MoteColorSpace color_space) {
    MoteError error;
    MoteImportedAsset *mesh =
        mote_import(&(MoteImportDesc){MOTE_TABLE_MESH, path, text, strlen(text), .color_space = color_space}, &error);
    ck_assert_msg(mesh != NULL, "%s", error.message);
    return mesh;
}

START_TEST(a_mesh_has_the_columns_that_its_file_fills) {
    MoteImportedAsset *mesh = import_mesh(MESHES[_i].path, MESHES[_i].text, MOTE_COLOR_AS_TAGGED);
    if (*MESHES[_i].expected) {
        expect_column(&mesh->table, MESHES[_i].column, MESHES[_i].expected);
    } else {
        ck_assert_ptr_null(mote_layout_find(&mesh->table.layout, MESHES[_i].column));
    }
    mote_imported_asset_destroy(mesh);
}
END_TEST

START_TEST(an_effect_that_does_not_read_them_neither_stores_them_nor_warns) {
    File file = {"mesh", MESHES[_i].path, MESHES[_i].text, strlen(MESHES[_i].text)};
    assert_warns(file, NULL);
    MoteEffect *effect = import(file);
    ck_assert_uint_eq(mote_effect_table(effect, 0)->layout.slot_count * sizeof(uint32_t), sizeof(MoteTriangle));
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(materials_are_named_and_colours_can_be_linear) {
    MoteImportedAsset *mesh = import_mesh(
        "a.obj", "v 0 0 0 0.5 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\r\nusemtl Old  oak \r\nf 2 3 1\n", MOTE_COLOR_LINEAR);
    expect_column(&mesh->table, "Color0", "0.5,0,0,1 1,1,1,1");
    ck_assert_uint_eq(mesh->surface_count, 2);
    ck_assert_str_eq(mesh->surface_names[0], "");
    ck_assert_str_eq(mesh->surface_names[1], "Old  oak");
    mote_imported_asset_destroy(mesh);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_mesh_has_the_columns_that_its_file_fills, 0, COUNT(MESHES));
    tcase_add_loop_test(tests, an_effect_that_does_not_read_them_neither_stores_them_nor_warns, 0, COUNT(MESHES));
    tcase_add_test(tests, materials_are_named_and_colours_can_be_linear);
}
