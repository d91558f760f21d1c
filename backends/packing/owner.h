// Applies to the particles of a local-space emitter the part of the owner's matrix that streams cannot express.
//
// A render program has applied the owner's rotation and its largest scale. What remains is the stretch: the scale along
// each of the owner's axes, divided by the largest. It shears a mesh that is turned against those axes. It never makes
// anything larger, so bounds can leave it out. Lanes whose owner has an even, positive scale keep their bits.
//
// This file is both C11 and OpenCL C; lanes.h says what it needs.
#ifndef MOTE_BACKENDS_PACKING_OWNER_H
#define MOTE_BACKENDS_PACKING_OWNER_H

#include "backends/packing/axes.h"

typedef struct PackOwner {
    PackQuaternion rotation;
    PackAxes axes; // The rotation as a matrix.
    Lf3 stretch;   // Each component is between -1 and 1.
    Li is_turned;
    Li is_stretched;
    Li is_mirrored;
} PackOwner;

// The flags come from the bits of the pose, as they do when the runtime decides whether a packing needs owners at all.
LANE_FN PackOwner pack_owner(const Lf *values) {
    PackOwner owner;
    Lf3 turn = pack_get(values, PACK_OWNER);
    Lf3 scale = pack_get(values, PACK_OWNER + PACK_OWNER_SCALE);
    Lf largest = op_max(op_max(op_abs(scale.x), op_abs(scale.y)), op_max(op_abs(scale.z), lane_float(0x1p-126F)));
    Li magnitude = lane_bits(op_abs(scale.x));
    owner.rotation = pack_quaternion(turn, values[PACK_OWNER + 3]);
    owner.axes = pack_rotation_axes(owner.rotation);
    owner.stretch = pack_vector(QUOTIENT(scale.x, largest), QUOTIENT(scale.y, largest), QUOTIENT(scale.z, largest));
    owner.is_turned = ~lane_int_equal((lane_bits(turn.x) | lane_bits(turn.y) | lane_bits(turn.z)) << 1U, lane_int(0));
    owner.is_stretched =
        ~(lane_int_equal(lane_bits(scale.x), magnitude) & lane_int_equal(lane_bits(scale.y), magnitude) &
          lane_int_equal(lane_bits(scale.z), magnitude));
    owner.is_mirrored = pack_mirrors(scale);
    return owner;
}

// Takes a vector from the owner's space to the world, with the stretch.
LANE_FN Lf3 pack_from_owner(const PackOwner *owner, Lf3 own) {
    return pack_transform(owner->axes, pack_product(owner->stretch, own));
}

// Applies the stretch to a vector in world space.
LANE_FN Lf3 pack_stretched(const PackOwner *owner, Lf3 a) {
    return pack_pick(owner->is_stretched, pack_from_owner(owner, pack_transform_back(owner->axes, a)), a);
}

// Returns the reciprocal of the stretch, in which a zero counts as a small number.
LANE_FN Lf3 pack_inverse_stretch(const PackOwner *owner) {
    Lf3 stretch = owner->stretch;
    Lf least = lane_float(0x1p-20F);
    return pack_vector(QUOTIENT(pack_minus_if(pack_is_negative(stretch.x)), op_max(op_abs(stretch.x), least)),
                       QUOTIENT(pack_minus_if(pack_is_negative(stretch.y)), op_max(op_abs(stretch.y), least)),
                       QUOTIENT(pack_minus_if(pack_is_negative(stretch.z)), op_max(op_abs(stretch.z), least)));
}

// Axis

// Returns the direction of the stream Axis in the owner's space. Rounding in the way there and back would spin a sprite
// that lies flat, whose level direction is undefined. So the attribute stands in for a stream that still agrees with
// it.
LANE_FN PackDirection pack_local_axis(const PackOwner *owner, const Lf *values) {
    PackDirection axis = pack_direction(pack_transform_back(owner->axes, pack_get(values, PACK_AXIS)));
    Lf3 attribute = pack_direction(pack_get(values, PACK_LOCAL_AXIS)).unit;
    Lf3 error = pack_difference(axis.unit, attribute);
    axis.unit = pack_pick(lane_less(pack_dot(error, error), lane_float(1e-5F)), attribute, axis.unit);
    return axis;
}

