// Seeded random numbers for property tests, the same on every machine.
#ifndef MOTE_TESTS_SUPPORT_DICE_H
#define MOTE_TESTS_SUPPORT_DICE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Dice {
    uint64_t state; // Any seed will do.
} Dice;

// SplitMix64.
static inline uint32_t dice_bits(Dice *dice) {
    dice->state += 0x9e3779b97f4a7c15U;
    uint64_t mixed = (dice->state ^ (dice->state >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return (uint32_t)(mixed >> 32U);
}

static inline int dice_below(Dice *dice, int bound) {
    return (int)(((uint64_t)dice_bits(dice) * (uint64_t)bound) >> 32U);
}
static inline bool dice_one_in(Dice *dice, int odds) { return dice_below(dice, odds) == 0; }

static inline float dice_between(Dice *dice, float low, float high) {
    return low + (high - low) * ((float)(dice_bits(dice) >> 8U) * 0x1p-24F);
}

#define DICE_PICK(dice, array) ((array)[dice_below(dice, (int)(sizeof(array) / sizeof((array)[0])))])

#endif
