/* PNG files as input: their stored samples become texels, and no command writes over them. */
#include "image.h"
#include "program.h"

#include <png.h>

enum chunk { NO_CHUNK, GAMMA, SRGB, CHROMATICITIES, TRANSPARENCY };

/* Each file has 2x1 pixels. */
static const struct png_case {
    int color_type, bit_depth, interlace;
    enum chunk chunk;
    const char *row, *format, *expected_texels;
    uint32_t expected_first_pixel;
} cases[] = {
    {PNG_COLOR_TYPE_RGB, 8, 0, GAMMA, "\x80\x40\x20\1\2\3", "A8R8G8B8", "0xff804020 0xff010203", 0xff804020},
    {PNG_COLOR_TYPE_RGB, 8, 0, SRGB, "\x80\x40\x20\1\2\3", "A8R8G8B8", "0xff804020 0xff010203", 0xff804020},
    {PNG_COLOR_TYPE_RGB, 8, 1, CHROMATICITIES, "\x80\x40\x20\1\2\3", "A8R8G8B8", "0xff804020 0xff010203", 0xff804020},
    {PNG_COLOR_TYPE_RGB, 8, 0, TRANSPARENCY, "\x80\x40\x20\1\2\3", "A8R8G8B8", "0x00804020 0xff010203", 0x00804020},
    {PNG_COLOR_TYPE_RGBA, 8, 1, GAMMA, "\x80\x40\x20\0\1\2\3\4", "A8R8G8B8", "0x00804020 0x04010203", 0x00804020},
    {PNG_COLOR_TYPE_PALETTE, 4, 0, GAMMA, "\x01", "A8R8G8B8", "0xff804020 0xff010203", 0xff804020},
    {PNG_COLOR_TYPE_PALETTE, 8, 0, TRANSPARENCY, "\0\1", "A8R8G8B8", "0x00804020 0xff010203", 0x00804020},
    {PNG_COLOR_TYPE_GRAY, 2, 0, GAMMA, "\x60", "L8", "0x55 0xaa", 0xff555555},
    {PNG_COLOR_TYPE_GRAY, 8, 0, TRANSPARENCY, "\x80\x81", "A8L8", "0x0080 0xff81", 0x00808080},
    {PNG_COLOR_TYPE_GRAY, 16, 1, GAMMA, "\x12\xff\0\1", "L16", "0x12ff 0x0001", 0xff131313},
    {PNG_COLOR_TYPE_GA, 16, 0, NO_CHUNK, "\x12\xff\0\0\0\x81\xff\xff", "A8L8", "0x0013 0xff01", 0x00131313},
    {PNG_COLOR_TYPE_RGB, 16, 0, NO_CHUNK, "\x80\x40\0\0\xff\xff\0\x40\0\0\0\0", "A2R10G10B10", "0xe01003ff 0xc0100000",
     0xff8000ff},
    {PNG_COLOR_TYPE_RGBA, 16, 0, NO_CHUNK, "\1\2\3\4\5\6\0\0\x11\x12\x13\x14\x15\x16\x17\x18", "A16B16G16R16",
     "0x0102 0x0304 0x0506 0 0x1112 0x1314 0x1516 0x1718", 0x00010305},
};

static void write_png(const char *path, const struct png_case *test_case)
{
    FILE *out = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    ck_assert(out && info);
    png_init_io(png, out);
    png_set_IHDR(png, info, 2, 1, test_case->bit_depth, test_case->color_type, test_case->interlace, 0, 0);
    if (test_case->color_type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, (png_color[]){{0x80, 0x40, 0x20}, {1, 2, 3}}, 2);
    if (test_case->chunk == GAMMA || test_case->chunk == CHROMATICITIES)
        png_set_gAMA(png, info, 1.0);
    if (test_case->chunk == CHROMATICITIES)
        png_set_cHRM(png, info, 0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046);
    if (test_case->chunk == SRGB)
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    if (test_case->chunk == TRANSPARENCY)
        png_set_tRNS(png, info, (png_byte[]){0}, 1, &(png_color_16){0, 0x80, 0x40, 0x20, 0x80});
    png_write_info(png, info);
    png_write_image(png, (png_bytep[]){(png_bytep)test_case->row});
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    ck_assert_int_eq(fclose(out), 0);
}

START_TEST(texels_are_the_stored_samples)
{
    enter_temporary_directory();
    write_png("a.png", &cases[_i]);
    struct shell_result outcome =
        run_shell("echo 'surface 1 2 1 %s png=\"a.png\"' > actual.dp2s; echo 'surface 1 2 1 %s { %s }' > expected.dp2s;"
                  "diff <(dp2 disasm actual.dp2s) <(dp2 disasm expected.dp2s) >&2",
                  cases[_i].format, cases[_i].format, cases[_i].expected_texels);
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.err, "");

    struct image image = {0};
    ck_assert(image_read_png(&image, "a.png", &(struct dp2_error){0}));
    ck_assert_uint_eq(image.pixels[0], cases[_i].expected_first_pixel);
    image_free(&image);
}
END_TEST

