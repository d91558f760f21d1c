// Replays the kept inputs of the fuzz targets, with any compiler and no fuzzer.
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/suite.h"

enum { TRIED_SAMPLES = 4 };

typedef struct Tally {
    const Target *target;
    int accepted;
} Tally;

static bool run_sample(void *context, Bytes sample) {
    Tally *tally = context;
    tally->accepted += tally->target->run(sample);
    return tally->accepted < TRIED_SAMPLES;
}

// A target that refused everything would find nothing, so each must accept some input.
START_TEST(kept_inputs_are_accepted_or_refused_as_their_names_say) {
    Tally tally = {fuzz_target((uint32_t)_i), 0};
    if (!MOTE_TEST_GRAPHS && tally.target->run == run_graph) {
        ck_assert(!run_graph((Bytes){"{}", 2}));
        return;
    }
    if (tally.target->samples) {
        tally.target->samples(run_sample, &tally);
        ck_assert_int_eq(tally.accepted, TRIED_SAMPLES);
    }
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/tests/fuzz/inputs/%s/*", MOTE_SOURCE_DIR, tally.target->name);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Bytes input = read_whole(files.gl_pathv[i]);
        bool is_good = strncmp(strrchr(files.gl_pathv[i], '/'), "/good-", 6) == 0;
        ck_assert_msg(tally.target->run(input) == is_good, "%s is %s", files.gl_pathv[i],
                      is_good ? "refused" : "accepted");
        tally.accepted += is_good;
        free((void *)input.data);
    }
    globfree(&files);
    ck_assert_msg(tally.accepted > 0, "the target '%s' has no good input", tally.target->name);
}
END_TEST

void add_tests(TCase *tests) {
    int count = 0;
    while (fuzz_target((uint32_t)count)) {
        count++;
    }
    tcase_add_loop_test(tests, kept_inputs_are_accepted_or_refused_as_their_names_say, 0, count);
}
