// Finds the sources of each particle's centre and size.
#include "runtime/storage/bounds_plan.h"

#include "vm/builtins.h"

static void add_value(MoteShape *shape, uint32_t value, MoteShapeSource source, uint32_t word) {
    MoteShapeValues *from = &shape->from[source];
    from->values[from->count] = (uint8_t)value;
    from->words[from->count++] = word;
}

// Emitters with no renderer

// Returns false if the attribute is neither stored nor fixed, and so has its default.
static bool add_attribute(MoteShape *shape, const MoteTable *table, uint32_t value, MoteAttributeId id) {
    const MoteAttribute *attribute = mote_attribute(id);
    const MoteVariable *stored = mote_layout_find_builtin(&table->layout, attribute->name, attribute->type);
    const MoteVariable *fixed = mote_layout_find_builtin(&table->fixed, attribute->name, attribute->type);
    for (uint32_t i = 0; i < attribute->type.width; i++) {
        if (stored) {
            add_value(shape, value + i, MOTE_FROM_ELEMENT, stored->slot + i);
        } else {
            add_value(shape, value + i, MOTE_FROM_CONSTANT,
                      fixed ? table->fixed_values[fixed->slot + i] : bits_of(attribute->at_birth[i]));
        }
    }
    return stored || fixed;
}

static MoteShape shape_of_attributes(const MoteEffect *effect, const MoteEmitter *emitter) {
    const MoteTable *table = &effect->tables[emitter->table];
    MoteShape shape = {emitter->table, MOTE_NONE, MOTE_RENDER_SPRITES, .is_local = emitter->local_space};
    shape.is_at_owner = !add_attribute(&shape, table, MOTE_SHAPE_CENTRE, MOTE_ATTRIBUTE_POSITION) && !shape.is_local;
    add_attribute(&shape, table, MOTE_SHAPE_SIZE, MOTE_ATTRIBUTE_SIZE);
    add_value(&shape, MOTE_SHAPE_SIZE + 2, MOTE_FROM_CONSTANT, 0);
    add_value(&shape, MOTE_SHAPE_VISIBLE, MOTE_FROM_CONSTANT, UINT32_MAX);
    return shape;
}

// Renderers

// An output that the program merely copies is read from its original.
static void add_outputs(MoteShape *shape, const MoteEffect *effect, uint32_t value, uint32_t slot, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        MoteOperand original = shape->stage->forwards[slot + i];
        uint32_t offset = mote_operand_offset(original);
        switch (mote_operand_space(original)) {
        case MOTE_SPACE_CONSTANT: add_value(shape, value + i, MOTE_FROM_CONSTANT, effect->constants[offset]); break;
        case MOTE_SPACE_ELEMENT: add_value(shape, value + i, MOTE_FROM_ELEMENT, offset); break;
        default: add_value(shape, value + i, MOTE_FROM_OUTPUT, slot + i);
        }
    }
}

static MoteShape shape_of_render(const MoteEffect *effect, const MoteStage *stage) {
    const MoteRenderer *renderer = &effect->renderers[stage->renderer];
    bool is_mesh = renderer->kind == MOTE_RENDER_MESHES;
    MoteShape shape = {stage->table, is_mesh ? renderer->mesh : MOTE_NONE, renderer->kind, .stage = stage};
    const MoteVariable *size = mote_layout_find(&renderer->streams, mote_size_stream(renderer->kind));
    add_outputs(&shape, effect, MOTE_SHAPE_CENTRE, mote_layout_find(&renderer->streams, "Position")->slot, 3);
    add_outputs(&shape, effect, MOTE_SHAPE_SIZE, size->slot, size->type.width);
    uint32_t sizes = size->type.width;
    if (renderer->kind == MOTE_RENDER_DECALS) {
        add_outputs(&shape, effect, MOTE_SHAPE_SIZE + sizes++, mote_layout_find(&renderer->streams, "Depth")->slot, 1);
    }
    for (; sizes < 3; sizes++) {
        add_value(&shape, MOTE_SHAPE_SIZE + sizes, MOTE_FROM_CONSTANT, 0);
    }
    if (stage->visible_slot == MOTE_NONE) {
        add_value(&shape, MOTE_SHAPE_VISIBLE, MOTE_FROM_CONSTANT, UINT32_MAX);
    } else {
        add_outputs(&shape, effect, MOTE_SHAPE_VISIBLE, stage->visible_slot, 1);
    }
    return shape;
}

