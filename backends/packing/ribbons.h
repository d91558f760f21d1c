// Finds the side of each point of a ribbon: the vector across it, for a width of 1.
//
// Everything is measured as the camera sees it. A leg is the segment between two points, and its normal is at right
// angles to it and to the line of sight. A corner of up to 90 degrees gets a mitre. At a sharper one the ribbon folds
// over like a strip of paper, and its edges change places. Either joint gives both legs their full width, and is at
// most sqrt(2) long. Where a leg is too short for the joints at its ends, the second turns only as far from the first
// as keeps them apart. Each side thus depends on the one before, so a ribbon is walked from its first point.
//
// This file is both C11 and OpenCL C, and needs scalar lanes. lanes.h says what else it needs.
#ifndef MOTE_BACKENDS_PACKING_RIBBONS_H
#define MOTE_BACKENDS_PACKING_RIBBONS_H

#include "backends/packing/axes.h"

typedef struct PackPoint {
    uint32_t row;
    Lf3 position;
    Lf3 sight;    // The unit vector toward the camera.
    float radius; // Half of the ribbon's width.
    Lf3 before;   // The normal of the leg that ends here.
    Lf3 after;    // The normal of the leg that begins here.
    Lf3 aim;      // The normal that the joint leads to. It is `after`, unless the side must turn early for a bend.
    Lf3 side;
} PackPoint;

LANE_FN Lf3 pack_position_at(const PackJob *job, uint32_t row) {
    GLOBAL const PackSource *sources = job->rules->position;
    return pack_vector(float_of(pack_load(job, sources[0], row)), float_of(pack_load(job, sources[1], row)),
                       float_of(pack_load(job, sources[2], row)));
}

// Joints

// A right angle gets a mitre, however it is rounded.
LANE_FN bool pack_folds(const PackPoint *point, Lf3 aim) { return pack_dot(point->before, aim) < -0.01F; }

// Returns the unit direction of the mitre or the fold between `before` and the normal `aim`.
LANE_FN Lf3 pack_joint(const PackPoint *point, Lf3 aim, bool is_fold) {
    return pack_direction(pack_sum(point->before, is_fold ? pack_negated(aim) : aim)).unit;
}

// Returns how wide a side makes the narrower of two legs.
LANE_FN float pack_width_on(Lf3 side, Lf3 first, Lf3 second) {
    return op_min(op_abs(pack_dot(side, first)), op_abs(pack_dot(side, second)));
}

// Returns the side in a unit direction that gives both legs their width, as far as a length of sqrt(2) allows.
LANE_FN Lf3 pack_side_along(const PackPoint *point, Lf3 direction) {
    return pack_scaled(direction, 1.0F / op_max(pack_width_on(direction, point->before, point->after), 0.70710678F));
}

// Legs

// Returns the normal of the leg from a point to a row, with the length that the leg appears to have.
LANE_FN Lf3 pack_leg_to(const PackJob *job, const PackPoint *point, uint32_t row) {
    return pack_cross(pack_difference(pack_position_at(job, row), point->position), point->sight);
}

LANE_FN bool pack_is_shorter(Lf3 a, float length) { return pack_dot(a, a) < length * length; }

// A leg between coincident points, or along the line of sight, has no direction of its own.
LANE_FN Lf3 pack_normal_or(const PackPoint *point, Lf3 leg, Lf3 otherwise) {
    return pack_is_shorter(leg, 0x1p-10F * point->radius) ? otherwise : pack_direction_or(leg, otherwise);
}

// Returns the leg to the first point that is at least the radius away, or else to the last point. The search resumes
// at `*ahead`, which never moves back, so all searches of a ribbon together take linear time.
LANE_FN Lf3 pack_look_ahead(const PackJob *job, const PackPoint *point, uint32_t *ahead) {
    Lf3 leg = pack_leg_to(job, point, *ahead);
    while (pack_is_shorter(leg, point->radius) && pack_scratch_at(job, PACK_NEXT, *ahead) != *ahead) {
        *ahead = pack_scratch_at(job, PACK_NEXT, *ahead);
        leg = pack_leg_to(job, point, *ahead);
    }
    return leg;
}

// Returns the `aim` of a point whose next leg is shorter than its radius. `further` is the normal of the leg to
// `ahead`.
LANE_FN Lf3 pack_aim(const PackJob *job, const PackPoint *point, Lf3 further, uint32_t ahead) {
    // On the tightest circle whose inner edge still runs forward, these two normals are 30 degrees apart.
    if (pack_dot(further, point->after) > 0.866F) {
        return point->after;
    }
    Lf3 last_leg = pack_difference(pack_leg_to(job, point, ahead),
                                   pack_leg_to(job, point, pack_scratch_at(job, PACK_PREVIOUS, ahead)));
    Lf3 beyond = pack_normal_or(point, last_leg, further);
    Lf3 joint = pack_side_along(point, pack_joint(point, point->after, pack_folds(point, point->after)));
    return op_abs(pack_dot(joint, beyond)) < 0.9F ? beyond : point->after;
}

