// The order of a step, and each instance's clock.
//
// An instance may take no step, one or several in one step of the world: it can be paused, warm up, or catch up with
// a fixed step. So a group runs in rounds, and in each, every lane that is due another step takes it.
#include "runtime/step/step.h"

#include "runtime/world/notices.h"
#include "runtime/storage/profile.h"

// Clocks

static float scaled(const MoteLane *lane, float seconds) {
    float product = seconds * lane->time_scale;
    return product < FLT_MAX ? product : FLT_MAX;
}

// How many steps the world's has paid for.
static uint32_t pay(MoteGroup *group, uint32_t index, float seconds) {
    MoteLane *lane = &group->lanes[index];
    if (lane->fixed_step == 0) {
        return 1;
    }
    lane->owed += seconds;
    if (lane->owed < lane->fixed_step) {
        return 0;
    }
    double rest = fmod(lane->owed, lane->fixed_step);
    double steps = rint((lane->owed - rest) / lane->fixed_step);
    uint32_t most = group->extras[index].max_fixed_steps;
    lane->owed = rest;
    return steps < most ? (uint32_t)steps : most;
}

static void normalize(float *quaternion) {
    float length = sqrtf(quaternion[0] * quaternion[0] + quaternion[1] * quaternion[1] + quaternion[2] * quaternion[2] +
                         quaternion[3] * quaternion[3]);
    for (uint32_t i = 0; length > 0 && i < 4; i++) {
        quaternion[i] /= length;
    }
}

// Ends the next step an equal part of the way to the goal, so that births are spread evenly over all the steps due.
static void head_for_goal(MoteGroup *group, uint32_t lane) {
    enum { ROTATION = MOTE_ENGINE_ROTATION - MOTE_ENGINE_POSITION };
    float from[MOTE_POSE_WORDS];
    float to[MOTE_POSE_WORDS];
    float alignment = 0;
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        from[i] = float_of(mote_words(group, MOTE_ENGINE_PREVIOUS_POSITION + i)[lane]);
        to[i] = float_of(group->extras[lane].goal[i]);
        alignment += i - ROTATION < 4 ? from[i] * to[i] : 0;
    }
    bool turns = false;
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        float end = i - ROTATION < 4 && alignment < 0 ? -to[i] : to[i];
        turns |= i - ROTATION < 4 && end != from[i];
        to[i] = from[i] + (end - from[i]) / (float)(group->lanes[lane].steps_due + 1);
    }
    if (turns) {
        normalize(to + ROTATION);
    }
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        mote_words(group, MOTE_ENGINE_POSITION + i)[lane] = bits_of(to[i]);
    }
    group->lanes[lane].moving = true;
}

// Returns whether the lane has anything to do in this step of the world.
static bool plan(MoteGroup *group, uint32_t index, float seconds) {
    MoteLane *lane = &group->lanes[index];
    if (lane->paused || lane->faulted || !(scaled(lane, seconds) > 0)) {
        if (lane->moving) {
            mote_lane_arrive(group, index); // Or it would draw a streak when it goes on.
        }
        return false;
    }
    uint32_t due = lane->steps_due = pay(group, index, scaled(lane, seconds));
    if (lane->step == 0 && group->extras[index].warm_up_steps > 0) {
        lane->warming = true;
        mote_lane_arrive(group, index);
        return true;
    }
    if (due > 1 && mote_lane_is_moving(group, index)) {
        for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
            group->extras[index].goal[i] = mote_words(group, MOTE_ENGINE_POSITION + i)[index];
        }
        lane->has_goal = true;
    }
    return due > 0;
}

static inline void begin_lane(MoteStep *step, uint32_t index, float world_seconds) {
    MoteGroup *group = step->group;
    MoteLane *lane = &group->lanes[index];
    float seconds = lane->fixed_step > 0 ? lane->fixed_step : scaled(lane, world_seconds);
    if (lane->warming) {
        seconds = group->extras[index].warm_up_step;
    } else {
        lane->steps_due--;
    }
    if (lane->has_goal) {
        (lane->steps_due > 0 ? head_for_goal : mote_lane_take_goal)(group, index);
    }
    lane->step++;
    lane->time += seconds;
    lane->passes_left = group->world->loop_pass_limit;
    lane->stepping = true;
    mote_words(group, MOTE_ENGINE_DELTA_TIME)[index] = bits_of(seconds);
    mote_lane_show_clock(group, index);
    if (group->reads_counts) {
        mote_lane_show_counts(group, index);
    }
    step->has_firsts |= lane->step == 1;
    step->lanes[step->lane_count++] = (MoteRange){.instance = index, .passes_left = UINT64_MAX};
}

// The end of a step

static void exchange_records(MoteStep *step, uint32_t lane) {
    MoteGroup *group = step->group;
    for (uint32_t table = 0; table < group->effect->table_count; table++) {
        MoteStore *store = &group->stores[table];
        if (store->table->kind != MOTE_TABLE_EVENT) {
            continue;
        }
        MotePart *part = &store->parts[lane];
        if (part->passing.count > 0 && !mote_notice_records(group, lane, table, &step->error)) {
            mote_step_fail(step, lane, &group->effect->stages[MOTE_STAGE_SYSTEM_UPDATE]);
        }
        mote_queue_drop(&store->queue, &part->passing);
        mote_queue_drop(&store->queue, &part->waiting);
    }
}

