// Recognises stencils, by abstract interpretation of the arithmetic that computes a grid's row.
//
// Each int temporary gets a pattern: a sum over the axes of scale * limit(the cell's own coordinate + a uniform
// offset). If a read's row has the pattern of the grid's own layout, then a block reads consecutive rows, except at the
// edges. The read becomes a stencil, and pruning removes the arithmetic. Anything unrecognised stays an ordinary read.
#include "backends/cpu/ir/passes.h"

enum {
    AXES = 3,
    MAX_VIEWS = 8, // Each result of a view needs storage of its own for the whole program.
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
    uint32_t zero;          // The index of a constant 0, or 0 until one is needed.
    uint32_t views;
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

static uint32_t zero_value(StencilFinder *finder) {
    if (finder->zero == 0) {
        finder->zero = mote_ir_add_value(finder->ir, false);
        finder->ir->values[finder->zero].storage = MOTE_STORAGE_CONSTANT;
        finder->ir->values[finder->zero].invariant = true;
    }
    return finder->zero;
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
    offset.sources[0] = term->offset ? term->offset : zero_value(finder);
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

static void make_stencil(StencilFinder *finder, MoteIrNode *read, const IndexPattern *row) {
    bool is_view = row->terms[0].offset == 0 && finder->views + read->result_count <= MAX_VIEWS;
    for (uint32_t i = 0; i < read->result_count; i++) {
        is_view &= mote_ir_is_temporary(&finder->ir->values[read->results[i]]);
    }
    for (uint32_t i = 0; is_view && i < read->result_count; i++, finder->views++) {
        finder->ir->values[read->results[i]].storage = MOTE_STORAGE_VIEW;
    }
    read->op = is_view ? MOTE_IR_VIEW : MOTE_IR_STENCIL;
    read->sources[AXES] = read->sources[1];
    read->source_count = AXES + 1;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        Term term = row->terms[axis];
        read->sources[axis] = term.offset ? term.offset : zero_value(finder);
        read->edges[axis] = (uint8_t)(is_edge_rule(term.limit) ? term.limit : CLAMPED);
    }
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
            make_stencil(finder, &node, index);
        } else if (node.result_count == 1 && mote_ir_is_temporary(&ir->values[node.results[0]])) {
            finder->patterns[node.results[0]] = pattern_of_result(finder, &node);
        }
        mote_ir_add_node(ir, &node);
    }
    mote_release(ir->allocator, old);
}

void mote_ir_find_stencils(MoteIr *ir) {
    assert(ir->variant == MOTE_IR_SINGLE && ir->is_masked);
    const MoteTable *table = &ir->effect->tables[ir->stage->table];
    StencilFinder finder = {ir, table->size,
                            .patterns = mote_allocate(ir->allocator, ir->value_count, sizeof(IndexPattern))};
    ir->failed |= !finder.patterns;
    if (finder.patterns) {
        find_in_nodes(&finder);
    }
    mote_release(ir->allocator, finder.patterns);
}