// Takes a normal from the owner's space to the world by the inverse transpose, which keeps it at right angles to its
// surface.
LANE_FN Lf3 pack_normal_from_owner(const PackOwner *owner, Lf3 own) {
    return pack_direction(pack_transform(owner->axes, pack_product(pack_inverse_stretch(owner), own))).unit;
}

// Axis keeps its length.
LANE_FN void pack_derive_stretched_axis(Lf *values) {
    PackOwner owner = pack_owner(values);
    PackDirection own = pack_local_axis(&owner, values);
    Lf3 axis = pack_get(values, PACK_AXIS);
    Lf3 stretched = pack_scaled(pack_normal_from_owner(&owner, own.unit), pack_length(axis));
    pack_put(values, PACK_STRETCHED_AXIS, pack_pick(owner.is_stretched & own.exists, stretched, axis));
}

// Sprites and ribbons

// The axes of a sprite or a ribbon's point, and the factors by which the stretch changes its width and height.
typedef struct PackRectangle {
    PackAxes axes;
    Lf width, height;
} PackRectangle;

// A rectangle that turns toward the camera is as wide and high as a stretched sphere looks along its axes. One that
// lies along its Velocity is as much longer as its Velocity is.
LANE_FN PackRectangle pack_stretch_billboard(GLOBAL const PackRules *rules, const PackOwner *owner, PackAxes axes) {
    PackRectangle rectangle = {axes, pack_length(pack_stretched(owner, pack_direction(axes.x).unit)),
                               pack_length(pack_stretched(owner, axes.y))};
    if (rules->kind == PACK_RIBBONS || rules->facing == PACK_FACE_VELOCITY) {
        // An axis that the owner flattens has no part in a velocity, other than by rounding.
        Lf3 own = pack_product(pack_inverse_stretch(owner), pack_transform_back(owner->axes, axes.y));
        Lf zero = lane_float(0.0F);
        own = pack_vector(lane_pick(lane_equal(owner->stretch.x, zero), zero, own.x),
                          lane_pick(lane_equal(owner->stretch.y, zero), zero, own.y),
                          lane_pick(lane_equal(owner->stretch.z, zero), zero, own.z));
        rectangle.height = op_min(rectangle.height, QUOTIENT(1.0F, pack_length(own)));
    }
    return rectangle;
}

// A decal is laid out in the owner's space, where the owner's matrix makes it a parallelogram. The result is the
// rectangle with the same plane, the same width axis and the same area.
LANE_FN PackRectangle pack_place_decal(const PackOwner *owner, Lf3 local_axis, Lf angle) {
    PackAxes own = pack_turned(pack_level_axes(local_axis), angle);
    Lf3 normal = pack_normal_from_owner(owner, local_axis);
    Lf3 x = pack_from_owner(owner, own.x);
    Lf3 y = pack_from_owner(owner, own.y);
    Lf hand = pack_minus_if(owner->is_mirrored);
    Lf3 across =
        pack_direction_or(pack_rejected(x, normal), pack_scaled(pack_direction(pack_cross(y, normal)).unit, hand));
    Lf3 up = pack_scaled(pack_cross(normal, across), hand);
    PackRectangle rectangle = {{across, up, normal}, pack_length(x), op_abs(pack_dot(y, up))};
    return rectangle;
}

// Returns the axes of a sprite or a ribbon's point under its owner, and stores its size in PACK_STRETCHED_SIZE.
LANE_FN PackAxes pack_follow_owner(GLOBAL const PackRules *rules, Lf *values, PackAxes axes) {
    PackOwner owner = pack_owner(values);
    PackRectangle rectangle = pack_stretch_billboard(rules, &owner, axes);
    if (pack_is_owned_decal(rules)) {
        PackDirection own = pack_local_axis(&owner, values);
        PackRectangle decal = pack_place_decal(&owner, own.unit, values[PACK_ROTATION]);
        Li is_placed = (owner.is_turned | owner.is_stretched) & own.exists;
        rectangle.axes = pack_pick_axes(is_placed, decal.axes, axes);
        rectangle.width = lane_pick(is_placed, decal.width, rectangle.width);
        rectangle.height = lane_pick(is_placed, decal.height, rectangle.height);
    }
    for (uint32_t i = 0; i < 2; i++) {
        Lf size = values[PACK_SIZE + i];
        Lf stretched = size * (i == 0 ? rectangle.width : rectangle.height);
        bool follows = rules->follows & (i == 0 ? PACK_FOLLOW_WIDTH : PACK_FOLLOW_HEIGHT);
        values[PACK_STRETCHED_SIZE + i] = follows ? lane_pick(owner.is_stretched, stretched, size) : size;
    }
    return rectangle.axes;
}

