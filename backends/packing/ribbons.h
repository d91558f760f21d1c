// Finds the sides of ribbons. Each point first gets its own joint from joints.h, in any order or all at once. A walk
// along the ribbon then makes the sides agree, and has nothing to do unless there is a fold or a tight joint.
//
// After a fold the edges have changed places, so the walk negates the sides. Around a tight joint it finds them anew:
// they begin to turn up to a radius early, and each turns only as far from the one before as keeps the two apart.
//
// This file is both C11 and OpenCL C, and needs scalar lanes. lanes.h says what else it needs.
#ifndef MOTE_BACKENDS_PACKING_RIBBONS_H
#define MOTE_BACKENDS_PACKING_RIBBONS_H

#include "backends/packing/joints.h"

// A source that is a constant or a column, in a form that is read without a branch. A constant has a mask of 0.
typedef struct PackReader {
    GLOBAL const uint32_t *words;
    uint32_t row_mask;
} PackReader;

typedef struct PackWalk {
    GLOBAL const PackView *view;
    PackReader x, y, z, width;
    GLOBAL const uint32_t *previous;
    GLOBAL const uint32_t *next;
    GLOBAL uint32_t *sides[3];
    GLOBAL uint32_t *joints;
    uint32_t ahead; // The row at which pack_look_ahead resumes. Rows rise along a ribbon.
} PackWalk;

typedef struct PackPoint {
    uint32_t row;
    Lf3 position;
    Lf3 sight;      // The vector to the camera.
    float radius;   // Half of the ribbon's width.
    float long_leg; // See pack_long_leg.
    Lf3 before;     // The normal of the leg that ends here.
    Lf3 after;      // The normal of the leg that begins here.
    Lf3 side;
    bool is_turned; // The side is not that of the point's own joint.
} PackPoint;

// Reading and writing points

LANE_FN PackReader pack_reader(const PackJob *job, GLOBAL const PackSource *source) {
    PackReader fixed = {&source->index, 0};
    if (!pack_is_column(*source)) {
        return fixed;
    }
    PackReader column = {pack_source_column(job, *source), ~0U};
    return column;
}

LANE_FN float pack_read(PackReader reader, uint32_t row) { return float_of(reader.words[row & reader.row_mask]); }

LANE_FN PackWalk pack_begin_walk(const PackJob *job) {
    GLOBAL const PackRules *rules = job->rules;
    PackWalk walk = {&rules->view,
                     pack_reader(job, &rules->position[0]),
                     pack_reader(job, &rules->position[1]),
                     pack_reader(job, &rules->position[2]),
                     pack_reader(job, &rules->size[0]),
                     pack_column(job->scratch, PACK_PREVIOUS),
                     pack_column(job->scratch, PACK_NEXT),
                     {pack_column(job->scratch, PACK_SIDE), pack_column(job->scratch, PACK_SIDE + 1),
                      pack_column(job->scratch, PACK_SIDE + 2)},
                     pack_column(job->scratch, PACK_JOINT),
                     0};
    return walk;
}

LANE_FN Lf3 pack_position_at(const PackWalk *walk, uint32_t row) {
    return pack_vector(pack_read(walk->x, row), pack_read(walk->y, row), pack_read(walk->z, row));
}

// Returns a point without its normals and its side.
LANE_FN PackPoint pack_point_at(const PackWalk *walk, uint32_t row) {
    PackPoint point = {.row = row, .position = pack_position_at(walk, row)};
    point.sight = pack_to_camera(walk->view, point.position);
    point.radius = 0.5F * op_abs(pack_read(walk->width, row));
    point.long_leg = pack_long_leg(point.radius, point.sight);
    return point;
}

LANE_FN Lf3 pack_side_at(const PackWalk *walk, uint32_t row) {
    return pack_vector(float_of(walk->sides[0][row]), float_of(walk->sides[1][row]), float_of(walk->sides[2][row]));
}

LANE_FN void pack_store_joint(const PackWalk *walk, uint32_t row, Lf3 side, uint32_t flags) {
    walk->sides[0][row] = bits_of(side.x);
    walk->sides[1][row] = bits_of(side.y);
    walk->sides[2][row] = bits_of(side.z);
    walk->joints[row] = flags;
}

LANE_FN void pack_store_point(const PackWalk *walk, const PackPoint *point) {
    pack_store_joint(walk, point->row, point->side, pack_dot(point->side, point->after) < 0.0F ? PACK_REVERSED : 0);
}

// Sides

// Returns how wide a side makes the narrower of two legs.
LANE_FN float pack_width_on(Lf3 side, Lf3 first, Lf3 second) {
    return op_min(op_abs(pack_dot(side, first)), op_abs(pack_dot(side, second)));
}

