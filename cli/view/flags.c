// The flags that mote play and mote render share. Every build has them for its help, and scene/ parses them.
#include "cli/view/entry.h"

static const Flag FLAGS[] = {
    {"--at", "X,Y,Z", "move the file before this flag by so many metres; one for each file", NULL},
    {"--spacing", "METRES", "stand the files that have no --at in a row along X, this far apart", NULL},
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
    {"--ambient", "LEVEL", "the light on meshes and lit renderers (default: 1, or 0.1 if an effect has lights)", NULL},
    {"--floor", "Y|none", "the height of a floor for lights and decals to fall on (default: 0 if there are any)", NULL},
    {"--samples", "N", "for each pixel, to smooth edges (default: 4)", NULL},
    {"--material", "NAME=FILE", "shade the renderers of that material with a GLSL file; repeatable", NULL},
    {"--show", "MESH", "also draw the effect's mesh of that name, such as a level or a character; repeatable", NULL},
    {"--order", "NAME",
     "sort blended particles, instances or effects by depth (default: particles; effects for one file)", NULL},
    {"--expanded", NULL, "draw from vertices and indices, without instancing", NULL},
    {0},
};
const FlagGroup VIEW_FLAGS = {"View", FLAGS};
