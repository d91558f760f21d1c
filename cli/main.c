// The entry point of the mote command. It finds the subcommand, prints help, and runs the subcommand.
//
// Includes run one way between the folders: commands/ (one file for each subcommand), then view/ (drawing) and
// report/ (the built-in effects of `devices --check`), then simulation/ (effects and worlds), then support/ (arguments,
// files and messages). The command uses the libraries only through their public headers. Unlike the libraries, it
// prints its errors and exits where they occur.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/support/memory.h"
#include "cli/support/name_matcher.h"
#include "cli/support/report.h"

// The overview lists the subcommands in this order.
static const Command *const COMMANDS[] = {
    &RUN_COMMAND,   &PLAY_COMMAND,    &RENDER_COMMAND,  &BENCH_COMMAND,     &COMPARE_COMMAND,
    &CHECK_COMMAND, &BUILD_COMMAND,   &DISASM_COMMAND,  &GRAPH_COMMAND,     &TRANSLATE_COMMAND,
    &INFO_COMMAND,  &DEVICES_COMMAND, &MODULES_COMMAND, &OPERATORS_COMMAND,
};

enum { COMMAND_COUNT = sizeof COMMANDS / sizeof COMMANDS[0] };

static void print_overview(FILE *stream) {
    fputs("Mote compiles, simulates and draws particle effects.\n\nUsage: mote COMMAND [FILE] [FLAG...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        fprintf(stream, "  %-11s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    }
    fprintf(stream,
            "\nA FILE is an effect: source (.mote), a node graph (.json), assembly (.mtasm) or compiled (.mtfx).\n"
            "'mote COMMAND --help' lists a command's flags, and 'mote --version' prints the version.\n\n"
            "Example:\n  %s\n",
            RUN_COMMAND.example);
}

static void print_flag(const Flag *flag) {
    char form[64];
    snprintf(form, sizeof form, "%s%s%s %s", flag->alias ? flag->alias : "", flag->alias ? ", " : "", flag->name,
             flag->value ? flag->value : "");
    printf("  %-26s %s\n", form, flag->help);
}

static void print_help(const Command *command) {
    static const char *const files[] = {
        [NO_FILE] = "", [ONE_FILE] = " FILE", [MANY_FILES] = " FILE...", [OPTIONAL_NAME] = " [NAME]"};
    printf("Usage: mote %s%s%s\n\n%s.\n", command->name, files[command->files], command->groups[0] ? " [FLAG...]" : "",
           command->summary);
    if (command->details) {
        printf("%s\n", command->details);
    }
    for (const FlagGroup *const *group = command->groups; *group; group++) {
        printf("\n%s:\n", (*group)->title);
        for (const Flag *flag = (*group)->flags; flag->name; flag++) {
            print_flag(flag);
        }
    }
    printf("\nExample:\n  %s\n", command->example);
}

static const Command *find_command(const char *name) {
    NameMatcher matcher = {.typed = name};
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(name, COMMANDS[i]->name) == 0) {
            return COMMANDS[i];
        }
        name_matcher_add(&matcher, COMMANDS[i]->name);
    }
    if (strchr(name, '.')) {
        fail_usage("the command comes before the file, as in: mote run %s", name);
    }
    name_matcher_add(&matcher, "--help");
    name_matcher_add(&matcher, "--version");
    fail_usage("there is no command '%s'; %s", name, name_matcher_advice(&matcher));
}

static bool is_help_flag(const char *word) { return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0; }

static int run_command(const Command *command, char *const *words, size_t count) {
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (is_help_flag(words[i])) {
            print_help(command);
            return EXIT_SUCCESS;
        }
    }
    Arguments arguments = arguments_parse(command, words, count);
    int status = command->run(&arguments);
    arguments_release(&arguments);
    return status;
}

int main(int argc, char **argv) {
    // With SIGXFSZ ignored, a write past the file size limit fails like any other write, and its temporary file is
    // removed.
    (void)signal(SIGXFSZ, SIG_IGN);
    // Messages are printed in pieces. Line buffering keeps the messages of a parallel build from mixing.
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    return_large_blocks();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }

    int status = EXIT_SUCCESS;
    if (strcmp(argv[1], "--version") == 0) {
        puts("mote " MOTE_VERSION);
    } else if (!is_help_flag(argv[1]) && strcmp(argv[1], "help") != 0) {
        status = run_command(find_command(argv[1]), argv + 2, (size_t)argc - 2);
    } else if (argc > 2 && !is_help_flag(argv[2])) {
        print_help(find_command(argv[2]));
    } else {
        print_overview(stdout);
    }
    flush_output();
    return status;
}
