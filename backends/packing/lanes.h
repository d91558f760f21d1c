// The arithmetic of packing: derived values (axes, flipbook frames, vertices and UVs) and conversions to formats.
//
// This file is both C11 and OpenCL C, and works on the lane types of whichever target was included first. Include
// opcodes/operators.h and job.h before it. Every back end does these operations in the same order, to get equal bits.
#ifndef MOTE_BACKENDS_PACKING_LANES_H
#define MOTE_BACKENDS_PACKING_LANES_H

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
    Lf square = a.x * a.x + a.y * a.y + a.z * a.z;
    PackDirection direction;
    direction.exists = lane_at_most(lane_float(0x1p-126F), square) & lane_at_most(square, lane_float(0x1.fffffep127F));
    direction.unit =
        pack_pick(direction.exists, pack_scaled(a, 1.0F / lane_sqrt(square)), pack_vector(zero, zero, zero));
    return direction;
}

// Axes

typedef struct PackAxes {
    Lf3 x, y, z;
} PackAxes;

LANE_FN Lf3 pack_transform(PackAxes axes, Lf3 amounts) {
    return pack_sum(pack_sum(pack_scaled(axes.x, amounts.x), pack_scaled(axes.y, amounts.y)),
                    pack_scaled(axes.z, amounts.z));
}

// Returns the sideways direction of a strip that runs along `forward`, and rotates about it to face the camera.
LANE_FN PackDirection pack_side(GLOBAL const PackView *view, Lf3 position, Lf3 forward) {
    Lf3 to_camera = view->orthographic ? pack_negated(pack_broadcast(view->forward))
                                       : pack_difference(pack_broadcast(view->position), position);
    return pack_direction(pack_cross(forward, to_camera));
}

// Returns a sprite's unit axes before its Rotation. A sprite whose facing vector gives no direction faces the camera.
LANE_FN PackAxes pack_facing(GLOBAL const PackRules *rules, const Lf *values) {
    PackAxes axes = {pack_broadcast(rules->view.right), pack_broadcast(rules->view.up),
                     pack_negated(pack_broadcast(rules->view.forward))};
    if (rules->facing == PACK_FACE_CAMERA) {
        return axes;
    }
    PackDirection aim = pack_direction(pack_get(values, PACK_FACING_VECTOR));
    if (rules->facing == PACK_FACE_VELOCITY) {
        PackDirection side = pack_side(&rules->view, pack_get(values, PACK_POSITION), aim.unit);
        axes.x = pack_pick(side.exists, side.unit, axes.x);
        axes.y = pack_pick(side.exists, aim.unit, axes.y);
        axes.z = pack_pick(side.exists, pack_cross(side.unit, aim.unit), axes.z);
        return axes;
    }
    Lf zero = lane_float(0.0F);
    PackDirection level = pack_direction(pack_vector(aim.unit.z, zero, 0.0F - aim.unit.x));
    Lf3 side = pack_pick(level.exists, level.unit, pack_vector(lane_float(1.0F), zero, zero));
    axes.x = pack_pick(aim.exists, side, axes.x);
    axes.y = pack_pick(aim.exists, pack_cross(aim.unit, side), axes.y);
    axes.z = pack_pick(aim.exists, aim.unit, axes.z);
    return axes;
}

LANE_FN PackAxes pack_sprite_axes(GLOBAL const PackRules *rules, const Lf *values) {
    PackAxes facing = pack_facing(rules, values);
    Lf sine = op_sin(values[PACK_ROTATION]);
    Lf cosine = op_cos(values[PACK_ROTATION]);
    Lf3 x = pack_sum(pack_scaled(facing.x, cosine), pack_scaled(facing.y, sine));
    Lf3 y = pack_difference(pack_scaled(facing.y, cosine), pack_scaled(facing.x, sine));
    PackAxes axes = {pack_scaled(x, values[PACK_SIZE]), pack_scaled(y, values[PACK_SIZE + 1]), facing.z};
    return axes;
}

