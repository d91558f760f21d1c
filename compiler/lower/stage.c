// Lowers a whole stage: an implicit prologue, the stage's statements, and an implicit epilogue. The prologue ages
// particles and sets initial values. The epilogue kills expired particles and stores the variables.
#include "compiler/lower/lower.h"
#include "opcodes/dialect_c.h"

Lowering *mote_begin_lowering(Model *model, Stage *stage) {
    Compiler *compiler = model->compiler;
    Heap *heap = &compiler->pass_heap;
    IrGraph *ir = mote_new_ir(compiler, model->effect, stage->record, stage->location);
    Lowering *lowering = mote_new(heap, sizeof *lowering);
    *lowering = (Lowering){.model = model,
                           .compiler = compiler,
                           .heap = heap,
                           .ir = ir,
                           .stage = stage,
                           .generation = ++model->generation,
                           .use = mote_new(heap, sizeof(ModuleUse)),
                           .innermost.region = &ir->body,
                           .killed = mote_new_ssa(&ir->body, mote_bool(ir, false))};
    *lowering->use = (ModuleUse){.path = "",
                                 .region = &ir->body,
                                 .alias_counts = stage->emitter ? &stage->emitter->alias_counts : &model->alias_counts};
    mote_begin_frame(lowering, mote_new(heap, sizeof(Frame)), NULL);
    // This placeholder serves until begin_stage sets the key. It varies by element, so a random number is rejected in a
    // constant or a count.
    lowering->random_key = mote_input(ir, MOTE_INT, mote_operand(MOTE_SPACE_LOCAL, MOTE_MAX_LOCALS));
    return lowering;
}

// Counts

// Lowers the setting `iterations` or `times`. It gives the setting's default if that is absent or wrong.
static Node *lower_count(Lowering *lowering, const Syntax *owner, const char *name) {
    IrGraph *ir = lowering->ir;

    const Syntax *syntax = mote_find_argument(owner, name);
    Value count = syntax ? mote_lower_as(lowering, syntax, mote_ints(1)) : MOTE_NO_VALUE;
    if (mote_is_value(count) && count.parts[0]->region != &ir->setup) {
        count = mote_report_invalid(lowering->compiler, syntax->location,
                                    "'%s' must follow from User, System, Emitter and Engine values alone, with no loop",
                                    name);
    }
    return mote_is_value(count) ? count.parts[0] : mote_int(ir, (int32_t)mote_find_setting(name)->default_value);
}

void mote_lower_counts(Lowering *lowering) {
    IrGraph *ir = lowering->ir;
    const Stage *stage = lowering->stage;
    if (stage->record->kind != MOTE_STAGE_SIMULATION || !stage->syntax) {
        return;
    }
    // Only the setup can give a count, so counts are hoisted in any mode.
    ir->optimizes = lowering->in_count = true;
    ir->counts[0] = lower_count(lowering, stage->syntax, "iterations");
    ir->counts[1] = stage->repeat ? lower_count(lowering, stage->repeat, "times") : NULL;
    ir->optimizes = lowering->in_count = false;
}

// The prologue

static MoteRendererKind renderer_kind(const Lowering *lowering) {
    return lowering->model->effect->renderers[lowering->stage->record->renderer].kind;
}

