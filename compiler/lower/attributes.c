// Particle attributes: the built-in ones, their Initial and Previous copies, and which of them need storage.
//
// An attribute is stored only if it can differ between particles. Any other reads as its default, which is a constant.
// NormalizedAge and Alive are always computed.
#include "compiler/lower/lower.h"
#include "opcodes/dialect_c.h"

static bool is_builtin(const Variable *attribute, MoteAttributeId id) {
    return attribute->builtin && attribute->builtin->id == id;
}

// Finding

// Finds an attribute that is not a copy. A declaration hides a built-in attribute from the effect's own code, but never
// from the stock modules.
static Variable *find_original(const Lowering *lowering, Emitter *emitter, const char *name) {
    const char *unhidden = mote_strip_prefix(name, "Builtin");
    const MoteAttribute *builtin = mote_builtin_attribute(name);
    builtin = !builtin && unhidden ? mote_builtin_attribute(unhidden) : builtin;
    Variable *declared = mote_find_variable(&emitter->table->columns, name);
    return builtin && (!declared || lowering->frame->is_stock) ? &emitter->builtins[builtin->id] : declared;
}

Variable *mote_find_attribute(Lowering *lowering, Emitter *emitter, const char *name) {
    for (uint32_t copy_kind = 0; copy_kind < COPY_KIND_COUNT; copy_kind++) {
        const char *rest = mote_strip_prefix(name, mote_copy_prefix(copy_kind));
        Variable *original = rest ? find_original(lowering, emitter, rest) : NULL;
        if (original && !original->copies[copy_kind]) {
            Heap *heap = &lowering->compiler->heap;
            Variable copy = {.name = mote_copy(heap, name, strlen(name)),
                             .type = original->type,
                             .location = original->location,
                             .original = original};
            original->copies[copy_kind] = mote_copy(heap, &copy, sizeof copy);
            mote_push(heap, &emitter->attributes, original->copies[copy_kind]);
        }
        if (rest) {
            return original ? original->copies[copy_kind] : NULL;
        }
    }
    return find_original(lowering, emitter, name);
}

void mote_report_unknown_attribute(Lowering *lowering, const Emitter *emitter, const char *name,
                                   SourceLocation location) {
    for (uint32_t copy_kind = 0; copy_kind < COPY_KIND_COUNT; copy_kind++) {
        const char *rest = mote_strip_prefix(name, mote_copy_prefix(copy_kind));
        name = rest ? rest : name;
    }
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, mote_without_swizzles(lowering, name));
    for (uint32_t i = 0; i < emitter->attributes.count; i++) {
        const Variable *known = emitter->attributes.items[i];
        if (!known->original) {
            mote_suggest(&suggestion, known->name);
        }
    }
    if (suggestion.nearest || lowering->compiler->skipped_words.count > 0) {
        mote_unknown_name(lowering->compiler, location, "attribute", &suggestion);
    } else {
        mote_error_at(lowering->compiler, location,
                      "unknown attribute '%s'; declare it with its type, as in 'float Particles.%s;'", suggestion.name,
                      suggestion.name);
    }
}

// Storage

void mote_use_attribute(Lowering *lowering, const Emitter *emitter, Variable *attribute, bool is_written) {
    bool differs = attribute->original || is_builtin(attribute, MOTE_ATTRIBUTE_AGE) ||
                   (is_builtin(attribute, MOTE_ATTRIBUTE_POSITION) && !emitter->record->local_space);
    bool stored = attribute->is_stored || is_written || differs;
    lowering->model->needs_more |= stored != attribute->is_stored || (!attribute->is_named && !attribute->builtin);
    attribute->is_stored = stored;
    attribute->is_named = true;
}

// Returns the value that an attribute has until it is written.
static Value default_value(Lowering *lowering, const Variable *attribute) {
    Value value = mote_zero(lowering->ir, attribute->type);
    for (uint32_t i = 0; attribute->builtin && i < value.type.width; i++) {
        value.parts[i] = mote_constant(lowering->ir, value.type.scalar, bits_of(attribute->builtin->at_birth[i]));
    }
    return value;
}

