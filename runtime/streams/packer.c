// Packs render streams: runs the render program if anything needs it, and has the back end write the records.
#include "runtime/step/dispatch.h"
#include "runtime/streams/pack_request.h"
#include "vm/mesh.h"

void mote_packer_start(MoteWorld *world) {
    mote_world_set_camera(world, NULL);
    mote_world_set_blend(world, 1);
}

static void release_buffer(MoteWorld *world) {
    if (world->packer.buffer) {
        world->backend->functions->destroy_buffer(world->backend, world->packer.buffer);
    }
    world->packer.buffer = NULL;
    world->packer.buffer_words = 0;
}

void mote_packer_trim(MoteWorld *world) {
    release_buffer(world);
    mote_release(&world->heap.uncounted, world->packer.recipe.parts);
    mote_release(&world->heap.uncounted, world->packer.ranges);
    mote_release(&world->heap.uncounted, world->packer.chosen);
    world->packer = (MotePacker){.view = world->packer.view, .blend = world->packer.blend};
}

// Getting ready

static bool aim(MotePackTarget *target, const MoteWorld *world, MoteDestination destination, size_t size,
                const char *what, MoteError *error) {
    if (destination.memory && destination.device_buffer) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s have both memory and a device buffer", what);
    }
    if (destination.device_buffer && world->backend->host == world->backend) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s have a device buffer, but the back end is %s", what,
                         world->backend->name);
    }
    if (destination.device_buffer && destination.offset % sizeof(uint32_t) != 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the offset of the %s is %zu; on a device it is a multiple of 4",
                         what, destination.offset);
    }
    bool exists = destination.memory || destination.device_buffer;
    size_t room = exists && destination.size > destination.offset ? destination.size - destination.offset : 0;
    if (size > room) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s need %zu bytes, but the buffer has room for %zu", what,
                         size, room);
    }
    if (size > 0) {
        unsigned char *memory = destination.memory;
        *target = (MotePackTarget){memory ? memory + destination.offset : NULL, destination.device_buffer,
                                   destination.offset, size};
    }
    return true;
}

static void show_mesh(MotePackRequest *request) {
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

// Rows are counted from the first that is packed, so that one small instance needs little scratch in any crowd.
static bool show_columns(MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    MotePacker *packer = &world->packer;
    MotePacking *packing = &request->packing;
    const MoteStore *store = &request->group->stores[request->stage->table];
    if (packing->is_sequential && store->pool.holes) {
        packing->tombstones = store->pool.holes;
        request->first_row = 0;
    } else {
        mote_pool_close_holes(&store->pool);
    }
    uint64_t stride = mote_stride_for(request->end_row - request->first_row);
    bool has_streams = packer->recipe.runs_stage || packing->rules.kind == PACK_RIBBONS;
    uint32_t columns = PACK_STREAMS + (has_streams ? request->stage->output_count : 0);
    if (stride * columns > packer->buffer_words) {
        uint64_t words = (stride + stride / 4) * columns;
        release_buffer(world);
        packer->buffer = world->backend->functions->create_buffer(world->backend, words, error);
        if (!packer->buffer) {
            return false;
        }
        packer->buffer_words = words;
    }
    packing->scratch = (MoteColumns){packer->buffer, 0, stride, columns};
    packing->elements = mote_pool_columns_with_holes(&store->pool, 0, store->table->layout.slot_count);
    packing->elements.offset += request->first_row;
    for (uint32_t i = 0; i < packing->rules.range_count; i++) {
        packer->ranges[i].start -= request->first_row;
    }
    show_mesh(request);
    return true;
}

// Running the render program

static bool reads_view(const MoteStage *stage) {
    bool reads = false;
    for (uint32_t slot = MOTE_ENGINE_CAMERA_POSITION; slot <= MOTE_ENGINE_BLEND; slot++) {
        reads |= stage->usage.engine[slot] || stage->setup_usage.engine[slot];
    }
    return reads;
}

static void show_view(MoteGroup *group, uint32_t lane) {
    const MoteWorld *world = group->world;
    for (uint32_t axis = 0; axis < 3; axis++) {
        mote_words(group, MOTE_ENGINE_CAMERA_POSITION + axis)[lane] = bits_of(world->packer.view.position[axis]);
        mote_words(group, MOTE_ENGINE_CAMERA_FORWARD + axis)[lane] = bits_of(world->packer.view.forward[axis]);
    }
    uint32_t index = group->lanes[lane].index;
    float blend = group->lanes[lane].fixed_step > 0
                      ? mote_instance_status(world, (MoteInstance){index, world->seats[index].generation}).blend
                      : mote_saturate(world->packer.blend);
    mote_words(group, MOTE_ENGINE_BLEND)[lane] = bits_of(blend);
}

static bool run_stage(const MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    MoteGroup *group = request->group;
    const MoteStage *stage = request->stage;
    MoteRange *ranges = world->scratch.ranges;
    uint32_t count = request->packing.rules.range_count;
    bool has_view = reads_view(stage);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lane = world->seats[world->packer.ranges[i].handle].lane;
        ranges[i] = mote_range_of(&group->stores[stage->table].pool, lane);
        ranges[i].start -= request->first_row;
        ranges[i].passes_left = world->loop_pass_limit;
        if (group->reads_counts) {
            mote_lane_show_counts(group, lane);
        }
        if (has_view) {
            show_view(group, lane);
        }
    }
    MoteDispatch dispatch = mote_dispatch_for(group, stage, ranges, count);
    MoteStageData data = mote_stage_data_for(group, stage);
    data.elements.offset += request->first_row;
    data.options.tombstones = request->packing.tombstones ? data.options.tombstones : NULL;
    data.outputs = mote_columns_part(request->packing.scratch, PACK_STREAMS, stage->output_count);
    if (!mote_dispatch_run(group, &dispatch, &data, error)) {
        return false;
    }
    for (uint32_t i = 0; stage->usage.loops && i < count; i++) {
        if (ranges[i].fault) {
            return mote_fail(error, MOTE_ERROR_LIMIT, "a render of %s passes the limit of loop passes",
                             group->effect->tables[stage->table].name);
        }
    }
    return true;
}

