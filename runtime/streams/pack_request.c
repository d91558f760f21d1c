// Chooses the particles that a call packs, and measures their records.
#include "runtime/streams/pack_request.h"

#include "runtime/storage/instances.h"

enum { BITS_PER_WORD = 64, SHORT_INDEX_LIMIT = 1 << 16 };

// Choosing the particles

// The tests are on bits, as in pack_owner, so the host's floating-point mode does not matter.
static void add_owner(MotePackRequest *request, uint32_t instance, uint32_t owner[PACK_OWNER_FLOATS]) {
    _Static_assert(MOTE_ENGINE_SCALE - MOTE_ENGINE_ROTATION == PACK_OWNER_SCALE, "the scale follows the rotation");
    mote_get_words(request->batch, instance, MOTE_ENGINE_ROTATION, PACK_OWNER_FLOATS, owner);
    const uint32_t *scale = owner + PACK_OWNER_SCALE;
    request->owners.any_turned |= (owner[0] | owner[1] | owner[2]) << 1U != 0;
    request->owners.any_stretched |= scale[0] != scale[1] || scale[0] != scale[2] || scale[0] >> 31U;
}

static void add_instance(MotePackRequest *request, uint32_t index) {
    uint32_t instance = request->world->handles.slots[index].instance;
    const MotePool *pool = &request->batch->stores[request->stage->table].pool;
    const MoteStore *mesh = request->mesh;
    if (pool->rows[instance] == 0) {
        return;
    }
    PackRange range = {.start = pool->starts[instance],
                       .count = pool->rows[instance],
                       .first = (uint32_t)request->particle_count,
                       .handle = index,
                       .mesh_rows = mesh ? mesh->pool.rows[instance] : PACK_CUBE_TRIANGLES};
    if (request->reads_owners) {
        add_owner(request, instance, range.owner);
    }
    request->world->pack_scratch.ranges[request->packing.rules.range_count++] = range;
    request->particle_count += range.count;
    request->first_row = mote_min(request->first_row, range.start);
    request->end_row = mote_max(request->end_row, range.start + mote_pool_capacity(pool, instance));
    request->max_triangles = mote_max(request->max_triangles, range.mesh_rows);
}

// Adds the instances in the order of their handles, since instance indices depend on what was destroyed earlier.
static void add_all_instances(MotePackRequest *request) {
    MotePackScratch *scratch = &request->world->pack_scratch;
    for (uint32_t instance = 0; instance < request->batch->count; instance++) {
        mote_bit_set(scratch->chosen, request->batch->states[instance].handle);
    }
    for (uint32_t word = 0; word <= request->world->handles.count / BITS_PER_WORD; word++) {
        for (uint64_t bits = scratch->chosen[word]; bits != 0; bits &= bits - 1) {
            add_instance(request, word * BITS_PER_WORD + (uint32_t)__builtin_ctzll(bits));
        }
        scratch->chosen[word] = 0;
    }
}

static bool add_listed_instances(MotePackRequest *request, MoteError *error) {
    const MotePackDesc *desc = request->desc;
    MotePackScratch *scratch = &request->world->pack_scratch;
    bool added = true;
    for (uint32_t i = 0; added && i < desc->instance_count; i++) {
        const MoteHandleSlot *handle = mote_handles_find(&request->world->handles, desc->instances[i]);
        if (handle && handle->batch != request->batch) {
            added = mote_fail(error, MOTE_ERROR_ARGUMENT, "instances[%u] plays another effect", i);
        } else if (handle && mote_bit_set(scratch->chosen, desc->instances[i].index)) {
            added = mote_fail(error, MOTE_ERROR_ARGUMENT, "instances[%u] is in the list twice", i);
        } else if (handle) {
            add_instance(request, desc->instances[i].index);
        }
    }
    for (uint32_t i = 0; i < desc->instance_count; i++) {
        if (desc->instances[i].index < request->world->handles.count) {
            scratch->chosen[desc->instances[i].index / BITS_PER_WORD] = 0;
        }
    }
    return added;
}

static bool choose_particles(MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    const MotePackDesc *desc = request->desc;
    uint32_t count = request->batch ? request->batch->count : 0;
    if (!mote_reserve(&world->context.heap.uncounted, &world->pack_scratch.ranges,
                      desc->instances ? mote_min(desc->instance_count, count) : count, sizeof(PackRange)) ||
        !mote_reserve(&world->context.heap.uncounted, &world->pack_scratch.chosen,
                      world->handles.count / BITS_PER_WORD + 1, sizeof(uint64_t))) {
        return mote_fail_memory(error);
    }
    if (!desc->instances && request->batch) {
        add_all_instances(request);
    }
    return !desc->instances || add_listed_instances(request, error);
}

