/* The limit on one frame's work. */
#include "driver/script.h"
#include "driver_work.h"

#include <string.h>

/* The triangle covers the target. Buffer 6 has its indices, then those of a degenerate triangle. */
static const char preamble[] =
    "surface 1 256 256; surface 2 256 256; surface 3 256 256 levels=9\n"
    "buffer 5 { fvf=XYZRHW|TEX1\n -1 -1 0.5 1 0 0\n 600 -1 0.5 1 9 0\n -1 600 0.5 1 0 1\n }\n"
    "buffer 6 { u16 0 1 2 0 0 0 }; buffer 7 262144; buffer 8 262144\n"
    "context 1 version=9 target=1\n"
    "SETVERTEXSHADERDECL 0x104; SETSTREAMSOURCE 0 5 24; SETINDICES 6\n";

#define DRAW "DRAWINDEXEDPRIMITIVE TRIANGLELIST 0 0 3 0 1\n"
#define DEGENERATE_DRAW "DRAWINDEXEDPRIMITIVE TRIANGLELIST 0 0 3 3 1\n"
#define LOOP_SHADER                                                                                          \
    "CREATEPIXELSHADER 1 {\n ps_3_0\n dcl_texcoord v0\n mov r0, v0\n rep i0\n mad r0, r0, r0, v0\n endrep\n" \
    " mov oC0, r0\n }\n SETPIXELSHADER 1\n"
#define LOOP_COUNT(count) "SETPIXELSHADERCONSTI 0 { " #count " 0 0 0 }\n"

/* Pixels iterate up to 64 times, by their coordinates. A later opaque draw hides them. */
#define DIVERGENT_LOOP_SHADER                                                                                     \
    "CREATEPIXELSHADER 2 {\n ps_3_0\n def c0, 0.125, 0, 0, 0\n defi i0, 64, 0, 0, 0\n dcl_texcoord v0\n rep i0\n" \
    " add r0, r0, c0.x\n break_gt r0.x, v0.x\n endrep\n mov oC0, r0\n }\n"

enum { REPEAT_COUNT = 200, MAX_WORK = 1 << 26 };

/* With `operation` REPEAT_COUNT times, each frame exceeds MAX_WORK. With only its setup, it does not. */
static const struct {
    const char *setup, *operation;
} workloads[] = {
    {"", DRAW},
    {"SETSTREAMSOURCEFREQ 0 0x40000100\n", DEGENERATE_DRAW},
    {"", "DRAWPRIMITIVE TRIANGLELIST 100 4096\n"},
    {"RENDERSTATE POINTSIZE_MAX=512.0 POINTSIZE=512.0\n", "DRAWPRIMITIVE POINTLIST 0 1\n"},
    {"RENDERSTATE LINEPATTERN=0x10001\n", "DRAWPRIMITIVE LINELIST 0 1\n"},
    {"", "CLEAR color=1\n"},
    {"", "COLORFILL 2 0,0,256,256 1\n"},
    {"", "TEXBLT dest=2 source=1 rect=0,0,256,256\n"},
    {"", "BLT source=2 source_rect=0,0,1,1 dest=1 dest_rect=0,0,256,256\n"},
    {"", "BUFFERBLT dest=7 source=8 bytes=262144\n"},
    {"", "GENERATEMIPSUBLEVELS 3 LINEAR\n"},
    {"TEXTURESTAGESTATE 0 TEXTUREMAP=2\n",
     "SETRENDERTARGET2 0 2\n" DEGENERATE_DRAW "SETRENDERTARGET2 0 1\n" DEGENERATE_DRAW},
    {"STATESET CREATE 1 ALL\n", "STATESET EXECUTE 1\n"},
    {LOOP_SHADER, LOOP_COUNT(30) DEGENERATE_DRAW LOOP_COUNT(31) DEGENERATE_DRAW},
    {DIVERGENT_LOOP_SHADER, "SETSTREAMSOURCEFREQ 0 1; SETPIXELSHADER 2\n" DRAW "SETPIXELSHADER 0\n" DRAW},
    {"", "surface 9 256 256; COLORFILL 9 0,0,1,1 1\n"},
    {"", "context 2 version=9 target=1\n"},
};

static void add_workload(struct script *script, int index, int repeat_count)
{
    script_add(script, "%s", workloads[index].setup);
    for (int i = 0; i < repeat_count; i++)
        script_add(script, "%s", workloads[index].operation);
}

