// Tests the OpenCL back end's operations over columns, at the boundaries of a work-group and of a tile.
#include "tests/backends/opencl/operations.h"
#include "tests/support/configuration.h"
#include "tests/support/suite.h"

static void check_all_shapes(void (*check)(MoteBackend *device, RangeShape shape)) {
    static const RangeShape shapes[] = {{1, 1},    {1, 15},   {3, 16},   {3, 17},    {700, 40},
                                        {5, 1024}, {5, 1025}, {4, 2049}, {2, 140001}};
    MoteBackend *device = configuration_create_backend((Configuration){.kind = BACKEND_OPENCL});
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        check(device, shapes[i]);
    }
    mote_backend_destroy(device);
}

START_TEST(copies_match_the_reference) { check_all_shapes(check_copies); }
END_TEST

START_TEST(sorts_are_stable) { check_all_shapes(check_sorts); }
END_TEST

START_TEST(resolved_sums_match_the_reference) { check_all_shapes(check_resolved_sums); }
END_TEST

START_TEST(neighbor_tables_answer_as_the_reference_does) { check_all_shapes(check_neighbor_tables); }
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, copies_match_the_reference);
    tcase_add_test(tests, sorts_are_stable);
    tcase_add_test(tests, resolved_sums_match_the_reference);
    tcase_add_test(tests, neighbor_tables_answer_as_the_reference_does);
}
