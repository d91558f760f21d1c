// The Engine namespace: the values that the runtime supplies, and those that lowering derives from them.
#include "compiler/lower/lower.h"
#include "vm/link.h"

Value mote_engine_input(Lowering *lowering, MoteEngineSlot slot) {
    return mote_inputs(lowering->ir, mote_engine_value(slot)->variable.type, mote_operand(MOTE_SPACE_ENGINE, slot));
}

// The owner

// Returns a part of the owner's pose at a fraction of the step, or at its end if `fraction` is NULL.
static Value between_poses(Lowering *lowering, MoteEngineSlot previous, MoteEngineSlot next, Node *fraction) {
    Value to = mote_engine_input(lowering, next);
    if (!fraction) {
        return to;
    }
    Value from = mote_engine_input(lowering, previous);
    return next == MOTE_ENGINE_ROTATION ? mote_slerp(lowering->ir, from, to, fraction)
                                        : mote_lerp(lowering->ir, from, to, mote_scalar(fraction));
}

// A newborn sees the pose at its time of birth, between the previous step and this one.
static Node *present_fraction(Lowering *lowering) {
    bool is_birth = mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN;
    return is_birth ? mote_engine_input(lowering, MOTE_ENGINE_SPAWN_FRACTION).parts[0] : NULL;
}

Pose mote_owner_pose_at(Lowering *lowering, Node *fraction) {
    Pose pose = {.position = between_poses(lowering, MOTE_ENGINE_PREVIOUS_POSITION, MOTE_ENGINE_POSITION, fraction)};
    pose.rotation = between_poses(lowering, MOTE_ENGINE_PREVIOUS_ROTATION, MOTE_ENGINE_ROTATION, fraction);
    pose.scale = between_poses(lowering, MOTE_ENGINE_PREVIOUS_SCALE, MOTE_ENGINE_SCALE, fraction);
    return pose;
}

Pose mote_owner_pose(Lowering *lowering) { return mote_owner_pose_at(lowering, present_fraction(lowering)); }

// Returns 1 / value, or 0 for 0.
static Node *inverse(IrGraph *ir, Node *value) {
    Node *is_zero = mote_apply(ir, MOTE_OP_eq, value, mote_float(ir, 0));
    Node *quotient = mote_apply(ir, MOTE_OP_div, mote_float(ir, 1), value);
    return mote_select(ir, is_zero, mote_float(ir, 0), quotient);
}

static Value identity(IrGraph *ir) {
    Value matrix = mote_zero(ir, mote_floats(MATRIX_WIDTH));
    for (uint32_t i = 0; i < MATRIX_WIDTH; i += ROW_WIDTH + 1) {
        matrix.parts[i] = mote_float(ir, 1);
    }
    return matrix;
}

// Returns a unit axis, rotated by the pose and multiplied by `factor`.
static Value rotated_axis(IrGraph *ir, const Pose *pose, uint32_t axis, Node *factor) {
    Value rotated = mote_rotate(ir, pose->rotation, mote_slice(identity(ir), axis * ROW_WIDTH, 3));
    return mote_vec_op(ir, MOTE_OP_mul, rotated, mote_scalar(factor));
}

static Value local_to_world(Lowering *lowering) {
    Pose pose = mote_owner_pose(lowering);
    Value matrix = identity(lowering->ir);
    for (uint32_t column = 0; column < ROW_WIDTH; column++) {
        Value entries =
            column < 3 ? rotated_axis(lowering->ir, &pose, column, pose.scale.parts[column]) : pose.position;
        for (uint32_t row = 0; row < 3; row++) {
            matrix.parts[row * ROW_WIDTH + column] = entries.parts[row];
        }
    }
    return matrix;
}

// An axis with a scale of 0 maps to 0.
static Value world_to_local(Lowering *lowering) {
    IrGraph *ir = lowering->ir;
    Pose pose = mote_owner_pose(lowering);
    Value matrix = identity(ir);
    for (uint32_t row = 0; row < 3; row++) {
        Value entries = rotated_axis(ir, &pose, row, inverse(ir, pose.scale.parts[row]));
        entries.parts[3] = mote_apply(ir, MOTE_OP_sub, mote_float(ir, 0), mote_dot(ir, entries, pose.position));
        for (uint32_t column = 0; column < ROW_WIDTH; column++) {
            matrix.parts[row * ROW_WIDTH + column] = entries.parts[column];
        }
    }
    return matrix;
}

// The emitter and the element

static bool is_local(const Lowering *lowering) { return lowering->stage->emitter->record->local_space; }
static Value local_space(Lowering *lowering) { return mote_scalar(mote_bool(lowering->ir, is_local(lowering))); }

static Value simulation_to_world(Lowering *lowering) {
    return is_local(lowering) ? local_to_world(lowering) : identity(lowering->ir);
}

static Value world_to_simulation(Lowering *lowering) {
    return is_local(lowering) ? world_to_local(lowering) : identity(lowering->ir);
}

static Value inverse_delta_time(Lowering *lowering) {
    return mote_scalar(inverse(lowering->ir, mote_engine_input(lowering, MOTE_ENGINE_DELTA_TIME).parts[0]));
}