START_TEST(each_workload_is_rejected_above_limit)
{
    for (int repeat_count = 0; repeat_count <= REPEAT_COUNT; repeat_count += REPEAT_COUNT) {
        struct script script = {0};
        script_add(&script, "%s", preamble);
        add_workload(&script, _i, repeat_count);
        script_add(&script, "flip 1\n");
        script_start(&script);
        driver_set_max_work(script.driver, MAX_WORK);
        ck_assert_int_eq(script_play(&script), repeat_count ? PLAYER_FATAL : PLAYER_END);
        ck_assert_int_eq(strstr(script.identifiers, "limit") != NULL, repeat_count != 0);
        if (repeat_count)
            ck_assert_str_eq(script.message, "the frame's work exceeds the limit of 64M units; --max-work raises it");
        script_free(&script);
    }
}
END_TEST

/* Two frames of each workload but the last, which leaves another context current. Both sample a render target. */
static void add_mixed_frames(struct script *script)
{
    script_add(script, "%s SETRENDERTARGET2 0 3; CLEAR color=1; SETRENDERTARGET2 0 1\n", preamble);
    for (int frame = 0; frame < 2; frame++) {
        script_add(script, "SETPIXELSHADER 0; SETSTREAMSOURCEFREQ 0 1; TEXTURESTAGESTATE 0 TEXTUREMAP=3\n" DRAW);
        for (int i = 0; i < COUNT(workloads) - 1; i++)
            add_workload(script, i, 1);
        script_add(script, "SETPIXELSHADER 0; TEXTURESTAGESTATE 0 TEXTUREMAP=3\n" DEGENERATE_DRAW "flip 1\n");
    }
}

static enum player_status seek_to_frame_end(struct script *script, uint32_t frame)
{
    return player_seek(script->player, &(struct player_seek_target){.kind = PLAYER_FRAME_END, .frame = frame});
}

START_TEST(work_is_independent_of_isa_threads_and_seeks)
{
    struct script script = {0};
    add_mixed_frames(&script);
    script_start(&script);
    ck_assert_int_eq(seek_to_frame_end(&script, 1), PLAYER_REACHED);
    uint64_t expected = driver_get_frame_work(script.driver);

    struct hal_budget budget = {.limit_bytes = 24 << 20};
    for (enum hal_isa isa = HAL_ISA_BASELINE; isa <= HAL_ISA_AVX512 && hal_isa_is_supported(isa); isa++) {
        script.options.driver.device = (struct hal_device_params){.isa = isa, .threads = isa + 1, .budget = &budget};
        script.options.max_snapshot_bytes = 8 << 20;
        script_start(&script);
        ck_assert_int_eq(seek_to_frame_end(&script, 1), PLAYER_REACHED);
        ck_assert_uint_eq(driver_get_frame_work(script.driver), expected);

        ck_assert_int_eq(seek_to_frame_end(&script, 0), PLAYER_REACHED);
        for (;;) {
            player_add_bookmark(script.player);
            struct player_seek_target next = {.kind = PLAYER_RECORD,
                                              .record = driver_get_location(script.driver).record + 1};
            for (int i = 0; i < 2; i++) {
                ck_assert_int_eq(player_seek(script.player, &next), PLAYER_REACHED);
                if (i == 0)
                    ck_assert_int_eq(
                        player_seek(script.player,
                                    &(struct player_seek_target){.kind = PLAYER_RECORD, .record = next.record - 1}),
                        PLAYER_REACHED);
            }
            if (player_is_at_frame_end(script.player))
                break;
        }
        ck_assert_uint_eq(driver_get_frame_work(script.driver), expected);
    }
    script_free(&script);
}
END_TEST

#define NESTED_LOOPS \
    "defi i0, 255, 0, 0, 0\n rep i0\n rep i0\n rep i0\n rep i0\n add r0, r0, c0\n endrep\n endrep\n endrep\n endrep\n"

START_TEST(nested_loops_stop_at_the_limit)
{
    static const char *const shaders[] = {
        "CREATEPIXELSHADER 1 {\n ps_3_0\n" NESTED_LOOPS "mov oC0, r0\n }\n SETPIXELSHADER 1\n",
        "CREATEVERTEXSHADERFUNC 1 {\n vs_2_x\n" NESTED_LOOPS "mov oPos, r0\n }\n"
        "SETVERTEXSHADERFUNC 1; SETVERTEXSHADERDECL XYZ\n",
    };
    struct script script = {.options.driver.device.threads = 2};
    script_add(&script, "%s%s" DRAW "flip 1\n", preamble, shaders[_i]);
    script_start(&script);
    driver_set_max_work(script.driver, MAX_WORK / 4);
    ck_assert_int_eq(script_play(&script), PLAYER_FATAL);
    ck_assert_str_eq(script.message, "the frame's work exceeds the limit of 16M units; --max-work raises it");
    script_free(&script);
}
END_TEST

