/* Copies, blits and mipmap generation. */
#include "hal/sampler/fixture.h"

#define assert_bytes(image, ...) \
    assert_image_bytes(image, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static void assert_image_bytes(struct hal_image image, const uint8_t *expected, size_t size)
{
    uint8_t bytes[64];
    ck_assert_uint_eq(hal_image_get_pitches(image, hal_image_get_box(image)).total_bytes, size);
    read_image(image, bytes);
    ck_assert_mem_eq(bytes, expected, size);
}

static struct hal_blit make_full_blit(struct hal_image dest, struct hal_image source)
{
    return (struct hal_blit){dest, source, hal_image_get_rect(dest), hal_image_get_rect(source)};
}

static struct hal_image make_l8_image(uint32_t width, uint32_t height, const char *bytes)
{
    return make_image("L8", width, height, bytes);
}

enum { IMAGE_SIZE = 400 };

/* The images are large enough for several threads. Bit 0 of the case index tiles the destination, and bit 1 the source.
 * Cases 4 and 5 copy within one image. */
START_TEST(copy_reads_original_source_pixels)
{
    static uint32_t before[2][IMAGE_SIZE][IMAGE_SIZE], after[IMAGE_SIZE][IMAGE_SIZE];
    fill_random_bytes(before, sizeof before);
    struct hal_image dest = make_image("A8R8G8B8", IMAGE_SIZE, IMAGE_SIZE, before[0]);
    struct hal_image source = _i < 4 ? make_image("A8R8G8B8", IMAGE_SIZE, IMAGE_SIZE, before[1]) : dest;
    if (_i & 1)
        convert_to_tiles(dest);
    if (_i & 2)
        convert_to_tiles(source);
    assert_ok(hal_image_copy(dest, -3, 9, 0, source, (struct hal_box){10, 2, 0, 1000, 380, 1}));

    read_image(dest, after);
    int mismatch_count = 0;
    for (int y = 0; y < IMAGE_SIZE; y++)
        for (int x = 0; x < IMAGE_SIZE; x++)
            mismatch_count += after[y][x] != (x < IMAGE_SIZE - 13 && y >= 9 && y < 389 ? before[_i < 4][y - 7][x + 13]
                                                                                       : before[0][y][x]);
    ck_assert_int_eq(mismatch_count, 0);
}
END_TEST

START_TEST(full_copy_is_independent_of_source)
{
    struct hal_image source = make_l8_image(2, 1, "\1\2"), dest = make_l8_image(2, 1, NULL);
    assert_ok(hal_image_copy(dest, 0, 0, 0, source, hal_image_get_box(source)));
    write_image(source, "\3\4");
    assert_bytes(dest, 1, 2);
}
END_TEST

START_TEST(compressed_copy_aligns_to_blocks)
{
    struct hal_image source = make_image("DXT1", 6, 2, "abcdefghijklmnop"), dest = make_image("DXT1", 6, 2, NULL);
    assert_ok(hal_image_copy(dest, 1, 1, 0, source, (struct hal_box){5, 1, 0, 1, 1, 1}));
    assert_bytes(dest, 'i', 'j', 'k', 'l', 'm', 'n', 'o', 'p', [15] = 0);
    ck_assert_int_eq(hal_image_copy(dest, 0, 0, 0, make_l8_image(1, 1, NULL), hal_image_get_box(dest)),
                     HAL_UNSUPPORTED);
}
END_TEST

START_TEST(point_stretch_samples_pixel_centers)
{
    struct hal_image source = make_l8_image(3, 2, "\1\2\3\4\5\6"), wide = make_l8_image(6, 1, NULL),
                     narrow = make_l8_image(2, 2, NULL);
    struct hal_blit blit = make_full_blit(wide, source);
    assert_ok(hal_blit(&blit));
    assert_bytes(wide, 4, 4, 5, 5, 6, 6);
    blit = make_full_blit(narrow, source);
    blit.mirror_x = true;
    assert_ok(hal_blit(&blit));
    assert_bytes(narrow, 3, 1, 6, 4);
    blit.mirror_y = true;
    assert_ok(hal_blit(&blit));
    assert_bytes(narrow, 6, 4, 3, 1);
}
END_TEST

START_TEST(linear_stretch_clamps_to_source_rect)
{
    struct hal_image source = make_l8_image(4, 1, "\xff\x00\x64\xff"), dest = make_l8_image(4, 1, NULL);
    assert_ok(hal_blit(&(struct hal_blit){dest, source, hal_image_get_rect(dest), {1, 0, 3, 1}, true}));
    assert_bytes(dest, 0, 25, 75, 100);

    float values[4];
    dest = make_image("R32F", 1, 4, NULL);
    source = make_image("R32F", 1, 2, (float[]){-8, 8});
    assert_ok(hal_blit(&(struct hal_blit){dest, source, hal_image_get_rect(dest), hal_image_get_rect(source), true}));
    read_image(dest, values);
    ck_assert_mem_eq(values, ((float[]){-8, -4, 4, 8}), sizeof values);
}
END_TEST

START_TEST(blit_clips_to_both_images)
{
    struct hal_image source = make_l8_image(2, 1, "\1\2"), dest = make_l8_image(6, 1, "\7\7\7\7\7\7");
    assert_ok(hal_blit(&(struct hal_blit){dest, source, {-1, 0, 7, 1}, {-1, 0, 3, 1}}));
    assert_bytes(dest, 7, 1, 1, 2, 2, 7);
    assert_ok(hal_blit(&(struct hal_blit){dest, source, {INT32_MIN, 0, INT32_MAX, 1}, {1, 0, 2, 1}, true}));
    assert_bytes(dest, 2, 2, 2, 2, 2, 2);
    struct hal_rect max_rect = {INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX};
    assert_ok(hal_blit(&(struct hal_blit){dest, source, max_rect, max_rect}));
    assert_bytes(dest, 1, 2, 2, 2, 2, 2);
}
END_TEST

START_TEST(overlapping_blit_reads_original_pixels)
{
    struct hal_image image = make_l8_image(1, 4, "\1\2\3\4");
    assert_ok(hal_blit(&(struct hal_blit){image, image, {0, 0, 1, 4}, {0, 0, 1, 4}, .mirror_y = true}));
    assert_bytes(image, 4, 3, 2, 1);
}
END_TEST

START_TEST(formats_are_converted)
{
    struct hal_image dest = make_image("R5G6B5", 1, 1, NULL);
    struct hal_blit blit = make_full_blit(dest, make_image("A8R8G8B8", 1, 1, &(uint32_t){0x00ff0307}));
    assert_ok(hal_blit(&blit));
    assert_bytes(dest, 0x21, 0xf8);
    blit = make_full_blit(dest, make_image("P8", 1, 1, "\1"));
    blit.palette.entries = (uint32_t[256]){0, 0x0000ff};
    assert_ok(hal_blit(&blit));
    assert_bytes(dest, 0x1f, 0);
    blit = make_full_blit(dest, make_image("UYVY", 2, 1, "\x80\x10\x80\xeb"));
    assert_ok(hal_blit(&blit));
    assert_bytes(dest, 0xff, 0xff);
}
END_TEST

/* Red and blue in BT.601 are (Y, U, V) = (82, 90, 240) and (41, 240, 110). */
START_TEST(yuv_is_encoded_with_mean_chroma)
{
    struct hal_image source = make_image("A8R8G8B8", 2, 2, (uint32_t[]){0x40ff0000, 0xff, 0x40ff0000, 0xff});
    static const struct {
        const char *format;
        uint8_t size, bytes[16];
    } cases[] = {
        {"YUY2", 8, {82, 165, 41, 175, 82, 165, 41, 175}},
        {"UYVY", 8, {165, 82, 175, 41, 165, 82, 175, 41}},
        {"NV12", 6, {82, 41, 82, 41, 165, 175}},
        {"YV12", 6, {82, 41, 82, 41, 175, 165}},
        {"AYUV", 16, {240, 90, 82, 0x40, 110, 240, 41, 0, 240, 90, 82, 0x40, 110, 240, 41, 0}},
        {"R8G8_B8G8", 8, {0, 128, 0, 128, 0, 128, 0, 128}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct hal_blit blit = make_full_blit(make_image(cases[i].format, 2, 2, NULL), source);
        assert_ok(hal_blit(&blit));
        assert_image_bytes(blit.dest, cases[i].bytes, cases[i].size);
    }
}
END_TEST

/* Each block holds the four colours and alphas that lie evenly between two representable endpoints. */
START_TEST(dxt_encodes_ramps_exactly)
{
    static const struct {
        const char *format;
        uint32_t ramp[4];
    } cases[] = {
        {"DXT1", {0xffff0000, 0xffaa0055, 0xff5500aa, 0xff0000ff}},
        {"DXT1", {0xff00ff00, 0xff008080, 0xff0000ff, 0}},
        {"DXT3", {0x00ff0000, 0x11aa0055, 0x885500aa, 0xff0000ff}},
        {"DXT5", {0x0aff0000, 0x14aa0055, 0x3c5500aa, 0x500000ff}},
        {"ATI1", {0xff0a0000, 0xff140000, 0xff3c0000, 0xff500000}},
        {"ATI2", {0xff0a46ff, 0xff1400ff, 0xff3c1eff, 0xff5028ff}},
    };
    enum { WIDTH = 70, HEIGHT = 70 };
    static uint32_t pixels[HEIGHT][WIDTH], decoded[HEIGHT][WIDTH];
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                pixels[y][x] = cases[i].ramp[(x + 2 * y + x / 4) % 4];
        struct hal_blit blit = make_full_blit(make_image(cases[i].format, WIDTH, HEIGHT, NULL),
                                              make_image("A8R8G8B8", WIDTH, HEIGHT, pixels));
        assert_ok(hal_blit(&blit));
        assert_ok(hal_image_read_argb(blit.dest, blit.dest_rect, 0, (struct hal_palette){0}, decoded[0], WIDTH));
        ck_assert_msg(!memcmp(decoded, pixels, sizeof pixels), "case %zu (%s) differs", i, cases[i].format);
    }
}
END_TEST

START_TEST(blit_to_part_of_block_keeps_other_pixels)
{
    struct hal_image dest = make_image("DXT1", 8, 4, (uint16_t[]){0xf800, 0, 0, 0, 0x1234, 0x4321, 0x5555, 0x5555});
    struct hal_image source = make_image("X8R8G8B8", 2, 1, (uint32_t[]){0xff, 0});
    assert_ok(hal_blit(
        &(struct hal_blit){dest, source, {3, 1, 5, 2}, {0, 0, 2, 1}, .source_key = &(struct hal_color_key){0, 0}}));
    assert_bytes(dest, 0, 0xf8, 0x1f, 0, 0, 0x40, 0, 0, 0x34, 0x12, 0x21, 0x43, 0x55, 0x55, 0x55, 0x55);
}
END_TEST

START_TEST(paletted_dest_takes_nearest_entry)
{
    struct hal_blit blit = make_full_blit(make_image("P8", 3, 1, NULL),
                                          make_image("X8R8G8B8", 3, 1, (uint32_t[]){0xe01010, 0x101010, 0x0000c0}));
    blit.dest_palette.entries = (uint32_t[256]){[1] = 0xff0000, [200] = 0xff};
    assert_ok(hal_blit(&blit));
    assert_bytes(blit.dest, 1, 0, 200);
    blit.dest = make_image("P2", 3, 1, NULL);
    assert_ok(hal_blit(&blit));
    assert_bytes(blit.dest, 0x40);
}
END_TEST

START_TEST(depth_and_stencil_are_converted)
{
    struct hal_image source = make_image("D24S8", 1, 1, &(uint32_t){0xfffffd5a});
    struct hal_blit blit = make_full_blit(make_image("S8D24", 1, 1, NULL), source);
    assert_ok(hal_blit(&blit));
    assert_bytes(blit.dest, 0xfd, 0xff, 0xff, 0x5a);
    blit = make_full_blit(source, make_image("D16", 1, 1, &(uint16_t){0x5555}));
    assert_ok(hal_blit(&blit));
    assert_bytes(source, 0x5a, 0x55, 0x55, 0x55);
    blit = make_full_blit(make_image("D16", 1, 1, NULL), make_image("X8R8G8B8", 1, 1, &(uint32_t){0x12ffff}));
    assert_ok(hal_blit(&blit));
    assert_bytes(blit.dest, 0x12, 0x12);
}
END_TEST

/* Case 1 transposes an image in place. */
START_TEST(large_blit_transposes_every_pixel)
{
    static uint16_t before[IMAGE_SIZE][IMAGE_SIZE], after[IMAGE_SIZE][IMAGE_SIZE];
    fill_random_bytes(before, sizeof before);
    struct hal_image source = make_image("R5G6B5", IMAGE_SIZE, IMAGE_SIZE, before);
    struct hal_image dest = _i ? source : make_image("R5G6B5", IMAGE_SIZE, IMAGE_SIZE, NULL);
    convert_to_tiles(source);
    assert_ok(hal_blit(&(struct hal_blit){dest, source, {0, 0, 390, 301}, {3, 5, 304, 395}, .transpose = true}));
    read_image(dest, after);
    int mismatch_count = 0;
    for (int y = 0; y < 301; y++)
        for (int x = 0; x < 390; x++)
            mismatch_count += after[y][x] != before[x + 5][y + 3];
    ck_assert_int_eq(mismatch_count, 0);
}
END_TEST

START_TEST(color_keys_mask_pixels)
{
    struct hal_image dest = make_l8_image(4, 1, "\5\6\7\10");
    struct hal_blit blit = make_full_blit(dest, make_l8_image(4, 1, "\1\2\3\4"));
    blit.source_key = &(struct hal_color_key){2, 2};
    blit.dest_key = &(struct hal_color_key){5, 7};
    assert_ok(hal_blit(&blit));
    assert_bytes(dest, 1, 6, 3, 8);
}
END_TEST

/* With pattern bits 11110000, source bits 11001100 and destination bits 10101010, the result is the index. */
START_TEST(every_rop_matches_truth_table)
{
    struct hal_blit blit = make_full_blit(make_l8_image(1, 1, NULL), make_l8_image(1, 1, "\xcc"));
    blit.use_rop = true;
    blit.pattern = make_l8_image(1, 1, "\xf0");
    for (unsigned rop = 0; rop < 256; rop++) {
        write_image(blit.dest, "\xaa");
        blit.rop = (uint8_t)rop;
        assert_ok(hal_blit(&blit));
        assert_bytes(blit.dest, rop);
    }
}
END_TEST

START_TEST(samples_are_resolved)
{
    struct hal_surface_params params = {.width = 1, .samples = 4};
    struct hal_image color = make_surface("A8R8G8B8", params), depth = make_surface("D16", params);
    write_image(color, (uint32_t[]){0xff000004, 0xff000008, 0xff00ff00, 0xff01ff00});
    write_image(depth, (uint16_t[]){1, 200, 300, 400});
    if (_i) {
        convert_to_tiles(color);
        convert_to_tiles(depth);
    }
    assert_hex(read_pixel_argb(color, 0, 0), 0xff008003);

    struct hal_blit blit = make_full_blit(make_image("A8R8G8B8", 1, 1, NULL), color);
    assert_ok(hal_blit(&blit));
    assert_bytes(blit.dest, 3, 0x80, 0, 0xff);
    blit = make_full_blit(make_image("D16", 1, 1, NULL), depth);
    assert_ok(hal_blit(&blit));
    assert_bytes(blit.dest, 1, 0);
    blit = make_full_blit(depth, blit.dest);
    assert_ok(hal_blit(&blit));
    assert_bytes(depth, 1, 0, 1, 0, 1, 0, 1, 0);

    float rgba[1][4];
    color = make_surface("R32F", params);
    write_image(color, (float[]){1, 2, 3, 10});
    assert_ok(hal_image_read_floats(color, hal_image_get_rect(color), HAL_RESOLVED, (struct hal_palette){0}, rgba, 1));
    ck_assert_float_eq(rgba[0][0], 4);
}
END_TEST

START_TEST(large_blit_resolves_and_mirrors_every_pixel)
{
    static uint8_t samples[2][IMAGE_SIZE][IMAGE_SIZE][4], after[IMAGE_SIZE][IMAGE_SIZE][4];
    struct hal_image source =
        make_surface("A8R8G8B8", (struct hal_surface_params){.width = IMAGE_SIZE, .height = IMAGE_SIZE, .samples = 2});
    struct hal_image dest = make_image("A8B8G8R8", IMAGE_SIZE, IMAGE_SIZE, NULL);
    fill_random_bytes(samples, sizeof samples);
    write_image(source, samples);
    convert_to_tiles(source);
    assert_ok(hal_blit(&(struct hal_blit){
        dest, source, {0, 0, IMAGE_SIZE - 3, IMAGE_SIZE - 5}, {3, 5, IMAGE_SIZE, IMAGE_SIZE}, .mirror_y = true}));

    read_image(dest, after);
    int mismatch_count = 0;
    for (int y = 0; y < IMAGE_SIZE - 5; y++)
        for (int x = 0; x < IMAGE_SIZE - 3; x++)
            mismatch_count +=
                after[y][x][0] !=
                (samples[0][IMAGE_SIZE - 1 - y][x + 3][2] + samples[1][IMAGE_SIZE - 1 - y][x + 3][2] + 1) / 2;
    ck_assert_int_eq(mismatch_count, 0);
}
END_TEST

START_TEST(mipmaps_average_each_level_into_the_next)
{
    struct hal_image top = make_surface("L8", (struct hal_surface_params){.width = 4, .height = 2, .levels = 3});
    struct hal_image second = {top.surface, 0, 1}, third = {top.surface, 0, 2};
    write_image(top, (uint8_t[]){0, 10, 100, 100, 20, 50, 200, 240});
    assert_ok(hal_image_generate_mipmaps(top, true));
    assert_bytes(second, 20, 160);
    assert_bytes(third, 90);
    assert_ok(hal_image_generate_mipmaps(top, false));
    assert_bytes(second, 50, 240);
}
END_TEST

START_TEST(volume_mipmaps_average_slices)
{
    struct hal_image top = make_surface(
        "L8", (struct hal_surface_params){HAL_SURFACE_VOLUME, .width = 2, .height = 2, .depth = 4, .levels = 3});
    struct hal_image second = {top.surface, 0, 1}, third = {top.surface, 0, 2};
    write_image(top, (uint8_t[]){0, 8, 16, 24, 32, 40, 48, 56, 100, 100, 100, 100, 200, 200, 200, 200});
    assert_ok(hal_image_generate_mipmaps(top, true));
    assert_bytes(second, 28, 150);
    assert_bytes(third, 89);
    assert_ok(hal_image_generate_mipmaps(top, false));
    assert_bytes(second, 56, 200);
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    tcase_add_loop_test(tests, copy_reads_original_source_pixels, 0, 6);
    tcase_add_test(tests, full_copy_is_independent_of_source);
    tcase_add_test(tests, compressed_copy_aligns_to_blocks);
    tcase_add_test(tests, point_stretch_samples_pixel_centers);
    tcase_add_test(tests, linear_stretch_clamps_to_source_rect);
    tcase_add_test(tests, blit_clips_to_both_images);
    tcase_add_test(tests, overlapping_blit_reads_original_pixels);
    tcase_add_test(tests, formats_are_converted);
    tcase_add_test(tests, yuv_is_encoded_with_mean_chroma);
    tcase_add_test(tests, dxt_encodes_ramps_exactly);
    tcase_add_test(tests, blit_to_part_of_block_keeps_other_pixels);
    tcase_add_test(tests, paletted_dest_takes_nearest_entry);
    tcase_add_test(tests, depth_and_stencil_are_converted);
    tcase_add_loop_test(tests, large_blit_transposes_every_pixel, 0, 2);
    tcase_add_test(tests, color_keys_mask_pixels);
    tcase_add_test(tests, every_rop_matches_truth_table);
    tcase_add_loop_test(tests, samples_are_resolved, 0, 2);
    tcase_add_test(tests, large_blit_resolves_and_mirrors_every_pixel);
    tcase_add_test(tests, mipmaps_average_each_level_into_the_next);
    tcase_add_test(tests, volume_mipmaps_average_slices);
}
