/* Tests the decoding of each format, and the bytes that fills write. */
#include "hal/sampler/fixture.h"

#include <math.h>

static const struct {
    const char *format;
    uint32_t words[4];
    float rgba[4];
} pixel_cases[] = {
    {"R8G8B8", {0x3366ff}, {0.2F, 0.4F, 1, 1}},
    {"A8R8G8B8", {0x993366ff}, {0.2F, 0.4F, 1, 0.6F}},
    {"X8R8G8B8", {0x993366ff}, {0.2F, 0.4F, 1, 1}},
    {"A8B8G8R8", {0x993366ff}, {1, 0.4F, 0.2F, 0.6F}},
    {"X8B8G8R8", {0x993366ff}, {1, 0.4F, 0.2F, 1}},
    {"R5G6B5", {3 << 11 | 21 << 5 | 31}, {25 / 255.F, 85 / 255.F, 1, 1}},
    {"X1R5G5B5", {31 << 10 | 16 << 5}, {1, 132 / 255.F, 0, 1}},
    {"A1R5G5B5", {31 << 10 | 16 << 5}, {1, 132 / 255.F, 0, 0}},
    {"A4R4G4B4", {0x936f}, {0.2F, 0.4F, 1, 0.6F}},
    {"X4R4G4B4", {0x936f}, {0.2F, 0.4F, 1, 1}},
    {"R3G3B2", {7 << 5 | 1 << 2 | 1}, {1, 36 / 255.F, 85 / 255.F, 1}},
    {"A8R3G3B2", {0x3300 | 7 << 2}, {0, 1, 0, 0.2F}},
    {"A8", {0x33}, {0, 0, 0, 0.2F}},
    {"A1", {0x80}, {0, 0, 0, 1}},
    {"NULL", {0x12345678}, {0, 0, 0, 1}},
    {"A2B10G10R10", {1U << 30 | 1023 << 20 | 341 << 10 | 1}, {1 / 1023.F, 1 / 3.F, 1, 1 / 3.F}},
    {"A2R10G10B10", {1U << 30 | 1023 << 20 | 341 << 10 | 1}, {1, 1 / 3.F, 1 / 1023.F, 1 / 3.F}},
    {"G16R16", {0x66663333}, {0.2F, 0.4F, 1, 1}},
    {"A16B16G16R16", {0x66663333, 0xcccc9999}, {0.2F, 0.4F, 0.6F, 0.8F}},
    {"R16F", {0xc500}, {-5, 1, 1, 1}},
    {"G16R16F", {0x7bff0200}, {0x1p-15F, 65504, 1, 1}},
    {"A16B16G16R16F", {0x40003c00, 0x34003800}, {1, 2, 0.5F, 0.25F}},
    {"R32F", {0xc0400000}, {-3, 1, 1, 1}},
    {"G32R32F", {0x3e800000, 0x40400000}, {0.25F, 3, 1, 1}},
    {"A32B32G32R32F", {0x3e800000, 0x40400000, 0, 0xbf800000}, {0.25F, 3, 0, -1}},
    {"L8", {0x33}, {0.2F, 0.2F, 0.2F, 1}},
    {"A8L8", {0x6633}, {0.2F, 0.2F, 0.2F, 0.4F}},
    {"A4L4", {0x63}, {0.2F, 0.2F, 0.2F, 0.4F}},
    {"L16", {0x3333}, {0.2F, 0.2F, 0.2F, 1}},
    {"P1", {0x80}, {0.2F, 0, 0, 0.4F}},
    {"P2", {0x80}, {0, 0.2F, 0, 0.6F}},
    {"P4", {0x21}, {0, 0.2F, 0, 0.6F}},
    {"P8", {1}, {0.2F, 0, 0, 0.4F}},
    {"A8P8", {0xcc01}, {0.2F, 0, 0, 0.8F}},
    {"V8U8", {0x807f}, {1, -1, 1, 1}},
    {"L6V5U5", {21 << 10 | 29 << 5 | 3}, {0.2F, -0.2F, 1 / 3.F, 1}},
    {"X8L8V8U8", {0x12cc01ff}, {-1 / 127.F, 1 / 127.F, 0.8F, 1}},
    {"Q8W8V8U8", {0x81ff007f}, {1, 0, -1 / 127.F, -1}},
    {"V16U16", {0x80007fff}, {1, -1, 1, 1}},
    {"W11V11U10", {0x401U << 21 | 341 << 10 | 511}, {1, 1 / 3.F, -1, 1}},
    {"A2W10V10U10", {2U << 30 | 0x201 << 20 | 73 << 10 | 511}, {1, 1 / 7.F, -1, 2 / 3.F}},
    {"Q16W16V16U16", {0x00007fff, 0x80017fff}, {1, 0, 1, -1}},
    {"CxV8U8", {0x007f}, {1, 0, 0, 1}},
    {"D16", {0x3333}, {0.2F, 0.2F, 0.2F, 0.2F}},
    {"D32", {0xcccccccc}, {0.8F, 0.8F, 0.8F, 0.8F}},
    {"INTZ", {0x333333ff}, {0.2F, 0.2F, 0.2F, 0.2F}},
    {"S8D24", {0xff333333}, {0.2F, 0.2F, 0.2F, 0.2F}},
    {"D32F_LOCKABLE", {0x3e800000}, {0.25F, 0.25F, 0.25F, 0.25F}},
};

