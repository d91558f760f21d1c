// What a newborn knows about its birth, worked out from the request that asked for it.
#ifndef MOTE_OPCODES_BIRTHS_H
#define MOTE_OPCODES_BIRTHS_H

#define MOTE_ID_MASK 0x7fffffffU
#define MOTE_NO_SOURCE 0xffffffffU

// A run of births in one instance, from one `spawn`, `spawn_rate` or event.
typedef struct MoteBirths {
    uint32_t first;  // The ExecIndex of its first newborn. It lasts until the next run's, or the range's end.
    uint32_t asked;  // Spawn.Count, which may be more than found room.
    uint32_t source; // The row that holds its Source values, or MOTE_NO_SOURCE.
    float fraction;  // When in the step the first is born,
    float spacing;   // how much later each next one,
    float latest;    // and the moment that rounding must not carry any of them past.
} MoteBirths;

LANE_FN float birth_fraction(MoteBirths births, uint32_t index) {
    float fraction = births.fraction + (float)(int32_t)index * births.spacing;
    return fraction < births.latest ? fraction : births.latest;
}

LANE_FN float birth_delta_time(float step_seconds, float fraction) { return step_seconds * (1.0F - fraction); }

#endif
