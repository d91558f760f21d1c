// Numbers the parts of a round (see step/rounds.c).
#ifndef MOTE_RUNTIME_STEP_PARTS_H
#define MOTE_RUNTIME_STEP_PARTS_H

#include "vm/effect.h"

// The parts of a round are the system stages, each emitter_update, the upkeep of the pools, and then these three for
// the particles of each emitter.
typedef enum MotePartKind { MOTE_PART_BIRTHS, MOTE_PART_UPDATE, MOTE_PART_SIMULATION, MOTE_PART_KINDS } MotePartKind;

static inline uint32_t mote_upkeep_part(const MoteEffect *effect) { return 1 + effect->emitter_count; }
static inline uint32_t mote_first_part_of(const MoteEffect *effect, uint32_t emitter) {
    return mote_upkeep_part(effect) + 1 + emitter * MOTE_PART_KINDS;
}
static inline uint32_t mote_part_count(const MoteEffect *effect) {
    return mote_first_part_of(effect, effect->emitter_count);
}

// These two are for the parts of the particles.
static inline uint32_t mote_part_emitter(const MoteEffect *effect, uint32_t part) {
    return (part - mote_first_part_of(effect, 0)) / MOTE_PART_KINDS;
}
static inline MotePartKind mote_part_kind(const MoteEffect *effect, uint32_t part) {
    return (MotePartKind)((part - mote_first_part_of(effect, 0)) % MOTE_PART_KINDS);
}

#endif
