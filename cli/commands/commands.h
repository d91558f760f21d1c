// The subcommands. To add one, define its Command in a new file of this folder, declare it here and list it in main.c.
#ifndef MOTE_CLI_COMMANDS_COMMANDS_H
#define MOTE_CLI_COMMANDS_COMMANDS_H

#include "cli/support/arguments.h"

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
