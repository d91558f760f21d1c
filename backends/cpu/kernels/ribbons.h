// Finds the joints of ribbons, a vector of consecutive rows at a time.
#ifndef MOTE_BACKENDS_CPU_KERNELS_RIBBONS_H
#define MOTE_BACKENDS_CPU_KERNELS_RIBBONS_H

#include "backends/cpu/kernels/pack_tile.h"
#include "backends/packing/joints.h"

// Reads a constant or a column at the rows that `links` holds from `row` on, or at those rows themselves if it is NULL.
TEMPLATE Lf load_linked(const PackJob *job, PackSource source, const uint32_t *links, uint32_t row) {
    return links && pack_is_column(source) ? lane_from_bits(lane_gather(pack_source_column(job, source), links + row))
                                           : load_source(job, source, row);
}

TEMPLATE Lf3 load_position(const PackJob *job, const uint32_t *links, uint32_t row) {
    const PackSource *position = job->rules->position;
    return pack_vector(load_linked(job, position[0], links, row), load_linked(job, position[1], links, row),
                       load_linked(job, position[2], links, row));
}

__attribute__((flatten)) static void find_joints(const MotePacking *packing, uint32_t row, uint32_t end) {
    const PackRules rules = packing->rules;
    PackJob job = mote_host_pack_job(packing);
    job.rules = &rules;
    const uint32_t *previous = pack_column(job.scratch, PACK_PREVIOUS);
    const uint32_t *next = pack_column(job.scratch, PACK_NEXT);
    for (; end - row >= LANE_COUNT; row += LANE_COUNT) {
        Li rows = lane_numbers() + row;
        PackJoint joint =
            pack_joint(&rules.view, load_position(&job, previous, row), load_position(&job, NULL, row),
                       load_position(&job, next, row), load_linked(&job, rules.size[0], NULL, row),
                       lane_int_equal(lane_load(previous + row), rows), lane_int_equal(lane_load(next + row), rows));
        lane_store(pack_column(job.scratch, PACK_SIDE) + row, lane_bits(joint.side.x));
        lane_store(pack_column(job.scratch, PACK_SIDE + 1) + row, lane_bits(joint.side.y));
        lane_store(pack_column(job.scratch, PACK_SIDE + 2) + row, lane_bits(joint.side.z));
        lane_store(pack_column(job.scratch, PACK_JOINT) + row, joint.flags);
    }
    mote_host_find_joints(packing, row, end);
}

#endif