// Returns all but the side of a point.
LANE_FN PackPoint pack_measure_point(const PackJob *job, uint32_t row, Lf3 before, uint32_t *ahead) {
    PackPoint point = {.row = row, .position = pack_position_at(job, row), .before = before};
    point.sight = pack_direction(pack_to_camera(&job->rules->view, point.position)).unit;
    point.radius = 0.5F * op_abs(float_of(pack_load(job, job->rules->size[0], row)));
    uint32_t next = pack_scratch_at(job, PACK_NEXT, row);
    *ahead = *ahead == row ? next : *ahead;
    Lf3 leg = pack_leg_to(job, &point, next);
    bool is_short = pack_is_shorter(leg, point.radius);
    Lf3 further = is_short ? pack_normal_or(&point, pack_look_ahead(job, &point, ahead), before) : before;
    point.after = pack_normal_or(&point, leg, further);
    point.aim = is_short ? pack_aim(job, &point, further, *ahead) : point.after;
    return point;
}

// Keeping sides apart

// Returns how far the ends of the second side reach toward the line of the first, as a share of the distance there. The
// narrower width counts for both: two sides cannot meet if one of them stops short of the other's line.
LANE_FN float pack_reach(const PackPoint *first, Lf3 first_side, const PackPoint *second, Lf3 second_side) {
    Lf3 forward = pack_cross(first_side, first->sight);
    float distance = pack_dot(forward, pack_difference(second->position, first->position));
    return op_abs(op_min(first->radius, second->radius) * pack_dot(forward, second_side) / distance);
}

// Returns the side that is nearest to a unit direction, among those that do not cross the previous side.
// The reach grows almost in proportion to the turn, so a few corrections, each with a wider margin, find it.
LANE_FN Lf3 pack_turn_side(const PackPoint *previous, const PackPoint *point, Lf3 wanted, bool *is_limited) {
    enum { TRIES = 6 };
    Lf3 direction = wanted;
    float share = 1.0F;
    float margin = 0.98F;
    for (uint32_t i = 1; i <= TRIES; i++) {
        Lf3 side = pack_side_along(point, direction);
        float reach = op_max(pack_reach(previous, previous->side, point, side),
                             pack_reach(point, side, previous, previous->side));
        if (!(reach > 1.0001F)) {
            return side;
        }
        *is_limited = true;
        share = i < TRIES ? share * margin / reach : 0.0F;
        margin *= margin;
        Lf3 held = pack_direction_or(pack_rejected(previous->side, point->sight), wanted);
        direction = pack_direction_or(pack_sum(held, pack_scaled(pack_difference(wanted, held), share)), wanted);
    }
    return pack_side_along(point, direction);
}

LANE_FN Lf3 pack_choose_side(const PackPoint *previous, const PackPoint *point) {
    Lf3 aim = point->aim;
    bool is_fold = pack_folds(point, aim);
    float edge = pack_dot(previous->side, point->before) < 0.0F ? -1.0F : 1.0F; // Each fold so far has negated this.
    bool is_limited = false;
    Lf3 side = pack_turn_side(previous, point, pack_scaled(pack_joint(point, aim, is_fold), edge), &is_limited);
    if (!is_limited || op_abs(pack_dot(point->before, aim)) > 0.75F) {
        return side;
    }
    // Near a right angle, the other kind of joint may fit better.
    Lf3 other = pack_turn_side(previous, point, pack_scaled(pack_joint(point, aim, !is_fold), edge), &is_limited);
    return pack_width_on(other, point->before, aim) > pack_width_on(side, point->before, aim) + 0.05F ? other : side;
}

// Ribbons

LANE_FN void pack_store_side(const PackJob *job, const PackPoint *point) {
    pack_column(job->scratch, PACK_SIDE)[point->row] = bits_of(point->side.x);
    pack_column(job->scratch, PACK_SIDE + 1)[point->row] = bits_of(point->side.y);
    pack_column(job->scratch, PACK_SIDE + 2)[point->row] = bits_of(point->side.z);
    pack_column(job->scratch, PACK_REVERSED)[point->row] = pack_dot(point->side, point->after) < 0.0F;
}

// Fills in PACK_SIDE and PACK_REVERSED for the whole ribbon that begins at a draw index, if one does.
LANE_FN void pack_find_sides(const PackJob *job, uint32_t draw_index) {
    GLOBAL const uint32_t *next = pack_column(job->scratch, PACK_NEXT);
    PackPoint first = {.row = pack_scratch_at(job, PACK_ORDER, draw_index)};
    if (pack_scratch_at(job, PACK_PREVIOUS, first.row) != first.row) {
        return;
    }
    if (next[first.row] == first.row) {
        pack_store_side(job, &first); // A lone point has no side.
        return;
    }
    // An end has no joint, so it gives way to its neighbour. The second point therefore chooses before the first.
    uint32_t ahead = first.row;
    first = pack_measure_point(job, first.row, pack_broadcast(job->rules->view.right), &ahead);
    first.before = first.after;
    PackPoint point = pack_measure_point(job, next[first.row], first.after, &ahead);
    point.side = pack_side_along(&point, pack_joint(&point, point.aim, pack_folds(&point, point.aim)));
    bool is_limited = false;
    first.side = pack_turn_side(&point, &first, first.after, &is_limited);
    pack_store_side(job, &first);
    pack_store_side(job, &point);
    while (next[point.row] != point.row) {
        PackPoint previous = point;
        point = pack_measure_point(job, next[previous.row], previous.after, &ahead);
        point.side = pack_choose_side(&previous, &point);
        pack_store_side(job, &point);
    }
}

#endif
