// A whole stage: what comes before its statements and after them.
#include "compiler/lower/lower.h"

Lowering *mote_begin_lowering(Model *model, Stage *stage) {
    Compiler *compiler = model->compiler;
    Heap *heap = &compiler->pass;
    Graph *graph = mote_new_graph(compiler, model->effect, stage->stored, stage->where);
    Lowering *lowering = mote_new(heap, sizeof *lowering);
    *lowering = (Lowering){.model = model,
                           .compiler = compiler,
                           .heap = heap,
                           .graph = graph,
                           .stage = stage,
                           .run = ++model->run_count,
                           .use = mote_new(heap, sizeof(Use)),
                           .innermost.region = &graph->body,
                           .killed = mote_cell(&graph->body, mote_bool(graph, false))};
    *lowering->use = (Use){.path = "",
                           .region = &graph->body,
                           .alias_counts = stage->emitter ? &stage->emitter->alias_counts : &model->alias_counts};
    mote_begin_frame(lowering, mote_new(heap, sizeof(Frame)), NULL);
    // Until the stage has its own key: nothing that is drawn from this one is constant, or the same for all elements.
    lowering->random_key = mote_input(graph, MOTE_INT, mote_operand(MOTE_SPACE_LOCAL, MOTE_MAX_LOCALS));
    return lowering;
}

// Counts

static Node *lower_count(Lowering *lowering, const Syntax *owner, const char *name) {
    Graph *graph = lowering->graph;
    const Syntax *syntax = mote_setting(owner, name);
    Value count = syntax ? mote_lower_as(lowering, syntax, mote_ints(1)) : MOTE_NO_VALUE;
    if (!mote_is_value(count)) {
        return mote_int(graph, 1);
    }
    if (count.parts[0]->region != &graph->setup) {
        mote_error_at(lowering->compiler, syntax->where,
                      "'%s' must follow from User, System, Emitter and Engine values alone, with no loop", name);
        return mote_int(graph, 1);
    }
    return count.parts[0];
}

void mote_lower_counts(Lowering *lowering) {
    Graph *graph = lowering->graph;
    const Stage *stage = lowering->stage;
    if (stage->stored->kind != MOTE_STAGE_SIMULATION || !stage->syntax) {
        return;
    }
    // Only the setup can give a count, so these are hoisted in any mode.
    graph->optimizes = lowering->in_count = true;
    graph->counts[0] = lower_count(lowering, stage->syntax, "iterations");
    graph->counts[1] = stage->repeat ? lower_count(lowering, stage->repeat, "times") : NULL;
    graph->optimizes = lowering->in_count = false;
}

// Before the statements

Value mote_stream_default(Lowering *lowering, const Variable *stream) {
    Graph *graph = lowering->graph;
    if (!stream->builtin) {
        return mote_zero(graph, stream->type);
    }
    Value value = mote_read_builtin(lowering, stream->builtin->id);
    if (!lowering->stage->emitter->stored->local_space) {
        return value;
    }
    Pose pose = mote_owner_pose(lowering);
    switch (stream->builtin->id) {
    case MOTE_ATTRIBUTE_POSITION:
        value = mote_rotate(graph, pose.rotation, mote_each(graph, MOTE_OP_mul, value, pose.scale));
        return mote_each(graph, MOTE_OP_add, value, pose.position);
    case MOTE_ATTRIBUTE_VELOCITY:
        return mote_rotate(graph, pose.rotation, mote_each(graph, MOTE_OP_mul, value, pose.scale));
    case MOTE_ATTRIBUTE_AXIS: return mote_rotate(graph, pose.rotation, value);
    case MOTE_ATTRIBUTE_ORIENTATION: return mote_quaternion_mul(graph, pose.rotation, value);
    case MOTE_ATTRIBUTE_SCALE: return mote_each(graph, MOTE_OP_mul, value, pose.scale);
    default: return value;
    }
}

bool mote_stream_is_given(const Lowering *lowering, const Variable *stream) {
    const MoteRenderer *renderer = &lowering->model->effect->renderers[lowering->stage->stored->renderer];
    return renderer->kind == MOTE_RENDER_RIBBONS && mote_same(stream->name, "U");
}

