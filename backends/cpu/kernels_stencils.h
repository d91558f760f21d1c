// The handlers of stencils and views, for the usual block, whose cells read no further than over the ends of their
// lines. Any other goes by stretches, in steps_stencil.c. Part of kernels.h.
#ifndef MOTE_BACKENDS_CPU_KERNELS_STENCILS_H
#define MOTE_BACKENDS_CPU_KERNELS_STENCILS_H

LANE_FN int64_t offset_along(const MoteStep *step, const MoteMachine *machine, int axis) {
    return (int32_t)mote_source_word(step, machine, axis, 0);
}

// The row of the grid's columns that the block's first lane reads, if the other lanes follow it; else -1.
LANE_FN int64_t first_row_read(const MoteStep *step, const MoteMachine *machine, int64_t x) {
    const MoteCellBox *box = &machine->block.box;
    int64_t y = offset_along(step, machine, 1);
    int64_t z = offset_along(step, machine, 2);
    if (y < -(int64_t)box->low[1] || y >= box->size[1] - box->high[1] || z < -(int64_t)box->low[2] ||
        z >= box->size[2] - box->high[2]) {
        return -1;
    }
    int64_t cell = machine->block.segments[0].index + x + (y + z * box->size[1]) * box->size[0];
    uint32_t lanes = mote_whole_groups(machine->block.used); // A view outlasts the narrowing of a loop.
    return cell < 0 || cell + lanes > machine->block.segments[0].range->count
               ? -1
               : cell + mote_source_word(step, machine, 3, 0);
}

HANDLER(run_view) {
    int64_t row = first_row_read(step, machine, 0);
    for (uint32_t i = 0; i < step->result_count; i++) {
        // Nothing else writes the register of a view.
        machine->registers[step->results[i]] = row < 0
                                                   ? mote_machine_home(machine, machine->plan, step->results[i])
                                                   : (uint32_t *)machine->readings[step->arguments[0] + i].column + row;
    }
    return row < 0 ? mote_step_stencil(step, machine) : mote_step_on(step, machine);
}

// Puts right the lanes that have been copied from over the end of their line.
LANE_FN void mend_ends(uint32_t *to, const uint32_t *from, const MoteBlock *block, int64_t offset, MoteEdge edge) {
    int64_t width = block->box.size[0];
    int64_t used = block->used;
    int64_t first_x = block->box.first[0];
    for (int64_t x = offset < 0 ? 0 : width - offset, end = offset < 0 ? -offset : width; x < end; x++) {
        int64_t wrapped = offset < 0 ? width : -width;
        int64_t clamped = (offset < 0 ? 0 : width - 1) - (x + offset);
        for (int64_t lane = x - first_x + (x < first_x ? width : 0); lane < used; lane += width) {
            to[lane] = edge == MOTE_EDGE_ZERO ? 0 : from[lane + (edge == MOTE_EDGE_WRAP ? wrapped : clamped)];
        }
    }
}

HANDLER(run_stencil) {
    int64_t x = offset_along(step, machine, 0);
    int64_t width = machine->block.box.size[0];
    int64_t row = x > -width && x < width ? first_row_read(step, machine, x) : -1;
    if (row < 0) {
        return mote_step_stencil(step, machine);
    }
    for (uint32_t i = 0; i < step->result_count; i++) {
        const uint32_t *from = machine->readings[step->arguments[0] + i].column + row;
        uint32_t *to = result_of(step, machine, i);
        IN_TURNS(lane, lane_store(to + lane, lane_load(from + lane)));
        mend_ends(to, from, &machine->block, x, (MoteEdge)(step->arguments[1] & 0xffU));
    }
    return mote_step_on(step, machine);
}

#endif
