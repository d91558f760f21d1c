// mote disasm: prints an effect as assembly.
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/simulation/effect_file.h"
#include "cli/support/report.h"

static int disassemble(const Arguments *arguments) {
    EffectFile file = effect_file_open(arguments->files[0], effect_options(arguments));
    MoteBytes text = {0};
    MoteError error;
    require(mote_effect_disassemble(file.effect, &text, &error), &error);
    print_and_release(&text);
    effect_file_close(&file);
    return EXIT_SUCCESS;
}

const Command DISASM_COMMAND = {
    .name = "disasm",
    .summary = "Print an effect as assembly that builds to the same program",
    .example = "mote disasm examples/fountain.mote",
    .files = ONE_FILE,
    .groups = {&COMPILER_FLAGS},
    .run = disassemble,
};
