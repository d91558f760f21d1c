// What the translator and the back end agree on: which stages have a kernel, its name, and its arguments.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_SIGNATURE_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_SIGNATURE_H

#include "vm/effect.h"

// Every kernel takes the plan, the outcomes, the flags of the living, the curves and its first tile. Then comes a
// buffer for each of its bindings.
//
// A device need take no more than 1024 bytes of arguments. Bindings past this many share one further buffer.
enum { MOTE_MAX_OWN_BUFFERS = 64 };

typedef enum MoteBindingKind {
    MOTE_BIND_ELEMENTS,
    MOTE_BIND_READ_COPY,
    MOTE_BIND_OUTPUTS,
    MOTE_BIND_SOURCES,
    MOTE_BIND_TABLE,
    MOTE_BIND_SUMS,
} MoteBindingKind;

// One set of columns that a kernel uses. Its place in the signature is that of its view in the plan.
typedef struct MoteBinding {
    MoteBindingKind kind;
    uint32_t table; // Of a table or its sums.
} MoteBinding;

typedef struct MoteKernelSignature {
    char name[96];
    MoteBinding *bindings;
    uint32_t binding_count;
} MoteKernelSignature;

bool mote_stage_has_kernel(const MoteStage *stage);

// The bindings come from `arena`. False if it has no memory.
bool mote_kernel_signature(const MoteEffect *effect, const MoteStage *stage, MoteArena *arena,
                           MoteKernelSignature *signature);

// Where the times of each curve column lie in the buffer of curves, with its values after them; then the buffer's size.
// NULL if `arena` has no memory.
uint64_t *mote_curve_offsets(const MoteEffect *effect, MoteArena *arena);

#endif
