// Each test program defines add_tests, and tests/support/main.c runs the tests that it adds.
#ifndef MOTE_TESTS_SUPPORT_SUITE_H
#define MOTE_TESTS_SUPPORT_SUITE_H

#include <check.h>

// Adds the program's tests to `tests`.
void add_tests(TCase *tests);

#endif
