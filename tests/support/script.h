// The comments of an effect file, read as a script. tests/effects/README.md describes them.
#ifndef MOTE_TESTS_SUPPORT_SCRIPT_H
#define MOTE_TESTS_SUPPORT_SCRIPT_H

#include "tests/support/play.h"

typedef struct Script {
    const char *path;
    const char *text;
    int expectations; // Checked so far.
    int failures;     // Each is printed, so that one run shows all.
} Script;

// Holds what the compiler said against what the script expects of it.
void script_check_diagnostics(Script *script, const Diagnostics *diagnostics);

// A Scenario whose context is a Script.
void script_run(Play *play, void *script);

#endif
