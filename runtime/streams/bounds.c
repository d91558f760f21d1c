// Computes the bounding boxes of instances.
//
// A call first threads its instances into a list for each batch. Each shape of the batch's plan (see
// storage/bounds_plan.h) is then measured for the whole list at once: its render program runs if it has to, and each
// instance's box grows by the columns where they lie. Nothing is kept from one call to the next, so nothing goes stale.
#include "mote/bounds.h"

#include "runtime/step/dispatch.h"
#include "runtime/step/work.h"
#include "runtime/streams/bounds_math.h"
#include "runtime/streams/render_program.h"
#include "runtime/world/losses.h"

static const MoteBounds NOTHING = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
static const MoteBounds EVERYTHING = {{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};

static const float CUBE_RADIUS = 0.8660254F; // A renderer of meshes that names none draws a cube of side 1.

enum {
    WORK_OF_SPHERE = 6,
    RANGES_AHEAD = 4,      // How far ahead ranges are prefetched.
    LARGE_RANGE = 1 << 14, // With this many particles, an instance is worth launches of its own.
};

// The measuring of one shape for some instances.
typedef struct Measure {
    MoteWorld *world;
    MoteBatch *batch;
    MoteShape *shape;
    MoteRange *ranges; // Their rows count from the first of `elements`, and of `outputs`.
    uint32_t range_count;
    MoteColumns elements;
    MoteColumns outputs;
    MoteError *error; // NULL after a failure, so that the host learns of the first.
    bool has_failed;
} Measure;

static void fail_instance(Measure *measure, uint32_t instance) {
    MoteBoundsQuery *query = &measure->batch->bounds_plan->queries[instance];
    *query->box = EVERYTHING;
    query->has_failed = measure->has_failed = true;
    measure->error = NULL;
}

static MotePose pose_of(const MoteWorld *world, const MoteBatch *batch, uint32_t instance) {
    uint32_t index = batch->states[instance].handle;
    return mote_instance_pose(world, (MoteInstance){index, world->handles.slots[index].generation});
}

// From columns to boxes

// The values of a shape's particles, for all ranges.
typedef struct Values {
    MoteSpheres spheres;
    MoteHostRows rows; // Those of any source that has columns. All sources number their rows alike.
    uint32_t constants[MOTE_SHAPE_VALUES][MOTE_SPHERE_LANES];
} Values;

static void set_constant(Values *values, uint32_t value, uint32_t word) {
    for (uint32_t lane = 0; lane < MOTE_SPHERE_LANES; lane++) {
        values->constants[value][lane] = word;
    }
    values->spheres.values[value] = values->constants[value];
    values->spheres.masks[value] = 0;
}

static bool read_columns(const Measure *measure, Values *values, MoteShapeSource source) {
    const MoteShapeValues *from = &measure->shape->from[source];
    if (from->count == 0) {
        return true;
    }
    values->rows.source = source == MOTE_FROM_OUTPUT ? measure->outputs : measure->elements;
    values->rows.columns = from->words;
    values->rows.column_count = from->count;
    if (!mote_host_rows_read(&values->rows, &measure->world->bounds_scratch.staging[source], measure->error)) {
        return false;
    }
    for (uint32_t i = 0; i < from->count; i++) {
        values->spheres.values[from->values[i]] = mote_host_rows_column(&values->rows, i);
        values->spheres.masks[from->values[i]] = UINT32_MAX;
    }
    return true;
}

static void add_range(const Measure *measure, Values *values, uint32_t number) {
    const MoteShape *shape = measure->shape;
    const MoteBatch *batch = measure->batch;
    uint32_t instance = measure->ranges[number].instance;
    MoteBounds *box = batch->bounds_plan->queries[instance].box;
    values->spheres.start = mote_host_rows_start(&values->rows, number);
    values->spheres.count = measure->ranges[number].count;
    if (shape->mesh != MOTE_NONE) {
        values->spheres.reach = mote_mesh_radius(&batch->stores[shape->mesh], instance);
    }
    for (uint32_t axis = 0; shape->is_at_owner && axis < 3; axis++) {
        set_constant(values, MOTE_SHAPE_CENTRE + axis, mote_batch_column(batch, MOTE_ENGINE_POSITION + axis)[instance]);
    }
    if (shape->is_local) {
        MotePose owner = pose_of(measure->world, batch, instance);
        mote_bounds_add_local_spheres(box, &values->spheres, &owner);
    } else {
        mote_bounds_add_spheres(box, &values->spheres);
    }
}

static bool add_ranges(const Measure *measure) {
    const MoteShape *shape = measure->shape;
    Values values;
    values.spheres.kind = shape->kind;
    values.spheres.reach = shape->kind == MOTE_RENDER_MESHES   ? CUBE_RADIUS
                           : shape->kind == MOTE_RENDER_LIGHTS ? 1
                                                               : 0.5F;
    values.rows =
        (MoteHostRows){.batch = measure->batch, .ranges = measure->ranges, .range_count = measure->range_count};
    const MoteShapeValues *constants = &shape->from[MOTE_FROM_CONSTANT];
    for (uint32_t i = 0; i < constants->count; i++) {
        set_constant(&values, constants->values[i], constants->words[i]);
    }
    if (!read_columns(measure, &values, MOTE_FROM_ELEMENT) || !read_columns(measure, &values, MOTE_FROM_OUTPUT)) {
        return false;
    }
    for (uint32_t number = 0, fetched = 1; number < measure->range_count; number++) {
        for (; fetched < mote_min(number + RANGES_AHEAD, measure->range_count); fetched++) {
            mote_spheres_prefetch(&values.spheres, mote_host_rows_start(&values.rows, fetched));
        }
        add_range(measure, &values, number);
    }
    return true;
}

// Render programs

static bool runs_program(const MoteShape *shape) { return shape->from[MOTE_FROM_OUTPUT].count > 0; }
static const MoteStage *running_stage(const MoteShape *shape) {
    return shape->runs_slice ? &shape->slice->stage : shape->stage;
}

// Returns the output that the running program is given, which is a ribbon's U, or MOTE_NONE.
static uint32_t given_output(const Measure *measure) {
    const MoteShape *shape = measure->shape;
    uint32_t given = mote_given_output(&measure->batch->effect->renderers[shape->stage->renderer]);
    return given != MOTE_NONE && shape->runs_slice ? shape->slice->outputs[given] : given;
}

static MoteDispatch dispatch_of(const Measure *measure, const MoteStage *stage) {
    MoteDispatch dispatch = mote_dispatch_for(measure->batch, stage, measure->ranges, measure->range_count);
    if (stage->whole) {
        dispatch.effect = &measure->shape->slice->effect;
        const MotePreparations *preparations = &measure->shape->preparations;
        dispatch.prepared = mote_is_device(measure->batch->backend) ? preparations->on_device : preparations->on_host;
    }
    return dispatch;
}

// Takes out the ranges that have passed a limit.
static void drop_faulted(Measure *measure) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < measure->range_count; i++) {
        if (measure->ranges[i].fault == MOTE_FAULT_NONE) {
            measure->ranges[kept++] = measure->ranges[i];
        } else {
            fail_instance(measure, measure->ranges[i].instance);
        }
    }
    measure->range_count = kept;
}

