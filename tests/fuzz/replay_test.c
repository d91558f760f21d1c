// Replays the saved inputs of the fuzz targets. It needs neither Clang nor libFuzzer.
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/suite.h"

enum { TRIED_SAMPLES = 4 };

typedef struct Progress {
    const Target *target;
    int accepted;
} Progress;

static bool run_sample(void *context, Bytes sample) {
    Progress *progress = context;
    progress->accepted += progress->target->run(sample);
    return progress->accepted < TRIED_SAMPLES;
}

// A target that refused everything would find nothing, so each must accept some input.
START_TEST(saved_inputs_are_accepted_or_refused_as_their_names_say) {
    Progress progress = {fuzz_target((uint32_t)_i), 0};
    if (!MOTE_TEST_GRAPHS && progress.target->run == run_graph) {
        ck_assert(!run_graph((Bytes){"{}", 2}));
        return;
    }
    if (progress.target->samples) {
        progress.target->samples(run_sample, &progress);
        ck_assert_int_eq(progress.accepted, TRIED_SAMPLES);
    }
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/tests/fuzz/inputs/%s/*", MOTE_SOURCE_DIR, progress.target->name);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Bytes input = read_whole(files.gl_pathv[i]);
        bool is_good = strncmp(strrchr(files.gl_pathv[i], '/'), "/good-", 6) == 0;
        ck_assert_msg(progress.target->run(input) == is_good, "%s is %s", files.gl_pathv[i],
                      is_good ? "refused" : "accepted");
        progress.accepted += is_good;
        free((void *)input.data);
    }
    globfree(&files);
    ck_assert_msg(progress.accepted > 0, "the target '%s' has no good input", progress.target->name);
}
END_TEST

void add_tests(TCase *tests) {
    int count = 0;
    while (fuzz_target((uint32_t)count)) {
        count++;
    }
    tcase_add_loop_test(tests, saved_inputs_are_accepted_or_refused_as_their_names_say, 0, count);
}
