// Collects the faces of a mesh, which may have any number of corners, as triangles.
#ifndef MOTE_COMPILER_IMPORT_FACES_H
#define MOTE_COMPILER_IMPORT_FACES_H

#include "compiler/import/import.h"

enum { INFLUENCES = 4 }; // The most joints that move one vertex.

typedef struct Corner {
    float position[3];
    float normal[3]; // It is zero if the file gives none.
    float uv[2];     // The coordinates as in the file, with v pointing up.
    uint32_t joints[INFLUENCES];
    float weights[INFLUENCES];
    float color[4]; // It is linear.

    // These link the corners that have not been clipped into a circular list.
    uint32_t previous;
    uint32_t next;
} Corner;

// The importer sets the first three members, and leaves the others zero.
typedef struct Faces {
    const Import *import;
    bool keeps_all_columns; // The corners may have weights or colours.
    uint32_t surface;       // The surface number of the face that is being read.

    Corner *corners; // The corners of the face that is being read.
    uint32_t corner_count;
    uint32_t corner_capacity;
    char *rows; // A row of the mesh for each triangle, up to its surface number or with all columns.
    uint32_t triangle_count;
    bool has_surfaces; // These tell which columns differ from their defaults.
    bool has_weights;
    bool has_colors;
    uint64_t work; // The number of corners that have been tested against ears, which is limited.
} Faces;

// Appends a corner to the current face, which is white and otherwise zero. The pointer is valid until the next call.
Corner *mote_add_corner(Faces *faces);
// Sets a corner's colour from levels that run from 0 to 1. A level that is not finite is taken as 1.
void mote_color_corner(Corner *corner, const double levels[4], bool srgb);
// Triangulates the current face, or leaves it out if it is a point or a line. It fails if a limit is passed.
bool mote_end_face(Faces *faces);
// Stores the triangles in the table. It fails if they have no area.
bool mote_end_mesh(const Faces *faces);

#endif
