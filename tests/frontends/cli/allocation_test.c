/* A failed allocation is reported, or has no effect. Under AddressSanitizer it must not leak either.
 * Each command is tried at 8 of its allocations, or at as many as DP2_ALLOCATION_TRIES says. */
#include "program.h"

#include <stdbool.h>
#include <stdlib.h>

static const char *const commands[] = {
    "render in.dp2 -o out",
    "render in.dp2.gz -o out --draw 1 --overlay wireframe",
    "render corpus/shaders.dp2s -o out",
    "bench in.dp2 --passes 1 > /dev/null",
    "info in.dp2.gz",
    "dump corpus/shaders.dp2s --json",
    "dump in.dp2 --vertices",
    "dump --raw \"$SOURCE/tests/fuzz/inputs/raw/xxd.txt\"",
    "import \"$SOURCE/tests/fuzz/inputs/raw/tokens\" -o out/x.dp2s",
    "disasm corpus/shaders.dp2s",
    "disasm in.dp2 -o out/x.dp2s",
    "asm corpus/shaders.dp2s -o out/x.dp2",
    "pixel in.dp2 --frame 0 --at 128,60 --json",
    "state in.dp2 --frame 0 --draw 2",
    "state corpus/shaders.dp2s --json",
    "pixel corpus/shaders.dp2s --at 20,20 --trace",
    "check in.dp2",
    "check bad.dp2s --json",
    "diff in.dp2 corpus/clear.dp2s",
    "diff in.dp2 --set-b STENCILENABLE=0 --json",
    "trim in.dp2 --frames 0 -o out/x.dp2",
    "trim history.dp2s --frames 1,3 -o out/x.dp2s",
    "reduce small.dp2s --at 1,1 -o out/x.dp2s",
    "reduce bad.dp2s --diagnostic unparsed-command -o out/x.dp2",
    "reduce small.dp2s --command '! grep -q DP2' -o out/x.dp2",
    "test out/changed --junit out/junit.xml --report out/report",
    "test out/changed --update",
    "test shards --merge --report out/report",
#ifdef HAVE_VIEWER
    "play in.dp2 --at 128,60",
#endif
};

static const char setup_script[] =
    "set -e; ln -s \"$SOURCE/tests/corpus\" \"$SOURCE/tests/tools/trim/history.dp2s\" .\n"
    "dp2 asm corpus/stencil.dp2s --plain -o in.dp2; gzip -k in.dp2\n"
    "echo 'surface 1 4 4; context 1 7 1; CLEAR; quad 0,0,2,2 0xff102030' > small.dp2s\n"
    "(cat small.dp2s; echo 'bytes { 200 0 0 0 }') > bad.dp2s\n"
    "mkdir changed; cp small.dp2s changed; dp2 test changed --update; sed -i s/30/31/ changed/small.dp2s\n"
    "echo 'frames 0' > changed/small.dp2s.settings; ! dp2 test changed --report shards";

/* The result's stdout has what the command printed, and a checksum of the files that it wrote, without timings. */
static struct shell_result run_with_failing_allocation(unsigned long allocation, const char *command)
{
    return run_shell("rm -rf out; mkdir out; cp -r changed out; export SDL_VIDEODRIVER=dummy DP2_KEYS=DDo2b346\n"
                     "DP2_FAIL_ALLOCATION=%lu \"$BUILD/tests/frontends/cli/dp2-failing\" %s; status=$?\n"
                     "find out -type f | sort | xargs cat | sed -E 's/[0-9]+[.][0-9e-]+//g' | cksum; exit $status",
                     allocation, command);
}

/* 'dp2 test' fails a capture that runs out of memory, and 'dp2 reduce' continues with its next candidate. */
static bool is_reported(const char *command, struct shell_result result)
{
    if (strncmp(command, "test", strlen("test")) == 0 && strstr(result.out, "memory"))
        return result.status == 1 || result.status == 2;
    return result.status == 2 ? strstr(result.err, "memory") : strstr(result.err, "tries ran out of memory");
}

START_TEST(failed_allocation_is_reported_or_has_no_effect)
{
    run_shell("%s", setup_script);
    struct shell_result baseline = run_with_failing_allocation(0, commands[_i]);
    const char *last_line = memrchr(baseline.err, '\n', strlen(baseline.err) - 1);
    unsigned long count = strtoul(last_line ? last_line : baseline.err, NULL, 10);
    ck_assert_msg(baseline.status < 2 && count > 0, "%s", baseline.err);
    char *expected = strdup(baseline.out);

    const char *setting = getenv("DP2_ALLOCATION_TRIES");
    unsigned long attempt_count = setting ? strtoul(setting, NULL, 10) : 8;
    for (unsigned long allocation = 1; allocation <= count; allocation += 1 + count / attempt_count) {
        struct shell_result result = run_with_failing_allocation(allocation, commands[_i]);
        bool reported = is_reported(commands[_i], result);
        bool unaffected = result.status == baseline.status && strcmp(result.out, expected) == 0;
        ck_assert_msg((reported || unaffected) && !strstr(result.err, "Sanitizer"),
                      "allocation %lu of %s: status %d: %.500s%.1500s", allocation, commands[_i], result.status,
                      result.out, result.err);
    }
    free(expected);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, failed_allocation_is_reported_or_has_no_effect, commands);
#ifndef HAVE_VIEWER
    report_skipped("a_failed_allocation_is_reported_or_harmless", "built without SDL2");
#endif
}
