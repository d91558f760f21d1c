// The pieces of building a native plan.
#include "backends/cpu/native/build.h"

enum { MAX_INSTRUCTIONS = 4096, MIN_LANES = 4 * MOTE_GROUP_LANES };

bool mote_is_worth_building(const MoteEffect *effect, const MoteStage *stage, uint32_t kind) {
    if ((kind != MOTE_IR_HOST && mote_stage_runs_on_host(stage)) ||
        (kind == MOTE_NATIVE_IN_CELL_ORDER && mote_ir_own_neighbors(effect, stage) == MOTE_NONE)) {
        return false;
    }
    bool is_setup = kind == MOTE_IR_HOST && !mote_stage_runs_on_host(stage);
    uint64_t size = (is_setup ? stage->setup : stage->body).instruction_count;
    uint64_t moves = is_setup ? 0 : (uint64_t)stage->output_count + stage->usage.read_copy.count;
    return size > 0 && size + moves <= MAX_INSTRUCTIONS;
}

// Shortens the plan's blocks until every machine can run it. Returns false if that is not enough.
static bool fit_machines(const MoteBuildContext *context, MoteCpuPlan *plan) {
    for (uint32_t i = 0; i < context->machine_count; i++) {
        while (!mote_machine_can_run(&context->machines[i], plan)) {
            if (plan->lanes <= MIN_LANES) {
                return false;
            }
            plan->lanes -= MIN_LANES;
        }
    }
    return true;
}

// Planning has left each value's register in its `mark`.
static MoteAddress home_of(const MoteCpuPlan *plan, const MoteIrValue *value) {
    if (value->varying && value->storage != MOTE_STORAGE_LOCAL) {
        return (MoteAddress){MOTE_BASE_VARYING, .pointer = (uint16_t)value->mark};
    }
    return (MoteAddress){value->varying ? MOTE_BASE_VARYING : MOTE_BASE_UNIFORM,
                         .pointer = (uint16_t)(plan->register_count + MOTE_POINTER_SCRATCH),
                         .distance = (uint32_t)(mote_register_offset(plan, value->mark) * sizeof(uint32_t))};
}

static bool walks_lists(const MoteIr *ir) {
    bool walks = false;
    for (const MoteIrNode *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
        walks |= node->op == MOTE_IR_LIST_NEIGHBORS;
    }
    return walks;
}

// Returns false if a slot that the plan reads of its own particles does not fit in the gathered records.
static bool find_fields(MoteNativeBuild *build) {
    const MoteCpuPlan *plan = &build->result->plan;
    MoteCellOrder order = {0};
    mote_gathered_choose_slots(&order, build->effect, build->stage, plan);
    build->record_width = order.before.width;
    build->fields = mote_allocate(build->ir.allocator, plan->column_count, sizeof *build->fields);
    bool fit = build->fields != NULL;
    for (uint32_t i = 0; fit && i < plan->column_count; i++) {
        MoteColumn column = build->effect->columns[plan->columns[i]];
        build->fields[i] = column.table == build->stage->table ? mote_gathered_field(&order.before, column.slot) : 0;
        fit = build->fields[i] != MOTE_NONE;
    }
    return fit;
}

static bool continue_ir(MoteNativeBuild *build) {
    if (build->phase == MOTE_IR_LOWERING) {
        build->ir = (MoteIr){build->effect, build->stage, .allocator = &build->context->memory.allocator,
                             .generated_size = mote_generated_size};
    }
    mote_ir_build_in_fragments(&build->ir, mote_variant_of_kind(build->kind), build->kind == MOTE_NATIVE_IN_CELL_ORDER,
                               build->phase++);
    return !build->ir.failed;
}

static MoteNativePlan *create_plan(const MoteAllocator *allocator) {
    MoteNativePlan *plan = mote_allocate(allocator, 1, sizeof *plan);
    if (plan) {
        plan->arena = (MoteArena){*allocator, .next = plan->first_chunk, .left = sizeof plan->first_chunk};
    }
    return plan;
}

