// The handler of `raycast`. opcodes/raycast.h gives each cast all the lanes of a vector.
//
// Each step of a cast waits for memory, and cannot predict what it visits next. So many casts advance together, in
// rounds. A round makes the visits to nodes and then those to leaves, and prefetches for the casts a few places ahead.
#ifndef MOTE_BACKENDS_CPU_KERNELS_RAYCAST_H
#define MOTE_BACKENDS_CPU_KERNELS_RAYCAST_H

#include "opcodes/raycast.h"

enum { CASTS_TOGETHER = 128, PREFETCH_DISTANCE = 6, LINE_WORDS = MOTE_ALIGNMENT / sizeof(uint32_t) };

typedef struct CastList {
    Raycast *casts[CASTS_TOGETHER];
    size_t count;
} CastList;

// Sorts the casts that have not ended by what they visit next.
LANE_FN void sort_casts(const CastList *all, CastList *nodes, CastList *leaves) {
    size_t node_count = 0;
    size_t leaf_count = 0;
    for (size_t i = 0; i < all->count; i++) {
        Raycast *cast = nodes->casts[node_count] = leaves->casts[leaf_count] = all->casts[i];
        node_count += (cast->link != 0) & (link_triangles(cast->link) == 0);
        leaf_count += link_triangles(cast->link) != 0;
    }
    nodes->count = node_count;
    leaves->count = leaf_count;
}

// Makes the next visit of each cast, and returns their work. It prefetches `words` words for each.
TEMPLATE uint64_t visit_all(const CastList *list, uint32_t (*visit)(Raycast *), size_t words) {
    uint64_t work = 0;
    for (size_t i = 0; i < list->count + PREFETCH_DISTANCE; i++) {
        if (i < list->count) {
            const uint32_t *ahead = list->casts[i]->words + link_offset(list->casts[i]->link);
#pragma GCC unroll 6
            for (size_t word = 0; word < words; word += LINE_WORDS) {
                __builtin_prefetch(ahead + word);
            }
        }
        if (i >= PREFETCH_DISTANCE) {
            work += visit(list->casts[i - PREFETCH_DISTANCE]);
        }
    }
    return work;
}

// Runs casts that have begun, until they end or their work passes `limit`. Returns their work.
LANE_FN uint64_t finish_casts(CastList *running, uint64_t limit) {
    uint64_t work = 0;
    while (running->count > 0 && work <= limit) {
        CastList nodes;
        CastList leaves;
        sort_casts(running, &nodes, &leaves);
        work += visit_all(&nodes, raycast_visit_node, NODE_WORDS);
        work += visit_all(&leaves, raycast_visit_leaf, HIERARCHY_MAX_LEAF * TRIANGLE_WORDS + LINE_WORDS);
        running->count = nodes.count + leaves.count;
        for (size_t i = 0; i < running->count; i++) {
            raycast_pop(running->casts[i] = i < nodes.count ? nodes.casts[i] : leaves.casts[i - nodes.count]);
        }
    }
    return work;
}

// The sources are `from`, `to`, and the hierarchy's first row and row count.
LANE_FN void begin_cast(Raycast *cast, const MoteCpuInstruction *ip, const MoteMachine *machine, uint32_t lane) {
    for (int axis = 0; axis < 3; axis++) {
        cast->segment.from.at[axis] = float_of(mote_source_word(ip, machine, axis, lane));
        cast->segment.to.at[axis] = float_of(mote_source_word(ip, machine, 3 + axis, lane));
    }
    uint32_t start = mote_source_word(ip, machine, 6, lane);
    uint32_t size = mote_source_word(ip, machine, 7, lane);
    const MoteTableView *table = &machine->dispatch->tables[ip->table];
    raycast_begin(cast, size > 0 ? mote_host_column(table->columns, 0) + start : NULL, size);
}

// This is a MoteMeteredRun.
__attribute__((flatten)) static uint64_t cast_lanes(const MoteCpuInstruction *ip, const MoteMachine *machine,
                                                    uint32_t first, uint32_t end, uint64_t limit) {
    const MoteLaneMask *active = mote_machine_mask(machine, ip->level);
    Raycast casts[CASTS_TOGETHER];
    uint32_t lanes[CASTS_TOGETHER];
    uint64_t work = 0;
    for (uint32_t lane = mote_mask_next(active, first); lane < end && work <= limit;) {
        CastList running;
        size_t count = 0;
        for (; lane < end && count < CASTS_TOGETHER; lane = mote_mask_next(active, lane + 1)) {
            begin_cast(&casts[count], ip, machine, lane);
            running.casts[count] = &casts[count];
            lanes[count++] = lane;
        }
        running.count = count;
        work += finish_casts(&running, limit - work);
        for (size_t i = 0; i < count; i++) {
            Point result = raycast_result(&casts[i]);
            for (size_t k = 0; k < 3; k++) {
                result_of(ip, machine, k)[lanes[i]] = bits_of(result.at[k]);
            }
        }
    }
    return work;
}

static const MoteCpuInstruction *run_raycast(const MoteCpuInstruction *ip, MoteMachine *machine) {
    mote_machine_run_metered(machine, ip, cast_lanes);
    return mote_run_next(ip, machine);
}

#endif