START_TEST(pixels_decode_to_expected_colors)
{
    static const uint32_t entries[256] = {0, 0x66330000, 0x99003300};
    struct hal_image image = make_image(pixel_cases[_i].format, 1, 1, pixel_cases[_i].words);
    float rgba[1][4];
    assert_ok(hal_image_read_floats(image, hal_image_get_rect(image), 0, (struct hal_palette){entries, true}, rgba, 1));
    for (int c = 0; c < 4; c++)
        ck_assert_msg(fabsf(rgba[0][c] - pixel_cases[_i].rgba[c]) < 1e-6F, "%s channel %d is %g",
                      pixel_cases[_i].format, c, rgba[0][c]);
}
END_TEST

/* The top row's first four pixels. YUV is BT.601: (81, 90, 240) is red and (41, 240, 110) blue. */
static const struct {
    const char *format;
    uint32_t height;
    uint8_t bytes[16];
    uint32_t argb[4];
} block_cases[] = {
    {"DXT1", 4, {0x00, 0xf8, 0x1f, 0x00, 0xe4}, {0xffff0000, 0xff0000ff, 0xffaa0055, 0xff5500aa}},
    {"DXT1", 4, {0x1f, 0x00, 0x00, 0xf8, 0xe4}, {0xff0000ff, 0xffff0000, 0xff800080, 0}},
    {"DXT3", 4, {0x10, 0xf8, [8] = 0x1f, 0x00, 0x00, 0xf8, 0xe4}, {0x000000ff, 0x11ff0000, 0x885500aa, 0xffaa0055}},
    {"DXT5", 4, {70, 0, 0x88, 0x0e, [8] = 0xff, 0xff}, {0x46ffffff, 0x00ffffff, 0x3cffffff, 0x0affffff}},
    {"DXT5", 4, {0, 50, 0xaa, 0x0f, [8] = 0xff, 0xff}, {0x0affffff, 0x28ffffff, 0x00ffffff, 0xffffffff}},
    {"ATI1", 4, {70, 0, 0x88, 0x0e}, {0xff460000, 0xff000000, 0xff3c0000, 0xff0a0000}},
    {"ATI2", 4, {70, 0, 0x88, 0x0e, [8] = 0x11}, {0xff1146ff, 0xff1100ff, 0xff113cff, 0xff110aff}},
    {"UYVY", 1, {128, 16, 128, 235, 90, 81, 240, 81}, {0xff000000, 0xffffffff, 0xffff0000, 0xffff0000}},
    {"YUY2", 1, {16, 128, 235, 128, 81, 90, 81, 240}, {0xff000000, 0xffffffff, 0xffff0000, 0xffff0000}},
    {"R8G8_B8G8", 1, {1, 2, 3, 4, 5, 6, 7, 8}, {0xff040102, 0xff040302, 0xff080506, 0xff080706}},
    {"G8R8_G8B8", 1, {1, 2, 3, 4, 5, 6, 7, 8}, {0xff030201, 0xff030401, 0xff070605, 0xff070805}},
    {"AYUV",
     1,
     {240, 90, 81, 7, 110, 240, 41, 8, 128, 128, 16, 9, 128, 128, 235},
     {0x07ff0000, 0x080000ff, 0x09000000, 0xffffff}},
    {"NV12", 2, {16, 235, 81, 81, [8] = 128, 128, 90, 240}, {0xff000000, 0xffffffff, 0xffff0000, 0xffff0000}},
    {"NV21", 2, {16, 235, 81, 81, [8] = 128, 128, 240, 90}, {0xff000000, 0xffffffff, 0xffff0000, 0xffff0000}},
    {"YV12", 2, {16, 235, 81, 81, [8] = 128, 240, 128, 90}, {0xff000000, 0xffffffff, 0xffff0000, 0xffff0000}},
    {"I420", 2, {16, 235, 81, 81, [8] = 128, 90, 128, 240}, {0xff000000, 0xffffffff, 0xffff0000, 0xffff0000}},
};

