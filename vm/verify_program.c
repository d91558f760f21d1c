// The verifier of programs. Once a program passes, none of its instructions can reach outside a buffer, so back ends
// run it with no checks.
//
// One forward pass checks each instruction against its operator's row in ops.def: the stage, and the space, bounds and
// type of each operand. The same pass runs a definite-assignment analysis (vm/assigned.h), which proves that nothing is
// read before it is written. Most functions here return what is wrong, or NULL.
#include "vm/assigned.h"
#include "vm/link.h"

typedef struct Verifier {
    const MoteEffect *effect;
    MoteStage *stage;
    MoteProgram *program;
    bool in_setup;
    bool over_particles;
    MoteAssigned assigned; // It tracks the locals, and after them the slots of `tracked`.
    MoteSpace tracked;     // The other space that this program must write before it reads.
    // The index of the event site that the next `emit` or `send` must name.
    uint32_t next_event;
    MoteOperandKind any; // The type that MOTE_KIND_ANY has taken in this instruction.
} Verifier;

const char *mote_op_stage_error(MoteOp op, MoteStageKind kind, bool over_particles) {
    switch (mote_op_info(op)->stages) {
    case MOTE_STAGES_EMITTER_UPDATE:
        return kind == MOTE_STAGE_EMITTER_UPDATE ? NULL : "can only stand in emitter_update";
    case MOTE_STAGES_PARTICLES:
        return over_particles && kind != MOTE_STAGE_RENDER
                   ? NULL
                   : "can only stand in particle_spawn, particle_update or a stage over particles";
    case MOTE_STAGES_ELEMENTS:
        return kind > MOTE_STAGE_EMITTER_UPDATE ? NULL : "cannot stand in a system or emitter stage";
    default: return NULL;
    }
}

const char *mote_engine_stage_error(uint32_t slot, MoteStageKind kind, bool over_particles) {
    const MoteEngineValue *value = mote_engine_value(slot);
    switch (value->stages) {
    case MOTE_READ_IN_PARTICLE_SPAWN:
        return kind == MOTE_STAGE_PARTICLE_SPAWN ? NULL : "can only be read in particle_spawn";
    case MOTE_READ_IN_GRID:
        return kind == MOTE_STAGE_SIMULATION && !over_particles ? NULL : "can only be read in a stage over a grid";
    case MOTE_READ_IN_SIMULATION:
        return kind == MOTE_STAGE_SIMULATION ? NULL : "can only be read in a simulation stage";
    case MOTE_READ_IN_RENDER: return kind == MOTE_STAGE_RENDER ? NULL : "can only be read in render";
    case MOTE_READ_IN_STEP: return kind == MOTE_STAGE_RENDER ? "cannot be read in render" : NULL;
    case MOTE_READ_IN_ANY: break;
    }
    switch (value->scope) {
    case MOTE_SCOPE_ELEMENT: return kind > MOTE_STAGE_EMITTER_UPDATE ? NULL : "needs a particle or a cell";
    case MOTE_SCOPE_EMITTER: return kind > MOTE_STAGE_SYSTEM_UPDATE ? NULL : "can only be read inside an emitter";
    default: return NULL;
    }
}

static bool has_elements(const Verifier *verifier) {
    return !verifier->in_setup && !mote_stage_runs_on_host(verifier->stage);
}

// Returns how many slots of a space this program can reach.
static uint32_t slot_count(const Verifier *verifier, MoteSpace space) {
    const MoteEffect *effect = verifier->effect;
    const MoteStage *stage = verifier->stage;
    bool elements = has_elements(verifier);
    switch (space) {
    case MOTE_SPACE_CONSTANT: return effect->constant_count;
    case MOTE_SPACE_LOCAL: return verifier->program->local_count;
    case MOTE_SPACE_ENGINE: return MOTE_ENGINE_COUNT;
    case MOTE_SPACE_USER: return effect->user.slot_count;
    case MOTE_SPACE_SYSTEM: return effect->system.slot_count;
    case MOTE_SPACE_EMITTER:
        return stage->emitter == MOTE_NONE ? 0 : effect->emitters[stage->emitter].values.slot_count;
    case MOTE_SPACE_UNIFORM: return stage->uniform_count;
    case MOTE_SPACE_ELEMENT: return elements ? effect->tables[stage->table].layout.slot_count : 0;
    case MOTE_SPACE_OUTPUT:
        return elements && stage->kind == MOTE_STAGE_RENDER ? effect->renderers[stage->renderer].streams.slot_count : 0;
    case MOTE_SPACE_SOURCE:
        return elements && stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? effect->emitters[stage->emitter].source.slot_count
                                                                    : 0;
    case MOTE_SPACE_TABLE_INFO: return effect->table_count * MOTE_INFO_COUNT;
    case MOTE_SPACE_COLUMN: return effect->column_count;
    case MOTE_SPACE_CURVE: return effect->curve_column_count;
    case MOTE_SPACE_TABLE: return effect->table_count;
    case MOTE_SPACE_EVENT: return stage->event_count;
    default: return 0;
    }
}

