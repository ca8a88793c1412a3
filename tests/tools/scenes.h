/* Small text captures, and helpers that run dp2 on them. */
#ifndef TESTS_TOOLS_SCENES_H
#define TESTS_TOOLS_SCENES_H

#include "program.h"

#include <stdio.h>

#define TARGETS "surface 1 16 16\nsurface 2 16 16 D24S8\ncontext 1 version=7 target=1 depth=2\n"

/* A frame with three draws: a square of 16 pixels, one of 4 pixels in `color`, and one of 1 pixel. */
#define FRAME(color)                   \
    "CLEAR color=0xff000080\n"         \
    "quad 0,0,4,4 0xffff0000\n"        \
    "note \"<b>&'\\\"\"\n"             \
    "quad 8,6,10,8 " color " z=0.25\n" \
    "quad 15,15,16,16 0xffffffff\n"    \
    "flip\n"

#define GREEN "0xff00f000"
#define OFF_GREEN "0xff00f300"
#define TWO_FRAMES TARGETS FRAME(GREEN) FRAME(GREEN)
#define SECOND_FRAME_OFF TARGETS FRAME(GREEN) FRAME(OFF_GREEN)

/* Writes `text` to `path` in the test's temporary directory. Fails the test on an error. */
static inline void write_file(const char *path, const char *text)
{
    enter_temporary_directory();
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Runs the shell `command`. Asserts `expected_status`, and that its stdout and stderr contain each further argument. */
#define expect_run(expected_status, command, ...)                                                           \
    do {                                                                                                    \
        struct shell_result result = run_shell("{ %s; } 2>&1", command);                                    \
        ck_assert_msg(result.status == (expected_status), "status %d, expected %d: %.2000s", result.status, \
                      expected_status, result.out);                                                         \
        for (const char *const *part = (const char *const[]){__VA_ARGS__, NULL}; *part; part++)             \
            assert_contains(result.out, *part);                                                             \
    } while (0)

#endif
