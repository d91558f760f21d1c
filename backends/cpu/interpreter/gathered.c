// Chooses the fields of the gathered records.
#include "backends/cpu/interpreter/gathered.h"

static void add_slot(MoteGatheredRecords *records, uint32_t slot) {
    if (records->width < MOTE_MAX_GATHERED_WORDS && mote_gathered_field(records, slot) == MOTE_NONE) {
        records->slots[records->width++] = slot;
    }
}

// The slots that are read from other particles come first, in the order of the reads, so that one load covers all the
// results of an instruction.
void mote_gathered_choose_slots(MoteCellOrder *order, const MoteEffect *effect, const MoteStage *stage,
                                const MoteCpuPlan *plan) {
    for (uint32_t i = 0; i < plan->column_count; i++) {
        MoteColumn column = effect->columns[plan->columns[i]];
        if (column.table == stage->table) {
            add_slot(&order->before, column.slot);
        }
    }
    for (const MoteRegisterBinding *binding = plan->varyings.items, *end = binding + plan->varyings.count;
         binding < end; binding++) {
        if (binding->storage == MOTE_STORAGE_ELEMENT && binding->loads) {
            add_slot(&order->before, binding->slot);
        }
        if (binding->storage == MOTE_STORAGE_ELEMENT && binding->stores) {
            add_slot(&order->after, binding->slot);
        }
    }
}
