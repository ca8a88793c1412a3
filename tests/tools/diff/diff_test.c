/* dp2 diff. */
#include "tools/scenes.h"

START_TEST(diff_reports_the_token_draw_pixel_and_states)
{
    write_file("a.dp2s", TWO_FRAMES "RENDERSTATE CULLMODE=NONE ZFUNC=LESSEQUAL\n" FRAME(GREEN) "quad 0,0,1,1\n");
    expect_run(0, "grep -v note a.dp2s > b.dp2s; dp2 diff a.dp2s b.dp2s", "every token and every frame");
    expect_run(1, "sed s/=LESSEQUAL/=GREATER/ a.dp2s > b.dp2s; dp2 diff a.dp2s b.dp2s", "(RENDERSTATE), before draw 0",
               "ZFUNC=GREATER", "frame 2\n", "draw 0 is the first that differs",
               "16 pixels differ, by up to 255; at 0,0 A 0xff0000, B 0x000080", "LESSEQUAL -> GREATER");
    expect_run(1, "dp2 diff a.dp2s --set-a ZFUNC=ALWAYS --set-b ZFUNC=NEVER", "frame 0\n", "ALWAYS -> NEVER");
    expect_run(1, "dp2 diff a.dp2s b.dp2s --json | python3 -m json.tool", "\"first draw\"");
    expect_run(2, "dp2 diff a.dp2s", "requires --set-a");
}

START_TEST(diff_distinguishes_kinds_of_difference)
{
    static const char *const cases[][3] = {
        {"quad 0,0,1,1 0xff000001", "quad 0,0,1,1 0xff000002", "vertex 0 differs"},
        {"CLEAR", "CLEAR stencil=1", "the clear before draw 0 is the first"},
        {"CLEAR", "CLEAR\nRENDERSTATE ZENABLE=1", "A's call has no more tokens"},
        {"CLEAR", "RENDERSTATE ZENABLE=1\nCLEAR", "the opcodes differ"},
        {"flip", "flip\nflip", "frame 1, which A lacks"},
        {"buffer 3 { 1 2 }", "buffer 3 { 1 3 }", "byte 4 of the data for handle 3"},
        {"surface 3 1 1", "surface 3 1 2", "height=2"},
        {"bytes { 200 0 0 0 }", "bytes { 201 0 0 0 }", "the bytes after the last token"},
    };
    write_file("head", TARGETS);
    write_file("a", cases[_i][0]);
    write_file("b", cases[_i][1]);
    expect_run(1, "cat head a > a.dp2s; cat head b > b.dp2s; dp2 diff a.dp2s b.dp2s", cases[_i][2]);
}

START_TEST(diff_ignores_unread_bytes)
{
    write_file("a.dp2s", TARGETS "CLEAR\n");
    write_file("b.dp2s", TARGETS "CLEAR reserved=7 unread=1,2,3,4\nresult OK\n");
    expect_run(0, "dp2 diff a.dp2s b.dp2s", "same");
}

START_TEST(diff_compares_each_kind_of_recorded_output)
{
    static const struct {
        const char *text;
        int status;
        const char *expected_text;
    } cases[] = {
        {"", 2, "no recorded"},
        {"surface 3 1 1 X8R8G8B8 { 0x00010203 }\npeek 3 { 0xff010203 }", 0, "1 recorded"},
        {"surface 3 2 1 P8 { 1 2 }\npeek 3 { 1 3 }", 1, "color of surface 3: 1 pixel differs, by up to 1; at 1,0"},
        {"buffer 3 { u8 1 2 }\npeek 3 { u8 1 4 }", 1, "byte 1 of buffer 3: ours 0x02, recorded 0x04"},
        {"peek 1 1 1 row_pitch=4 x=16 { 0 }", 1, "does not fit"},
        {"CLEAR color=0x102030\nflip\nshot 16 16 { 0x102030*255 0 }", 1,
         "frame 0 as presented: color: 1 pixel differs"},
        {"bytes { 200 0 0 0 }\nresult COMMAND_UNPARSED 4", 1, "error offset: ours 0, recorded 4"},
        {"CLEAR\nCREATEQUERY 7 OCCLUSION\nISSUEQUERY 7 BEGIN\nquad 0,0,2,2\nISSUEQUERY 7 END\n"
         "result OK 20 { u8 88 0 u16 1 u32 20 7 4 5 }",
         1, "query 7: ours 4, recorded 5"},
    };
    write_file("head", TARGETS);
    write_file("tail", cases[_i].text);
    expect_run(cases[_i].status, "cat head tail > a.dp2s; dp2 diff --recorded a.dp2s", cases[_i].expected_text);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, diff_reports_the_token_draw_pixel_and_states);
    tcase_add_loop_test(tests, diff_distinguishes_kinds_of_difference, 0, 8);
    tcase_add_test(tests, diff_ignores_unread_bytes);
    tcase_add_loop_test(tests, diff_compares_each_kind_of_recorded_output, 0, 8);
}
