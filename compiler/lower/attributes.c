// Particle attributes: the built-in ones, their Initial and Previous copies, and which of them need storage.
#include "compiler/lower/lower.h"
#include "opcodes/dialect_c.h"

static const char *const MODIFIERS[MODIFIER_COUNT] = {"Initial", "Previous"};

static bool is_builtin(const Variable *attribute, MoteAttributeId id) {
    return attribute->builtin && attribute->builtin->id == id;
}

// Finding

// What an effect declares never hides a built-in attribute from the stock modules.
static Variable *find_original(const Lowering *lowering, Emitter *emitter, const char *name) {
    const char *unhidden = mote_after_word(name, "Builtin");
    const MoteAttribute *builtin = mote_builtin_attribute(unhidden ? unhidden : name);
    Variable *declared = mote_find_variable(&emitter->table->columns, name);
    return builtin && (!declared || lowering->frame->is_stock) ? &emitter->builtins[builtin->id] : declared;
}

Variable *mote_find_attribute(Lowering *lowering, void *emitter, const char *name) {
    for (uint32_t modifier = 0; modifier < MODIFIER_COUNT; modifier++) {
        const char *rest = mote_after_word(name, MODIFIERS[modifier]);
        Variable *original = rest ? find_original(lowering, emitter, rest) : NULL;
        if (original && !original->copies[modifier]) {
            Heap *heap = &lowering->compiler->lasting;
            Variable copy = {.name = mote_copy(heap, name, strlen(name)),
                             .type = original->type,
                             .where = original->where,
                             .original = original};
            original->copies[modifier] = mote_copy(heap, &copy, sizeof copy);
            mote_push(heap, &((Emitter *)emitter)->attributes, original->copies[modifier]);
        }
        if (rest) {
            return original ? original->copies[modifier] : NULL;
        }
    }
    return find_original(lowering, emitter, name);
}

void mote_report_unknown_attribute(Lowering *lowering, const Emitter *emitter, const char *name, Where where) {
    for (uint32_t modifier = 0; modifier < MODIFIER_COUNT; modifier++) {
        const char *rest = mote_after_word(name, MODIFIERS[modifier]);
        name = rest ? rest : name;
    }
    Guess guess = {.mistake = mote_without_swizzles(lowering, name)};
    for (uint32_t i = 0; i < emitter->attributes.count; i++) {
        const Variable *known = emitter->attributes.items[i];
        if (!known->original) {
            mote_guess(&guess, known->name);
        }
    }
    if (guess.nearest || lowering->compiler->doubted.count > 0) {
        mote_unknown_at(lowering->compiler, where, "attribute", &guess);
    } else {
        mote_error_at(lowering->compiler, where,
                      "unknown attribute '%s'; declare it with its type, as in 'float Particles.%s;'", guess.mistake,
                      guess.mistake);
    }
}

// Storage

void mote_need_attribute(Lowering *lowering, const Emitter *emitter, Variable *attribute, bool is_written) {
    bool differs = attribute->original || is_builtin(attribute, MOTE_ATTRIBUTE_AGE) ||
                   (is_builtin(attribute, MOTE_ATTRIBUTE_POSITION) && !emitter->stored->local_space);
    bool stored = attribute->stored || is_written || differs;
    lowering->model->needs_more |= stored != attribute->stored || (!attribute->named && !attribute->builtin);
    attribute->stored = stored;
    attribute->named = true;
}

// Of an attribute that is the same for all newborns.
static Value default_value(Lowering *lowering, const Variable *attribute) {
    Value value = mote_zero(lowering->graph, attribute->type);
    for (uint32_t i = 0; attribute->builtin && i < value.type.width; i++) {
        value.parts[i] = mote_constant(lowering->graph, value.type.scalar, bits_of(attribute->builtin->at_birth[i]));
    }
    return value;
}

Value mote_birth_value(Lowering *lowering, const Variable *attribute) {
    bool is_placed = is_builtin(attribute, MOTE_ATTRIBUTE_POSITION) && !lowering->stage->emitter->stored->local_space;
    return is_placed ? mote_owner_pose(lowering).position : default_value(lowering, attribute);
}

