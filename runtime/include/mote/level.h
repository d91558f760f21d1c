// What moves in a level: the poses of assets, the joints of characters, and colliders.
//
// The host sets each of them before a step of the world, as it is at the end of that step. The motion from the step
// before is swept. Whatever is not set again stands still. All are in world space, so mote_world_shift_origin moves
// them, and snapshots of the world hold them. A call that fails changes nothing.
#ifndef MOTE_LEVEL_H
#define MOTE_LEVEL_H

#include "mote/world.h"

// The flags of a change.
enum { MOTE_TELEPORT = 1 }; // It is a jump, so nothing is swept and nothing has a velocity.

// Joints and poses. `name` is that of a mesh, or of a texture that serves as a height field. An instance reads its own
// joints if it has any, and otherwise the world's for that name. A count of 0, or a NULL pose, takes them away.

// Sets skinning matrices, which take a mesh from its rest pose to the world: each is a joint's transform in the world
// times its inverse bind matrix. They must be finite. A change in their number is a teleport.
MOTE_API bool mote_world_set_joints(MoteWorld *world, const char *name, const MoteTransform *joints, size_t count,
                                    uint32_t flags, MoteError *error);
MOTE_API bool mote_instance_set_joints(MoteWorld *world, MoteInstance instance, const char *name,
                                       const MoteTransform *joints, size_t count, uint32_t flags, MoteError *error);

// These place a rigid asset, by giving it one joint. The pose's `velocity` is not used.
MOTE_API bool mote_world_set_asset_pose(MoteWorld *world, const char *name, const MotePose *pose, uint32_t flags,
                                        MoteError *error);
MOTE_API bool mote_instance_set_asset_pose(MoteWorld *world, MoteInstance instance, const char *name,
                                           const MotePose *pose, uint32_t flags, MoteError *error);

// These help to build joints. The product applies `second` first.
MOTE_API MoteTransform mote_transform_from_pose(const MotePose *pose);
MOTE_API MoteTransform mote_transform_multiply(const MoteTransform *first, const MoteTransform *second);

// Colliders

typedef enum MoteColliderShape { MOTE_COLLIDER_SPHERE, MOTE_COLLIDER_CAPSULE, MOTE_COLLIDER_BOX } MoteColliderShape;

typedef struct MoteCollider {
    uint32_t shape; // A MoteColliderShape.
    // A collider moves from where the one with the same `id` and shape was in the last step. Those that share an `id`
    // are matched in their order. Effects can read it, to tell what they have hit.
    int32_t id;
    float position[3]; // Its centre.
    float rotation[4]; // A quaternion, xyzw. All zeros means no rotation.
    // Whole lengths, in metres. A sphere has the diameter size[0]. So has a capsule, which lies along its Y and is
    // size[1] long with its caps.
    float size[3];
    uint32_t flags;
    uint32_t reserved[3];
} MoteCollider;

// Sets the list that every effect with `colliders NAME;` reads, also those that come later. NULL for `colliders` brings
// back each effect's own rows, of which it usually has none.
MOTE_API bool mote_world_set_colliders(MoteWorld *world, const char *name, const MoteCollider *colliders, size_t count,
                                       MoteError *error);

#endif
