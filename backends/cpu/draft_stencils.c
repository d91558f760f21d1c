// The planner's pass that sees through the arithmetic of a grid's index. Where it comes to "the cell so far from mine",
// a block's reads are consecutive rows but for the edges, and no index need be worked out.
#include "backends/cpu/draft.h"

enum {
    AXES = 3,
    MOST_VIEWS = 8, // Each takes a register for good.
};

// What has been done to a coordinate since an offset was added to the cell's own. The first three are as in MoteEdge.
typedef enum Limit { CLAMPED = MOTE_EDGE_CLAMP, WRAPPED = MOTE_EDGE_WRAP, ZEROED = MOTE_EDGE_ZERO, RAW, FLOORED } Limit;

typedef struct Term {
    uint32_t scale;  // 0 where the axis has no part.
    uint32_t offset; // A uniform value; 0 for none.
    Limit limit;
} Term;

// The sum of the terms. If any is ZEROED, it is -1 where that coordinate is outside. All zeros if nothing is known.
typedef struct Shape {
    Term terms[AXES];
    bool is_test; // It is instead the bool that none of them is outside.
} Shape;

typedef struct Finder {
    MoteDraft *draft;
    const uint32_t *size;
    Shape *shapes; // By value, of those there were at first.
    uint32_t zero; // A uniform value, or 0 until one is needed.
    uint32_t views;
} Finder;

static bool has_terms(const Shape *shape) {
    return (shape->terms[0].scale | shape->terms[1].scale | shape->terms[2].scale) != 0;
}

static bool is_sum(const Shape *shape) {
    bool plain = has_terms(shape) && !shape->is_test;
    for (int axis = 0; axis < AXES; axis++) {
        plain &= shape->terms[axis].scale == 0 || shape->terms[axis].limit != ZEROED;
    }
    return plain;
}

// The axis of a shape that is one coordinate with that limit, or else AXES.
static int lone_axis(const Shape *shape, Limit limit) {
    for (int axis = 0; axis < AXES; axis++) {
        const Term *terms = shape->terms;
        if (!shape->is_test && terms[axis].scale == 1 && terms[axis].limit == limit &&
            (terms[(axis + 1) % AXES].scale | terms[(axis + 2) % AXES].scale) == 0) {
            return axis;
        }
    }
    return AXES;
}

static bool is_constant(const Finder *finder, uint32_t value, uint32_t word) {
    return finder->draft->values[value].binding == MOTE_BIND_CONSTANT && finder->draft->values[value].slot == word;
}

static uint32_t zero_value(Finder *finder) {
    if (finder->zero == 0) {
        finder->zero = mote_draft_add_value(finder->draft, false);
        finder->draft->values[finder->zero].binding = MOTE_BIND_CONSTANT;
        finder->draft->values[finder->zero].steady = true;
    }
    return finder->zero;
}

// Each of the next few gives the shape of an operator's result from those of its sources.

// The offset is worked out right here, since `amount` may have changed by the time of the read.
static Shape shifted(Finder *finder, const MoteNode *node, Shape shape, uint32_t amount) {
    int axis = lone_axis(&shape, RAW);
    if (axis == AXES || finder->draft->values[amount].varying) {
        return (Shape){0};
    }
    Term *term = &shape.terms[axis];
    MoteNode offset = *node;
    offset.sources[0] = term->offset ? term->offset : zero_value(finder);
    offset.sources[1] = amount;
    offset.results[0] = term->offset = mote_draft_add_value(finder->draft, false);
    mote_draft_add_node(finder->draft, &offset);
    return shape;
}

static Shape limited(const Finder *finder, Shape shape, Limit from, Limit to, uint32_t bound) {
    int axis = lone_axis(&shape, from);
    if (axis == AXES || !is_constant(finder, bound, to == FLOORED ? 0 : finder->size[axis] - (to == CLAMPED))) {
        return (Shape){0};
    }
    shape.terms[axis].limit = to;
    return shape;
}

static Shape scaled(Shape shape, const MoteValue *factor) {
    for (int axis = 0; axis < AXES; axis++) {
        uint64_t scale = (uint64_t)shape.terms[axis].scale * factor->slot;
        if (scale > MOTE_MAX_ROWS) {
            return (Shape){0};
        }
        shape.terms[axis].scale = (uint32_t)scale;
    }
    return is_sum(&shape) && factor->binding == MOTE_BIND_CONSTANT ? shape : (Shape){0};
}

static Shape joined(Shape a, const Shape *b) {
    for (int axis = 0; axis < AXES; axis++) {
        if (a.terms[axis].scale != 0 && b->terms[axis].scale != 0) {
            return (Shape){0};
        }
        a.terms[axis] = a.terms[axis].scale != 0 ? a.terms[axis] : b->terms[axis];
    }
    return a;
}

// A coordinate is inside if clamping leaves it as it was.
static Shape compared(Shape clamped, const Shape *raw) {
    int axis = lone_axis(&clamped, CLAMPED);
    clamped.is_test = true;
    return axis < AXES && axis == lone_axis(raw, RAW) && clamped.terms[axis].offset == raw->terms[axis].offset
               ? clamped
               : (Shape){0};
}

