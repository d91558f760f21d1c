// Tests meshes and point clouds from glTF files.
#include <string.h>

#include "tests/compiler/scenes/kit.h"
#include "tests/support/suite.h"

#define MESH(primitive) "'meshes':[{'primitives':[{" primitive "}]}]"
#define ONE_NODE "'nodes':[{'mesh':0}],"

static MoteImportedAsset *import_gltf(GltfWriter *writer, const char *members, const char *warning) {
    return import_scene(finish_gltf(writer, members, DATA_URI), MOTE_TABLE_MESH, warning);
}

START_TEST(every_packaging_gives_the_same_arm) {
    SceneFiles files = arm_gltf((Packaging)(_i % 3));
    if (_i >= 3) {
        files.name = _i % 3 == GLB ? "A.GLTF" : "A.Glb"; // The bytes tell which of the two it is.
    }
    MoteImportedAsset *arm = import_scene(files, MOTE_TABLE_MESH, NULL);
    expect_column(&arm->table, "Position2", "0.25,1,0 -0.25,1,0 0.25,2,0 -0.25,2,0 0,3,0");
    expect_column(&arm->table, "Surface", "2 2 2 2 0");
    expect_column(&arm->table, "Joints0", "1,0,0,0 1,0,0,0 0,1,0,0 0,1,0,0 0,0,0,0");
    expect_column(&arm->table, "Weights0", "1,0,0,0 1,0,0,0 0.75,0.25,0,0 0.75,0.25,0,0 1,0,0,0");
    ck_assert_ptr_null(mote_layout_find(&arm->table.layout, "Color0"));
    expect_column(arm->table.skeleton, "Position", "0,1,0 0,0,0");
    expect_column(arm->table.skeleton, "Parent", "1 -1");
    ck_assert(arm->surface_count == 3 && arm->joint_count == 2 && arm->clip_count == 2);
    ck_assert_str_eq(arm->surface_names[2], "Skin");
    ck_assert_str_eq(arm->joints[1].name, "Bone");
    ck_assert(arm->joints[0].parent == 1 && arm->joints[0].inverse_bind.rows[1][3] == -1);
    mote_imported_asset_destroy(arm);
}
END_TEST

START_TEST(a_byte_order_mark_and_crlf_change_nothing) {
    SceneFiles files = arm_gltf(SIDE_FILE);
    edit_scene(&files, "{", "\xef\xbb\xbf{\r\n");
    MoteImportedAsset *arm = import_scene(files, MOTE_TABLE_MESH, NULL);
    expect_column(&arm->table, "Surface", "2 2 2 2 0");
    mote_imported_asset_destroy(arm);
}
END_TEST

START_TEST(nodes_place_their_instances_and_mirrors_keep_their_fronts) {
    GltfWriter writer = {0};
    add_triangle(&writer);
    ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':3", 0.6, 0, 0.8, 0, 0, 1, 0, 0, 1);
    MoteImportedAsset *mesh =
        import_gltf(&writer,
                    "'scene':1,'scenes':[{'nodes':[4]},{'nodes':[0,3]}],"
                    "'nodes':[{'rotation':[0,0,0.70710678,0.70710678],'translation':[10,0,0],'children':[1,2]},"
                    "         {'mesh':0,'scale':[2,1,1]},{'mesh':0,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,5,1]},"
                    "         {'mesh':0,'scale':[-1,1,1]},{'mesh':0}]," MESH("'attributes':{'POSITION':0,'NORMAL':1}"),
                    NULL);
    expect_column(&mesh->table, "Position1", "10,2,0 10,1,5 0,1,0");
    expect_column(&mesh->table, "Position2", "9,0,0 9,0,5 -1,0,0");
    expect_column(&mesh->table, "Normal0", "0,0.3511,0.9363 0,0.6,0.8 -0.6,0,0.8");
    ck_assert(mesh->table.layout.variable_count == 11 && !mesh->table.skeleton && mesh->joint_count == 0);
    mote_imported_asset_destroy(mesh);
}
END_TEST

