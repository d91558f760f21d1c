// The kinds of asset whose columns Mote fixes: meshes, their parts, and colliders.
#ifndef MOTE_VM_FIXED_COLUMNS_H
#define MOTE_VM_FIXED_COLUMNS_H

#include "mote/effect.h"

// A row of joints is two matrices, each as three rows of four. These are the first slots of its columns.
enum {
    MOTE_JOINT_MATRIX = 0,
    MOTE_JOINT_PREVIOUS = 12,
    MOTE_JOINT_IS_POSED = 24, // The host has set it. An origin shift also moves joints that the host has not.
    MOTE_JOINT_SLOTS,
};

// The slots of a collider. Its previous position, rotation and size follow the present ones in the same order.
enum {
    MOTE_COLLIDER_POSITION = 0,
    MOTE_COLLIDER_ROTATION = 3,
    MOTE_COLLIDER_SIZE = 7,
    MOTE_COLLIDER_PREVIOUS = 10,
    MOTE_COLLIDER_SHAPE = 20,
    MOTE_COLLIDER_ID,
    MOTE_COLLIDER_SLOTS,
};

// The slots of a skeleton. A bone runs from a joint's parent to the joint.
enum {
    MOTE_SKELETON_POSITION = 0,
    MOTE_SKELETON_PARENT = 3,
    MOTE_SKELETON_REACH, // The lengths of the bones up to this row's, added up, to pick a bone by its length.
    MOTE_SKELETON_SLOTS,
};

// Returns every column that a table of the kind can have, with no `scalars`. It is empty if the kind has no fixed ones.
MoteLayout mote_fixed_columns(MoteTableKind kind);
// Whether the table has all the fixed columns of its kind. A mesh may lack some at the end (see vm/mesh.h).
bool mote_has_fixed_columns(const MoteTable *table);

// Returns what a slot holds unless it is given.
uint32_t mote_default_word(MoteTableKind kind, uint32_t slot);
// Fills the slots from `first` up to `end` with that. Slot s of row r is at `data[s * stride + r]`, here and below.
void mote_fill_defaults(MoteTableKind kind, uint32_t first, uint32_t end, uint32_t *data, uint32_t rows, size_t stride);

// Returns the number of leading slots that hold the present state of a row, and that as many more repeat as of the
// world's previous step. It is 0 unless the kind has MOTE_TRAIT_MOVING.
uint32_t mote_moving_slots(MoteTableKind kind);

// Computes the Reach of each joint, and makes -1 of each Parent that is no row.
void mote_skeleton_complete(uint32_t *data, uint32_t rows, size_t stride);

#endif
