// Chooses an importer by the kind of table and the file's extension, and holds what all importers share.
#include "compiler/import/import.h"

#include <assert.h>

bool mote_import_error(const Import *import, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = mote_format_list(&import->compiler->heap, format, arguments);
    va_end(arguments);
    mote_error_at(import->compiler, import->location, "cannot read '%s': %s", import->path, cause);
    return false;
}

typedef struct ImportWarning {
    const char *format;
    const char *text;
} ImportWarning;

void mote_import_warning(const Import *import, const char *format, ...) {
    for (uint32_t i = 0; i < import->warnings->count; i++) {
        if (((const ImportWarning *)import->warnings->items[i])->format == format) {
            return;
        }
    }
    Heap *heap = &import->compiler->import_heap;
    va_list arguments;
    va_start(arguments, format);
    ImportWarning warning = {format, mote_format_list(heap, format, arguments)};
    va_end(arguments);
    mote_push(heap, import->warnings, mote_copy(heap, &warning, sizeof warning));
}

static void report_warnings(const Import *import) {
    const char *text = "";
    for (uint32_t i = 0; i < import->warnings->count; i++) {
        const ImportWarning *warning = import->warnings->items[i];
        text = mote_format(&import->compiler->import_heap, "%s%s%s", text, i > 0 ? "; also, " : "", warning->text);
    }
    if (*text) {
        mote_warning_at(import->compiler, import->location, "in '%s': %s", import->path, text);
    }
}

bool mote_set_asset_shape(const Import *import, uint32_t dimensions, const uint32_t size[3],
                          const MoteVariable *columns, uint32_t column_count) {
    assert(dimensions >= 1 && dimensions <= 3 && column_count > 0);
    Heap *heap = &import->compiler->heap;
    MoteTable *table = import->table;
    uint64_t rows = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        table->size[axis] = size[axis];
        rows *= size[axis];
        if (rows > MOTE_MAX_ROWS) {
            return mote_import_error(import, "it has more elements than the limit of %d", MOTE_MAX_ROWS);
        }
    }
    table->dimensions = dimensions;
    table->capacity = (uint32_t)rows;
    MoteVariable *variables = mote_copy(heap, columns, column_count * sizeof *columns);
    if (!mote_layout_pack(&table->layout, variables, column_count, &heap->arena)) {
        longjmp(*heap->escape, ESCAPE_MEMORY);
    }
    return true;
}

uint32_t *mote_allocate_asset(const Import *import, uint32_t dimensions, const uint32_t size[3],
                              const MoteVariable *columns, uint32_t column_count) {
    MoteTable *table = import->table;
    if (!mote_set_asset_shape(import, dimensions, size, columns, column_count)) {
        return NULL;
    }
    uint32_t *data = mote_new_array(&import->compiler->heap, table->capacity, table->layout.slot_count * sizeof *data);
    table->data = data;
    return data;
}

void mote_make_column_optional(const Import *import, const char *name) {
    mote_push(&import->compiler->heap, import->optional_columns, (char *)name);
}

void mote_name_surfaces(const Import *import, List names) {
    if (!import->asset || names.count == 0) {
        return;
    }
    Heap *heap = &import->compiler->heap;
    const char **copies = mote_new_array(heap, names.count, sizeof *copies);
    for (uint32_t i = 0; i < names.count; i++) {
        copies[i] = mote_storable_name(heap, names.items[i]);
    }
    import->asset->surface_names = copies;
    import->asset->surface_count = names.count;
}

const char *mote_check_lfs_pointer(const char *bytes) {
    static const char pointer[] = "version https://git-lfs";
    return strncmp(bytes, pointer, sizeof pointer - 1) == 0
               ? "it is a Git LFS pointer; run 'git lfs pull' to fetch the file itself"
               : NULL;
}

uint64_t mote_load_bytes(const char *bytes, size_t size, bool big_endian) {
    assert(size <= sizeof(uint64_t));
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number = number << 8U | (uint8_t)bytes[big_endian ? i : size - 1 - i];
    }
    return number;
}

bool mote_is_padding(const char *bytes, size_t size, size_t record_size) {
    size_t fillers = 0;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\0' || bytes[i] == '\x1a') {
            fillers++;
        } else if (!strchr(" \t\r\n", bytes[i])) {
            return false;
        }
    }
    return fillers == 0 || fillers < record_size;
}

