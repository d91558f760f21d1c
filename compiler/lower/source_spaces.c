// Warns when a child takes Source.Position as its own place although the parent is in the other space.
//
// This is a forward taint analysis over the IR of particle_spawn. A value is raw if it comes from one of the parent's
// positions. Every conversion between the spaces involves the owner's position, so a raw value that is combined with
// that counts as converted. The warning is given if the particle's final position can be raw and is never converted.
#include "compiler/lower/lower.h"

enum {
    MARK_RAW = 1,      // It comes from the parent's position, unconverted.
    MARK_ANCHORED = 2, // It comes from the owner's position, or may do so.
    MARK_CONVERTED = 4 // It comes from a raw value that was combined with an anchored one.
};

// The particle's position as an assignment has left it.
typedef struct Placement {
    Value position;
    SourceLocation location;
} Placement;

typedef struct Analysis {
    Lowering *lowering;
    Map marks; // From a node's address to its marks. A node that is absent has none.
} Analysis;

static uint32_t marks_of(const Analysis *analysis, const Node *node) {
    const uint32_t *marks = node ? mote_map_find(&analysis->marks, &node, sizeof(const Node *)) : NULL;
    return marks ? *marks : 0;
}

static void set_marks(Analysis *analysis, const Node *node, uint32_t marks) {
    Heap *heap = analysis->lowering->heap;
    if (marks != 0) {
        *mote_map_entry(heap, &analysis->marks, &node, sizeof(const Node *)) = mote_copy(heap, &marks, sizeof marks);
    }
}

static uint32_t marks_of_value(const Analysis *analysis, Value value) {
    uint32_t marks = 0;
    for (uint32_t part = 0; part < value.type.width; part++) {
        marks |= marks_of(analysis, value.parts[part]);
    }
    return marks;
}

// The analysis

static void mark_slots(Analysis *analysis, MoteType type, MoteOperand first, uint32_t marks) {
    Value value = mote_inputs(analysis->lowering->ir, type, first);
    for (uint32_t part = 0; part < type.width; part++) {
        set_marks(analysis, value.parts[part], marks);
    }
}

static uint32_t marks_of_source(const char *name) {
    static const char *const positions[] = {"Position", "Initial.Position", "Previous.Position", "Builtin.Position",
                                            NULL};
    const char *dot = strrchr(name, '.');
    if (mote_word_index(positions, name) != MOTE_NONE) {
        return MARK_RAW;
    }
    return mote_builtin_attribute(dot ? dot + 1 : name) ? 0 : MARK_ANCHORED;
}

// Another stage may have stored the owner's position or matrix in any variable of the effect's own that can hold one.
static void mark_variables(Analysis *analysis, List variables, MoteSpace space) {
    for (uint32_t i = 0; i < variables.count; i++) {
        const Variable *variable = variables.items[i];
        if (mote_type_equal(variable->type, mote_floats(3)) || variable->type.width == MATRIX_WIDTH) {
            mark_slots(analysis, variable->type, mote_operand(space, variable->slot),
                       space == MOTE_SPACE_SOURCE ? marks_of_source(variable->name) : MARK_ANCHORED);
        }
    }
}

static void mark_inputs(Analysis *analysis) {
    const Emitter *emitter = analysis->lowering->stage->emitter;
    mark_variables(analysis, emitter->source.all, MOTE_SPACE_SOURCE);
    mark_variables(analysis, emitter->values.all, MOTE_SPACE_EMITTER);
    mark_variables(analysis, analysis->lowering->model->system.all, MOTE_SPACE_SYSTEM);
    mark_slots(analysis, mote_floats(3), mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_POSITION), MARK_ANCHORED);
    mark_slots(analysis, mote_floats(3), mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_PREVIOUS_POSITION), MARK_ANCHORED);
}