static bool exists(const Verifier *verifier, MoteOperand operand) {
    return mote_operand_offset(operand) < slot_count(verifier, mote_operand_space(operand));
}

// Returns the operand's slot in `assigned`, or MOTE_NONE if it always holds a value.
static uint32_t tracked_slot(const Verifier *verifier, MoteOperand operand) {
    MoteSpace space = mote_operand_space(operand);
    uint32_t offset = mote_operand_offset(operand);
    if (space == MOTE_SPACE_LOCAL) {
        return offset;
    }
    return space == verifier->tracked ? verifier->program->local_count + offset : MOTE_NONE;
}

static const char *verify_type(Verifier *verifier, MoteOperand operand, MoteOperandKind kind) {
    MoteScalar scalar = mote_operand_scalar(verifier->effect, verifier->stage, verifier->program, operand);
    if (kind == MOTE_KIND_ANY) {
        verifier->any = verifier->any == MOTE_KIND_ANY ? (MoteOperandKind)scalar : verifier->any;
        kind = verifier->any;
    }
    return kind == (MoteOperandKind)scalar ? NULL : "an operand has the wrong type";
}

static const char *verify_read(Verifier *verifier, MoteOperand operand, MoteOperandKind kind) {
    MoteSpace space = mote_operand_space(operand);
    uint32_t offset = mote_operand_offset(operand);
    if (space > MOTE_SPACE_TABLE_INFO || !exists(verifier, operand)) {
        return "a source is no value that can be read here";
    }
    if (space == MOTE_SPACE_ENGINE &&
        (mote_engine_stage_error(offset, verifier->stage->kind, verifier->over_particles) ||
         (verifier->in_setup && mote_engine_value(offset)->scope == MOTE_SCOPE_ELEMENT))) {
        return "this Engine value cannot be read here";
    }
    if (space == MOTE_SPACE_ENGINE && offset >= MOTE_ENGINE_TELEPORTED && verifier->effect->version < 2) {
        return "this Engine value needs version 2";
    }
    if (space == MOTE_SPACE_TABLE_INFO) {
        const MoteTable *table = &verifier->effect->tables[offset / MOTE_INFO_COUNT];
        uint32_t info = offset % MOTE_INFO_COUNT;
        bool has_size = mote_table_is_asset(table) && table->dimensions > 1;
        if (info == MOTE_INFO_ROWS ? !mote_table_is(table, MOTE_TRAIT_COUNTED)
                                   : !has_size || info > table->dimensions) {
            return "this table has no count or size that can be read";
        }
    }
    uint32_t slot = tracked_slot(verifier, operand);
    if (slot != MOTE_NONE && !verifier->assigned.written[slot]) {
        return "a value is read before it is written";
    }
    return verify_type(verifier, operand, kind);
}

static bool is_writable(const Verifier *verifier, MoteOperand operand) {
    const MoteStage *stage = verifier->stage;
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_LOCAL:
    case MOTE_SPACE_OUTPUT: return true;
    case MOTE_SPACE_UNIFORM: return verifier->in_setup;
    case MOTE_SPACE_SYSTEM: return stage->emitter == MOTE_NONE;
    case MOTE_SPACE_EMITTER: return mote_stage_runs_on_host(stage);
    case MOTE_SPACE_ELEMENT:
        return stage->kind != MOTE_STAGE_RENDER &&
               !(verifier->over_particles &&
                 mote_operand_offset(operand) == verifier->effect->emitters[stage->emitter].id_slot);
    default: return false;
    }
}

static const char *verify_write(Verifier *verifier, MoteOperand operand, MoteOperandKind kind) {
    if (!exists(verifier, operand) || !is_writable(verifier, operand)) {
        return "the result is no value that can be written here";
    }
    uint32_t slot = tracked_slot(verifier, operand);
    if (slot != MOTE_NONE) {
        mote_assigned_write(&verifier->assigned, slot);
    }
    return verify_type(verifier, operand, kind);
}

