// Finds the side of a ribbon's point from its two neighbours alone. The side is the vector across a ribbon of width 1.
//
// Everything is measured as the camera sees it. A leg is the segment between two points, and its normal is at right
// angles to it and to the line of sight. A corner of up to 90 degrees gets a mitre. At a sharper one the ribbon folds
// over like a strip of paper, and its edges change places. Either joint gives both legs their full width, and is at
// most sqrt(2) long. A joint that takes less than half of each leg cannot meet another that does. Any other is tight,
// and is left to ribbons.h.
//
// This file is both C11 and OpenCL C; lanes.h says what it needs.
#ifndef MOTE_BACKENDS_PACKING_JOINTS_H
#define MOTE_BACKENDS_PACKING_JOINTS_H

#include "backends/packing/axes.h"

typedef struct PackJoint {
    Lf3 side;
    Li flags; // The value of PACK_JOINT.
} PackJoint;

// A right angle gets a mitre, however it is rounded.
LANE_FN Li pack_folds(Lf3 before, Lf3 after) { return lane_less(pack_dot(before, after), lane_float(-0.001F)); }

// Returns the side of the mitre or the fold between two legs, given their normals.
LANE_FN Lf3 pack_joint_side(Lf3 before, Lf3 after) {
    Lf3 sum = pack_sum(before, pack_scaled(after, pack_minus_if(pack_folds(before, after))));
    return pack_scaled(sum, QUOTIENT(1.0F, 1.0F + op_abs(pack_dot(before, after))));
}

// Returns the square of cross(leg, sight) for a leg that appears as long as the radius.
LANE_FN Lf pack_long_leg(Lf radius, Lf3 sight) { return radius * radius * pack_dot(sight, sight); }

// A leg between coincident points, or along the line of sight, has no normal. `crossed` is cross(leg, sight).
LANE_FN Li pack_has_normal(Lf3 crossed, Lf long_leg) {
    Lf square = pack_dot(crossed, crossed);
    return lane_less(0x1p-20F * long_leg + 0x1p-126F, square) & lane_at_most(square, lane_float(0x1.fffffep127F));
}

// Whether both ends of `reach` stop short of the plane through the camera that cuts a leg in half. The leg runs from
// `position` to `other`, and its other end has the same plane.
LANE_FN Li pack_stays_in_half(GLOBAL const PackView *view, Lf3 position, Lf3 other, Lf3 normal, Lf3 reach) {
    Lf3 to_middle = pack_scaled(pack_difference(other, position), lane_float(0.5F));
    Lf3 plane = pack_cross(normal, pack_to_camera(view, pack_sum(position, to_middle)));
    return lane_at_most(op_abs(pack_dot(reach, plane)), op_abs(pack_dot(to_middle, plane)));
}

// The first point of a ribbon is its own previous point, and the last is its own next one. A lone point has no side.
LANE_FN PackJoint pack_joint(GLOBAL const PackView *view, Lf3 previous, Lf3 position, Lf3 next, Lf width, Li is_first,
                             Li is_last) {
    Lf3 sight = pack_to_camera(view, position);
    Lf long_leg = pack_long_leg(0.5F * width, sight);
    Lf3 leg_before = pack_cross(pack_difference(position, previous), sight);
    Lf3 leg_after = pack_cross(pack_difference(next, position), sight);
    Lf3 before = pack_direction(pack_pick(is_first, leg_after, leg_before)).unit;
    Lf3 after = pack_direction(pack_pick(is_last, leg_before, leg_after)).unit;
    Lf3 side = pack_joint_side(before, after);
    Lf3 reach = pack_scaled(side, 0.5F * width);
    Li fits_before =
        pack_has_normal(leg_before, long_leg) & pack_stays_in_half(view, position, previous, before, reach);
    Li fits_after = pack_has_normal(leg_after, long_leg) & pack_stays_in_half(view, position, next, after, reach);
    Li fits = (is_first | fits_before) & (is_last | fits_after);
    PackJoint joint = {side, (pack_folds(before, after) & lane_int(PACK_REVERSED)) | (~fits & lane_int(PACK_TIGHT))};
    return joint;
}

#endif
