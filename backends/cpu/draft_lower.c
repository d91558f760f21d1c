// The planner's first pass: from instructions and operands to nodes and values.
#include "backends/cpu/draft.h"

typedef struct Lowering {
    MoteDraft *draft;
    uint32_t first_local; // The locals are consecutive values.
    uint32_t *bound;      // A hash table of the other values, by binding and slot. Zero is free.
    uint32_t bound_size;  // A power of two.
    uint32_t bound_count;
} Lowering;

static uint32_t *find_bound(const Lowering *lowering, MoteBindingKind binding, uint32_t slot) {
    uint32_t hash = (uint32_t)(((uint64_t)slot * 8 + binding) * 0x9e3779b97f4a7c15U >> 32U);
    for (;; hash++) {
        uint32_t *entry = &lowering->bound[hash & (lowering->bound_size - 1)];
        const MoteValue *value = &lowering->draft->values[*entry];
        if (*entry == 0 || (value->binding == binding && value->slot == slot)) {
            return entry;
        }
    }
}

static bool grow_bound(Lowering *lowering) {
    MoteDraft *draft = lowering->draft;
    mote_release(draft->allocator, lowering->bound);
    lowering->bound_size = lowering->bound_size > 0 ? 4 * lowering->bound_size : 64;
    lowering->bound = mote_allocate(draft->allocator, lowering->bound_size, sizeof *lowering->bound);
    for (uint32_t i = 0; lowering->bound && i < draft->value_count; i++) {
        if (draft->values[i].binding != MOTE_BIND_NOTHING) {
            *find_bound(lowering, draft->values[i].binding, draft->values[i].slot) = i;
        }
    }
    return lowering->bound != NULL;
}

static uint32_t bound_value(Lowering *lowering, MoteBindingKind binding, uint32_t slot) {
    MoteDraft *draft = lowering->draft;
    if (draft->failed || (2 * lowering->bound_count >= lowering->bound_size && !grow_bound(lowering))) {
        draft->failed = true;
        return 0;
    }
    uint32_t *entry = find_bound(lowering, binding, slot);
    if (*entry == 0) {
        bool uniform = binding == MOTE_BIND_CONSTANT;
        *entry = mote_draft_add_value(draft, !uniform);
        draft->values[*entry].binding = binding;
        draft->values[*entry].slot = slot;
        draft->values[*entry].steady = uniform;
        lowering->bound_count++;
    }
    return *entry;
}

static uint32_t instance_value(Lowering *lowering, uint32_t slot) {
    return bound_value(lowering, lowering->draft->kind == MOTE_PLAN_HOST ? MOTE_BIND_ELEMENT : MOTE_BIND_INSTANCE,
                       slot);
}

static uint32_t engine_value(Lowering *lowering, uint32_t slot) {
    const MoteDraft *draft = lowering->draft;
    const MoteStage *stage = draft->stage;
    if (slot == MOTE_ENGINE_DELTA_TIME && draft->kind != MOTE_PLAN_HOST && stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        return bound_value(lowering, MOTE_BIND_ELEMENT, draft->effect->tables[stage->table].layout.slot_count);
    }
    bool newborns = draft->kind == MOTE_PLAN_MIXED && stage->kind == MOTE_STAGE_PARTICLE_UPDATE;
    if (mote_engine_value(slot)->scope == MOTE_SCOPE_ELEMENT || (slot == MOTE_ENGINE_DELTA_TIME && newborns)) {
        return bound_value(lowering, MOTE_BIND_ENGINE, slot);
    }
    return instance_value(lowering, mote_instance_slot(draft->effect, stage, mote_operand(MOTE_SPACE_ENGINE, slot)));
}

static uint32_t element_value(Lowering *lowering, uint32_t slot) {
    const MoteDraft *draft = lowering->draft;
    uint32_t frozen =
        mote_draft_is_over_grid(draft) ? mote_index_list_find(draft->stage->usage.read_copy, slot) : MOTE_NONE;
    return frozen == MOTE_NONE ? bound_value(lowering, MOTE_BIND_ELEMENT, slot)
                               : bound_value(lowering, MOTE_BIND_AFTER, frozen);
}

static uint32_t value_of(Lowering *lowering, MoteOperand operand) {
    const MoteDraft *draft = lowering->draft;
    uint32_t offset = mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_LOCAL: return lowering->first_local + offset;
    case MOTE_SPACE_CONSTANT: return bound_value(lowering, MOTE_BIND_CONSTANT, draft->effect->constants[offset]);
    case MOTE_SPACE_ENGINE: return engine_value(lowering, offset);
    case MOTE_SPACE_ELEMENT: return element_value(lowering, offset);
    case MOTE_SPACE_OUTPUT: return bound_value(lowering, MOTE_BIND_OUTPUT, offset);
    case MOTE_SPACE_SOURCE: return bound_value(lowering, MOTE_BIND_SOURCE, offset);
    default: return instance_value(lowering, mote_instance_slot(draft->effect, draft->stage, operand));
    }
}

