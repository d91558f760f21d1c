// Builds a native plan: one in which each fragment of the program is a single instruction that calls generated code.
//
// The work comes in pieces that each take well under a millisecond, so that a large stage can be spread over several
// steps. The first few build the IR again, which would take much memory to keep. The next makes the plan. Then there is
// one for each fragment, and the last makes the code executable.
#ifndef MOTE_BACKENDS_CPU_NATIVE_BUILD_H
#define MOTE_BACKENDS_CPU_NATIVE_BUILD_H

#include "backends/cpu/generator/generator.h"
#include "backends/cpu/interpreter/machine.h"
#include "backends/cpu/native/memory.h"

// What all the builds of a back end share.
typedef struct MoteBuildContext {
    const MoteTarget *target;
    const MoteHandlerTable *handlers;
    const MoteMachine *machines; // A plan must fit in the memory that these have reserved.
    uint32_t machine_count;
    MoteNativeMemory memory;
    MoteInternTable instructions;
} MoteBuildContext;

typedef struct MoteNativePlan {
    MoteCpuPlan plan;
    MoteCodeBlock *code;
    MoteArena arena;
    _Alignas(max_align_t) char first_chunk[896]; // The arena starts here, since most plans need no more.
} MoteNativePlan;

typedef enum MoteBuildState { MOTE_BUILD_GOING_ON, MOTE_BUILD_DONE, MOTE_BUILD_FAILED } MoteBuildState;

// A stage has a native plan for each variant, and then one of MOTE_IR_SINGLE for blocks in cell order. That one exists
// only if it has a loop that walks lists of neighbours.
enum { MOTE_NATIVE_IN_CELL_ORDER = MOTE_IR_VARIANT_COUNT, MOTE_NATIVE_KINDS };

static inline MoteIrVariant mote_variant_of_kind(uint32_t kind) {
    return kind == MOTE_NATIVE_IN_CELL_ORDER ? MOTE_IR_SINGLE : (MoteIrVariant)kind;
}

// The caller sets the first four members, and zeroes the rest.
typedef struct MoteNativeBuild {
    MoteBuildContext *context;
    const MoteEffect *effect;
    const MoteStage *stage;
    uint32_t kind;

    MoteNativePlan *result;
    MoteIr ir;
    MoteIrPhase phase; // The IR's next.
    MoteAddress *homes;
    uint32_t record_width; // See MoteFragmentJob for this and `fields`.
    uint32_t *fields;
    MoteFragment *fragments;
    uint32_t *entries;    // Where each fragment's function begins in the code.
    uint32_t next;        // The node after the last fragment that has been generated.
    uint32_t next_column; // The number of the plan's `columns` that are read before that node.
    MoteAssembler assembler;
} MoteNativeBuild;

// Whether a program is one that native code may speed up, and short enough for each piece to be quick.
bool mote_is_worth_building(const MoteEffect *effect, const MoteStage *stage, uint32_t kind);
// Does the next piece. It needs Mote's floating-point mode.
MoteBuildState mote_build_continue(MoteNativeBuild *build);
// Releases the build's scratch memory, and its `result` unless the caller has set that to NULL.
void mote_build_end(MoteNativeBuild *build);

// `plan` may be NULL.
void mote_native_plan_release(MoteBuildContext *context, MoteNativePlan *plan);

#endif
