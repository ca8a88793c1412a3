#include "image.h"
#include "png_queue.h"
#include "program.h"

#include <stdlib.h>

static struct image create_test_image(uint32_t number)
{
    struct image image = {0};
    ck_assert(image_resize(&image, 5 + number, 3));
    for (uint32_t i = 0; i < image.width * image.height; i++)
        image.pixels[i] = (i + number) * 0x9E3779B1u;
    return image;
}

static struct dp2_error error;

START_TEST(queued_images_round_trip_without_alpha)
{
    enum { IMAGE_COUNT = 20 };
    enter_temporary_directory();
    char path[32];
    struct png_queue *queue = png_queue_create(1 + _i, 500);
    for (uint32_t number = 0; number < IMAGE_COUNT; number++) {
        struct image image = create_test_image(number);
        snprintf(path, sizeof path, "%u.png", number);
        ck_assert(png_queue_add(queue, &image, path));
    }
    ck_assert(png_queue_finish(queue, &error));

    struct image read = {0};
    for (uint32_t number = 0; number < IMAGE_COUNT; number++) {
        struct image expected = create_test_image(number);
        snprintf(path, sizeof path, "%u.png", number);
        ck_assert(image_read_png(&read, path, &error) && read.width == expected.width &&
                  read.height == expected.height);
        for (uint32_t i = 0; i < read.width * read.height; i++)
            ck_assert_uint_eq(read.pixels[i], expected.pixels[i] | 0xFF000000);
        image_free(&expected);
    }
    run_shell("truncate -s 60 0.png");
    ck_assert(!image_read_png(&read, "0.png", &error) && error.status == DP2_STATUS_INVALID);
    image_free(&read);
}
END_TEST

/* Noise does not compress, so this takes several chunks. */
START_TEST(a_large_image_round_trips)
{
    enter_temporary_directory();
    struct image image = {0}, read = {0};
    unsigned short seed[3] = {0};
    ck_assert(image_resize(&image, 1001, 800));
    for (size_t i = 0; i < image_get_pixel_count(&image); i++)
        image.pixels[i] = (uint32_t)jrand48(seed) | OPAQUE;
    ck_assert(image_write_png(&image, "a.png", &error) && image_read_png(&read, "a.png", &error));
    ck_assert(image_get_pixel_count(&read) == image_get_pixel_count(&image) &&
              !memcmp(read.pixels, image.pixels, image_get_bytes(&image)));
    image_free(&image);
    image_free(&read);
}
END_TEST

START_TEST(queue_reports_the_failed_path)
{
    enter_temporary_directory();
    struct png_queue *queue = png_queue_create(2, 1 << 20);
    struct image image = create_test_image(0);
    png_queue_add(queue, &image, "missing/a.png");
    ck_assert(!png_queue_finish(queue, &error));
    ck_assert_str_eq(error.message, "missing/a.png: No such file or directory");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, queued_images_round_trip_without_alpha, 0, 4);
    tcase_add_test(tests, a_large_image_round_trips);
    tcase_add_test(tests, queue_reports_the_failed_path);
}
