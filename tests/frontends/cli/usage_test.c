/* Behaviour that all commands share: options, help and write failures. */
#include "program.h"

static const char *const usage_errors[][2] = {
    {"", "Usage: dp2 COMMAND"},
    {"paint", "'paint' is not a command"},
    {"rendr", "'rendr' is not a command; did you mean render?"},
    {"render game.dp2 -o out --thraeds=2", "has no option --thraeds=2; did you mean --threads?"},
    {"render game.dp2 -o out --buffer stensil", "did you mean stencil?"},
    {"render game.dp2 -o out --set FOGENABEL=0", "did you mean FOGENABLE?"},
    {"render game.dp2 -o out --set 'MIPFILTR[1]=POINT'", "did you mean MIPFILTER?"},
    {"render game.dp2 -o out --set FILLMODE=WIREFRAM", "did you mean WIREFRAME?"},
    {"import game.dp2 -o out --fvf 'XYZ|DIFUSE'", "did you mean DIFFUSE?"},
    {"reduce game.dp2 -o out --diagnostic bad-shadr", "did you mean bad-shader?"},
    {"render -o out", "render needs CAP"},
    {"render game.dp2", "render needs --output DIR"},
    {"render game.dp2 other.dp2 -o out", "unexpected operand 'other.dp2'"},
    {"render game.dp2 -o", "-o needs a value"},
    {"render game.dp2 -o ''", "a value that is not empty"},
    {"render game.dp2 -o out --shiny", "render has no option --shiny"},
    {"render game.dp2 -o out -x", "render has no option -x"},
    {"render game.dp2 -o out --frames 5-2", "--frames 5-2: expected frames and ranges"},
    {"render game.dp2 -o out --threads 0", "expected a number from 1 to 256"},
    {"render game.dp2 -o out --threads 2x", "expected a number from 1 to 256"},
    {"render game.dp2 -o out --draw -1", "--draw -1: expected a number"},
    {"render game.dp2 -o out --isa mmx", "expected best|baseline|avx2|avx512"},
    {"render game.dp2 -o out --set NOSUCHSTATE=1", "NOSUCHSTATE"},
    {"render game.dp2 -o out --max-memory 99999999999G", "expected a size"},
    {"render game.dp2 -o out --max-memory 4X", "expected a size"},
    {"info game.dp2 --threads 2", "info has no option --threads"},
    {"dump game.dp2 --json=yes", "takes no value"},
    {"render absent.dp2 -o out", "absent.dp2: "},
    {"render $'\\033[2J.dp2' -o out", "\\x1b[2J.dp2"},
};

START_TEST(usage_error_is_reported_and_writes_nothing)
{
    struct shell_result result = run_shell("dp2 %s; status=$?; ls; exit $status", usage_errors[_i][0]);
    assert_status(result, 2);
    assert_contains(result.err, usage_errors[_i][1]);
    ck_assert_str_eq(result.out, "");
}
END_TEST

START_TEST(every_command_is_in_the_help_and_the_man_page_with_an_example)
{
    struct shell_result result = run_shell(
        "set -e; dp2 --help > overview\n"
        "for command in play render bench info dump import pixel state check disasm asm test diff trim reduce; do\n"
        "    echo $command >&2\n"
        "    grep -q \"^  $command \" overview\n"
        "    dp2 $command --help | sed '1,/^Example:/d' | grep \"^  dp2 $command \"\n"
        "    grep -qF \"&dp2 $command \" \"$BUILD/docs/dp2.1\"\n"
        "done");
    assert_status(result, 0);
}
END_TEST

static const char *const completions[][2] = {
    {"re", "render reduce\n"},
    {"render x.dp2 --th", "--threads\n"},
    {"render x.dp2 --isa av", "avx2 avx512\n"},
    {"render x", "\n"},
};

START_TEST(bash_completes_commands_options_and_choices)
{
    struct shell_result result = run_shell("source \"$BUILD/docs/dp2\"; COMP_WORDS=(dp2 %s)\n"
                                           "COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                                           "_dp2 dp2 ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}; echo ${COMPREPLY[@]}",
                                           completions[_i][0]);
    ck_assert_str_eq(result.out, completions[_i][1]);
}
END_TEST

