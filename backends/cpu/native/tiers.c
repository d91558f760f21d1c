// The queue of hot programs, and the time that building them may take.
#include "backends/cpu/native/tiers.h"

#include "vm/clock.h"
#include "vm/float_mode.h"

enum { WINDOW_BLOCKS = 12, MAX_WINDOW_STEPS = 3 * WINDOW_BLOCKS, MAX_SLOW_WINDOWS = 32 };

static bool can_build(const MoteTiers *tiers) {
    return tiers->context.memory.pages && !tiers->context.memory.is_refused;
}

static void open_window(MoteTieredProgram *program) {
    program->window_start = program->owner->tiers->step;
    atomic_store_explicit(&program->blocks_left, WINDOW_BLOCKS, memory_order_relaxed);
}

static void take_shared_plan(MoteTieredProgram *program) {
    program->native = program->shared->plan;
    program->owner->tiers->plan_count++;
}

// Sets up the build of a program whose window has closed, and returns whether to go on with it. If an equal program has
// a plan, it takes that instead. If it is not hot yet, it gets another window.
static bool begin_build(MoteTieredProgram *program, MoteNativeBuild *build) {
    const MoteTieredEffect *owner = program->owner;
    size_t index = (size_t)((char *)program - (char *)owner->programs) / sizeof *program;
    size_t stage = index / MOTE_NATIVE_KINDS;
    *build = (MoteNativeBuild){&owner->tiers->context, owner->effect, &owner->effect->stages[stage],
                               .kind = (uint32_t)(index % MOTE_NATIVE_KINDS)};
    if (!program->shared) {
        const MoteCpuPlan *interpreted = &owner->plans[stage][mote_variant_of_kind(build->kind)];
        program->shared = mote_share_program(&owner->tiers->keys, build, interpreted);
    }
    if (!program->shared) {
        return false;
    }
    if (program->shared->plan) {
        take_shared_plan(program);
        return false;
    }
    if (program->was_slow && ++program->shared->slow_windows < MAX_SLOW_WINDOWS) {
        open_window(program);
        return false;
    }
    return true;
}

// Does one piece of a program's build, and returns whether more are left.
static bool continue_build(MoteTieredProgram *program, MoteNativeBuild *build) {
    MoteBuildState state = mote_build_continue(build);
    if (state == MOTE_BUILD_DONE) {
        program->shared->plan = build->result;
        build->result = NULL;
        take_shared_plan(program);
    }
    if (state != MOTE_BUILD_GOING_ON) {
        mote_build_end(build);
    }
    return state == MOTE_BUILD_GOING_ON;
}

static void build_at_once(MoteTieredProgram *program) {
    MoteFloatMode mode = mote_float_mode_enter();
    MoteNativeBuild build;
    for (bool goes_on = begin_build(program, &build); goes_on;) {
        goes_on = continue_build(program, &build);
    }
    mote_float_mode_leave(mode);
}

void mote_tiers_add(MoteTiers *tiers, MoteTieredEffect *effect) {
    MoteBuildContext *context = &tiers->context;
    if (context->target && !context->memory.pages) {
        context->target = mote_native_memory_reserve(&context->memory, tiers->memory_limit) ? context->target : NULL;
        context->instructions.allocator = tiers->keys.allocator = context->memory.allocator;
    }
    effect->tiers = tiers;
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        for (uint32_t kind = 0; kind < MOTE_NATIVE_KINDS; kind++) {
            MoteTieredProgram *program = &effect->programs[i][kind];
            bool is_wanted =
                can_build(tiers) && mote_is_worth_building(effect->effect, &effect->effect->stages[i], kind);
            program->owner = effect;
            if (is_wanted) {
                (tiers->mode == MOTE_NATIVE_AHEAD ? build_at_once : open_window)(program);
            }
        }
    }
}

// The queue

void mote_tiers_close_window(MoteTieredProgram *program) {
    MoteTiers *tiers = program->owner->tiers;
    program->was_slow = tiers->step - program->window_start > MAX_WINDOW_STEPS;
    program->next = atomic_load(&tiers->closed);
    while (!atomic_compare_exchange_weak(&tiers->closed, &program->next, program)) {
    }
}

// Moves the stack to the end of the queue.
static void collect_closed(MoteTiers *tiers) {
    MoteTieredProgram **end = &tiers->queue;
    while (*end) {
        end = &(*end)->next;
    }
    for (MoteTieredProgram *program = atomic_exchange(&tiers->closed, NULL), *next; program; program = next) {
        next = program->next;
        program->next = *end;
        *end = program;
    }
}

void mote_tiers_remove(MoteTieredEffect *effect) {
    MoteTiers *tiers = effect->tiers;
    if (!tiers) {
        return;
    }
    collect_closed(tiers);
    for (MoteTieredProgram **link = &tiers->queue; *link;) {
        if ((*link)->owner == effect) {
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
    if (tiers->building && tiers->building->owner == effect) {
        mote_build_end(&tiers->build);
        tiers->building = NULL;
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        for (uint32_t kind = 0; kind < MOTE_NATIVE_KINDS; kind++) {
            tiers->plan_count -= effect->programs[i][kind].native != NULL;
            mote_release_shared_program(&tiers->keys, &tiers->context, effect->programs[i][kind].shared);
        }
    }
}

static bool has_work(const MoteTiers *tiers) {
    return tiers->building ||
           (can_build(tiers) && (tiers->queue || atomic_load_explicit(&tiers->closed, memory_order_relaxed)));
}

void mote_tiers_build_hot(MoteTiers *tiers, int64_t nanoseconds) {
    tiers->step++;
    if (!has_work(tiers)) {
        return;
    }
    int64_t start = mote_nanoseconds();
    collect_closed(tiers);
    do {
        MoteTieredProgram *program = tiers->building ? tiers->building : tiers->queue;
        tiers->queue = tiers->building ? tiers->queue : program->next;
        bool goes_on = (tiers->building ? continue_build : begin_build)(program, &tiers->build);
        tiers->building = goes_on ? program : NULL;
    } while (has_work(tiers) && mote_nanoseconds() - start < nanoseconds);
}
