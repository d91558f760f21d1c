// The interface between the translator and the device code: which stages have a kernel, and its name and arguments.
//
// Every kernel takes the STAGE_PARAMETERS of kernels/stage.cl, and then a buffer for each of its bindings.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_SIGNATURE_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_SIGNATURE_H

#include "backends/opencl/translator/binding.h"

// A device need not accept more than 1024 bytes of arguments, so bindings past this many share one overflow buffer.
enum { MOTE_CL_MAX_OWN_BUFFERS = 64 };

#define MOTE_CL_PREDICTOR_SUFFIX "_deaths"

typedef struct MoteClKernelSignature {
    char name[96];
    // If the stage's deaths are predicted (see prediction.h), the instructions that decide them. Otherwise NULL. The
    // kernel that runs those has the same arguments, and MOTE_CL_PREDICTOR_SUFFIX after its name.
    const bool *predicting;
    MoteClBinding *bindings;
    uint32_t binding_count;
} MoteClKernelSignature;

// A particle_spawn stage has a kernel even if its body is empty, since the kernel writes the IDs of newborns.
bool mote_cl_stage_has_kernel(const MoteStage *stage);

// Describes the kernel of a stage that has one. The bindings come from `arena`. Returns false if it has no memory.
bool mote_cl_kernel_signature(const MoteEffect *effect, const MoteStage *stage, MoteArena *arena,
                              MoteClKernelSignature *signature);

// If an instance slot holds the number of an emitter's particles, which a device may have to find among its results,
// returns that emitter. Otherwise returns MOTE_NONE.
uint32_t mote_cl_counted_emitter(const MoteEffect *effect, uint32_t instance_slot);

// Returns the offset of each curve column in the buffer of curves, and last the buffer's size, all in floats. A column
// is its times followed by its values. Returns NULL if `arena` has no memory.
uint64_t *mote_cl_curve_offsets(const MoteEffect *effect, MoteArena *arena);

#endif
