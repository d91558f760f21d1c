// Decides which instances a budget refuses, and how far it lowers the spawn scales of the others.
//
// The cap on work is a proportional controller. An instance's scale depends on the work of those that are at least as
// important, so the least important give way first, and equally important ones give way together.
#include "runtime/world/budgeting.h"

#include "runtime/storage/motion.h"
#include "runtime/storage/sort.h"

enum { RAMP_DIVISOR = 4 }; // Spawn scales fall over this last part of `max_work`.

typedef struct MoteRankedInstance {
    uint64_t rank; // See rank_of.
    uint32_t handle;
    uint32_t host_scale; // The bits of the spawn scale that the host has set.
} RankedInstance;

// Importance

// Returns a key that is lower for a more important instance. A negative or NaN distance counts as 0.
static uint64_t rank_of(int32_t priority, float distance) {
    return (uint64_t)((int64_t)INT32_MAX - priority) << 32U | bits_of(distance > 0 ? distance : 0);
}

static float distance_of(uint64_t rank) { return float_of((uint32_t)rank); }

static uint64_t rank_of_slot(const MoteHandleSlot *handle) {
    return rank_of(handle->budget.priority,
                   float_of(mote_batch_column(handle->batch, MOTE_ENGINE_LOD_DISTANCE)[handle->instance]));
}

static bool is_running(const MoteHandleSlot *handle) {
    const MoteInstanceState *state = handle->batch ? &handle->batch->states[handle->instance] : NULL;
    return state && !mote_is_suspended(state) && state->clock.finished_step == 0;
}

static uint64_t add_work(uint64_t sum, uint64_t work) { return work > UINT64_MAX - sum ? UINT64_MAX : sum + work; }

// Settings

static bool lowers_scales(const MoteBudgetSettings *settings) {
    return settings->max_instances > 0 || settings->max_work > 0 || bits_of(settings->max_distance) != 0;
}

const char *mote_budget_check_settings(const MoteBudgetSettings *settings) {
    // Finite floats that are not negative have the order of their bits.
    uint32_t fade = bits_of(settings->fade_distance);
    uint32_t max = bits_of(settings->max_distance);
    if (fade >= MOTE_INFINITY_BITS || max >= MOTE_INFINITY_BITS) {
        return "a budget's distances must be finite and not negative";
    }
    return fade > max ? "a budget's fade_distance must be at most its max_distance" : NULL;
}

const char *mote_budget_check_instance(const MoteInstanceBudget *budget) {
    return bits_of(budget->reduction) > bits_of(1.0f) ? "a budget's spawn scale must be from 0 to 1" : NULL;
}

bool mote_budget_reserve(MoteWorld *world, const MoteBudgetSettings *settings, uint32_t handle_count,
                         MoteError *error) {
    const MoteAllocator *allocator = &world->context.heap.uncounted;
    return !lowers_scales(settings) ||
           (mote_reserve(allocator, &world->budget.keys, handle_count, 3 * sizeof(uint64_t)) &&
            mote_reserve(allocator, &world->budget.ranked, handle_count, sizeof(RankedInstance))) ||
           mote_fail_memory(error);
}

void mote_budget_install(MoteWorld *world, const MoteBudgetSettings *settings) {
    world->context.counts_work = settings->max_work > 0;
    world->budget.settings = *settings;
    world->budget.knows_work = false;
}

void mote_budget_release(MoteWorld *world) {
    MOTE_RELEASE_ALL(&world->context.heap.uncounted, world->budget.keys, world->budget.ranked);
}

bool mote_budget_is_default(const MoteWorld *world) {
    bool is_default = !lowers_scales(&world->budget.settings) && world->budget.settings.instance_limit == 0;
    for (uint32_t i = 0; is_default && i < world->handles.count; i++) {
        is_default = world->handles.slots[i].budget.priority == 0;
    }
    return is_default;
}

static float without_sign_of_zero(float value) { return bits_of(value) << 1U == 0 ? 0 : value; }

bool mote_world_set_budget(MoteWorld *world, const MoteBudget *budget, MoteError *error) {
    budget = budget ? budget : &(MoteBudget){0};
    MoteBudgetSettings settings = {budget->max_instances, budget->instance_limit, budget->max_work,
                                   without_sign_of_zero(budget->fade_distance),
                                   without_sign_of_zero(budget->max_distance)};
    const char *problem = mote_budget_check_settings(&settings);
    if (problem) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%s; they are %g and %g", problem, (double)budget->fade_distance,
                         (double)budget->max_distance);
    }
    if (!mote_check_reserved(budget->reserved, sizeof budget->reserved, "MoteBudget", error) ||
        !mote_budget_reserve(world, &settings, world->handles.count, error)) {
        return false;
    }
    mote_budget_install(world, &settings);
    for (uint32_t i = 0; i < world->handles.count; i++) {
        MoteHandleSlot *handle = &world->handles.slots[i];
        handle->budget.work = settings.max_work > 0 ? handle->budget.work : 0;
        handle->budget.reduction = lowers_scales(&settings) ? handle->budget.reduction : 0;
    }
    return true;
}

