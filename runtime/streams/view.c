// Packs a view: groups its members by effect and then by bindings, and packs each renderer once for each group.
//
// Groups are numbered by their first members, so no order depends on an address.
#include "runtime/streams/draw_list.h"

#include "mote/assets.h"
#include "runtime/streams/history_blend.h"
#include "runtime/streams/pack_measure.h"
#include "runtime/streams/packer.h"
#include "runtime/world/losses.h"

enum {
    TEXEL_FLOATS = 4,
    MAX_PARTICLES = INT32_MAX / 6 // Then the indices of a batch of quads fit in an int.
};

// Grouping

static size_t hash_of(const MoteGroupKey *key) {
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof key->words / sizeof *key->words; i++) {
        hash = (hash ^ key->words[i]) * 0x9e3779b97f4a7c15U;
    }
    return (size_t)(hash >> 32U);
}

// Brings together the entries that have the same `group_keys`, and gives them the same key. It finds the first entry of
// each group in a hash table with linear probing, and sorts by that.
static bool group(const MoteViewJob *job, uint64_t *entries, uint32_t count) {
    size_t size = 2;
    while (size < 2 * (size_t)count) {
        size *= 2;
    }
    if (!MOTE_VIEW_RESERVE(job, group_table, size)) {
        return false;
    }
    const MoteGroupKey *keys = job->storage->group_keys;
    uint32_t *table = memset(job->storage->group_table, 0xff, size * sizeof *table);
    for (uint32_t i = 0; i < count; i++) {
        size_t at = hash_of(&keys[i]) & (size - 1);
        while (table[at] != MOTE_NONE && memcmp(&keys[table[at]], &keys[i], sizeof *keys) != 0) {
            at = (at + 1) & (size - 1);
        }
        table[at] = mote_min(table[at], i);
        entries[i] = mote_keyed(table[at], (uint32_t)entries[i]);
    }
    return mote_view_sort(job, entries, count);
}

static uint32_t group_size(const uint64_t *entries, uint32_t count) {
    uint32_t size = 1;
    while (size < count && mote_key_of(entries[size]) == mote_key_of(entries[0])) {
        size++;
    }
    return size;
}

static const MoteHandleSlot *slot_of(const MoteViewJob *job, uint64_t entry) {
    return &job->world->handles.slots[job->storage->members[(uint32_t)entry].handle.index];
}

static bool has_particles(const MoteHandleSlot *slot, const MoteRenderer *renderer) {
    return slot->batch->stores[renderer->table].pool.rows[slot->instance] > 0;
}

// Bindings

static MoteAsset *asset_of(const MoteHandleSlot *slot, uint32_t table) {
    return table == MOTE_NONE ? NULL : mote_store_asset(&slot->batch->stores[table], slot->instance);
}

static bool owns(const MoteHandleSlot *slot, uint32_t table) {
    const MoteStore *store = table == MOTE_NONE ? NULL : &slot->batch->stores[table];
    return store && (!mote_table_is_asset(store->table) || mote_asset_is_replaced(store, slot->instance));
}

// Whether the instance draws a target, or rows from mote_instance_set_asset.
static bool has_own_rows(const MoteHandleSlot *slot, const MoteRenderer *renderer) {
    return owns(slot, renderer->texture) || owns(slot, renderer->mesh);
}

static bool copy_target(MoteViewJob *job, MoteDrawSource *source, uint32_t table) {
    const MoteTable *target = mote_effect_table(source->batch.effect, table);
    if (!target || target->kind != MOTE_TABLE_TARGET) {
        return true;
    }
    size_t floats = (size_t)target->capacity * TEXEL_FLOATS;
    source->first_texel = job->texel_count;
    job->texel_count += floats;
    return MOTE_VIEW_RESERVE(job, texels, job->texel_count) &&
           mote_instance_read(job->world, source->batch.instance, table, "Color",
                              job->storage->texels + source->first_texel, floats * sizeof(float), job->error);
}

// Sources

// What the sources of one renderer have in common.
typedef struct Drawn {
    const MoteEffect *effect;
    uint32_t renderer;
    MoteDrawStyle style;
    float depth; // The effect's.
} Drawn;

