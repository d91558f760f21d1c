// The stages of an effect, in the order in which they are stored, with their renderers and listeners.
#include <stdlib.h>

#include "compiler/model/model.h"

static const char *const NO_SETTINGS[] = {NULL};

static Stage *add_stage(Model *model, MoteStageKind kind, Emitter *emitter, const Syntax *syntax, Where otherwise) {
    Heap *heap = &model->compiler->lasting;
    MoteEffect *effect = model->effect;
    Stage *stage = mote_new(heap, sizeof *stage);
    *stage = (Stage){.syntax = syntax, .where = syntax ? syntax->where : otherwise, .emitter = emitter};
    if (effect->stage_count == MOTE_MAX_DECLARATIONS) {
        mote_fatal_at(model->compiler, stage->where, "more stages than the limit of %d, at four or more an emitter",
                      MOTE_MAX_DECLARATIONS);
    }
    stage->table = kind > MOTE_STAGE_EMITTER_UPDATE ? emitter->table : NULL;
    stage->stored = &effect->stages[effect->stage_count++];
    *stage->stored =
        (MoteStage){.kind = kind,
                    .name = kind == MOTE_STAGE_SIMULATION ? syntax->name : mote_word(MOTE_WORDS_STAGE, kind),
                    .emitter = emitter ? emitter->table->stored->emitter : MOTE_NONE,
                    .table = stage->table ? stage->table->index : MOTE_NONE};
    mote_push(heap, &model->stages, stage);
    return stage;
}

static void add_fixed_stage(Model *model, MoteStageKind kind, Emitter *emitter, List items, Where otherwise) {
    const Syntax *found = NULL;
    for (uint32_t i = 0; i < items.count; i++) {
        const Syntax *item = items.items[i];
        if (item->kind == SYNTAX_STAGE && item->bits == kind) {
            mote_check_settings(model->compiler, item, NO_SETTINGS);
            if (found) {
                mote_error_at(model->compiler, item->where, "there is already a %s, at %s:%u", item->name,
                              found->where.file->path, found->where.line);
            }
            found = found ? found : item;
        }
    }
    add_stage(model, kind, emitter, found, otherwise);
}

// Simulation stages

static Stage *add_simulation(Model *model, Emitter *emitter, const Syntax *syntax) {
    static const char *const known[] = {"iterations", "over", "once", NULL};
    const MoteStage *earlier = &model->effect->stages[emitter->stored->first_stage + MOTE_FIXED_STAGES];
    for (uint32_t i = 0; i < emitter->stored->simulation_count; i++) {
        if (mote_same(earlier[i].name, syntax->name)) {
            mote_error_at(model->compiler, syntax->where, "this emitter already has a stage '%s'", syntax->name);
        }
    }
    mote_check_settings(model->compiler, syntax, known);
    Stage *stage = add_stage(model, MOTE_STAGE_SIMULATION, emitter, syntax, syntax->where);
    emitter->stored->simulation_count++;
    stage->stored->once = mote_flag_setting(model, syntax, "once", false);
    const Syntax *over = mote_setting(syntax, "over");
    Table *grid = mote_table_setting(model, over, MOTE_TABLE_GRID);
    if (grid && grid->symbol->progress == PROGRESS_DONE) {
        stage->table = grid;
        stage->stored->table = grid->index;
    } else if (over) {
        stage->syntax = NULL; // Its body would only give errors that follow from this one.
    }
    return stage;
}

static void add_repeat(Model *model, Emitter *emitter, const Syntax *repeat) {
    static const char *const known[] = {"times", NULL};
    mote_check_settings(model->compiler, repeat, known);
    for (uint32_t i = 0; i < repeat->items.count; i++) {
        Stage *stage = add_simulation(model, emitter, repeat->items.items[i]);
        stage->repeat = i == 0 ? repeat : NULL;
        stage->stored->repeat_stages = i == 0 ? repeat->items.count : 0;
    }
}

// Renderers

static MoteRendererKind renderer_kind(Compiler *compiler, const Syntax *syntax) {
    Guess guess = {.mistake = syntax->name};
    for (uint32_t kind = 0; mote_word(MOTE_WORDS_RENDERER, kind); kind++) {
        if (mote_same(syntax->name, mote_word(MOTE_WORDS_RENDERER, kind))) {
            return kind;
        }
        mote_guess(&guess, mote_word(MOTE_WORDS_RENDERER, kind));
    }
    guess.nearest = guess.nearest ? guess.nearest : "sprites', 'meshes' or 'ribbons";
    mote_unknown_at(compiler, syntax->where, "kind of render", &guess);
    return MOTE_RENDER_SPRITES;
}

static void settle_flipbook(Model *model, const Syntax *value, uint32_t flipbook[2]) {
    flipbook[0] = flipbook[1] = 1;
    if (value && mote_constant_words(model, value, (MoteType){MOTE_INT, 2}, flipbook, 1)) {
        uint64_t frames = (uint64_t)flipbook[0] * flipbook[1];
        if (frames == 0 || frames > MOTE_MAX_ROWS) {
            mote_error_at(model->compiler, value->where, "a flipbook has from 1 frame to the limit of %d",
                          MOTE_MAX_ROWS);
        }
    }
}

