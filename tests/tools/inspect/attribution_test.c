/* dp2 diff, state and pixel report what the driver decided. */
#include "tools/scenes.h"

#define QUAD "quad 0,0,16,16\n"
#define TEXTURE "surface 3 1 1 X8R8G8B8 { 0 }\nTEXTURESTAGESTATE TEXTUREMAP=3 "

struct report_case {
    const char *text, *expected;
};

/* B has 2 in place of the @, and A has 1. */
static const struct report_case diff_cases[] = {
    {"call 7\n" QUAD "call 1\n" QUAD "RENDERSTATE ZFUNC=@\n", "before draw 1\n"},
    {QUAD "result WASSTILLDRAWING\n" QUAD "RENDERSTATE ZFUNC=@\n", "before draw 1\n"},
    {"CREATEPIXELSHADER 1 { 0 }\nTRIANGLELIST n=1\ncall 1\n" QUAD "RENDERSTATE ZFUNC=@\n", "before draw 1\n"},
    {"call 7\nRENDERSTATE ZFUNC=@\n", "(RENDERSTATE), not executed\n"},
    {"context 2 9 1\ncall 1\nTEXTURESTAGESTATE MIPFILTER=@\n", "MIPFILTER=NONE"},
};

START_TEST(diff_numbers_draws_and_names_filters_as_the_driver_does)
{
    write_file("head", TARGETS);
    write_file("tail", diff_cases[_i].text);
    expect_run(1, "cat head tail | tr @ 1 > a.dp2s; cat head tail | tr @ 2 > b.dp2s; dp2 diff a.dp2s b.dp2s",
               diff_cases[_i].expected);
}

static const struct report_case cascade_cases[] = {
    {"TEXTURESTAGESTATE COLOROP=99\n", "Stage 0 off\n"},
    {"TEXTURESTAGESTATE COLOROP=SELECTARG1 COLORARG1=9\n", "Stage 0 off\n"},
    {"TEXTURESTAGESTATE COLOROP=99 1 COLOROP=SELECTARG1 COLORARG1=DIFFUSE\n", "Stage 1 off\n"},
    {TEXTURE "COLOROP=DOTPRODUCT3\n", " alpha dot(texture * 2 - 1, current * 2 - 1)\n"},
    {TEXTURE "ALPHAARG1=9\n", " alpha current\n"},
    {TEXTURE "COLOROP=BUMPENVMAP\n", " alpha current;"},
    {TEXTURE "\nRENDERSTATE TEXTUREMAPBLEND=MODULATE\n", " alpha diffuse\n"},
    {TEXTURE "\nRENDERSTATE TEXTUREMAPBLEND=DECALMASK\n", " color texture where"},
};

START_TEST(state_gives_the_cascade_that_the_driver_runs)
{
    write_file("head", TARGETS);
    write_file("tail", cascade_cases[_i].text);
    expect_run(0, "{ cat head tail; echo '" QUAD "'; } > a.dp2s; dp2 state a.dp2s --frame 0 --draw 0 | tr -s ' '",
               cascade_cases[_i].expected);
}

#define SCISSOR(rect) "RENDERSTATE SCISSORTESTENABLE=TRUE\nSETSCISSORRECT " rect "\n"

static const struct {
    const char *text, *failed, *summary;
} rejection_cases[] = {
    {"VIEWPORTINFO 8 8 8 8\n", "\"failed\":\"viewport\"", "viewport: outside (8, 8) to (16, 16)\n"},
    {"VIEWPORTINFO 8 8 8 8\n" SCISSOR("0,0,9,9"), "\"failed\":\"viewport\"", "viewport: outside (8, 8) to (16, 16)\n"},
    {"VIEWPORTINFO 0 0 8 8\n" SCISSOR("6,6,12,12"), "\"failed\":\"scissor\"", "scissor: outside (6, 6) to (12, 12)\n"},
    {"VIEWPORTINFO 8 8 8 8\n" SCISSOR("0,0,2,2"), "\"failed\":\"viewport\"",
     "; also scissor: outside (0, 0) to (2, 2)"},
    {"surface 3 4 4 D16\nSETRENDERTARGET 1 3\n", "\"failed\":\"bounds\"", "outside the depth buffer, which is 4x4"},
    {"surface 3 4 2\nSETRENDERTARGET2 1 3\nCREATEPIXELSHADER 1 {\nps_2_0\nmov r0, c0\nmov oC0, r0\nmov oC1, r0\n}\n"
     "SETPIXELSHADER 1\n",
     "\"failed\":\"bounds\"", "outside target 1, which is 4x2"},
    {"RENDERSTATE ADAPTIVETESS_X=0x4244564e ADAPTIVETESS_Z=0.25 ADAPTIVETESS_W=0.5\n", "\"failed\":\"depth-bounds\"",
     "stored depth 0 is outside the NVDB range 0.25 to 0.5"},
    {"RENDERSTATE STIPPLEENABLE=TRUE STIPPLEPATTERN05=0xffffffdf\n", "\"failed\":\"stipple\"",
     "bit 5 of STIPPLEPATTERN05 is 0"},
    {"RENDERSTATE STIPPLEDALPHA=TRUE TEXTUREFACTOR=0x47000000\nTEXTURESTAGESTATE ALPHAARG1=TFACTOR "
     "COLOROP=SELECTARG2\n",
     "\"failed\":\"stipple\"", "alpha 71 is below the pixel's STIPPLEDALPHA threshold"},
};

START_TEST(pixel_names_the_test_that_rejected_a_fragment)
{
    write_file("head", TARGETS);
    write_file("tail", rejection_cases[_i].text);
    expect_run(0,
               "{ cat head tail; echo '" QUAD "'; } > a.dp2s; dp2 pixel a.dp2s --frame 0 --at 5,5 && "
               "dp2 pixel a.dp2s --frame 0 --at 5,5 --json",
               rejection_cases[_i].failed, rejection_cases[_i].summary);
}

void add_tests(TCase *tests)
{
    add_table_test(tests, diff_numbers_draws_and_names_filters_as_the_driver_does, diff_cases);
    add_table_test(tests, state_gives_the_cascade_that_the_driver_runs, cascade_cases);
    add_table_test(tests, pixel_names_the_test_that_rejected_a_fragment, rejection_cases);
}
