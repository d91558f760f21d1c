// The texts of the files in effects/, which the build embeds.
#ifndef MOTE_CLI_REPORT_SOURCES_H
#define MOTE_CLI_REPORT_SOURCES_H

#include "mote/compiler.h"

extern const unsigned char OPERATORS_SOURCE[], PARTICLES_SOURCE[], GRIDS_SOURCE[], PACKING_SOURCE[], RAYS_SOURCE[];
// These use a constant COUNT, which they do not declare.
extern const unsigned char FOUNTAIN_SOURCE[], ATTRACTOR_SOURCE[], BOIDS_SOURCE[], GRID_SOURCE[], DEPTH_SORT_SOURCE[];

// Returns NULL on failure.
MoteEffect *compile_built_in(const char *text, MoteSourceForm form, MoteError *error);

#endif
