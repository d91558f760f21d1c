// Chooses the particles that a call packs, and measures their records.
#include "runtime/streams/pack_request.h"

#include "runtime/storage/instances.h"
#include "runtime/storage/sort.h"
#include "runtime/streams/plan_cache.h"

enum { BITS_PER_WORD = 64, SHORT_INDEX_LIMIT = 1 << 16 };

// Choosing the particles

// The tests are on bits, as in pack_owner, so the host's floating-point mode does not matter.
static void add_owner(MotePackRequest *request, uint32_t instance, uint32_t owner[PACK_OWNER_FLOATS]) {
    _Static_assert(MOTE_ENGINE_SCALE - MOTE_ENGINE_ROTATION == PACK_OWNER_SCALE, "the scale follows the rotation");
    mote_get_words(request->batch, instance, MOTE_ENGINE_ROTATION, PACK_OWNER_FLOATS, owner);
    const uint32_t *scale = owner + PACK_OWNER_SCALE;
    request->options.any_turned |= (owner[0] | owner[1] | owner[2]) << 1U != 0;
    request->options.any_stretched |= scale[0] != scale[1] || scale[0] != scale[2] || scale[0] >> 31U;
}

// Writes the range of an instance that has particles, and returns the next range to write.
static inline PackRange *add_instance(MotePackRequest *request, const MotePool *pool, PackRange *range, uint32_t handle,
                                      uint32_t instance) {
    uint32_t rows = pool->rows[instance];
    if (rows == 0) {
        return range;
    }
    const MoteStore *mesh = request->renderer->mesh;
    *range = (PackRange){.start = pool->starts[instance],
                         .count = rows,
                         .first = (uint32_t)request->particle_count,
                         .handle = handle,
                         .mesh_rows = mesh ? mesh->pool.rows[instance] : PACK_CUBE_TRIANGLES};
    if (request->renderer->is_local) {
        add_owner(request, instance, range->owner);
    }
    request->particle_count += rows;
    request->max_triangles = mote_max(request->max_triangles, range->mesh_rows);
    return range + 1;
}

// Brings the batch's sorted list of handles up to date. Instances come and go less often than they are packed.
static bool sort_handles(MoteWorld *world, MoteBatch *batch) {
    MotePackCache *cache = &batch->packs;
    bool is_current = cache->handle_count == batch->count;
    for (uint32_t i = 0; is_current && i < batch->count; i++) {
        is_current = cache->handles[i] < world->handles.count && world->handles.slots[cache->handles[i]].batch == batch;
    }
    if (is_current) {
        return true;
    }
    if (!mote_reserve(&world->context.heap.uncounted, &cache->handles, batch->capacity, 2 * sizeof *cache->handles)) {
        return false;
    }
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        cache->handles[instance] = batch->states[instance].handle;
    }
    mote_sort_keys(cache->handles, batch->count, cache->handles + batch->count);
    cache->handle_count = batch->count;
    return true;
}

// Adds the instances in the order of their handles, since instance indices depend on what was destroyed earlier.
static PackRange *add_all_instances(MotePackRequest *request, PackRange *range) {
    const MoteBatch *batch = request->batch;
    const MotePool *pool = request->renderer->pool;
    const MoteHandleSlot *slots = request->world->handles.slots;
    for (const uint64_t *handle = batch->packs.handles, *end = handle + batch->count; handle < end; handle++) {
        range = add_instance(request, pool, range, (uint32_t)*handle, slots[*handle].instance);
    }
    return range;
}

bool mote_pack_check_distinct(MoteWorld *world, const MoteInstance *instances, uint32_t count, MoteError *error) {
    uint64_t **chosen = &world->pack_scratch.chosen;
    if (!mote_reserve(&world->context.heap.uncounted, chosen, world->handles.count / BITS_PER_WORD + 1,
                      sizeof **chosen)) {
        return mote_fail_memory(error);
    }
    uint32_t checked = 0;
    while (checked < count && !(mote_handles_find(&world->handles, instances[checked]) &&
                                mote_bit_set(*chosen, instances[checked].index))) {
        checked++;
    }
    for (uint32_t i = 0; i < checked; i++) {
        if (instances[i].index < world->handles.count) {
            (*chosen)[instances[i].index / BITS_PER_WORD] = 0;
        }
    }
    return checked == count || mote_fail(error, MOTE_ERROR_ARGUMENT, "instances[%u] is in the list twice", checked);
}

static bool add_listed_instances(MotePackRequest *request, PackRange **range, MoteError *error) {
    const MotePackDesc *desc = request->desc;
    if (!mote_pack_check_distinct(request->world, desc->instances, desc->instance_count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < desc->instance_count; i++) {
        const MoteHandleSlot *handle = mote_handles_find(&request->world->handles, desc->instances[i]);
        if (handle && handle->batch != request->batch) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "instances[%u] plays another effect", i);
        }
        if (handle) {
            *range = add_instance(request, request->renderer->pool, *range, desc->instances[i].index, handle->instance);
        }
    }
    return true;
}

static bool choose_particles(MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    MotePackScratch *scratch = &world->pack_scratch;
    const MoteAllocator *allocator = &world->context.heap.uncounted;
    const MotePackDesc *desc = request->desc;
    uint32_t count = request->batch ? request->batch->count : 0;
    bool takes_all = !desc->instances && count > 0;
    if ((takes_all && !sort_handles(world, request->batch)) ||
        !mote_reserve(allocator, &scratch->ranges, takes_all ? count : mote_min(desc->instance_count, count),
                      sizeof(PackRange))) {
        return mote_fail_memory(error);
    }
    PackRange *end = takes_all ? add_all_instances(request, scratch->ranges) : scratch->ranges;
    bool added = !desc->instances || add_listed_instances(request, &end, error);
    request->packing.rules.range_count = (uint32_t)(end - scratch->ranges);
    return added;
}

