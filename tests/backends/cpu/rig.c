// Builds the rig's effect.
#include "tests/backends/cpu/rig.h"

#include <check.h>

#include "vm/link.h"

// CAPACITY bounds the constants, the locals and the instructions.
enum { CAPACITY = 1 << 14, STAGE_COUNT = 2 + MOTE_FIXED_STAGES + 1 };

static void *allocate(MoteEffect *effect, size_t count, size_t size) {
    void *memory = mote_arena_allocate(&effect->arena, count, size);
    ck_assert_ptr_nonnull(memory);
    return memory;
}

static MoteLayout common_layout(MoteEffect *effect) {
    static const MoteVariable variables[] = {{"Position", {MOTE_FLOAT, 3}, 0},
                                             {"Floats", {MOTE_FLOAT, 3}, 0},
                                             {"Ints", {MOTE_INT, 3}, 0},
                                             {"Flag", {MOTE_BOOL, 1}, 0},
                                             {"ID", {MOTE_INT, 1}, 0}};
    MoteLayout layout = {0};
    MoteVariable *copy = memcpy(allocate(effect, 1, sizeof variables), variables, sizeof variables);
    ck_assert(mote_layout_pack(&layout, copy, sizeof variables / sizeof *variables, &effect->arena));
    return layout;
}

static void declare_tables(MoteEffect *effect, MoteLayout layout) {
    MoteTable *tables = effect->tables = allocate(effect, TABLE_COUNT, sizeof *tables);
    effect->assets = allocate(effect, TABLE_COUNT, sizeof *effect->assets);
    effect->table_count = TABLE_COUNT;
    tables[TABLE_PARTICLES] = (MoteTable){"Particles", MOTE_TABLE_EMITTER, layout, MOTE_MAX_ROWS, .dimensions = 1};
    tables[TABLE_GRID] =
        (MoteTable){"Grid", MOTE_TABLE_GRID, layout, GRID_X * GRID_Y * GRID_Z, 3, .size = {GRID_X, GRID_Y, GRID_Z}};
    tables[TABLE_NEIGHBORS] = (MoteTable){"Near", MOTE_TABLE_NEIGHBORS, .dimensions = 1, .cell_size = 1.5F};
    tables[TABLE_EVENT] = (MoteTable){"Event", MOTE_TABLE_EVENT, layout, 1, .dimensions = 1};
}

static void declare_curve(MoteEffect *effect) {
    static const float keys[] = {-2, 0, 0, 3, 1, 5, -1, 2};
    float *copy = memcpy(allocate(effect, 1, sizeof keys), keys, sizeof keys);
    effect->curves = allocate(effect, 1, sizeof *effect->curves);
    effect->curves[effect->curve_count++] = (MoteCurve){"Curve", 1, 4, copy, copy + 4};
}

static void declare_stages(MoteEffect *effect, RigStage kind) {
    effect->stages = allocate(effect, STAGE_COUNT, sizeof *effect->stages);
    effect->stage_count = STAGE_COUNT;
    for (uint32_t i = 0; i < STAGE_COUNT; i++) {
        effect->stages[i] = (MoteStage){.kind = (MoteStageKind)i,
                                        .name = "stage",
                                        .emitter = i <= MOTE_STAGE_SYSTEM_UPDATE ? MOTE_NONE : 0,
                                        .table = i <= MOTE_STAGE_EMITTER_UPDATE ? MOTE_NONE : TABLE_PARTICLES};
    }
    effect->stages[MOTE_STAGE_SIMULATION].table = kind == OVER_GRID ? TABLE_GRID : TABLE_PARTICLES;
}

static void allocate_program(MoteEffect *effect, MoteStage *stage, size_t capacity) {
    stage->body.instructions = allocate(effect, capacity, sizeof *stage->body.instructions);
    stage->body.local_scalars = allocate(effect, capacity, 1);
    stage->events = allocate(effect, MAX_EVENTS, sizeof *stage->events);
}

