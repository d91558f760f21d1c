// Divides a program into fragments, which a code generator turns into one function each, and the nodes between them.
//
// The scheduler works on items. An item is one node, or a whole branch or loop of which every node can be generated.
// Other control flow is a barrier that no item crosses. Between barriers, list scheduling gives each item a phase: odd
// if it is generated, and even if it is not. A forward pass finds the earliest phase that the item's dependences allow,
// which makes the fragments as few as they can be. A backward pass then delays each item until just before its first
// dependant, so that fewer values pass through memory. A stable sort by phase is the new order.
//
// During the pass, a node's `mark` is its phase, and its `fragment` is the index of its item's last node.
#include "backends/cpu/ir/passes.h"

enum {
    FRAGMENT_SIZE = 384,       // A fragment ends before the item that would take its generated size past this.
    MAX_ITEM_SIZE = 768,       // Together, these two limits bound the time that one fragment takes to generate.
    MAX_HOISTED_BROADCASTS = 4 // A branch with more is worth skipping for a whole block, before they are made.
};

// The latest phases in which a value has been read and written, or in the backward pass the earliest.
typedef struct Accesses {
    uint32_t read;
    uint32_t written;
} Accesses;

typedef struct Scheduler {
    MoteIr *ir;
    Accesses *accesses; // One for each value. That of the placeholder stands for all effects that keep their order.
} Scheduler;

static uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }
static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

static bool opens_block(const MoteIrNode *node) { return node->op == MOTE_IR_if || node->op == MOTE_IR_loop; }

// Returns the generated size of the nodes from `first` to `last`. It stops counting once that is too large for an item.
static uint32_t measure(const MoteIr *ir, uint32_t first, uint32_t last) {
    uint32_t size = 0;
    for (uint32_t at = first; at <= last && size <= MAX_ITEM_SIZE; at++) {
        size += larger(ir->generated_size(ir, &ir->nodes[at]), 1);
    }
    return size;
}

// Finding the items

// Whether a node gives the same result anywhere in the program, so that it can move out of a branch or a loop.
static bool can_float(const MoteIr *ir, const MoteIrNode *node) {
    bool floats = node->op == MOTE_IR_BROADCAST || mote_ir_is_stencil(node->op);
    for (uint32_t i = 0; floats && i < node->source_count; i++) {
        floats = ir->values[node->sources[i]].invariant;
    }
    for (uint32_t i = 0; floats && i < node->result_count; i++) {
        const MoteIrValue *result = &ir->values[node->results[i]];
        floats = mote_ir_is_temporary(result) || result->storage == MOTE_STORAGE_VIEW;
    }
    return floats;
}

// A fragment makes a pass over its branches and loops for each vector, so no uniform value may come out of them.
static bool has_escaping_uniform(const MoteIr *ir, const MoteIrNode *node, uint32_t last) {
    bool escapes = false;
    for (uint32_t i = 0; i < node->result_count; i++) {
        escapes |= !ir->values[node->results[i]].varying && ir->values[node->results[i]].last > last;
    }
    return escapes;
}

// A loop that is not divergent has no mask to leave by, so it must have exactly one exit, outside any branch.
static bool has_plain_exit(const MoteIr *ir, uint32_t loop) {
    uint32_t exits = 0;
    for (uint32_t at = loop; at < ir->nodes[loop].nesting.partner; at++) {
        const MoteIrNode *node = &ir->nodes[at];
        if (mote_ir_leaves_loop(node->op) && node->nesting.partner == loop) {
            exits += node->nesting.scope == loop ? 1 : 2;
        }
    }
    return exits == 1;
}

