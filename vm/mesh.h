// The rows of a mesh: one triangle each.
//
// Every mesh begins with the columns of MoteTriangle. It may end there, or after any later column; those that it lacks
// have their defaults. So an effect stores no more than it reads, and can read any mesh that has more in place.
#ifndef MOTE_VM_MESH_H
#define MOTE_VM_MESH_H

#include "mote/effect.h"

// The columns of a mesh. What a vertex has comes as three in a row, one for each corner.
typedef enum MoteMeshColumn {
    MOTE_MESH_POSITION,
    MOTE_MESH_NORMAL = MOTE_MESH_POSITION + 3,
    MOTE_MESH_UV = MOTE_MESH_NORMAL + 3,
    // These two are Walker's alias table. To pick a triangle by its area, pick a row uniformly, keep it with the
    // probability `Share`, and otherwise take row `Alias`.
    MOTE_MESH_SHARE = MOTE_MESH_UV + 3,
    MOTE_MESH_ALIAS,
    MOTE_MESH_TRIANGLE_COLUMNS,
    MOTE_MESH_SURFACE = MOTE_MESH_TRIANGLE_COLUMNS,
    MOTE_MESH_JOINTS,
    MOTE_MESH_WEIGHTS = MOTE_MESH_JOINTS + 3, // A corner whose weights add up to 0 follows its first joint.
    MOTE_MESH_COLOR = MOTE_MESH_WEIGHTS + 3,
    MOTE_MESH_MOTION = MOTE_MESH_COLOR + 3, // How far the host has moved the corner since the world's previous step.
    MOTE_MESH_COLUMN_COUNT = MOTE_MESH_MOTION + 3
} MoteMeshColumn;

// Returns the variables of a mesh's layout, indexed by MoteMeshColumn.
const MoteVariable *mote_mesh_columns(void);
static inline uint32_t mote_mesh_slot(MoteMeshColumn column) { return mote_mesh_columns()[column].slot; }

// Builds the alias table, and replaces each zero normal with the normal of its face. Returns the area of the whole
// mesh. Slot s of row r is at `data[s * stride + r]`.
double mote_mesh_complete(uint32_t *data, uint32_t rows, size_t stride);

#endif
