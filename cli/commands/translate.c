// mote translate: prints an effect's OpenCL C.
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/simulation/effect_file.h"
#include "cli/support/report.h"
#include "mote/opencl.h"

static int translate(const Arguments *arguments) {
    EffectFile file = effect_file_open(arguments->files[0], effect_options(arguments));
    MoteBytes source = {0};
    MoteError error;
    require(mote_opencl_translate(file.effect, NULL, &source, &error), &error);
    print_and_release(&source);
    effect_file_close(&file);
    return EXIT_SUCCESS;
}

const Command TRANSLATE_COMMAND = {
    .name = "translate",
    .summary = "Print the OpenCL C that an effect becomes",
    .details = "It needs no OpenCL device.",
    .example = "mote translate examples/fountain.mote",
    .files = ONE_FILE,
    .groups = {&COMPILER_FLAGS},
    .run = translate,
};