static bool plan_program(MoteNativeBuild *build) {
    MoteBuildContext *context = build->context;
    const MoteAllocator *allocator = &context->memory.allocator;
    MoteIr *ir = &build->ir;
    build->assembler = (MoteAssembler){.target = context->target, .allocator = allocator};
    bool in_cell_order = build->kind == MOTE_NATIVE_IN_CELL_ORDER;
    if (ir->fragment_count == 0 || walks_lists(ir) != in_cell_order) {
        return false;
    }
    build->result = create_plan(allocator);
    if (!build->result) {
        return false;
    }
    MoteArena *arena = &build->result->arena;
    build->fragments = mote_arena_allocate(arena, ir->fragment_count, sizeof *build->fragments);
    build->entries = mote_allocate_raw(allocator, ir->fragment_count, sizeof *build->entries);
    build->homes = mote_allocate_raw(allocator, ir->value_count, sizeof *build->homes);
    if (!build->fragments || !build->entries || !build->homes) {
        return false;
    }
    MoteCpuPlan *plan = &build->result->plan;
    if (!mote_cpu_plan_ir(plan, ir, context->handlers, &context->instructions, arena) || !fit_machines(context, plan) ||
        plan->register_count + plan->column_count > UINT16_MAX / 2) {
        return false;
    }
    plan->fragments = build->fragments;
    for (uint32_t i = 0; i < ir->value_count; i++) {
        build->homes[i] = home_of(plan, &ir->values[i]);
    }
    return !in_cell_order || find_fields(build);
}

static void pass_node(MoteNativeBuild *build) {
    const MoteIrNode *node = &build->ir.nodes[build->next++];
    build->next_column += mote_ir_reads_columns(node->op) ? node->result_count : 0;
}

static bool generate_fragment(MoteNativeBuild *build) {
    const MoteIrNode *nodes = build->ir.nodes;
    MoteFragmentJob job = {&build->ir,
                           build->homes,
                           build->next,
                           .first_column = build->next_column,
                           .register_count = build->result->plan.register_count,
                           .record_width = build->record_width,
                           .fields = build->fields};
    while (build->next < build->ir.node_count && nodes[build->next].fragment == nodes[job.first].fragment) {
        pass_node(build);
    }
    job.end = build->next;
    if (!mote_generate(&job, &build->assembler, &build->result->arena)) {
        return false;
    }
    build->fragments[nodes[job.first].fragment - 1] = job.fragment;
    build->result->plan.reads_mask |= job.fragment.reads_mask;
    build->entries[nodes[job.first].fragment - 1] = job.entry;
    return true;
}

static bool install(const MoteNativeBuild *build) {
    MoteCodeBlock *code = mote_code_install(&build->context->memory, build->assembler.bytes, build->assembler.size);
    for (uint32_t i = 0; code && i < build->ir.fragment_count; i++) {
        const unsigned char *entry = code->bytes + build->entries[i];
        memcpy(&build->fragments[i].function, &entry, sizeof entry); // ISO C has no cast from data to a function.
    }
    build->result->code = code;
    return code != NULL;
}

MoteBuildState mote_build_continue(MoteNativeBuild *build) {
    if (!build->result) {
        return (build->phase < MOTE_IR_PHASE_COUNT ? continue_ir : plan_program)(build) ? MOTE_BUILD_GOING_ON
                                                                                        : MOTE_BUILD_FAILED;
    }
    while (build->next < build->ir.node_count && build->ir.nodes[build->next].fragment == 0) {
        pass_node(build);
    }
    if (build->next < build->ir.node_count) {
        return generate_fragment(build) ? MOTE_BUILD_GOING_ON : MOTE_BUILD_FAILED;
    }
    return install(build) ? MOTE_BUILD_DONE : MOTE_BUILD_FAILED;
}

void mote_build_end(MoteNativeBuild *build) {
    mote_native_plan_release(build->context, build->result);
    mote_ir_release(&build->ir);
    MOTE_RELEASE_ALL(&build->context->memory.allocator, build->homes, build->fields, build->entries,
                     build->assembler.bytes);
    *build = (MoteNativeBuild){0};
}

void mote_native_plan_release(MoteBuildContext *context, MoteNativePlan *plan) {
    if (plan) {
        mote_intern_release(&context->instructions, plan->plan.instructions);
        mote_code_release(&context->memory, plan->code);
        mote_arena_release(&plan->arena);
        mote_release(&context->memory.allocator, plan);
    }
}
