// A `read` of the stage's own emitter, from the cards of a roster. Part of kernels.h.
#ifndef MOTE_BACKENDS_CPU_KERNELS_ROSTER_H
#define MOTE_BACKENDS_CPU_KERNELS_ROSTER_H

// What it takes to find the cards that a step reads.
typedef struct CardIndex {
    Source indices;
    const uint32_t *ranks;
    const MoteMatches *found; // Mostly `within` has just given the indices, and knows their rows.
    uint32_t start;
    uint32_t count;
    uint32_t width;
} CardIndex;

// Where in `before` they begin, for the vector at `lane`.
LANE_FN void find_cards(uint32_t *places, const CardIndex *cards, size_t lane, uint32_t running) {
    Li index = fetch(cards->indices, lane);
    Li inside = lane_int_less(index ^ LANE_SIGN, lane_int(cards->count) ^ LANE_SIGN) & lane_from_flags(running);
    Li row;
    if (cards->found && !lane_any(inside & ~lane_int_equal(index, lane_load(cards->found->answers + lane)))) {
        row = lane_load(cards->found->rows + lane);
    } else {
        lane_store(places + lane, index & inside);
        row = lane_gather(cards->ranks + cards->start, places + lane) + cards->start;
    }
    lane_store(places + lane, ((row + 1U) * cards->width) & inside);
}

// Each of the next two turns four words from each of some places into four vectors.

LANE_FN void gather_quads(uint32_t *const *to, size_t lane, const uint32_t *words, const uint32_t *places) {
    Quad quads[QUAD];
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        quads[i] = *(const Quad *)(words + places[lane + i]);
    }
    transpose_quads(quads);
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        *(Quad *)(to[i] + lane) = quads[i];
    }
}

LANE_FN void gather_octets(uint32_t *const *to, size_t lane, const uint32_t *words, const uint32_t *places) {
    Octet octets[QUAD];
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        Quad a = *(const Quad *)(words + places[lane + i]);
        Quad b = *(const Quad *)(words + places[lane + QUAD + i]);
        octets[i] = JOIN(a, b);
    }
    transpose_halves(octets);
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        *(Octet *)(to[i] + lane) = octets[i];
    }
}

// False, with nothing done, unless the step's columns lie side by side on the cards.
LANE_FN bool read_cards(const MoteStep *step, const MoteMachine *machine) {
    const MoteReading *readings = machine->readings + step->arguments[0];
    _Alignas(MOTE_ALIGNMENT) uint32_t places[MOTE_BLOCK_LANES];
    _Alignas(MOTE_ALIGNMENT) uint32_t unwanted[MOTE_BLOCK_LANES];
    uint32_t *to[QUAD] = {unwanted, unwanted, unwanted, unwanted};
    for (uint32_t i = 0; i < step->result_count; i++) {
        if (readings[i].field == MOTE_NONE || readings[i].field != readings[0].field + i) {
            return false;
        }
        to[i] = result_of(step, machine, i);
    }
    const MoteRoster *roster = machine->roster;
    const MoteRange *range = machine->block.segments[0].range;
    const MoteMatches *found = machine->found && machine->found->table == roster->table ? machine->found : NULL;
    CardIndex cards = {source_of(step, machine, 0), roster->ranks, found, range->start, range->count,
                       roster->before.width};
    const MoteMask *mask = mote_machine_mask(machine, step->level);
    EACH_BUSY_VECTOR(lane, mask) { find_cards(places, &cards, lane, flags_at(mask->groups, lane)); }
    const uint32_t *words = roster->before.words + readings[0].field;
    size_t side = (int)LANE_COUNT < OCTET ? QUAD : OCTET;
    EACH_BUSY_GROUP(first, mask) {
#pragma GCC unroll 2
        for (size_t k = 0; k < MOTE_GROUP_LANES; k += side) {
            (side == OCTET ? gather_octets : gather_quads)(to, first + k, words, places);
        }
    }
    return true;
}

#endif
