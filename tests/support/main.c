// Runs the tests of one test program.
#include <stdlib.h>

#include "tests/support/suite.h"

int main(int argc, char **argv) {
    Suite *suite = suite_create(argc > 0 ? argv[0] : "mote");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 600); // Only to end a hang: no test measures time.
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
