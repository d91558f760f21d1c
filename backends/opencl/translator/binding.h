// The buffers that a kernel can take as arguments.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_BINDING_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_BINDING_H

#include "vm/effect.h"

typedef enum MoteClBindingKind {
    MOTE_CL_BIND_ELEMENTS,
    MOTE_CL_BIND_OUTPUTS,
    MOTE_CL_BIND_SURVIVORS,
    MOTE_CL_BIND_TABLE,
    MOTE_CL_BIND_SUMS,
} MoteClBindingKind;

// A view of columns that a kernel uses. A binding's index in the signature is also that of its View in the plan.
typedef struct MoteClBinding {
    MoteClBindingKind kind;
    uint32_t table; // The table of a MOTE_CL_BIND_TABLE or MOTE_CL_BIND_SUMS. Otherwise MOTE_NONE.
} MoteClBinding;

#endif
