// Runs the unit tests, or those whose names match the pattern given, such as '* on gpu'.
#include "support.h"

#include <unistd.h>

// A test that hangs is ended by SIGALRM.
enum { TEST_SECONDS = 600 };

extern const Suite space_suite, text_suite, stream_suite, check_suite, spgemm_suite,
    selection_suite, add_suite, spmv_suite, reorder_suite, trsv_suite, kernel_coverage_suite;

static int start_clock(void **state) {
    (void)state;
    alarm(TEST_SECONDS);
    return 0;
}

int main(int argc, char **argv) {
    const Suite suites[] = {
        space_suite, text_suite, stream_suite,  check_suite, spgemm_suite,         selection_suite,
        add_suite,   spmv_suite, reorder_suite, trsv_suite,  kernel_coverage_suite};
    SCOPED(buffer_free) Buffer all = {0};
    for (int i = 0; i < LENGTH(suites); i++) {
        for (int j = 0; j < suites[i].count; j++) {
            struct CMUnitTest test = suites[i].tests[j];
            test.setup_func = start_clock;
            assert_ok(buffer_append(&all, &test, sizeof test));
        }
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("spgpu", (const struct CMUnitTest *)all.bytes,
                                   all.length / sizeof(struct CMUnitTest), NULL, NULL) != 0;
}
