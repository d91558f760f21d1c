// Differential tests of a back end's operations over columns. Each runs random work, and fails the test unless the
// result matches the reference's.
#ifndef MOTE_TESTS_BACKENDS_OPENCL_OPERATIONS_H
#define MOTE_TESTS_BACKENDS_OPENCL_OPERATIONS_H

#include "mote/backend.h"

// The work has `range_count` ranges. The first has `longest` rows, and the others any number up to that.
typedef struct RangeShape {
    uint32_t range_count;
    uint32_t longest;
} RangeShape;

void check_copies(MoteBackend *device, RangeShape shape);
void check_sorts(MoteBackend *device, RangeShape shape);
void check_resolved_sums(MoteBackend *device, RangeShape shape);
void check_neighbor_tables(MoteBackend *device, RangeShape shape);

#endif
