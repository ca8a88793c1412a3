/* The outputs of a call: diagnostics, result codes and query responses. */
#include "driver/script.h"

#define SETUP                                                                                    \
    "surface 1 8 8; surface 2 8 8 D24S8; surface 3 2 2 { -1*4 }; buffer 5 { u16 0 1 2 0 1 9 }\n" \
    "buffer 4 { f32 0 0 0 1  8 0 0 1  0 8 0 1 }\n"                                               \
    "context 1 version=9 target=1 depth=2; CLEAR color=0xff000000"
#define BOUND "SETVERTEXSHADERDECL XYZRHW; SETSTREAMSOURCE 0 4 16; SETINDICES 5 2; "
#define TWO_STREAMS                                                                                              \
    "CREATEVERTEXSHADERDECL 1 { 0 0 D3DCOLOR usage=COLOR; 1 0 FLOAT4 usage=POSITIONT }; SETVERTEXSHADERDECL 1; " \
    "SETSTREAMSOURCE 1 4 16; "
#define DRAWN "; expect color 1,1 0xffffffff"
#define GLYPHS "surface 6 8 1 A1; surface 7 8 1 A1; buffer 8 { u16 0 0 8 1 }; buffer 9 { u16 0 0 0 0 }; "
#define NOT_DRAWN "; expect color 1,1 0xff000000"

