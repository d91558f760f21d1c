// The arithmetic of packing: derived values (axes, flipbook frames, vertices and UVs) and conversions to formats.
//
// This file is both C11 and OpenCL C, and works on the lane types of whichever target was included first. Include
// opcodes/operators.h and job.h before it. Every back end does these operations in the same order, to get equal bits.
#ifndef MOTE_BACKENDS_PACKING_LANES_H
#define MOTE_BACKENDS_PACKING_LANES_H

#include "backends/packing/axes.h"
#include "backends/packing/owner.h"
#include "backends/packing/volumes.h"

// Axes

LANE_FN PackAxes pack_mesh_axes(GLOBAL const PackRules *rules, Lf *values) {
    PackAxes unit = pack_rotation_axes(pack_quaternion(pack_get(values, PACK_ROTATION), values[PACK_ROTATION + 3]));
    PackAxes axes = pack_scaled_axes(unit, pack_get(values, PACK_SIZE));
    return rules->follows & PACK_FOLLOW_WIDTH ? pack_stretch_mesh(rules, values, axes) : axes;
}

// Returns the axes of a sprite or of a ribbon's point.
LANE_FN PackAxes pack_flat_axes(GLOBAL const PackRules *rules, Lf *values) {
    bool is_sprite = rules->kind == PACK_SPRITES;
    PackAxes axes =
        is_sprite ? pack_turned(pack_facing(rules, values), values[PACK_ROTATION]) : pack_ribbon_axes(rules, values);
    uint32_t size = PACK_SIZE;
    if (rules->follows) {
        axes = pack_follow_owner(rules, values, axes);
        size = PACK_STRETCHED_SIZE;
    }
    axes.x = pack_scaled(axes.x, values[size]);
    axes.y = is_sprite ? pack_scaled(axes.y, values[size + 1]) : axes.y;
    return axes;
}

LANE_FN void pack_derive_axes(GLOBAL const PackRules *rules, Lf *values) {
    PackAxes axes = rules->kind == PACK_MESHES ? pack_mesh_axes(rules, values)
                    : pack_is_volume(rules)    ? pack_volume_axes(rules, values)
                                               : pack_flat_axes(rules, values);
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
    if (lane_any(~lane_equal(values[PACK_REWIND], lane_float(0.0F)))) {
        next = lane_to_float(op_int_wrap(whole + 1U - op_to_int(values[PACK_REWIND]), count));
    }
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
    Lf row = lane_floor(QUOTIENT(frame + 0.5F, columns));
    uv[0] = QUOTIENT(frame - row * columns + u, columns);
    uv[1] = QUOTIENT(row + v, (float)(int32_t)rules->flipbook[1]);
}

// Stores the corner and the size of both frames' tiles.
LANE_FN void pack_derive_rects(GLOBAL const PackRules *rules, Lf *values) {
    Lf zero = lane_float(0.0F);
    Lf one = lane_float(1.0F);
    for (size_t i = 0; i < 2; i++) {
        Lf *rect = values + PACK_DECAL_RECT + 4 * i;
        pack_put_tile(rules, rect, values[PACK_FLIPBOOK_FRAME + i], zero, zero);
        pack_put_tile(rules, rect + 2, zero, one, one);
    }
}

// Vertices. Bit 0 of a corner's number is its side in X, and bit 1 is its side in Y.

LANE_FN void pack_derive_vertices(GLOBAL const PackRules *rules, Lf *values) {
    PackAxes axes = {pack_get(values, PACK_AXES), pack_get(values, PACK_AXES + 3), pack_get(values, PACK_AXES + 6)};
    Lf3 position = pack_get(values, PACK_POSITION);
    if (rules->kind == PACK_MESHES) {
        // Normals follow the cofactors, which keeps them at right angles to the surface under any scale. A mirror would
        // turn them inward, so they are then negated, as pack_is_reversed reverses the triangles.
        Li is_mirrored = pack_mirrors(pack_get(values, PACK_SIZE));
        if (rules->follows & PACK_FOLLOW_WIDTH) {
            is_mirrored ^= pack_mirrors(pack_get(values, PACK_OWNER + PACK_OWNER_SCALE));
        }
        PackAxes cofactors = {pack_cross(axes.y, axes.z), pack_cross(axes.z, axes.x), pack_cross(axes.x, axes.y)};
        Lf3 normal = pack_transform(cofactors, pack_get(values, PACK_MESH_VERTEX + PACK_MESH_NORMAL));
        pack_put(values, PACK_VERTEX_NORMAL, pack_direction(pack_pick(is_mirrored, pack_negated(normal), normal)).unit);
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
    if (rules->needs & PACK_NEED_STRETCHED_AXIS) {
        pack_derive_stretched_axis(values);
    }
    if (rules->needs & PACK_NEED_FLIPBOOK) {
        pack_derive_flipbook(rules, values);
    }
    if (rules->needs & PACK_NEED_RECTS) {
        pack_derive_rects(rules, values);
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

// Applies PackPart.factor. Adding zero keeps a change of sign from making a negative zero.
LANE_FN Li pack_times(Li word, float factor) { return lane_bits(lane_from_bits(word) * factor + 0.0F); }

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

// Does all that a part does to its source's word, except for moving it to its byte.
LANE_FN Li pack_convert_part(PackPart part, Li word) {
    return pack_convert(part.factor != 1.0F ? pack_times(word, part.factor) : word, part.scalar, part.format);
}

#endif
