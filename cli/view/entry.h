// What `mote play` and `mote render` run. A build that lacks their libraries has those of absent.c.
#ifndef MOTE_CLI_VIEW_ENTRY_H
#define MOTE_CLI_VIEW_ENTRY_H

#include "cli/support/arguments.h"

extern const FlagGroup VIEW_FLAGS;

int run_play(const Arguments *arguments);
int run_render(const Arguments *arguments);

#endif
