// Lowers a fragment to the vector IR, constructing SSA form on the way.
//
// A variable is a value of the IR, the mask of a loop, or a loop's count of passes. Each has a current SSA value.
// Before a construct, each variable that it writes and that outlives one pass through it gets a phi.
//
// The IR has already turned every write that must spare inactive lanes into a select. So a divergent branch is right
// whether its nodes run or not: a short one is flattened, and a longer one is skipped where no lane takes it.
#include "backends/cpu/generator/operators.h"
#include "backends/cpu/generator/reads.h"

enum { MAX_FLATTENED_COST = 20 }; // About what a mispredicted jump costs, in additions.

typedef struct Variable {
    uint32_t current;    // Its SSA value, or 0 if the fragment has not written it.
    uint32_t last_write; // The last node of the fragment that writes it.
    uint32_t construct;  // One more than the first node of the latest construct that has looked at it.
} Variable;

typedef struct Phi {
    uint32_t variable;
    uint32_t value;
    uint32_t after; // The variable's value after the construct.
} Phi;

// The lanes that are active at some point.
typedef struct Lanes {
    uint32_t mask;       // Those that have entered the innermost branch or loop.
    uint32_t loop;       // The variable with the mask of the innermost loop, or 0 unless that is divergent.
    uint32_t loop_entry; // That variable's value when `mask` was computed.
} Lanes;

typedef struct Lowering {
    MoteFragmentJob *job;
    const MoteIr *ir;
    MoteVectorBuilder *builder;
    Variable *variables; // Those of the IR come first, and then a mask and a count for each loop.
    Phi *phis;           // A stack with the phis of the open constructs.
    uint32_t phi_count;
    uint32_t loops[MOTE_IR_MAX_FRAGMENT_LOOPS]; // The node of each loop.
    uint32_t next_column;                       // The index of the next read among the plan's `columns`.
    Lanes lanes;
} Lowering;

static const MoteVectorNode *node_of(const Lowering *lowering, uint32_t value) {
    return &lowering->builder->code.nodes[value];
}

// A stage that searches may read its own particles from gathered records, which is faster than a generated read.
static bool may_read_records(const MoteIr *ir, const MoteIrNode *node) {
    return ir->variant != MOTE_IR_HOST && ir->stage->usage.searched.count > 0 &&
           ir->effect->columns[node->columns[0]].table == ir->stage->table;
}

uint32_t mote_generated_size(const MoteIr *ir, const MoteIrNode *node) {
    enum { READ_SIZE = 4 };
    switch (node->op) {
    case MOTE_IR_mov:
    case MOTE_IR_mov_if:
    case MOTE_IR_kill:
    case MOTE_IR_MASK:
    case MOTE_IR_LISTED_ROW:
    case MOTE_IR_LINE_END: return 1;
    case MOTE_IR_NEIGHBOR_INDEX:
    case MOTE_IR_READ_NEIGHBOR: return READ_SIZE * node->result_count;
    case MOTE_IR_read: return may_read_records(ir, node) ? 0 : READ_SIZE * node->result_count;
    case MOTE_IR_curve: return mote_vector_curve_size(ir->effect->curve_columns[node->curve]);
    default: return mote_vector_operator_size(node->op);
    }
}

// Variables

// Returns the variable with the mask of the loop at a node, or if the loop is not divergent, with the passes since it
// was entered. The variable after it has each lane's passes of the loop, in all.
static uint32_t loop_variable(const Lowering *lowering, uint32_t at) {
    uint32_t number = 0;
    while (lowering->loops[number] != at) {
        number++;
    }
    return lowering->ir->value_count + 2 * number;
}

static uint32_t passes_variable(const Lowering *lowering, uint32_t number) {
    return lowering->ir->value_count + 2 * number + 1;
}

