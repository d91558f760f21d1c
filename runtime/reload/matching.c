// Matches the tables, variables and stages of two effects by name.
#include "runtime/reload/matching.h"

bool mote_reload_match_tables(MoteReload *reload) {
    const MoteEffect *effect = reload->new->effect;
    const MoteEffect *old = reload->old->effect;
    MoteNameIndex old_tables = mote_index_tables(old, &reload->arena);
    reload->old_stores = mote_arena_allocate(&reload->arena, effect->table_count, sizeof(const MoteStore *));
    reload->new_tables = mote_arena_allocate(&reload->arena, old->table_count, sizeof *reload->new_tables);
    if (!old_tables.items || !reload->old_stores || !reload->new_tables) {
        return mote_fail_memory(reload->error);
    }
    for (uint32_t i = 0; i < old->table_count; i++) {
        reload->new_tables[i] = MOTE_NONE;
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        const MoteTable *table = &effect->tables[i];
        const MoteTable *match = mote_lookup_table(old_tables, table);
        if (match && (!mote_table_is_grid(table) || memcmp(match->size, table->size, sizeof table->size) == 0)) {
            reload->old_stores[i] = &reload->old->stores[match - old->tables];
            reload->new_tables[match - old->tables] = i;
        }
    }
    return true;
}

uint32_t *mote_reload_match_slots(MoteReload *reload, const MoteLayout *to, const MoteLayout *from) {
    MoteNameIndex variables = mote_index_variables(from, &reload->arena);
    uint32_t *slots = mote_arena_allocate(&reload->arena, to->slot_count, sizeof *slots);
    if (!variables.items || !slots) {
        return mote_fail_memory_null(reload->error);
    }
    mote_match_slots(to, variables, slots);
    return slots;
}

uint32_t mote_reload_match_stage(const MoteReload *reload, const MoteStage *stage) {
    const MoteEffect *effect = reload->new->effect;
    if (stage->emitter == MOTE_NONE) {
        return stage->index;
    }
    uint32_t table = reload->new_tables[reload->old->effect->emitters[stage->emitter].table];
    const MoteEmitter *emitter = table == MOTE_NONE ? NULL : &effect->emitters[effect->tables[table].emitter];
    for (uint32_t i = 0; emitter && i < MOTE_FIXED_STAGES + emitter->simulation_count; i++) {
        const MoteStage *match = &effect->stages[emitter->first_stage + i];
        if (match->kind == stage->kind && strcmp(match->name, stage->name) == 0) {
            return match->index;
        }
    }
    return MOTE_NONE;
}
