// Creates the stages of an effect, with their renderers, listeners and bounds. effect->stages gets them in the order
// that vm/effect.h prescribes, and model->stages in the order of the source.
#include <stdlib.h>

#include "compiler/model/model.h"
#include "vm/link.h"

// `syntax` is NULL for a stage that the effect leaves out, which then gets the location `otherwise`.
static Stage *add_stage(Model *model, MoteStageKind kind, Emitter *emitter, const Syntax *syntax,
                        SourceLocation otherwise) {
    Heap *heap = &model->compiler->heap;
    MoteEffect *effect = model->effect;
    Stage *stage = mote_new(heap, sizeof *stage);
    *stage = (Stage){.syntax = syntax, .location = syntax ? syntax->location : otherwise, .emitter = emitter};
    if (effect->stage_count == MOTE_MAX_DECLARATIONS) {
        mote_fatal_at(model->compiler, stage->location, "more stages than the limit of %d, at four or more an emitter",
                      MOTE_MAX_DECLARATIONS);
    }

    stage->table = kind > MOTE_STAGE_EMITTER_UPDATE ? emitter->table : NULL; // The earlier kinds run on the host.
    stage->record = &effect->stages[effect->stage_count++];
    *stage->record =
        (MoteStage){.kind = kind,
                    .name = kind == MOTE_STAGE_SIMULATION ? syntax->name : mote_keyword(MOTE_DECLARATION_STAGE, kind),
                    .emitter = emitter ? emitter->table->record->emitter : MOTE_NONE,
                    .table = stage->table ? stage->table->index : MOTE_NONE,
                    .visible_slot = MOTE_NONE};
    mote_push(heap, &model->stages, stage);
    return stage;
}

// Adds a stage that always exists, with the body from `items` if one is there.
static void add_fixed_stage(Model *model, MoteStageKind kind, Emitter *emitter, List items, SourceLocation otherwise) {
    const Syntax *found = NULL;
    for (uint32_t i = 0; i < items.count; i++) {
        const Syntax *item = items.items[i];
        if (item->kind == SYNTAX_STAGE && item->stage_kind == kind) {
            mote_resolve_settings(model, item, (MoteHolder){0});
            if (found) {
                mote_error_at(model->compiler, item->location, "there is already a %s, at %s:%u", item->name,
                              found->location.file->path, found->location.line);
            }
            found = found ? found : item;
        }
    }
    add_stage(model, kind, emitter, found, otherwise);
}

// Simulation stages

static Stage *add_simulation(Model *model, Emitter *emitter, const Syntax *syntax) {
    const MoteStage *earlier = &model->effect->stages[emitter->record->first_stage + MOTE_FIXED_STAGES];
    for (uint32_t i = 0; i < emitter->record->simulation_count; i++) {
        if (mote_streq(earlier[i].name, syntax->name)) {
            mote_error_at(model->compiler, syntax->location, "this emitter already has a stage '%s'", syntax->name);
        }
    }
    Stage *stage = add_stage(model, MOTE_STAGE_SIMULATION, emitter, syntax, syntax->location);
    MoteStage *record = stage->record;
    emitter->record->simulation_count++;
    // Every simulation stage stores the settings of a `repeat`. They get their defaults here, and add_repeat sets those
    // of the stage that opens one.
    mote_resolve_settings(model, &(Syntax){0}, MOTE_HOLDER(REPEAT, STAGE, record));
    mote_resolve_settings(model, syntax, MOTE_HOLDER(STAGE, STAGE, record));
    Table *grid = record->table != MOTE_NONE ? model->tables.items[record->table] : NULL;
    if (grid && grid->symbol->progress == PROGRESS_DONE) {
        stage->table = grid;
    } else if (mote_find_argument(syntax, "over")) {
        stage->syntax = NULL; // Without its grid, the body would only give follow-on errors.
    }
    record->table = stage->table->index;
    return stage;
}

