/* Evaluates xpct records against the driver's pixels and call results. */
#include "dispatch/work_limit.h"

#include <stdio.h>

/* Reads the pixel that `expected` names into `actual`. Returns NULL, or the cause of failure. */
static const char *read_actual_value(struct driver *driver, const struct capture_expectation *expected,
                                     uint32_t *actual)
{
    const struct surface *surface = drv_find_surface(driver, drv_get_space(driver), expected->handle);
    if (!surface || !surface->info.image.surface)
        return "the surface does not exist";
    struct hal_box box = hal_image_get_box(surface->info.image);
    if (expected->x >= box.width || expected->y >= box.height)
        return "the pixel is outside the surface";
    struct hal_rect pixel = {expected->x, expected->y, expected->x + 1, expected->y + 1};
    if (expected->what == CAPTURE_EXPECT_COLOR)
        return drv_read_rect(driver, surface, pixel, actual) ? NULL : "the surface cannot be read";

    bool is_stencil = expected->what == CAPTURE_EXPECT_STENCIL;
    if (drv_get_format(surface)->kind != HAL_FORMAT_DEPTH || !drv_get_format(surface)->channel[is_stencil].bits)
        return is_stencil ? "the surface has no stencil bits" : "the surface has no depth bits";
    uint8_t stencil = 0;
    uint64_t float_mode = hal_float_mode_enter();
    enum hal_result result = hal_image_read_depth(surface->info.image, pixel, HAL_RESOLVED, actual, &stencil, 1);
    hal_float_mode_leave(float_mode);
    *actual = is_stencil ? stencil : *actual;
    return drv_check_work(driver) && result == HAL_OK ? NULL : "the surface cannot be read";
}

static uint32_t get_difference(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

static uint32_t get_max_channel_difference(uint32_t a, uint32_t b)
{
    uint32_t max_difference = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t difference = get_difference(a >> shift & 0xFF, b >> shift & 0xFF);
        max_difference = difference > max_difference ? difference : max_difference;
    }
    return max_difference;
}

bool driver_check_expectation(struct driver *driver, const struct capture_record *record, uint32_t *actual,
                              struct dp2_error *error)
{
    static const struct {
        const char *name;
        enum dp2_type type;
    } kinds[] = {{"colour", DP2_TYPE_COLOR}, {"depth", DP2_TYPE_HEX}, {"stencil", DP2_TYPE_UNSIGNED}};
    const struct capture_expectation *expected = &record->as.expectation;
    *actual = driver->global.values.ddrval;
    if (expected->what > CAPTURE_EXPECT_RESULT)
        return dp2_fail(error, DP2_STATUS_INVALID, "expectation type is %u; expected 0 to %d", expected->what,
                        CAPTURE_EXPECT_RESULT);
    if (expected->what == CAPTURE_EXPECT_RESULT)
        return *actual == expected->value || dp2_fail(error, DP2_STATUS_INVALID, "the call's result is %s, expected %s",
                                                      dp2_format_value(DP2_TYPE_RESULT, *actual).text,
                                                      dp2_format_value(DP2_TYPE_RESULT, expected->value).text);

    *actual = 0;
    const char *cause = read_actual_value(driver, expected, actual);
    enum dp2_type type = kinds[expected->what].type;
    if (!cause && (type == DP2_TYPE_COLOR ? get_max_channel_difference : get_difference)(*actual, expected->value) <=
                      expected->tolerance)
        return true;
    char tolerance[32] = "";
    if (expected->tolerance)
        snprintf(tolerance, sizeof tolerance, " within %u", expected->tolerance);
    return dp2_fail(error, DP2_STATUS_INVALID, "%s at %u,%u of surface %u%s %s, expected %s%s",
                    kinds[expected->what].name, expected->x, expected->y, expected->handle, cause ? ":" : " is",
                    cause ? cause : dp2_format_value(type, *actual).text, dp2_format_value(type, expected->value).text,
                    tolerance);
}
