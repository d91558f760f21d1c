// Finds a call's renderer and plan, and measures its records.
#include "runtime/streams/pack_measure.h"

#include "runtime/streams/constant_slots.h"
#include "runtime/streams/pack_ranges.h"
#include "runtime/streams/plan_cache.h"

enum { SHORT_INDEX_LIMIT = 1 << 16 };

// The plan

static bool build_plan(const MotePackRequest *request, const MoteRecordLayout *layout, MotePackPlan *plan,
                       MoteError *error) {
    MoteWorld *world = request->world;
    plan->parts = world->pack_scratch.parts;
    bool built = mote_pack_plan_build(plan, request->desc->effect, request->stage, layout, &request->options,
                                      &world->context.heap.uncounted, error);
    world->pack_scratch.parts = plan->parts;
    return built;
}

static bool find_plan(MotePackRequest *request, const MoteRecordLayout *layout, MoteError *error) {
    MoteRendererCache *cache = request->renderer;
    request->plan = cache ? mote_plan_cache_find(cache, layout, &request->options) : NULL;
    if (!request->plan) {
        MotePackPlan plan;
        if (!build_plan(request, layout, &plan, error)) {
            return false;
        }
        if (!cache) {
            request->packing.rules = plan.rules;
            return true;
        }
        request->plan =
            mote_plan_cache_add(cache, &request->world->context.heap.uncounted, layout, &request->options, &plan);
        if (!request->plan) {
            return mote_fail_memory(error);
        }
    }
    request->packing.rules = request->plan->rules;
    request->packing.parts = request->plan->parts;
    return true;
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
    rules->range_count = request->range_count;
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

static bool fill_renderer_cache(MoteBatch *batch, uint32_t index) {
    const MoteEffect *effect = batch->effect;
    const MoteAllocator *allocator = &batch->context->heap.uncounted;
    const MoteRenderer *renderer = &effect->renderers[index];
    const MoteStage *stage = find_render_stage(effect, index);
    MotePackCache *packs = &batch->packs;
    if (!mote_reserve(allocator, &packs->renderers, effect->renderer_count, sizeof *packs->renderers) ||
        !mote_reserve(allocator, &packs->slot_values, effect->emitter_count, sizeof *packs->slot_values)) {
        return false;
    }
    MoteOperand **values = &packs->slot_values[stage->emitter];
    if (!*values) {
        *values = mote_allocate(allocator, effect->tables[stage->table].layout.slot_count, sizeof **values);
        if (!*values) {
            return false;
        }
        mote_find_constant_slots(effect, stage->emitter, *values);
    }
    bool has_mesh = renderer->kind == MOTE_RENDER_MESHES && renderer->mesh != MOTE_NONE;
    packs->renderers[index] =
        (MoteRendererCache){stage, &batch->stores[stage->table].pool, has_mesh ? &batch->stores[renderer->mesh] : NULL,
                            *values, .is_local = effect->emitters[stage->emitter].local_space};
    return true;
}

static bool find_renderer(MotePackRequest *request, MoteError *error) {
    uint32_t index = request->desc->renderer;
    MoteBatch *batch = request->batch;
    if (!batch) {
        request->stage = find_render_stage(request->desc->effect, index);
        return true;
    }
    if (!(batch->packs.renderers && batch->packs.renderers[index].stage) && !fill_renderer_cache(batch, index)) {
        return mote_fail_memory(error);
    }
    request->renderer = &batch->packs.renderers[index];
    request->stage = request->renderer->stage;
    request->options.slot_values = batch->packs.has_foreign_rows ? NULL : request->renderer->slot_values;
    mote_renderer_prefetch(request->renderer);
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
    return find_renderer(request, error) && mote_pack_list_ranges(request, error) &&
           find_plan(request, layout, error) && count_output(request, packed, error);
}

bool mote_world_measure_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error) {
    MotePackRequest request;
    return mote_pack_request_measure(&request, world, desc, NULL, packed ? packed : &(MotePacked){0}, error);
}