// The quaternion need not have length 1, since an integrated one drifts. A zero quaternion means no rotation.
LANE_FN PackAxes pack_mesh_axes(const Lf *values) {
    Lf3 q = pack_get(values, PACK_ROTATION);
    Lf w = values[PACK_ROTATION + 3];
    Lf square = q.x * q.x + q.y * q.y + q.z * q.z + w * w;
    Lf3 t = pack_scaled(q, lane_pick(lane_at_most(lane_float(0x1p-126F), square), 2.0F / square, lane_float(0.0F)));
    Lf3 x = pack_vector(1.0F - (q.y * t.y + q.z * t.z), q.x * t.y + w * t.z, q.x * t.z - w * t.y);
    Lf3 y = pack_vector(q.x * t.y - w * t.z, 1.0F - (q.x * t.x + q.z * t.z), q.y * t.z + w * t.x);
    Lf3 z = pack_vector(q.x * t.z + w * t.y, q.y * t.z - w * t.x, 1.0F - (q.x * t.x + q.y * t.y));
    PackAxes axes = {pack_scaled(x, values[PACK_SIZE]), pack_scaled(y, values[PACK_SIZE + 1]),
                     pack_scaled(z, values[PACK_SIZE + 2])};
    return axes;
}

LANE_FN PackAxes pack_ribbon_axes(GLOBAL const PackRules *rules, const Lf *values) {
    Lf3 tangent =
        pack_direction(pack_difference(pack_get(values, PACK_NEXT_POSITION), pack_get(values, PACK_PREVIOUS_POSITION)))
            .unit;
    Lf3 side = pack_side(&rules->view, pack_get(values, PACK_POSITION), tangent).unit;
    PackAxes axes = {pack_scaled(side, values[PACK_SIZE]), tangent, pack_cross(side, tangent)};
    return axes;
}

LANE_FN void pack_derive_axes(GLOBAL const PackRules *rules, Lf *values) {
    PackAxes axes;
    if (rules->kind == PACK_SPRITES) {
        axes = pack_sprite_axes(rules, values);
    } else if (rules->kind == PACK_MESHES) {
        axes = pack_mesh_axes(values);
    } else {
        axes = pack_ribbon_axes(rules, values);
    }
    pack_put(values, PACK_AXES, axes.x);
    pack_put(values, PACK_AXES + 3, axes.y);
    pack_put(values, PACK_AXES + 6, axes.z);
}

// Flipbooks

LANE_FN void pack_derive_flipbook(GLOBAL const PackRules *rules, Lf *values) {
    Li count = lane_int(rules->flipbook[0] * rules->flipbook[1]);
    Li finite = lane_at_most(op_abs(values[PACK_FRAME]), lane_float(0x1.fffffep127F));
    Lf time = lane_pick(finite, values[PACK_FRAME], lane_float(0.0F));
    Li whole = op_int_wrap(op_to_int(lane_floor(time)), count);
    Lf frame = lane_to_float(whole);
    Lf next = lane_to_float((whole + 1U) & ~lane_int_equal(whole + 1U, count));
    Lf wrapped = frame + op_frac(time);
    values[PACK_FLIPBOOK_FRAME] = frame;
    values[PACK_FLIPBOOK_NEXT] = next;
    values[PACK_FLIPBOOK_BLEND] = op_frac(time);
    // The sum may round up to the next whole number, which may be past the last frame.
    values[PACK_FLIPBOOK_WRAPPED] = lane_pick(lane_less(wrapped, frame + 1.0F), wrapped, next);
}

// Stores the texture coordinates of the point (u, v) within a frame's tile.
LANE_FN void pack_put_tile(GLOBAL const PackRules *rules, Lf *uv, Lf frame, Lf u, Lf v) {
    float columns = (float)(int32_t)rules->flipbook[0];
    Lf row = lane_floor((frame + 0.5F) / columns);
    uv[0] = (frame - row * columns + u) / columns;
    uv[1] = (row + v) / (float)(int32_t)rules->flipbook[1];
}

// Vertices. Bit 0 of a corner's number is its side in X, and bit 1 is its side in Y.

LANE_FN void pack_derive_vertices(GLOBAL const PackRules *rules, Lf *values) {
    PackAxes axes = {pack_get(values, PACK_AXES), pack_get(values, PACK_AXES + 3), pack_get(values, PACK_AXES + 6)};
    Lf3 position = pack_get(values, PACK_POSITION);
    if (rules->kind == PACK_MESHES) {
        // Normals follow the cofactors, which keeps them at right angles to the surface under any scale.
        PackAxes cofactors = {pack_cross(axes.y, axes.z), pack_cross(axes.z, axes.x), pack_cross(axes.x, axes.y)};
        Lf3 normal = pack_transform(cofactors, pack_get(values, PACK_MESH_VERTEX + PACK_MESH_NORMAL));
        pack_put(values, PACK_VERTEX_NORMAL, pack_direction(normal).unit);
        pack_put(values, PACK_VERTEX_POSITION,
                 pack_sum(position, pack_transform(axes, pack_get(values, PACK_MESH_VERTEX))));
        return;
    }
    pack_put(values, PACK_VERTEX_NORMAL, axes.z);
    for (uint32_t corner = 0; corner < rules->corners; corner++) {
        Lf3 offset = pack_scaled(axes.x, lane_float((corner & 1U) ? 0.5F : -0.5F));
        if (rules->kind == PACK_SPRITES) {
            offset = pack_sum(offset, pack_scaled(axes.y, lane_float((corner & 2U) ? 0.5F : -0.5F)));
        }
        pack_put(values, PACK_VERTEX_POSITION + corner * PACK_CORNER_VALUES, pack_sum(position, offset));
    }
}