START_TEST(a_closed_pipe_exits_without_a_message)
{
    struct shell_result result = run_shell("dp2 dump \"$BUILD/sample.dp2\" | head -n 1");
    assert_status(result, 2);
    ck_assert_str_eq(result.err, "");
}
END_TEST

static const char *const printers[] = {"--help", "info sample.dp2", "dump sample.dp2 --frames 0-3"};

START_TEST(a_full_disk_on_stdout_is_an_error)
{
    struct shell_result result = run_shell("cd \"$BUILD\"; dp2 %s > /dev/full", printers[_i]);
    assert_status(result, 2);
    assert_contains(result.err, "No space left on device");
}
END_TEST

/* The arguments, and the file that they write. */
static const char *const writers[][2] = {
    {"render in -o . --frames 0", "frame-0000.png"},
    {"disasm in -o out.dp2s", "out.dp2s"},
    {"asm in -o out.dp2", "out.dp2"},
    {"trim in --frames 0 -o out.dp2", "out.dp2"},
    {"trim in --frames 0 -o out.dp2s", "out.dp2s"},
    {"reduce in --at 0,0 -o out.dp2", "out.dp2"},
    {"test in --junit junit.xml", "junit.xml"},
    {"test in --report .", "results.json"},
};

#define SMALL_CAPTURE "echo 'surface 1 4 4; context 1 7 1; CLEAR; expect color 0,0 0'"

/* A valid results.json, since --report replaces no other. */
#define OLD_CONTENT "{\"format\":1,\"shard\":1,\"shards\":1,\"seconds\":0,\"captures\":[],\"warnings\":[]}"

START_TEST(a_failed_write_leaves_the_old_file)
{
    const char *file = writers[_i][1];
    /* Given a TMPDIR, TSan writes a file there before main, which the file size limit makes fatal. */
    struct shell_result result =
        run_shell(SMALL_CAPTURE " > in; echo '" OLD_CONTENT "' > %s; (ulimit -f 0; TMPDIR=absent dp2 %s 2>&1) | cat",
                  file, writers[_i][0]);
    assert_status(result, 2);
    assert_contains(result.out, "File too large");
    ck_assert_str_eq(run_shell("cat %s; ls -A | wc -l", file).out, OLD_CONTENT "\n2\n");
}
END_TEST

START_TEST(the_input_is_never_overwritten)
{
    static const char *const links[] = {"cat > $out; ln -s $out in", "cat > in; ln -s in $out", "cat > in; ln in $out"};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        struct shell_result result =
            run_shell("rm -f *; out=%s; " SMALL_CAPTURE " | (%s); dp2 %s", writers[_i][1], links[i], writers[_i][0]);
        assert_status(result, 2);
        result = run_shell(SMALL_CAPTURE " | cmp - in");
        assert_status(result, 0);
    }
}
END_TEST

static const char *const interrupted[] = {"disasm in", "trim in --frames 9999", "reduce in --command false"};

START_TEST(an_interrupt_leaves_the_old_file)
{
    /* The input stalls halfway, so that the output is incomplete when the signal arrives. */
    struct shell_result result = run_shell("set -m; echo old > out.dp2s; mkfifo in; dp2 %s -o out.dp2s &\n"
                                           "exec 3> in; head -c 4500000 \"$BUILD/sample.dp2\" >&3\n"
                                           "ls -A | wc -l; kill -INT $!; wait $!; echo $?; cat out.dp2s; ls -A",
                                           interrupted[_i]);
    ck_assert_str_eq(result.out, "3\n130\nold\nin\nout.dp2s\n");
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, usage_error_is_reported_and_writes_nothing, usage_errors);
    tcase_add_test(tests, every_command_is_in_the_help_and_the_man_page_with_an_example);
    add_table_test(tests, bash_completes_commands_options_and_choices, completions);
    tcase_add_test(tests, a_closed_pipe_exits_without_a_message);
    add_table_test(tests, a_full_disk_on_stdout_is_an_error, printers);
    add_table_test(tests, a_failed_write_leaves_the_old_file, writers);
    add_table_test(tests, the_input_is_never_overwritten, writers);
    add_table_test(tests, an_interrupt_leaves_the_old_file, interrupted);
}
