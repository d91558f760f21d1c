// Runs emitter_update, and turns its `spawn` and `spawn_rate` into runs of births.
#include "runtime/step/step.h"

typedef struct Asking {
    MoteStep *step;
    const MoteStage *stage;
    MoteStore *store;
    bool some_finish;
} Asking;

// Only the first `capacity` births of a step count, so asks past them are counted and not kept.
static void add_ask(const Asking *asking, uint32_t lane, MoteBirths births) {
    MoteStep *step = asking->step;
    MoteGroup *group = step->group;
    MotePart *part = &asking->store->parts[lane];
    if (part->finished) {
        return;
    }
    if (asking->store->asked[lane] < asking->store->table->capacity) {
        if (!mote_queue_reserve(&group->asks, &group->world->heap, 1, &step->error)) {
            mote_step_fail(step, lane, asking->stage);
            part->finished = true;
            return;
        }
        memcpy(mote_queue_push(&group->asks, &part->passing), &births, sizeof births);
    }
    asking->store->asked[lane] += births.asked;
}

static void ask_at_once(const Asking *asking, uint32_t lane, uint32_t count, float fraction) {
    if ((int32_t)count > 0) {
        float moment = mote_saturate(fraction);
        add_ask(asking, lane, (MoteBirths){0, count, MOTE_NO_SOURCE, moment, 0, moment});
    }
}

static void ask_at_rate(const Asking *asking, uint32_t lane, double *remainder, double births_in_step, float from,
                        float to) {
    double part_of_step = (double)to - (double)from;
    if (!(births_in_step > 0 && part_of_step > 0)) {
        return;
    }
    double before = *remainder;
    double total = before + births_in_step * part_of_step;
    if (total < 1) {
        *remainder = total;
        return;
    }
    uint32_t count = total < INT32_MAX ? (uint32_t)total : INT32_MAX;
    *remainder = total < INT32_MAX ? total - count : 0;
    double first = (double)from + (1 - before) / births_in_step;
    // A rate that is all but zero can still tip the remainder over, and its spacing must stay finite.
    double spacing = births_in_step > 1 ? 1 / births_in_step : 1;
    add_ask(asking, lane, (MoteBirths){0, count, MOTE_NO_SOURCE, first < to ? (float)first : to, (float)spacing, to});
}

static void take_asks(void *context, uint32_t instruction, uint32_t count, const uint32_t *lanes, const uint32_t *a,
                      const uint32_t *b_x, const uint32_t *b_y) {
    Asking *asking = context;
    const MoteGroup *group = asking->step->group;
    MoteOp op = asking->stage->body.instructions[instruction].op;
    if (op == MOTE_OP_spawn_rate) {
        const uint32_t *seconds = mote_words(group, MOTE_ENGINE_DELTA_TIME);
        double *remainders = group->remainders + asking->store->first_rate +
                             mote_index_list_find(asking->stage->usage.rates, instruction);
        size_t pitch = group->rate_count;
        for (uint32_t i = 0; i < count; i++) {
            ask_at_rate(asking, lanes[i], remainders + lanes[i] * pitch,
                        (double)float_of(a[i]) * (double)float_of(seconds[lanes[i]]), mote_saturate(float_of(b_x[i])),
                        mote_saturate(float_of(b_y[i])));
        }
    } else if (op == MOTE_OP_spawn) {
        for (uint32_t i = 0; i < count; i++) {
            ask_at_once(asking, lanes[i], a[i], float_of(b_x[i]));
        }
    } else {
        asking->some_finish = true;
        for (uint32_t i = 0; i < count; i++) {
            asking->store->parts[lanes[i]].finishing = true;
        }
    }
}

void mote_step_update_emitter(MoteStep *step, uint32_t emitter) {
    MoteGroup *group = step->group;
    Asking asking = {step, mote_emitter_stage(group->effect, emitter, MOTE_EMITTER_UPDATE),
                     mote_emitter_store(group, emitter), false};
    MoteDispatch dispatch = mote_dispatch_for(group, asking.stage, step->lanes, step->lane_count);
    mote_step_run_on_host(step, &dispatch, &(MoteSpawnSink){take_asks, &asking});
    for (uint32_t i = 0; asking.some_finish && i < step->lane_count; i++) {
        MotePart *part = &asking.store->parts[mote_step_lane(step, i)];
        part->finished |= part->finishing;
    }
}
