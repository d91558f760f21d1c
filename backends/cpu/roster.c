// Chooses what goes on the cards of a roster, and copies between them and the columns.
#include "backends/cpu/roster.h"

#include "backends/cpu/machine.h"
#include "opcodes/lookup.h"

// The neighbour table of the stage's own emitter, if it searches one; else MOTE_NONE.
static uint32_t own_neighbors(const MoteEffect *effect, const MoteStage *stage) {
    bool may_shuffle = stage->kind == MOTE_STAGE_PARTICLE_UPDATE || stage->kind == MOTE_STAGE_SIMULATION;
    for (uint32_t i = 0; may_shuffle && i < stage->usage.tables.count; i++) {
        const MoteTable *table = &effect->tables[stage->usage.tables.items[i]];
        if (table->kind == MOTE_TABLE_NEIGHBORS && effect->emitters[table->emitter].table == stage->table) {
            return stage->usage.tables.items[i];
        }
    }
    return MOTE_NONE;
}

static bool has_long_range(const MoteDispatch *dispatch) {
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (range->count >= MOTE_ROSTER_ROWS) {
            return true;
        }
    }
    return false;
}

static void add_slot(MoteCards *cards, uint32_t slot) {
    if (cards->width < MOTE_CARD_WORDS && mote_cards_find(cards, slot) == MOTE_NONE) {
        cards->slots[cards->width++] = slot;
    }
}

// What is read of others comes first and in the order of the reads, so that one load takes in all of a step's words.
static void choose_slots(MoteRoster *roster, const MoteDispatch *dispatch, const MotePlan *plan) {
    for (uint32_t i = 0; i < plan->column_count; i++) {
        MoteColumn column = dispatch->effect->columns[plan->columns[i]];
        if (column.table == dispatch->stage->table) {
            add_slot(&roster->before, column.slot);
        }
    }
    for (const MoteBinding *binding = plan->varyings.items, *end = binding + plan->varyings.count; binding < end;
         binding++) {
        if (binding->kind == MOTE_BIND_ELEMENT && binding->loads) {
            add_slot(&roster->before, binding->slot);
        }
        if (binding->kind == MOTE_BIND_ELEMENT && binding->stores) {
            add_slot(&roster->after, binding->slot);
        }
    }
}

bool mote_roster_plan(MoteRoster *roster, const MoteDispatch *dispatch, const MoteStageData *data,
                      const MotePlan *plan) {
    uint32_t table = own_neighbors(dispatch->effect, dispatch->stage);
    if (table == MOTE_NONE || !has_long_range(dispatch)) {
        return false;
    }
    MoteColumns columns = dispatch->tables[table].columns;
    *roster = (MoteRoster){.table = table,
                           .order = mote_host_column(columns, NEIGHBOR_INDEX),
                           .ranks = mote_host_column(columns, NEIGHBOR_RANK)};
    if (data->elements.stride < UINT32_MAX / MOTE_CARD_WORDS) { // A lane must hold where its card begins.
        choose_slots(roster, dispatch, plan);
    }
    return true;
}

bool mote_roster_reserve(MoteRoster *roster, const MoteStageData *data, uint32_t **scratch, uint8_t **passes,
                         const MoteAllocator *allocator) {
    size_t cards = (size_t)data->elements.stride + 1;
    size_t first_after = cards * roster->before.width + MOTE_STEP_RESULTS; // A load may run past the last card.
    if (!mote_reserve(allocator, scratch, first_after + cards * roster->after.width, sizeof **scratch) ||
        !mote_reserve(allocator, passes, cards, sizeof **passes)) {
        return false;
    }
    roster->passes = *passes;
    roster->before.words = *scratch;
    roster->after.words = *scratch + first_after;
    memset(roster->before.words, 0, roster->before.width * sizeof **scratch);
    return true;
}

static inline void copy_part(const MoteRoster *roster, const MoteDispatch *dispatch, const MoteStageData *data,
                             uint32_t part, uint32_t parts, bool to_cards) {
    enum { ROWS_AHEAD = 16 };
    const MoteCards cards = to_cards ? roster->before : roster->after;
    uint32_t *columns[MOTE_CARD_WORDS];
    for (uint32_t field = 0; field < cards.width; field++) {
        columns[field] = mote_host_column(data->elements, cards.slots[field]);
    }
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        size_t start = range->start;
        uint64_t count = range->count >= MOTE_ROSTER_ROWS ? range->count : 0;
        for (size_t row = start + count * part / parts, end = start + count * (part + 1) / parts; row < end; row++) {
            size_t later = row + ROWS_AHEAD < end ? row + ROWS_AHEAD : row;
            __builtin_prefetch(mote_card_at(&cards, start + roster->ranks[later]));
            uint32_t *card = mote_card_at(&cards, start + roster->ranks[row]);
            for (size_t field = 0; to_cards && field < cards.width; field++) {
                card[field] = columns[field][row];
            }
            for (size_t field = 0; !to_cards && field < cards.width; field++) {
                columns[field][row] = card[field];
            }
        }
    }
}

void mote_roster_fill(const MoteRoster *roster, const MoteDispatch *dispatch, const MoteStageData *data, uint32_t part,
                      uint32_t parts) {
    copy_part(roster, dispatch, data, part, parts, true);
}

void mote_roster_empty(const MoteRoster *roster, const MoteDispatch *dispatch, const MoteStageData *data, uint32_t part,
                       uint32_t parts) {
    copy_part(roster, dispatch, data, part, parts, false);
}

// A counting sort.
void mote_roster_seat(const MoteRoster *roster, MoteBlock *block) {
    const MoteSegment segment = block->segments[0];
    const uint32_t start = segment.range->start;
    const uint32_t *order = roster->order + segment.row;
    uint8_t passes[MOTE_BLOCK_LANES];
    uint16_t next_lanes[UINT8_MAX + 1] = {0}; // By passes.
    uint32_t bound = 0;
    for (size_t i = 0; i < segment.count; i++) {
        passes[i] = roster->passes[start + order[i]];
        next_lanes[passes[i]]++;
        bound |= passes[i];
    }
    for (uint32_t i = bound + 1, taken = 0; i-- > 0;) {
        uint32_t count = next_lanes[i];
        next_lanes[i] = (uint16_t)taken;
        taken += count;
    }
    for (uint32_t i = 0; i < segment.count; i++) {
        size_t lane = next_lanes[passes[i]]++;
        block->rows[lane] = start + order[i];
        block->cards[lane] = segment.row + i;
        block->seats[i] = (uint16_t)lane;
    }
}

void mote_roster_note_passes(const MoteRoster *roster, const MoteBlock *block, const uint32_t *passes) {
    uint8_t *to = roster->passes;
    for (size_t lane = 0, used = block->used; lane < used; lane++) {
        to[block->rows[lane]] = (uint8_t)(passes[lane] < UINT8_MAX ? passes[lane] : UINT8_MAX);
    }
}