START_TEST(blocks_decode_to_expected_colors)
{
    struct hal_image image = make_image(block_cases[_i].format, 4, block_cases[_i].height, block_cases[_i].bytes);
    for (int x = 0; x < 4; x++)
        assert_hex(read_pixel_argb(image, x, 0), block_cases[_i].argb[x]);
}
END_TEST

START_TEST(compressed_blocks_are_row_major)
{
    const uint8_t bytes[32] = {[24] = 0xff, 0xff, 0, 0, 0x55, 0x55, 0x51, 0x55};
    struct hal_image image = make_image("DXT1", 7, 7, bytes);
    for (int i = 0; i < 49; i++)
        assert_hex(read_pixel_argb(image, i % 7, i / 7), i == 6 * 7 + 5 ? 0xffffffff : 0xff000000);
}
END_TEST

/* The expected bytes after a fill with 0x80ff7f0f. */
static const struct {
    const char *format;
    uint32_t words[4];
} fill_cases[] = {
    {"R5G6B5", {0xfbe1fbe1}},
    {"A1R5G5B5", {0xfde1fde1}},
    {"A4R4G4B4", {0x8f708f70}},
    {"X8R8G8B8", {0x00ff7f0f, 0x00ff7f0f}},
    {"A8B8G8R8", {0x800f7fff, 0x800f7fff}},
    {"R8G8B8", {0x0fff7f0f, 0xff7f}},
    {"A2R10G10B10", {2U << 30 | 1020 << 20 | 508 << 10 | 60, 2U << 30 | 1020 << 20 | 508 << 10 | 60}},
    {"A8", {0x8080}},
    {"L8", {0x0f0f}},
    {"P8", {0x0f0f}},
    {"P4", {0xff}},
    {"A8L8", {0x7f0f7f0f}},
    {"V8U8", {0x7f0f7f0f}},
    {"G16R16", {0x7f7fffff, 0x7f7fffff}},
    {"A16B16G16R16", {0x7f7fffff, 0x80800f0f, 0x7f7fffff, 0x80800f0f}},
    {"G16R16F", {0x37f83c00, 0x37f83c00}},
    {"R32F", {0x3f800000, 0x3f800000}},
    {"UYVY", {0xff7fff0f}},
    {"R8G8_B8G8", {0xff7fff0f}},
    {"YUY2", {0x7fff0fff}},
    {"G8R8_G8B8", {0x7fff0fff}},
    {"AYUV", {0x80ff7f0f, 0x80ff7f0f}},
    {"NV12", {0xffffffff, 0x0f7f}},
    {"YV12", {0xffffffff, 0x7f0f}},
    {"DXT1", {0xfbe1}},
    {"DXT3", {0x88888888, 0x88888888, 0xfbe1}},
    {"DXT5", {0x80, 0, 0xfbe1}},
};

