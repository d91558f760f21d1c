// Adds up the time of each stage.
#include "runtime/storage/profile.h"

#include "vm/clock.h"

MoteProfile *mote_profile_create(const MoteEffect *effect, const MoteAllocator *allocator) {
    MoteArena arena = {.allocator = *allocator};
    MoteProfile *profile = mote_arena_allocate(&arena, 1, sizeof *profile);
    MoteStageProfile *stages = mote_arena_allocate(&arena, effect->stage_count, sizeof *stages);
    double *origins = mote_arena_allocate(&arena, effect->origin_count, sizeof *origins);
    bool allocated = profile && stages && origins;
    for (uint32_t i = 0; allocated && i < effect->stage_count; i++) {
        size_t count = (size_t)effect->stages[i].setup.instruction_count + effect->stages[i].body.instruction_count;
        stages[i].instructions = mote_arena_allocate(&arena, count, sizeof(double));
        allocated = stages[i].instructions != NULL;
    }
    if (!allocated) {
        mote_arena_release(&arena);
        return NULL;
    }
    *profile = (MoteProfile){.arena = arena, .stages = stages, .origins = origins};
    return profile;
}

void mote_profile_destroy(MoteProfile *profile) {
    if (profile) {
        mote_arena_release(&profile->arena);
    }
}

void mote_profile_resume(MoteProfile *profile) {
    if (profile) {
        profile->last = mote_nanoseconds();
    }
}

void mote_profile_charge(MoteProfile *profile, MoteBackend *backend, const MoteStage *stage) {
    if (profile) {
        backend->functions->wait(backend, NULL);
        int64_t before = profile->last;
        profile->last = mote_nanoseconds();
        profile->stages[stage->index].seconds += (double)(profile->last - before) * 1e-9;
    }
}

double *mote_profile_instructions(const MoteProfile *profile, const MoteStage *stage, bool of_setup) {
    uint32_t first = of_setup ? 0 : stage->setup.instruction_count;
    return profile ? profile->stages[stage->index].instructions + first : NULL;
}
