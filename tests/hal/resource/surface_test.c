/* Tests surface storage: box transfers, tiles, clones and the texture cache. */
#include "hal/sampler/fixture.h"

#include "format/tile_layout.h"
#include "texture_cache/decoded_texture.h"

enum { WIDTH = 136, HEIGHT = 68, MAX_IMAGE_BYTES = WIDTH * HEIGHT * 16 };

static uint8_t buffer_a[MAX_IMAGE_BYTES], buffer_b[MAX_IMAGE_BYTES];

static size_t get_image_bytes(struct hal_image image)
{
    return hal_image_get_pitches(image, hal_image_get_box(image)).total_bytes;
}

START_TEST(every_format_round_trips)
{
    for (size_t i = 0; hal_format_get_by_index(i); i++) {
        struct hal_image image = make_image(hal_format_get_by_index(i)->name, WIDTH, HEIGHT, NULL);
        ck_assert_uint_eq(get_image_bytes(image), WIDTH * HEIGHT * hal_format_get_by_index(i)->bits / 8);
        memset(buffer_a, 0, get_image_bytes(image));
        read_image(image, buffer_b);
        ck_assert(hal_image_is_unwritten(image) && !memcmp(buffer_a, buffer_b, get_image_bytes(image)));

        fill_random_bytes(buffer_a, get_image_bytes(image));
        write_image(image, buffer_a);
        read_image(image, buffer_b);
        ck_assert_msg(!memcmp(buffer_a, buffer_b, get_image_bytes(image)),
                      "%s: the bytes read differ from those written", hal_format_get_by_index(i)->name);
    }
}
END_TEST

static void read_colors(struct hal_image image, struct hal_rect rect, void *floats, uint32_t *argb)
{
    assert_ok(hal_image_read_floats(image, rect, 0, (struct hal_palette){0}, floats, WIDTH));
    assert_ok(hal_image_read_argb(image, rect, 0, (struct hal_palette){0}, argb, WIDTH));
}

START_TEST(tiled_storage_matches_linear)
{
    static uint32_t argb[2][WIDTH * HEIGHT];
    use_isa(_i);
    for (size_t i = 0; hal_format_get_by_index(i); i++) {
        struct hal_image rows = make_image(hal_format_get_by_index(i)->name, WIDTH, HEIGHT, NULL);
        if (!surface_is_renderable(rows.surface))
            continue;
        fill_random_bytes(buffer_a, get_image_bytes(rows));
        write_image(rows, buffer_a);
        struct hal_image tiled = clone_image(rows);
        convert_to_tiles(tiled);

        struct hal_box box = {8, 3, 0, 125, 63, 1};
        assert_ok(hal_image_write(rows, box, buffer_a, hal_image_get_pitches(rows, box)));
        assert_ok(hal_image_write(tiled, box, buffer_a, hal_image_get_pitches(rows, box)));
        struct hal_rect rect = {(int32_t)i % 2 * 5, (int32_t)i % 3, WIDTH, HEIGHT - 1};
        memcpy(buffer_b, buffer_a, sizeof buffer_a);
        read_colors(rows, rect, buffer_a, argb[0]);
        read_colors(tiled, rect, buffer_b, argb[1]);
        ck_assert_msg(!memcmp(buffer_a, buffer_b, sizeof buffer_a) && !memcmp(argb[0], argb[1], sizeof *argb),
                      "%s: tiled and linear colours differ", hal_format_get_by_index(i)->name);
    }
}
END_TEST

START_TEST(tiles_are_blocks_of_quads)
{
    use_isa(get_test_isa(_i));
    struct hal_image image = make_image("R5G6B5", WIDTH, HEIGHT, NULL);
    assert_ok(hal_image_fill(image, (struct hal_rect){64 + 7, 64 + 2, 64 + 8, 64 + 3}, 0x00ff0000));
    struct tiled_image tiles;
    ck_assert(surface_begin_drawing(image, &tiles));
    const uint32_t *tile = (const uint32_t *)get_tile_data(&tiles, 1, 1, 0);
    assert_hex(tile[0], 0xff000000);
    assert_hex(tile[device_get_lane_count(device) == 16 ? 16 + 3 * 4 + 1 : 2 * 64 + 3 * 4 + 1], 0xffff0000);
}
END_TEST

