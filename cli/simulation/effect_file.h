// Opens the effect that a subcommand was given, whether it is source, a node graph, assembly or compiled.
#ifndef MOTE_CLI_SIMULATION_EFFECT_FILE_H
#define MOTE_CLI_SIMULATION_EFFECT_FILE_H

#include "cli/support/arguments.h"
#include "cli/support/files.h"
#include "cli/support/quota.h"
#include "cli/support/string_list.h"
#include "mote/compiler.h"
#include "mote/effect.h"

typedef struct EffectOptions {
    bool skip_optimizer;
    bool keep_position_and_age;
    bool skip_loading;   // Source is compiled but not loaded, which would unpack its images. `effect` then stays NULL.
    size_t memory_limit; // The most memory for compiling, or 0 for no limit.
    size_t load_limit;   // The most memory for the loaded effect, or 0 for no limit.
    bool hide_warnings;  // An earlier compilation of the file has shown the warnings.
    MoteTextureStorage textures; // These three are as in MoteCompileDesc.
    const char *texture_root;
    const char *source_folder;
    const MoteGraphDesc *graph; // If this is set, opening produces `graph` instead of an effect.
} EffectOptions;

// The flags of a subcommand that compiles but does not simulate.
extern const FlagGroup COMPILER_FLAGS;

// Returns --memory-limit in bytes, or its default.
size_t flag_memory_limit(const Arguments *arguments);
// Returns the limit for what the command holds beside a world, such as the effect. The leeway is for what a world does
// not count, so that an effect whose assets fit in the world can be loaded.
size_t limit_with_leeway(size_t limit);
// Returns the options of a subcommand that has COMPILER_FLAGS.
EffectOptions effect_options(const Arguments *arguments);
// Returns the options of a subcommand that simulates. There --memory-limit is chosen for the world, and may be far less
// than the compiler needs for an ordinary effect, so compiling gets at least a minimum.
EffectOptions effect_options_for_simulation(const Arguments *arguments);

typedef struct EffectFile {
    const char *path;
    EffectOptions options;
    MoteEffect *effect;
    Quota *quota;           // The memory of `effect`.
    FileContents mtfx;      // The compiled bytes of the effect.
    FileContents graph;     // The node graph, if the options asked for one.
    MoteBytes compiled;     // The compiler's result, which `mtfx` or `graph` points to.
    bool was_source;        // The file was not a .mtfx, so it can be compiled again with other options.
    StringList inputs;      // The file's own path, and every file that it imports or bakes in.
    StringList asset_names; // The tables whose declarations name a file, if the effect was compiled from source.
    StringList asset_paths; // The file of each.
    char *first_error;      // The first error that was printed, or NULL.
} EffectFile;

// Opens the file, and prints its errors and warnings. The caller must close `file` even if this fails.
bool effect_file_try_open(EffectFile *file, const char *path, EffectOptions options);
// Opens the file like effect_file_try_open, but exits on an error.
EffectFile effect_file_open(const char *path, EffectOptions options);
void effect_file_close(EffectFile *file);

// Returns the file that a table's declaration names, or NULL if it names none or the effect came compiled.
const char *effect_file_asset_path(const EffectFile *file, const char *name);
// Imports the file at `path` as the declaration of a table would, and adds whatever it reads to the inputs. Warnings
// are printed after `warning_prefix`, unless that is NULL.
MoteImportedAsset *effect_file_import(EffectFile *file, uint32_t table, const char *path, const char *warning_prefix,
                                      MoteError *error);

// Fails unless `path` can be written, and is neither one of the effect's inputs nor named like source.
void effect_file_require_output(const EffectFile *file, const char *path);

// Returns the index of the table called `name`, whose kind must have its bit set in `kinds`. Otherwise it fails with a
// message about `flag`, in which `noun` describes those kinds.
uint32_t effect_require_table(const MoteEffect *effect, const char *name, unsigned kinds, const char *flag,
                              const char *noun);

// These are sets of table kinds, with one bit for each MoteTableKind.
enum {
    EVENT_TABLES = 1u << MOTE_TABLE_EVENT,
    STATE_TABLES = 1u << MOTE_TABLE_EMITTER | 1u << MOTE_TABLE_GRID | 1u << MOTE_TABLE_TARGET,
};

#endif
