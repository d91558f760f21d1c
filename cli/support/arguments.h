// A command's part of the command line, sorted into files and flags. Whatever is wrong with it ends in fail_usage.
#ifndef MOTE_CLI_SUPPORT_ARGUMENTS_H
#define MOTE_CLI_SUPPORT_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Flag {
    const char *name;  // "--steps"
    const char *value; // What help calls its value, or NULL if it takes none.
    const char *help;
    const char *alias; // "-o", or NULL.
} Flag;

// Commands share these by pointing at the same one.
typedef struct FlagGroup {
    const char *title;
    const Flag *flags; // The last has no name.
} FlagGroup;

typedef enum FileCount { NO_FILE, ONE_FILE, MANY_FILES, OPTIONAL_NAME } FileCount;

typedef struct Arguments Arguments;

enum { MAX_FLAG_GROUPS = 4 };

typedef struct Command {
    const char *name;
    const char *summary;
    const char *details; // For its own help; may be NULL.
    const char *example;
    FileCount files;
    const FlagGroup *groups[MAX_FLAG_GROUPS + 1]; // The last is NULL.
    int (*run)(const Arguments *arguments);       // Returns the exit status.
} Command;

typedef struct ParsedFlag {
    const Flag *flag;
    const char *value; // Empty if it takes none.
} ParsedFlag;

struct Arguments {
    const char **files;
    size_t file_count;
    ParsedFlag *flags; // In the order given.
    size_t flag_count;
};

Arguments arguments_parse(const Command *command, char *const *words, size_t count);
void arguments_release(Arguments *arguments);

// The value that a flag was given last, or NULL if it was not given.
const char *flag_value(const Arguments *arguments, const char *name);
// Each value of a flag that may be repeated, then NULL. `cursor` starts at 0.
const char *flag_next(const Arguments *arguments, const char *name, size_t *cursor);
// Its value as a whole number from `min` to `max`, or `fallback` if it was not given.
int64_t flag_integer(const Arguments *arguments, const char *name, int64_t min, int64_t max, int64_t fallback);

#endif
