// Sorts pairs of a key and a value, stably and segment by segment: the host's side of kernels/sort.cl.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_SORT_H
#define MOTE_BACKENDS_OPENCL_DEVICE_SORT_H

#include "backends/opencl/device/list.h"

// The pairs of one segment, in MOTE_CL_SCRATCH_PAIRS.
typedef struct MoteClSortRange {
    uint32_t first;
    uint32_t count; // A count operand.
    uint32_t most;  // Its upper bound.
} MoteClSortRange;

typedef struct MoteClSort {
    MoteClSegments sides[2]; // The segments that are sorted in local memory, and the longer ones.
    uint64_t pair_count;     // The pairs that the buffers need room for.
} MoteClSort;

// Writes the segments of a sort to the plan. `range_at` is called twice for each number, in rising order each time.
MoteClSort mote_cl_plan_sort(MoteClList *list, uint32_t count,
                             MoteClSortRange (*range_at)(void *context, uint32_t number), void *context);

static inline MoteClBuffer mote_cl_pairs(const MoteClSort *sort) {
    return mote_cl_scratch(MOTE_CL_SCRATCH_PAIRS, 2 * sort->pair_count);
}

// Sorts by the lowest `bits` bits of the keys, and returns the buffer that then has the pairs. With 32 bits, that is
// the one that they began in.
MoteClBuffer mote_cl_record_sort(MoteClList *list, const MoteClSort *sort, uint32_t bits);

#endif