static const struct {
    const char *identifier, *text;
} diagnostic_cases[] = {
    {"too-many-primitives", "DRAWPRIMITIVE TRIANGLELIST 0 4294967292; quad 0,0,8,8" DRAWN},
    {"too-many-primitives", BOUND "SETSTREAMSOURCEFREQ 0 0x7fffffff; DRAWINDEXEDPRIMITIVE 4 primitives=1" NOT_DRAWN},
    {"no-layout", "DRAWPRIMITIVE TRIANGLELIST 0 1"},
    {"no-layout", BOUND "SETVERTEXSHADERDECL DIFFUSE; DRAWPRIMITIVE TRIANGLELIST 0 1" NOT_DRAWN},
    {"unbound-stream", BOUND "SETVERTEXSHADER 0; SETVERTEXSHADER XYZRHW; DRAWPRIMITIVE TRIANGLELIST 0 1" NOT_DRAWN},
    {"unbound-stream", BOUND "SETINDICES 0 0; DRAWINDEXEDPRIMITIVE TRIANGLELIST primitives=1" NOT_DRAWN},
    {"unbound-stream", BOUND "free 4; DRAWPRIMITIVE TRIANGLELIST 0 1" NOT_DRAWN},
    {"unbound-stream", BOUND TWO_STREAMS "DRAWPRIMITIVE2 TRIANGLELIST 0 1" NOT_DRAWN},
    {"vertex-range", BOUND TWO_STREAMS "SETSTREAMSOURCE 0 4 24; DRAWPRIMITIVE TRIANGLELIST 0 1" NOT_DRAWN},
    {"dead-handle",
     BOUND TWO_STREAMS "SETSTREAMSOURCE 0 5 4; free 5; DRAWPRIMITIVE TRIANGLELIST 0 1; expect color 1,1 0"},
    {"vertex-range", BOUND "DRAWPRIMITIVE TRIANGLELIST 0 2" DRAWN},
    {"vertex-range", BOUND "DRAWINDEXEDPRIMITIVE TRIANGLELIST primitives=2" DRAWN},
    {"vertex-range", BOUND "DRAWINDEXEDPRIMITIVE TRIANGLELIST base=-1 primitives=1" NOT_DRAWN},
    {"vertex-range", BOUND "SETSTREAMSOURCE 0 4 -1; DRAWPRIMITIVE TRIANGLELIST -1 1" NOT_DRAWN},
    {"vertex-range", "call fvf=XYZRHW vertex_size=16 vertex_count=2 vertex_buffer=4; TRIANGLELIST n=1" NOT_DRAWN},
    {"vertex-range", "call fvf=XYZRHW; TRIANGLELIST n=1" NOT_DRAWN},
    {"index-range", BOUND "DRAWINDEXEDPRIMITIVE TRIANGLELIST start=-1 primitives=1" NOT_DRAWN},
    {"index-range vertex-range", BOUND "DRAWINDEXEDPRIMITIVE TRIANGLELIST primitives=9" DRAWN},
    {"bad-value", BOUND "DRAWPRIMITIVE { 7 0 1; TRIANGLELIST 0 1 }" DRAWN},
    {"bad-value", "RENDERSTATE ZFUNC=9; quad 0,0,8,8" DRAWN},
    {"bad-value", "TEXTURESTAGESTATE COLOROP=99; quad 0,0,8,8" DRAWN},
    {"bad-value", "bytes { u16 25 1  0 0x1000 u32 9 }"},
    {"bad-value", "TEXTURESTAGESTATE BORDERENTRY=4096"},
    {"unknown-state", "RENDERSTATE 300=1 CULLMODE=CW; quad 0,0,8,8" NOT_DRAWN},
    {"unknown-state", "TEXTURESTAGESTATE 0x1030=1"},
    {"bad-index", "TEXTURESTAGESTATE 16 COLOROP=ADD"},
    {"bad-index", "SETTRANSFORM 7"},
    {"bad-index", "SETSTREAMSOURCE 16 4 16"},
    {"bad-index", "SETRENDERTARGET2 4 1"},
    {"bad-index", "SETVERTEXSHADERCONST 8191 { 0 0 0 0; 0 0 0 0 }"},
    {"bad-index", "UPDATEPALETTE 1 first=255 { 0 0 }"},
    {"dead-handle", "data 3 { 0*4 }; TEXTURESTAGESTATE TEXTUREMAP=3 TEXTUREMAP=9; quad 0,0,8,8" DRAWN},
    {"dead-handle", "TEXTURESTAGESTATE TEXTUREMAP=3; free 3; quad 0,0,8,8" DRAWN},
    {"dead-handle", "view 6 3; free 3; free 6; SETRENDERTARGET 6 0"},
    {"dead-handle", "STATESET EXECUTE 9"},
    {"dead-handle", "SETPIXELSHADER 9; quad 0,0,8,8" DRAWN},
    {"wrong-surface", "SETRENDERTARGET 1 3; quad 0,0,8,8" DRAWN},
    {"wrong-surface", "SETSTREAMSOURCE 0 3 16"},
    {"outside-surface", "COLORFILL 1 -5,-5,99,99 -1" DRAWN},
    {"outside-surface", "BLT source=3 source_rect=0,0,2,2 source_level=1 dest=1 dest_rect=0,0,2,2" NOT_DRAWN},
    {"outside-surface", "TEXBLT dest=1 source=3 rect=-2147483648,0,2147483647,2"},
    {"outside-surface", "BUFFERBLT dest=5 source=4 dest_offset=10 bytes=16"},
    {"too-many-lights", "SETLIGHT { 1 0; 2 0; 3 0; 4 0; 5 0; 6 0; 7 0; 8 0; 9 0 }; quad 0,0,8,8" DRAWN},
    {"unparsed-command", "bytes { 99 0 0 0 }; CLEAR color=-1; expect result COMMAND_UNPARSED" NOT_DRAWN},
    {"bad-context", "call context=2; CLEAR color=-1; expect result 0x200"},
    {"bad-shader", "CREATEPIXELSHADER 1 { u32 0xffff0900 0xffff }; CLEAR color=-1; expect result 0x80070057" NOT_DRAWN},
    {"bad-record", "surface 0 1 1"},
    {"bad-record", "context 2 version=4"},
    {"bad-record", "data 3 2 2 row_pitch=8 depth=1 { 0 }"},
    {"unsupported-format", "surface 6 1 1 flags=RGB bits=12"},
    {"dead-handle", "DRAWRECTPATCH 1 0; quad 0,0,8,8" DRAWN},
    {"dead-handle", "blit dest=1 dest_rect=0,0,8,8 flags=ROP rop=0xf00021 fill=9" NOT_DRAWN},
    {"wrong-surface", "COMPOSERECTS source=3 dest=1 source_rects=4 count=1 dest_rects=5 operation=COPY"},
    {"wrong-surface", "surface 6 8 1 A1; COMPOSERECTS source=6 dest=6 source_rects=4 dest_rects=5 operation=OR"},
    {"wrong-surface", GLYPHS "COMPOSERECTS source=6 dest=7 source_rects=3 dest_rects=9 operation=OR"},
    {"bad-value", GLYPHS "COMPOSERECTS source=6 dest=7 source_rects=8 dest_rects=9 operation=5"},
    {"bad-value", GLYPHS "COMPOSERECTS source=6 dest=7 source_rects=8 count=65536 dest_rects=9 operation=OR"},
    {"outside-surface", GLYPHS "COMPOSERECTS source=6 dest=7 source_rects=8 count=2 dest_rects=9 operation=OR"},
    {"outside-surface", GLYPHS "data 9 { u16 1 }; COMPOSERECTS 6 7 8 count=1 dest_rects=9 operation=OR"},
    {"outside-surface", GLYPHS "data 8 { u16 1 }; COMPOSERECTS 6 7 8 count=1 dest_rects=9 operation=OR"},
    {"bad-value", "SETCONVOLUTIONKERNELMONO 8 1"},
    {"bad-value", "SETCONVOLUTIONKERNELMONO 1 0"},
    {"bad-value", "SETCONVOLUTIONKERNELMONO 2 1 ROWS { 1 nan }"},
    {"bad-value", "SETCONVOLUTIONKERNELMONO 2 1 ROWS { 2 -1 }"},
    {"bad-value", "SETCONVOLUTIONKERNELMONO 2 1 ROWS { 0 0 }"},
    {"limit", "surface 6 16385 1"},
    {"texture-never-written", "surface 3 1 1; TEXTURESTAGESTATE TEXTUREMAP=3; quad 0,0,8,8"},
    {"stencil-without-buffer", "SETDEPTHSTENCIL 0; RENDERSTATE STENCILENABLE=1 STENCILFUNC=NEVER; quad 0,0,8,8" DRAWN},
    {"clear-depth-range", "CLEAR depth=2"},
    {"clear-stencil-range", "CLEAR stencil=256"},
    {"clear-nothing", "CLEAR TARGET color=-1" NOT_DRAWN},
};

