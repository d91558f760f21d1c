// Creates, trims and destroys worlds, and adds and removes their effects.
#include "runtime/world/budgeting.h"
#include "runtime/world/losses.h"

MoteWorld *mote_world_create(const MoteWorldDesc *desc, MoteError *error) {
    desc = desc ? desc : &(MoteWorldDesc){0};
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
        return mote_fail_memory_null(error);
    }
    mote_heap_init(&world->context.heap, &allocator, desc->memory_limit);
    world->context.loop_pass_limit = desc->loop_pass_limit > 0 ? desc->loop_pass_limit : UINT64_MAX;
    world->context.work_limit = desc->work_limit;
    world->owns_backend = !desc->backend;
    MoteCpuDesc cpu = {.thread_count = desc->thread_count, .jobs = desc->jobs, .allocator = desc->allocator};
    world->context.backend = desc->backend ? desc->backend : mote_backend_create_cpu(&cpu, error);
    if (!world->context.backend) {
        mote_release(&allocator, world);
        return NULL;
    }
    mote_library_init(&world->context.library, world->context.backend, &allocator);
    world->default_placement =
        world->context.backend->places_automatically ? MOTE_PLACEMENT_AUTO : MOTE_PLACEMENT_DEVICE;
    world->losses_seen = world->context.backend->losses;
    world->batches.allocator = world->reloaded_records.allocator = allocator;
    world->record_sets.width = sizeof(MoteRecordSet) / sizeof(uint32_t);
    // This is the view of a MoteCamera that is all zeros.
    world->view = (PackView){.right = {1, 0, 0}, .up = {0, 1, 0}, .forward = {0, 0, -1}};
    world->blend = 1;
    return world;
}

static void release_pack_scratch(MoteWorld *world) {
    MotePackScratch *pack = &world->pack_scratch;
    mote_shared_buffers_release(&pack->columns, world->context.backend);
    MOTE_RELEASE_ALL(&world->context.heap.uncounted, pack->parts, pack->ranges, pack->chosen, pack->wanted,
                     pack->staging);
    *pack = (MotePackScratch){0};
    mote_bounds_scratch_release(&world->bounds_scratch, &world->context);
}

void mote_world_destroy(MoteWorld *world) {
    if (!world) {
        return;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    mote_batch_list_release(&world->batches);
    mote_budget_release(world);
    mote_library_release(&world->context.library);
    release_pack_scratch(world);
    MOTE_RELEASE_ALL(&world->context.heap.allocator, world->handles.slots, world->handles.in_use,
                     world->handles.flagged, world->records, world->record_sets.words);
    mote_release(&world->context.heap.uncounted, world->steps);
    mote_arena_release(&world->reloaded_records);
    assert(world->context.heap.used == 0);
    mote_backend_destroy(world->owns_backend ? world->context.backend : NULL);
    MoteAllocator allocator = world->context.heap.uncounted;
    mote_release(&allocator, world);
    mote_float_mode_leave(mode);
}

bool mote_world_wait(MoteWorld *world, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    return mote_world_leave(world, mode, world->context.backend->functions->wait(world->context.backend, error), error);
}

size_t mote_world_memory(const MoteWorld *world) { return world->context.heap.used; }

bool mote_world_trim(MoteWorld *world, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    release_pack_scratch(world);
    bool trimmed = true;
    for (MoteLink *link = world->batches.untrimmed, *next = NULL; link; link = next) {
        next = link->next;
        MoteBatch *batch = MOTE_CONTAINER(link, MoteBatch, links.in_untrimmed);
        trimmed = mote_batch_trim(batch, trimmed ? error : NULL) && trimmed;
        if (trimmed && batch->count == 0) {
            mote_link_remove(link);
        }
    }
    assert(!mote_world_validate(&world->handles, world->batches.first));
    return mote_world_leave(world, mode, trimmed, error);
}

// Effects

bool mote_world_add_effect(MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    return mote_world_leave(world, mode, mote_world_require_batch(world, effect, error) != NULL, error);
}

void mote_world_remove_effect(MoteWorld *world, const MoteEffect *effect) {
    MoteBatch *batch = mote_batch_list_find(&world->batches, effect);
    if (!batch) {
        return;
    }
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        mote_handles_release(&world->handles, batch->states[instance].handle);
    }
    mote_batch_list_remove(&world->batches, batch);
    MoteFloatMode mode = mote_float_mode_enter();
    mote_batch_destroy(batch);
    mote_float_mode_leave(mode);
    assert(!mote_world_validate(&world->handles, world->batches.first));
}
