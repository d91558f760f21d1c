// The description of a subcommand, and the parser that sorts its command line into files and flags.
//
// Parsing checks only the form of the command line. A flag's value is converted and checked when the subcommand asks
// for it. Every mistake ends in fail_usage.
#ifndef MOTE_CLI_SUPPORT_ARGUMENTS_H
#define MOTE_CLI_SUPPORT_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Flag {
    const char *name;  // The full spelling, such as "--steps".
    const char *value; // The placeholder for the value in the help, or NULL if the flag takes no value.
    const char *help;
    const char *alias; // A short spelling such as "-o", or NULL.
} Flag;

// A titled section of the help. Several subcommands may point to the same group.
typedef struct FlagGroup {
    const char *title;
    const Flag *flags; // The array ends with a flag whose name is NULL.
} FlagGroup;

typedef struct ParsedFlag {
    const Flag *flag;
    const char *value;   // The empty string if the flag takes no value.
    size_t files_before; // The number of files that precede it on the command line.
} ParsedFlag;

typedef struct Arguments {
    const char **files;
    size_t file_count;
    ParsedFlag *flags; // The flags, in command-line order.
    size_t flag_count;
} Arguments;

// The positional arguments that a subcommand takes.
typedef enum FileCount { NO_FILE, ONE_FILE, MANY_FILES, OPTIONAL_NAME } FileCount;

enum { MAX_FLAG_GROUPS = 4 };

typedef struct Command {
    const char *name;
    const char *summary;
    const char *details; // Further text for the subcommand's help page, or NULL.
    const char *example;
    FileCount files;
    const FlagGroup *groups[MAX_FLAG_GROUPS + 1]; // The array ends with NULL.
    int (*run)(const Arguments *arguments);       // Returns the exit status.
} Command;

// Parses the words that follow the subcommand's name. The result points into `words`.
Arguments arguments_parse(const Command *command, char *const *words, size_t count);
void arguments_release(Arguments *arguments);

// Returns the last value that the flag was given, or NULL if the flag was not given.
const char *flag_value(const Arguments *arguments, const char *name);
// Returns the next value of a repeatable flag, or NULL after the last. `cursor` must start at 0.
const char *flag_next(const Arguments *arguments, const char *name, size_t *cursor);
// Returns the flag's value as an integer from `min` to `max`, or `fallback` if the flag was not given.
int64_t flag_integer(const Arguments *arguments, const char *name, int64_t min, int64_t max, int64_t fallback);

#endif