MoteBudget mote_world_budget(const MoteWorld *world) {
    const MoteBudgetSettings *settings = &world->budget.settings;
    return (MoteBudget){settings->max_instances, settings->instance_limit, settings->max_work,
                        settings->fade_distance, settings->max_distance,   .reserved = {0}};
}

MoteBudgetUse mote_world_budget_use(const MoteWorld *world) {
    MoteBudgetUse use = {0};
    for (uint32_t i = 0; i < world->handles.count; i++) {
        const MoteHandleSlot *handle = &world->handles.slots[i];
        if (is_running(handle)) {
            use.running++;
            use.scaled += bits_of(handle->budget.reduction) != 0;
            use.work = add_work(use.work, handle->budget.work);
        }
    }
    return use;
}

void mote_instance_set_priority(MoteWorld *world, MoteInstance instance, int32_t priority) {
    MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (handle) {
        handle->budget.priority = priority;
    }
}

float mote_instance_budget_scale(const MoteWorld *world, MoteInstance instance) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    MoteFloatMode mode = mote_float_mode_enter();
    volatile float scale =
        handle ? 1 - handle->budget.reduction : 0; // It must be rounded before the mode changes back.
    mote_float_mode_leave(mode);
    return scale;
}

// Refusals

// The running instances that a new one competes with.
typedef struct Rivals {
    uint32_t running;
    uint32_t ahead; // Those that are at least as important.
    uint64_t work_ahead;
} Rivals;

static void count_rivals(Rivals *rivals, const MoteWorld *world, const MoteBatch *batch, uint64_t rank) {
    for (uint32_t instance = 0; batch && instance < batch->count; instance++) {
        const MoteHandleSlot *handle = &world->handles.slots[batch->states[instance].handle];
        if (is_running(handle)) {
            bool is_ahead = rank_of_slot(handle) <= rank;
            rivals->running++;
            rivals->ahead += is_ahead;
            rivals->work_ahead = add_work(rivals->work_ahead, is_ahead ? handle->budget.work : 0);
        }
    }
}

// Whether a cap could be reached if all instances were running and ahead. If not, they need not be counted.
static bool is_near_a_cap(MoteWorld *world) {
    MoteBudgetState *budget = &world->budget;
    const MoteBudgetSettings *settings = &budget->settings;
    if (settings->max_work > 0 && !budget->knows_work) {
        budget->knows_work = true;
        budget->most_work = 0;
        for (uint32_t i = 0; i < world->handles.count; i++) {
            budget->most_work = add_work(budget->most_work, world->handles.slots[i].budget.work);
        }
    }
    return (settings->max_instances > 0 && world->handles.count >= settings->max_instances) ||
           (settings->instance_limit > 0 && world->handles.count >= settings->instance_limit) ||
           (settings->max_work > 0 && budget->most_work >= settings->max_work);
}

static bool check_caps(MoteWorld *world, uint64_t rank, MoteError *error) {
    const MoteBudgetSettings *settings = &world->budget.settings;
    if (settings->max_distance > 0 && distance_of(rank) >= settings->max_distance) {
        return mote_fail(error, MOTE_ERROR_BUDGET,
                         "the instance is refused: its LOD distance is %g, and max_distance is %g",
                         (double)distance_of(rank), (double)settings->max_distance);
    }
    if (!is_near_a_cap(world)) {
        return true;
    }
    Rivals rivals = {0};
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        count_rivals(&rivals, world, world->batches.occupied[i], rank);
    }
    if (settings->instance_limit > 0 && rivals.running >= settings->instance_limit) {
        return mote_fail(error, MOTE_ERROR_BUDGET, "the instance is refused: %u are running, and instance_limit is %u",
                         rivals.running, settings->instance_limit);
    }
    if (settings->max_instances > 0 && rivals.ahead >= settings->max_instances) {
        return mote_fail(
            error, MOTE_ERROR_BUDGET,
            "the instance is refused: %u running instances are at least as important, and max_instances is %u",
            rivals.ahead, settings->max_instances);
    }
    return settings->max_work == 0 || rivals.work_ahead < settings->max_work ||
           mote_fail(error, MOTE_ERROR_BUDGET,
                     "the instance is refused: those that are at least as important do %llu units of work, and "
                     "max_work is %llu",
                     (unsigned long long)rivals.work_ahead, (unsigned long long)settings->max_work);
}

bool mote_budget_admit(MoteWorld *world, const MoteEffect *effect, const MoteInstanceDesc *desc, MoteError *error) {
    uint64_t rank = rank_of(desc->priority, desc->lod_distance);
    if (desc->effect_cap > 0) {
        Rivals rivals = {0};
        count_rivals(&rivals, world, mote_batch_list_find(&world->batches, effect), rank);
        if (rivals.ahead >= desc->effect_cap) {
            return mote_fail(error, MOTE_ERROR_BUDGET,
                             "the instance is refused: %u running instances of its effect are at least as important, "
                             "and effect_cap is %u",
                             rivals.ahead, desc->effect_cap);
        }
    }
    return check_caps(world, rank, error) &&
           mote_budget_reserve(world, &world->budget.settings, world->handles.count + 1, error);
}

