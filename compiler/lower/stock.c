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

// is_called_later(Module) is whether the stage uses that module below this point. An earlier pass has counted the
// stage's uses, and a pass that finds more of them is repeated.
static Value is_called_later(Lowering *lowering, const Syntax *module) {
    const UseCount *count = use_count(lowering, module->name);
    return mote_scalar(mote_bool(lowering->ir, count->so_far < count->total));
}

// as_stage_began(Particles.X) is X before this run of the stage, as other particles see it. It needs no stored copy.
static Value as_stage_began(Lowering *lowering, const Syntax *name) {
    NameRef reference = mote_resolve_name(lowering, name, false);
    Value now = mote_read_reference(lowering, reference, name->location);
    if (!mote_is_value(now) || !reference.variable->is_stored ||
        mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN) {
        return now;
    }
    return mote_inputs(lowering->ir, now.type, mote_operand(MOTE_SPACE_ELEMENT, reference.variable->slot));
}

// indexes_own(near) is whether that neighbour table indexes the stage's own emitter.
static Value indexes_own(Lowering *lowering, const Syntax *name) {
    const char *rest = NULL;
    const Table *table = mote_table_named(lowering, name, &rest);
    return mote_scalar(mote_bool(lowering->ir, table && table->emitter == lowering->stage->emitter));
}

bool mote_call_stock_function(Lowering *lowering, const Syntax *call, Value *result) {
    static const struct {
        const char *name;
        Value (*lower)(Lowering *lowering, const Syntax *name);
    } functions[] = {
        {"is_called_later", is_called_later}, {"as_stage_began", as_stage_began}, {"indexes_own", indexes_own}};
    for (size_t i = 0; lowering->frame->is_stock && i < sizeof functions / sizeof *functions; i++) {
        if (mote_streq(call->name, functions[i].name)) {
            *result = functions[i].lower(lowering, call->arguments.items[0]);
            return true;
        }
    }
    return false;
}
