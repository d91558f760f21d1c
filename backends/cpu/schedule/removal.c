// Compacts and flags the killed lanes of blocks.
#include "backends/cpu/schedule/removal.h"

// Sets the lane groups that a segment would have, if it began at lane 0, to its bits of `mask`.
static void extract_lanes(MoteLaneMask *to, const MoteLaneMask *mask, const MoteBlockSegment *segment) {
    memset(to, 0, sizeof *to);
    uint32_t end = segment->lane + segment->count;
    for (uint32_t lane = mote_mask_next(mask, segment->lane); lane < end; lane = mote_mask_next(mask, lane + 1)) {
        to->words[(lane - segment->lane) / 64] |= (uint64_t)1 << (lane - segment->lane) % 64;
    }
}

static void flag_killed_rows(MoteTaskRun *run, const MoteBlockSegment *segment) {
    const MoteLaneMask *killed = &run->machine->killed;
    const MoteLaneBlock *block = &run->machine->block;
    uint16_t *restrict flags = run->task->killed_rows;
    run->flagged |= !mote_keeps_tombstones(run);
    if (block->layout == MOTE_LAYOUT_IN_PLACE) {
        flags += segment->row / MOTE_GROUP_LANES;
        for (size_t i = 0, groups = mote_groups_for(segment->count); i < groups; i++) {
            flags[i] |= killed->groups[segment->lane / MOTE_GROUP_LANES + i];
        }
        return;
    }
    uint32_t end = segment->lane + segment->count;
    for (uint32_t lane = mote_mask_next(killed, segment->lane); lane < end; lane = mote_mask_next(killed, lane + 1)) {
        // Another thread may own other rows of the lane group.
        uint32_t row = block->in_cell_order ? block->rows[lane] : segment->row + (lane - segment->lane);
        __atomic_fetch_or(&flags[row / MOTE_GROUP_LANES], (uint16_t)(1U << row % MOTE_GROUP_LANES), __ATOMIC_RELAXED);
    }
}

void mote_compact_segment(MoteTaskRun *run, const MoteBlockSegment *segment, const uint16_t *killed) {
    const MoteMachine *machine = run->machine;
    MoteLaneMask shifted;
    if (machine->block.layout == MOTE_LAYOUT_PACKED) {
        extract_lanes(&shifted, &machine->killed, segment);
        killed = shifted.groups;
    }
    run->removed += machine->kernels->compact(mote_columns_to_compact(machine->dispatch, machine->data), segment->row,
                                              run->removed, killed, mote_groups_for(segment->count));
    if (segment->index + segment->count == segment->range->count) {
        segment->range->count -= run->removed;
        run->removed = 0;
    }
}

void mote_sweep_segment(MoteTaskRun *run, const MoteBlockSegment *segment) {
    const MoteMachine *machine = run->machine;
    uint32_t sweep_start = run->compaction->start / MOTE_GROUP_LANES + run->compaction->swept_groups;
    uint32_t sweep_end = sweep_start + mote_groups_to_sweep(run->compaction);
    uint32_t first = segment->row / MOTE_GROUP_LANES;
    uint32_t end = first + mote_groups_for(segment->count);
    first = first > sweep_start ? first : sweep_start;
    end = end < sweep_end ? end : sweep_end;
    if (first < end) {
        run->swept += machine->kernels->compact(mote_columns_to_compact(machine->dispatch, machine->data),
                                                first * MOTE_GROUP_LANES, run->swept, &run->task->killed_rows[first],
                                                end - first);
    }
}

void mote_remove_killed(MoteTaskRun *run) {
    MoteMachine *machine = run->machine;
    const MoteLaneBlock *block = &machine->block;
    const MoteBlockSegment *segment = block->segments;
    for (uint32_t lane = run->removed > 0 ? 0 : mote_mask_next(&machine->killed, 0); lane < block->used;
         lane = mote_mask_next(&machine->killed, segment->lane + segment->count)) {
        while (segment->lane + segment->count <= lane) {
            segment++;
        }
        if (!mote_compacts_by_block(run)) {
            flag_killed_rows(run, segment);
        } else {
            mote_compact_segment(run, segment, &machine->killed.groups[segment->lane / MOTE_GROUP_LANES]);
        }
    }
    machine->killed = (MoteLaneMask){0};
    machine->has_killed = false;
}

uint64_t mote_find_unused_columns(const MoteTaskRun *run) {
    const MoteRegisterBindings *bound = &run->task->plans[MOTE_IR_MIXED]->varyings;
    uint32_t count = mote_columns_to_compact(run->machine->dispatch, run->machine->data).count;
    uint64_t unused = count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
    for (const MoteRegisterBinding *binding = bound->items; binding < bound->items + bound->count; binding++) {
        unused &= binding->storage == MOTE_STORAGE_ELEMENT && binding->slot < 64 ? ~((uint64_t)1 << binding->slot)
                                                                                 : UINT64_MAX;
    }
    return unused;
}

void mote_prefetch_unused_columns(const MoteMachine *machine, uint64_t unused) {
    for (; unused != 0; unused &= unused - 1) {
        const uint32_t *column = mote_host_column(machine->elements, (uint32_t)__builtin_ctzll(unused));
        mote_machine_prefetch(machine, column + machine->block.segments[0].row);
    }
}
