// Chooses what stays in registers for the whole of a function: the most used pointers, and as many of the most used
// hoisted values as the body leaves registers for. In a light loop, loading them again costs as much as the work does.
#include "backends/cpu/generator/generator.h"

enum { LOOP_WEIGHT_BITS = 3, MAX_CANDIDATES = 48, SPARE_REGISTERS = 2 };

// The items with the most uses so far. Later ones are ignored once it is full.
typedef struct Ranking {
    uint32_t items[MAX_CANDIDATES];
    uint32_t uses[MAX_CANDIDATES];
    uint32_t count;
} Ranking;

static void count_use(Ranking *ranking, uint32_t item, uint32_t weight) {
    uint32_t i = 0;
    while (i < ranking->count && ranking->items[i] != item) {
        i++;
    }
    if (i < MAX_CANDIDATES) {
        ranking->count += i == ranking->count;
        ranking->items[i] = item;
        ranking->uses[i] += weight;
    }
}

// Removes the item with the most uses, and returns it. Returns MOTE_NONE if there are no more.
static uint32_t take_best(Ranking *ranking, uint32_t *uses) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < ranking->count; i++) {
        best = ranking->uses[i] > ranking->uses[best] ? i : best;
    }
    *uses = ranking->uses[best];
    ranking->uses[best] = 0;
    return *uses > 0 ? ranking->items[best] : MOTE_NONE;
}

// Returns the most values that are live at once in the first loop over the lanes, apart from the hoisted ones.
// `last_uses` has a zeroed word for each node.
static uint32_t measure_pressure(const MoteSchedule *schedule, uint32_t *last_uses) {
    const MoteVectorNode *nodes = schedule->code.nodes;
    uint32_t end = schedule->ends[schedule->vectors > 1 ? 1 : 2];
    uint32_t live = 0;
    uint32_t most = 0;
    for (uint32_t at = end; at-- > schedule->ends[0];) {
        live -= last_uses[at] != 0;
        for (uint32_t i = 0; i < mote_primitive_info(nodes[at].op).source_count; i++) {
            uint32_t source = nodes[at].sources[i];
            if (!nodes[source].is_hoisted && last_uses[source] == 0) {
                last_uses[source] = at;
                live++;
            }
        }
        most = live > most ? live : most;
    }
    return most;
}

static void count_uses(const MoteSchedule *schedule, Ranking *values, Ranking *pointers) {
    const MoteVectorNode *nodes = schedule->code.nodes;
    uint32_t weights[MOTE_MAX_CONSTRUCTS + 1] = {1};
    uint32_t depth = 0;
    for (const MoteVectorNode *node = nodes + schedule->ends[1]; node < nodes + schedule->ends[2]; node++) {
        uint32_t weight = weights[depth];
        if (mote_primitive_is(node->op, MOTE_V_OPENS)) {
            weights[++depth] = node->op == MOTE_V_LOOP   ? weight << LOOP_WEIGHT_BITS
                               : node->op == MOTE_V_SKIP ? weight
                                                         : 0;
        }
        depth -= node->op == MOTE_V_END;
        for (uint32_t i = 0; i < mote_primitive_info(node->op).source_count; i++) {
            if (nodes[node->sources[i]].is_hoisted) {
                count_use(values, node->sources[i], weight);
            }
        }
        if (mote_base_has_pointer(node->address.base)) {
            count_use(pointers, node->address.pointer, weight);
        }
    }
}

void mote_choose_residents(MoteSchedule *schedule, MoteAssembler *assembler) {
    uint32_t *last_uses = mote_allocate(assembler->allocator, schedule->code.count, sizeof *last_uses);
    assembler->failed |= !last_uses;
    uint32_t needed = last_uses ? measure_pressure(schedule, last_uses) + SPARE_REGISTERS : 0;
    mote_release(assembler->allocator, last_uses);

    Ranking values = {0};
    Ranking pointers = {0};
    count_uses(schedule, &values, &pointers);
    uint32_t uses;
    for (uint32_t value; (value = take_best(&values, &uses)) != MOTE_NONE;) {
        MoteAddress address = schedule->code.nodes[value].address;
        if (needed + schedule->resident_count < assembler->target->register_count) {
            schedule->residents[schedule->resident_count++] = value;
        } else if (mote_base_has_pointer(address.base)) {
            count_use(&pointers, address.pointer, uses);
        }
    }
    assembler->pointer_count = 0;
    for (uint32_t pointer; assembler->pointer_count < MOTE_MAX_RESIDENT_POINTERS &&
                           (pointer = take_best(&pointers, &uses)) != MOTE_NONE;) {
        assembler->pointers[assembler->pointer_count++] = pointer;
    }
}