START_TEST(invalid_item_is_reported_and_skipped)
{
    char expected[128];
    snprintf(expected, sizeof expected, "%s ", diagnostic_cases[_i].identifier);
    struct script script = {.options.driver.lint = true};
    script_add(&script, SETUP "; %s", diagnostic_cases[_i].text);
    script_start(&script);
    ck_assert_int_eq(script_play(&script), strcmp(expected, "limit ") ? PLAYER_END : PLAYER_FATAL);
    ck_assert_str_eq(script.identifiers, expected);

    script.options.driver.dry_run = true;
    script_start(&script);
    while (player_play_frame(script.player) == PLAYER_REACHED)
        continue;
    ck_assert_str_eq(script.identifiers, expected);
    script_free(&script);
}
END_TEST

START_TEST(parse_failure_reports_token_header_offset)
{
    struct script script = {0};
    script_add(&script, SETUP "; flip; quad 0,0,1,1; call; RENDERSTATE ZENABLE=0; RENDERSTATE n=2 ZENABLE=1");
    script_start(&script);
    script_play(&script);
    ck_assert_uint_eq(driver_get_result(script.driver).ddrval, DP2_ERR_COMMAND_UNPARSED);
    ck_assert_uint_eq(driver_get_result(script.driver).error_offset, 12);
    ck_assert_uint_eq(driver_get_state(driver_get_current_context(script.driver))->render[DP2_RS_ZENABLE], 0);
    struct driver_location location = script.location;
    ck_assert(location.frame == 1 && location.draw == 1 && location.offset == 12 &&
              location.opcode == DP2_OP_RENDERSTATE);
    script_free(&script);
}
END_TEST

START_TEST(a_frame_must_fit_the_memory_limit)
{
    struct hal_budget budget = {128 << 20};
    struct script script = {.options.driver.device.budget = &budget};
    script_add(&script, "surface 1 16384 16384; flip 1");
    script_start(&script);
    ck_assert_int_eq(script_play(&script), PLAYER_FATAL);
    ck_assert_str_eq(script.message, "out of memory for the frame's image; the memory limit is 128 MiB");
    script_free(&script);
}
END_TEST

static void assert_responses(struct driver *driver, const uint32_t *words, size_t bytes)
{
    struct driver_result result = driver_get_result(driver);
    ck_assert_uint_eq(result.ddrval, DP2_OK);
    ck_assert_uint_eq(result.error_offset, bytes);
    ck_assert_uint_eq(result.response_bytes, bytes);
    ck_assert(memcmp(result.responses, words, bytes) == 0);
}

#define ASSERT_RESPONSES(driver, ...) \
    assert_responses(driver, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))
#define RESPONSE_QUERY(count) (DP2_OP_RESPONSEQUERY | (count) << 16)

START_TEST(occlusion_query_counts_pixels_of_its_context)
{
    struct script script = {0};
    script_add(&script, SETUP "; surface 6 8 8 samples=4; CREATEQUERY { 1 OCCLUSION; 2 OCCLUSION }; quad 0,0,8,1 z=0\n"
                              "ISSUEQUERY 1 BEGIN; quad 0,0,8,8; ISSUEQUERY 1 BEGIN; quad 0,0,3,3; CLEAR\n"
                              "context 2 version=9 target=1; quad 0,0,8,8\n"
                              "call context=1; ISSUEQUERY 2 BEGIN; SETRENDERTARGET 6 0; RENDERSTATE MULTISAMPLEMASK=1\n"
                              "quad 0,0,5,1; ISSUEQUERY { 2 END; 1 END }");
    script_start(&script);
    script_play(&script);
    /* Five samples at 4 per pixel round up to 2 pixels. The top row of the 3x3 quad fails the depth test. */
    ASSERT_RESPONSES(script.driver, RESPONSE_QUERY(2), 32, 2, 4, 2, 1, 4, 6 + 2);
    script_free(&script);
}
END_TEST

