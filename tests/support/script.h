// Runs the comments of an effect file as a script. tests/effects/README.md describes them.
#ifndef MOTE_TESTS_SUPPORT_SCRIPT_H
#define MOTE_TESTS_SUPPORT_SCRIPT_H

#include "tests/support/play.h"

typedef struct Script {
    const char *path;
    const char *text;
    int expectations; // The number of expectations checked so far.
    int failures;     // The number of failures. Each is printed, so that one run shows them all.
} Script;

// Checks that the compiler gave exactly the errors and warnings that the script expects.
void script_check_diagnostics(Script *script, const Diagnostics *diagnostics);

// A Scenario whose context is a Script.
void script_run(Play *play, void *script);

#endif
