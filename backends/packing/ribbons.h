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
    uint32_t ahead; // The row at which pack_look_ahead resumes.
} PackWalk;

typedef struct PackPoint {
    uint32_t row;
    Lf3 position;
    Lf3 sight;      // The vector to the camera.
    float radius;   // Half of the ribbon's width.
    float long_leg; // The square of pack_leg_to for a leg that appears as long as the radius.
    Lf3 before;     // The normal of the leg that ends here.
    Lf3 after;      // The normal of the leg that begins here.
    Lf3 side;
} PackPoint;

LANE_FN PackReader pack_reader(const PackJob *job, GLOBAL const PackSource *source) {
    PackReader fixed = {&source->index, 0};
    if (!pack_is_column(*source)) {
        return fixed;
    }
    PackReader column = {pack_source_column(job, *source), ~0U};
    return column;
}

LANE_FN float pack_read(PackReader reader, uint32_t row) { return float_of(reader.words[row & reader.row_mask]); }

LANE_FN Lf3 pack_position_at(const PackWalk *walk, uint32_t row) {
    return pack_vector(pack_read(walk->x, row), pack_read(walk->y, row), pack_read(walk->z, row));
}

// Joints

// A right angle gets a mitre, however it is rounded.
LANE_FN bool pack_folds(float cosine) { return cosine < -0.001F; }

// Returns the side of the mitre or the fold between two legs, given their normals.
LANE_FN Lf3 pack_joint(Lf3 before, Lf3 after) {
    float cosine = pack_dot(before, after);
    Lf3 sum = pack_folds(cosine) ? pack_difference(before, after) : pack_sum(before, after);
    return pack_scaled(sum, 1.0F / (1.0F + op_abs(cosine)));
}

// Returns how wide a side makes the narrower of two legs.
LANE_FN float pack_width_on(Lf3 side, Lf3 first, Lf3 second) {
    return op_min(op_abs(pack_dot(side, first)), op_abs(pack_dot(side, second)));
}

// Returns the side in any direction that gives both legs their width, as far as a length of sqrt(2) allows.
LANE_FN Lf3 pack_side_along(const PackPoint *point, Lf3 direction) {
    Lf3 unit = pack_direction_or(direction, point->before);
    return pack_scaled(unit, 1.0F / op_max(pack_width_on(unit, point->before, point->after), 0.70710678F));
}

// Legs

// Returns a vector along the normal of the leg from a point to a row. It is as long as the leg appears, times `sight`.
LANE_FN Lf3 pack_leg_to(const PackWalk *walk, const PackPoint *point, uint32_t row) {
    return pack_cross(pack_difference(pack_position_at(walk, row), point->position), point->sight);
}

LANE_FN bool pack_is_short(const PackPoint *point, Lf3 leg) { return pack_dot(leg, leg) <= point->long_leg; }

// A leg between coincident points, or along the line of sight, has no normal of its own.
LANE_FN bool pack_has_normal(const PackPoint *point, Lf3 leg) {
    float square = pack_dot(leg, leg);
    return square > 0x1p-20F * point->long_leg + 0x1p-126F && square <= 0x1.fffffep127F;
}

LANE_FN Lf3 pack_normal_or(const PackPoint *point, Lf3 leg, Lf3 otherwise) {
    return pack_has_normal(point, leg) ? pack_scaled(leg, 1.0F / pack_length(leg)) : otherwise;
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
        point->side = pack_side_along(point, pack_joint(point->before, beyond));
    }
}

// Returns a point with the side that it would have if no other side were in its way.
LANE_FN PackPoint pack_visit(PackWalk *walk, uint32_t row, Lf3 before) {
    PackPoint point = {.row = row, .position = pack_position_at(walk, row), .before = before};
    point.sight = pack_to_camera(walk->view, point.position);
    point.radius = 0.5F * op_abs(pack_read(walk->width, row));
    point.long_leg = point.radius * point.radius * pack_dot(point.sight, point.sight);
    walk->ahead = walk->ahead == row ? walk->next[row] : walk->ahead;
    Lf3 leg = pack_leg_to(walk, &point, walk->next[row]);
    bool is_short = pack_is_short(&point, leg);
    Lf3 chord = is_short ? pack_look_ahead(walk, &point) : leg;
    point.after = pack_normal_or(&point, pack_has_normal(&point, leg) ? leg : chord, before);
    point.side = pack_joint(before, point.after);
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
    float forward = op_abs(pack_dot(from_fixed, side) / pack_dot(from_fixed, leg));
    float backward = op_abs(pack_dot(from_point, fixed->side) / pack_dot(from_point, leg));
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
        share = i < TRIES ? share * margin / reach : 0.0F;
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

// Ribbons

// Returns whether the quad after the point is reversed.
LANE_FN bool pack_store_side(const PackJob *job, const PackPoint *point) {
    bool is_reversed = pack_dot(point->side, point->after) < 0.0F;
    pack_column(job->scratch, PACK_SIDE)[point->row] = bits_of(point->side.x);
    pack_column(job->scratch, PACK_SIDE + 1)[point->row] = bits_of(point->side.y);
    pack_column(job->scratch, PACK_SIDE + 2)[point->row] = bits_of(point->side.z);
    pack_column(job->scratch, PACK_REVERSED)[point->row] = is_reversed;
    return is_reversed;
}

LANE_FN void pack_walk_ribbon(const PackJob *job, uint32_t head) {
    GLOBAL const PackRules *rules = job->rules;
    PackWalk walk = {&rules->view,
                     pack_reader(job, &rules->position[0]),
                     pack_reader(job, &rules->position[1]),
                     pack_reader(job, &rules->position[2]),
                     pack_reader(job, &rules->size[0]),
                     pack_column(job->scratch, PACK_PREVIOUS),
                     pack_column(job->scratch, PACK_NEXT),
                     head};
    // An end has no joint, so it gives way to its neighbour. The second point therefore comes before the first.
    PackPoint first = pack_visit(&walk, head, pack_broadcast(rules->view.right));
    first.before = first.after;
    PackPoint point = pack_visit(&walk, walk.next[head], first.after);
    first.side = pack_turn_side(&point, &first, first.after);
    pack_store_side(job, &first);
    for (bool is_reversed = pack_store_side(job, &point); walk.next[point.row] != point.row;) {
        PackPoint previous = point;
        point = pack_visit(&walk, walk.next[previous.row], previous.after);
        point.side = is_reversed ? pack_negated(point.side) : point.side;
        if (pack_crosses(pack_reach(&previous, &point, point.side))) {
            point.side = pack_give_way(&previous, &point);
        }
        is_reversed = pack_store_side(job, &point);
    }
}

// Fills in PACK_SIDE and PACK_REVERSED for the whole ribbon that begins at a draw index, if one does.
LANE_FN void pack_find_sides(const PackJob *job, uint32_t draw_index) {
    uint32_t row = pack_scratch_at(job, PACK_ORDER, draw_index);
    if (pack_scratch_at(job, PACK_PREVIOUS, row) != row) {
        return;
    }
    if (pack_scratch_at(job, PACK_NEXT, row) != row) {
        pack_walk_ribbon(job, row);
    } else {
        PackPoint lone = {.row = row};
        pack_store_side(job, &lone);
    }
}

#endif
