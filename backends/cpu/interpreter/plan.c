// Turns a stage's IR into plans: it lays out the instructions, chooses their handlers, and lists the bindings.
//
// Block-invariant nodes move to the prologue, and the others keep their order in the body. The `end` of a branch needs
// no instruction. Once the registers are allocated, a node's `mark` is the number of instructions in the body up to and
// including that node.
#include "backends/cpu/interpreter/plan.h"

#include <string.h>

enum {
    CACHE_BYTES = 30 * 1024,     // A block's registers should fit in this much of the smallest first-level cache.
    MIN_FAST_BLOCK_LANES = 128,  // In a shorter block, dispatch costs more than the cache misses that it saves.
    MAX_SCRATCH_BYTES = 1 << 20, // A plan with thousands of live values gets shorter blocks still, to stay under this.
    PAUSE_INTERVAL = 32,         // The number of instructions between returns to the dispatch loop.
    LOOP_WEIGHT = 32,            // A guess at the number of passes that a loop makes.
    NODES_PER_COST = 4,          // This many nodes of a fragment take as long as one instruction.
    MAX_COST = 1 << 20,
};

typedef struct Planner {
    MoteIr *ir;
    MoteCpuPlan *plan;
    const MoteHandlerTable *handlers;
    uint32_t *levels; // For each node, the level of the lane mask inside it.
    MoteCpuInstruction *instructions;
    uint32_t origin_words; // The words of the origins that have been counted, or written.
} Planner;

// A block of several instances has more fixed costs than a block of one, so it is worth twice the cache misses.
static uint32_t choose_block_lanes(MoteIrVariant variant, uint32_t varying_count) {
    uint32_t min_lanes = variant == MOTE_IR_MIXED ? 2 * MIN_FAST_BLOCK_LANES : MIN_FAST_BLOCK_LANES;
    uint64_t lane_bytes = (uint64_t)varying_count * sizeof(uint32_t);
    uint32_t lanes = MOTE_BLOCK_LANES;
    while (lanes > min_lanes && lanes * lane_bytes > CACHE_BYTES) {
        lanes -= MIN_FAST_BLOCK_LANES;
    }
    while (lanes > MOTE_GROUP_LANES && lanes * lane_bytes > MAX_SCRATCH_BYTES) {
        lanes /= 2;
    }
    return lanes;
}

// Bindings

// A column's old contents are not needed if the program's first use of it is an unconditional write.
static bool needs_loading(const MoteIr *ir, uint32_t index) {
    const MoteIrNode *first = &ir->nodes[ir->values[index].first];
    bool needed = first->nesting.scope != MOTE_NONE;
    for (uint32_t i = 0; i < first->source_count; i++) {
        needed |= first->sources[i] == index;
    }
    return needed;
}

static bool has_binding(const MoteIrValue *value) {
    return value->storage != MOTE_STORAGE_LOCAL && value->storage != MOTE_STORAGE_VIEW && value->first != MOTE_NONE &&
           !value->is_private;
}

static uint32_t count_bindings(const MoteIr *ir, bool varying) {
    uint32_t count = 0;
    for (const MoteIrValue *value = ir->values; value < ir->values + ir->value_count; value++) {
        count += has_binding(value) && value->varying == varying;
    }
    return count;
}

static void list_bindings(const MoteIr *ir, MoteCpuPlan *plan) {
    for (uint32_t i = 0; i < ir->value_count; i++) {
        const MoteIrValue *value = &ir->values[i];
        MoteRegisterBindings *list = value->varying ? &plan->varyings : &plan->uniforms;
        if (has_binding(value)) {
            list->items[list->count++] = (MoteRegisterBinding){value->storage, value->slot, value->mark,
                                                               needs_loading(ir, i), value->writes > 0};
        }
    }
}

// Layout

