// The data of a stage that runs in cell order. schedule/cell_order.h explains the technique, and fills these in.
#ifndef MOTE_BACKENDS_CPU_INTERPRETER_GATHERED_H
#define MOTE_BACKENDS_CPU_INTERPRETER_GATHERED_H

#include "backends/cpu/interpreter/plan.h"

enum { MOTE_MAX_GATHERED_WORDS = 16 }; // Slots that do not fit in a record are used in their columns.

// Some slots of each particle, side by side as an array of structures.
typedef struct MoteGatheredRecords {
    // A record of zeros, for reads outside the table, and then a record for each row of the neighbour table.
    uint32_t *words;
    uint32_t width;                          // The number of fields, which are one word each.
    uint32_t slots[MOTE_MAX_GATHERED_WORDS]; // The element slot that each field holds.
} MoteGatheredRecords;

typedef struct MoteCellOrder {
    uint32_t table;             // The neighbour table whose order is used.
    uint32_t min_rows;          // Shorter ranges run in the order of their rows.
    const MoteCpuPlan *plan;    // The plan for blocks in this order that have no newborns.
    const uint32_t *order;      // The table's NEIGHBOR_INDEX column.
    const uint32_t *ranks;      // The table's NEIGHBOR_RANK column.
    uint8_t *passes;            // Each row's loop passes in the stage's last run. It is only a hint, because rows move.
    MoteGatheredRecords before; // The slots that the stage reads.
    MoteGatheredRecords after;  // The slots that the stage writes.
} MoteCellOrder;

// A copy between some records, and consecutive words of a column for each of their fields.
typedef struct MoteRecordCopy {
    uint32_t *records; // The record of row 0.
    size_t width;
    const uint32_t *rows; // The row of the record for each word of a column.
    size_t count;
    uint32_t *columns[MOTE_MAX_GATHERED_WORDS];
} MoteRecordCopy;

// Fills in the `width` and `slots` of the order's records, which must be zeroed, for a plan of the stage.
void mote_gathered_choose_slots(MoteCellOrder *order, const MoteEffect *effect, const MoteStage *stage,
                                const MoteCpuPlan *plan);

// Returns the field that holds a slot, or MOTE_NONE.
static inline uint32_t mote_gathered_field(const MoteGatheredRecords *records, uint32_t slot) {
    for (uint32_t field = 0; field < records->width; field++) {
        if (records->slots[field] == slot) {
            return field;
        }
    }
    return MOTE_NONE;
}

static inline uint32_t *mote_gathered_record(const MoteGatheredRecords *records, size_t row) {
    return records->words + (row + 1) * records->width;
}

#endif
