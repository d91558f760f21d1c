// Tiered execution: a program starts on the interpreter, and gets a native plan once it is hot.
//
// Any thread may find a program hot, and puts it on a queue. Code is generated and released only by the thread that
// owns the back end, while no job runs, so nothing else needs a lock. A program that cannot be built stays on the
// interpreter, which gives the same bits.
#ifndef MOTE_BACKENDS_CPU_NATIVE_TIERS_H
#define MOTE_BACKENDS_CPU_NATIVE_TIERS_H

#include <stdatomic.h>

#include "backends/cpu/native/build.h"

typedef struct MoteTiers MoteTiers;
typedef struct MoteTieredEffect MoteTieredEffect;

// One kind of native plan of one stage.
typedef struct MoteTieredProgram {
    const MoteNativePlan *native; // NULL until it has been built.
    atomic_int blocks_until_hot;  // It is 0 or less once the program has been queued, or if it never will be.
    MoteTieredEffect *owner;
    struct MoteTieredProgram *next; // The next in the queue.
} MoteTieredProgram;

struct MoteTieredEffect {
    MoteTiers *tiers;
    const MoteEffect *effect;
    MoteTieredProgram (*programs)[MOTE_NATIVE_KINDS]; // Those of each stage.
    uint32_t stage_count;
    MoteArena arena; // It holds the native plans, in native memory.
};

struct MoteTiers {
    MoteBuildContext context; // Its `target` is NULL if the back end generates no code.
    MoteNativeMode mode;
    size_t memory_limit;
    size_t plan_count;
    _Atomic(MoteTieredProgram *) newly_hot; // A stack, which any thread pushes to.
    MoteTieredProgram *queue;               // Earlier hot programs, from the earliest.
    MoteTieredProgram *building;            // The program of `build`, or NULL.
    MoteNativeBuild build;
};

// Registers the effect, whose `programs` must be allocated and zeroed, and reserves native memory if this is the first.
// With MOTE_NATIVE_AHEAD, it also builds every program.
void mote_tiers_add(MoteTiers *tiers, MoteTieredEffect *effect);
void mote_tiers_remove(MoteTieredEffect *effect);

// Builds hot programs until there are none, or about this much time has passed.
void mote_tiers_build_hot(MoteTiers *tiers, int64_t nanoseconds);

void mote_tiers_enqueue(MoteTieredProgram *program);

// Counts a block that the program has run.
static inline void mote_tiers_count_block(MoteTieredProgram *program) {
    if (atomic_load_explicit(&program->blocks_until_hot, memory_order_relaxed) > 0 &&
        atomic_fetch_sub_explicit(&program->blocks_until_hot, 1, memory_order_relaxed) == 1) {
        mote_tiers_enqueue(program);
    }
}

#endif
