// Support for tests that generate one random source for each seed.
//
// MOTE_TEST_SEEDS=100-999 tries those seeds instead of the usual few. With a single seed, its source is printed.
// With MOTE_TEST_BACKEND=opencl, every seed runs on OpenCL.
#ifndef MOTE_TESTS_SUPPORT_SEEDS_H
#define MOTE_TESTS_SUPPORT_SEEDS_H

#include <check.h>

#include "tests/support/compile.h"
#include "tests/support/configuration.h"

// Runs `test` with each seed as its `_i`.
void add_seeded_test(TCase *tests, const TTest *test, int usual_count);

typedef struct Trial {
    MoteCompileDesc source;
    Configurations configurations; // Kernels take seconds to build, so OpenCL is among them for one seed in eight.
} Trial;

Trial trial_begin(int seed, const char *text);

#endif
