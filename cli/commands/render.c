// mote render: the flags and help, which every build has. The work is done in cli/view/render/.
#include "cli/commands/commands.h"
#include "cli/simulation/backend_flags.h"
#include "cli/simulation/scenario.h"
#include "cli/view/entry.h"

static const Flag FLAGS[] = {
    {"--output", "FILE", "NAME.png: the last step; NAME.webp: an animation; NAME%04d.png: each frame", "-o"},
    {"--sheet", "COLUMNSxROWS", "draw a flipbook, whose frames are spread evenly over the steps", NULL},
    {"--skip", "N", "draw none of the first N steps (default: 0)", NULL},
    {"--every", "K", "draw a frame after every K-th step (default: 1)", NULL},
    {"--frames", "FIRST:LAST", "write only these frames, counted from 1, framed as the whole is", NULL},
    {"--quality", "N", "of WebP, from 0 to 100, which is lossless (default: 85)", NULL},
    {0},
};
static const FlagGroup OUTPUT_FLAGS = {"Output", FLAGS};

const Command RENDER_COMMAND = {
    .name = "render",
    .summary = "Draw effects to pictures, with no display",
    .details = "Unless told otherwise the camera looks along -Z, and holds still where it sees every frame whole.",
    .example = "mote render examples/fireworks.mote --steps 300 --every 2 --size 640x360 -o fireworks.webp",
    .files = MANY_FILES,
    .groups = {&OUTPUT_FLAGS, &VIEW_FLAGS, &SCENARIO_FLAGS, &BACKEND_FLAGS},
    .run = run_render,
};