static void add_repeat(Model *model, Emitter *emitter, const Syntax *repeat) {
    MoteStage unused = {0}; // It receives the settings of an empty `repeat`, which are still checked.
    MoteStage *first = &unused;
    for (uint32_t i = 0; i < repeat->items.count; i++) {
        Stage *stage = add_simulation(model, emitter, repeat->items.items[i]);
        stage->repeat = i == 0 ? repeat : NULL;
        first = i == 0 ? stage->record : first;
    }
    first->repeat_stages = repeat->items.count;
    mote_resolve_settings(model, repeat, MOTE_HOLDER(REPEAT, STAGE, first));
}

// Renderers

static MoteRendererKind renderer_kind(const Model *model, const Syntax *syntax) {
    Compiler *compiler = model->compiler;
    Suggestion suggestion = mote_begin_suggestion(compiler, syntax->name);
    uint32_t kind = mote_find_word(mote_renderer_words(), &suggestion);
    if (kind == MOTE_NONE) {
        suggestion.nearest =
            suggestion.nearest ? suggestion.nearest : "sprites', 'meshes', 'ribbons', 'lights' or 'decals";
        mote_unknown_name(compiler, syntax->location, "kind of render", &suggestion);
    } else if (mote_renders_volumes(kind) && model->effect->version == MOTE_FIRST_VERSION) {
        mote_error_at(compiler, syntax->location, "'render %s' needs 'version 2;' in this file", syntax->name);
    }
    return kind == MOTE_NONE ? MOTE_RENDER_SPRITES : kind;
}

static void add_render(Model *model, Emitter *emitter, const Syntax *syntax) {
    Stage *stage = add_stage(model, MOTE_STAGE_RENDER, emitter, syntax, syntax->location);
    emitter->record->render_count++;
    stage->record->renderer = model->effect->renderer_count++;
    MoteRenderer *renderer = &model->effect->renderers[stage->record->renderer];
    *renderer = (MoteRenderer){.kind = renderer_kind(model, syntax),
                               .table = emitter->table->index,
                               .texture = MOTE_NONE,
                               .mesh = MOTE_NONE,
                               .flipbook = {1, 1}};
    mote_resolve_settings(model, syntax, mote_renderer_holder(renderer));
    uint64_t frames = (uint64_t)renderer->flipbook[0] * renderer->flipbook[1];
    if (frames == 0 || frames > MOTE_MAX_ROWS) {
        mote_error_at(model->compiler, mote_find_argument(syntax, "flipbook")->location,
                      "a flipbook has from 1 frame to the limit of %d", MOTE_MAX_ROWS);
    }
    emitter->is_sorted_by_age |= renderer->sort == MOTE_SORT_AGE;
    emitter->has_ribbons |= renderer->kind == MOTE_RENDER_RIBBONS;

    // The streams of the renderer's kind come first. Other streams that start as attributes can be used, but are not
    // stored unless the stage declares them.
    const MoteVariable *stream = NULL;
    for (uint32_t i = 0; (stream = mote_builtin_stream(renderer->kind, i)) != NULL; i++) {
        mote_add_variable(model, &stage->streams, stream->name, stream->type, syntax->location)->is_stored = true;
    }
    for (uint32_t id = 0; id <= MOTE_ATTRIBUTE_AXIS; id++) {
        const MoteAttribute *attribute = mote_attribute(id);
        Variable *known_stream = mote_find_variable(&stage->streams, attribute->name);
        if (!known_stream && id != MOTE_ATTRIBUTE_RIBBON && id != MOTE_ATTRIBUTE_MASS) {
            known_stream =
                mote_add_variable(model, &stage->streams, attribute->name, attribute->type, syntax->location);
        }
        if (known_stream) {
            known_stream->builtin = attribute;
        }
    }
    // Render.Visible is in the list but not in the map, so that a declaration of the name makes another stream.
    stage->visible = mote_new(&model->compiler->heap, sizeof *stage->visible);
    *stage->visible = (Variable){.name = MOTE_VISIBLE, .type = {MOTE_BOOL, 1}, .location = syntax->location};
    mote_push(&model->compiler->heap, &stage->streams.all, stage->visible);
}

// Emitters

