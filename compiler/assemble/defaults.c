// The implicit parts of a program in assembly. Definite-assignment analysis (vm/assigned.h) finds the slots that may be
// read before they are written, or left unwritten at the end, and a prologue gives those their initial values.
#include "compiler/assemble/assemble.h"
#include "vm/assigned.h"

// Finds the slots that need an initial value. The locals are numbered first, and then the slots of `space`.
typedef struct InitAnalysis {
    MoteAssigned assigned;
    MoteSpace space; // The space that the program must fill, or MOTE_SPACE_NONE.
    uint32_t local_count;
    uint32_t slot_count;
    bool *needs_init;
} InitAnalysis;

// Returns the analysis's number for an operand, or MOTE_NONE if the operand is not tracked.
static uint32_t tracked_slot(const InitAnalysis *analysis, MoteOperand operand) {
    MoteSpace space = mote_operand_space(operand);
    uint32_t slot = mote_operand_offset(operand) + (space == MOTE_SPACE_LOCAL ? 0 : analysis->local_count);
    return operand && (space == MOTE_SPACE_LOCAL || space == analysis->space) && slot < analysis->slot_count
               ? slot
               : MOTE_NONE;
}

static void record_reads(InitAnalysis *analysis, MoteOperand first, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        uint32_t slot = tracked_slot(analysis, first + i);
        if (slot != MOTE_NONE && !analysis->assigned.written[slot]) {
            analysis->needs_init[slot] = true;
        }
    }
}

static void record_instruction(InitAnalysis *analysis, const MoteStage *stage, const MoteInstruction *instruction) {
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    record_reads(analysis, instruction->sources[0], signature->sources[0].width);
    record_reads(analysis, instruction->sources[1], signature->sources[1].width);
    record_reads(analysis, instruction->result, signature->reads_result ? signature->result.width : 0);
    if (signature->result.kind == MOTE_KIND_EVENT) {
        const MoteEventSite *site = &stage->events[mote_operand_offset(instruction->result)];
        for (uint32_t i = 0; i < site->payload_count; i++) {
            record_reads(analysis, site->payload[i], 1);
        }
    }
    for (uint32_t i = 0; i < signature->result.width; i++) {
        uint32_t slot = tracked_slot(analysis, instruction->result + i);
        if (slot != MOTE_NONE) {
            mote_assigned_write(&analysis->assigned, slot);
        }
    }
}

static void report_open_block(const CodeWriter *writer, const MoteMatcher *matcher) {
    const MoteProgram *program = writer->program;
    uint32_t at = matcher->scope;
    while (matcher->first[matcher->scope].op == MOTE_OP_else && matcher->first[at].partner != matcher->scope) {
        at--; // An open `else` is reported at its `if`.
    }
    mote_error_at(writer->compiler, writer->locations[program->origins[at]], "this '%s' has no 'end'",
                  mote_op_info(program->instructions[at].op)->mnemonic);
}

// Analyses the current program, and reports blocks that do not match. The end counts as a read of all of `space`.
static InitAnalysis analyze_program(const CodeWriter *writer, MoteSpace space, uint32_t space_size) {
    const MoteProgram *program = writer->program;
    InitAnalysis analysis = {
        .space = space, .local_count = program->local_count, .slot_count = program->local_count + space_size};
    analysis.needs_init = mote_new_array(writer->heap, analysis.slot_count, sizeof *analysis.needs_init);
    if (!mote_assigned_start(&analysis.assigned, analysis.slot_count, program, &writer->heap->arena)) {
        longjmp(*writer->heap->escape, ESCAPE_MEMORY);
    }
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        record_instruction(&analysis, writer->stage, &program->instructions[i]);
        const char *reason = mote_assigned_advance(&analysis.assigned, program->instructions[i].op);
        if (reason) {
            mote_error_at(writer->compiler, writer->locations[program->origins[i]], "%s", reason);
        }
    }
    if (analysis.assigned.matcher.depth > 0) {
        report_open_block(writer, &analysis.assigned.matcher);
    }
    record_reads(&analysis, mote_operand(space, 0), space_size);
    return analysis;
}

// Initial values

// Writes the components of a stored variable whose slots are marked in `missing`.
static void write_missing(Lowering *lowering, CodeWriter *writer, const Variable *variable, MoteSpace space,
                          const bool *missing, Value (*value_of)(Lowering *lowering, const Variable *variable)) {
    uint32_t width = variable->type.width;
    if (!variable->is_stored || !memchr(missing + variable->slot, true, width)) {
        return;
    }
    Value value = value_of(lowering, variable);
    MoteOperand operands[MATRIX_WIDTH] = {0};
    mote_materialize(lowering, writer, value.parts, width, operands);
    for (uint32_t i = 0; i < width; i++) {
        if (missing[variable->slot + i]) {
            mote_write(writer, MOTE_OP_mov, mote_operand(space, variable->slot + i), operands[i], 0);
        }
    }
}

