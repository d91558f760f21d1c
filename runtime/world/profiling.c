// Switches profiling on and off, and reports the measured time by line of source.
#include "runtime/world/world.h"

void mote_world_set_profiling(MoteWorld *world, bool on) {
    world->context.profiling = on;
    world->context.profile_epoch += on;
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        mote_batch_update_profile(world->batches.occupied[i]);
    }
}

// Reporting

// Adds each instruction's seconds to the entry of its source line in `origins`, and returns their total.
static double add_program(const MoteProgram *program, const double *seconds, double *origins) {
    double total = 0;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        double *origin = &origins[program->origins ? program->origins[i] : 0];
        *origin = (*origin < 0 ? 0 : *origin) + seconds[i];
        total += seconds[i];
    }
    return total;
}

// Fills in `origins` for a stage. Instructions on several threads can add up to more than the time that passed, and are
// then scaled down to it. Otherwise, the time that is left over goes to entry 0, which stands for work that belongs to
// no line.
static void attribute_to_places(const MoteBatch *batch, const MoteStage *stage) {
    const MoteStageProfile *measured = &batch->profile->stages[stage->index];
    double *origins = batch->profile->origins;
    for (uint32_t i = 0; i < batch->effect->origin_count; i++) {
        origins[i] = i == 0 ? 0 : -1;
    }
    double total = add_program(&stage->setup, measured->instructions, origins) +
                   add_program(&stage->body, measured->instructions + stage->setup.instruction_count, origins);
    for (uint32_t i = 0; total > measured->seconds && i < batch->effect->origin_count; i++) {
        origins[i] *= origins[i] > 0 ? measured->seconds / total : 1;
    }
    origins[0] += total < measured->seconds ? measured->seconds - total : 0;
}

size_t mote_world_read_profile(MoteWorld *world, const MoteEffect *effect, MoteProfileEntry *entries, size_t capacity) {
    MoteBatch *batch = mote_batch_list_find(&world->batches, effect);
    if (batch) {
        mote_batch_update_profile(batch);
    }
    if (!batch || !batch->profile) {
        return 0;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    size_t count = 0;
    for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
        const char *emitter = stage->emitter == MOTE_NONE ? "" : mote_emitter_store(batch, stage->emitter)->table->name;
        attribute_to_places(batch, stage);
        for (uint32_t i = 0; i < effect->origin_count; i++) {
            const MoteSourceLine *origin = &effect->origins[i];
            double seconds = batch->profile->origins[i];
            if (seconds >= 0 && count++ < capacity) {
                entries[count - 1] =
                    (MoteProfileEntry){emitter, stage->name, origin->module, origin->file, origin->line, seconds, {0}};
            }
        }
    }
    mote_float_mode_leave(mode);
    return count;
}
