/* dp2 check. */
#include "tools/scenes.h"

START_TEST(check_finds_each_kind_of_fault)
{
    static const struct {
        const char *text;
        int status;
        const char *expected_text;
    } cases[] = {
        {FRAME(GREEN), 0, "0 errors, 0 warnings, 0 suspicious"},
        {"TEXTURESTAGESTATE TEXTUREMAP=9", 0, "a.dp2s:4: frame 0, record 3, offset 0 (TEXTURESTAGESTATE): warning:"},
        {"vertices XYZRHW { 0 0 0 1 }\nINDEXEDTRIANGLELIST2 { 0 0 1 }", 0, "[vertex-range]"},
        {"surface 3 4 4\nTEXTURESTAGESTATE TEXTUREMAP=3\nquad 0,0,4,4", 0, "[texture-never-written]"},
        {"SETRENDERTARGET 1 0\nRENDERSTATE STENCILENABLE=1\nquad 0,0,4,4", 0, "[stencil-without-buffer]"},
        {"CLEAR depth=2", 0, "[clear-depth-range]"},
        {"CLEAR stencil=256", 0, "[clear-stencil-range]"},
        {"CLEAR TARGET", 0, "[clear-nothing]"},
        {"bytes { 200 0 0 0 }", 1, "this is the call's first token; neither"},
        {"bytes { 42 0 0 0 u32 9 0 0 0 }\nRENDERSTATE ZFUNC=LESS ZENABLE=1 FOGCOLOR=200", 1,
         "the previous token is SETLIGHT at offset 40; the call parses completely if the zero-rectangle CLEAR at "
         "offset "
         "0"},
        {"call fvf=XYZRHW\nbytes { 24 0 1 0  0 0  f32 0 0 0 1 9 9 0 1 }\nRENDERSTATE ZENABLE=1", 1,
         "the previous token is LINELIST_IMM at offset 0; the call parses completely if its phase is 2 instead of 0"},
    };
    write_file("head", TARGETS);
    write_file("tail", cases[_i].text);
    expect_run(cases[_i].status, "cat head tail > a.dp2s; dp2 check a.dp2s", cases[_i].expected_text);
    expect_run(_i > 0, "dp2 check a.dp2s --strict", "");
}

START_TEST(check_lists_everything_as_json_and_counts_repeats_otherwise)
{
    write_file("a.dp2s", TARGETS "RENDERSTATE ZENABLE=1\nbytes { 200 0 0 0 }\n");
    expect_run(1, "dp2 check a.dp2s --json", "{\"id\":\"unparsed-command\",\"severity\":\"error\",\"frame\":0,",
               "\"record\":3,\"offset\":12,", "\"token_before\":\"RENDERSTATE\",\"offset_before\":0");
    write_file("a.dp2s", TARGETS);
    expect_run(0, "yes 'CLEAR depth=2' | head -25 >> a.dp2s; dp2 check a.dp2s", "15 more [clear-depth-range]");
    expect_run(0, "dp2 check a.dp2s --json | wc -l; dp2 check a.dp2s --all | wc -l", "25\n26\n");
}

START_TEST(check_reports_a_truncated_capture_as_an_error)
{
    write_file("a.dp2s", TWO_FRAMES);
    expect_run(1, "dp2 asm a.dp2s -o a.dp2; gzip -dcf a.dp2 | head -c -2 > cut.dp2; dp2 check cut.dp2", "[cut-off]");
    expect_run(2, "dp2 check missing.dp2", "missing.dp2: ");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, check_finds_each_kind_of_fault, 0, 11);
    tcase_add_test(tests, check_lists_everything_as_json_and_counts_repeats_otherwise);
    tcase_add_test(tests, check_reports_a_truncated_capture_as_an_error);
}