// Measuring

static bool count_output(MotePackRequest *request, MotePacked *packed, MoteError *error) {
    const MotePackDesc *desc = request->desc;
    PackRules *rules = &request->packing.rules;
    rules->records_per_particle = request->is_expanded && rules->kind == PACK_MESHES ? 3 * request->max_triangles : 1;
    rules->first_vertex = desc->first_vertex;
    rules->particle_count = (uint32_t)request->particle_count;
    uint64_t records = request->particle_count * rules->corners * rules->records_per_particle;
    uint64_t indices = request->is_expanded ? request->particle_count * pack_indices_per_particle(rules) : 0;
    uint64_t stride = rules->record_words / rules->corners * sizeof(uint32_t);
    uint64_t index_size = desc->short_indices ? sizeof(uint16_t) : sizeof(uint32_t);
    if (records > INT32_MAX || records * stride > SIZE_MAX / 2 || indices * index_size > SIZE_MAX / 2) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "%llu records of %llu bytes are too many for one call",
                         (unsigned long long)records, (unsigned long long)stride);
    }
    *packed = (MotePacked){.particle_count = (size_t)request->particle_count,
                           .record_count = (size_t)records,
                           .index_count = (size_t)indices,
                           .stride = (size_t)stride,
                           .records_size = (size_t)(records * stride),
                           .indices_size = (size_t)(indices * index_size)};
    uint64_t vertex_limit = desc->short_indices ? SHORT_INDEX_LIMIT : (uint64_t)UINT32_MAX + 1;
    return indices == 0 || desc->first_vertex + records <= vertex_limit ||
           mote_fail(error, MOTE_ERROR_LIMIT, "the last vertex is number %llu, and %s indices end at %llu",
                     (unsigned long long)(desc->first_vertex + records - 1), desc->short_indices ? "short" : "32-bit",
                     (unsigned long long)(vertex_limit - 1));
}

static bool check_desc(const MotePackDesc *desc, MoteError *error) {
    if (!desc || !desc->effect) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect is NULL");
    }
    if (desc->renderer >= desc->effect->renderer_count) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "there is no renderer %u; the effect has %u", desc->renderer,
                         desc->effect->renderer_count);
    }
    if (!desc->instances && desc->instance_count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "`instance_count` is %u, but `instances` is NULL",
                         desc->instance_count);
    }
    return mote_check_reserved(desc->reserved, sizeof desc->reserved, "MotePackDesc", error);
}

static const MoteStage *find_render_stage(const MoteEffect *effect, uint32_t renderer) {
    const MoteStage *stage = mote_emitter_stage(effect, effect->tables[effect->renderers[renderer].table].emitter, 0);
    while (stage->kind != MOTE_STAGE_RENDER || stage->renderer != renderer) {
        stage++;
    }
    return stage;
}

bool mote_pack_request_measure(MotePackRequest *request, MoteWorld *world, const MotePackDesc *desc, bool is_for_bounds,
                               MotePacked *packed, MoteError *error) {
    static const MoteRecordLayout all_streams = {0};
    *packed = (MotePacked){0};
    if (!check_desc(desc, error)) {
        return false;
    }
    const MoteRecordLayout *layout = desc->layout ? desc->layout : &all_streams;
    *request = (MotePackRequest){.world = world,
                                 .desc = desc,
                                 .stage = find_render_stage(desc->effect, desc->renderer),
                                 .batch = mote_batch_list_find(&world->batches, desc->effect),
                                 .is_expanded = layout->form == MOTE_FORM_EXPANDED,
                                 .is_for_bounds = is_for_bounds,
                                 .first_row = UINT32_MAX};
    const MoteRenderer *renderer = &desc->effect->renderers[desc->renderer];
    if (request->batch && renderer->kind == MOTE_RENDER_MESHES && renderer->mesh != MOTE_NONE) {
        request->mesh = &request->batch->stores[renderer->mesh];
    }
    request->reads_owners = !is_for_bounds && desc->effect->emitters[request->stage->emitter].local_space;
    if (!choose_particles(request, error)) {
        return false;
    }
    request->plan.parts = world->pack_scratch.parts;
    bool planned = mote_pack_plan_build(&request->plan, desc->effect, request->stage, layout, request->owners,
                                        &world->context.heap.uncounted, error);
    world->pack_scratch.parts = request->plan.parts;
    request->plan.rules.range_count = request->packing.rules.range_count;
    request->packing.rules = request->plan.rules;
    return planned && count_output(request, packed, error);
}

bool mote_world_measure_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error) {
    MotePackRequest request;
    return mote_pack_request_measure(&request, world, desc, false, packed ? packed : &(MotePacked){0}, error);
}
