// Equal programs share one native plan, which is built once.
//
// Two programs compute the same if the interpreter's plans for them are equal, and so is all that those plans read of
// their effects. A program's key is an interned block that lists those things.
#ifndef MOTE_BACKENDS_CPU_NATIVE_SHARING_H
#define MOTE_BACKENDS_CPU_NATIVE_SHARING_H

#include "backends/cpu/native/build.h"

// What all programs with one key have in common.
typedef struct MoteSharedProgram {
    const void *key;
    uint32_t slow_windows; // See tiers.h.
    MoteNativePlan *plan;  // NULL until it has been built.
} MoteSharedProgram;

// Returns a reference to the shared part of the program that `build` names, or NULL if there is no memory.
// `interpreted` is the interpreter's plan of the same variant, which must outlast the reference.
MoteSharedProgram *mote_share_program(MoteInternTable *keys, const MoteNativeBuild *build,
                                      const MoteCpuPlan *interpreted);
// Drops a reference, and the plan with the last one. `shared` may be NULL.
void mote_release_shared_program(MoteInternTable *keys, MoteBuildContext *context, MoteSharedProgram *shared);

#endif
