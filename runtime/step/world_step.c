// Steps a world: its batches one after another, or side by side in jobs.
//
// Batches share only the heap and the notices. So jobs first take every batch as far as it gets without either, each on
// a worker of the back end, and pause it there (see step/step.h). The calling thread then finishes the batches in their
// order. The allocator thus sees the same calls as without jobs, all on the calling thread, and the same instances meet
// the memory limit. In a steady step, little is left to finish.
//
// Each job has a share of the batches, which changes little from step to step, so their memory tends to stay in one
// core's cache. A job that has done its share takes batches from the others.
#include <stdatomic.h>

#include "runtime/step/rounds.h"
#include "runtime/world/budgeting.h"
#include "runtime/world/losses.h"
#include "runtime/world/notices.h"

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

static void use_backend(MoteBatch *batch, MoteBackend *backend) {
    batch->backend = backend;
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        store->pool.backend = backend;
    }
}

// Takes the step as far as it gets.
static void run_batch(MoteStep *step, MoteStepErrors *errors) {
    step->errors = errors;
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
            if (step->uses_jobs) {
                use_backend(step->batch, worker);
                run_batch(step, &errors);
                use_backend(step->batch, jobs->world->context.backend);
            }
        }
    }
}

// Chooses the batches that begin in jobs, and returns what they cost. A batch that is more than a job's share is better
// off alone, if the back end can then divide its dispatches among all threads.
static uint64_t choose_batches(MoteWorld *world, uint64_t share) {
    MoteBackend *backend = world->context.backend;
    uint64_t cost = 0;
    for (MoteStep *step = world->steps; step < world->steps + world->batches.occupied_count; step++) {
        MoteStepCost last = step->batch->work.last_cost;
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
            divided += steps[at].uses_jobs ? steps[at].batch->work.last_cost.total : 0;
        }
        jobs->shares[job].end = at;
    }
}

// Returns the number of jobs that a cost is worth.
static uint32_t count_jobs(const MoteWorld *world, uint64_t cost) {
    MoteBackend *backend = world->context.backend;
    return mote_min(backend->functions->extensions.count_workers(backend, cost), MAX_JOBS);
}

// Fills in MoteWorld.steps, and begins them in jobs if that pays. Returns false if the world cannot use jobs at all.
static bool begin_in_jobs(MoteWorld *world, float seconds) {
    MoteContext *context = &world->context;
    const MoteBackendExtensions *extensions = &context->backend->functions->extensions;
    uint32_t batch_count = world->batches.occupied_count;
    if (batch_count < 2 || !extensions->run_workers || context->profiling || count_jobs(world, UINT64_MAX) == 1 ||
        !mote_reserve(&context->heap.uncounted, &world->steps, batch_count, sizeof *world->steps)) {
        return false;
    }
    uint64_t cost = 0;
    for (uint32_t i = 0; i < batch_count; i++) {
        world->steps[i] = mote_step_for(world, world->batches.occupied[i], seconds, NULL);
        cost += world->batches.occupied[i]->work.last_cost.total;
    }
    cost = choose_batches(world, cost / count_jobs(world, cost));
    Jobs jobs;
    jobs.world = world;
    jobs.count = mote_min(count_jobs(world, cost), batch_count);
    if (jobs.count > 1) {
        divide_batches(&jobs, cost);
        world->first_flagged = 0;
        context->heap.is_closed = true;
        extensions->run_workers(context->backend, run_job, &jobs, jobs.count);
        context->heap.is_closed = false;
    }
    return true;
}

// The calling thread

static bool step_batches(MoteWorld *world, float seconds, MoteError *error) {
    MoteStepErrors errors = {.host = error};
    bool has_steps = begin_in_jobs(world, seconds);
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        if (!has_steps) {
            MoteStep step = mote_step_for(world, world->batches.occupied[i], seconds, NULL);
            run_batch(&step, &errors);
        } else if (!world->steps[i].is_complete) {
            run_batch(&world->steps[i], &errors);
        }
    }
    if (has_steps) {
        world->context.backend->functions->extensions.equip_workers(world->context.backend);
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
    mote_budget_begin_step(world);
    bool stepped = step_batches(world, seconds, error);
    mote_budget_end_step(world);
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
