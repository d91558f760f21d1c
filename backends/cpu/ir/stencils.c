// Recognises stencils, by abstract interpretation of the arithmetic that computes a grid's row.
//
// Each int temporary gets a pattern: a sum over the axes of scale * limit(the cell's own coordinate + a uniform
// offset). If a read's row has the pattern of the grid's own layout, then a block reads consecutive rows, except at the
// edges. The read becomes a stencil, and pruning removes the arithmetic. Anything unrecognised stays an ordinary read.
//
// A stencil with an offset along x is a copy, in which the ends of the lines are corrected. For a code generator it is
// cheaper to select between two views, if the offset is one cell.
#include "backends/cpu/ir/passes.h"

enum {
    AXES = 3,
    // Each result of a view needs storage of its own for the whole program. Fragments leave more of it unused.
    MAX_VIEWS = 8,
    MAX_VIEWS_OF_FRAGMENTS = 40,
};

// What has been done to a coordinate after its offset was added. The first three are the rules of MoteEdge. RAW means
// nothing has, and FLOORED is max(x, 0), which is half of a clamp.
typedef enum Limit { CLAMPED = MOTE_EDGE_CLAMP, WRAPPED = MOTE_EDGE_WRAP, ZEROED = MOTE_EDGE_ZERO, RAW, FLOORED } Limit;

typedef struct Term {
    uint32_t scale;  // It is 0 if the axis has no term.
    uint32_t offset; // The index of a uniform value, or 0 for no offset.
    Limit limit;
} Term;

// The value is the sum of the terms, or -1 where the coordinate of a ZEROED term is outside the grid. A pattern of all
// zeros means that nothing is known.
typedef struct IndexPattern {
    Term terms[AXES];
    bool is_test; // The value is instead a bool, which is true where no term's coordinate is outside.
} IndexPattern;

typedef struct StencilFinder {
    MoteIr *ir;
    const uint32_t *size;
    IndexPattern *patterns; // One for each value that existed before the pass.
    uint32_t views_left;
} StencilFinder;

static bool is_edge_rule(Limit limit) { return limit != RAW && limit != FLOORED; }

static bool has_terms(const IndexPattern *pattern) {
    return (pattern->terms[0].scale | pattern->terms[1].scale | pattern->terms[2].scale) != 0;
}

// Whether the pattern is a plain sum of terms, which is never -1 and can be scaled or added to.
static bool is_sum(const IndexPattern *pattern) {
    bool plain = has_terms(pattern) && !pattern->is_test;
    for (int axis = 0; axis < AXES; axis++) {
        plain &= pattern->terms[axis].scale == 0 || pattern->terms[axis].limit != ZEROED;
    }
    return plain;
}

// Returns the axis if the pattern is a single unscaled coordinate with that limit, and AXES otherwise.
static int lone_axis(const IndexPattern *pattern, Limit limit) {
    for (int axis = 0; axis < AXES; axis++) {
        const Term *terms = pattern->terms;
        if (!pattern->is_test && terms[axis].scale == 1 && terms[axis].limit == limit &&
            (terms[(axis + 1) % AXES].scale | terms[(axis + 2) % AXES].scale) == 0) {
            return axis;
        }
    }
    return AXES;
}

static bool is_constant(const StencilFinder *finder, uint32_t value, uint32_t word) {
    return finder->ir->values[value].storage == MOTE_STORAGE_CONSTANT && finder->ir->values[value].slot == word;
}

// Transfer functions, which compute the pattern of a result from the patterns of the sources

// The new offset is computed at this node, because `amount` may have changed by the time of the read.
static IndexPattern shifted(StencilFinder *finder, const MoteIrNode *node, IndexPattern pattern, uint32_t amount) {
    int axis = lone_axis(&pattern, RAW);
    if (axis == AXES || finder->ir->values[amount].varying) {
        return (IndexPattern){0};
    }
    Term *term = &pattern.terms[axis];
    MoteIrNode offset = *node;
    offset.sources[0] = term->offset ? term->offset : mote_ir_constant(finder->ir, 0);
    const MoteIrValue before = finder->ir->values[offset.sources[0]];
    const MoteIrValue change = finder->ir->values[amount];
    if (before.storage == MOTE_STORAGE_CONSTANT && change.storage == MOTE_STORAGE_CONSTANT) {
        uint32_t sum = node->op == MOTE_IR_int_add ? before.slot + change.slot : before.slot - change.slot;
        term->offset = sum == 0 ? 0 : mote_ir_constant(finder->ir, sum);
        return pattern;
    }
    offset.sources[1] = amount;
    offset.results[0] = term->offset = mote_ir_add_value(finder->ir, false);
    mote_ir_add_node(finder->ir, &offset);
    return pattern;
}

// Changes a lone coordinate's limit from `from` to `to`, if `bound` is the constant that the new limit requires.
static IndexPattern limited(const StencilFinder *finder, IndexPattern pattern, Limit from, Limit to, uint32_t bound) {
    int axis = lone_axis(&pattern, from);
    if (axis == AXES || !is_constant(finder, bound, to == FLOORED ? 0 : finder->size[axis] - (to == CLAMPED))) {
        return (IndexPattern){0};
    }
    pattern.terms[axis].limit = to;
    return pattern;
}

