// What commands/ uses from this folder. In a build without the drawing libraries, absent.c defines the two functions.
#ifndef MOTE_CLI_VIEW_ENTRY_H
#define MOTE_CLI_VIEW_ENTRY_H

#include "cli/support/arguments.h"

extern const FlagGroup VIEW_FLAGS;

int run_play(const Arguments *arguments);
int run_render(const Arguments *arguments);

#endif