// Points `desc` at the end of the list's arrays or of the staging arrays, and notes that place in the source.
static bool place_source(const MoteViewJob *job, MoteDrawSource *source, const MotePacked *packed, MotePackDesc *desc) {
    MoteDrawListStorage *storage = job->storage;
    unsigned char **records = source->is_staged ? &storage->staged_records : &storage->records;
    uint32_t **indices = source->is_staged ? &storage->staged_indices : &storage->indices;
    size_t offset = source->is_staged ? job->staged_size : storage->list.records_size;
    size_t first_index = source->is_staged ? job->staged_index_count : storage->list.index_count;
    if (!mote_view_reserve(job, records, offset + packed->records_size, 1) ||
        !mote_view_reserve(job, indices, first_index + packed->index_count, sizeof **indices)) {
        return false;
    }
    source->batch.records_offset = offset;
    source->batch.first_index = first_index;
    desc->records = (MoteDestination){.memory = *records + offset, .size = packed->records_size};
    desc->indices = (MoteDestination){.memory = *indices + first_index, .size = packed->indices_size};
    return true;
}

// Adds a source that has been packed to the list.
static bool keep_source(MoteViewJob *job, MoteDrawSource source, const MotePackRequest *request,
                        const MotePacked *packed) {
    MoteDrawListStorage *storage = job->storage;
    const MoteRenderer *renderer = &source.batch.effect->renderers[source.batch.renderer];
    MoteInstance instance = request->desc->instances[0];
    const MoteHandleSlot *slot = &job->world->handles.slots[instance.index];
    source.batch.instance = has_own_rows(slot, renderer) ? instance : (MoteInstance){0};
    if (!MOTE_VIEW_RESERVE(job, sources, storage->source_count + 1) || !copy_target(job, &source, renderer->texture)) {
        return false;
    }
    source.batch.texture = mote_asset_retain(asset_of(slot, renderer->texture));
    source.batch.mesh = mote_asset_retain(asset_of(slot, renderer->mesh));
    source.batch.stride = (uint32_t)packed->stride;
    source.batch.record_count = (uint32_t)packed->record_count;
    source.batch.particle_count = (uint32_t)packed->particle_count;
    source.batch.index_count = (uint32_t)packed->index_count;
    source.records_each = request->packing.rules.records_per_particle;
    source.corners = request->packing.rules.corners;
    source.indices_each = (uint32_t)(packed->index_count / packed->particle_count);
    storage->sources[storage->source_count++] = source;
    storage->list.particle_count += packed->particle_count;
    *(source.is_staged ? &job->staged_size : &storage->list.records_size) += packed->records_size;
    *(source.is_staged ? &job->staged_index_count : &storage->list.index_count) += packed->index_count;
    return true;
}

// Packs members that have particles, and the same bindings. If that passes a limit, it adds nothing, and sets
// `is_left_out`.
static bool add_source(MoteViewJob *job, const Drawn *drawn, const uint64_t *members, uint32_t count,
                       bool *is_left_out) {
    MoteDrawListStorage *storage = job->storage;
    for (uint32_t i = 0; i < count; i++) {
        storage->packed[i] = storage->members[(uint32_t)members[i]].handle;
    }
    const MoteRenderer *renderer = &drawn->effect->renderers[drawn->renderer];
    MoteBlend blend = renderer->blend;
    bool is_ordered = !mote_renders_volumes(renderer->kind);
    MoteDrawSource source = {
        .batch = {.effect = drawn->effect, .renderer = drawn->renderer, .blend = blend, .user = drawn->style.user},
        .first_texel = SIZE_MAX,
        .is_staged = is_ordered && blend != MOTE_BLEND_OPAQUE && job->view->order != MOTE_ORDER_EFFECTS};
    MotePackDesc desc = {drawn->effect, drawn->renderer, drawn->style.layout, storage->packed, .instance_count = count};
    MotePackOptions options = {.space = job->space, .has_trailer = source.is_staged};
    MotePackRequest request;
    MotePacked packed;
    MoteError failure;
    *is_left_out = true;
    if (!mote_pack_request_measure(&request, job->world, &desc, &options, &packed, &failure)) {
        return mote_view_survive(job, &failure);
    }
    if (storage->list.particle_count + packed.particle_count > MAX_PARTICLES) {
        mote_fail(&failure, MOTE_ERROR_LIMIT, "the view has more particles than the limit of %d", MAX_PARTICLES);
        return mote_view_survive(job, &failure);
    }
    if (!place_source(job, &source, &packed, &desc)) {
        return false;
    }
    if (!mote_pack_request_write(&request, &packed, &failure)) {
        return mote_view_survive(job, &failure);
    }
    *is_left_out = false;
    return packed.record_count == 0 || (keep_source(job, source, &request, &packed) &&
                                        (!is_ordered || (source.is_staged ? mote_view_add_staged(job, &request, members)
                                                                          : mote_view_add_whole(job, drawn->depth))));
}

