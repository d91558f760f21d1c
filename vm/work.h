// Work: the measure that a host's work limit bounds. A unit is about one operator on one element.
//
// Work is defined on the effect's own programs, and not on what a back end makes of them, so that every back end counts
// the same. It has two parts:
// - The runtime charges what is known before a run: the dispatch, the setup, and every instruction of the body once for
//   each element, whichever branches the element takes.
// - A back end charges what shows only as the program runs: the body of a loop again for each pass, the rows that a
//   search may test (see opcodes/lookup.h), and the nodes and triangles that a ray cast visits (opcodes/raycast.h).
#ifndef MOTE_VM_WORK_H
#define MOTE_VM_WORK_H

#include "vm/effect.h"

enum {
    MOTE_WORK_OF_DISPATCH = 100, // Each run of a stage, and each operation of the back end that goes with it.
    MOTE_WORK_OF_SORTING = 16,   // Each particle in a neighbour table.
    MOTE_WORK_OF_BISECTION = 16, // A `find`.
    MOTE_WORK_OF_EVENT = 8,      // An `emit` or `send`, apart from its payload.
};

// Derives `work` and `charges` of a verified stage's programs. Returns false if there is no memory.
bool mote_count_work(MoteEffect *effect, MoteStage *stage);

#endif
