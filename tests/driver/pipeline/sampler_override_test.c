/* Sampler overrides in captures, run through the command line. */
#include "image.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>

START_TEST(overrides_apply_to_sampler)
{
    struct shell_result result = run_shell("cp \"$SOURCE\"/tests/driver/pipeline/overrides.dp2s . && dp2 test .");
    assert_status(result, 0);
    assert_contains(result.out, "1 passed, 0 failed");
}
END_TEST

START_TEST(manual_images_match_rendering)
{
    static const char *const names[] = {"clamp-modes", "filters"};
    struct shell_result result = run_shell("name=\"$SOURCE\"/docs/images/%s; dp2 render \"$name.dp2s\" -o . && "
                                           "cp \"$name.png\" expected.png",
                                           names[_i]);
    assert_status(result, 0);
    struct image actual = {0}, expected = {0};
    ck_assert(image_read_png(&actual, "frame-0000.png", &(struct dp2_error){0}) &&
              image_read_png(&expected, "expected.png", &(struct dp2_error){0}));
    ck_assert(actual.width == expected.width && actual.height == expected.height);

    /* Allow small differences, so that an invisible change does not require regenerating the manual's image. */
    size_t bytes = sizeof *actual.pixels * actual.width * actual.height, mismatch_count = 0;
    for (size_t i = 0; i < bytes; i++)
        mismatch_count += abs(((uint8_t *)actual.pixels)[i] - ((uint8_t *)expected.pixels)[i]) > 8;
    ck_assert_uint_lt(mismatch_count, bytes / 500);
    image_free(&actual);
    image_free(&expected);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, overrides_apply_to_sampler);
    tcase_add_loop_test(tests, manual_images_match_rendering, 0, 2);
}
