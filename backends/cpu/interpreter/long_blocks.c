// Long blocks. If generated code does all the work of a program straight on the columns, a block needs no scratch
// memory, and is better the longer it is.
#include "backends/cpu/interpreter/machine.h"

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// Returns false if the view's offsets are not constants.
static bool add_reach(const MoteIr *ir, const MoteIrNode *view, MoteViewReach *reach) {
    const uint32_t *size = ir->effect->tables[ir->stage->table].size;
    int64_t offsets[3];
    for (int axis = 0; axis < 3; axis++) {
        const MoteIrValue *offset = &ir->values[view->sources[axis]];
        offsets[axis] = (int32_t)offset->slot;
        if (offset->storage != MOTE_STORAGE_CONSTANT || larger(offsets[axis], -offsets[axis]) > size[axis]) {
            return false;
        }
    }
    offsets[0] += (offsets[1] + offsets[2] * size[1]) * size[0];
    for (int i = 0; i < 3; i++) {
        reach->back[i] = larger(reach->back[i], -offsets[i]);
        reach->ahead[i] = larger(reach->ahead[i], offsets[i]);
    }
    return true;
}

void mote_cpu_allow_long_blocks(const MoteIr *ir, MoteCpuPlan *plan) {
    bool allows = ir->fragment_count > 0 && ir->variant == MOTE_IR_SINGLE && !plan->loops;
    for (const MoteIrValue *value = ir->values; allows && value < ir->values + ir->value_count; value++) {
        allows = !value->varying || value->is_private || value->first == MOTE_NONE ||
                 value->storage == MOTE_STORAGE_VIEW || mote_storage_is_column(value->storage);
    }
    for (const MoteIrNode *node = ir->nodes; allows && node < ir->nodes + ir->node_count; node++) {
        allows = node->fragment != 0 || mote_ir_is_invariant(ir, node) ||
                 (node->op == MOTE_IR_VIEW && add_reach(ir, node, &plan->reach));
    }
    plan->runs_long_blocks = allows;
}

// In each layer of a grid, the cells whose views cross no edge along y or z, and no end of the grid, are consecutive.
uint32_t mote_long_block_lanes(const MoteCpuPlan *plan, const MoteTable *table, uint32_t index, uint32_t count) {
    int64_t lanes = MOTE_LONG_BLOCK_LANES;
    if (plan->has_stencils) {
        const MoteViewReach *reach = &plan->reach;
        int64_t line = table->size[0];
        int64_t layer = line * table->size[1];
        int64_t z = index / layer;
        int64_t first = larger(z * layer + reach->back[1] * line, reach->back[0]);
        int64_t end = smaller((z + 1) * layer - reach->ahead[1] * line, layer * table->size[2] - reach->ahead[0]);
        first = (int64_t)mote_align_rows((uint64_t)first);
        end -= end % MOTE_GROUP_LANES;
        bool has_interior = z >= reach->back[2] && z + reach->ahead[2] < table->size[2] && end - first > plan->lanes;
        lanes = !has_interior || index >= end ? plan->lanes
                : index < first               ? smaller(first - index, plan->lanes)
                                              : smaller(end - index, lanes);
    }
    return (uint32_t)smaller(lanes, count);
}
