/* What dp2 test and dp2 diff compare, and the draw and pixel that they report. */
#include "tools/scenes.h"

#define TARGETS_9 "surface 1 16 16\nsurface 2 16 16 D24S8\ncontext 1 version=9 target=1 depth=2\nCLEAR\n"
#define SHADER(constant, outputs) \
    "CREATEPIXELSHADER 1 {\nps_2_0\ndef c0, " constant "\nmov r0, c0\n" outputs "\n}\nSETPIXELSHADER 1\n"
#define FLOAT_SCENE "surface 1 4 4 A16B16G16R16F; context 1 9 1\n" SHADER("@, 8, 0, 1", "mov oC0, r0") "quad 0,0,4,4\n"

/* Writes `scene` with each @ replaced by `before` as old.dp2s, and by `after` as new.dp2s. The corpus c has the goldens
 * of the first and the capture of the second. */
static void prepare_change(const char *scene, const char *before, const char *after)
{
    write_file("scene", scene);
    struct shell_result outcome =
        run_shell("mkdir c; sed 's/@/%s/g' scene > old.dp2s; sed 's/@/%s/g' scene > new.dp2s; "
                  "cp old.dp2s c/a.dp2s; dp2 test c --update >&2 && dp2 test c >&2 && "
                  "cp new.dp2s c/a.dp2s",
                  before, after);
    assert_status(outcome, 0);
}

static const struct {
    const char *scene, *before, *after, *expected_message;
} hidden_changes[] = {
    {FLOAT_SCENE, "8", "4", "surface 1, color: 16 pixels differ, by up to 1020; at 0,0"},
    {"surface 1 1 1 A2R10G10B10 { @ }; flip 1", "0x200", "0x201", "surface 1, color: 1 pixel differs, by up to 0.249"},
    {"surface 1 1 1 G16R16 { @ }; flip 1", "0x8000", "0x8001", "surface 1, color: 1 pixel differs, by up to 0.00389"},
    {"surface 1 1 1 R32F { @ }; flip 1", "0", "0x7fc00000", "surface 1, color: 1 pixel differs, by up to inf"},
    {"surface 1 1 1 R32F { @ }; flip 1", "0", "0x80000000", "surface 1, color: 1 pixel differs, by up to 0;"},
    {"surface 1 1 1; surface 2 1 1 D32 { @ }; context 1 9 1 2; flip 1", "0", "1", "surface 2, depth: 1 pixel"},
    {"surface 1 1 1; surface 2 1 1 D32F_LOCKABLE { @ }; context 1 9 1 2; flip 1", "0x3f000000", "0x3f000001",
     "surface 2, depth: 1 pixel"},
    {"surface 1 4 4 samples=4; context 1 9 1; CLEAR; RENDERSTATE MULTISAMPLEMASK=@; quad 0,0,4,4", "2", "4",
     "surface 1 sample 1, color: 16 pixels"},
    {TARGETS_9 "surface 3 8 8; SETRENDERTARGET 3 0; quad 1,2,3,4 @; SETRENDERTARGET 1 2; flip 1", GREEN, OFF_GREEN,
     "surface 3, color: 4 pixels differ, by up to 3; at 1,2"},
    {TARGETS_9 "surface 3 8 8; SETRENDERTARGET 3 0; quad 1,2,3,4 @; SETRENDERTARGET 1 2; free 3; flip 1", GREEN,
     OFF_GREEN, "surface 3, color: 4 pixels"},
    {TARGETS_9 "surface 3 8 8; COLORFILL 3 0,0,1,1 1; surface 3 8 8; COLORFILL 3 0,0,1,1 @; surface 3 8 8; flip 1", "1",
     "2", "surface 3 instance 1, color: 1 pixel"},
    {TARGETS_9 "surface 3 8 8 kind=CUBE levels=2; view 4 3 face=2 level=1; SETRENDERTARGET 4 0; quad 0,0,2,2 @; flip 1",
     GREEN, OFF_GREEN, "surface 3 face 2 level 1, color: 4 pixels"},
    {TARGETS_9 "surface 3 16 16; SETRENDERTARGET2 1 3\n" SHADER(
         "@, 0, 0, 1", "mov oC1, r0\nmov r0.x, r0.y\nmov oC0, r0") "quad 0,0,2,2; flip 1",
     "1", "0", "surface 3, color: 4 pixels differ, by up to 255"},
    {TARGETS_9 "quad 0,0,2,2 z=@; SETRENDERTARGET 1 0; flip 1", "0.25", "0.5", "surface 2, depth: 4 pixels"},
    {TARGETS_9 "surface 3 1 1 kind=VOLUME depth=2 { 0 @ }; flip 1", "1", "2", "surface 3"},
    {TARGETS_9 "surface 3 1 1 { @ }; free 3; flip 1", "1", "2", "surface 3"},
};

