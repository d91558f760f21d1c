// A command's part of the command line, sorted into files and flags. Whatever is wrong with it ends in fail_usage.
#ifndef MOTE_CLI_ARGUMENTS_H
#define MOTE_CLI_ARGUMENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "cli/command.h"

typedef struct GivenFlag {
    const Flag *flag;
    const char *value; // Empty if it takes none.
} GivenFlag;

struct Arguments {
    const char **files;
    size_t file_count;
    GivenFlag *flags; // In the order given.
    size_t flag_count;
};

Arguments arguments_parse(const Command *command, char *const *words, size_t count);
void arguments_release(Arguments *arguments);

// The value that a flag was given last, or NULL if it was not given.
const char *flag_value(const Arguments *arguments, const char *name);
// Each value of a flag that may be repeated, then NULL. `cursor` starts at 0.
const char *flag_next(const Arguments *arguments, const char *name, size_t *cursor);
// Its value as a whole number from `least` to `most`, or `fallback` if it was not given.
int64_t flag_integer(const Arguments *arguments, const char *name, int64_t least, int64_t most, int64_t fallback);

#endif
