// Decides how often each instance runs a simulation stage.
//
// Each instance's counts are kept where its programs read them: in Engine.Passes, for a `repeat`, and in
// Engine.Iterations. A step pauses here only within a run, so it is resuming exactly when it has one.
#include "runtime/step/simulation.h"

#include "runtime/step/recorded_runs.h"
#include "runtime/step/stages.h"
#include "runtime/step/work.h"

// Charges the instances that enter a simulation stage in this pass for evaluating its count, even if that is 0.
static void charge_entry(MoteStep *step, const MoteStage *stage, uint32_t pass) {
    const uint32_t *passes = mote_batch_column(step->batch, MOTE_ENGINE_PASSES);
    for (uint32_t i = 0; mote_work_left(step->batch) && i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        if (pass < passes[instance] &&
            !mote_work_charge(step->batch, instance, MOTE_WORK_OF_DISPATCH + stage->setup.work)) {
            mote_step_fault(step, instance, stage, MOTE_CAUSE_WORK_LIMIT);
        }
    }
    mote_step_prune(step);
}

static void set_all(const MoteStep *step, uint32_t slot, uint32_t word) {
    uint32_t *words = mote_batch_column(step->batch, slot);
    for (uint32_t i = 0; i < step->count; i++) {
        words[mote_step_instance(step, i)] = word;
    }
}

// Evaluates the operand `count` for each active instance, and stores it in the Engine slot `into`, as 0 if it is
// negative. That slot and Engine.Iteration are zeroed first, so that the setup sees nothing of earlier stages.
static void evaluate_count(MoteStep *step, const MoteStage *stage, MoteOperand count, uint32_t into) {
    MoteBatch *batch = step->batch;
    if (step->is_ahead) {
        mote_ahead_require_inputs(step, stage, count);
    }
    set_all(step, into, 0);
    set_all(step, MOTE_ENGINE_ITERATION, 0);
    if (mote_operand_space(count) == MOTE_SPACE_UNIFORM && step->count > 0) {
        MoteDispatch setup = mote_dispatch_for(batch, stage, step->active, step->count);
        if (!mote_dispatch_on_host(batch, &setup, NULL, &step->errors->last)) {
            mote_step_fault_all_on_error(step, &setup);
        }
    }
    uint32_t slot = mote_instance_slot(batch->effect, stage, count);
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        uint32_t word = slot == MOTE_NONE ? batch->effect->constants[mote_operand_offset(count)]
                                          : mote_batch_column(batch, slot)[instance];
        mote_batch_column(batch, into)[instance] = word > INT32_MAX ? 0 : word;
    }
}

// Sets Engine.Iterations for each active instance. It is 0 if the instance has made all its passes, or has already run
// a `once` stage. An instance faults if its passes together would have too many iterations.
static void count_iterations(MoteStep *step, const MoteStage *stage, uint32_t pass) {
    MoteBatch *batch = step->batch;
    uint32_t *iterations = mote_batch_column(batch, MOTE_ENGINE_ITERATIONS);
    const uint32_t *passes = mote_batch_column(batch, MOTE_ENGINE_PASSES);
    const MoteTableState *states = batch->stores[stage->table].states;
    charge_entry(step, stage, pass);
    evaluate_count(step, stage, stage->iterations, MOTE_ENGINE_ITERATIONS);
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        if (pass >= passes[instance] ||
            (stage->once && batch->states[instance].clock.step > 1 && !states[instance].is_new)) {
            iterations[instance] = 0;
        } else if ((uint64_t)iterations[instance] * passes[instance] > MOTE_MAX_ITERATIONS) {
            mote_step_fault(step, instance, stage, MOTE_CAUSE_ITERATION_LIMIT);
        }
    }
    mote_step_prune(step);
}