static void add_move(Lowering *lowering, MoteOrigin origin, MoteBindingKind binding, uint32_t slot, uint32_t value) {
    MoteNode node = {.kind = MOTE_OP_mov, .sources = {value}, .result_count = 1, .source_count = 1, .origin = origin};
    node.results[0] = bound_value(lowering, binding, slot);
    mote_draft_add_node(lowering->draft, &node);
}

// An event is no more than moves into the outbox.
static void lower_event(Lowering *lowering, const MoteInstruction *instruction, MoteOrigin origin) {
    const MoteEventSite *site = &lowering->draft->stage->events[mote_operand_offset(instruction->result)];
    bool sends = instruction->op == MOTE_OP_send;
    add_move(lowering, origin, MOTE_BIND_OUTPUT, site->output,
             sends ? bound_value(lowering, MOTE_BIND_CONSTANT, 1) : value_of(lowering, instruction->sources[0]));
    for (uint32_t i = 0; i < site->payload_count; i++) {
        add_move(lowering, origin, MOTE_BIND_OUTPUT, site->output + 1 + i, value_of(lowering, site->payload[i]));
    }
}

static void add_sources(Lowering *lowering, MoteNode *node, MoteOperand operand, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        node->sources[node->source_count++] = value_of(lowering, operand + i);
    }
}

// The operand that is no value, if the instruction has one.
static void add_reference(Lowering *lowering, MoteNode *node, MoteOperand operand) {
    const MoteEffect *effect = lowering->draft->effect;
    MoteSpace space = mote_operand_space(operand);
    uint32_t offset = mote_operand_offset(operand);
    if (space >= MOTE_SPACE_COLUMN) {
        node->arguments[0] = offset;
    }
    if (space == MOTE_SPACE_COLUMN || space == MOTE_SPACE_TABLE) {
        uint32_t table = space == MOTE_SPACE_TABLE ? offset : effect->columns[offset].table;
        node->sources[node->source_count++] = instance_value(lowering, mote_start_slot(effect, table));
        node->sources[node->source_count++] = instance_value(lowering, mote_info_slot(effect, table, MOTE_INFO_ROWS));
    }
}

static void lower_instruction(Lowering *lowering, const MoteInstruction *instruction, uint32_t at) {
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    MoteNode node = {.kind = instruction->op, .arguments = {at}, .origin = {{at}, 1}};
    if (mote_stage_forwards(lowering->draft->stage, instruction->result)) {
        return;
    }
    if (signature->result.kind == MOTE_KIND_EVENT) {
        lower_event(lowering, instruction, node.origin);
        return;
    }
    add_sources(lowering, &node, instruction->sources[0], signature->sources[0].width);
    add_sources(lowering, &node, instruction->sources[1], signature->sources[1].width);
    add_sources(lowering, &node, instruction->result, signature->reads_result ? signature->result.width : 0);
    add_reference(lowering, &node, instruction->op == MOTE_OP_scatter ? instruction->result : instruction->sources[0]);
    for (; node.result_count < signature->result.width; node.result_count++) {
        node.results[node.result_count] = value_of(lowering, instruction->result + node.result_count);
    }
    mote_draft_add_node(lowering->draft, &node);
}

void mote_draft_lower(MoteDraft *draft, const MoteProgram *program) {
    Lowering lowering = {.draft = draft, .first_local = draft->value_count};
    for (uint32_t i = 0; !draft->failed && i < program->local_count; i++) {
        mote_draft_add_value(draft, false);
    }
    for (uint32_t i = 0; mote_draft_is_over_grid(draft) && i < draft->stage->usage.read_copy.count; i++) {
        add_move(&lowering, (MoteOrigin){0}, MOTE_BIND_AFTER, i, bound_value(&lowering, MOTE_BIND_BEFORE, i));
    }
    for (uint32_t i = 0; draft->kind != MOTE_PLAN_HOST && i < draft->stage->event_count; i++) {
        uint32_t zero = bound_value(&lowering, MOTE_BIND_CONSTANT, 0);
        add_move(&lowering, (MoteOrigin){0}, MOTE_BIND_OUTPUT, draft->stage->events[i].output, zero);
    }
    for (uint32_t at = 0; !draft->failed && at < program->instruction_count; at++) {
        lower_instruction(&lowering, &program->instructions[at], at);
    }
    mote_release(draft->allocator, lowering.bound);
}

void mote_draft_single_out(MoteDraft *draft) {
    draft->kind = MOTE_PLAN_SINGLE;
    for (MoteValue *value = draft->values; value < draft->values + draft->value_count; value++) {
        // With no newborns among the lanes, it is the instance's, which has the same slot.
        if (value->binding == MOTE_BIND_ENGINE && value->slot == MOTE_ENGINE_DELTA_TIME) {
            value->binding = MOTE_BIND_INSTANCE;
        }
        if (value->binding == MOTE_BIND_INSTANCE) {
            value->varying = false;
            value->steady = true;
        }
    }
}
