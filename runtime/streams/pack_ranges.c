// The cost of listing ranges depends only on the instances that a call names, or on those of its effect.
#include "runtime/streams/pack_ranges.h"

#include "runtime/storage/sort.h"

enum { BITS_PER_WORD = 64 };

typedef struct RangeList {
    PackRange *end;
    uint64_t particle_count;
} RangeList;

// It always writes a range, and keeps it only if it has particles, since a branch on that would be mispredicted.
static inline RangeList add_instance(RangeList list, const MotePool *pool, uint32_t handle, uint32_t instance) {
    uint32_t rows = pool->rows[instance];
    list.end->start = pool->starts[instance];
    list.end->count = rows;
    list.end->first = (uint32_t)list.particle_count;
    list.end->handle = handle;
    return (RangeList){list.end + (rows > 0), list.particle_count + rows};
}

// All instances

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
static RangeList add_all_instances(const MotePackRequest *request, RangeList list) {
    const MoteBatch *batch = request->batch;
    const MotePool *pool = request->renderer->pool;
    const MoteHandleSlot *slots = request->world->handles.slots;
    for (const uint64_t *handle = batch->packs.handles, *end = handle + batch->count; handle < end; handle++) {
        list = add_instance(list, pool, (uint32_t)*handle, slots[*handle].instance);
    }
    return list;
}

// Listed instances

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

static bool add_listed_instances(const MotePackRequest *request, RangeList *list, MoteError *error) {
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
            *list = add_instance(*list, request->renderer->pool, desc->instances[i].index, handle->instance);
        }
    }
    return true;
}

// What only some renderers need

// The tests are on bits, as in pack_owner, so the host's floating-point mode does not matter.
static void add_owner(MotePackRequest *request, uint32_t instance, uint32_t owner[PACK_OWNER_FLOATS]) {
    _Static_assert(MOTE_ENGINE_SCALE - MOTE_ENGINE_ROTATION == PACK_OWNER_SCALE, "the scale follows the rotation");
    mote_get_words(request->batch, instance, MOTE_ENGINE_ROTATION, PACK_OWNER_FLOATS, owner);
    const uint32_t *scale = owner + PACK_OWNER_SCALE;
    request->options.any_turned |= (owner[0] | owner[1] | owner[2]) << 1U != 0;
    request->options.any_stretched |= scale[0] != scale[1] || scale[0] != scale[2] || scale[0] >> 31U;
}

static void add_owners_and_meshes(MotePackRequest *request) {
    const MoteRendererCache *renderer = request->renderer;
    const MoteStore *mesh = request->is_expanded ? renderer->mesh : NULL;
    request->max_triangles = mesh ? 0 : PACK_CUBE_TRIANGLES;
    for (uint32_t i = 0; (mesh || renderer->is_local) && i < request->range_count; i++) {
        PackRange *range = &request->world->pack_scratch.ranges[i];
        uint32_t instance = request->world->handles.slots[range->handle].instance;
        if (renderer->is_local) {
            add_owner(request, instance, range->owner);
        }
        if (mesh) {
            range->mesh_rows = mesh->pool.rows[instance];
            request->max_triangles = mote_max(request->max_triangles, range->mesh_rows);
        }
    }
}

bool mote_pack_list_ranges(MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    MotePackScratch *scratch = &world->pack_scratch;
    const MotePackDesc *desc = request->desc;
    uint32_t count = request->batch ? request->batch->count : 0;
    bool takes_all = !desc->instances && count > 0;
    if ((takes_all && !sort_handles(world, request->batch)) ||
        !mote_reserve(&world->context.heap.uncounted, &scratch->ranges,
                      takes_all ? count : mote_min(desc->instance_count, count), sizeof(PackRange))) {
        return mote_fail_memory(error);
    }
    RangeList list = {.end = scratch->ranges};
    if (takes_all) {
        list = add_all_instances(request, list);
    } else if (desc->instances && !add_listed_instances(request, &list, error)) {
        return false;
    }
    request->range_count = (uint32_t)(list.end - scratch->ranges);
    request->particle_count = list.particle_count;
    if (request->batch) {
        add_owners_and_meshes(request);
    }
    return true;
}