static bool ends_loop(const MoteIr *ir, const MoteIrNode *node) {
    return node->op == MOTE_IR_end && ir->nodes[node->nesting.partner].op == MOTE_IR_loop;
}

// A fragment's instruction is that of its first node.
static bool has_instruction(const MoteIr *ir, const MoteIrNode *node) {
    if (node->fragment != 0) {
        return node == ir->nodes || node[-1].fragment != node->fragment;
    }
    return node->op != MOTE_IR_end || ends_loop(ir, node);
}

static uint32_t level_of(const Planner *planner, const MoteIrNode *node) {
    return node->nesting.scope == MOTE_NONE ? 0 : planner->levels[node->nesting.scope];
}

// Up to MOTE_COST_COSTLY, an instruction's arithmetic hides behind its loads and stores, so it counts as one addition.
// Counting more would deny short blocks to a large stage with a few curves, which then runs a tenth slower.
static uint64_t cost_of(const MoteIrNode *node) {
    uint64_t cost = mote_ir_op_info(node->op)->cost;
    return node->op == MOTE_IR_read ? cost * node->result_count : cost > MOTE_COST_COSTLY ? cost : 1;
}

// Numbers the instructions and the mask levels, and estimates the plan's cost. Returns the number of columns read.
static size_t lay_out(Planner *planner) {
    MoteIr *ir = planner->ir;
    MoteCpuPlan *plan = planner->plan;
    uint32_t body_count = 0;
    uint32_t open_loops = 0;
    uint64_t cost = 0;
    size_t columns = 0;
    plan->body_start = plan->levels = 1;
    for (uint32_t at = 0; at < ir->node_count; at++) {
        MoteIrNode *node = &ir->nodes[at];
        bool is_invariant = mote_ir_is_invariant(ir, node);
        node->mark = body_count += has_instruction(ir, node) && !is_invariant;
        plan->body_start += has_instruction(ir, node) && is_invariant;
        planner->levels[at] = level_of(planner, node) + node->divergent;
        plan->levels = planner->levels[at] < plan->levels ? plan->levels : planner->levels[at] + 1;
        plan->loops |= node->op == MOTE_IR_loop;
        open_loops += node->op == MOTE_IR_loop && node->origin.count > 0;
        open_loops -= ends_loop(ir, node) && node->origin.count > 0;
        uint64_t weight = (uint64_t)(open_loops > 0 ? LOOP_WEIGHT : 1) * (node->fragment != 0 ? 1 : NODES_PER_COST);
        cost += is_invariant ? 0 : cost_of(node) * weight;
        planner->origin_words += node->fragment == 0 ? 1 + node->origin.count : 0;
        plan->has_line_ends |= node->op == MOTE_IR_LINE_END;
        columns += mote_ir_reads_columns(node->op) ? node->result_count : 0;
    }
    plan->instruction_count = plan->body_start + body_count + 1;
    cost = cost / NODES_PER_COST + 1;
    plan->cost = cost < MAX_COST ? (uint32_t)cost : MAX_COST;
    return columns;
}

// Instructions

static MoteCharge charge_of(const Planner *planner, const MoteIrNode *node) {
    return planner->ir->stage->body.charges[node->origin.instructions[0]];
}

