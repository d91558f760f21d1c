// The queue of hot programs, and the time that building them may take.
#include "backends/cpu/native/tiers.h"

#include "vm/clock.h"
#include "vm/float_mode.h"

// A program that has run this many blocks is either large or in steady use.
enum { HOT_BLOCKS = 12 };

static bool can_build(const MoteTiers *tiers) {
    return tiers->context.memory.pages && !tiers->context.memory.is_refused;
}

static MoteNativeBuild begin_build(MoteTieredProgram *program) {
    MoteTieredEffect *owner = program->owner;
    size_t index = (size_t)((char *)program - (char *)owner->programs) / sizeof *program;
    return (MoteNativeBuild){.context = &owner->tiers->context,
                             .effect = owner->effect,
                             .stage = &owner->effect->stages[index / MOTE_NATIVE_KINDS],
                             .kind = (uint32_t)(index % MOTE_NATIVE_KINDS),
                             .arena = &owner->arena};
}

// Does one piece of a program's build, and returns whether more are left.
static bool continue_build(MoteTieredProgram *program, MoteNativeBuild *build) {
    MoteBuildState state = mote_build_continue(build);
    if (state == MOTE_BUILD_DONE) {
        program->native = build->result;
        program->owner->tiers->plan_count++;
        build->result = NULL;
    }
    if (state != MOTE_BUILD_GOING_ON) {
        mote_build_end(build);
    }
    return state == MOTE_BUILD_GOING_ON;
}

static void build_at_once(MoteTieredProgram *program) {
    MoteFloatMode mode = mote_float_mode_enter();
    MoteNativeBuild build = begin_build(program);
    while (continue_build(program, &build)) {
    }
    mote_float_mode_leave(mode);
}

void mote_tiers_add(MoteTiers *tiers, MoteTieredEffect *effect) {
    MoteBuildContext *context = &tiers->context;
    if (context->target && !context->memory.pages) {
        context->target = mote_native_memory_reserve(&context->memory, tiers->memory_limit) ? context->target : NULL;
        context->instructions.allocator = context->memory.allocator;
    }
    effect->tiers = tiers;
    effect->arena.allocator = context->memory.allocator;
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        for (uint32_t kind = 0; kind < MOTE_NATIVE_KINDS; kind++) {
            MoteTieredProgram *program = &effect->programs[i][kind];
            bool is_wanted =
                can_build(tiers) && mote_is_worth_building(effect->effect, &effect->effect->stages[i], kind);
            program->owner = effect;
            atomic_init(&program->blocks_until_hot, is_wanted && tiers->mode == MOTE_NATIVE_WHEN_HOT ? HOT_BLOCKS : 0);
            if (is_wanted && tiers->mode == MOTE_NATIVE_AHEAD) {
                build_at_once(program);
            }
        }
    }
}

// The queue

void mote_tiers_enqueue(MoteTieredProgram *program) {
    MoteTiers *tiers = program->owner->tiers;
    program->next = atomic_load(&tiers->newly_hot);
    while (!atomic_compare_exchange_weak(&tiers->newly_hot, &program->next, program)) {
    }
}

// Moves the stack of newly hot programs to the end of the queue.
static void collect_hot(MoteTiers *tiers) {
    MoteTieredProgram **end = &tiers->queue;
    while (*end) {
        end = &(*end)->next;
    }
    for (MoteTieredProgram *program = atomic_exchange(&tiers->newly_hot, NULL), *next; program; program = next) {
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
    collect_hot(tiers);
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
            mote_native_plan_release(&tiers->context, effect->programs[i][kind].native);
        }
    }
    mote_arena_release(&effect->arena);
}

static bool has_work(const MoteTiers *tiers) {
    return tiers->building ||
           (can_build(tiers) && (tiers->queue || atomic_load_explicit(&tiers->newly_hot, memory_order_relaxed)));
}

void mote_tiers_build_hot(MoteTiers *tiers, int64_t nanoseconds) {
    if (!has_work(tiers)) {
        return;
    }
    int64_t start = mote_nanoseconds();
    collect_hot(tiers);
    do {
        if (!tiers->building) {
            tiers->building = tiers->queue;
            tiers->queue = tiers->queue->next;
            tiers->build = begin_build(tiers->building);
        }
        tiers->building = continue_build(tiers->building, &tiers->build) ? tiers->building : NULL;
    } while (has_work(tiers) && mote_nanoseconds() - start < nanoseconds);
}
