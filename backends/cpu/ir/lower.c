// Lowers the VM's instructions and operands to nodes and values, with one value for each slot.
//
// Bound values are interned, so all operands that name the same storage and slot are the same value. In a stage over a
// grid, the first nodes copy each slot of the read copy from MOTE_STORAGE_BEFORE to MOTE_STORAGE_AFTER.
#include "backends/cpu/ir/passes.h"

typedef struct IrBuilder {
    MoteIr *ir;
    // A hash table of the bound values. Each bucket holds a value, whose `mark` links to the next; 0 ends the list.
    uint32_t *buckets;
    uint32_t bucket_count; // A power of two.
} IrBuilder;

// Returns the value with that storage and slot, and adds it if there is none.
static uint32_t bound_value(IrBuilder *builder, MoteIrStorage storage, uint32_t slot) {
    MoteIr *ir = builder->ir;
    uint32_t hash = (uint32_t)(((uint64_t)slot * 8 + storage) * 0x9e3779b97f4a7c15U >> 32U);
    uint32_t *bucket = &builder->buckets[hash & (builder->bucket_count - 1)];
    for (uint32_t i = *bucket; i != 0; i = ir->values[i].mark) {
        if (ir->values[i].storage == storage && ir->values[i].slot == slot) {
            return i;
        }
    }
    bool is_constant = storage == MOTE_STORAGE_CONSTANT;
    uint32_t added = mote_ir_add_value(ir, false);
    ir->values[added] = (MoteIrValue){
        storage, slot, .varying = !is_constant, .invariant = is_constant, .alias = MOTE_NONE, .mark = *bucket};
    return *bucket = added;
}

static uint32_t instance_value(IrBuilder *builder, uint32_t slot) {
    return bound_value(builder, builder->ir->variant == MOTE_IR_HOST ? MOTE_STORAGE_ELEMENT : MOTE_STORAGE_INSTANCE,
                       slot);
}

// particle_spawn finds each newborn's DeltaTime in the column after the layout's. A mixed particle_update computes it
// for each lane. Everywhere else it is a value of the instance.
static uint32_t engine_value(IrBuilder *builder, uint32_t slot) {
    const MoteIr *ir = builder->ir;
    const MoteStage *stage = ir->stage;
    if (slot == MOTE_ENGINE_DELTA_TIME && ir->variant != MOTE_IR_HOST && stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        return bound_value(builder, MOTE_STORAGE_ELEMENT, ir->effect->tables[stage->table].layout.slot_count);
    }
    bool newborns = ir->variant == MOTE_IR_MIXED && stage->kind == MOTE_STAGE_PARTICLE_UPDATE;
    if (mote_engine_value(slot)->scope == MOTE_SCOPE_ELEMENT || (slot == MOTE_ENGINE_DELTA_TIME && newborns)) {
        return bound_value(builder, MOTE_STORAGE_ENGINE, slot);
    }
    return instance_value(builder, mote_instance_slot(ir->effect, stage, mote_operand(MOTE_SPACE_ENGINE, slot)));
}

static uint32_t element_value(IrBuilder *builder, uint32_t slot) {
    const MoteIr *ir = builder->ir;
    uint32_t copied = mote_ir_is_over_grid(ir) ? mote_index_list_find(ir->stage->usage.read_copy, slot) : MOTE_NONE;
    return copied == MOTE_NONE ? bound_value(builder, MOTE_STORAGE_ELEMENT, slot)
                               : bound_value(builder, MOTE_STORAGE_AFTER, copied);
}

static uint32_t value_of(IrBuilder *builder, MoteOperand operand) {
    const MoteIr *ir = builder->ir;
    uint32_t offset = mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_LOCAL: return 1 + offset; // The locals follow the placeholder.
    case MOTE_SPACE_CONSTANT: return bound_value(builder, MOTE_STORAGE_CONSTANT, ir->effect->constants[offset]);
    case MOTE_SPACE_ENGINE: return engine_value(builder, offset);
    case MOTE_SPACE_ELEMENT: return element_value(builder, offset);
    case MOTE_SPACE_OUTPUT: return bound_value(builder, MOTE_STORAGE_OUTPUT, offset);
    case MOTE_SPACE_SOURCE: return bound_value(builder, MOTE_STORAGE_SOURCE, offset);
    default: return instance_value(builder, mote_instance_slot(ir->effect, ir->stage, operand));
    }
}

static void add_move(IrBuilder *builder, MoteIrOrigin origin, MoteIrStorage storage, uint32_t slot, uint32_t value) {
    MoteIrNode node = {.op = MOTE_IR_mov, .sources = {value}, .result_count = 1, .source_count = 1, .origin = origin};
    node.results[0] = bound_value(builder, storage, slot);
    mote_ir_add_node(builder->ir, &node);
}

// An `emit` or `send` becomes moves of its count and payload into the outbox.
static void lower_event(IrBuilder *builder, const MoteInstruction *instruction, MoteIrOrigin origin) {
    const MoteEventSite *site = &builder->ir->stage->events[mote_operand_offset(instruction->result)];
    bool sends = instruction->op == MOTE_OP_send;
    add_move(builder, origin, MOTE_STORAGE_OUTPUT, site->output,
             sends ? bound_value(builder, MOTE_STORAGE_CONSTANT, 1) : value_of(builder, instruction->sources[0]));
    for (uint32_t i = 0; i < site->payload_count; i++) {
        add_move(builder, origin, MOTE_STORAGE_OUTPUT, site->output + 1 + i, value_of(builder, site->payload[i]));
    }
}

static void add_sources(IrBuilder *builder, MoteIrNode *node, MoteOperand operand, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        node->sources[node->source_count++] = value_of(builder, operand + i);
    }
}