// Packing

static bool write_records(MotePackRequest *request, MoteError *error) {
    const MotePacker *packer = &request->world->packer;
    MoteBackend *backend = request->world->backend;
    MotePacking *packing = &request->packing;
    packing->rules.view = packer->view;
    packing->parts = packer->recipe.parts;
    packing->ranges = packer->ranges;
    packing->is_sequential = !packer->recipe.needs_links && packing->rules.sort == PACK_UNSORTED;
    packing->short_indices = request->desc->short_indices;
    return show_columns(request, error) && backend->functions->arrange(backend, packing, error) &&
           (!packer->recipe.runs_stage || run_stage(request, error)) &&
           backend->functions->pack(backend, packing, error);
}

static bool pack(MoteWorld *world, const MotePackDesc *desc, bool sorts, MotePacked *packed, MoteError *error) {
    MotePackRequest request;
    if (!mote_pack_request_measure(&request, world, desc, packed, error)) {
        return false;
    }
    bool wants_indices = desc->indices.memory || desc->indices.device_buffer;
    if (!aim(&request.packing.records, world, desc->records, packed->records_size, "records", error) ||
        !aim(&request.packing.indices, world, desc->indices, wants_indices ? packed->indices_size : 0, "indices",
             error)) {
        return false;
    }
    if (!sorts) {
        request.packing.rules.sort = PACK_UNSORTED;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    bool written = packed->record_count == 0 || write_records(&request, error);
    mote_float_mode_leave(mode);
    return written;
}

bool mote_world_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error) {
    MotePacked unwanted;
    return pack(world, desc, true, packed ? packed : &unwanted, error);
}

bool mote_world_pack_unsorted(MoteWorld *world, const MotePackDesc *desc, MoteError *error) {
    MotePacked unwanted;
    return pack(world, desc, false, &unwanted, error);
}

size_t mote_instance_pack(MoteWorld *world, MoteInstance instance, uint32_t renderer, const MoteRecordLayout *layout,
                          void *records, size_t size, MoteError *error) {
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    if (!seat) {
        return 0;
    }
    MotePackDesc desc = {.effect = seat->group->effect,
                         .renderer = renderer,
                         .layout = layout,
                         .instances = &instance,
                         .instance_count = 1,
                         .records = {.memory = records, .size = size}};
    MotePacked packed;
    return mote_world_pack(world, &desc, &packed, error) ? packed.record_count : 0;
}