static void start_streams(Lowering *lowering) {
    List streams = lowering->stage->streams.all;
    for (uint32_t i = 0; i < streams.count; i++) {
        Variable *stream = streams.items[i];
        mote_start_variable(
            lowering, stream,
            mote_stream_is_given(lowering, stream)
                ? mote_inputs(lowering->graph, stream->type, mote_operand(MOTE_SPACE_OUTPUT, stream->slot))
                : mote_stream_default(lowering, stream));
    }
}

// A newborn gets both of its copies, and a step renews just the Previous one.
static void take_copies(Lowering *lowering, Modifier first) {
    List attributes = lowering->stage->emitter->attributes;
    for (uint32_t i = 0; i < attributes.count; i++) {
        Variable *original = attributes.items[i];
        for (uint32_t modifier = first; modifier < MODIFIER_COUNT; modifier++) {
            Variable *copy = original->copies[modifier];
            if (!copy || !copy->stored) {
                continue;
            }
            Value value = mote_read_attribute(lowering, original);
            for (uint32_t part = 0; part < value.type.width; part++) {
                value.parts[part] = mote_perform(lowering->graph, MOTE_OP_mov, 0, value.parts[part], NULL);
            }
            mote_start_variable(lowering, copy, value);
        }
    }
}

static void age(Lowering *lowering) {
    Variable *age = &lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_AGE];
    if (age->stored) {
        Value before = mote_read_attribute(lowering, age);
        Value step = mote_engine_input(lowering, MOTE_ENGINE_DELTA_TIME);
        mote_write_cells(lowering, age->cells, mote_each(lowering->graph, MOTE_OP_add, before, step));
    }
}

static void begin_stage(Lowering *lowering) {
    lowering->random_key = mote_stage_random_key(lowering);
    if (mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN) {
        Variable *position = &lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_POSITION];
        mote_start_variable(lowering, position, mote_birth_value(lowering, position));
    } else if (mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_UPDATE) {
        take_copies(lowering, MODIFIER_PREVIOUS);
        age(lowering);
    } else if (mote_stage_kind(lowering) == MOTE_STAGE_RENDER) {
        start_streams(lowering);
    }
}

// After the statements

static void store_variable(Lowering *lowering, const Variable *variable, MoteSpace space) {
    for (uint32_t i = 0; variable->run == lowering->run && i < variable->type.width; i++) {
        mote_store(lowering->graph, mote_operand(space, variable->slot + i), variable->cells[i].value);
    }
}

static void store_all(Lowering *lowering, List variables, MoteSpace space) {
    for (uint32_t i = 0; i < variables.count; i++) {
        const Variable *variable = variables.items[i];
        if (variable->stored || space != MOTE_SPACE_OUTPUT) {
            store_variable(lowering, variable, space);
        }
    }
}

static void remove_the_dead(Lowering *lowering) {
    Graph *graph = lowering->graph;
    Node *dead = lowering->killed.value;
    // Whoever was within its lifetime after particle_update still is, unless a stage changes that.
    bool lifetime_stands = mote_stage_kind(lowering) == MOTE_STAGE_SIMULATION &&
                           lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_LIFETIME].run != lowering->run;
    if (!lifetime_stands) {
        dead = mote_apply(graph, MOTE_OP_or, dead, mote_has_expired(lowering));
    }
    if (!mote_is_bits(dead, 0)) {
        mote_perform(graph, MOTE_OP_kill, 0, dead, NULL);
    }
}

static void end_particle_stage(Lowering *lowering) {
    bool is_birth = mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN;
    if (is_birth) {
        take_copies(lowering, MODIFIER_INITIAL);
    }
    remove_the_dead(lowering);
    List attributes = lowering->stage->emitter->attributes;
    for (uint32_t i = 0; i < attributes.count; i++) {
        Variable *attribute = attributes.items[i];
        if (attribute->stored && is_birth) {
            mote_attribute_cells(lowering, attribute);
        }
        if (attribute->stored) {
            store_variable(lowering, attribute, MOTE_SPACE_ELEMENT);
        }
    }
}

static void end_stage(Lowering *lowering) {
    const Stage *stage = lowering->stage;
    lowering->graph->place = NULL;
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

Graph *mote_lower_stage(Model *model, Stage *stage) {
    Lowering *lowering = mote_begin_lowering(model, stage);
    mote_lower_counts(lowering);
    begin_stage(lowering);
    if (stage->syntax) {
        mote_lower_block(lowering, stage->syntax->body);
    }
    end_stage(lowering);
    return lowering->graph;
}
