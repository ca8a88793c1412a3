/* Reads surfaces back as ARGB pixels. */
#include "dispatch/work_limit.h"

const struct driver_surface *driver_get_presented_surface(const struct driver *driver)
{
    const struct global_values *values = &driver->global.values;
    const struct driver_context *context =
        values->frame_pending ? driver_find_context(driver, values->drawing_context) : NULL;
    const struct driver_surface *presented = context ? driver_get_render_target(driver, context, 0) : NULL;
    if (!presented)
        presented = driver_find_surface(driver, values->presented_space, values->presented_handle);
    return presented && presented->image.surface ? presented : NULL;
}

bool driver_is_frame_pending(const struct driver *driver)
{
    return driver->global.values.frame_pending;
}

void driver_get_image_size(const struct driver_surface *surface, uint32_t *width, uint32_t *height)
{
    struct hal_box box = surface->image.surface ? hal_image_get_box(surface->image) : (struct hal_box){0};
    *width = box.width;
    *height = box.height;
}

bool drv_read_rect(struct driver *driver, const struct surface *surface, struct hal_rect rect, uint32_t *argb)
{
    uint64_t float_mode = hal_float_mode_enter();
    drv_update_mipmaps(driver, drv_get_root(surface));
    enum hal_result result = hal_image_read_argb(surface->info.image, rect, HAL_RESOLVED,
                                                 drv_get_palette(driver, surface), argb, rect.right - rect.left);
    hal_float_mode_leave(float_mode);
    return drv_check_work(driver) && result == HAL_OK &&
           (!hal_check_lost_work(driver->device) || drv_report_out_of_memory(driver, "drawing"));
}

bool driver_read_argb(struct driver *driver, const struct driver_surface *surface, uint32_t *argb)
{
    return surface->image.surface &&
           drv_read_rect(driver, (const struct surface *)surface, hal_image_get_rect(surface->image), argb);
}

bool driver_read_presented_argb(struct driver *driver, const struct driver_surface *surface, uint32_t *argb)
{
    if (!driver_read_argb(driver, surface, argb))
        return false;
    struct hal_box box = hal_image_get_box(surface->image);
    size_t count = (size_t)box.width * box.height;
    if (!driver->global.values.has_gamma) {
        for (size_t i = 0; i < count; i++)
            argb[i] |= 0xFF000000;
        return true;
    }
    /* Uses the high byte of each entry, which is exact for both identity ramps: i * 256 and i * 257. */
    const uint8_t *red = driver->global.values.gamma + 1, *green = red + 512, *blue = green + 512;
    for (size_t i = 0; i < count; i++)
        argb[i] = 0xFF000000 | red[argb[i] >> 15 & 0x1FE] << 16 | green[argb[i] >> 7 & 0x1FE] << 8 |
                  blue[argb[i] << 1 & 0x1FE];
    return true;
}
