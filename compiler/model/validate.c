// Counts the facts in the model independently of the flags that lowering sets, and checks the flags against them.
#include "compiler/model/validate.h"

#include <assert.h>

#ifdef NDEBUG

void mote_validate_pass(const Model *model, PassBound *bound) {
    (void)model;
    (void)bound;
}

#else

static uint64_t count_stored(List variables) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < variables.count; i++) {
        count += ((const Variable *)variables.items[i])->is_stored;
    }
    return count;
}

static uint64_t count_declarations(const Model *model) {
    uint64_t count = (uint64_t)model->system.all.count + model->stock_use_count;
    for (uint32_t i = 0; i < model->tables.count; i++) {
        List columns = ((const Table *)model->tables.items[i])->columns.all;
        for (uint32_t j = 0; j < columns.count; j++) {
            count += !((const Variable *)columns.items[j])->is_optional;
        }
    }
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        const Emitter *emitter = model->emitters.items[i];
        count += emitter->values.all.count + emitter->declared_source.all.count + emitter->parents.count;
    }
    for (uint32_t i = 0; i < model->stages.count; i++) {
        const Stage *stage = model->stages.items[i];
        count += stage->transients.all.count + stage->locals.all.count + stage->setup_locals.all.count +
                 stage->outputs.all.count + stage->streams.all.count + count_stored(stage->streams.all);
    }
    return count;
}

static uint64_t count_needs(const Model *model) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        const Emitter *emitter = model->emitters.items[i];
        count += emitter->source.all.count + count_stored(emitter->attributes);
        for (uint32_t j = 0; j < emitter->attributes.count; j++) {
            count += ((const Variable *)emitter->attributes.items[j])->is_named;
        }
    }
    return count;
}

void mote_validate_pass(const Model *model, PassBound *bound) {
    uint64_t declarations = count_declarations(model);
    uint64_t needs = count_needs(model);
    assert(declarations >= bound->declaration_count + model->declared_more);
    assert(needs >= bound->need_count + model->needs_more);
    bound->pass_count++;
    bound->declaration_count = declarations;
    bound->need_count = model->declared_more ? 0 : needs;
    bound->max_need_count = needs > bound->max_need_count ? needs : bound->max_need_count;
    assert(bound->pass_count <= (declarations + 1) * (bound->max_need_count + 1));
}

#endif