Rig rig_begin(RigStage kind) {
    MoteArena arena = {.allocator = mote_allocator_or_default(NULL)};
    MoteEffect *effect = mote_arena_allocate(&arena, 1, sizeof *effect);
    ck_assert_ptr_nonnull(effect);
    effect->arena = arena;
    MoteLayout layout = common_layout(effect);
    effect->constants = allocate(effect, CAPACITY, sizeof *effect->constants);
    effect->constant_scalars = allocate(effect, CAPACITY, 1);
    effect->user = layout;
    effect->user_defaults = allocate(effect, SLOTS, sizeof *effect->user_defaults);
    effect->emitters = allocate(effect, 1, sizeof *effect->emitters);
    effect->emitters[effect->emitter_count++] =
        (MoteEmitter){.values = layout, .source = layout, .first_stage = 2, .simulation_count = 1};
    declare_tables(effect, layout);
    declare_curve(effect);
    declare_stages(effect, kind);

    Rig rig = {effect, &effect->stages[MOTE_STAGE_PARTICLE_SPAWN], kind};
    effect->stages[MOTE_STAGE_SIMULATION].iterations = rig_int(&rig, 1);
    allocate_program(effect, rig.stage, kind == AT_BIRTH ? CAPACITY : SLOTS);
    for (uint32_t slot = 0; slot < ID_SLOT; slot++) {
        rig_add(&rig, MOTE_OP_mov, mote_operand(MOTE_SPACE_ELEMENT, slot), mote_operand(MOTE_SPACE_SOURCE, slot), 0);
    }
    if (kind != AT_BIRTH) {
        rig.stage = &effect->stages[kind == OVER_GRID ? MOTE_STAGE_SIMULATION : MOTE_STAGE_EMITTER_UPDATE + kind];
        allocate_program(effect, rig.stage, CAPACITY);
    }
    return rig;
}

void rig_end(Rig *rig) { mote_effect_destroy(rig->effect); }

static MoteOperand constant(Rig *rig, MoteScalar scalar, uint32_t bits) {
    MoteEffect *effect = rig->effect;
    ck_assert_uint_lt(effect->constant_count, CAPACITY);
    effect->constants[effect->constant_count] = bits;
    effect->constant_scalars[effect->constant_count] = (uint8_t)scalar;
    return mote_operand(MOTE_SPACE_CONSTANT, effect->constant_count++);
}

MoteOperand rig_float(Rig *rig, float value) { return constant(rig, MOTE_FLOAT, bits_of(value)); }
MoteOperand rig_int(Rig *rig, uint32_t value) { return constant(rig, MOTE_INT, value); }
MoteOperand rig_bool(Rig *rig, bool value) { return constant(rig, MOTE_BOOL, value ? UINT32_MAX : 0); }

MoteOperand rig_local(Rig *rig, MoteScalar scalar) {
    MoteProgram *body = &rig->stage->body;
    ck_assert_uint_lt(body->local_count, CAPACITY);
    body->local_scalars[body->local_count] = (uint8_t)scalar;
    return mote_operand(MOTE_SPACE_LOCAL, body->local_count++);
}

MoteOperand rig_slot(const Rig *rig, uint32_t slot) {
    return mote_operand(rig->kind == ON_HOST ? MOTE_SPACE_EMITTER : MOTE_SPACE_ELEMENT, slot);
}

MoteOperand rig_column(uint32_t table, uint32_t slot) { return mote_operand(MOTE_SPACE_COLUMN, table * SLOTS + slot); }

void rig_add(Rig *rig, MoteOp op, MoteOperand result, MoteOperand a, MoteOperand b) {
    MoteProgram *body = &rig->stage->body;
    ck_assert_uint_lt(body->instruction_count, CAPACITY);
    body->instructions[body->instruction_count++] = (MoteInstruction){op, result, {a, b}};
}

MoteOperand rig_value(Rig *rig, MoteScalar scalar, MoteOp op, MoteOperand a, MoteOperand b) {
    MoteOperand result = rig_local(rig, scalar);
    rig_add(rig, op, result, a, b);
    return result;
}

void rig_emit(Rig *rig, MoteOperand count) {
    MoteOperand *payload = allocate(rig->effect, SLOTS, sizeof *payload);
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        payload[slot] = rig_slot(rig, slot);
    }
    rig->stage->events[rig->stage->event_count] = (MoteEventSite){TABLE_PARTICLES, payload, .payload_count = SLOTS};
    rig_add(rig, MOTE_OP_emit, mote_operand(MOTE_SPACE_EVENT, rig->stage->event_count++), count, 0);
}

void rig_link(Rig *rig) {
    MoteVerifyError problem;
    MoteError error;
    ck_assert_msg(mote_effect_link(rig->effect, &problem, &error), "%s", error.message);
}
