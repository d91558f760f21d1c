// Adds up the work of a run: the programs, and all that the runtime does around them.
#include "runtime/step/work.h"

bool mote_work_charge(const MoteBatch *batch, uint32_t instance, uint64_t work) {
    uint64_t *work_left = mote_work_left(batch);
    if (!work_left) {
        return true;
    }
    bool affordable = work <= work_left[instance];
    work_left[instance] = affordable ? work_left[instance] - work : 0;
    return affordable;
}

// Returns the work of preparing the tables that a stage searches, and of adding up what it scatters.
static uint64_t work_of_tables(const MoteBatch *batch, const MoteUsage *usage, uint32_t instance) {
    uint64_t work = 0;
    for (uint32_t i = 0; i < usage->searched.count; i++) {
        const MoteTable *table = &batch->effect->tables[usage->searched.items[i]];
        const MoteStore *particles = mote_emitter_store(batch, table->emitter);
        uint64_t rows = particles->pool.rows[instance];
        if (table->kind == MOTE_TABLE_NEIGHBORS) {
            work += MOTE_WORK_OF_DISPATCH + rows * MOTE_WORK_OF_SORTING;
        } else if (mote_ids_have_wrapped(particles, instance)) {
            work += MOTE_WORK_OF_DISPATCH + rows;
        }
    }
    for (uint32_t i = 0; i < usage->scattered.count; i++) {
        const MoteStore *grid = &batch->stores[batch->effect->columns[usage->scattered.items[i]].table];
        work += MOTE_WORK_OF_DISPATCH + (uint64_t)grid->pool.rows[instance];
    }
    return work;
}

// Even an empty body visits its elements. The work is capped, so that its product with the elements cannot overflow.
static uint64_t work_of_element(const MoteStage *stage, const MoteTable *table) {
    uint64_t body = mote_max((uint32_t)mote_min64(stage->body.work, UINT32_MAX), 1);
    uint64_t compacted = stage->usage.kills ? table->layout.slot_count : 0;
    return body + stage->usage.read_copy.count + compacted;
}

static uint64_t work_of_run(const MoteBatch *batch, const MoteStage *stage, const MoteRange *range) {
    if (mote_stage_runs_on_host(stage)) {
        return MOTE_WORK_OF_DISPATCH + stage->body.work;
    }
    const MoteStore *store = &batch->stores[stage->table];
    uint64_t elements = range->count - (stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? range->old_count : 0);
    return (1 + (uint64_t)stage->event_count) * MOTE_WORK_OF_DISPATCH + stage->setup.work +
           elements * work_of_element(stage, store->table) + work_of_tables(batch, &stage->usage, range->instance);
}

uint32_t mote_work_admit(const MoteBatch *batch, const MoteDispatch *dispatch) {
    if (!dispatch->work_left) {
        return dispatch->range_count;
    }
    MoteRange *ranges = dispatch->ranges;
    uint32_t admitted = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        MoteRange range = ranges[i];
        if (mote_work_charge(batch, range.instance, work_of_run(batch, dispatch->stage, &range))) {
            ranges[i] = ranges[admitted];
            ranges[admitted++] = range;
        } else {
            ranges[i].fault = MOTE_FAULT_BUDGET;
        }
    }
    return admitted;
}