// Whether the branch or loop from node `first` to node `last` can be a part of a fragment.
static bool can_generate_block(const MoteIr *ir, uint32_t first, uint32_t last) {
    uint32_t depth = 0;
    uint32_t loops = 0;
    uint32_t broadcasts = 0;
    bool can = measure(ir, first, last) <= MAX_ITEM_SIZE;
    for (uint32_t at = first; can && at <= last; at++) {
        const MoteIrNode *node = &ir->nodes[at];
        depth += (uint32_t)opens_block(node) - (node->op == MOTE_IR_end);
        broadcasts += node->op == MOTE_IR_BROADCAST;
        if (node->op == MOTE_IR_loop) {
            // A fragment gives up at the first fault, which is right only if all lanes have one instance.
            can = ir->variant == MOTE_IR_SINGLE && ++loops <= MOTE_IR_MAX_FRAGMENT_LOOPS &&
                  (node->divergent || has_plain_exit(ir, at));
        } else if (mote_ir_leaves_loop(node->op)) {
            can = node->nesting.partner >= first;
        } else if (!mote_ir_is_control(node->op) && !can_float(ir, node)) {
            can = ir->generated_size(ir, node) > 0 && !has_escaping_uniform(ir, node, last);
        }
        can &= depth <= MOTE_IR_MAX_FRAGMENT_DEPTH && broadcasts <= MAX_HOISTED_BROADCASTS;
    }
    return can;
}

// Appends the old nodes from `first` to `last` that `can_float` gives `floats` for.
static void add_floating(MoteIr *ir, const MoteIrNode *old, uint32_t first, uint32_t last, bool floats) {
    uint32_t start = ir->node_count;
    for (uint32_t at = first; at <= last; at++) {
        if (can_float(ir, &old[at]) == floats) {
            mote_ir_add_node(ir, &old[at]);
        }
    }
    for (uint32_t at = start; at < ir->node_count; at++) {
        ir->nodes[at].fragment = floats ? at : ir->node_count - 1;
    }
}

// Sets the `fragment` of each node, and moves the nodes that can float out of the items that have several.
static void find_items(MoteIr *ir) {
    uint32_t count = ir->node_count;
    for (uint32_t at = 0; at < count; at = ir->nodes[at].fragment + 1) {
        uint32_t last = opens_block(&ir->nodes[at]) ? mote_ir_block_end(ir, at) : at;
        ir->nodes[at].fragment = last > at && can_generate_block(ir, at, last) ? last : at;
    }
    MoteIrNode *old = mote_ir_detach_nodes(ir);
    for (uint32_t at = 0; !ir->failed && at < count; at = old[at].fragment + 1) {
        add_floating(ir, old, at, old[at].fragment, true);
        add_floating(ir, old, at, old[at].fragment, false);
    }
    mote_release(ir->allocator, old);
}

// Phases

static bool is_barrier(const MoteIr *ir, uint32_t first) {
    return mote_ir_is_control(ir->nodes[first].op) && ir->nodes[first].fragment == first;
}

static bool is_generated(const MoteIr *ir, uint32_t first) {
    const MoteIrNode *node = &ir->nodes[first];
    return mote_ir_is_control(node->op) ? !is_barrier(ir, first) : ir->generated_size(ir, node) > 0;
}

// The sink takes spawn requests in order, and searches are charged in order. A `kill` can go anywhere.
static bool keeps_order(const MoteIrNode *node) {
    MoteOpClass op_class = mote_ir_op_info(node->op)->op_class;
    return op_class == MOTE_CLASS_SEARCH || (op_class == MOTE_CLASS_EFFECT && node->op != MOTE_IR_kill);
}

typedef uint32_t Combine(uint32_t a, uint32_t b);