// A device would have to build a kernel for the slice, so its world runs a light program whole.
static bool begin_program(Measure *measure) {
    MoteBatch *batch = measure->batch;
    MoteShape *shape = measure->shape;
    bool runs_slice = !mote_is_device(batch->context->backend) || mote_render_stage_is_heavy(shape->stage);
    if ((!shape->slice && !mote_shape_slice(shape, batch, runs_slice, measure->error)) ||
        (runs_slice &&
         !mote_preparations_require(&shape->preparations, batch->backend, &shape->slice->effect, measure->error))) {
        return false;
    }
    for (MoteRange *range = measure->ranges; range < measure->ranges + measure->range_count; range++) {
        range->capacity = (uint32_t)mote_align_rows(range->count);
        range->old_count = range->count;
        range->passes_left = batch->context->loop_pass_limit;
    }
    mote_render_program_publish(measure->world, batch, shape->stage, measure->ranges, measure->range_count);
    MoteDispatch dispatch = dispatch_of(measure, &shape->slice->stage);
    if (!mote_dispatch_require_work(batch, &dispatch, measure->error)) {
        drop_faulted(measure);
    }
    return true;
}

// Has the back end link the points of the ribbons, which gives each its U.
static bool link_ribbons(const Measure *measure, MoteColumns scratch, uint32_t given) {
    MoteBatch *batch = measure->batch;
    PackRange **ribbons = &measure->world->bounds_scratch.ribbons;
    if (!mote_reserve(&batch->context->heap.uncounted, ribbons, measure->range_count, sizeof **ribbons)) {
        return mote_fail_memory(measure->error);
    }
    PackRules rules = {.kind = PACK_RIBBONS, .range_count = measure->range_count, .u_column = PACK_STREAMS + given};
    mote_pack_find_ribbon_keys(&rules, batch->effect, measure->shape->stage);
    for (uint32_t i = 0; i < measure->range_count; i++) {
        const MoteRange *range = &measure->ranges[i];
        (*ribbons)[i] = (PackRange){.start = range->start, .count = range->count, .first = rules.particle_count};
        rules.particle_count += range->count;
    }
    const MotePacking packing = {.rules = rules,
                                 .parts = &(PackPart){.offset = 0},
                                 .ranges = *ribbons,
                                 .elements = measure->elements,
                                 .scratch = scratch};
    return batch->backend->functions->arrange(batch->backend, &packing, measure->error);
}

