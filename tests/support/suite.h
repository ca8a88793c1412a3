/* Each test program is one file that defines this function; main.c runs it. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>

void add_tests(TCase *tests);

/* Reports test `name` as skipped for `reason`. Call it from add_tests instead of adding a case that cannot run. */
void report_skipped(const char *name, const char *reason);

/* Runs a test once for each row of an array, with the index in _i. */
#define add_table_test(tests, test, table) tcase_add_loop_test(tests, test, 0, sizeof(table) / sizeof(table)[0])

#endif
