// The order of drawing: sort keys, the links between the points of a ribbon, and the indices of triangles.
//
// This file is both C11 and OpenCL C.
#ifndef MOTE_BACKENDS_PACKING_ORDER_H
#define MOTE_BACKENDS_PACKING_ORDER_H

#include "backends/packing/job.h"

// Sort keys. Particles are drawn by rising unsigned key.

enum { PACK_KEY_SORT, PACK_KEY_RIBBON, PACK_KEY_INVISIBLE }; // What a device may sort by.

LANE_FN uint32_t pack_ribbon_key(const PackJob *job, uint32_t row) {
    return pack_load(job, job->rules->ribbon, row) ^ 0x80000000U;
}

// Maps a float to a key that sorts the largest value first and NaN last. The two zeros get the same key.
LANE_FN uint32_t pack_descending_key(float value) {
    uint32_t magnitude = bits_of(value) & 0x7fffffffU;
    if (magnitude > 0x7f800000U) {
        return 0xffffffffU;
    }
    uint32_t positive = (bits_of(value) >> 31U) - 1U; // A mask, because a branch on the sign would be mispredicted.
    return 0x80000000U + ((magnitude ^ positive) - positive);
}

// Returns how far a point lies along the camera's `forward`.
LANE_FN float pack_depth(GLOBAL const PackView *view, float x, float y, float z) {
    return (x - view->position[0]) * view->forward[0] + (y - view->position[1]) * view->forward[1] +
           (z - view->position[2]) * view->forward[2];
}

// All points of a ribbon get the key of its first point, so a stable sort keeps them together.
LANE_FN uint32_t pack_sort_key(const PackJob *job, uint32_t row) {
    GLOBAL const PackRules *rules = job->rules;
    uint32_t head = rules->kind == PACK_RIBBONS ? pack_scratch_at(job, PACK_HEAD, row) : row;
    if (rules->sort == PACK_BY_AGE) {
        return pack_descending_key(float_of(pack_load(job, rules->age, head)));
    }
    return pack_descending_key(pack_depth(&rules->view, float_of(pack_load(job, rules->position[0], head)),
                                          float_of(pack_load(job, rules->position[1], head)),
                                          float_of(pack_load(job, rules->position[2], head))));
}

// Ribbons

// Links the points with the draw indices `from` up to `end` to their neighbours, and gives them their U. Their ribbon
// covers the draw indices `head` to `last`.
LANE_FN void pack_link_points(const PackJob *job, uint32_t from, uint32_t end, uint32_t head, uint32_t last) {
    GLOBAL const uint32_t *order = pack_column(job->scratch, PACK_ORDER) + head;
    GLOBAL uint32_t *heads = pack_column(job->scratch, PACK_HEAD);
    GLOBAL uint32_t *previous = pack_column(job->scratch, PACK_PREVIOUS);
    GLOBAL uint32_t *next = pack_column(job->scratch, PACK_NEXT);
    GLOBAL uint32_t *us = pack_column(job->scratch, job->rules->u_column);
    const int32_t legs = (int32_t)(last - head);
    const float length = legs > 0 ? (float)legs : 1.0F;
    const uint32_t head_row = order[0];
    uint32_t before = order[from > head ? from - head - 1 : 0];
    uint32_t row = order[from - head];
    for (int32_t point = (int32_t)(from - head); point < (int32_t)(end - head); point++) {
        uint32_t after = point < legs ? order[point + 1] : row;
        heads[row] = head_row;
        previous[row] = before;
        next[row] = after;
        us[row] = bits_of(QUOTIENT((float)point, length));
        before = row;
        row = after;
    }
}

LANE_FN uint32_t pack_teleports_at(const PackJob *job, uint32_t draw_index) {
    return pack_load(job, job->rules->teleports, pack_scratch_at(job, PACK_ORDER, draw_index));
}

// Whether the owner jumped between the births of two points. The count never falls, so that covers the points between.
LANE_FN bool pack_spans_jump(const PackJob *job, uint32_t first, uint32_t last) {
    return pack_teleports_at(job, first) != pack_teleports_at(job, last);
}