static uint32_t derive_marks(const Analysis *analysis, const Node *node) {
    const NodeKey *key = node->key.kind == NODE_LOOP_EXIT ? &node->key.inputs[0]->key : &node->key;
    // What is looked up by a position is no longer that position.
    if (key->kind == NODE_OPERATION && key->word != 0) {
        return 0;
    }
    uint32_t marks = 0;
    for (uint32_t i = key->kind == NODE_SELECT; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        uint32_t next = marks_of(analysis, key->inputs[i]);
        bool converts = key->kind == NODE_OPERATION &&
                        ((marks & MARK_RAW && next & MARK_ANCHORED) || (marks & MARK_ANCHORED && next & MARK_RAW));
        marks |= next | (converts ? MARK_CONVERTED : 0);
    }
    return marks;
}

// A loop is followed for one pass, which is enough for a warning.
static void mark_region(Analysis *analysis, const Region *region) {
    for (uint32_t i = 0; region && i < region->nodes.count; i++) {
        const Node *node = region->nodes.items[i];
        for (uint32_t k = 0; node->key.kind == NODE_LOOP && k < node->extra->phis.count; k++) {
            const Node *phi = node->extra->phis.items[k];
            set_marks(analysis, phi, derive_marks(analysis, phi));
        }
        if (node->extra) {
            mark_region(analysis, node->extra->regions[0]);
            mark_region(analysis, node->extra->regions[1]);
        }
        set_marks(analysis, node, derive_marks(analysis, node));
    }
}

// The warning

// Returns the name of an emitter or event that gives the stage's emitter positions in the other space, or NULL. The
// positions of records are in the world.
static const char *find_foreign_parent(const Lowering *lowering) {
    const Emitter *child = lowering->stage->emitter;
    for (uint32_t i = 0; i < child->parents.count; i++) {
        const Emitter *parent = child->parents.items[i];
        if (parent->record->local_space != child->record->local_space) {
            return parent->table->record->name;
        }
    }
    for (uint32_t i = 0; child->record->local_space && i < child->record->listener_count; i++) {
        const Table *event = lowering->model->tables.items[child->record->listeners[i].table];
        if (mote_find_variable(&event->columns, "Position")) {
            return event->record->name;
        }
    }
    return NULL;
}

void mote_note_placement(Lowering *lowering, const Target *target, SourceLocation location) {
    if (mote_stage_kind(lowering) != MOTE_STAGE_PARTICLE_SPAWN) {
        return;
    }
    SsaVariable *ssa = lowering->stage->emitter->builtins[MOTE_ATTRIBUTE_POSITION].ssa;
    const SsaVariable *written = target->part_count > 0 ? target->parts[0].ssa : NULL;
    if (written && (written == &ssa[0] || written == &ssa[1] || written == &ssa[2])) {
        Placement placement = {{mote_floats(3), {ssa[0].value, ssa[1].value, ssa[2].value}},
                               lowering->frame->is_stock ? lowering->compiler->stock_call : location};
        mote_push(lowering->heap, &lowering->placements, mote_copy(lowering->heap, &placement, sizeof placement));
    }
}

void mote_check_source_space(Lowering *lowering) {
    const char *parent = lowering->placements.count > 0 ? find_foreign_parent(lowering) : NULL;
    if (!parent) {
        return;
    }
    Analysis analysis = {lowering, {0}};
    mark_inputs(&analysis);
    mark_region(&analysis, &lowering->ir->setup);
    mark_region(&analysis, &lowering->ir->body);
    uint32_t marks = marks_of_value(&analysis, mote_read_builtin(lowering, MOTE_ATTRIBUTE_POSITION));
    bool is_local = lowering->stage->emitter->record->local_space;
    for (uint32_t i = 0; marks & MARK_RAW && !(marks & MARK_CONVERTED) && i < lowering->placements.count; i++) {
        const Placement *placement = lowering->placements.items[i];
        if (marks_of_value(&analysis, placement->position) & MARK_RAW) {
            mote_warning_at(lowering->compiler, placement->location,
                            "Source.Position from '%s' is in %s space, but this emitter is in %s space; call "
                            "SourceLocation(), which converts it",
                            parent, is_local ? "world" : "local", is_local ? "local" : "world");
            return;
        }
    }
}
