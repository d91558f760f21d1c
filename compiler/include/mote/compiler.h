// The compiler: source in memory becomes the contents of a .mtfx file. Any number of threads may compile at once.
#ifndef MOTE_COMPILER_H
#define MOTE_COMPILER_H

#include "mote/effect.h"

typedef enum MoteSourceForm {
    MOTE_SOURCE_LANGUAGE, // .mote
    MOTE_SOURCE_ASSEMBLY, // .mtasm
    MOTE_SOURCE_GRAPH,    // .json
} MoteSourceForm;

typedef enum MoteSeverity { MOTE_SEVERITY_ERROR, MOTE_SEVERITY_WARNING } MoteSeverity;

// An error or a warning. Its strings are valid only during the call that reports it.
typedef struct MoteDiagnostic {
    MoteSeverity severity;
    const char *file;
    uint32_t line;   // It counts from 1.
    uint32_t column; // It counts characters, from 1.
    const char *message;
    const char *text; // The text for a terminal: "file:line:column: error: message", the source line, and a caret.

    // These members locate the diagnostic in a node graph, for an editor. They are NULL where they do not apply.
    const char *graph; // The JSON Pointer of the object that has the "nodes".
    const char *node;  // The id of the node.
    const char *pin;
} MoteDiagnostic;

// The callbacks through which the compiler reads imports and assets. It touches no file in any other way.
typedef struct MoteFiles {
    // `path` is already joined to the folder of the file that names it. The contents must last until `close`, which
    // comes before the next `open`. To refuse, return false with the reason in `error`.
    bool (*open)(void *context, const char *path, const void **contents, size_t *size, MoteError *error);
    void (*close)(void *context, const void *contents, size_t size);
    void *context;
} MoteFiles;

// A member that is zero has its default.
typedef struct MoteCompileDesc {
    const char *path;   // It names the source in messages. Imports and assets are relative to it.
    const void *source; // By default the source is read from `path`.
    size_t source_size;
    MoteSourceForm form;
    MoteFiles files; // By default files come from the file system.

    // It is called for each error and warning, in source order, before mote_compile returns.
    void (*report)(void *context, const MoteDiagnostic *diagnostic);
    void *report_context;

    bool skip_optimizer; // It changes no result, and is for checking the compiler.
    // It stores both attributes even if the effect does not need them, so that the host can read them.
    bool keep_position_and_age;
    MoteAllocator allocator;
    // The most bytes that the compilation may hold at once, with the files that it reads, the decoding of images, and
    // its result. By default there is no limit.
    uint64_t memory_limit;
    // The folder that the paths of external textures are relative to, normally that of the .mtfx. By default it is the
    // source's. The compiler compares paths as text, so this and the source's folder must both be absolute, or both
    // start at one place.
    const char *texture_root;
    const char *source_folder; // The source's folder for that comparison. By default it is taken from `path`.
    // It is called with `report_context` for each declaration that names an asset file, with the name of its table and
    // the path that is opened. A tool can then give the file to mote_import, for what an effect does not store.
    void (*report_asset)(void *context, const char *name, const char *path);
    // How to store the textures of image files that no program reads. It changes no result, hash or snapshot.
    MoteTextureStorage textures;
    uint32_t reserved[13 - 3 * sizeof(const char *) / 4]; // It is reserved for later members, and must be zero.
} MoteCompileDesc;

// Compiles an effect. The same input always gives the same bytes. If the source has an error, the status is
// MOTE_ERROR_SOURCE and the message is that of the first error. A graph can also give MOTE_ERROR_VERSION, or
// MOTE_ERROR_UNSUPPORTED in a build without Jansson. Passing `memory_limit` gives MOTE_ERROR_LIMIT, and no diagnostic.
MOTE_API bool mote_compile(const MoteCompileDesc *desc, MoteBytes *mtfx, MoteError *error);

// A member that is zero has its default.
typedef struct MoteImportDesc {
    MoteTableKind kind; // A texture, field, mesh or point cloud. It is required.
    const char *path;   // It names the file in messages, and its extension tells the format of all but images.
    const void *bytes;  // By default the file is read from `path`.
    size_t size;
    MoteFiles files; // It also opens the buffers beside a .gltf. By default files come from the file system.
    MoteColorSpace color_space;
    bool keep_8_bit; // An 8-bit image gets `texture.levels`, and no `table.data`.

    // These members are as in MoteCompileDesc. A diagnostic has line 0.
    void (*report)(void *context, const MoteDiagnostic *diagnostic);
    void *report_context;
    MoteAllocator allocator;
    uint64_t memory_limit;
    uint64_t reserved[8]; // It is reserved for later members, and must be zero.
} MoteImportDesc;

