// mote modules: lists the stock modules, describes some of them, or prints their page of the manual.
#include <stdlib.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/support/name_matcher.h"
#include "cli/support/report.h"
#include "cli/support/string_list.h"
#include "mote/compiler.h"

enum { LINE_WIDTH = 100, NAME_WIDTH = 24 };

static const char INTRODUCTION[] =
    "# Stock modules\n"
    "\n"
    "Every effect can call these modules with no import. `mote modules` lists them, and `mote modules --markdown` "
    "makes\n"
    "this page from the comments in [their source](../compiler/modules), which is in [the language](language.md).\n"
    "\n"
    "```mote\n"
    "curve float4 Cooling = { 0: float4(4, 3, 1, 1), 1: float4(1, 0.1, 0, 0) };\n"
    "\n"
    "emitter Sparks {\n"
    "    emitter_update {\n"
    "        EmitterState(duration: 2, loops: 0);\n"
    "        SpawnBurst(count: 200);\n"
    "    }\n"
    "    particle_spawn {\n"
    "        Particles.Lifetime = random(1, 2);\n"
    "        Particles.Size = 0.05;\n"
    "        SphereLocation(radius: 0.1, center: float3(0, 1, 0));\n"
    "        AddVelocityInCone(speed: random(2, 5), angle: radians(40));\n"
    "    }\n"
    "    particle_update {\n"
    "        Gravity();\n"
    "        Drag(coefficient: 0.5);\n"
    "        SolveForcesAndVelocity();\n"
    "        CollidePlane(bounce: 0.4, friction: 0.3) as Floor;\n"
    "        if (Output.Floor.Speed > 5) kill;\n"
    "        ColorOverLife(colors: Cooling);\n"
    "    }\n"
    "    render sprites(blend: additive) { }\n"
    "}\n"
    "```\n"
    "\n"
    "An input takes any expression, such as `random(1, 2)` or `Fade(Particles.NormalizedAge)`. It is evaluated each "
    "time\n"
    "the module runs, so for a random value that a particle keeps, set an attribute in `particle_spawn` and pass "
    "that.\n"
    "What a constant input turns off costs nothing. An effect's own module hides a stock module of the same name.\n";

static void print_signature(const MoteModule *module) {
    int indent = printf("%s(", module->name);
    int column = indent;
    for (uint32_t i = 0; i < module->input_count; i++) {
        const MoteModulePin *input = &module->inputs[i];
        char text[LINE_WIDTH];
        int width = snprintf(text, sizeof text, "%s %s%s%s", input->type, input->name, input->value ? " = " : "",
                             input->value ? input->value : "");
        if (i > 0 && column + width > LINE_WIDTH) {
            printf(",\n%*s", indent, "");
            column = indent;
        } else if (i > 0) {
            column += printf(", ");
        }
        column += printf("%s", text);
    }
    puts(")");
}

static void print_outputs(const MoteModule *module, const char *opener, const char *quote) {
    for (uint32_t i = 0; i < module->output_count; i++) {
        const MoteModulePin *output = &module->outputs[i];
        printf("%s%s%s%s Output.%s%s%s%s\n", i == 0 ? "\n" : "", opener, quote, output->type, output->name, quote,
               *output->description ? ": " : "", output->description);
    }
}

typedef struct ModuleListing {
    char group[64];     // The group of the module that was printed last.
    const char *wanted; // The name of the module to describe.
    bool is_found;
    NameMatcher matcher;
    StringList names; // The names seen so far, which `matcher` points into.
} ModuleListing;

static bool begins_group(ModuleListing *listing, const MoteModule *module) {
    bool begins = strcmp(listing->group, module->group) != 0;
    snprintf(listing->group, sizeof listing->group, "%s", module->group);
    return begins;
}

static void print_markdown(void *listing, const MoteModule *module) {
    if (begins_group(listing, module)) {
        printf("\n## %s\n\n%s\n", module->group, module->group_description);
    }
    printf("\n### %s\n\n```\n", module->name);
    print_signature(module);
    printf("```\n\n%s\n", module->description);
    print_outputs(module, "- ", "`");
}

// Prints the module's name, and its description up to the end of the first clause.
static void print_summary(void *context, const MoteModule *module) {
    ModuleListing *listing = context;
    const char *gap = *listing->group ? "\n" : "";
    if (begins_group(listing, module)) {
        printf("%s%s\n", gap, module->group);
    }
    printf("  %-*s", NAME_WIDTH, module->name);
    for (const char *at = module->description; *at && !(strchr(".:;", *at) && strchr(" \n", at[1])); at++) {
        if (*at != '`') {
            putchar(*at == '\n' ? ' ' : *at);
        }
    }
    putchar('\n');
}

static void print_if_wanted(void *context, const MoteModule *module) {
    ModuleListing *listing = context;
    string_list_append(&listing->names, module->name);
    name_matcher_add(&listing->matcher, listing->names.items[listing->names.count - 1]);
    if (strcmp(module->name, listing->wanted) == 0) {
        listing->is_found = true;
        print_signature(module);
        printf("\n%s\n", module->description);
        print_outputs(module, "  ", "");
        printf("\n%s: %s\n", module->group, module->group_description);
    }
}

static void list(MoteModuleVisitor *visit, ModuleListing *listing) {
    MoteError error;
    require(mote_list_modules(NULL, visit, listing, &error), &error);
}

static int describe(const char *name) {
    ModuleListing listing = {.wanted = name, .matcher.typed = name};
    list(print_if_wanted, &listing);
    if (!listing.is_found) {
        print_error("there is no stock module '%s'; %s", name,
                    listing.matcher.nearest ? name_matcher_advice(&listing.matcher) : "'mote modules' lists them");
    }
    string_list_release(&listing.names);
    return listing.is_found ? EXIT_SUCCESS : EXIT_USAGE;
}

static int print_modules(const Arguments *arguments) {
    bool is_page = flag_value(arguments, "--markdown") != NULL;
    if (arguments->file_count + is_page > 1) {
        fail_usage("modules takes one name or --markdown, as in: %s", MODULES_COMMAND.example);
    }
    if (arguments->file_count > 0) {
        return describe(arguments->files[0]);
    }
    fputs(is_page ? INTRODUCTION : "", stdout);
    list(is_page ? print_markdown : print_summary, &(ModuleListing){0});
    return EXIT_SUCCESS;
}

static const Flag FLAGS[] = {{"--markdown", NULL, "Print the manual's page, which has all of them in full", NULL}, {0}};

const Command MODULES_COMMAND = {
    .name = "modules",
    .summary = "List the stock modules, or describe one",
    .example = "mote modules CollidePlane",
    .files = OPTIONAL_NAME,
    .groups = {&(const FlagGroup){"Flags", FLAGS}},
    .run = print_modules,
};
