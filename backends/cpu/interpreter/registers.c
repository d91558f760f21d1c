// Register allocation by linear scan. Registers are scratch memory, so there is no limit and nothing is spilled, but
// fewer registers let a longer block fit in the cache.
//
// Uniform and varying values have separate registers. A bound or block-invariant value keeps its register for the whole
// plan. Any other value gets the most recently freed register, which is the likeliest to be in the cache.
//
// During the scan, a value's `mark` is its register within its class. A node's `mark` heads the list of values whose
// live ranges end there, which is linked through their `alias`.
#include "backends/cpu/interpreter/plan.h"

typedef struct LinearScan {
    MoteIr *ir;
    // For each value, the next one whose range starts at the same node, or after its range, the next in the free list.
    uint32_t *next;
    uint32_t free[2];   // The first value whose register is free again, indexed by `varying`.
    uint32_t counts[2]; // The number of registers so far, indexed by `varying`.
} LinearScan;

static void assign_register(LinearScan *scan, MoteIrValue *value) {
    uint32_t freed = scan->free[value->varying];
    if (freed == MOTE_NONE) {
        value->mark = scan->counts[value->varying]++;
    } else {
        value->mark = scan->ir->values[freed].mark;
        scan->free[value->varying] = scan->next[freed];
    }
}

// Frees the registers of values that end at a node: either those that the node defines, or the others. Handlers read a
// lane before they write it, so a result may reuse the register of a source that ends there.
static void free_registers(LinearScan *scan, uint32_t at, bool defined_here) {
    const MoteIrValue *values = scan->ir->values;
    for (uint32_t i = scan->ir->nodes[at].mark; i != MOTE_NONE; i = values[i].alias) {
        if ((values[i].first == at || values[i].last_write == at) == defined_here) {
            scan->next[i] = scan->free[values[i].varying];
            scan->free[values[i].varying] = i;
        }
    }
}

void mote_cpu_allocate_registers(MoteIr *ir, MoteCpuPlan *plan, uint32_t *scratch) {
    uint32_t *starts = scratch; // For each node, the first value whose range starts there.
    LinearScan scan = {.ir = ir, .next = scratch + ir->node_count, .free = {MOTE_NONE, MOTE_NONE}};
    for (uint32_t at = 0; at < ir->node_count; at++) {
        ir->nodes[at].mark = starts[at] = MOTE_NONE;
    }
    for (uint32_t i = 0; i < ir->value_count; i++) {
        MoteIrValue *value = &ir->values[i];
        if (value->first == MOTE_NONE || value->is_private) {
            continue;
        }
        if (value->storage != MOTE_STORAGE_LOCAL || value->invariant) {
            assign_register(&scan, value);
        } else {
            scan.next[i] = starts[value->first];
            starts[value->first] = i;
            value->alias = ir->nodes[value->last].mark;
            ir->nodes[value->last].mark = i;
        }
    }
    for (uint32_t at = 0; at < ir->node_count; at++) {
        mote_ir_record_writes(ir, at);
        free_registers(&scan, at, false);
        for (uint32_t i = starts[at]; i != MOTE_NONE; i = scan.next[i]) {
            assign_register(&scan, &ir->values[i]);
        }
        free_registers(&scan, at, true);
    }
    plan->uniform_count = scan.counts[false];
    plan->register_count = scan.counts[false] + scan.counts[true];
    for (uint32_t i = 0; i < ir->value_count; i++) {
        ir->values[i].mark += ir->values[i].varying ? plan->uniform_count : 0;
    }
}