// Sets where control flow jumps and which mask it changes. Control flow that is not divergent becomes a plain jump,
// except at the two ends of a loop, which skip it when no lane is active and count its passes.
static void write_control(const Planner *planner, uint32_t at, MoteCpuInstruction *instruction) {
    const MoteIrNode *nodes = planner->ir->nodes;
    MoteIrOp op = nodes[at].op;
    uint32_t opener = mote_ir_leaves_loop(op) || op == MOTE_IR_end ? nodes[at].nesting.partner : at;
    uint32_t jumps_past = op == MOTE_IR_end ? opener : nodes[opener].nesting.partner;
    jumps_past -= op == MOTE_IR_if && nodes[at].divergent; // A divergent `else` must run, to set its mask.
    instruction->target = planner->plan->body_start + nodes[jumps_past].mark;
    instruction->inner_level = planner->levels[opener];
    instruction->test = planner->handlers->tests[nodes[at].selection];
    if (op == MOTE_IR_end) {
        instruction->pass_work = nodes[at].origin.count > 0 ? charge_of(planner, &nodes[at]).pass_work : MOTE_NONE;
    }
    if (nodes[opener].divergent || op == MOTE_IR_loop || op == MOTE_IR_end) {
        instruction->run = planner->handlers->ops[op];
    } else if (op == MOTE_IR_else) {
        instruction->run = planner->handlers->jump;
    } else {
        instruction->run = op == MOTE_IR_break ? planner->handlers->jump_if : planner->handlers->jump_unless;
    }
}

// Sets the handler and the other members that depend on the opcode, for all but control flow.
static void write_operation(const Planner *planner, const MoteIrNode *node, MoteCpuInstruction *instruction) {
    const MoteHandlerTable *handlers = planner->handlers;
    MoteCpuPlan *plan = planner->plan;
    instruction->run = handlers->ops[node->op];
    switch (node->op) {
    case MOTE_IR_mov_if: instruction->run = handlers->selects[node->selection]; break;
    case MOTE_IR_kill: instruction->test = handlers->tests[node->selection]; break;
    case MOTE_IR_curve: instruction->curve = node->curve; break;
    case MOTE_IR_BROADCAST: instruction->slot = node->slot; break;
    case MOTE_IR_scatter: instruction->column = node->columns[0]; break;
    case MOTE_IR_spawn:
    case MOTE_IR_spawn_rate:
    case MOTE_IR_finish: instruction->request = node->origin.instructions[0]; break;
    case MOTE_IR_LIST_NEIGHBORS:
    case MOTE_IR_within:
        instruction->search_number = plan->searches++ & INT32_MAX;
        instruction->iterates = charge_of(planner, node).iterates;
        __attribute__((fallthrough));
    case MOTE_IR_find:
    case MOTE_IR_raycast:
    case MOTE_IR_nearest: instruction->table = node->table; break;
    default:
        if (node->selection != 0) {
            instruction->run = mote_arithmetic_handler(handlers, (MoteSuperinstruction){.selection = node->selection});
        }
    }
    if (mote_ir_reads_columns(node->op)) {
        instruction->first_read = plan->column_count;
        memcpy(instruction->edges, node->edges, sizeof node->edges);
        plan->has_stencils |= mote_ir_is_stencil(node->op);
    }
}

static void write_instruction(Planner *planner, uint32_t at, uint32_t index) {
    const MoteIrValue *values = planner->ir->values;
    const MoteIrNode *node = &planner->ir->nodes[at];
    MoteCpuInstruction *instruction = &planner->instructions[index];
    instruction->level = (uint16_t)level_of(planner, node);
    if (node->fragment != 0) {
        instruction->run = mote_handle_fragment;
        instruction->fragment = node->fragment - 1;
        return;
    }
    for (uint32_t i = 0; i < node->result_count; i++) {
        instruction->results[i] = values[node->results[i]].mark;
        instruction->index_mask = values[node->results[i]].varying ? -1 : 0;
    }
    for (uint32_t i = 0; i < node->source_count; i++) {
        instruction->sources[i] = values[node->sources[i]].mark;
        instruction->source_index_masks[i] = values[node->sources[i]].varying ? -1 : 0;
    }
    instruction->result_count = (uint16_t)node->result_count;
    if (mote_ir_is_control(node->op)) {
        write_control(planner, at, instruction);
    } else {
        write_operation(planner, node, instruction);
    }
    assert(instruction->run != NULL);
    uint32_t *origin = (uint32_t *)(planner->instructions + planner->plan->instruction_count) + planner->origin_words;
    instruction->origin = planner->origin_words;
    origin[0] = node->origin.count;
    memcpy(origin + 1, node->origin.instructions, node->origin.count * sizeof *origin);
    planner->origin_words += 1 + node->origin.count;
}

