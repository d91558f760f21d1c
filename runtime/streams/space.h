// A host's space, as a signed permutation of Mote's axes and a unit.
#ifndef MOTE_RUNTIME_STREAMS_SPACE_H
#define MOTE_RUNTIME_STREAMS_SPACE_H

#include "mote/view.h"

// Component i of a direction in the host's space is `signs[i]` times its component `axes[i]` in Mote's.
typedef struct MoteAxisMap {
    uint8_t axes[3];
    int8_t signs[3];
    int8_t handedness; // -1 if the map mirrors, and otherwise 1.
    bool is_clockwise; // The fronts of triangles wind clockwise.
    float unit;        // The host's units in a metre.
} MoteAxisMap;

#define MOTE_OWN_AXES ((MoteAxisMap){{0, 1, 2}, {1, 1, 1}, 1, false, 1})

bool mote_axis_map_init(MoteAxisMap *map, const MoteHostSpace *space, MoteError *error);

// Converts a vector from the host's space, and divides it by `unit`. `to` may be `from`.
void mote_axis_map_import(const MoteAxisMap *map, const float from[3], float unit, float to[3]);

#endif
