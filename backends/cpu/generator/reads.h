// The nodes that read a table, in vector primitives.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_READS_H
#define MOTE_BACKENDS_CPU_GENERATOR_READS_H

#include "backends/cpu/generator/generator.h"

// A `read`, or a node that walks lists of neighbours.
typedef struct MoteReadSite {
    const MoteFragmentJob *job;
    MoteVectorBuilder *builder;
    const MoteIrNode *node;
    const uint32_t *sources; // The values of its sources.
    uint32_t mask;           // The lanes that run it.
} MoteReadSite;

// Returns the value of one of its results. `column` is that result's index among the plan's `columns`, if it has one.
uint32_t mote_vector_read(const MoteReadSite *site, uint32_t result, uint32_t column);

#endif
