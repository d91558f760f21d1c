// Finds whether a child takes Source.Position as its own place, and warns if the parent is in the other space.
//
// This is a forward taint analysis over particle_spawn. A value is raw if it comes from one of the parent's positions.
// Every conversion between the spaces multiplies by the owner's rotation, so such a product counts as converted. The
// warning is given if the particle's final position can be raw and is never converted.
#include "compiler/lower/lower.h"

enum {
    MARK_RAW = 1,      // It comes from the parent's position.
    MARK_TURNED = 2,   // It comes from the owner's rotation, or may do so.
    MARK_CONVERTED = 4 // It comes from a product of a raw value and a turned one, or from SourceLocation.
};

// The particle's position as an assignment has left it.
typedef struct Placement {
    Value position;
    SourceLocation location;
} Placement;

// An instruction of assembly. Its result and its variables are the input nodes of their slots.
typedef struct Instruction {
    NodeKey operation;
    const Node *result;
    SourceLocation location;
} Instruction;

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
    if (marks != marks_of(analysis, node)) {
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

// Another stage may have stored the owner's rotation or matrix in any variable that is wide enough to hold one.
static uint32_t marks_of_variable(const Variable *variable, MoteSpace space) {
    static const char *const raw[] = {"Position", "Initial.Position", "Previous.Position", "Builtin.Position", NULL};
    static const char *const located[] = {MOTE_WORLD_POSITION, "Builtin.LocalPosition", NULL};
    if (space == MOTE_SPACE_SOURCE && mote_type_equal(variable->type, mote_floats(3))) {
        return mote_word_index(raw, variable->name) != MOTE_NONE       ? MARK_RAW
               : mote_word_index(located, variable->name) != MOTE_NONE ? MARK_CONVERTED
                                                                       : 0;
    }
    return variable->type.width == 4 || variable->type.width == MATRIX_WIDTH ? MARK_TURNED : 0;
}

static void mark_variables(Analysis *analysis, List variables, MoteSpace space) {
    for (uint32_t i = 0; i < variables.count; i++) {
        const Variable *variable = variables.items[i];
        uint32_t marks = marks_of_variable(variable, space);
        if (marks != 0) {
            mark_slots(analysis, variable->type, mote_operand(space, variable->slot), marks);
        }
    }
}

static void mark_inputs(Analysis *analysis) {
    const Emitter *emitter = analysis->lowering->stage->emitter;
    mark_variables(analysis, emitter->source.all, MOTE_SPACE_SOURCE);
    mark_variables(analysis, emitter->values.all, MOTE_SPACE_EMITTER);
    mark_variables(analysis, analysis->lowering->model->system.all, MOTE_SPACE_SYSTEM);
    mark_slots(analysis, mote_floats(4), mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_ROTATION), MARK_TURNED);
    mark_slots(analysis, mote_floats(4), mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_PREVIOUS_ROTATION), MARK_TURNED);
}

static uint32_t marks_of_key(const Analysis *analysis, const NodeKey *key) {
    // What is looked up by a position is no longer that position.
    if (key->kind == NODE_OPERATION && key->word != 0) {
        return 0;
    }
    uint32_t marks = 0;
    for (uint32_t i = key->kind == NODE_SELECT; i < MOTE_MAX_OPERAND_WIDTH; i++) {
        marks |= marks_of(analysis, key->inputs[i]);
    }
    if (key->kind == NODE_OPERATION && key->op == MOTE_OP_mul) {
        uint32_t a = marks_of(analysis, key->inputs[0]);
        uint32_t b = marks_of(analysis, key->inputs[1]);
        bool converts = (a & MARK_RAW && b & MARK_TURNED) || (a & MARK_TURNED && b & MARK_RAW);
        marks |= converts ? MARK_CONVERTED : 0;
    }
    return marks;
}

static uint32_t derive_marks(const Analysis *analysis, const Node *node) {
    return marks_of_key(analysis, node->key.kind == NODE_LOOP_EXIT ? &node->key.inputs[0]->key : &node->key);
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
        set_marks(analysis, node, marks_of(analysis, node) | derive_marks(analysis, node));
    }
}

