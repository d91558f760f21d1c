// mote check: reports errors and warnings.
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/simulation/effect_file.h"

static int check(const Arguments *arguments) {
    EffectOptions options = effect_options(arguments);
    options.skip_loading = true;
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < arguments->file_count; i++) {
        EffectFile file;
        if (!effect_file_try_open(&file, arguments->files[i], options)) {
            status = EXIT_FAILURE;
        }
        effect_file_close(&file);
    }
    return status;
}

const Command CHECK_COMMAND = {
    .name = "check",
    .summary = "Report errors and warnings",
    .details = "It prints nothing for a sound effect. Warnings leave the exit status at 0.",
    .example = "mote check examples/fountain.mote examples/drift.mtasm",
    .files = MANY_FILES,
    .groups = {&COMPILER_FLAGS},
    .run = check,
};
