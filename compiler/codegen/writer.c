// Appends to the programs and pools of an effect, and enforces the limits on their sizes.
#include "compiler/codegen/writer.h"

// Returns the index of the current source line, reusing the last entry if that is the same.
static uint32_t add_origin(CodeWriter *writer) {
    MoteEffect *effect = writer->effect;
    MoteSourceLine origin = writer->origin ? *writer->origin : (MoteSourceLine){"", "", 0};
    uint32_t count = effect->origin_count;
    if (count > 0) {
        const MoteSourceLine *last = &effect->origins[count - 1];
        const SourceLocation *location = &writer->locations[count - 1];
        if (last->line == origin.line && last->file == origin.file && last->module == origin.module &&
            location->file == writer->location.file && location->offset == writer->location.offset) {
            return count - 1;
        }
    }
    effect->origins = mote_grow(writer->heap, effect->origins, count, sizeof *effect->origins);
    writer->locations = mote_grow(writer->heap, writer->locations, count, sizeof *writer->locations);
    effect->origins[count] = origin;
    writer->locations[count] = writer->location;
    return effect->origin_count++;
}

CodeWriter mote_new_writer(Compiler *compiler, MoteEffect *effect, SourceLocation start) {
    CodeWriter writer = {.compiler = compiler, .heap = &compiler->pass_heap, .effect = effect, .location = start};
    effect->constants = NULL;
    effect->constant_scalars = NULL;
    effect->origins = NULL;
    effect->constant_count = effect->origin_count = 0;
    add_origin(&writer);
    return writer;
}

void mote_begin_writing(CodeWriter *writer, MoteStage *stage, SourceLocation location) {
    stage->setup = stage->body = (MoteProgram){0};
    stage->uniform_scalars = NULL;
    stage->events = NULL;
    stage->uniform_count = stage->event_count = 0;
    writer->stage = stage;
    writer->program = &stage->setup;
    writer->origin = NULL;
    writer->location = location;
}

void mote_write(CodeWriter *writer, MoteOp op, MoteOperand result, MoteOperand a, MoteOperand b) {
    assert(op < MOTE_OP_COUNT);
    MoteProgram *program = writer->program;
    uint32_t count = program->instruction_count;
    if (writer->stage->setup.instruction_count + writer->stage->body.instruction_count == MOTE_MAX_INSTRUCTIONS) {
        mote_fatal_at(writer->compiler, writer->location,
                      "the stage has more operators than the limit of %d, once inlined", MOTE_MAX_INSTRUCTIONS);
    }
    program->instructions = mote_grow(writer->heap, program->instructions, count, sizeof *program->instructions);
    program->origins = mote_grow(writer->heap, program->origins, count, sizeof *program->origins);
    program->instructions[count] = (MoteInstruction){op, result, {a, b}};
    program->origins[count] = add_origin(writer);
    program->instruction_count++;
}

static void add_scalar(CodeWriter *writer, uint8_t **scalars, uint32_t *count, MoteScalar scalar) {
    *scalars = mote_grow(writer->heap, *scalars, *count, 1);
    (*scalars)[(*count)++] = (uint8_t)scalar;
}

MoteOperand mote_new_slots(CodeWriter *writer, MoteSpace space, MoteType type) {
    assert(space == MOTE_SPACE_LOCAL || space == MOTE_SPACE_UNIFORM);
    bool is_local = space == MOTE_SPACE_LOCAL;
    uint8_t **scalars = is_local ? &writer->program->local_scalars : &writer->stage->uniform_scalars;
    uint32_t *count = is_local ? &writer->program->local_count : &writer->stage->uniform_count;
    if (*count + type.width > MOTE_MAX_LOCALS) {
        mote_fatal_at(writer->compiler, writer->location, "the stage has more locals than the limit of %d",
                      MOTE_MAX_LOCALS);
    }
    for (uint32_t i = 0; i < type.width; i++) {
        add_scalar(writer, scalars, count, type.scalar);
    }
    return mote_operand(space, *count - type.width);
}

MoteOperand mote_add_constant(CodeWriter *writer, MoteScalar scalar, uint32_t bits) {
    MoteEffect *effect = writer->effect;
    effect->constants = mote_grow(writer->heap, effect->constants, effect->constant_count, sizeof *effect->constants);
    effect->constants[effect->constant_count] = bits;
    add_scalar(writer, &effect->constant_scalars, &effect->constant_count, scalar);
    return mote_operand(MOTE_SPACE_CONSTANT, effect->constant_count - 1);
}

MoteOperand mote_add_event(CodeWriter *writer, uint32_t table, MoteOperand *payload, uint32_t payload_count) {
    MoteStage *stage = writer->stage;
    if (stage->event_count == MOTE_MAX_DECLARATIONS) {
        mote_fatal_at(writer->compiler, writer->location, "the stage has more 'emit' and 'send' than the limit of %d",
                      MOTE_MAX_DECLARATIONS);
    }
    stage->events = mote_grow(writer->heap, stage->events, stage->event_count, sizeof *stage->events);
    MoteEventSite *site = &stage->events[stage->event_count];
    *site = (MoteEventSite){.table = table, .payload_count = payload_count};
    site->payload = payload;
    return mote_operand(MOTE_SPACE_EVENT, stage->event_count++);
}

MoteOperand mote_write_copy(CodeWriter *writer, MoteScalar scalar, MoteOperand source) {
    MoteOperand copy = mote_new_slots(writer, MOTE_SPACE_LOCAL, (MoteType){scalar, 1});
    mote_write(writer, MOTE_OP_mov, copy, source, 0);
    return copy;
}

void mote_write_moves(CodeWriter *writer, Move *moves, uint32_t count) {
    // A source that an earlier move would overwrite is first saved in a new local.
    Map overwritten = {0};
    for (uint32_t i = 0; i < count; i++) {
        Move *move = &moves[i];
        if (mote_map_find(&overwritten, &move->from, sizeof move->from)) {
            move->from = mote_write_copy(writer, move->scalar, move->from);
        }
        if (move->to != move->from && i + 1 < count) {
            *mote_map_entry(writer->heap, &overwritten, &move->to, sizeof move->to) = move;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (moves[i].to != moves[i].from) {
            mote_write(writer, MOTE_OP_mov, moves[i].to, moves[i].from, 0);
        }
    }
}