// Zeroes the locals, and in a setup the uniforms, that need an initial value.
static void write_zeros(CodeWriter *writer, const InitAnalysis *analysis) {
    uint32_t count = analysis->space == MOTE_SPACE_UNIFORM ? analysis->slot_count : analysis->local_count;
    for (uint32_t slot = 0; slot < count; slot++) {
        MoteOperand operand = slot < analysis->local_count
                                  ? mote_operand(MOTE_SPACE_LOCAL, slot)
                                  : mote_operand(MOTE_SPACE_UNIFORM, slot - analysis->local_count);
        if (analysis->needs_init[slot]) {
            MoteScalar scalar = mote_operand_scalar(writer->effect, writer->stage, writer->program, operand);
            mote_write(writer, MOTE_OP_mov, operand, mote_add_constant(writer, scalar, 0), 0);
        }
    }
}

static void write_initial_values(Lowering *lowering, CodeWriter *writer, const InitAnalysis *analysis) {
    const bool *needs_init = analysis->needs_init + analysis->local_count;
    write_zeros(writer, analysis);
    for (uint32_t i = 0; analysis->space == MOTE_SPACE_ELEMENT && i < lowering->stage->emitter->attributes.count; i++) {
        const Variable *attribute = lowering->stage->emitter->attributes.items[i];
        if (attribute != &lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_ID]) {
            write_missing(lowering, writer, attribute, MOTE_SPACE_ELEMENT, needs_init, mote_birth_value);
        }
    }
    for (uint32_t i = 0; analysis->space == MOTE_SPACE_OUTPUT && i < lowering->stage->streams.all.count; i++) {
        const Variable *stream = lowering->stage->streams.all.items[i];
        if (!mote_stream_is_input(lowering, stream)) {
            write_missing(lowering, writer, stream, MOTE_SPACE_OUTPUT, needs_init, mote_stream_default);
        }
    }
}

// Copies

static Value original_value(Lowering *lowering, const Variable *copy) {
    return mote_read_attribute(lowering, copy->original);
}

// Copies each attribute to its stored copies of the kinds from `first` on, except for slots that the body writes.
static void write_copies(Lowering *lowering, CodeWriter *writer, CopyKind first) {
    const Stage *stage = lowering->stage;
    const MoteProgram *body = &stage->record->body;
    uint32_t slot_count = stage->table->record->layout.slot_count;
    bool *unwritten = memset(mote_new_array(writer->heap, slot_count, sizeof(bool)), true, slot_count);
    for (uint32_t i = 0; i < body->instruction_count; i++) {
        MoteOperand result = body->instructions[i].result;
        uint32_t width = mote_op_info(body->instructions[i].op)->signature.result.width;
        if (mote_operand_space(result) == MOTE_SPACE_ELEMENT) {
            memset(unwritten + mote_operand_offset(result), false, width);
        }
    }
    for (uint32_t i = 0; i < stage->emitter->attributes.count; i++) {
        const Variable *original = stage->emitter->attributes.items[i];
        for (uint32_t copy_kind = first; copy_kind < COPY_KIND_COUNT; copy_kind++) {
            if (original->copies[copy_kind]) {
                write_missing(lowering, writer, original->copies[copy_kind], MOTE_SPACE_ELEMENT, unwritten,
                              original_value);
            }
        }
    }
}

// The program

// Rotates an array to the left, so that item `first` comes to the front.
static void rotate(Heap *heap, void *items, size_t count, size_t first, size_t size) {
    const char *before = mote_copy(heap, items, first * size);
    memmove(items, (char *)items + first * size, (count - first) * size);
    memcpy((char *)items + (count - first) * size, before, first * size);
}

// Moves the instructions from `first` on to the front.
static void move_to_front(const CodeWriter *writer, uint32_t first) {
    assert(first <= writer->program->instruction_count);
    MoteProgram *program = writer->program;
    if (first < program->instruction_count) {
        rotate(writer->heap, program->instructions, program->instruction_count, first, sizeof *program->instructions);
        rotate(writer->heap, program->origins, program->instruction_count, first, sizeof *program->origins);
    }
}

void mote_add_defaults(Lowering *lowering, CodeWriter *writer) {
    const Model *model = lowering->model;
    const MoteStage *stage = writer->stage;
    // Variables that this pass has found have no slots yet. Another pass follows, and adds the defaults.
    if (model->declared_more || model->needs_more) {
        return;
    }
    InitAnalysis analysis;
    if (writer->program == &stage->setup) {
        analysis = analyze_program(writer, MOTE_SPACE_UNIFORM, stage->uniform_count);
    } else if (stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        write_copies(lowering, writer, COPY_INITIAL);
        analysis = analyze_program(writer, MOTE_SPACE_ELEMENT, model->effect->tables[stage->table].layout.slot_count);
    } else if (stage->kind == MOTE_STAGE_RENDER) {
        analysis =
            analyze_program(writer, MOTE_SPACE_OUTPUT, model->effect->renderers[stage->renderer].streams.slot_count);
    } else {
        analysis = analyze_program(writer, MOTE_SPACE_NONE, 0);
    }
    uint32_t first = writer->program->instruction_count;
    if (writer->program == &stage->body && stage->kind == MOTE_STAGE_PARTICLE_UPDATE) {
        write_copies(lowering, writer, COPY_PREVIOUS);
    }
    write_initial_values(lowering, writer, &analysis);
    move_to_front(writer, first);
}