static IndexPattern scaled(IndexPattern pattern, const MoteIrValue *factor) {
    for (int axis = 0; axis < AXES; axis++) {
        uint64_t scale = (uint64_t)pattern.terms[axis].scale * factor->slot;
        if (scale > MOTE_MAX_ROWS) {
            return (IndexPattern){0};
        }
        pattern.terms[axis].scale = (uint32_t)scale;
    }
    return is_sum(&pattern) && factor->storage == MOTE_STORAGE_CONSTANT ? pattern : (IndexPattern){0};
}

// Combines the terms of two patterns, which must be on different axes.
static IndexPattern joined(IndexPattern a, const IndexPattern *b) {
    for (int axis = 0; axis < AXES; axis++) {
        if (a.terms[axis].scale != 0 && b->terms[axis].scale != 0) {
            return (IndexPattern){0};
        }
        a.terms[axis] = a.terms[axis].scale != 0 ? a.terms[axis] : b->terms[axis];
    }
    return a;
}

// Matches `clamp(x) == x`, which is how the compiler tests that a coordinate is inside the grid.
static IndexPattern compared(IndexPattern clamped, const IndexPattern *raw) {
    int axis = lone_axis(&clamped, CLAMPED);
    clamped.is_test = true;
    return axis < AXES && axis == lone_axis(raw, RAW) && clamped.terms[axis].offset == raw->terms[axis].offset
               ? clamped
               : (IndexPattern){0};
}

// Matches `inside ? row : -1`, which turns the tested axes from CLAMPED into ZEROED.
static IndexPattern guarded(const IndexPattern *test, IndexPattern row) {
    bool fits = test->is_test && is_sum(&row);
    for (int axis = 0; axis < AXES; axis++) {
        Term *term = &row.terms[axis];
        if (test->terms[axis].scale != 0) {
            fits &= term->scale != 0 && term->limit == CLAMPED && term->offset == test->terms[axis].offset;
            term->limit = ZEROED;
        }
    }
    return fits ? row : (IndexPattern){0};
}

static IndexPattern pattern_of_result(StencilFinder *finder, const MoteIrNode *node) {
    // For a commutative operator, the source that has a pattern is treated as the first.
    bool swap = node->op != MOTE_IR_int_sub && node->op != MOTE_IR_int_wrap && node->op != MOTE_IR_mov_if &&
                !has_terms(&finder->patterns[node->sources[0]]);
    uint32_t second = node->sources[!swap];
    IndexPattern a = finder->patterns[node->sources[swap]];
    IndexPattern b = finder->patterns[second];
    switch (node->op) {
    case MOTE_IR_int_add: return is_sum(&a) && is_sum(&b) ? joined(a, &b) : shifted(finder, node, a, second);
    case MOTE_IR_int_sub: return shifted(finder, node, a, second);
    case MOTE_IR_int_mul: return scaled(a, &finder->ir->values[second]);
    case MOTE_IR_int_max: return limited(finder, a, RAW, FLOORED, second);
    case MOTE_IR_int_min: return limited(finder, a, FLOORED, CLAMPED, second);
    case MOTE_IR_int_wrap: return limited(finder, a, RAW, WRAPPED, second);
    case MOTE_IR_int_eq: return lone_axis(&a, RAW) < AXES ? compared(b, &a) : compared(a, &b);
    case MOTE_IR_and: return a.is_test && b.is_test ? joined(a, &b) : (IndexPattern){0};
    case MOTE_IR_mov_if: return is_constant(finder, node->sources[2], MOTE_NONE) ? guarded(&a, b) : (IndexPattern){0};
    default: return (IndexPattern){0};
    }
}

// Whether the read's table is a grid of the same size as the stage's, and `row` is the row of a cell in it.
static bool is_stencil(const StencilFinder *finder, const MoteIrNode *read, const IndexPattern *row) {
    const MoteEffect *effect = finder->ir->effect;
    const MoteTable *table = &effect->tables[effect->columns[read->columns[0]].table];
    bool fits = mote_table_is_grid(table) && has_terms(row) && !row->is_test;
    uint32_t scale = 1;
    for (int axis = 0; axis < AXES; axis++) {
        Term term = row->terms[axis];
        bool stays_inside = is_edge_rule(term.limit) || term.offset == 0;
        fits &= table->size[axis] == finder->size[axis] &&
                (term.scale == scale ? stays_inside : term.scale == 0 && finder->size[axis] == 1);
        scale *= finder->size[axis];
    }
    return fits;
}

static bool can_be_view(const StencilFinder *finder, const MoteIrNode *read, uint32_t views) {
    bool can = views * read->result_count <= finder->views_left;
    for (uint32_t i = 0; i < read->result_count; i++) {
        can &= mote_ir_is_temporary(&finder->ir->values[read->results[i]]);
    }
    return can;
}