// A variable that nothing has written yet is 0. The verifier makes sure that no active lane reads it.
static uint32_t read_variable(const Lowering *lowering, uint32_t variable) {
    if (lowering->variables[variable].current != 0) {
        return lowering->variables[variable].current;
    }
    const MoteIrValue *value = variable < lowering->ir->value_count ? &lowering->ir->values[variable] : NULL;
    if (!value || (value->storage == MOTE_STORAGE_LOCAL && value->first >= lowering->job->first)) {
        return mote_vector_constant(lowering->builder, 0);
    }
    if (value->storage == MOTE_STORAGE_CONSTANT) {
        return mote_vector_constant(lowering->builder, value->slot);
    }
    return mote_vector_add(lowering->builder,
                           (MoteVectorNode){MOTE_V_LOAD, !value->varying, !value->varying, .index = variable,
                                            .address = lowering->job->homes[variable]});
}

static void add_store(const Lowering *lowering, uint32_t value, MoteAddress address) {
    bool is_uniform = address.base == MOTE_BASE_UNIFORM;
    assert(!is_uniform || node_of(lowering, value)->is_hoisted || lowering->builder->code.failed);
    mote_vector_add(lowering->builder,
                    (MoteVectorNode){MOTE_V_STORE, is_uniform, is_uniform, .sources = {value}, .address = address});
}

// Stores the values that the rest of the program needs, and whose last write is among these nodes.
static void store_results(const Lowering *lowering, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < end; at++) {
        const MoteIrNode *node = &lowering->ir->nodes[at];
        for (const uint32_t *result = node->results; result < node->results + node->result_count; result++) {
            const MoteIrValue *value = &lowering->ir->values[*result];
            if (lowering->variables[*result].last_write == at &&
                (value->storage != MOTE_STORAGE_LOCAL || value->last >= lowering->job->end)) {
                add_store(lowering, read_variable(lowering, *result), lowering->job->homes[*result]);
            }
        }
    }
}

// Constructs

static void add_phi(Lowering *lowering, uint32_t variable, uint32_t first, bool is_uniform) {
    MoteVectorBuilder *builder = lowering->builder;
    if (lowering->variables[variable].construct == first + 1) {
        return;
    }
    lowering->variables[variable].construct = first + 1;
    builder->code.failed |=
        !mote_reserve(builder->code.allocator, &lowering->phis, (size_t)lowering->phi_count + 1, sizeof(Phi));
    if (!builder->code.failed) {
        uint32_t phi = mote_vector_add(
            builder, (MoteVectorNode){MOTE_V_PHI, is_uniform, .sources = {read_variable(lowering, variable)}});
        lowering->phis[lowering->phi_count++] = (Phi){variable, phi, phi};
    }
}

// Makes the phis of the construct from node `first` to node `last`, and opens it. Returns where its phis begin.
static uint32_t open_construct(Lowering *lowering, MotePrimitive op, uint32_t mask, uint32_t first, uint32_t last) {
    uint32_t first_phi = lowering->phi_count;
    for (uint32_t at = first; at < last; at++) {
        const MoteIrNode *node = &lowering->ir->nodes[at];
        for (const uint32_t *result = node->results; result < node->results + node->result_count; result++) {
            const MoteIrValue *value = &lowering->ir->values[*result];
            bool is_needed_after = value->storage != MOTE_STORAGE_LOCAL || value->last >= last;
            if (is_needed_after) {
                add_phi(lowering, *result, first, !value->varying);
            }
        }
        if (node->op == MOTE_IR_loop) {
            bool counts_once = at == first && op == MOTE_V_LOOP && !node->divergent;
            add_phi(lowering, loop_variable(lowering, at) + !counts_once, first, counts_once);
        } else if (mote_ir_leaves_loop(node->op) && node->nesting.partner <= first &&
                   lowering->ir->nodes[node->nesting.partner].divergent) {
            add_phi(lowering, loop_variable(lowering, node->nesting.partner), first, false);
        }
    }
    for (const Phi *phi = lowering->phis + first_phi; phi < lowering->phis + lowering->phi_count; phi++) {
        lowering->variables[phi->variable].current = phi->value;
        lowering->variables[phi->variable].construct = 0;
    }
    mote_vector_op(lowering->builder, op, mask, 0);
    return first_phi;
}

