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

// Whether any active instance may have spawn requests or events for the emitter.
bool mote_may_have_births(const MoteStep *step, const MoteStore *store);
// Plans a wave, from any state before MOTE_SPAWN_PLANNED. The first takes the spawn requests and events of all active
// instances, and is usually the only one. It can pause.
bool mote_plan_wave(MoteSpawner *spawner);
// Follows a wave that has run. Returns false if all births are decided.
bool mote_begin_next_wave(MoteSpawner *spawner);

// Removes an instance's oldest particles. The caller makes the move that this appends to the scratch's `moves`.
void mote_evict_oldest(MoteBatch *batch, MoteStore *store, uint32_t instance, uint32_t count, uint32_t *move_count);

#endif
