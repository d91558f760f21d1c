// Chooses the seeds and configurations for tests of randomly generated sources.
#include "tests/support/seeds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void add_seeded_test(TCase *tests, const TTest *test, int usual_count) {
    const char *seeds = getenv("MOTE_TEST_SEEDS");
    long first = 0;
    long last = usual_count - 1;
    if (seeds != NULL) {
        char *rest = NULL;
        first = strtol(seeds, &rest, 10);
        last = *rest == '-' ? strtol(rest + 1, NULL, 10) : first;
    }
    tcase_add_loop_test(tests, test, (int)first, (int)last + 1);
}

Trial trial_begin(int seed, const char *text) {
    const char *seeds = getenv("MOTE_TEST_SEEDS");
    if (seeds != NULL && strchr(seeds, '-') == NULL) {
        fputs(text, stderr);
    }
    bool builds_kernels = seed % 8 == 0 || getenv("MOTE_TEST_BACKEND") != NULL;
    return (Trial){source_text(text), builds_kernels ? configurations_all() : configurations_on_processor()};
}
