// Simplex noise (gradient noise on a lattice of tetrahedra), and the divergence-free curl noise made from it. Include
// exponential.h first.
//
// Each lattice point has a random linear function, faded by (1/2 - r^2)^3 with the distance r. The fade and two of its
// derivatives reach zero inside the tetrahedra that touch the point, so each value is a sum over four points. The
// linear function has a constant term, which keeps the lattice from showing as a pattern of zeros.
#ifndef MOTE_OPCODES_NOISE_H
#define MOTE_OPCODES_NOISE_H

typedef struct NoiseCorner {
    Lf3 offset; // From the lattice point to the point being evaluated.
    Li key;     // The hash key of the lattice point.
} NoiseCorner;

typedef struct NoiseCell {
    NoiseCorner first, second, third, fourth;
} NoiseCell;

// What one unit along each lattice axis adds to a key.
#define NOISE_KEY_X 0xd1b54a33U
#define NOISE_KEY_Y 0xabc98389U
#define NOISE_KEY_Z 0x8cb92ba7U

// Returns the corner one unit from `first` along each axis whose bool is true. `shear` is a sixth for each such axis.
LANE_FN NoiseCorner noise_next_corner(NoiseCorner first, Li x, Li y, Li z, float shear) {
    Lf moved = lane_float(shear - 1.0F);
    Lf stayed = lane_float(shear);
    NoiseCorner corner = {{first.offset.x + lane_pick(x, moved, stayed), first.offset.y + lane_pick(y, moved, stayed),
                           first.offset.z + lane_pick(z, moved, stayed)},
                          first.key + (x & NOISE_KEY_X) + (y & NOISE_KEY_Y) + (z & NOISE_KEY_Z)};
    return corner;
}

LANE_FN NoiseCell noise_cell(Lf3 point) {
    // Stretching space along its diagonal makes the lattice one of unit cubes, each cut into six tetrahedra.
    Lf stretch = (point.x + point.y + point.z) * 0x1.555556p-2F;
    Lf3 stretched = {point.x + stretch, point.y + stretch, point.z + stretch};
    Lf3 cube = {lane_floor(stretched.x), lane_floor(stretched.y), lane_floor(stretched.z)};
    Lf3 inside = {stretched.x - cube.x, stretched.y - cube.y, stretched.z - cube.z};

    // Offsets come from the place inside the cube, so they stay in bounds however coarsely a far point was rounded.
    Lf shrink = (inside.x + inside.y + inside.z) * 0x1.555556p-3F;
    NoiseCorner first = {{inside.x - shrink, inside.y - shrink, inside.z - shrink},
                         lane_bits(cube.x + LANE_ROUNDER) * NOISE_KEY_X +
                             lane_bits(cube.y + LANE_ROUNDER) * NOISE_KEY_Y +
                             lane_bits(cube.z + LANE_ROUNDER) * NOISE_KEY_Z};

    // The tetrahedron's edges cross the cube along the axis of the largest coordinate, then that of the next.
    Li x_over_y = lane_less(inside.y, inside.x);
    Li x_over_z = lane_less(inside.z, inside.x);
    Li y_over_z = lane_less(inside.z, inside.y);
    NoiseCell cell = {
        first,
        noise_next_corner(first, x_over_y & x_over_z, ~x_over_y & y_over_z, ~(x_over_z | y_over_z), 0x1.555556p-3F),
        noise_next_corner(first, x_over_y | x_over_z, ~x_over_y | y_over_z, ~(x_over_z & y_over_z), 0x1.555556p-2F),
        noise_next_corner(first, lane_int(~0U), lane_int(~0U), lane_int(~0U), 0.5F),
    };
    return cell;
}

LANE_FN Lf noise_dot(Lf3 a, Lf3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// Returns 1/2 - r^2, or zero beyond the corner's reach.
LANE_FN Lf noise_falloff(Lf3 offset) {
    Lf falloff = 0.5F - noise_dot(offset, offset);
    return lane_pick(lane_less(lane_float(0.0F), falloff), falloff, lane_float(0.0F));
}

// The result is odd, so that the numbers cut from it are as often negative as positive.
LANE_FN Li noise_word(Li key) { return op_hash(key) | 1U; }

// A vector from the top three bytes of `word`. Each component is within 2^31 of zero; the callers scale just once.
LANE_FN Lf3 noise_vector(Li word) {
    Lf3 direction = {lane_to_float(word), lane_to_float(word << 8U), lane_to_float(word << 16U)};
    return direction;
}

// The corner's linear function, with a constant term of up to `bias` from the last byte of `word`.
LANE_FN Lf noise_height(Li word, Lf3 offset, float bias) {
    return noise_dot(noise_vector(word), offset) + lane_to_float(word << 24U) * bias;
}

LANE_FN Lf noise_contribution(NoiseCorner corner) {
    Lf falloff = noise_falloff(corner.offset);
    // With more bias, the lattice points stand out as spots.
    return (falloff * falloff * falloff) * noise_height(noise_word(corner.key), corner.offset, 0.125F);
}

// A point that is not finite makes every offset NaN. Zero there lets the promised range hold for all inputs.
LANE_FN Lf noise_or_zero(Lf value) { return lane_pick(lane_equal(value, value), value, lane_float(0.0F)); }

LANE_FN Lf op_noise(Lf3 point) {
    NoiseCell cell = noise_cell(point);
    Lf sum = noise_contribution(cell.first) + noise_contribution(cell.second) + noise_contribution(cell.third) +
             noise_contribution(cell.fourth);

    // With every random number at its worst the sum is 2^31 / 18.72, so the value stays inside [-1, 1]. It is seldom
    // near the ends, and a cubic that keeps them in place spreads out the middle.
    Lf value = sum * (18.5F * 0x1p-31F);
    return noise_or_zero(value * (1.5F - 0.5F * (value * value)));
}

// Adds to `flow` the curl of the corner's contribution times a random axis, which is the contribution's gradient
// crossed with that axis.
LANE_FN Lf3 noise_add_curl(Lf3 flow, NoiseCorner corner) {
    Li word = noise_word(corner.key);
    Lf3 slope = noise_vector(word);
    Lf3 axis = noise_vector(word * 0x2c9277b5U);
    Lf falloff = noise_falloff(corner.offset);
    Lf square = falloff * falloff;
    Lf along = square * falloff;
    // This much bias keeps the flow nearly as fast between lattice points as at them.
    Lf inward = square * (6.0F * noise_height(word, corner.offset, 0.25F));
    Lf3 gradient = {along * slope.x - inward * corner.offset.x, along * slope.y - inward * corner.offset.y,
                    along * slope.z - inward * corner.offset.z};
    Lf3 sum = {flow.x + (gradient.y * axis.z - gradient.z * axis.y),
               flow.y + (gradient.z * axis.x - gradient.x * axis.z),
               flow.z + (gradient.x * axis.y - gradient.y * axis.x)};
    return sum;
}

LANE_FN Lf3 op_curl_noise(Lf3 point) {
    NoiseCell cell = noise_cell(point);
    Lf3 flow = {lane_float(0.0F), lane_float(0.0F), lane_float(0.0F)};
    flow = noise_add_curl(flow, cell.first);
    flow = noise_add_curl(flow, cell.second);
    flow = noise_add_curl(flow, cell.third);
    flow = noise_add_curl(flow, cell.fourth);
    float scale = 16.0F * 0x1p-62F; // Makes the typical speed 1.
    Lf3 result = {noise_or_zero(flow.x * scale), noise_or_zero(flow.y * scale), noise_or_zero(flow.z * scale)};
    return result;
}

#endif
