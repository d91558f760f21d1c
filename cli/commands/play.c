// mote play: the flags and help, which every build has. The work is done in cli/view/play/.
#include "cli/commands/commands.h"
#include "cli/simulation/backend_flags.h"
#include "cli/simulation/scenario.h"
#include "cli/view/entry.h"

static const Flag FLAGS[] = {
    {"--paused", NULL, "begin paused", NULL},
    {0},
};
static const FlagGroup PLAY_FLAGS = {"Playing", FLAGS};

const Command PLAY_COMMAND = {
    .name = "play",
    .summary = "Play effects in a window",
    .details = "Saving an effect, or a file that it uses, reloads it. H lists the keys.\n"
               "It plays until the window is closed, unless --steps is given.",
    .example = "mote play examples/campfire.mote",
    .files = MANY_FILES,
    .groups = {&PLAY_FLAGS, &VIEW_FLAGS, &SCENARIO_FLAGS, &BACKEND_FLAGS},
    .run = run_play,
};
