// mote build: compiles an effect to a .mtfx file.
#include <stdlib.h>
#include <string.h>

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
    EffectFile file = effect_file_open(arguments->files[0], options);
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
    {"--no-optimize", NULL, "skip the optimiser, which changes no result", NULL},
    {0},
};
static const FlagGroup GROUP = {"Flags", FLAGS};

const Command BUILD_COMMAND = {
    .name = "build",
    .summary = "Compile an effect to the .mtfx file that a game loads",
    .details = "Imports and images are baked in. The same input gives the same bytes.",
    .example = "mote build examples/fountain.mote -o fountain.mtfx",
    .files = ONE_FILE,
    .groups = {&GROUP, &COMPILER_FLAGS},
    .run = build,
};
