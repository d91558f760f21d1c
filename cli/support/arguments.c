// Sorts a subcommand's command line into files and flags.
#include "cli/support/arguments.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/name_matcher.h"
#include "cli/support/numbers.h"
#include "cli/support/report.h"

static const Flag *find_flag(const Command *command, const char *name) {
    NameMatcher matcher = {.typed = name};
    for (const FlagGroup *const *group = command->groups; *group; group++) {
        for (const Flag *flag = (*group)->flags; flag->name; flag++) {
            if (strcmp(name, flag->name) == 0 || (flag->alias && strcmp(name, flag->alias) == 0)) {
                return flag;
            }
            name_matcher_add(&matcher, flag->name);
        }
    }
    name_matcher_add(&matcher, "--help");
    if (matcher.nearest) {
        fail_usage("%s has no flag '%s'; %s", command->name, name, name_matcher_advice(&matcher));
    }
    fail_usage("%s has no flag '%s'; see 'mote %s --help'", command->name, name, command->name);
}

// Parses `--name`, `--name=value` or `--name value` at the start of `words`. Returns the number of words used.
static size_t parse_flag(Arguments *arguments, const Command *command, char *const *words, size_t count) {
    assert(count > 0 && words[0][0] == '-');
    size_t length = strcspn(words[0], "=");
    char *name = copy_prefix(words[0], length);
    ParsedFlag given = {find_flag(command, name), "", arguments->file_count};
    size_t taken = 1;
    if (words[0][length] == '=') {
        if (!given.flag->value) {
            fail_usage("%s takes no value", name);
        }
        given.value = words[0] + length + 1;
    } else if (given.flag->value && count > 1 && strncmp(words[1], "--", 2) != 0) {
        given.value = words[taken++];
    }
    if (given.flag->value && given.value[0] == '\0') {
        fail_usage("%s needs a value: %s %s", name, name, given.flag->value);
    }
    free(name);
    arguments->flags[arguments->flag_count++] = given;
    return taken;
}

static void check_file_count(const Arguments *arguments, const Command *command) {
    if (command->files == NO_FILE && arguments->file_count > 0) {
        fail_usage("%s takes no file, but was given '%s'", command->name, arguments->files[0]);
    }
    if ((command->files == ONE_FILE || command->files == MANY_FILES) && arguments->file_count == 0) {
        fail_usage("%s needs a file, as in: %s", command->name, command->example);
    }
    if (command->files == ONE_FILE && arguments->file_count > 1) {
        fail_usage("%s takes one file, but was given '%s' and '%s'", command->name, arguments->files[0],
                   arguments->files[1]);
    }
}

Arguments arguments_parse(const Command *command, char *const *words, size_t count) {
    assert(command->groups[MAX_FLAG_GROUPS] == NULL);
    Arguments arguments = {.files = allocate(count, sizeof(char *)), .flags = allocate(count, sizeof(ParsedFlag))};
    bool flags_ended = false;
    for (size_t i = 0; i < count;) {
        if (flags_ended || words[i][0] != '-' || words[i][1] == '\0') {
            arguments.files[arguments.file_count++] = words[i++];
        } else if (strcmp(words[i], "--") == 0) {
            flags_ended = true;
            i++;
        } else {
            i += parse_flag(&arguments, command, words + i, count - i);
        }
    }
    check_file_count(&arguments, command);
    return arguments;
}

void arguments_release(Arguments *arguments) {
    free(arguments->files);
    free(arguments->flags);
}

const char *flag_next(const Arguments *arguments, const char *name, size_t *cursor) {
    while (*cursor < arguments->flag_count) {
        const ParsedFlag *given = &arguments->flags[(*cursor)++];
        if (strcmp(given->flag->name, name) == 0) {
            return given->value;
        }
    }
    return NULL;
}

const char *flag_value(const Arguments *arguments, const char *name) {
    const char *last = NULL;
    size_t cursor = 0;
    for (const char *value = NULL; (value = flag_next(arguments, name, &cursor));) {
        last = value;
    }
    return last;
}

int64_t flag_integer(const Arguments *arguments, const char *name, int64_t min, int64_t max, int64_t fallback) {
    const char *text = flag_value(arguments, name);
    int64_t value = fallback;
    if (text && !parse_integer(text, min, max, &value)) {
        fail_usage("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name, min, max, text);
    }
    return value;
}