/* a.png has 2x1 pixels. A text with no error is accepted. */
static const struct {
    const char *text, *expected_error;
} layouts[] = {
    {"surface 1 8 8 png=\"a.png\"", "line 1, column 19: expected a PNG of 8x8 pixels, found one of 2x1"},
    {"surface 1 1 png=\"a.png\"", "a PNG of 1x1 pixels, found one of 2x1"},
    {"surface 1 8 8 levels=2; data 1 level=1 png=\"a.png\"", "a PNG of 4x4 pixels, found one of 2x1"},
    {"surface 1 8 8; data 1 x=7 png=\"a.png\"", "a PNG of at most 1x8 pixels, found one of 2x1"},
    {"shot 8 8 png=\"a.png\"", "a PNG of 8x8 pixels, found one of 2x1"},
    {"surface 1 levels=2 png=\"a.png\"", "face 0, level 1 is missing"},
    {"surface 1 levels=2 png=\"a.png\"; free 1", "face 0, level 1 is missing"},
    {"surface 1 levels=2 png=\"a.png\"; surface 1 2 2", "face 0, level 1 is missing"},
    {"surface 1 kind=CUBE png=\"a.png\"; data 1 face=1 png=\"a.png\"", "face 2, level 0 is missing"},
    {"surface 1 kind=VOLUME depth=2 png=\"a.png\"", "expected 16 bytes for 2x1x2 pixels"},
    {"surface 1 8 8; data 1 x=6 png=\"a.png\"; data 1 2 1 png=\"a.png\""},
    {"surface 1 levels=2 png=\"a.png\"; data 1 level=1 { 0 }"},
    {"surface 1 levels=2 png=\"a.png\"; view 2 1 level=1; data 2 { 0 }"},
    {"surface 1 levels=2 png=\"a.png\"; property 1 AUTO_MIPMAPS 1"},
    {"surface 1 levels=2 png=\"a.png\"; context 1 9; GENERATEMIPSUBLEVELS 1 LINEAR"},
    {"surface 1 levels=2 png=\"a.png\"; context 1 9; BLT source=1 dest=1 dest_level=1"},
    {"surface 1 levels=2 png=\"a.png\"; context 1 9; TEXBLT dest=1 source=2"},
};

START_TEST(a_png_must_fill_its_surface)
{
    enter_temporary_directory();
    write_png("a.png", &cases[0]);
    struct shell_result outcome = run_shell("echo '%s' > a.dp2s; dp2 asm a.dp2s -o a.dp2", layouts[_i].text);
    assert_status(outcome, layouts[_i].expected_error ? 2 : 0);
    if (layouts[_i].expected_error)
        assert_contains(outcome.err, layouts[_i].expected_error);
}
END_TEST

static void write_textured_capture(void)
{
    assert_status(run_shell("mkdir in out; cat > in/a.dp2s <<'END'\n"
                            "surface 1 4 4; context 1 9 1; CLEAR; flip\n"
                            "CREATEPIXELSHADER 1 { ps_1_1 ; a \" in a comment\n mov r0, v0 }\n"
                            "surface 2 PNG = \"frame-0001.png\"; CLEAR; flip\n"
                            "END\n"
                            "ln -s ../in/frame-0001.png out/frame-0001.png"),
                  0);
    write_png("in/frame-0001.png", &cases[0]);
    assert_status(run_shell("cp in/frame-0001.png original.png"), 0);
}

static const char *const overwriting_commands[] = {
    "render in/a.dp2s -o in",
    "render in/a.dp2s -o out",
    "render in/a.dp2s -o out --frames 1 --overlay overdraw",
    "bench in/a.dp2s -o in",
    "asm in/a.dp2s -o in/frame-0001.png",
    "asm in/a.dp2s -o out/frame-0001.png",
    "disasm in/a.dp2s -o in/frame-0001.png",
    "trim in/a.dp2s --frames 0 -o in/frame-0001.png",
    "reduce in/a.dp2s -o in/frame-0001.png --at 0,0",
};

START_TEST(an_input_png_is_never_overwritten)
{
    write_textured_capture();
    struct shell_result outcome = run_shell("dp2 %s", overwriting_commands[_i]);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "frame-0001.png is the ");
    outcome = run_shell("cmp original.png in/frame-0001.png && ls -A in out");
    ck_assert_str_eq(outcome.out, "in:\na.dp2s\nframe-0001.png\n\nout:\nframe-0001.png\n");
}
END_TEST

START_TEST(other_frames_can_be_written_beside_an_input_png)
{
    write_textured_capture();
    assert_status(run_shell("dp2 render in/a.dp2s -o in --frames 0 && dp2 render in/a.dp2s -o in --frames 0"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, texels_are_the_stored_samples, cases);
    add_table_test(tests, a_png_must_fill_its_surface, layouts);
    add_table_test(tests, an_input_png_is_never_overwritten, overwriting_commands);
    tcase_add_test(tests, other_frames_can_be_written_beside_an_input_png);
}
