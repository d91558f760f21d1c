// The `raycast` operator: a depth-first walk of a mesh's hierarchy, nearest child first. The lanes are the children of
// a node, and all share the segment.
//
// A cast advances in steps, each of which visits one node or one leaf and returns its work. A back end can thus stop a
// cast at the work limit, or interleave several. The steps do not depend on the number of lanes.
//
// The walk leaves out a box only if the segment surely misses it, or enters it later than the first crossing so far by
// more than the error of a fraction. So the result is that of testing every triangle, whatever the tree. The test of a
// box is the slab test, with its rounding errors bounded as in Ize, "Robust BVH Ray Traversal".
//
// Include operators.h first.
#ifndef MOTE_OPCODES_RAYCAST_H
#define MOTE_OPCODES_RAYCAST_H

#include "opcodes/exact_volume.h"
#include "opcodes/hierarchy.h"

#include "opcodes/crossing.h"

enum { WORK_OF_NODE = 2 * NODE_WIDTH };

typedef struct Raycast {
    GLOBAL const uint32_t *words; // The hierarchy.
    uint32_t link;                // What the next step visits, or 0 once the cast has ended.
    LineSegment segment;
    Crossing first;
    uint32_t octant;
    // These turn a distance along an axis into a fraction. The first errs toward zero, and the second away from it.
    float entry_scales[3];
    float exit_scales[3];
    // The nodes on the path that have children left to visit. An entry is 4 times the node's offset, plus a flag for
    // each such child, in the node's order for the octant.
    uint32_t depth;
    uint32_t stack[HIERARCHY_MAX_DEPTH];
} Raycast;

// Begins a cast of `cast->segment` in a hierarchy of `size` words.
LANE_FN void raycast_begin(Raycast *cast, GLOBAL const uint32_t *words, uint32_t size) {
    bool is_finite = true;
    bool has_length = false;
    cast->octant = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float along = cast->segment.to.at[axis] - cast->segment.from.at[axis];
        is_finite &= along * 0.0F == 0.0F;
        has_length |= along != 0.0F;
        cast->octant |= bits_of(along) >> 31U << axis;
        // The scale of an entry must stay finite, or a box that is a tiny way ahead would seem out of reach.
        float scale = QUOTIENT(1.0F, along);
        float finite = scale > 0x1p127F ? 0x1p127F : scale;
        cast->entry_scales[axis] = (finite < -0x1p127F ? -0x1p127F : finite) * (1 - 0x1p-20F);
        cast->exit_scales[axis] = scale * (1 + 0x1p-20F);
    }
    cast->words = words;
    cast->link = size > 0 && is_finite && has_length ? words[0] : 0;
    cast->first.fraction = 1.0F;
    cast->first.triangle = MOTE_NOT_FOUND;
    cast->first.side = 0.0F;
    cast->depth = 0;
}

// The fractions between which the segment may be inside a box.
typedef struct Interval {
    Lf entry, exit;
} Interval;

LANE_FN Interval clip_to_slabs(Interval inside, const Raycast *cast, GLOBAL const uint32_t *boxes, size_t axis) {
    size_t near_side = 2 * axis + (cast->octant >> axis & 1U);
    float from = cast->segment.from.at[axis];
    Lf entry = (lane_from_bits(lane_load(boxes + near_side * NODE_WIDTH)) - from) * cast->entry_scales[axis];
    Lf exit = (lane_from_bits(lane_load(boxes + (near_side ^ 1U) * NODE_WIDTH)) - from) * cast->exit_scales[axis];
    // A segment that runs along a side of the box gives NaN, which must leave the interval as it is.
    Interval clipped = {lane_pick(lane_less(inside.entry, entry), entry, inside.entry),
                        lane_pick(lane_less(exit, inside.exit), exit, inside.exit)};
    return clipped;
}

// Returns the flags of the boxes that may hold an earlier crossing, in one vector of children.
LANE_FN uint32_t touch_boxes(const Raycast *cast, GLOBAL const uint32_t *boxes) {
    Interval inside = {lane_float(0.0F), lane_float(cast->first.fraction + CROSSING_TOLERANCE)};
    inside = clip_to_slabs(inside, cast, boxes, 0);
    inside = clip_to_slabs(inside, cast, boxes, 1);
    inside = clip_to_slabs(inside, cast, boxes, 2);
    return lane_flag_at_most(inside.entry, inside.exit);
}

// Bit k of the result is the flag of the child that is number k in the order.
LANE_FN uint32_t put_in_order(uint32_t flags, uint32_t order) {
    uint32_t ordered = 0;
    for (uint32_t i = 0; i < NODE_WIDTH; i += LANE_COUNT) {
        Li children = lane_int(order) >> (((lane_numbers() + i) * 4U) & 31U) & 7U;
        ordered |= lane_to_flags(lane_int_equal(lane_int(flags) >> children & 1U, lane_int(1))) << i;
    }
    return ordered & ((1U << NODE_WIDTH) - 1);
}

// Goes on to the nearest child that is left of the deepest node.
LANE_FN void raycast_pop(Raycast *cast) {
    if (cast->depth == 0) {
        cast->link = 0;
        return;
    }
    uint32_t entry = cast->stack[cast->depth - 1];
    uint32_t flags = entry & ((1U << NODE_WIDTH) - 1);
    uint32_t rank = highest_bit(flags);
    GLOBAL const uint32_t *node = cast->words + (entry - flags) / 4;
    cast->link = node[NODE_LINKS + (node[NODE_ORDERS + cast->octant] >> 4 * rank & 7U)];
    cast->stack[cast->depth - 1] = entry ^ 1U << rank;
    cast->depth -= flags == 1U << rank;
}

// These two make a visit, and return its work. raycast_pop must follow.

LANE_FN uint32_t raycast_visit_node(Raycast *cast) {
    uint32_t offset = link_offset(cast->link);
    GLOBAL const uint32_t *node = cast->words + offset;
    uint32_t flags = 0;
    for (uint32_t i = 0; i < NODE_WIDTH; i += LANE_COUNT) {
        flags |= touch_boxes(cast, node + NODE_BOXES + i) << i;
    }
    flags = put_in_order(flags, node[NODE_ORDERS + cast->octant]);
    cast->stack[cast->depth] = offset * 4 + flags;
    cast->depth += flags != 0;
    return WORK_OF_NODE;
}

LANE_FN uint32_t raycast_visit_leaf(Raycast *cast) {
    return cross_leaf(&cast->first, &cast->segment, cast->words + link_offset(cast->link), link_triangles(cast->link));
}

// Takes one step of a cast that has not ended, and returns its work.
LANE_FN uint32_t raycast_step(Raycast *cast) {
    uint32_t work = link_triangles(cast->link) == 0 ? raycast_visit_node(cast) : raycast_visit_leaf(cast);
    raycast_pop(cast);
    return work;
}

// Returns the operator's result: the fraction, the triangle and the side.
LANE_FN Point raycast_result(const Raycast *cast) {
    Point result = {{cast->first.fraction, (float)(int32_t)cast->first.triangle, cast->first.side}};
    return result;
}

#endif
