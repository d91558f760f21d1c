// Imports one asset file outside any effect, for mote_import. The result owns the compilation's heap.
#include "compiler/import/import.h"
#include "vm/float_mode.h"

typedef struct OwnedAsset {
    MoteImportedAsset asset; // It is the first member, so that the caller's pointer leads back here.
    MoteArena arena;
} OwnedAsset;

static void complete_texture(Compiler *compiler, MoteImportedAsset *asset, bool keep_8_bit) {
    MoteTexture *texture = &asset->texture;
    texture->hash = mote_texture_hash(texture);
    if (texture->levels && !keep_8_bit) {
        texture->data = asset->table.data = mote_widen_levels(texture, &compiler->heap.arena);
        texture->levels = NULL;
        if (!texture->data) {
            longjmp(compiler->escape, ESCAPE_MEMORY);
        }
    }
}

static OwnedAsset *import_file(Compiler *compiler, const MoteImportDesc *desc) {
    static const SourceFile file = {.path = "", .text = "", .is_asset = true};
    OwnedAsset *owned = mote_new(&compiler->heap, sizeof *owned);
    MoteImportedAsset *asset = &owned->asset;
    asset->table = (MoteTable){.name = "", .kind = desc->kind, .emitter = MOTE_NONE};
    Import import = {.compiler = compiler,
                     .table = &asset->table,
                     .texture = &asset->texture,
                     .asset = asset,
                     .optional_columns = &(List){0},
                     .settings = {desc->path ? desc->path : "asset", desc->color_space != MOTE_COLOR_LINEAR},
                     .states_srgb = desc->color_space != MOTE_COLOR_AS_TAGGED,
                     .bytes = desc->bytes ? mote_copy(&compiler->file_heap, desc->bytes, desc->size) : NULL,
                     .size = desc->size};
    if (mote_import_asset(&import, (SourceLocation){.file = &file}) && desc->kind == MOTE_TABLE_TEXTURE) {
        complete_texture(compiler, asset, desc->keep_8_bit);
    }
    return owned;
}

static OwnedAsset *import_and_report(Compiler *compiler, const MoteImportDesc *desc, MoteError *error) {
    if (setjmp(compiler->escape) != 0) {
        return mote_fail_memory_null(error);
    }
    OwnedAsset *owned = import_file(compiler, desc);
    return mote_report_diagnostics(compiler, error) ? owned : NULL;
}

static bool check_desc(const MoteImportDesc *desc, MoteError *error) {
    if ((uint32_t)desc->kind >= MOTE_TABLE_KIND_COUNT || !(mote_table_kind(desc->kind)->traits & MOTE_TRAIT_IMPORTED)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "only a texture, field, mesh or point cloud can be imported");
    }
    if (!desc->path && !desc->bytes) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "an import needs bytes or a path");
    }
    if ((uint32_t)desc->color_space > MOTE_COLOR_LINEAR) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "there is no MoteColorSpace %u", (uint32_t)desc->color_space);
    }
    return mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteImportDesc", error);
}

MoteImportedAsset *mote_import(const MoteImportDesc *desc, MoteError *error) {
    if (!check_desc(desc, error)) {
        return NULL;
    }
    Compiler compiler = {.desc = {.files = desc->files,
                                  .report = desc->report,
                                  .report_context = desc->report_context,
                                  .allocator = desc->allocator,
                                  .memory_limit = desc->memory_limit}};
    mote_begin_compiling(&compiler);
    MoteFloatMode mode = mote_float_mode_enter();
    OwnedAsset *owned = import_and_report(&compiler, desc, error);
    mote_float_mode_leave(mode);
    if (owned) {
        owned->arena = compiler.heap.arena;
        owned->arena.allocator = compiler.budget.host; // The asset outlives the budget.
        compiler.heap.arena = (MoteArena){0};
    }
    mote_end_compiling(&compiler, owned != NULL, error);
    return owned ? &owned->asset : NULL;
}

void mote_imported_asset_destroy(MoteImportedAsset *asset) {
    if (asset) {
        mote_arena_release(&((OwnedAsset *)asset)->arena);
    }
}
