// The rows of a mesh: one triangle each, as MoteTriangle lays it out.
#ifndef MOTE_VM_MESH_H
#define MOTE_VM_MESH_H

#include "mote/effect.h"

// Each of the first three is followed by the same for the other two corners.
typedef enum MoteMeshColumn {
    MOTE_MESH_POSITION,
    MOTE_MESH_NORMAL = MOTE_MESH_POSITION + 3,
    MOTE_MESH_UV = MOTE_MESH_NORMAL + 3,
    // Walker's alias table. Pick a row evenly; keep it with the chance `Share`, and otherwise take row `Alias`.
    MOTE_MESH_SHARE = MOTE_MESH_UV + 3,
    MOTE_MESH_ALIAS,
    MOTE_MESH_COLUMN_COUNT
} MoteMeshColumn;

// Indexed by MoteMeshColumn.
const MoteVariable *mote_mesh_columns(void);
bool mote_is_mesh_layout(const MoteLayout *layout);

// Works out the alias table, and gives each normal that is zero its face's. Slot s of row r is at s * stride + r.
// Returns the area of the whole mesh.
double mote_mesh_complete(uint32_t *data, uint32_t rows, size_t stride);

#endif
