// Computes the moment of a particle's birth from the spawn request that made it. Every back end compiles this text.
#ifndef MOTE_OPCODES_BIRTHS_H
#define MOTE_OPCODES_BIRTHS_H

#define MOTE_ID_MASK 0x7fffffffU
#define MOTE_NO_SOURCE 0xffffffffU

// A run of births in one instance, from one `spawn`, `spawn_rate` or event.
typedef struct MoteBirths {
    // Its first newborn, counted from the first of the range. The run ends where the next one begins, or at the end of
    // the range.
    uint32_t first;
    uint32_t asked;   // Spawn.Count: the births requested, which may be more than fitted in the emitter.
    uint32_t source;  // The row that holds its Source values, or MOTE_NO_SOURCE.
    float fraction;   // The fraction of the step of the birth with Spawn.Index 0.
    float spacing;    // The fraction of the step between one birth and the next.
    float latest;     // The upper bound of their fractions, which rounding could otherwise exceed.
    uint32_t skipped; // The Spawn.Index of its first newborn. The births before that were dropped or are in other runs.
} MoteBirths;

// Returns the Spawn.Index of a range's newborn.
LANE_FN uint32_t birth_index(MoteBirths births, uint32_t newborn) { return newborn - births.first + births.skipped; }

LANE_FN float birth_fraction(MoteBirths births, uint32_t index) {
    float fraction = births.fraction + (float)(int32_t)index * births.spacing;
    return fraction < births.latest ? fraction : births.latest;
}

LANE_FN float birth_delta_time(float step_seconds, float fraction) { return step_seconds * (1.0F - fraction); }

#endif
