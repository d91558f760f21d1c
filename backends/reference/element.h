// Runs a program for one element, one instruction at a time. This is the plainest statement of what programs mean.
#ifndef MOTE_BACKENDS_REFERENCE_ELEMENT_H
#define MOTE_BACKENDS_REFERENCE_ELEMENT_H

#include "backends/host/host.h"
#include "vm/nesting.h"

// A particle, a cell, or (in a program that runs on the host) an instance.
typedef struct MoteElement {
    const MoteDispatch *dispatch;
    const MoteStageData *data; // NULL in a program that runs on the host.
    const MoteSpawnSink *sink; // NULL in a stage over elements.
    const MoteProgram *program;
    const MoteNesting *nesting; // The matching control-flow instructions, for each instruction.
    uint32_t *locals;
    MoteRange *range;

    uint32_t row;      // The row in the columns that all instances share.
    uint32_t index;    // Its index among the elements that run.
    bool newborn;      // The element was born in this step, and has its own DeltaTime.
    MoteBirths births; // In particle_spawn, the run of births that the element belongs to.
    bool killed;
} MoteElement;

// Runs the element's program. It sets the range's `fault` if the element passes a limit on loops or work.
void mote_reference_run_element(MoteElement *element);

#endif
