// Vectors, matrices and quaternions in lanes. This file is both C11 and OpenCL C; lanes.h says what it needs.
#ifndef MOTE_BACKENDS_PACKING_VECTORS_H
#define MOTE_BACKENDS_PACKING_VECTORS_H

// Vectors

LANE_FN Lf3 pack_vector(Lf x, Lf y, Lf z) {
    Lf3 vector = {x, y, z};
    return vector;
}

LANE_FN Lf3 pack_broadcast(GLOBAL const float *xyz) {
    return pack_vector(lane_float(xyz[0]), lane_float(xyz[1]), lane_float(xyz[2]));
}

LANE_FN Lf3 pack_get(const Lf *values, uint32_t at) { return pack_vector(values[at], values[at + 1], values[at + 2]); }

LANE_FN void pack_put(Lf *values, uint32_t at, Lf3 a) {
    values[at] = a.x;
    values[at + 1] = a.y;
    values[at + 2] = a.z;
}

LANE_FN Lf3 pack_sum(Lf3 a, Lf3 b) { return pack_vector(a.x + b.x, a.y + b.y, a.z + b.z); }
LANE_FN Lf3 pack_difference(Lf3 a, Lf3 b) { return pack_vector(a.x - b.x, a.y - b.y, a.z - b.z); }
LANE_FN Lf3 pack_scaled(Lf3 a, Lf b) { return pack_vector(a.x * b, a.y * b, a.z * b); }
LANE_FN Lf3 pack_negated(Lf3 a) { return pack_vector(0.0F - a.x, 0.0F - a.y, 0.0F - a.z); }