/* The frames end with a FLIP, or the last with the capture. */
START_TEST(the_limit_is_exact_and_applies_to_each_frame)
{
    struct script script = {.options.driver.device.threads = 2};
    script_add(&script, "%s" DRAW "flip\n" DRAW DRAW DRAW DRAW "%s", preamble, _i ? "flip\n" : "");
    script_start(&script);
    ck_assert_int_eq(seek_to_frame_end(&script, 1), PLAYER_REACHED);
    uint64_t work = driver_get_frame_work(script.driver);
    ck_assert_uint_gt(work, UINT64_C(4) * 256 * 256);

    for (unsigned excess = 0; excess < 2; excess++) {
        script_start(&script);
        driver_set_max_work(script.driver, work - excess);
        ck_assert_int_eq(player_play_frame(script.player), PLAYER_REACHED);
        ck_assert_int_eq(player_play_frame(script.player), excess ? PLAYER_FATAL : PLAYER_REACHED);
        ck_assert_str_eq(script.identifiers, excess ? "limit " : "");
    }
    script_free(&script);
}
END_TEST

static uint64_t measure_draw_work(const char *setup)
{
    struct script script = {0};
    script_add(&script, "%s%s" DRAW "flip\n" DRAW "flip\n", preamble, setup);
    script_start(&script);
    ck_assert_int_eq(seek_to_frame_end(&script, 1), PLAYER_REACHED);
    ck_assert_str_eq(script.identifiers, "");
    uint64_t work = driver_get_frame_work(script.driver);
    script_free(&script);
    return work;
}

#define TEXTURED "CLEAR; TEXTURESTAGESTATE 0 TEXTUREMAP=3 MAGFILTER=LINEAR MINFILTER=LINEAR\n"

START_TEST(pixel_cost_increases_with_loops_samples_and_anisotropy)
{
    ck_assert_uint_gt(measure_draw_work(LOOP_SHADER LOOP_COUNT(200)),
                      5 * measure_draw_work(LOOP_SHADER LOOP_COUNT(10)));
    ck_assert_uint_gt(measure_draw_work("surface 9 256 256 samples=4; SETRENDERTARGET2 0 9\n"),
                      2 * measure_draw_work(""));
    ck_assert_uint_gt(measure_draw_work(TEXTURED "TEXTURESTAGESTATE 0 MINFILTER=ANISOTROPIC MAXANISOTROPY=16\n"),
                      2 * measure_draw_work(TEXTURED));
}
END_TEST

/* 1,000 draws of 2^24 instances. Stream 1 has 3 instances' data, so the last instances are outside it if it is used. */
START_TEST(dry_run_checks_instances_without_iterating)
{
    struct script script = {.options.driver.dry_run = true};
    script_add(&script, "%s SETSTREAMSOURCEFREQ 0 0x41000000\n", preamble);
    if (_i)
        script_add(&script, "CREATEVERTEXSHADERDECL 1 { 0 0 FLOAT4 usage=POSITIONT; 1 0 FLOAT2 usage=COLOR }\n"
                            "SETVERTEXSHADERDECL 1; SETSTREAMSOURCE 1 5 24; SETSTREAMSOURCEFREQ 1 0x80000001\n");
    for (int i = 0; i < (_i ? 1 : 1000); i++)
        script_add(&script, DRAW);
    script_start(&script);
    driver_set_max_work(script.driver, MAX_WORK);
    ck_assert_int_eq(script_play(&script), PLAYER_END);
    ck_assert_str_eq(script.identifiers, _i ? "vertex-range " : "");
    script_free(&script);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_workload_is_rejected_above_limit, 0, COUNT(workloads));
    tcase_add_loop_test(tests, nested_loops_stop_at_the_limit, 0, 2);
    tcase_add_test(tests, work_is_independent_of_isa_threads_and_seeks);
    tcase_add_loop_test(tests, the_limit_is_exact_and_applies_to_each_frame, 0, 2);
    tcase_add_test(tests, pixel_cost_increases_with_loops_samples_and_anisotropy);
    tcase_add_loop_test(tests, dry_run_checks_instances_without_iterating, 0, 2);
}
