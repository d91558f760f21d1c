// mote build: compiles an effect to a .mtfx file.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/commands/commands.h"
#include "cli/simulation/effect_file.h"
#include "cli/support/report.h"

// Prints a path with the escapes that Make needs.
static void print_make_path(FILE *stream, const char *path) {
    for (; *path; path++) {
        if (strchr(" #$", *path)) {
            fputc(*path == '$' ? '$' : '\\', stream);
        }
        fputc(*path, stream);
    }
}

// Writes the rule "output: inputs", as Make and Ninja read it.
static void write_depfile(const char *path, const char *output, const StringList *inputs) {
    FileContents rule = {0};
    FILE *stream = open_memstream(&rule.data, &rule.size);
    if (!stream) {
        fail("out of memory");
    }
    print_make_path(stream, output);
    fputc(':', stream);
    for (size_t i = 0; i < inputs->count; i++) {
        fputc(' ', stream);
        print_make_path(stream, inputs->items[i]);
    }
    fputc('\n', stream);
    if (fclose(stream) != 0) {
        fail("out of memory");
    }
    replace_file(path, rule.data, rule.size);
    free(rule.data);
}

static MoteTextureStorage flag_textures(const Arguments *arguments) {
    static const char *const words[] = {"baked", "embedded", "external"};
    const char *word = flag_value(arguments, "--textures");
    for (MoteTextureStorage storage = MOTE_TEXTURE_BAKED; storage <= MOTE_TEXTURE_EXTERNAL; storage++) {
        if (!word || strcmp(word, words[storage]) == 0) {
            return storage;
        }
    }
    fail_usage("--textures takes baked, embedded or external, not '%s'", word);
}

// Returns the absolute path of the folder that holds a file, or NULL if there is none. The caller frees it.
static char *real_folder_of(const char *path) {
    char *folder = path_beside(path, ".");
    char *real = realpath(folder, NULL);
    free(folder);
    return real;
}

// Returns the absolute path of the folder that external textures are named from, or NULL for that of the source. The
// caller frees it.
static char *flag_texture_root(const Arguments *arguments, const char *output) {
    const char *given = flag_value(arguments, "--texture-root");
    if (!given) {
        return is_standard_output(output) ? NULL : real_folder_of(output);
    }
    char *root = realpath(given, NULL);
    struct stat status;
    if (!root || stat(root, &status) != 0 || !S_ISDIR(status.st_mode)) {
        free(root);
        fail("--texture-root: '%s' is not a folder", given);
    }
    return root;
}

static int build(const Arguments *arguments) {
    const char *output = flag_value(arguments, "--output");
    const char *depfile = flag_value(arguments, "--depfile");
    if (!output) {
        fail_usage("build needs -o and a file to write, as in: %s", BUILD_COMMAND.example);
    }
    if (depfile && (strcmp(depfile, output) == 0 || is_same_file(depfile, output))) {
        fail_usage("-o and --depfile name the same file");
    }
    EffectOptions options = effect_options(arguments);
    options.skip_optimizer = flag_value(arguments, "--no-optimize") != NULL;
    options.skip_loading = true;
    options.textures = flag_textures(arguments);
    if (options.textures != MOTE_TEXTURE_EXTERNAL && flag_value(arguments, "--texture-root")) {
        fail_usage("--texture-root needs --textures external");
    }
    char *root = flag_texture_root(arguments, output);
    char *source_folder = real_folder_of(arguments->files[0]);
    options.texture_root = root;
    options.source_folder = source_folder;
    EffectFile file = effect_file_open(arguments->files[0], options);
    free(root);
    free(source_folder);
    if (!file.was_source && flag_value(arguments, "--textures")) {
        warn("'%s' is already compiled, so its textures stay as they are", file.path);
    }
    effect_file_require_output(&file, output);
    if (depfile) {
        effect_file_require_output(&file, depfile);
        write_depfile(depfile, output, &file.inputs);
    }
    replace_file(output, file.mtfx.data, file.mtfx.size);
    effect_file_close(&file);
    return EXIT_SUCCESS;
}

static const Flag FLAGS[] = {
    {"--output", "FILE", "the .mtfx to write, or - for standard output; required", "-o"},
    {"--depfile", "FILE", "also write the files that were read, as a rule for Make or Ninja", NULL},
    {"--textures", "MODE", "baked, embedded or external: how to store images that are only drawn", NULL},
    {"--texture-root", "FOLDER", "what external paths are relative to (default: the output's folder)", NULL},
    {"--no-optimize", NULL, "skip the optimiser, which changes no result", NULL},
    {0},
};
static const FlagGroup GROUP = {"Flags", FLAGS};

const Command BUILD_COMMAND = {
    .name = "build",
    .summary = "Compile an effect to the .mtfx file that a game loads",
    .details =
        "Imports and images are baked in. The same input gives the same bytes. An image that no program reads can\n"
        "instead be embedded, as the bytes of its file, or external, as its path and size.",
    .example = "mote build examples/fountain.mote -o fountain.mtfx",
    .files = ONE_FILE,
    .groups = {&GROUP, &COMPILER_FLAGS},
    .run = build,
};