Value mote_birth_value(Lowering *lowering, const Variable *attribute) {
    if (is_builtin(attribute, MOTE_ATTRIBUTE_TELEPORTS)) {
        return mote_engine_input(lowering, MOTE_ENGINE_TELEPORTS);
    }
    bool starts_at_owner =
        is_builtin(attribute, MOTE_ATTRIBUTE_POSITION) && !lowering->stage->emitter->record->local_space;
    return starts_at_owner ? mote_owner_pose(lowering).position : default_value(lowering, attribute);
}

// This particle

SsaVariable *mote_attribute_ssa(Lowering *lowering, Variable *attribute) {
    assert(mote_over_particles(lowering));
    if (attribute->generation != lowering->generation) {
        bool is_newborn = mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN && !lowering->in_assembly &&
                          !is_builtin(attribute, MOTE_ATTRIBUTE_ID);
        MoteOperand first = mote_operand(MOTE_SPACE_ELEMENT, attribute->slot);
        mote_init_variable(lowering, attribute,
                           attribute->is_stored && !is_newborn ? mote_inputs(lowering->ir, attribute->type, first)
                                                               : default_value(lowering, attribute));
    }
    return attribute->ssa;
}

Value mote_read_builtin(Lowering *lowering, MoteAttributeId id) {
    return mote_read_attribute(lowering, &lowering->stage->emitter->builtins[id]);
}

Node *mote_has_expired(Lowering *lowering) {
    assert(mote_over_particles(lowering));
    if (!lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_LIFETIME].is_stored) {
        return mote_bool(lowering->ir, false);
    }
    Value age = mote_read_builtin(lowering, MOTE_ATTRIBUTE_AGE);
    Value lifetime = mote_read_builtin(lowering, MOTE_ATTRIBUTE_LIFETIME);
    return mote_apply(lowering->ir, MOTE_OP_ge, age.parts[0], lifetime.parts[0]);
}

static Node *is_alive(Lowering *lowering) {
    Node *killed = mote_read_ssa(lowering->ir, &lowering->killed);
    Node *dead = mote_apply(lowering->ir, MOTE_OP_or, killed, mote_has_expired(lowering));
    return mote_apply(lowering->ir, MOTE_OP_not, dead, NULL);
}

// Any particle

// Returns whether `index` is that of one of the emitter's particles.
static Node *is_inside(Lowering *lowering, const Emitter *emitter, Node *index) {
    IrGraph *ir = lowering->ir;
    Node *not_before = mote_apply(ir, MOTE_OP_int_ge, index, mote_int(ir, 0));
    Node *not_after = mote_apply(ir, MOTE_OP_int_lt, index, mote_row_count(lowering, emitter->table));
    return mote_apply(ir, MOTE_OP_and, not_before, not_after);
}

Value mote_read_particle(Lowering *lowering, Emitter *emitter, Variable *attribute, Node *index) {
    assert(index || emitter == lowering->stage->emitter);
    IrGraph *ir = lowering->ir;
    if (is_builtin(attribute, MOTE_ATTRIBUTE_NORMALIZED_AGE)) {
        Value age = mote_read_particle(lowering, emitter, &emitter->builtins[MOTE_ATTRIBUTE_AGE], index);
        Value lifetime = mote_read_particle(lowering, emitter, &emitter->builtins[MOTE_ATTRIBUTE_LIFETIME], index);
        return mote_vec_op(ir, MOTE_OP_saturate, mote_vec_op(ir, MOTE_OP_div, age, lifetime), MOTE_NO_VALUE);
    }
    if (is_builtin(attribute, MOTE_ATTRIBUTE_ALIVE)) {
        return mote_scalar(index ? is_inside(lowering, emitter, index) : is_alive(lowering));
    }
    mote_use_attribute(lowering, emitter, attribute, false);
    if (!index) {
        return mote_read_vector(lowering, mote_attribute_ssa(lowering, attribute), attribute->type);
    }
    if (attribute->is_stored) {
        return mote_read_row(lowering, emitter->table, attribute, index);
    }
    return mote_select_each(ir, is_inside(lowering, emitter, index), default_value(lowering, attribute),
                            mote_zero(ir, attribute->type));
}

Value mote_read_attribute(Lowering *lowering, Variable *attribute) {
    return mote_read_particle(lowering, lowering->stage->emitter, attribute, NULL);
}
