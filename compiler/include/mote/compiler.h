// The compiler: source in memory becomes the contents of a .mtfx file. Any number of threads may compile at once.
#ifndef MOTE_COMPILER_H
#define MOTE_COMPILER_H

#include "mote/base.h"

typedef enum MoteSourceForm {
    MOTE_SOURCE_LANGUAGE, // .mote
    MOTE_SOURCE_ASSEMBLY, // .mtasm
    MOTE_SOURCE_GRAPH,    // .json
} MoteSourceForm;

typedef enum MoteSeverity { MOTE_SEVERITY_ERROR, MOTE_SEVERITY_WARNING } MoteSeverity;

// Its strings last for the call that reports it.
typedef struct MoteDiagnostic {
    MoteSeverity severity;
    const char *file;
    uint32_t line;   // From 1.
    uint32_t column; // From 1, in characters.
    const char *message;
    const char *text; // For a terminal: "file:line:column: error: message", the source line, and a caret.

    // In a node graph, for an editor to point at. NULL where they do not apply.
    const char *graph; // The JSON Pointer of the object that has the "nodes".
    const char *node;  // Its id.
    const char *pin;
} MoteDiagnostic;

// How the compiler reaches imports and assets. It touches no file by any other way.
typedef struct MoteFiles {
    // `path` is already joined to the folder of the file that names it. The contents must last until `close`, which
    // comes before the next `open`. To refuse, return false with the reason in `error`.
    bool (*open)(void *context, const char *path, const void **contents, size_t *size, MoteError *error);
    void (*close)(void *context, const void *contents, size_t size);
    void *context;
} MoteFiles;

// Zero means default.
typedef struct MoteCompileDesc {
    const char *path;   // Names the source in messages, and is where its imports and assets are relative to.
    const void *source; // By default, read from `path`.
    size_t source_size;
    MoteSourceForm form;
    MoteFiles files; // By default, the file system.

    // Called for each error and warning, in the order of the source, before mote_compile returns.
    void (*report)(void *context, const MoteDiagnostic *diagnostic);
    void *report_context;

    bool skip_optimizer;        // Changes no result: it is for checking the compiler.
    bool keep_position_and_age; // Stores them even where the effect has no need of them, so that they can be read.
    MoteAllocator allocator;
    uint64_t reserved[8]; // Room for later members: leave it zero.
} MoteCompileDesc;

// The same input gives the same bytes. If the source is at fault the status is MOTE_ERROR_SOURCE, and the message is
// the first error's. A graph can also give MOTE_ERROR_VERSION, or MOTE_ERROR_UNSUPPORTED in a build without Jansson.
MOTE_API bool mote_compile(const MoteCompileDesc *desc, MoteBytes *mtfx, MoteError *error);

typedef enum MoteGraphFormat {
    MOTE_GRAPH_JSON, // Source of the form MOTE_SOURCE_GRAPH, with the same results as the original.
    MOTE_GRAPH_DOT,  // A picture, for Graphviz.
} MoteGraphFormat;

// Zero means default.
typedef struct MoteGraphDesc {
    MoteGraphFormat format;
    // The path to the source's folder from the one that the graph will be in. It is put before the paths of imports and
    // assets. By default they are one folder.
    const char *source_folder;
    // By default the declarations of a file in the language are taken in where it is imported, provided that all the
    // effect's files are in the language.
    bool keep_imports;
    uint64_t reserved[8]; // Room for later members: leave it zero.
} MoteGraphDesc;

// The node graph of an effect in the language, or of a graph, whose editor data is kept. It fails where mote_compile
// does, and on assembly. `desc` may be NULL.
MOTE_API bool mote_write_graph(const MoteCompileDesc *source, const MoteGraphDesc *desc, MoteBytes *text,
                               MoteError *error);

// An input or an output of a module, in the words of the language.
typedef struct MoteModulePin {
    const char *type; // "float3", "curve float", "mesh".
    const char *name;
    const char *value;       // An input's default; NULL if it must be given, and for an output.
    const char *description; // Empty where that of the module or its group covers it.
} MoteModulePin;

// Descriptions are Markdown. All of it lasts for the call that it is passed to.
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

// The manual's operator page, in Markdown, made from the operator table.
MOTE_API bool mote_operator_manual(const MoteAllocator *allocator, MoteBytes *text, MoteError *error);

#endif