bool mote_shape_slice(MoteShape *shape, const MoteBatch *batch, bool runs, MoteError *error) {
    const MoteAllocator *allocator = &batch->context->heap.uncounted;
    MoteShapeValues *outputs = &shape->from[MOTE_FROM_OUTPUT];
    bool *wanted = mote_allocate(allocator, shape->stage->output_count, sizeof *wanted);
    for (uint32_t i = 0; wanted && i < outputs->count; i++) {
        wanted[outputs->words[i]] = true;
    }
    MoteSlice *slice = wanted ? mote_slice_create(batch->effect, shape->stage, wanted, allocator) : NULL;
    mote_release(allocator, wanted);
    if (!slice) {
        return mote_fail_memory(error);
    }
    for (uint32_t i = 0; runs && i < outputs->count; i++) {
        outputs->words[i] = slice->outputs[outputs->words[i]];
    }
    shape->runs_slice = runs;
    shape->slice = slice;
    return true;
}

// The whole plan

static void add_declared(MoteBoundsPlan *plan, const MoteBox *box) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool is_lower = !plan->has_declared || box->min[axis] < plan->declared.min[axis];
        bool is_higher = !plan->has_declared || box->max[axis] > plan->declared.max[axis];
        plan->declared.min[axis] = is_lower ? box->min[axis] : plan->declared.min[axis];
        plan->declared.max[axis] = is_higher ? box->max[axis] : plan->declared.max[axis];
    }
    plan->has_declared = true;
}

static MoteBoundsPlan *create_plan(const MoteEffect *effect, const MoteAllocator *allocator) {
    size_t most_shapes = (size_t)effect->emitter_count + effect->renderer_count;
    MoteBoundsPlan *plan = mote_allocate(allocator, 1, sizeof *plan + most_shapes * sizeof(MoteShape));
    if (!plan) {
        return NULL;
    }
    plan->first_query = MOTE_NONE;
    for (uint32_t index = 0; index < effect->emitter_count; index++) {
        const MoteEmitter *emitter = &effect->emitters[index];
        if (emitter->has_bounds) {
            add_declared(plan, &emitter->bounds);
            continue;
        }
        if (emitter->render_count == 0) {
            plan->shapes[plan->shape_count++] = shape_of_attributes(effect, emitter);
        }
        for (uint32_t i = 0; i < emitter->render_count; i++) {
            const MoteStage *stage =
                mote_emitter_stage(effect, index, MOTE_FIXED_STAGES + emitter->simulation_count + i);
            plan->shapes[plan->shape_count++] = shape_of_render(effect, stage);
        }
    }
    return plan;
}

bool mote_bounds_plan_require(MoteBatch *batch, MoteError *error) {
    const MoteAllocator *allocator = &batch->context->heap.uncounted;
    batch->bounds_plan = batch->bounds_plan ? batch->bounds_plan : create_plan(batch->effect, allocator);
    return (batch->bounds_plan &&
            mote_reserve(allocator, &batch->bounds_plan->queries, batch->capacity, sizeof(MoteBoundsQuery))) ||
           mote_fail_memory(error);
}

void mote_bounds_plan_release(MoteBatch *batch) {
    MoteBoundsPlan *plan = batch->bounds_plan;
    if (!plan) {
        return;
    }
    for (MoteShape *shape = plan->shapes; shape < plan->shapes + plan->shape_count; shape++) {
        mote_preparations_release(&shape->preparations, batch->context->backend);
        if (shape->slice) {
            mote_slice_destroy(shape->slice);
        }
    }
    MOTE_RELEASE_ALL(&batch->context->heap.uncounted, plan->queries, plan);
    batch->bounds_plan = NULL;
}

void mote_bounds_scratch_release(MoteBoundsScratch *scratch, const MoteContext *context) {
    mote_shared_buffers_release(&scratch->outputs, context->backend);
    for (uint32_t source = 0; source < MOTE_COLUMN_SOURCES; source++) {
        mote_staging_release(&scratch->staging[source], context);
    }
    mote_release(&context->heap.uncounted, scratch->ribbons);
    scratch->ribbons = NULL;
}
