// Lowering outside any stage: constants, and functions that nothing calls.
#include "compiler/lower/lower.h"

// One serves a whole pass, since an array can have a million constants. It is of a stage that could read anything.
static Lowering *begin_trial(Model *model, Where where) {
    Heap *heap = &model->compiler->pass;
    if (!model->trial) {
        Stage *stage = mote_new(heap, sizeof *stage);
        *stage = (Stage){.stored = mote_new(heap, sizeof(MoteStage)), .where = where};
        *stage->stored = (MoteStage){.kind = MOTE_STAGE_SIMULATION, .name = ""};
        model->trial = mote_begin_lowering(model, stage);
    }
    model->trial->work = model->trial->graph->node_count = 0;
    model->trial->graph->where = where;
    return model->trial;
}

static Value lower_constant(Model *model, const Syntax *expression, const MoteType *type) {
    Lowering *lowering = model->trial && model->depth > 0 ? model->trial : begin_trial(model, expression->where);
    Frame *asker = lowering->frame;
    Frame frame;
    mote_begin_frame(lowering, &frame, expression);
    Value value = type ? mote_lower_as(lowering, expression, *type) : mote_lower_expression(lowering, expression);
    lowering->frame = asker;
    if (!mote_is_constant_value(value)) {
        mote_error_at(model->compiler, expression->where, "this must be constant: known while compiling, with no loop");
        return MOTE_NO_VALUE;
    }
    return value;
}

Value mote_constant_value(Model *model, const Syntax *expression) { return lower_constant(model, expression, NULL); }

bool mote_constant_words(Model *model, const Syntax *expression, MoteType type, uint32_t *words, size_t stride) {
    Value value = lower_constant(model, expression, &type);
    for (uint32_t i = 0; i < value.type.width; i++) {
        words[i * stride] = value.parts[i]->is.word;
    }
    return mote_is_value(value);
}

bool mote_settle_constant(Model *model, Symbol *constant, Where asker) {
    const Syntax *syntax = constant->syntax;
    if (constant->progress == PROGRESS_BEGUN) {
        mote_error_at(model->compiler, asker, "the constant '%s' depends on itself", syntax->name);
    } else if (constant->progress == PROGRESS_NONE) {
        constant->progress = PROGRESS_BEGUN;
        constant->words = mote_new_array(&model->compiler->lasting, syntax->type.width, sizeof *constant->words);
        bool settled = mote_constant_words(model, syntax->right, syntax->type, constant->words, 1);
        constant->progress = settled ? PROGRESS_DONE : PROGRESS_FAILED;
    }
    return constant->progress == PROGRESS_DONE;
}

void mote_check_function(Model *model, Symbol *function) {
    mote_inline_function(begin_trial(model, function->syntax->where), function, NULL);
}