// A member that passes a limit must not hide the others, so each then has a second try on its own.
static bool add_group(MoteViewJob *job, const Drawn *drawn, const uint64_t *members, uint32_t count) {
    bool is_left_out;
    bool added = add_source(job, drawn, members, count, &is_left_out);
    for (uint32_t i = 0; added && is_left_out && count > 1 && i < count; i++) {
        added = add_source(job, drawn, members + i, 1, &(bool){false});
    }
    return added;
}

static bool add_renderer(MoteViewJob *job, Drawn drawn, const uint64_t *members, uint32_t count) {
    MoteDrawListStorage *storage = job->storage;
    const MoteRenderer *renderer = &drawn.effect->renderers[drawn.renderer];
    drawn.style.layout = renderer->kind == MOTE_RENDER_LIGHTS   ? job->view->light_layout
                         : renderer->kind == MOTE_RENDER_DECALS ? job->view->decal_layout
                                                                : job->view->layout;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        const MoteHandleSlot *slot = slot_of(job, members[i]);
        if (has_particles(slot, renderer)) {
            storage->group_keys[filled] =
                (MoteGroupKey){{(uintptr_t)asset_of(slot, renderer->texture), (uintptr_t)asset_of(slot, renderer->mesh),
                                has_own_rows(slot, renderer) ? (uintptr_t)slot : 0}};
            storage->by_binding[filled++] = members[i];
        }
    }
    if (filled > 0 && job->view->choose_style) {
        job->view->choose_style(job->view->context, drawn.effect, drawn.renderer, &drawn.style);
    }
    bool has_bindings = renderer->texture != MOTE_NONE || renderer->mesh != MOTE_NONE;
    bool added = mote_check_reserved(drawn.style.reserved, sizeof drawn.style.reserved, "MoteDrawStyle", job->error) &&
                 (!has_bindings || group(job, storage->by_binding, filled));
    for (uint32_t first = 0, size = 0; added && !drawn.style.skip && first < filled; first += size) {
        size = group_size(storage->by_binding + first, filled - first);
        added = add_group(job, &drawn, storage->by_binding + first, size);
    }
    return added;
}

// Returns the mean depth of the members that draw anything. The others are never culled, so they may be anywhere.
static float mean_depth(const MoteViewJob *job, const uint64_t *members, uint32_t count) {
    double depths = 0;
    uint32_t counted = 0;
    for (uint32_t i = 0; i < count; i++) {
        const MoteViewMember *member = &job->storage->members[(uint32_t)members[i]];
        const MoteHandleSlot *slot = slot_of(job, members[i]);
        const MoteEffect *effect = slot->batch->effect;
        bool draws = false;
        for (uint32_t renderer = 0; !draws && !member->is_blank && renderer < effect->renderer_count; renderer++) {
            draws = has_particles(slot, &effect->renderers[renderer]);
        }
        depths += draws ? member->depth : 0;
        counted += draws;
    }
    return (float)(depths / mote_max(counted, 1));
}

static bool add_effect(MoteViewJob *job, const uint64_t *members, uint32_t count) {
    Drawn drawn = {slot_of(job, members[0])->batch->effect, .depth = mean_depth(job, members, count)};
    bool added = true;
    for (; added && drawn.renderer < drawn.effect->renderer_count; drawn.renderer++) {
        added = add_renderer(job, drawn, members, count);
    }
    return added;
}