static void add_render(Model *model, Emitter *emitter, const Syntax *syntax) {
    static const char *const known[] = {"blend", "texture", "flipbook", "facing", "sort", "mesh", "material", NULL};
    Compiler *compiler = model->compiler;
    mote_check_settings(compiler, syntax, known);
    Stage *stage = add_stage(model, MOTE_STAGE_RENDER, emitter, syntax, syntax->where);
    emitter->stored->render_count++;
    stage->stored->renderer = model->effect->renderer_count++;
    const Table *texture = mote_table_setting(model, mote_setting(syntax, "texture"), MOTE_TABLE_TEXTURE);
    const Table *mesh = mote_table_setting(model, mote_setting(syntax, "mesh"), MOTE_TABLE_MESH);
    const char *material = mote_string_of(compiler, mote_setting(syntax, "material"));
    MoteRenderer *renderer = &model->effect->renderers[stage->stored->renderer];
    *renderer = (MoteRenderer){.kind = renderer_kind(compiler, syntax),
                               .table = emitter->table->index,
                               .blend = mote_word_setting(compiler, syntax, "blend", MOTE_WORDS_BLEND),
                               .facing = mote_word_setting(compiler, syntax, "facing", MOTE_WORDS_FACING),
                               .sort = mote_word_setting(compiler, syntax, "sort", MOTE_WORDS_SORT),
                               .texture = texture ? texture->index : MOTE_NONE,
                               .mesh = mesh ? mesh->index : MOTE_NONE,
                               .material = material ? material : ""};
    settle_flipbook(model, mote_setting(syntax, "flipbook"), renderer->flipbook);
    emitter->is_sorted_by_age |= renderer->sort == MOTE_SORT_AGE;

    // The streams of its kind come first. The others that start as attributes can be used, but are not packed.
    const MoteVariable *stream = NULL;
    for (uint32_t i = 0; (stream = mote_builtin_stream(renderer->kind, i)) != NULL; i++) {
        mote_add_variable(model, &stage->streams, stream->name, stream->type, syntax->where)->stored = true;
    }
    for (uint32_t id = 0; id <= MOTE_ATTRIBUTE_AXIS; id++) {
        const MoteAttribute *attribute = mote_attribute(id);
        Variable *known_stream = mote_find_variable(&stage->streams, attribute->name);
        if (!known_stream && id != MOTE_ATTRIBUTE_RIBBON && id != MOTE_ATTRIBUTE_MASS) {
            known_stream = mote_add_variable(model, &stage->streams, attribute->name, attribute->type, syntax->where);
        }
        if (known_stream) {
            known_stream->builtin = attribute;
        }
    }
}

// Emitters

static void add_listener(Model *model, Emitter *emitter, const Syntax *syntax) {
    static const char *const known[] = {"births", NULL};
    MoteEmitter *stored = emitter->stored;
    Syntax name = {.kind = SYNTAX_NAME, .where = syntax->where, .name = syntax->name};
    mote_check_settings(model->compiler, syntax, known);
    const Table *event = mote_table_setting(model, &name, MOTE_TABLE_EVENT);
    uint32_t births = mote_count_setting(model, syntax, "births", 1, INT32_MAX);
    if (event) {
        stored->listeners =
            mote_grow(&model->compiler->lasting, stored->listeners, stored->listener_count, sizeof *stored->listeners);
        stored->listeners[stored->listener_count++] = (MoteListener){event->index, births};
    }
}

static int compare_places(const void *first, const void *second) {
    const Stage *a = *(const Stage *const *)first;
    const Stage *b = *(const Stage *const *)second;
    if (a->where.file == b->where.file && a->where.offset != b->where.offset) {
        return a->where.offset < b->where.offset ? -1 : 1;
    }
    return a->stored < b->stored ? -1 : 1;
}

static void sort_by_place(List stages, uint32_t first) {
    qsort(stages.items + first, stages.count - first, sizeof *stages.items, compare_places);
}

static void add_emitter_stages(Model *model, Emitter *emitter) {
    const Syntax *syntax = emitter->table->symbol->syntax;
    emitter->stored->first_stage = model->effect->stage_count;
    for (uint32_t i = 0; i < MOTE_FIXED_STAGES; i++) {
        add_fixed_stage(model, MOTE_STAGE_EMITTER_SPAWN + i, emitter, syntax->items, syntax->where);
    }
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        const Syntax *item = syntax->items.items[i];
        if (item->kind == SYNTAX_LISTENER) {
            add_listener(model, emitter, item);
        } else if (item->kind == SYNTAX_REPEAT) {
            add_repeat(model, emitter, item);
        } else if (item->bits == MOTE_STAGE_SIMULATION) {
            add_simulation(model, emitter, item);
        }
    }
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        const Syntax *item = syntax->items.items[i];
        if (item->kind == SYNTAX_STAGE && item->bits == MOTE_STAGE_RENDER) {
            add_render(model, emitter, item);
        }
    }
    sort_by_place(model->stages, emitter->stored->first_stage);
}

static size_t most_stages(const Model *model) {
    size_t count = MOTE_STAGE_SYSTEM_UPDATE + 1;
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        List items = ((Emitter *)model->emitters.items[i])->table->symbol->syntax->items;
        count += MOTE_FIXED_STAGES + items.count;
        for (uint32_t j = 0; j < items.count; j++) {
            count += ((Syntax *)items.items[j])->items.count;
        }
    }
    return count < MOTE_MAX_DECLARATIONS ? count : MOTE_MAX_DECLARATIONS;
}

void mote_declare_stages(Model *model, List declarations) {
    Heap *heap = &model->compiler->lasting;
    model->effect->stages = mote_new_array(heap, most_stages(model), sizeof(MoteStage));
    model->effect->renderers = mote_new_array(heap, most_stages(model), sizeof(MoteRenderer));
    add_fixed_stage(model, MOTE_STAGE_SYSTEM_SPAWN, NULL, declarations, model->start);
    add_fixed_stage(model, MOTE_STAGE_SYSTEM_UPDATE, NULL, declarations, model->start);
    sort_by_place(model->stages, 0);
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        add_emitter_stages(model, model->emitters.items[i]);
    }
}