typedef struct MoteImportedJoint {
    const char *name; // The name of its node in the file, which may be empty.
    uint32_t parent;  // The nearest joint above it, or MOTE_NONE.
    // From the mesh's space to the joint's. The joint's transform in the world times this is its skinning matrix.
    MoteTransform inverse_bind;
} MoteImportedJoint;

// An animation of a mesh's joints.
typedef struct MoteClip {
    const char *name; // It may be empty.
    double duration;  // In seconds.
} MoteClip;

typedef struct MoteRig MoteRig;

typedef struct MoteImportedAsset {
    MoteTable table;     // Its size, layout and rows. A point cloud has every column that its file can give.
    MoteTexture texture; // It is all zeros unless the asset is a texture.

    // The members below are for a mesh, and are zero unless its file has such data.
    const char *const *surface_names; // The name of the material that each surface number stands for. It may be empty.
    const MoteImportedJoint *joints;
    const MoteClip *clips;
    uint32_t surface_count;
    uint32_t joint_count;
    uint32_t clip_count;
    const MoteRig *rig; // The nodes and keyframes, for mote_imported_asset_pose.
} MoteImportedAsset;

// Reads one asset file, with the same result as a declaration that names it. A file that cannot be read or is damaged
// gives MOTE_ERROR_SOURCE.
MOTE_API MoteImportedAsset *mote_import(const MoteImportDesc *desc, MoteError *error);
// `asset` may be NULL.
MOTE_API void mote_imported_asset_destroy(MoteImportedAsset *asset);

// Writes the `joint_count` skinning matrices of a mesh at a time in a clip, as mote_instance_set_joints takes them. The
// time is clamped to the clip, and the clip MOTE_NONE gives the pose of the file's nodes. `placement` takes the file's
// scene to the world, and may be NULL. It allocates nothing, and any number of threads may call it at once.
MOTE_API bool mote_imported_asset_pose(const MoteImportedAsset *asset, uint32_t clip, double seconds,
                                       const MoteTransform *placement, MoteTransform *joints, MoteError *error);

typedef enum MoteGraphFormat {
    MOTE_GRAPH_JSON, // Source of the form MOTE_SOURCE_GRAPH, with the same results as the original.
    MOTE_GRAPH_DOT,  // A picture, for Graphviz.
} MoteGraphFormat;

// A member that is zero has its default.
typedef struct MoteGraphDesc {
    MoteGraphFormat format;
    // The path from the graph's folder to the source's folder. It is put before the paths of imports and assets. By
    // default the two folders are the same.
    const char *source_folder;
    // It keeps imports as imports. By default each is replaced by the declarations of its file, provided that all the
    // effect's files are in the language.
    bool keep_imports;
    uint64_t reserved[8]; // It is reserved for later members, and must be zero.
} MoteGraphDesc;

// Writes the node graph of an effect in the language, or rewrites a graph and keeps its editor data. It fails where
// mote_compile does, and on assembly. `desc` may be NULL.
MOTE_API bool mote_write_graph(const MoteCompileDesc *source, const MoteGraphDesc *desc, MoteBytes *text,
                               MoteError *error);

// An input or an output of a module, in the words of the language.
typedef struct MoteModulePin {
    const char *type; // For example "float3", "curve float" or "mesh".
    const char *name;
    const char *value;       // An input's default. It is NULL for a required input and for an output.
    const char *description; // It is empty if the description of the module or its group covers the pin.
} MoteModulePin;

// A stock module. Descriptions are Markdown. All pointers are valid only during the call to the visitor.
typedef struct MoteModule {
    const char *name;
    const char *description;
    const char *group;
    const char *group_description; // What holds for all modules of the group.
    const MoteModulePin *inputs;
    const MoteModulePin *outputs;
    uint32_t input_count;
    uint32_t output_count;
} MoteModule;

typedef void MoteModuleVisitor(void *context, const MoteModule *module);

// Calls `visit` for each stock module, group by group.
MOTE_API bool mote_list_modules(const MoteAllocator *allocator, MoteModuleVisitor *visit, void *context,
                                MoteError *error);

// Writes the manual's operator page in Markdown, from the operator table.
MOTE_API bool mote_operator_manual(const MoteAllocator *allocator, MoteBytes *text, MoteError *error);

#endif
