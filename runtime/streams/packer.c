// Packs render streams: runs the render program if any field needs it, and has the back end write the records.
#include "runtime/streams/packer.h"

#include "runtime/step/dispatch.h"
#include "runtime/step/work.h"
#include "runtime/storage/instances.h"
#include "runtime/streams/pack_request.h"
#include "runtime/world/losses.h"
#include "vm/mesh.h"

// Binding the inputs and outputs

static bool resolve_destination(MotePackTarget *target, const MoteWorld *world, MoteDestination destination,
                                size_t size, const char *what, MoteError *error) {
    if (destination.memory && destination.device_buffer) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s have both memory and a device buffer", what);
    }
    if (destination.device_buffer && world->context.backend->host == world->context.backend) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s have a device buffer, but the back end is %s", what,
                         world->context.backend->name);
    }
    if (destination.device_buffer && destination.offset % sizeof(uint32_t) != 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the offset of the %s is %zu; on a device it is a multiple of 4",
                         what, destination.offset);
    }
    bool exists = destination.memory || destination.device_buffer;
    size_t capacity = exists && destination.size > destination.offset ? destination.size - destination.offset : 0;
    if (size > capacity) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s need %zu bytes, but the buffer has room for %zu", what,
                         size, capacity);
    }
    if (size > 0) {
        unsigned char *memory = destination.memory;
        *target = (MotePackTarget){memory ? memory + destination.offset : NULL, destination.device_buffer,
                                   destination.offset, size};
    }
    return true;
}

static void bind_mesh(MotePackRequest *request) {
    static const MoteMeshColumn firsts[] = {MOTE_MESH_POSITION, MOTE_MESH_NORMAL, MOTE_MESH_UV};
    const MoteStore *mesh = request->mesh;
    PackRules *rules = &request->packing.rules;
    if (!mesh || !request->is_expanded) {
        return;
    }
    rules->has_mesh = true;
    request->packing.mesh = mote_pool_columns(&mesh->pool, 0, mesh->table->layout.slot_count);
    for (uint32_t corner = 0; corner < 3; corner++) {
        for (uint32_t which = 0; which < PACK_MESH_FLOATS; which++) {
            const MoteVariable *column = &mesh->table->layout.variables[firsts[which / 3] + corner];
            rules->mesh_columns[corner * PACK_MESH_FLOATS + which] = column->slot + which % 3;
        }
    }
}

// Binds the pool's columns and the scratch. Rows are numbered from the first that is packed, so that packing one small
// instance of a large batch needs little scratch.
static bool bind_columns(MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    MotePackScratch *scratch = &world->pack_scratch;
    MotePacking *packing = &request->packing;
    const MoteStore *store = &request->batch->stores[request->stage->table];
    if (packing->is_sequential && store->pool.tombstones) {
        packing->tombstones = store->pool.tombstones;
        request->first_row = 0;
    } else {
        mote_pool_compact(&store->pool);
    }
    uint64_t stride = mote_stride_for(request->end_row - request->first_row);
    bool has_streams = request->plan.runs_stage || packing->rules.kind == PACK_RIBBONS;
    uint32_t columns = PACK_STREAMS + (has_streams ? request->stage->output_count : 0);
    if (stride * columns > scratch->buffer_words) {
        uint64_t words = (stride + stride / 4) * columns;
        mote_world_release_pack_buffer(world);
        scratch->buffer = world->context.backend->functions->create_buffer(world->context.backend, words, error);
        if (!scratch->buffer) {
            return false;
        }
        scratch->buffer_words = words;
    }
    packing->scratch = (MoteColumns){scratch->buffer, 0, stride, columns};
    packing->elements = mote_pool_raw_columns(&store->pool, 0, store->table->layout.slot_count);
    packing->elements.offset += request->first_row;
    for (uint32_t i = 0; i < packing->rules.range_count; i++) {
        scratch->ranges[i].start -= request->first_row;
    }
    bind_mesh(request);
    return true;
}

// Running the render program

static void publish_view(const MoteWorld *world, MoteBatch *batch, uint32_t instance) {
    mote_set_words(batch, instance, MOTE_ENGINE_CAMERA_POSITION, 3, world->view.position);
    mote_set_words(batch, instance, MOTE_ENGINE_CAMERA_FORWARD, 3, world->view.forward);
    uint32_t index = batch->states[instance].handle;
    float blend = batch->states[instance].clock.fixed_step > 0
                      ? mote_instance_status(world, (MoteInstance){index, world->handles.slots[index].generation}).blend
                      : mote_saturate(world->blend);
    mote_batch_column(batch, MOTE_ENGINE_BLEND)[instance] = bits_of(blend);
}

