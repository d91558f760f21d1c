// The flags and help of mote play and mote render, which every build has.
#include "cli/view/commands.h"

#include "cli/backend_flags.h"
#include "cli/scenario.h"

static const Flag VIEW[] = {
    {"--size", "WxH", "in pixels (default: 960x540; a sheet has 128x128 for each frame)", NULL},
    {"--orbit", "YAW,PITCH", "swing the camera to the right and up, in degrees", NULL},
    {"--zoom", "FACTOR", "come this many times closer (default: 1)", NULL},
    {"--look-at", "X,Y,Z", "what is in the middle (default: the middle of the particles)", NULL},
    {"--camera", "X,Y,Z", "where the camera stands (default: where it sees all particles)", NULL},
    {"--fov", "DEGREES", "the angle from top to bottom; 0 is orthographic (default: 30)", NULL},
    {"--background", "COLOR", "'#rrggbb', linear R,G,B, or transparent (default: dark; a sheet has none)", NULL},
    {"--exposure", "STOPS", "each doubles the light (default: 0)", NULL},
    {"--bloom", "AMOUNT", "how strongly light beyond white glows (default: 1; a sheet has none)", NULL},
    {"--tone", "soft|clip", "ease bright colours toward white, or cut them off (default: soft; a sheet clips)", NULL},
    {"--samples", "N", "for each pixel, to smooth edges (default: 4)", NULL},
    {"--material", "NAME=FILE", "shade the renderers of that material with a GLSL file; repeatable", NULL},
    {"--expanded", NULL, "draw from vertices and indices, without instancing", NULL},
    {0},
};
static const FlagGroup VIEW_FLAGS = {"View", VIEW};

static const Flag PLAY[] = {
    {"--paused", NULL, "begin paused", NULL},
    {0},
};
static const FlagGroup PLAY_FLAGS = {"Playing", PLAY};

static const Flag OUTPUT[] = {
    {"--output", "FILE", "NAME.png: the last step; NAME.webp: an animation; NAME%04d.png: each frame", "-o"},
    {"--sheet", "COLUMNSxROWS", "draw a flipbook, whose frames are spread evenly over the steps", NULL},
    {"--skip", "N", "draw none of the first N steps (default: 0)", NULL},
    {"--every", "K", "draw a frame after every K-th step (default: 1)", NULL},
    {"--frames", "FIRST:LAST", "write only these frames, counted from 1, framed as the whole is", NULL},
    {"--quality", "N", "of WebP, from 0 to 100, which is lossless (default: 85)", NULL},
    {0},
};
static const FlagGroup OUTPUT_FLAGS = {"Output", OUTPUT};

const Command PLAY_COMMAND = {
    .name = "play",
    .summary = "Play an effect in a window",
    .details = "Saving the effect, or a file that it uses, reloads it. H lists the keys.\n"
               "It plays until the window is closed, unless --steps is given.",
    .example = "mote play examples/campfire.mote",
    .files = ONE_FILE,
    .groups = {&PLAY_FLAGS, &VIEW_FLAGS, &SCENARIO_FLAGS, &BACKEND_FLAGS},
    .run = run_play,
};

const Command RENDER_COMMAND = {
    .name = "render",
    .summary = "Draw an effect to pictures, with no display",
    .details = "Unless told otherwise the camera looks along -Z, and holds still where it sees every frame whole.",
    .example = "mote render examples/fireworks.mote --steps 300 --every 2 --size 640x360 -o fireworks.webp",
    .files = ONE_FILE,
    .groups = {&OUTPUT_FLAGS, &VIEW_FLAGS, &SCENARIO_FLAGS, &BACKEND_FLAGS},
    .run = run_render,
};
