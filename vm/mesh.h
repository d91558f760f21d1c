// The rows of a mesh: one triangle each, as MoteTriangle lays it out.
#ifndef MOTE_VM_MESH_H
#define MOTE_VM_MESH_H

#include "mote/effect.h"

// The columns of a mesh. The position, normal and UV each have three in a row, one for each corner.
typedef enum MoteMeshColumn {
    MOTE_MESH_POSITION,
    MOTE_MESH_NORMAL = MOTE_MESH_POSITION + 3,
    MOTE_MESH_UV = MOTE_MESH_NORMAL + 3,
    // These two are Walker's alias table. To pick a triangle by its area, pick a row uniformly, keep it with the
    // probability `Share`, and otherwise take row `Alias`.
    MOTE_MESH_SHARE = MOTE_MESH_UV + 3,
    MOTE_MESH_ALIAS,
    MOTE_MESH_COLUMN_COUNT
} MoteMeshColumn;

// Returns the variables of a mesh's layout, indexed by MoteMeshColumn.
const MoteVariable *mote_mesh_columns(void);
bool mote_is_mesh_layout(const MoteLayout *layout);

// Builds the alias table, and replaces each zero normal with the normal of its face. Returns the area of the whole
// mesh. Slot s of row r is at `data[s * stride + r]`.
double mote_mesh_complete(uint32_t *data, uint32_t rows, size_t stride);

#endif
