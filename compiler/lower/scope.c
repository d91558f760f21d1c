// Blocks and their variables, and the bookkeeping that every part of lowering does.
#include "compiler/lower/lower.h"

enum {
    MOST_DEPTH = 8 * MOTE_MAX_NESTING,            // Expressions and statements inside one another, calls included.
    MOST_STAGE_WORK = 10 * MOTE_MAX_INSTRUCTIONS, // Those lowered, since what folds away takes time too.
    MOST_WORK = 3 * MOST_STAGE_WORK,              // In one pass over the effect.
    MOST_BYTES = 1 << 30, // Likewise. Calls with wide arguments take them, though all folds away.
};

void mote_enter(Lowering *lowering, Where where) {
    if (++lowering->model->depth > MOST_DEPTH) {
        mote_fatal_at(lowering->compiler, where, "this is nested deeper than the limit of %d, once inlined",
                      MOST_DEPTH);
    }
    if (++lowering->work > MOST_STAGE_WORK || ++lowering->model->work > MOST_WORK ||
        lowering->heap->arena.total > MOST_BYTES) {
        mote_fatal_at(lowering->compiler, where, "there are more operators than the limit of %d a stage, once inlined",
                      MOTE_MAX_INSTRUCTIONS);
    }
}

void mote_set_place(Lowering *lowering, Where where) {
    Graph *graph = lowering->graph;
    MoteSourceLine place = {where.file->name, lowering->use->path, where.line};
    const MoteSourceLine *last = graph->place;
    if (!last || last->line != place.line || last->file != place.file || last->module != place.module) {
        graph->place = mote_copy(lowering->heap, &place, sizeof place);
    }
    graph->where = where;
}

// Cells

Cell *mote_new_cells(Lowering *lowering, const Region *home, Value value) {
    Cell *cells = mote_new_array(lowering->heap, value.type.width, sizeof *cells);
    for (uint32_t i = 0; i < value.type.width; i++) {
        cells[i] = mote_cell(home, value.parts[i]);
    }
    return cells;
}

Value mote_read_cells(Lowering *lowering, Cell *cells, MoteType type) {
    Value value = {.type = type};
    for (uint32_t i = 0; i < type.width; i++) {
        value.parts[i] = mote_read_cell(lowering->graph, &cells[i]);
    }
    return value;
}

void mote_write_cells(Lowering *lowering, Cell *cells, Value value) {
    for (uint32_t i = 0; i < value.type.width; i++) {
        mote_write_cell(lowering->graph, &cells[i], value.parts[i]);
    }
}

// Scopes

Scope mote_open_scope(Lowering *lowering) {
    Scope outer = lowering->innermost;
    lowering->innermost = (Scope){lowering->scope.count, lowering->graph->region};
    return outer;
}

void mote_close_scope(Lowering *lowering, Scope outer) {
    while (lowering->scope.count > lowering->innermost.first) {
        const Binding *binding = lowering->scope.items[--lowering->scope.count];
        *mote_name_at(lowering->heap, &lowering->bindings, binding->name) = binding->hidden;
    }
    lowering->innermost = outer;
}

Binding *mote_bind(Lowering *lowering, const Syntax *declaration, Value value) {
    Binding *hidden = mote_find_name(&lowering->bindings, declaration->name);
    if (hidden && hidden->number >= lowering->innermost.first) {
        mote_error_at(lowering->compiler, declaration->where, "'%s' is already declared here", declaration->name);
    }
    mote_name_is_free(lowering->compiler, declaration);
    Binding *binding = mote_new(lowering->heap, sizeof *binding);
    *binding = (Binding){declaration->name, lowering->frame, hidden, lowering->scope.count, declaration->type, 0, 0, 0};
    *mote_name_at(lowering->heap, &lowering->bindings, binding->name) = binding;
    mote_push(lowering->heap, &lowering->scope, binding);

    // After a jump, the statements of a block lie in several branches. So the cells belong to the block itself.
    binding->cells = mote_new_cells(lowering, lowering->innermost.region, mote_zero(lowering->graph, binding->type));
    mote_write_cells(lowering, binding->cells, value);
    return binding;
}

// Names

const Globals *mote_globals(const Lowering *lowering) {
    return lowering->frame->is_stock ? &lowering->model->stock : &lowering->model->own;
}

Meaning mote_meaning(Lowering *lowering, const char *name) {
    size_t size = strcspn(name, ".");
    Meaning meaning = {mote_map_find(&lowering->bindings, name, size), NULL, name + size + (name[size] == '.')};
    if (!meaning.binding || meaning.binding->frame != lowering->frame) {
        return (Meaning){NULL, mote_map_find(&mote_globals(lowering)->symbols, name, size), meaning.rest};
    }
    return meaning.binding->resource ? (Meaning){NULL, meaning.binding->resource, meaning.rest} : meaning;
}

void mote_guess_in_scope(const Lowering *lowering, Guess *guess) {
    for (uint32_t i = lowering->scope.count; i-- > 0;) {
        const Binding *binding = lowering->scope.items[i];
        if (binding->frame == lowering->frame && mote_starts_word(binding->name[0])) {
            mote_guess(guess, binding->name);
        }
    }
    List symbols = mote_globals(lowering)->all;
    for (uint32_t i = 0; i < symbols.count; i++) {
        mote_guess(guess, ((const Symbol *)symbols.items[i])->syntax->name);
    }
}