// A render program applies the owner's rotation and largest scale. What remains of an uneven or negative scale cannot
// be expressed in the streams, so packing applies it: see backends/packing/owner.h.
static Value attribute_in_world(Lowering *lowering, MoteAttributeId id) {
    IrGraph *ir = lowering->ir;
    Value value = mote_read_builtin(lowering, id);
    if (!lowering->stage->emitter->record->local_space) {
        return value;
    }
    Pose pose = mote_owner_pose(lowering);
    bool has_largest = lowering->model->effect->version > MOTE_FIRST_VERSION;
    Value largest = mote_engine_input(lowering, MOTE_ENGINE_LARGEST_SCALE);
    switch (id) {
    case MOTE_ATTRIBUTE_POSITION:
        value = mote_rotate(ir, pose.rotation, mote_vec_op(ir, MOTE_OP_mul, value, pose.scale));
        return mote_vec_op(ir, MOTE_OP_add, value, pose.position);
    case MOTE_ATTRIBUTE_VELOCITY:
        return mote_rotate(ir, pose.rotation, mote_vec_op(ir, MOTE_OP_mul, value, pose.scale));
    case MOTE_ATTRIBUTE_AXIS: // That of a light is a direction. Any other is a normal, which packing stretches.
        value = renderer_kind(lowering) == MOTE_RENDER_LIGHTS ? mote_vec_op(ir, MOTE_OP_mul, value, pose.scale) : value;
        return mote_rotate(ir, pose.rotation, value);
    case MOTE_ATTRIBUTE_ORIENTATION: return mote_quaternion_mul(ir, pose.rotation, value);
    case MOTE_ATTRIBUTE_SIZE: return has_largest ? mote_vec_op(ir, MOTE_OP_mul, value, largest) : value;
    case MOTE_ATTRIBUTE_SCALE:
        return mote_vec_op(ir, MOTE_OP_mul, value,
                           has_largest && renderer_kind(lowering) == MOTE_RENDER_MESHES ? largest : pose.scale);
    default: return value;
    }
}

static bool is_stream(const Lowering *lowering, const Variable *stream, MoteRendererKind kind, const char *name) {
    return renderer_kind(lowering) == kind && mote_streq(stream->name, name);
}

Value mote_stream_default(Lowering *lowering, const Variable *stream) {
    IrGraph *ir = lowering->ir;
    if (stream == lowering->stage->visible) {
        return mote_scalar(mote_bool(ir, true));
    }
    if (is_stream(lowering, stream, MOTE_RENDER_LIGHTS, "Radius") ||
        is_stream(lowering, stream, MOTE_RENDER_DECALS, "Depth")) {
        return mote_scalar(attribute_in_world(lowering, MOTE_ATTRIBUTE_SIZE).parts[0]);
    }
    if (is_stream(lowering, stream, MOTE_RENDER_LIGHTS, "Intensity")) {
        return mote_scalar(attribute_in_world(lowering, MOTE_ATTRIBUTE_COLOR).parts[3]);
    }
    if (is_stream(lowering, stream, MOTE_RENDER_LIGHTS, "Cone")) {
        Node *half_turn = mote_constant(ir, MOTE_FLOAT, bits_of(3.14159265F));
        return (Value){stream->type, {half_turn, half_turn}};
    }
    Value value = stream->builtin ? attribute_in_world(lowering, stream->builtin->id) : mote_zero(ir, stream->type);
    value.type = stream->type; // A light's Color has no alpha.
    return value;
}

bool mote_stream_is_input(const Lowering *lowering, const Variable *stream) {
    return is_stream(lowering, stream, MOTE_RENDER_RIBBONS, "U");
}

static void init_streams(Lowering *lowering) {
    List streams = lowering->stage->streams.all;
    for (uint32_t i = 0; i < streams.count; i++) {
        Variable *stream = streams.items[i];
        MoteOperand first = mote_operand(MOTE_SPACE_OUTPUT, stream->slot);
        mote_init_variable(lowering, stream,
                           mote_stream_is_input(lowering, stream) ? mote_inputs(lowering->ir, stream->type, first)
                                                                  : mote_stream_default(lowering, stream));
    }
}

// Sets the stored copies of the kinds from `first` on. particle_spawn sets both, and particle_update only Previous.
static void update_copies(Lowering *lowering, CopyKind first) {
    List attributes = lowering->stage->emitter->attributes;
    for (uint32_t i = 0; i < attributes.count; i++) {
        Variable *original = attributes.items[i];
        for (uint32_t copy_kind = first; copy_kind < COPY_KIND_COUNT; copy_kind++) {
            Variable *copy = original->copies[copy_kind];
            if (!copy || !copy->is_stored) {
                continue;
            }
            Value value = mote_read_attribute(lowering, original);
            for (uint32_t part = 0; part < value.type.width; part++) {
                value.parts[part] = mote_append_op(lowering->ir, MOTE_OP_mov, 0, value.parts[part], NULL);
            }
            mote_init_variable(lowering, copy, value);
        }
    }
}

static void advance_age(Lowering *lowering) {
    Variable *age = &lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_AGE];
    if (age->is_stored) {
        Value before = mote_read_attribute(lowering, age);
        Value step = mote_engine_input(lowering, MOTE_ENGINE_DELTA_TIME);
        mote_write_vector(lowering, age->ssa, mote_vec_op(lowering->ir, MOTE_OP_add, before, step));
    }
}

