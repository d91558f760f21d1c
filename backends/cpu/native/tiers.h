// Tiered execution: a program starts on the interpreter, and gets a native plan once it is hot.
//
// Its blocks are counted in windows of a fixed number. It is hot if a window closes within a few steps, since it is
// then large or in steady use. Equal programs that run only now and then are hot after many slow windows between them,
// by which time the interpreter has lost about as much as building costs.
//
// Any thread may close a window. Code is generated and released only by the thread that owns the back end, while no job
// runs, so nothing else needs a lock. A program that cannot be built stays on the interpreter, which gives the same
// bits.
#ifndef MOTE_BACKENDS_CPU_NATIVE_TIERS_H
#define MOTE_BACKENDS_CPU_NATIVE_TIERS_H

#include <stdatomic.h>

#include "backends/cpu/native/sharing.h"

typedef struct MoteTiers MoteTiers;
typedef struct MoteTieredEffect MoteTieredEffect;

// One kind of native plan of one stage.
typedef struct MoteTieredProgram {
    const MoteNativePlan *native; // NULL until it has been built.
    atomic_int blocks_left;       // Those of the open window. It is 0 or less if there is none.
    uint32_t window_start;        // The step at which the latest window opened.
    bool was_slow;                // That window has closed, and took too many steps.
    MoteSharedProgram *shared;    // NULL until its first window has closed.
    MoteTieredEffect *owner;
    struct MoteTieredProgram *next; // The next in the stack or the queue.
} MoteTieredProgram;

struct MoteTieredEffect {
    MoteTiers *tiers;
    const MoteEffect *effect;
    MoteCpuPlan (*plans)[MOTE_IR_VARIANT_COUNT];      // The interpreter's plans of each stage.
    MoteTieredProgram (*programs)[MOTE_NATIVE_KINDS]; // The programs of each stage.
    uint32_t stage_count;
};

struct MoteTiers {
    MoteBuildContext context; // Its `target` is NULL if the back end generates no code.
    MoteInternTable keys;     // Those of the shared programs.
    MoteNativeMode mode;
    size_t memory_limit;
    size_t plan_count;
    uint32_t step;                       // The calls of mote_tiers_build_hot so far.
    _Atomic(MoteTieredProgram *) closed; // A stack of the programs whose windows have closed. Any thread pushes to it.
    MoteTieredProgram *queue;            // Those of earlier steps, from the earliest.
    MoteTieredProgram *building;         // The program of `build`, or NULL.
    MoteNativeBuild build;
};

// Registers the effect, whose `plans` must be made and whose `programs` must be zeroed, and reserves native memory if
// this is the first. With MOTE_NATIVE_AHEAD, it also builds every program.
void mote_tiers_add(MoteTiers *tiers, MoteTieredEffect *effect);
void mote_tiers_remove(MoteTieredEffect *effect);

// Ends a step. It builds hot programs until there are none, or about this much time has passed.
void mote_tiers_build_hot(MoteTiers *tiers, int64_t nanoseconds);

void mote_tiers_close_window(MoteTieredProgram *program);

// Counts a block that the program has run.
static inline void mote_tiers_count_block(MoteTieredProgram *program) {
    if (atomic_load_explicit(&program->blocks_left, memory_order_relaxed) > 0 &&
        atomic_fetch_sub_explicit(&program->blocks_left, 1, memory_order_relaxed) == 1) {
        mote_tiers_close_window(program);
    }
}

#endif