static Value cell(Lowering *lowering) {
    return mote_slice(mote_engine_input(lowering, MOTE_ENGINE_CELL), 0, lowering->stage->table->record->dimensions);
}

static Value cell_uv(Lowering *lowering) {
    IrGraph *ir = lowering->ir;
    Value corner = mote_vec_op(ir, MOTE_OP_to_float, cell(lowering), MOTE_NO_VALUE);
    Value centre = mote_vec_op(ir, MOTE_OP_add, corner, mote_scalar(mote_float(ir, 0.5F)));
    Value size = mote_vec_op(ir, MOTE_OP_to_float, mote_table_size(lowering, lowering->stage->table), MOTE_NO_VALUE);
    return mote_vec_op(ir, MOTE_OP_div, centre, size);
}

// Names

typedef struct EngineName {
    const char *name;
    MoteEngineSlot slot;                 // The name can be read in the stages that can read this slot.
    Value (*derive)(Lowering *lowering); // The function that computes the value, or NULL.
    MoteEngineSlot previous;             // If not 0, the value is interpolated from this slot to `slot`.
} EngineName;

// The derived values. Each hides any value of vm/engine.def with the same name.
static const EngineName DERIVED[] = {
    {"InverseDeltaTime", MOTE_ENGINE_DELTA_TIME, .derive = inverse_delta_time},
    {"Cell", MOTE_ENGINE_CELL, .derive = cell},
    {"CellUV", MOTE_ENGINE_CELL, .derive = cell_uv},
    {"Owner.Position", MOTE_ENGINE_POSITION, .previous = MOTE_ENGINE_PREVIOUS_POSITION},
    {"Owner.Rotation", MOTE_ENGINE_ROTATION, .previous = MOTE_ENGINE_PREVIOUS_ROTATION},
    {"Owner.Scale", MOTE_ENGINE_SCALE, .previous = MOTE_ENGINE_PREVIOUS_SCALE},
    {"Owner.LocalToWorld", MOTE_ENGINE_POSITION, .derive = local_to_world},
    {"Owner.WorldToLocal", MOTE_ENGINE_POSITION, .derive = world_to_local},
    {"Emitter.SimulationToWorld", MOTE_ENGINE_EMITTER_PARTICLES, .derive = simulation_to_world},
    {"Emitter.WorldToSimulation", MOTE_ENGINE_EMITTER_PARTICLES, .derive = world_to_simulation},
    {"Emitter.LocalSpace", MOTE_ENGINE_EMITTER_PARTICLES, .derive = local_space},
};

enum { DERIVED_COUNT = sizeof DERIVED / sizeof *DERIVED };

// Enumerates the names, for indices below DERIVED_COUNT + MOTE_ENGINE_COUNT. A vector appears once for each slot.
static EngineName engine_name(uint32_t index) {
    if (index < DERIVED_COUNT) {
        return DERIVED[index];
    }
    const MoteVariable *variable = &mote_engine_value(index - DERIVED_COUNT)->variable;
    return (EngineName){variable->name, variable->slot, NULL, 0};
}

static Value read_name(Lowering *lowering, EngineName name, SourceLocation location) {
    bool counts_runs = name.slot >= MOTE_ENGINE_ITERATION && name.slot <= MOTE_ENGINE_PASSES;
    const char *refusal = mote_engine_stage_error(name.slot, mote_stage_kind(lowering), mote_over_particles(lowering));
    if (refusal && (counts_runs || name.slot == MOTE_ENGINE_EXEC_INDEX)) {
        // A stage without iterations runs once, and a stage on the host has one element.
        return mote_scalar(
            mote_int(lowering->ir, name.slot == MOTE_ENGINE_ITERATIONS || name.slot == MOTE_ENGINE_PASSES));
    }
    refusal = counts_runs && lowering->in_count ? "has no value before the stage begins" : refusal;
    if (refusal) {
        return mote_report_invalid(lowering->compiler, location, "'Engine.%s' %s", name.name, refusal);
    }
    if (name.derive) {
        return name.derive(lowering);
    }
    return name.previous ? between_poses(lowering, name.previous, name.slot, present_fraction(lowering))
                         : mote_engine_input(lowering, name.slot);
}

Value mote_read_engine(Lowering *lowering, const char *name, SourceLocation location) {
    for (uint32_t i = 0; i < DERIVED_COUNT + MOTE_ENGINE_COUNT; i++) {
        EngineName known = engine_name(i);
        const char *swizzles = mote_streq(name, known.name) ? "" : mote_strip_prefix(name, known.name);
        if (swizzles) {
            return mote_swizzle(lowering->ir, read_name(lowering, known, location), swizzles, location);
        }
    }
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, mote_without_swizzles(lowering, name));
    for (uint32_t i = 0; i < DERIVED_COUNT + MOTE_ENGINE_COUNT; i++) {
        mote_suggest(&suggestion, engine_name(i).name);
    }
    mote_unknown_name(lowering->compiler, location, "Engine value", &suggestion);
    return MOTE_NO_VALUE;
}