// `start` is the first value that was made for the construct.
static void close_construct(Lowering *lowering, uint32_t first_phi, uint32_t start) {
    MoteVectorBuilder *builder = lowering->builder;
    uint32_t end = lowering->phi_count;
    for (uint32_t i = first_phi; i < end; i++) {
        Phi phi = lowering->phis[i];
        uint32_t *carried = &lowering->variables[phi.variable].current;
        if (*carried != phi.value && *carried >= start && node_of(lowering, *carried)->op == MOTE_V_PHI) {
            bool is_uniform = node_of(lowering, *carried)->is_uniform;
            *carried = mote_vector_add(builder, (MoteVectorNode){MOTE_V_COPY, is_uniform, .sources = {*carried}});
        }
    }
    for (uint32_t i = first_phi; i < end; i++) {
        Phi phi = lowering->phis[i];
        uint32_t *current = &lowering->variables[phi.variable].current;
        bool is_uniform = node_of(lowering, phi.value)->is_uniform;
        mote_vector_add(builder, (MoteVectorNode){MOTE_V_CARRY, is_uniform, .index = phi.value, .sources = {*current}});
        *current = phi.after;
    }
    mote_vector_op(builder, MOTE_V_END, 0, 0);
    mote_vector_forget(builder, start);
    lowering->phi_count = first_phi;
}

static uint32_t active_mask(const Lowering *lowering) {
    Lanes lanes = lowering->lanes;
    uint32_t in_loop = lanes.loop ? lowering->variables[lanes.loop].current : 0;
    if (in_loop == lanes.loop_entry) {
        return lanes.mask;
    }
    return lanes.mask == lanes.loop_entry ? in_loop : mote_vector_and(lowering->builder, lanes.mask, in_loop);
}

// Control flow

static uint32_t lower_item(Lowering *lowering, uint32_t at);

static bool is_flattened(const MoteIr *ir, uint32_t opener) {
    uint32_t cost = 0;
    for (uint32_t at = opener + 1; at < ir->nodes[opener].nesting.partner; at++) {
        cost += ir->nodes[at].op == MOTE_IR_loop ? MAX_FLATTENED_COST + 1 : mote_ir_op_info(ir->nodes[at].op)->cost;
    }
    return ir->nodes[opener].divergent && cost <= MAX_FLATTENED_COST;
}

// Lowers the nodes that an `if` or `else` opens, which the lanes of `outer` run where `condition` is true.
static void lower_side(Lowering *lowering, uint32_t opener, uint32_t outer, uint32_t condition) {
    const MoteIrNode *node = &lowering->ir->nodes[opener];
    Lanes before = lowering->lanes;
    uint32_t mask = node->divergent ? mote_vector_and(lowering->builder, outer, condition) : active_mask(lowering);
    lowering->lanes.mask = mask;
    lowering->lanes.loop_entry = before.loop ? lowering->variables[before.loop].current : 0;
    uint32_t start = lowering->builder->code.count;
    uint32_t closer = node->nesting.partner;
    bool skips = !is_flattened(lowering->ir, opener);
    uint32_t first_phi =
        skips ? open_construct(lowering, MOTE_V_SKIP, node->divergent ? mask : condition, opener, closer) : 0;
    for (uint32_t at = opener + 1; at < closer;) {
        at = lower_item(lowering, at);
    }
    if (skips) {
        close_construct(lowering, first_phi, start);
    }
    lowering->lanes = before;
}

static void lower_branch(Lowering *lowering, uint32_t at) {
    const MoteIrNode *node = &lowering->ir->nodes[at];
    uint32_t outer = active_mask(lowering);
    uint32_t condition = read_variable(lowering, node->sources[0]);
    lower_side(lowering, at, outer, condition);
    if (lowering->ir->nodes[node->nesting.partner].op == MOTE_IR_else) {
        lower_side(lowering, node->nesting.partner, outer, mote_vector_not(lowering->builder, condition));
    }
}