START_TEST(fill_converts_color_to_format)
{
    struct hal_image image = make_image(fill_cases[_i].format, 2, 1, NULL);
    uint32_t words[4] = {0};
    assert_ok(hal_image_fill(image, (struct hal_rect){-5, -5, 100, 100}, 0x80ff7f0f));
    read_image(image, words);
    for (int i = 0; i < 4; i++)
        assert_hex(words[i], fill_cases[_i].words[i]);
}
END_TEST

/* The expected values after filling only depth (0.5) or only stencil (3) over bytes of 0xaa. */
static const struct {
    const char *format;
    uint32_t after_depth, after_stencil;
} depth_fill_cases[] = {
    {"D16", 0x8000, 0xaaaa},           {"D32", 0x80000000, 0xaaaaaaaa},
    {"D15S1", 0x8000, 0xaaab},         {"S1D15", 0xc000, 0xaaaa},
    {"D24S8", 0x800000aa, 0xaaaaaa03}, {"S8D24", 0xaa800000, 0x03aaaaaa},
    {"D24X8", 0x800000aa, 0xaaaaaaaa}, {"D24X4S4", 0x800000aa, 0xaaaaaaa3},
    {"S8_LOCKABLE", 0xaa, 0x03},       {"X4S4D24", 0xaa800000, 0xa3aaaaaa},
    {"X8D24", 0xaa800000, 0xaaaaaaaa}, {"D32F_LOCKABLE", 0x3f000000, 0xaaaaaaaa},
};

START_TEST(depth_fill_preserves_other_bits)
{
    for (int variant = 0; variant < 4; variant++) {
        bool stencil = variant & 1;
        uint32_t word = 0;
        struct hal_image image = make_image(depth_fill_cases[_i].format, 1, 1, &(uint32_t){0xaaaaaaaa});
        if (variant & 2)
            convert_to_tiles(image);
        assert_ok(hal_image_fill_depth(image, hal_image_get_rect(image), stencil ? NULL : &(float){0.5F},
                                       stencil ? &(uint32_t){3} : NULL));
        read_image(image, &word);
        assert_hex(word, stencil ? depth_fill_cases[_i].after_stencil : depth_fill_cases[_i].after_depth);
    }
}
END_TEST

START_TEST(depth_is_clamped)
{
    static const struct {
        float depth;
        uint32_t word;
    } cases[] = {{-1, 0}, {NAN, 0}, {2, 0xffffff}, {INFINITY, 0xffffff}, {0x1.fffffep-1F, 0xfffffe}};
    struct hal_image image = make_image("D24S8", 1, 1, NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint32_t depth;
        uint8_t stencil;
        assert_ok(hal_image_fill_depth(image, hal_image_get_rect(image), &cases[i].depth, &(uint32_t){0x1234}));
        assert_ok(hal_image_read_depth(image, hal_image_get_rect(image), 0, &depth, &stencil, 1));
        assert_hex(depth, cases[i].word);
        assert_hex(stencil, 0x34);
    }
}
END_TEST

START_TEST(half_floats_round_to_nearest_even)
{
    const float values[] = {1 + 0x1p-11F, 1 + 0x3p-11F, 65519, 65520, -0x1p-24F, 0x1p-25F, 0x3p-25F, NAN};
    const uint16_t expected[] = {0x3c00, 0x3c02, 0x7bff, 0x7c00, 0x8001, 0, 2, 0x7e00};
    struct hal_image from = make_image("R32F", COUNT(values), 1, values),
                     to = make_image("R16F", COUNT(values), 1, NULL);
    uint16_t half_values[COUNT(values)];
    assert_ok(hal_blit(&(struct hal_blit){to, from, hal_image_get_rect(to), hal_image_get_rect(from)}));
    read_image(to, half_values);
    ck_assert_mem_eq(half_values, expected, sizeof half_values);
}
END_TEST