// The outputs share their row numbers with the elements. So rows are numbered from the first that is measured, and one
// small instance of a large batch needs little scratch.
static bool run_program(Measure *measure) {
    MoteBatch *batch = measure->batch;
    uint32_t first_row = UINT32_MAX;
    uint32_t end_row = 0;
    for (const MoteRange *range = measure->ranges; range < measure->ranges + measure->range_count; range++) {
        first_row = mote_min(first_row, range->start);
        end_row = mote_max(end_row, range->start + range->capacity);
    }
    measure->elements.offset += first_row;
    for (uint32_t i = 0; i < measure->range_count; i++) {
        measure->ranges[i].start -= first_row;
    }
    MoteDispatch dispatch = dispatch_of(measure, running_stage(measure->shape));
    uint32_t given = given_output(measure);
    uint32_t links = given != MOTE_NONE ? PACK_STREAMS : 0;
    MoteColumns scratch;
    if (!mote_scratch_buffer_reserve(mote_shared_buffer_on(&measure->world->bounds_scratch.outputs, batch->backend),
                                     batch->backend, links + dispatch.stage->output_count, end_row - first_row,
                                     &scratch, measure->error) ||
        (given != MOTE_NONE && !link_ribbons(measure, scratch, given))) {
        return false;
    }
    MoteStageData data = mote_stage_data_for(batch, dispatch.stage);
    data.elements.offset = measure->elements.offset;
    data.options.tombstones = NULL;
    data.outputs = measure->outputs = mote_columns_part(scratch, links, dispatch.stage->output_count);
    if (!mote_dispatch_run(batch, &dispatch, &data, measure->error)) {
        return false;
    }
    if (!mote_dispatch_require_no_fault(&dispatch, measure->error)) {
        drop_faulted(measure);
    }
    return true;
}

// Shapes

static bool measure_ranges(Measure *measure) {
    return measure->range_count == 0 ||
           ((!runs_program(measure->shape) || run_program(measure)) && add_ranges(measure));
}