static void init_at_birth(Lowering *lowering, MoteAttributeId id) {
    Variable *attribute = &lowering->stage->emitter->builtins[id];
    mote_init_variable(lowering, attribute, mote_birth_value(lowering, attribute));
}

static void begin_stage(Lowering *lowering) {
    lowering->random_key = mote_stage_random_key(lowering);
    if (mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN) {
        init_at_birth(lowering, MOTE_ATTRIBUTE_POSITION);
        init_at_birth(lowering, MOTE_ATTRIBUTE_TELEPORTS);
    } else if (mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_UPDATE) {
        update_copies(lowering, COPY_PREVIOUS);
        advance_age(lowering);
    } else if (mote_stage_kind(lowering) == MOTE_STAGE_RENDER) {
        init_streams(lowering);
    }
}

// The epilogue

// Stores the variables that the stage has touched. Only attributes and render streams can lack storage.
static void store_all(Lowering *lowering, List variables, MoteSpace space) {
    for (uint32_t i = 0; i < variables.count; i++) {
        const Variable *variable = variables.items[i];
        bool needs_store =
            variable->generation == lowering->generation && (variable->is_stored || !mote_over_particles(lowering));
        for (uint32_t part = 0; needs_store && part < variable->type.width; part++) {
            mote_store(lowering->ir, mote_operand(space, variable->slot + part), variable->ssa[part].value);
        }
    }
}

static void kill_if_dead(Lowering *lowering) {
    IrGraph *ir = lowering->ir;
    Node *dead = lowering->killed.value;
    // A particle that outlived particle_update cannot expire in a simulation stage that does not touch its lifetime.
    bool lifetime_is_unchanged =
        mote_stage_kind(lowering) == MOTE_STAGE_SIMULATION &&
        lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_LIFETIME].generation != lowering->generation;
    if (!lifetime_is_unchanged) {
        dead = mote_apply(ir, MOTE_OP_or, dead, mote_has_expired(lowering));
    }
    if (!mote_is_bits(dead, 0)) {
        mote_append_op(ir, MOTE_OP_kill, 0, dead, NULL);
    }
}

static void end_particle_stage(Lowering *lowering) {
    bool is_birth = mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN;
    if (is_birth) {
        update_copies(lowering, COPY_INITIAL);
    }
    kill_if_dead(lowering);
    List attributes = lowering->stage->emitter->attributes;
    for (uint32_t i = 0; is_birth && i < attributes.count; i++) {
        mote_attribute_ssa(lowering, attributes.items[i]); // A newborn stores even the attributes that it never named.
    }
    store_all(lowering, attributes, MOTE_SPACE_ELEMENT);
}

static void end_stage(Lowering *lowering) {
    const Stage *stage = lowering->stage;
    lowering->ir->origin = NULL;
    if (mote_stage_kind(lowering) == MOTE_STAGE_RENDER) {
        store_all(lowering, stage->streams.all, MOTE_SPACE_OUTPUT);
    } else if (mote_over_particles(lowering)) {
        end_particle_stage(lowering);
    } else if (stage->table) {
        store_all(lowering, stage->table->columns.all, MOTE_SPACE_ELEMENT);
    } else if (stage->emitter) {
        store_all(lowering, stage->emitter->values.all, MOTE_SPACE_EMITTER);
    } else {
        store_all(lowering, lowering->model->system.all, MOTE_SPACE_SYSTEM);
    }
}

IrGraph *mote_lower_stage(Model *model, Stage *stage) {
    Lowering *lowering = mote_begin_lowering(model, stage);
    mote_lower_counts(lowering);
    assert(!lowering->ir->optimizes);
    begin_stage(lowering);
    if (stage->syntax) {
        mote_lower_block(lowering, stage->syntax->body);
    }
    mote_send_deferred_emits(lowering);
    mote_check_source_space(lowering);
    mote_precede_teleport(lowering);
    end_stage(lowering);
    assert(lowering->ir->region == &lowering->ir->body && lowering->scope.count == 0 && lowering->call_depth == 0);
    return lowering->ir;
}