START_TEST(box_transfer_validates_pitches)
{
    struct hal_image image = make_surface("L8", (struct hal_surface_params){HAL_SURFACE_VOLUME, {0}, 3, 3, 3});
    const uint8_t bytes[] = {1, 2, 99, 3, 4, 99, 99, 5, 6, 99, 7, 8};
    const uint8_t expected[27] = {[13] = 1, 2, 0, 3, 4, [22] = 5, 6, 0, 7, 8};
    struct hal_box box = {1, 1, 1, 2, 2, 2};
    assert_ok(hal_image_write(image, box, bytes, (struct hal_pitches){3, 7, 12}));
    read_image(image, buffer_a);
    ck_assert_mem_eq(buffer_a, expected, sizeof expected);

    static const struct hal_pitches too_small[] = {{3, 7, 11}, {1, 7, 12}, {3, 4, 12}, {SIZE_MAX, SIZE_MAX, 12}};
    for (size_t i = 0; i < COUNT(too_small); i++)
        ck_assert_int_eq(hal_image_write(image, box, bytes, too_small[i]), HAL_BUFFER_TOO_SMALL);
    static const struct hal_box outside[] = {{2, 0, 0, 2, 1, 1}, {0, UINT32_MAX, 0, 1, 2, 1}, {0, 0, 3, 1, 1, 1}};
    for (size_t i = 0; i < COUNT(outside); i++)
        ck_assert_int_eq(hal_image_write(image, outside[i], bytes, (struct hal_pitches){3, 7, 12}), HAL_OUT_OF_BOUNDS);
    image.level = 1;
    ck_assert_int_eq(hal_image_read(image, box, buffer_a, (struct hal_pitches){3, 7, 12}), HAL_OUT_OF_BOUNDS);
}
END_TEST

START_TEST(separate_chroma_planes_have_half_the_pitch)
{
    struct hal_image image = make_image("YV12", 2, 2, NULL);
    const uint8_t bytes[21] = {1, 2, [8] = 3, 4, [16] = 5, [20] = 6}, expected[] = {1, 2, 3, 4, 5, 6};
    ck_assert_int_eq(hal_image_write(image, hal_image_get_box(image), bytes, (struct hal_pitches){8, 0, 20}),
                     HAL_BUFFER_TOO_SMALL);
    assert_ok(hal_image_write(image, hal_image_get_box(image), bytes, (struct hal_pitches){8, 0, 21}));
    read_image(image, buffer_a);
    ck_assert_mem_eq(buffer_a, expected, sizeof expected);
}
END_TEST