// Meshes

// Returns a mesh's orientation as seen in the owner's mirrors. It is exact if the owner's scale only mirrors.
LANE_FN PackQuaternion pack_mirrored_orientation(const PackOwner *owner, PackQuaternion orientation) {
    PackQuaternion inverse = pack_quaternion(pack_negated(owner->rotation.xyz), owner->rotation.w);
    PackQuaternion own = pack_quaternion_product(inverse, pack_unit_quaternion(orientation));
    Lf3 signs = pack_vector(pack_minus_if(pack_is_negative(owner->stretch.x) ^ owner->is_mirrored),
                            pack_minus_if(pack_is_negative(owner->stretch.y) ^ owner->is_mirrored),
                            pack_minus_if(pack_is_negative(owner->stretch.z) ^ owner->is_mirrored));
    return pack_quaternion_product(owner->rotation, pack_quaternion(pack_product(signs, own.xyz), own.w));
}

// Renames the axes so that Y becomes X, as often as `times` says.
LANE_FN PackAxes pack_cycled(PackAxes axes, uint32_t times) {
    for (uint32_t i = 0; i < times; i++) {
        PackAxes cycled = {axes.y, axes.z, axes.x};
        axes = cycled;
    }
    return axes;
}

// Returns the turn about `frame.z` that leaves the most of `target.x` along `frame.x`, and of `target.y` along
// `frame.y`, by the sum of their squares.
LANE_FN PackQuaternion pack_jacobi_turn(PackAxes frame, PackAxes target) {
    Lf3 x = pack_transform_back(frame, target.x);
    Lf3 y = pack_transform_back(frame, target.y);
    Lf half_angle = 0.25F * op_atan2(2.0F * (x.x * x.y - y.x * y.y), (x.x * x.x + y.y * y.y) - (x.y * x.y + y.x * y.x));
    return pack_quaternion(pack_scaled(frame.z, op_sin(half_angle)), op_cos(half_angle));
}

// Stores the Orientation and Scale whose matrix is nearest to `axes` by least squares. Jacobi rotations improve the
// orientation about one axis at a time, and the best scale is then each axis's projection.
LANE_FN void pack_fit_mesh(const PackOwner *owner, Lf *values, PackAxes axes) {
    enum { SWEEPS = 6 };
    PackQuaternion given = pack_quaternion(pack_get(values, PACK_ROTATION), values[PACK_ROTATION + 3]);
    PackQuaternion fit = pack_mirrored_orientation(owner, given);
    for (uint32_t i = 0; i < 3 * SWEEPS; i++) {
        PackAxes frame = pack_cycled(pack_rotation_axes(fit), i % 3);
        fit = pack_quaternion_product(pack_jacobi_turn(frame, pack_cycled(axes, i % 3)), fit);
    }
    fit = pack_unit_quaternion(fit);
    PackAxes frame = pack_rotation_axes(fit);
    Lf3 scale = pack_vector(pack_dot(frame.x, axes.x), pack_dot(frame.y, axes.y), pack_dot(frame.z, axes.z));
    pack_put(values, PACK_STRETCHED_SIZE, pack_pick(owner->is_stretched, scale, pack_get(values, PACK_SIZE)));
    pack_put(values, PACK_STRETCHED_ORIENTATION, pack_pick(owner->is_stretched, fit.xyz, given.xyz));
    values[PACK_STRETCHED_ORIENTATION + 3] = lane_pick(owner->is_stretched, fit.w, given.w);
}

// Returns the exact axes of a mesh under its owner, and stores the nearest fit to them if the rules need it.
LANE_FN PackAxes pack_stretch_mesh(GLOBAL const PackRules *rules, Lf *values, PackAxes axes) {
    PackOwner owner = pack_owner(values);
    PackAxes stretched = {pack_stretched(&owner, axes.x), pack_stretched(&owner, axes.y),
                          pack_stretched(&owner, axes.z)};
    if (rules->needs & PACK_NEED_FIT) {
        pack_fit_mesh(&owner, values, stretched);
    }
    return stretched;
}

#endif