static void add_listener(Model *model, Emitter *emitter, const Syntax *syntax) {
    MoteEmitter *record = emitter->record;
    Syntax name = {.kind = SYNTAX_NAME, .location = syntax->location, .name = syntax->name};
    const Table *event = mote_find_table(model, &name, NULL, MOTE_TABLE_EVENT);
    MoteListener listener = {.table = event ? event->index : MOTE_NONE};
    mote_resolve_settings(model, syntax, MOTE_HOLDER(LISTENER, LISTENER, &listener));
    if (event) {
        record->listeners =
            mote_grow(&model->compiler->heap, record->listeners, record->listener_count, sizeof *record->listeners);
        record->listeners[record->listener_count++] = listener;
    }
}

// Evaluates the `bounds` among `items` into `box`. Returns whether there is one.
static bool resolve_bounds(Model *model, List items, MoteBox *box) {
    const Syntax *found = NULL;
    for (uint32_t i = 0; i < items.count; i++) {
        const Syntax *item = items.items[i];
        if (item->kind != SYNTAX_BOUNDS) {
            continue;
        }
        if (found) {
            mote_error_at(model->compiler, item->location, "there are already bounds, at %s:%u",
                          found->location.file->path, found->location.line);
            continue;
        }
        found = item;
        uint32_t earlier_errors = model->compiler->error_count;
        mote_resolve_settings(model, item, MOTE_HOLDER(BOUNDS, BOX, box));
        if (model->compiler->error_count == earlier_errors && !mote_box_is_valid(box)) {
            mote_error_at(model->compiler, item->location,
                          "the corners of bounds must be finite, and 'min' may not be above 'max' on any axis");
        }
    }
    return found != NULL;
}

static int compare_locations(const void *first, const void *second) {
    const Stage *a = *(const Stage *const *)first;
    const Stage *b = *(const Stage *const *)second;
    if (a->location.file == b->location.file && a->location.offset != b->location.offset) {
        return a->location.offset < b->location.offset ? -1 : 1;
    }
    return a->record < b->record ? -1 : 1;
}

// Sorts the stages from `first` on into source order.
static void sort_by_location(List stages, uint32_t first) {
    qsort(stages.items + first, stages.count - first, sizeof *stages.items, compare_locations);
}

static void add_emitter_stages(Model *model, Emitter *emitter) {
    const Syntax *syntax = emitter->table->symbol->syntax;
    emitter->record->first_stage = model->effect->stage_count;
    for (uint32_t i = 0; i < MOTE_FIXED_STAGES; i++) {
        add_fixed_stage(model, MOTE_STAGE_EMITTER_SPAWN + i, emitter, syntax->items, syntax->location);
    }
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        const Syntax *item = syntax->items.items[i];
        if (item->kind == SYNTAX_LISTENER) {
            add_listener(model, emitter, item);
        } else if (item->kind == SYNTAX_REPEAT) {
            add_repeat(model, emitter, item);
        } else if (item->kind == SYNTAX_STAGE && item->stage_kind == MOTE_STAGE_SIMULATION) {
            add_simulation(model, emitter, item);
        }
    }
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        const Syntax *item = syntax->items.items[i];
        if (item->kind == SYNTAX_STAGE && item->stage_kind == MOTE_STAGE_RENDER) {
            add_render(model, emitter, item);
        }
    }
    sort_by_location(model->stages, emitter->record->first_stage);
}

// Returns an upper bound on the number of stages. Records are pointed to, so their array cannot grow.
static size_t stage_capacity(const Model *model) {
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
    Heap *heap = &model->compiler->heap;
    model->effect->stages = mote_new_array(heap, stage_capacity(model), sizeof(MoteStage));
    model->effect->renderers = mote_new_array(heap, stage_capacity(model), sizeof(MoteRenderer));
    add_fixed_stage(model, MOTE_STAGE_SYSTEM_SPAWN, NULL, declarations, model->start);
    add_fixed_stage(model, MOTE_STAGE_SYSTEM_UPDATE, NULL, declarations, model->start);
    sort_by_location(model->stages, 0);
    MoteBox shared_box = {0};
    bool has_shared_box = resolve_bounds(model, declarations, &shared_box);
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        Emitter *emitter = model->emitters.items[i];
        MoteEmitter *record = emitter->record;
        record->bounds = shared_box;
        record->has_bounds =
            resolve_bounds(model, emitter->table->symbol->syntax->items, &record->bounds) || has_shared_box;
        add_emitter_stages(model, emitter);
    }
}