static const struct {
    enum hal_format_kind kind;
    unsigned bits;
    uint32_t masks[4];
    const char *name; /* NULL if invalid */
} mask_cases[] = {
    {HAL_FORMAT_RGB, 16, {0xf800, 0x7e0, 0x1f}, "R5G6B5"},
    {HAL_FORMAT_RGB, 32, {0xffff, 0xffff0000}, "G16R16"},
    {HAL_FORMAT_RGB, 8, {[3] = 0xff}, "A8"},
    {HAL_FORMAT_RGB, 16, {0x1f, 0x7e0, 0xf800}, "custom"},
    {HAL_FORMAT_LUMINANCE, 16, {0xff, [3] = 0xff00}, "A8L8"},
    {HAL_FORMAT_PALETTED, 4, {0}, "P4"},
    {HAL_FORMAT_PALETTED, 16, {[3] = 0xff00}, "A8P8"},
    {HAL_FORMAT_BUMP, 16, {0xff, 0xff00}, "V8U8"},
    {HAL_FORMAT_BUMP, 16, {0x1f, 0x3e0, 0xfc00}, "L6V5U5"},
    {HAL_FORMAT_DEPTH, 32, {0xffffff00, 0xff}, "D24S8"},
    {HAL_FORMAT_DEPTH, 32, {0, 0xff000000}, "S8D24"},
    {HAL_FORMAT_DEPTH, 24, {0}, "X8D24"},
    {HAL_FORMAT_DEPTH, 16, {0}, "D16"},
    {HAL_FORMAT_RGB, 16, {0xf801, 0x7e0, 0x1e}, NULL},
    {HAL_FORMAT_RGB, 16, {0xfc00, 0x7e0, 0x1f}, NULL},
    {HAL_FORMAT_RGB, 16, {0xff0000, 0xff00, 0xff}, NULL},
    {HAL_FORMAT_RGB, 12, {0xf00, 0xf0, 0xf}, NULL},
    {HAL_FORMAT_RGB, 32, {0}, NULL},
    {HAL_FORMAT_DEPTH, 32, {0xffff, 0xffff0000}, NULL},
};

START_TEST(masks_select_format)
{
    struct hal_format format;
    bool valid = hal_format_init_from_masks(mask_cases[_i].kind, mask_cases[_i].bits, mask_cases[_i].masks, &format);
    ck_assert_pstr_eq(valid ? format.name : NULL, mask_cases[_i].name);
}
END_TEST

START_TEST(every_d3dformat_is_in_table)
{
    static const uint32_t ranges[][2] = {{20, 36}, {40, 41}, {50, 52}, {60, 65}, {67, 67}, {70, 85}, {110, 118}};
    for (size_t i = 0; i < COUNT(ranges); i++)
        for (uint32_t code = ranges[i][0]; code <= ranges[i][1]; code++)
            ck_assert_msg(hal_format_find(code), "D3DFORMAT %u is not in the format table", code);
    ck_assert_ptr_null(hal_format_find(0));
    ck_assert_ptr_eq(hal_format_find(0x35545844), hal_format_find_by_name("dxt5"));
    ck_assert(hal_format_is_shadow_map(hal_format_find_by_name("D24S8")) &&
              !hal_format_is_shadow_map(hal_format_find_by_name("INTZ")));
    ck_assert(hal_format_has_alpha(hal_format_find_by_name("DXT1")) &&
              !hal_format_has_alpha(hal_format_find_by_name("YUY2")));
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    tcase_add_loop_test(tests, pixels_decode_to_expected_colors, 0, COUNT(pixel_cases));
    tcase_add_loop_test(tests, blocks_decode_to_expected_colors, 0, COUNT(block_cases));
    tcase_add_test(tests, compressed_blocks_are_row_major);
    tcase_add_loop_test(tests, fill_converts_color_to_format, 0, COUNT(fill_cases));
    tcase_add_loop_test(tests, depth_fill_preserves_other_bits, 0, COUNT(depth_fill_cases));
    tcase_add_test(tests, depth_is_clamped);
    tcase_add_test(tests, half_floats_round_to_nearest_even);
    tcase_add_loop_test(tests, masks_select_format, 0, COUNT(mask_cases));
    tcase_add_test(tests, every_d3dformat_is_in_table);
}