static Analysis analyze(Lowering *lowering) {
    Analysis analysis = {lowering, {0}};
    mark_inputs(&analysis);
    mark_region(&analysis, &lowering->ir->setup);
    mark_region(&analysis, &lowering->ir->body);
    return analysis;
}

// Returns the first assignment that leaves the position raw, or NULL if it does not end up raw and unconverted.
static const SourceLocation *find_raw_placement(const Analysis *analysis) {
    List placements = analysis->lowering->placements;
    uint32_t marks = marks_of_value(analysis, mote_read_builtin(analysis->lowering, MOTE_ATTRIBUTE_POSITION));
    for (uint32_t i = 0; marks & MARK_RAW && !(marks & MARK_CONVERTED) && i < placements.count; i++) {
        const Placement *placement = placements.items[i];
        if (marks_of_value(analysis, placement->position) & MARK_RAW) {
            return &placement->location;
        }
    }
    return NULL;
}

// Does the same for assembly. Its branches are not followed, so a conversion anywhere in the stage counts.
static const SourceLocation *find_raw_instruction(Analysis *analysis) {
    List instructions = analysis->lowering->instructions;
    Value position = mote_read_builtin(analysis->lowering, MOTE_ATTRIBUTE_POSITION);
    const SourceLocation *first = NULL;
    for (uint32_t i = 0; i < instructions.count; i++) {
        const Instruction *instruction = instructions.items[i];
        // The only operands that are computed are Engine values, such as the owner's matrix.
        for (uint32_t k = 0; k < 2; k++) {
            const Node *operand = instruction->operation.inputs[k];
            if (operand && operand->key.kind != NODE_INPUT && !mote_is_constant(operand)) {
                set_marks(analysis, operand, MARK_TURNED);
            }
        }
        uint32_t marks = marks_of_key(analysis, &instruction->operation);
        if (marks & MARK_CONVERTED) {
            return NULL;
        }
        set_marks(analysis, instruction->result, marks);
        bool is_raw = marks_of_value(analysis, position) & MARK_RAW;
        first = !is_raw ? NULL : first ? first : &instruction->location;
    }
    return first;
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

void mote_note_instruction(Lowering *lowering, MoteOp op, Node *result, Node *a, Node *b, SourceLocation location) {
    if (mote_stage_kind(lowering) != MOTE_STAGE_PARTICLE_SPAWN || !result) {
        return;
    }
    Instruction instruction = {{.kind = NODE_OPERATION, .op = op}, result, location};
    if (op == MOTE_OP_mov_if) {
        instruction.operation = (NodeKey){.kind = NODE_SELECT, .inputs = {a, b, result}};
    } else if (op == MOTE_OP_mov || mote_op_is_pure(op)) {
        instruction.operation.inputs[0] = a;
        instruction.operation.inputs[1] = b;
    }
    mote_push(lowering->heap, &lowering->instructions, mote_copy(lowering->heap, &instruction, sizeof instruction));
}

void mote_check_source_space(Lowering *lowering) {
    bool may_place = lowering->placements.count > 0 || lowering->instructions.count > 0;
    const char *parent = may_place ? find_foreign_parent(lowering) : NULL;
    if (!parent) {
        return;
    }
    Analysis analysis = analyze(lowering);
    const SourceLocation *location =
        lowering->in_assembly ? find_raw_instruction(&analysis) : find_raw_placement(&analysis);
    bool is_local = lowering->stage->emitter->record->local_space;
    if (location) {
        mote_warning_at(lowering->compiler, *location,
                        "Source.Position from '%s' is in %s space, but this emitter is in %s space; %s", parent,
                        is_local ? "world" : "local", is_local ? "local" : "world",
                        lowering->in_assembly ? "convert it with the owner's pose"
                                              : "call SourceLocation(), which converts it");
    }
}

// Ribbons

void mote_precede_teleport(Lowering *lowering) {
    const Emitter *child = lowering->stage->emitter;
    if (lowering->placements.count == 0 || !child->builtins[MOTE_ATTRIBUTE_TELEPORTS].is_stored ||
        child->parents.count == 0 || find_foreign_parent(lowering)) {
        return;
    }
    Analysis analysis = analyze(lowering);
    if (find_raw_placement(&analysis)) {
        mote_inline_stock_module(lowering, "precede_teleport", (Value[]){mote_scalar(mote_bool(lowering->ir, true))});
    }
}
