// Packs render streams: runs the render program if any field needs it, and has the back end write the records.
//
// The scratch has a row for each particle. So where large instances are drawn in the order of their rows, they are
// packed in pieces, each of which is a packing of its own.
#include "runtime/streams/packer.h"

#include "runtime/streams/pack_measure.h"
#include "runtime/streams/render_program.h"
#include "runtime/world/losses.h"
#include "runtime/world/meshes.h"
#include "vm/mesh.h"

// Each piece costs a device several launches, so many small instances are better off in one packing.
enum { MIN_PARTICLES_TO_SPLIT = 1 << 14 };

// Binding the inputs and outputs

static bool resolve_destination(MotePackTarget *target, const MoteWorld *world, MoteDestination destination,
                                size_t size, const char *what, MoteError *error) {
    if (destination.memory && destination.device_buffer) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s have both memory and a device buffer", what);
    }
    if (destination.device_buffer && !mote_is_device(world->context.backend)) {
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

static bool bind_targets(MotePackRequest *request, const MotePacked *packed, MoteError *error) {
    const MotePackDesc *desc = request->desc;
    bool wants_indices = desc->indices.memory || desc->indices.device_buffer;
    return resolve_destination(&request->packing.records, request->world, desc->records, packed->records_size,
                               "records", error) &&
           resolve_destination(&request->packing.indices, request->world, desc->indices,
                               wants_indices ? packed->indices_size : 0, "indices", error);
}

static bool bind_mesh(MotePackRequest *request, MoteError *error) {
    static const MoteMeshColumn firsts[] = {MOTE_MESH_POSITION, MOTE_MESH_NORMAL, MOTE_MESH_UV};
    const MoteStore *mesh = request->renderer->mesh;
    PackRules *rules = &request->packing.rules;
    if (!mesh || !request->is_expanded) {
        return true;
    }
    rules->has_mesh = true;
    for (uint32_t corner = 0; corner < 3; corner++) {
        for (uint32_t which = 0; which < PACK_MESH_FLOATS; which++) {
            const MoteVariable *column = &mesh->table->layout.variables[firsts[which / 3] + corner];
            rules->mesh_columns[corner * PACK_MESH_FLOATS + which] = column->slot + which % 3;
        }
    }
    return mote_world_bind_meshes(request->world, request->batch, (uint32_t)(mesh - request->batch->stores),
                                  request->world->pack_scratch.ranges, rules->range_count, &request->packing.mesh,
                                  error);
}

static uint32_t scratch_columns(const MotePackRequest *request) {
    bool skips_arrange = request->batch->backend->functions->extensions.packs_in_place;
    bool needs_none = skips_arrange && mote_packing_is_sequential(&request->packing) && request->program.columns == 0;
    return needs_none ? 0 : PACK_STREAMS + request->program.columns;
}

static bool bind_scratch(MotePackRequest *request, uint32_t rows, MoteError *error) {
    MoteBackend *backend = request->batch->backend;
    return mote_scratch_buffer_reserve(mote_shared_buffer_on(&request->world->pack_scratch.columns, backend), backend,
                                       scratch_columns(request), rows, &request->packing.scratch, error);
}

// Packing

// Only a request that is packed at once can have invisible particles, and its targets are bound once they are known.
static bool drop_invisible(MotePackRequest *request, MoteError *error) {
    MoteBackend *backend = request->batch->backend;
    MotePacked packed;
    if (!backend->functions->drop_invisible(backend, &request->packing, error)) {
        return false;
    }
    mote_pack_request_count(request, &packed);
    return bind_targets(request, &packed, error);
}

// Points a target in a device buffer at the world's staging memory, from `offset` on.
static void stage_target(MotePackTarget *target, void *staging, size_t offset) {
    *target = target->device_buffer
                  ? (MotePackTarget){.memory = (unsigned char *)staging + offset, .size = target->size}
                  : *target;
}

static bool upload_target(MoteBackend *device, MotePackTarget target, MotePackTarget staged, MoteError *error) {
    return !target.device_buffer ||
           device->functions->upload(device, target.device_buffer, target.offset, staged.memory, target.size, error);
}

// A batch on the processor packs into host memory. What is meant for a device buffer is uploaded from there.
static bool fill_targets(MotePackRequest *request, const MotePacking *packing, MoteError *error) {
    MoteWorld *world = request->world;
    MoteBackend *backend = request->batch->backend;
    if (mote_is_device(backend) || !(packing->records.device_buffer || packing->indices.device_buffer)) {
        return backend->functions->pack(backend, packing, error);
    }
    unsigned char **staging = &world->pack_scratch.staging;
    if (!mote_reserve(&world->context.heap.uncounted, staging, packing->records.size + packing->indices.size, 1)) {
        return mote_fail_memory(error);
    }
    MotePacking staged = *packing;
    stage_target(&staged.records, *staging, 0);
    stage_target(&staged.indices, *staging, packing->records.size);
    return backend->functions->pack(backend, &staged, error) &&
           upload_target(world->context.backend, packing->records, staged.records, error) &&
           upload_target(world->context.backend, packing->indices, staged.indices, error);
}

// Packs the whole request or a piece of it.
static bool write_records(MotePackRequest *request, MotePacking *packing, MoteRange *ranges, MoteError *error) {
    MoteBackend *backend = request->batch->backend;
    return backend->functions->arrange(backend, packing, error) &&
           (!request->plan->runs_stage || mote_render_program_run(request, packing, ranges, error)) &&
           (!request->plan->may_hide || drop_invisible(request, error)) &&
           (packing->records.size == 0 || fill_targets(request, packing, error));
}

// Rows are numbered from the first that is packed, so that one small instance of a large batch needs little scratch.
static bool pack_at_once(MotePackRequest *request, const MotePool *pool, MoteError *error) {
    MotePacking *packing = &request->packing;
    PackRange *ranges = request->world->pack_scratch.ranges;
    if (mote_packing_is_sequential(packing)) {
        packing->tombstones = pool->tombstones;
    } else {
        mote_pool_compact(pool);
    }
    if (scratch_columns(request) > 0) {
        uint32_t first_row = packing->tombstones ? 0 : UINT32_MAX;
        const PackRange *last = ranges;
        for (uint32_t i = 0; i < packing->rules.range_count; i++) {
            first_row = mote_min(first_row, ranges[i].start);
            last = ranges[i].start > last->start ? &ranges[i] : last;
        }
        uint32_t end_row = last->start + mote_pool_capacity(pool, request->world->handles.slots[last->handle].instance);
        packing->elements.offset += first_row;
        for (uint32_t i = 0; first_row > 0 && i < packing->rules.range_count; i++) {
            ranges[i].start -= first_row;
        }
        if (!bind_scratch(request, end_row - first_row, error)) {
            return false;
        }
    }
    return write_records(request, packing, request->batch->scratch.ranges, error);
}

// Pieces

// Returns the most particles in a piece, or 0 if the request is to be packed at once.
static uint32_t choose_piece_size(const MotePackRequest *request) {
    const MotePacking *packing = &request->packing;
    uint32_t words = scratch_columns(request);
    // A host's buffer must stay untouched if the program passes a limit as it runs.
    bool may_fail = request->plan->runs_stage && mote_usage_is_metered(&request->program.stage->usage);
    if (packing->rules.sort != PACK_UNSORTED || packing->rules.kind == PACK_RIBBONS || packing->short_indices ||
        may_fail || request->plan->may_hide || request->particle_count * words <= MOTE_PACK_PIECE_WORDS ||
        request->particle_count / packing->rules.range_count < MIN_PARTICLES_TO_SPLIT) {
        return 0;
    }
    return (uint32_t)mote_align_rows(MOTE_PACK_PIECE_WORDS / words);
}

// Returns the part of a target that belongs to `count` particles from `first` on.
static MotePackTarget part_of(MotePackTarget target, uint32_t first, uint32_t count, uint32_t total) {
    size_t each = target.size / total;
    return (MotePackTarget){target.memory ? target.memory + first * each : NULL, target.device_buffer,
                            target.offset + first * each, count * each};
}

// Packs `count` particles of one instance, from index `index` on.
static bool pack_piece(MotePackRequest *request, uint32_t number, uint32_t index, uint32_t count, MoteError *error) {
    MotePacking piece = request->packing;
    PackRange range = piece.ranges[number];
    uint32_t first = range.first + index;
    piece.elements.offset += range.start + index;
    piece.records = part_of(piece.records, first, count, piece.rules.particle_count);
    piece.indices = part_of(piece.indices, first, count, piece.rules.particle_count);
    piece.rules.first_vertex += first * piece.rules.corners * piece.rules.records_per_particle;
    piece.rules.particle_count = range.count = count;
    range.start = range.first = 0;
    piece.ranges = &range;
    piece.rules.range_count = 1;

    // The program's range keeps its budget of loop passes from one piece to the next.
    MoteRange *rows = &request->batch->scratch.ranges[number];
    rows->first_index = index;
    rows->count = rows->old_count = count;
    rows->capacity = (uint32_t)mote_align_rows(count);
    return write_records(request, &piece, rows, error);
}

static bool pack_in_pieces(MotePackRequest *request, const MotePool *pool, uint32_t size, MoteError *error) {
    mote_pool_compact(pool);
    bool packed = bind_scratch(request, size, error);
    for (uint32_t number = 0; number < request->packing.rules.range_count; number++) {
        uint32_t count = request->packing.ranges[number].count;
        for (uint32_t index = 0; packed && index < count; index += size) {
            packed = pack_piece(request, number, index, mote_min(size, count - index), error);
        }
    }
    return packed;
}

// Calls

static bool pack(MotePackRequest *request, MoteError *error) {
    if (!mote_render_program_choose(request, error) ||
        (request->plan->runs_stage && !mote_render_program_begin(request, error))) {
        return false;
    }
    request->packing.is_unlinked = !request->plan->needs_arrange;
    const MotePool *pool = request->renderer->pool;
    MotePacking *packing = &request->packing;
    packing->rules.view = request->world->view;
    packing->ranges = request->world->pack_scratch.ranges;
    packing->elements = mote_pool_raw_columns(pool, 0, pool->data_columns);
    packing->short_indices = request->desc->short_indices;
    if (!bind_mesh(request, error)) {
        return false;
    }
    uint32_t piece_size = choose_piece_size(request);
    return piece_size > 0 ? pack_in_pieces(request, pool, piece_size, error) : pack_at_once(request, pool, error);
}

bool mote_pack_request_write(MotePackRequest *request, MotePacked *packed, MoteError *error) {
    if (packed->record_count == 0 || !request->plan->may_hide) {
        return bind_targets(request, packed, error) && (packed->record_count == 0 || pack(request, error));
    }
    bool written = bind_targets(request, &(MotePacked){0}, error) && pack(request, error);
    mote_pack_request_count(request, packed);
    return written;
}

bool mote_world_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error) {
    MotePackRequest request;
    packed = packed ? packed : &(MotePacked){0};
    if (!mote_pack_request_measure(&request, world, desc, NULL, packed, error)) {
        return false;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    return mote_world_leave(world, mode, mote_pack_request_write(&request, packed, error), error);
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