// The plan

static bool find_plan(MotePackRequest *request, const MoteRecordLayout *layout, MoteError *error) {
    const MotePackDesc *desc = request->desc;
    MoteRendererCache *cache = request->renderer;
    request->plan = cache ? mote_plan_cache_find(cache, layout, &request->options) : NULL;
    if (request->plan) {
        return true;
    }
    MoteWorld *world = request->world;
    const MoteAllocator *allocator = &world->context.heap.uncounted;
    MotePackPlan *plan = &request->own_plan;
    plan->parts = world->pack_scratch.parts;
    bool built = mote_pack_plan_build(plan, desc->effect, request->stage, layout, &request->options, allocator, error);
    world->pack_scratch.parts = plan->parts;
    if (!built) {
        return false;
    }
    request->plan = cache ? mote_plan_cache_add(cache, allocator, layout, &request->options, plan) : plan;
    return request->plan || mote_fail_memory(error);
}

// Measuring

static size_t index_size(const MotePackDesc *desc) { return desc->short_indices ? sizeof(uint16_t) : sizeof(uint32_t); }

void mote_pack_request_count(const MotePackRequest *request, MotePacked *packed) {
    const PackRules *rules = &request->packing.rules;
    size_t particles = pack_drawn_count(rules);
    size_t indices = request->is_expanded ? particles * pack_indices_per_particle(rules) : 0;
    *packed =
        (MotePacked){.particle_count = particles,
                     .record_count = particles * rules->corners * rules->records_per_particle,
                     .index_count = indices,
                     .stride = pack_corner_words(rules) * sizeof(uint32_t),
                     .records_size = particles * rules->records_per_particle * rules->record_words * sizeof(uint32_t),
                     .indices_size = indices * index_size(request->desc)};
}

static bool count_output(MotePackRequest *request, MotePacked *packed, MoteError *error) {
    const MotePackDesc *desc = request->desc;
    PackRules *rules = &request->packing.rules;
    rules->records_per_particle = request->is_expanded && rules->kind == PACK_MESHES ? 3 * request->max_triangles : 1;
    rules->first_vertex = desc->first_vertex;
    rules->particle_count = (uint32_t)request->particle_count;
    uint64_t records = request->particle_count * rules->corners * rules->records_per_particle;
    uint64_t indices = request->is_expanded ? request->particle_count * pack_indices_per_particle(rules) : 0;
    uint64_t size = request->particle_count * rules->records_per_particle * rules->record_words * sizeof(uint32_t);
    if (records > INT32_MAX || size > SIZE_MAX / 2 || indices * index_size(desc) > SIZE_MAX / 2) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "%llu records of %zu bytes are too many for one call",
                         (unsigned long long)records, pack_corner_words(rules) * sizeof(uint32_t));
    }
    mote_pack_request_count(request, packed);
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
    uint32_t emitter = effect->tables[effect->renderers[renderer].table].emitter;
    const MoteStage *stage =
        mote_emitter_stage(effect, emitter, MOTE_FIXED_STAGES + effect->emitters[emitter].simulation_count);
    while (stage->renderer != renderer) {
        stage++;
    }
    return stage;
}

static bool find_renderer(MotePackRequest *request, MoteError *error) {
    const MoteEffect *effect = request->desc->effect;
    uint32_t index = request->desc->renderer;
    MoteBatch *batch = request->batch;
    if (!batch) {
        request->stage = find_render_stage(effect, index);
        return true;
    }
    MoteRendererCache **all = &batch->packs.renderers;
    if (!*all && !mote_reserve(&batch->context->heap.uncounted, all, effect->renderer_count, sizeof **all)) {
        return mote_fail_memory(error);
    }
    MoteRendererCache *cache = request->renderer = *all + index;
    if (!cache->stage) {
        const MoteRenderer *renderer = &effect->renderers[index];
        cache->stage = find_render_stage(effect, index);
        cache->pool = &batch->stores[renderer->table].pool;
        cache->mesh =
            renderer->kind == MOTE_RENDER_MESHES && renderer->mesh != MOTE_NONE ? &batch->stores[renderer->mesh] : NULL;
        cache->is_local = effect->emitters[cache->stage->emitter].local_space;
    }
    request->stage = cache->stage;
    mote_plan_cache_prefetch(cache);
    return true;
}

bool mote_pack_request_measure(MotePackRequest *request, MoteWorld *world, const MotePackDesc *desc,
                               const MotePackOptions *options, MotePacked *packed, MoteError *error) {
    static const MoteRecordLayout all_streams = {0};
    *packed = (MotePacked){0};
    if (!check_desc(desc, error)) {
        return false;
    }
    const MoteRecordLayout *layout = desc->layout ? desc->layout : &all_streams;
    *request = (MotePackRequest){.world = world,
                                 .desc = desc,
                                 .batch = mote_batch_list_find(&world->batches, desc->effect),
                                 .is_expanded = layout->form == MOTE_FORM_EXPANDED,
                                 .options = options ? *options : (MotePackOptions){.space = MOTE_OWN_AXES}};
    if (!find_renderer(request, error) || !choose_particles(request, error) || !find_plan(request, layout, error)) {
        return false;
    }
    uint32_t range_count = request->packing.rules.range_count;
    request->packing.rules = request->plan->rules;
    request->packing.rules.range_count = range_count;
    request->packing.parts = request->plan->parts;
    return count_output(request, packed, error);
}

bool mote_world_measure_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error) {
    MotePackRequest request;
    return mote_pack_request_measure(&request, world, desc, NULL, packed ? packed : &(MotePacked){0}, error);
}