// Returns the side in any direction that gives both legs their width, as far as a length of sqrt(2) allows.
LANE_FN Lf3 pack_side_along(const PackPoint *point, Lf3 direction) {
    Lf3 unit = pack_direction_or(direction, point->before);
    return pack_scaled(unit, QUOTIENT(1.0F, op_max(pack_width_on(unit, point->before, point->after), 0.70710678F)));
}

// Legs

// Returns a vector along the normal of the leg from a point to a row. It is as long as the leg appears, times `sight`.
LANE_FN Lf3 pack_leg_to(const PackWalk *walk, const PackPoint *point, uint32_t row) {
    return pack_cross(pack_difference(pack_position_at(walk, row), point->position), point->sight);
}

LANE_FN bool pack_is_short(const PackPoint *point, Lf3 leg) { return pack_dot(leg, leg) <= point->long_leg; }

LANE_FN Lf3 pack_normal_or(const PackPoint *point, Lf3 leg, Lf3 otherwise) {
    return pack_has_normal(leg, point->long_leg) ? pack_scaled(leg, QUOTIENT(1.0F, pack_length(leg))) : otherwise;
}

// Returns the leg to the first point that is more than the radius away, or else to the last point. The search never
// moves back, so all searches of a ribbon together take linear time.
LANE_FN Lf3 pack_look_ahead(PackWalk *walk, const PackPoint *point) {
    Lf3 leg = pack_leg_to(walk, point, walk->ahead);
    while (pack_is_short(point, leg) && walk->next[walk->ahead] != walk->ahead) {
        walk->ahead = walk->next[walk->ahead];
        leg = pack_leg_to(walk, point, walk->ahead);
    }
    return leg;
}

// Whether the ribbon turns by more than 30 degrees at the point, or between the next leg and the chord from
// pack_look_ahead. Those two are that far apart on the tightest circle whose inner edge still runs forward.
LANE_FN bool pack_bends_sharply(const PackPoint *point, Lf3 chord) {
    const float cosine = 0.866F;
    float along = pack_dot(chord, point->after);
    return pack_dot(point->before, point->after) < cosine ||
           along * op_abs(along) < cosine * cosine * pack_dot(chord, chord);
}

// Turns a side early for a sharp bend, unless it already suits the leg beyond the bend.
LANE_FN void pack_anticipate(const PackWalk *walk, PackPoint *point, Lf3 chord) {
    Lf3 last_leg = pack_difference(chord, pack_leg_to(walk, point, walk->previous[walk->ahead]));
    Lf3 beyond = pack_normal_or(point, last_leg, point->after);
    if (op_abs(pack_dot(point->side, beyond)) < 0.9F) {
        point->side = pack_side_along(point, pack_joint_side(point->before, beyond));
        point->is_turned = true;
    }
}

// Returns a point with the side that it would have if no other side were in its way.
LANE_FN PackPoint pack_visit(PackWalk *walk, uint32_t row, Lf3 before) {
    PackPoint point = pack_point_at(walk, row);
    point.before = before;
    walk->ahead = walk->ahead <= row ? walk->next[row] : walk->ahead;
    Lf3 leg = pack_leg_to(walk, &point, walk->next[row]);
    bool is_short = pack_is_short(&point, leg);
    Lf3 chord = is_short ? pack_look_ahead(walk, &point) : leg;
    point.after = pack_normal_or(&point, pack_has_normal(leg, point.long_leg) ? leg : chord, before);
    point.side = pack_joint_side(before, point.after);
    if (is_short && pack_bends_sharply(&point, chord)) {
        pack_anticipate(walk, &point, chord);
    }
    return point;
}

// Keeping sides apart

// Returns how far the ends of either side reach toward the line of the other, as a share of the distance there. The
// narrower width counts for both: two sides cannot meet if one of them stops short of the other's line.
LANE_FN float pack_reach(const PackPoint *fixed, const PackPoint *point, Lf3 side) {
    Lf3 leg = pack_difference(point->position, fixed->position);
    Lf3 from_fixed = pack_cross(fixed->side, fixed->sight);
    Lf3 from_point = pack_cross(side, point->sight);
    float forward = op_abs(QUOTIENT(pack_dot(from_fixed, side), pack_dot(from_fixed, leg)));
    float backward = op_abs(QUOTIENT(pack_dot(from_point, fixed->side), pack_dot(from_point, leg)));
    return (fixed->radius < point->radius ? fixed->radius : point->radius) * (forward > backward ? forward : backward);
}

// Sides that only touch are left alone, however that is rounded.
LANE_FN bool pack_crosses(float reach) { return reach > 1.0001F; }

// Returns the side that turns from the fixed point's side toward `wanted` as far as it can without crossing it. The
// reach grows almost in proportion to the turn, so a few corrections, each with a wider margin, find it.
LANE_FN Lf3 pack_turn_side(const PackPoint *fixed, const PackPoint *point, Lf3 wanted) {
    enum { TRIES = 6 };
    Lf3 held = pack_rejected(fixed->side, pack_direction(point->sight).unit);
    Lf3 side = wanted;
    float share = 1.0F;
    float margin = 0.98F;
    for (uint32_t i = 1; i <= TRIES; i++) {
        float reach = pack_reach(fixed, point, side);
        if (!pack_crosses(reach)) {
            break;
        }
        share = i < TRIES ? QUOTIENT(share * margin, reach) : 0.0F;
        margin *= margin;
        side = pack_side_along(point, pack_sum(held, pack_scaled(pack_difference(wanted, held), share)));
    }
    return side;
}