// Lowers a `while` or `break`. Returns a mask that is empty if the loop is over.
static uint32_t leave_loop(const Lowering *lowering, const MoteIrNode *node) {
    MoteVectorBuilder *builder = lowering->builder;
    uint32_t condition = read_variable(lowering, node->sources[0]);
    uint32_t stays = node->op == MOTE_IR_while ? condition : mote_vector_not(builder, condition);
    if (!lowering->ir->nodes[node->nesting.partner].divergent) {
        return stays;
    }
    if (node->nesting.scope != node->nesting.partner) {
        uint32_t active = active_mask(lowering);
        stays = mote_vector_not(builder, mote_vector_and(builder, active, mote_vector_not(builder, stays)));
    }
    uint32_t *in_loop = &lowering->variables[lowering->lanes.loop].current;
    return *in_loop = mote_vector_and(builder, *in_loop, stays);
}

static void add_exit(const Lowering *lowering, uint32_t mask, uint32_t first_phi) {
    for (Phi *phi = lowering->phis + first_phi; phi < lowering->phis + lowering->phi_count; phi++) {
        phi->after = lowering->variables[phi->variable].current;
    }
    mote_vector_op(lowering->builder, MOTE_V_EXIT, mask, 0);
}

// Returns the larger of `most` and the passes of every loop, at the end of the loop at a node. A loop around that one
// which is not divergent has yet to add its latest passes to those of the lanes.
static uint32_t find_most_passes(const Lowering *lowering, uint32_t at, uint32_t most) {
    for (uint32_t i = 0; i < lowering->job->fragment.loop_count; i++) {
        uint32_t other = lowering->loops[i];
        const MoteIrNode *node = &lowering->ir->nodes[other];
        uint32_t passes = read_variable(lowering, passes_variable(lowering, i));
        most = mote_vector_op(lowering->builder, MOTE_V_INT_MAX, most, passes);
        if (other < at && node->nesting.partner > at && !node->divergent) {
            uint32_t latest = read_variable(lowering, loop_variable(lowering, other));
            most = mote_vector_op(lowering->builder, MOTE_V_INT_MAX, most, latest);
        }
    }
    return most;
}

// Counts a pass of the loop at a node, and now and then checks that no lane has made too many. The checks may all fall
// to one loop, so each looks at them all.
static void end_pass(const Lowering *lowering, uint32_t at) {
    MoteVectorBuilder *builder = lowering->builder;
    uint32_t variable = loop_variable(lowering, at);
    bool is_divergent = lowering->ir->nodes[at].divergent;
    uint32_t *count = &lowering->variables[variable + is_divergent].current;
    uint32_t passed = is_divergent ? lowering->variables[variable].current : mote_vector_constant(builder, UINT32_MAX);
    uint32_t most = *count = mote_vector_op(builder, MOTE_V_INT_SUB, *count, passed);
    uint32_t start = mote_vector_op(builder, MOTE_V_CHECKPOINT, 0, 0);
    most = lowering->job->fragment.loop_count > 1 ? find_most_passes(lowering, at, most) : most;
    uint32_t limit = mote_vector_constant(builder, MOTE_MAX_LOOP_PASSES);
    mote_vector_op(builder, MOTE_V_ABORT, mote_vector_op(builder, MOTE_V_INT_GREATER, most, limit), 0);
    mote_vector_op(builder, MOTE_V_END, 0, 0);
    mote_vector_forget(builder, start);
}

// The exit is at the first `while` or `break` that is in no branch, or else at the end. Any others only change the
// mask.
static void lower_passes(Lowering *lowering, uint32_t loop, uint32_t mask) {
    uint32_t closer = lowering->ir->nodes[loop].nesting.partner;
    uint32_t variable = loop_variable(lowering, loop);
    Lanes before = lowering->lanes;
    bool is_divergent = lowering->ir->nodes[loop].divergent;
    lowering->variables[variable].current = is_divergent ? mask : 0;
    uint32_t start = lowering->builder->code.count;
    uint32_t first_phi = open_construct(lowering, MOTE_V_LOOP, 0, loop, closer);
    uint32_t phi = lowering->variables[variable].current;
    lowering->lanes = is_divergent ? (Lanes){phi, variable, phi} : (Lanes){.mask = mask};
    bool has_exit = false;
    for (uint32_t at = loop + 1; at < closer;) {
        if (has_exit || !mote_ir_leaves_loop(lowering->ir->nodes[at].op)) {
            at = lower_item(lowering, at);
        } else {
            add_exit(lowering, leave_loop(lowering, &lowering->ir->nodes[at++]), first_phi);
            has_exit = true;
        }
    }
    if (!has_exit) {
        add_exit(lowering, lowering->variables[variable].current, first_phi);
    }
    end_pass(lowering, loop);
    close_construct(lowering, first_phi, start);
    lowering->lanes = before;
}

