/* dp2 reduce. */
#include "tools/scenes.h"

START_TEST(reduce_keeps_a_forced_state_that_the_pixel_needs)
{
    write_file("a.dp2s", TARGETS "RENDERSTATE ZENABLE=0 COLORWRITEENABLE=15\nquad 0,0,16,16\n");
    expect_run(
        0, "dp2 reduce a.dp2s --set COLORWRITEENABLE=RED --at 5,5 -o out.dp2s && dp2 pixel out.dp2s --frame 0 --at 5,5",
        "is 0xff0000", "00ff0000  written");
}

START_TEST(reduce_keeps_a_pixel_with_one_triangle_and_one_texel)
{
    static const char *const draws[] = {
        "vertices XYZRHW|TEX1 { V }\nINDEXEDTRIANGLELIST2 { 0 1 2; 3 4 5; 6 7 8 }",
        "vertices XYZRHW|TEX1 { V }\nTRIANGLELIST",
        ("buffer 4 { fvf=XYZRHW|TEX1; V }\nbuffer 5 { u16 0 1 2 3 4 5 6 7 8 }\nSETVERTEXSHADER XYZRHW|TEX1\n"
         "SETSTREAMSOURCE 0 4 24\nSETINDICES 5\nDRAWINDEXEDPRIMITIVE TRIANGLELIST 0 0 9 0 3"),
    };
    write_file("head", TARGETS FRAME(GREEN) "surface 3 4 4 { 0xff111111*9 0xffabcdef 0xff111111*6 }\nCLEAR\n"
                                            "RENDERSTATE DITHERENABLE=1 FOGCOLOR=1\nTEXTURESTAGESTATE TEXTUREMAP=3\n");
    write_file("tail", draws[_i]);
    expect_run(0,
               "{ cat head; sed 's/ V / 0 0 0 1 0 0; 2 0 0 1 0 0; 0 2 0 1 0 0; 4 4 0 1 .3 .6; 9 4 0 1 .3 .6; "
               "4 9 0 1 .3 .6; 9 9 0 1 0 0; 12 9 0 1 0 0; 9 12 0 1 0 0 /' tail; echo; echo quad 12,0,16,4; } > a.dp2s; "
               "dp2 reduce a.dp2s --frame 1 --at 5,5 -o out.dp2s",
               "1 of 2 draws", "is 0xabcdef");
    expect_run(0,
               "! grep -E 'ff111111|FOGCOLOR|^ *12 ' out.dp2s && echo 'expect color 5,5 0xffabcdef; "
               "expect color 0,0 0; expect color 9,9 0' >> out.dp2s && dp2 test out.dp2s",
               "1 passed");
}

START_TEST(reduce_keeps_a_diagnostic)
{
    write_file("a.dp2s", TWO_FRAMES "RENDERSTATE ZFUNC=LESS\nCLEAR depth=3\n" FRAME(GREEN));
    expect_run(0, "dp2 reduce a.dp2s --diagnostic clear-depth-range -o out.dp2s && dp2 check out.dp2s", "0 of 9 draws",
               "[clear-depth-range]", "0 errors, 0 warnings, 1 suspicious");
    expect_run(1, "grep -E 'RENDERSTATE|flip|note' out.dp2s", "");
    expect_run(2, "dp2 reduce a.dp2s --diagnostic dead-handle -o out.dp2s", "there is no [dead-handle]");
}

START_TEST(reduce_preserves_the_exit_status_of_a_command)
{
    write_file("a.dp2s", TARGETS "note \"first\"\nCLEAR\nnote \"second\"\nflip\n");
    expect_run(0,
               "mkdir 'a $dir'; TMPDIR=\"$PWD/a \\$dir\" dp2 reduce a.dp2s -o out.dp2s "
               "--command 'grep -q first {} || exit 4; ! grep -q second \"{}\"' && rmdir 'a $dir' && grep -v "
               "'^dp2s\\|^#\\|^$' out.dp2s",
               "tries\nnote \"first\"\nnote \"second\"\n");
    expect_run(2, "dp2 reduce a.dp2s -o out.dp2s --command 'test -s'", "the command succeeds");
    expect_run(2, "dp2 reduce a.dp2s -o out.dp2s --command ./missing", "cannot run the command");
    expect_run(2, "dp2 reduce a.dp2s -o out.dp2s --at 16,0", "has no pixel 16,0");
    expect_run(2, "dp2 reduce a.dp2s -o out.dp2s", "give one of");
}

static const char *const signal_cases[][2] = {{"INT", "130\n"}, {"TERM", "143\n"}, {"HUP", "129\n"}};

/* The command signals its parent on its second run, and then runs until it is signalled itself. Writes to /dev/full
 * fail, as those to a closed terminal do. */
START_TEST(a_signal_ends_reduce_and_its_command_and_saves_the_result)
{
    write_file("a.dp2s", TWO_FRAMES);
    struct shell_result outcome = run_shell(
        "mkdir out; mkfifo alive; set -m; TMPDIR=out dp2 reduce a.dp2s -o out/out.dp2s &> /dev/full --command "
        "'mkdir once || { exec 3> alive; kill -%s $PPID; exec sleep 600; }; false {}' & cat alive; wait $!; echo $?",
        signal_cases[_i][0]);
    ck_assert_str_eq(outcome.out, signal_cases[_i][1]);
    expect_run(0, "test $(ls -A out) = out.dp2s && dp2 diff a.dp2s out/out.dp2s", "every token");
}

START_TEST(reduce_checks_the_output_path_first)
{
    write_file("a.dp2s", TWO_FRAMES);
    expect_run(2, "dp2 reduce a.dp2s -o missing/out.dp2s --command 'mkdir ran; false'", "missing/out.dp2s: No such");
    expect_run(1, "test -e ran", "");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reduce_keeps_a_forced_state_that_the_pixel_needs);
    tcase_add_loop_test(tests, reduce_keeps_a_pixel_with_one_triangle_and_one_texel, 0, 3);
    tcase_add_test(tests, reduce_keeps_a_diagnostic);
    tcase_add_test(tests, reduce_preserves_the_exit_status_of_a_command);
    add_table_test(tests, a_signal_ends_reduce_and_its_command_and_saves_the_result, signal_cases);
    tcase_add_test(tests, reduce_checks_the_output_path_first);
}
