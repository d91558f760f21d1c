// Decides which of an emitter's births are granted in a step.
//
// Each instance's births are granted in the order of its MoteBirthQueue. Those that find no room are dropped and
// counted, unless `replace_oldest` removes old particles for them.
//
// From version 2 of the format, a particle that expires in the step makes room too (see step/vacancies.h). It keeps its
// row for its last update, so until then an instance can have more rows than the emitter's capacity. A newborn can also
// expire before a later birth of a long step, but its lifetime is known only after particle_spawn. So a full instance's
// births come in waves, each of which is a dispatch, and a wave ends at the first birth that finds no room.
#ifndef MOTE_RUNTIME_STEP_BIRTH_PLAN_H
#define MOTE_RUNTIME_STEP_BIRTH_PLAN_H

#include "runtime/step/birth_queue.h"
#include "runtime/step/step.h"

// The births that are planned for one emitter.
typedef struct MoteSpawner {
    MoteStep *step;
    MoteInstanceScratch *scratch;
    MoteWorkScratch *work;
    const MoteEmitter *emitter;
    const MoteStage *stage;
    MoteStore *store;
    uint32_t wave;
    uint32_t full_count; // The number of entries of MoteWorkScratch.full, whose births are not all decided.
    bool has_surplus;    // Some instance has more rows than the capacity.

    struct {
        uint32_t ranges;
        uint32_t runs;
        uint32_t parents;
        uint32_t growths;
        uint32_t shifts; // The moves that shift survivors down after `replace_oldest` has removed particles.
    } counts;            // The entries of the scratch arrays that this wave uses.
} MoteSpawner;

// Takes the spawn requests and events of all active instances, and plans the first wave. Usually that is the only one.
void mote_plan_first_wave(MoteSpawner *spawner);
// Plans another wave after the last one has run, or returns false if all births are decided.
bool mote_plan_next_wave(MoteSpawner *spawner);

// Removes an instance's oldest particles. The caller makes the move that this appends to the scratch's `moves`.
void mote_evict_oldest(MoteBatch *batch, MoteStore *store, uint32_t instance, uint32_t count, uint32_t *move_count);

#endif