// Combines `bound` with the phase of every recorded access that conflicts with one of the item's.
static inline uint32_t find_bound(const Scheduler *scheduler, uint32_t first, uint32_t bound, Combine *combine) {
    const MoteIrNode *nodes = scheduler->ir->nodes;
    const Accesses *accesses = scheduler->accesses;
    for (const MoteIrNode *node = nodes + first; node <= nodes + nodes[first].fragment; node++) {
        for (uint32_t i = 0; i < node->source_count; i++) {
            bound = combine(bound, accesses[node->sources[i]].written);
        }
        for (uint32_t i = 0; i < node->result_count; i++) {
            bound = combine(bound, combine(accesses[node->results[i]].read, accesses[node->results[i]].written));
        }
        bound = keeps_order(node) ? combine(bound, accesses->written) : bound;
    }
    return bound;
}

static inline void set_phase(const Scheduler *scheduler, uint32_t first, uint32_t phase, Combine *combine) {
    MoteIrNode *nodes = scheduler->ir->nodes;
    Accesses *accesses = scheduler->accesses;
    for (MoteIrNode *node = nodes + first; node <= nodes + nodes[first].fragment; node++) {
        node->mark = phase;
        for (uint32_t i = 0; i < node->source_count; i++) {
            accesses[node->sources[i]].read = combine(accesses[node->sources[i]].read, phase);
        }
        for (uint32_t i = 0; i < node->result_count; i++) {
            accesses[node->results[i]].written = phase;
        }
        accesses->written = keeps_order(node) ? phase : accesses->written;
    }
}

// Whether the item at `first` begins the body, which the block-invariant nodes are before.
static bool begins_body(const MoteIr *ir, uint32_t first) {
    return first > 0 && mote_ir_is_invariant(ir, &ir->nodes[first - 1]) && !mote_ir_is_invariant(ir, &ir->nodes[first]);
}

// Returns the number of phases. A barrier has an even phase of its own.
static uint32_t schedule_early(const Scheduler *scheduler) {
    const MoteIr *ir = scheduler->ir;
    uint32_t floor = 0;
    uint32_t latest = 0;
    for (uint32_t at = 0; at < ir->node_count; at = ir->nodes[at].fragment + 1) {
        floor = is_barrier(ir, at) || begins_body(ir, at) ? (latest | 1U) + 1 : floor;
        uint32_t phase = find_bound(scheduler, at, floor, larger);
        phase += phase % 2 != is_generated(ir, at);
        set_phase(scheduler, at, phase, larger);
        latest = larger(latest, phase);
        floor += is_barrier(ir, at) ? 2 : 0;
    }
    return latest + 1;
}

// An item stays where it is unless it has a dependant before the next barrier.
static void schedule_late(const Scheduler *scheduler) {
    const MoteIr *ir = scheduler->ir;
    for (uint32_t i = 0; i < ir->value_count; i++) {
        scheduler->accesses[i] = (Accesses){MOTE_NONE, MOTE_NONE};
    }
    uint32_t ceiling = MOTE_NONE;
    for (uint32_t at = ir->node_count; at-- > 0;) {
        if (at > 0 && ir->nodes[at - 1].fragment >= at) {
            continue;
        }
        uint32_t phase = ir->nodes[at].mark;
        uint32_t bound = find_bound(scheduler, at, MOTE_NONE, smaller);
        if (bound < ceiling && !is_barrier(ir, at)) {
            assert(bound >= phase);
            phase = bound - (bound - phase) % 2;
        }
        set_phase(scheduler, at, phase, smaller);
        ceiling = is_barrier(ir, at) ? phase : ceiling;
        if (begins_body(ir, at)) {
            ceiling = 0; // The prologue stays as early as it can be.
        }
    }
}

// Sorts the nodes by their `mark`, which is below `count`, and keeps the order of equal ones.
static void sort_by_mark(MoteIr *ir, uint32_t count) {
    uint32_t node_count = ir->node_count;
    uint32_t *starts = mote_allocate(ir->allocator, (size_t)count + 1, sizeof *starts);
    MoteIrNode *old = mote_ir_detach_nodes(ir);
    ir->failed |= !starts;
    if (!ir->failed) {
        for (uint32_t at = 0; at < node_count; at++) {
            starts[old[at].mark + 1]++;
        }
        for (uint32_t mark = 1; mark < count; mark++) {
            starts[mark] += starts[mark - 1];
        }
        for (uint32_t at = 0; at < node_count; at++) {
            ir->nodes[starts[old[at].mark]++] = old[at];
        }
        ir->node_count = node_count;
    }
    MOTE_RELEASE_ALL(ir->allocator, starts, old);
}

