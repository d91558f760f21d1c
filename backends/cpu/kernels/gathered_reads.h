// A `read` of the stage's own emitter from the gathered records (see schedule/cell_order.h). One load fetches up to
// four of a particle's fields, and a transposition turns the loads into vectors.
#ifndef MOTE_BACKENDS_CPU_KERNELS_GATHERED_READS_H
#define MOTE_BACKENDS_CPU_KERNELS_GATHERED_READS_H

// What is needed to find the records that an instruction reads.
typedef struct RecordLookup {
    Source indices;
    const uint32_t *ranks;
    const MoteMatchLists *found; // The indices usually come from `within`, which knows their rows.
    uint32_t start;
    uint32_t count;
    uint32_t width;
} RecordLookup;

// Stores the offset of each lane's record, for the vector at `lane`. Lanes that read nothing get the record of zeros.
LANE_FN void find_records(uint32_t *offsets, const RecordLookup *records, size_t lane, uint32_t active) {
    Li index = fetch(records->indices, lane);
    Li inside = lane_int_less(index ^ LANE_SIGN, lane_int(records->count) ^ LANE_SIGN) & lane_from_flags(active);
    Li row;
    if (records->found && !lane_any(inside & ~lane_int_equal(index, lane_load(records->found->answers + lane)))) {
        row = lane_load(records->found->rows + lane);
    } else {
        lane_store(offsets + lane, index & inside);
        row = lane_gather(records->ranks + records->start, offsets + lane) + records->start;
    }
    lane_store(offsets + lane, ((row + 1U) * records->width) & inside);
}

// These two functions load four words from each of four or eight records, and transpose them into four registers.

LANE_FN void gather_quads(uint32_t *const *to, size_t lane, const uint32_t *words, const uint32_t *offsets) {
    const uint32_t *records[] = {words + offsets[lane], words + offsets[lane + 1], words + offsets[lane + 2],
                                 words + offsets[lane + 3]};
    copy_square(to, lane, records, 0);
}

LANE_FN void gather_octets(uint32_t *const *to, size_t lane, const uint32_t *words, const uint32_t *offsets) {
    Octet octets[QUAD];
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        Quad a = *(const Quad *)(words + offsets[lane + i]);
        Quad b = *(const Quad *)(words + offsets[lane + QUAD + i]);
        octets[i] = JOIN(a, b);
    }
    transpose_halves(octets);
#pragma GCC unroll 4
    for (size_t i = 0; i < QUAD; i++) {
        *(Octet *)(to[i] + lane) = octets[i];
    }
}

// Returns false and does nothing unless the instruction's columns are consecutive fields of the records.
LANE_FN bool read_gathered(const MoteCpuInstruction *ip, const MoteMachine *machine) {
    const MoteColumnRead *reads = machine->reads + ip->first_read;
    _Alignas(MOTE_ALIGNMENT) uint32_t offsets[MOTE_BLOCK_LANES];
    _Alignas(MOTE_ALIGNMENT) uint32_t discarded[MOTE_BLOCK_LANES];
    uint32_t *to[QUAD] = {discarded, discarded, discarded, discarded};
    for (uint32_t i = 0; i < ip->result_count; i++) {
        if (reads[i].field == MOTE_NONE || reads[i].field != reads[0].field + i) {
            return false;
        }
        to[i] = result_of(ip, machine, i);
    }
    const MoteCellOrder *cell_order = machine->cell_order;
    const MoteRange *range = machine->block.segments[0].range;
    const MoteMatchLists *found =
        machine->last_matches && machine->last_matches->table == cell_order->table ? machine->last_matches : NULL;
    RecordLookup records = {source_of(ip, machine, 0), cell_order->ranks, found, range->start, range->count,
                            cell_order->before.width};
    const MoteLaneMask *mask = mote_machine_mask(machine, ip->level);
    EACH_ACTIVE_VECTOR(lane, mask) { find_records(offsets, &records, lane, flags_at(mask->groups, lane)); }
    const uint32_t *words = cell_order->before.words + reads[0].field;
    size_t side = (int)LANE_COUNT < OCTET ? QUAD : OCTET;
    EACH_ACTIVE_GROUP(first, mask) {
#pragma GCC unroll 2
        for (size_t k = 0; k < MOTE_GROUP_LANES; k += side) {
            (side == OCTET ? gather_octets : gather_quads)(to, first + k, words, offsets);
        }
    }
    return true;
}

#endif
