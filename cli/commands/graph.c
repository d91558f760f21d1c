// mote graph: writes an effect's node graph, or a picture of it.
#include <stdlib.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/simulation/effect_file.h"
#include "cli/support/report.h"

static MoteGraphFormat choose_format(const Arguments *arguments, const char *output) {
    const char *format = flag_value(arguments, "--format");
    if (format && strcmp(format, "json") != 0 && strcmp(format, "dot") != 0) {
        fail_usage("--format takes json or dot, not '%s'", format);
    }
    if (format) {
        return strcmp(format, "dot") == 0 ? MOTE_GRAPH_DOT : MOTE_GRAPH_JSON;
    }
    if (has_extension(output, ".dot") || has_extension(output, ".gv")) {
        return MOTE_GRAPH_DOT;
    }
    if (!has_extension(output, ".json") && !is_standard_output(output)) {
        fail_usage("cannot tell what to write to '%s': end its name in .json or .dot, or give --format", output);
    }
    return MOTE_GRAPH_JSON;
}

static int graph(const Arguments *arguments) {
    const char *input = arguments->files[0];
    const char *output = flag_value(arguments, "--output");
    output = output ? output : "-";
    MoteGraphDesc desc = {.format = choose_format(arguments, output),
                          .keep_imports = flag_value(arguments, "--keep-imports") != NULL};
    require_replaceable(output);
    char *folder = desc.format == MOTE_GRAPH_JSON ? relative_folder(input, output) : NULL;
    desc.source_folder = folder;
    EffectOptions options = effect_options(arguments);
    options.graph = &desc;
    EffectFile file = effect_file_open(input, options);
    effect_file_require_output(&file, output);
    replace_file(output, file.graph.data, file.graph.size);
    effect_file_close(&file);
    free(folder);
    return EXIT_SUCCESS;
}

static const Flag FLAGS[] = {
    {"--output", "FILE", "the .json or .dot to write; standard output by default", "-o"},
    {"--format", "json|dot", "what to write, if the name does not say", NULL},
    {"--keep-imports", NULL, "refer to imported files, instead of taking their declarations in", NULL},
    {0},
};
static const FlagGroup GROUP = {"Flags", FLAGS};

const Command GRAPH_COMMAND = {
    .name = "graph",
    .summary = "Write the node graph of a .mote or .json, or a picture of it for Graphviz",
    .details =
        "The graph gives the same results as the source. The paths in it are rewritten to hold from where it is\n"
        "saved, and an editor's data is kept.",
    .example = "mote graph examples/fountain.mote -o fountain.json",
    .files = ONE_FILE,
    .groups = {&GROUP, &COMPILER_FLAGS},
    .run = graph,
};
