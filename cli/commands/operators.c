// mote operators: prints the manual's operator page.
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/support/report.h"
#include "mote/compiler.h"

static int print_operators(const Arguments *arguments) {
    (void)arguments;
    MoteBytes page = {0};
    MoteError error;
    require(mote_operator_manual(NULL, &page, &error), &error);
    print_and_release(&page);
    return EXIT_SUCCESS;
}

const Command OPERATORS_COMMAND = {
    .name = "operators",
    .summary = "Print the operators of assembly, in Markdown",
    .example = "mote operators",
    .run = print_operators,
};