START_TEST(results_over_capacity_are_deferred_to_next_call)
{
    struct script script = {0};
    script_add(&script, "context 1 version=9; CREATEQUERY { 1 EVENT; 2 TIMESTAMP; 3 TIMESTAMPDISJOINT; 4 VCACHE }\n"
                        "ISSUEQUERY { 1 END; 2 END; 3 END; 4 END }; flip 0; call");
    script_start(&script);
    driver_set_response_capacity(script.driver, 44);
    player_play_frame(script.player);
    ASSERT_RESPONSES(script.driver, RESPONSE_QUERY(2), 36, 1, 4, 1, 2, 8, 2, 0, DP2_OP_RESPONSECONTINUE, 8);
    script_play(&script);
    ASSERT_RESPONSES(script.driver, RESPONSE_QUERY(2), 44, 3, 4, 0, 4, 16, DP2_FOURCC('C', 'A', 'C', 'H'), 0, 0, 0);
    script_free(&script);
}
END_TEST

START_TEST(failed_expectation_reports_actual_value)
{
    struct script script = {0};
    script_add(&script, SETUP);
    script_start(&script);
    script_play(&script);
    struct capture_record record = {CAPTURE_XPCT, .as.expectation = {CAPTURE_EXPECT_COLOR, 1, 2, 3, 0xFF000200, 1}};
    struct dp2_error error;
    uint32_t actual;
    ck_assert(!driver_check_expectation(script.driver, &record, &actual, &error));
    ck_assert_str_eq(error.message, "colour at 2,3 of surface 1 is 0xff000000, expected 0xff000200 within 1");
    record.as.expectation = (struct capture_expectation){CAPTURE_EXPECT_STENCIL, 1};
    ck_assert(!driver_check_expectation(script.driver, &record, &actual, &error));
    record.as.expectation = (struct capture_expectation){CAPTURE_EXPECT_STENCIL, 2, 8};
    ck_assert(!driver_check_expectation(script.driver, &record, &actual, &error));
    script_free(&script);
}
END_TEST

START_TEST(occlusion_query_is_clipped_only_by_used_targets)
{
    struct script script = {0};
    script_add(&script, "surface 1 1 1; surface 2 8 8 D24S8; surface 3 6 6 NULL; context 1 version=9 target=1 depth=2\n"
                        "VIEWPORTINFO 0 0 8 8; CLEAR; CREATEQUERY { 1 OCCLUSION; 2 OCCLUSION; 3 OCCLUSION }\n"
                        "ISSUEQUERY 1 BEGIN; quad 0,0,8,8; RENDERSTATE COLORWRITEENABLE=0\n"
                        "ISSUEQUERY 2 BEGIN; quad 0,0,8,8; SETRENDERTARGET 3 0\n"
                        "ISSUEQUERY 3 BEGIN; quad 0,0,8,8; ISSUEQUERY { 1 END; 2 END; 3 END }");
    script_start(&script);
    script_play(&script);
    ASSERT_RESPONSES(script.driver, RESPONSE_QUERY(3), 44, 1, 4, 1 + 8 * 8 + 6 * 6, 2, 4, 8 * 8 + 6 * 6, 3, 4, 6 * 6);
    script_free(&script);
}
END_TEST

START_TEST(occlusion_query_counts_eighths_of_a_pixel)
{
    struct script script = {0};
    script_add(&script, "surface 1 16 1 samples=8; context 1 version=9 target=1; CREATEQUERY 1 OCCLUSION\n"
                        "RENDERSTATE MULTISAMPLEMASK=1; ISSUEQUERY 1 BEGIN; quad 0,0,9,1; ISSUEQUERY 1 END");
    script_start(&script);
    script_play(&script);
    /* Nine samples at 8 per pixel round up to 2 pixels. */
    ASSERT_RESPONSES(script.driver, RESPONSE_QUERY(1), 20, 1, 4, 2);
    script_free(&script);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, invalid_item_is_reported_and_skipped, 0, COUNT(diagnostic_cases));
    tcase_add_test(tests, parse_failure_reports_token_header_offset);
    tcase_add_test(tests, occlusion_query_is_clipped_only_by_used_targets);
    tcase_add_test(tests, occlusion_query_counts_eighths_of_a_pixel);
    tcase_add_test(tests, a_frame_must_fit_the_memory_limit);
    tcase_add_test(tests, occlusion_query_counts_pixels_of_its_context);
    tcase_add_test(tests, results_over_capacity_are_deferred_to_next_call);
    tcase_add_test(tests, failed_expectation_reports_actual_value);
}
