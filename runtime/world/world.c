// Worlds, and the effects in them.
#include "runtime/world/world.h"

MoteWorld *mote_world_create(const MoteWorldDesc *desc, MoteError *error) {
    const MoteWorldDesc defaults = {0};
    desc = desc ? desc : &defaults;
    if (!mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteWorldDesc", error)) {
        return NULL;
    }
    if (!desc->allocator.allocate != !desc->allocator.release) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "an allocator needs both 'allocate' and 'release', or neither");
        return NULL;
    }
    MoteAllocator allocator = mote_allocator_or_default(&desc->allocator);
    MoteWorld *world = mote_allocate(&allocator, 1, sizeof *world);
    if (!world) {
        mote_fail_memory(error);
        return NULL;
    }
    mote_heap_start(&world->heap, &allocator, desc->memory_limit);
    world->loop_pass_limit = desc->loop_pass_limit > 0 ? desc->loop_pass_limit : UINT64_MAX;
    world->owns_backend = !desc->backend;
    MoteCpuDesc cpu = {.thread_count = desc->thread_count, .jobs = desc->jobs, .allocator = desc->allocator};
    world->backend = desc->backend ? desc->backend : mote_backend_create_cpu(&cpu, error);
    if (!world->backend) {
        mote_release(&allocator, world);
        return NULL;
    }
    mote_packer_start(world);
    return world;
}

// The part of the scratch that grows with the work of a step, and not with the lanes.
static void release_work_scratch(MoteWorld *world) {
    mote_packer_trim(world);
    MoteScratch *scratch = &world->scratch;
    mote_heap_destroy_buffer(&world->heap, world->backend, scratch->transfer, scratch->transfer_words);
    void *blocks[] = {scratch->births, scratch->parents, scratch->posts, scratch->words};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        mote_release(&world->heap.allocator, blocks[i]);
    }
    scratch->births = NULL;
    scratch->parents = NULL;
    scratch->births_capacity = 0;
    scratch->posts = NULL;
    scratch->words = NULL;
    scratch->transfer = NULL;
    scratch->transfer_words = 0;
}

void mote_world_destroy(MoteWorld *world) {
    if (!world) {
        return;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    while (world->groups) {
        MoteGroup *group = world->groups;
        world->groups = group->next;
        mote_group_destroy(group);
    }
    release_work_scratch(world);
    const MoteScratch *scratch = &world->scratch;
    void *blocks[] = {scratch->stepping, scratch->ranges, scratch->others, scratch->growths, scratch->moves,
                      world->seats,      world->taken,    world->noticed,  world->records,   world->batches.words};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        mote_release(&world->heap.allocator, blocks[i]);
    }
    mote_backend_destroy(world->owns_backend ? world->backend : NULL);
    MoteAllocator allocator = world->heap.uncounted;
    mote_release(&allocator, world);
    mote_float_mode_leave(mode);
}

bool mote_world_wait(MoteWorld *world, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool done = world->backend->functions->wait(world->backend, error);
    mote_float_mode_leave(mode);
    return done;
}

size_t mote_world_memory(const MoteWorld *world) { return world->heap.used; }

bool mote_world_trim(MoteWorld *world, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    release_work_scratch(world);
    bool trimmed = true;
    for (MoteGroup *group = world->groups; group; group = group->next) {
        mote_queue_trim(&group->asks, &world->heap);
        for (MoteStore *store = group->stores; store < group->stores + group->effect->table_count; store++) {
            mote_queue_trim(&store->queue, &world->heap);
            trimmed = mote_pool_trim(&store->pool, trimmed ? error : NULL) && trimmed;
        }
    }
    mote_float_mode_leave(mode);
    return trimmed;
}

bool mote_world_reserve_transfer(MoteWorld *world, uint32_t columns, uint32_t rows, MoteColumns *view,
                                 MoteError *error) {
    enum { SPARE_ROWS = 128 };
    MoteScratch *scratch = &world->scratch;
    uint64_t stride = mote_align_rows(rows);
    if (stride * columns > scratch->transfer_words) {
        uint64_t words = mote_align_rows(stride + stride / 2 + SPARE_ROWS) * columns;
        MoteBuffer *buffer = mote_heap_create_buffer(&world->heap, world->backend, words, error);
        if (!buffer) {
            return false;
        }
        mote_heap_destroy_buffer(&world->heap, world->backend, scratch->transfer, scratch->transfer_words);
        scratch->transfer = buffer;
        scratch->transfer_words = words;
    }
    *view = (MoteColumns){scratch->transfer, 0, stride, columns};
    return true;
}

bool mote_world_reserve_words(MoteWorld *world, MoteColumns like, MoteError *error) {
    return mote_heap_reserve_ahead(&world->heap, &world->scratch.words, (size_t)like.stride,
                                   like.count * sizeof(uint32_t), error);
}

// Effects

MoteGroup **mote_world_find_group(MoteWorld *world, const MoteEffect *effect) {
    MoteGroup **link = &world->groups;
    while (*link && (*link)->effect != effect) {
        link = &(*link)->next;
    }
    return link;
}

MoteGroup *mote_world_need_group(MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    if (!effect) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect is NULL");
        return NULL;
    }
    MoteGroup **link = mote_world_find_group(world, effect);
    if (!*link) {
        *link = mote_group_create(world, effect, error);
    }
    return *link;
}

bool mote_world_add_effect(MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool added = mote_world_need_group(world, effect, error) != NULL;
    mote_float_mode_leave(mode);
    return added;
}

void mote_world_remove_effect(MoteWorld *world, const MoteEffect *effect) {
    MoteGroup **link = mote_world_find_group(world, effect);
    MoteGroup *group = *link;
    if (!group) {
        return;
    }
    while (group->lane_count > 0) {
        uint32_t index = group->lanes[group->lane_count - 1].index;
        mote_instance_destroy(world, (MoteInstance){index, world->seats[index].generation});
    }
    *link = group->next;
    MoteFloatMode mode = mote_float_mode_enter();
    mote_group_destroy(group);
    mote_float_mode_leave(mode);
}
