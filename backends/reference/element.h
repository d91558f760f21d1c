// Runs a program for one element, one instruction at a time. This is the plainest statement of what programs mean.
#ifndef MOTE_BACKENDS_REFERENCE_ELEMENT_H
#define MOTE_BACKENDS_REFERENCE_ELEMENT_H

#include "backends/host/host.h"
#include "vm/nesting.h"

// A particle, a cell, or in a program that runs on the host an instance.
typedef struct MoteElement {
    const MoteDispatch *dispatch;
    const MoteProgram *program;
    const MoteNesting *nesting; // By instruction.
    uint32_t *locals;
    MoteRange *range;

    uint32_t row;      // In the columns that all instances share.
    uint32_t index;    // Engine.ExecIndex
    bool newborn;      // It has a DeltaTime of its own.
    MoteBirths births; // In particle_spawn, the run that it is part of.
    bool killed;
} MoteElement;

// Sets the range's `fault` if the element makes too many loop passes.
void mote_reference_run_element(MoteElement *element);

#endif