// Scratch memory has a row for each particle, so a large instance is measured alone, in pieces. Its range keeps its
// budget of loop passes from one piece to the next.
static bool measure_in_pieces(Measure *measure, MoteRange whole, uint32_t size) {
    MoteRange range = whole;
    Measure piece = *measure;
    piece.ranges = &range;
    piece.range_count = 1;
    bool measured = true;
    for (uint32_t index = 0; measured && piece.range_count > 0 && index < whole.count; index += size) {
        piece.elements = measure->elements;
        range.start = whole.start + index;
        range.first_index = index;
        range.count = range.old_count = mote_min(size, whole.count - index);
        range.capacity = (uint32_t)mote_align_rows(range.count);
        measured = measure_ranges(&piece);
    }
    measure->error = piece.error;
    measure->has_failed = piece.has_failed;
    return measured;
}

// Takes the large ranges out of a list that would need too much scratch. A ribbon whose U is needed cannot be cut.
static bool measure_large_ranges(Measure *measure) {
    const MoteShape *shape = measure->shape;
    if (runs_program(shape) && given_output(measure) != MOTE_NONE) {
        return true;
    }
    uint32_t outputs = runs_program(shape) ? running_stage(shape)->output_count : 0;
    uint32_t size = MOTE_PACK_PIECE_WORDS / (outputs + MOTE_SHAPE_VALUES) / MOTE_ROW_ALIGNMENT * MOTE_ROW_ALIGNMENT;
    uint64_t total = 0;
    for (uint32_t i = 0; i < measure->range_count; i++) {
        total += measure->ranges[i].count;
    }
    for (uint32_t i = measure->range_count; total > size && i-- > 0;) {
        if (measure->ranges[i].count >= LARGE_RANGE) {
            if (!measure_in_pieces(measure, measure->ranges[i], size)) {
                return false;
            }
            measure->ranges[i] = measure->ranges[--measure->range_count];
        }
    }
    return true;
}

// Lists the instances that have particles. Whether one has is hard to predict, so the loop does not branch on it.
static void list_ranges(Measure *measure) {
    const MoteBoundsPlan *plan = measure->batch->bounds_plan;
    const MotePool *pool = &measure->batch->stores[measure->shape->table].pool;
    MoteRange *end = measure->ranges = measure->batch->scratch.ranges;
    for (uint32_t instance = plan->first_query; instance != MOTE_NONE; instance = plan->queries[instance].next) {
        *end = (MoteRange){.instance = instance, .start = pool->starts[instance], .count = pool->rows[instance]};
        end += (pool->rows[instance] > 0) & !plan->queries[instance].has_failed;
    }
    measure->range_count = (uint32_t)(end - measure->ranges);
}

// An effect can have thousands of renderers, so each is charged for its particles, even if no program runs.
static void charge_spheres(Measure *measure) {
    const MoteBatch *batch = measure->batch;
    for (MoteRange *range = measure->ranges; range < measure->ranges + measure->range_count; range++) {
        uint64_t work = MOTE_WORK_OF_DISPATCH + (uint64_t)range->count * WORK_OF_SPHERE;
        if (!mote_work_charge(batch, range->instance, work)) {
            range->fault = MOTE_FAULT_BUDGET;
            mote_fail(measure->error, MOTE_ERROR_LIMIT, "the bounds of %s pass the work limit",
                      batch->effect->tables[measure->shape->table].name);
        }
    }
    drop_faulted(measure);
}

static void measure_shape(Measure *measure) {
    list_ranges(measure);
    if (measure->batch->context->work_limit > 0 && measure->shape->stage) {
        charge_spheres(measure);
    }
    if (measure->range_count == 0) {
        return;
    }
    const MotePool *pool = &measure->batch->stores[measure->shape->table].pool;
    measure->elements = mote_pool_columns(pool, 0, pool->data_columns);
    if ((runs_program(measure->shape) && !begin_program(measure)) || !measure_large_ranges(measure) ||
        !measure_ranges(measure)) {
        for (uint32_t i = 0; i < measure->range_count; i++) {
            fail_instance(measure, measure->ranges[i].instance);
        }
    }
}

