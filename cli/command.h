// What a command is. To add one, define it in a file of its own, declare it here and list it in main.c.
#ifndef MOTE_CLI_COMMAND_H
#define MOTE_CLI_COMMAND_H

#include <stddef.h>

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

extern const Command BENCH_COMMAND;
extern const Command BUILD_COMMAND;
extern const Command CHECK_COMMAND;
extern const Command COMPARE_COMMAND;
extern const Command DEVICES_COMMAND;
extern const Command DISASM_COMMAND;
extern const Command GRAPH_COMMAND;
extern const Command INFO_COMMAND;
extern const Command MODULES_COMMAND;
extern const Command OPERATORS_COMMAND;
extern const Command PLAY_COMMAND;
extern const Command RENDER_COMMAND;
extern const Command RUN_COMMAND;
extern const Command TRANSLATE_COMMAND;

#endif
