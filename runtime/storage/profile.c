// Adds up the time of each stage and instruction, and reports it by place in the source.
#include "runtime/storage/profile.h"

#include "vm/clock.h"

typedef struct StageProfile {
    double seconds;
    double *instructions; // Those of the setup, and then those of the body.
} StageProfile;

struct MoteProfile {
    MoteArena arena;
    int64_t last; // Nanoseconds.
    StageProfile *stages;
    double *places; // Scratch for one stage: the seconds of each place, or a negative number if it has none there.
};

void mote_profile_finish(MoteGroup *group) {
    if (group->profile) {
        mote_arena_release(&group->profile->arena);
        group->profile = NULL;
    }
}

void mote_profile_start(MoteGroup *group) {
    const MoteEffect *effect = group->effect;
    mote_profile_finish(group);
    MoteArena arena = {.allocator = group->world->heap.uncounted};
    struct MoteProfile *profile = mote_arena_allocate(&arena, 1, sizeof *profile);
    StageProfile *stages = mote_arena_allocate(&arena, effect->stage_count, sizeof *stages);
    double *places = mote_arena_allocate(&arena, effect->place_count, sizeof *places);
    bool allocated = profile && stages && places;
    for (uint32_t i = 0; allocated && i < effect->stage_count; i++) {
        size_t count = (size_t)effect->stages[i].setup.instruction_count + effect->stages[i].body.instruction_count;
        stages[i].instructions = mote_arena_allocate(&arena, count, sizeof(double));
        allocated = stages[i].instructions != NULL;
    }
    if (!allocated) {
        mote_arena_release(&arena);
        return;
    }
    *profile = (struct MoteProfile){.arena = arena, .stages = stages, .places = places};
    group->profile = profile;
}

static bool is_counting(const MoteGroup *group) { return group->profile && group->world->profiling; }

void mote_profile_resume(MoteGroup *group) {
    if (is_counting(group)) {
        group->profile->last = mote_nanoseconds();
    }
}

void mote_profile_charge(MoteGroup *group, const MoteStage *stage) {
    if (!is_counting(group)) {
        return;
    }
    MoteBackend *backend = group->world->backend;
    backend->functions->wait(backend, NULL);
    int64_t before = group->profile->last;
    mote_profile_resume(group);
    group->profile->stages[stage->index].seconds += (double)(group->profile->last - before) * 1e-9;
}

double *mote_profile_instructions(const MoteGroup *group, const MoteStage *stage, bool of_setup) {
    return is_counting(group)
               ? group->profile->stages[stage->index].instructions + (of_setup ? 0 : stage->setup.instruction_count)
               : NULL;
}

void mote_world_set_profiling(MoteWorld *world, bool on) {
    world->profiling = on;
    for (MoteGroup *group = world->groups; on && group; group = group->next) {
        mote_profile_start(group);
    }
}

// Reporting

static double add_program(const MoteProgram *program, const double *seconds, double *places) {
    double total = 0;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        double *place = &places[program->places ? program->places[i] : 0];
        *place = (*place < 0 ? 0 : *place) + seconds[i];
        total += seconds[i];
    }
    return total;
}

// Instructions on several threads can add up to more than the time that passed; then they share it. Otherwise what is
// left of it belongs to no line.
static void share_among_places(const MoteGroup *group, const MoteStage *stage) {
    const StageProfile *measured = &group->profile->stages[stage->index];
    double *places = group->profile->places;
    for (uint32_t i = 0; i < group->effect->place_count; i++) {
        places[i] = i == 0 ? 0 : -1;
    }
    double total = add_program(&stage->setup, measured->instructions, places) +
                   add_program(&stage->body, measured->instructions + stage->setup.instruction_count, places);
    for (uint32_t i = 0; total > measured->seconds && i < group->effect->place_count; i++) {
        places[i] *= places[i] > 0 ? measured->seconds / total : 1;
    }
    places[0] += total < measured->seconds ? measured->seconds - total : 0;
}

size_t mote_world_read_profile(MoteWorld *world, const MoteEffect *effect, MoteProfileEntry *entries, size_t capacity) {
    const MoteGroup *group = *mote_world_find_group(world, effect);
    if (!group || !group->profile) {
        return 0;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    size_t count = 0;
    for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
        const char *emitter = stage->emitter == MOTE_NONE ? "" : mote_emitter_store(group, stage->emitter)->table->name;
        share_among_places(group, stage);
        for (uint32_t i = 0; i < effect->place_count; i++) {
            const MoteSourceLine *place = &effect->places[i];
            double seconds = group->profile->places[i];
            if (seconds >= 0 && count++ < capacity) {
                entries[count - 1] =
                    (MoteProfileEntry){emitter, stage->name, place->module, place->file, place->line, seconds, {0}};
            }
        }
    }
    mote_float_mode_leave(mode);
    return count;
}