// Links the draw indices `first` to `last`, which have one ribbon key. A new ribbon begins after each jump.
LANE_FN void pack_link_run(const PackJob *job, uint32_t first, uint32_t last) {
    for (uint32_t head = first, end = first; head <= last; head = ++end) {
        end = pack_spans_jump(job, head, last) ? head : last;
        while (end < last && !pack_spans_jump(job, head, end + 1)) {
            end++;
        }
        pack_link_points(job, head, end + 1, head, end);
    }
}

// Visibility

LANE_FN bool pack_is_visible(const PackJob *job, uint32_t row) { return pack_load(job, job->rules->visible, row) != 0; }

// Cuts a ribbon at its invisible points, which become lone points. Each run of visible points becomes a ribbon, and
// keeps its U. It may be called for all rows at once, since no call reads a link that another writes.
LANE_FN void pack_cut_ribbon(const PackJob *job, uint32_t row) {
    GLOBAL uint32_t *previous = pack_column(job->scratch, PACK_PREVIOUS);
    GLOBAL uint32_t *next = pack_column(job->scratch, PACK_NEXT);
    bool is_visible = pack_is_visible(job, row);
    if (is_visible && previous[row] != row && pack_is_visible(job, previous[row])) {
        return;
    }
    uint32_t last = row;
    previous[row] = row;
    pack_column(job->scratch, PACK_HEAD)[row] = row;
    while (is_visible && next[last] != last && pack_is_visible(job, next[last])) {
        last = next[last];
        pack_column(job->scratch, PACK_HEAD)[last] = row;
    }
    next[last] = last;
}

// Indices

LANE_FN uint32_t pack_indices_per_particle(GLOBAL const PackRules *rules) {
    return rules->kind == PACK_MESHES ? rules->records_per_particle : 6;
}

// Returns false for the last point of a ribbon, which has no quad of its own.
LANE_FN bool pack_is_drawn(const PackJob *job, uint32_t draw_index) {
    if (job->rules->kind != PACK_RIBBONS) {
        return true;
    }
    uint32_t row = pack_scratch_at(job, PACK_ORDER, draw_index);
    return pack_scratch_at(job, PACK_NEXT, row) != row;
}

// Whether any particle may need its triangles reversed. If so, `arrange` has run.
LANE_FN bool pack_may_reverse(GLOBAL const PackRules *rules) {
    return (rules->needs & PACK_NEED_VERTEX) && (rules->kind != PACK_SPRITES || pack_is_owned_decal(rules));
}

// Whether a particle is mirrored, so that its triangles must be reversed for their fronts to wind counter-clockwise.
LANE_FN bool pack_is_reversed(const PackJob *job, uint32_t draw_index) {
    GLOBAL const PackRules *rules = job->rules;
    if (!pack_may_reverse(rules)) {
        return false;
    }
    uint32_t row = pack_scratch_at(job, PACK_ORDER, draw_index);
    if (rules->kind == PACK_RIBBONS) {
        return pack_scratch_at(job, PACK_JOINT, row) & PACK_REVERSED;
    }
    bool follows = rules->kind == PACK_SPRITES || (rules->follows & PACK_FOLLOW_WIDTH);
    bool is_reversed = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        PackSource scale = {PACK_FROM_OWNER, PACK_OWNER_SCALE + axis};
        is_reversed ^= float_of(pack_load(job, rules->size[axis], row)) < 0.0F;
        is_reversed ^= follows && float_of(pack_fetch(job, scale, row, 0)) < 0.0F;
    }
    return is_reversed;
}

// Returns the place of a particle's kth index after the first two vertices of each triangle have changed places. The
// third stays, because OpenGL takes flat values from it.
LANE_FN uint32_t pack_reversed_place(uint32_t k) { return k + (k % 3 == 0) - (k % 3 == 1); }

LANE_FN uint32_t pack_first_vertex(GLOBAL const PackRules *rules, uint32_t draw_index) {
    return rules->first_vertex + draw_index * rules->corners * rules->records_per_particle;
}

#endif
