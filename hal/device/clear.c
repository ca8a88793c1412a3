/* Queues clears. Each tile applies a clear when the tile is rendered, while its memory is in the cache. */
#include "device/device.h"
#include "simd/simd_math.h"
#include "util/cpu.h"

#include <assert.h>

static bool queue_clear(struct hal_device *device, const struct hal_targets *images, const struct hal_clear *clear,
                        const struct tile_clear *values)
{
    for (size_t i = 0; i < clear->rect_count; i++) {
        if (!pass_open(device, images))
            return false;
        struct hal_rect bounds = hal_rect_intersect(clear->rects[i], device->open_pass->targets.rect);
        if (hal_rect_is_empty(bounds))
            continue;
        struct draw *draw = pass_alloc(device, sizeof *draw);
        const struct tile_clear *copy = pass_copy(device, values, sizeof *values);
        if (!draw || !copy)
            return false;
        *draw = (struct draw){.clear = copy, .bounds = bounds, .primitive_count = 1};
        pass_add_draw(device, draw);
    }
    return true;
}

static uint32_t get_clear_color(const struct hal_surface *surface, const struct hal_clear *clear)
{
    if (!clear->srgb || !format_supports_srgb_write(&hal_surface_get_params(surface)->format))
        return clear->argb;
    vi shifts = QUAD_REPEAT(vi, 0, 8, 16, 0), linear = i_splat((int32_t)clear->argb) >> shifts & 255;
    vi bytes = f_round(f_srgb_encode(i_to_float(linear) / 255) * 255) << shifts;
    return (clear->argb & 0xff000000) | (uint32_t)(bytes[0] | bytes[1] | bytes[2]);
}

static bool clear_in_one_pass(struct hal_device *device, const struct hal_targets *images,
                              const struct hal_clear *clear)
{
    const struct hal_surface *depth = images->depth.surface;
    struct tile_clear values = {clear->color, clear->depth && depth, clear->stencil && depth,
                                (uint8_t)clear->stencil_value};
    if (depth)
        values.depth_word = surface_pack_depth(depth, clear->depth_value);
    for (int i = 0; i < HAL_MAX_TARGETS; i++) {
        const struct hal_surface *surface = images->color[i].surface;
        if (surface)
            surface_pack_clear_color(surface, get_clear_color(surface, clear), values.color_words[i]);
    }
    return queue_clear(device, images, clear, &values);
}

static bool is_compatible_target(struct hal_image image, bool as_depth, struct hal_image *reference)
{
    if (!image.surface)
        return true;
    *reference = reference->surface ? *reference : image;
    struct hal_rect rect = hal_image_get_rect(image), reference_rect = hal_image_get_rect(*reference);
    return surface_is_renderable(image.surface) && surface_is_depth(image.surface) == as_depth &&
           rect.right == reference_rect.right && rect.bottom == reference_rect.bottom &&
           hal_surface_get_params(image.surface)->samples == hal_surface_get_params(reference->surface)->samples;
}

bool hal_clear(struct hal_device *device, const struct hal_targets *targets, const struct hal_clear *clear)
{
    assert(cpu_get_float_mode() == device->float_mode);
    struct hal_image reference = {0};
    bool compatible = is_compatible_target(targets->depth, true, &reference);
    for (int i = 0; i < HAL_MAX_TARGETS; i++)
        compatible &= is_compatible_target(targets->color[i], false, &reference);
    if (compatible)
        return clear_in_one_pass(device, targets, clear);

    /* One pass cannot clear surfaces of different sizes, or formats that are not renderable. */
    bool succeeded = true;
    for (const struct hal_rect *rect = clear->rects; rect < clear->rects + clear->rect_count; rect++) {
        for (const struct hal_image *image = targets->color; image < targets->color + HAL_MAX_TARGETS; image++)
            if (clear->color && image->surface)
                succeeded &= hal_image_fill(*image, *rect, get_clear_color(image->surface, clear)) != HAL_OUT_OF_MEMORY;
        if (targets->depth.surface && (clear->depth || clear->stencil))
            succeeded &= hal_image_fill_depth(targets->depth, *rect, clear->depth ? &clear->depth_value : NULL,
                                              clear->stencil ? &clear->stencil_value : NULL) != HAL_OUT_OF_MEMORY;
    }
    return succeeded;
}