START_TEST(quantized_interleaved_and_sparse_attributes_are_read) {
    GltfWriter writer = {0};
    ACCESSOR(&writer, SHORT, "'type':'VEC3','count':3", -1, 0, 0, 99, 2, 0, 0, 99, 0, 3, 0, 99);
    ACCESSOR(&writer, UNSIGNED_SHORT, "'type':'VEC2','count':3,'normalized':true", 65535, 13107, 0, 0, 0, 0);
    ACCESSOR(&writer, BYTE, "'type':'VEC3','count':3,'normalized':true", -128, 0, 0, 0, 0, 127, 0, 0, 127);
    ACCESSOR(&writer, UNSIGNED_BYTE,
             "'type':'VEC3','count':3,'normalized':true,"
             "'sparse':{'count':1,'indices':{'bufferView':4,'componentType':5121},'values':{'bufferView':5}}",
             51, 102, 255, 0, 0, 0, 0, 0, 0);
    ACCESSOR(&writer, UNSIGNED_BYTE, "'type':'SCALAR','count':1", 2);
    ACCESSOR(&writer, UNSIGNED_BYTE, "'type':'VEC3','count':1", 0, 255, 0);
    SceneFiles files = finish_gltf(
        &writer, ONE_NODE MESH("'attributes':{'POSITION':0,'TEXCOORD_0':1,'NORMAL':2,'COLOR_0':3}"), DATA_URI);
    edit_scene(&files, "'byteOffset':0,", "'byteStride':8,");
    MoteImportedAsset *mesh = import_scene(files, MOTE_TABLE_MESH, NULL);
    expect_column(&mesh->table, "Position0", "-1,0,0");
    expect_column(&mesh->table, "Position2", "0,3,0");
    expect_column(&mesh->table, "UV0", "1,0.2");
    expect_column(&mesh->table, "Normal0", "-1,0,0");
    expect_column(&mesh->table, "Color0", "0.2,0.4,1,1");
    expect_column(&mesh->table, "Color2", "0,1,0,1");
    mote_imported_asset_destroy(mesh);
}
END_TEST

// The buffer is what draco_encoder makes of the triangle (0, 0, 0), (1, 0, 0), (0, 2, 0).
START_TEST(draco_is_decoded) {
    SceneFiles files = {.name = "a.gltf"};
    text_print(&files.main, "MEMBERS");
    edit_scene(
        &files, "MEMBERS",
        "{'asset':{'version':'2.0'}," ONE_NODE MESH("'attributes':{'POSITION':0},'indices':1,'extensions':"
                                                    "{'KHR_draco_mesh_compression':{'bufferView':0,'attributes':{'"
                                                    "POSITION':0}}}") ",'accessors':[{'componentType':5126,'type':'"
                                                                      "VEC3','count':3},{'componentType':5125,'type':'"
                                                                      "SCALAR','count':3}],"
                                                                      "'bufferViews':[{'buffer':0,'byteLength':83}],'"
                                                                      "buffers':[{'uri':'data:application/"
                                                                      "gltf-buffer;base64,"
                                                                      "RFJBQ08CAgEBAAAAAwEAAQAAAQf/AREB/"
                                                                      "wAAAQAJAwAAAgEBAQAMB1UVH60qA/Vvgf8HAA"
                                                                      "D+HwAAIAAAAAD/BwAAAAAAAAAAAAAAAAAAAAAAQAs='}]}");
    MoteImportedAsset *mesh = import_scene(files, MOTE_TABLE_MESH, NULL);
    expect_column(&mesh->table, "Normal0", "0,0,1");
    ck_assert_double_eq_tol(value_at(&mesh->table, 1, 0) + value_at(&mesh->table, 4, 0) + value_at(&mesh->table, 7, 0),
                            2, 1e-3);
    mote_imported_asset_destroy(mesh);
}
END_TEST

START_TEST(strips_are_read_and_what_is_left_out_is_named) {
    GltfWriter writer = {0};
    ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':4", 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0);
    MoteImportedAsset *mesh = import_gltf(
        &writer,
        ONE_NODE "'materials':[{}]," MESH("'attributes':{'POSITION':0},'mode':1,'material':0},"
                                          "{'attributes':{'POSITION':0},'mode':5,'targets':[{'POSITION':0}]"),
        "lines and points are left out; also, morph targets are left out");
    expect_column(&mesh->table, "Normal0", "0,0,1 0,0,1");
    expect_column(&mesh->table, "Surface", "1 1");
    mote_imported_asset_destroy(mesh);
}
END_TEST

