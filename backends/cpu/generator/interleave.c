// Orders the nodes of a function: first the hoisted ones, and then the bodies of the loops over the lanes.
//
// The main loop works on several vectors, which take turns a chunk of nodes at a time. The processor overlaps
// neighbouring chunks, and only the values that cross from one chunk to the next need registers for every vector. The
// vectors share their control flow, so a jump looks at the union of their masks.
#include "backends/cpu/generator/generator.h"

enum { CHUNK_NODES = 4 };

// What is known of a lowered node.
typedef struct Usage {
    uint32_t last_use;                 // The last live node that uses it, or 0 if it is dead.
    bool is_volatile;                  // See MoteVectorNode.
    uint32_t copies[MOTE_MAX_VECTORS]; // Its value in the schedule, for each vector.
} Usage;

typedef struct Interleaver {
    const MoteVectorIr *lowered;
    MoteVectorIr *code;
    Usage *usages;
} Interleaver;

static bool is_same_place(MoteAddress a, MoteAddress b) {
    return a.base == b.base && a.pointer == b.pointer && a.distance == b.distance;
}

// Stores are in no construct, so a use that comes before one is over by then. A hoisted store comes before the loop.
static void find_volatile_loads(const Interleaver *interleaver, uint32_t store) {
    const MoteVectorNode *nodes = interleaver->lowered->nodes;
    for (uint32_t at = 1; at < store; at++) {
        if (nodes[at].op == MOTE_V_LOAD && is_same_place(nodes[at].address, nodes[store].address)) {
            interleaver->usages[at].is_volatile |= nodes[store].is_hoisted || interleaver->usages[at].last_use > store;
        }
    }
}

static void find_uses(const Interleaver *interleaver) {
    const MoteVectorNode *nodes = interleaver->lowered->nodes;
    Usage *usages = interleaver->usages;
    for (uint32_t at = interleaver->lowered->count; at-- > 1;) {
        MotePrimitiveInfo info = mote_primitive_info(nodes[at].op);
        if (!(info.traits & MOTE_V_PURE) && usages[at].last_use == 0) {
            usages[at].last_use = at;
        }
        if (nodes[at].op == MOTE_V_STORE) {
            find_volatile_loads(interleaver, at);
        }
        for (uint32_t i = 0; usages[at].last_use != 0 && i < info.source_count; i++) {
            Usage *source = &usages[nodes[at].sources[i]];
            source->last_use = source->last_use != 0 ? source->last_use : at;
        }
    }
}

static uint32_t copy_of(const Interleaver *interleaver, uint32_t value, uint32_t vector) {
    return interleaver->usages[value].copies[interleaver->lowered->nodes[value].is_uniform ? 0 : vector];
}

static void add_copy(const Interleaver *interleaver, uint32_t at, uint32_t vector) {
    MoteVectorNode node = interleaver->lowered->nodes[at];
    for (uint32_t i = 0; i < mote_primitive_info(node.op).source_count; i++) {
        node.sources[i] = copy_of(interleaver, node.sources[i], vector);
    }
    node.index = node.op == MOTE_V_CARRY ? copy_of(interleaver, node.index, vector) : node.index;
    node.address.vector = (uint8_t)vector;
    node.is_volatile = interleaver->usages[at].is_volatile;
    interleaver->usages[at].copies[vector] = mote_vector_append(interleaver->code, &node);
}

static void add_control(const Interleaver *interleaver, uint32_t at, uint32_t vectors) {
    MoteVectorNode node = interleaver->lowered->nodes[at];
    if (mote_primitive_info(node.op).source_count > 0) {
        uint32_t mask = node.sources[0];
        node.sources[0] = copy_of(interleaver, mask, 0);
        for (uint32_t vector = 1; !interleaver->lowered->nodes[mask].is_uniform && vector < vectors; vector++) {
            MoteVectorNode either = {MOTE_V_OR, .sources = {node.sources[0], copy_of(interleaver, mask, vector)}};
            node.sources[0] = mote_vector_append(interleaver->code, &either);
        }
    }
    mote_vector_append(interleaver->code, &node);
}

static bool is_in_body(const Interleaver *interleaver, uint32_t at) {
    return interleaver->usages[at].last_use != 0 && !interleaver->lowered->nodes[at].is_hoisted;
}

// The CARRY nodes of a construct are one chunk, so that they stay just before its END.
static uint32_t find_chunk_end(const Interleaver *interleaver, uint32_t first) {
    const MoteVectorNode *nodes = interleaver->lowered->nodes;
    bool carries = nodes[first].op == MOTE_V_CARRY;
    uint32_t end = first;
    for (uint32_t length = 0; end < interleaver->lowered->count && !mote_primitive_is(nodes[end].op, MOTE_V_CONTROL) &&
                              (nodes[end].op == MOTE_V_CARRY) == carries && (carries || length < CHUNK_NODES);
         end++) {
        length += is_in_body(interleaver, end) && nodes[end].op != MOTE_V_LOAD;
    }
    return end;
}

static void add_body(const Interleaver *interleaver, uint32_t vectors) {
    const MoteVectorNode *nodes = interleaver->lowered->nodes;
    for (uint32_t first = 1, end; first < interleaver->lowered->count; first = end) {
        end = find_chunk_end(interleaver, first);
        if (end == first) {
            add_control(interleaver, end++, vectors);
            continue;
        }
        for (uint32_t vector = 0; vector < vectors; vector++) {
            for (uint32_t at = first; at < end; at++) {
                if (is_in_body(interleaver, at) && (vector == 0 || !nodes[at].is_uniform)) {
                    add_copy(interleaver, at, vector);
                }
            }
        }
    }
}

void mote_interleave(const MoteVectorIr *lowered, MoteSchedule *schedule) {
    assert(schedule->vectors > 0 && schedule->vectors <= MOTE_MAX_VECTORS);
    MoteVectorIr *code = &schedule->code;
    Interleaver interleaver = {lowered, code, mote_allocate(code->allocator, lowered->count, sizeof(Usage))};
    code->failed = !interleaver.usages || !mote_vector_begin(code, lowered->count * (schedule->vectors + 1));
    if (!code->failed) {
        find_uses(&interleaver);
        for (uint32_t at = 1; at < lowered->count; at++) {
            if (interleaver.usages[at].last_use != 0 && lowered->nodes[at].is_hoisted) {
                add_copy(&interleaver, at, 0);
            }
        }
        schedule->ends[0] = code->count;
        if (schedule->vectors > 1) {
            add_body(&interleaver, schedule->vectors);
        }
        schedule->ends[1] = code->count;
        add_body(&interleaver, 1);
        schedule->ends[2] = code->count;
    }
    mote_release(code->allocator, interleaver.usages);
}
