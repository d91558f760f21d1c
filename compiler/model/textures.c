// Textures whose texels are not in the effect. The compilation's options can embed an imported texture or make it
// external, and a declaration can state that form itself, as the disassembler does.
#include "compiler/model/model.h"
#include "vm/texture.h"

// Evaluates the column that holds an embedded file.
static bool resolve_file(Model *model, const Syntax *declaration, MoteTexture *texture) {
    const Syntax *column = declaration->items.count == 1 ? declaration->items.items[0] : NULL;
    const MoteType type = {MOTE_INT, 1};
    size_t count = ((size_t)texture->byte_count + sizeof(uint32_t) - 1) / sizeof(uint32_t);
    if (!column || !mote_streq(column->name, MOTE_FILE_COLUMN) || !mote_type_equal(column->type, type) ||
        !column->value || column->value->items.count != count || count == 0) {
        mote_error_at(model->compiler, declaration->location,
                      "an embedded texture holds just an 'int %s', with a value for every four of its 'bytes'",
                      MOTE_FILE_COLUMN);
        return false;
    }
    uint8_t *bytes = mote_new_array(&model->compiler->heap, count, sizeof(uint32_t));
    texture->bytes = bytes;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = 0;
        model->evaluate(model, column->value->items.items[i], &type, &word, 1);
        for (size_t byte = 0; byte < sizeof word; byte++, word <<= 8U) {
            *bytes++ = (uint8_t)(word >> 24U);
        }
    }
    return true;
}

bool mote_resolve_unbaked_texture(Model *model, Table *table) {
    Compiler *compiler = model->compiler;
    const Syntax *syntax = table->symbol->syntax;
    MoteTexture *texture = &model->effect->assets[table->index].texture;
    uint32_t earlier_errors = compiler->error_count;
    texture->storage = MOTE_TEXTURE_EXTERNAL; // This makes the holder take the settings of an unbaked texture.
    mote_resolve_settings(model, syntax, mote_table_holder(model->effect, table->record, NULL));
    if (compiler->error_count > earlier_errors) {
        return false;
    }
    if (texture->storage == MOTE_TEXTURE_BAKED) {
        mote_error_at(compiler, syntax->location, "a baked texture has a 'file' or its texels, and no 'storage'");
        return false;
    }
    bool is_embedded = texture->storage == MOTE_TEXTURE_EMBEDDED;
    if (!is_embedded && (syntax->items.count > 0 || texture->byte_count > 0 || !*texture->path)) {
        mote_error_at(compiler, syntax->location,
                      "an external texture has a 'path' that is not empty, and no contents");
        return false;
    }
    if (is_embedded && !resolve_file(model, syntax, texture)) {
        return false;
    }
    texture->size[0] = table->record->size[0];
    texture->size[1] = table->record->size[1];
    texture->hash = mote_find_argument(syntax, "hash") ? texture->hash : mote_texture_hash(texture);
    return true;
}

// Returns the path that the effect stores for an external texture.
static const char *external_path(Compiler *compiler, const Syntax *file) {
    const MoteCompileDesc *desc = &compiler->desc;
    const SourceFile *source = file->location.file;
    const char *path = mote_rebase_path(compiler, desc->texture_root ? desc->source_folder : NULL, source, file->text);
    if (desc->texture_root) {
        path = desc->source_folder ? path : mote_resolve_path(compiler, source, file->text);
        path = mote_relative_path(compiler, desc->texture_root, path);
    }
    if (!path) {
        mote_error_at(compiler, file->location,
                      "cannot tell the way here from the texture root '%s'; give it and the source's folder in full",
                      desc->texture_root);
        return "";
    }
    if (!mote_streq(path, mote_storable_name(&compiler->heap, path))) {
        mote_error_at(compiler, file->location,
                      "the path of an external texture has at most %d bytes, and no control character", MOTE_MAX_NAME);
    }
    return path;
}

void mote_choose_texture_storage(Model *model) {
    Compiler *compiler = model->compiler;
    MoteTextureStorage storage = compiler->desc.textures;
    for (uint32_t i = 0; storage != MOTE_TEXTURE_BAKED && i < model->tables.count; i++) {
        const Table *table = model->tables.items[i];
        const Syntax *file = mote_find_argument(table->symbol->syntax, "file");
        if (table->record->kind != MOTE_TABLE_TEXTURE || !file || mote_table_is_read(model->effect, i)) {
            continue;
        }
        if (model->effect->version == MOTE_FIRST_VERSION) {
            mote_warning_at(compiler, file->location, "this texture is baked, unless the assembly has 'version 2;'");
            continue;
        }
        MoteTexture *texture = &model->effect->assets[i].texture;
        texture->storage = storage;
        texture->hash = mote_texture_hash(texture);
        texture->path = storage == MOTE_TEXTURE_EXTERNAL
                            ? external_path(compiler, file)
                            : mote_storable_name(&compiler->heap, mote_base_name(file->text));
    }
}