START_TEST(the_four_largest_weights_are_kept) {
    GltfWriter writer = {0};
    add_triangle(&writer);
    ACCESSOR(&writer, UNSIGNED_SHORT, "'type':'VEC4','count':3", 0, 1, 2, 3, 3, 0, 0, 0, 0, 0, 0, 0);
    ACCESSOR(&writer, FLOAT, "'type':'VEC4','count':3", 0.08, 0.04, 0.16, 0.32, 0.5, 0, 0, 0, 0, 0, 0, 0);
    ACCESSOR(&writer, UNSIGNED_SHORT, "'type':'VEC4','count':3", 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    ACCESSOR(&writer, FLOAT, "'type':'VEC4','count':3", 0.24, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    MoteImportedAsset *mesh =
        import_gltf(&writer,
                    "'nodes':[{'mesh':0,'skin':0},{},{},{},{},{}],'skins':[{'joints':[1,2,3,4,5]}]," MESH(
                        "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2,'JOINTS_1':3,'WEIGHTS_1':4}"),
                    "more than 4 weights");
    expect_column(&mesh->table, "Joints0", "3,4,2,0");
    expect_column(&mesh->table, "Weights0", "0.4,0.3,0.2,0.1");
    expect_column(&mesh->table, "Weights1", "1,0,0,0");
    expect_column(&mesh->table, "Joints2", "5,0,0,0"); // A vertex with no weights has a joint that never moves.
    ck_assert_uint_eq(mesh->joint_count, 6);
    mote_imported_asset_destroy(mesh);
}
END_TEST

// The second skin lists the joints the other way round, and its mesh is stored 5 m further back. The third binds the
// second joint differently.
START_TEST(skins_share_the_joints_that_they_bind_alike) {
#define SHIFT(x, z) 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, z, 1
    GltfWriter writer = {0};
    add_triangle(&writer);
    ACCESSOR(&writer, UNSIGNED_BYTE, "'type':'VEC4','count':3", 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    ACCESSOR(&writer, FLOAT, "'type':'VEC4','count':3", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    ACCESSOR(&writer, FLOAT, "'type':'MAT4','count':2", SHIFT(0, 0), SHIFT(-1, 0));
    ACCESSOR(&writer, FLOAT, "'type':'MAT4','count':2", SHIFT(-1, 5), SHIFT(0, 5));
    ACCESSOR(&writer, FLOAT, "'type':'MAT4','count':2", SHIFT(0, 0), SHIFT(2, 0));
    MoteImportedAsset *mesh =
        import_gltf(&writer,
                    "'nodes':[{},{'translation':[1,0,0]},{'mesh':0,'skin':0},{'mesh':0,'skin':1},{'mesh':0,'skin':2}],"
                    "'skins':[{'joints':[0,1],'inverseBindMatrices':3},{'joints':[1,0],'inverseBindMatrices':4},"
                    "         {'joints':[0,1],'inverseBindMatrices':5}]," MESH(
                        "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}"),
                    NULL);
    expect_column(&mesh->table, "Position1", "1,0,0 1,0,5 1,0,0");
    expect_column(&mesh->table, "Joints1", "1,0,0,0 0,0,0,0 2,0,0,0");
    MoteTransform joints[3];
    ck_assert(mesh->joint_count == 3 && mote_imported_asset_pose(mesh, MOTE_NONE, 0, NULL, joints, NULL));
    ck_assert(joints[1].rows[0][3] == 0 && joints[2].rows[0][3] == 3);
    mote_imported_asset_destroy(mesh);
}
END_TEST

START_TEST(nodes_may_be_nested_up_to_the_limit) {
    GltfWriter writer = {0};
    add_triangle(&writer);
    Text members = {0};
    text_print(&members, MESH("'attributes':{'POSITION':0}") ",'nodes':[");
    for (int i = 1; i < 1024 + _i; i++) {
        text_print(&members, "{'children':[%d],'translation':[1,0,0]},", i);
    }
    text_print(&members, "{'mesh':0}]");
    if (_i == 0) {
        MoteImportedAsset *mesh = import_gltf(&writer, members.data, NULL);
        expect_column(&mesh->table, "Position0", "1023,0,0");
        mote_imported_asset_destroy(mesh);
    } else {
        expect_refusal(finish_gltf(&writer, members.data, GLB), "deeper than the limit of 1024");
    }
    text_release(&members);
}
END_TEST

START_TEST(points_are_the_vertices_of_every_primitive) {
    GltfWriter writer = {0};
    add_triangle(&writer);
    ACCESSOR(&writer, FLOAT, "'type':'VEC4','count':3", 1, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1, 0);
    SceneFiles files = finish_gltf(
        &writer, "'nodes':[{'mesh':0,'translation':[0,0,2]}]," MESH("'attributes':{'POSITION':0,'COLOR_0':1},'mode':0"),
        GLB);
    MoteImportedAsset *cloud = import_scene(files, MOTE_TABLE_POINTS, NULL);
    expect_column(&cloud->table, "position", "0,0,2 1,0,2 0,1,2");
    expect_column(&cloud->table, "color", "1,0,0,0 0,0.5,0,0 0,0,1,0");
    mote_imported_asset_destroy(cloud);
}
END_TEST

// A door in a wall. Its channel has the keys (0 s, x = 0) and (2 s, x = 4), and as a spline the slopes 3 and -1.
static const struct {
    const char *interpolation;
    double seconds;
    double x;
} DOOR[] = {{"LINEAR", 0.5, 1},    {"LINEAR", -1, 0},           {"LINEAR", 9, 4}, {"STEP", 1.99, 0}, {"STEP", 2, 4},
            {"CUBICSPLINE", 1, 3}, {"CUBICSPLINE", 0.5, 1.5625}};

START_TEST(an_animated_node_becomes_a_joint_after_that_of_the_level) {
    GltfWriter writer = {0};
    add_triangle(&writer);
    ACCESSOR(&writer, FLOAT, "'type':'SCALAR','count':2", 0, 2);
    if (strcmp(DOOR[_i].interpolation, "CUBICSPLINE") == 0) {
        ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':6", 9, 0, 0, 0, 0, 0, 3, 0, 0, -1, 0, 0, 4, 0, 0, 9, 0, 0);
    } else {
        ACCESSOR(&writer, FLOAT, "'type':'VEC3','count':2", 0, 0, 0, 4, 0, 0);
    }
    SceneFiles files = finish_gltf(
        &writer,
        "'nodes':[{'name':'Door','translation':[1,0,0],'scale':[1,2,1],'children':[1]},{'mesh':0},{'mesh':0}],"
        "'animations':[{'samplers':[{'input':1,'output':2,'interpolation':'KIND'}],"
        "               'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]}]," MESH(
            "'attributes':{'POSITION':0}"),
        DATA_URI);
    edit_scene(&files, "KIND", DOOR[_i].interpolation);
    MoteImportedAsset *level = import_scene(files, MOTE_TABLE_MESH, NULL);
    expect_column(&level->table, "Position2", "1,2,0 0,1,0");
    expect_column(&level->table, "Joints0", "1,0,0,0 0,0,0,0");
    ck_assert_str_eq(level->joints[1].name, "Door");
    MoteTransform joints[2];
    ck_assert(mote_imported_asset_pose(level, 0, DOOR[_i].seconds, NULL, joints, NULL));
    ck_assert(joints[0].rows[0][3] == 0 && joints[0].rows[1][1] == 1 && joints[1].rows[1][1] == 1);
    ck_assert_double_eq_tol(joints[1].rows[0][3], DOOR[_i].x - 1, 1e-6);
    mote_imported_asset_destroy(level);
}
END_TEST

static const struct {
    const char *from;
    const char *to;
    const char *cause;
} FLAWS[] = {
    {"{", "solid cube\n", "line 1: its JSON is damaged"},
    {"'2.0'", "'1.0'", "it is not glTF 2"},
    {"'scenes'", "'extensionsRequired':['KHR_texture_transform','EXT_meshopt_compression'],'scenes'",
     "needs the extension EXT_meshopt"},
    {"'children':[3]", "'children':[1]", "nodes[1] is in the scene more than once"},
    {"'nodes':[0,1]", "'nodes':[0]", "joint 0 of skins[0] is not in the scene"},
    {"'nodes':[0,1]", "'nodes':[]", "it has no faces"},
    {"'skin':0", "'skin':1", "nodes[0] needs one of the 1 'skins'"},
    {"'material':2", "'material':-2", "needs one of the 3 'materials'"},
    {"[7,7,7]", "[7,7]", "the 'translation' of nodes[0] is not 3 numbers"},
    {"[0,1.5,0]", "[0,1e300,0]", "is not finite"},
    {"'VEC3','count':6", "'VEC3','count':7", "accessors[0] reaches past the end of its buffer view"},
    {"'VEC3','count':6", "'VEC3','count':5", "has 5 positions, but 6 of WEIGHTS_0"},
    {"'VEC3','count':6", "'VEC2','count':6", "its type must be VEC3"},
    {"'POSITION':5}", "'POSITION':5},'indices':1", "has the vertex index 5, but there are 3"},
    {"'POSITION':5}", "'POSITION':5},'indices':6", "must hold unsigned integers"},
    {"'count':12", "'count':11", "do not make whole triangles"},
    {"'MAT4','count':2", "'MAT4','count':1", "has 2 joints, but 1 inverse bind matrices"},
    {"'input':6,'output':7", "'input':9,'output':7", "has 1 times, but 2 values"},
    {"'byteOffset':0,", "'byteOffset':4000,", "bufferViews[0] reaches past the end of buffers[0]"},
    {"[{'byteLength':", "[{'byteLength':1", "buffers[0] is cut short"},
    {"base64,", "base64,!", "the base64 of buffers[0] is damaged"},
};

START_TEST(a_flaw_is_named) {
    SceneFiles files = arm_gltf(DATA_URI);
    edit_scene(&files, FLAWS[_i].from, FLAWS[_i].to);
    expect_refusal(files, FLAWS[_i].cause);
}
END_TEST

START_TEST(a_missing_or_short_file_is_named) {
    SceneFiles files = arm_gltf(SIDE_FILE);
    text_release(&files.side);
    expect_refusal(files, "it needs 'art/" SIDE_FILE_NAME "': the host refused it");
    files = arm_gltf(SIDE_FILE);
    files.side.size--;
    expect_refusal(files, ".bin is cut short");
    for (size_t cut = 1; cut < 2000; cut += 37) {
        files = arm_gltf(cut % 2 ? GLB : DATA_URI);
        files.main.size -= cut;
        expect_refusal(files, "cut short");
    }
}
END_TEST

// Each digit of the document in turn becomes a 9, which spoils one index, count or offset.
START_TEST(no_wrong_number_is_fatal) {
    SceneFiles files = arm_gltf(SIDE_FILE);
    int refused = 0;
    for (char *at = files.main.data; at < strstr(files.main.data, "\"uri\":\"./"); at++) {
        char digit = *at;
        if (digit < '0' || digit > '8') {
            continue;
        }
        *at = '9';
        MoteError error;
        MoteImportedAsset *arm =
            mote_import(&(MoteImportDesc){MOTE_TABLE_MESH, "art/a.gltf", .files = open_scene(&files)}, &error);
        ck_assert_msg(arm || (error.status == MOTE_ERROR_SOURCE && !strstr(error.message, "Assimp")), "%s",
                      error.message);
        refused += !arm;
        mote_imported_asset_destroy(arm);
        *at = digit;
    }
    ck_assert_int_gt(refused, 100);
    release_scene(&files);
}
END_TEST

// The sanitizers check that nothing leaks, wherever the import stops.
START_TEST(the_memory_limit_can_stop_an_import_anywhere) {
    SceneFiles files = arm_gltf(SIDE_FILE);
    MoteImportDesc desc = {MOTE_TABLE_MESH, "art/a.gltf", .files = open_scene(&files), .memory_limit = 1};
    MoteImportedAsset *arm = NULL;
    for (MoteError error; (arm = mote_import(&desc, &error)) == NULL; desc.memory_limit += 8192) {
        ck_assert_msg(error.status == MOTE_ERROR_LIMIT && desc.memory_limit < 4 << 20, "%s", error.message);
    }
    mote_imported_asset_destroy(arm);

    // An accessor with no buffer view is all zeros, so a few bytes can ask for gigabytes.
    edit_scene(&files, "{'bufferView':0,'componentType':5126,'type':'VEC3','count':6}",
               "{'type':'VEC3','count':60000000}");
    MoteError error;
    desc.memory_limit = 64 << 20;
    ck_assert(!mote_import(&desc, &error) && error.status == MOTE_ERROR_LIMIT);
    release_scene(&files);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_packaging_gives_the_same_arm, 0, 6);
    tcase_add_test(tests, a_byte_order_mark_and_crlf_change_nothing);
    tcase_add_test(tests, nodes_place_their_instances_and_mirrors_keep_their_fronts);
    tcase_add_test(tests, quantized_interleaved_and_sparse_attributes_are_read);
    tcase_add_test(tests, draco_is_decoded);
    tcase_add_test(tests, strips_are_read_and_what_is_left_out_is_named);
    tcase_add_test(tests, the_four_largest_weights_are_kept);
    tcase_add_test(tests, skins_share_the_joints_that_they_bind_alike);
    tcase_add_loop_test(tests, nodes_may_be_nested_up_to_the_limit, 0, 2);
    tcase_add_test(tests, points_are_the_vertices_of_every_primitive);
    tcase_add_loop_test(tests, an_animated_node_becomes_a_joint_after_that_of_the_level, 0, COUNT(DOOR));
    tcase_add_loop_test(tests, a_flaw_is_named, 0, COUNT(FLAWS));
    tcase_add_test(tests, a_missing_or_short_file_is_named);
    tcase_add_test(tests, no_wrong_number_is_fatal);
    tcase_add_test(tests, the_memory_limit_can_stop_an_import_anywhere);
}