// Returns a side for a point whose own would cross the previous one. Near a right angle, a mitre and a fold are about
// equally good, so both are tried. They are at right angles to each other.
LANE_FN Lf3 pack_give_way(const PackPoint *previous, const PackPoint *point) {
    Lf3 side = pack_turn_side(previous, point, point->side);
    if (op_abs(pack_dot(point->before, point->after)) > 0.75F) {
        return side;
    }
    Lf3 other = pack_side_along(point, pack_cross(point->side, point->sight));
    bool is_opposite = pack_dot(other, point->before) * pack_dot(point->side, point->before) < 0.0F;
    other = pack_turn_side(previous, point, is_opposite ? pack_negated(other) : other);
    float gain = pack_width_on(other, point->before, point->after) - pack_width_on(side, point->before, point->after);
    return gain > 0.05F ? other : side;
}

// Walking

// Stores the first two points of a ribbon, and returns the second. An end has no joint, so it gives way to its
// neighbour.
LANE_FN PackPoint pack_start_at_head(PackWalk *walk, uint32_t head) {
    PackPoint first = pack_visit(walk, head, pack_broadcast(walk->view->right));
    first.before = first.after;
    PackPoint second = pack_visit(walk, walk->next[head], first.after);
    first.side = pack_turn_side(&second, &first, first.after);
    pack_store_point(walk, &first);
    pack_store_point(walk, &second);
    return second;
}

// Returns the last point whose side is final: the first that is more than a radius before a tight joint. It does not
// go back past the row `settled`, so all calls for a ribbon together take linear time.
LANE_FN PackPoint pack_start_before(PackWalk *walk, uint32_t tight, uint32_t settled) {
    PackPoint point = pack_point_at(walk, tight);
    uint32_t row = walk->previous[tight];
    while (row > settled && pack_is_short(&point, pack_leg_to(walk, &point, row))) {
        row = walk->previous[row];
    }
    if (walk->previous[row] == row) {
        return pack_start_at_head(walk, row);
    }
    point = pack_point_at(walk, row);
    point.after = pack_direction(pack_leg_to(walk, &point, walk->next[row])).unit;
    point.side = pack_side_at(walk, row);
    return point;
}

// Finds the sides around a tight joint, up to the first point after it that can keep its own. Returns that point's row,
// or that of the ribbon's last.
LANE_FN uint32_t pack_pass_tight_joint(PackWalk *walk, uint32_t tight, uint32_t settled) {
    PackPoint point = pack_start_before(walk, tight, settled);
    for (bool is_past = false; !is_past && walk->next[point.row] != point.row;) {
        PackPoint previous = point;
        point = pack_visit(walk, walk->next[previous.row], previous.after);
        point.side = walk->joints[previous.row] & PACK_REVERSED ? pack_negated(point.side) : point.side;
        if (pack_crosses(pack_reach(&previous, &point, point.side))) {
            point.side = pack_give_way(&previous, &point);
            point.is_turned = true;
        }
        is_past = point.row > tight && !point.is_turned && !(walk->joints[point.row] & PACK_TIGHT);
        pack_store_point(walk, &point);
    }
    return point.row;
}

// Gives a point its own joint, and returns the joint's flags.
LANE_FN uint32_t pack_find_joint(const PackWalk *walk, uint32_t row) {
    uint32_t previous = walk->previous[row];
    uint32_t next = walk->next[row];
    PackJoint joint = pack_joint(walk->view, pack_position_at(walk, previous), pack_position_at(walk, row),
                                 pack_position_at(walk, next), pack_read(walk->width, row),
                                 lane_int_equal(previous, row), lane_int_equal(next, row));
    pack_store_joint(walk, row, joint.side, joint.flags);
    return joint.flags;
}

// Makes the sides of a ribbon final. Each of its points must have its own joint.
LANE_FN void pack_walk_ribbon(PackWalk *walk, uint32_t head) {
    walk->ahead = head;
    for (uint32_t row = head, settled = head, is_reversed = 0;; row = walk->next[row]) {
        if (walk->joints[row] & PACK_TIGHT) {
            row = settled = pack_pass_tight_joint(walk, row, settled);
        } else if (is_reversed) {
            pack_store_joint(walk, row, pack_negated(pack_side_at(walk, row)), walk->joints[row] ^ PACK_REVERSED);
        }
        if (walk->next[row] == row) {
            return;
        }
        is_reversed = walk->joints[row];
    }
}

#endif