// A loop that is not divergent never looks at its mask. It is skipped if that is empty, or else nothing would count the
// passes of an endless one.
static void lower_loop(Lowering *lowering, uint32_t at) {
    const MoteIrNode *node = &lowering->ir->nodes[at];
    uint32_t mask = active_mask(lowering);
    if (node->divergent) {
        lower_passes(lowering, at, mask);
        return;
    }
    uint32_t start = lowering->builder->code.count;
    uint32_t first_phi = open_construct(lowering, MOTE_V_SKIP, mask, at, node->nesting.partner);
    lower_passes(lowering, at, mask);
    Variable *passes = &lowering->variables[loop_variable(lowering, at)];
    uint32_t in_lanes = mote_vector_and(lowering->builder, passes[0].current, mask);
    passes[1].current = mote_vector_op(lowering->builder, MOTE_V_INT_ADD, passes[1].current, in_lanes);
    close_construct(lowering, first_phi, start);
}

// Other nodes

static void lower_read(Lowering *lowering, const MoteIrNode *node, const uint32_t *sources) {
    MoteReadSite site = {lowering->job, lowering->builder, node, sources, active_mask(lowering)};
    for (uint32_t i = 0; i < node->result_count; i++) {
        lowering->variables[node->results[i]].current = mote_vector_read(&site, i, lowering->next_column + i);
    }
    lowering->next_column += mote_ir_reads_columns(node->op) ? node->result_count : 0;
}

// Most vectors have no end of a line of cells, so a select on that is worth a jump.
static uint32_t lower_select(const Lowering *lowering, const uint32_t *sources) {
    MoteVectorBuilder *builder = lowering->builder;
    MoteVectorNode flags = *node_of(lowering, sources[0]);
    if (flags.op != MOTE_V_FLAGS || flags.index == MOTE_FLAGS_ACTIVE) {
        return mote_vector_select(builder, sources[0], sources[1], sources[2]);
    }
    uint32_t phi = mote_vector_op(builder, MOTE_V_PHI, sources[2], 0);
    mote_vector_add(builder, (MoteVectorNode){MOTE_V_SKIP_UNFLAGGED, .index = flags.index});
    uint32_t selected = mote_vector_select(builder, mote_vector_append(&builder->code, &flags), sources[1], phi);
    mote_vector_add(builder, (MoteVectorNode){MOTE_V_CARRY, .index = phi, .sources = {selected}});
    mote_vector_op(builder, MOTE_V_END, 0, 0);
    mote_vector_forget(builder, phi);
    return phi;
}

static uint32_t lower_value(const Lowering *lowering, const MoteIrNode *node, const uint32_t *sources) {
    MoteVectorBuilder *builder = lowering->builder;
    switch (node->op) {
    case MOTE_IR_mov: return sources[0];
    case MOTE_IR_mov_if: return lower_select(lowering, sources);
    case MOTE_IR_MASK: return active_mask(lowering);
    case MOTE_IR_LINE_END:
        return mote_vector_add(
            builder, (MoteVectorNode){MOTE_V_FLAGS, .index = node->slot ? MOTE_FLAGS_LINE_END : MOTE_FLAGS_LINE_START});
    case MOTE_IR_curve: return mote_vector_curve(builder, lowering->ir->effect->curve_columns[node->curve], sources[0]);
    default: return mote_vector_operator(builder, node->op, sources[0], sources[1]);
    }
}