// Appends the stencil as a view with another offset along x, and with new results. Returns that node.
static MoteIrNode add_view(StencilFinder *finder, MoteIrNode view, uint32_t x_offset) {
    view.op = MOTE_IR_VIEW;
    view.sources[0] = mote_ir_constant(finder->ir, x_offset);
    for (uint32_t i = 0; i < view.result_count; i++, finder->views_left--) {
        view.results[i] = mote_ir_add_value(finder->ir, true);
        finder->ir->values[view.results[i]].storage = MOTE_STORAGE_VIEW;
    }
    mote_ir_add_node(finder->ir, &view);
    return view;
}

// The cell at the end of a line reads itself, the other end of its line, or zero.
static void add_select_of_views(StencilFinder *finder, const MoteIrNode *stencil, uint32_t x_offset) {
    MoteIr *ir = finder->ir;
    MoteEdge edge = stencil->edges[0];
    MoteIrNode inner = add_view(finder, *stencil, x_offset);
    uint32_t end_offset = edge == MOTE_EDGE_WRAP ? x_offset - x_offset * finder->size[0] : 0;
    MoteIrNode outer = edge == MOTE_EDGE_ZERO ? inner : add_view(finder, *stencil, end_offset);
    uint32_t is_end = mote_ir_add_value(ir, true);
    mote_ir_add_node(ir,
                     &(MoteIrNode){MOTE_IR_LINE_END, .results = {is_end}, .result_count = 1, .slot = x_offset == 1});
    for (uint32_t i = 0; i < stencil->result_count; i++) {
        uint32_t at_end = edge == MOTE_EDGE_ZERO ? mote_ir_constant(finder->ir, 0) : outer.results[i];
        mote_ir_add_node(ir, &(MoteIrNode){MOTE_IR_mov_if, .results = {stencil->results[i]}, .result_count = 1,
                                           .sources = {is_end, at_end, inner.results[i]}, .source_count = 3});
    }
}

static void add_stencil(StencilFinder *finder, MoteIrNode read, const IndexPattern *row) {
    read.op = MOTE_IR_STENCIL;
    read.sources[AXES] = read.sources[1];
    read.source_count = AXES + 1;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        Term term = row->terms[axis];
        read.sources[axis] = term.offset ? term.offset : mote_ir_constant(finder->ir, 0);
        read.edges[axis] = (uint8_t)(is_edge_rule(term.limit) ? term.limit : CLAMPED);
    }
    bool is_one_cell = is_constant(finder, read.sources[0], 1) || is_constant(finder, read.sources[0], UINT32_MAX);
    if (is_one_cell && finder->ir->generated_size && can_be_view(finder, &read, 2)) {
        add_select_of_views(finder, &read, finder->ir->values[read.sources[0]].slot);
        return;
    }
    if (row->terms[0].offset == 0 && can_be_view(finder, &read, 1)) {
        read.op = MOTE_IR_VIEW;
        for (uint32_t i = 0; i < read.result_count; i++, finder->views_left--) {
            finder->ir->values[read.results[i]].storage = MOTE_STORAGE_VIEW;
        }
    }
    mote_ir_add_node(finder->ir, &read);
}

static void find_in_nodes(StencilFinder *finder) {
    MoteIr *ir = finder->ir;
    uint32_t count = ir->node_count;
    MoteIrNode *old = mote_ir_detach_nodes(ir);
    for (uint32_t i = 0; i < ir->value_count; i++) {
        uint32_t axis = ir->values[i].slot - MOTE_ENGINE_CELL;
        if (ir->values[i].storage == MOTE_STORAGE_ENGINE && axis < AXES) {
            finder->patterns[i].terms[axis] = (Term){.scale = 1, .limit = RAW};
        }
    }
    for (uint32_t at = 0; !ir->failed && at < count; at++) {
        MoteIrNode node = old[at];
        const IndexPattern *index = &finder->patterns[node.sources[0]];
        if (node.op == MOTE_IR_read && is_stencil(finder, &node, index)) {
            add_stencil(finder, node, index);
            continue;
        }
        if (node.result_count == 1 && mote_ir_is_temporary(&ir->values[node.results[0]])) {
            finder->patterns[node.results[0]] = pattern_of_result(finder, &node);
        }
        mote_ir_add_node(ir, &node);
    }
    mote_release(ir->allocator, old);
}

void mote_ir_find_stencils(MoteIr *ir) {
    assert(ir->variant == MOTE_IR_SINGLE && ir->is_masked);
    const MoteTable *table = &ir->effect->tables[ir->stage->table];
    StencilFinder finder = {ir, table->size, mote_allocate(ir->allocator, ir->value_count, sizeof(IndexPattern)),
                            ir->generated_size ? MAX_VIEWS_OF_FRAGMENTS : MAX_VIEWS};
    ir->failed |= !finder.patterns;
    if (finder.patterns) {
        find_in_nodes(&finder);
    }
    mote_release(ir->allocator, finder.patterns);
}
