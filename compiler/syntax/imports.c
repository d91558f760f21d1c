// Gathering an effect's declarations: from its file, from what that imports, and from the stock modules.
#include "compiler/modules/stock.h"
#include "compiler/node_graph/node_graph.h"
#include "compiler/syntax/syntax.h"
#include "vm/limits.h"

typedef struct Gathering {
    Compiler *compiler;
    List *declarations;
    Map seen; // By path.
    bool whole;
} Gathering;

static void gather(Gathering *gathering, SourceFile *file, uint32_t depth);

static MoteSourceForm form_of(const char *path) {
    if (mote_has_extension(path, ".json")) {
        return MOTE_SOURCE_GRAPH;
    }
    return mote_has_extension(path, ".mtasm") ? MOTE_SOURCE_ASSEMBLY : MOTE_SOURCE_LANGUAGE;
}

static void gather_import(Gathering *gathering, const Syntax *import, uint32_t depth) {
    Compiler *compiler = gathering->compiler;
    const char *path = mote_resolve_path(compiler, import->location.file, import->text);
    if (mote_find_name(&gathering->seen, path)) {
        return;
    }
    if (depth == MOTE_MAX_NESTING) {
        mote_fatal_at(compiler, import->location, "imports are nested deeper than the limit of %d", MOTE_MAX_NESTING);
    }
    MoteError error;
    size_t size = 0;
    const char *bytes = mote_read_file(compiler, path, &size, &error);
    if (!bytes) {
        mote_error_at(compiler, import->location, "cannot import '%s': %s", path, error.message);
        gathering->whole = false;
        return;
    }
    SourceFile *file = mote_add_source(compiler, path, bytes, size);
    file->form = form_of(path);
    file->importer = import->location.file;
    file->imported_as = import->text;
    gather(gathering, file, depth + 1);
}

static void gather(Gathering *gathering, SourceFile *file, uint32_t depth) {
    Compiler *compiler = gathering->compiler;
    const char *path = mote_resolve_path(compiler, file, mote_base_name(file->path));
    List own = {0};
    *mote_name_entry(&compiler->heap, &gathering->seen, path) = gathering;
    gathering->whole &=
        file->form == MOTE_SOURCE_GRAPH ? mote_read_graph(compiler, file, &own) : mote_parse(compiler, file, &own);
    file->declarations = own;
    for (uint32_t i = 0; i < own.count; i++) {
        Syntax *declaration = own.items[i];
        if (declaration->kind == SYNTAX_IMPORT) {
            gather_import(gathering, declaration, depth);
        } else {
            mote_push(&compiler->heap, gathering->declarations, declaration);
        }
    }
}

bool mote_parse_with_imports(Compiler *compiler, SourceFile *file, List *declarations) {
    Gathering gathering = {.compiler = compiler, .declarations = declarations, .whole = true};
    gather(&gathering, file, 0);
    return gathering.whole;
}

List mote_parse_stock(Compiler *compiler) {
    List declarations = {0};
    for (const StockFile *stock = mote_stock_files(); stock->name; stock++) {
        SourceFile *file = mote_add_source(compiler, stock->name, stock->text, stock->size);
        file->is_stock = true;
        mote_parse(compiler, file, &declarations);
    }
    return declarations;
}
