// Collects the faces of a mesh, which may have any number of corners, as triangles.
#ifndef MOTE_COMPILER_IMPORT_FACES_H
#define MOTE_COMPILER_IMPORT_FACES_H

#include "compiler/import/import.h"

typedef struct Corner {
    float position[3];
    float normal[3]; // It is zero if the file gives none.
    float uv[2];     // The coordinates as in the file, with v pointing up.

    // These link the corners that have not been clipped into a circular list.
    uint32_t previous;
    uint32_t next;
} Corner;

// Initialise it as {.import = ...}.
typedef struct Faces {
    const Import *import;
    Corner *corners; // The corners of the face that is being read.
    uint32_t corner_count;
    uint32_t corner_capacity;
    MoteTriangle *triangles;
    uint32_t triangle_count;
    uint64_t work; // The number of corners that have been tested against ears, which is limited.
} Faces;

// Appends a zeroed corner to the current face. The pointer is valid until the next call.
Corner *mote_add_corner(Faces *faces);
// Triangulates the current face, or leaves it out if it is a point or a line. It fails if a limit is passed.
bool mote_end_face(Faces *faces);
// Stores the triangles in the table. It fails if they have no area.
bool mote_end_mesh(const Faces *faces);

#endif