LANE_FN Lf3 pack_product(Lf3 a, Lf3 b) { return pack_vector(a.x * b.x, a.y * b.y, a.z * b.z); }
LANE_FN Lf pack_dot(Lf3 a, Lf3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
LANE_FN Lf pack_length(Lf3 a) { return lane_sqrt(pack_dot(a, a)); }

// Removes from `a` its part along a unit vector.
LANE_FN Lf3 pack_rejected(Lf3 a, Lf3 unit) { return pack_difference(a, pack_scaled(unit, pack_dot(a, unit))); }

LANE_FN Lf3 pack_cross(Lf3 a, Lf3 b) {
    return pack_vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

LANE_FN Lf3 pack_pick(Li mask, Lf3 yes, Lf3 no) {
    return pack_vector(lane_pick(mask, yes.x, no.x), lane_pick(mask, yes.y, no.y), lane_pick(mask, yes.z, no.z));
}

typedef struct PackDirection {
    Lf3 unit;
    Li exists; // False in lanes where the vector is zero or not finite. `unit` is zero there.
} PackDirection;

LANE_FN PackDirection pack_direction(Lf3 a) {
    Lf zero = lane_float(0.0F);
    Lf square = pack_dot(a, a);
    PackDirection direction;
    direction.exists = lane_at_most(lane_float(0x1p-126F), square) & lane_at_most(square, lane_float(0x1.fffffep127F));
    direction.unit =
        pack_pick(direction.exists, pack_scaled(a, QUOTIENT(1.0F, lane_sqrt(square))), pack_vector(zero, zero, zero));
    return direction;
}

LANE_FN Lf3 pack_direction_or(Lf3 a, Lf3 otherwise) {
    PackDirection direction = pack_direction(a);
    return pack_pick(direction.exists, direction.unit, otherwise);
}

LANE_FN Li pack_is_negative(Lf a) { return lane_less(a, lane_float(0.0F)); }
LANE_FN Lf pack_minus_if(Li mask) { return lane_pick(mask, lane_float(-1.0F), lane_float(1.0F)); }

// Whether a scale mirrors, which it does if an odd number of its components are negative.
LANE_FN Li pack_mirrors(Lf3 scale) {
    return pack_is_negative(scale.x) ^ pack_is_negative(scale.y) ^ pack_is_negative(scale.z);
}

// Matrices, as their columns

typedef struct PackAxes {
    Lf3 x, y, z;
} PackAxes;

LANE_FN Lf3 pack_transform(PackAxes axes, Lf3 amounts) {
    return pack_sum(pack_sum(pack_scaled(axes.x, amounts.x), pack_scaled(axes.y, amounts.y)),
                    pack_scaled(axes.z, amounts.z));
}

LANE_FN PackAxes pack_scaled_axes(PackAxes axes, Lf3 scale) {
    PackAxes scaled = {pack_scaled(axes.x, scale.x), pack_scaled(axes.y, scale.y), pack_scaled(axes.z, scale.z)};
    return scaled;
}

// Multiplies by the transpose, which undoes a rotation.
LANE_FN Lf3 pack_transform_back(PackAxes axes, Lf3 a) {
    return pack_vector(pack_dot(axes.x, a), pack_dot(axes.y, a), pack_dot(axes.z, a));
}

LANE_FN PackAxes pack_pick_axes(Li mask, PackAxes yes, PackAxes no) {
    if (!lane_any(~mask)) {
        return yes;
    }
    PackAxes axes = {pack_pick(mask, yes.x, no.x), pack_pick(mask, yes.y, no.y), pack_pick(mask, yes.z, no.z)};
    return axes;
}

// Quaternions

typedef struct PackQuaternion {
    Lf3 xyz;
    Lf w;
} PackQuaternion;

LANE_FN PackQuaternion pack_quaternion(Lf3 xyz, Lf w) {
    PackQuaternion quaternion = {xyz, w};
    return quaternion;
}

LANE_FN PackQuaternion pack_pick_quaternion(Li mask, PackQuaternion yes, PackQuaternion no) {
    return pack_quaternion(pack_pick(mask, yes.xyz, no.xyz), lane_pick(mask, yes.w, no.w));
}

// The product rotates by `b`, and then by `a`.
LANE_FN PackQuaternion pack_quaternion_product(PackQuaternion a, PackQuaternion b) {
    return pack_quaternion(
        pack_sum(pack_sum(pack_scaled(b.xyz, a.w), pack_scaled(a.xyz, b.w)), pack_cross(a.xyz, b.xyz)),
        a.w * b.w - pack_dot(a.xyz, b.xyz));
}

// A zero quaternion means no rotation.
LANE_FN PackQuaternion pack_unit_quaternion(PackQuaternion q) {
    Lf square = pack_dot(q.xyz, q.xyz) + q.w * q.w;
    Li exists = lane_at_most(lane_float(0x1p-126F), square);
    Lf factor = lane_pick(exists, QUOTIENT(1.0F, lane_sqrt(square)), lane_float(0.0F));
    return pack_quaternion(pack_scaled(q.xyz, factor), lane_pick(exists, q.w * factor, lane_float(1.0F)));
}

// The quaternion need not have length 1, since an integrated one drifts. A zero quaternion means no rotation.
LANE_FN PackAxes pack_rotation_axes(PackQuaternion rotation) {
    Lf3 q = rotation.xyz;
    Lf w = rotation.w;
    Lf square = pack_dot(q, q) + w * w;
    Lf3 t = pack_scaled(
        q, lane_pick(lane_at_most(lane_float(0x1p-126F), square), QUOTIENT(2.0F, square), lane_float(0.0F)));
    Lf3 x = pack_vector(1.0F - (q.y * t.y + q.z * t.z), q.x * t.y + w * t.z, q.x * t.z - w * t.y);
    Lf3 y = pack_vector(q.x * t.y - w * t.z, 1.0F - (q.x * t.x + q.z * t.z), q.y * t.z + w * t.x);
    Lf3 z = pack_vector(q.x * t.z + w * t.y, q.y * t.z - w * t.x, 1.0F - (q.x * t.x + q.y * t.y));
    PackAxes axes = {x, y, z};
    return axes;
}

#endif