// Calls

static void measure_batch(Measure *measure) {
    MoteBatch *batch = measure->batch;
    MoteBoundsPlan *plan = batch->bounds_plan;
    for (uint32_t instance = plan->first_query; instance != MOTE_NONE; instance = plan->queries[instance].next) {
        mote_work_reset(batch, instance);
        if (plan->has_declared) {
            MotePose owner = pose_of(measure->world, batch, instance);
            mote_bounds_add_local_box(plan->queries[instance].box, &plan->declared, &owner);
        }
    }
    for (measure->shape = plan->shapes; measure->shape < plan->shapes + plan->shape_count; measure->shape++) {
        measure_shape(measure);
    }
}

// Adds an instance to its batch's list unless it is there, and the batch to the list that begins at `first_batch`.
static bool add_query(const MoteHandleSlot *handle, MoteBounds *box, MoteBatch **first_batch, MoteError *error) {
    MoteBatch *batch = handle->batch;
    if (!batch->bounds_plan || batch->bounds_plan->first_query == MOTE_NONE) {
        if (!mote_bounds_plan_require(batch, error)) {
            return false;
        }
        batch->bounds_plan->next_batch = *first_batch;
        *first_batch = batch;
    }
    MoteBoundsPlan *plan = batch->bounds_plan;
    if (!plan->queries[handle->instance].box) {
        plan->queries[handle->instance] = (MoteBoundsQuery){box, plan->first_query, false};
        plan->first_query = handle->instance;
    }
    return true;
}

// Empties the batches' lists.
static void end_queries(const MoteBatch *first_batch) {
    for (const MoteBatch *batch = first_batch; batch; batch = batch->bounds_plan->next_batch) {
        MoteBoundsPlan *plan = batch->bounds_plan;
        for (; plan->first_query != MOTE_NONE; plan->first_query = plan->queries[plan->first_query].next) {
            plan->queries[plan->first_query].box = NULL;
        }
    }
}

bool mote_world_bounds(MoteWorld *world, const MoteInstance *instances, size_t count, MoteBounds *bounds,
                       MoteError *error) {
    if (count > 0 && (!instances || !bounds)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "`count` is %zu, but `%s` is NULL", count,
                         instances ? "bounds" : "instances");
    }
    MoteFloatMode mode = mote_float_mode_enter();
    Measure measure = {.world = world, .error = error};
    MoteBatch *first_batch = NULL;
    for (size_t i = count; i-- > 0;) { // Going backwards leaves the lists in the host's order.
        const MoteHandleSlot *handle = mote_handles_find(&world->handles, instances[i]);
        bounds[i] = NOTHING;
        if (handle && !add_query(handle, &bounds[i], &first_batch, measure.error)) {
            bounds[i] = EVERYTHING;
            measure.error = NULL;
            measure.has_failed = true;
        }
    }
    for (measure.batch = first_batch; measure.batch; measure.batch = measure.batch->bounds_plan->next_batch) {
        measure_batch(&measure);
    }
    for (size_t i = 0; count > 1 && i < count; i++) { // An instance that is listed twice has been measured once.
        const MoteHandleSlot *handle = mote_handles_find(&world->handles, instances[i]);
        const MoteBoundsPlan *plan = handle ? handle->batch->bounds_plan : NULL;
        if (plan && plan->first_query != MOTE_NONE && plan->queries[handle->instance].box) {
            bounds[i] = *plan->queries[handle->instance].box;
        }
    }
    end_queries(first_batch);
    return mote_world_leave(world, mode, !measure.has_failed, error);
}

bool mote_instance_bounds(MoteWorld *world, MoteInstance instance, MoteBounds *bounds, MoteError *error) {
    *bounds = NOTHING;
    return mote_handles_require(&world->handles, instance, error) &&
           mote_world_bounds(world, &instance, 1, bounds, error);
}
