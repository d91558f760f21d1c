// One compilation: its memory, its source files, and what it has to say about them.
#ifndef MOTE_COMPILER_BASE_COMPILER_H
#define MOTE_COMPILER_BASE_COMPILER_H

#include "compiler/base/heap.h"
#include "mote/compiler.h"

typedef struct SourceFile {
    const char *path;
    const char *name; // As the effect keeps it: with no folder, and no control character.
    const char *text; // UTF-8, with no byte-order mark.
    uint32_t size;
    uint32_t order; // In which the files were read.
    MoteSourceForm form;
    bool is_stock;

    // For writing its graph.
    const struct SourceFile *importer;
    const char *imported_as;
    List declarations;     // Its own, with the imports among them.
    struct Json *document; // Of a graph.
} SourceFile;

typedef struct NodeLocation NodeLocation;

typedef struct SourceLocation {
    const SourceFile *file;
    uint32_t offset;
    uint32_t line;
    const NodeLocation *node; // NULL outside the nodes of a graph.
} SourceLocation;

struct NodeLocation {
    const char *graph; // A JSON Pointer.
    const char *node;
    const char *pin;     // NULL for the whole node.
    SourceLocation link; // Of a value that one pin takes. Else it has no file.
};

// Returns the source text from `location` on. A zero byte follows the end of the file.
static inline const char *mote_text_at(SourceLocation location) { return location.file->text + location.offset; }

typedef struct Compiler {
    MoteCompileDesc desc;
    jmp_buf escape;
    Heap heap;
    Heap pass_heap; // Released when lowering starts again.
    uint32_t file_count;
    List diagnostics;
    uint32_t error_count; // It includes the errors that `diagnostics` leaves out as duplicates or as too many.
    MoteStatus failure;   // What an error makes the status.
    bool records_types;   // Every piece of syntax gets a pin.
    Map skipped_words;    // The words of statements that did not parse. That they are unknown is no news.

    // An error inside a stock module is reported where the effect calls it.
    SourceLocation stock_call;
    const char *stock_module;
} Compiler;

// Diagnostics

MOTE_PRINTF(3) void mote_error_at(Compiler *compiler, SourceLocation location, const char *format, ...);
MOTE_PRINTF(3) void mote_warning_at(Compiler *compiler, SourceLocation location, const char *format, ...);
// An error that ends the compilation. The errors before it are dropped, as a later pass might have taken them back.
MOTE_PRINTF(3) _Noreturn void mote_fatal_at(Compiler *compiler, SourceLocation location, const char *format, ...);

// Hands the diagnostics to the host, in the order of the source. Fails if one is an error.
bool mote_report_diagnostics(Compiler *compiler, MoteError *error);

// The search for the known name that is nearest to a mistaken one. Starts as {.mistake = ...}.
typedef struct Suggestion {
    const char *name;
    const char *nearest;
    size_t distance;
} Suggestion;

void mote_suggest(Suggestion *suggestion, const char *known);
// "unknown <what> '<mistake>'; did you mean ...?"
void mote_report_unknown(Compiler *compiler, SourceLocation location, const char *what, const Suggestion *suggestion);
// Reports like mote_report_unknown, unless a statement that did not parse may have declared the name.
void mote_unknown_at(Compiler *compiler, SourceLocation location, const char *what, const Suggestion *suggestion);

// Pins

// That pin of the node at `location`. Outside a graph, `location` itself.
SourceLocation mote_at_pin(Heap *heap, SourceLocation location, const char *pin);
// The pin that takes the value at `value`, which is where a wrong type is reported; outside a graph, `otherwise`.
SourceLocation mote_consumer_or(SourceLocation value, SourceLocation otherwise);
// The pins of arguments: a to z, aa, ab and so on.
const char *mote_lettered_pin(Heap *heap, uint32_t index);

// Files

// `name` as seen from the folder of `file`, with no "." or ".." that can be taken out.
const char *mote_resolve_path(Compiler *compiler, const SourceFile *file, const char *name);
const char *mote_base_name(const char *path);
// Returns a copy of a file's name that a .mtfx can hold: cut to the limit, with `?` for each control character.
const char *mote_storable_name(Heap *heap, const char *text);
// Ignores case. `extension` is in lower case, with its dot.
bool mote_has_extension(const char *path, const char *extension);

// A file's contents, through the host, and followed by a zero byte. On failure NULL, with the reason in `error`.
const char *mote_read_file(Compiler *compiler, const char *path, size_t *size, MoteError *error);
// Decodes the contents of a source file.
SourceFile *mote_add_source(Compiler *compiler, const char *path, const void *bytes, size_t size);

#endif