// This particle

Cell *mote_attribute_cells(Lowering *lowering, Variable *attribute) {
    if (attribute->run != lowering->run) {
        bool is_unborn = mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN && !lowering->in_assembly &&
                         !is_builtin(attribute, MOTE_ATTRIBUTE_ID);
        MoteOperand first = mote_operand(MOTE_SPACE_ELEMENT, attribute->slot);
        mote_start_variable(lowering, attribute,
                            attribute->stored && !is_unborn ? mote_inputs(lowering->graph, attribute->type, first)
                                                            : default_value(lowering, attribute));
    }
    return attribute->cells;
}

Value mote_read_builtin(Lowering *lowering, MoteAttributeId id) {
    return mote_read_attribute(lowering, &lowering->stage->emitter->builtins[id]);
}

static Value normalized_age(Graph *graph, Value age, Value lifetime) {
    return mote_each(graph, MOTE_OP_saturate, mote_each(graph, MOTE_OP_div, age, lifetime), MOTE_NO_VALUE);
}

Node *mote_has_expired(Lowering *lowering) {
    if (!lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_LIFETIME].stored) {
        return mote_bool(lowering->graph, false);
    }
    Value age = mote_read_builtin(lowering, MOTE_ATTRIBUTE_AGE);
    Value lifetime = mote_read_builtin(lowering, MOTE_ATTRIBUTE_LIFETIME);
    return mote_apply(lowering->graph, MOTE_OP_ge, age.parts[0], lifetime.parts[0]);
}

Value mote_read_attribute(Lowering *lowering, Variable *attribute) {
    Graph *graph = lowering->graph;
    if (is_builtin(attribute, MOTE_ATTRIBUTE_NORMALIZED_AGE)) {
        Value age = mote_read_builtin(lowering, MOTE_ATTRIBUTE_AGE);
        return normalized_age(graph, age, mote_read_builtin(lowering, MOTE_ATTRIBUTE_LIFETIME));
    }
    if (is_builtin(attribute, MOTE_ATTRIBUTE_ALIVE)) {
        Node *killed = mote_read_cell(graph, &lowering->killed);
        Node *dead = mote_apply(graph, MOTE_OP_or, killed, mote_has_expired(lowering));
        return mote_scalar(mote_apply(graph, MOTE_OP_not, dead, NULL));
    }
    mote_need_attribute(lowering, lowering->stage->emitter, attribute, false);
    return mote_read_cells(lowering, mote_attribute_cells(lowering, attribute), attribute->type);
}

// Other particles

static Node *is_inside(Lowering *lowering, const Emitter *emitter, Node *index) {
    Graph *graph = lowering->graph;
    Node *not_before = mote_apply(graph, MOTE_OP_int_ge, index, mote_int(graph, 0));
    Node *not_after = mote_apply(graph, MOTE_OP_int_lt, index, mote_row_count(lowering, emitter->table));
    return mote_apply(graph, MOTE_OP_and, not_before, not_after);
}

Value mote_read_particle(Lowering *lowering, Emitter *emitter, Variable *attribute, Node *index) {
    Graph *graph = lowering->graph;
    if (is_builtin(attribute, MOTE_ATTRIBUTE_NORMALIZED_AGE)) {
        Value age = mote_read_particle(lowering, emitter, &emitter->builtins[MOTE_ATTRIBUTE_AGE], index);
        Value lifetime = mote_read_particle(lowering, emitter, &emitter->builtins[MOTE_ATTRIBUTE_LIFETIME], index);
        return normalized_age(graph, age, lifetime);
    }
    if (is_builtin(attribute, MOTE_ATTRIBUTE_ALIVE)) {
        return mote_scalar(is_inside(lowering, emitter, index));
    }
    mote_need_attribute(lowering, emitter, attribute, false);
    if (attribute->stored) {
        return mote_read_row(lowering, emitter->table, attribute, index);
    }
    return mote_pick(graph, is_inside(lowering, emitter, index), default_value(lowering, attribute),
                     mote_zero(graph, attribute->type));
}
