// The axes of sprites and of ribbon points, before their sizes are applied.
//
// This file is both C11 and OpenCL C; lanes.h says what it needs.
#ifndef MOTE_BACKENDS_PACKING_AXES_H
#define MOTE_BACKENDS_PACKING_AXES_H

#include "backends/packing/vectors.h"

// Returns a vector of any length from a position toward the camera.
LANE_FN Lf3 pack_to_camera(GLOBAL const PackView *view, Lf3 position) {
    return view->orthographic ? pack_negated(pack_broadcast(view->forward))
                              : pack_difference(pack_broadcast(view->position), position);
}

// Sprites

// Returns the axes of a sprite that faces along a unit vector, with its width level.
LANE_FN PackAxes pack_level_axes(Lf3 normal) {
    Lf zero = lane_float(0.0F);
    Lf3 side =
        pack_direction_or(pack_vector(normal.z, zero, 0.0F - normal.x), pack_vector(lane_float(1.0F), zero, zero));
    PackAxes axes = {side, pack_cross(normal, side), normal};
    return axes;
}

// Returns a sprite's unit axes before its Rotation. A sprite whose facing vector gives no direction faces the camera.
LANE_FN PackAxes pack_facing(GLOBAL const PackRules *rules, const Lf *values) {
    PackAxes screen = {pack_broadcast(rules->view.right), pack_broadcast(rules->view.up),
                       pack_negated(pack_broadcast(rules->view.forward))};
    if (rules->facing == PACK_FACE_CAMERA) {
        return screen;
    }
    if (rules->facing == PACK_FACE_AXIS) {
        PackDirection normal = pack_direction(pack_get(values, PACK_AXIS));
        return pack_pick_axes(normal.exists, pack_level_axes(normal.unit), screen);
    }
    Lf3 heading = pack_direction(pack_get(values, PACK_DIRECTION)).unit;
    PackDirection side =
        pack_direction(pack_cross(heading, pack_to_camera(&rules->view, pack_get(values, PACK_POSITION))));
    PackAxes axes = {side.unit, heading, pack_cross(side.unit, heading)};
    return pack_pick_axes(side.exists, axes, screen);
}

// Turns a sprite counter-clockwise in its own plane.
LANE_FN PackAxes pack_turned(PackAxes facing, Lf angle) {
    Lf sine = lane_float(0.0F);
    Lf cosine = lane_float(1.0F);
    if (lane_any(~lane_int_equal(lane_bits(angle), lane_int(0)))) {
        sine = op_sin(angle);
        cosine = op_cos(angle);
    }
    PackAxes axes = {pack_sum(pack_scaled(facing.x, cosine), pack_scaled(facing.y, sine)),
                     pack_difference(pack_scaled(facing.y, cosine), pack_scaled(facing.x, sine)), facing.z};
    return axes;
}

// Ribbons

// X is the side that ribbons.h has found, which is longer than 1 at a corner. Y runs along the ribbon at right angles
// to X, and Z is on the side of the camera. A lone point has no axes.
LANE_FN PackAxes pack_ribbon_axes(GLOBAL const PackRules *rules, const Lf *values) {
    Lf3 side = pack_get(values, PACK_DIRECTION);
    if (!(rules->needs & PACK_NEED_TANGENT)) {
        PackAxes only_x = {side, side, side};
        return only_x;
    }
    Lf3 position = pack_get(values, PACK_POSITION);
    Lf3 to_camera = pack_to_camera(&rules->view, position);
    Lf3 across = pack_direction(side).unit;
    Lf3 before = pack_rejected(pack_difference(position, pack_get(values, PACK_PREVIOUS_POSITION)), across);
    Lf3 after = pack_rejected(pack_difference(pack_get(values, PACK_NEXT_POSITION), position), across);
    Li is_fold = pack_is_negative(pack_dot(before, after));
    Lf3 along = pack_sum(before, pack_scaled(after, pack_minus_if(is_fold)));
    Lf3 tangent = pack_direction_or(along, pack_direction(pack_cross(to_camera, across)).unit);
    Lf3 normal = pack_cross(across, tangent);
    PackAxes axes = {side, tangent,
                     pack_pick(pack_is_negative(pack_dot(normal, to_camera)), pack_negated(normal), normal)};
    return axes;
}

#endif
