// A slice of a render stage: the part of its program that some of its outputs depend on.
//
// A slice is an effect with one stage, so any back end can prepare and run it. It shares everything else with the whole
// effect, which must outlive it. Its outputs are numbered afresh, so that they need no more columns than there are.
#ifndef MOTE_VM_SLICE_H
#define MOTE_VM_SLICE_H

#include "vm/effect.h"

typedef struct MoteSlice {
    MoteEffect effect; // Its arena holds the slice itself.
    MoteStage stage;
    MoteRenderer renderer;
    // For each output of the whole stage, its number in the slice, or MOTE_NONE. The slice has the wanted outputs, and
    // a ribbon's U if they depend on it.
    uint32_t *outputs;
} MoteSlice;

// `wanted` has an entry for each output of the stage. Returns NULL if there is no memory.
MoteSlice *mote_slice_create(const MoteEffect *effect, const MoteStage *stage, const bool *wanted,
                             const MoteAllocator *allocator);
void mote_slice_destroy(MoteSlice *slice);

#endif
