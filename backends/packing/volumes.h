// The boxes of lights and decals. Both are laid out like a sprite that faces along its Axis, and have a third size.
//
// This file is both C11 and OpenCL C; lanes.h says what it needs.
#ifndef MOTE_BACKENDS_PACKING_VOLUMES_H
#define MOTE_BACKENDS_PACKING_VOLUMES_H

#include "backends/packing/owner.h"

// Returns the quaternion of a rotation matrix, by Shepperd's method. Each candidate is the quaternion times one of its
// own components, so the one for the largest component loses no precision.
LANE_FN PackQuaternion pack_quaternion_of(PackAxes m) {
    PackQuaternion by_x =
        pack_quaternion(pack_vector(1.0F + m.x.x - m.y.y - m.z.z, m.x.y + m.y.x, m.z.x + m.x.z), m.y.z - m.z.y);
    PackQuaternion by_y =
        pack_quaternion(pack_vector(m.x.y + m.y.x, 1.0F - m.x.x + m.y.y - m.z.z, m.y.z + m.z.y), m.z.x - m.x.z);
    PackQuaternion by_z =
        pack_quaternion(pack_vector(m.z.x + m.x.z, m.y.z + m.z.y, 1.0F - m.x.x - m.y.y + m.z.z), m.x.y - m.y.x);
    PackQuaternion by_w = pack_quaternion(pack_vector(by_x.w, by_y.w, by_z.w), 1.0F + m.x.x + m.y.y + m.z.z);
    return pack_unit_quaternion(
        pack_pick_quaternion(pack_is_negative(m.z.z), pack_pick_quaternion(lane_less(m.y.y, m.x.x), by_x, by_y),
                             pack_pick_quaternion(pack_is_negative(m.x.x + m.y.y), by_z, by_w)));
}

// Stores one row of the matrix from the world to a decal. If the decal has no size along this axis, every point gets
// the coordinate 1, which is outside it.
LANE_FN void pack_put_inverse_row(Lf *values, uint32_t row, Lf3 unit, Lf size) {
    Li exists = lane_at_most(lane_float(0x1p-60F), op_abs(size));
    Lf3 scaled = pack_scaled(unit, lane_pick(exists, QUOTIENT(1.0F, size), lane_float(0.0F)));
    pack_put(values, PACK_WORLD_TO_DECAL + 4 * row, scaled);
    values[PACK_WORLD_TO_DECAL + 4 * row + 3] =
        lane_pick(exists, 0.0F - pack_dot(scaled, pack_get(values, PACK_POSITION)), lane_float(1.0F));
}

// The axes are at right angles under any owner, so the inverse is the transpose, and the rotation is exact. A mirror
// goes into the sign of the height.
LANE_FN void pack_put_decal(Lf *values, PackAxes unit, Lf3 size) {
    pack_put_inverse_row(values, 0, unit.x, size.x);
    pack_put_inverse_row(values, 1, unit.y, size.y);
    pack_put_inverse_row(values, 2, unit.z, size.z);
    PackAxes turn = {unit.x, pack_cross(unit.z, unit.x), unit.z};
    PackQuaternion orientation = pack_quaternion_of(turn);
    pack_put(values, PACK_DECAL_ORIENTATION, orientation.xyz);
    values[PACK_DECAL_ORIENTATION + 3] = orientation.w;
    size.y = size.y * pack_minus_if(pack_is_negative(pack_dot(turn.y, unit.y)));
    pack_put(values, PACK_DECAL_SCALE, size);
}

// Returns a decal's Depth under its owner, which is the distance between the stretched front and back of its box.
LANE_FN Lf pack_stretched_depth(const Lf *values, Lf3 normal) {
    PackOwner owner = pack_owner(values);
    Lf depth = values[PACK_SIZE + 2];
    return lane_pick(owner.is_stretched, depth * pack_length(pack_stretched(&owner, normal)), depth);
}

// Returns the axes of a light's or a decal's box, and stores a decal's other results if the rules need them.
LANE_FN PackAxes pack_volume_axes(GLOBAL const PackRules *rules, Lf *values) {
    PackAxes unit = pack_turned(pack_facing(rules, values), values[PACK_ROTATION]);
    Lf3 size = pack_get(values, PACK_SIZE);
    if (rules->kind == PACK_LIGHTS) {
        size = pack_vector(2.0F * size.x, 2.0F * size.x, 2.0F * size.x);
    } else if (rules->follows) {
        unit = pack_follow_owner(rules, values, unit);
        values[PACK_STRETCHED_SIZE + 2] =
            rules->follows & PACK_FOLLOW_DEPTH ? pack_stretched_depth(values, unit.z) : size.z;
        size = pack_get(values, PACK_STRETCHED_SIZE);
    }
    if (rules->needs & PACK_NEED_DECAL) {
        pack_put_decal(values, unit, size);
    }
    return pack_scaled_axes(unit, size);
}

#endif
