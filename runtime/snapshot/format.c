// Which of a group's words are state.
#include "runtime/snapshot/format.h"

static void add_slots(MoteStateLayout *state, uint32_t first, const MoteLayout *layout) {
    for (uint32_t i = 0; i < layout->slot_count; i++) {
        state->slots[state->slot_count] = first + i;
        state->scalars[state->slot_count++] = layout->scalars[i];
    }
}

// The others follow from the clock and the counts, or last only while a stage runs.
static bool is_state(uint32_t engine_slot) {
    return engine_slot == MOTE_ENGINE_DELTA_TIME ||
           (engine_slot >= MOTE_ENGINE_SEED && engine_slot <= MOTE_ENGINE_SPAWN_COUNT_SCALE) ||
           (engine_slot >= MOTE_ENGINE_POSITION && engine_slot <= MOTE_ENGINE_VELOCITY_LAST);
}

bool mote_state_lay_out(MoteGroup *group) {
    const MoteEffect *effect = group->effect;
    MoteStateLayout *state = group->state = mote_arena_allocate(&group->arena, 1, sizeof *state);
    if (!state) {
        return false;
    }
    state->slots = mote_arena_allocate(&group->arena, effect->table_slot, sizeof *state->slots);
    state->scalars = state->slots ? mote_arena_allocate(&group->arena, effect->table_slot, 1) : NULL;
    state->demands =
        state->scalars ? mote_arena_allocate(&group->arena, effect->table_count, sizeof(MoteDemand)) : NULL;
    if (!state->demands) {
        return false;
    }
    for (uint32_t slot = 0; slot < MOTE_ENGINE_COUNT; slot++) {
        uint8_t scalar = (uint8_t)mote_engine_value(slot)->variable.type.scalar;
        add_slots(state, slot, &(MoteLayout){.slot_count = is_state(slot), .scalars = &scalar});
    }
    add_slots(state, effect->user_slot, &effect->user);
    add_slots(state, effect->system_slot, &effect->system);
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        add_slots(state, effect->emitters[i].values_slot, &effect->emitters[i].values);
    }
    return true;
}

void mote_name_effects(MoteWorld *world) {
    for (MoteGroup *group = world->groups; group; group = group->next) {
        group->state->name = (MoteSavedEffect){group->effect->code_hash, 0};
        for (const MoteGroup *earlier = world->groups; earlier != group; earlier = earlier->next) {
            group->state->name.twin += earlier->effect->code_hash == group->effect->code_hash;
        }
    }
}

const MoteLayout *mote_item_layout(const MoteEffect *effect, const MoteTable *table) {
    return table->kind == MOTE_TABLE_EMITTER ? &effect->emitters[table->emitter].source : &table->layout;
}

bool mote_group_open_windows(MoteGroup *group, uint32_t lane, MoteError *error) {
    for (uint32_t i = 0; i < group->effect->table_count; i++) {
        const MoteStore *store = &group->stores[i];
        MoteArea area = mote_pool_area(&store->pool, lane);
        area.column_count = mote_min(area.column_count, store->table->layout.slot_count);
        if (!mote_window_open(&group->windows[i], &store->pool, area, error)) {
            return false;
        }
    }
    return true;
}

void mote_group_close_windows(MoteGroup *group) {
    for (uint32_t i = 0; i < group->effect->table_count; i++) {
        mote_window_close(&group->windows[i]);
    }
}
