// The effect that a command was given, in whichever form.
#ifndef MOTE_CLI_SIMULATION_EFFECT_FILE_H
#define MOTE_CLI_SIMULATION_EFFECT_FILE_H

#include "cli/support/files.h"
#include "cli/support/string_list.h"
#include "mote/compiler.h"
#include "mote/effect.h"

typedef struct EffectOptions {
    bool skip_optimizer;
    bool keep_position_and_age;
    bool hide_warnings;         // They have been shown before.
    const MoteGraphDesc *graph; // If set, the file gets a graph in place of an effect.
} EffectOptions;

typedef struct EffectFile {
    const char *path;
    EffectOptions options;
    MoteEffect *effect;
    FileContents mtfx;
    FileContents graph;
    bool was_source;
    StringList inputs; // `path`, and each file that it imports or bakes in.
    char *first_error; // As it was printed, if the file did not open.
} EffectFile;

// Prints errors and warnings. The file must be closed whether or not it succeeds.
bool effect_file_try_open(EffectFile *file, const char *path, EffectOptions options);
// The same, but exits on an error.
EffectFile effect_file_open(const char *path, EffectOptions options);
void effect_file_close(EffectFile *file);

// Fails unless `path` can be written, and is neither one of the effect's inputs nor named like source.
void effect_file_require_output(const EffectFile *file, const char *path);

// The table of that name, if its kind has a bit in `kinds`. Otherwise fails, saying that `flag` needs `noun`.
uint32_t effect_require_table(const MoteEffect *effect, const char *name, unsigned kinds, const char *flag,
                              const char *noun);

enum {
    EVENT_TABLES = 1u << MOTE_TABLE_EVENT,
    STATE_TABLES = 1u << MOTE_TABLE_EMITTER | 1u << MOTE_TABLE_GRID | 1u << MOTE_TABLE_TARGET,
};

#endif