// Records that were sent before the first step wait through the warm-up.
static bool is_finished(const MoteGroup *group, uint32_t lane) {
    for (uint32_t i = 0; i < group->effect->emitter_count; i++) {
        if (mote_emitter_is_alive(mote_emitter_store(group, i), lane)) {
            return false;
        }
    }
    for (uint32_t i = 0; group->has_events && i < group->effect->table_count; i++) {
        if (group->stores[i].parts[lane].waiting.count > 0) {
            return false;
        }
    }
    return true;
}

static void finish(MoteGroup *group, uint32_t lane) {
    group->lanes[lane].finished_step = group->lanes[lane].step;
    mote_notice_finished(group, lane);
    for (uint32_t i = 0; i < group->effect->emitter_count; i++) {
        mote_pool_evict(&mote_emitter_store(group, i)->pool, lane);
    }
}

// Returns whether the lane is due another step.
static bool end_lane(MoteGroup *group, uint32_t index) {
    MoteLane *lane = &group->lanes[index];
    lane->stepping = false;
    if (lane->moving) {
        mote_lane_arrive(group, index);
    }
    for (uint32_t i = 0; lane->has_fresh && i < group->effect->table_count; i++) {
        group->stores[i].parts[index].fresh = false;
    }
    lane->has_fresh = false;
    if (!is_finished(group, index)) {
        lane->finished_step = 0;
    } else if (lane->finished_step == 0) {
        finish(group, index);
    }
    if (lane->warming && lane->step < group->extras[index].warm_up_steps) {
        return true;
    }
    lane->warming = false;
    return lane->steps_due > 0;
}

// Rounds

static void run_for_firsts(MoteStep *step, const MoteStage *stage) {
    MoteRange *firsts = step->group->world->scratch.ranges;
    uint32_t count = 0;
    for (uint32_t i = 0; stage->body.instruction_count > 0 && i < step->lane_count; i++) {
        firsts[count] = step->lanes[i];
        count += step->group->lanes[firsts[count].instance].step == 1;
    }
    MoteDispatch dispatch = mote_dispatch_for(step->group, stage, firsts, count);
    mote_step_run_on_host(step, &dispatch, NULL);
}

static void run_round(MoteStep *step) {
    MoteGroup *group = step->group;
    const MoteEffect *effect = group->effect;
    if (step->has_firsts) {
        run_for_firsts(step, &effect->stages[MOTE_STAGE_SYSTEM_SPAWN]);
        for (uint32_t i = 0; i < effect->emitter_count; i++) {
            run_for_firsts(step, mote_emitter_stage(effect, i, MOTE_EMITTER_SPAWN));
        }
        step->has_firsts = false;
    }
    MoteDispatch system =
        mote_dispatch_for(group, &effect->stages[MOTE_STAGE_SYSTEM_UPDATE], step->lanes, step->lane_count);
    mote_step_run_on_host(step, &system, NULL);
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        mote_step_update_emitter(step, i);
    }
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        mote_step_give_births(step, i);
        mote_step_update_particles(step, i);
        mote_step_simulate(step, i);
    }
    for (uint32_t i = 0; group->has_events && i < step->lane_count; i++) {
        if (!group->lanes[step->lanes[i].instance].warming) {
            exchange_records(step, step->lanes[i].instance);
        }
    }
    mote_step_prune(step);
}

static void step_group(MoteStep *step, float seconds) {
    MoteGroup *group = step->group;
    mote_profile_resume(group);
    for (uint32_t lane = 0; lane < group->lane_count; lane++) {
        if (plan(group, lane, seconds)) {
            begin_lane(step, lane, seconds);
        }
    }
    while (step->lane_count > 0) {
        run_round(step);
        const MoteStep round = {.group = group, .lanes = step->lanes, .lane_count = step->lane_count};
        step->lane_count = 0;
        for (uint32_t i = 0; i < round.lane_count; i++) {
            uint32_t lane = mote_step_lane(&round, i);
            if (end_lane(group, lane)) {
                begin_lane(step, lane, seconds);
            }
        }
        mote_profile_charge(group, &group->effect->stages[MOTE_STAGE_SYSTEM_UPDATE]);
    }
    mote_step_clear_wrecks(step);
}

static bool step_world(MoteWorld *world, float seconds, MoteError *error) {
    if (!mote_is_amount(seconds)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "a step of %g seconds is refused: it must be finite and not negative", (double)seconds);
    }
    if (seconds == 0) {
        return true;
    }
    mote_world_forget_notices(world);
    MoteStep step = {.lanes = world->scratch.stepping, .failure = error};
    for (step.group = world->groups; step.group; step.group = step.group->next) {
        step_group(&step, seconds);
    }
    return !step.failed;
}

bool mote_world_step(MoteWorld *world, float seconds, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool stepped = step_world(world, seconds, error);
    mote_float_mode_leave(mode);
    return stepped;
}