static void write_instructions(Planner *planner) {
    const MoteIr *ir = planner->ir;
    MoteCpuPlan *plan = planner->plan;
    uint32_t prologue_count = 0;
    planner->origin_words = 1; // The first entry is empty, and serves the stops and the fragments.
    for (uint32_t at = 0; at < ir->node_count; at++) {
        const MoteIrNode *node = &ir->nodes[at];
        if (has_instruction(ir, node)) {
            write_instruction(planner, at,
                              mote_ir_is_invariant(ir, node) ? prologue_count++ : plan->body_start + node->mark - 1);
        }
        if (mote_ir_reads_columns(node->op)) {
            memcpy(plan->columns + plan->column_count, node->columns, node->result_count * sizeof *plan->columns);
            plan->column_count += node->result_count;
        }
    }
    assert(prologue_count + 1 == plan->body_start);
    MoteCpuInstruction *instructions = planner->instructions;
    instructions[prologue_count].run = instructions[plan->instruction_count - 1].run = planner->handlers->stop;
    for (uint32_t i = 1; i < plan->instruction_count; i++) {
        bool pauses = i % PAUSE_INTERVAL == 0;
        instructions[i - 1].next[0] = pauses ? mote_handle_pause : instructions[i].run;
        instructions[i - 1].next[1] = pauses ? mote_handle_pause : mote_handle_prefetch;
    }
}

bool mote_cpu_plan_ir(MoteCpuPlan *plan, MoteIr *ir, const MoteHandlerTable *handlers, MoteInternTable *code,
                      MoteArena *arena) {
    uint32_t *scratch = mote_allocate_raw(ir->allocator, (size_t)ir->node_count + ir->value_count, sizeof *scratch);
    if (!scratch) {
        return false;
    }
    mote_cpu_allocate_registers(ir, plan, scratch);
    plan->variant = ir->variant;
    plan->lanes = choose_block_lanes(ir->variant, plan->register_count - plan->uniform_count);

    Planner planner = {ir, plan, handlers, .levels = scratch, .origin_words = 1};
    plan->columns = mote_arena_allocate(arena, lay_out(&planner), sizeof *plan->columns);
    plan->uniforms.items = mote_arena_allocate(arena, count_bindings(ir, false), sizeof(MoteRegisterBinding));
    plan->varyings.items = mote_arena_allocate(arena, count_bindings(ir, true), sizeof(MoteRegisterBinding));
    if (plan->columns && plan->uniforms.items && plan->varyings.items) {
        planner.instructions = mote_intern_begin(code, plan->instruction_count * sizeof(MoteCpuInstruction) +
                                                           planner.origin_words * sizeof(uint32_t));
    }
    if (planner.instructions) {
        write_instructions(&planner);
        list_bindings(ir, plan);
        mote_cpu_allow_long_blocks(ir, plan);
        plan->instructions = mote_intern_commit(code, planner.instructions);
    }
    mote_release(ir->allocator, scratch);
    return plan->instructions != NULL;
}

bool mote_cpu_plan(MoteCpuPlan plans[MOTE_IR_VARIANT_COUNT], const MoteEffect *effect, const MoteStage *stage,
                   const MoteHandlerTable *handlers, MoteInternTable *code, MoteArena *arena) {
    MoteIr variants[MOTE_IR_VARIANT_COUNT];
    bool done = mote_ir_build(variants, effect, stage, &arena->allocator, mote_cpu_fuse, handlers);
    for (int i = 0; i < MOTE_IR_VARIANT_COUNT; i++) {
        done = done && (!variants[i].nodes || mote_cpu_plan_ir(&plans[i], &variants[i], handlers, code, arena));
        mote_ir_release(&variants[i]);
    }
    return done;
}