// Lowers a node, or the whole branch or loop that it opens. Returns the node after that.
static uint32_t lower_item(Lowering *lowering, uint32_t at) {
    const MoteIrNode *node = &lowering->ir->nodes[at];
    if (node->op == MOTE_IR_if || node->op == MOTE_IR_loop) {
        (node->op == MOTE_IR_if ? lower_branch : lower_loop)(lowering, at);
        return mote_ir_block_end(lowering->ir, at) + 1;
    }
    uint32_t sources[MOTE_IR_MAX_SOURCES] = {0};
    for (uint32_t i = 0; i < node->source_count; i++) {
        sources[i] = read_variable(lowering, node->sources[i]);
    }
    if (mote_ir_leaves_loop(node->op)) {
        leave_loop(lowering, node);
    } else if (node->op == MOTE_IR_read || mote_ir_walks_lists(node->op)) {
        lower_read(lowering, node, sources);
    } else if (node->op == MOTE_IR_kill) {
        uint32_t killed = mote_vector_and(lowering->builder, active_mask(lowering), sources[0]);
        mote_vector_op(lowering->builder, MOTE_V_KILL, killed, 0);
    } else {
        lowering->variables[node->results[0]].current = lower_value(lowering, node, sources);
    }
    return at + 1;
}

// The fragment

// Finds the last writes, the loops, and whether the fragment must know which lanes are active. At the top of a program
// it need not, unless an inactive lane could read outside a table, stay in a loop or take a costly branch.
static void survey(Lowering *lowering) {
    const MoteIr *ir = lowering->ir;
    MoteFragment *fragment = &lowering->job->fragment;
    fragment->reads_mask = ir->nodes[lowering->job->first].nesting.scope != MOTE_NONE;
    for (uint32_t at = lowering->job->first; at < lowering->job->end; at++) {
        const MoteIrNode *node = &ir->nodes[at];
        for (uint32_t i = 0; i < node->result_count; i++) {
            lowering->variables[node->results[i]].last_write = at;
        }
        if (node->op == MOTE_IR_loop) {
            uint32_t end = ir->nodes[node->nesting.partner].origin.instructions[0];
            lowering->loops[fragment->loop_count] = at;
            fragment->pass_work[fragment->loop_count++] = ir->stage->body.charges[end].pass_work;
        }
        fragment->kills |= node->op == MOTE_IR_kill;
        fragment->reads_mask |=
            node->op == MOTE_IR_read || node->op == MOTE_IR_loop || (node->divergent && !is_flattened(ir, at));
    }
}

void mote_lower_fragment(MoteFragmentJob *job, MoteVectorBuilder *builder) {
    const MoteAllocator *allocator = builder->code.allocator;
    Lowering lowering = {job, job->ir, builder, .next_column = job->first_column};
    lowering.variables =
        mote_allocate(allocator, job->ir->value_count + 2 * (size_t)MOTE_IR_MAX_FRAGMENT_LOOPS, sizeof(Variable));
    lowering.phis = mote_allocate(allocator, 1, sizeof(Phi));
    builder->code.failed |= !lowering.variables || !lowering.phis;
    if (!builder->code.failed) {
        job->fragment = (MoteFragment){0};
        survey(&lowering);
        lowering.lanes.mask = job->fragment.reads_mask
                                  ? mote_vector_add(builder, (MoteVectorNode){MOTE_V_FLAGS, .index = MOTE_FLAGS_ACTIVE})
                                  : mote_vector_constant(builder, UINT32_MAX);
        for (uint32_t at = job->first, end; at < job->end && !builder->code.failed; at = end) {
            end = lower_item(&lowering, at);
            store_results(&lowering, at, end);
        }
        for (uint32_t i = 0; i < job->fragment.loop_count; i++) {
            MoteAddress address = {MOTE_BASE_PASSES, .distance = i * MOTE_BLOCK_LANES * (uint32_t)sizeof(uint32_t)};
            add_store(&lowering, read_variable(&lowering, passes_variable(&lowering, i)), address);
        }
    }
    MOTE_RELEASE_ALL(allocator, lowering.variables, lowering.phis);
}