LANE_FN void pack_derive_uvs(GLOBAL const PackRules *rules, Lf *values) {
    for (size_t corner = 0; corner < rules->corners; corner++) {
        Lf *corner_values = values + corner * PACK_CORNER_VALUES;
        Lf u = lane_float((corner & 1U) ? 1.0F : 0.0F);
        Lf v = lane_float((corner & 2U) ? 0.0F : 1.0F);
        if (rules->kind == PACK_MESHES) {
            u = values[PACK_MESH_VERTEX + PACK_MESH_UV];
            v = values[PACK_MESH_VERTEX + PACK_MESH_UV + 1];
        } else if (rules->kind == PACK_RIBBONS) {
            v = u;
            u = values[PACK_U];
        }
        corner_values[PACK_VERTEX_UV] = u;
        corner_values[PACK_VERTEX_UV + 1] = v;
        if (rules->needs & PACK_NEED_FLIPBOOK) {
            pack_put_tile(rules, corner_values + PACK_VERTEX_FRAME_UV, values[PACK_FLIPBOOK_FRAME], u, v);
            pack_put_tile(rules, corner_values + PACK_VERTEX_NEXT_UV, values[PACK_FLIPBOOK_NEXT], u, v);
        }
    }
}

// Computes the results that the rules need. `values` has PACK_VALUES entries, and unlisted inputs must be zero.
LANE_FN void pack_derive(GLOBAL const PackRules *rules, Lf *values) {
    if (rules->needs & PACK_NEED_AXES) {
        pack_derive_axes(rules, values);
    }
    if (rules->needs & PACK_NEED_FLIPBOOK) {
        pack_derive_flipbook(rules, values);
    }
    if (rules->needs & PACK_NEED_VERTEX) {
        pack_derive_vertices(rules, values);
    }
    if (rules->needs & PACK_NEED_UV) {
        pack_derive_uvs(rules, values);
    }
}

// Formats. Each conversion returns its result in the low bits of a word.

// Processors produce different NaNs, so every NaN is replaced by one canonical NaN.
LANE_FN Li pack_as_float(Lf a) { return lane_int_pick(lane_is_nan(a), lane_int(0x7fc00000U), lane_bits(a)); }

LANE_FN Li pack_as_half(Lf a) {
    Li magnitude = lane_bits(a) & ~LANE_SIGN;
    // A float near 0.5 has the same precision as a denormal half, so adding 0.5 does the rounding.
    Li denormal = lane_bits(lane_from_bits(magnitude) + 0.5F) - 0x3f000000U;
    Li normal = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13U) & 1U)) >> 13U;
    Li half_magnitude = lane_int_pick(lane_int_less(magnitude, lane_int(0x38800000U)), denormal, normal);
    half_magnitude = lane_int_pick(lane_int_less(magnitude, lane_int(0x47800000U)), half_magnitude, lane_int(0x7c00U));
    return lane_int_pick(lane_is_nan(a), lane_int(0x7e00U), half_magnitude | ((lane_bits(a) >> 16U) & 0x8000U));
}

// Adding 1.5 * 2^23 leaves no fraction bits, so the low bits of the sum are the rounded number in two's complement.
LANE_FN Li pack_as_byte(Lf a) { return lane_bits(a + 0x1.8p23F) & 0xffU; }

LANE_FN Li pack_convert(Li word, uint32_t scalar, uint32_t format) {
    Li number = scalar == PACK_OF_BOOL ? word & 1U : word;
    Lf value = scalar == PACK_OF_FLOAT ? lane_from_bits(word) : lane_to_float(number);
    switch (format) {
    case PACK_AS_FLOAT: return pack_as_float(value);
    case PACK_AS_HALF: return pack_as_half(value);
    case PACK_AS_UNORM8: return pack_as_byte(op_saturate(value) * 255.0F);
    case PACK_AS_SNORM8: return pack_as_byte(lane_with_sign(op_saturate(op_abs(value)), value) * 127.0F);
    default: return scalar == PACK_OF_FLOAT ? op_to_int(value) : number;
    }
}

#endif
