// Finds where a segment crosses the triangles of a leaf. The lanes are triangles, and all share the segment.
//
// A segment crosses a triangle if they have a point in common and the segment does not lie in the triangle's plane.
// That follows from the signs of five volumes: the triangle with each end, and the segment with each edge. The signs
// are exact, so nothing slips between two triangles or between two segments of a path, and a triangle without area is
// never crossed. As in Shewchuk's adaptive predicates, each volume is first estimated in floats with a bound on its
// error, and only the rare doubtful ones are computed exactly.
//
// Include exact_volume.h and hierarchy.h first.
#ifndef MOTE_OPCODES_CROSSING_H
#define MOTE_OPCODES_CROSSING_H

// A computed fraction is nearer than this to the exact one.
#define CROSSING_TOLERANCE 0x1p-15F

// The work of testing a triangle, and what a doubtful one costs on top of that.
enum { WORK_OF_TRIANGLE = 8, WORK_OF_EXACT_TEST = 200 };

typedef struct LineSegment {
    Point from, to;
} LineSegment;

typedef struct Crossing {
    float fraction;
    uint32_t triangle; // Its row in the mesh, or MOTE_NOT_FOUND.
    float side;        // 1 if the segment comes from where the corners run anticlockwise, and otherwise -1.
} Crossing;

// Keeps the first of two crossings, or on a tie that of the lower triangle.
LANE_FN void keep_first(Crossing *first, float fraction, uint32_t triangle, bool is_front) {
    if (fraction < first->fraction || (fraction == first->fraction && triangle < first->triangle)) {
        first->fraction = fraction;
        first->triangle = triangle;
        first->side = is_front ? 1.0F : -1.0F;
    }
}

// The exact test

LANE_FN bool passes_edges_exactly(const LineSegment *segment, const Point *corners) {
    bool is_left = false;
    bool is_right = false;
    for (uint32_t i = 0; i < 3 && !(is_left && is_right); i++) {
        float volume = exact_volume(segment->from, segment->to, corners[i], corners[(i + 1) % 3]).value;
        is_left |= volume > 0.0F;
        is_right |= volume < 0.0F;
    }
    return !(is_left && is_right);
}

// Tests one triangle, whose words are `stride` apart. With `is_inside`, the line is known to pass inside its edges.
LANE_FN void cross_exactly(Crossing *first, const LineSegment *segment, GLOBAL const uint32_t *triangle,
                           uint32_t stride, bool is_inside) {
    Point corners[3];
    for (uint32_t i = 0; i < 9; i++) {
        corners[i / 3].at[i % 3] = float_of(triangle[(size_t)(TRIANGLE_CORNERS + i) * stride]);
    }
    Volume start = exact_volume(corners[0], corners[1], corners[2], segment->from);
    Volume end = exact_volume(corners[0], corners[1], corners[2], segment->to);
    if (start.value * end.value <= 0.0F && start.value != end.value &&
        (is_inside || passes_edges_exactly(segment, corners))) {
        uint32_t digit = start.digit > end.digit ? start.digit : end.digit;
        float before = volume_size(start, digit);
        keep_first(first, QUOTIENT(before, before + volume_size(end, digit)), triangle[TRIANGLE_ROW],
                   start.value > end.value);
    }
}

// Estimates

// The exact volume is within `error` of `value`. After an overflow the error is infinite or NaN, so no sign is sure.
typedef struct Estimate {
    Lf value;
    Lf error;
} Estimate;

LANE_FN Li surely_positive(Estimate volume) { return lane_less(volume.error, volume.value); }
LANE_FN Li surely_negative(Estimate volume) { return lane_less(volume.error, op_neg(volume.value)); }

// Adds u * (a - b) to the value, and the sizes of its terms to the error. The constant covers products that underflow.
LANE_FN Estimate add_minor(Estimate sum, Lf u, Lf a, Lf b) {
    Estimate more = {sum.value + u * (a - b), sum.error + op_abs(u) * (op_abs(a) + op_abs(b) + 0x1p-100F)};
    return more;
}

// Estimates dot(u, cross(v, w)), where each component is one rounded difference of exact coordinates.
LANE_FN Estimate estimate_volume(Lf3 u, Lf3 v, Lf3 w) {
    Estimate volume = {lane_float(-0.0F), lane_float(0x1p-100F)};
    volume = add_minor(volume, u.x, v.y * w.z, v.z * w.y);
    volume = add_minor(volume, u.y, v.z * w.x, v.x * w.z);
    volume = add_minor(volume, u.z, v.x * w.y, v.y * w.x);
    volume.error *= 0x1.1p-21F; // Eight roundings lie between any coordinate and the value.
    return volume;
}

