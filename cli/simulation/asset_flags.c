// Imports each file of --asset as the effect's declaration of that name would.
#include "cli/simulation/asset_flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"

enum {
    ASSET_TABLES = 1u << MOTE_TABLE_TEXTURE | 1u << MOTE_TABLE_FIELD | 1u << MOTE_TABLE_MESH | 1u << MOTE_TABLE_POINTS
};

AssetFlags asset_flags_parse(const Arguments *arguments) {
    AssetFlags flags = {.items = allocate(arguments->flag_count, sizeof(AssetFlag))};
    size_t cursor = 0;
    for (const char *text = NULL; (text = flag_next(arguments, "--asset", &cursor));) {
        size_t length = strcspn(text, "=");
        if (length == 0 || !text[length] || !text[length + 1]) {
            fail_usage("--asset takes NAME=FILE, such as Level=level.obj, not '%s'", text);
        }
        flags.items[flags.count++] = (AssetFlag){copy_prefix(text, length), text + length + 1, NULL};
    }
    return flags;
}

static uint32_t find_asset_table(const MoteEffect *effect, const char *name) {
    uint32_t index = mote_effect_find_table(effect, name);
    return index != MOTE_NONE && (unsigned)ASSET_TABLES >> mote_effect_table(effect, index)->kind & 1u ? index
                                                                                                       : MOTE_NONE;
}

// Puts the flag before the message of an error, and returns false.
static bool blame(const AssetFlag *flag, MoteError *error) {
    MoteError cause = *error;
    snprintf(error->message, sizeof error->message, "--asset %.100s: %.900s", flag->name, cause.message);
    return false;
}

static bool import(AssetFlag *flag, EffectFile *file, uint32_t table, MoteError *error) {
    char prefix[128];
    snprintf(prefix, sizeof prefix, "--asset %.100s: ", flag->name);
    MoteImportedAsset *imported = effect_file_import(file, table, flag->path, prefix, error);
    if (!imported) {
        return blame(flag, error);
    }
    MoteAsset *asset = imported->table.kind == MOTE_TABLE_TEXTURE
                           ? mote_asset_create_from_texture(&imported->texture, NULL, error)
                           : mote_asset_create_from_table(&imported->table, NULL, error);
    mote_imported_asset_destroy(imported);
    if (!asset) {
        return blame(flag, error);
    }
    mote_asset_release(flag->asset);
    flag->asset = asset;
    return true;
}

bool asset_flags_import(AssetFlags *flags, EffectFile *file, MoteError *error) {
    bool imported = true;
    for (size_t i = 0; imported && i < flags->count; i++) {
        uint32_t table = find_asset_table(file->effect, flags->items[i].name);
        imported = table == MOTE_NONE || import(&flags->items[i], file, table, error);
    }
    return imported;
}

void asset_flags_require(AssetFlags *flags, EffectFile *file) {
    for (size_t i = 0; i < flags->count; i++) {
        effect_require_table(file->effect, flags->items[i].name, ASSET_TABLES, "--asset",
                             "texture, field, mesh or point cloud");
    }
    MoteError error;
    require(asset_flags_import(flags, file, &error), &error);
}

bool asset_flags_bind(const AssetFlags *flags, MoteWorld *world, MoteInstance instance, MoteError *error) {
    for (const AssetFlag *flag = flags->items; flag < flags->items + flags->count; flag++) {
        if (find_asset_table(mote_instance_effect(world, instance), flag->name) != MOTE_NONE &&
            !mote_instance_bind_asset(world, instance, flag->name, flag->asset, error)) {
            return blame(flag, error);
        }
    }
    return true;
}

const char *asset_flags_path(const AssetFlags *flags, const char *name) {
    const char *path = NULL;
    for (size_t i = 0; i < flags->count; i++) {
        path = strcmp(flags->items[i].name, name) == 0 ? flags->items[i].path : path;
    }
    return path;
}

void asset_flags_release(AssetFlags *flags) {
    for (size_t i = 0; i < flags->count; i++) {
        free(flags->items[i].name);
        mote_asset_release(flags->items[i].asset);
    }
    free(flags->items);
}
