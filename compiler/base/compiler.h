// The state of one compilation: its memory, its source files and its diagnostics.
//
// An ordinary error is recorded and compilation continues, so that one run reports many. A fatal error, or running out
// of memory, leaves through longjmp to `escape`. Code in the compiler must therefore keep its memory in a Heap, and
// hold no other resource across a call that can report or allocate.
#ifndef MOTE_COMPILER_BASE_COMPILER_H
#define MOTE_COMPILER_BASE_COMPILER_H

#include "compiler/base/budget.h"
#include "compiler/base/heap.h"
#include "mote/compiler.h"

typedef struct SourceFile {
    const char *path;
    const char *name; // The name that the effect stores, with no folder and no control character.
    const char *text; // The contents in UTF-8, with no byte-order mark, followed by a zero byte.
    uint32_t size;
    uint32_t order; // The number of files that were read before this one.
    MoteSourceForm form;
    uint32_t version; // The format version that a file of assembly states, or 0.
    bool is_stock;
    bool is_asset; // It stands for an asset file that is imported alone, and has no text.
    const struct SourceFile *importer;
    const char *imported_as; // The path as the importer spells it.

    // These members are for writing the file as a node graph.
    List declarations;     // The file's own declarations, including its imports.
    struct Json *document; // The parsed JSON, if the file is a node graph.
} SourceFile;

typedef struct NodeLocation NodeLocation;

typedef struct SourceLocation {
    const SourceFile *file;
    uint32_t offset; // The offset in the file's text, in bytes.
    uint32_t line;
    const NodeLocation *node; // It is NULL outside the nodes of a graph.
} SourceLocation;

// A node of a node graph, or one of its pins.
struct NodeLocation {
    const char *graph; // The JSON Pointer of the graph that holds the node.
    const char *node;
    const char *pin;     // It is NULL if the location is the whole node.
    SourceLocation link; // The input pin that consumes this value, if exactly one does. Otherwise its file is NULL.
};

// Returns the source text from `location` on. A zero byte follows the end of the file.
static inline const char *mote_text_at(SourceLocation location) { return location.file->text + location.offset; }

typedef struct Compiler {
    MoteCompileDesc desc;
    jmp_buf escape;
    Budget budget;           // Every heap, and the result, take their memory through it.
    Heap heap;               // Memory that lasts for the whole compilation.
    Heap pass_heap;          // Memory that is released before each pass of lowering.
    Heap import_heap;        // Memory that is released once an asset has been imported.
    Heap file_heap;          // The file of that asset, which a decoder may release sooner.
    List decoder_blocks;     // The blocks that an image's decoder holds. Released ones are NULL.
    List held_objects;       // What libraries have allocated for the import (see mote_hold_for_import).
    uint64_t import_charge;  // The part of `budget.used` that is an estimate of their memory.
    const char *import_path; // The file of the asset that is being imported, or NULL.
    uint32_t file_count;
    List diagnostics;
    uint32_t error_count; // It includes the errors that `diagnostics` leaves out as duplicates or as too many.
    MoteStatus failure;   // The status that the compilation returns if it has an error.
    bool records_types;   // Every Syntax gets a PinType, which the graph writer reads.
    Map skipped_words;    // The words of statements that did not parse.

    // An error inside a stock module is reported where the effect calls it.
    SourceLocation stock_call;
    const char *stock_module;
} Compiler;

// Prepares a compiler whose `desc` is set.
void mote_begin_compiling(Compiler *compiler);
// Releases the memory that only lasts while an asset is imported.
void mote_release_import(Compiler *compiler);
// Returns a place for an object of a library. Unless it stays NULL, mote_release_import passes it to `release`.
void **mote_hold_for_import(Compiler *compiler, void (*release)(void *object));
// Counts `size` bytes that a library will allocate until the end of the import, or ends the compilation if they would
// pass the memory limit.
void mote_charge_for_import(Compiler *compiler, uint64_t size);
// Releases the compiler's memory. If the compilation has failed for passing the memory limit, `error` gets that reason.
void mote_end_compiling(Compiler *compiler, bool succeeded, MoteError *error);