static Shape guarded(const Shape *test, Shape row) {
    bool fits = test->is_test && is_sum(&row);
    for (int axis = 0; axis < AXES; axis++) {
        Term *term = &row.terms[axis];
        if (test->terms[axis].scale != 0) {
            fits &= term->scale != 0 && term->limit == CLAMPED && term->offset == test->terms[axis].offset;
            term->limit = ZEROED;
        }
    }
    return fits ? row : (Shape){0};
}

static Shape shape_of_result(Finder *finder, const MoteNode *node) {
    // Of an operator whose sources may change places, the one with a shape is taken as the first.
    bool swap = node->kind != MOTE_OP_int_sub && node->kind != MOTE_OP_int_wrap && node->kind != MOTE_OP_mov_if &&
                !has_terms(&finder->shapes[node->sources[0]]);
    uint32_t second = node->sources[!swap];
    Shape a = finder->shapes[node->sources[swap]];
    Shape b = finder->shapes[second];
    switch (node->kind) {
    case MOTE_OP_int_add: return is_sum(&a) && is_sum(&b) ? joined(a, &b) : shifted(finder, node, a, second);
    case MOTE_OP_int_sub: return shifted(finder, node, a, second);
    case MOTE_OP_int_mul: return scaled(a, &finder->draft->values[second]);
    case MOTE_OP_int_max: return limited(finder, a, RAW, FLOORED, second);
    case MOTE_OP_int_min: return limited(finder, a, FLOORED, CLAMPED, second);
    case MOTE_OP_int_wrap: return limited(finder, a, RAW, WRAPPED, second);
    case MOTE_OP_int_eq: return lone_axis(&a, RAW) < AXES ? compared(b, &a) : compared(a, &b);
    case MOTE_OP_and: return a.is_test && b.is_test ? joined(a, &b) : (Shape){0};
    case MOTE_OP_mov_if: return is_constant(finder, node->sources[2], MOTE_NONE) ? guarded(&a, b) : (Shape){0};
    default: return (Shape){0};
    }
}

// Whether `row` names a cell of the read's table, and that is laid out as the stage's.
static bool is_stencil(const Finder *finder, const MoteNode *read, const Shape *row) {
    const MoteEffect *effect = finder->draft->effect;
    const MoteTable *table = &effect->tables[effect->columns[read->arguments[0]].table];
    bool fits = mote_table_is_grid(table) && has_terms(row) && !row->is_test;
    uint32_t scale = 1;
    for (int axis = 0; axis < AXES; axis++) {
        Term term = row->terms[axis];
        bool stays_inside = term.limit < RAW || term.offset == 0;
        fits &= table->size[axis] == finder->size[axis] &&
                (term.scale == scale ? stays_inside : term.scale == 0 && finder->size[axis] == 1);
        scale *= finder->size[axis];
    }
    return fits;
}

static void make_stencil(Finder *finder, MoteNode *read, const Shape *row) {
    bool is_view = row->terms[0].offset == 0 && finder->views + read->result_count <= MOST_VIEWS;
    for (uint32_t i = 0; i < read->result_count; i++) {
        is_view &= mote_value_is_temporary(&finder->draft->values[read->results[i]]);
    }
    for (uint32_t i = 0; is_view && i < read->result_count; i++, finder->views++) {
        finder->draft->values[read->results[i]].binding = MOTE_BIND_VIEW;
    }
    read->kind = is_view ? MOTE_STEP_VIEW : MOTE_STEP_STENCIL;
    read->sources[AXES] = read->sources[1];
    read->source_count = AXES + 1;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        Term term = row->terms[axis];
        read->sources[axis] = term.offset ? term.offset : zero_value(finder);
        read->edges |= (term.limit < RAW ? term.limit : CLAMPED) << 8 * axis;
    }
}

static void find_in_nodes(Finder *finder, const MoteNode *nodes, uint32_t count) {
    MoteDraft *draft = finder->draft;
    for (uint32_t i = 0; i < draft->value_count; i++) {
        uint32_t axis = draft->values[i].slot - MOTE_ENGINE_CELL;
        if (draft->values[i].binding == MOTE_BIND_ENGINE && axis < AXES) {
            finder->shapes[i].terms[axis] = (Term){.scale = 1, .limit = RAW};
        }
    }
    for (uint32_t at = 0; !draft->failed && at < count; at++) {
        MoteNode node = nodes[at];
        const Shape *index = &finder->shapes[node.sources[0]];
        if (node.kind == MOTE_OP_read && is_stencil(finder, &node, index)) {
            make_stencil(finder, &node, index);
        } else if (node.result_count == 1 && mote_value_is_temporary(&draft->values[node.results[0]])) {
            finder->shapes[node.results[0]] = shape_of_result(finder, &node);
        }
        mote_draft_add_node(draft, &node);
    }
}

void mote_draft_find_stencils(MoteDraft *draft) {
    const MoteTable *table = &draft->effect->tables[draft->stage->table];
    Finder finder = {draft, table->size, .shapes = mote_allocate(draft->allocator, draft->value_count, sizeof(Shape))};
    uint32_t old_count = draft->node_count;
    MoteNode *old = mote_draft_take_nodes(draft);
    draft->failed |= !finder.shapes;
    if (finder.shapes) {
        find_in_nodes(&finder, old, old_count);
    }
    mote_release(draft->allocator, old);
    mote_release(draft->allocator, finder.shapes);
}