static const char *verify_column(Verifier *verifier, MoteOp op, MoteOperand operand) {
    const MoteTable *table = &verifier->effect->tables[verifier->effect->columns[mote_operand_offset(operand)].table];
    const char *reason = verify_type(verifier, operand, MOTE_KIND_ANY);
    if (op == MOTE_OP_scatter) {
        return mote_table_is_grid(table) && verifier->any != MOTE_KIND_BOOL ? reason
                                                                            : "only a grid's numbers can be added to";
    }
    if (verifier->effect->assets[table - verifier->effect->tables].texture.storage != MOTE_TEXTURE_BAKED) {
        return "a program can read only a texture that is baked";
    }
    bool is_state = mote_table_is(table, MOTE_TRAIT_SIMULATED);
    return mote_table_is_asset(table) || (is_state && has_elements(verifier)) ? reason
                                                                              : "this table cannot be read here";
}

static const char *verify_event(Verifier *verifier, MoteOp op, uint32_t index) {
    const MoteEffect *effect = verifier->effect;
    MoteEventSite *site = &verifier->stage->events[index];
    if (verifier->assigned.matcher.loop != MOTE_NONE) {
        return "'emit' and 'send' may not stand inside a loop";
    }
    if (index != verifier->next_event++ || site->table >= effect->table_count ||
        effect->tables[site->table].kind != (op == MOTE_OP_emit ? MOTE_TABLE_EMITTER : MOTE_TABLE_EVENT)) {
        return "an event is out of order, or goes nowhere";
    }
    const MoteTable *table = &effect->tables[site->table];
    const MoteLayout *layout = op == MOTE_OP_emit ? &effect->emitters[table->emitter].source : &table->layout;
    const char *reason =
        site->payload_count == layout->slot_count ? NULL : "an event carries too many values or too few";
    for (uint32_t i = 0; !reason && i < site->payload_count; i++) {
        reason = verify_read(verifier, site->payload[i], layout->scalars[i]);
    }
    site->output = verifier->stage->output_count;
    verifier->stage->output_count += 1 + site->payload_count;
    const MoteEventSite *first = verifier->stage->events;
    while (first->table != site->table) {
        first++;
    }
    site->receiver = first == site ? verifier->stage->receiver_count++ : first->receiver;
    return reason;
}

// Verifies an operand that names a column, curve, table or event site instead of a value.
static const char *verify_reference(Verifier *verifier, MoteOp op, MoteOperand operand, MoteOperandKind kind) {
    static const MoteSpace spaces[] = {
        [MOTE_KIND_COLUMN] = MOTE_SPACE_COLUMN, [MOTE_KIND_CURVE] = MOTE_SPACE_CURVE,
        [MOTE_KIND_EMITTER] = MOTE_SPACE_TABLE, [MOTE_KIND_NEIGHBORS] = MOTE_SPACE_TABLE,
        [MOTE_KIND_EVENT] = MOTE_SPACE_EVENT,   [MOTE_KIND_HIERARCHY] = MOTE_SPACE_TABLE,
    };
    if (kind == MOTE_KIND_NONE) {
        return operand == 0 ? NULL : "it has an operand too many";
    }
    if (mote_operand_space(operand) != spaces[kind] || !exists(verifier, operand)) {
        return "an operand names nothing of the kind that the operator takes";
    }
    uint32_t offset = mote_operand_offset(operand);
    switch (kind) {
    case MOTE_KIND_COLUMN: return verify_column(verifier, op, operand);
    case MOTE_KIND_EVENT: return verify_event(verifier, op, offset);
    case MOTE_KIND_CURVE: return NULL;
    default:
        return verifier->effect->tables[offset].kind == mote_table_kind_of_operand(kind)
                   ? NULL
                   : "an operand names the wrong kind of table";
    }
}

typedef const char *SlotCheck(Verifier *verifier, MoteOperand operand, MoteOperandKind kind);

static const char *verify_operand(Verifier *verifier, MoteOp op, MoteOperand operand, MoteOperandRule rule,
                                  SlotCheck *check) {
    if (rule.width == 0) {
        return verify_reference(verifier, op, operand, rule.kind);
    }
    if (mote_operand_space(operand + rule.width - 1) != mote_operand_space(operand)) {
        return "an operand runs past its space";
    }
    const char *reason = NULL;
    for (uint32_t i = 0; !reason && i < rule.width; i++) {
        reason = check(verifier, operand + i, rule.kind);
    }
    return reason;
}

static const char *verify_instruction(Verifier *verifier, const MoteInstruction *instruction) {
    MoteOp op = instruction->op;
    const MoteOpInfo *info = mote_op_info(op);
    const MoteSignature *signature = &info->signature;
    if (mote_op_stage_error(op, verifier->stage->kind, verifier->over_particles)) {
        return "this operator cannot stand in this stage";
    }
    if (verifier->in_setup && info->stages != MOTE_STAGES_ANYWHERE) {
        return "a setup can only compute values, with no control flow";
    }
    verifier->any = MOTE_KIND_ANY;
    const char *reason = NULL;
    for (uint32_t i = 0; !reason && i < 2; i++) {
        reason = verify_operand(verifier, op, instruction->sources[i], signature->sources[i], verify_read);
    }
    if (!reason && signature->reads_result) {
        reason = verify_operand(verifier, op, instruction->result, signature->result, verify_read);
    }
    reason = reason ? reason : verify_operand(verifier, op, instruction->result, signature->result, verify_write);
    return reason ? reason : mote_assigned_advance(&verifier->assigned, op);
}

