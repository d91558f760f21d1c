// Gathering the faces of a mesh, which may have any number of corners, as triangles.
#ifndef MOTE_COMPILER_IMPORT_FACES_H
#define MOTE_COMPILER_IMPORT_FACES_H

#include "compiler/import/import.h"

typedef struct Corner {
    float position[3];
    float normal[3]; // Zero if the file gives none.
    float uv[2];     // As in the file, with v pointing up.

    // Its neighbours in what is left of the face, while that is being cut up.
    uint32_t previous;
    uint32_t next;
} Corner;

// Starts as {.import = ...}.
typedef struct Faces {
    const Import *import;
    Corner *corners; // Of the face being read.
    uint32_t corner_count;
    uint32_t corner_capacity;
    MoteTriangle *triangles;
    uint32_t triangle_count;
    uint64_t work;
} Faces;

// Zeroed, and good until the next call.
Corner *mote_add_corner(Faces *faces);
// Cuts the corners so far, at least three, into triangles. It fails past a limit.
bool mote_end_face(Faces *faces);
// Gives the triangles to the table. It fails if they have no area.
bool mote_end_mesh(const Faces *faces);

#endif