// A binary file can give a NaN any sign and payload, and so can arithmetic on a mesh.
void mote_complete_asset(const MoteTable *table, MoteTexture *texture) {
    for (uint32_t slot = 0; table->data && slot < table->layout.slot_count; slot++) {
        for (uint32_t row = 0; table->layout.scalars[slot] == MOTE_FLOAT && row < table->capacity; row++) {
            uint32_t *word = (uint32_t *)&table->data[(size_t)slot * table->capacity + row];
            *word = mote_canonical_float(*word);
        }
    }
    if (table->kind == MOTE_TABLE_TEXTURE) {
        memcpy(texture->size, table->size, sizeof texture->size);
        texture->data = table->data;
        texture->path = "";
    }
}

static bool import_by_extension(const Import *import) {
    static const struct {
        MoteTableKind kind;
        const char *extension;
        bool (*read)(const Import *import);
    } importers[] = {
        {MOTE_TABLE_FIELD, ".fga", mote_import_fga},     {MOTE_TABLE_FIELD, ".vf", mote_import_vf},
        {MOTE_TABLE_MESH, ".obj", mote_import_obj},      {MOTE_TABLE_MESH, ".ply", mote_import_ply},
        {MOTE_TABLE_MESH, ".gltf", mote_import_scene},   {MOTE_TABLE_MESH, ".glb", mote_import_scene},
        {MOTE_TABLE_MESH, ".fbx", mote_import_scene},    {MOTE_TABLE_POINTS, ".pcache", mote_import_pcache},
        {MOTE_TABLE_POINTS, ".ply", mote_import_ply},    {MOTE_TABLE_POINTS, ".obj", mote_import_obj},
        {MOTE_TABLE_POINTS, ".gltf", mote_import_scene}, {MOTE_TABLE_POINTS, ".glb", mote_import_scene},
        {MOTE_TABLE_POINTS, ".fbx", mote_import_scene},
    };
    const char *choices = "";
    for (size_t i = 0; i < sizeof importers / sizeof *importers; i++) {
        if (importers[i].kind != import->table->kind) {
            continue;
        }
        if (mote_has_extension(import->path, importers[i].extension)) {
            return importers[i].read(import);
        }
        choices = mote_format(&import->compiler->import_heap, "%s%s%s", choices, *choices ? " or " : "",
                              importers[i].extension);
    }
    return mote_import_error(import, "'%s' takes a %s file", mote_keyword(MOTE_DECLARATION_TABLE, import->table->kind),
                             choices);
}

static bool read_and_import(Import *import) {
    Compiler *compiler = import->compiler;
    bool is_image = mote_table_is(import->table, MOTE_TRAIT_IMAGE);
    bool may_embed = is_image && compiler->desc.textures == MOTE_TEXTURE_EMBEDDED;
    MoteError error;
    if (!import->bytes) {
        Heap *heap = may_embed ? &compiler->heap : &compiler->file_heap;
        import->bytes = mote_read_file(compiler, heap, import->path, &import->size, &error);
    }
    if (!import->bytes) {
        return mote_import_error(import, "%s", error.message);
    }
    if (may_embed) {
        if (import->size > INT32_MAX) {
            return mote_import_error(import, "it is too large to embed; the limit is 2 GiB");
        }
        import->texture->bytes = import->bytes;
        import->texture->byte_count = (uint32_t)import->size;
    }
    const char *flaw = mote_check_lfs_pointer(import->bytes);
    if (flaw) {
        return mote_import_error(import, "%s", flaw);
    }
    return is_image ? mote_import_image(import) : import_by_extension(import);
}

bool mote_import_asset(Import *import, SourceLocation location) {
    Compiler *compiler = import->compiler;
    import->location = location;
    import->path = compiler->import_path = mote_resolve_path(compiler, location.file, import->settings.file);
    import->warnings = mote_new(&compiler->import_heap, sizeof *import->warnings);
    bool imported = read_and_import(import);
    if (imported) {
        mote_complete_asset(import->table, import->texture);
        report_warnings(import);
    }
    mote_release_import(compiler);
    return imported;
}