// Verifies a count of iterations or repeats. It is read after the setup has ended, so it cannot be a local.
static const char *verify_count(Verifier *verifier, MoteOperand count) {
    MoteSpace space = mote_operand_space(count);
    return space == MOTE_SPACE_LOCAL ? "a count cannot be a local" : verify_read(verifier, count, MOTE_KIND_INT);
}

static const char *verify_end(Verifier *verifier) {
    const MoteStage *stage = verifier->stage;
    if (verifier->assigned.matcher.depth > 0) {
        return "an 'if' or a 'loop' has no 'end'";
    }
    for (uint32_t slot = 0; slot < slot_count(verifier, verifier->tracked); slot++) {
        if (!verifier->assigned.written[verifier->program->local_count + slot]) {
            return "it leaves an attribute, a stream or a uniform unwritten";
        }
    }
    if (!verifier->in_setup) {
        return verifier->next_event == stage->event_count ? NULL : "an event has no instruction";
    }
    if (mote_stage_runs_on_host(stage) && verifier->program->instruction_count > 0) {
        return "system and emitter stages have no setup";
    }
    const char *reason = stage->kind == MOTE_STAGE_SIMULATION ? verify_count(verifier, stage->iterations) : NULL;
    return reason || stage->repeat_stages == 0 ? reason : verify_count(verifier, stage->repeat_times);
}

// Chooses the space to track beside the locals, and marks the slot that the runtime has already written, if any.
static bool start_tracking(Verifier *verifier, MoteArena *scratch) {
    const MoteEffect *effect = verifier->effect;
    const MoteStage *stage = verifier->stage;
    uint32_t given = MOTE_NONE;
    if (verifier->in_setup) {
        verifier->tracked = MOTE_SPACE_UNIFORM;
    } else if (stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        verifier->tracked = MOTE_SPACE_ELEMENT;
        given = effect->emitters[stage->emitter].id_slot;
    } else if (stage->kind == MOTE_STAGE_RENDER) {
        const MoteRenderer *renderer = &effect->renderers[stage->renderer];
        verifier->tracked = MOTE_SPACE_OUTPUT;
        given = mote_given_output(renderer);
        verifier->stage->output_count = renderer->streams.slot_count;
    }
    uint32_t locals = verifier->program->local_count;
    if (!mote_assigned_start(&verifier->assigned, (size_t)locals + slot_count(verifier, verifier->tracked),
                             verifier->program, scratch)) {
        return false;
    }
    if (given != MOTE_NONE) {
        mote_assigned_write(&verifier->assigned, locals + given);
    }
    return true;
}

static bool verify_program(Verifier *verifier, MoteArena *scratch, MoteVerifyError *failure) {
    MoteProgram *program = verifier->program;
    *failure = (MoteVerifyError){.program = program};
    if (program->local_count > MOTE_MAX_LOCALS ||
        (uint64_t)verifier->stage->setup.instruction_count + verifier->stage->body.instruction_count >
            MOTE_MAX_INSTRUCTIONS) {
        failure->reason = "the stage has more operators than the limit of 1048576, or too many locals";
        return false;
    }
    if (!start_tracking(verifier, scratch)) {
        return false;
    }
    for (; failure->instruction < program->instruction_count; failure->instruction++) {
        failure->reason = verify_instruction(verifier, &program->instructions[failure->instruction]);
        if (failure->reason) {
            return false;
        }
        program->depth =
            verifier->assigned.matcher.depth > program->depth ? verifier->assigned.matcher.depth : program->depth;
    }
    failure->reason = verify_end(verifier);
    return !failure->reason;
}

bool mote_verify_stage(const MoteEffect *effect, MoteStage *stage, MoteArena *scratch, MoteVerifyError *failure) {
    bool over_particles = stage->table != MOTE_NONE && effect->tables[stage->table].kind == MOTE_TABLE_EMITTER;
    Verifier body = {.effect = effect, .stage = stage, .program = &stage->body, .over_particles = over_particles};
    Verifier setup = body;
    setup.program = &stage->setup;
    setup.in_setup = true;
    return verify_program(&setup, scratch, failure) && verify_program(&body, scratch, failure);
}
