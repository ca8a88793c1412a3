#include "image.h"
#include "program.h"

#include <stdio.h>

/* Red, then green with a white square that a stencil value marks, then blue with no FLIP. */
static const char three_frames[] = "surface 1 8 4; surface 2 8 4 D24S8; context 1 version=7 target=1 depth=2\n"
                                   "CLEAR color=0xffff0000; flip\n"
                                   "CLEAR color=0xff00ff00\n"
                                   "RENDERSTATE STENCILENABLE=TRUE STENCILPASS=INCR\n"
                                   "quad 0,0,2,2 0xff808080; quad 0,0,2,2; flip\n"
                                   "CLEAR color=0xff0000ff\n";

/* Runs dp2 with the text as in.dp2s and, assembled, as in.dp2. */
static struct shell_result run_with_capture(const char *text, const char *command)
{
    return run_shell("echo '%s' > in.dp2s && dp2 asm in.dp2s --plain -o in.dp2 && %s", text, command);
}

static uint32_t read_png_pixel(const char *path, uint32_t x, uint32_t y)
{
    struct image image = {0};
    ck_assert_msg(image_read_png(&image, path, &(struct dp2_error){0}), "cannot read %s", path);
    ck_assert(x < image.width && y < image.height);
    uint32_t pixel = image.pixels[y * image.width + x];
    image_free(&image);
    return pixel;
}

static const char *const save_commands[] = {
    "dp2 render in.dp2 -o 'new/my frames'",
    "dp2 render in.dp2s -o 'new/my frames' --threads 1",
    "gzip in.dp2 && dp2 render in.dp2.gz -o 'new/my frames/' --threads 5",
    "cat in.dp2 | dp2 render /dev/stdin -o 'new/my frames'",
    "dp2 bench in.dp2 --passes 1 -o 'new/my frames'",
};

START_TEST(every_frame_is_saved)
{
    struct shell_result result = run_with_capture(three_frames, save_commands[_i]);
    assert_status(result, 0);
    ck_assert_str_eq(result.err, "");
    ck_assert_str_eq(run_shell("ls -A new/*").out, "frame-0000.png\nframe-0001.png\nframe-0002.png\n");
    ck_assert_uint_eq(read_png_pixel("new/my frames/frame-0000.png", 7, 3), 0xFFFF0000);
    ck_assert_uint_eq(read_png_pixel("new/my frames/frame-0001.png", 1, 1), 0xFFFFFFFF);
    ck_assert_uint_eq(read_png_pixel("new/my frames/frame-0001.png", 2, 1), 0xFF00FF00);
    ck_assert_uint_eq(read_png_pixel("new/my frames/frame-0002.png", 0, 0), 0xFF0000FF);
}
END_TEST

static const struct {
    const char *options;
    uint32_t top_left_pixel;
} views[] = {
    {"--frames 1", 0xFFFFFFFF},
    {"--frames 1 --draw 0", 0xFF808080},
    {"--draw 1", 0xFFFFFFFF},
    {"--frames 1 --set zfunc=never", 0xFF00FF00},
    {"--frames 1 --draw 0 --buffer ALPHA", 0xFFFFFFFF},
};

START_TEST(options_select_the_frame_and_the_view)
{
    char command[128];
    snprintf(command, sizeof command, "dp2 render in.dp2 -o out %s && ls out", views[_i].options);
    ck_assert_str_eq(run_with_capture(three_frames, command).out, "frame-0001.png\n");
    ck_assert_uint_eq(read_png_pixel("out/frame-0001.png", 0, 0), views[_i].top_left_pixel);
}
END_TEST

#define TARGET "surface 1 8 4; context 1 version=8 target=1; CLEAR TARGET|COMPUTERECTS; "

#define UNPADDED_CLEAR TARGET "call; bytes { u32 42 1 0 0 0 }; ZRANGE 0 1"
#define PADDING_EXPLANATION "the call parses completely if the zero-rectangle CLEAR at offset 0 lacks"

