// The files that --asset binds as shared assets.
#ifndef MOTE_CLI_SIMULATION_ASSET_FLAGS_H
#define MOTE_CLI_SIMULATION_ASSET_FLAGS_H

#include "cli/simulation/effect_file.h"
#include "mote/assets.h"

typedef struct AssetFlag {
    char *name;
    const char *path;
    MoteAsset *asset; // NULL until the file has been imported.
} AssetFlag;

typedef struct AssetFlags {
    AssetFlag *items;
    size_t count;
} AssetFlags;

// Checks the command line alone.
AssetFlags asset_flags_parse(const Arguments *arguments);
// Imports every file, and adds it to the effect's inputs. A name that the effect lacks, or a file that cannot be read,
// ends the command.
void asset_flags_require(AssetFlags *flags, EffectFile *file);
// Imports the files again, as after a reload, and prints their warnings. A file that fails keeps its old asset.
bool asset_flags_import(AssetFlags *flags, EffectFile *file, MoteError *error);
// Binds the assets to an instance, in the order of the flags. It skips the names that its effect does not have.
bool asset_flags_bind(const AssetFlags *flags, MoteWorld *world, MoteInstance instance, MoteError *error);
// Returns the file that is bound to a name, or NULL.
const char *asset_flags_path(const AssetFlags *flags, const char *name);
void asset_flags_release(AssetFlags *flags);

#endif