LANE_FN Lf3 difference(Lf3 a, Lf3 b) {
    Lf3 vector = {a.x - b.x, a.y - b.y, a.z - b.z};
    return vector;
}

LANE_FN Lf3 point_lanes(const Point *point) {
    Lf3 lanes = {lane_float(point->at[0]), lane_float(point->at[1]), lane_float(point->at[2])};
    return lanes;
}

LANE_FN Lf3 load_corner(GLOBAL const uint32_t *triangles, size_t stride, size_t corner) {
    GLOBAL const uint32_t *x = triangles + (TRIANGLE_CORNERS + 3 * corner) * stride;
    Lf3 lanes = {lane_from_bits(lane_load(x)), lane_from_bits(lane_load(x + stride)),
                 lane_from_bits(lane_load(x + 2 * stride))};
    return lanes;
}

// Tests one vector of triangles, of which those in `flags` exist. Returns the work of the doubtful ones.
LANE_FN uint32_t cross_triangles(Crossing *first, const LineSegment *segment, GLOBAL const uint32_t *triangles,
                                 uint32_t stride, uint32_t flags) {
    Lf3 from = point_lanes(&segment->from);
    Lf3 to = point_lanes(&segment->to);
    Lf3 a = load_corner(triangles, stride, 0);
    Lf3 b = load_corner(triangles, stride, 1);
    Lf3 c = load_corner(triangles, stride, 2);
    Estimate start = estimate_volume(difference(from, a), difference(b, a), difference(c, a));
    Estimate end = estimate_volume(difference(to, a), difference(b, a), difference(c, a));
    flags &= ~lane_to_flags((surely_positive(start) & surely_positive(end)) |
                            (surely_negative(start) & surely_negative(end)));
    if (flags == 0) {
        return 0;
    }

    Lf3 along = difference(to, from);
    Estimate ab = estimate_volume(along, difference(from, a), difference(b, a));
    Estimate bc = estimate_volume(along, difference(from, b), difference(c, b));
    Estimate ca = estimate_volume(along, difference(from, c), difference(a, c));
    flags &= ~lane_to_flags((surely_positive(ab) | surely_positive(bc) | surely_positive(ca)) &
                            (surely_negative(ab) | surely_negative(bc) | surely_negative(ca)));
    if (flags == 0) {
        return 0;
    }

    Li is_inside = (surely_positive(ab) & surely_positive(bc) & surely_positive(ca)) |
                   (surely_negative(ab) & surely_negative(bc) & surely_negative(ca));
    Lf span = op_abs(start.value) + op_abs(end.value);
    Li is_sure = is_inside & (surely_positive(start) | surely_negative(start)) &
                 (surely_positive(end) | surely_negative(end)) & lane_less(span, lane_float(0x1p127F)) &
                 lane_less(start.error + end.error, span * (CROSSING_TOLERANCE / 2));
    uint32_t fractions[LANE_COUNT];
    lane_store(fractions, lane_bits(QUOTIENT(op_abs(start.value), span)));
    uint32_t sure = lane_to_flags(is_sure);
    uint32_t inside = lane_to_flags(is_inside);
    uint32_t front = lane_to_flags(surely_positive(start));
    uint32_t work = 0;
    while (flags != 0) {
        uint32_t lane = highest_bit(flags);
        flags ^= 1U << lane;
        if (sure >> lane & 1U) {
            keep_first(first, float_of(fractions[lane]), triangles[TRIANGLE_ROW + lane], front >> lane & 1U);
        } else {
            cross_exactly(first, segment, triangles + lane, stride, inside >> lane & 1U);
            work += WORK_OF_EXACT_TEST;
        }
    }
    return work;
}

// Replaces `first` with any earlier crossing in a leaf of `count` triangles. Returns the work.
LANE_FN uint32_t cross_leaf(Crossing *first, const LineSegment *segment, GLOBAL const uint32_t *leaf, uint32_t count) {
    uint32_t work = count * WORK_OF_TRIANGLE;
    for (uint32_t i = 0; i < count; i += LANE_COUNT) {
        uint32_t lanes = count - i < LANE_COUNT ? count - i : LANE_COUNT;
        work += cross_triangles(first, segment, leaf + i, count, (1U << lanes) - 1);
    }
    return work;
}

#endif
