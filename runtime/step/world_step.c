// Steps a world: its batches one after another, or side by side in jobs.
//
// Batches share only the heap and the notices. So jobs first take every batch as far as it gets without either, each on
// a worker of the back end, and pause it there (see step/step.h). The calling thread then finishes the batches in their
// order. The allocator thus sees the same calls as without jobs, all on the calling thread, and the same instances meet
// the memory limit. In a steady step, little is left to finish.
//
// Each job has a share of the batches, which changes little from step to step, so their memory tends to stay in one
// core's cache. A job that has done its share takes batches from the others.
//
// Batches on a device come first, and pause once they have submitted their work (see step/run_ahead.h). The processor's
// batches run meanwhile, and the first wait then serves all. Without a memory limit the order of allocations does not
// matter, so the device's batches go on taking turns, and share any later waits too.
#include <stdatomic.h>

#include "runtime/step/rounds.h"
#include "runtime/world/budgeting.h"
#include "runtime/world/level.h"
#include "runtime/world/losses.h"
#include "runtime/world/notices.h"
#include "runtime/world/placement.h"

enum { MAX_JOBS = 64 };

// The entries of MoteWorld.steps from `next` up to `end`, which no job has taken.
typedef struct Share {
    _Alignas(MOTE_ALIGNMENT) atomic_uint next;
    uint32_t end;
} Share;

typedef struct Jobs {
    MoteWorld *world;
    uint32_t count;
    Share shares[MAX_JOBS];
} Jobs;

// Jobs

static MoteStepCost cost_on_processor(const MoteBatch *batch) {
    return batch->ahead ? (MoteStepCost){0} : batch->work.last_cost;
}

// Takes the step as far as it gets.
static void run_batch(MoteStep *step, MoteStepErrors *errors) {
    step->errors = errors;
    // While it was paused, another batch may have learnt of a loss that faults some of its instances.
    for (uint32_t i = 0; step->batch->ahead && i < step->count; i++) {
        step->needs_pruning |= step->batch->states[step->active[i].instance].faulted;
    }
    if (mote_step_run_rounds(step)) {
        step->batch->work.last_cost = step->cost;
        step->is_complete = true;
    }
}

static void run_job(void *argument, uint32_t index, MoteBackend *worker) {
    Jobs *jobs = argument;
    MoteStepErrors errors;
    errors.host = NULL;
    errors.failed = false;
    for (uint32_t i = 0; i < jobs->count; i++) {
        Share *share = &jobs->shares[(index + i) % jobs->count];
        for (uint32_t at; (at = atomic_fetch_add(&share->next, 1)) < share->end;) {
            MoteStep *step = &jobs->world->steps[at];
            if (step->uses_jobs && !step->batch->ahead) {
                mote_batch_use_backend(step->batch, worker);
                run_batch(step, &errors);
                mote_batch_use_backend(step->batch, jobs->world->context.backend->host);
            }
        }
    }
}

// Chooses the batches that begin in jobs, and returns what they cost. A batch that is more than a job's share is better
// off alone, if the back end can then divide its dispatches among all threads.
static uint64_t choose_batches(MoteWorld *world, uint64_t share) {
    MoteBackend *backend = world->context.backend->host;
    uint64_t cost = 0;
    for (MoteStep *step = world->steps; step < world->steps + world->batches.occupied_count; step++) {
        MoteStepCost last = cost_on_processor(step->batch);
        step->uses_jobs =
            last.total <= share || backend->functions->extensions.count_workers(backend, last.largest_run) == 1;
        cost += step->uses_jobs ? last.total : 0;
    }
    return cost;
}

static void divide_batches(Jobs *jobs, uint64_t cost) {
    const MoteStep *steps = jobs->world->steps;
    uint32_t batch_count = jobs->world->batches.occupied_count;
    uint64_t divided = 0;
    for (uint32_t job = 0, at = 0; job < jobs->count; job++) {
        atomic_init(&jobs->shares[job].next, at);
        for (; at < batch_count && (job + 1 == jobs->count || divided < cost / jobs->count * (job + 1)); at++) {
            divided += steps[at].uses_jobs ? cost_on_processor(steps[at].batch).total : 0;
        }
        jobs->shares[job].end = at;
    }
}

// Returns the number of jobs that a cost is worth.
static uint32_t count_jobs(const MoteWorld *world, uint64_t cost) {
    MoteBackend *backend = world->context.backend->host;
    return mote_min(backend->functions->extensions.count_workers(backend, cost), MAX_JOBS);
}

