// Tests meshes and point clouds from FBX files.
#include <pthread.h>
#include <string.h>

#include "tests/compiler/scenes/kit.h"
#include "tests/support/suite.h"

#define ARM_CORNERS "0.25,1,0 -0.25,1,0 0.25,2,0 -0.25,2,0 0,3,0"

START_TEST(centimetres_with_z_up_become_metres_with_y_up) {
    SceneFiles files = arm_fbx();
    if (_i == 1) {
        files.name = "A.FBX";
        edit_scene(&files, "; FBX", "\xef\xbb\xbf; FBX");
        edit_scene(&files, "7400\n", "7400\r\n");
    }
    MoteImportedAsset *arm = import_scene(files, MOTE_TABLE_MESH, NULL);
    expect_column(&arm->table, "Position2", ARM_CORNERS);
    expect_column(&arm->table, "Normal0", "0,0,1 0,0,1 0,0,1 0,0,1 0,0,1");
    expect_column(&arm->table, "UV2", "1,0.5 0,0.5 1,0 0,0 0,1");
    expect_column(&arm->table, "Color0", "1,0.214,0,0.5 1,0.214,0,0.5 1,1,1,1 1,1,1,1 1,1,1,1");
    expect_column(&arm->table, "Surface", "0 0 0 0 1");
    expect_column(&arm->table, "Weights0", "1,0,0,0 1,0,0,0 0.75,0.25,0,0 0.75,0.25,0,0 1,0,0,0");
    expect_column(arm->table.skeleton, "Position", "0,1,0 0,0,0");
    expect_column(arm->table.skeleton, "Parent", "1 -1");
    ck_assert_str_eq(arm->surface_names[1], "Steel");
    ck_assert_str_eq(arm->joints[0].name, "Elbow");
    mote_imported_asset_destroy(arm);
}
END_TEST

START_TEST(the_settings_give_the_unit) {
    SceneFiles files = arm_fbx();
    edit_scene(&files, "'Number', '',1", "'Number', '',2.54");
    MoteImportedAsset *arm = import_scene(files, MOTE_TABLE_MESH, NULL);
    expect_column(arm->table.skeleton, "Position", "0,2.54,0 0,0,0");
    expect_column(&arm->table, "Position0", "-0.635,0,0 -0.635,0,0 -0.635,2.54,0 -0.635,2.54,0 0,6.35,0");
    mote_imported_asset_destroy(arm);
}
END_TEST

START_TEST(points_are_the_vertices_and_not_the_corners) {
    MoteImportedAsset *cloud = import_scene(arm_fbx(), MOTE_TABLE_POINTS, NULL);
    expect_column(&cloud->table, "position",
                  "-0.25,0,0 0.25,0,0 0.25,1,0 -0.25,1,0 0.25,2,0 -0.25,2,0 0,2.5,0 0.25,2.5,0 0,3,0");
    mote_imported_asset_destroy(cloud);
}
END_TEST

// A record of a binary file is its end, the number and the size of its properties, its name, the properties, and any
// nested records, which a record of zeros ends. This writes the first five, and returns where it begins.
static size_t begin_record(Text *file, const char *name, uint32_t count, const char *properties, size_t size) {
    size_t start = file->size;
    text_add(file, (uint32_t[]){0, count, (uint32_t)size}, 3 * sizeof(uint32_t));
    text_print(file, "%c%s", (int)strlen(name), name);
    text_add(file, properties, size);
    return start;
}

static void end_record(Text *file, size_t start) {
    text_add(file, (char[13]){0}, 13);
    memcpy(file->data + start, &(uint32_t){(uint32_t)file->size}, sizeof(uint32_t));
}

#define ID(byte) "L" byte "\0\0\0\0\0\0\0"
#define ZERO "\0\0\0\0"