// Fragments

static uint32_t count_loops(const MoteIr *ir, uint32_t first, uint32_t last) {
    uint32_t loops = 0;
    for (uint32_t at = first; at <= last; at++) {
        loops += ir->nodes[at].op == MOTE_IR_loop;
    }
    return loops;
}

// A block of instances is often so short that a few of the interpreter's instructions cost less than a fragment's call.
static void interpret_short_runs(const MoteIr *ir) {
    enum { SHORT_RUN_NODES = 3 };
    for (uint32_t first = 0, end; ir->variant == MOTE_IR_HOST && first < ir->node_count; first = end) {
        for (end = first + 1; end < ir->node_count && ir->nodes[end].mark == ir->nodes[first].mark;) {
            end++;
        }
        for (uint32_t at = first; end - first <= SHORT_RUN_NODES && at < end; at++) {
            ir->nodes[at].mark &= ~1U;
        }
    }
}

static void number_fragments(MoteIr *ir) {
    MoteIrNode *nodes = ir->nodes;
    uint32_t size = 0;
    uint32_t loops = 0;
    for (uint32_t at = 0; at < ir->node_count;) {
        bool is_inside = nodes[at].mark % 2 == 1;
        uint32_t last = is_inside && opens_block(&nodes[at]) ? mote_ir_block_end(ir, at) : at;
        uint32_t own_loops = count_loops(ir, at, last);
        uint32_t own_size = measure(ir, at, last);
        if (is_inside && (at == 0 || nodes[at - 1].mark != nodes[at].mark || size + own_size > FRAGMENT_SIZE ||
                          loops + own_loops > MOTE_IR_MAX_FRAGMENT_LOOPS)) {
            ir->fragment_count++;
            size = loops = 0;
        }
        size += own_size;
        loops += own_loops;
        for (; at <= last; at++) {
            nodes[at].fragment = is_inside ? ir->fragment_count : 0;
        }
    }
}

static void find_private_values(const MoteIr *ir) {
    for (MoteIrValue *value = ir->values; value < ir->values + ir->value_count; value++) {
        bool is_inside = value->first != MOTE_NONE && ir->nodes[value->first].fragment != 0 &&
                         ir->nodes[value->first].fragment == ir->nodes[value->last].fragment;
        value->is_private =
            value->storage == MOTE_STORAGE_CONSTANT || (value->storage == MOTE_STORAGE_LOCAL && is_inside);
    }
    for (const MoteIrNode *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
        for (uint32_t i = 0; node->fragment == 0 && i < node->source_count; i++) {
            ir->values[node->sources[i]].is_private = false;
        }
    }
}

void mote_ir_move_invariants_first(MoteIr *ir) {
    for (MoteIrNode *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
        node->mark = !mote_ir_is_invariant(ir, node);
    }
    sort_by_mark(ir, 2);
}

void mote_ir_form_fragments(MoteIr *ir) {
    find_items(ir);
    Scheduler scheduler = {ir, mote_allocate(ir->allocator, ir->value_count, sizeof(Accesses))};
    ir->failed |= !scheduler.accesses;
    if (!ir->failed) {
        uint32_t phase_count = schedule_early(&scheduler);
        schedule_late(&scheduler);
        sort_by_mark(ir, phase_count);
    }
    mote_release(ir->allocator, scheduler.accesses);
    if (!ir->failed) {
        mote_ir_analyze(ir);
        interpret_short_runs(ir);
        number_fragments(ir);
        find_private_values(ir);
    }
}
