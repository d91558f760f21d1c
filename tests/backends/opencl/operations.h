// Random work for a back end's operations over columns. Each fails the test unless it matches the reference's.
#ifndef MOTE_TESTS_BACKENDS_OPENCL_OPERATIONS_H
#define MOTE_TESTS_BACKENDS_OPENCL_OPERATIONS_H

#include "mote/backend.h"

// The work has `range_count` ranges. The first has `longest` rows, and the others any number up to that.
typedef struct Shape {
    uint32_t range_count;
    uint32_t longest;
} Shape;

void check_copies(MoteBackend *device, Shape shape);
void check_selections(MoteBackend *device, Shape shape);
void check_removals(MoteBackend *device, Shape shape);
void check_settling(MoteBackend *device, Shape shape);
void check_neighbor_tables(MoteBackend *device, Shape shape);

#endif
