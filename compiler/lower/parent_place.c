// Tells a child that uses SourceLocation where its parent was. That module reads some Source.Builtin values, and the
// stock module `locate_parent`, inlined here, computes them in the parent.
//
// Where a particle was when it expired depends on how it moves in that step, and the statements that move it may stand
// below the `emit`. So in a stage where particles expire, such an `emit` only notes its values, and is sent when the
// stage ends. That applies to all of the stage's events for the same child, so they keep their order.
#include "compiler/lower/lower.h"

// An `emit` that waits for the end of the stage. The SSA variables carry values out of the branches around it.
typedef struct DeferredEmit {
    const Table *child;
    const MoteSourceLine *origin;
    SsaVariable *is_reached;
    SsaVariable *count;
    SsaVariable *position;
    List payload; // An SSA variable for each slot.
} DeferredEmit;

// The payload

// Whether the child reads the parent's place, and `given`, the arguments of an `emit` in assembly, leaves it out.
static bool needs_place(const Lowering *lowering, const Table *child, const Syntax *given) {
    return lowering->model->effect->version > 1 && child->record->kind == MOTE_TABLE_EMITTER &&
           mote_find_variable(&child->emitter->source, MOTE_WORLD_POSITION) &&
           !mote_find_argument(given, MOTE_WORLD_POSITION);
}

static void fill_in_place(Lowering *lowering, const Table *child, Value position, Node *has_expired, List payload) {
    Node *to_local = mote_bool(lowering->ir, child->emitter->record->local_space);
    mote_inline_stock_module(lowering, "locate_parent",
                             (Value[]){position, mote_scalar(has_expired), mote_scalar(to_local)});
    List fields = child->emitter->source.all;
    uint32_t slot = 0;
    for (uint32_t i = 0; i < fields.count; i++) {
        const Variable *field = fields.items[i];
        const char *name = mote_strip_prefix(field->name, "Builtin");
        Value value = name ? mote_stock_output(lowering, "locate_parent", name) : MOTE_NO_VALUE;
        for (uint32_t part = 0; mote_type_equal(value.type, field->type) && part < value.type.width; part++) {
            assert(slot + part < payload.count);
            payload.items[slot + part] = value.parts[part];
        }
        slot += field->type.width;
    }
}

void mote_add_parent_place(Lowering *lowering, const Table *child, const Syntax *given, List payload) {
    if (needs_place(lowering, child, given)) {
        const Syntax *argument = mote_find_argument(given, "Position");
        Value position = argument ? mote_lower_expression(lowering, argument) : MOTE_NO_VALUE;
        if (!mote_type_equal(position.type, mote_floats(3))) {
            position = mote_read_builtin(lowering, MOTE_ATTRIBUTE_POSITION);
        }
        fill_in_place(lowering, child, position, mote_bool(lowering->ir, false), payload);
    }
}

// Deferring

// Returns SSA variables that have `value` at the end of the stage, for the particles that reach this point.
static SsaVariable *keep(Lowering *lowering, Value value) {
    IrGraph *ir = lowering->ir;
    Value elsewhere = mote_zero(ir, value.type);
    for (uint32_t part = 0; part < value.type.width; part++) {
        bool is_in_branch = value.parts[part]->region->depth > ir->body.depth;
        elsewhere.parts[part] = is_in_branch ? elsewhere.parts[part] : value.parts[part];
    }
    SsaVariable *ssa = mote_new_vector(lowering, &ir->body, elsewhere);
    mote_write_vector(lowering, ssa, value);
    return ssa;
}

bool mote_defer_emit(Lowering *lowering, const Table *child, const Syntax *given, Node *count, List payload) {
    if (!needs_place(lowering, child, given) || mote_stage_kind(lowering) != MOTE_STAGE_PARTICLE_UPDATE ||
        !lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_LIFETIME].is_stored) {
        return false;
    }
    IrGraph *ir = lowering->ir;
    DeferredEmit emit = {.child = child, .origin = ir->origin};
    emit.is_reached = mote_new_vector(lowering, &ir->body, mote_scalar(mote_bool(ir, false)));
    mote_write_ssa(ir, emit.is_reached, mote_bool(ir, true));
    emit.count = keep(lowering, mote_scalar(count));
    emit.position = keep(lowering, mote_read_builtin(lowering, MOTE_ATTRIBUTE_POSITION));
    for (uint32_t slot = 0; slot < payload.count; slot++) {
        mote_push(lowering->heap, &emit.payload, keep(lowering, mote_scalar(payload.items[slot])));
    }
    mote_push(lowering->heap, &lowering->deferred_emits, mote_copy(lowering->heap, &emit, sizeof emit));
    return true;
}

void mote_send_deferred_emits(Lowering *lowering) {
    IrGraph *ir = lowering->ir;
    for (uint32_t i = 0; i < lowering->deferred_emits.count; i++) {
        const DeferredEmit *emit = lowering->deferred_emits.items[i];
        ir->origin = emit->origin;
        mote_begin_if(ir, mote_read_ssa(ir, emit->is_reached));
        List payload = {0};
        for (uint32_t slot = 0; slot < emit->payload.count; slot++) {
            mote_push(lowering->heap, &payload, mote_read_ssa(ir, emit->payload.items[slot]));
        }
        Value position = mote_read_vector(lowering, emit->position, mote_floats(3));
        fill_in_place(lowering, emit->child, position, mote_has_expired(lowering), payload);
        mote_append_event(lowering, MOTE_OP_emit, emit->child, mote_read_ssa(ir, emit->count), payload);
        mote_end_if(ir);
    }
}