static const struct {
    const char *text, *command;
    int status;
    const char *message;
} faults[] = {
    {three_frames, "dp2 render in.dp2 -o out --frames 1,3", 2, "in.dp2: there is no frame 3"},
    {three_frames, "dp2 render in.dp2 -o out --frames 3 --buffer depth", 2, "only 3 frames"},
    {three_frames, "dp2 render in.dp2 -o out --frames 0 --draw 0", 2, "draw 0"},
    {three_frames, "dp2 render in.dp2 -o out --draw 2", 2, "draw 2"},
    {three_frames, "dp2 render in.dp2 -o in.dp2s", 2, "Not a directory"},
    {three_frames, "truncate -s -4 in.dp2; dp2 render in.dp2 -o out", 0, "in.dp2: warning: "},
    {three_frames, "truncate -s -4 in.dp2; dp2 bench in.dp2", 0, "in.dp2: warning: "},
    {three_frames, "(gzip < in.dp2 | head -c -8; printf 12345678) > bad; dp2 render bad -o out", 2, "gzip"},
    {three_frames, "(gzip < in.dp2 | head -c -8; printf 12345678) > bad; dp2 bench bad", 2, "gzip"},
    {"dp2s 1", "head -c 99 /dev/zero > zeros; dp2 render zeros -o out", 2, "zeros: "},
    {"dp2s 1", "dp2 render in.dp2 -o out", 0, "the capture has no frames"},
    {"surface 1 8 4; flip 1", "dp2 bench in.dp2", 2, "nothing to time"},
    {TARGET "bytes { u8 200 0 1 0 }", "dp2 render in.dp2 -o out", 1, "frame 0, record 2, offset 36"},
    {UNPADDED_CLEAR, "dp2 render in.dp2 -o out", 1, PADDING_EXPLANATION},
    {UNPADDED_CLEAR, "dp2 bench in.dp2", 1, PADDING_EXPLANATION},
    {UNPADDED_CLEAR, "dp2 pixel in.dp2 --frame 0 --at 0,0", 1, PADDING_EXPLANATION},
    {UNPADDED_CLEAR, "dp2 trim in.dp2 --frames 0 -o out.dp2", 1, PADDING_EXPLANATION},
    {UNPADDED_CLEAR, "dp2 test in.dp2 >&2", 1, PADDING_EXPLANATION},
    {TARGET "flip 9", "dp2 render in.dp2 -o out", 1, "frame 0 has no image"},
    {TARGET "SETINDICES { 7; 8; 9 }", "dp2 render in.dp2 -o out", 0, "2 more of: [dead-handle]"},
    {TARGET "SETINDICES { 7; 8; 9 }", "dp2 bench in.dp2", 0, "2 more of: [dead-handle]"},

    {"surface 1 16385 1", "dp2 render in.dp2 -o out", 2, "16,384"},
    {"surface 1 1 1 kind=VOLUME depth=2049", "dp2 render in.dp2 -o out", 2, "2,048"},
    {"dp2s 1", "printf 'note\\1\\0\\0\\100' >> in.dp2; dp2 render in.dp2 -o out", 2, "1 GiB"},
    {"dp2s 1", "printf 'note\\0\\0\\0\\100' >> in.dp2; dp2 render in.dp2 -o out", 0, "warning: "},
    {"surface 1 4096 4096; context 1 version=8 target=1; quad 0,0,4096,4096",
     "dp2 render in.dp2 -o out --max-memory 32M", 2, "memory"},
    {"surface 1 16384 16384; flip 1", "dp2 render in.dp2 -o out --max-memory 512M", 2, "limit is 512 MiB"},
    {"surface 1 2048 2048 L8; flip 1", "dp2 render in.dp2 -o out --max-memory 32M", 2, "--max-memory"},
    {"buffer 2 12; " TARGET "SETVERTEXSHADER XYZ; SETSTREAMSOURCE 0 2 0; DRAWPRIMITIVE POINTLIST 0 0x1000001",
     "dp2 render in.dp2 -o out", 0, "[too-many-primitives]"},
};

START_TEST(faults_and_limits_give_their_status_and_cause)
{
    struct shell_result result = run_with_capture(faults[_i].text, faults[_i].command);
    assert_status(result, faults[_i].status);
    assert_contains(result.err, faults[_i].message);
}
END_TEST

START_TEST(bench_counts_frames_from_the_first_draw_and_ends_with_its_figures)
{
    struct shell_result result =
        run_with_capture("surface 1 8 4; flip 1; context 1 version=8 target=1; CLEAR; flip; CLEAR; flip",
                         "dp2 bench in.dp2 --passes 2 --threads 1 --isa baseline | sed -E 's/[0-9]+\\.[0-9]+/X/g'");
    ck_assert_str_eq(result.out, "isa=baseline threads=1\n"
                                 "frames=2 passes=2 fastest=X slowest=X cpu=X\n"
                                 "ms_per_frame=X first_pass_ms=X\n");
}
END_TEST

START_TEST(the_sample_has_no_diagnostics)
{
    struct shell_result result = run_shell("dp2 check \"$BUILD/sample.dp2\"");
    assert_status(result, 0);
    ck_assert_msg(!strchr(result.out, '['), "%s", result.out);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_frame_is_saved, save_commands);
    add_table_test(tests, options_select_the_frame_and_the_view, views);
    add_table_test(tests, faults_and_limits_give_their_status_and_cause, faults);
    tcase_add_test(tests, bench_counts_frames_from_the_first_draw_and_ends_with_its_figures);
    tcase_add_test(tests, the_sample_has_no_diagnostics);
}
