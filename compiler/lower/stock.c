// The intrinsics with which the stock modules ask about the stage that uses them. An effect's own code cannot call
// them.
#include "compiler/lower/lower.h"

// The uses of one stock module in one stage.
typedef struct UseCount {
    uint32_t total;  // The most uses that any pass has found.
    uint32_t so_far; // The uses up to this point. It is valid only for the Lowering of `generation`.
    uint32_t generation;
} UseCount;

static UseCount *use_count(Lowering *lowering, const char *module) {
    Heap *heap = &lowering->compiler->heap;
    void **entry = mote_name_entry(heap, &lowering->stage->stock_uses, module);
    UseCount *count = *entry = *entry ? *entry : mote_new(heap, sizeof *count);
    count->so_far = count->generation == lowering->generation ? count->so_far : 0;
    count->generation = lowering->generation;
    return count;
}

void mote_count_stock_use(Lowering *lowering, const char *module) {
    UseCount *count = use_count(lowering, module);
    if (++count->so_far > count->total) {
        count->total = count->so_far;
        lowering->model->stock_use_count++;
        lowering->model->declared_more = true;
    }
}

typedef bool StageFilter(const MoteStage *stage, const MoteStage *own);

// Whether any stage over this emitter's particles that passes the filter uses the module.
static Value is_called_in(Lowering *lowering, const Syntax *module, StageFilter *filter) {
    List stages = lowering->model->stages;
    bool is_called = false;
    for (uint32_t i = 0; !is_called && i < stages.count; i++) {
        const Stage *stage = stages.items[i];
        bool is_candidate = stage->table == lowering->stage->table && filter(stage->record, lowering->stage->record);
        const UseCount *count = is_candidate ? mote_find_name(&stage->stock_uses, module->name) : NULL;
        is_called = count && count->total > 0;
    }
    return mote_scalar(mote_bool(lowering->ir, is_called));
}

static bool is_simulation(const MoteStage *stage, const MoteStage *own) {
    (void)own;
    return stage->kind == MOTE_STAGE_SIMULATION;
}

// An emitter's records are in the order in which its stages run.
static bool runs_earlier(const MoteStage *stage, const MoteStage *own) {
    return stage->kind != MOTE_STAGE_PARTICLE_SPAWN && stage < own;
}

// is_called_in_simulation(Module) is whether a simulation stage over this emitter's particles uses that module.
static Value is_called_in_simulation(Lowering *lowering, List arguments) {
    return is_called_in(lowering, arguments.items[0], is_simulation);
}

// is_called_in_earlier_stage(Module) is whether particle_update or a simulation stage uses it before this stage runs.
static Value is_called_in_earlier_stage(Lowering *lowering, List arguments) {
    return is_called_in(lowering, arguments.items[0], runs_earlier);
}

// is_stage(particle_update) is whether this is that fixed stage.
static Value is_stage(Lowering *lowering, List arguments) {
    const MoteStage *stage = lowering->stage->record;
    const Syntax *name = arguments.items[0];
    return mote_scalar(
        mote_bool(lowering->ir, stage->kind != MOTE_STAGE_SIMULATION && mote_streq(stage->name, name->name)));
}

// is_called_later(Module) is whether the stage uses that module below this point. An earlier pass has counted the
// stage's uses, and a pass that finds more of them is repeated.
static Value is_called_later(Lowering *lowering, List arguments) {
    const Syntax *module = arguments.items[0];
    const UseCount *count = use_count(lowering, module->name);
    return mote_scalar(mote_bool(lowering->ir, count->so_far < count->total));
}

// as_stage_began(Particles.X) is X before this run of the stage, as other particles see it. It needs no stored copy.
static Value as_stage_began(Lowering *lowering, List arguments) {
    const Syntax *name = arguments.items[0];
    NameRef reference = mote_resolve_name(lowering, name, false);
    Value now = mote_read_reference(lowering, reference, name->location);
    if (!mote_is_value(now) || !reference.variable->is_stored ||
        mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN) {
        return now;
    }
    return mote_inputs(lowering->ir, now.type, mote_operand(MOTE_SPACE_ELEMENT, reference.variable->slot));
}