static bool add_effects(MoteViewJob *job) {
    MoteDrawListStorage *storage = job->storage;
    uint32_t count = (uint32_t)storage->list.instance_count;
    if (!MOTE_VIEW_RESERVE(job, group_keys, count) || !MOTE_VIEW_RESERVE(job, by_effect, count) ||
        !MOTE_VIEW_RESERVE(job, by_binding, count) || !MOTE_VIEW_RESERVE(job, packed, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        storage->by_effect[i] = i;
        storage->group_keys[i] = (MoteGroupKey){{(uintptr_t)slot_of(job, i)->batch}};
    }
    bool added = group(job, storage->by_effect, count);
    for (uint32_t first = 0, size = 0; added && first < count; first += size) {
        size = group_size(storage->by_effect + first, count - first);
        added = add_effect(job, storage->by_effect + first, size);
    }
    return added;
}

// The call

static bool check_numbers(const MoteView *view, MoteError *error) {
    for (size_t i = 0; i < sizeof view->frustum.planes / sizeof *view->frustum.planes; i++) {
        const float *plane = view->frustum.planes[i];
        if (!isfinite(plane[0]) || !isfinite(plane[1]) || !isfinite(plane[2]) || isnan(plane[3])) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "plane %zu of the frustum is not finite", i);
        }
    }
    if ((uint32_t)view->order > MOTE_ORDER_EFFECTS) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MoteDrawOrder", (int)view->order);
    }
    return view->depth_tolerance >= 0 ||
           mote_fail(error, MOTE_ERROR_ARGUMENT, "`depth_tolerance` is %g; it must be 0 or more",
                     (double)view->depth_tolerance);
}

static bool check_view(const MoteView *view, MoteError *error) {
    if (!view->instances && view->instance_count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "`instance_count` is %u, but `instances` is NULL",
                         view->instance_count);
    }
    if (view->all_instances && view->instance_count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the view has both `all_instances` and a list of instances");
    }
    if (!view->host_depths && view->host_depth_count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "`host_depth_count` is %u, but `host_depths` is NULL",
                         view->host_depth_count);
    }
    return check_numbers(view, error) &&
           mote_check_reserved(view->reserved, sizeof view->reserved, "MoteView", error) &&
           mote_check_reserved(view->camera.reserved, sizeof view->camera.reserved, "MoteCamera", error);
}

static bool use_camera(const MoteViewJob *job) {
    MoteCamera camera = job->view->camera;
    mote_axis_map_import(&job->space, camera.position, job->space.unit, camera.position);
    mote_axis_map_import(&job->space, camera.forward, 1, camera.forward);
    mote_axis_map_import(&job->space, camera.up, 1, camera.up);
    return mote_world_set_camera(job->world, &camera) ||
           mote_fail(job->error, MOTE_ERROR_ARGUMENT, "the view's camera is not finite");
}

static bool pack_instances(MoteViewJob *job) {
    size_t interpolated = job->view->interpolate ? job->storage->list.instance_count : 0;
    bool packed = mote_interpolation_begin(job->world, job->storage->instances, interpolated, job->error) &&
                  mote_view_cull(job) && add_effects(job);
    return mote_interpolation_end(job->world, packed ? job->error : NULL) && packed;
}

bool mote_world_pack_view(MoteWorld *world, const MoteView *view, MoteDrawList *list, MoteError *error) {
    if (!list) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the draw list is NULL");
    }
    const MoteView given = view ? *view : (MoteView){0};
    MoteViewJob job = {world, &given, (MoteDrawListStorage *)list, .error = error};
    mote_draw_list_clear(job.storage);
    MoteFloatMode mode = mote_float_mode_enter();
    PackView own_camera = world->view;
    bool packed = check_view(&given, error) && mote_axis_map_init(&job.space, &given.space, error) &&
                  use_camera(&job) && mote_view_list_instances(&job) && pack_instances(&job) &&
                  mote_view_make_batches(&job);
    world->view = own_camera;
    if (!mote_world_leave(world, mode, packed, error)) {
        mote_draw_list_clear(job.storage);
        return false;
    }
    list->instances = job.storage->instances;
    list->camera = given.camera;
    list->space = given.space;
    return !job.has_passed_limit;
}
