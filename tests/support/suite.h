// What every test program shares: each defines its suite, and tests/support/main.c runs it.
#ifndef MOTE_TESTS_SUPPORT_SUITE_H
#define MOTE_TESTS_SUPPORT_SUITE_H

#include <check.h>

// Adds the program's tests to `tests`.
void add_tests(TCase *tests);

#endif