START_TEST(invalid_params_report_violated_rule)
{
    static const struct {
        enum hal_surface_kind kind;
        uint32_t width, height, depth, levels, samples;
        const char *expected_message;
    } cases[] = {
        {HAL_SURFACE_2D, 16385, 1, 1, 1, 1, "16,384"},
        {HAL_SURFACE_VOLUME, 1, 1, 2049, 1, 1, "2,048"},
        {HAL_SURFACE_2D, 1, 0, 1, 1, 1, "at least 1 (size 1x0x1"},
        {HAL_SURFACE_2D, 1, 1, 2, 1, 1, "depth"},
        {HAL_SURFACE_CUBE, 1, 2, 1, 1, 1, "square"},
        {HAL_SURFACE_2D, 1, 1, 1, 16, 1, "levels"},
        {HAL_SURFACE_2D, 1, 1, 1, 1, 3, "samples"},
        {HAL_SURFACE_VOLUME, 1, 1, 1, 1, 2, "multisampled"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct hal_surface_params params = {cases[i].kind,   *hal_format_find_by_name("L8"),
                                            cases[i].width,  cases[i].height,
                                            cases[i].depth,  cases[i].levels,
                                            cases[i].samples};
        char message[192];
        ck_assert_int_eq(hal_surface_validate_params(&params, message, sizeof message),
                         i < 2 ? HAL_LIMIT_EXCEEDED : HAL_INVALID_PARAMETER);
        ck_assert_ptr_nonnull(strstr(message, cases[i].expected_message));
        ck_assert_ptr_null(hal_surface_create(device, &params));
    }
}
END_TEST

START_TEST(clones_and_unwritten_images_use_no_memory)
{
    struct hal_image image = make_image("A8R8G8B8", WIDTH, HEIGHT, buffer_a);
    if (_i)
        convert_to_tiles(image);
    uint64_t before = budget.used_bytes;
    struct hal_image huge =
        make_surface("A32B32G32R32F", (struct hal_surface_params){HAL_SURFACE_CUBE, {0}, 16384, 16384});
    struct hal_image clone = clone_image(image);
    assert_hex(read_pixel_argb(huge, 16383, 16383), 0);
    ck_assert_uint_lt(budget.used_bytes - before, 2000);

    assert_ok(hal_image_fill(image, hal_image_get_rect(image), 1));
    assert_ok(hal_image_fill(clone, (struct hal_rect){0, 0, 1, 1}, 2));
    assert_hex(read_pixel_argb(image, 0, 0), 1);
    assert_hex(read_pixel_argb(clone, 0, 0), 2);
    assert_hex(read_pixel_argb(clone, 1, 0), 0);
}
END_TEST

static uint32_t get_texel(const struct decoded_texture *texels, int level, int layer, int x, int y)
{
    return texels->data[texels->origin[level] + layer * texels->layer_stride + y * texels->pitch + x];
}

static uint32_t read_first_texel(const struct hal_texture *texture)
{
    struct decoded_texture *texels = texture_cache_acquire(device, texture);
    uint32_t argb = get_texel(texels, 0, 0, 0, 0);
    hal_free(texels);
    return argb;
}

static void assert_texels_match(struct hal_image image, const struct decoded_texture *texels)
{
    struct hal_rect image_rect = hal_image_get_rect(image);
    uint32_t *argb = (uint32_t *)buffer_b;
    assert_ok(hal_image_read_argb(image, image_rect, 0, (struct hal_palette){0}, argb, image_rect.right));
    int mismatch_count = 0;
    for (int y = -1; y <= image_rect.bottom; y++)
        for (int x = -1; x <= image_rect.right; x++)
            mismatch_count += get_texel(texels, (int)image.level, (int)image.face, x, y) !=
                              argb[(y + image_rect.bottom) % image_rect.bottom * image_rect.right +
                                   (x + image_rect.right) % image_rect.right];
    ck_assert_int_eq(mismatch_count, 0);
}

START_TEST(texture_cache_tracks_writes)
{
    static const char *const formats[] = {"X8R8G8B8", "R5G6B5", "DXT5", "YUY2", "NV12", "P4"};
    struct hal_image image =
        make_surface(formats[_i], (struct hal_surface_params){HAL_SURFACE_CUBE, {0}, 70, 70, 1, 7});
    struct decoded_texture *retained = NULL;
    for (int step = 0; step < 100; step++) {
        image.face = get_random_below(2) * 5;
        image.level = get_random_below(2) * get_random_below(7);
        struct hal_box box = hal_image_get_box(image);
        if (get_random_below(3)) {
            box.x = get_random_below(box.width);
            box.y = get_random_below(box.height);
            box.width = 1 + get_random_below(box.width - box.x);
            box.height = 1 + get_random_below(box.height - box.y);
        }
        fill_random_bytes(buffer_a, hal_image_get_pitches(image, box).total_bytes);
        assert_ok(hal_image_write(image, box, buffer_a, hal_image_get_pitches(image, box)));
        if (!get_random_below(4))
            assert_ok(hal_image_fill(image, (struct hal_rect){0, 0, 3, 3}, get_random_below(UINT32_MAX)));

        struct decoded_texture *texels = texture_cache_acquire(device, &(struct hal_texture){image.surface});
        assert_texels_match(image, texels);
        assert_texels_match((struct hal_image){image.surface}, texels);
        hal_free(retained);
        retained = get_random_below(2) ? texels : NULL;
        if (!retained)
            hal_free(texels);
    }
    hal_free(retained);
}
END_TEST

START_TEST(retained_texels_are_immutable)
{
    struct hal_image image = make_image("A8R8G8B8", 1, 1, &(uint32_t){1});
    struct hal_texture texture = {image.surface};
    struct decoded_texture *old = texture_cache_acquire(device, &texture);
    struct hal_image clone = clone_image(image);
    write_image(image, &(uint32_t){2});
    assert_hex(read_first_texel(&texture), 2);
    assert_hex(get_texel(old, 0, 0, 0, 0), 1);
    assert_hex(read_first_texel(&(struct hal_texture){clone.surface}), 1);
    hal_free(old);

    struct tiled_image tiles;
    ck_assert(surface_begin_drawing(image, &tiles));
    tiles.data[0] = 3;
    assert_hex(read_first_texel(&texture), 3);
    assert_hex(read_first_texel(&(struct hal_texture){0}), 0xff000000);
}
END_TEST

START_TEST(texture_cache_tracks_palette_and_key)
{
    uint32_t entries[256] = {[7] = 0x20112233};
    struct hal_texture texture = {make_image("P8", 1, 1, &(uint8_t){7}).surface, .palette = {entries}};
    assert_hex(read_first_texel(&texture), 0xff112233);
    texture.palette.has_alpha = true;
    assert_hex(read_first_texel(&texture), 0x20112233);
    entries[7]++;
    assert_hex(read_first_texel(&texture), 0x20112234);

    static const struct {
        enum hal_key_mode mode;
        struct hal_color_key key;
        uint32_t argb;
    } cases[] = {{HAL_KEY_TRANSPARENT, {5, 7}, 0},
                 {HAL_KEY_TRANSPARENT, {8, 9}, 0x20112234},
                 {HAL_KEY_MASK, {7, 7}, 0xffffffff},
                 {HAL_KEY_MASK, {0, 6}, 0},
                 {HAL_KEY_NONE, {7, 7}, 0x20112234}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        texture.key_mode = cases[i].mode;
        texture.key = cases[i].key;
        assert_hex(read_first_texel(&texture), cases[i].argb);
    }

    /* Colour keys include alpha. */
    texture = (struct hal_texture){make_image("A1R5G5B5", 1, 1, &(uint16_t){0x801f}).surface, .key_mode = HAL_KEY_MASK,
                                   .key = {0x1f, 0x1f}};
    assert_hex(read_first_texel(&texture), 0);
    texture.key = (struct hal_color_key){0x801f, 0x801f};
    assert_hex(read_first_texel(&texture), 0xffffffff);
}
END_TEST

/* The fixture checks that nothing leaks. */
START_TEST(allocation_failures_are_handled)
{
    int failure_count = 0;
    for (uint64_t available_bytes = 0; available_bytes < 60000; available_bytes += 997) {
        use_isa(HAL_ISA_BEST);
        struct hal_image image = make_image("A8R8G8B8", 40, 40, buffer_a), clone = clone_image(image);
        struct hal_rect image_rect = hal_image_get_rect(image), corner = {0, 0, 9, 9};
        struct tiled_image tiles;
        budget.limit_bytes = budget.used_bytes + available_bytes;
        failure_count += hal_blit(&(struct hal_blit){image, image, image_rect, corner, true}) == HAL_OUT_OF_MEMORY;
        struct decoded_texture *texels = texture_cache_acquire(device, &(struct hal_texture){image.surface});
        failure_count += !texels + !surface_begin_drawing(image, &tiles);
        failure_count += hal_image_copy(image, 1, 1, 0, image, hal_image_get_box(image)) == HAL_OUT_OF_MEMORY;
        hal_free(texels);
        assert_hex(read_pixel_argb(clone, 0, 0), 0);
    }
    ck_assert_int_gt(failure_count, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    tcase_add_test(tests, every_format_round_trips);
    tcase_add_loop_test(tests, tiled_storage_matches_linear, HAL_ISA_BEST, HAL_ISA_BASELINE + 1);
    add_isa_test(tests, tiles_are_blocks_of_quads, 1);
    tcase_add_test(tests, box_transfer_validates_pitches);
    tcase_add_test(tests, separate_chroma_planes_have_half_the_pitch);
    tcase_add_test(tests, invalid_params_report_violated_rule);
    tcase_add_loop_test(tests, clones_and_unwritten_images_use_no_memory, 0, 2);
    tcase_add_loop_test(tests, texture_cache_tracks_writes, 0, 6);
    tcase_add_test(tests, retained_texels_are_immutable);
    tcase_add_test(tests, texture_cache_tracks_palette_and_key);
    tcase_add_test(tests, allocation_failures_are_handled);
}