// If the operand names a curve, a table or a column, records it in the node. For a table or a column, it also adds the
// instance's first row and row count as sources.
static void add_reference(IrBuilder *builder, MoteIrNode *node, MoteOperand operand) {
    const MoteEffect *effect = builder->ir->effect;
    MoteSpace space = mote_operand_space(operand);
    uint32_t offset = mote_operand_offset(operand);
    switch (space) {
    case MOTE_SPACE_COLUMN: node->columns[0] = offset; break;
    case MOTE_SPACE_TABLE: node->table = offset; break;
    case MOTE_SPACE_CURVE: node->curve = offset; return;
    default: return;
    }
    uint32_t table = space == MOTE_SPACE_TABLE ? offset : effect->columns[offset].table;
    node->sources[node->source_count++] = instance_value(builder, mote_start_slot(effect, table));
    node->sources[node->source_count++] = instance_value(builder, mote_info_slot(effect, table, MOTE_INFO_ROWS));
}

static void add_find_sources(IrBuilder *builder, MoteIrNode *node) {
    const MoteIr *ir = builder->ir;
    for (MoteTablePlace place = MOTE_PLACE_OLD_END; place <= MOTE_PLACE_NEW_START; place++) {
        node->sources[node->source_count++] = instance_value(builder, mote_place_slot(ir->effect, node->table, place));
    }
    node->sources[node->source_count++] = mote_stage_can_find_itself(ir->stage, node->table)
                                              ? engine_value(builder, MOTE_ENGINE_EXEC_INDEX)
                                              : bound_value(builder, MOTE_STORAGE_CONSTANT, MOTE_NONE);
}

static void lower_instruction(IrBuilder *builder, const MoteInstruction *instruction, uint32_t at) {
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    MoteIrNode node = {.op = (MoteIrOp)instruction->op, .origin = {{at}, 1}};
    if (mote_stage_forwards(builder->ir->stage, instruction->result)) {
        return;
    }
    if (signature->result.kind == MOTE_KIND_EVENT) {
        lower_event(builder, instruction, node.origin);
        return;
    }
    add_sources(builder, &node, instruction->sources[0], signature->sources[0].width);
    add_sources(builder, &node, instruction->sources[1], signature->sources[1].width);
    add_sources(builder, &node, instruction->result, signature->reads_result ? signature->result.width : 0);
    add_reference(builder, &node, instruction->op == MOTE_OP_scatter ? instruction->result : instruction->sources[0]);
    if (instruction->op == MOTE_OP_find) {
        add_find_sources(builder, &node);
    }
    for (; node.result_count < signature->result.width; node.result_count++) {
        node.results[node.result_count] = value_of(builder, instruction->result + node.result_count);
    }
    mote_ir_add_node(builder->ir, &node);
}

static void lower_program(IrBuilder *builder, const MoteProgram *program) {
    MoteIr *ir = builder->ir;
    for (uint32_t i = 0; i <= program->local_count; i++) { // The placeholder comes first.
        mote_ir_add_value(ir, false);
    }
    for (uint32_t i = 0; mote_ir_is_over_grid(ir) && i < ir->stage->usage.read_copy.count; i++) {
        add_move(builder, (MoteIrOrigin){0}, MOTE_STORAGE_AFTER, i, bound_value(builder, MOTE_STORAGE_BEFORE, i));
    }
    for (uint32_t i = 0; ir->variant != MOTE_IR_HOST && i < ir->stage->event_count; i++) {
        uint32_t zero = bound_value(builder, MOTE_STORAGE_CONSTANT, 0);
        add_move(builder, (MoteIrOrigin){0}, MOTE_STORAGE_OUTPUT, ir->stage->events[i].output, zero);
    }
    for (uint32_t at = 0; !ir->failed && at < program->instruction_count; at++) {
        lower_instruction(builder, &program->instructions[at], at);
    }
}

void mote_ir_lower(MoteIr *ir) {
    assert(ir->variant != MOTE_IR_SINGLE && ir->nodes == NULL);
    bool is_setup = ir->variant == MOTE_IR_HOST && !mote_stage_runs_on_host(ir->stage);
    const MoteProgram *program = is_setup ? &ir->stage->setup : &ir->stage->body;
    ir->nodes = mote_ir_allocate(ir, program->instruction_count, &ir->node_capacity, sizeof *ir->nodes);
    ir->values = mote_ir_allocate(ir, program->local_count + 64, &ir->value_capacity, sizeof *ir->values);
    IrBuilder builder = {ir, .bucket_count = 1U << (31 - __builtin_clz(program->instruction_count + 64))};
    builder.buckets = mote_allocate(ir->allocator, builder.bucket_count, sizeof *builder.buckets);
    ir->failed |= !builder.buckets;
    if (!ir->failed) {
        lower_program(&builder, program);
    }
    mote_release(ir->allocator, builder.buckets);
}

void mote_ir_specialize_for_instance(MoteIr *ir) {
    assert(ir->variant == MOTE_IR_MIXED && !ir->is_masked);
    ir->variant = MOTE_IR_SINGLE;
    for (MoteIrValue *value = ir->values; value < ir->values + ir->value_count; value++) {
        // With no newborns among the lanes, DeltaTime is the instance's value, which has the same slot number.
        if (value->storage == MOTE_STORAGE_ENGINE && value->slot == MOTE_ENGINE_DELTA_TIME) {
            value->storage = MOTE_STORAGE_INSTANCE;
        }
        if (value->storage == MOTE_STORAGE_INSTANCE) {
            value->varying = false;
            value->invariant = true;
        }
    }
}