START_TEST(any_change_to_a_written_surface_fails)
{
    const char *message = hidden_changes[_i].expected_message;
    prepare_change(hidden_changes[_i].scene, hidden_changes[_i].before, hidden_changes[_i].after);
    expect_run(1, "dp2 test c", message);
    expect_run(1, "echo 'ignore = stencil' > c/a.dp2s.settings; dp2 test c", message);
    expect_run(1, "dp2 diff --pictures old.dp2s new.dp2s | sed -E 's/(color|depth) +/\\1: /'", message);
    expect_run(0, "dp2 test c --update && dp2 test c", "1 updated", "1 passed");
}

START_TEST(tolerance_applies_to_unclamped_values)
{
    /* 8 and 8.0625 are 15.9 steps of 1/255 apart. */
    prepare_change(FLOAT_SCENE, "8", "8.0625");
    expect_run(1, "dp2 test c --depth-tolerance 1", "expected (8, 8, 0), actual (8.0625, 8, 0)");
    expect_run(1, "dp2 test c --tolerance 15", "by up to 15.9375");
    expect_run(0, "dp2 test c --tolerance 16 && dp2 diff --pictures old.dp2s new.dp2s --tolerance 16", "1 passed");
}

START_TEST(nan_exceeds_every_tolerance)
{
    prepare_change("surface 1 1 1 R32F { @ }; flip 1", "0", "0x7fc00000");
    expect_run(1, "dp2 test c --tolerance 255", "actual (nan,");
}

START_TEST(report_shows_an_offscreen_surface_and_store_omits_uploads)
{
    prepare_change(TARGETS_9 "surface 4 2 1 { 1 2 }; surface 3 8 4; COLORFILL 3 0,0,1,1 @; flip 1", "1", "2");
    expect_run(1, "dp2 test c --report report", "surface 3, color");
    expect_run(0, "od -An -tu1 -j16 -N8 $(ls report/pictures/* | head -1) | xargs", "0 0 0 8 0 0 0 4\n");
    expect_run(0, "grep -c '^surface 4 bits=[0-9a-f]*$' c/a.dp2s.golden; dp2 test c --tolerance 1", "1\n1 passed");
}

START_TEST(format_1_golden_detects_a_float_change_and_is_converted)
{
    prepare_change(FLOAT_SCENE, "8", "4");
    run_shell("sed -i '1s/ 2/ 1/; /^surface/d' c/a.dp2s.golden");
    expect_run(1, "dp2 test c --depth-tolerance 1", "differs only in bits");
    expect_run(0, "cp old.dp2s c/a.dp2s; dp2 test c && dp2 test c --update && grep -c ^surface c/a.dp2s.golden",
               "1 passed", "golden format 1 is now 2", "\n1\n");
}

static const char *const depth_formats[] = {"D24S8", "D16"};

START_TEST(format_1_golden_detects_a_float_change_beside_an_ignored_depth_change)
{
    char scene[160];
    snprintf(scene, sizeof scene,
             "surface 1 1 1 R32F { 0x41000000 }; surface 2 2 2 %s; context 1 9 1 2; "
             "CLEAR ZBUFFER depth=@ { 0,0,1,1 }; flip 1",
             depth_formats[_i]);
    prepare_change(scene, "0.25", "0.5");
    run_shell("sed -i '1s/ 2/ 1/; /^surface/d' c/a.dp2s.golden; echo 'ignore = depth' > c/a.dp2s.settings");
    expect_run(0, "dp2 test c", "1 passed");
    expect_run(1, "sed -i s/0x41/0x42/ c/a.dp2s; dp2 test c", "differs only in bits");
}

START_TEST(recorded_float_surface_is_compared_unclamped)
{
    write_file("a.dp2s", "surface 1 1 1 R32F { 0x41000000 }; peek 1 { 0x40800000 }");
    expect_run(1, "dp2 diff --recorded a.dp2s", "by up to 1020");
    expect_run(1, "echo 'ignore = color' > a.dp2s.settings; dp2 test a.dp2s --recorded", "no recorded frames");
}

START_TEST(frames_without_a_recorded_image_are_reported)
{
    write_file("a.dp2s", "surface 1 1 1; flip 1; flip 1; shot 1 1 { 0 }; flip 1");
    expect_run(0, "dp2 test a.dp2s --recorded", "of 3 frames, the capture has a recorded image only for frame 1");
}

START_TEST(extra_frames_of_another_renderer_fail)
{
    write_file("a.dp2s", TWO_FRAMES);
    expect_run(1, "dp2 render a.dp2s -o theirs/a; cp theirs/a/frame-000{0,5}.png; dp2 test a.dp2s --against theirs",
               "has extra frame 5; the capture has 2 frames");
    expect_run(0, "echo 'frames = 0' > a.dp2s.settings; dp2 test a.dp2s --against theirs", "1 passed");
}

