// Lowering outside any stage, for constant expressions and for functions that nothing calls. An expression is constant
// if lowering folds it to constants, so there is no separate evaluator.
#include "compiler/lower/lower.h"

// Returns the context for constants. One context serves a whole pass, since an array can have a million constants. It
// poses as a simulation stage, which may read any table.
static Lowering *begin_constant_lowering(Model *model, SourceLocation location) {
    Heap *heap = &model->compiler->pass_heap;
    if (!model->constant_lowering) {
        Stage *stage = mote_new(heap, sizeof *stage);
        *stage = (Stage){.record = mote_new(heap, sizeof(MoteStage)), .location = location};
        *stage->record = (MoteStage){.kind = MOTE_STAGE_SIMULATION, .name = ""};
        model->constant_lowering = mote_begin_lowering(model, stage);
    }
    model->constant_lowering->work = model->constant_lowering->ir->node_count = 0;
    model->constant_lowering->ir->location = location;
    return model->constant_lowering;
}

Value mote_lower_constant(Model *model, const Syntax *expression, const MoteType *type) {
    Lowering *lowering = model->constant_lowering && model->depth > 0
                             ? model->constant_lowering
                             : begin_constant_lowering(model, expression->location);
    Frame *requester = lowering->frame;
    Frame frame;
    mote_begin_frame(lowering, &frame, expression);
    Value value = type ? mote_lower_as(lowering, expression, *type) : mote_lower_expression(lowering, expression);
    lowering->frame = requester;
    if (!mote_is_constant_value(value)) {
        return mote_report_invalid(model->compiler, expression->location,
                                   "this must be constant: known while compiling, with no loop");
    }
    return value;
}

MoteType mote_evaluate_constant(Model *model, const Syntax *expression, const MoteType *type, uint32_t *words,
                                size_t stride) {
    Value value = mote_lower_constant(model, expression, type);
    for (uint32_t i = 0; i < value.type.width; i++) {
        words[i * stride] = value.parts[i]->key.word;
    }
    return value.type;
}

void mote_check_function(Model *model, Symbol *function) {
    mote_inline_function(begin_constant_lowering(model, function->syntax->location), function, NULL);
}