// Spawn scales

// Returns where `value` lies between `from` and `to`, from 0 to 1. It is 1 at `to` even if the two are equal.
static double ramp(double value, double from, double to) {
    return value >= to ? 1 : value <= from ? 0 : (value - from) / (to - from);
}

// Sorts the positions in `ranked` by importance, with ties in the order of the handles. This is a radix sort of two
// digits: the distance, and then the priority. The positions are the low words of the result.
static const uint64_t *sort_by_rank(const MoteBudgetState *budget) {
    uint32_t count = budget->ranked_count;
    uint64_t *by_distance = budget->keys;
    uint64_t *by_rank = by_distance + count;
    for (uint32_t i = 0; i < count; i++) {
        by_distance[i] = budget->ranked[i].rank << 32U | i;
    }
    mote_sort_keys(by_distance, count, by_rank + count);
    for (uint32_t i = 0; i < count; i++) {
        by_rank[i] = budget->ranked[(uint32_t)by_distance[i]].rank >> 32U << 32U | i;
    }
    mote_sort_keys(by_rank, count, by_rank + count);
    for (uint32_t i = 0; i < count; i++) {
        by_rank[i] = by_distance[(uint32_t)by_rank[i]];
    }
    return by_rank;
}

static void reduce_by_rank(MoteWorld *world) {
    const MoteBudgetState *budget = &world->budget;
    const MoteBudgetSettings *settings = &budget->settings;
    const uint64_t *order = sort_by_rank(budget);
    double max_work = (double)settings->max_work;
    uint64_t work = 0;
    for (uint32_t place = 0, counted = 0; place < budget->ranked_count; place++) {
        const RankedInstance *ranked = &budget->ranked[(uint32_t)order[place]];
        for (; counted < budget->ranked_count && budget->ranked[(uint32_t)order[counted]].rank == ranked->rank;
             counted++) {
            work = add_work(work, world->handles.slots[budget->ranked[(uint32_t)order[counted]].handle].budget.work);
        }
        double by_work = max_work > 0 ? ramp((double)work, max_work - max_work / RAMP_DIVISOR, max_work) : 0;
        bool is_pushed_out = settings->max_instances > 0 && place >= settings->max_instances;
        world->handles.slots[ranked->handle].budget.reduction = is_pushed_out ? 1 : (float)by_work;
    }
}

// Lists the running instances in `ranked`, and returns whether they come near a cap.
static bool list_running(MoteWorld *world) {
    MoteBudgetState *budget = &world->budget;
    uint64_t work = 0;
    for (uint32_t i = 0; i < world->handles.count; i++) {
        MoteHandleSlot *handle = &world->handles.slots[i];
        handle->budget.reduction = 0;
        if (is_running(handle)) {
            uint32_t scale = mote_batch_column(handle->batch, MOTE_ENGINE_SPAWN_COUNT_SCALE)[handle->instance];
            budget->ranked[budget->ranked_count++] = (RankedInstance){rank_of_slot(handle), i, scale};
            work = add_work(work, handle->budget.work);
        }
    }
    const MoteBudgetSettings *settings = &budget->settings;
    return (settings->max_instances > 0 && budget->ranked_count > settings->max_instances) ||
           (settings->max_work > 0 && work > settings->max_work / 2);
}

void mote_budget_begin_step(MoteWorld *world) {
    const MoteBudgetState *budget = &world->budget;
    if (lowers_scales(&budget->settings) && list_running(world)) {
        reduce_by_rank(world);
    }
    float end = budget->settings.max_distance;
    float start = budget->settings.fade_distance > 0 ? budget->settings.fade_distance : end;
    for (uint32_t i = 0; i < budget->ranked_count; i++) {
        const RankedInstance *ranked = &budget->ranked[i];
        MoteHandleSlot *handle = &world->handles.slots[ranked->handle];
        float by_distance = end > 0 ? (float)ramp(distance_of(ranked->rank), start, end) : 0;
        handle->budget.reduction = 1 - (1 - handle->budget.reduction) * (1 - by_distance);
        float factor = 1 - handle->budget.reduction;
        mote_batch_column(handle->batch, MOTE_ENGINE_SPAWN_COUNT_SCALE)[handle->instance] =
            factor > 0 ? bits_of(float_of(ranked->host_scale) * factor) : 0;
    }
}

void mote_budget_end_step(MoteWorld *world) {
    MoteBudgetState *budget = &world->budget;
    budget->knows_work = false;
    for (; budget->ranked_count > 0; budget->ranked_count--) {
        const RankedInstance *ranked = &budget->ranked[budget->ranked_count - 1];
        const MoteHandleSlot *handle = &world->handles.slots[ranked->handle];
        mote_batch_column(handle->batch, MOTE_ENGINE_SPAWN_COUNT_SCALE)[handle->instance] = ranked->host_scale;
    }
}