static const struct {
    const char *scene, *before, *after, *options, *expected_message, *expected_command;
} attributions[] = {
    /* The first pixel that differs belongs to a later draw. */
    {TARGETS_9 "quad 8,8,10,10 @; quad 0,0,2,2 @", GREEN, OFF_GREEN, "", "at 0,0", "--frame 0 --draw 0 --at 8,8\n"},
    /* A later draw overwrites part of the first. */
    {TARGETS_9 "quad 0,0,4,1 @; quad 0,0,2,2 @", GREEN, OFF_GREEN, "", "at 0,0", "--draw 0 --at 2,0\n"},
    /* A clear erases the first change. */
    {TARGETS_9 "quad 0,0,2,2 @; CLEAR; quad 4,4,6,6 @", GREEN, OFF_GREEN, "", "draw 1 is", "--draw 1 --at 4,4\n"},
    {TARGETS_9 "quad 0,0,1,1; surface 3 8 8; SETRENDERTARGET 3 0; quad 1,2,3,4 @; flip 1", GREEN, OFF_GREEN, "",
     "surface 3", "--draw 1 --at 1,2\n"},
    /* The first change is within the tolerance. */
    {TARGETS_9 "quad 0,0,8,8 0xff00000@; quad 0,0,2,2 0xff0000@0", "1", "2", "--tolerance 1",
     "no draw can be named with certainty", "--frame 0 --at 0,0\n"},
    {TARGETS_9 "data 1 1 1 { @ }; quad 0,0,2,2 z=2", "1", "2", "", "no draw can be named with certainty",
     "--frame 0 --at 0,0\n"},
    {TARGETS_9 "quad 0,0,1,1 0xff00000@; quad 5,6,7,8 0xff0000@0", "1", "2", "", "the largest difference is at 5,6",
     "--draw 0 --at 0,0\n"},
};

START_TEST(suggested_pixel_belongs_to_the_named_draw)
{
    char command[64];
    snprintf(command, sizeof command, "dp2 test c %s", attributions[_i].options);
    prepare_change(attributions[_i].scene, attributions[_i].before, attributions[_i].after);
    expect_run(1, command, attributions[_i].expected_message, attributions[_i].expected_command);
}

START_TEST(update_refreshes_draw_hashes_of_an_unchanged_frame)
{
    prepare_change(TARGETS_9 "quad 0,0,2,2 @; quad 4,4,6,6 0xff111111; quad 0,0,2,2", GREEN, OFF_GREEN);
    expect_run(0, "dp2 test c --update", "draw hashes changed in frame 0");
    expect_run(1, "sed -i s/111111/222222/ c/a.dp2s; dp2 test c", "--draw 1 --at 4,4\n");
}

START_TEST(failed_check_suggests_a_draw_that_covers_its_pixel)
{
    write_file("a.dp2s", TARGETS_9 "quad 4,4,6,6; quad 0,0,1,1; expect color 5,5 1; expect color 9,9 1\n"
                                   "peek 1 1 1 row_pitch=4 x=4 y=5 { 1 }");
    expect_run(1, "dp2 test a.dp2s --recorded", "--draw 0 --at 5,5\n", "--frame 0 --at 9,9\n", "--draw 0 --at 4,5\n");
}

START_TEST(failed_expectation_shows_the_warning_in_every_report)
{
    write_file("a.dp2s", TARGETS_9 "DRAWPRIMITIVE TRIANGLELIST 0 1\nexpect color 5,5 0xffff0000\n");
    expect_run(1, "dp2 test a.dp2s --junit junit.xml --report report", "a.dp2s:6: colour at", "a.dp2s:5: warning: ");
    expect_run(0, "grep -l 'a.dp2s:5: warning: ' junit.xml report/index.html | wc -l", "2\n");
}

void add_tests(TCase *tests)
{
    add_table_test(tests, any_change_to_a_written_surface_fails, hidden_changes);
    tcase_add_test(tests, tolerance_applies_to_unclamped_values);
    tcase_add_test(tests, nan_exceeds_every_tolerance);
    tcase_add_test(tests, report_shows_an_offscreen_surface_and_store_omits_uploads);
    tcase_add_test(tests, format_1_golden_detects_a_float_change_and_is_converted);
    add_table_test(tests, format_1_golden_detects_a_float_change_beside_an_ignored_depth_change, depth_formats);
    tcase_add_test(tests, recorded_float_surface_is_compared_unclamped);
    tcase_add_test(tests, frames_without_a_recorded_image_are_reported);
    tcase_add_test(tests, extra_frames_of_another_renderer_fail);
    add_table_test(tests, suggested_pixel_belongs_to_the_named_draw, attributions);
    tcase_add_test(tests, update_refreshes_draw_hashes_of_an_unchanged_frame);
    tcase_add_test(tests, failed_expectation_shows_the_warning_in_every_report);
    tcase_add_test(tests, failed_check_suggests_a_draw_that_covers_its_pixel);
}
