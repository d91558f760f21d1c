// Loads an effect's source file and, depth first, the files that it imports. Each file is parsed in its own form.
#include "compiler/sources.h"

#include "compiler/node_graph/node_graph.h"

typedef struct SourceLoader {
    Compiler *compiler;
    List *declarations;
    Map seen; // The files that have been loaded, by normalised path.
    bool succeeded;
} SourceLoader;

static void load_file(SourceLoader *loader, SourceFile *file, uint32_t depth);

static MoteSourceForm form_of(const char *path) {
    if (mote_has_extension(path, ".json")) {
        return MOTE_SOURCE_GRAPH;
    }
    return mote_has_extension(path, ".mtasm") ? MOTE_SOURCE_ASSEMBLY : MOTE_SOURCE_LANGUAGE;
}

static void load_import(SourceLoader *loader, const Syntax *import, uint32_t depth) {
    Compiler *compiler = loader->compiler;
    const char *path = mote_resolve_path(compiler, import->location.file, import->text);
    if (mote_find_name(&loader->seen, path)) {
        return;
    }
    if (depth == MOTE_MAX_NESTING) {
        mote_fatal_at(compiler, import->location, "imports are nested deeper than the limit of %d", MOTE_MAX_NESTING);
    }
    MoteError error;
    size_t size = 0;
    const char *bytes = mote_read_file(compiler, &compiler->heap, path, &size, &error);
    if (!bytes) {
        mote_error_at(compiler, import->location, "cannot import '%s': %s", path, error.message);
        loader->succeeded = false;
        return;
    }
    SourceFile *file = mote_add_source(compiler, path, bytes, size);
    file->form = form_of(path);
    file->importer = import->location.file;
    file->imported_as = import->text;
    load_file(loader, file, depth + 1);
}

static void load_file(SourceLoader *loader, SourceFile *file, uint32_t depth) {
    Compiler *compiler = loader->compiler;
    const char *path = mote_resolve_path(compiler, file, mote_base_name(file->path));
    List declarations = {0};
    *mote_name_entry(&compiler->heap, &loader->seen, path) = loader;
    loader->succeeded &= file->form == MOTE_SOURCE_GRAPH ? mote_read_graph(compiler, file, &declarations)
                                                         : mote_parse(compiler, file, &declarations);
    file->declarations = declarations;
    for (uint32_t i = 0; i < declarations.count; i++) {
        Syntax *declaration = declarations.items[i];
        if (declaration->kind == SYNTAX_IMPORT) {
            load_import(loader, declaration, depth);
        } else {
            mote_push(&compiler->heap, loader->declarations, declaration);
        }
    }
}

bool mote_parse_with_imports(Compiler *compiler, SourceFile *file, List *declarations) {
    SourceLoader loader = {.compiler = compiler, .declarations = declarations, .succeeded = true};
    load_file(&loader, file, 0);
    return loader.succeeded;
}