// is_stored(Particles.X) is whether that attribute has storage. Asking does not give it any.
static Value is_stored(Lowering *lowering, List arguments) {
    const Variable *attribute = mote_resolve_name(lowering, arguments.items[0], false).variable;
    return mote_scalar(mote_bool(lowering->ir, attribute && attribute->is_stored));
}

// indexes_own(near) is whether that neighbour table indexes the stage's own emitter.
static Value indexes_own(Lowering *lowering, List arguments) {
    const Syntax *name = arguments.items[0];
    const char *rest = NULL;
    const Table *table = mote_table_named(lowering, name, &rest);
    return mote_scalar(mote_bool(lowering->ir, table && table->emitter == lowering->stage->emitter));
}

// owner_to_world(point, fraction) takes a point out of the owner's space, as that is at a fraction of the step.
static Value owner_to_world(Lowering *lowering, List arguments) {
    IrGraph *ir = lowering->ir;
    Value point = mote_lower_as(lowering, arguments.items[0], mote_floats(3));
    Value fraction = mote_lower_as(lowering, arguments.items[1], mote_floats(1));
    if (!mote_is_value(point) || !mote_is_value(fraction)) {
        return MOTE_NO_VALUE;
    }
    Pose pose = mote_owner_pose_at(lowering, fraction.parts[0]);
    Value offset = mote_rotate(ir, pose.rotation, mote_vec_op(ir, MOTE_OP_mul, point, pose.scale));
    return mote_vec_op(ir, MOTE_OP_add, pose.position, offset);
}

// can_recall(value) is whether last_step knows the past of any component.
static Value can_recall(Lowering *lowering, List arguments) {
    Value value = mote_lower_expression(lowering, arguments.items[0]);
    return mote_scalar(mote_bool(lowering->ir, mote_can_recall(lowering, value)));
}

// last_step(value) is what those floats were in the last step, or zero before the first. A component that is constant,
// or that may differ between particles, is returned as it is.
static Value last_step(Lowering *lowering, List arguments) {
    return mote_recall(lowering, mote_lower_expression(lowering, arguments.items[0]));
}

// seconds_held(value, last_step(value)) is how long the value had gone unchanged before this step.
static Value seconds_held(Lowering *lowering, List arguments) {
    Value value = mote_lower_expression(lowering, arguments.items[0]);
    return mote_scalar(mote_seconds_held(lowering, value, mote_lower_expression(lowering, arguments.items[1])));
}

// rarely(test) is the test. An `if` on it keeps its work to itself, even what all particles share.
static Value rarely(Lowering *lowering, List arguments) {
    return mote_scalar(mote_lower_condition(lowering, arguments.items[0]));
}

// is_zero(x) is whether that float is the constant +0.
static Value is_zero(Lowering *lowering, List arguments) {
    Value value = mote_lower_as(lowering, arguments.items[0], mote_floats(1));
    return mote_scalar(mote_bool(lowering->ir, mote_is_value(value) && mote_is_bits(value.parts[0], 0)));
}

bool mote_call_stock_function(Lowering *lowering, const Syntax *call, Value *result) {
    static const struct {
        const char *name;
        Value (*lower)(Lowering *lowering, List arguments);
    } functions[] = {{"is_called_later", is_called_later},
                     {"as_stage_began", as_stage_began},
                     {"is_stored", is_stored},
                     {"indexes_own", indexes_own},
                     {"is_called_in_simulation", is_called_in_simulation},
                     {"is_called_in_earlier_stage", is_called_in_earlier_stage},
                     {"is_stage", is_stage},
                     {"can_recall", can_recall},
                     {"last_step", last_step},
                     {"seconds_held", seconds_held},
                     {"owner_to_world", owner_to_world},
                     {MOTE_RARELY, rarely},
                     {"is_zero", is_zero}};
    for (size_t i = 0; lowering->frame->is_stock && i < sizeof functions / sizeof *functions; i++) {
        if (mote_streq(call->name, functions[i].name)) {
            *result = functions[i].lower(lowering, call->arguments);
            return true;
        }
    }
    return false;
}
