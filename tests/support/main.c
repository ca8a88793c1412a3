#include "suite.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    remove(path);
    return 0;
}

void report_skipped(const char *name, const char *reason)
{
    printf("SKIP %s: %s\n", name, reason);
    fflush(stdout);
}

static int run_tests(const char *name)
{
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed;
}

/* The tests get a TMPDIR of their own, which is removed even if one of them fails, crashes or hangs. */
int main(int argc, char **argv)
{
    (void)argc;
    static char directory[4096];
    const char *parent = getenv("TMPDIR");
    snprintf(directory, sizeof directory, "%s/dp2-test-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (!mkdtemp(directory) || setenv("TMPDIR", directory, 1) != 0) {
        perror(directory);
        return EXIT_FAILURE;
    }
    int failed = run_tests(argv[0]);
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