// Begins the next iteration. An instance drops out of the ranges when it has had its iterations. Two successive
// iterations over a grid swap buffers instead of making a read copy, if every instance takes both.
static void begin_iteration(MoteStep *step, const MoteStage *stage) {
    MoteBatch *batch = step->batch;
    MoteSimulationProgress *at = &step->simulation;
    MoteRange *ranges = batch->scratch.ranges;
    const uint32_t *iterations = mote_batch_column(batch, MOTE_ENGINE_ITERATIONS);
    bool can_swap = batch->backend->functions->extensions.supports_ping_pong && stage->usage.read_copy.count > 0 &&
                    mote_table_is_grid(&batch->effect->tables[stage->table]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < at->range_count; i++) {
        uint32_t instance = ranges[i].instance;
        if (at->iteration < iterations[instance] && !batch->states[instance].faulted && ranges[i].count > 0) {
            can_swap &= at->iteration + 1 < iterations[instance];
            mote_batch_column(batch, MOTE_ENGINE_ITERATION)[instance] = at->iteration;
            ranges[i].old_count = ranges[i].count;
            ranges[kept++] = ranges[i];
        }
    }
    at->iteration++;
    at->range_count = kept;
    at->ping_pong = at->ping_pong == MOTE_PING_PONG_OUT ? MOTE_PING_PONG_BACK
                    : can_swap                          ? MOTE_PING_PONG_OUT
                                                        : MOTE_PING_PONG_NONE;
    mote_step_begin_run(step, stage, kept)->options.ping_pong = at->ping_pong;
}

// Runs all iterations of a stage in one pass. It can pause.
static bool run_iterations(MoteStep *step, const MoteStage *stage) {
    MoteSimulationProgress *at = &step->simulation;
    if (step->run.state == MOTE_RUN_NONE) {
        const MotePool *pool = &step->batch->stores[stage->table].pool;
        count_iterations(step, stage, at->pass);
        at->range_count = mote_step_list_ranges(step, pool, pool->rows);
        at->iteration = 0;
        at->ping_pong = MOTE_PING_PONG_NONE;
    }
    while (mote_step_finish_run(step)) {
        if (at->range_count == 0) {
            return true;
        }
        begin_iteration(step, stage);
    }
    return false;
}

// Sets Engine.Passes for the `repeat` that begins at the stage, or to 1 if there is none.
static void count_passes(MoteStep *step, const MoteStage *stage) {
    set_all(step, MOTE_ENGINE_PASS, 0);
    set_all(step, MOTE_ENGINE_PASSES, 1);
    if (stage->repeat_stages == 0) {
        return;
    }
    charge_entry(step, stage, 0);
    set_all(step, MOTE_ENGINE_ITERATIONS, 0);
    evaluate_count(step, stage, stage->repeat_times, MOTE_ENGINE_PASSES);
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        if (mote_batch_column(step->batch, MOTE_ENGINE_PASSES)[instance] > MOTE_MAX_ITERATIONS) {
            mote_step_fault(step, instance, stage, MOTE_CAUSE_ITERATION_LIMIT);
        }
    }
    mote_step_prune(step);
}

// An instance that faults has no passes left, so it cannot keep the others going round.
static bool any_makes_pass(const MoteStep *step, uint32_t pass) {
    const uint32_t *passes = mote_batch_column(step->batch, MOTE_ENGINE_PASSES);
    uint32_t i = 0;
    while (i < step->count && pass >= passes[mote_step_instance(step, i)]) {
        i++;
    }
    return i < step->count;
}

// Makes the passes of a `repeat`, or the one pass of a stage that is in none. It can pause.
static bool run_passes(MoteStep *step, const MoteStage *stages, uint32_t stage_count) {
    MoteSimulationProgress *at = &step->simulation;
    if (step->run.state == MOTE_RUN_NONE) {
        count_passes(step, stages);
    }
    for (; any_makes_pass(step, at->pass); at->pass++, at->position = 0) {
        set_all(step, MOTE_ENGINE_PASS, at->pass);
        for (; at->position < stage_count; at->position++) {
            if (!run_iterations(step, &stages[at->position])) {
                return false;
            }
        }
    }
    at->pass = 0;
    return true;
}

bool mote_step_simulate(MoteStep *step, uint32_t emitter) {
    const MoteEffect *effect = step->batch->effect;
    MoteSimulationProgress *at = &step->simulation;
    while (at->first < effect->emitters[emitter].simulation_count) {
        const MoteStage *stages = mote_emitter_stage(effect, emitter, MOTE_FIXED_STAGES + at->first);
        uint32_t stage_count = mote_max(stages->repeat_stages, 1);
        if (!run_passes(step, stages, stage_count)) {
            return false;
        }
        at->first += stage_count;
    }
    at->first = 0;
    return true;
}