static void publish_largest_scale(MoteBatch *batch, uint32_t instance) {
    float largest = 0;
    for (uint32_t slot = MOTE_ENGINE_SCALE; slot <= MOTE_ENGINE_SCALE_LAST; slot++) {
        largest = fmaxf(largest, fabsf(float_of(mote_batch_column(batch, slot)[instance])));
    }
    mote_batch_column(batch, MOTE_ENGINE_LARGEST_SCALE)[instance] = bits_of(largest);
}

static bool run_stage(const MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    MoteBatch *batch = request->batch;
    const MoteStage *stage = request->stage;
    MoteRange *ranges = world->context.scratch.ranges;
    uint32_t count = request->packing.rules.range_count;
    bool has_view = mote_stage_reads_engine(stage, MOTE_ENGINE_CAMERA_POSITION, MOTE_ENGINE_BLEND);
    bool has_scale = mote_stage_reads_engine(stage, MOTE_ENGINE_LARGEST_SCALE, MOTE_ENGINE_LARGEST_SCALE);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t instance = world->handles.slots[world->pack_scratch.ranges[i].handle].instance;
        ranges[i] = mote_range_of(&batch->stores[stage->table].pool, instance);
        ranges[i].start -= request->first_row;
        ranges[i].passes_left = world->context.loop_pass_limit;
        mote_work_reset(batch, instance);
        if (batch->reads_counts) {
            mote_batch_publish_counts(batch, instance);
        }
        if (has_view) {
            publish_view(world, batch, instance);
        }
        if (has_scale) {
            publish_largest_scale(batch, instance);
        }
    }
    MoteDispatch dispatch = mote_dispatch_for(batch, stage, ranges, count);
    MoteStageData data = mote_stage_data_for(batch, stage);
    data.elements.offset += request->first_row;
    data.options.tombstones = request->packing.tombstones ? data.options.tombstones : NULL;
    data.outputs = mote_columns_part(request->packing.scratch, PACK_STREAMS, stage->output_count);
    return mote_dispatch_within_limits(batch, &dispatch, &data, error);
}

// Packing

static bool write_records(MotePackRequest *request, MoteError *error) {
    const MotePackScratch *scratch = &request->world->pack_scratch;
    MoteBackend *backend = request->world->context.backend;
    MotePacking *packing = &request->packing;
    packing->rules.view = request->world->view;
    packing->parts = request->plan.parts;
    packing->ranges = scratch->ranges;
    packing->is_sequential = !request->plan.needs_arrange && packing->rules.sort == PACK_UNSORTED;
    packing->short_indices = request->desc->short_indices;
    return bind_columns(request, error) && backend->functions->arrange(backend, packing, error) &&
           (!request->plan.runs_stage || run_stage(request, error)) &&
           backend->functions->pack(backend, packing, error);
}

bool mote_pack_streams(MoteWorld *world, const MotePackDesc *desc, bool is_for_bounds, MotePacked *packed,
                       MoteError *error) {
    MotePackRequest request;
    if (!mote_pack_request_measure(&request, world, desc, is_for_bounds, packed, error)) {
        return false;
    }
    bool wants_indices = desc->indices.memory || desc->indices.device_buffer;
    if (!resolve_destination(&request.packing.records, world, desc->records, packed->records_size, "records", error) ||
        !resolve_destination(&request.packing.indices, world, desc->indices, wants_indices ? packed->indices_size : 0,
                             "indices", error)) {
        return false;
    }
    if (is_for_bounds) {
        request.packing.rules.sort = PACK_UNSORTED;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    return mote_world_leave(world, mode, packed->record_count == 0 || write_records(&request, error), error);
}

bool mote_world_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error) {
    return mote_pack_streams(world, desc, false, packed ? packed : &(MotePacked){0}, error);
}

size_t mote_instance_pack(MoteWorld *world, MoteInstance instance, uint32_t renderer, const MoteRecordLayout *layout,
                          void *records, size_t size, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    if (!handle) {
        return 0;
    }
    MotePackDesc desc = {.effect = handle->batch->effect,
                         .renderer = renderer,
                         .layout = layout,
                         .instances = &instance,
                         .instance_count = 1,
                         .records = {.memory = records, .size = size}};
    MotePacked packed;
    return mote_world_pack(world, &desc, &packed, error) ? packed.record_count : 0;
}
