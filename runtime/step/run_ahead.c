// Records the parts of a round in one list, and decides where its replay ends.
#include "runtime/step/run_ahead.h"

#include "runtime/step/ahead_list.h"
#include "runtime/step/parts.h"
#include "runtime/step/recorded_births.h"
#include "runtime/step/simulation.h"
#include "runtime/step/spare_rows.h"
#include "runtime/step/stages.h"
#include "runtime/step/work.h"

static void fault_all(MoteStep *step) {
    const MoteEffect *effect = step->batch->effect;
    const MoteStage *stage = mote_emitter_stage(effect, mote_part_emitter(effect, step->part), MOTE_PARTICLE_SPAWN);
    MoteDispatch all = mote_dispatch_for(step->batch, stage, step->active, step->count);
    mote_step_fault_all_on_error(step, &all);
    mote_step_prune(step);
}

// Recording

static bool record_part(MoteStep *scout) {
    const MoteEffect *effect = scout->batch->effect;
    uint32_t emitter = mote_part_emitter(effect, scout->part);
    switch (mote_part_kind(effect, scout->part)) {
    case MOTE_PART_BIRTHS: return mote_ahead_record_births(scout, emitter);
    case MOTE_PART_UPDATE: return mote_step_update_particles(scout, emitter);
    default: return mote_step_simulate(scout, emitter);
    }
}

// Records parts until one cannot be, and sets `end_part`. Returns false if a call fails.
static bool record_parts(MoteStep *scout) {
    MoteBatch *batch = scout->batch;
    MoteRunAhead *ahead = batch->ahead;
    const MoteListFunctions *lists = mote_lists_of(scout);
    for (ahead->end_part = scout->part; ahead->end_part < mote_part_count(batch->effect);
         ahead->end_part = ++scout->part) {
        uint32_t emitter = mote_part_emitter(batch->effect, scout->part);
        uint32_t mark = lists->mark(ahead->list);
        uint32_t run_count = ahead->run_count;
        bool was_swapped = ahead->emitters[emitter].is_swapped;
        if (!record_part(scout) || ahead->has_given_up) {
            lists->rewind(ahead->list, mark);
            ahead->run_count = run_count;
            if (ahead->emitters[emitter].is_swapped != was_swapped) {
                mote_ahead_swap_twin(batch, emitter);
            }
            return ahead->has_given_up;
        }
    }
    return true;
}

// Ends a list of parts, of which the device has run those before `end_part`.
static void settle(MoteStep *step) {
    MoteBatch *batch = step->batch;
    batch->ahead->state = MOTE_AHEAD_IDLE;
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        // Neighbour tables count as built once they are recorded.
        mote_emitter_store(batch, i)->pool.version += batch->ahead->end_part < mote_part_count(batch->effect);
        mote_ahead_settle_emitter(step, i, mote_first_part_of(batch->effect, i) < batch->ahead->end_part);
    }
    mote_step_prune(step);
}

// The parts are recorded by a copy of the step, so that its progress and its cost stay as they are.
void mote_ahead_submit(MoteStep *step) {
    MoteBatch *batch = step->batch;
    MoteRunAhead *ahead = batch->ahead;
    // mote_step_remove_surplus moves rows at the end of the part.
    bool has_surplus = mote_part_kind(batch->effect, step->part) == MOTE_PART_UPDATE && step->has_newborns &&
                       step->spawner.has_surplus;
    if (ahead->state != MOTE_AHEAD_IDLE || step->count == 0 || has_surplus || batch->context->profiling) {
        return;
    }
    if (!mote_ahead_begin_list(step, false)) {
        fault_all(step);
        return;
    }
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        ahead->counts[i] = NULL;
        ahead->emitters[i].is_spread = ahead->emitters[i].is_swapped = false;
    }
    MoteStep scout = *step;
    scout.is_ahead = true;
    bool is_recorded = record_parts(&scout);
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        mote_ahead_leave_emitter(step, i);
    }
    for (uint32_t i = 0; mote_work_left(batch) && i < step->count; i++) {
        mote_work_left(batch)[step->active[i].instance] = ahead->saved_work[i];
    }
    if (!mote_ahead_end_list(step, is_recorded)) {
        fault_all(step);
        ahead->end_part = 0;
    }
    if (ahead->end_part <= step->part) {
        mote_lists_of(step)->finish(ahead->list, NULL); // It has no commands.
        settle(step);
    }
}

// Replaying

static void finish_parts(MoteStep *step) {
    MoteRunAhead *ahead = step->batch->ahead;
    ahead->state = MOTE_AHEAD_REPLAYING;
    if (!mote_lists_of(step)->finish(ahead->list, &step->errors->last)) {
        fault_all(step);
        ahead->end_part = 0;
        settle(step);
    } else if (ahead->list->stopped_at != 0) {
        ahead->run_count = ahead->list->stopped_at - 1;
        ahead->end_part = ahead->runs[ahead->run_count].part;
    }
}

bool mote_ahead_begin_part(MoteStep *step) {
    const MoteEffect *effect = step->batch->effect;
    MoteRunAhead *ahead = step->batch->ahead;
    if (step->run.state != MOTE_RUN_NONE || step->spawner.state != MOTE_SPAWN_NONE) { // It has paused within the part.
        return true;
    }
    if (mote_part_kind(effect, step->part) == MOTE_PART_BIRTHS) {
        mote_ahead_note_births(step, mote_part_emitter(effect, step->part));
    }
    if (ahead->state == MOTE_AHEAD_REPLAYING && step->part == ahead->end_part) {
        settle(step);
    }
    mote_ahead_submit(step);
    if (ahead->state == MOTE_AHEAD_SUBMITTED) {
        if (mote_ahead_must_yield(step)) {
            return false;
        }
        finish_parts(step);
    }
    return true;
}

void mote_ahead_end_round(MoteStep *step) {
    if (step->batch->ahead->state == MOTE_AHEAD_REPLAYING) {
        settle(step);
    }
}
