// Reserves the gathered records, copies between the records and the columns, and orders a block's lanes.
#include "backends/cpu/schedule/cell_order.h"

bool mote_cell_order_plan(MoteCellOrder *order, const MoteDispatch *dispatch, const MoteStageData *data,
                          uint32_t min_rows) {
    uint32_t table = mote_ir_own_neighbors(dispatch->effect, dispatch->stage);
    bool has_long_range = false;
    for (uint32_t i = 0; table != MOTE_NONE && !has_long_range && i < dispatch->range_count; i++) {
        has_long_range = dispatch->ranges[i].count >= min_rows;
    }
    if (!has_long_range) {
        return false;
    }
    MoteColumns columns = dispatch->tables[table].columns;
    *order = (MoteCellOrder){table, min_rows, .order = mote_host_column(columns, NEIGHBOR_INDEX),
                             .ranks = mote_host_column(columns, NEIGHBOR_RANK)};
    order->plan = mote_cpu_choose_plan(dispatch, MOTE_IR_SINGLE);
    if (data->elements.stride < UINT32_MAX / MOTE_MAX_GATHERED_WORDS) { // A record's offset must fit in 32 bits.
        const MoteCpuPlan *walks_lists = mote_cpu_native_plan(dispatch, MOTE_NATIVE_IN_CELL_ORDER);
        order->plan = walks_lists ? walks_lists : order->plan;
        mote_gathered_choose_slots(order, dispatch->effect, dispatch->stage, order->plan);
    }
    return true;
}

bool mote_cell_order_reserve(MoteCellOrder *order, MoteCpu *cpu, const MoteDispatch *dispatch,
                             const MoteStageData *data) {
    uint8_t **passes = &dispatch->prepared->passes[dispatch->stage->index];
    size_t records = (size_t)data->elements.stride + 1;
    size_t first_after = records * order->before.width + MOTE_IR_MAX_RESULTS; // A load may pass the last record.
    if (!mote_reserve(&cpu->host.allocator, &cpu->gathered, first_after + records * order->after.width,
                      sizeof *cpu->gathered) ||
        !mote_reserve(&cpu->host.allocator, passes, records, sizeof **passes)) {
        return false;
    }
    order->passes = *passes;
    order->before.words = cpu->gathered;
    order->after.words = cpu->gathered + first_after;
    memset(order->before.words, 0, order->before.width * sizeof *cpu->gathered);
    return true;
}

void mote_cell_order_copy(const MoteCellOrder *order, const MoteSimdKernels *kernels, const MoteDispatch *dispatch,
                          const MoteStageData *data, uint32_t part, uint32_t parts, bool gathers) {
    assert(part < parts);
    const MoteGatheredRecords *records = gathers ? &order->before : &order->after;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (range->count < order->min_rows) {
            continue;
        }
        size_t first = range->start + (uint64_t)range->count * part / parts;
        size_t end = range->start + (uint64_t)range->count * (part + 1) / parts;
        MoteRecordCopy copy = {mote_gathered_record(records, range->start), records->width, order->ranks + first,
                               .count = end - first};
        for (uint32_t field = 0; field < records->width; field++) {
            copy.columns[field] = mote_host_column(data->elements, records->slots[field]) + first;
        }
        (gathers ? kernels->columns_to_records : kernels->records_to_columns)(&copy);
    }
}

// Orders the lanes with a counting sort, by descending number of loop passes in the last run.
void mote_cell_order_assign_lanes(const MoteCellOrder *order, MoteLaneBlock *block) {
    assert(block->in_cell_order && block->segment_count == 1);
    const MoteBlockSegment segment = block->segments[0];
    const uint32_t start = segment.range->start;
    const uint32_t *indices = order->order + segment.row;
    uint8_t passes[MOTE_BLOCK_LANES];
    uint16_t next_lanes[UINT8_MAX + 1] = {0}; // It is indexed by the number of passes.
    uint32_t bound = 0;
    for (size_t i = 0; i < segment.count; i++) {
        passes[i] = order->passes[start + indices[i]];
        next_lanes[passes[i]]++;
        bound |= passes[i];
    }
    for (uint32_t i = bound + 1, assigned = 0; i-- > 0;) {
        uint32_t count = next_lanes[i];
        next_lanes[i] = (uint16_t)assigned;
        assigned += count;
    }
    for (uint32_t i = 0; i < segment.count; i++) {
        size_t lane = next_lanes[passes[i]]++;
        block->rows[lane] = start + indices[i];
        block->record_rows[lane] = segment.row + i;
        block->lane_order[i] = (uint16_t)lane;
    }
}

void mote_cell_order_save_passes(const MoteCellOrder *order, const MoteLaneBlock *block, const uint32_t *passes) {
    uint8_t *to = order->passes;
    for (size_t lane = 0, used = block->used; lane < used; lane++) {
        to[block->rows[lane]] = (uint8_t)(passes[lane] < UINT8_MAX ? passes[lane] : UINT8_MAX);
    }
}
