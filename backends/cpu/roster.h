// How a stage runs whose particles search among their own kind.
//
// They run cell by cell: those of a block then look at the same rows, and find about equally many. But their attributes
// lie in the order of birth, a cache line apart for each word. So each particle first gets a card with the words side
// by side, and the cards lie in the order of the cells. Its results go to a second card, and from there to the columns.
//
// A loop works on the lanes up to the last that is still in it. So within a block, those that made the most passes the
// last time are seated first.
#ifndef MOTE_BACKENDS_CPU_ROSTER_H
#define MOTE_BACKENDS_CPU_ROSTER_H

#include "backends/cpu/plan.h"

enum {
    // Ranges with fewer run in the order of their rows. They alone are short enough to share a block.
    MOTE_ROSTER_ROWS = MOTE_BLOCK_LANES / 2 + 1,
    MOTE_CARD_WORDS = 16, // The most. Any other slots are used in their columns.
};

typedef struct MoteBlock MoteBlock;

typedef struct MoteCards {
    uint32_t *words; // A card of zeros, and then one for each row of the neighbour table.
    uint32_t width;
    uint32_t slots[MOTE_CARD_WORDS];
} MoteCards;

typedef struct MoteRoster {
    uint32_t table;        // Of neighbours.
    const uint32_t *order; // Its columns NEIGHBOR_INDEX,
    const uint32_t *ranks; // and NEIGHBOR_RANK.
    uint8_t *passes;       // By row, from the stage's last run. Only a guess, since rows move.
    MoteCards before;
    MoteCards after;
} MoteRoster;

// False if no range of the dispatch is to run by a roster.
bool mote_roster_plan(MoteRoster *roster, const MoteDispatch *dispatch, const MoteStageData *data,
                      const MotePlan *plan);
// Puts the cards in `*scratch` and takes `*passes`, which both grow as needed. False if there is no memory.
bool mote_roster_reserve(MoteRoster *roster, const MoteStageData *data, uint32_t **scratch, uint8_t **passes,
                         const MoteAllocator *allocator);

// Each of the next two does one of `parts` equal parts of the work.
void mote_roster_fill(const MoteRoster *roster, const MoteDispatch *dispatch, const MoteStageData *data, uint32_t part,
                      uint32_t parts);
void mote_roster_empty(const MoteRoster *roster, const MoteDispatch *dispatch, const MoteStageData *data, uint32_t part,
                       uint32_t parts);

// Gives each element of a shuffled block its lane: fills in `rows`, `cards` and `seats`.
void mote_roster_seat(const MoteRoster *roster, MoteBlock *block);
// Keeps how many passes each of its lanes made.
void mote_roster_note_passes(const MoteRoster *roster, const MoteBlock *block, const uint32_t *passes);

// Where a slot is on a card, or MOTE_NONE.
static inline uint32_t mote_cards_find(const MoteCards *cards, uint32_t slot) {
    for (uint32_t field = 0; field < cards->width; field++) {
        if (cards->slots[field] == slot) {
            return field;
        }
    }
    return MOTE_NONE;
}

static inline uint32_t *mote_card_at(const MoteCards *cards, size_t row) {
    return cards->words + (row + 1) * cards->width;
}

#endif