// Ends the compilation unless `size` more bytes would stay within the memory limit. It allocates nothing.
static inline void mote_require_memory(Compiler *compiler, uint64_t size) {
    if (!mote_budget_allows(&compiler->budget, size)) {
        longjmp(compiler->escape, ESCAPE_MEMORY);
    }
}

// Diagnostics

MOTE_PRINTF(3) void mote_error_at(Compiler *compiler, SourceLocation location, const char *format, ...);
MOTE_PRINTF(3) void mote_warning_at(Compiler *compiler, SourceLocation location, const char *format, ...);
// Reports an error and ends the compilation. It drops the earlier diagnostics, because they may come from a pass of
// lowering that would have been repeated.
MOTE_PRINTF(3) _Noreturn void mote_fatal_at(Compiler *compiler, SourceLocation location, const char *format, ...);

// Passes the diagnostics to the host in source order. Returns false, with the first error, if there is one.
bool mote_report_diagnostics(Compiler *compiler, MoteError *error);

// The search for the known name that is nearest to a misspelled one.
typedef struct Suggestion {
    const char *name;
    const char *nearest; // The best candidate so far, or NULL.
    size_t distance;     // The edit distance from `name` to `nearest`.
    bool is_skipped;     // There are so many errors that no candidate is considered.
} Suggestion;

Suggestion mote_begin_suggestion(const Compiler *compiler, const char *name);
// Offers `known` as a candidate. Of equally near candidates, the first is kept.
void mote_suggest(Suggestion *suggestion, const char *known);
// Reports "unknown <what> '<name>'; did you mean ...?".
void mote_report_unknown(Compiler *compiler, SourceLocation location, const char *what, const Suggestion *suggestion);
// Reports like mote_report_unknown, unless a statement that did not parse may have declared the name.
void mote_unknown_name(Compiler *compiler, SourceLocation location, const char *what, const Suggestion *suggestion);

// Pins

// Returns the location of a pin of the node at `location`. Outside a graph it returns `location`.
SourceLocation mote_at_pin(Heap *heap, SourceLocation location, const char *pin);
// Returns the pin that consumes the value at `value`, which is where a wrong type is reported. If there is no such pin,
// it returns `otherwise`.
SourceLocation mote_consumer_or(SourceLocation value, SourceLocation otherwise);
// Returns the name of a positional argument's pin: a to z, then aa, ab and so on.
const char *mote_lettered_pin(Heap *heap, uint32_t index);

// Files

// Returns the path of `name` relative to the folder of `file`, with "." and ".." removed where possible.
const char *mote_resolve_path(Compiler *compiler, const SourceFile *file, const char *name);
// Returns the path of the file that `file` refers to as `name`, relative to a folder from which `source_folder` leads
// to that of the main source. NULL means the same folder.
const char *mote_rebase_path(Compiler *compiler, const char *source_folder, const SourceFile *file, const char *name);
// Returns the path from `folder` to the file at a resolved `path`, or NULL if the text of the two does not tell it.
const char *mote_relative_path(Compiler *compiler, const char *folder, const char *path);
const char *mote_base_name(const char *path);
// Returns a copy of a file's name that a .mtfx can hold: cut to the limit, with `?` for each control character.
const char *mote_storable_name(Heap *heap, const char *text);
// Compares the extension in any case. `extension` must be in lower case, and include its dot.
bool mote_has_extension(const char *path, const char *extension);

// Reads a file through the host's callbacks or from disk into `heap`, and appends a zero byte. On failure it returns
// NULL, with the reason in `error`, which must not be NULL.
const char *mote_read_file(Compiler *compiler, Heap *heap, const char *path, size_t *size, MoteError *error);
// Creates a source file from its contents, which are UTF-8, or UTF-16 with a byte-order mark.
SourceFile *mote_add_source(Compiler *compiler, const char *path, const void *bytes, size_t size);

#endif
