// Finds the joints of ribbons, a vector of consecutive rows at a time.
#ifndef MOTE_BACKENDS_CPU_KERNELS_RIBBONS_H
#define MOTE_BACKENDS_CPU_KERNELS_RIBBONS_H

#include "backends/cpu/kernels/pack_tile.h"
#include "backends/packing/joints.h"

TEMPLATE Lf3 load_position(const PackJob *job, uint32_t row) {
    const PackSource *position = job->rules->position;
    return pack_vector(load_source(job, position[0], row), load_source(job, position[1], row),
                       load_source(job, position[2], row));
}

TEMPLATE Lf gather_source(const PackJob *job, PackSource source, const uint32_t *rows) {
    return lane_from_bits(pack_is_column(source) ? lane_gather(pack_source_column(job, source), rows)
                                                 : lane_int(source.index));
}

// Ribbons that get their points at the same steps have neighbours in consecutive rows too, which need no gathering.
TEMPLATE Lf3 gather_position(const PackJob *job, const uint32_t *rows) {
    if (!lane_any(~lane_int_equal(lane_load(rows), lane_numbers() + rows[0]))) {
        return load_position(job, rows[0]);
    }
    const PackSource *position = job->rules->position;
    return pack_vector(gather_source(job, position[0], rows), gather_source(job, position[1], rows),
                       gather_source(job, position[2], rows));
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
            pack_joint(&rules.view, gather_position(&job, previous + row), load_position(&job, row),
                       gather_position(&job, next + row), load_source(&job, rules.size[0], row),
                       lane_int_equal(lane_load(previous + row), rows), lane_int_equal(lane_load(next + row), rows));
        lane_store(pack_column(job.scratch, PACK_SIDE) + row, lane_bits(joint.side.x));
        lane_store(pack_column(job.scratch, PACK_SIDE + 1) + row, lane_bits(joint.side.y));
        lane_store(pack_column(job.scratch, PACK_SIDE + 2) + row, lane_bits(joint.side.z));
        lane_store(pack_column(job.scratch, PACK_JOINT) + row, joint.flags);
    }
    mote_host_find_joints(packing, row, end);
}

#endif
