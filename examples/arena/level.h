// The level: a courtyard, with a roofed arcade along its back and a bronze gong on its left wall.
#ifndef ARENA_LEVEL_H
#define ARENA_LEVEL_H

#include "mesh.h"

#define WALL_X (-6.0f)  // The face of the left wall.
#define EAVES_Z (-2.5f) // The roof covers all that is behind this.
#define CEILING_Y 4.3f
#define GONG ((Vector){WALL_X + 0.25f, 2.2f, 0.6f})

enum { BAYS = 6 };

void level_build(Mesh *mesh);
// Returns where the lantern of one of the arcade's bays hangs from.
Vector level_hook(int bay);

#endif
