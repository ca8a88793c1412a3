/* Runs dp2 as a user does. Each test that calls these functions gets an empty temporary working directory. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include "suite.h"

struct shell_result {
    int status;            /* as the shell gives it: 128 + N for signal N */
    const char *out, *err; /* valid until the next run_shell */
};

/* Runs a printf-style command line in bash, with the built dp2 first in PATH, $SOURCE and $BUILD set to the two trees,
 * and pipefail set. The test must be declared with `depends: program`. */
__attribute__((format(printf, 1, 2))) struct shell_result run_shell(const char *format, ...);

/* Creates and enters the working directory, for a test that writes files before its first run_shell. */
void enter_temporary_directory(void);

#define assert_status(result, expected) \
    ck_assert_msg((result).status == (expected), "status %d, stderr: %.2000s", (result).status, (result).err)
#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "no \"%s\" in: %.2000s", part, text)

#endif
