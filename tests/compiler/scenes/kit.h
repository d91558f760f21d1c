// Helpers that write glTF files, and import scenes from memory.
//
// The arm is a strip of four triangles from y = 0 to 2, with a sword of one triangle above it. Its joints are the
// elbow, at y = 1, which carries the sword, and the shoulder, at the origin. In the clip Bend, which lasts a second,
// the shoulder moves a metre along X while the elbow turns a quarter about X. In the clip Hold, the shoulder stays at x
// = -0.5.
#ifndef MOTE_TESTS_COMPILER_SCENES_KIT_H
#define MOTE_TESTS_COMPILER_SCENES_KIT_H

#include "tests/compiler/asset_kit.h"

#define ARM_FBX MOTE_SOURCE_DIR "/tests/compiler/scenes/arm.fbx"

// Writing glTF. In all JSON here, a single quote stands for a double one.

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, FLOAT = 5126 };

// Initialise it to all zeros. Accessors and their buffer views are numbered in the order in which they are added.
typedef struct GltfWriter {
    Text buffer;
    Text views;
    Text accessors;
    int count;
} GltfWriter;

// `members` has the accessor's type and count, and anything else that it needs.
void add_accessor(GltfWriter *writer, int component_type, const char *members, const double *values, size_t count);
#define ACCESSOR(writer, type, members, ...)                                                                           \
    add_accessor(writer, type, members, (const double[]){__VA_ARGS__}, COUNT(((const double[]){__VA_ARGS__})))
// Adds the positions (0, 0, 0), (1, 0, 0) and (0, 1, 0).
void add_triangle(GltfWriter *writer);

typedef enum Packaging { DATA_URI, SIDE_FILE, GLB } Packaging;

// A file, and the buffer beside it, which is named SIDE_FILE_NAME.
typedef struct SceneFiles {
    const char *name;
    Text main;
    Text side;
} SceneFiles;

#define SIDE_FILE_NAME "my data+1.bin"

// Ends the writer. `members` has the rest of the document, such as its nodes and meshes.
SceneFiles finish_gltf(GltfWriter *writer, const char *members, Packaging packaging);
SceneFiles arm_gltf(Packaging packaging);
SceneFiles arm_fbx(void);
// Replaces the first `from` in the main file, which must have one.
void edit_scene(SceneFiles *files, const char *from, const char *to);
void release_scene(SceneFiles *files);

// Importing

// It opens the two files in the folder "art", and fails the test if it is asked for any other.
MoteFiles open_scene(SceneFiles *files);
// These release the files. The first expects a warning that contains `warning`, or none if that is NULL.
MoteImportedAsset *import_scene(SceneFiles files, MoteTableKind kind, const char *warning);
void expect_refusal(SceneFiles files, const char *cause);

// The arm, skinned from its description alone

enum { ARM_TRIANGLES = 5 };

// Moves a vertex of the arm at rest to where it is after that many seconds of Bend.
void bend_arm(double vertex[3], double seconds);
// Returns the distance from a point to the arm's surface at that time, which is moved by `offset`.
double distance_to_arm(const double point[3], double seconds, const double offset[3]);

#endif