// The triangle is (0, 0, 0), (100, 0, 0), (0, 200, 0). With no settings, that is in centimetres with Y up.
static SceneFiles binary_triangle(void) {
    Text file = {0};
    text_add(&file, BYTES("Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0"));
    size_t section = begin_record(&file, "FBXHeaderExtension", 0, BYTES(""));
    end_record(&file, begin_record(&file, "FBXVersion", 1, BYTES("I\xe8\x1c\0\0")));
    end_record(&file, section);
    section = begin_record(&file, "Objects", 0, BYTES(""));
    end_record(&file, begin_record(&file, "Model", 3,
                                   BYTES(ID("\1") "S\10\0\0\0T\0\1Model"
                                                  "S\4\0\0\0Mesh")));
    size_t geometry = begin_record(&file, "Geometry", 3,
                                   BYTES(ID("\2") "S\13\0\0\0T\0\1Geometry"
                                                  "S\4\0\0\0Mesh"));
    end_record(&file, begin_record(&file, "Vertices", 1,
                                   BYTES("f\11\0\0\0" ZERO "\44\0\0\0" ZERO ZERO ZERO "\0\0\xc8\x42" ZERO ZERO ZERO
                                         "\0\0\x48\x43" ZERO)));
    end_record(&file, begin_record(&file, "PolygonVertexIndex", 1,
                                   BYTES("i\3\0\0\0" ZERO "\14\0\0\0" ZERO "\1\0\0\0\xfd\xff\xff\xff")));
    end_record(&file, geometry);
    end_record(&file, section);
    section = begin_record(&file, "Connections", 0, BYTES(""));
    end_record(&file, begin_record(&file, "C", 3, BYTES("S\2\0\0\0OO" ID("\1") ID("\0"))));
    end_record(&file, begin_record(&file, "C", 3, BYTES("S\2\0\0\0OO" ID("\2") ID("\1"))));
    end_record(&file, section);
    text_add(&file, (char[13]){0}, 13);
    return (SceneFiles){"a.fbx", .main = file};
}

START_TEST(a_binary_file_is_read_unless_it_is_cut_short) {
    MoteImportedAsset *mesh = import_scene(binary_triangle(), MOTE_TABLE_MESH, NULL);
    expect_column(&mesh->table, "Position2", "0,2,0");
    mote_imported_asset_destroy(mesh);
    for (size_t tenths = 1; tenths < 10; tenths++) {
        SceneFiles files = _i == 0 ? binary_triangle() : arm_fbx();
        files.main.size = files.main.size * tenths / 10;
        expect_refusal(files, "cut short");
    }
}
END_TEST

static const struct {
    const char *from;
    const char *to;
    const char *cause;
} FLAWS[] = {
    {"FBXVersion: 7400", "FBXVersion: 6100", "older than FBX 2011"},
    {"FBXVersion", "Version", "it is not an FBX file"},
    {"'Number', '',1", "'Number', '',-1", "UnitScaleFactor"},
    {"C: 'OO',2,1", "", "its bone 'Elbow' is not in the scene"},
    {"a: -35,0", "a: 1e99,0", "a vertex of the node 'Arm' is not finite"},
};

START_TEST(a_flaw_is_named) {
    SceneFiles files = arm_fbx();
    edit_scene(&files, FLAWS[_i].from, FLAWS[_i].to);
    expect_refusal(files, FLAWS[_i].cause);
}
END_TEST

START_TEST(no_other_importer_is_tried) {
    SceneFiles files = {.name = "a.fbx"};
    text_print(&files.main,
               "# FBXVersion: 7400 Connections: }\nmtllib other.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    expect_refusal(files, "Assimp reports: FBX-");
}
END_TEST

START_TEST(bones_that_share_a_name_are_pointed_out) {
    SceneFiles files = arm_fbx();
    edit_scene(&files, "Model::Sword", "Model::Elbow");
    mote_imported_asset_destroy(import_scene(files, MOTE_TABLE_MESH, "several nodes are named 'Elbow'"));
}
END_TEST

// Imports a file that ends in `flaw[0]`. Returns `flaw` if the error always contains `flaw[1]`.
static void *fail_repeatedly(void *flaw) {
    const char *const *words = flaw;
    Text text = {0};
    text_print(&text, "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nConnections: {\n}\n%s", words[0]);
    MoteImportDesc desc = {MOTE_TABLE_MESH, "a.fbx", .bytes = text.data, .size = text.size};
    bool is_right = true;
    for (int i = 0; is_right && i < 50; i++) {
        MoteError error;
        is_right = !mote_import(&desc, &error) && strstr(error.message, words[1]);
    }
    text_release(&text);
    return is_right ? flaw : NULL;
}

START_TEST(each_thread_gets_its_own_error) {
    const char *flaws[2][2] = {{"", "no Objects"}, {":", "unexpected colon"}};
    pthread_t thread;
    void *result = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, fail_repeatedly, flaws[0]), 0);
    ck_assert_ptr_nonnull(fail_repeatedly(flaws[1]));
    pthread_join(thread, &result);
    ck_assert_ptr_nonnull(result);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, centimetres_with_z_up_become_metres_with_y_up, 0, 2);
    tcase_add_test(tests, the_settings_give_the_unit);
    tcase_add_test(tests, points_are_the_vertices_and_not_the_corners);
    tcase_add_loop_test(tests, a_binary_file_is_read_unless_it_is_cut_short, 0, 2);
    tcase_add_loop_test(tests, a_flaw_is_named, 0, COUNT(FLAWS));
    tcase_add_test(tests, no_other_importer_is_tried);
    tcase_add_test(tests, bones_that_share_a_name_are_pointed_out);
    tcase_add_test(tests, each_thread_gets_its_own_error);
}
