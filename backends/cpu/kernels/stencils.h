// The fast paths of stencils and views, for a block that reads over no edge of its grid except along x. A stencil is
// then a shifted copy, and a view is only a pointer. interpreter/edge_stencil.c handles all other blocks.
#ifndef MOTE_BACKENDS_CPU_KERNELS_STENCILS_H
#define MOTE_BACKENDS_CPU_KERNELS_STENCILS_H

// Returns the stencil's offset along an axis.
LANE_FN int64_t offset_along(const MoteCpuInstruction *ip, const MoteMachine *machine, int axis) {
    return (int32_t)mote_source_word(ip, machine, axis, 0);
}

// Returns the row that the block's first lane reads, or -1 unless the other lanes read the rows that follow it.
LANE_FN int64_t first_row_read(const MoteCpuInstruction *ip, const MoteMachine *machine, int64_t x) {
    const MoteCellBox *box = &machine->block.box;
    int64_t y = offset_along(ip, machine, 1);
    int64_t z = offset_along(ip, machine, 2);
    if (y < -(int64_t)box->low[1] || y >= box->size[1] - box->high[1] || z < -(int64_t)box->low[2] ||
        z >= box->size[2] - box->high[2]) {
        return -1;
    }
    int64_t cell = machine->block.segments[0].index + x + (y + z * box->size[1]) * box->size[0];
    uint32_t lanes = mote_round_to_groups(machine->block.used); // A view may outlast a loop's narrowing.
    return cell < 0 || cell + lanes > machine->block.segments[0].range->count
               ? -1
               : cell + mote_source_word(ip, machine, 3, 0);
}

HANDLER(run_view) {
    int64_t row = first_row_read(ip, machine, offset_along(ip, machine, 0));
    for (uint32_t i = 0; i < ip->result_count; i++) {
        // Nothing else writes the register of a view.
        machine->registers[ip->results[i]] = row < 0 ? mote_register_scratch(machine, machine->plan, ip->results[i])
                                                     : (uint32_t *)machine->reads[ip->first_read + i].column + row;
    }
    return row < 0 ? mote_handle_edge_stencil(ip, machine) : mote_run_next(ip, machine);
}

// Corrects the lanes that were copied from beyond the end of their line of cells.
LANE_FN void fix_line_ends(uint32_t *to, const uint32_t *from, const MoteLaneBlock *block, int64_t offset,
                           MoteEdge edge) {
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
    int64_t x = offset_along(ip, machine, 0);
    int64_t width = machine->block.box.size[0];
    int64_t row = x > -width && x < width ? first_row_read(ip, machine, x) : -1;
    if (row < 0) {
        return mote_handle_edge_stencil(ip, machine);
    }
    for (uint32_t i = 0; i < ip->result_count; i++) {
        const uint32_t *from = machine->reads[ip->first_read + i].column + row;
        uint32_t *to = result_of(ip, machine, i);
        EACH_VECTOR_UNROLLED(lane, lane_store(to + lane, lane_load(from + lane)));
        fix_line_ends(to, from, &machine->block, x, (MoteEdge)ip->edges[0]);
    }
    return mote_run_next(ip, machine);
}

#endif