static bool can_use_jobs(const MoteWorld *world) {
    return world->context.backend->host->functions->extensions.run_workers && count_jobs(world, UINT64_MAX) > 1;
}

// Begins the processor's batches in jobs, if that pays.
static void begin_in_jobs(MoteWorld *world) {
    MoteContext *context = &world->context;
    uint32_t batch_count = world->batches.occupied_count;
    uint64_t cost = 0;
    for (uint32_t i = 0; i < batch_count; i++) {
        cost += cost_on_processor(world->batches.occupied[i]).total;
    }
    cost = choose_batches(world, cost / count_jobs(world, cost));
    Jobs jobs;
    jobs.world = world;
    jobs.count = mote_min(count_jobs(world, cost), batch_count);
    if (jobs.count > 1 && !mote_world_has_losses(world)) {
        MoteBackend *backend = context->backend->host;
        divide_batches(&jobs, cost);
        world->first_flagged = 0;
        context->heap.is_closed = true;
        backend->functions->extensions.run_workers(backend, run_job, &jobs, jobs.count);
        context->heap.is_closed = false;
    }
}

// A device

static bool has_memory_limit(const MoteWorld *world) { return world->context.heap.limit != SIZE_MAX; }

// Under a memory limit, a batch may take no memory before its turn. So it begins as if it were in a job.
static void begin_on_device(MoteWorld *world, MoteStepErrors *errors) {
    for (MoteStep *step = world->steps; step < world->steps + world->batches.occupied_count; step++) {
        if (step->batch->ahead) {
            step->yields = !has_memory_limit(world);
            world->context.heap.is_closed = step->uses_jobs = !step->yields;
            run_batch(step, errors);
            world->context.heap.is_closed = false;
            if (!step->yields && !step->is_complete) {
                mote_step_submit_particles(step);
            }
        }
    }
}

// The calling thread

// Returns whether every step is complete.
static bool take_turns(MoteWorld *world, bool with_yielding, MoteStepErrors *errors) {
    bool are_complete = true;
    for (MoteStep *step = world->steps; step < world->steps + world->batches.occupied_count; step++) {
        if (!step->is_complete && (with_yielding || !step->yields)) {
            run_batch(step, errors);
        }
        are_complete &= step->is_complete;
    }
    return are_complete;
}

static void step_side_by_side(MoteWorld *world, float seconds, MoteStepErrors *errors) {
    MoteBackend *host = world->context.backend->host;
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        world->steps[i] = mote_step_for(world, world->batches.occupied[i], seconds, NULL);
    }
    begin_on_device(world, errors);
    if (can_use_jobs(world)) {
        begin_in_jobs(world);
    }
    for (bool with_yielding = false; !take_turns(world, with_yielding, errors);) {
        with_yielding = true;
    }
    if (can_use_jobs(world)) {
        host->functions->extensions.equip_workers(host);
    }
}

static bool step_batches(MoteWorld *world, float seconds, MoteError *error) {
    MoteContext *context = &world->context;
    MoteStepErrors errors = {.host = error};
    uint32_t count = world->batches.occupied_count;
    if (count > 1 && !context->profiling && (mote_is_device(context->backend) || can_use_jobs(world)) &&
        mote_reserve(&context->heap.uncounted, &world->steps, count, sizeof *world->steps)) {
        step_side_by_side(world, seconds, &errors);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            MoteStep step = mote_step_for(world, world->batches.occupied[i], seconds, NULL);
            run_batch(&step, &errors);
        }
    }
    if (mote_is_device(context->backend)) {
        context->backend->functions->end_step(context->backend);
    }
    return !errors.failed;
}

static bool step_world(MoteWorld *world, float seconds, MoteError *error) {
    if (!mote_is_finite_nonnegative(seconds)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "a step of %g seconds is refused: it must be finite and not negative", (double)seconds);
    }
    if (!(seconds > 0)) {
        return true;
    }
    world->context.world_steps++;
    mote_notices_expire(world);
    mote_batch_list_drop_vacant(&world->batches);
    mote_world_place_automatically(world);
    mote_budget_begin_step(world);
    bool stepped = step_batches(world, seconds, error);
    mote_budget_end_step(world);
    mote_level_end_step(world);
    mote_step_generate_code(world);
    world->step_record_words = world->record_words;
    assert(!mote_world_validate(&world->handles, world->batches.first));
    return stepped;
}

bool mote_world_step(MoteWorld *world, float seconds, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool stepped = mote_world_leave(world, mode, step_world(world, seconds, error), error);
    mote_world_announce_lost(world);
    return stepped;
}
