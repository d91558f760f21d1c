// What an imported asset keeps of its file's animation: the tree of nodes, and the keyframes of each clip.
#ifndef MOTE_COMPILER_IMPORT_RIG_H
#define MOTE_COMPILER_IMPORT_RIG_H

#include "compiler/import/affine.h"

typedef struct Keyframe {
    double time;    // In seconds.
    float value[4]; // A vector, or a unit quaternion in the order x, y, z, w.
} Keyframe;

// Keyframes in the order of their times. Two with the same time make a jump. A track with none changes nothing.
typedef struct Track {
    const Keyframe *keys;
    uint32_t count;
} Track;

// The motion of one node in one clip. It replaces the node's transform at rest.
typedef struct Channel {
    Track translation;
    Track rotation;
    Track scale;
} Channel;

typedef struct RigNode {
    Affine rest;     // From the node's space to its parent's.
    uint32_t parent; // An earlier node, or MOTE_NONE.
    uint32_t joint;  // The first joint that follows this node, or MOTE_NONE.
} RigNode;

struct MoteRig {
    const RigNode *nodes;
    uint32_t node_count;
    const uint32_t *joint_nodes;    // The node that each joint follows, or MOTE_NONE for a joint that never moves.
    const Channel *const *channels; // The channel of node n in clip c is at c * node_count + n, and may be NULL.
};

// Scales a vector to a length of 1. Returns false, and changes nothing, if its length is zero or not finite.
bool mote_scale_to_unit(double *vector, int width);

#endif
